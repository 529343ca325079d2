//! Message properties as a scenario writes them: the value's type is the JMS type.

use std::rc::Rc;

use serde_json::Value as Json;

use crate::jms::{JmsError, Value, ValueType, check_property_name};

/// A property's name, and the values that it takes in turn: at least one.
pub type Property = (Rc<str>, Vec<Value>);

const TYPES: [ValueType; 8] = {
    use ValueType as T;
    [T::Boolean, T::Byte, T::Short, T::Int, T::Long, T::Float, T::Double, T::String]
};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PropertyError {
    #[error("properties must be a map of names to values")]
    NotAMap,
    #[error("{} ({})", .0.message, .0.rule)]
    Name(JmsError),
    #[error("property {name}: {problem}")]
    Value { name: String, problem: PropertyValueError },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PropertyValueError {
    #[error("a list needs at least one value")]
    EmptyList,
    #[error("a list may hold booleans, numbers, text and {{type, value}} maps")]
    ListItem,
    #[error("a map must have just a type and a value, as in {{type: short, value: 5}}")]
    MapKeys,
    #[error("the type must be one of {types}, not {0} (MSG-4)", types = TYPES.map(ValueType::java_name).join(", "))]
    UnknownType(String),
    #[error("the value of a {0} must be one boolean, number or text")]
    NotScalar(String),
    #[error("{written} does not fit the type {type_name}")]
    DoesNotFit { written: String, type_name: String },
}

/// A property whose value is null is left out.
pub fn read(properties: &Json) -> Result<Vec<Property>, PropertyError> {
    match properties {
        Json::Null => Ok(Vec::new()),
        Json::Object(entries) => {
            entries.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| read_one(name, value)).collect()
        }
        _ => Err(PropertyError::NotAMap),
    }
}

pub(super) fn read_one(name: &str, written: &Json) -> Result<Property, PropertyError> {
    check_property_name(name).map_err(PropertyError::Name)?;
    let values = match written {
        Json::Array(items) if items.is_empty() => Err(PropertyValueError::EmptyList),
        Json::Array(items) => items.iter().map(value).collect(),
        single => value(single).map(|value| vec![value]),
    };
    values
        .map(|values| (name.into(), values))
        .map_err(|problem| PropertyError::Value { name: name.to_owned(), problem })
}

fn value(written: &Json) -> Result<Value, PropertyValueError> {
    match written {
        Json::Bool(flag) => Ok(Value::Boolean(*flag)),
        Json::String(text) => Ok(Value::String(text.as_str().into())),
        Json::Number(number) if number.is_f64() => of_type("double", written),
        Json::Number(_) => of_type("int", written).or_else(|_| of_type("long", written)),
        Json::Object(entries) => {
            let field =
                |key: &str| entries.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value);
            match (field("type").and_then(Json::as_str), field("value"), entries.len()) {
                (Some(name), Some(value), 2) => of_type(name, value),
                _ => Err(PropertyValueError::MapKeys),
            }
        }
        Json::Null | Json::Array(_) => Err(PropertyValueError::ListItem),
    }
}

fn of_type(name: &str, written: &Json) -> Result<Value, PropertyValueError> {
    let wanted = TYPES.into_iter().find(|known| known.java_name().eq_ignore_ascii_case(name.trim()));
    let wanted = wanted.ok_or_else(|| PropertyValueError::UnknownType(name.to_owned()))?;
    let text = match written {
        Json::String(text) => text.clone(),
        Json::Bool(_) | Json::Number(_) => written.to_string(),
        _ => return Err(PropertyValueError::NotScalar(name.to_owned())),
    };
    let word = text.trim();
    let value = match wanted {
        ValueType::String => Some(Value::String(text.as_str().into())),
        // JMS would read any other word as false (MSG-5), which would hide a typing error.
        ValueType::Boolean => word.to_ascii_lowercase().parse().ok().map(Value::Boolean),
        _ => Value::String(word.strip_suffix(".0").unwrap_or(word).into()).convert(wanted).ok(),
    };
    value.ok_or_else(|| PropertyValueError::DoesNotFit { written: written.to_string(), type_name: name.to_owned() })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn values(written: Json) -> Result<Vec<Value>, PropertyError> {
        read(&json!({ "p": written })).map(|mut properties| properties.remove(0).1)
    }

    #[test]
    fn msg_04_the_written_type_is_the_jms_type() {
        let written = json!([true, 2147483647, 2147483648_i64, 25.5, 1.0, "25.5", { "type": "Short", "value": "5.0" }]);
        let wanted = [
            Value::Boolean(true),
            Value::Int(i32::MAX),
            Value::Long(1 << 31),
            Value::Double(25.5),
            Value::Double(1.0),
            Value::String("25.5".into()),
            Value::Short(5),
        ];
        assert_eq!(values(written).unwrap(), wanted);
    }

    #[test]
    fn msg_04_bad_names_and_values_are_refused() {
        for name in ["", "order-id", "1st", "and"] {
            assert!(read(&json!({ name: 1 })).unwrap_err().to_string().contains("MSG-4"), "{name}");
        }
        for (written, cause) in [
            (json!({ "type": "byte", "value": 128 }), "does not fit the type byte"),
            (json!({ "type": "boolean", "value": "ture" }), "does not fit"),
            (json!({ "type": "char", "value": "c" }), "the type must be"),
            (json!({ "value": 1 }), "a type and a value"),
            (json!(u64::MAX), "does not fit the type long"),
            (json!([]), "at least one value"),
            (json!([[1]]), "a list may hold"),
        ] {
            assert!(values(written).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
