//! Makes an imported domain move: stand-ins for what its files need and do not declare, and sample traffic.
//!
//! What the files get wrong stays wrong, for its owner to see. `ImportRecord` says what was added, so export omits it.

mod clients;
mod environment;
mod partial;
mod real_use;
mod resources;
mod traffic;

use std::collections::{BTreeMap, BTreeSet};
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
    /// The JNDI names that got stand-ins because a real client looks them up.
    looked_up: Vec<String>,
    /// Those that the files call topics.
    topic_names: BTreeSet<String>,
    target_kinds: BTreeMap<String, Kind>,
}

impl Import {
    /// Does nothing to a scenario file, or to a domain without JMS.
    pub fn add_demo(&mut self) {
        let declared = &self.scenario.model;
        if !self.is_weblogic() || !declared.iter().any(|resource| resource.key.kind > Kind::Store) {
            return;
        }
        let mut demo = Demo::completing(self);
        let sampled = demo.add_traffic(&self.observed);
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
        let has_real_clients = declared.iter().any(|resource| resource.key.kind.is_client());
        let with_stand_ins =
            if stand_ins.is_empty() { "" } else { ", with stand-ins for what the files do not declare" };
        let clients = match (has_real_clients, sampled.is_empty()) {
            (_, true) => "",
            (true, false) => " The clients named sample-… stand in for those that the files lack.",
            (false, false) if stand_ins.is_empty() => " The clients are samples: put your own in their place.",
            (false, false) => " The clients are samples.",
        };
        if has_real_clients || !stand_ins.is_empty() || !sampled.is_empty() {
            self.scenario.description = format!("Your domain as imported{with_stand_ins}.{clients}");
        }
        let stand_ins =
            stand_ins.iter().map(|(kind, names)| format!("Stand-ins for {}: {}.", kind.plural(), listed(names)));
        self.add_notes(ImportNoteKind::Assumed, stand_ins.chain(demo.assumptions).chain(sampled));
        if !demo.looked_up.is_empty() {
            // Beside a whole domain, it is more likely a mistake than a file that was not given.
            let kind = if self.is_partial { ImportNoteKind::Assumed } else { ImportNoteKind::Problem };
            let names = listed(&demo.looked_up);
            self.add_notes(
                kind,
                [format!("Clients look up names that no file declares, which get stand-ins: {names}.")],
            );
        }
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
        let mut demo = Self {
            model: import.scenario.model.clone(),
            assumptions: Vec::new(),
            looked_up: Vec::new(),
            topic_names: import.topic_names.clone(),
            target_kinds: import.target_kinds.clone(),
        };
        demo.complete_environment();
        demo.complete_modules();
        if import.is_partial {
            demo.assume_providers();
        }
        demo.complete_clients();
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
