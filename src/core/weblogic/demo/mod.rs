//! Makes an imported domain move: stand-ins for what its files need and do not declare, and sample traffic.
//!
//! What the files get wrong stays wrong, for its owner to see. `ImportRecord` says what was added, so export omits it.

mod environment;
mod partial;
mod resources;
mod traffic;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use super::note::listed;
use super::{Import, ImportNote, ImportNoteKind};
use crate::domain::{Attribute, Attributes, Kind, Model, Resource, ResourceKey};
use crate::scenario::file::MAX_RESOURCES;
use crate::sort::OrderBy;

struct Demo {
    model: Model,
    /// A sentence for each change to a declared resource.
    assumptions: Vec<String>,
}

impl Import {
    /// Does nothing to a scenario file, or to a domain without JMS.
    pub fn add_demo(&mut self) {
        let declared = &self.scenario.model;
        if !self.is_weblogic() || !declared.iter().any(|resource| resource.key.kind > Kind::Store) {
            return;
        }
        let mut demo = Demo::completing(self);
        let sampled = demo.add_traffic();
        if demo.model.iter().count() > MAX_RESOURCES {
            let text =
                format!("With stand-ins the domain would have more than {MAX_RESOURCES} resources, so it has none.");
            return self.add_notes(ImportNoteKind::Problem, [text]);
        }

        let mut stand_ins = BTreeMap::<Kind, Vec<_>>::new();
        let origin = self.origin(demo.assumed(self));
        for Resource { key, .. } in origin.assumed.iter().filter(|resource| declared.get(&resource.key).is_none()) {
            stand_ins.entry(key.kind).or_default().push(key.name.clone());
        }
        self.scenario.description = match (stand_ins.is_empty(), sampled.is_empty()) {
            (true, true) => "",
            (true, false) => "Your domain as imported. The clients are samples: put your own in their place.",
            (false, _) => {
                "Your domain as imported, with stand-ins for what the files do not declare. The clients are samples."
            }
        }
        .to_owned();
        let stand_ins =
            stand_ins.iter().map(|(kind, names)| format!("Stand-ins for {}: {}.", kind.plural(), listed(names)));
        let traffic =
            (!sampled.is_empty()).then(|| format!("Sample clients send to and take from {}.", listed(&sampled)));
        self.add_notes(ImportNoteKind::Assumed, stand_ins.chain(demo.assumptions).chain(traffic));
        self.scenario.model = demo.model;
        self.scenario.imported = Some(Rc::new(origin));
    }

    fn add_notes(&mut self, kind: ImportNoteKind, texts: impl IntoIterator<Item = String>) {
        self.notes.extend(texts.into_iter().map(|text| ImportNote { kind, location: None, text }));
        self.notes.order_by_key(|note| note.kind);
    }
}

impl Demo {
    fn completing(import: &Import) -> Self {
        let mut demo = Self { model: import.scenario.model.clone(), assumptions: Vec::new() };
        demo.complete_environment();
        demo.complete_modules();
        if import.is_partial {
            demo.assume_leasing();
        }
        demo
    }

    /// The resources that differ from the declared ones, with their modules.
    fn assumed(&self, import: &Import) -> Model {
        let mut assumed = Model::default();
        let differs = |resource: &&Resource| import.scenario.model.get(&resource.key) != Some(resource);
        for resource in self.model.iter().filter(|resource| !resource.key.kind.is_client()).filter(differs) {
            let module =
                resource.key.module.as_ref().and_then(|name| self.model.get(&ResourceKey::new(Kind::Module, name)));
            for Resource { key, attributes } in module.into_iter().chain([resource]) {
                assumed.put(key.clone(), attributes.clone());
            }
        }
        assumed
    }

    fn all(&self, kind: Kind) -> Vec<Resource> {
        self.model.of_kind(kind).cloned().collect()
    }

    fn set(&mut self, key: &ResourceKey, attribute: &Attribute, value: impl Into<Value>) {
        if let Some(values) = self.model.attributes_mut(key) {
            values.set(attribute, value);
        }
    }

    /// Adds a resource under this name or, if that is taken, the next free one.
    fn add_named(&mut self, kind: Kind, module: Option<&str>, stem: &str, values: Attributes) -> ResourceKey {
        let name = self.model.free_name(kind, module, stem);
        let key = ResourceKey { kind, module: module.map(Into::into), name: name.into() };
        self.model.put(key.clone(), values);
        key
    }

    fn has(&self, kind: Kind, name: &str) -> bool {
        self.model.get(&ResourceKey::new(kind, name)).is_some()
    }
}

fn with(attribute: &Attribute, value: impl Into<Value>) -> Attributes {
    Attributes::default().with(attribute, value)
}
