//! Events, decisions and counters. It only takes note: nothing that the broker does depends on who listens.

mod decision;
mod event;
mod histogram;
mod latency;
mod ledger;

use std::rc::Rc;

pub use decision::{Asker, Decision, DropReason};
pub use event::{
    ConsumerEvent, ConsumerIdentity, ConsumerStep, Event, EventKind, Fate, Layer, LogLine, Loss, MessageCopy, Origin,
    Repeat, ReturnCause, SendLayers,
};
pub use histogram::{Distribution, Histogram};
pub use latency::{Latencies, Latency};
pub use ledger::Ledger;

use super::ids::AppId;
use crate::domain::{FactoryId, Id, MemberId, ServerId};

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
struct AppCounters {
    acknowledged: u64,
    latest_connection: Option<(FactoryId, ServerId)>,
}

#[derive(Clone, Default)]
pub struct Journal {
    interest: Interest,
    events: Vec<Event>,
    first_lines: Rc<Vec<(u64, LogLine)>>,
    latencies: Latencies,
    /// Without what the backlogs hold now.
    ledger: Ledger,
    /// By `AppId`.
    apps: Vec<AppCounters>,
    /// By the server that a member ran on at the time.
    arrivals: Vec<u64>,
}

impl Journal {
    pub fn new(interest: Interest) -> Self {
        Self { interest, ..Self::default() }
    }

    pub fn interest(&self) -> Interest {
        self.interest
    }

    pub fn set_interest(&mut self, interest: Interest) {
        self.interest = interest;
    }

    pub fn record(&mut self, at_ms: u64, kind: EventKind) {
        self.events.push(Event { at_ms, kind });
    }

    pub fn log(&mut self, at_ms: u64, line: LogLine) {
        if self.first_lines.len() < REPORTED_LINES {
            Rc::make_mut(&mut self.first_lines).push((at_ms, line.clone()));
        }
        if self.interest.log {
            self.record(at_ms, EventKind::Log(line));
        }
    }

    pub fn event_count(&self) -> usize {
        self.events.len()
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Records events whatever the observer wants, for `losses_since`.
    pub fn watch_losses(&mut self) {
        self.interest.events = true;
    }

    /// The copies that were lost since `before`. Of the events, only those stay that the observer wanted then.
    pub fn losses_since(&mut self, before: &Self) -> Vec<(MessageCopy, Loss)> {
        self.interest = before.interest;
        let mut losses = Vec::new();
        for event in self.events.split_off(before.events.len()) {
            if let EventKind::Removed { copy, fate: Fate::Lost(loss) } = &event.kind {
                losses.push((copy.clone(), *loss));
            }
            if self.interest.events || (self.interest.log && matches!(event.kind, EventKind::Log(_))) {
                self.events.push(event);
            }
        }
        losses
    }

    pub fn first_lines(&self) -> &[(u64, LogLine)] {
        &self.first_lines
    }

    pub fn latencies(&self) -> &Latencies {
        &self.latencies
    }

    pub fn set_warm_up_ms(&mut self, warm_up_ms: u64) {
        self.latencies.set_warm_up_ms(warm_up_ms);
    }

    pub fn take_interval_latency(&mut self) -> Histogram {
        self.latencies.take_interval()
    }

    pub fn note_connection(&mut self, app: AppId, factory: FactoryId, server: ServerId) {
        self.apps.resize(self.apps.len().max(app.0 as usize + 1), AppCounters::default());
        self.apps[app.0 as usize].latest_connection = Some((factory, server));
    }

    pub fn latest_connection(&self, app: AppId) -> Option<(FactoryId, ServerId)> {
        self.apps.get(app.0 as usize)?.latest_connection
    }

    pub fn acknowledged_by(&self, app: AppId) -> u64 {
        self.apps.get(app.0 as usize).map_or(0, |counters| counters.acknowledged)
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn count_sent(&mut self) {
        self.ledger.sent += 1;
    }

    #[inline(always)]
    pub fn count_arrival_on(&mut self, server: ServerId) {
        if server.index() >= self.arrivals.len() {
            self.arrivals.resize(server.index() + 1, 0);
        }
        self.arrivals[server.index()] += 1;
    }

    pub fn arrivals_on(&self, server: ServerId) -> u64 {
        self.arrivals.get(server.index()).copied().unwrap_or(0)
    }

    pub fn count_recovered(&mut self) {
        self.ledger.recovered += 1;
    }

    pub fn count_copies(&mut self, further: u64) {
        self.ledger.copies += further;
    }

    /// Takes back a copy that nobody was waiting for. False if none was counted, as after a recovery.
    pub fn uncount_copy(&mut self) -> bool {
        self.ledger.copies.checked_sub(1).map(|copies| self.ledger.copies = copies).is_some()
    }

    pub fn count_assembled(&mut self, parts: u64) {
        self.ledger.assembled += parts - 1;
    }

    pub fn count_repeat(&mut self, why: Repeat) {
        *self.ledger.repeated.entry(why).or_default() += 1;
    }

    #[inline(always)]
    pub fn count_first_delivery(&mut self, app: AppId, member: MemberId, due_ms: u64, now_ms: u64) {
        self.latencies.record_wait(app, member, due_ms, now_ms);
    }

    /// A copy on a member has ended. Its send fell due at `due_ms`.
    #[inline(always)]
    pub fn count_fate(&mut self, fate: Fate, member: MemberId, due_ms: u64, now_ms: u64) {
        match fate {
            Fate::Acknowledged(app) => {
                self.ledger.consumed += 1;
                if let Some(app) = app {
                    self.apps[app.0 as usize].acknowledged += 1;
                }
                self.latencies.record_end(app, member, due_ms, now_ms);
            }
            Fate::HandedOn => {}
            Fate::DeadLettered(Some(_)) | Fate::Expired(Some(_)) => self.ledger.moved_to_error += 1,
            Fate::DeadLettered(None) => self.ledger.discarded += 1,
            Fate::Expired(None) => self.ledger.expired += 1,
            Fate::RolledBack => self.ledger.rolled_back += 1,
            Fate::Lost(loss) => self.count_loss(loss),
        }
    }

    pub fn count_loss(&mut self, loss: Loss) {
        *self.ledger.lost.entry(loss).or_default() += 1;
    }

    /// What an application has acknowledged was not consumed after all.
    pub fn recount_as_lost(&mut self, app: AppId, loss: Loss) {
        self.ledger.consumed -= 1;
        self.apps[app.0 as usize].acknowledged -= 1;
        self.count_loss(loss);
    }

    /// An undo has put a lost copy back.
    pub fn uncount_loss(&mut self, loss: Loss) {
        if let Some(count) = self.ledger.lost.remove(&loss).filter(|&count| count > 1) {
            self.ledger.lost.insert(loss, count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Severity;
    use crate::engine::stores::{BacklogKey, Holder};
    use crate::jms::Message;

    fn line() -> LogLine {
        LogLine { severity: Severity::Info, source: "ms1".into(), code: None, text: String::new() }
    }

    #[test]
    fn the_report_gets_the_first_log_lines_though_nobody_listens() {
        let mut journal = Journal::default();
        (0..1001).for_each(|at_ms| journal.log(at_ms, line()));
        assert_eq!((journal.first_lines().last().map(|&(at_ms, _)| at_ms), journal.event_count()), (Some(999), 0));
    }

    #[test]
    fn watching_an_edit_shows_its_losses_and_leaves_the_observer_only_what_it_wanted() {
        let before = Journal::new(Interest { log: true, ..Interest::default() });
        let backlog_key = Rc::new(BacklogKey { destination: "m!q".into(), holder: Holder::Queue });
        let copy =
            MessageCopy { member: MemberId::from_index(0), backlog_key, arrival: 1, message: Message::default() };
        let mut journal = before.clone();
        journal.watch_losses();
        journal.record(0, EventKind::Removed { copy: copy.clone(), fate: Fate::Lost(Loss::RemovedByEdit) });
        journal.log(0, line());
        assert_eq!(journal.losses_since(&before), [(copy, Loss::RemovedByEdit)]);
        assert_eq!(journal.take_events(), [Event { at_ms: 0, kind: EventKind::Log(line()) }]);
        assert!(!journal.interest().events);
    }

    #[test]
    fn an_undone_loss_leaves_no_line_in_the_ledger() {
        let mut journal = Journal::default();
        journal.count_fate(Fate::Lost(Loss::RemovedByEdit), MemberId::from_index(0), 0, 0);
        journal.uncount_loss(Loss::RemovedByEdit);
        assert_eq!(*journal.ledger(), Ledger::default());
    }
}
