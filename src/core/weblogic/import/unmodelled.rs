//! The values of the JMS settings that the sandbox does not have. Only `diff` reads them, and no scenario keeps them.

use std::collections::BTreeMap;

use super::reader::{FileForm, Reader};
use crate::document::{MAX_FILE_BYTES, MapEntry, Node, NodeContent};
use crate::domain::{Kind, ResourceKey};
use crate::weblogic::FileLocation;
use crate::weblogic::credentials::{is_encrypted, is_secret_name, scrub};

/// What a setting weighs beside its name and its value.
const SETTING_BYTES: usize = 64;
const MOST_KEY_CHARS: usize = 200;

pub(in crate::weblogic) struct UnmodelledSetting {
    /// As REST would spell it, behind the beans that hold it.
    pub name: String,
    pub value: String,
    pub location: Option<FileLocation>,
}

#[derive(Default)]
pub(in crate::weblogic) struct UnmodelledSettings {
    /// By the setting's name in small letters, which every form spells alike.
    by_resource: BTreeMap<ResourceKey, BTreeMap<String, UnmodelledSetting>>,
    bytes: usize,
}

impl UnmodelledSettings {
    pub fn of(&self, key: &ResourceKey) -> Option<&BTreeMap<String, UnmodelledSetting>> {
        self.by_resource.get(key)
    }

    /// Then some are missing.
    pub fn is_over_limit(&self) -> bool {
        self.bytes > MAX_FILE_BYTES
    }

    pub(super) fn forget(&mut self, key: &ResourceKey) {
        self.by_resource.remove(key);
    }
}

impl Reader {
    pub(super) fn keep_unmodelled(&mut self, key: &ResourceKey, entry: &MapEntry) {
        // A server template is no resource of the model.
        if key.kind == Kind::Server && key.module.is_some() {
            self.keep_within(&ResourceKey::domain(), &format!("serverTemplate/{}/", key.name), entry);
        } else {
            self.keep_within(key, "", entry);
        }
    }

    fn keep_within(&mut self, key: &ResourceKey, holders: &str, entry: &MapEntry) {
        let own = camel_case(&entry.key);
        self.unmodelled_settings.bytes += SETTING_BYTES + holders.len() + own.len();
        let is_about_secret = |part| entry.value.get(part).and_then(Node::text).is_some_and(may_be_secret);
        if self.unmodelled_settings.is_over_limit()
            || may_be_secret(&own)
            || ["name", "key"].into_iter().any(is_about_secret)
        {
            return;
        }
        let texts: Vec<_> = match &entry.value.content {
            NodeContent::Map(entries) => {
                // A group such as messageLoggingParams only sorts the attributes of its bean.
                let holders = if own.ends_with("Params") { holders.to_owned() } else { format!("{holders}{own}/") };
                return entries.iter().for_each(|inner| self.keep_within(key, &holders, inner));
            }
            NodeContent::List(items) => items.iter().filter_map(Node::text).map(str::trim).collect(),
            NodeContent::Plain(text) | NodeContent::Quoted(text) => vec![text.trim()],
            NodeContent::Null => Vec::new(),
        };
        let value = self.variables.fill(&texts.join(","), self.form != FileForm::Wdt);
        self.unmodelled_settings.bytes += value.len();
        let (name, location) = (format!("{holders}{own}"), self.location(entry.place));
        let settings = self.unmodelled_settings.by_resource.entry(key.clone()).or_default();
        let earlier = settings.remove(&name.to_lowercase());
        if !value.is_empty() && !is_encrypted(&value) {
            // XML writes a list by repeating its element.
            let value = match earlier.filter(|_| self.form == FileForm::Xml) {
                Some(earlier) => earlier.value + "," + &scrub(&value),
                None => scrub(&value),
            };
            settings.insert(name.to_lowercase(), UnmodelledSetting { name, value, location });
        }
    }
}

/// Also if it is mistyped, and free text in which people keep anything.
fn may_be_secret(name: &str) -> bool {
    let name: String = name.chars().take(MOST_KEY_CHARS).flat_map(char::to_lowercase).collect();
    is_secret_name(&name)
        || ["notes", "arguments", "login"].contains(&&*name)
        || ["password", "username", "credential"].iter().any(|word| strsim::damerau_levenshtein(&name, word) <= 2)
}

/// `paging-block-size` and `PagingBlockSize` are `pagingBlockSize`.
fn camel_case(key: &str) -> String {
    let mut letters = key.trim().chars().take(MOST_KEY_CHARS).peekable();
    let (mut name, mut starts_word) = (String::new(), false);
    while let Some(letter) = letters.next() {
        match letter {
            '-' => {}
            _ if starts_word => name.push(letter.to_ascii_uppercase()),
            _ if name.is_empty() && letters.peek().is_some_and(char::is_ascii_lowercase) => {
                name.push(letter.to_ascii_lowercase())
            }
            _ => name.push(letter),
        }
        starts_word = letter == '-';
    }
    name
}
