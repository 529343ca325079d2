//! Names that a selector can mention, which are also the legal property names (SEL-3, MSG-4).

use super::{Exception, JmsResult};
use crate::rule::Rule;

const RESERVED_WORDS: [&str; 11] =
    ["NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE"];

/// The reserved word that `word` spells, in upper case.
pub(super) fn reserved_word(word: &str) -> Option<&'static str> {
    RESERVED_WORDS.into_iter().find(|reserved| reserved.eq_ignore_ascii_case(word))
}

/// Java allows letters, connecting punctuation and currency signs.
pub(super) fn is_start(c: char) -> bool {
    unicode_ident::is_xid_start(c) || matches!(c, '_' | '‿' | '⁀' | '＿' | '$' | '¢'..='¥' | '฿' | '₠'..='⃀')
}

pub(super) fn is_part(c: char) -> bool {
    is_start(c) || (unicode_ident::is_xid_continue(c) && c != '·')
}

pub fn check_property_name(name: &str) -> JmsResult<()> {
    let Some(first) = name.chars().next() else {
        return Err(Exception::IllegalArgument.because(Rule::MSG_4, "a property name cannot be null or empty"));
    };
    let problem = if let Some(c) = name.chars().find(|&c| !is_part(c)) {
        format!("it contains {c:?}; use letters, digits, _ and $")
    } else if !is_start(first) {
        format!("it starts with {first:?}; start with a letter, _ or $")
    } else if let Some(word) = reserved_word(name) {
        format!("{word} is a reserved word in selectors")
    } else {
        return Ok(());
    };
    Err(Exception::IllegalArgument.because(Rule::MSG_4, format!("'{name}' cannot name a property: {problem}")))
}
