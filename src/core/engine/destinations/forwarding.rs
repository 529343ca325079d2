//! A member's side of handing messages on: topic replication (DT-1, DT-5), the queue forward delay (LB-19), and the
//! windows and retries of a SAF agent (SAF-4, SAF-8).

use indexmap::IndexSet;

use super::{BacklogEntry, BacklogKind, CopyState, Destinations, MemberRuntime, Publisher};
use crate::domain::{DistributedId, Imported, MemberId, Severity, Topology};
use crate::engine::clock::{Clock, Timer};
use crate::engine::env::Env;
use crate::engine::ids::BacklogId;
use crate::engine::journal::{DropReason, Fate, Loss};
use crate::engine::stores::Holder;

/// How soon a member tries again when its peers have no room.
const RETRY_MS: u64 = 1000;

/// While its timer is set, the agent is either in a forward or waiting to retry.
#[derive(Clone, Copy, Default)]
pub(super) struct SafAgent {
    /// The newest arrival in the forward that is under way.
    in_flight_through: Option<u64>,
    last_wait_ms: Option<u64>,
}

impl MemberRuntime {
    pub fn imported(&self) -> &Imported {
        self.spec.imported.as_ref().expect("only imported destinations have a SAF agent")
    }

    pub fn is_in_forward(&self) -> bool {
        self.agent.in_flight_through.is_some()
    }

    /// When its forward delay runs out, or it tries again.
    pub fn forward_delay_due_ms(&self, clock: &Clock) -> Option<u64> {
        self.idle_since_ms.and_then(|_| clock.due_ms(Timer::Retry(*self.backlogs.first()?)))
    }
}

impl Destinations {
    /// All members of the distributed destination that a member belongs to.
    pub fn peers<'a>(&self, topology: &'a Topology, id: MemberId) -> impl Iterator<Item = MemberId> + use<'a> {
        let distributed = self.members[id].spec.distributed.map(|id| &topology.distributed[id]);
        distributed.into_iter().flat_map(|distributed| &distributed.members).map(|weighted| weighted.member)
    }

    fn is_replicated(&self, topology: &Topology, id: MemberId) -> bool {
        self.members[id].spec.distributed.is_some_and(|id| topology.distributed[id].replicated)
    }

    /// Gives a member of a replicated topic a forwarder to every other, and ends those that lead nowhere.
    pub(super) fn connect_forwarders(&mut self, env: &mut Env, id: MemberId) {
        let topology = env.topology.clone();
        let peers = self.is_replicated(&topology, id).then(|| self.peers(&topology, id));
        let others: Vec<_> = peers.into_iter().flatten().filter(|&other| other != id).collect();
        let mut missing = others.iter().copied().collect::<IndexSet<_>>();
        for backlog in self.members[id].backlogs.clone() {
            if self.backlogs[backlog].forwards_to().is_some_and(|to| !missing.swap_remove(&to)) {
                self.end_backlog(env, backlog, Loss::RemovedByEdit);
            }
        }
        for &to in others.iter().filter(|to| missing.contains(*to)) {
            let holder = Holder::Forwarder { to: topology.members.key(to).clone() };
            self.add_backlog(&topology, id, holder, BacklogKind::Forwarder(to));
        }
    }

    /// Whether a forwarder is to keep a new message. For a member that is down it keeps only persistent ones (DT-5).
    pub fn keeps_replica(
        &mut self,
        env: &mut Env,
        (id, to): (BacklogId, MemberId),
        entry: &BacklogEntry,
        publisher: Option<&Publisher>,
    ) -> bool {
        let target = &self.members[to];
        if !target.running && !entry.message.is_persistent() {
            self.place(env, id, entry, CopyState::Current);
            self.remove(env, id, entry, CopyState::Current, Fate::Lost(Loss::ReplicaUnreachable));
            return false;
        }
        let minds_publisher =
            |&id: &BacklogId| self.backlogs[id].subscription().is_some_and(|subscription| subscription.no_local);
        if let Some(publisher) = publisher.filter(|_| target.subscriptions.iter().any(minds_publisher)) {
            self.backlogs[id].publishers.insert(entry.arrival, publisher.clone());
        }
        true
    }

    /// The forwarders of a replicated topic, but for those of members that hold nothing. There is one for each pair.
    fn busy_forwarders(&self, topology: &Topology, id: MemberId) -> impl Iterator<Item = BacklogId> {
        let members = self.peers(topology, id).map(|peer| &self.members[peer]);
        members.filter(|member| member.held().messages > 0).flat_map(|member| {
            let forwarders = member.backlogs.iter().copied().filter(|&id| self.backlogs[id].forwards_to().is_some());
            forwarders.take(member.backlogs.len() - member.subscriptions.len())
        })
    }

    /// DT-5: a member has stopped, and the others keep only persistent messages for it.
    pub(super) fn drop_volatile_replicas(&mut self, env: &mut Env, to: MemberId) {
        if !self.is_replicated(&env.topology, to) {
            return;
        }
        let backlogs = self.busy_forwarders(&env.topology, to);
        for id in backlogs.filter(|&id| self.backlogs[id].forwards_to() == Some(to)).collect::<Vec<_>>() {
            self.remove_waiting(env, id, Fate::Lost(Loss::ReplicaUnreachable), |_, message| !message.is_persistent());
        }
    }

    /// Takes a forwarder's oldest message out, if the other member can have it now.
    pub fn next_replica(
        &mut self,
        env: &mut Env,
        id: BacklogId,
        to: MemberId,
    ) -> Option<(BacklogEntry, Option<Publisher>)> {
        let backlog = &self.backlogs[id];
        let (position, entry) = backlog.ready_after(None).filter(|_| self.members[backlog.member()].running)?;
        if let Some(obstacle) = self.obstacle_to_replica(&env.topology, to, entry.message.size_bytes) {
            if obstacle == DropReason::Full {
                self.retry_later(&mut env.clock, id);
            }
            return None;
        }
        let publisher = self.backlogs[id].publishers.remove(&entry.arrival);
        self.remove_ready(env, id, &position, Fate::HandedOn);
        Some((entry, publisher))
    }

    pub fn obstacle_to_replica(&self, topology: &Topology, to: MemberId, bytes: u32) -> Option<DropReason> {
        match &self.members[to] {
            member if !member.running => Some(DropReason::Stopped),
            member if !member.inserts() => Some(DropReason::Paused),
            _ => (!self.has_room_for(topology, to, bytes)).then_some(DropReason::Full),
        }
    }

    /// Nothing tells a backlog when its peers have room again.
    pub fn retry_later(&self, clock: &mut Clock, id: BacklogId) {
        clock.set_in(Timer::Retry(id), RETRY_MS);
    }

    /// Lets the members that forward to this one look again.
    pub(super) fn wake_peers(&mut self, env: &mut Env, id: MemberId) {
        let Some(distributed) = self.members[id].spec.distributed.map(|id| &env.topology.distributed[id]) else {
            return;
        };
        if distributed.replicated {
            for forwarder in self.busy_forwarders(&env.topology, id).collect::<Vec<_>>() {
                self.mark_dirty(&mut env.clock, forwarder);
            }
        } else if distributed.forward_delay_ms.is_some() {
            for peer in self.peers(&env.topology, id) {
                for index in 0..self.members[peer].backlogs.len() {
                    self.mark_dirty(&mut env.clock, self.members[peer].backlogs[index]);
                }
            }
        }
    }

    /// Times how long a queue has had messages but no consumer. Gives its distributed queue once the forward delay
    /// has run out and another member has a consumer.
    #[inline]
    pub fn check_forward_delay(&mut self, env: &mut Env, id: MemberId) -> Option<DistributedId> {
        let member = &mut self.members[id];
        let (distributed, backlog) = (member.spec.distributed?, member.queue());
        let is_idle = member.delivers() && !member.has_consumers() && self.backlogs[backlog].ready_count() > 0;
        let Some(delay_ms) = env.topology.distributed[distributed].forward_delay_ms.filter(|_| is_idle) else {
            if member.idle_since_ms.take().is_some() {
                env.clock.set(Timer::Retry(backlog), None);
            }
            return None;
        };
        let due_ms = *member.idle_since_ms.get_or_insert(env.now_ms()) + delay_ms;
        if env.now_ms() < due_ms {
            env.clock.set(Timer::Retry(backlog), Some(due_ms));
            return None;
        }
        self.peers(&env.topology, id).any(|peer| self.members[peer].has_consumers()).then_some(distributed)
    }

    /// It has forwarded all that it could.
    pub fn restart_forward_delay(&mut self, id: MemberId) {
        self.members[id].idle_since_ms = None;
    }

    /// A SAF agent sets out with up to `window` of its oldest messages.
    pub fn begin_forward(&mut self, id: MemberId, window: usize) {
        let member = &mut self.members[id];
        let newest = self.backlogs[member.queue()].ready().take(window).last();
        member.agent.in_flight_through = newest.map(|(arrival, _)| arrival);
    }

    /// Gives the newest arrival in the forward that was under way, if one was.
    pub fn end_forward(&mut self, id: MemberId) -> Option<u64> {
        self.members[id].agent.in_flight_through.take()
    }

    pub fn reset_back_off(&mut self, id: MemberId) {
        self.members[id].agent.last_wait_ms = None;
    }

    /// SAF-4.
    pub fn back_off(&mut self, env: &mut Env, id: MemberId, reason: &str) {
        let member = &mut self.members[id];
        let imported = member.imported();
        let grown = member.agent.last_wait_ms.map(|last_ms| (last_ms as f64 * imported.retry_multiplier) as u64);
        let wait_ms = grown.map_or(imported.retry_base_ms, |wait_ms| wait_ms.min(imported.retry_maximum_ms));
        member.agent.last_wait_ms = Some(wait_ms);
        env.clock.set_in(Timer::StoreAndForward(id), wait_ms);
        let text = format!("Cannot forward. {reason} Next attempt in {wait_ms} ms.");
        env.log(Severity::Warning, member.spec.name.clone(), text);
    }
}
