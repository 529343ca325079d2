//! What a script step does, without its time.

use std::str::FromStr;

use jms_sandbox_core::document::Node;
use jms_sandbox_core::scenario::{self, file};

/// A script step without `atMs`, parsed from YAML or JSON such as `{do: crash, server: ms1}`.
#[derive(Clone, Debug, PartialEq)]
pub struct Command(pub(crate) scenario::Command);

/// Why a text is no command.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// It has `atMs`.
    #[error("apply acts now, so its command has no atMs.")]
    Timed,
    /// A scenario file would refuse it as a step.
    #[error("{}", .0.message)]
    Invalid(#[from] crate::ReadError),
}

impl FromStr for Command {
    type Err = CommandError;

    fn from_str(text: &str) -> Result<Self, CommandError> {
        let step = Node::parse(text)?;
        if step.get("atMs").is_some() {
            return Err(CommandError::Timed);
        }
        Ok(Self(file::read::command(&step, &[])?))
    }
}
