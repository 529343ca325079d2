//! What always differs between environments, and so is no news.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::jms::LikePattern;

/// What a diff leaves out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffOptions {
    /// A difference is left out if one of these matches its path, or whole parts of it. `*` stands for any text, and
    /// letter case and hyphens do not count.
    pub ignore: Vec<String>,
    /// In names and values, the first text of each pair counts as the second, such as `test` as `prod`.
    pub rename: Vec<(String, String)>,
}

pub(super) struct IgnoredPaths(Vec<LikePattern>);

impl IgnoredPaths {
    pub fn has(&self, path: &str) -> bool {
        let path = format!("/{}/", letters(path));
        self.0.iter().any(|pattern| pattern.matches(&path))
    }
}

fn letters(text: &str) -> String {
    text.trim().replace('-', "").to_lowercase()
}

impl DiffOptions {
    /// Reads `A=B` as a pair for `rename`.
    pub fn parse_rename(text: &str) -> Result<(String, String), &'static str> {
        let pair = text.split_once('=').map(|(from, to)| (from.trim().to_owned(), to.trim().to_owned()));
        pair.filter(|(from, _)| !from.is_empty()).ok_or("write the two texts with = between them, such as test=prod")
    }

    pub(super) fn ignored_paths(&self) -> IgnoredPaths {
        let compile = |pattern: &String| {
            let literal = letters(pattern).replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
            LikePattern::compile(&format!("%/{}/%", literal.trim_matches('/').replace('*', "%")), Some('\\'))
        };
        IgnoredPaths(self.ignore.iter().filter_map(compile).collect())
    }

    /// Both sides are renamed, so that what is equal stays equal.
    pub(super) fn renamed(&self, text: &str) -> String {
        self.rename.iter().filter(|(from, _)| !from.is_empty()).fold(text.to_owned(), |text, (from, to)| {
            // With prod=preprod, the prod in preprod must stay. Going from the longer to the shorter has no such trap.
            if to.contains(from) { text.replace(to, from) } else { text.replace(from, to) }
        })
    }

    pub(super) fn renamed_value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.renamed(text).into(),
            Value::Array(items) => items.iter().map(|item| self.renamed_value(item)).collect(),
            Value::Object(entries) => {
                entries.iter().map(|(key, it)| (self.renamed(key), self.renamed_value(it))).collect()
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        }
    }
}
