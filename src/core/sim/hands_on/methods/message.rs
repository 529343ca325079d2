//! A message's body and properties (MSG-1 to MSG-10).

use super::{JavaMethod, method};
use crate::jms::ValueType::{self, Boolean, Byte, Bytes, Char, Double, Float, Int, Long, Short};
use crate::jms::{BodyKind, Exception, JmsResult, Value};
use crate::rule::Rule;
use crate::scenario::command::call::*;
use crate::sim::hands_on::run::{Done, Invocation, body_text, nothing, said, shown, shown_text};
use crate::sim::hands_on::variable::Class;

/// The size of the array that the line of Java reads into.
const BUFFER_BYTES: usize = 65_536;

pub(super) const ANY: &[Class] = &[Class::MESSAGE];
/// A JMSProducer has these too, for the messages that it will send.
pub(super) const ANY_OR_PRODUCER: &[Class] = &[Class::MESSAGE, Class::JmsProducer];
const TEXTS: &[Class] = &[Class::Message(BodyKind::Text)];
const OBJECTS: &[Class] = &[Class::Message(BodyKind::Object)];
const MAPS: &[Class] = &[Class::Message(BodyKind::Map)];
const STREAMS: &[Class] = &[Class::Message(BodyKind::Stream)];
const RAW: &[Class] = &[Class::Message(BodyKind::Bytes)];

const STRING: ValueType = ValueType::String;
const SET_PROPERTY: &[ValueType] = &[STRING, Boolean, Byte, Short, Int, Long, Float, Double];
const GET_PROPERTY: &[ValueType] = &[STRING, Boolean, Byte, Short, Int, Long, Float, Double, ValueType::Object];
pub(super) const SET_VALUE: &[ValueType] = &[STRING, Boolean, Byte, Short, Int, Long, Float, Double, Char, Bytes];
const GET_ENTRY: &[ValueType] =
    &[STRING, Boolean, Byte, Short, Int, Long, Float, Double, Char, Bytes, ValueType::Object];
const READ_STREAM: &[ValueType] = &[STRING, Boolean, Byte, Short, Int, Long, Float, Double, Char, ValueType::Object];
const WRITE_RAW: &[ValueType] = &[Int, Boolean, Byte, Short, Long, Float, Double, Char, Bytes];
const READ_RAW: &[ValueType] = &[Int, Boolean, Byte, Short, Long, Float, Double, Char];

pub(super) const BODY: &[JavaMethod] = &[
    method("getText", TEXTS, "{on}.getText()", |run| run.message().text().map(shown_text))
        .shows()
        .help(Rule::MSG_1, "The body of a TextMessage, or null if it has none."),
    method("setText", TEXTS, "{on}.setText({text})", |run| {
        let text = run.text(&TEXT);
        run.message().set_text(text.as_deref()).map(nothing)
    })
    .takes(&[TEXT.required()])
    .help(Rule::MSG_8, "Replaces the body. That of a received message is read-only until cleared."),
    method("getObject", OBJECTS, "{on}.getObject()", |run| run.message().object().map(shown_text))
        .shows()
        .help(Rule::MSG_1, "The body of an ObjectMessage, or null if it has none."),
    method("setObject", OBJECTS, "{on}.setObject({text})", |run| {
        let text = run.text(&TEXT);
        run.message().set_object(text.as_deref()).map(nothing)
    })
    .takes(&[TEXT.required()])
    .help(Rule::MSG_8, "Replaces the body with a String."),
    method("set…", MAPS, "{on}.set{Type}({name}, {value})", set_entry)
        .typed(SET_VALUE)
        .takes(&[NAME.required(), VALUE])
        .help(Rule::MSG_7, "Sets an entry of a MapMessage."),
    method("get…", MAPS, "{on}.get{Type}({name})", |run| {
        let (name, value_type) = (run.word(&NAME), run.call.value_type);
        run.message().map_entry(&name, value_type).map(shown)
    })
    .typed(GET_ENTRY)
    .takes(&[NAME.required()])
    .shows()
    .help(Rule::MSG_5, "Reads an entry of a MapMessage, converting it if JMS allows."),
    method("setObject", MAPS, "{on}.setObject({name}, {value})", set_entry)
        .typed(SET_VALUE)
        .takes(&[NAME.required(), VALUE])
        .rare()
        .help(Rule::MSG_7, "Sets an entry of a MapMessage, with the type of the object."),
    method("itemExists", MAPS, "{on}.itemExists({name})", |run| {
        let name = run.word(&NAME);
        said(run.message().map_names()?.contains(&name))
    })
    .takes(&[NAME.required()])
    .shows()
    .help(Rule::MSG_7, "Whether a MapMessage has this entry."),
    method("getMapNames", MAPS, "java.util.Collections.list({on}.getMapNames())", |run| {
        said(format!("[{}]", run.message().map_names()?.join(", ")))
    })
    .shows()
    .help(Rule::MSG_7, "The names of a MapMessage's entries."),
    method("write…", STREAMS, "{on}.write{Type}({value})", write)
        .typed(SET_VALUE)
        .takes(&[VALUE])
        .help(Rule::MSG_7, "Appends a typed value to a StreamMessage."),
    method("read…", STREAMS, "{on}.read{Type}()", read)
        .typed(READ_STREAM)
        .shows()
        .help(Rule::MSG_7, "Reads the next value of a StreamMessage, once it is reset or received."),
    method("write…", RAW, "{on}.write{Type}({value})", write)
        .typed(WRITE_RAW)
        .takes(&[VALUE])
        .help(Rule::MSG_7, "Appends a value's bytes to a BytesMessage."),
    method("read…", RAW, "{on}.read{Type}()", read)
        .typed(READ_RAW)
        .shows()
        .help(Rule::MSG_7, "Reads the next bytes as a value, whatever they were written as."),
    method("writeUTF", RAW, "{on}.writeUTF({value})", write)
        .takes(&[VALUE])
        .help(Rule::MSG_7, "Appends a string, after its length."),
    method("readUTF", RAW, "{on}.readUTF()", read).shows().help(Rule::MSG_7, "Reads a string that writeUTF wrote."),
    method("readBytes", SEQUENTIAL, "{on}.readBytes(new byte[65536])", read_bytes)
        .shows()
        .help(Rule::MSG_7, "Reads on in a BytesMessage, or a StreamMessage's next byte array."),
    method("readBytes(length)", RAW, "{on}.readBytes(new byte[65536], {length})", read_bytes)
        .takes(&[LENGTH.required()])
        .shows()
        .rare()
        .help(Rule::MSG_7, "Reads some of a BytesMessage."),
    method("readUnsignedByte", RAW, "{on}.readUnsignedByte()", |run| read_unsigned(run, Byte))
        .shows()
        .rare()
        .help(Rule::MSG_7, "Reads the next byte as a number from 0 to 255."),
    method("readUnsignedShort", RAW, "{on}.readUnsignedShort()", |run| read_unsigned(run, Short))
        .shows()
        .rare()
        .help(Rule::MSG_7, "Reads the next two bytes as a number from 0 to 65535."),
    method("writeObject", SEQUENTIAL, "{on}.writeObject({value})", write)
        .typed(SET_VALUE)
        .takes(&[VALUE])
        .rare()
        .help(Rule::MSG_7, "Appends a value, with the type of the object."),
    method("getBodyLength", RAW, "{on}.getBodyLength()", |run| said(run.message().body_length()?))
        .shows()
        .help(Rule::MSG_7, "The size of a BytesMessage's body, once it is reset or received."),
    method("getBody", ANY, "{on}.getBody({class})", |run| {
        let class = run.body_class();
        said(body_text(run.message().body_as(class)?))
    })
    .takes(&[CLASS])
    .shows()
    .since_2_0()
    .help(Rule::MSG_15, "The whole body without a cast of the message, or null if it has none."),
    method("isBodyAssignableTo", ANY, "{on}.isBodyAssignableTo({class})", |run| {
        let class = run.body_class();
        said(run.message().body()?.is_assignable_to(class))
    })
    .takes(&[CLASS])
    .shows()
    .since_2_0()
    .rare()
    .help(Rule::MSG_15, "Whether getBody would succeed for this class."),
    method("reset", SEQUENTIAL, "{on}.reset()", |run| run.message().reset().map(nothing))
        .help(Rule::MSG_7, "Makes the body read-only, and goes back to its start."),
    method("clearBody", ANY, "{on}.clearBody()", |run| run.message().clear_body().map(nothing))
        .help(Rule::MSG_8, "Empties the body and makes it writable."),
];

const SEQUENTIAL: &[Class] = &[RAW[0], STREAMS[0]];

pub(super) const PROPERTIES: &[JavaMethod] = &[
    method("set…Property", ANY, "{on}.set{Type}Property({name}, {value})", set_property)
        .typed(SET_PROPERTY)
        .takes(&[NAME.required(), VALUE])
        .help(Rule::MSG_4, "Sets a property, which selectors can test."),
    method("setProperty", &[Class::JmsProducer], "{on}.setProperty({name}, {value})", set_property)
        .typed(SET_PROPERTY)
        .takes(&[NAME.required(), VALUE])
        .help(Rule::MSG_4, "Sets a property on every later message."),
    method("setObjectProperty", ANY, "{on}.setObjectProperty({name}, {value})", set_property)
        .typed(SET_VALUE)
        .takes(&[NAME.required(), VALUE])
        .rare()
        .help(Rule::MSG_4, "Sets a property, with the type of the object. A char or a byte[] is refused."),
    method("propertyExists", ANY_OR_PRODUCER, "{on}.propertyExists({name})", |run| {
        let name = run.word(&NAME);
        said(run.message().properties()?.iter().any(|(known, _)| *known == name))
    })
    .takes(&[NAME.required()])
    .shows()
    .help(Rule::MSG_6, "Whether the property is set, if only to null."),
    method("get…Property", ANY_OR_PRODUCER, "{on}.get{Type}Property({name})", |run| {
        let (name, value_type) = (run.word(&NAME), run.call.value_type);
        run.message().property(&name, value_type).map(shown)
    })
    .typed(GET_PROPERTY)
    .takes(&[NAME.required()])
    .shows()
    .help(Rule::MSG_5, "Reads a property, converting it if JMS allows. Try JMSXDeliveryCount."),
    method("getPropertyNames", ANY, "java.util.Collections.list({on}.getPropertyNames())", property_names)
        .shows()
        .help(Rule::MSG_4, "The names of the properties."),
    method("getPropertyNames", &[Class::JmsProducer], "{on}.getPropertyNames()", property_names)
        .shows()
        .rare()
        .help(Rule::MSG_4, "The names of the properties that it sets on every message."),
    method("clearProperties", ANY_OR_PRODUCER, "{on}.clearProperties()", |run| {
        run.message().clear_properties().and_then(|()| run.was_set())
    })
    .help(Rule::MSG_8, "Removes the properties and makes them writable."),
];

fn write(run: &mut Invocation) -> JmsResult<Done> {
    let value = run.call.value();
    run.message().write(value).map(nothing)
}

fn read(run: &mut Invocation) -> JmsResult<Done> {
    let value_type = run.call.value_type;
    run.message().read(value_type).map(Some).map(shown)
}

fn read_unsigned(run: &mut Invocation, width: ValueType) -> JmsResult<Done> {
    match run.message().read(width)? {
        Value::Byte(byte) => said(byte as u8),
        Value::Short(short) => said(short as u16),
        other => said(other),
    }
}

fn read_bytes(run: &mut Invocation) -> JmsResult<Done> {
    let length = if run.call.has(&LENGTH) { usize::try_from(run.number(&LENGTH)).ok() } else { Some(BUFFER_BYTES) };
    let outside =
        || Exception::IndexOutOfBounds.because(Rule::MSG_7, "The length must be from 0 to that of the array.");
    match run.message().read_bytes(length.filter(|&length| length <= BUFFER_BYTES).ok_or_else(outside)?)? {
        Value::Null => said(-1),
        bytes => said(format!("{}: {bytes}", bytes.size_bytes())),
    }
}

fn set_entry(run: &mut Invocation) -> JmsResult<Done> {
    let (name, value) = (run.word(&NAME), run.call.value());
    run.message().set_map_entry(&name, value).map(nothing)
}

fn property_names(run: &mut Invocation) -> JmsResult<Done> {
    let names: Vec<_> = run.message().properties()?.into_iter().map(|(name, _)| name).collect();
    said(format!("[{}]", names.join(", ")))
}

fn set_property(run: &mut Invocation) -> JmsResult<Done> {
    let (name, value) = (run.word(&NAME), run.call.value());
    run.message().set_property(&name, value).and_then(|()| run.was_set())
}
