//! A message's body, properties and headers (MSG-1 to MSG-10).

use std::rc::Rc;

use super::{Method, method};
use crate::jms::ValueType::{self, Boolean, Byte, Bytes, Char, Double, Float, Int, Long, Short};
use crate::jms::{BodyKind, ClientMessage, Exception, JmsResult};
use crate::scenario::hands_on::argument::*;
use crate::scenario::hands_on::java::delivery_mode_name;
use crate::scenario::hands_on::run::{Done, Run, nothing, null_pointer, said, shown, shown_text};
use crate::scenario::hands_on::variable::{Class, Object};

const ANY: &[Class] = &[Class::MESSAGE];
/// A JMSProducer has these too, for the messages that it will send.
const ANY_OR_PRODUCER: &[Class] = &[Class::MESSAGE, Class::JmsProducer];
const TEXTS: &[Class] = &[Class::Message(BodyKind::Text)];
const OBJECTS: &[Class] = &[Class::Message(BodyKind::Object)];
const MAPS: &[Class] = &[Class::Message(BodyKind::Map)];
const STREAMS: &[Class] = &[Class::Message(BodyKind::Stream)];
const RAW: &[Class] = &[Class::Message(BodyKind::Bytes)];

const STRING: ValueType = ValueType::String;
const SET_PROPERTY: &[ValueType] = &[STRING, Boolean, Byte, Short, Int, Long, Float, Double];
const GET_PROPERTY: &[ValueType] = &[STRING, Boolean, Byte, Short, Int, Long, Float, Double, ValueType::Object];
const SET_VALUE: &[ValueType] = &[STRING, Boolean, Byte, Short, Int, Long, Float, Double, Char, Bytes];
const GET_ENTRY: &[ValueType] =
    &[STRING, Boolean, Byte, Short, Int, Long, Float, Double, Char, Bytes, ValueType::Object];
const READ_STREAM: &[ValueType] = &[STRING, Boolean, Byte, Short, Int, Long, Float, Double, Char, ValueType::Object];
const WRITE_RAW: &[ValueType] = &[Int, Boolean, Byte, Short, Long, Float, Double, Char, Bytes];
const READ_RAW: &[ValueType] = &[Int, Boolean, Byte, Short, Long, Float, Double, Char];

pub(super) const BODY: &[Method] = &[
    method("getText", TEXTS, "{on}.getText()", |run| run.message().text().map(Some).map(shown_text))
        .shows()
        .help("MSG-1", "The body of a TextMessage."),
    method("setText", TEXTS, "{on}.setText({text})", |run| {
        let text = run.word(&TEXT);
        run.message().set_text(text).map(nothing)
    })
    .takes(&[TEXT.required()])
    .help("MSG-8", "Replaces the body. That of a received message is read-only until cleared."),
    method("getObject", OBJECTS, "{on}.getObject()", |run| run.message().object().map(Some).map(shown_text))
        .shows()
        .help("MSG-1", "The body of an ObjectMessage."),
    method("setObject", OBJECTS, "{on}.setObject({text})", |run| {
        let text = run.word(&TEXT);
        run.message().set_object(text).map(nothing)
    })
    .takes(&[TEXT.required()])
    .help("MSG-8", "Replaces the body with a String."),
    method("set…", MAPS, "{on}.set{Type}({name}, {value})", |run| {
        let (name, value) = (run.word(&NAME), run.call.value());
        run.message().set_map_entry(&name, value).map(nothing)
    })
    .typed(SET_VALUE)
    .takes(&[NAME.required(), VALUE])
    .help("MSG-7", "Sets an entry of a MapMessage."),
    method("get…", MAPS, "{on}.get{Type}({name})", |run| {
        let (name, value_type) = (run.word(&NAME), run.call.value_type);
        run.message().map_entry(&name, value_type).map(shown)
    })
    .typed(GET_ENTRY)
    .takes(&[NAME.required()])
    .shows()
    .help("MSG-5", "Reads an entry of a MapMessage, converting it if JMS allows."),
    method("write…", STREAMS, "{on}.write{Type}({value})", write)
        .typed(SET_VALUE)
        .takes(&[VALUE])
        .help("MSG-7", "Appends a typed value to a StreamMessage."),
    method("read…", STREAMS, "{on}.read{Type}()", read)
        .typed(READ_STREAM)
        .shows()
        .help("MSG-7", "Reads the next value of a StreamMessage, once it is reset or received."),
    method("write…", RAW, "{on}.write{Type}({value})", write)
        .typed(WRITE_RAW)
        .takes(&[VALUE])
        .help("MSG-7", "Appends a value's bytes to a BytesMessage."),
    method("read…", RAW, "{on}.read{Type}()", read)
        .typed(READ_RAW)
        .shows()
        .help("MSG-7", "Reads the next bytes as a value, whatever they were written as."),
    method("writeUTF", RAW, "{on}.writeUTF({value})", write)
        .takes(&[VALUE])
        .help("MSG-7", "Appends a string, after its length."),
    method("readUTF", RAW, "{on}.readUTF()", read).shows().help("MSG-7", "Reads a string that writeUTF wrote."),
    method("readBytes", SEQUENTIAL, "{on}.readBytes(new byte[65536])", read_bytes)
        .shows()
        .help("MSG-7", "Reads the rest of a BytesMessage, or a StreamMessage's next byte array."),
    method("reset", SEQUENTIAL, "{on}.reset()", |run| run.message().reset().map(nothing))
        .help("MSG-7", "Makes the body read-only, and goes back to its start."),
    method("clearBody", ANY, "{on}.clearBody()", |run| run.message().clear_body().map(nothing))
        .help("MSG-8", "Empties the body and makes it writable."),
];

const SEQUENTIAL: &[Class] = &[RAW[0], STREAMS[0]];

pub(super) const PROPERTIES: &[Method] = &[
    method("set…Property", ANY, "{on}.set{Type}Property({name}, {value})", set_property)
        .typed(SET_PROPERTY)
        .takes(&[NAME.required(), VALUE])
        .help("MSG-4", "Sets a property, which selectors can test."),
    method("setProperty", &[Class::JmsProducer], "{on}.setProperty({name}, {value})", set_property)
        .typed(SET_PROPERTY)
        .takes(&[NAME.required(), VALUE])
        .help("MSG-4", "Sets a property on every later message."),
    method("get…Property", ANY_OR_PRODUCER, "{on}.get{Type}Property({name})", |run| {
        let (name, value_type) = (run.word(&NAME), run.call.value_type);
        run.message().property(&name, value_type).map(shown)
    })
    .typed(GET_PROPERTY)
    .takes(&[NAME.required()])
    .shows()
    .help("MSG-5", "Reads a property, converting it if JMS allows. Try JMSXDeliveryCount."),
    method("getPropertyNames", ANY, "java.util.Collections.list({on}.getPropertyNames())", |run| {
        let names: Vec<_> = run.message().properties()?.into_iter().map(|(name, _)| name).collect();
        said(format!("[{}]", names.join(", ")))
    })
    .shows()
    .help("MSG-4", "The names of the properties."),
    method("clearProperties", ANY_OR_PRODUCER, "{on}.clearProperties()", |run| {
        run.message().clear_properties().and_then(|()| run.was_set())
    })
    .help("MSG-8", "Removes the properties and makes them writable."),
];

pub(super) const HEADERS: &[Method] = &[
    method("getJMSMessageID", ANY, "{on}.getJMSMessageID()", |run| {
        Ok(shown_text(run.message().headers()?.id.map(|id| id.to_string().into())))
    })
    .shows()
    .help("MSG-2", "The id that the send gave it, or null before."),
    method("getJMSRedelivered", ANY, "{on}.getJMSRedelivered()", |run| said(run.message().headers()?.redelivered))
        .shows()
        .help("ACK-6", "Whether it has been delivered before."),
    method("getJMSDestination", ANY, "{on}.getJMSDestination()", |run| {
        let name = run.message().headers()?.destination.clone();
        Ok(destination(run, name))
    })
    .gives(Class::Destination, "origin")
    .help("MSG-2", "The destination that it was sent to."),
    method("getJMSDeliveryMode", ANY, "{on}.getJMSDeliveryMode()", |run| {
        said(delivery_mode_name(run.message().headers()?.delivery_mode))
    })
    .shows()
    .help("MSG-2", "The delivery mode that the send gave it."),
    method("getJMSPriority", ANY, "{on}.getJMSPriority()", |run| said(run.message().headers()?.priority))
        .shows()
        .help("MSG-2", "The priority that the send gave it."),
    method("setJMSPriority", ANY, "{on}.setJMSPriority({priority})", |run| {
        let priority = u8::try_from(run.number(&PRIORITY)).ok().filter(|&priority| priority <= 9);
        let priority = priority.ok_or_else(|| Exception::Jms.because("MSG-3", "Priority runs from 0 to 9."))?;
        run.message().headers_mut()?.priority = priority;
        said("")
    })
    .takes(&[PRIORITY.required()])
    .help("MSG-2", "A common mistake: a send overwrites this with the producer's priority."),
    method("getJMSTimestamp", ANY, "{on}.getJMSTimestamp()", |run| said(run.message().headers()?.timestamp_ms))
        .shows()
        .help("MSG-2", "When it was sent, on the simulated clock."),
    method("getJMSExpiration", ANY, "{on}.getJMSExpiration()", |run| said(run.message().headers()?.expiration_ms))
        .shows()
        .help("MSG-12", "When it expires; 0 is never."),
    method("getJMSDeliveryTime", ANY, "{on}.getJMSDeliveryTime()", |run| {
        said(run.message().headers()?.delivery_time_ms)
    })
    .shows()
    .since_2_0()
    .help("MSG-11", "The earliest time at which it can be delivered."),
    method("getJMSReplyTo", ANY_OR_PRODUCER, "{on}.getJMSReplyTo()", |run| {
        run.message().reply_to().map(|name| destination(run, name))
    })
    .gives(Class::Destination, "replyTo")
    .help("QUE-6", "The destination at which the sender awaits a reply."),
    method("setJMSReplyTo", ANY_OR_PRODUCER, "{on}.setJMSReplyTo({to})", |run| {
        let name = if let Some(Object::Destination { name, .. }) = run.object(&TO) { Some(name.clone()) } else { None };
        set_header(run, name, ClientMessage::set_reply_to)
    })
    .takes(&[TO.required()])
    .help("QUE-6", "Says where a reply should go."),
    method("getJMSCorrelationID", ANY_OR_PRODUCER, "{on}.getJMSCorrelationID()", |run| {
        run.message().correlation_id().map(shown_text)
    })
    .shows()
    .help("QUE-6", "In a reply, by convention, the id of the request."),
    method("setJMSCorrelationID", ANY_OR_PRODUCER, "{on}.setJMSCorrelationID({text})", |run| {
        set_header(run, run.text(&TEXT), ClientMessage::set_correlation_id)
    })
    .takes(&[TEXT.required()])
    .help("MSG-2", "Sets the text that ties one message to another."),
    method(
        "setJMSCorrelationID(request)",
        ANY_OR_PRODUCER,
        "{on}.setJMSCorrelationID({message}.getJMSMessageID())",
        correlate,
    )
    .takes(&[MESSAGE.required()])
    .help("QUE-6", "Ties a reply to its request, by the request's id."),
    method("getJMSType", ANY_OR_PRODUCER, "{on}.getJMSType()", |run| run.message().jms_type().map(shown_text))
        .shows()
        .help("MSG-2", "The application's name for this kind of message."),
    method("setJMSType", ANY_OR_PRODUCER, "{on}.setJMSType({text})", |run| {
        set_header(run, run.text(&TEXT), ClientMessage::set_jms_type)
    })
    .takes(&[TEXT.required()])
    .help("MSG-2", "Names the kind of message. Selectors can test it."),
];

fn write(run: &mut Run) -> JmsResult<Done> {
    let value = run.call.value();
    run.message().write(value).map(nothing)
}

fn read(run: &mut Run) -> JmsResult<Done> {
    let value_type = run.call.value_type;
    run.message().read(value_type).map(Some).map(shown)
}

fn read_bytes(run: &mut Run) -> JmsResult<Done> {
    let message = run.message();
    match message.read(Bytes) {
        Ok(bytes) => said(format!("{}: {bytes}", bytes.size_bytes())),
        Err(error) if error.exception == Exception::MessageEof && message.kind() == BodyKind::Bytes => said(-1),
        Err(error) => Err(error),
    }
}

fn set_property(run: &mut Run) -> JmsResult<Done> {
    let (name, value) = (run.word(&NAME), run.call.value());
    run.message().set_property(&name, value).and_then(|()| run.was_set())
}

type Setter = fn(&mut ClientMessage, Option<Rc<str>>) -> JmsResult<()>;

fn set_header(run: &mut Run, text: Option<Rc<str>>, setter: Setter) -> JmsResult<Done> {
    setter(run.message(), text).and_then(|()| run.was_set())
}

fn correlate(run: &mut Run) -> JmsResult<Done> {
    let name = run.word(&MESSAGE);
    let Some(Object::Message(request, _)) = run.object(&MESSAGE) else { return Err(null_pointer(&name)) };
    let id = request.headers()?.id.map(|id| id.to_string().into());
    set_header(run, id, ClientMessage::set_correlation_id)
}

fn destination(run: &Run, name: Option<Rc<str>>) -> Done {
    let Some(name) = name else { return Done::Made(Object::Null, "null".to_owned()) };
    let address = run.context_for(&name).and_then(|context| run.engine.lookup_destination(context, &name));
    Done::Made(Object::Destination { name: name.clone(), address }, name.to_string())
}
