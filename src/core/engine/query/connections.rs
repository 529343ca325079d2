//! Connections with their sessions and consumers, as WebLogic's runtime beans nest them (MON-4).

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::domain::{Address, MemberId, ServerId};
use crate::engine::sessions::HeldMessage;
use crate::engine::{ConsumerId, Engine, SessionId, SessionMode, Tally};

pub struct ConnectionView {
    pub server: ServerId,
    pub client_id: Option<Rc<str>>,
    pub unrestricted: bool,
    pub sessions: Vec<SessionView>,
}

pub struct SessionView {
    pub mode: SessionMode,
    pub producers: usize,
    pub consumers: Vec<ConsumerView>,
}

pub struct ConsumerView {
    pub address: Address,
    pub member: Option<MemberId>,
    pub selector: Option<String>,
    pub durable: bool,
    /// It has a listener, or waits in `receive`.
    pub active: bool,
    /// In its pipeline, or not yet acknowledged.
    pub pending: Tally,
}

impl Engine {
    /// Without those that wait to be restored.
    pub fn connection_views(&self) -> Vec<ConnectionView> {
        let mut producers = BTreeMap::<SessionId, usize>::new();
        self.sessions.producers().for_each(|producer| *producers.entry(producer.session()).or_default() += 1);
        let session = |id: SessionId| SessionView {
            mode: self.sessions[id].mode(),
            producers: producers.get(&id).copied().unwrap_or(0),
            consumers: self.sessions[id].consumers().iter().map(|&id| self.consumer_view(id)).collect(),
        };
        let connections = self.sessions.connection_ids().into_iter().map(|id| &self.sessions[id]);
        let views = connections.filter(|connection| !connection.has_outage()).map(|connection| ConnectionView {
            server: connection.server(),
            client_id: connection.client_id(),
            unrestricted: connection.identity(None).unrestricted,
            sessions: connection.sessions().into_iter().map(session).collect(),
        });
        views.collect()
    }

    fn consumer_view(&self, id: ConsumerId) -> ConsumerView {
        let (consumer, session) = (&self.sessions[id], &self.sessions[self.sessions[id].session()]);
        let held = session.pipeline().iter().chain(session.unacknowledged()).filter(|held| held.consumer == id);
        let add = |Tally { messages, bytes }, held: &HeldMessage| Tally {
            messages: messages + 1,
            bytes: bytes + u64::from(held.entry.message.size_bytes),
        };
        ConsumerView {
            address: consumer.request().address,
            member: self.consumer_member(id),
            selector: consumer.request().selector.as_ref().map(|selector| selector.text().to_owned()),
            durable: consumer.request().method.is_durable(),
            active: consumer.listens() || consumer.is_receiving(),
            pending: held.fold(Tally::default(), add),
        }
    }
}
