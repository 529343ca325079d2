//! A message's headers (MSG-2).

use std::rc::Rc;

use super::destination::named;
use super::message::{ANY, ANY_OR_PRODUCER};
use super::{JavaMethod, method};
use crate::jms::{ClientMessage, Exception, Headers, JmsResult, Value};
use crate::rule::Rule;
use crate::scenario::command::call::*;
use crate::sim::hands_on::java::delivery_mode_name;
use crate::sim::hands_on::run::{Done, Invocation, nothing, null_pointer, said, shown, shown_text};
use crate::sim::hands_on::variable::{Class, Object};

const OVERWRITTEN: &str = "For providers. A send overwrites it.";

pub(super) const HEADERS: &[JavaMethod] = &[
    method("getJMSMessageID", ANY, "{on}.getJMSMessageID()", |run| Ok(shown_text(run.message().headers()?.id.clone())))
        .shows()
        .help(Rule::MSG_2, "The id that the send gave it, or null before."),
    method("getJMSRedelivered", ANY, "{on}.getJMSRedelivered()", |run| said(run.message().headers()?.redelivered))
        .shows()
        .help(Rule::ACK_6, "Whether it has been delivered before."),
    method("getJMSDestination", ANY, "{on}.getJMSDestination()", |run| {
        let name = run.message().headers()?.destination.clone();
        Ok(named(run, name))
    })
    .gives(Class::Destination, "origin")
    .help(Rule::MSG_2, "The destination that it was sent to."),
    method("getJMSDeliveryMode", ANY, "{on}.getJMSDeliveryMode()", |run| {
        said(delivery_mode_name(run.message().headers()?.delivery_mode))
    })
    .shows()
    .help(Rule::MSG_2, "The delivery mode that the send gave it."),
    method("getJMSPriority", ANY, "{on}.getJMSPriority()", |run| said(run.message().headers()?.priority))
        .shows()
        .help(Rule::MSG_2, "The priority that the send gave it."),
    method("setJMSPriority", ANY, "{on}.setJMSPriority({priority})", |run| {
        let priority = u8::try_from(run.number(&PRIORITY)).ok().filter(|&priority| priority <= 9);
        let priority = priority.ok_or_else(|| Exception::Jms.because(Rule::MSG_3, "Priority runs from 0 to 9."))?;
        run.message().headers_mut()?.priority = priority;
        said("")
    })
    .takes(&[PRIORITY.required()])
    .help(Rule::MSG_2, "A common mistake: a send overwrites this with the producer's priority."),
    method("getJMSTimestamp", ANY, "{on}.getJMSTimestamp()", |run| said(run.message().headers()?.timestamp_ms))
        .shows()
        .help(Rule::MSG_2, "When it was sent, on the simulated clock."),
    method("getJMSExpiration", ANY, "{on}.getJMSExpiration()", |run| said(run.message().headers()?.expiration_ms))
        .shows()
        .help(Rule::MSG_12, "When it expires; 0 is never."),
    method("getJMSDeliveryTime", ANY, "{on}.getJMSDeliveryTime()", |run| {
        said(run.message().headers()?.delivery_time_ms)
    })
    .shows()
    .since_2_0()
    .help(Rule::MSG_11, "The earliest time at which it can be delivered."),
    method("getJMSReplyTo", ANY_OR_PRODUCER, "{on}.getJMSReplyTo()", |run| {
        run.message().reply_to().map(|name| named(run, name))
    })
    .gives(Class::Destination, "replyTo")
    .help(Rule::QUE_6, "The destination at which the sender awaits a reply."),
    method("setJMSReplyTo", ANY_OR_PRODUCER, "{on}.setJMSReplyTo({to})", |run| {
        let name = run.destination_name(&TO);
        set_header(run, name, ClientMessage::set_reply_to)
    })
    .takes(&[TO.required()])
    .help(Rule::QUE_6, "Says where a reply should go."),
    method("getJMSCorrelationID", ANY_OR_PRODUCER, "{on}.getJMSCorrelationID()", |run| {
        run.message().correlation_id().map(shown_text)
    })
    .shows()
    .help(Rule::QUE_6, "In a reply, by convention, the id of the request."),
    method("setJMSCorrelationID", ANY_OR_PRODUCER, "{on}.setJMSCorrelationID({text})", |run| {
        set_header(run, run.text(&TEXT), ClientMessage::set_correlation_id)
    })
    .takes(&[TEXT.required()])
    .help(Rule::MSG_2, "Sets the text that ties one message to another."),
    method(
        "setJMSCorrelationID(request)",
        ANY_OR_PRODUCER,
        "{on}.setJMSCorrelationID({message}.getJMSMessageID())",
        correlate,
    )
    .takes(&[MESSAGE.required()])
    .help(Rule::QUE_6, "Ties a reply to its request, by the request's id."),
    method("getJMSType", ANY_OR_PRODUCER, "{on}.getJMSType()", |run| run.message().jms_type().map(shown_text))
        .shows()
        .help(Rule::MSG_2, "The application's name for this kind of message."),
    method("setJMSType", ANY_OR_PRODUCER, "{on}.setJMSType({text})", |run| {
        set_header(run, run.text(&TEXT), ClientMessage::set_jms_type)
    })
    .takes(&[TEXT.required()])
    .help(Rule::MSG_2, "Names the kind of message. Selectors can test it."),
    method(
        "getJMSCorrelationIDAsBytes",
        ANY_OR_PRODUCER,
        "java.util.Arrays.toString({on}.getJMSCorrelationIDAsBytes())",
        |run| Ok(shown(run.message().correlation_id()?.map(|id| Value::Bytes(id.as_bytes().into())))),
    )
    .shows()
    .rare()
    .help(Rule::MSG_2, "The correlation id's UTF-8 bytes."),
    method("setJMSCorrelationIDAsBytes", ANY_OR_PRODUCER, "{on}.setJMSCorrelationIDAsBytes({bytes})", |run| {
        set_header(run, run.text(&BYTES), ClientMessage::set_correlation_id)
    })
    .takes(&[BYTES.required()])
    .rare()
    .help(Rule::MSG_2, "Sets the correlation id from bytes, which is not portable."),
    method("setJMSMessageID", ANY, "{on}.setJMSMessageID({text})", |run| {
        overwrite(run, run.text(&TEXT), |headers| &mut headers.id)
    })
    .takes(&[TEXT.required()])
    .rare()
    .help(Rule::MSG_2, OVERWRITTEN),
    method("setJMSDestination", ANY, "{on}.setJMSDestination({to})", |run| {
        let name = run.destination_name(&TO);
        overwrite(run, name, |headers| &mut headers.destination)
    })
    .takes(&[TO.required()])
    .rare()
    .help(Rule::MSG_2, OVERWRITTEN),
    method("setJMSDeliveryMode", ANY, "{on}.setJMSDeliveryMode({deliveryMode})", |run| {
        overwrite(run, run.delivery_mode(), |headers| &mut headers.delivery_mode)
    })
    .takes(&[DELIVERY_MODE.required()])
    .rare()
    .help(Rule::MSG_2, "A common mistake: a send overwrites this with the producer's delivery mode."),
    method("setJMSTimestamp", ANY, "{on}.setJMSTimestamp({timeMs})", |run| {
        overwrite_time(run, |headers| &mut headers.timestamp_ms)
    })
    .takes(&[TIME.required()])
    .rare()
    .help(Rule::MSG_2, OVERWRITTEN),
    method("setJMSExpiration", ANY, "{on}.setJMSExpiration({timeMs})", |run| {
        overwrite_time(run, |headers| &mut headers.expiration_ms)
    })
    .takes(&[TIME.required()])
    .rare()
    .help(Rule::MSG_2, "A common mistake: a send overwrites this, going by the producer's time-to-live."),
    method("setJMSDeliveryTime", ANY, "{on}.setJMSDeliveryTime({timeMs})", |run| {
        overwrite_time(run, |headers| &mut headers.delivery_time_ms)
    })
    .takes(&[TIME.required()])
    .since_2_0()
    .rare()
    .help(Rule::MSG_2, OVERWRITTEN),
    method("setJMSRedelivered", ANY, "{on}.setJMSRedelivered({enabled})", |run| {
        overwrite(run, run.flag(&ENABLED), |headers| &mut headers.redelivered)
    })
    .takes(&[ENABLED])
    .rare()
    .help(Rule::MSG_2, "For providers. Each delivery sets it anew."),
];

type Setter = fn(&mut ClientMessage, Option<Rc<str>>) -> JmsResult<()>;

fn set_header(run: &mut Invocation, text: Option<Rc<str>>, setter: Setter) -> JmsResult<Done> {
    setter(run.message(), text).and_then(|()| run.was_set())
}

fn correlate(run: &mut Invocation) -> JmsResult<Done> {
    let name = run.word(&MESSAGE);
    let Some(Object::Message(request, _)) = run.object(&MESSAGE) else { return Err(null_pointer(&name)) };
    let id = request.headers()?.id.clone();
    set_header(run, id, ClientMessage::set_correlation_id)
}

fn overwrite<T>(run: &mut Invocation, value: T, header: fn(&mut Headers) -> &mut T) -> JmsResult<Done> {
    run.message().headers_mut().map(|headers| *header(headers) = value).map(nothing)
}

fn overwrite_time(run: &mut Invocation, header: fn(&mut Headers) -> &mut u64) -> JmsResult<Done> {
    overwrite(run, run.number(&TIME).unsigned_abs(), header)
}
