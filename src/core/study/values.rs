//! An attribute's values, in words and as suggestions.

use serde_json::Value;

use crate::domain::catalog::{INT, LONG};
use crate::domain::{Attribute, Type};

/// A value as it heads its side.
pub fn worded(value: &Value) -> String {
    match value {
        Value::Null => "not set".to_owned(),
        Value::Bool(on) => if *on { "on" } else { "off" }.to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().any(Value::is_object) => format!("a curve of {} points", items.len()),
        Value::Array(items) => items.iter().map(worded).collect::<Vec<_>>().join(", "),
        _ if matches!(value.as_i64(), Some(INT | LONG)) => "no limit".to_owned(),
        _ => value.to_string(),
    }
}

/// Values worth holding against `current`: the other choices or, for a number, its neighbours and the default.
pub fn alternatives(attribute: &Attribute, current: &Value) -> Vec<Value> {
    let number = current.as_i64().or_else(|| current.as_str()?.parse().ok());
    let mut candidates: Vec<Value> = match (attribute.ty, number) {
        (Type::Flag, _) => vec![true.into(), false.into()],
        (Type::Choice(allowed), _) => allowed.iter().map(|&choice| choice.into()).collect(),
        (Type::Number { .. } | Type::Delay { .. } | Type::Durations | Type::Rate, Some(number @ 1..INT)) => {
            [number / 2, number * 2, number * 10].map(Value::from).to_vec()
        }
        (Type::Number { unit: "ms", .. } | Type::Delay { .. } | Type::Durations, _) => {
            [100, 1000, 5000].map(Value::from).to_vec()
        }
        (Type::Number { .. } | Type::Rate, _) => [1, 10, 100].map(Value::from).to_vec(),
        (Type::Decimal { .. }, _) => [0.0, 0.1, 0.5, 1.0, 2.0].map(Value::from).to_vec(),
        _ => Vec::new(),
    };
    candidates.extend(attribute.default_value().or((!attribute.required).then_some(Value::Null)));
    let normal = |value: &Value| if value.is_null() { Some(Value::Null) } else { attribute.normalize(value).ok() };
    let mut values = vec![normal(current).unwrap_or_default()];
    for value in candidates.iter().filter_map(normal) {
        if !values.contains(&value) {
            values.push(value);
        }
    }
    values.split_off(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Kind;

    #[test]
    fn every_attribute_offers_only_other_values_that_it_allows() {
        for attribute in Kind::ALL.iter().flat_map(|kind| kind.attributes()) {
            let current = attribute.default_value().unwrap_or_default();
            let offered = alternatives(attribute, &current);
            assert!(offered.iter().all(|value| *value != current && attribute.normalize(value).as_ref() == Ok(value)));
            let is_scalar = matches!(attribute.ty, Type::Flag | Type::Choice([_, _, ..]) | Type::Number { .. });
            assert!(!is_scalar || !offered.is_empty(), "{}", attribute.name);
        }
        assert_eq!(alternatives(Kind::Consumer.attribute("workMs").unwrap(), &450.into()), [225, 900, 4500, 0]);
    }
}
