//! Everything of JMS Sandbox that needs no browser. `docs/architecture.md` is its map.
//!
//! Nothing here is promised to stay: the crate `jms-sandbox` has the public API.

pub mod advice;
pub mod check;
pub mod course;
pub mod document;
pub mod domain;
pub mod engine;
pub mod explain;
pub mod jms;
pub mod knob;
pub mod plural;
#[cfg(test)]
mod reference;
pub mod rule;
#[cfg(test)]
mod rule_tests;
pub mod scenario;
#[cfg(test)]
mod seeded;
pub mod sim;
#[cfg(test)]
mod snapshots;
pub mod sort;
pub mod study;
pub mod weblogic;
