//! A column of times: dates, times of day, spans with units, or bare numbers. Only their distances matter.

use jms_sandbox_core::document::excerpt;
use jms_sandbox_core::domain::catalog::MAX_TIME_MS;
use time::{Date, Month};

use super::super::typed::with_units_ms;
use super::{PasteError, Row, numbers};

const DAY_MS: f64 = 86_400_000.0;
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// Stands in where a date has no year. It has a 29 February.
const SOME_YEAR: i32 = 2000;

/// In a row of data: the time's first cell, and how many it takes. Cells before it name a server or a metric.
pub(super) fn find(cells: &[String]) -> Option<(usize, usize)> {
    let is_time = |text: &str| [true, false].into_iter().any(|day_first| moment_ms(text, day_first).is_some());
    let spans = (0..cells.len().min(4)).flat_map(|first| (1..=4).rev().map(move |count| (first, count)));
    let mut spans = spans.filter(|&(first, count)| {
        first + count < cells.len() && cells[first + count..].iter().any(|it| numbers::looks_like(it))
    });
    // A number after a date is a count, and not its year or its hour.
    let ends_well = |&(first, count): &(usize, usize)| count == 1 || !numbers::looks_like(&cells[first + count - 1]);
    let written_out = spans
        .clone()
        .filter(ends_well)
        .find(|&(first, count)| !cells[first].is_empty() && is_time(&cells[first..first + count].join(" ")));
    written_out.or_else(|| spans.find(|&(first, count)| count == 1 && first == 0 && numbers::looks_like(&cells[0])))
}

/// `09:30`, `9:30:15.5` or `9h30`, with a zone after it.
fn time_of_day_ms(word: &str) -> Option<f64> {
    let (word, zone) = word.split_at(word.find(['z', '+', '-']).unwrap_or(word.len()));
    let parts: Vec<f64> =
        word.split([':', 'h']).map(|part| part.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    let is_valid = (2..=3).contains(&parts.len()) && parts[1..].iter().all(|part| (0.0..=60.0).contains(part));
    let local_ms = parts.iter().zip([3_600_000.0, 60_000.0, 1000.0]).map(|(part, unit_ms)| part * unit_ms).sum::<f64>();
    Some(local_ms - zone_ms(zone)?).filter(|ms| is_valid && ms.is_finite())
}

fn zone_ms(zone: &str) -> Option<f64> {
    let Some(digits) = zone.strip_prefix(['+', '-']) else { return matches!(zone, "" | "z").then_some(0.0) };
    let number = format!("{:0<4}", digits.replace(':', "")).parse::<u16>().ok()?;
    Some(f64::from(number / 100 * 60 + number % 100) * if zone.starts_with('-') { -60_000.0 } else { 60_000.0 })
}

/// `words` are a date's two or three parts, in any usual order.
fn day_number(words: &[&str], day_first: bool) -> Option<f64> {
    let named = words.iter().find_map(|word| MONTHS.iter().position(|month| word.starts_with(month)));
    let numbers: Vec<i32> =
        words.iter().filter_map(|word| word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse().ok()).collect();
    let (year, month, day) = match (named.map(|index| index as i32 + 1), &numbers[..]) {
        _ if numbers.len() + usize::from(named.is_some()) != words.len() => return None,
        (Some(month), &[day]) => (SOME_YEAR, month, day),
        (Some(month), &[year @ (100..), day] | &[day, year]) | (None, &[year @ (100..), month, day]) => {
            (year, month, day)
        }
        (None, &[day, month, year]) if day_first => (year, month, day),
        (None, &[month, day, year]) => (year, month, day),
        (None, &[day, month]) if day_first => (SOME_YEAR, month, day),
        (None, &[month, day]) => (SOME_YEAR, month, day),
        _ => return None,
    };
    let date = Date::from_calendar_date(year, Month::try_from(u8::try_from(month).ok()?).ok()?, day.try_into().ok()?);
    Some(date.ok()?.to_julian_day().into())
}

/// With whether it has only a time of day. None for a bare number.
fn moment_ms(text: &str, day_first: bool) -> Option<(f64, bool)> {
    if let Some(span_ms) = with_units_ms(text) {
        return Some((span_ms, false));
    }
    let mut text =
        text.to_lowercase().replace("a.m.", "am").replace("p.m.", "pm").replace("am", " am").replace("pm", " pm");
    let is_iso_mark = |&(at, _): &(usize, &str)| {
        text[..at].ends_with(|it: char| it.is_ascii_digit())
            && text[at + 1..].starts_with(|it: char| it.is_ascii_digit())
    };
    if let Some((at, _)) = text.match_indices('t').find(is_iso_mark) {
        text.replace_range(at..=at, " ");
    }
    let mut words: Vec<_> = text.split_whitespace().map(|word| word.trim_end_matches(',')).collect();
    let is_noise = |word: &&str| {
        let is_weekday = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"].iter().any(|day| word.starts_with(day));
        is_weekday
            || ["@", "at", "-", "uhr", "utc", "gmt", "cet", "cest", "est", "edt", "pst", "pdt", "ist"].contains(word)
    };
    words.retain(|word| !is_noise(word));
    let zone_ms = words.pop_if(|word| word.starts_with(['+', '-'])).map_or(Some(0.0), zone_ms)?;
    let half = words.iter().position(|word| matches!(*word, "am" | "pm")).map(|at| (at, words.remove(at)));
    let mut clock_ms =
        words.iter().position(|word| time_of_day_ms(word).is_some()).and_then(|at| time_of_day_ms(words.remove(at)));
    if let Some((at, half)) = half {
        let hour_ms = || Some(f64::from(words.remove(at.checked_sub(1)?).parse::<u8>().ok()?) * 3_600_000.0);
        clock_ms = Some(clock_ms.or_else(hour_ms)? % (DAY_MS / 2.0) + if half == "pm" { DAY_MS / 2.0 } else { 0.0 });
    }
    let parts: Vec<_> =
        words.iter().flat_map(|word| word.split(['-', '/', '.'])).filter(|part| !part.is_empty()).collect();
    if parts.is_empty() {
        return Some((clock_ms? - zone_ms, true));
    }
    // 1.5 is a number, unless a time of day follows it.
    let is_date =
        clock_ms.is_some() || parts.len() > 2 || text.contains(|letter: char| letter == '/' || letter.is_alphabetic());
    Some((day_number(&parts, day_first).filter(|_| is_date)? * DAY_MS + clock_ms.unwrap_or(0.0) - zone_ms, false))
}

fn written_out(rows: &[Row], day_first: bool) -> Result<Vec<f64>, PasteError> {
    let read =
        |row: &Row| moment_ms(&row.time, day_first).ok_or_else(|| PasteError::Time(row.line, excerpt(&row.time)));
    let mut times_ms = Vec::<f64>::new();
    for (mut at_ms, is_time_of_day) in rows.iter().map(read).collect::<Result<Vec<_>, _>>()? {
        // Midnight has passed: a step back by more than half a day is one forward, and the reverse.
        if let Some(&before_ms) = times_ms.last().filter(|_| is_time_of_day) {
            let days = ((before_ms - at_ms) / DAY_MS - 0.5).ceil();
            at_ms += DAY_MS * if times_ms.len() == 1 { days.max(0.0) } else { days };
        }
        times_ms.push(at_ms);
    }
    Ok(times_ms)
}

/// Seconds, unless their size or the title says otherwise.
fn bare_numbers(rows: &[Row], title_unit_ms: Option<f64>, delimiter: u8) -> Result<Vec<f64>, PasteError> {
    let cells: Vec<_> = rows.iter().map(|row| (row.line, &*row.time)).collect();
    let not_a_time = |line, text| PasteError::Time(line, text);
    let read = numbers::read(&cells, delimiter)
        .map_err(|error| if let PasteError::Number(line, text) = error { not_a_time(line, text) } else { error })?;
    let times: Vec<_> = read
        .iter()
        .zip(&cells)
        .map(|(time, &(line, text))| time.ok_or_else(|| not_a_time(line, excerpt(text))))
        .collect::<Result<_, _>>()?;
    let unit_ms = match times[0] {
        1e17.. => 1e-6,
        1e14.. => 1e-3,
        1e11.. => 1.0,
        1e9.. => 1000.0,
        // A spreadsheet's own count of days, for the years from 2000 to 2064.
        36_526.0..60_000.0 if title_unit_ms.is_none() && (times[1] - times[0]).abs() < 1.0 => DAY_MS,
        _ => title_unit_ms.unwrap_or(1000.0),
    };
    // Those days come with too few decimals for milliseconds.
    let precision_ms = if unit_ms == DAY_MS { 1000.0 } else { 1.0 };
    Ok(times.into_iter().map(|time| (time * unit_ms / precision_ms).round() * precision_ms).collect())
}

/// From the earliest. The rows may run forwards or backwards.
fn since_first(times_ms: &[f64], rows: &[Row]) -> Result<Vec<u64>, PasteError> {
    let first_ms = times_ms.iter().copied().fold(f64::MAX, f64::min);
    let since_ms: Vec<_> = times_ms.iter().map(|at_ms| (at_ms - first_ms).round() as u64).collect();
    if let Some(late) = since_ms.iter().position(|&at_ms| at_ms > MAX_TIME_MS as u64 / 2) {
        return Err(PasteError::Time(rows[late].line, excerpt(&rows[late].time)));
    }
    let direction = since_ms[0].cmp(&since_ms[1]);
    let stray = since_ms.windows(2).position(|pair| direction.is_eq() || pair[0].cmp(&pair[1]) != direction);
    stray.map_or(Ok(since_ms), |index| Err(PasteError::Order(rows[index + 1].line)))
}

/// Of two rows or more.
pub(super) fn read(rows: &[Row], title_unit_ms: Option<f64>, delimiter: u8) -> Result<Vec<u64>, PasteError> {
    if [true, false].into_iter().all(|day_first| moment_ms(&rows[0].time, day_first).is_none()) {
        return since_first(&bare_numbers(rows, title_unit_ms, delimiter)?, rows);
    }
    // Where 01/02 and 02/02 read both ways, they are a day apart and not a month.
    match [true, false].map(|day_first| since_first(&written_out(rows, day_first)?, rows)) {
        [Ok(one), Ok(other)] => Ok(if one.iter().max() <= other.iter().max() { one } else { other }),
        [Ok(only), Err(_)] | [Err(_), Ok(only)] => Ok(only),
        // The reading that failed at once is not the one that was meant.
        [Err(PasteError::Time(line, _)), Err(error)] if line == rows[0].line => Err(error),
        [Err(error), Err(_)] => Err(error),
    }
}
