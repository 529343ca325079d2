//! The rules of `docs/rules/cluster.md`, and what edits, reloads and chaos do to a running cluster.

mod balancing;
mod calls;
mod chaos;
mod deployment;
mod edits;
mod failure;
mod figures;
mod forward_delay;
mod mdb;
mod migration;
mod per_jvm;
mod plan;
mod puzzles;
mod renames;
mod resume;
mod run;
mod saf;
mod shrinking;
mod targeting;
mod tiers;
mod topics;
mod undo;
mod why;

pub use plan::Plan;
pub use run::Run;
pub(super) use {resume::reload, why::causes};
