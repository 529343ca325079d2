//! Traffic from a monitoring tool: a table of times and counts, as spreadsheets really save or copy it.

mod numbers;
#[cfg(test)]
mod tests;
mod times;

use jms_sandbox_core::document::excerpt;
use jms_sandbox_core::domain::{MAX_PER_SECOND, MAX_RATE_POINTS, RatePoint};

use super::traffic::{Traffic, tidy};
use super::typed::unit_ms;

pub const MAX_BYTES: usize = 4 << 20;
/// Each takes two points.
pub const MAX_ROWS: usize = MAX_RATE_POINTS / 2 - 1;

/// Lines are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PasteError {
    #[error("It needs two rows or more, each with a time and a number.")]
    TooShort,
    #[error("It has more than the limit of {MAX_ROWS} rows or {} MiB. Export it with longer intervals.", MAX_BYTES >> 20)]
    TooLong,
    #[error("Line {0}: {1} is not a time that can be read, such as 09:30, 2026-12-31 09:30 or 90 s.")]
    Time(u64, String),
    #[error("Line {0}: {1} is not a number of messages, 0 or more.")]
    Number(u64, String),
    #[error(
        "Line {0}: in {1}, the mark could be a decimal point or separate thousands. Copy the numbers without grouping, or with other than three decimals."
    )]
    AmbiguousNumber(u64, String),
    #[error("Line {0}: its time does not follow that of the row before. Give each time once, in order.")]
    Order(u64),
    #[error(
        "Line {0}: it has more columns than the rows before. If a comma is a decimal mark, separate the columns with semicolons."
    )]
    Ragged(u64),
    #[error("Line {0}: that is more than the limit of {MAX_PER_SECOND} messages a second.")]
    TooFast(u64),
}

/// What the numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Counts,
    PerSecond,
    PerMinute,
    PerHour,
    RunningTotal,
}

impl Meaning {
    pub const ALL: [(Self, &str); 5] = [
        (Self::Counts, "Messages in each interval"),
        (Self::PerSecond, "Messages a second"),
        (Self::PerMinute, "Messages a minute"),
        (Self::PerHour, "Messages an hour"),
        (Self::RunningTotal, "A running total"),
    ];
}

struct Row {
    line: u64,
    time: String,
    cells: Vec<String>,
}

pub struct PastedTable {
    /// Of the columns that hold numbers.
    pub titles: Vec<String>,
    /// Their places in a row's cells.
    places: Vec<usize>,
    /// From the earliest, each with its time since then.
    rows: Vec<(u64, Row)>,
    delimiter: u8,
}

/// Of the candidates that split the most lines, the first: a comma or a space may also stand within a cell.
fn delimiter_of(text: &str) -> u8 {
    let lines: Vec<_> = text
        .split(['\r', '\n'])
        .filter(|line| line.contains(|letter: char| letter.is_ascii_digit()))
        .take(50)
        .collect();
    let splits_most =
        |&delimiter: &u8| lines.iter().filter(|line| line.contains(char::from(delimiter))).count() * 2 > lines.len();
    b"\t;|,".iter().copied().find(splits_most).unwrap_or(b' ')
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, Vec<String>)> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    reader.into_records().map_while(Result::ok).filter_map(move |record| {
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"').to_owned());
        let mut cells: Vec<_> = cells.filter(|cell| delimiter != b' ' || !cell.is_empty()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        // The reader's position is before any blank lines that it skipped.
        let position = record.position()?;
        let skipped = text[position.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count();
        (!cells.is_empty()).then_some((position.line() + skipped as u64, cells))
    })
}

impl PastedTable {
    pub fn read(text: &str) -> Result<Self, PasteError> {
        if text.len() > MAX_BYTES {
            return Err(PasteError::TooLong);
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let (delimiter, mut titles, mut rows) = (delimiter_of(&text), Vec::new(), Vec::<Row>::new());
        // Where the time stands, and how many cells it takes: a date, a time of day and AM or PM may each have one.
        let mut time_cells = None;
        for (line, mut cells) in records(&text, delimiter) {
            let is_sum =
                ["total", "sum", "grand total", "gesamt"].iter().any(|word| cells[0].to_lowercase().starts_with(word));
            let Some((first, count)) = time_cells.or_else(|| times::find(&cells)).filter(|_| !is_sum) else {
                titles = if rows.is_empty() { cells } else { titles };
                continue;
            };
            time_cells = Some((first, count));
            cells.resize(cells.len().max(first + count), String::new());
            if delimiter == b','
                && rows.first().is_some_and(|row| cells.len() > titles.len().max(first + count + row.cells.len()))
            {
                return Err(PasteError::Ragged(line));
            }
            rows.push(Row { line, time: cells[first..first + count].join(" "), cells: cells.split_off(first + count) });
            if rows.len() > MAX_ROWS {
                return Err(PasteError::TooLong);
            }
        }
        let (Some((first, count)), [first_row, _, ..]) = (time_cells, &rows[..]) else {
            return Err(PasteError::TooShort);
        };
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        if delimiter == b',' && titles.len() > 1 && first + count + width > titles.len() {
            return Err(PasteError::Ragged(first_row.line));
        }
        let has_numbers =
            |&place: &usize| rows.iter().filter_map(|row| row.cells.get(place)).any(|cell| numbers::looks_like(cell));
        let places: Vec<_> = (0..width).filter(has_numbers).collect();
        if places.is_empty() {
            return Err(PasteError::Number(
                first_row.line,
                excerpt(first_row.cells.first().map_or("", String::as_str)),
            ));
        }
        let words = titles.get(first).into_iter().flat_map(|title| title.split(|letter: char| !letter.is_alphabetic()));
        let times_ms = times::read(&rows, words.filter_map(unit_ms).next_back(), delimiter)?;
        let mut rows: Vec<_> = times_ms.into_iter().zip(rows).collect();
        if rows[0].0 > rows[1].0 {
            rows.reverse();
        }
        // A title row that was split at spaces has its words in the wrong columns.
        let title = |&place: &usize| {
            titles.get(first + count + place).filter(|title| delimiter != b' ' && !title.is_empty()).cloned()
        };
        let titles = places
            .iter()
            .map(|place| title(place).unwrap_or_else(|| format!("Column {}", first + count + place + 1)))
            .collect();
        Ok(Self { titles, places, rows, delimiter })
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// What a column's title, or the unit in its cells, says its numbers are.
    pub fn likely_meaning(&self, column: usize) -> Meaning {
        let cells = self.rows.iter().filter_map(|(_, row)| row.cells.get(self.places[column]));
        let unit = cells.filter(|cell| numbers::looks_like(cell)).map(|cell| numbers::parts(cell).2).next();
        let title = format!("{}{}", self.titles[column], unit.unwrap_or_default());
        let title = title.to_lowercase().replace("per", "/").replace([' ', '_', '-'], "");
        let has = |parts: &[&str]| parts.iter().any(|part| title.contains(part));
        if has(&["/min", "/m)", "rpm", "tpm", "aminute"]) || title.ends_with("/m") {
            Meaning::PerMinute
        } else if has(&["/hour", "/hr", "/h)", "anhour"]) || title.ends_with("/h") {
            Meaning::PerHour
        } else if has(&["/sec", "/s)", "tps", "rps", "mps", "asecond", "rate"]) || title.ends_with("/s") {
            Meaning::PerSecond
        } else if has(&["cumulative", "running", "receivedcount"]) {
            Meaning::RunningTotal
        } else {
            Meaning::Counts
        }
    }

    /// Counts become steps, so that the curve sends exactly as many. After its last row the traffic ends.
    pub fn traffic(&self, column: usize, meaning: Meaning) -> Result<Traffic, PasteError> {
        let cells =
            self.rows.iter().map(|(_, row)| (row.line, row.cells.get(self.places[column]).map_or("", String::as_str)));
        let values = numbers::read(&cells.collect::<Vec<_>>(), self.delimiter)?;
        let mut points = Vec::<RatePoint>::new();
        for (index, &(at_ms, Row { line, .. })) in self.rows.iter().enumerate() {
            // The last interval is as long as the one before it.
            let end_ms =
                self.rows.get(index + 1).map_or_else(|| 2 * at_ms - self.rows[index - 1].0, |&(next_ms, _)| next_ms);
            let (value, seconds) = (values[index].unwrap_or(0.0), (end_ms - at_ms) as f64 / 1000.0);
            let (per_second, is_step) = match meaning {
                Meaning::PerSecond => (value, false),
                Meaning::PerMinute => (value / 60.0, false),
                Meaning::PerHour => (value / 3600.0, false),
                Meaning::Counts => (value / seconds, true),
                Meaning::RunningTotal if index + 1 == values.len() => break,
                // A counter that falls has begun again.
                Meaning::RunningTotal => {
                    let rise =
                        values[index].zip(values[index + 1]).map(|(from, to)| if to >= from { to - from } else { to });
                    (rise.unwrap_or(0.0) / seconds, true)
                }
            };
            if per_second > MAX_PER_SECOND {
                return Err(PasteError::TooFast(line));
            }
            let per_second = if is_step { (per_second * 1e6).round() / 1e6 } else { tidy(per_second) };
            points.extend(
                [at_ms].into_iter().chain(is_step.then_some(end_ms)).map(|at_ms| RatePoint { at_ms, per_second }),
            );
        }
        points.push(RatePoint { at_ms: points[points.len() - 1].at_ms, per_second: 0.0 });
        Ok(Traffic { points, repeat_ms: None })
    }
}
