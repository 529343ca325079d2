//! How values that JSON cannot hold are written in a store record. Saved workspaces depend on these forms.

/// Numbers as text, since JSON has no NaN or infinity and JavaScript rounds integers beyond 2^53.
pub(super) mod number {
    use std::fmt::{Debug, Display};
    use std::str::FromStr;

    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<T: Debug, S: Serializer>(number: &T, serializer: S) -> Result<S::Ok, S::Error> {
        // Unlike Display, Debug uses an exponent for very large and very small floats.
        serializer.collect_str(&format_args!("{number:?}"))
    }

    pub fn deserialize<'de, T: FromStr<Err: Display>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(Error::custom)
    }
}

/// Bytes as Base64.
pub(super) mod bytes {
    use std::rc::Rc;

    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rc<[u8]>, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Rc::from).map_err(Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use crate::jms::{Body, Content, Message, Value};

    #[test]
    fn values_keep_their_stored_form() {
        for (value, json) in [
            (Value::Int(-7), r#"{"type":"int","value":-7}"#),
            (Value::Long(i64::MAX), r#"{"type":"long","value":"9223372036854775807"}"#),
            (Value::Float(0.1), r#"{"type":"float","value":"0.1"}"#),
            (Value::Float(f32::NEG_INFINITY), r#"{"type":"float","value":"-inf"}"#),
            (Value::Double(f64::NAN), r#"{"type":"double","value":"NaN"}"#),
            (Value::Double(-0.0), r#"{"type":"double","value":"-0.0"}"#),
            (Value::Double(1e300), r#"{"type":"double","value":"1e300"}"#),
            (Value::Bytes([0, 255, 16].into()), r#"{"type":"bytes","value":"AP8Q"}"#),
        ] {
            assert_eq!(serde_json::to_string(&value).unwrap(), json);
            // Compared as text because NaN differs from itself and -0.0 equals 0.0.
            assert_eq!(format!("{:?}", serde_json::from_str::<Value>(json).unwrap()), format!("{value:?}"));
        }
    }

    #[test]
    fn a_message_survives_json() {
        let holding = |body| Message {
            expiration_ms: u64::MAX,
            content: Rc::new(Content { body, user_id: Some("ann".into()), ..Content::default() }),
            ..Message::default()
        };
        let message = holding(Body::Parts(vec![holding(Body::Bytes([1, 2].into())), holding(Body::None)]));
        assert_eq!(serde_json::from_str::<Message>(&serde_json::to_string(&message).unwrap()).unwrap(), message);
    }
}
