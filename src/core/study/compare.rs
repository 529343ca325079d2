//! The variants of a scenario, ready to run side by side, and the clock that they share.

use std::rc::Rc;

use serde_json::{Value, json};

use super::values::worded;
use crate::domain::{Attribute, ResourceKey};
use crate::engine::Interest;
use crate::plural::clock;
use crate::scenario::{Change, Command, Edit, EditError, MAX_VARIANTS, Scenario, Variant};
use crate::sim::{CommandError, RunError, Simulation};

pub const LETTERS: [&str; MAX_VARIANTS] = ["A", "B", "C", "D"];

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// With its `compare`.
    pub scenario: Rc<Scenario>,
    pub sides: Vec<Side>,
    /// Set if the sides differ in nothing else.
    pub setting: Option<(ResourceKey, &'static Attribute)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    pub name: String,
    /// Its changes, in words.
    pub description: String,
    pub scenario: Rc<Scenario>,
}

/// `variant` and `change` are indexes.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ComparisonError {
    #[error("A comparison needs 2 to {MAX_VARIANTS} variants under compare.")]
    Count,
    #[error("Variant {} has a change that cannot be made. {error}", LETTERS[*variant])]
    Change { variant: usize, change: usize, error: EditError },
    #[error("Variant {} has a step that is refused. {error}", LETTERS[*variant])]
    Step { variant: usize, error: CommandError },
    #[error("With {description}, the domain cannot run. {error}")]
    CannotRun { variant: usize, description: String, error: RunError },
}

impl Comparison {
    /// Fails if any variant cannot run.
    pub fn of(scenario: Rc<Scenario>) -> Result<Self, ComparisonError> {
        if !(2..=MAX_VARIANTS).contains(&scenario.compare.len()) {
            return Err(ComparisonError::Count);
        }
        let setting = only_setting(&scenario);
        let side = |(variant, Variant { name, changes }): (usize, &Variant)| {
            let changed = scenario.changed_by(changes);
            let changed =
                Rc::new(changed.map_err(|(change, error)| ComparisonError::Change { variant, change, error })?);
            let value = setting.as_ref().map(|(key, attribute)| {
                let set = changed.model.get(key).and_then(|resource| resource.attributes.get(attribute).cloned());
                (attribute.label(), worded(&set.or(attribute.default_value()).unwrap_or_default()))
            });
            let description = match &value {
                Some((label, value)) => format!("{label} {value}"),
                None if changes.is_empty() => "no change".to_owned(),
                None => changes.iter().map(change_in_words).collect::<Vec<_>>().join("; "),
            };
            match Simulation::new(changed.clone(), Interest::default()).check() {
                Ok(()) => {}
                Err(RunError::Script { step, error }) if step >= scenario.script.len() => {
                    return Err(ComparisonError::Step { variant, error });
                }
                Err(error) => return Err(ComparisonError::CannotRun { variant, description, error }),
            }
            let unnamed =
                || if changes.is_empty() { "As it is".to_owned() } else { format!("Variant {}", LETTERS[variant]) };
            let name = Some(name.clone()).filter(|name| !name.is_empty()).or(value.map(|(_, value)| value));
            Ok(Side { name: name.unwrap_or_else(unnamed), description, scenario: changed })
        };
        let sides = scenario.compare.iter().enumerate().map(side).collect::<Result<_, _>>()?;
        Ok(Self { scenario, sides, setting })
    }

    pub fn run_to_end(&self) -> Result<Vec<Simulation>, ComparisonError> {
        let run = |(variant, side): (usize, &Side)| {
            let mut run = Simulation::new(side.scenario.clone(), Interest::default());
            let refused = |error| ComparisonError::CannotRun { variant, description: side.description.clone(), error };
            run.run_to_end(&mut |_| {}).map_err(refused).map(|()| run)
        };
        self.sides.iter().enumerate().map(run).collect()
    }

    /// One variant for each value of a setting, in place of any that the scenario has.
    pub fn of_values(
        scenario: &Scenario,
        key: &ResourceKey,
        attribute: &Attribute,
        values: &[Value],
    ) -> Result<Self, ComparisonError> {
        let variant = |value: &Value| {
            let command = Command::Edit(Edit::set(key, json!({ attribute.name: value })));
            Variant { name: String::new(), changes: vec![Change { at_ms: None, command }] }
        };
        Self::of(Rc::new(Scenario { compare: values.iter().map(variant).collect(), ..scenario.clone() }))
    }
}

fn only_setting(scenario: &Scenario) -> Option<(ResourceKey, &'static Attribute)> {
    let mut settings = scenario.compare.iter().flat_map(|variant| &variant.changes).map(|change| {
        let edit = change.command.as_edit().filter(|_| change.at_ms.is_none())?;
        let (key, Edit::Set { attributes, .. }) = (scenario.model.set_by(edit)?, edit) else { return None };
        let attribute = key.kind.attribute(attributes.keys().next().filter(|_| attributes.len() == 1)?)?;
        Some((key, attribute))
    });
    let first = settings.next()??;
    settings.all(|other| other.as_ref() == Some(&first)).then_some(first)
}

/// Such as `Instances 4 for packer` or `crash ms2 at 0:30`.
pub fn change_in_words(Change { at_ms, command }: &Change) -> String {
    let what = match command {
        Command::Edit(Edit::Set { kind, name, attributes, .. }) => {
            let label = |key: &String| kind.attribute(key).map_or_else(|| key.clone(), Attribute::label);
            let values: Vec<_> =
                attributes.iter().map(|(key, value)| format!("{} {}", label(key), worded(value))).collect();
            format!("{} for {name}", values.join(", "))
        }
        other => other.summary(),
    };
    at_ms.map_or_else(|| what.clone(), |at_ms| format!("{what} at {}", clock(at_ms)))
}

/// `Simulation::advance` for several runs, an instant at a time, so that their clocks agree wherever it stops.
pub fn advance_together(runs: &mut [&mut Simulation], until_ms: u64, instants: u64, budget: u64) -> bool {
    for _ in 0..instants {
        if !runs.iter().all(|run| run.can_run()) {
            break;
        }
        let next_ms = runs.iter().filter_map(|run| run.next_ms()).fold(until_ms, u64::min);
        if runs.iter_mut().map(|run| run.advance(next_ms, budget)).filter(|arrived| !arrived).count() > 0 {
            break;
        }
        if next_ms == until_ms {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests;
