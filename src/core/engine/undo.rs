//! What an edit took out of the running domain, kept so that undoing the edit can put it back.

use std::rc::Rc;

use super::backlog::Entry;
use super::migration::{Condition, Placement};
use super::server::Server;
use super::subscription::Subscription;
use super::timer::Timer;
use super::{BacklogId, Engine, EventKind, Fate, Holder, Loss, MessageCopy, Pausable, ServerState, Statistics};
use crate::domain::{MemberId, Operation, PlacementId, ServerId, Topology};

pub struct Removed {
    servers: Vec<(ServerId, Server)>,
    placements: Vec<(PlacementId, Placement)>,
    pauses: Vec<(Pausable, [bool; 3])>,
    /// Those of each destroyed member.
    statistics: Vec<(MemberId, Statistics)>,
    subscriptions: Vec<(MemberId, Subscription)>,
    copies: Vec<(MessageCopy, Loss)>,
}

/// The engine as an edit found it.
pub struct BeforeEdit(Engine);

impl Removed {
    pub fn is_empty(&self) -> bool {
        let Self { servers, placements, pauses, statistics, subscriptions, copies } = self;
        servers.len() + placements.len() + pauses.len() + statistics.len() + subscriptions.len() + copies.len() == 0
    }
}

impl Engine {
    /// Until `end_edit`, the engine's events say which copies are lost.
    pub fn begin_edit(&mut self) -> BeforeEdit {
        let before = self.clone();
        self.observer.interest.events = true;
        BeforeEdit(before)
    }

    pub fn end_edit(&mut self, BeforeEdit(before): BeforeEdit) -> Removed {
        let events = self.observer.events.split_off(before.observer.events.len());
        let copies = events.iter().filter_map(|event| match &event.kind {
            EventKind::Removed { copy, fate: Fate::Lost(loss) } => Some((copy.clone(), *loss)),
            _ => None,
        });
        let copies = copies.collect();
        self.observer.interest = before.observer.interest;
        if self.observer.interest.events {
            self.observer.events.extend(events);
        } else if self.observer.interest.log {
            self.observer.events.extend(events.into_iter().filter(|event| matches!(event.kind, EventKind::Log(_))));
        }

        let (old, new) = (&before.topology, &self.topology);
        let servers = old.servers.ids().iter().filter(|&&id| !new.servers.contains(id));
        let placements = old
            .placements
            .ids()
            .iter()
            .filter(|&&id| !new.placements.contains(id) || self.placements[id].home != before.placements[id].home);
        let stopped =
            || old.members.ids().iter().copied().filter(|&id| self.members[id].epoch != before.members[id].epoch);
        let member_pauses = stopped().map(|id| (Pausable::Member(id), before.members[id].own_pauses));
        let host_pauses = old.jms_servers.ids().iter().filter(|&&id| {
            before.jms_servers[id].pauses != self.jms_servers[id].pauses || !new.jms_servers.contains(id)
        });
        let host_pauses = host_pauses.map(|&id| (Pausable::JmsServer(id), before.jms_servers[id].pauses));
        let statistics = stopped().map(|id| (id, before.members[id].statistics));
        Removed {
            servers: servers.map(|&id| (id, before.servers[id].clone())).collect(),
            placements: placements.map(|&id| (id, before.placements[id])).collect(),
            pauses: member_pauses.chain(host_pauses).filter(|(_, pauses)| pauses.contains(&true)).collect(),
            statistics: statistics
                .filter(|&(id, old)| {
                    !self.members[id].exists || self.members[id].statistics.received_in_run < old.received_in_run
                })
                .collect(),
            subscriptions: self
                .ended_since(&before)
                .map(|(member, subscription)| (member, subscription.clone()))
                .collect(),
            copies,
        }
    }

    /// The durable subscriptions of `before` that are gone.
    fn ended_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = (MemberId, &'a Subscription)> {
        let ended = before.named_subscriptions.iter().filter(|&&id| self.backlogs.get(id).is_none_or(|it| it.ended));
        ended.filter_map(|&id| {
            let backlog = &before.backlogs[id];
            Some((backlog.member, backlog.subscription().filter(|subscription| subscription.durable)?))
        })
    }

    fn namesake(&self, member: MemberId, of: &Subscription) -> Option<BacklogId> {
        self.members[member].backlogs.iter().copied().find(|&id| {
            self.backlogs[id].subscription().is_some_and(|other| other.durable && other.identity == of.identity)
        })
    }

    /// The durable subscriptions of `before` that are gone, and have no successor of their name.
    pub fn subscriptions_ended_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = (MemberId, Rc<str>)> {
        let ended =
            self.ended_since(before).filter(|&(member, subscription)| self.namesake(member, subscription).is_none());
        ended.filter_map(|(member, subscription)| Some((member, subscription.identity.name.clone()?)))
    }

    /// For a forecast of what clients will do once nothing keeps them away.
    pub fn boot_all(&mut self) {
        let down: Vec<_> = self.topology.servers.ids().iter().copied().filter(|&id| !self.is_up(id)).collect();
        down.into_iter().for_each(|id| self.finish_boot(id));
    }

    /// As `deploy`, but servers and services come back in the state in which the edit found them.
    pub fn deploy_again(&mut self, next: Rc<Topology>, removed: &Removed) {
        self.retire_outdated(&next);
        self.adopt(next.clone());
        for (id, server) in removed.servers.iter().filter(|(id, _)| next.servers.contains(*id)) {
            self.servers[*id] = server.clone();
            let boots_ms = self.now_ms + next.servers[*id].boot_ms;
            self.timers.set(Timer::Boot(*id), (server.state == ServerState::Starting).then_some(boots_ms));
        }
        for &(id, placement) in removed.placements.iter().filter(|(id, _)| next.placements.contains(*id)) {
            let candidates = &next.placements[id].candidates;
            if candidates.contains(&placement.host) && candidates.contains(&placement.home) {
                self.stop_placement(id, placement.condition);
                self.placements[id] = placement;
                if !self.is_up(placement.host) && placement.condition == Condition::Running {
                    self.placements[id].condition = Condition::Crashed;
                }
                let members =
                    next.jms_servers.iter().filter(|(_, it)| it.placement == id).flat_map(|(_, it)| &it.members);
                members.for_each(|&member| self.members[member].host = placement.host);
            }
        }
        self.start_deployed();
        for &(target, pauses) in &removed.pauses {
            for operation in Operation::ALL.into_iter().filter(|&operation| pauses[operation as usize]) {
                self.set_paused(target, operation, true);
            }
        }
        for (id, old) in &removed.statistics {
            let statistics = &mut self.members[*id].statistics;
            statistics.received.messages += old.received.messages;
            statistics.received.bytes += old.received.bytes;
            statistics.received_in_run += old.received_in_run;
        }
    }

    /// Puts back the durable subscriptions, and each copy whose place exists again. Gives the number of copies.
    pub fn restore_messages(&mut self, removed: &Removed) -> u64 {
        for (member, subscription) in &removed.subscriptions {
            if self.members[*member].exists
                && self.members[*member].spec.is_topic
                && self.namesake(*member, subscription).is_none()
            {
                self.add_subscription(*member, Subscription { connection: None, ..subscription.clone() });
            }
        }
        let mut restored = 0;
        for (copy, loss) in &removed.copies {
            if self.restore_copy(copy).is_some() {
                restored += 1;
                self.ledger.lost.entry(*loss).and_modify(|count| *count -= 1);
            }
        }
        self.ledger.lost.retain(|_, count| *count > 0);
        restored
    }

    fn restore_copy(&mut self, MessageCopy { member: id, backlog_key, arrival, message }: &MessageCopy) -> Option<()> {
        let member = Some(&self.members[*id]).filter(|it| it.exists && (it.running || message.is_persistent()))?;
        let entry = Entry { arrival: *arrival, message: message.clone() };
        if backlog_key.holder == Holder::Staged {
            return self.recover_part(*id, entry);
        }
        let backlog =
            member.backlogs.iter().copied().find(|&id| self.backlogs[id].backlog_key.holder == backlog_key.holder)?;
        let due_ms = if self.backlogs[backlog].serves_consumers() { message.delivery_time_ms } else { 0 };
        self.enqueue(backlog, entry, due_ms);
        Some(())
    }
}
