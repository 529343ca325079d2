//! A body that is filled up to a size. Only the length of the filler is kept, in memory and in the stores.

use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize};

use crate::jms::{Body, BodyKind, Properties, Value};

/// Repeated for as long as needed. Stored bodies stand for this text, so it never changes.
const FILLER: &str = " Order 4711: two crates of green tea, one of oolong, to be delivered before noon.";
/// The one entry of a MapMessage that is made from a text.
const MAP_KEY: &str = "text";
pub(super) const MAX_PADDED_BYTES: usize = 10_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Padded {
    pub kind: BodyKind,
    pub text: Rc<str>,
    #[serde(deserialize_with = "bounded")]
    pub filler_bytes: u32,
}

/// A backup may come from anywhere, and reading a body by hand writes its filler out.
fn bounded<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let bytes = Some(u32::deserialize(deserializer)?).filter(|&bytes| bytes as usize <= MAX_PADDED_BYTES);
    bytes.ok_or_else(|| serde::de::Error::custom("the filler of a body is too long"))
}

impl BodyKind {
    fn overhead_bytes(self) -> usize {
        if self == Self::Map { MAP_KEY.len() } else { 0 }
    }

    /// A body that holds just this text.
    pub fn holding(self, text: String) -> Body {
        match self {
            Self::None => Body::None,
            Self::Text => Body::Text(text.into()),
            Self::Bytes => Body::Bytes(text.into_bytes().into()),
            Self::Map => {
                let mut entries = Properties::default();
                entries.set(MAP_KEY, Value::String(text.into()));
                Body::Map(entries)
            }
            Self::Stream => Body::Stream(vec![Value::String(text.into())]),
            Self::Object => Body::Object(text.into()),
        }
    }

    /// The same, cut or filled to a size.
    pub fn sized(self, mut text: String, bytes: usize) -> Body {
        let room = bytes.min(MAX_PADDED_BYTES).saturating_sub(self.overhead_bytes());
        while text.len() > room {
            text.pop();
        }
        if text.len() == room || self == Self::None {
            return self.holding(text);
        }
        Body::Padded(Padded { kind: self, filler_bytes: (room - text.len()) as u32, text: text.into() })
    }
}

impl Body {
    /// Whether one compressed size serves for both. Much filler makes bodies alike, and slow to compress one by one.
    pub fn deflates_like(&self, other: &Self) -> bool {
        const MUCH_FILLER_BYTES: u32 = 10_000;
        let shape = |padded: &Padded| (padded.kind, padded.filler_bytes, padded.text.len());
        match (self, other) {
            (Self::Padded(one), Self::Padded(two)) if one.filler_bytes > MUCH_FILLER_BYTES => shape(one) == shape(two),
            _ => self == other,
        }
    }
}

impl Padded {
    pub fn size_bytes(&self) -> usize {
        self.kind.overhead_bytes() + self.text.len() + self.filler_bytes as usize
    }

    /// The filler is the first text so many times, and then the second.
    pub fn filler(&self) -> (&'static str, usize, &'static str) {
        let bytes = self.filler_bytes as usize;
        (FILLER, bytes / FILLER.len(), &FILLER[..bytes % FILLER.len()])
    }

    /// The body as an application reads it.
    pub fn written_out(&self) -> Body {
        let (unit, times, rest) = self.filler();
        self.kind.holding([&self.text, unit.repeat(times).as_str(), rest].concat())
    }

    /// Enough of that to show this many characters, and that there are more.
    pub fn beginning(&self, chars: usize) -> Body {
        let filler_bytes = (self.filler_bytes as usize).min(chars.saturating_add(1)) as u32;
        Self { filler_bytes, ..self.clone() }.written_out()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jms::{ClientMessage, Content, Message};

    #[test]
    fn a_padded_body_is_like_the_one_that_it_stands_for() {
        for kind in [BodyKind::Text, BodyKind::Bytes, BodyKind::Map, BodyKind::Stream, BodyKind::Object] {
            for bytes in [12, 88, 5000] {
                let body = kind.sized("order 1".into(), bytes);
                let Body::Padded(padded) = &body else { panic!("{body:?}") };
                let whole = padded.written_out();
                assert_eq!([body.size_bytes(), whole.size_bytes()], [bytes; 2]);
                assert_eq!((body.kind(), body.preview(40)), (kind, whole.preview(40)));
                assert_eq!(body.deflated_size(), whole.deflated_size());
            }
        }
    }

    #[test]
    fn an_application_reads_the_filler_and_a_store_keeps_only_its_length() {
        let body = BodyKind::Text.sized("order 1".into(), 1_000_000);
        let stored = r#"{"type":"padded","value":{"kind":"text","text":"order 1","fillerBytes":999993}}"#;
        assert_eq!(serde_json::to_string(&body).unwrap(), stored);
        assert_eq!(serde_json::from_str::<Body>(stored).unwrap(), body);
        assert!(serde_json::from_str::<Body>(&stored.replace("999993", "4000000000")).is_err());

        let message = Message { content: Rc::new(Content { body, ..Content::default() }), ..Message::default() };
        let read = format!("{:?}", ClientMessage::received(message, "q".into()).content().body);
        assert!(read.len() > 1_000_000 && read.contains("order 1 Order 4711: two") && read.contains("noon. Order"));
    }
}
