//! A message keeps the redelivery limit and the error destination that its member had when it arrived (RED-9).
//!
//! Edits are rare and messages many, so the member remembers its earlier settings, by arrival number.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Engine, Layer};
use crate::domain::{self, MemberId, Severity};
use crate::jms::Message;

/// What held for the arrivals up to a number. With runtime names in place of ids, it is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EarlierPolicy<M = MemberId> {
    through_arrival: u64,
    redelivery_limit: Option<u64>,
    error_member: Option<M>,
}

impl Engine {
    /// Gives an existing member its edited settings.
    pub(super) fn respecify(&mut self, id: MemberId, spec: Rc<domain::Member>) {
        let member = &mut self.members[id];
        let (old, held) = (std::mem::replace(&mut member.spec, spec.clone()), member.held().messages);
        let (redelivery_limit, error_member) = (old.settings.redelivery_limit, old.error_member);
        if (redelivery_limit, error_member) == (spec.settings.redelivery_limit, spec.error_member) {
            return;
        }
        if held == 0 {
            return member.earlier_policies.clear();
        }
        if member.earlier_policies.last().is_none_or(|last| last.through_arrival < self.last_arrival) {
            let through_arrival = self.last_arrival;
            member.earlier_policies.push(EarlierPolicy { through_arrival, redelivery_limit, error_member });
            let text = format!(
                "Its new redelivery limit and error destination apply to later messages. Messages that keep the earlier ones: {held}."
            );
            self.log(Severity::Info, spec.name.clone(), text);
        }
    }

    fn earlier_policy(&self, id: MemberId, arrival: u64) -> Option<&EarlierPolicy> {
        let policies = &self.members[id].earlier_policies;
        policies.get(policies.partition_point(|policy| policy.through_arrival < arrival))
    }

    /// Whether an edit of the limit or the error destination came too late for this arrival.
    pub fn keeps_earlier_policy(&self, id: MemberId, arrival: u64) -> bool {
        let spec = &self.members[id].spec;
        self.earlier_policy(id, arrival).is_some_and(|policy| {
            policy.redelivery_limit != spec.settings.redelivery_limit
                || self.error_member_of(id, arrival) != spec.error_member
        })
    }

    /// RED-3, RED-4. With the layer that gives it.
    pub fn redelivery_limit(&self, id: MemberId, arrival: u64, message: &Message) -> Option<(u64, Layer)> {
        let present = self.members[id].spec.settings.redelivery_limit;
        let overridden = self.earlier_policy(id, arrival).map_or(present, |policy| policy.redelivery_limit);
        let own = || message.redelivery_limit.try_into().ok().map(|limit| (limit, Layer::Client));
        overridden.map(|limit| (limit, Layer::Destination)).or_else(own)
    }

    /// The present error destination stands in for an earlier one that is gone.
    pub(super) fn error_member_of(&self, id: MemberId, arrival: u64) -> Option<MemberId> {
        let spec = &self.members[id].spec;
        let Some(policy) = self.earlier_policy(id, arrival) else { return spec.error_member };
        let is_beside = |&to: &MemberId| self.members[to].exists && self.members[to].spec.jms_server == spec.jms_server;
        Some(policy.error_member?).filter(is_beside).or(spec.error_member)
    }

    pub(super) fn earlier_policies_by_name(&self, id: MemberId) -> Vec<EarlierPolicy<Rc<str>>> {
        let named = |policy: &EarlierPolicy| EarlierPolicy {
            through_arrival: policy.through_arrival,
            redelivery_limit: policy.redelivery_limit,
            error_member: policy.error_member.map(|to| self.topology.members.key(to).clone()),
        };
        self.members[id].earlier_policies.iter().map(named).collect()
    }

    pub(super) fn recover_earlier_policies(&mut self, id: MemberId, stored: &[EarlierPolicy<Rc<str>>]) {
        let (members, present) = (&self.topology.members, self.members[id].spec.error_member);
        let with_id = |policy: &EarlierPolicy<Rc<str>>| EarlierPolicy {
            through_arrival: policy.through_arrival,
            redelivery_limit: policy.redelivery_limit,
            error_member: policy.error_member.as_ref().and_then(|name| members.find(name).or(present)),
        };
        self.members[id].earlier_policies = stored.iter().map(with_id).collect();
    }
}
