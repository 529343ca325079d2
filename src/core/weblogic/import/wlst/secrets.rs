//! A password is forgotten as soon as it has a name that says so. It can then reach no setting, however it is pasted in.

use super::value::{Origin, Unknown, Value};
use crate::weblogic::credentials::is_encrypted;

/// Why such a value is unknown.
pub const PASSWORD: &str = "a password, which is never kept";

const ENDINGS: &[&str] = &["password", "passwd", "passphrase", "pwd", "secret", "credential", "credentials"];
/// Too short to tell unless they stand apart, as in `db.pw` and `adminPass`.
const LAST_WORDS: &[&str] = &["pass", "pw", "token"];

pub fn concealed(name: &str, value: Value) -> Value {
    match &value {
        Value::Text(text)
            if !text.is_empty() && (names_password(name) || is_encrypted(text.get(..8).unwrap_or(""))) =>
        {
            Value::Unknown(Unknown::new("${password}", PASSWORD, Origin::Library))
        }
        _ => value,
    }
}

fn names_password(name: &str) -> bool {
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || matches!(letter, '_' | '.'));
    let split = |end: &str| {
        name.split_at_checked(name.len().checked_sub(end.len())?).filter(|(_, own)| own.eq_ignore_ascii_case(end))
    };
    let stands_apart = |(start, end): (&str, &str)| {
        !start.ends_with(char::is_alphabetic)
            || (start.ends_with(char::is_lowercase) && end.starts_with(char::is_uppercase))
    };
    ENDINGS.iter().any(|end| split(end).is_some()) || LAST_WORDS.iter().filter_map(|end| split(end)).any(stands_apart)
}
