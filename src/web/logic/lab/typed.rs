//! Spans of time and figures as people type them.

use jms_sandbox_core::domain::catalog::MAX_TIME_MS;
use jms_sandbox_core::sim::series::Unit;
use jms_sandbox_core::study::figure;

/// The milliseconds in a unit of time, by any of its usual names.
pub(super) fn unit_ms(word: &str) -> Option<f64> {
    Some(match word.to_lowercase().as_str() {
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => 1.0,
        "s" | "sec" | "secs" | "second" | "seconds" => 1000.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60_000.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3_600_000.0,
        "d" | "day" | "days" => 86_400_000.0,
        _ => return None,
    })
}

/// A comma groups thousands where three digits follow it, and is a decimal mark otherwise.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    let is_grouped =
        !text.starts_with('0') && text.split(',').skip(1).all(|part| part.split('.').next().unwrap_or(part).len() == 3);
    text.replace(',', if is_grouped { "" } else { "." })
        .parse()
        .ok()
        .filter(|&number: &f64| number.is_finite() && number >= 0.0)
}

/// Such as `2 s`, `1.5min` or `1 h 30 min`. None without a unit.
pub(super) fn with_units_ms(text: &str) -> Option<f64> {
    let (mut rest, mut sum_ms) = (text.trim(), None);
    while !rest.is_empty() {
        let (amount, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let (unit, after) = after.split_at(after.find(|letter: char| !letter.is_alphabetic()).unwrap_or(after.len()));
        (rest, sum_ms) = (after.trim_start(), Some(sum_ms.unwrap_or(0.0) + number(amount)? * unit_ms(unit)?));
    }
    sum_ms
}

/// A bare number could be of any unit, so only 0 goes without one.
pub fn duration_ms(text: &str) -> Result<u64, String> {
    let read = with_units_ms(text).or(number(text).filter(|&number| number == 0.0));
    match read.map(f64::round) {
        Some(ms) if ms <= MAX_TIME_MS as f64 => Ok(ms as u64),
        Some(_) => Err("That is longer than the clock goes.".to_owned()),
        None => Err("Give a time with its unit, such as 500 ms, 2 s or 1 min 30 s.".to_owned()),
    }
}

/// A bound for a number of the report, as `figure::worded` writes it.
pub fn bound(path: &str, text: &str) -> Result<f64, String> {
    let (unit, scale) = figure::unit(path);
    match unit {
        Unit::Ms => duration_ms(text).map(|ms| ms as f64),
        Unit::Percent | Unit::Count => number(text.trim().trim_end_matches('%'))
            .map(|number| number / scale)
            .ok_or("Give a number, 0 or more.".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_read_as_it_is_shown_and_as_it_is_typed() {
        let typed = ["2 s", "2s", "1,5 MIN", "2 min 14 s", "1h30m", "1,500 ms", "0"].map(duration_ms);
        assert_eq!(typed, [2000, 2000, 90_000, 134_000, 5_400_000, 1500, 0].map(Ok));
        assert!(["2", "", "soon", "-1 s", "2 s 5", "99999999 d"].map(duration_ms).iter().all(Result::is_err));
        assert_eq!(bound("consumers.c.utilization", "80 %"), Ok(0.8));
    }
}
