//! Numbers as people read them.

pub use jms_sandbox_core::plural::grouped;
use jms_sandbox_core::plural::plural;

/// `1 message`, `2 messages`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {}", grouped(number), plural(number, noun))
}

/// A moment or a span of simulated time.
pub fn seconds(ms: u64) -> String {
    format!("{}.{:03} s", grouped(ms / 1000), ms % 1000)
}

/// `2 messages and 1 durable subscription`, without those of which there are none.
pub(crate) fn amounts(counts: [(u64, &str); 2]) -> String {
    let parts = counts.into_iter().filter(|&(count, _)| count > 0);
    parts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ")
}

/// At most five characters: 99999, 123k, 1.2M.
pub fn count(number: u64) -> String {
    match number {
        0..100_000 => number.to_string(),
        100_000..1_000_000 => format!("{}k", number / 1000),
        1_000_000..100_000_000 => format!("{}.{}M", number / 1_000_000, number / 100_000 % 10),
        _ => format!("{}M", number / 1_000_000),
    }
}

pub fn bytes(number: u64) -> String {
    match number {
        0..10_000 => format!("{number} B"),
        10_000..10_000_000 => format!("{} kB", number / 1000),
        _ => format!("{} MB", count(number / 1_000_000)),
    }
}

pub fn seconds_until(then_ms: u64, now_ms: u64) -> String {
    format!("{} s", count(then_ms.saturating_sub(now_ms).div_ceil(1000)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped_and_keep_their_zeros() {
        assert_eq!([0, 999, 1000, 12_005_040].map(grouped), ["0", "999", "1,000", "12,005,040"]);
        assert_eq!([counted(1000, "message"), seconds(1_234_005)], ["1,000 messages", "1,234.005 s"]);
    }

    #[test]
    fn a_count_on_the_stage_is_short_and_never_rounded_up() {
        assert_eq!([99_999, 999_999, 1_299_999, 100_000_000].map(count), ["99999", "999k", "1.2M", "100M"]);
    }
}
