//! A column of numbers, whose decimal mark and grouping depend on where the spreadsheet was set up.

use jms_sandbox_core::document::excerpt;

use super::PasteError;

const NO_DATA: [&str; 8] = ["", "-", "–", "null", "nan", "n/a", "#n/a", "undefined"];

/// Its digits, how many times they count as in `1.2 K`, and its unit such as `msg/s`.
pub(super) fn parts(cell: &str) -> (&str, f64, &str) {
    let is_exponent = |at: usize| {
        cell[at..].starts_with(['e', 'E'])
            && cell[at + 1..].starts_with(|it: char| it.is_ascii_digit() || "+-".contains(it))
    };
    let end = cell.char_indices().find(|&(at, letter)| (letter.is_alphabetic() || letter == '/') && !is_exponent(at));
    let (digits, words) = cell.split_at(end.map_or(cell.len(), |(at, _)| at));
    let (first, rest) = words.split_at(words.find(|letter: char| !letter.is_alphabetic()).unwrap_or(words.len()));
    match first {
        "k" | "K" | "Tsd" => (digits, 1e3, rest),
        "M" | "Mil" | "Mio" => (digits, 1e6, rest),
        _ => (digits, 1.0, words),
    }
}

/// Without the marks that only ever group. Empty if what follows could change the number, as the `m` of `250 m req/s`.
fn bare(cell: &str) -> String {
    let (digits, _, unit) = parts(cell);
    let first = unit.split([' ', '/', '.']).next().unwrap_or_default();
    let is_doubtful = first.chars().count() == 1 || ["Bil", "Mrd"].contains(&first) || unit.contains(char::is_numeric);
    if is_doubtful { String::new() } else { digits.replace([' ', '\u{a0}', '\u{202f}', '\'', '’', '_'], "") }
}

pub(super) fn looks_like(cell: &str) -> bool {
    bare(cell).replace([',', '.'], "").parse::<f64>().is_ok_and(f64::is_finite)
}

/// The decimal mark, if this number can have only one.
fn decimal_mark(number: &str) -> Option<char> {
    let mark = number.chars().rev().find(|letter| matches!(letter, ',' | '.'))?;
    let (whole, rest) = number.rsplit_once(mark)?;
    if whole.contains(mark) {
        return Some(if mark == ',' { '.' } else { ',' });
    }
    let could_group = rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    (!could_group || whole.contains([',', '.'])).then_some(mark)
}

/// Each cell comes with its line. None is a cell without data.
pub(super) fn read(cells: &[(u64, &str)], delimiter: u8) -> Result<Vec<Option<f64>>, PasteError> {
    let numbers: Vec<_> = cells.iter().map(|(_, cell)| bare(cell)).collect();
    let by_delimiter =
        [(b';', ','), (b',', '.')].into_iter().find(|&(known, _)| known == delimiter).map(|(_, mark)| mark);
    let mark = numbers.iter().find_map(|number| decimal_mark(number)).or(by_delimiter);
    let read = |(&(line, cell), number): (&(u64, &str), &String)| {
        if NO_DATA.contains(&cell.to_lowercase().as_str()) {
            return Ok(None);
        }
        let plain = match mark {
            None if number.contains([',', '.']) => return Err(PasteError::AmbiguousNumber(line, excerpt(cell))),
            _ if decimal_mark(number).is_some_and(|own| Some(own) != mark) => String::new(),
            Some(',') => number.replace('.', "").replace(',', "."),
            _ => number.replace(',', ""),
        };
        let value = plain.parse().ok().filter(|&value: &f64| value.is_finite() && value >= 0.0);
        value.map(|value| Some(value * parts(cell).1)).ok_or_else(|| PasteError::Number(line, excerpt(cell)))
    };
    cells.iter().zip(&numbers).map(read).collect()
}
