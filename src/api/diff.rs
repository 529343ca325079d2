//! What differs between two environments.

use jms_sandbox_core::weblogic;

use crate::{Diff, DiffOptions, FileError, Files};

/// Compares two environments, each in any form that [`crate::import`] reads. An unset value equals its default. JMS
/// settings that the sandbox does not have are compared too, and credentials never are.
pub fn diff(a: &Files, b: &Files, options: &DiffOptions) -> Result<Diff, FileError> {
    weblogic::diff::diff(&a.0, &b.0, options).map_err(FileError::of)
}
