//! Bytes as text, in the encodings that configuration files are saved in.

use crate::scenario::ReadError;
use crate::scenario::file::yaml::Place;

/// A byte-order mark decides; else an XML declaration; else it is UTF-8. Java reads variables as ISO-8859-1 too.
pub(super) fn decode(bytes: &[u8], is_variables: bool) -> Result<String, ReadError> {
    let latin = || bytes.iter().copied().map(char::from).collect::<String>();
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, ..] => {
            return Err(Place::START.error("this is UTF-32 or no text; save it as UTF-8"));
        }
        [0xff, 0xfe, ..] | [_, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => match (declared_encoding(bytes).as_deref(), str::from_utf8(bytes)) {
            (Some("ISO-8859-1" | "LATIN1" | "LATIN-1"), _) => latin(),
            // Windows' code page differs from ISO-8859-1 only in this range.
            (Some("WINDOWS-1252" | "CP1252"), _) if !bytes.iter().any(|byte| (0x80..0xa0).contains(byte)) => latin(),
            (None | Some("UTF-8" | "UTF8" | "UTF-16"), Ok(text)) => text.to_owned(),
            (None, Err(_)) if is_variables => latin(),
            (None | Some("UTF-8" | "UTF8"), Err(error)) => {
                let place = place_after(&String::from_utf8_lossy(&bytes[..error.valid_up_to()]));
                return Err(place.error("this is not UTF-8 text; save the file as UTF-8"));
            }
            _ if bytes.is_ascii() => latin(),
            (Some(name), _) => {
                return Err(Place::START.error(format!("the encoding {name} is not supported; save the file as UTF-8")));
            }
        },
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, ReadError> {
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16(&units).map_err(|_| Place::START.error("this is neither UTF-8 nor UTF-16 text"))
}

fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(bytes.strip_prefix(b"<?xml")?.get(..100).unwrap_or(bytes));
    let (_, value) = start.split("?>").next()?.split_once("encoding")?;
    Some(value.split(['"', '\'']).nth(1)?.to_ascii_uppercase())
}

fn place_after(text: &str) -> Place {
    Place {
        line: text.split('\n').count(),
        column: text.chars().rev().take_while(|&letter| letter != '\n').count() + 1,
    }
}
