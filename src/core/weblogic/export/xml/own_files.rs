//! Makes the changes in the user's own files, which keep their names, their encoding and every other byte.

use super::XmlFiles;
use super::document::XmlFile;
use crate::document::text::Encoding;
use crate::domain::Kind;
use crate::sort::OrderBy;
use crate::weblogic::export::baseline::Domains;
use crate::weblogic::export::notes::{self, naming};
use crate::weblogic::export::{Export, ExportFormat, Mismatch, changes};
use crate::weblogic::input::{InputFile, base_name};
use crate::weblogic::{Import, Input, InputError};

/// Gives the files that change, and the descriptors of new modules.
pub(in crate::weblogic::export) fn edit(
    mut domains: Domains,
    input: &Input,
    import: &Import,
) -> Result<Export<Vec<u8>>, InputError> {
    let read = &import.files;
    if read.has_models || (read.config.is_none() && read.descriptors.is_empty()) {
        return Err(input.error(Mismatch::NotXml));
    }
    let folder = read.config.as_deref().map(|path| &path[..path.len() - base_name(path).len()]);
    let (mut files, mut originals) = (XmlFiles::default(), Vec::new());
    let paths = read.config.iter().map(|path| (None, path));
    for (module, path) in paths.chain(read.descriptors.iter().map(|(module, path)| (Some(module), path))) {
        let Some(file) = input.files.iter().find(|file| file.path == **path) else { continue };
        let (original, text) = OriginalFile::read(file, input);
        // Descriptors that were picked one by one have no folder, but config.xml says which they belong in.
        let name = base_name(path).to_lowercase();
        let listed = files.config.iter_mut().flat_map(XmlFile::descriptor_paths);
        let mut candidates: Vec<_> = listed.filter(|listed| base_name(listed).to_lowercase() == name).collect();
        candidates.order_by_key(|listed| folder.is_none_or(|folder| **path != format!("{folder}{listed}")));
        let stays_inside =
            |listed: &String| listed.split('/').all(|part| !matches!(part, "" | "..") && !part.contains(':'));
        let own_path = candidates.into_iter().next().filter(stays_inside).unwrap_or_else(|| base_name(path).to_owned());
        let document = XmlFile::parse(own_path, &text, original.encoding.is_unicode());
        let document =
            document.filter(|document| original.encoded(&document.text()) == file.bytes).ok_or_else(|| {
                InputError::new(path, "it cannot be edited without changing other bytes; save it as UTF-8")
            })?;
        match module {
            Some(module) => drop(files.descriptors.insert(module.clone(), document)),
            None => files.config = Some(document),
        }
        originals.push(original);
    }
    let listed = files.config.iter_mut().flat_map(XmlFile::descriptor_paths);
    files.paths = listed.map(|path| path.to_lowercase()).collect();

    let (is_unchanged, usual_notes) = (domains.contents().is_empty(), notes::of(&domains, ExportFormat::Xml));
    super::renames::apply(&mut files, &mut domains);
    let contents = domains.contents();
    contents
        .iter()
        .try_for_each(|transition| files.apply(&domains, transition, false))
        .map_err(|mismatch| input.error(mismatch))?;

    let (mut export, mut again) = (Export { files: Vec::new(), notes: Vec::new() }, Input::new(input.decoders));
    for (index, document) in files.documents().enumerate() {
        let (text, original) = (document.text(), originals.get(index));
        let bytes = original.map_or_else(|| text.clone().into_bytes(), |original| original.encoded(&text));
        again.add(&document.path, bytes.clone())?;
        if original.is_none_or(|original| original.file.bytes != bytes) {
            export.files.push((document.path.clone(), bytes));
        }
    }
    // Templates and group parameters can hand a value down again that an edit took away.
    let missed = Domains::between(&again.import_configuration()?.scenario.model, &domains.now).contents();
    let missed = missed.iter().filter(|step| step.after.is_some()).map(|step| step.key().to_string());
    let removed = contents.iter().filter(|step| step.after.is_none()).map(|step| step.key());
    let modules = removed.clone().filter(|key| key.kind == Kind::Module);
    let unused = modules.filter_map(|key| files.descriptors.get(&key.name)).map(|document| &document.path);
    let own_notes = [
        is_unchanged.then(|| changes::NOTHING.to_owned()),
        naming("Imported again, the edited files differ from the sandbox in these, so check them", missed),
        naming(
            "The schema's place for these is not known, so check it if WebLogic refuses the file",
            files.documents().flat_map(XmlFile::guesses),
        ),
        naming("These are taken out with all their settings", removed.map(|key| &key.name)),
        naming("No module uses these files any more", unused),
    ];
    export.notes = own_notes.into_iter().flatten().chain(usual_notes).collect();
    Ok(export)
}

struct OriginalFile<'a> {
    file: &'a InputFile,
    encoding: Encoding,
    /// The byte-order mark, if it has one.
    mark: &'a [u8],
}

impl<'a> OriginalFile<'a> {
    fn read(file: &'a InputFile, input: &Input) -> (Self, String) {
        let (encoding, mark) = Encoding::of_xml(&file.bytes, input.decoders).or_marked(&file.bytes);
        let text = encoding.decode(&file.bytes[mark.len()..]).0;
        (Self { file, encoding, mark }, text)
    }

    fn encoded(&self, text: &str) -> Vec<u8> {
        [self.mark, &self.encoding.encode(text, &self.file.bytes)].concat()
    }
}
