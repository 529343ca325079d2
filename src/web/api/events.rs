//! Events as JavaScript objects.

use jms_sandbox::{Event, Message, Text, Value};
use js_sys::{JsString, Object};
use wasm_bindgen::JsValue;

use super::{plain, set};

pub(super) fn describe(event: Event) -> JsValue {
    let described = plain(&event.kind).expect("it is JSON");
    set(&described, "atMs", event.at_ms as f64);
    event.message.into_iter().for_each(|sent| set(&described, "message", message(sent)));
    described
}

fn message(message: Message) -> JsValue {
    let properties =
        message.properties.iter().map(|(name, value)| js_sys::Array::of2(&(**name).into(), &property(value)));
    object(&[
        ("id", message.id.into()),
        ("timestampMs", (message.timestamp_ms as f64).into()),
        ("persistent", message.persistent.into()),
        ("priority", message.priority.into()),
        ("deliveryCount", message.delivery_count.into()),
        ("text", message.text.map_or(JsValue::NULL, text)),
        // Not by assignment, to which `__proto__` is no ordinary name.
        ("properties", Object::from_entries(&properties.collect::<js_sys::Array>()).expect("they are pairs").into()),
    ])
}

/// JavaScript joins and repeats strings without copying, so filler costs nothing.
fn text(Text { start, filler: (unit, times, rest) }: Text) -> JsValue {
    JsString::from(&*start).concat(&JsString::from(unit).repeat(times as i32)).concat(&rest.into()).into()
}

/// A long that a JavaScript number cannot hold is given as its digits.
fn property(value: &Value) -> JsValue {
    match *value {
        Value::Null => JsValue::NULL,
        Value::Boolean(flag) => flag.into(),
        Value::Long(number) if number.unsigned_abs() >= 1 << 53 => number.to_string().into(),
        Value::String(_) | Value::Char(_) | Value::Bytes(_) => value.to_string().into(),
        _ => js_sys::parse_float(&value.to_string()).into(),
    }
}

fn object(fields: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new();
    fields.iter().for_each(|(name, value)| set(&object, name, value));
    object.into()
}
