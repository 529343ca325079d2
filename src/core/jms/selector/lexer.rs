//! Splits a selector into tokens (SEL-2, SEL-3).

use std::ops::Range;

use super::SelectorError;
use super::operand::Number;
use crate::jms::{ValueType, identifier, java_number};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum SelectorToken {
    /// An operator, a bracket, a comma, or a reserved word in upper case.
    Symbol(&'static str),
    Identifier,
    String(Box<str>),
    Number(Number),
    /// 9223372036854775808, which is a long only after a minus sign (SEL-10).
    LongMinMagnitude,
    End,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum LexError {
    /// What to write instead.
    #[error("{0}")]
    OtherLanguage(&'static str),
    #[error("{0:?} cannot appear outside a string")]
    StrayCharacter(char),
    #[error("this string has no closing quote; write '' for a quote inside a string")]
    OpenString,
    #[error("this number has no digits")]
    NoDigits,
    #[error("a leading 0 makes a number octal, so it cannot contain 8 or 9")]
    BadOctal,
    #[error("this is not a valid number")]
    BadNumber,
    #[error("this integer is outside the range of a long")]
    LongRange,
    #[error("this number is outside the range of a {}", .0.java_name())]
    FloatingRange(ValueType),
}

/// Longer ones come first.
const SYMBOLS: [&str; 13] = ["<>", "<=", ">=", "=", "<", ">", "+", "-", "*", "/", "(", ")", ","];

/// Habits from other languages.
const MISTAKES: [(&str, &str); 13] = [
    ("!=", "use <> instead of !="),
    ("==", "use = instead of =="),
    ("=>", "use >= instead of =>"),
    ("=<", "use <= instead of =<"),
    ("&&", "use AND instead of &&"),
    ("||", "use OR instead of ||"),
    ("!", "use NOT instead of !"),
    ("\"", "put strings in single quotes, not double quotes"),
    ("‘", "put strings in straight single quotes (')"),
    ("’", "put strings in straight single quotes (')"),
    ("/*", "a selector cannot contain comments"),
    ("//", "a selector cannot contain comments"),
    ("%", "selectors have no remainder operator; % belongs inside a LIKE pattern"),
];

/// A token or a complaint, and how many bytes it covers.
type Scanned = (Result<SelectorToken, LexError>, usize);

/// The tokens with their byte ranges. The last is `End`.
pub(super) fn tokenize(text: &str) -> Result<Vec<(SelectorToken, Range<usize>)>, SelectorError> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\x0c', '\n', '\r']);
        let start = text.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            tokens.push((SelectorToken::End, start..start));
            return Ok(tokens);
        };
        let (token, length) = scan(rest, first);
        let span = start..start + length;
        tokens.push((token.map_err(|error| SelectorError::new(text, span.clone(), error.to_string()))?, span));
        rest = &rest[length..];
    }
}

fn scan(text: &str, first: char) -> Scanned {
    if first == '\'' {
        string(text)
    } else if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        number(text)
    } else if identifier::is_start(first) {
        let length = text.find(|c| !identifier::is_part(c)).unwrap_or(text.len());
        (
            Ok(identifier::reserved_word(&text[..length]).map_or(SelectorToken::Identifier, SelectorToken::Symbol)),
            length,
        )
    } else if let Some((mistake, advice)) = MISTAKES.iter().find(|(mistake, _)| text.starts_with(mistake)) {
        (Err(LexError::OtherLanguage(advice)), mistake.len())
    } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
        (Ok(SelectorToken::Symbol(symbol)), symbol.len())
    } else {
        (Err(LexError::StrayCharacter(first)), first.len_utf8())
    }
}

fn string(text: &str) -> Scanned {
    let mut end = 1;
    while let Some(quote) = text[end..].find('\'') {
        end += quote + 1;
        if !text[end..].starts_with('\'') {
            return (Ok(SelectorToken::String(text[1..end - 1].replace("''", "'").into())), end);
        }
        end += 1;
    }
    (Err(LexError::OpenString), text.len())
}

/// Takes the longest Java number that `text` starts with.
fn number(text: &str) -> Scanned {
    let is = |at: usize, letters: &[u8]| text.as_bytes().get(at).is_some_and(|byte| letters.contains(byte));
    let (radix, prefix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        _ => (10, 0),
    };
    // Underscores count only between digits.
    let digits_end = |from: usize, radix: u32| {
        let run = text[from..].split(|c: char| !c.is_digit(radix) && c != '_').next().unwrap_or_default();
        if run.starts_with('_') { from } else { from + run.trim_end_matches('_').len() }
    };
    let integer_end = digits_end(prefix, radix);
    let mut end = integer_end;
    if is(end, b".") {
        end = digits_end(end + 1, radix);
    }
    let mantissa_end = end;
    if is(end, if radix == 16 { b"pP" } else { b"eE" }) {
        let exponent = end + 1 + usize::from(is(end + 1, b"+-"));
        if digits_end(exponent, 10) > exponent {
            end = digits_end(exponent, 10);
        }
    }
    end += usize::from(is(end, b"fFdD"));
    if end == integer_end {
        (integer(&text[prefix..end].replace('_', ""), radix), end + usize::from(is(end, b"lL")))
    } else {
        let is_zero = text[prefix..mantissa_end].trim_matches(['0', '.', '_']).is_empty();
        (floating(&text[..end].replace('_', ""), is_zero), end)
    }
}

fn integer(digits: &str, radix: u32) -> Result<SelectorToken, LexError> {
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    if digits.is_empty() {
        return Err(LexError::NoDigits);
    }
    if radix == 8 && digits.contains(['8', '9']) {
        return Err(LexError::BadOctal);
    }
    match u64::from_str_radix(digits, radix) {
        // As in Java, only a decimal literal must leave the sign bit clear.
        Ok(bits) if radix != 10 || bits < 1 << 63 => Ok(SelectorToken::Number(Number::Long(bits as i64))),
        Ok(bits) if bits == 1 << 63 => Ok(SelectorToken::LongMinMagnitude),
        _ => Err(LexError::LongRange),
    }
}

fn floating(literal: &str, is_zero: bool) -> Result<SelectorToken, LexError> {
    let (parsed, java_type) = if literal.ends_with(['f', 'F']) {
        (java_number::parse_float(literal).map(|n| (Number::Float(n), n.into())), ValueType::Float)
    } else {
        (java_number::parse_double(literal).map(|n| (Number::Double(n), n)), ValueType::Double)
    };
    let (number, value) = parsed.ok_or(LexError::BadNumber)?;
    if f64::is_infinite(value) || (value == 0.0 && !is_zero) {
        return Err(LexError::FloatingRange(java_type));
    }
    Ok(SelectorToken::Number(number))
}
