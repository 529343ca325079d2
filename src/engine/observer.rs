//! Collects events and store writes for whoever asked for them.

use std::rc::Rc;

use super::aside::aside;
use super::latency::Latencies;
use super::{Engine, Event, EventKind, LogLine, StoreWrite};
use crate::domain::Severity;

/// What an observer wants to hear. What it does not want costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interest {
    pub log: bool,
    /// Every other event but `Routed`.
    pub events: bool,
    pub decisions: bool,
    pub writes: bool,
}

/// The report shows this many log lines, from the start of the run.
const REPORTED_LINES: usize = 1000;

#[derive(Clone, Default)]
pub(super) struct Observer {
    pub interest: Interest,
    pub events: Vec<Event>,
    pub writes: Vec<StoreWrite>,
    /// Kept by a run that began with an interest in events.
    pub latencies: Option<Latencies>,
    first_lines: Rc<Vec<(u64, LogLine)>>,
}

impl Observer {
    pub fn new(interest: Interest) -> Self {
        Self { interest, latencies: interest.events.then(Latencies::default), ..Self::default() }
    }
}

impl Engine {
    pub fn interest(&self) -> Interest {
        self.observer.interest
    }

    pub fn set_interest(&mut self, interest: Interest) {
        self.observer.interest = interest;
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.observer.events)
    }

    pub fn take_writes(&mut self) -> Vec<StoreWrite> {
        std::mem::take(&mut self.observer.writes)
    }

    pub fn latencies(&self) -> Option<&Latencies> {
        self.observer.latencies.as_ref()
    }

    pub fn first_log_lines(&self) -> &[(u64, LogLine)] {
        &self.observer.first_lines
    }

    #[inline(always)]
    pub(super) fn emit(&mut self, describe: impl FnOnce(&Self) -> EventKind) {
        if self.observer.interest.events {
            aside(|| self.record(describe(self)));
        }
    }

    #[inline(never)]
    pub(super) fn record(&mut self, kind: EventKind) {
        self.observer.events.push(Event { at_ms: self.now_ms, kind });
    }

    pub fn log(&mut self, severity: Severity, source: Rc<str>, text: String) {
        self.log_line(LogLine { severity, source, code: None, text });
    }

    pub(super) fn log_line(&mut self, line: LogLine) {
        if self.observer.first_lines.len() < REPORTED_LINES {
            Rc::make_mut(&mut self.observer.first_lines).push((self.now_ms, line.clone()));
        }
        if self.observer.interest.log {
            self.record(EventKind::Log(line));
        }
    }
}
