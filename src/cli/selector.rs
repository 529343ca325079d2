//! `jms-sandbox selector --jsonl`: answers one selector case for each line of standard input.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use jms_sandbox::{DeliveryMode, Selector, SelectorFields, Value, ValueType, file_kind};
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::BAD_INPUT;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Read one case a line from standard input, and print match, no-match or invalid for each.
    ///
    /// A case: {"selector": "n > 1", "headers": {"JMSPriority": 4}, "properties": {"n": {"type": "int", "value": 2}}}
    #[arg(long, required = true)]
    jsonl: bool,
}

pub(super) fn run(_: &Arguments) -> ExitCode {
    let mut out = io::stdout().lock();
    for (index, line) in io::stdin().lock().lines().enumerate() {
        let case = match line.map_err(|error| error.to_string()).and_then(|line| Case::parse(&line)) {
            Ok(Some(case)) => case,
            Ok(None) => continue,
            Err(problem) => {
                eprintln!("error: line {}: {problem}", index + 1);
                return ExitCode::from(BAD_INPUT);
            }
        };
        match writeln!(out, "{}", case.answer()) {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            Err(error) => {
                eprintln!("error: cannot write the answer: {error}");
                return ExitCode::FAILURE;
            }
        }
    }
    ExitCode::SUCCESS
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with selector, headers and properties")]
struct Case {
    /// Required, but may be null (SEL-1).
    #[serde(deserialize_with = "Option::deserialize")]
    selector: Option<String>,
    #[serde(default)]
    headers: CaseHeaders,
    #[serde(default)]
    properties: BTreeMap<String, CaseProperty>,
    #[serde(default, rename = "expect")]
    _expect: IgnoredAny,
}

impl Case {
    /// `None` for a blank line.
    fn parse(line: &str) -> Result<Option<Self>, String> {
        let line = line.trim_start_matches('\u{feff}');
        if line.trim().is_empty() {
            return Ok(None);
        }
        serde_json::from_str(line).map(Some).map_err(|error| {
            // A syntax error quotes nothing; the others may, so they are only for what is a case.
            match (serde_json::from_str::<Json>(line), file_kind(line)) {
                (Ok(json), _) if json.get("selector").is_some() => error.to_string(),
                (Ok(_), _) => {
                    "missing field `selector`: a case is an object with selector, headers and properties".into()
                }
                (Err(syntax), _) if line.trim_start().starts_with('{') => syntax.to_string(),
                (Err(syntax), kind) => format!("this seems to be {kind}, not JSON: {syntax}"),
            }
            // Each line is parsed alone, so the parser's own line number is always 1.
            .replace(" at line 1 column ", " at column ")
        })
    }

    fn answer(self) -> &'static str {
        let CaseHeaders { priority, timestamp_ms, delivery_mode, message_id, correlation_id, jms_type } = self.headers;
        let properties = self.properties.into_iter().filter_map(|(name, value)| Some((name, value.0?))).collect();
        let message =
            SelectorFields { priority, timestamp_ms, delivery_mode, message_id, correlation_id, jms_type, properties };
        match Selector::parse(&self.selector.unwrap_or_default()) {
            Ok(selector) if selector.matches(&message) => "match",
            Ok(_) => "no-match",
            Err(_) => "invalid",
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CaseHeaders {
    #[serde(rename = "JMSPriority", deserialize_with = "integer")]
    priority: Option<i32>,
    #[serde(rename = "JMSTimestamp", deserialize_with = "integer")]
    timestamp_ms: Option<i64>,
    #[serde(rename = "JMSDeliveryMode", deserialize_with = "delivery_mode")]
    delivery_mode: Option<DeliveryMode>,
    #[serde(rename = "JMSMessageID")]
    message_id: Option<String>,
    #[serde(rename = "JMSCorrelationID")]
    correlation_id: Option<String>,
    #[serde(rename = "JMSType")]
    jms_type: Option<String>,
}

/// A scalar as text, so that `5` and `"5"` read alike.
fn scalar_text(json: Json) -> Result<Option<String>, String> {
    match json {
        Json::Null => Ok(None),
        Json::String(text) => Ok(Some(text)),
        Json::Bool(_) | Json::Number(_) => Ok(Some(json.to_string())),
        Json::Array(_) | Json::Object(_) => Err("expected a string, a number, true or false".to_owned()),
    }
}

fn integer<'de, D: Deserializer<'de>, T: std::str::FromStr>(deserializer: D) -> Result<Option<T>, D::Error> {
    let text = scalar_text(Json::deserialize(deserializer)?).map_err(Error::custom)?;
    text.map(|text| text.trim().parse().map_err(|_| Error::custom(format!("\"{text}\" is not a valid integer"))))
        .transpose()
}

fn delivery_mode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<DeliveryMode>, D::Error> {
    let Some(text) = Option::<String>::deserialize(deserializer)? else { return Ok(None) };
    match text.trim().to_ascii_uppercase().as_str() {
        "PERSISTENT" => Ok(Some(DeliveryMode::Persistent)),
        "NON_PERSISTENT" | "NON-PERSISTENT" => Ok(Some(DeliveryMode::NonPersistent)),
        _ => Err(Error::unknown_variant(&text, &["PERSISTENT", "NON_PERSISTENT"])),
    }
}

#[derive(Deserialize)]
#[serde(try_from = "TypedJson")]
struct CaseProperty(Option<Value>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"a property such as {"type": "int", "value": 2}"#)]
struct TypedJson {
    r#type: String,
    value: Json,
}

impl TryFrom<TypedJson> for CaseProperty {
    type Error = String;

    fn try_from(property: TypedJson) -> Result<Self, String> {
        use ValueType::{Boolean, Byte, Double, Float, Int, Long, Short, String};
        let types = [Boolean, Byte, Short, Int, Long, Float, Double, String];
        let name = property.r#type.trim();
        let value_type =
            types.into_iter().find(|known| known.java_name().eq_ignore_ascii_case(name)).ok_or_else(|| {
                format!("unknown type \"{name}\", expected one of {}", types.map(ValueType::java_name).join(", "))
            })?;
        let Some(text) = scalar_text(property.value)? else { return Ok(Self(None)) };
        let text = if value_type == String { &text } else { text.trim() };
        if value_type == Boolean && !["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text)) {
            return Err(format!("\"{text}\" is not a valid boolean"));
        }
        Value::String(text.into()).convert(value_type).map(|value| Self(Some(value))).map_err(|error| error.message)
    }
}
