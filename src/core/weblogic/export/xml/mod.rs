//! config.xml and the module descriptors. The user's own files are edited, and new ones are edited from empty.

mod document;
mod element;
mod order;
mod own_files;
mod renames;

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::Value;

use self::document::XmlFile;
pub(super) use self::own_files::edit;
use super::Mismatch;
use super::baseline::Domains;
use super::beans::{BeanAction, BeanSetting, MODULE};
use super::plan::Transition;
use crate::domain::catalog::destination::{DELIVERY_MODE, TEMPLATE};
use crate::domain::{Attribute, Kind, Resource, ResourceKey};

const DECLARATION: &str = "<?xml version='1.0' encoding='UTF-8'?>\n";
const PARTIAL: &str =
    "<!-- Only what JMS Sandbox models. Merge it into a file that exists; do not replace that file. -->\n";
const NO_DELIVERY: &str = "No-Delivery";

/// `marks_imported` names the descriptors of imported modules so that they cannot be copied over the real ones.
pub(super) fn write(domains: &Domains, marks_imported: bool) -> Vec<(String, String)> {
    let root = "<domain xmlns=\"http://xmlns.oracle.com/weblogic/domain\">\n</domain>\n";
    // Not config.xml, so that nobody copies it over a whole one.
    let config = XmlFile::new("config-fragment.xml".to_owned(), &format!("{DECLARATION}{PARTIAL}{root}"));
    let mut files = XmlFiles { config: Some(config), remark: PARTIAL, ..XmlFiles::default() };
    for transition in domains.contents() {
        let is_marked = marks_imported && domains.before.get(transition.key()).is_some();
        files.apply(domains, &transition, is_marked).expect("whatever holds a bean is written before it");
    }
    files.documents().map(|document| (document.path.clone(), document.text())).collect()
}

#[derive(Default)]
struct XmlFiles {
    config: Option<XmlFile>,
    /// By module.
    descriptors: IndexMap<Rc<str>, XmlFile>,
    /// Of all descriptors, in small letters.
    paths: BTreeSet<String>,
    /// Heads a new descriptor.
    remark: &'static str,
}

impl XmlFiles {
    fn documents(&self) -> impl Iterator<Item = &XmlFile> {
        self.config.iter().chain(self.descriptors.values())
    }

    fn apply(&mut self, domains: &Domains, transition: &Transition, is_marked: bool) -> Result<(), Mismatch> {
        const FILE_NAME: Attribute = Attribute::text("descriptorFileName", "");
        let (resource, key) = (transition.resource(), transition.key());
        for mut edit in domains.edits(transition) {
            // The schema has no such value, and saying nothing means the same.
            for setting in edit.settings.iter_mut().filter(|setting| setting.is(&DELIVERY_MODE)) {
                setting.new.take_if(|mode| *mode == NO_DELIVERY && !needs_no_delivery(resource, mode));
            }
            if edit.bean().folder == MODULE && matches!(edit.action, BeanAction::Create | BeanAction::Ensure) {
                let path = self.add_descriptor(key, is_marked);
                edit.settings.push(BeanSetting::new("DescriptorFileName", &FILE_NAME, path));
            }
            let document = match edit.descriptor() {
                Some(module) => (self.descriptors.get_mut(module))
                    .ok_or_else(|| Mismatch::NoDescriptorToEdit { key: key.clone(), module: module.clone() })?,
                None => self.config.as_mut().ok_or_else(|| Mismatch::NoConfig(key.clone()))?,
            };
            document
                .apply(&edit)
                .ok_or_else(|| Mismatch::NotInFile { key: key.clone(), path: document.path.clone() })?;
        }
        Ok(())
    }

    /// Its path is in small letters, as WebLogic names it, and has nothing in it that could leave the folder.
    fn add_descriptor(&mut self, module: &ResourceKey, is_marked: bool) -> String {
        debug_assert_eq!(module.kind, Kind::Module);
        let safe = |letter: char| {
            if letter.is_ascii_alphanumeric() || letter == '-' { letter.to_ascii_lowercase() } else { '_' }
        };
        let stem =
            module.name.chars().take(100).map(safe).collect::<String>() + if is_marked { "-fragment" } else { "" };
        let mut path = format!("jms/{stem}-jms.xml");
        for number in self.paths.len().. {
            if self.paths.insert(path.clone()) {
                break;
            }
            path = format!("jms/{stem}.{number}-jms.xml");
        }
        let root = "<weblogic-jms xmlns=\"http://xmlns.oracle.com/weblogic/weblogic-jms\">\n</weblogic-jms>\n";
        let text = format!("{DECLARATION}{}{root}", self.remark);
        self.descriptors.insert(module.name.clone(), XmlFile::new(path.clone(), &text));
        path
    }
}

/// Whether this delivery mode is there to undo a template's.
pub(super) fn needs_no_delivery(destination: &Resource, mode: &Value) -> bool {
    mode == NO_DELIVERY && destination.attributes.has(&TEMPLATE)
}

pub fn is_xml_character(letter: char) -> bool {
    !matches!(letter, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}')
}
