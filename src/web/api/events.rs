//! The engine's events in the API's shape, which is promised: add types and fields, and never change one.

use js_sys::{JsString, Object};
use wasm_bindgen::JsValue;

use super::set;
use jms_sandbox_core::domain::{MemberId, Severity};
use jms_sandbox_core::engine::{AppId, Event, EventKind, Fate, MessageCopy, ServerState};
use jms_sandbox_core::jms::{Body, BodyKind, Message, Value};
use jms_sandbox_core::sim::Simulation;

/// None for what the API does not tell.
pub(super) fn describe(event: &Event, run: &Simulation) -> Option<JsValue> {
    let topology = run.engine().topology();
    let of_type = |name: &str, fields: &[(&str, JsValue)]| {
        object(&[&[("type", name.into()), ("atMs", (event.at_ms as f64).into())], fields].concat())
    };
    let client = |app: Option<AppId>| ("client", app.map_or(JsValue::NULL, |app| (*run.client_name(app)).into()));
    let place = |member: MemberId| JsValue::from(&*topology.members[member].name);
    let about = |name, member, sent: &Message, more: &[(&str, JsValue)]| {
        of_type(name, &[&[("destination", place(member)), ("message", message(sent))], more].concat())
    };
    let about_copy = |name, copy: &MessageCopy, more: &[(&str, JsValue)]| about(name, copy.member, &copy.message, more);
    let moved_to = |member: Option<MemberId>| ("movedTo", member.map_or(JsValue::NULL, place));
    Some(match &event.kind {
        EventKind::Sent { app, member, message, .. } => about("sent", *member, message, &[client(Some(*app))]),
        EventKind::SendFailed { app, error, .. } => {
            let cause = [("exception", error.exception.name().into()), ("text", error.message.as_str().into())];
            of_type("sendFailed", &[&[client(Some(*app))], &cause[..]].concat())
        }
        EventKind::Arrived { member, message, .. } => about("arrived", *member, message, &[]),
        EventKind::Delivered { copy, app, .. } => about_copy("delivered", copy, &[client(Some(*app))]),
        EventKind::Returned { cause: jms_sandbox_core::engine::ReturnCause::Unseen, .. } => return None,
        EventKind::Returned { copy, app, .. } => about_copy("returned", copy, &[client(*app)]),
        EventKind::Removed { copy, fate } => match *fate {
            Fate::Acknowledged(app) => about_copy("acknowledged", copy, &[client(app)]),
            Fate::Expired(to) => about_copy("expired", copy, &[moved_to(to)]),
            Fate::DeadLettered(to) => about_copy("deadLettered", copy, &[moved_to(to)]),
            Fate::RolledBack => about_copy("rolledBack", copy, &[]),
            Fate::Lost(loss) => about_copy("lost", copy, &[("text", loss.reason().0.into())]),
            Fate::HandedOn => return None,
        },
        EventKind::ServerChanged { server, state } => {
            let state = match state {
                ServerState::Running => "running",
                ServerState::Starting => "starting",
                ServerState::Shutdown => "shutdown",
                ServerState::Crashed => "crashed",
            };
            of_type("server", &[("server", (*topology.servers[*server].name).into()), ("state", state.into())])
        }
        EventKind::Log(line) => {
            let severity = match line.severity {
                Severity::Info => "info",
                Severity::Warning => "warning",
                Severity::Error => "error",
            };
            of_type(
                "log",
                &[
                    ("severity", severity.into()),
                    ("source", (*line.source).into()),
                    ("text", line.text.as_str().into()),
                ],
            )
        }
        _ => return None,
    })
}

fn message(message: &Message) -> JsValue {
    let properties =
        message.content.properties.iter().map(|(name, value)| js_sys::Array::of2(&(**name).into(), &property(value)));
    object(&[
        ("id", message.id.to_string().into()),
        ("timestampMs", (message.timestamp_ms as f64).into()),
        ("persistent", message.is_persistent().into()),
        ("priority", message.priority.into()),
        ("deliveryCount", message.delivery_count.into()),
        ("text", text(&message.content.body)),
        // Not by assignment, to which `__proto__` is no ordinary name.
        ("properties", Object::from_entries(&properties.collect::<js_sys::Array>()).expect("they are pairs").into()),
    ])
}

/// Null unless it is a TextMessage. JavaScript joins and repeats strings without copying, so filler costs nothing.
fn text(body: &Body) -> JsValue {
    if let Body::Text(text) = body {
        (**text).into()
    } else if let Body::Padded(padded) = body
        && padded.kind == BodyKind::Text
    {
        let (unit, times, rest) = padded.filler();
        let filler = JsString::from(unit).repeat(times as i32);
        JsString::from(&*padded.text).concat(&filler).concat(&rest.into()).into()
    } else {
        JsValue::NULL
    }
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
