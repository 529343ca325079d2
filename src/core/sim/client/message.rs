//! The messages that a simulated producer makes.

use std::rc::Rc;

use crate::domain::Attributes;
use crate::domain::catalog::client as attr;
use crate::engine::work;
use crate::jms::{Body, BodyKind, Content, Properties, Value};
use crate::scenario::properties::{self, Property};

const NUMBER: &str = "{n}";
/// Property lists that repeat within this many sends share their contents.
const LONGEST_CYCLE: u64 = 4096;

#[derive(Default)]
pub(super) struct MessageTemplate {
    producer: Rc<str>,
    kind: BodyKind,
    text: String,
    body_bytes: Option<usize>,
    /// Set when the body is the same in every message.
    body: Option<Body>,
    properties: Vec<Property>,
    correlation_id: Option<String>,
    jms_type: Option<Rc<str>>,
    reply_to: Option<Rc<str>>,
    unit_of_work_size: Option<u64>,
    /// All contents in turn, unless they never repeat.
    cycle: Vec<Rc<Content>>,
}

impl MessageTemplate {
    pub fn new(producer: &Rc<str>, attributes: &Attributes, reply_to: Option<Rc<str>>) -> Self {
        let written = attributes.get(&attr::PROPERTIES).map(properties::read);
        let mut template = Self {
            producer: producer.clone(),
            kind: match attributes.text(&attr::BODY_TYPE) {
                Some("Bytes") => BodyKind::Bytes,
                Some("Map") => BodyKind::Map,
                Some("Stream") => BodyKind::Stream,
                Some("Object") => BodyKind::Object,
                Some("None") => BodyKind::None,
                _ => BodyKind::Text,
            },
            text: attributes.text(&attr::BODY).map_or_else(|| format!("Hello from {producer}"), str::to_owned),
            body_bytes: attributes.limit(&attr::BODY_BYTES).map(|bytes| bytes as usize),
            // Bad properties are a finding, so a domain that runs has none.
            properties: written.and_then(Result::ok).unwrap_or_default(),
            correlation_id: attributes.text(&attr::CORRELATION_ID).map(str::to_owned),
            jms_type: attributes.text(&attr::JMS_TYPE).map(Into::into),
            reply_to,
            unit_of_work_size: attributes.limit(&attr::UNIT_OF_WORK_SIZE),
            ..Self::default()
        };
        if !template.text.contains(NUMBER) {
            template.body = Some(template.make_body(0));
        }
        let values = || template.properties.iter().map(|(_, values)| values);
        let numbered = template.body.is_none()
            || template.unit_of_work_size.is_some()
            || template.correlation_id.as_ref().is_some_and(|id| id.contains(NUMBER))
            || values().flatten().any(|value| matches!(value, Value::String(text) if text.contains(NUMBER)));
        let period = (1..=LONGEST_CYCLE).find(|period| values().all(|values| period % values.len() as u64 == 0));
        template.cycle = (1..=period.filter(|_| !numbered).unwrap_or(0)).map(|number| template.make(number)).collect();
        template
    }

    /// The content of the send with this number, counted from 1.
    pub fn content(&self, number: u64) -> Rc<Content> {
        match self.cycle.len() as u64 {
            0 => self.make(number),
            1 => self.cycle[0].clone(),
            period => self.cycle[((number - 1) % period) as usize].clone(),
        }
    }

    fn make(&self, number: u64) -> Rc<Content> {
        let mut properties = Properties::default();
        for (name, values) in &self.properties {
            let value = match &values[((number - 1) % values.len() as u64) as usize] {
                Value::String(text) if text.contains(NUMBER) => Value::String(numbered(text, number).into()),
                value => value.clone(),
            };
            properties.set(name.clone(), value);
        }
        if let Some(size) = self.unit_of_work_size {
            let (unit, part) = ((number - 1) / size + 1, (number - 1) % size + 1);
            properties.set(work::NAME, Value::String(format!("{}-{unit}", self.producer).into()));
            properties.set(work::SEQUENCE_NUMBER, Value::Int(part as i32));
            if part == size {
                properties.set(work::IS_END, Value::Boolean(true));
            }
        }
        Rc::new(Content {
            body: self.body.clone().unwrap_or_else(|| self.make_body(number)),
            properties,
            correlation_id: self.correlation_id.as_ref().map(|id| numbered(id, number).into()),
            reply_to: self.reply_to.clone(),
            jms_type: self.jms_type.clone(),
            ..Content::default()
        })
    }

    fn make_body(&self, number: u64) -> Body {
        let text = numbered(&self.text, number);
        match self.body_bytes {
            Some(bytes) => self.kind.sized(text, bytes),
            None => self.kind.holding(text),
        }
    }
}

fn numbered(text: &str, number: u64) -> String {
    text.replace(NUMBER, &number.to_string())
}
