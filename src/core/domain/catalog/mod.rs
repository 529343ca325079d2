//! Every attribute, described once. `Kind::sections` says which resource has which.

pub mod application;
pub mod client;
pub mod destination;
pub mod environment;
pub mod factory;
pub mod failure;
pub mod foreign;
pub mod module;
pub mod saf;
pub mod spring;
pub mod weblogic;

pub const INT: i64 = i32::MAX as i64;
pub const LONG: i64 = i64::MAX;
/// The longest span of simulated time, about 31 years. Sums of a few stay exact in a JavaScript number.
pub const MAX_TIME_MS: i64 = 1_000_000_000_000;
pub const MAX_BODY_BYTES: i64 = 10_000_000;
