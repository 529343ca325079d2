//! How long messages waited, and took in all, by who consumed them and from where (LAT-1, LAT-5).

use super::Histogram;
use crate::domain::{Id, MemberId};
use crate::engine::ids::AppId;
use crate::engine::memory::MemoryEstimate;

#[derive(Clone, Default)]
pub struct Latency {
    /// Until the first delivery.
    pub wait: Histogram,
    /// Until the acknowledgement.
    pub end_to_end: Histogram,
}

#[derive(Clone, Default)]
pub struct Latencies {
    warm_up_ms: u64,
    by_member: Vec<Latency>,
    by_app: Vec<Latency>,
    /// End to end, since it was last taken. None unless somebody charts it.
    interval: Option<Histogram>,
}

#[inline(always)]
fn at(all: &mut Vec<Latency>, index: usize) -> &mut Latency {
    #[cold]
    fn grow(all: &mut Vec<Latency>, len: usize) {
        all.resize(len, Latency::default());
    }
    if index >= all.len() {
        grow(all, index + 1);
    }
    &mut all[index]
}

impl Latencies {
    pub fn set_warm_up_ms(&mut self, warm_up_ms: u64) {
        self.warm_up_ms = warm_up_ms;
    }

    #[inline(always)]
    pub fn record_wait(&mut self, app: AppId, member: MemberId, due_ms: u64, now_ms: u64) {
        if due_ms >= self.warm_up_ms {
            let wait_ms = now_ms.saturating_sub(due_ms);
            at(&mut self.by_member, member.index()).wait.record(wait_ms);
            at(&mut self.by_app, app.0 as usize).wait.record(wait_ms);
        }
    }

    /// No application is known for a transaction that was prepared before a reload.
    #[inline(always)]
    pub fn record_end(&mut self, app: Option<AppId>, member: MemberId, due_ms: u64, now_ms: u64) {
        if due_ms >= self.warm_up_ms {
            let took_ms = now_ms.saturating_sub(due_ms);
            at(&mut self.by_member, member.index()).end_to_end.record(took_ms);
            if let Some(app) = app {
                at(&mut self.by_app, app.0 as usize).end_to_end.record(took_ms);
            }
            if let Some(interval) = &mut self.interval {
                interval.record(took_ms);
            }
        }
    }

    /// The first call begins the first interval.
    pub fn take_interval(&mut self) -> Histogram {
        self.interval.replace(Histogram::default()).unwrap_or_default()
    }

    pub fn of_member(&self, member: MemberId) -> Latency {
        self.by_member.get(member.index()).cloned().unwrap_or_default()
    }

    pub fn of_members(&self, members: &[MemberId]) -> Latency {
        members.iter().filter_map(|member| self.by_member.get(member.index())).fold(Latency::default(), Latency::with)
    }

    pub fn of_app(&self, app: AppId) -> Latency {
        self.by_app.get(app.0 as usize).cloned().unwrap_or_default()
    }

    /// Of all destinations, temporary and removed ones too.
    pub fn total(&self) -> Latency {
        self.by_member.iter().fold(Latency::default(), Latency::with)
    }

    pub(in crate::engine) fn weigh(&self, estimate: &mut MemoryEstimate) {
        let all = self.by_member.iter().chain(&self.by_app).flat_map(|it| [&it.wait, &it.end_to_end]);
        all.chain(&self.interval).for_each(|histogram| histogram.weigh(estimate));
    }
}

impl Latency {
    pub fn with(mut self, other: &Self) -> Self {
        self.wait.add(&other.wait);
        self.end_to_end.add(&other.end_to_end);
        self
    }
}
