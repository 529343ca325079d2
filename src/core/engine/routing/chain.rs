//! The filter chain: each step drops members, under a name that an observer can be told.

use crate::domain::{Distributed, MemberId};
use crate::engine::journal::DropReason;

#[derive(Clone, Copy)]
pub struct Candidate {
    pub member: MemberId,
    /// Its place in the configuration.
    pub index: u32,
    pub weight: u32,
}

/// The members still in the running and, when someone is watching, those that were dropped.
#[derive(Clone, Default)]
pub struct FilterChain {
    candidates: Vec<Candidate>,
    dropped: Option<Vec<(MemberId, DropReason)>>,
}

impl FilterChain {
    #[inline]
    pub fn begin(&mut self, destination: &Distributed, is_watched: bool) {
        self.dropped = is_watched.then(Vec::new);
        self.candidates.clear();
        self.candidates.extend(destination.members.iter().enumerate().map(|(index, weighted)| Candidate {
            member: weighted.member,
            index: index as u32,
            weight: weighted.weight,
        }));
    }

    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    #[inline]
    pub fn has(&self, test: impl Fn(MemberId) -> bool) -> bool {
        self.candidates.iter().any(|candidate| test(candidate.member))
    }

    #[inline]
    pub fn require(&mut self, why: DropReason, keep: impl Fn(MemberId) -> bool) {
        if self.has(|member| !keep(member)) {
            self.drop_others(why, &keep);
        }
    }

    /// A preference yields when no candidate meets it.
    #[inline]
    pub fn prefer(&mut self, why: DropReason, keep: impl Fn(MemberId) -> bool) {
        if self.has(|member| !keep(member)) && self.has(&keep) {
            self.drop_others(why, &keep);
        }
    }

    fn drop_others(&mut self, why: DropReason, keep: &dyn Fn(MemberId) -> bool) {
        let others = self.candidates.extract_if(.., |candidate| !keep(candidate.member));
        match &mut self.dropped {
            Some(dropped) => dropped.extend(others.map(|candidate| (candidate.member, why))),
            None => others.for_each(drop),
        }
    }

    /// Settles on `member`, if it is still a candidate.
    pub fn stay_with(&mut self, why: DropReason, member: Option<MemberId>) -> Option<MemberId> {
        let member = member.filter(|&member| self.has(|other| other == member))?;
        self.require(why, |other| other == member);
        Some(member)
    }

    /// The last step, which only an observer needs to see.
    pub fn conclude(&mut self, why: DropReason, chosen: MemberId) -> MemberId {
        if self.dropped.is_some() {
            self.require(why, |other| other == chosen);
        }
        chosen
    }

    pub fn take_dropped(&mut self) -> Option<Vec<(MemberId, DropReason)>> {
        self.dropped.take()
    }
}
