//! The commands that change a model.

use super::Command;
use crate::domain::Model;

impl Model {
    /// Carries out a command for which `Verb::is_edit` holds. On an error nothing changes.
    pub fn edit(&mut self, command: &Command) -> Result<(), String> {
        Err(format!("{} is not available yet", command.verb.name()))
    }
}
