//! A run's counters over time. They are part of the simulation, so a checkpoint has exactly its own past.

mod chart;
mod csv;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub(crate) use chart::{Axis, Chart, Column, Role, Run};

use crate::domain::MemberId;
use crate::engine::Engine;

const FIRST_INTERVAL_MS: u64 = 1000;
/// Beyond this, every other sample goes and the interval doubles. Counters are running totals, so no count is lost.
const MOST_INTERVALS: usize = 120;

/// The counters before anything happened at `at_ms`.
#[derive(Debug, PartialEq)]
struct Sample {
    at_ms: u64,
    sent: u64,
    consumed: u64,
    /// Current and pending messages, for the members that have any, by id.
    held: Vec<(MemberId, u64)>,
}

#[derive(Clone)]
pub(super) struct Series {
    samples: Rc<Vec<Rc<Sample>>>,
    interval_ms: u64,
    next_ms: u64,
}

impl Sample {
    fn of(engine: &Engine, at_ms: u64) -> Self {
        let held = engine.topology().members.ids().iter().map(|&member| {
            let statistics = engine.member_view(member).statistics;
            (member, statistics.current.messages + statistics.pending.messages)
        });
        let (mut held, ledger): (Vec<_>, _) = (held.filter(|&(_, count)| count > 0).collect(), engine.ledger());
        held.sort_unstable();
        Self { at_ms, sent: ledger.sent, consumed: ledger.consumed, held }
    }

    fn held_by(&self, member: MemberId) -> u64 {
        self.held.binary_search_by_key(&member, |&(member, _)| member).map_or(0, |index| self.held[index].1)
    }
}

impl Series {
    pub fn new(is_wanted: bool) -> Self {
        Self { samples: Rc::default(), interval_ms: FIRST_INTERVAL_MS, next_ms: if is_wanted { 0 } else { u64::MAX } }
    }

    /// Call it before the clock moves.
    #[inline]
    pub fn reach(&mut self, to_ms: u64, engine: &Engine) {
        if to_ms >= self.next_ms && self.next_ms != u64::MAX {
            self.sample_until(to_ms, engine);
        }
    }

    #[inline(never)]
    fn sample_until(&mut self, to_ms: u64, engine: &Engine) {
        let samples = Rc::make_mut(&mut self.samples);
        if samples.is_empty() {
            // What was sent by hand before the clock first moved belongs to the first interval.
            samples.push(Rc::new(Sample { sent: 0, consumed: 0, ..Sample::of(engine, engine.now_ms()) }));
        }
        loop {
            self.next_ms = samples[samples.len() - 1].at_ms.saturating_add(self.interval_ms);
            if self.next_ms > to_ms || self.next_ms == u64::MAX {
                return;
            }
            samples.push(Rc::new(Sample::of(engine, self.next_ms)));
            if samples.len() > MOST_INTERVALS {
                *samples = samples.iter().step_by(2).cloned().collect();
                self.interval_ms *= 2;
            }
        }
    }
}
