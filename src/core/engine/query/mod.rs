//! Questions about the engine. Nothing here changes it.

mod applications;
mod clients;
mod connections;
mod health;
mod jndi;
mod members;
mod stored;
mod view;
mod waiting;

use std::rc::Rc;

pub use connections::{ConnectionView, ConsumerView, SessionView};
pub use health::{PlannedStart, StoreView};
pub use view::{Attachment, BacklogView, JmsServerView, MemberView, MessageState, MessageView, Unfinished};
pub use waiting::Hindrance;

use super::journal::Latencies;
use super::memory::MemoryEstimate;
use super::{Dialect, Engine, Event, Interest, Ledger, LogLine, ServerState};
use crate::domain::{LinkId, ServerId, Topology};

/// For each server, member and factory: its part of a topology and of the model behind it.
const CONFIGURED_BYTES: usize = 2048;

impl Engine {
    /// The deployed domain. Events and views use its ids.
    pub fn topology(&self) -> &Rc<Topology> {
        &self.env.topology
    }

    pub fn dialect(&self) -> Dialect {
        self.sessions.dialect()
    }

    pub fn interest(&self) -> Interest {
        self.env.journal.interest()
    }

    pub fn now_ms(&self) -> u64 {
        self.env.now_ms()
    }

    pub fn next_timer_ms(&self) -> Option<u64> {
        self.env.clock.next_ms()
    }

    /// Whether `poll` has anything to do.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.env.clock.has_follow_ups() || self.sessions.has_news()
    }

    /// Whether a timer is set that is worth running on for. A long transaction timeout fires only if time passes anyway.
    pub fn has_work_ahead(&self) -> bool {
        self.env.clock.has_other_than_transactions()
            || (self.next_timer_ms().is_some() && self.sessions.awaits_timeout())
    }

    pub fn server_state(&self, id: ServerId) -> ServerState {
        self.cluster.state(id)
    }

    pub fn is_up(&self, id: ServerId) -> bool {
        self.cluster.is_up(id)
    }

    /// What the time of work on a server is multiplied by (LOAD-9).
    pub fn slowdown(&self, id: ServerId) -> f64 {
        self.cluster.slowdown(id)
    }

    /// How many messages have arrived on members while they ran on this server.
    pub fn arrivals_on(&self, id: ServerId) -> u64 {
        self.env.journal.arrivals_on(id)
    }

    /// Rises whenever a server or JMS server may have started, stopped or moved.
    pub fn moves(&self) -> u64 {
        self.cluster.moves()
    }

    pub fn link_is_up(&self, link: LinkId) -> bool {
        self.network.link_is_up(link)
    }

    /// How many message ids have been given out.
    pub fn messages_numbered(&self) -> u64 {
        self.sessions.last_message()
    }

    pub fn latencies(&self) -> &Latencies {
        self.env.journal.latencies()
    }

    pub fn first_log_lines(&self) -> &[(u64, LogLine)] {
        self.env.journal.first_lines()
    }

    pub fn ledger(&self) -> Ledger {
        let mut ledger = self.env.journal.ledger().clone();
        for holding in self.holdings() {
            ledger.waiting += holding.waiting;
            ledger.in_flight += holding.in_flight;
            ledger.stranded += holding.stranded;
        }
        ledger
    }

    /// As in the ledger, without the visit to every backlog that the whole ledger takes.
    pub fn messages_sent(&self) -> u64 {
        self.env.journal.ledger().sent
    }

    /// Likewise.
    pub fn messages_lost(&self) -> u64 {
        self.env.journal.ledger().lost_total()
    }

    /// LAT-2. It looks at every copy.
    pub fn unfinished(&self) -> Unfinished {
        let kept = self.destinations.kept_copies().map(|(.., message)| message.fell_due_ms());
        kept.chain(self.sessions.due_times_ms()).fold(Unfinished::default(), |so_far, sent_ms| Unfinished {
            count: so_far.count + 1,
            oldest_ms: so_far.oldest_ms.max(self.now_ms().saturating_sub(sent_ms)),
        })
    }

    /// An estimate of what dropping this engine frees while `later`, a later state of its run, is kept.
    pub fn bytes_beyond(&self, later: &Self) -> usize {
        let own = MemoryEstimate::bytes_beyond(self, later, |engine, estimate| {
            estimate.add_bytes(engine.env.journal.event_count() * size_of::<Event>());
            engine.destinations.weigh(estimate);
            engine.sessions.weigh(estimate);
            engine.latencies().weigh(estimate);
        });
        let topology = self.topology();
        let configured = topology.servers.id_count() + topology.members.id_count() + topology.factories.id_count();
        own + if Rc::ptr_eq(topology, later.topology()) { 0 } else { configured * CONFIGURED_BYTES }
    }
}
