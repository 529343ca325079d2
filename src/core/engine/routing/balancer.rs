//! Round-Robin and Random over what the filters have left (LB-1 to LB-3).

use enum_map::{Enum, EnumMap, enum_map};
use rand::RngExt;

use super::chain::Candidate;
use crate::domain::{Id, MemberId, ServerId};
use crate::engine::by_id::ById;
use crate::engine::random::{Stream, stream};

/// A place in the weighted cycle: round r gives a turn to each member whose weight is above r (LB-3).
#[derive(Clone, Copy, Default)]
struct CyclePosition {
    round: u32,
    index: u32,
}

/// Producers and consumers have their own positions and their own draws (LB-2).
#[derive(Clone, Copy, Enum)]
pub enum Balanced {
    Producer,
    Consumer,
}

#[derive(Clone)]
pub struct Balancer {
    positions: ById<ServerId, EnumMap<Balanced, CyclePosition>>,
    draws: EnumMap<Balanced, Stream>,
}

impl Balancer {
    pub fn new(seed: u64, name: &str) -> Self {
        let draws = enum_map! {
            Balanced::Producer => stream(seed, "sends to", name),
            Balanced::Consumer => stream(seed, "consumers of", name),
        };
        Self { positions: ById::default(), draws }
    }

    pub fn draw(&mut self, what: Balanced, candidates: &[Candidate]) -> MemberId {
        let total: u64 = candidates.iter().map(|candidate| u64::from(candidate.weight)).sum();
        let mut draw = self.draws[what].random_range(0..total);
        let drawn = candidates
            .iter()
            .find(|candidate| draw.checked_sub(candidate.weight.into()).map(|rest| draw = rest).is_none());
        drawn.expect("the draw is below the total").member
    }

    /// Each server has its own position.
    pub fn next_in_turn(&mut self, what: Balanced, server: ServerId, candidates: &[Candidate]) -> MemberId {
        if self.positions.get(server).is_none() {
            self.positions.grow(server.index() + 1, |_| EnumMap::default());
        }
        let position = &mut self.positions[server][what];
        let turn = |round: u32, index: u32| {
            let next = candidates.iter().find(|candidate| candidate.index >= index && candidate.weight > round);
            next.map(|&candidate| (round, candidate))
        };
        let (round, next) =
            turn(position.round, position.index).or_else(|| turn(position.round + 1, 0)).unwrap_or((0, candidates[0]));
        *position = CyclePosition { round, index: next.index + 1 };
        next.member
    }
}
