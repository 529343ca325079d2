//! WebLogic's own files, in and out. `domain::catalog::weblogic` says what stands where in them.

mod credentials;
mod demo;
mod export;
mod import;
mod input;
mod note;
pub(crate) mod rest;
#[cfg(test)]
pub(crate) mod tests;

#[cfg(feature = "web")]
pub(crate) use credentials::is_secret_name;
#[cfg(feature = "web")]
pub(crate) use export::changes::{Step, changes_between};
pub(crate) use export::xml::is_xml_character;
pub(crate) use export::{Export, ExportOptions, Format};
pub(crate) use import::Import;
pub(crate) use input::Input;
pub(crate) use note::{Note, Refusal, Spot, Topic};
