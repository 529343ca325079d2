//! What the upper owners work with: the deployed domain, and the owners that take their timers, writes and events.

use std::rc::Rc;

use super::clock::Clock;
use super::journal::{EventKind, Interest, Journal, LogLine};
use super::stores::Stores;
use crate::domain::{Severity, Topology};

#[derive(Clone, Default)]
pub struct Env {
    pub topology: Rc<Topology>,
    pub clock: Clock,
    pub stores: Stores,
    pub journal: Journal,
}

impl Env {
    pub fn new(interest: Interest) -> Self {
        let mut env = Self { journal: Journal::new(interest), ..Self::default() };
        env.set_interest(interest);
        env
    }

    pub fn set_interest(&mut self, interest: Interest) {
        self.journal.set_interest(interest);
        self.stores.report_writes(interest.writes);
    }

    pub fn now_ms(&self) -> u64 {
        self.clock.now_ms()
    }

    /// The event is described only if someone listens.
    #[inline(always)]
    pub fn emit(&mut self, describe: impl FnOnce() -> EventKind) {
        if self.journal.interest().events {
            self.journal.record(self.clock.now_ms(), describe());
        }
    }

    /// With WebLogic's message number.
    pub fn log_code(&mut self, severity: Severity, source: Rc<str>, code: &'static str, text: String) {
        self.journal.log(self.clock.now_ms(), LogLine { severity, source, code: Some(code), text });
    }

    pub fn log(&mut self, severity: Severity, source: Rc<str>, text: String) {
        self.journal.log(self.clock.now_ms(), LogLine { severity, source, code: None, text });
    }
}
