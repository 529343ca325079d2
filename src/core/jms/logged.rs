//! The headers and properties that a logging format picks from a message (EXP-1, LIFE-6).

use super::{Message, Value};

const HEADERS: [&str; 8] = [
    "JMSCorrelationID",
    "JMSDeliveryMode",
    "JMSDeliveryTime",
    "JMSExpiration",
    "JMSPriority",
    "JMSRedelivered",
    "JMSTimestamp",
    "JMSType",
];

pub struct LoggedField<'a> {
    pub name: &'a str,
    pub text: String,
    /// None for a header.
    pub property: Option<&'a Value>,
}

impl Message {
    /// In the format's order, without those that the message lacks.
    pub fn logged_fields<'a>(&'a self, format: &'a [String]) -> Vec<LoggedField<'a>> {
        let content = &self.content;
        let names = format.iter().flat_map(|field| match field.to_ascii_lowercase().as_str() {
            "%header%" => HEADERS.to_vec(),
            "%properties%" => content.properties.iter().map(|(name, _)| &**name).collect(),
            _ => vec![field.as_str()],
        });
        let field = |name: &'a str| {
            let mut property = None;
            let text = match name {
                "JMSCorrelationID" => content.correlation_id.as_deref()?.to_owned(),
                "JMSType" => content.jms_type.as_deref()?.to_owned(),
                "JMSDeliveryMode" => if self.is_persistent() { "PERSISTENT" } else { "NON_PERSISTENT" }.to_owned(),
                "JMSDeliveryTime" => self.delivery_time_ms.to_string(),
                "JMSExpiration" => self.expiration_ms.to_string(),
                "JMSPriority" => self.priority.to_string(),
                "JMSRedelivered" => (self.delivery_count > 0).to_string(),
                "JMSTimestamp" => self.timestamp_ms.to_string(),
                _ => property.insert(content.properties.get(name)?).to_string(),
            };
            Some(LoggedField { name, text, property })
        };
        names.filter_map(field).collect()
    }
}
