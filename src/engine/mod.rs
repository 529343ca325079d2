//! The broker.

mod batch;
mod decision;
mod dialect;
mod event;
mod record;
mod view;

pub(crate) use batch::Batch;
pub(crate) use decision::{Decision, DropReason};
pub(crate) use dialect::{Dialect, Method, SecondConsumer};
pub(crate) use event::*;
pub(crate) use record::*;
pub(crate) use view::*;

use crate::domain::{JmsServerId, LinkId, MemberId, ServerId, Topology};

/// Tags connections with the application that opened them. The caller chooses the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AppId(pub u32);

/// What an observer wants to hear. What it does not want costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interest {
    pub log: bool,
    /// Every other event but `Routed`.
    pub events: bool,
    pub decisions: bool,
    pub writes: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Engine {
    topology: std::rc::Rc<Topology>,
}

#[allow(unused_variables)]
impl Engine {
    /// The deployed domain. Events and views use its ids.
    pub fn topology(&self) -> &std::rc::Rc<Topology> {
        &self.topology
    }
    pub fn server_state(&self, server: ServerId) -> ServerState {
        ServerState::Running
    }
    pub fn jms_server_view(&self, id: JmsServerId) -> JmsServerView {
        let host = self.topology.placements[self.topology.jms_servers[id].placement].preferred;
        JmsServerView { host, running: true, paused: [false; 3], armed: false }
    }
    pub fn member_view(&self, id: MemberId) -> MemberView {
        MemberView {
            running: true,
            statistics: Statistics::default(),
            paused: [false; 3],
            armed: false,
            quota_used: Tally::default(),
            blocked_senders: vec![],
            per_jvm_candidate: true,
            shelves: vec![],
            next_forward_ms: None,
        }
    }
    /// Lazily: those that sessions hold, then the waiting ones in delivery order, then the rest.
    pub fn messages(&self, id: MemberId) -> impl Iterator<Item = MessageView<'_>> {
        std::iter::empty()
    }
    /// Their specs are in `topology().members`, unlisted.
    pub fn temporary_destinations(&self) -> Vec<(MemberId, AppId)> {
        vec![]
    }
    pub fn attachments(&self) -> Vec<Attachment> {
        vec![]
    }
    pub fn link_is_up(&self, link: LinkId) -> bool {
        true
    }
    pub fn ledger(&self) -> Ledger {
        Ledger::default()
    }
    /// Everything that the stores hold now.
    pub fn records(&self) -> Vec<Record> {
        vec![]
    }
}
