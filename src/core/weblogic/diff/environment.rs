//! One side of a diff: its resources, and the value that each setting has in effect.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

use super::{DiffOptions, defaults};
use crate::document::MAX_FILE_BYTES;
use crate::domain::catalog::{client, destination};
use crate::domain::{Attribute, Finding, Kind, Model, Resource, ResourceKey, Severity, Type};
use crate::rule::Rule;
use crate::scenario::Edit;
use crate::scenario::file::GapKind;
use crate::weblogic::credentials::{is_encrypted, is_secret_name, scrub};
use crate::weblogic::export::baseline::{is_carried, template_for, written};
use crate::weblogic::{FileLocation, Import, Input, InputError};

/// What no descriptor says of a client, and sample traffic fills in.
const ONLY_IN_CODE: &[&Attribute] = &[&client::WORK, &client::PROPERTIES, &client::JMS_TYPE, &client::CORRELATION_ID];

pub(super) struct Environment {
    pub import: Import,
    /// Without stand-ins and sample clients.
    model: Model,
}

impl Environment {
    pub fn read(input: &Input) -> Result<Self, InputError> {
        let import = input.import()?;
        if import.unmodelled_settings.is_over_limit() {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(input.error(format!("the settings that are not modelled are past the limit of {limit} MiB")));
        }
        let (scenario, mut model) = (&import.scenario, import.scenario.own_domain());
        let clients = scenario.model.iter().filter(|it| it.key.kind.is_client() && !scenario.is_sample(&it.key));
        clients.for_each(|Resource { key, attributes }| model.put(key.clone(), attributes.clone()));
        Ok(Self { import, model })
    }

    /// What import went on without, which may hide a difference.
    pub fn warnings(&self, label: &str) -> Vec<String> {
        let gaps = self.import.gaps.iter().filter(|gap| gap.kind != GapKind::NotModelled);
        let place =
            |file: &String, line: Option<usize>| line.map_or(format!(", {file}"), |line| format!(", {file}:{line}"));
        gaps.map(|gap| {
            let place = gap.file.as_ref().map(|file| place(file, gap.place.map(|place| place.line)));
            format!("In {label}{}: {}", place.unwrap_or_default(), gap.message)
        })
        .collect()
    }

    pub fn has_clients(&self) -> bool {
        self.model.iter().any(|resource| resource.key.kind.is_client())
    }

    pub fn only_application(&self) -> Option<Rc<str>> {
        let mut all = self.model.of_kind(Kind::Application);
        all.next().filter(|_| all.next().is_none()).map(|only| only.key.name.clone())
    }

    pub fn rename_application(&mut self, name: &Rc<str>, to: &Rc<str>) -> bool {
        self.model
            .edit(&Edit::Rename { kind: Kind::Application, name: name.clone(), module: None, to: to.clone() })
            .is_ok()
    }

    pub fn has_one_module(&self) -> bool {
        self.model.of_kind(Kind::Module).count() == 1
    }

    pub fn is_lone_descriptor(&self) -> bool {
        let files = &self.import.files;
        files.config.is_none() && !files.has_models && !files.descriptors.is_empty()
    }

    /// By the keys under which they meet their counterparts.
    pub fn resources(&self, options: &DiffOptions, is_one_module: bool) -> BTreeMap<ResourceKey, &Resource> {
        let module = |name: &str| if is_one_module { "".into() } else { options.renamed(name).into() };
        let shared = |key: &ResourceKey| ResourceKey {
            kind: key.kind,
            module: key.module.as_deref().map(module),
            name: match key.kind {
                Kind::Domain => key.name.clone(),
                Kind::Module => module(&key.name),
                _ => options.renamed(&key.name).into(),
            },
        };
        let mut seen = BTreeSet::new();
        let clashes: BTreeSet<_> =
            self.model.iter().map(|it| shared(&it.key)).filter(|key| !seen.insert(key.clone())).collect();
        // A renaming must not hide one resource behind another.
        let key_of =
            |own: &ResourceKey| Some(shared(own)).filter(|key| !clashes.contains(key)).unwrap_or_else(|| own.clone());
        self.model.iter().map(|resource| (key_of(&resource.key), resource)).collect()
    }

    pub fn location(&self, key: &ResourceKey, attribute: Option<&'static str>) -> Option<FileLocation> {
        let (severity, resource) = (Severity::Info, key.clone());
        let (message, way_out) = Default::default();
        self.import.location(&Finding { severity, rule: Rule::None, resource, attribute, message, way_out })
    }

    /// What an unset attribute stands for: its template's value, or else its default.
    pub fn inherited_value(&self, resource: &Resource, attribute: &Attribute) -> Value {
        let template = template_for(resource, attribute).map(|name| resource.key.sibling(Kind::Template, name));
        let handed_down = template.and_then(|key| self.model.get(&key)?.attributes.get(attribute).cloned());
        handed_down.or_else(|| attribute.default_value()).unwrap_or_default()
    }

    pub fn inherited_unmodelled(&self, Resource { key, attributes }: &Resource, name: &str) -> Option<&str> {
        let template = attributes.text(&destination::TEMPLATE).map(|name| key.sibling(Kind::Template, name));
        let handed_down = template.and_then(|key| self.import.unmodelled_settings.of(&key)?.get(name));
        handed_down.map(|setting| &*setting.value).or_else(|| defaults::of(name))
    }
}

/// What the resource itself sets, as WebLogic's files would say it. `as_files` leaves out what they have no place for.
pub(super) fn own_value(resource: &Resource, attribute: &Attribute, as_files: bool) -> Option<Value> {
    let value = match resource.key.kind.is_client() {
        true if attribute.name == client::USER.name => None,
        true if as_files && ONLY_IN_CODE.contains(&attribute) => None,
        false if is_carried(resource, attribute) => written(resource, attribute),
        false if as_files && resource.key.kind != Kind::Application => None,
        true | false => resource.attributes.get(attribute).cloned(),
    };
    // Import has dropped the credentials of WebLogic's files, but a scenario has whatever was typed into it.
    Some(match value? {
        Value::String(url) if attribute.name.ends_with("URL") => scrub(&url).into(),
        Value::Object(entries) if attribute.ty == Type::TextMap => {
            let texts = entries.iter().filter_map(|(key, value)| Some((key, value.as_str()?)));
            let open = texts.filter(|(key, text)| !is_secret_name(key) && !is_encrypted(text));
            let kept: serde_json::Map<_, _> = open.map(|(key, text)| (key.clone(), scrub(text).into())).collect();
            (!kept.is_empty()).then_some(kept)?.into()
        }
        value => value,
    })
}
