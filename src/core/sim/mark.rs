//! What a timeline marks: faults, repairs, edits and other commands, whether by a person, the script or chaos.

use serde_json::Value;

use super::simulation::Moment;
use crate::domain::{Model, Resource, Type};
use crate::scenario::{Command, CommandKind, Scenario};

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub(super) steps: u64,
    pub at_ms: u64,
    pub kind: CommandKind,
    pub text: String,
}

/// A call may carry a whole message body.
const MOST_CHARS: usize = 120;

/// Kept only while a `History` follows the run, and until that takes them.
#[derive(Clone, Default)]
pub(super) struct Marks(Option<Vec<Mark>>);

impl Marks {
    pub fn start(&mut self) {
        self.0 = Some(Vec::new());
    }

    pub fn stop(&mut self) {
        self.0 = None;
    }

    pub fn take(&mut self) -> Vec<Mark> {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn note_command(&mut self, at: Moment, command: &Command) {
        self.note(at, command.verb().kind(), || command.summary());
    }

    pub fn note_revision(&mut self, at: Moment, before: &Scenario, after: &Scenario) {
        self.note(at, CommandKind::Edit, || {
            first_change(&before.model, &after.model).unwrap_or_else(|| {
                if before.script == after.script { "edit the scenario" } else { "edit the script" }.to_owned()
            })
        });
    }

    fn note(&mut self, Moment { steps, at_ms, .. }: Moment, kind: CommandKind, text: impl FnOnce() -> String) {
        if let Some(marks) = &mut self.0 {
            marks.push(Mark { steps, at_ms, kind, text: text().chars().take(MOST_CHARS).collect() });
        }
    }
}

pub(super) fn first_change(before: &Model, after: &Model) -> Option<String> {
    let only_in = |one: &Model, other: &Model| Some(one.iter().find(|it| other.get(&it.key).is_none())?.key.clone());
    let changed = |Resource { key, attributes }: &Resource| {
        let old = &before.get(key)?.attributes;
        let attribute = key
            .kind
            .attributes()
            .filter(|it| old.get(it) != attributes.get(it))
            .min_by_key(|it| !attributes.has(it))?;
        Some(match attributes.get(attribute) {
            Some(Value::String(text)) => format!("set {} of {key} to {text}", attribute.label()),
            Some(Value::Array(_)) if attribute.ty == Type::Rate => format!("draw the traffic of {key}"),
            Some(value) => format!("set {} of {key} to {value}", attribute.label()),
            None => format!("reset {} of {key}", attribute.label()),
        })
    };
    match (only_in(before, after), only_in(after, before)) {
        (Some(old), Some(new)) => Some(format!("replace {old} by {new}")),
        (Some(old), None) => Some(format!("remove {old}")),
        (None, Some(new)) => Some(format!("add {new}")),
        (None, None) => after.iter().find_map(changed),
    }
}
