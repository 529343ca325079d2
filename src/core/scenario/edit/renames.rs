//! The renames that lead from one model to another, to be made in a third, or in commands that use the old names.

use super::follow::NameChange;
use crate::domain::Model;
use crate::scenario::Command;

/// Each with the model as it was before.
#[derive(Default)]
pub(crate) struct Renames(Vec<(Model, NameChange)>);

impl Model {
    /// Makes here the renames that lead from `before` to `after`, but for those whose new name is taken.
    pub(crate) fn rename_like(&mut self, before: &Self, after: &Self) -> Renames {
        let (mut wanted, mut made) = (before.renamed_in(after), Vec::new());
        loop {
            let count = wanted.len();
            // One rename can free the name for another.
            wanted.retain(|(key, name)| {
                let (Some(own), model) = (before.counterpart(key, self), self.clone()) else { return false };
                let Ok(changes) = self.rename(own, name) else { return true };
                for change in changes {
                    change.update_model(&model, self);
                    made.push((model.clone(), change));
                }
                false
            });
            if wanted.len() == count {
                return Renames(made);
            }
        }
    }
}

impl Renames {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn update(&self, command: &mut Command) {
        self.0.iter().for_each(|(before, change)| change.update_command(before, command));
    }
}
