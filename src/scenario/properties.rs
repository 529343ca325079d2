//! Message properties as a scenario writes them: the value's type is the JMS type.

use std::rc::Rc;

use serde_json::Value as Json;

use crate::jms::{Value, check_property_name};

/// A property's name, and the values that it takes in turn: at least one.
pub(crate) type Property = (Rc<str>, Vec<Value>);

/// A property whose value is null is left out.
pub(crate) fn read(properties: &Json) -> Result<Vec<Property>, String> {
    match properties {
        Json::Null => Ok(Vec::new()),
        Json::Object(entries) => {
            entries.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| read_one(name, value)).collect()
        }
        _ => Err("properties must be a map of names to values".to_owned()),
    }
}

pub(super) fn read_one(name: &str, written: &Json) -> Result<Property, String> {
    check_property_name(name).map_err(|error| format!("{} ({})", error.message, error.rule))?;
    let values = match written {
        Json::Array(items) if items.is_empty() => Err("a list needs at least one value".to_owned()),
        Json::Array(items) => items.iter().map(value).collect(),
        single => value(single).map(|value| vec![value]),
    };
    values.map(|values| (name.into(), values)).map_err(|problem| format!("property {name}: {problem}"))
}

fn value(written: &Json) -> Result<Value, String> {
    match written {
        Json::Bool(flag) => Ok(Value::Boolean(*flag)),
        Json::String(text) => Ok(Value::String(text.as_str().into())),
        Json::Number(number) if number.is_f64() => of_type("double", written),
        Json::Number(_) => of_type("int", written).or_else(|_| of_type("long", written)),
        Json::Object(entries) => {
            let field =
                |key: &str| entries.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value);
            match (field("type").and_then(Json::as_str), field("value"), entries.len()) {
                (Some(name), Some(value), 2) => of_type(&name.trim().to_ascii_lowercase(), value),
                _ => Err("a map must have just a type and a value, as in {type: short, value: 5}".to_owned()),
            }
        }
        Json::Null | Json::Array(_) => Err("a list may hold booleans, numbers, text and {type, value} maps".to_owned()),
    }
}

fn of_type(name: &str, written: &Json) -> Result<Value, String> {
    let text = match written {
        Json::String(text) => text.clone(),
        Json::Bool(_) | Json::Number(_) => written.to_string(),
        _ => return Err(format!("the value of a {name} must be one boolean, number or text")),
    };
    let word = text.trim();
    let value = match name {
        "boolean" => word.to_ascii_lowercase().parse().ok().map(Value::Boolean),
        "byte" => word.parse().ok().map(Value::Byte),
        "short" => word.parse().ok().map(Value::Short),
        "int" | "integer" => word.parse().ok().map(Value::Int),
        "long" => word.parse().ok().map(Value::Long),
        // Infinity must be asked for by name, not reached by overflow.
        "float" => word.parse().ok().filter(|float: &f32| float.is_finite() || written.is_string()).map(Value::Float),
        "double" => word.parse().ok().map(Value::Double),
        "string" => Some(Value::String(text.as_str().into())),
        _ => {
            return Err(format!(
                "the type must be boolean, byte, short, int, long, float, double or string, not {name} (MSG-4)"
            ));
        }
    };
    value.ok_or_else(|| format!("{written} does not fit the type {name}"))
}
