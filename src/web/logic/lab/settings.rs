//! The settings that a sweep or a variant can change, and values worth trying.

use jms_sandbox_core::domain::catalog::client as attr;
use jms_sandbox_core::domain::{Attribute, Kind, Model, ResourceKey, Type};
use jms_sandbox_core::sort::OrderBy;
use jms_sandbox_core::study::sweep::EVERY;
use jms_sandbox_core::study::values::alternatives;
use serde_json::Value;

/// One resource, or all of a kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    /// `KIND/NAME`, as `--vary` takes it.
    pub path: String,
    pub label: String,
    /// One or more.
    pub keys: Vec<ResourceKey>,
}

impl Owner {
    /// Those that have a switch, a number or a choice. Consumers and beans come first, then producers.
    pub fn all(model: &Model) -> Vec<Self> {
        let mut kinds = Kind::ALL.to_vec();
        kinds.retain(|kind| kind.attributes().any(|attribute| attribute.ty.is_setting()));
        kinds.order_by_key(|&kind| (kind.family() != Kind::Consumer, !kind.is_client(), !kind.in_module()));
        let has_modules = model.of_kind(Kind::Module).count() > 1;
        let mut owners = Vec::new();
        for kind in kinds {
            let keys: Vec<_> = model.of_kind(kind).map(|resource| resource.key.clone()).collect();
            if keys.len() > 1 {
                let (path, label) = (format!("{}/{EVERY}", kind.key()), format!("Each {}", kind.noun()));
                owners.push(Self { path, label, keys: keys.clone() });
            }
            owners.extend(keys.into_iter().map(|key| {
                let module = key.module.as_ref().filter(|_| has_modules).map(|module| format!("{module}!"));
                let label = format!("{}{}", module.unwrap_or_default(), key.name);
                Self { path: format!("{}/{label}", kind.key()), label, keys: vec![key] }
            }));
        }
        owners
    }

    pub fn kind(&self) -> Kind {
        self.keys[0].kind
    }

    /// What most sweeps of it are about comes first.
    pub fn settings(&self) -> Vec<&'static Attribute> {
        let first = if self.kind() == Kind::Producer {
            [&attr::PER_SECOND; 3]
        } else {
            [&attr::INSTANCES, &attr::MAX_THREADS, &attr::WORK]
        };
        let mut settings: Vec<_> = self.kind().attributes().filter(|attribute| attribute.ty.is_setting()).collect();
        settings.order_by_key(|attribute| first.iter().position(|it| it == attribute).unwrap_or(first.len()));
        settings
    }

    /// That of the first resource, set or not. Null if it has no default either.
    pub fn value(&self, model: &Model, attribute: &Attribute) -> Value {
        let set = model.get(&self.keys[0]).and_then(|resource| resource.attributes.get(attribute).cloned());
        set.or(attribute.default_value()).unwrap_or_default()
    }

    /// How many messages its consumers can finish together. None for beans, and where work takes no time.
    pub fn most_per_second(&self, model: &Model) -> Option<f64> {
        let rate = |key| {
            let values = &model.get(key).filter(|_| self.kind() == Kind::Consumer)?.attributes;
            let works_ms = values.durations_ms(&attr::WORK);
            let mean_ms = works_ms.iter().sum::<u64>() as f64 / works_ms.len() as f64;
            (mean_ms > 0.0).then(|| values.amount(&attr::INSTANCES) as f64 * 1000.0 / mean_ms)
        };
        self.keys.iter().map(rate).sum()
    }

    /// As `--vary` takes them.
    pub fn suggested_values(&self, model: &Model, attribute: &Attribute) -> String {
        if [&attr::INSTANCES, &attr::MAX_THREADS].contains(&attribute) {
            return "1..12".to_owned();
        }
        let current = Some(self.value(model, attribute)).filter(|value| !value.is_array()).unwrap_or_default();
        let mut values: Vec<_> = [current.clone()]
            .into_iter()
            .chain(alternatives(attribute, &current))
            .filter(|it| !it.is_null() && (*it != 0 || current == 0))
            .collect();
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if !matches!(attribute.ty, Type::Flag | Type::Choice(_)) {
            values.order_by_key(|value| text(value).parse::<f64>().map_or(0, |number| (number * 1000.0) as i128));
        }
        values.iter().map(text).collect::<Vec<_>>().join(", ")
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use jms_sandbox_core::study::sweep::Sweep;

    use super::*;

    #[test]
    fn the_first_suggestion_is_how_many_consumers_and_every_suggestion_is_a_sweep() {
        let scenario = Rc::new(jms_sandbox::EXAMPLES[0].scenario());
        let owners = Owner::all(&scenario.model);
        let vary = |owner: &Owner, attribute: &Attribute| {
            format!("{}/{}={}", owner.path, attribute.name, owner.suggested_values(&scenario.model, attribute))
        };
        assert_eq!(owners[0].most_per_second(&scenario.model).map(f64::round), Some(20.0));
        assert_eq!(vary(&owners[0], owners[0].settings()[0]), "consumer/*/instances=1..12");
        for (owner, attribute) in
            owners.iter().flat_map(|owner| owner.settings().into_iter().map(move |it| (owner, it)))
        {
            Sweep::new(scenario.clone(), &[vary(owner, attribute)], 1).unwrap();
        }
    }
}
