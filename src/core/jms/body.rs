//! What can be said of any body: its kind, its size on the wire and a short preview.

mod padding;

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use padding::MAX_PADDED_BYTES;
pub(super) use padding::Padded;

use super::{Body, Properties, Value, wire};

/// The level that `java.util.zip.Deflater` uses by default.
const DEFLATE_LEVEL: u8 = 6;

/// The six message interfaces (MSG-1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(suffix = "Message")]
pub enum BodyKind {
    /// A plain Message.
    #[default]
    #[strum(to_string = "")]
    None,
    Text,
    Bytes,
    Map,
    Stream,
    Object,
}

impl BodyKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn empty_body(self) -> Body {
        match self {
            Self::None => Body::None,
            Self::Text | Self::Object => Body::Null(self),
            Self::Bytes => Body::Bytes([].into()),
            Self::Map => Body::Map(Properties::default()),
            Self::Stream => Body::Stream(Vec::new()),
        }
    }
}

impl Body {
    pub fn kind(&self) -> BodyKind {
        match self {
            Self::None => BodyKind::None,
            Self::Null(kind) => *kind,
            Self::Text(_) => BodyKind::Text,
            Self::Bytes(_) => BodyKind::Bytes,
            Self::Map(_) => BodyKind::Map,
            Self::Stream(_) => BodyKind::Stream,
            Self::Object(_) | Self::Parts(_) => BodyKind::Object,
            Self::Padded(padded) => padded.kind,
        }
    }

    pub fn kind_name(&self) -> &'static str {
        self.kind().name()
    }

    /// The bytes that a producer compresses (PROD-9). WebLogic's framing is not published, so there is none: the
    /// length is `size_bytes()`. Of a unit-of-work, whose padded parts could fill any memory, it is only the first 10 MB or so.
    pub fn serialized(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.size_bytes().min(MAX_PADDED_BYTES));
        self.write_bytes(&mut out);
        out
    }

    pub fn deflated_size(&self) -> usize {
        let sample = self.serialized();
        let deflated = miniz_oxide::deflate::compress_to_vec(&sample, DEFLATE_LEVEL).len();
        if sample.is_empty() {
            return deflated;
        }
        (deflated as u64 * self.size_bytes() as u64 / sample.len() as u64) as usize
    }

    /// One line of at most `max_chars` characters, ending in an ellipsis if it was cut.
    pub fn preview(&self, max_chars: usize) -> String {
        let mut line = PreviewLine { text: String::new(), room: max_chars.min(MAX_PADDED_BYTES) };
        if self.describe(&mut line).is_err() && line.text.pop().is_some() {
            line.text.push('…');
        }
        line.text
    }

    fn write_bytes(&self, out: &mut Vec<u8>) {
        match self {
            Self::None | Self::Null(_) => {}
            Self::Text(text) | Self::Object(text) => out.extend_from_slice(text.as_bytes()),
            Self::Bytes(bytes) => out.extend_from_slice(bytes),
            Self::Map(entries) => write_entries(entries, out),
            Self::Stream(values) => values.iter().for_each(|value| write_value(value, out)),
            Self::Padded(padded) => padded.written_out().write_bytes(out),
            Self::Parts(parts) => {
                for content in parts.iter().map(|part| &part.content) {
                    if out.len() >= MAX_PADDED_BYTES {
                        break;
                    }
                    content.body.write_bytes(out);
                    write_entries(&content.properties, out);
                    out.extend(content.correlation_id.iter().chain(&content.jms_type).flat_map(|text| text.bytes()));
                }
            }
        }
    }

    fn describe(&self, line: &mut PreviewLine) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::None => Ok(()),
            Self::Null(_) => line.write_str("null"),
            Self::Text(text) | Self::Object(text) => line.write_str(text),
            Self::Bytes(bytes) => write!(line, "{}", Value::Bytes(bytes.clone())),
            Self::Map(entries) => entries
                .iter()
                .enumerate()
                .try_for_each(|(i, (name, value))| write!(line, "{}{name}={value}", separator(i))),
            Self::Stream(values) => {
                values.iter().enumerate().try_for_each(|(i, value)| write!(line, "{}{value}", separator(i)))
            }
            Self::Padded(padded) => padded.beginning(line.room).describe(line),
            Self::Parts(parts) => {
                write!(line, "{} part{}: ", parts.len(), if parts.len() == 1 { "" } else { "s" })?;
                parts.iter().enumerate().try_for_each(|(i, part)| {
                    line.write_str(separator(i))?;
                    part.content.body.describe(line)
                })
            }
        }
    }
}

fn write_entries(entries: &Properties, out: &mut Vec<u8>) {
    for (name, value) in entries.iter() {
        out.extend_from_slice(name.as_bytes());
        write_value(value, out);
    }
}

fn write_value(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::String(text) => out.extend_from_slice(text.as_bytes()),
        Value::Null => {}
        Value::Char(c) => out.extend((*c as u16).to_be_bytes()),
        _ => wire::write(value, out).expect("only text can be too large to write"),
    }
}

/// Fails once it is full, so that previewing a huge body stops early.
struct PreviewLine {
    text: String,
    room: usize,
}

impl Write for PreviewLine {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for c in text.chars() {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.text.push(if c.is_control() { ' ' } else { c });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prod_09_the_serialized_body_is_really_deflated() {
        let stream = Body::Stream(vec![Value::Short(258), Value::String("é".into()), Value::Char('a')]);
        assert_eq!(stream.serialized(), [1, 2, 0xc3, 0xa9, 0, 97]);
        assert_eq!(stream.size_bytes(), 6);
        assert!(Body::Text("order ".repeat(1000).into()).deflated_size() < 100);
        assert!(Body::Bytes((0..=255).collect()).deflated_size() > 256, "bytes that never repeat grow");
    }

    #[test]
    fn a_preview_is_one_short_line() {
        let text = Body::Text("grün\nblau".into());
        assert_eq!([text.preview(9), text.preview(4), text.preview(0)], ["grün blau", "grü…", ""]);
        assert_eq!(Body::Bytes([0, 171].into()).preview(20), "00 ab");
        assert_eq!(Body::Stream(vec![Value::Int(1), Value::Double(2.0)]).preview(20), "1, 2.0");
    }
}
