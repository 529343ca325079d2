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

/// A span as people say it, with at most three digits or two units: `450 ms`, `2.35 s`, `2 min 14 s`.
pub fn duration(ms: f64) -> String {
    let two_units = |small_ms: f64, each: u64, [large, small]: [&str; 2]| {
        let count = (ms / small_ms).round() as u64;
        let rest = if count.is_multiple_of(each) { String::new() } else { format!(" {} {small}", count % each) };
        format!("{} {large}{rest}", count / each)
    };
    match ms {
        ..9.95 => format!("{} ms", (ms * 10.0).round() / 10.0),
        ..999.5 => format!("{} ms", ms.round()),
        ..9995.0 => format!("{} s", (ms / 10.0).round() / 100.0),
        ..59_950.0 => format!("{} s", (ms / 100.0).round() / 10.0),
        ..3_599_500.0 => two_units(1000.0, 60, ["min", "s"]),
        ..86_370_000.0 => two_units(60_000.0, 60, ["h", "min"]),
        _ => two_units(3_600_000.0, 24, ["d", "h"]),
    }
}

/// `1:05` and `.250`, with hours once there are any.
pub fn clock_parts(ms: u64) -> (String, String) {
    let (hours, minutes, seconds) = (ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60);
    let whole =
        if hours > 0 { format!("{hours}:{minutes:02}:{seconds:02}") } else { format!("{minutes}:{seconds:02}") };
    (whole, format!(".{:03}", ms % 1000))
}

/// As the clock shows it, with milliseconds only if there are any.
pub fn clock(ms: u64) -> String {
    let (whole, fraction) = clock_parts(ms);
    if ms.is_multiple_of(1000) { whole } else { whole + &fraction }
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(mut parts: Vec<String>) -> String {
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// A measured figure, with decimals only where they still say something.
pub fn rounded(value: f64) -> String {
    match value {
        ..1.0 => ((value * 100.0).round() / 100.0).to_string(),
        ..99.95 => ((value * 10.0).round() / 10.0).to_string(),
        _ => grouped(value.round() as u64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_reads_as_people_say_it() {
        let said = [0.0, 0.25, 450.4, 999.6, 2030.0, 14_240.0, 59_960.0, 134_000.0, 3_900_000.0, 9e7].map(duration);
        assert_eq!(
            said,
            ["0 ms", "0.3 ms", "450 ms", "1 s", "2.03 s", "14.2 s", "1 min", "2 min 14 s", "1 h 5 min", "1 d 1 h"]
        );
    }

    #[test]
    fn only_one_is_singular() {
        assert_eq!(
            [0, 1, 2].map(|count| counted(count, "redelivery")),
            ["0 redeliveries", "1 redelivery", "2 redeliveries"]
        );
        assert_eq!(["message", "key", "match"].map(|noun| counted(3, noun)), ["3 messages", "3 keys", "3 matches"]);
    }
}
