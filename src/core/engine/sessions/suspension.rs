//! The work in progress that a suspending server waits for (STOP-2).

use super::{Session, Sessions};
use crate::domain::ServerId;
use crate::engine::destinations::Destinations;
use crate::engine::ids::{BacklogId, SessionId};

impl Sessions {
    /// Whether a session has a listener at work, a transaction or a send that needs this server.
    pub fn works_on(&self, members: &Destinations, id: SessionId, server: ServerId) -> bool {
        let Some(session) = self.session(id) else { return false };
        let connection = &self.connections[session.connection];
        let needs_all = !connection.has_outage() && (connection.server == server || connection.jvm == Some(server));
        let is_there = |id: BacklogId| needs_all || members[members[id].member()].host() == server;
        let will_settle = session.in_listener || session.mode.is_transacted();
        (needs_all && (session.in_listener || !session.has_nothing_under_way()))
            || (will_settle && session.unacknowledged.iter().any(|held| is_there(held.backlog)))
            || session.uncommitted().iter().any(|send| is_there(send.backlog))
            || session.sending_to().any(|member| members[member].host() == server)
    }

    /// No new work begins on a suspending server, so these are all that it will wait for. Gives their number.
    pub fn await_work_on(&mut self, members: &Destinations, server: ServerId) -> usize {
        let busy: Vec<_> = self.sessions.keys().filter(|&id| self.works_on(members, id, server)).collect();
        let count = busy.len();
        self.awaited.insert(server, busy);
        count
    }

    pub fn has_finished_on(&mut self, members: &Destinations, server: ServerId) -> bool {
        let mut busy = self.awaited.remove(&server).unwrap_or_default();
        while busy.pop_if(|id| !self.works_on(members, *id, server)).is_some() {}
        let is_done = busy.is_empty();
        if !is_done {
            self.awaited.insert(server, busy);
        }
        is_done
    }

    pub fn awaited_by(&self, members: &Destinations, server: ServerId) -> impl Iterator<Item = &Session> {
        let all = self.awaited.get(&server).into_iter().flatten();
        all.filter(move |&&id| self.works_on(members, id, server)).map(|&id| &self.sessions[id])
    }
}
