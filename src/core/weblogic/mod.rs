//! WebLogic's own files, in and out. `domain::catalog::weblogic` says what stands where in them.

mod archive;
mod credentials;
mod demo;
pub mod diff;
mod export;
mod import;
mod input;
pub mod message_log;
mod note;
pub mod rest;
pub mod runtime_beans;
#[cfg(test)]
pub mod tests;

pub use credentials::is_secret_name;
pub use export::changes::{ChangeStep, changes_between};
pub use export::xml::is_xml_character;
pub use export::{Export, ExportFormat, ExportOptions};
pub use import::{Import, Observed};
pub use input::Input;
pub use note::{FileLocation, ImportNote, ImportNoteKind, InputError};
