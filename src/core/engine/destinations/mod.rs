//! Members with their backlogs, subscriptions and quotas. It knows consumers and sessions only by their ids.
//!
//! A copy of a message begins, moves between the counters and ends in `copies`, which keeps the statistics, the quotas,
//! the stores and the journal in step. Others get only to read a member or a backlog.

mod admin;
mod assembly;
mod backlog;
mod copies;
mod deploy;
mod expiry;
mod forwarding;
mod left_behind;
mod lifecycle;
mod member;
mod paging;
mod quota;
mod redelivery;
mod sort;
mod stamp;
mod statistics;
mod subscription;
#[cfg(test)]
mod tests;
mod thresholds;

use std::ops::Index;

use slotmap::SlotMap;

pub use backlog::{Backlog, BacklogEntry, BacklogKind, Claimant, CopyState};
pub use deploy::RemovedDestinations;
pub use lifecycle::Pausable;
pub use member::{MemberRuntime, expiration_ms};
pub use paging::PagingStatistics;
pub use redelivery::{ErrorMove, Return};
pub use stamp::ContentStamp;
pub use statistics::{Holding, Statistics, Tally};
pub use subscription::{Publisher, Subscription, SubscriptionIdentity, SubscriptionName};

use super::by_id::ById;
use super::clock::{Clock, FollowUp};
use super::env::Env;
use super::ids::{BacklogId, ConsumerId};
use super::journal::Loss;
use super::memory::MemoryEstimate;
use crate::domain::{Address, DistributedId, JmsServerId, MemberId, Operation, QuotaId, ServerId, Topology};
use crate::jms::{Exception, JmsResult, Message, Selector};
use crate::plural::counted;
use crate::rule::Rule;

#[derive(Clone, Default)]
pub struct Destinations {
    members: ById<MemberId, MemberRuntime>,
    jms_servers: ById<JmsServerId, lifecycle::JmsServerRuntime>,
    /// The JMS servers that run on each server.
    hosted: ById<ServerId, Vec<JmsServerId>>,
    quotas: ById<QuotaId, quota::QuotaUsage>,
    backlogs: SlotMap<BacklogId, Backlog>,
    named_subscriptions: subscription::NamedSubscriptions,
    /// On all members of each distributed topic.
    subscription_counts: ById<DistributedId, usize>,
    last_arrival: u64,
    totals: quota::Totals,
}

impl Index<MemberId> for Destinations {
    type Output = MemberRuntime;

    fn index(&self, id: MemberId) -> &MemberRuntime {
        &self.members[id]
    }
}

impl Index<BacklogId> for Destinations {
    type Output = Backlog;

    fn index(&self, id: BacklogId) -> &Backlog {
        &self.backlogs[id]
    }
}

impl Destinations {
    /// With those that no longer exist.
    pub fn members(&self) -> impl Iterator<Item = (MemberId, &MemberRuntime)> {
        self.members.iter()
    }

    pub fn backlog(&self, id: BacklogId) -> Option<&Backlog> {
        self.backlogs.get(id)
    }

    /// Every copy that no session or transaction holds.
    pub fn kept_copies(&self) -> impl Iterator<Item = (BacklogId, u64, &Message)> {
        let waiting = self
            .backlogs
            .iter()
            .map(|(id, backlog)| backlog.waiting().chain(backlog.left_behind()).map(move |copy| (id, copy.0, copy.1)));
        let parts = self
            .members
            .iter()
            .flat_map(|(_, member)| member.parts().map(|entry| (member.staging, entry.arrival, &entry.message)));
        waiting.flatten().chain(parts)
    }

    /// Every place that holds a copy.
    pub fn holdings(&self) -> impl Iterator<Item = Holding<'_>> {
        self.backlogs.values().filter(|backlog| backlog.copies > 0).map(|backlog| {
            let (waiting, in_flight, stranded) = match self.members[backlog.member()].running {
                true => (backlog.waiting_count(), backlog.lent, backlog.left_behind.len() as u64),
                false => (0, 0, backlog.copies),
            };
            Holding { member: backlog.member(), backlog_key: &backlog.key, waiting, in_flight, stranded }
        })
    }

    pub fn weigh(&self, estimate: &mut MemoryEstimate) {
        estimate.add_bytes(self.backlogs.len() * size_of::<Backlog>());
        self.backlogs.values().for_each(|backlog| backlog.weigh(estimate));
        for (_, member) in self.members.iter() {
            estimate.add_bytes(size_of::<MemberRuntime>());
            member.topic_copies.weigh(estimate, |_| None);
            member.parts().for_each(|entry| estimate.add_message(&entry.message, size_of_val(entry)));
        }
    }

    /// Has the backlog dealt out in this instant.
    pub fn mark_dirty(&mut self, clock: &mut Clock, id: BacklogId) {
        if let Some(backlog) = self.backlogs.get_mut(id).filter(|backlog| !backlog.dirty) {
            backlog.dirty = true;
            clock.follow_up(FollowUp::Dispatch(id));
        }
    }

    /// The caller deals it out. None if it has ended since it was marked.
    pub fn begin_dispatch(&mut self, id: BacklogId) -> Option<&Backlog> {
        let backlog = self.backlogs.get_mut(id)?;
        backlog.dirty = false;
        Some(backlog)
    }

    /// The consumer at this place in the backlog's list has had its turn (QUE-1).
    pub fn end_turn(&mut self, id: BacklogId, place: usize) {
        self.backlogs[id].turn = place + 1;
    }

    /// Gives the consumer's selector index.
    pub fn attach(
        &mut self,
        env: &mut Env,
        id: BacklogId,
        consumer: ConsumerId,
        selector: Option<&Selector>,
    ) -> Option<usize> {
        let (index, member) = (self.backlogs[id].attach(consumer, selector), self.backlogs[id].member());
        let statistics = &mut self.members[member].statistics;
        statistics.consumers += 1;
        statistics.consumers_total += 1;
        statistics.consumers_high = statistics.consumers_high.max(statistics.consumers);
        self.mark_dirty(&mut env.clock, id);
        self.wake_peers(env, member);
        index
    }

    /// A non-durable subscription ends with its last consumer (SUB-2).
    pub fn detach(&mut self, env: &mut Env, id: BacklogId, consumer: ConsumerId, index: Option<usize>) {
        let Some(backlog) = self.backlogs.get_mut(id) else { return };
        backlog.detach(consumer, index);
        self.members[backlog.member()].statistics.consumers -= 1;
        if backlog.consumers().is_empty() && backlog.subscription().is_some_and(|subscription| !subscription.durable) {
            self.end_backlog(env, id, Loss::SubscriptionEnded);
        } else {
            self.mark_dirty(&mut env.clock, id);
        }
    }

    /// Refuses a destination that has been deleted, or has failed, since it was looked up.
    #[inline]
    pub fn check_address(&self, topology: &Topology, address: Address) -> JmsResult<()> {
        let (exists, has_failed) = match address {
            Address::Member(member) => (self.members[member].exists, self.members[member].spec.has_failed),
            Address::Distributed(id) => (topology.distributed.contains(id), topology.distributed[id].has_failed),
        };
        if exists && !has_failed {
            return Ok(());
        }
        let is_undeployed = || {
            let resource = match address {
                Address::Member(member) => &topology.members[member].resource,
                Address::Distributed(id) => &topology.distributed[id].resource,
            };
            topology.applications.undeployed_owner(resource).is_some()
        };
        let (rule, fate) = match exists {
            true if is_undeployed() => (Rule::APP_5, "is undeployed with its application"),
            true => (Rule::TGT_16, "failed to deploy"),
            false => (Rule::QUE_5, "no longer exists"),
        };
        Err(Exception::InvalidDestination.because(rule, format!("{} {fate}.", topology.name_of(address))))
    }

    pub fn check_running(&self, topology: &Topology, id: MemberId) -> JmsResult<()> {
        let member = &self.members[id];
        if member.running {
            return Ok(());
        }
        self.check_address(topology, Address::Member(id))?;
        let jms_server = &topology.jms_servers[member.spec.jms_server].name;
        let text = format!("{} is unavailable, because {jms_server} is not running.", member.spec.name);
        Err(Exception::Jms.because(Rule::HA_1, text))
    }

    /// PAUSE-1, PAUSE-2.
    #[inline]
    pub fn check_takes_sends(&self, topology: &Topology, id: MemberId) -> JmsResult<()> {
        let member = &self.members[id];
        if member.running && !member.refuses_sends() {
            return Ok(());
        }
        self.check_running(topology, id)?;
        let (rule, what) = match member.is_paused(Operation::Production) {
            true => (Rule::PAUSE_1, "Production"),
            false => (Rule::PAUSE_2, "Insertion"),
        };
        Err(Exception::IllegalState.because(rule, format!("{what} is paused on {}.", member.spec.name)))
    }

    /// TGT-4, QUO-7.
    #[inline(always)]
    pub fn check_accepts(&self, env: &Env, id: MemberId, message: &Message) -> JmsResult<()> {
        let member = &self.members[id];
        if message.is_persistent() && !env.stores.has_store(id) && member.creator.is_none() {
            let jms_server = &env.topology.jms_servers[member.spec.jms_server];
            if !jms_server.allows_downgrade {
                let text = format!("{} has no store, so it refuses persistent messages.", jms_server.name);
                return Err(Exception::Jms.because(Rule::TGT_4, text));
            }
        }
        let (size, limit) = (u64::from(message.size_bytes), member.spec.settings.maximum_message_size);
        if size > limit {
            let (size, name) = (counted(size, "byte"), &member.spec.name);
            let text = format!("A message of {size} is larger than the {limit} that {name} accepts.");
            return Err(Exception::ResourceAllocation.because(Rule::QUO_7, text));
        }
        Ok(())
    }
}
