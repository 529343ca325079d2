//! A model for WebLogic Deploy Tooling, which reads YAML 1.1: there, an unquoted `Off` is false.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::tree::{self, Item, Named};
use crate::domain::Model;
use crate::domain::catalog::weblogic::wdt_name;

pub(super) fn write(model: &Model) -> String {
    let mut sections = BTreeMap::new();
    for bean in tree::of(model) {
        put_bean(sections.entry(!bean.is_topology).or_insert_with(|| json!({})), &bean);
    }
    let mut text = "# The JMS part of a domain, as a model for WebLogic Deploy Tooling.\n".to_owned();
    if let Some(topology) = sections.get(&false) {
        entry(&mut text, 0, "topology", topology);
    }
    entry(&mut text, 0, "resources", sections.get(&true).unwrap_or(&json!({})));
    text
}

fn put_bean(holder: &mut Value, bean: &Named) {
    holder[bean.folder][&bean.name] = body(&bean.items);
}

fn body(items: &[Item]) -> Value {
    let mut body = Value::Object(Map::new());
    for item in items {
        match item {
            Item::Setting(setting) => body[wdt_name(setting.singular)] = delimited(&setting.value),
            Item::Group(name, items) => body[name] = self::body(items),
            Item::Bean(bean) => put_bean(&mut body, bean),
            Item::Descriptor(items) => body["JmsResource"] = self::body(items),
        }
    }
    body
}

/// WDT writes a list of names as one text with commas, which only names without one allow.
fn delimited(value: &Value) -> Value {
    let names = value.as_array().and_then(|names| {
        names.iter().map(|name| name.as_str().filter(|name| !name.contains(','))).collect::<Option<Vec<_>>>()
    });
    names.map_or_else(|| value.clone(), |names| names.join(",").into())
}

fn entry(text: &mut String, depth: usize, key: &str, value: &Value) {
    *text += &format!("{}{}:", "    ".repeat(depth), quoted(key));
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            text.push('\n');
            entries.iter().for_each(|(key, value)| entry(text, depth + 1, key, value));
        }
        _ => *text += &format!(" {}\n", inline(value)),
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        _ => value.to_string(),
    }
}

fn quoted(text: &str) -> String {
    const KEYWORDS: &[&str] = &["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_unprintable = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    if text.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_' | '.' | '/'))
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text))
    {
        text.to_owned()
    } else if text.contains(is_unprintable) {
        let is_special = |letter: char| is_unprintable(letter) || matches!(letter, '"' | '\\' | '!' | '#');
        let escaped = text
            .chars()
            .map(|letter| if is_special(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() });
        format!("\"{}\"", escaped.collect::<String>())
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}
