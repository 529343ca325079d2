//! Finds out what each file is, by its content, and which of them to read.

use super::applications::ApplicationFiles;
use super::runtime::RuntimeFiles;
use super::spring::SpringFiles;
use super::wdt;
use super::wlst::Scripts;
use super::xml::{self, XmlRoot};
use crate::document::text::{Decoders, Encoding};
use crate::document::xml::first_tag;
use crate::document::{Node, ReadError, TextPlace};
use crate::scenario::file::FileKind;
use crate::sort::OrderBy;
use crate::weblogic::input::{Input, InputFile, base_name, has_extension};
use crate::weblogic::{FileLocation, InputError};

pub(super) struct ParsedFile {
    pub location: FileLocation,
    pub root: Node,
    pub is_named: bool,
}

#[derive(Default)]
pub(super) struct RecognizedFiles {
    pub domains: Vec<ParsedFile>,
    /// A config.xml, and not only elements cut out of one.
    pub has_whole_domain: bool,
    pub descriptors: Vec<ParsedFile>,
    pub models: Vec<ParsedFile>,
    pub applications: ApplicationFiles,
    pub spring: SpringFiles,
    pub scripts: Scripts,
    pub variables: Vec<(FileLocation, String)>,
    /// Named YAML or JSON that is no model, with its text: a scenario or a bean, perhaps.
    pub others: Vec<(ParsedFile, String)>,
    pub runtime: RuntimeFiles,
    /// Files that were passed over, and why.
    pub unread: Vec<InputError>,
    /// Found in a folder, so they matter only if there is a model.
    unread_variables: Vec<InputError>,
}

impl RecognizedFiles {
    pub fn of<const ALL: bool>(input: &Input) -> Result<Self, InputError> {
        let mut recognized = Self::default();
        let mut files: Vec<_> = input.files.iter().collect();
        // Named files come last, and stay in their order.
        files.order_by_key(|file| (file.is_named, (!file.is_named).then(|| file.rank())));
        if ALL {
            recognized.scripts = Scripts::take_from(&mut files, input.decoders);
        }
        for file in files {
            if let Err(error) = recognized.take::<ALL>(file, input.decoders) {
                let error = InputError::of(&file.path, error);
                if is_meant(file, input.files.len()) {
                    return Err(error);
                } else if file.is_named {
                    recognized.unread.push(error);
                } else if has_extension(&file.path, &["properties"]) {
                    recognized.unread_variables.push(error);
                }
            }
        }
        recognized.choose_domain()?;
        if !recognized.models.is_empty() {
            recognized.unread.append(&mut recognized.unread_variables);
        }
        Ok(recognized)
    }

    pub fn is_empty(&self) -> bool {
        self.domains.is_empty()
            && self.descriptors.is_empty()
            && self.models.is_empty()
            && self.applications.is_empty()
            && self.spring.is_empty()
            && self.scripts.is_empty()
    }

    fn take<const ALL: bool>(&mut self, file: &InputFile, decoders: &'static dyn Decoders) -> Result<(), ReadError> {
        if ALL && (self.runtime.take(file, decoders)? || self.spring.take(file, decoders)?) {
            return Ok(());
        }
        let (location, is_variables) = (FileLocation::file(&file.path), has_extension(&file.path, &["properties"]));
        let text = Encoding::of_xml(&file.bytes, decoders).read(&file.bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        let document = |root| ParsedFile { location: location.clone(), root, is_named: file.is_named };
        if is_variables {
            self.variables.push((location, text));
        } else if text.trim().is_empty() {
            return Err(TextPlace::START.error("the file is empty"));
        } else if has_extension(&file.path, &["xml"]) || text.trim_start().starts_with('<') {
            let element = first_tag(&text).unwrap_or_default();
            if ALL && self.applications.take(file, &element, &text)? {
                return Ok(());
            }
            let root = XmlRoot::of(&element).filter(|root| file.is_named || !root.is_part());
            match root {
                Some(part @ (XmlRoot::Domain | XmlRoot::PartOfDomain)) => {
                    self.has_whole_domain |= !part.is_part();
                    self.domains.push(document(xml::parse(&text, part.is_part())?));
                }
                Some(part @ (XmlRoot::Descriptor | XmlRoot::PartOfDescriptor)) => {
                    self.descriptors.push(document(xml::parse(&text, part.is_part())?));
                }
                None if element.is_empty() => return Err(TextPlace::START.error("this is not XML: it has no element")),
                // It is not parsed, since the parser's errors quote.
                None => self.pass_over::<ALL>(file, FileKind::of(&text)),
            }
        } else if ALL && super::kubernetes::is_manifest(&text) {
            self.take_manifest(file, &text)?;
        } else {
            match wdt::parse(&text) {
                Ok(root) if wdt::is_model(&root) && root.entry("domain").is_none() => self.models.push(document(root)),
                Ok(root) if file.is_named => self.others.push((document(root), text)),
                Ok(_) => {}
                Err(error) => match FileKind::of(&text) {
                    FileKind::WdtModel | FileKind::Scenario | FileKind::UnclearYaml => return Err(error),
                    other => self.pass_over::<ALL>(file, other),
                },
            }
        }
        Ok(())
    }

    fn pass_over<const ALL: bool>(&mut self, file: &InputFile, kind: FileKind) {
        self.unread.extend(file.is_named.then(|| InputError::new(&file.path, wrong_kind::<ALL>(kind))));
    }

    /// A domain's folder holds old copies of config.xml, and often the models that it was made from.
    fn choose_domain(&mut self) -> Result<(), InputError> {
        let rank = |ParsedFile { location, is_named, .. }: &ParsedFile| {
            (!is_named, base_name(&location.file) != "config.xml", location.file.matches('/').count())
        };
        self.domains.order_by_key(rank);
        let Some(chosen) = self.domains.first() else { return Ok(()) };
        let file = chosen.location.file.clone();
        if let Some(rival) = self.domains.get(1).filter(|rival| rival.is_named || rank(rival) == rank(chosen)) {
            let cause = format!("{file} is a domain too; import one domain at a time");
            return Err(InputError { location: rival.location.clone(), cause });
        }
        let passed = self.domains.drain(1..).chain(self.models.extract_if(.., |model| !model.is_named));
        let cause = format!("{file} describes the domain");
        self.unread.extend(passed.map(|document| InputError { location: document.location, cause: cause.clone() }));
        Ok(())
    }
}

pub(super) fn wrong_kind<const ALL: bool>(kind: FileKind) -> String {
    format!("it seems to be {}; {}", kind.noun(), readable_kinds::<ALL>())
}

pub(super) fn readable_kinds<const ALL: bool>() -> &'static str {
    if ALL {
        "import reads config.xml, JMS module descriptors and WDT models, Kubernetes manifests, WLST scripts, \
         applications, Spring's files, and runtime JSON and message logs"
    } else {
        "export takes only config.xml, JMS module descriptors, WDT models or a scenario as the original files"
    }
}

/// Whether a file that cannot be read must stop the import. A folder may hold broken files about other things.
fn is_meant(file: &InputFile, file_count: usize) -> bool {
    let (name, text) = (file.name().to_ascii_lowercase(), String::from_utf8_lossy(&file.bytes));
    let starts_line = |section: &str| text.lines().any(|line| line.trim_start_matches([' ', '"']).starts_with(section));
    if file.is_named {
        file_count == 1 || Input::wants_file(&name)
    } else if name.ends_with(".xml") {
        name == "config.xml" || name.ends_with("-jms.xml") || text.contains("weblogic-jms")
    } else {
        !name.ends_with(".properties")
            && ["topology", "domainInfo", "JMSServer", "JMSSystemResource"].into_iter().any(starts_line)
    }
}
