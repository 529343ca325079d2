//! What an administrator does in the console: pausing, and moving and deleting messages and subscriptions.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{BacklogKey, Engine, Fate, Loss, MessageView, Origin, Tally};
use crate::domain::{JmsServerId, MemberId, Operation, Severity};
use crate::jms::{Exception, JmsResult, Message};
use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pausable {
    Member(MemberId),
    JmsServer(JmsServerId),
}

impl Engine {
    /// PAUSE-4. It acts on what runs; a restart forgets it.
    pub fn set_paused(&mut self, target: Pausable, operation: Operation, paused: bool) {
        let (pauses, name, members) = match target {
            Pausable::Member(id) => {
                let member = &mut self.members[id];
                (member.running.then_some(&mut member.own_pauses), member.spec.name.clone(), vec![id])
            }
            Pausable::JmsServer(id) => {
                let spec = &self.topology.jms_servers[id];
                let members = [spec.members.clone(), self.temporaries_on(id)].concat();
                let jms_server = &mut self.jms_servers[id];
                (jms_server.running.then_some(&mut jms_server.pauses), spec.name.clone(), members)
            }
        };
        if pauses.is_some_and(|pauses| std::mem::replace(&mut pauses[operation as usize], paused) != paused) {
            self.log_pause(name, operation, paused);
            members.into_iter().for_each(|member| self.reawaken(member));
            self.recheck_waiting_sends();
        }
    }

    pub(super) fn log_pause(&mut self, name: Rc<str>, operation: Operation, paused: bool) {
        self.log(
            Severity::Info,
            name,
            format!("Its {} is {}.", operation.name(), if paused { "paused" } else { "resumed" }),
        );
    }

    /// Deletes the waiting messages that `wanted` picks by place, arrival number and content. Gives their number.
    pub fn delete_messages(
        &mut self,
        id: MemberId,
        wanted: impl Fn(&BacklogKey, u64, &Message) -> bool,
    ) -> JmsResult<usize> {
        self.check_running(id)?;
        let mut count = 0;
        for backlog in self.members[id].backlogs.clone() {
            let backlog_key = self.backlogs[backlog].backlog_key.clone();
            let is_wanted = |arrival, message: &Message| wanted(&backlog_key, arrival, message);
            count += self.remove_waiting(backlog, Fate::Lost(Loss::Deleted), is_wanted).len();
            self.mark_dirty(backlog);
        }
        Ok(count)
    }

    /// Moves all that `wanted` picks, or none. A topic message moves once, however many of its copies are picked.
    pub fn move_messages(
        &mut self,
        from: MemberId,
        to: MemberId,
        wanted: impl Fn(&BacklogKey, u64, &Message) -> bool,
    ) -> JmsResult<usize> {
        self.check_running(from)?;
        self.check_takes_sends(to)?;
        if from == to {
            return Err(Exception::InvalidDestination.because(Rule::None, "The messages are already there."));
        }
        let mut moving = BTreeMap::new();
        for &id in &self.members[from].backlogs {
            let backlog = &self.backlogs[id];
            let waiting = backlog
                .ready()
                .chain(backlog.behind_heads())
                .chain(backlog.delayed().map(|(_, arrival, message)| (arrival, message)));
            moving.extend(
                waiting
                    .filter(|&(arrival, message)| wanted(&backlog.backlog_key, arrival, message))
                    .map(|(arrival, message)| (arrival, (id, message.clone()))),
            );
        }
        let quota = self.members[to].spec.quota;
        // A message frees its room as it leaves, unless another subscription keeps a copy.
        let stays = |view: MessageView| {
            moving.contains_key(&view.arrival) && !wanted(view.backlog_key, view.arrival, view.message)
        };
        let frees_room = quota == self.members[from].spec.quota && !self.messages(from).any(stays);
        let mut needed = if frees_room { Tally::default() } else { self.quotas[quota].used };
        for (_, message) in moving.values() {
            self.check_accepts(&self.members[to], message)?;
            needed.add(message.size_bytes);
        }
        let limits = &self.topology.quotas[quota];
        if needed.messages > limits.messages_maximum || needed.bytes > limits.bytes_maximum {
            return Err(Exception::ResourceAllocation
                .because(Rule::QUO_1, format!("They do not fit within the limits of {}.", limits.resource)));
        }
        for backlog in self.members[from].backlogs.clone() {
            let carrier = |arrival| moving.get(&arrival).map(|&(carrier, _)| carrier);
            self.remove_waiting(backlog, Fate::HandedOn, |arrival, _| carrier(arrival) == Some(backlog));
            let backlog_key = self.backlogs[backlog].backlog_key.clone();
            self.remove_waiting(backlog, Fate::Lost(Loss::Deleted), |arrival, message| {
                wanted(&backlog_key, arrival, message)
            });
            self.mark_dirty(backlog);
        }
        let count = moving.len();
        for (_, message) in moving.into_values() {
            self.hand_on(to, Message { delivery_count: 0, ..message }, Origin::Move(from));
        }
        Ok(count)
    }

    /// Gives whether the member had such a durable subscription.
    pub fn delete_subscription(&mut self, id: MemberId, name: &str, client_id: Option<&str>) -> JmsResult<bool> {
        let found = self.members[id].backlogs.iter().copied().find(|&backlog| {
            let identity = self.backlogs[backlog]
                .subscription()
                .filter(|subscription| subscription.durable)
                .map(|found| &found.identity);
            identity.is_some_and(|identity| {
                identity.name.as_deref() == Some(name) && identity.client_id.as_deref() == client_id
            })
        });
        found.map_or(Ok(false), |backlog| self.delete_durable(backlog, Loss::Deleted).map(|()| true))
    }
}
