//! Collects events and store writes for whoever asked for them.

use std::rc::Rc;

use super::aside::aside;
use super::latency::Latencies;
use super::{AppId, Engine, Event, EventKind, LogLine, StoreWrite};
use crate::domain::{FactoryId, MemberId, ServerId, Severity};

/// What an observer wants to hear. What it does not want costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interest {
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
    /// The messages that all members hold, and the most that they have held at once since `restart_peaks`.
    pub held: u64,
    pub peak: u64,
    /// By `AppId`: the factory and the server of its latest connection.
    pub latest_connections: Vec<Option<(FactoryId, ServerId)>>,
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

    /// The factory that an application's lookup gave when it last connected.
    pub fn factory_of(&self, app: AppId) -> Option<FactoryId> {
        self.observer.latest_connections.get(app.0 as usize)?.map(|(factory, _)| factory)
    }

    /// The server that hosts or hosted that connection.
    pub fn latest_host_of(&self, app: AppId) -> Option<ServerId> {
        self.observer.latest_connections.get(app.0 as usize)?.map(|(_, server)| server)
    }

    /// Current and pending messages on all members.
    pub fn messages_held(&self) -> u64 {
        self.observer.held
    }

    /// The most messages held at once since `restart_peaks`: in all, and on each member that held any.
    pub fn peaks(&self) -> (u64, impl Iterator<Item = (MemberId, u64)>) {
        let members = self.members.iter().filter(|(_, member)| member.peak > 0 && member.temporary.is_none());
        (self.observer.peak, members.map(|(id, member)| (id, member.peak)))
    }

    pub fn restart_peaks(&mut self) {
        self.observer.peak = self.observer.held;
        self.members.values_mut().for_each(|member| member.peak = member.held().messages);
    }

    pub fn first_log_lines(&self) -> &[(u64, LogLine)] {
        &self.observer.first_lines
    }

    #[inline]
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
