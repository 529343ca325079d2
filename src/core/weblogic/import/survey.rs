//! Finds out what each file is, by its content, and which of them to read.

use super::wdt;
use super::xml::{self, Root};
use crate::document::ReadError;
use crate::document::text::decode_as;
use crate::document::yaml::{Node, Place};
use crate::scenario::file::FileKind;
use crate::weblogic::input::{File, Input, base_name, has_extension};
use crate::weblogic::{Refusal, Spot};

pub(super) struct Document {
    pub spot: Spot,
    pub root: Node,
    pub is_named: bool,
}

#[derive(Default)]
pub(super) struct Survey {
    pub domains: Vec<Document>,
    /// A config.xml, and not only elements cut out of one.
    pub has_whole_domain: bool,
    pub descriptors: Vec<Document>,
    pub models: Vec<Document>,
    pub variables: Vec<(Spot, String)>,
    /// Named YAML or JSON that is no model, with its text: a scenario or a bean, perhaps.
    pub others: Vec<(Document, String)>,
    /// Files that were passed over, and why.
    pub unread: Vec<Refusal>,
    /// Found in a folder, so they matter only if there is a model.
    unread_variables: Vec<Refusal>,
}

impl Survey {
    pub fn of(input: &Input) -> Result<Self, Refusal> {
        let mut survey = Self::default();
        let mut files: Vec<_> = input.files.iter().collect();
        // Named files come last, and stay in their order.
        files.sort_by_cached_key(|file| (file.is_named, (!file.is_named).then(|| file.rank())));
        for file in files {
            if let Err(error) = survey.take(file) {
                let refusal = Refusal::of(&file.path, error);
                if is_meant(file, input.files.len()) {
                    return Err(refusal);
                } else if file.is_named {
                    survey.unread.push(refusal);
                } else if has_extension(&file.path, &["properties"]) {
                    survey.unread_variables.push(refusal);
                }
            }
        }
        survey.choose_domain()?;
        if !survey.models.is_empty() {
            survey.unread.append(&mut survey.unread_variables);
        }
        Ok(survey)
    }

    pub fn is_empty(&self) -> bool {
        self.domains.is_empty() && self.descriptors.is_empty() && self.models.is_empty()
    }

    fn take(&mut self, file: &File) -> Result<(), ReadError> {
        let (spot, is_variables) = (Spot::file(&file.path), has_extension(&file.path, &["properties"]));
        let text =
            decode_as(xml::declared_encoding(&file.bytes), &file.bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        let document = |root| Document { spot: spot.clone(), root, is_named: file.is_named };
        if is_variables {
            self.variables.push((spot, text));
        } else if text.trim().is_empty() {
            return Err(Place::START.error("the file is empty"));
        } else if has_extension(&file.path, &["xml"]) || text.trim_start().starts_with('<') {
            let element = xml::first_element(&text).unwrap_or_default();
            let root = Root::of(&element).filter(|root| file.is_named || !root.is_part());
            match root {
                Some(part @ (Root::Domain | Root::PartOfDomain)) => {
                    self.has_whole_domain |= !part.is_part();
                    self.domains.push(document(xml::parse(&text, part.is_part())?));
                }
                Some(part @ (Root::Descriptor | Root::PartOfDescriptor)) => {
                    self.descriptors.push(document(xml::parse(&text, part.is_part())?));
                }
                None if element.is_empty() => return Err(Place::START.error("this is not XML: it has no element")),
                // It is not parsed, since the parser's errors quote.
                None => self.pass_over(file, FileKind::of(&text)),
            }
        } else {
            match wdt::parse(&text) {
                Ok(root) if wdt::is_model(&root) && root.entry("domain").is_none() => self.models.push(document(root)),
                Ok(root) if file.is_named => self.others.push((document(root), text)),
                Ok(_) => {}
                Err(error) => match FileKind::of(&text) {
                    FileKind::WdtModel | FileKind::Scenario | FileKind::UnclearYaml => return Err(error),
                    other => self.pass_over(file, other),
                },
            }
        }
        Ok(())
    }

    fn pass_over(&mut self, file: &File, kind: FileKind) {
        self.unread.extend(file.is_named.then(|| Refusal::new(&file.path, wrong_kind(kind))));
    }

    /// A domain's folder holds old copies of config.xml, and often the models that it was made from.
    fn choose_domain(&mut self) -> Result<(), Refusal> {
        let rank = |Document { spot, is_named, .. }: &Document| {
            (!is_named, base_name(&spot.file) != "config.xml", spot.file.matches('/').count())
        };
        self.domains.sort_by_key(rank);
        let Some(chosen) = self.domains.first() else { return Ok(()) };
        let file = chosen.spot.file.clone();
        if let Some(rival) = self.domains.get(1).filter(|rival| rival.is_named || rank(rival) == rank(chosen)) {
            let cause = format!("{file} is a domain too; import one domain at a time");
            return Err(Refusal { spot: rival.spot.clone(), cause });
        }
        let passed = self.domains.drain(1..).chain(self.models.extract_if(.., |model| !model.is_named));
        let cause = format!("{file} describes the domain");
        self.unread.extend(passed.map(|document| Refusal { spot: document.spot, cause: cause.clone() }));
        Ok(())
    }
}

pub(super) fn wrong_kind(kind: FileKind) -> String {
    format!("it seems to be {}; import reads config.xml, JMS module descriptors and WDT models", kind.noun())
}

/// Whether a file that cannot be read must stop the import. A folder may hold broken files about other things.
fn is_meant(file: &File, file_count: usize) -> bool {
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
