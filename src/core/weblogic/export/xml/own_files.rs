//! Makes the changes in the user's own files, which keep their names, their encoding and every other byte.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Files;
use super::document::Document;
use crate::domain::Kind;
use crate::weblogic::export::baseline::Domains;
use crate::weblogic::export::notes::{self, naming};
use crate::weblogic::export::{Export, Format, changes};
use crate::weblogic::import::declared_encoding;
use crate::weblogic::input::{File, base_name};
use crate::weblogic::{Import, Input, Refusal};

/// Gives the files that change, and the descriptors of new modules.
pub(in crate::weblogic::export) fn edit(
    mut domains: Domains,
    input: &Input,
    import: &Import,
) -> Result<Export<Vec<u8>>, Refusal> {
    let refuse = |cause: String| Refusal::new(&input.sources.join(", "), cause);
    let read = &import.files;
    if read.has_models || (read.config.is_none() && read.descriptors.is_empty()) {
        let cause = "only a config.xml and module descriptors can be edited; for a WDT model, export a model";
        return Err(refuse(cause.to_owned()));
    }
    let folder = read.config.as_deref().map(|path| &path[..path.len() - base_name(path).len()]);
    let (mut files, mut originals) = (Files::default(), Vec::new());
    let paths = read.config.iter().map(|path| (None, path));
    for (module, path) in paths.chain(read.descriptors.iter().map(|(module, path)| (Some(module), path))) {
        let Some(file) = input.files.iter().find(|file| file.path == **path) else { continue };
        let (original, text) = Original::read(file);
        // Descriptors that were picked one by one have no folder, but config.xml says which they belong in.
        let name = base_name(path).to_lowercase();
        let listed = files.config.iter_mut().flat_map(Document::descriptor_paths);
        let mut candidates: Vec<_> = listed.filter(|listed| base_name(listed).to_lowercase() == name).collect();
        candidates.sort_by_key(|listed| folder.is_none_or(|folder| **path != format!("{folder}{listed}")));
        let stays_inside =
            |listed: &String| listed.split('/').all(|part| !matches!(part, "" | "..") && !part.contains(':'));
        let own_path = candidates.into_iter().next().filter(stays_inside).unwrap_or_else(|| base_name(path).to_owned());
        let is_unicode = original.encoding.output_encoding() == UTF_8;
        let document = Document::parse(own_path, &text, is_unicode);
        let document = document
            .filter(|document| original.encoded(&document.text()) == file.bytes)
            .ok_or_else(|| Refusal::new(path, "it cannot be edited without changing other bytes; save it as UTF-8"))?;
        match module {
            Some(module) => drop(files.descriptors.insert(module.clone(), document)),
            None => files.config = Some(document),
        }
        originals.push(original);
    }
    let listed = files.config.iter_mut().flat_map(Document::descriptor_paths);
    files.paths = listed.map(|path| path.to_lowercase()).collect();

    let (is_unchanged, usual_notes) = (domains.contents().is_empty(), notes::of(&domains, Format::Xml));
    super::renames::apply(&mut files, &mut domains);
    let contents = domains.contents();
    contents.iter().try_for_each(|transition| files.apply(&domains, transition, false)).map_err(refuse)?;

    let (mut export, mut again) = (Export { files: Vec::new(), notes: Vec::new() }, Input::default());
    for (index, document) in files.documents().enumerate() {
        let (text, original) = (document.text(), originals.get(index));
        let bytes = original.map_or_else(|| text.clone().into_bytes(), |original| original.encoded(&text));
        again.add(&document.path, bytes.clone())?;
        if original.is_none_or(|original| original.file.bytes != bytes) {
            export.files.push((document.path.clone(), bytes));
        }
    }
    // Templates and group parameters can hand a value down again that an edit took away.
    let missed = Domains::between(&again.import()?.scenario.model, &domains.now).contents();
    let missed = missed.iter().filter(|step| step.after.is_some()).map(|step| step.key().to_string());
    let removed = contents.iter().filter(|step| step.after.is_none()).map(|step| step.key());
    let modules = removed.clone().filter(|key| key.kind == Kind::Module);
    let unused = modules.filter_map(|key| files.descriptors.get(&key.name)).map(|document| &document.path);
    let own_notes = [
        is_unchanged.then(|| changes::NOTHING.to_owned()),
        naming("Imported again, the edited files differ from the sandbox in these, so check them", missed),
        naming(
            "The schema's place for these is not known, so check it if WebLogic refuses the file",
            files.documents().flat_map(Document::guesses),
        ),
        naming("These are taken out with all their settings", removed.map(|key| &key.name)),
        naming("No module uses these files any more", unused),
    ];
    export.notes = own_notes.into_iter().flatten().chain(usual_notes).collect();
    Ok(export)
}

struct Original<'a> {
    file: &'a File,
    encoding: &'static Encoding,
    /// The byte-order mark, if it has one.
    mark: &'a [u8],
}

impl<'a> Original<'a> {
    fn read(file: &'a File) -> (Self, String) {
        let (encoding, mark_length) =
            Encoding::for_bom(&file.bytes).unwrap_or_else(|| (declared_encoding(&file.bytes), 0));
        let (mark, content) = file.bytes.split_at(mark_length);
        (Self { file, encoding, mark }, encoding.decode_without_bom_handling(content).0.into_owned())
    }

    fn encoded(&self, text: &str) -> Vec<u8> {
        let content = if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.encoding.encode(text).0.into_owned()
        };
        [self.mark, &content].concat()
    }
}
