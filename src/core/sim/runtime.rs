//! What clients, commands and chaos act on.

use std::rc::Rc;

use super::agenda::Agenda;
use super::error_log::ErrorLog;
use crate::domain::Severity;
use crate::engine::Engine;
use crate::rule::Rule;
use crate::scenario::Verb;

/// The broker, and the two records that everything around it writes to.
#[derive(Clone)]
pub(super) struct Runtime {
    pub engine: Engine,
    pub agenda: Agenda,
    pub errors: ErrorLog,
    pub seed: u64,
}

impl Runtime {
    /// Counts an exception that a client met, and logs it the first time.
    pub fn note_exception(&mut self, client: &Rc<str>, class: &str, rule: Rule, message: &str) {
        if self.errors.note(self.engine.now_ms(), client, class, rule, message) {
            self.engine.log(Severity::Warning, client.clone(), format!("{class}: {message}"));
        }
    }

    pub fn note_script_error(&mut self, verb: Verb, error: impl std::error::Error) {
        let message = format!("{}: {error}", verb.name());
        self.errors.note(self.engine.now_ms(), "script", "ScriptError", Rule::None, &message);
        self.engine.log(Severity::Error, "script".into(), message);
    }
}
