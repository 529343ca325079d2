//! Writes data as YAML or JSON that reads back as it was.

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::{FlowMap, FlowSeq, SingleQuoted};

/// Longer entries get a line for each key.
const FLOW_WIDTH: usize = 140;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YamlStyle {
    /// Indented by two. Below the second level, each short map or list is on one line.
    Compact,
    /// Indented by four, with a line for each key. A value other than a simple word is in single quotes.
    Roomy,
}

/// Whatever YAML 1.1 or 1.2 would take for something else is quoted.
pub fn to_yaml(value: &Value, style: YamlStyle) -> String {
    let indent = match style {
        YamlStyle::Compact => 2,
        YamlStyle::Roomy => 4,
    };
    let options =
        serde_saphyr::ser_options! { indent_step: indent, compact_list_indent: false, prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(&Styled { value, style, depth: 0 }, options)
        .expect("JSON values can be written as YAML")
}

pub fn to_json(value: &Value) -> String {
    escape_unprintable(&value.to_string())
}

/// JSON allows these raw in a string, but YAML, which also reads our JSON, does not.
pub fn escape_unprintable(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        match letter {
            '\u{7f}'..='\u{9f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                escaped += &format!("\\u{:04x}", u32::from(letter))
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

struct Styled<'a> {
    value: &'a Value,
    style: YamlStyle,
    depth: usize,
}

impl Styled<'_> {
    fn is_on_one_line(&self) -> bool {
        if self.style == YamlStyle::Roomy {
            return self.value.is_array() || self.value.as_object().is_some_and(|entries| entries.is_empty());
        }
        let is_scalar = |value: &Value| !value.is_array() && !value.is_object();
        let lists_maps = |value: &Value| value.as_array().is_some_and(|items| items.iter().any(Value::is_object));
        let flat = match self.value {
            Value::Array(items) => items.iter().all(is_scalar),
            Value::Object(entries) if self.depth == 2 => entries.values().all(is_scalar),
            Value::Object(entries) => !entries.values().any(lists_maps),
            _ => false,
        };
        self.depth >= 2 && flat && self.value.to_string().len() <= FLOW_WIDTH
    }
}

impl Serialize for Styled<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let child = |value| Styled { value, style: self.style, depth: self.depth + 1 };
        match self.value {
            Value::Array(items) if self.is_on_one_line() => {
                FlowSeq(items.iter().map(child).collect::<Vec<_>>()).serialize(serializer)
            }
            Value::Object(entries) if self.is_on_one_line() => FlowMap(entries).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(child)),
            Value::Object(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, child(value)))),
            Value::String(text) if self.style == YamlStyle::Roomy && takes_single_quotes(text) => {
                SingleQuoted(text).serialize(serializer)
            }
            scalar => scalar.serialize(serializer),
        }
    }
}

/// What needs an escape gets double quotes instead.
fn takes_single_quotes(text: &str) -> bool {
    const KEYWORDS: &[&str] = &["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let needs_escape = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    let is_simple = text.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_' | '.' | '/'))
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text));
    !is_simple && !text.contains(needs_escape)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::document::Node;

    #[test]
    fn each_style_has_its_layout() {
        let value = json!({ "a": { "b": { "c": "Off", "d": 1 }, "e": ["x", "y z"], "f": {}, "g": null } });
        let compact = "a:\n  b: {c: \"Off\", d: 1}\n  e: [x, y z]\n  f: {}\n  g: null\n";
        assert_eq!(to_yaml(&value, YamlStyle::Compact), compact);
        let roomy = "a:\n    b:\n        c: 'Off'\n        d: 1\n    e: [x, 'y z']\n    f: {}\n    g: null\n";
        assert_eq!(to_yaml(&value, YamlStyle::Roomy), roomy);
    }

    #[test]
    fn any_text_reads_back_as_a_key_and_as_a_value() {
        let long = "x".repeat(1100);
        for text in ["", "No", "1:2", "007", "!a", "a #b", "it's", "<<", "a\n'b", "\u{85}", "\u{2028}", "é", &long] {
            let value = json!({ "a": { text: { text: text, "list": [text] } } });
            for written in [to_yaml(&value, YamlStyle::Compact), to_yaml(&value, YamlStyle::Roomy), to_json(&value)] {
                assert_eq!(
                    Node::parse_with_long_keys(&written, crate::document::TextOrigin::WHOLE_FILE)
                        .unwrap()
                        .typed()
                        .unwrap(),
                    value,
                    "{written}"
                );
            }
        }
    }
}
