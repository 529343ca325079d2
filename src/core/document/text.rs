//! A file's bytes as text, and back.

use std::borrow::Cow;
use std::collections::BTreeMap;

use quick_xml::Reader;
use quick_xml::events::Event;

use super::{ReadError, TextPlace};

/// UTF-8, unless a byte-order mark says otherwise.
pub fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    Encoding::Utf8.read(bytes)
}

/// The decoders of the WHATWG Encoding Standard. Their tables are large, and a browser has its own.
pub trait Decoders {
    /// The standard's name for the encoding with this label, in any case.
    fn name(&self, label: &str) -> Option<String>;

    /// With U+FFFD for what is malformed.
    fn decode(&self, name: &str, bytes: &[u8]) -> String;
}

pub struct BuiltInDecoders;

impl Decoders for BuiltInDecoders {
    fn name(&self, label: &str) -> Option<String> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(|encoding| encoding.name().to_owned())
    }

    fn decode(&self, name: &str, bytes: &[u8]) -> String {
        let encoding = encoding_rs::Encoding::for_label(name.as_bytes()).expect("a name is a label");
        encoding.decode_without_bom_handling(bytes).0.into_owned()
    }
}

pub(crate) enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    Legacy { name: String, decoders: &'static dyn Decoders },
}

impl Encoding {
    /// What an XML declaration names, or else UTF-8. One that is legible as ASCII cannot mean UTF-16.
    pub fn of_xml(bytes: &[u8], decoders: &'static dyn Decoders) -> Self {
        let name = match Reader::from_reader(bytes).read_event() {
            Ok(Event::Decl(declaration)) => declaration.encoding().and_then(|label| decoders.name(&label.ok()?)),
            _ => None,
        };
        let name = name.filter(|name| !name.to_ascii_lowercase().starts_with("utf-"));
        name.map_or(Self::Utf8, |name| Self::Legacy { name, decoders })
    }

    /// A byte-order mark overrules it. Also gives that mark, which is empty where there is none.
    pub fn or_marked(self, bytes: &[u8]) -> (Self, &[u8]) {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => (Self::Utf8, &bytes[..3]),
            [0xFF, 0xFE, ..] => (Self::Utf16Le, &bytes[..2]),
            [0xFE, 0xFF, ..] => (Self::Utf16Be, &bytes[..2]),
            _ => (self, &[]),
        }
    }

    pub fn is_unicode(&self) -> bool {
        !matches!(self, Self::Legacy { .. })
    }

    fn name(&self) -> &str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::Utf16Le => "UTF-16LE",
            Self::Utf16Be => "UTF-16BE",
            Self::Legacy { name, .. } => name,
        }
    }

    /// A whole file. Refuses what is not text in this encoding.
    pub fn read(self, bytes: &[u8]) -> Result<String, ReadError> {
        let (encoding, mark) = self.or_marked(bytes);
        let (text, is_malformed) = encoding.decode(&bytes[mark.len()..]);
        // No text has a NUL, and UTF-16 without its mark is full of them.
        let Some(end) = text.find(|letter| letter == '\0' || (is_malformed && letter == char::REPLACEMENT_CHARACTER))
        else {
            return Ok(text);
        };
        let is_binary = |letter: char| matches!(letter, '\x01'..='\x08' | '\x0e'..='\x1a');
        if text.chars().take(1000).any(is_binary) {
            return Err(TextPlace::START.error("this is not text: it seems to be a binary file"));
        }
        let lines = text[..end].split('\n');
        let place =
            TextPlace { line: lines.clone().count(), column: lines.rev().take(1).flat_map(str::chars).count() + 1 };
        Err(place.error(format!("this is not {} text; save the file as UTF-8", encoding.name())))
    }

    /// The text, with U+FFFD for what is malformed, and whether anything is.
    pub fn decode(&self, bytes: &[u8]) -> (String, bool) {
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            let (pairs, odd) = bytes.as_chunks();
            // A byte that is left over is as malformed as half a surrogate pair.
            let units: Vec<_> = pairs.iter().map(|&pair| unit(pair)).chain(odd.iter().map(|_| 0xD800)).collect();
            String::from_utf16(&units).map_or_else(|_| (String::from_utf16_lossy(&units), true), |text| (text, false))
        };
        match self {
            Self::Utf8 => match String::from_utf8_lossy(bytes) {
                Cow::Borrowed(text) => (text.to_owned(), false),
                Cow::Owned(text) => (text, true),
            },
            Self::Utf16Le => utf16(u16::from_le_bytes),
            Self::Utf16Be => utf16(u16::from_be_bytes),
            Self::Legacy { name, decoders } => {
                let text = decoders.decode(name, bytes);
                let is_malformed = text.contains(char::REPLACEMENT_CHARACTER);
                (text, is_malformed)
            }
        }
    }

    /// Encodes an edit of the XML file `original`. A browser has no encoder but UTF-8's, so in a legacy encoding each
    /// character gets the bytes that it has in the original, or else a character reference.
    pub fn encode(&self, text: &str, original: &[u8]) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Legacy { .. } => {
                let (spellings, mut bytes) = (self.spellings(original), Vec::new());
                for run in text.as_bytes().chunk_by(|one, next| one.is_ascii() == next.is_ascii()) {
                    match spellings.get(run).filter(|_| !run.is_ascii()) {
                        Some(spelling) => bytes.extend(spelling),
                        None => String::from_utf8_lossy(run).chars().for_each(|letter| {
                            match spellings.get(letter.encode_utf8(&mut [0; 4]).as_bytes()) {
                                _ if letter.is_ascii() => bytes.push(letter as u8),
                                Some(spelling) => bytes.extend(spelling),
                                None => bytes.extend(format!("&#{};", u32::from(letter)).bytes()),
                            }
                        }),
                    }
                }
                bytes
            }
        }
    }

    /// The bytes of each character beyond ASCII, by its UTF-8. ISO-2022-JP spells a whole run, between two escapes.
    fn spellings(&self, mut rest: &[u8]) -> BTreeMap<Vec<u8>, Vec<u8>> {
        const BACK_TO_ASCII: &[u8] = b"\x1b(B";
        let has_escapes = self.name().eq_ignore_ascii_case("ISO-2022-JP");
        let mut spellings = BTreeMap::new();
        while let Some(start) = rest.iter().position(|&byte| !byte.is_ascii() || (has_escapes && byte == 0x1B)) {
            rest = &rest[start..];
            let run = || rest.windows(3).position(|end| end == BACK_TO_ASCII).map_or(rest.len(), |at| at + 3);
            let lengths = if has_escapes { run()..=run() } else { 1..=4 };
            let mut decoded = lengths.filter_map(|length| Some((self.decode(rest.get(..length)?), length)));
            let Some(((text, _), length)) = decoded.find(|((_, is_malformed), _)| !is_malformed) else { break };
            spellings.insert(text.into_bytes(), rest[..length].to_vec());
            rest = &rest[length..];
        }
        spellings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_in_a_legacy_encoding_has_the_bytes_that_its_encoder_writes() {
        let samples = [
            ("windows-1252", "café €"),
            ("KOI8-R", "очередь"),
            ("Shift_JIS", "注文 ｿ表ソ"),
            ("EUC-JP", "注文 キュー"),
            ("ISO-2022-JP", "注文 キュー"),
            ("gb18030", "订单 😀"),
            ("Big5", "訂單 功"),
            ("EUC-KR", "주문"),
        ];
        for (label, words) in samples {
            let encode =
                |text: &str| encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.to_vec();
            let text = format!("<?xml version='1.0' encoding='{label}'?><queue name='{words}'/>");
            let (original, edited) = (encode(&text), format!("{text}<topic name='{words}'/>"));
            let encoding = Encoding::of_xml(&original, &BuiltInDecoders);
            assert_eq!(encoding.encode(&edited, &original), encode(&edited), "{label}");
            assert_eq!(encoding.encode("aש", &original), b"a&#1513;", "{label}");
            assert_eq!(encoding.read(&original), Ok(text), "{label}");
        }
    }

    #[test]
    fn broken_utf16_is_refused_at_its_place() {
        for bytes in [&b"\xFF\xFEa\0\n\0b\0c"[..], b"\xFF\xFEa\0\n\0b\0\0\xDCc\0"] {
            let error = decode(bytes).unwrap_err();
            assert_eq!((error.line, error.column), (2, 2));
            assert_eq!(error.message, "this is not UTF-16LE text; save the file as UTF-8");
        }
    }
}
