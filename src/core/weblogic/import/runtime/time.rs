//! When an answer was given. WebLogic's JSON does not say, so the time stands on a line before it.

use rawzip::time::UtcDateTime;

use crate::weblogic::message_log::MONTHS;

/// An HTTP `Date` header, also as `curl -v` prints it, or what `date` prints: in words, in ISO form or as a number.
/// Only differences count, so a time zone is passed over.
pub(super) fn time_ms(line: &str) -> Option<i64> {
    let line = line.trim().trim_start_matches(['<', '#', ' ']);
    let line = match line.split_once(": ") {
        Some((header, time)) => header.eq_ignore_ascii_case("date").then_some(time)?,
        None => line,
    };
    match (line.len(), line.parse::<u64>()) {
        (10, Ok(seconds)) => Some(seconds as i64 * 1000),
        (13, Ok(ms)) => Some(ms as i64),
        (..100, _) => in_words(line),
        _ => None,
    }
}

fn in_words(line: &str) -> Option<i64> {
    let spaced = if line.starts_with(|letter: char| letter.is_ascii_digit()) {
        line.replacen('T', " ", 1)
    } else {
        line.to_owned()
    };
    let words: Vec<_> = spaced.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let three = |word: &str, separator: char| -> Option<[u16; 3]> {
        let mut parts = word
            .splitn(3, separator)
            .map(|part| part.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok());
        Some([parts.next()??, parts.next()??, parts.next()??])
    };
    let number = |digits: std::ops::RangeInclusive<usize>| {
        words.iter().filter(|word| digits.contains(&word.len())).find_map(|word| word.parse().ok())
    };
    let named =
        || Some([number(4..=4)?, MONTHS.iter().position(|month| words.contains(month))? as u16 + 1, number(1..=2)?]);
    let [year, month, day] = words.iter().find_map(|word| three(word, '-')).or_else(named)?;
    let [hour, minute, second] = words.iter().find_map(|word| three(word, ':'))?;
    let hour = match (words.contains(&"AM"), words.contains(&"PM")) {
        (false, false) => hour,
        (_, is_afternoon) => hour % 12 + 12 * u16::from(is_afternoon),
    };
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(|part| part.try_into().unwrap_or(u8::MAX));
    Some(UtcDateTime::from_components(year, month, day, hour, minute, second, 0)?.to_unix() * 1000)
}

#[cfg(test)]
mod tests {
    use super::time_ms;

    #[test]
    fn a_time_reads_alike_from_curl_and_from_date() {
        for line in [
            "Date: Mon, 12 Jun 2023 17:10:52 GMT",
            "< date: Mon, 12 Jun 2023 17:10:52 GMT\r",
            "Mon Jun 12 17:10:52 UTC 2023",
            "Mon 12 Jun 2023 05:10:52 PM UTC",
            "2023-06-12T17:10:52+00:00",
            "# 2023-06-12 17:10:52",
            "1686589852",
            "1686589852000",
        ] {
            assert_eq!(time_ms(line), Some(1_686_589_852_000), "{line}");
        }
        for line in [
            "200",
            "Expires: Thu, 01 Jan 1970 00:00:00 GMT",
            "*  start date: Jun 12 17:10:52 2023 GMT",
            "2023-13-12 17:10:52",
        ] {
            assert_eq!(time_ms(line), None, "{line}");
        }
    }
}
