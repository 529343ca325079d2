//! The simulator's own limits, so that a runaway scenario cannot exhaust a tab's memory. WebLogic has none of them.

pub const MAX_COPIES: u64 = 5_000_000;
/// By `footprint_bytes`, which leaves filler out.
pub const MAX_BYTES: u64 = 1_000_000_000;
pub const MAX_SENDS_UNDER_WAY: u64 = 1_000_000;
