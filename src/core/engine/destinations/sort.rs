//! Destination keys (SORT-1 to SORT-3), compiled to bytes that compare in delivery order.

use std::rc::Rc;

use crate::domain::SortKey;
use crate::jms::{Message, Value};

pub(super) type Rank = Option<Rc<Vec<u8>>>;

enum SortField {
    Missing,
    Whole(i64),
    Real(f64),
    Text(Rc<str>),
}

#[inline]
pub(super) fn rank(keys: &[SortKey], arrival: u64, message: &Message) -> Rank {
    (!keys.is_empty()).then(|| Rc::new(encode(keys, arrival, message)))
}

fn encode(keys: &[SortKey], arrival: u64, message: &Message) -> Vec<u8> {
    const SIGN: u64 = 1 << 63;
    let mut bytes = Vec::with_capacity(9 * keys.len());
    for key in keys {
        let start = bytes.len();
        let field = field(key, arrival, message);
        bytes.push(u8::from(!matches!(field, SortField::Missing)));
        match field {
            SortField::Missing => {}
            SortField::Whole(number) => bytes.extend((number as u64 ^ SIGN).to_be_bytes()),
            SortField::Real(number) if number.is_sign_negative() => bytes.extend((!number.to_bits()).to_be_bytes()),
            SortField::Real(number) => bytes.extend((number.to_bits() ^ SIGN).to_be_bytes()),
            // UTF-8 has no byte 255, so adding one frees 0 to end the text.
            SortField::Text(text) => bytes.extend(text.bytes().map(|byte| byte + 1).chain([0])),
        }
        if key.descending {
            bytes[start..].iter_mut().for_each(|byte| *byte = !*byte);
        }
    }
    bytes
}

fn field(key: &SortKey, arrival: u64, message: &Message) -> SortField {
    let content = &message.content;
    let text = |header: &Option<Rc<str>>| header.clone().map_or(SortField::Missing, SortField::Text);
    match key.property.as_str() {
        // Forwarded messages keep their id but sort by arrival, which is id order for all others.
        "JMSMessageID" => SortField::Whole(arrival as i64),
        "JMSTimestamp" => SortField::Whole(message.timestamp_ms as i64),
        "JMSPriority" => SortField::Whole(message.priority.into()),
        "JMSExpiration" => SortField::Whole(message.expiration_ms as i64),
        "JMSDeliveryTime" => SortField::Whole(message.delivery_time_ms as i64),
        "JMSRedelivered" => SortField::Whole((message.delivery_count > 0).into()),
        "JMS_BEA_Size" => SortField::Whole(message.size_bytes.into()),
        "JMSCorrelationID" => text(&content.correlation_id),
        "JMSType" => text(&content.jms_type),
        "JMS_BEA_UnitOfOrder" => text(&content.unit_of_order),
        name => {
            content.properties.get(name).and_then(|value| property(value, &key.key_type)).unwrap_or(SortField::Missing)
        }
    }
}

/// Choice: a value that cannot be read as the key's type counts as missing.
fn property(value: &Value, key_type: &str) -> Option<SortField> {
    let text = value.to_string();
    Some(match key_type {
        "String" => SortField::Text(text.into()),
        "Boolean" => SortField::Whole(text.eq_ignore_ascii_case("true").into()),
        "Float" | "Double" => SortField::Real(text.parse().ok()?),
        _ => SortField::Whole(text.parse().ok()?),
    })
}
