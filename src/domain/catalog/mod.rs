//! Every attribute, described once. `Kind::sections` says which resource has which.

pub(crate) mod client;
pub(crate) mod destination;
pub(crate) mod environment;
pub(crate) mod factory;
pub(crate) mod foreign;
pub(crate) mod module;
pub(crate) mod saf;
pub(crate) mod weblogic;

pub(crate) const INT: i64 = i32::MAX as i64;
pub(crate) const LONG: i64 = i64::MAX;
/// The longest span of simulated time, about 31 years. Sums of a few stay exact in a JavaScript number.
pub(crate) const MAX_TIME_MS: i64 = 1_000_000_000_000;
pub(crate) const MAX_BODY_BYTES: i64 = 10_000_000;
/// Of a key in a map, such as the name of a message property.
pub(crate) const MAX_KEY_CHARS: usize = 1000;
