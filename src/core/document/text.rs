//! A file's bytes as text.

use encoding_rs::{Encoding, UTF_8};

use super::ReadError;
use super::yaml::Place;

/// UTF-8, unless a byte-order mark says otherwise.
pub fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    decode_as(UTF_8, bytes)
}

pub fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Result<String, ReadError> {
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    // No text has a NUL, and UTF-16 without its mark is full of them.
    let Some(end) = text.find(|letter| letter == '\0' || (is_malformed && letter == char::REPLACEMENT_CHARACTER))
    else {
        return Ok(text.into_owned());
    };
    let is_binary = |letter: char| matches!(letter, '\x01'..='\x08' | '\x0e'..='\x1a');
    if text.chars().take(1000).any(is_binary) {
        return Err(Place::START.error("this is not text: it seems to be a binary file"));
    }
    let lines = text[..end].split('\n');
    let place = Place { line: lines.clone().count(), column: lines.rev().take(1).flat_map(str::chars).count() + 1 };
    Err(place.error(format!("this is not {} text; save the file as UTF-8", encoding.name())))
}
