//! An administrator deletes and moves waiting messages.

use std::collections::BTreeMap;

use super::{Destinations, Tally};
use crate::domain::MemberId;
use crate::engine::env::Env;
use crate::engine::ids::BacklogId;
use crate::engine::journal::{Fate, Loss};
use crate::engine::stores::BacklogKey;
use crate::jms::{Exception, JmsResult, Message};
use crate::rule::Rule;

/// Picks copies by their place, arrival number and content.
type Wanted<'a> = &'a dyn Fn(&BacklogKey, u64, &Message) -> bool;

/// By arrival number: each message once, with one backlog that has it.
type PickedMessages = BTreeMap<u64, (BacklogId, Message)>;

impl Destinations {
    /// Gives their number.
    pub fn delete_messages(&mut self, env: &mut Env, id: MemberId, wanted: Wanted) -> JmsResult<usize> {
        self.check_running(&env.topology, id)?;
        Ok(self.members[id].backlogs.clone().into_iter().map(|backlog| self.delete_from(env, backlog, wanted)).sum())
    }

    fn delete_from(&mut self, env: &mut Env, id: BacklogId, wanted: Wanted) -> usize {
        let key = self.backlogs[id].key.clone();
        let count =
            self.remove_waiting(env, id, Fate::Lost(Loss::Deleted), |arrival, message| wanted(&key, arrival, message));
        self.mark_dirty(&mut env.clock, id);
        count
    }

    pub fn pick_for_move(&self, env: &Env, from: MemberId, to: MemberId, wanted: Wanted) -> JmsResult<PickedMessages> {
        self.check_running(&env.topology, from)?;
        self.check_takes_sends(&env.topology, to)?;
        if from == to {
            return Err(Exception::InvalidDestination.because(Rule::None, "The messages are already there."));
        }
        let mut picked = PickedMessages::new();
        for &id in &self.members[from].backlogs {
            let backlog = &self.backlogs[id];
            let copies = backlog.waiting().filter(|&(arrival, message)| wanted(&backlog.key, arrival, message));
            picked.extend(copies.map(|(arrival, message)| (arrival, (id, message.clone()))));
        }
        Ok(picked)
    }

    /// Takes all the picked messages out, or none if they would not fit. Each frees its room as it leaves, unless
    /// `a_copy_stays`.
    pub fn take_for_move(
        &mut self,
        env: &mut Env,
        (from, to): (MemberId, MemberId),
        picked: &PickedMessages,
        wanted: Wanted,
        a_copy_stays: bool,
    ) -> JmsResult<()> {
        let quota = self.members[to].spec.quota;
        let frees_room = quota == self.members[from].spec.quota && !a_copy_stays;
        let mut needed = if frees_room { Tally::default() } else { self.quotas[quota].used };
        for (_, message) in picked.values() {
            self.check_accepts(env, to, message)?;
            needed.add(message.size_bytes);
        }
        let limits = &env.topology.quotas[quota];
        if needed.messages > limits.messages_maximum || needed.bytes > limits.bytes_maximum {
            let text = format!("They do not fit within the limits of {}.", limits.resource);
            return Err(Exception::ResourceAllocation.because(Rule::QUO_1, text));
        }
        for id in self.members[from].backlogs.clone() {
            let is_picked_here = |arrival, _: &Message| picked.get(&arrival).is_some_and(|&(backlog, _)| backlog == id);
            self.remove_waiting(env, id, Fate::HandedOn, is_picked_here);
            self.delete_from(env, id, wanted);
        }
        Ok(())
    }
}
