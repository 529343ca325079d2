//! Two variants of a scenario that differ in one attribute, and the clock that they share.

use std::rc::Rc;

use serde_json::{Value, json};

use super::Simulation;
use crate::domain::catalog::{INT, LONG};
use crate::domain::{Attribute, Finding, Kind, ResourceKey, Type};
use crate::engine::Interest;
use crate::scenario::{Edit, EditError, Example, Scenario};

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub resource: ResourceKey,
    pub attribute: &'static Attribute,
    pub variants: [Variant; 2],
    /// What to look at, or "".
    pub lesson: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// Null where it is not set, and has no default.
    pub value: Value,
    pub scenario: Rc<Scenario>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ComparisonError {
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error("With {} {}, the domain cannot run. {obstacle}", attribute.label(), worded(value))]
    CannotRun { attribute: &'static Attribute, value: Value, obstacle: Box<Finding> },
}

impl Comparison {
    /// Fails if either variant cannot run.
    pub fn new(
        scenario: &Scenario,
        resource: &ResourceKey,
        attribute: &'static Attribute,
        values: [Value; 2],
    ) -> Result<Self, ComparisonError> {
        let [first, second] = values.map(|value| {
            let mut scenario = scenario.clone();
            scenario.edit(&Edit::set(resource, json!({ attribute.name: value })))?;
            let scenario = Rc::new(scenario);
            match Simulation::new(scenario.clone(), Interest::default()).obstacle() {
                Some(error) => Err(ComparisonError::CannotRun { attribute, value, obstacle: Box::new(error.clone()) }),
                None => Ok(Variant { value, scenario }),
            }
        });
        Ok(Self { resource: resource.clone(), attribute, variants: [first?, second?], lesson: "" })
    }
}

/// A value as it heads its side.
pub fn worded(value: &Value) -> String {
    match value {
        Value::Null => "not set".to_owned(),
        Value::Bool(on) => if *on { "on" } else { "off" }.to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(worded).collect::<Vec<_>>().join(", "),
        _ if matches!(value.as_i64(), Some(INT | LONG)) => "no limit".to_owned(),
        _ => value.to_string(),
    }
}

/// Values worth holding against `current`: the other choices or, for a number, its neighbours and the default.
pub fn alternatives(attribute: &Attribute, current: &Value) -> Vec<Value> {
    let number = current.as_i64().or_else(|| current.as_str()?.parse().ok());
    let mut candidates: Vec<Value> = match (attribute.ty, number) {
        (Type::Flag, _) => vec![true.into(), false.into()],
        (Type::Choice(allowed), _) => allowed.iter().map(|&choice| choice.into()).collect(),
        (Type::Number { .. } | Type::Delay { .. }, Some(number @ 1..INT)) => {
            [number / 2, number * 2, number * 10].map(Value::from).to_vec()
        }
        (Type::Number { unit: "ms", .. } | Type::Delay { .. }, _) => [100, 1000, 5000].map(Value::from).to_vec(),
        (Type::Number { .. }, _) => [1, 10, 100].map(Value::from).to_vec(),
        (Type::Decimal { min, max }, _) => [0.0, 0.1, 0.5].map(|part| (min + (max - min) * part).into()).to_vec(),
        _ => Vec::new(),
    };
    candidates.extend(attribute.default_value().or((!attribute.required).then_some(Value::Null)));
    let normal = |value: &Value| if value.is_null() { Some(Value::Null) } else { attribute.normalize(value).ok() };
    let mut values = vec![normal(current).unwrap_or_default()];
    for value in candidates.iter().filter_map(normal) {
        if !values.contains(&value) {
            values.push(value);
        }
    }
    values.split_off(1)
}

/// `Simulation::advance` for two runs, an instant at a time, so that their clocks agree wherever it stops.
pub fn advance_together(mut runs: [&mut Simulation; 2], until_ms: u64, instants: u64, budget: u64) -> bool {
    for _ in 0..instants {
        if !runs.iter().all(|run| run.can_run()) {
            break;
        }
        let next_ms = runs.iter().filter_map(|run| run.next_ms()).fold(until_ms, u64::min);
        if runs.each_mut().map(|run| run.advance(next_ms, budget)) != [true; 2] {
            break;
        }
        if next_ms == until_ms {
            return true;
        }
    }
    false
}

/// A comparison that is made from a built-in example.
pub struct ReadyMade {
    pub title: &'static str,
    pub lesson: &'static str,
    example: &'static str,
    resource: (Kind, &'static str),
    attribute: &'static str,
    values: [&'static str; 2],
}

pub const READY_MADE: &[ReadyMade] = &[
    ReadyMade {
        title: "Round-Robin against Random",
        lesson: "Round-Robin is even after every round. Random is even only in the long run.",
        example: "load-balancing",
        resource: (Kind::DistributedQueue, "orders"),
        attribute: "loadBalancingPolicy",
        values: ["Round-Robin", "Random"],
    },
    ReadyMade {
        title: "Affinity on against off",
        lesson: "With affinity, every order stays on the server that the producer is connected to.",
        example: "load-balancing",
        resource: (Kind::ConnectionFactory, "factory"),
        attribute: "serverAffinityEnabled",
        values: ["on", "off"],
    },
    ReadyMade {
        title: "Per-Member against Per-JVM",
        lesson: "At 6 s ms3 crashes and its member moves to ms1. Per-Member still gives each member a third, so ms1 gets two thirds. Per-JVM gives each server half.",
        example: "per-jvm",
        resource: (Kind::ConnectionFactory, "factory"),
        attribute: "producerLoadBalancingPolicy",
        values: ["Per-Member", "Per-JVM"],
    },
];

impl ReadyMade {
    pub fn comparison(&self, examples: &[Example]) -> Comparison {
        let example = examples.iter().find(|example| example.key == self.example).expect("the example exists");
        let (kind, name) = self.resource;
        let attribute = kind.attribute(self.attribute).expect("the attribute exists");
        let values = self.values.map(|value| attribute.normalize(&value.into()).expect("the value is allowed"));
        let comparison =
            Comparison::new(&example.scenario(), &ResourceKey::in_module(kind, "shop", name), attribute, values);
        Comparison { lesson: self.lesson, ..comparison.expect("both variants run") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::EXAMPLES;

    fn runs(comparison: &Comparison) -> [Simulation; 2] {
        comparison.variants.each_ref().map(|variant| Simulation::new(variant.scenario.clone(), Interest::default()))
    }

    /// What each member of each side has received.
    fn received(ready_made: usize, until_ms: u64) -> [Vec<u64>; 2] {
        let mut runs = runs(&READY_MADE[ready_made].comparison(EXAMPLES));
        assert!(advance_together(runs.each_mut(), until_ms, u64::MAX, u64::MAX));
        runs.map(|run| run.report().destinations.values().map(|member| member.received).collect())
    }

    #[test]
    fn the_ready_made_comparisons_show_what_they_say() {
        let [round_robin, random] = received(0, 14_900);
        assert_eq!(round_robin, [10, 10, 10]);
        assert!(random != round_robin && random.iter().sum::<u64>() == 30, "{random:?}");
        assert_eq!(received(1, 14_900), [[30, 0, 0], [10, 10, 10]]);
        // Twelve before the crash, and sixty after it.
        assert_eq!(received(2, 36_000), [[24, 24, 24], [34, 34, 4]]);
    }

    #[test]
    fn the_clocks_agree_and_each_side_runs_as_it_would_alone() {
        let packer = ResourceKey::new(Kind::Consumer, "packer1");
        let work = Kind::Consumer.attribute("workMs").unwrap();
        let comparison = Comparison::new(&EXAMPLES[0].scenario(), &packer, work, [70.into(), 1900.into()]).unwrap();
        let (mut together, alone) = (runs(&comparison), runs(&comparison));
        while !advance_together(together.each_mut(), 20_000, 3, 1) {
            assert_eq!(together[0].now_ms(), together[1].now_ms());
        }
        for (together, mut alone) in together.into_iter().zip(alone) {
            alone.advance(20_000, u64::MAX);
            assert_eq!(together.report(), alone.report());
        }
    }

    #[test]
    fn a_variant_that_cannot_run_is_refused() {
        let (key, target) = (ResourceKey::new(Kind::JmsServer, "jms1"), Kind::JmsServer.attribute("target").unwrap());
        let refusal = Comparison::new(&EXAMPLES[0].scenario(), &key, target, ["ms1".into(), "ms9".into()])
            .unwrap_err()
            .to_string();
        assert!(refusal.starts_with("With Target ms9, the domain cannot run."), "{refusal}");
    }

    #[test]
    fn every_attribute_offers_only_other_values_that_it_allows() {
        for attribute in Kind::ALL.iter().flat_map(|kind| kind.attributes()) {
            let current = attribute.default_value().unwrap_or_default();
            let offered = alternatives(attribute, &current);
            assert!(offered.iter().all(|value| *value != current && attribute.normalize(value).as_ref() == Ok(value)));
            let is_scalar = matches!(attribute.ty, Type::Flag | Type::Choice([_, _, ..]) | Type::Number { .. });
            assert!(!is_scalar || !offered.is_empty(), "{}", attribute.name);
        }
        assert_eq!(alternatives(Kind::Consumer.attribute("workMs").unwrap(), &450.into()), [225, 900, 4500, 0]);
    }
}
