//! What differs between two environments, whatever form each is in. It compares meanings, not text.

mod defaults;
mod environment;
mod options;

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::{FileLocation, Input, InputError};
use crate::domain::catalog::client;
use crate::domain::{Attribute, Kind, Resource, ResourceKey, Type};
use crate::plural::counted;
use crate::sort::OrderBy;
use environment::Environment;
pub use options::DiffOptions;

const MOST_SHOWN_CHARS: usize = 200;

/// How two environments differ. It serializes as `jms-sandbox diff --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// By kind of resource, and then by module and name.
    pub differences: Vec<DiffEntry>,
    /// How many more the options left out.
    pub ignored: usize,
    /// What could not be compared, in sentences.
    pub notes: Vec<String>,
}

/// A resource that only one environment has, or a setting with two values. It displays as `jms-sandbox diff` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DiffEntry {
    /// `kind/module/name/setting`, without the parts that it lacks. Patterns are held against it.
    pub path: String,
    /// The resource's kind, as a scenario spells it.
    pub kind: &'static str,
    /// The resource's module.
    pub module: Option<String>,
    /// The resource's name in A or, if A lacks it, in B.
    pub name: String,
    /// None for a whole resource.
    pub setting: Option<String>,
    /// False for a setting that the sandbox does not have.
    pub modelled: bool,
    /// None if the first environment lacks the resource.
    pub a: Option<DiffSide>,
    /// None if the second environment lacks the resource.
    pub b: Option<DiffSide>,
}

/// What one environment has. It displays as its value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DiffSide {
    /// Null for a whole resource, and for a setting that is unset and has no known default.
    pub value: Value,
    /// False if the value is a default or a template's.
    pub is_set: bool,
    /// Where it is set, or else where its resource is declared.
    pub file: Option<String>,
    /// It counts from 1.
    pub line: Option<usize>,
}

impl Diff {
    /// Such as `3 differences. 2 more are ignored.`
    pub fn summary(&self) -> String {
        let found = match self.differences.len() {
            0 => "No differences".to_owned(),
            count => counted(count as u64, "difference"),
        };
        if self.ignored == 0 { format!("{found}.") } else { format!("{found}, beside {} ignored.", self.ignored) }
    }
}

impl fmt::Display for DiffEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.a, &self.b) {
            (Some(a), Some(b)) => {
                write!(f, "{}: {a} -> {b}{}", self.path, if self.modelled { "" } else { " [not modelled]" })
            }
            (Some(_), None) => write!(f, "{}: only in A", self.path),
            (None, _) => write!(f, "{}: only in B", self.path),
        }
    }
}

impl fmt::Display for DiffSide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = words(&self.value);
        let start: String = text.chars().take(MOST_SHOWN_CHARS).collect();
        let cut = if start.len() < text.len() { "…" } else { "" };
        match (&self.value, self.is_set) {
            (Value::Null, _) => f.write_str("unset"),
            (_, true) => write!(f, "{start}{cut}"),
            (_, false) => write!(f, "unset ({start}{cut})"),
        }
    }
}

fn words(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::String(text) => return text.clone(),
        Value::Null | Value::Bool(_) | Value::Number(_) => return value.to_string(),
        Value::Array(items) => items.iter().map(words).collect(),
        Value::Object(entries) => entries.iter().map(|(key, value)| format!("{key}={}", words(value))).collect(),
    };
    parts.join(", ")
}

impl DiffSide {
    fn new(value: Value, is_set: bool, location: Option<FileLocation>) -> Self {
        let line = location.as_ref().and_then(|location| Some(location.place?.line));
        Self { value, is_set, file: location.map(|location| location.file.to_string()), line }
    }
}

impl DiffEntry {
    fn new(key: &ResourceKey, setting: Option<&str>, modelled: bool, [a, b]: [Option<DiffSide>; 2]) -> Self {
        let name = Some(&*key.name).filter(|_| key.kind != Kind::Domain);
        let parts: Vec<_> =
            [Some(key.kind.key()), key.module.as_deref(), name, setting].into_iter().flatten().collect();
        let (module, setting) = (key.module.as_deref().map(str::to_owned), setting.map(str::to_owned));
        Self {
            path: parts.join("/"),
            kind: key.kind.key(),
            module,
            name: key.name.to_string(),
            setting,
            modelled,
            a,
            b,
        }
    }
}

/// Compares what the files declare: no stand-in, no sample client, and never a credential.
pub fn diff(a: &Input, b: &Input, options: &DiffOptions) -> Result<Diff, InputError> {
    let mut sides = [Environment::read(a)?, Environment::read(b)?];
    let mut notes: Vec<_> = sides.iter().zip(["A", "B"]).flat_map(|(side, label)| side.warnings(label)).collect();
    // Loose descriptors give their application the name of their folder.
    if let [Some(ours), Some(theirs)] = sides.each_ref().map(Environment::only_application)
        && ours != theirs
        && sides[1].rename_application(&theirs, &ours)
    {
        notes.push(format!("The application {theirs} of B is compared as {ours}."));
    }
    let is_mixed = sides[0].import.is_weblogic() != sides[1].import.is_weblogic();
    let with_clients = !is_mixed || sides.iter().all(|side| side.has_clients() || !side.import.is_weblogic());
    if is_mixed {
        let clients = if with_clients { "" } else { ", its clients" };
        notes.push(format!(
            "One side is a scenario, so the simulator's own settings{clients} and what is not modelled are not compared."
        ));
    }

    // A descriptor on its own is named after its file, which says nothing about its content.
    let has_one_module = sides.iter().all(Environment::has_one_module);
    let are_one_module = has_one_module && sides.iter().any(Environment::is_lone_descriptor);
    let [ours, theirs] = sides.each_ref().map(|side| side.resources(options, are_one_module));
    let keys: BTreeSet<_> =
        ours.keys().chain(theirs.keys()).filter(|key| with_clients || !key.kind.is_client()).collect();
    let comparison = Comparison { sides: &sides, options, is_mixed };
    let mut differences = Vec::new();
    for key in keys {
        match [ours.get(key).copied(), theirs.get(key).copied()] {
            [Some(a), Some(b)] => {
                differences
                    .extend(key.kind.attributes().filter_map(|attribute| comparison.attribute([a, b], attribute)));
                if !is_mixed {
                    differences.extend(comparison.unmodelled([a, b]));
                }
            }
            pair => {
                let whole = [0, 1].map(|side| {
                    pair[side].map(|found| DiffSide::new(Value::Null, true, sides[side].location(&found.key, None)))
                });
                differences.extend(pair[0].or(pair[1]).map(|found| DiffEntry::new(&found.key, None, true, whole)));
            }
        }
    }
    let (found, ignored) = (differences.len(), options.ignored_paths());
    differences.retain(|difference| !ignored.has(&difference.path));
    Ok(Diff { ignored: found - differences.len(), differences, notes })
}

struct Comparison<'a> {
    sides: &'a [Environment; 2],
    options: &'a DiffOptions,
    /// One side is a scenario, and the other WebLogic's files.
    is_mixed: bool,
}

impl Comparison<'_> {
    fn attribute(&self, pair: [&Resource; 2], attribute: &'static Attribute) -> Option<DiffEntry> {
        let own = pair.map(|resource| environment::own_value(resource, attribute, self.is_mixed));
        // Where the files do not say where a client runs, import has chosen for the scenario.
        let is_placement =
            [client::SERVER.name, client::MDB_TARGETS.name, client::REMOTE.name].contains(&attribute.name);
        let is_open = |side: usize| own[side].is_none() && self.sides[side].import.is_weblogic();
        if own == [None, None] || (self.is_mixed && pair[0].key.kind.is_client() && is_placement && (0..2).any(is_open))
        {
            return None;
        }
        let values = [0, 1]
            .map(|side| own[side].clone().unwrap_or_else(|| self.sides[side].inherited_value(pair[side], attribute)));
        let meaning = |value: &Value| {
            let mut value = self.options.renamed_value(value);
            // Targets are a set. Keys sort in their order, and candidates are tried in theirs.
            if attribute.name.starts_with("target") && matches!(attribute.ty, Type::Reference(_) | Type::References(_))
            {
                let mut names: Vec<_> = words(&value).split(',').map(|name| name.trim().to_owned()).collect();
                names.order_by_key(String::clone);
                value = names.into();
            }
            value.as_f64().filter(|_| matches!(attribute.ty, Type::Decimal { .. })).map_or(value, Value::from)
        };
        (meaning(&values[0]) != meaning(&values[1])).then(|| {
            let sides = [0, 1].map(|side| {
                let location = self.sides[side].location(&pair[side].key, Some(attribute.name));
                Some(DiffSide::new(values[side].clone(), own[side].is_some(), location))
            });
            DiffEntry::new(&pair[0].key, Some(attribute.name), true, sides)
        })
    }

    fn unmodelled(&self, pair: [&Resource; 2]) -> Vec<DiffEntry> {
        let settings = [0, 1].map(|side| self.sides[side].import.unmodelled_settings.of(&pair[side].key));
        let names: BTreeSet<_> = settings.iter().flatten().flat_map(|settings| settings.keys()).collect();
        let compare = |name: &String| {
            let own = settings.map(|settings| settings?.get(name));
            let texts = [0, 1].map(|side| {
                let inherited = || self.sides[side].inherited_unmodelled(pair[side], name);
                own[side].map(|setting| &*setting.value).or_else(inherited)
            });
            let [a, b] = texts.map(|text| text.map(|text| self.options.renamed(text)));
            let is_same = a == b || a.zip(b).is_some_and(|(a, b)| flag(&a).is_some() && flag(&a) == flag(&b));
            let sides = [0, 1].map(|side| {
                let declared = || self.sides[side].location(&pair[side].key, None);
                let location = own[side].map_or_else(declared, |setting| setting.location.clone());
                Some(DiffSide::new(texts[side].into(), own[side].is_some(), location))
            });
            let name = &own[0].or(own[1])?.name;
            (!is_same).then(|| DiffEntry::new(&pair[0].key, Some(name), false, sides))
        };
        names.into_iter().filter_map(compare).collect()
    }
}

/// Offline WLST and WDT also write 1 and 0.
fn flag(text: &str) -> Option<bool> {
    match &*text.to_ascii_lowercase() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}
