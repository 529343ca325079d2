//! Failure rehearsal: every fault that a domain allows, at each moment worth trying (REH-1 to REH-9).
//!
//! A [`Plan`] has numbered jobs, and each depends on nothing but the scenario and its number, so any thread or worker can
//! do any of them. Their rows merge into a [`Rehearsal`] in any order. Witnesses are shrunk on demand, and a
//! [`RepairSearch`] proposes scenarios for further rehearsals. All but the plan is plain data that serializes.

mod cause;
mod checker;
mod course;
mod fault;
mod headline;
mod html;
mod junit;
mod moments;
mod plan;
mod remedy;
mod repair;
mod results;
mod shut_out;
mod symmetry;
mod tally;
#[cfg(test)]
mod tests;
mod unharmed;
mod witness;

pub use cause::{Cause, DecidingSetting};
pub use fault::{Fault, Trial};
pub use plan::{MAX_FAULTS, MAX_MOMENTS, MAX_PAIRS, Plan, RehearsalError, RehearsalOptions};
pub use repair::{Aim, Repair, RepairChange, RepairSearch};
pub use results::{Cell, Harmed, Rehearsal, Row};
pub use witness::Witness;

pub use crate::scenario::Harm;
