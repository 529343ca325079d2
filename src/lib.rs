//! JMS Sandbox: a deterministic JMS engine with WebLogic-style clustering.
//!
//! An independent simulator, not Oracle's product. See `docs/architecture.md` for the layers.

// The page and the command line each use a part of the core, so unused code shows only in a build of both.
#![cfg_attr(not(all(feature = "cli", feature = "web")), allow(dead_code, unused_imports))]

mod advice;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
#[cfg(feature = "cli")]
pub mod cli;
mod course;
mod domain;
mod engine;
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub mod fuzz;
mod interop;
mod jms;
mod plural;
#[cfg(test)]
mod rule_tests;
mod scenario;
#[cfg(test)]
mod seeded;
#[cfg(test)]
mod snapshots;
#[cfg(feature = "web")]
pub mod web;
