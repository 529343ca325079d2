//! One side of a comparison: a name, and what it changes in its scenario.

use super::{Command, EditError, Scenario, Step};

pub const MAX_VARIANTS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    /// If empty, it is named after its changes.
    pub name: String,
    pub changes: Vec<Change>,
}

/// A script step whose time may be left out. It then holds from the start.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub at_ms: Option<u64>,
    pub command: Command,
}

impl Scenario {
    /// The scenario that a variant runs. The error has the index of the change that was refused.
    pub fn changed_by(&self, changes: &[Change]) -> Result<Self, (usize, EditError)> {
        let mut changed = Self { compare: Vec::new(), ..self.clone() };
        for (index, Change { at_ms, command }) in changes.iter().enumerate() {
            match command.as_edit().filter(|_| at_ms.is_none()) {
                Some(edit) => changed.edit(edit).map_err(|error| (index, error))?,
                None => changed.script.push(Step { at_ms: at_ms.unwrap_or(0), command: command.clone() }),
            }
        }
        Ok(changed)
    }
}
