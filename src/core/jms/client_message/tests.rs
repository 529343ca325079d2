//! The MSG rules that need no broker.

use std::fmt::Debug;

use super::*;
use crate::jms::{Body, MessageId};
use ValueType as As;

#[track_caller]
fn thrown<T: Debug>(result: JmsResult<T>) -> Exception {
    result.unwrap_err().exception
}

fn string(text: &str) -> Value {
    Value::String(text.into())
}

fn sent(message: &ClientMessage) -> Message {
    Message {
        id: MessageId(7),
        priority: 9,
        timestamp_ms: 10,
        delivery_count: 1,
        content: message.content(),
        ..Message::default()
    }
}

fn delivered(message: &ClientMessage) -> ClientMessage {
    ClientMessage::received(sent(message), "jms/orders".into())
}

fn order() -> ClientMessage {
    let mut message = ClientMessage::new(BodyKind::Text);
    message.set_text(Some("order")).unwrap();
    message.set_property("n", Value::Int(1)).unwrap();
    message
}

#[test]
fn msg_01_each_kind_holds_its_own_body() {
    let mut object = ClientMessage::new(BodyKind::Object);
    object.set_object(Some("Order[7]")).unwrap();
    assert_eq!(&*delivered(&object).object().unwrap().unwrap(), "Order[7]");
    assert_eq!(&*delivered(&order()).text().unwrap().unwrap(), "order");
    assert_eq!(thrown(object.set_text(Some("x"))), Exception::MessageFormat);
    assert_eq!(thrown(order().write(Value::Int(1))), Exception::MessageFormat);
    assert_eq!(ClientMessage::new(BodyKind::None).body(), Ok(&Body::None));

    let body = Body::Parts(vec![sent(&order())]);
    let unit = ClientMessage::with_content(Rc::new(Content { body, ..Content::default() }));
    assert_eq!((unit.kind(), &unit.content().body), (BodyKind::Object, &Body::Parts(vec![sent(&order())])));
}

#[test]
fn msg_02_send_overwrites_only_the_providers_headers() {
    let mut message = order();
    message.headers_mut().unwrap().priority = 1;
    message.set_correlation_id(Some("c".into())).unwrap();
    assert_eq!(message.headers().unwrap().id, None);
    message.mark_sent(&sent(&message), "jms/orders".into());
    let headers = message.headers().unwrap();
    assert_eq!((headers.id.as_deref().unwrap(), headers.priority, headers.timestamp_ms), ("ID:7", 9, 10));
    assert_eq!(headers.destination.as_deref(), Some("jms/orders"));
    assert_eq!(message.correlation_id().unwrap().as_deref(), Some("c"));
}

#[test]
fn msg_04_property_names_and_types_are_checked() {
    let mut message = order();
    for name in ["", "1st", "a-b", "a b", "like", "Null"] {
        assert_eq!(thrown(message.set_property(name, Value::Int(1))), Exception::IllegalArgument, "{name}");
    }
    for value in [Value::Char('a'), Value::Bytes([1].into())] {
        assert_eq!(thrown(message.set_property("a", value)), Exception::MessageFormat);
    }
    assert_eq!(message.content(), order().content());
    for name in ["_a", "$1", "größe", "JMSXGroupID"] {
        assert_eq!(check_property_name(name), Ok(()));
    }
}

#[test]
fn msg_05_only_the_conversions_in_the_table_work() {
    let ones = [Value::Byte(1), Value::Short(1), Value::Int(1), Value::Long(1), Value::Float(1.0), Value::Double(1.0)];
    let table = ["yyyy--", "-yyy--", "--yy--", "---y--", "----yy", "-----y", "yyyyyy", "------"];
    for (stored, row) in ones.iter().chain(&[string("1"), Value::Boolean(true)]).zip(table) {
        for (wanted, allowed) in ones.iter().zip(row.chars()) {
            let expected = if allowed == 'y' { Ok(wanted.clone()) } else { Err(Exception::MessageFormat) };
            assert_eq!(stored.convert(wanted.value_type()).map_err(|e| e.exception), expected, "{stored:?}");
        }
    }
    for number in ones {
        assert_eq!(thrown(number.convert(As::Boolean)), Exception::MessageFormat);
    }
}

#[test]
fn msg_05_strings_parse_as_in_java() {
    for (text, value) in [
        ("TrUe", Value::Boolean(true)),
        ("yes", Value::Boolean(false)),
        ("+007", Value::Int(7)),
        ("-128", Value::Byte(-128)),
        (" 1.5f ", Value::Double(1.5)),
        ("-Infinity", Value::Float(f32::NEG_INFINITY)),
        ("0x1p-1074", Value::Double(5e-324)),
    ] {
        assert_eq!(string(text).convert(value.value_type()), Ok(value));
    }
    for (text, to) in [
        ("128", As::Byte),
        (" 1", As::Int),
        ("1.0", As::Long),
        ("", As::Short),
        ("inf", As::Double),
        ("--1", As::Float),
    ] {
        assert_eq!(thrown(string(text).convert(to)), Exception::NumberFormat, "{text}");
    }
}

#[test]
fn msg_05_numbers_print_as_in_java() {
    for (value, text) in [
        (Value::Float(0.1), "0.1"),
        (Value::Float(1e10), "1.0E10"),
        (Value::Double(9_999_999.0), "9999999.0"),
        (Value::Double(12_345_678.0), "1.2345678E7"),
        (Value::Double(0.001), "0.001"),
        (Value::Double(-0.0001), "-1.0E-4"),
        (Value::Double(5e-324), "4.9E-324"),
        (Value::Double(f64::NAN), "NaN"),
        (Value::Double(f64::INFINITY), "Infinity"),
    ] {
        assert_eq!(value.convert(As::String), Ok(string(text)));
    }
}

#[test]
fn msg_06_a_missing_property_reads_as_null() {
    let read = |as_type| order().property("gone", as_type);
    assert_eq!([As::String, As::Object, As::Boolean].map(read), [Ok(None), Ok(None), Ok(Some(Value::Boolean(false)))]);
    assert_eq!([As::Byte, As::Short, As::Int, As::Long].map(read).map(thrown), [Exception::NumberFormat; 4]);
    assert_eq!([As::Float, As::Double].map(read).map(thrown), [Exception::NullPointer; 2]);
}

#[test]
fn msg_07_a_map_adds_char_and_byte_array() {
    let mut map = ClientMessage::new(BodyKind::Map);
    map.set_map_entry("a char", Value::Char('7')).unwrap();
    map.set_map_entry("bytes", Value::Bytes([1].into())).unwrap();
    assert_eq!(map.map_entry("a char", As::String), Ok(Some(string("7"))));
    assert_eq!(map.map_entry("bytes", As::Bytes), Ok(Some(Value::Bytes([1].into()))));
    assert_eq!(thrown(map.map_entry("a char", As::Int)), Exception::MessageFormat);
    assert_eq!(thrown(map.map_entry("bytes", As::String)), Exception::MessageFormat);
    assert_eq!(thrown(string("7").convert(As::Char)), Exception::MessageFormat);
}

#[test]
fn msg_07_a_stream_is_read_in_order_after_reset() {
    let mut stream = ClientMessage::new(BodyKind::Stream);
    stream.write(string("x")).unwrap();
    assert_eq!(thrown(stream.read(As::String)), Exception::MessageNotReadable);
    stream.reset().unwrap();
    assert_eq!(thrown(stream.write(Value::Int(1))), Exception::MessageNotWriteable);
    assert_eq!(thrown(stream.read(As::Int)), Exception::NumberFormat);
    assert_eq!(stream.read(As::Object), Ok(string("x")));
    assert_eq!(thrown(stream.read(As::Object)), Exception::MessageEof);
    stream.reset().unwrap();
    assert_eq!(stream.read(As::String), Ok(string("x")));
}

#[test]
fn msg_07_bytes_are_laid_out_as_by_data_output() {
    let mut bytes = ClientMessage::new(BodyKind::Bytes);
    bytes.write(string("a\0")).unwrap();
    bytes.write(Value::Int(258)).unwrap();
    assert_eq!(thrown(bytes.write(string(&"a".repeat(65_536)))), Exception::MessageFormat);
    assert_eq!(bytes.body().unwrap().serialized(), [0, 3, b'a', 0xc0, 0x80, 0, 0, 1, 2]);
    assert_eq!(thrown(bytes.read(As::Byte)), Exception::MessageNotReadable);
    let mut bytes = delivered(&bytes);
    assert_eq!(bytes.read(As::String), Ok(string("a\0")));
    assert_eq!(thrown(bytes.read(As::Long)), Exception::MessageEof);
    assert_eq!([As::Short, As::Short].map(|to| bytes.read(to)), [Ok(Value::Short(0)), Ok(Value::Short(258))]);
}

#[test]
fn msg_08_each_clear_unlocks_only_its_own_part() {
    let mut message = delivered(&order());
    message.set_jms_type(Some("t".into())).unwrap();
    assert_eq!(thrown(message.set_text(Some("x"))), Exception::MessageNotWriteable);
    message.clear_body().unwrap();
    assert_eq!((message.text().unwrap(), message.property("n", As::Int)), (None, Ok(Some(Value::Int(1)))));
    message.set_text(Some("x")).unwrap();
    assert_eq!(thrown(message.set_property("m", Value::Int(2))), Exception::MessageNotWriteable);

    let mut message = delivered(&order());
    message.clear_properties().unwrap();
    assert_eq!((&*message.text().unwrap().unwrap(), message.properties()), ("order", Ok(vec![])));
    message.set_property("m", Value::Int(2)).unwrap();
    assert_eq!(thrown(message.set_text(Some("x"))), Exception::MessageNotWriteable);
}

#[test]
fn msg_09_edits_never_reach_the_brokers_copy() {
    let mut message = order();
    let brokers = sent(&message);
    message.set_text(Some("changed")).unwrap();
    ClientMessage::received(brokers.clone(), "q".into()).clear_properties().unwrap();
    assert_eq!(brokers.content, order().content());
}

#[test]
fn msg_10_a_received_message_shows_the_providers_properties() {
    let content =
        Rc::new(Content { user_id: Some("ann".into()), unit_of_order: Some("u".into()), ..Content::default() });
    let again = ClientMessage::received(Message { delivery_count: 2, content, ..Message::default() }, "q".into());
    assert_eq!(again.property("JMSXDeliveryCount", As::Int), Ok(Some(Value::Int(2))));
    assert_eq!(again.property("JMSXUserID", As::String), Ok(Some(string("ann"))));
    assert_eq!(again.property("JMS_BEA_UnitOfOrder", As::String), Ok(Some(string("u"))));
    assert!(again.headers().unwrap().redelivered);
    assert!(!delivered(&order()).headers().unwrap().redelivered);
}

#[test]
fn msg_12_a_message_has_expired_from_its_expiration_on() {
    let message = Message { expiration_ms: 100, ..Message::default() };
    assert_eq!([99, 100].map(|now_ms| message.has_expired(now_ms)), [false, true]);
    assert!(!Message::default().has_expired(u64::MAX));
}

#[test]
fn prod_06_only_a_received_unchanged_message_has_an_original() {
    assert_eq!(order().unchanged_original(), None);
    let mut message = delivered(&order());
    message.set_text(Some("refused")).unwrap_err();
    assert_eq!(message.unchanged_original(), Some(&sent(&order())));
    message.set_reply_to(Some("jms/replies".into())).unwrap();
    assert_eq!(message.unchanged_original(), None);
}

#[test]
fn async_05_a_message_in_flight_is_off_limits() {
    let mut message = order();
    message.set_in_flight(true);
    assert_eq!([thrown(message.text()), thrown(message.headers()), thrown(message.clear_body())], [Exception::Jms; 3]);
    message.set_in_flight(false);
    assert_eq!(&*message.text().unwrap().unwrap(), "order");
}
