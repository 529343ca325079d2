//! Quotas and the senders that wait for them (QUO-1 to QUO-6), and the totals of all members.

use std::collections::VecDeque;

use super::{Destinations, Tally};
use crate::domain::{MemberId, QuotaId, Severity, Topology};
use crate::engine::clock::{Clock, FollowUp};
use crate::engine::env::Env;
use crate::engine::ids::SessionId;
use crate::engine::limits::{MAX_BYTES, MAX_COPIES};
use crate::jms::{Exception, JmsError};
use crate::rule::Rule;

#[derive(Clone, Default)]
pub(super) struct QuotaUsage {
    pub used: Tally,
    /// Sessions whose oldest send waits here, longest first.
    pub waiters: VecDeque<SessionId>,
}

#[derive(Clone, Default)]
pub(super) struct Totals {
    pub copies: u64,
    /// A topic message counts once on each member, as it does for a quota.
    pub messages: u64,
    pub bytes: u64,
    /// The most messages since `restart_peaks`.
    pub peak: u64,
    /// Messages whose body is paged out.
    pub paged: u64,
    has_cut_error_moves: bool,
}

impl Totals {
    fn has_capacity(&self) -> bool {
        self.copies < MAX_COPIES && self.bytes < MAX_BYTES
    }

    fn limit_text(&self) -> String {
        if self.copies >= MAX_COPIES {
            format!("The simulator holds at most {MAX_COPIES} messages.")
        } else {
            format!(
                "The simulator holds at most {MAX_BYTES} bytes of messages. The filler of bodyBytes does not count."
            )
        }
    }
}

impl Destinations {
    pub fn quota_used(&self, id: QuotaId) -> Tally {
        self.quotas[id].used
    }

    #[inline(always)]
    pub fn has_room_for(&self, topology: &Topology, member: MemberId, bytes: u32) -> bool {
        let quota = self.members[member].spec.quota;
        let (used, limits) = (self.quotas[quota].used, &topology.quotas[quota]);
        used.messages < limits.messages_maximum
            && used.bytes + u64::from(bytes) <= limits.bytes_maximum
            && limits.bytes_maximum > 0
            && self.totals.has_capacity()
    }

    /// QUO-5.
    #[inline(always)]
    pub fn may_enter(&self, topology: &Topology, member: MemberId, sender: SessionId, bytes: u32) -> bool {
        let quota = self.members[member].spec.quota;
        let waiters = &self.quotas[quota].waiters;
        let its_turn = waiters.is_empty() || waiters[0] == sender || !topology.quotas[quota].fifo;
        its_turn && self.has_room_for(topology, member, bytes)
    }

    pub fn quota_error(&self, topology: &Topology, member: MemberId, waited_ms: u64) -> JmsError {
        if !self.totals.has_capacity() {
            return Exception::ResourceAllocation.because(Rule::None, self.totals.limit_text());
        }
        let spec = &self.members[member].spec;
        let limits = &topology.quotas[spec.quota].resource;
        let text = format!("{} had no room within {waited_ms} ms, under the limits of {limits}.", spec.name);
        Exception::ResourceAllocation.because(Rule::QUO_4, text)
    }

    pub fn waiters(&self, id: QuotaId) -> &VecDeque<SessionId> {
        &self.quotas[id].waiters
    }

    pub fn all_waiters(&self) -> Vec<SessionId> {
        self.quotas.iter().flat_map(|(_, quota)| &quota.waiters).copied().collect()
    }

    pub fn begin_wait(&mut self, id: QuotaId, sender: SessionId) {
        self.quotas[id].waiters.push_back(sender);
    }

    pub fn end_wait(&mut self, clock: &mut Clock, id: QuotaId, sender: SessionId) {
        self.quotas[id].waiters.retain(|&other| other != sender);
        clock.follow_up(FollowUp::AdmitWaiters(id));
    }

    /// Error moves skip every quota (RED-7), so topics that are each other's error destination multiply a message
    /// without any send. Only that takes the broker a fifth past its limits, and there the moves to topics end.
    pub(super) fn takes_error_move(&mut self, env: &mut Env, to: MemberId) -> bool {
        let (totals, spec) = (&mut self.totals, &self.members[to].spec);
        let refuses = spec.is_topic && (totals.copies >= MAX_COPIES / 5 * 6 || totals.bytes >= MAX_BYTES / 5 * 6);
        if refuses && !std::mem::replace(&mut totals.has_cut_error_moves, true) {
            let text = format!("{} Beyond that, messages for this error topic are dropped.", totals.limit_text());
            env.log(Severity::Error, spec.name.clone(), text);
        }
        !refuses
    }

    pub fn copies_held(&self) -> u64 {
        self.totals.copies
    }

    pub fn messages_held(&self) -> u64 {
        self.totals.messages
    }

    pub fn peaks(&self) -> (u64, impl Iterator<Item = (MemberId, u64)>) {
        let members = self.members.iter().filter(|(_, member)| member.peak > 0 && member.creator.is_none());
        (self.totals.peak, members.map(|(id, member)| (id, member.peak)))
    }

    pub fn restart_peaks(&mut self) {
        self.totals.peak = self.totals.messages;
        self.members.values_mut().for_each(|member| member.peak = member.held().messages);
    }
}
