//! Messages that wait on the local disk of a machine on which their store no longer runs (WSM-6).

use super::{BacklogEntry, CopyState, Destinations};
use crate::domain::MemberId;
use crate::engine::env::Env;
use crate::engine::ids::BacklogId;

impl Destinations {
    pub fn has_left_behind(&self, id: MemberId) -> bool {
        self.members[id].backlogs.iter().any(|&backlog| !self.backlogs[backlog].left_behind.is_empty())
    }

    /// Before a member starts: it gets the arrivals that are on this machine, and no others.
    pub fn change_disk(&mut self, env: &mut Env, id: MemberId, is_here: &dyn Fn(u64) -> bool) {
        for backlog in self.members[id].backlogs.clone() {
            self.fetch_left_behind(env, backlog, is_here);
            for (entry, state) in self.backlogs[backlog].extract(|arrival, _| !is_here(arrival)) {
                self.recount(env, id, &entry, Some(state), None);
                self.backlogs[backlog].left_behind.insert(entry.arrival, entry.message);
            }
        }
    }

    pub(super) fn fetch_left_behind(&mut self, env: &mut Env, id: BacklogId, wanted: &dyn Fn(u64) -> bool) {
        let member = self.backlogs[id].member();
        for (arrival, message) in self.backlogs[id].left_behind.clone().iter().filter(|(arrival, _)| wanted(*arrival)) {
            let entry = BacklogEntry { arrival: *arrival, message: message.clone() };
            self.backlogs[id].left_behind.remove(arrival);
            self.recount(env, member, &entry, None, Some(CopyState::Pending));
            self.note_expiration(env, member, message.expiration_ms);
            self.hold_back(env, id, entry, self.backlogs[id].due_ms(message));
        }
    }
}
