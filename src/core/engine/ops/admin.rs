//! What an administrator does in the console: pausing, and moving and deleting messages and subscriptions.

use crate::domain::{MemberId, Operation};
use crate::engine::{BacklogKey, Engine, Loss, Origin, Pausable};
use crate::jms::{JmsResult, Message};

impl Engine {
    /// PAUSE-4. It acts on what runs; a restart forgets it.
    pub fn set_paused(&mut self, target: Pausable, operation: Operation, paused: bool) {
        let (runs, members) = match target {
            Pausable::Member(id) => (self.member_is_running(id), vec![id]),
            Pausable::JmsServer(id) => {
                let configured = &self.env.topology.jms_servers[id].members;
                (self.cluster.is_running(id), [configured.clone(), self.temporaries_on(id)].concat())
            }
        };
        if runs && self.destinations.set_paused(&mut self.env, target, operation, paused) {
            members.into_iter().for_each(|member| self.destinations.wake(&mut self.env, member));
            self.recheck_waiting_sends();
        }
    }

    /// Deletes the waiting messages that `wanted` picks by place, arrival number and content. Gives their number.
    pub fn delete_messages(
        &mut self,
        id: MemberId,
        wanted: impl Fn(&BacklogKey, u64, &Message) -> bool,
    ) -> JmsResult<usize> {
        self.destinations.delete_messages(&mut self.env, id, &wanted)
    }

    /// Moves all that `wanted` picks, or none. A topic message moves once, however many of its copies are picked.
    pub fn move_messages(
        &mut self,
        from: MemberId,
        to: MemberId,
        wanted: impl Fn(&BacklogKey, u64, &Message) -> bool,
    ) -> JmsResult<usize> {
        let picked = self.destinations.pick_for_move(&self.env, from, to, &wanted)?;
        let a_copy_stays = self
            .messages(from)
            .any(|view| picked.contains_key(&view.arrival) && !wanted(view.backlog_key, view.arrival, view.message));
        self.destinations.take_for_move(&mut self.env, (from, to), &picked, &wanted, a_copy_stays)?;
        let count = picked.len();
        for (_, message) in picked.into_values() {
            self.hand_on(to, Message { delivery_count: 0, ..message }, Origin::Move(from));
        }
        Ok(count)
    }

    /// Gives whether the member had such a durable subscription.
    pub fn delete_subscription(&mut self, id: MemberId, name: &str, client_id: Option<&str>) -> JmsResult<bool> {
        let found = self.destinations.find_durable(id, |identity| {
            identity.name.as_deref() == Some(name) && identity.client_id.as_deref() == client_id
        });
        let Some(backlog) = found else { return Ok(false) };
        self.destinations.delete_durable(&mut self.env, backlog, Loss::Deleted).map(|()| true)
    }
}
