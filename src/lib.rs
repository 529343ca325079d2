//! JMS Sandbox: a deterministic JMS engine with WebLogic-style clustering.
//!
//! An independent simulator, not Oracle's product. See `docs/architecture.md` for the layers.

#![allow(dead_code, unused_imports)]

mod advice;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
#[cfg(feature = "cli")]
pub mod cli;
mod course;
mod domain;
mod engine;
mod interop;
mod jms;
#[cfg(test)]
mod rule_tests;
mod scenario;
#[cfg(test)]
mod seeded;
#[cfg(feature = "web")]
pub mod web;
