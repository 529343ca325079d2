//! What an imported domain was when it came in, so that its changes and its stand-ins can be told from it.

use super::Scenario;
use super::file::Gap;
use crate::domain::{Attributes, Kind, Model, ResourceKey};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportRecord {
    /// What the files declare, but for clients.
    pub declared: Model,
    /// The stand-ins, and the declared resources that were given values so that the domain runs, with their modules.
    pub assumed: Model,
    /// What the files have, or should have, and `declared` lacks.
    pub gaps: Vec<Gap>,
    /// The listen addresses that resources are named after, which a share link must not give away.
    pub hosts: Vec<String>,
}

impl ImportRecord {
    pub const SAMPLE_PREFIX: &str = "sample-";
}

impl Scenario {
    /// Whether import made this resource up, because the files need one and do not declare it.
    pub fn is_stand_in(&self, key: &ResourceKey) -> bool {
        self.imported
            .as_ref()
            .is_some_and(|record| record.assumed.get(key).is_some() && record.declared.get(key).is_none())
    }

    /// Whether this is one of the clients that import added. Renamed, it is its owner's.
    pub fn is_sample(&self, key: &ResourceKey) -> bool {
        self.imported.is_some() && key.kind.is_client() && key.name.starts_with(ImportRecord::SAMPLE_PREFIX)
    }

    /// What import left out, but for the values that have been entered since.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.imported.iter().flat_map(move |record| {
            record.gaps.iter().filter(move |gap| {
                let attribute = gap.attribute.and_then(|name| gap.resource.kind.attribute(name));
                let value = |model: &Model| model.get(&gap.resource)?.attributes.get(attribute?).cloned();
                value(&self.model) == value(&record.declared)
            })
        })
    }

    /// The domain as its owner has it: no clients, and nothing that import assumed and nobody has changed since.
    pub fn own_domain(&self) -> Model {
        let mut own = Model::default();
        for resource in self.model.iter().filter(|resource| !resource.key.kind.is_client()) {
            let (key, mut values) = (&resource.key, resource.attributes.clone());
            if let Some(record) = &self.imported
                && let Some(assumed) = record.assumed.get(key)
            {
                let declared = record.declared.get(key);
                for attribute in key.kind.attributes() {
                    if values.get(attribute) == assumed.attributes.get(attribute) {
                        values
                            .set(attribute, declared.and_then(|declared| declared.attributes.get(attribute)).cloned());
                    }
                }
                if declared.is_none() && values == Attributes::default() {
                    continue;
                }
            }
            own.put(key.clone(), values);
        }
        // A stand-in module stays for the sake of what was added to it.
        let modules: Vec<_> = own.iter().filter_map(|resource| resource.key.module.clone()).collect();
        for key in modules.iter().map(|name| ResourceKey::new(Kind::Module, name)) {
            if own.get(&key).is_none() {
                own.put(key, Attributes::default());
            }
        }
        own
    }
}
