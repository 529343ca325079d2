//! Tests named after the rules of `docs/rules` that they pin. Expected values come from the rules.

mod applications;
mod cluster;
mod delivery;
mod failure;
mod fixture;
mod foreign;
mod jms;
mod load;
mod spring;

pub use cluster::Plan;
