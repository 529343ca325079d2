//! Counts and times in sentences.

/// `1 redelivery`, `2 redeliveries`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {}", plural(count, noun))
}

/// The noun as it stands after this count.
pub fn plural(count: u64, noun: &str) -> String {
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        _ if count == 1 => noun.to_owned(),
        Some(stem) => format!("{stem}ies"),
        None if noun.ends_with("ch") || noun.ends_with('s') => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}

/// A moment or a span of simulated time.
pub fn seconds(ms: u64) -> String {
    format!("{}.{:03} s", ms / 1000, ms % 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_is_singular() {
        assert_eq!(
            [0, 1, 2].map(|count| counted(count, "redelivery")),
            ["0 redeliveries", "1 redelivery", "2 redeliveries"]
        );
        assert_eq!(["message", "key", "match"].map(|noun| counted(3, noun)), ["3 messages", "3 keys", "3 matches"]);
    }
}
