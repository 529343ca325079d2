//! What a messaging bridge needs beyond the calls of any client (BRG-1, BRG-2).

use crate::domain::{FarEnd, MemberId};
use crate::engine::{AppId, ConnectRequest, ConnectionId, Engine, EventKind, Loss, SessionId};
use crate::jms::{JmsResult, MessageId};

impl Engine {
    /// The request's context is the bridge's own server, and its factory was looked up at `far_end`.
    pub fn connect_bridge(&mut self, request: ConnectRequest, far_end: Option<FarEnd>) -> JmsResult<ConnectionId> {
        self.connect_to(request, far_end, true, None)
    }

    /// Both phases of a transaction over XA sessions, in one instant: all commit, or all roll back.
    pub fn xa_commit_together(&mut self, sessions: &[SessionId]) -> JmsResult<()> {
        if let Some((cause, error)) = sessions.iter().find_map(|&id| self.bar_to_commit(id)) {
            sessions.iter().for_each(|&id| self.undo_transaction(id, cause));
            return Err(error);
        }
        sessions.iter().for_each(|&id| self.complete_commit(id));
        Ok(())
    }

    /// A bridge is done with a message. `copy` is what it has become; without one, the bridge has lost it.
    pub fn note_bridged(
        &mut self,
        app: AppId,
        (from, message): (MemberId, MessageId),
        copy: Option<(MemberId, MessageId)>,
    ) {
        if copy.is_none() {
            self.env.journal.recount_as_lost(app, Loss::InBridge);
        }
        self.env.emit(|| EventKind::Bridged { app, from, message, copy });
    }
}
