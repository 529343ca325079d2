//! What clients, commands and chaos act on.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::agenda::Agenda;
use super::error_log::ErrorLog;
use super::mishaps::Mishaps;
use super::workload::Workloads;
use crate::domain::Severity;
use crate::engine::Engine;
use crate::rule::Rule;
use crate::scenario::Verb;

/// A client id, and a name.
type SubscriptionName = (Option<Rc<str>>, Rc<str>);

/// The broker, and the records that everything around it writes to.
#[derive(Clone)]
pub(super) struct Runtime {
    pub engine: Engine,
    pub agenda: Agenda,
    pub errors: ErrorLog,
    pub workloads: Workloads,
    pub mishaps: Mishaps,
    /// The sends that have fallen due and wait in producers, in all (LOAD-5).
    pub queued_sends: u64,
    /// The durable subscriptions that beans have left behind, each with its bean (EJB-7).
    pub left_subscriptions: BTreeMap<SubscriptionName, Rc<str>>,
    /// How many message ids bridges have used up.
    pub bridged_copies: u64,
    pub seed: u64,
}

impl Runtime {
    pub fn new(engine: Engine, seed: u64) -> Self {
        let (agenda, errors, workloads, mishaps, left_subscriptions) = Default::default();
        Self {
            engine,
            agenda,
            errors,
            workloads,
            mishaps,
            queued_sends: 0,
            bridged_copies: 0,
            left_subscriptions,
            seed,
        }
    }

    /// LAT-5.
    pub fn set_warm_up_ms(&mut self, warm_up_ms: u64) {
        self.engine.set_warm_up_ms(warm_up_ms);
        self.workloads.set_warm_up_ms(warm_up_ms);
    }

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
