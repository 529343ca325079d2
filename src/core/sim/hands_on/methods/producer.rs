//! Sending and forwarding, and a producer's options (MSG-3, PROD-5 to PROD-11).

use std::rc::Rc;

use super::destination::named;
use super::message::SET_VALUE;
use super::{JavaMethod, method};
use crate::engine::{Outcome, ProducerOption, SendOptions, SendRequest};
use crate::jms::{Body, BodyKind, ClientMessage, Content, Exception, JmsError, JmsResult};
use crate::rule::Rule;
use crate::scenario::command::call::*;
use crate::sim::hands_on::java::delivery_mode_name;
use crate::sim::hands_on::run::{Done, Invocation, Purpose, asked, said, shown_text, wrong_receiver};
use crate::sim::hands_on::variable::Class::{self, *};
use crate::sim::hands_on::variable::{Hints, Object};

const PRODUCERS: &[Class] = &[Producer, JmsProducer];

const IGNORED_HINT: &str = "A hint, which a provider may ignore. This one does.";

const fn sender(label: &'static str, on: &'static [Class], java: &'static str) -> JavaMethod {
    method(label, on, java, send).even_when_closed()
}

pub(super) const SENDING: &[JavaMethod] = &[
    sender("send", &[Producer], "{on}.send(«{to}, »{message})").takes(&[MESSAGE.required(), TO]).help(
        Rule::MSG_2,
        "Sends a message, and waits until the server has it. Only an anonymous producer names a destination.",
    ),
    sender(
        "send(options)",
        &[Producer],
        "{on}.send(«{to}, »{message}«, {deliveryMode}, {priority}, {timeToLive}»«, {async}»)",
    )
    .takes(&[MESSAGE.required(), TO, DELIVERY_MODE, PRIORITY, TIME_TO_LIVE, ASYNC])
    .help(Rule::MSG_3, "Sends with its own delivery mode, priority and time-to-live, or with a CompletionListener."),
    sender("send", &[JmsProducer], "{on}.send({to}, {message})")
        .takes(&[TO.required(), MESSAGE.required()])
        .help(Rule::MSG_2, "Sends a message, with the properties and headers that are set on the producer."),
    sender("send(text)", &[JmsProducer], "{on}.send({to}, {text})")
        .takes(&[TO.required(), TEXT.required()])
        .help(Rule::MSG_2, "Sends a string as a TextMessage."),
    sender("send(bytes)", &[JmsProducer], "{on}.send({to}, {bytes})")
        .takes(&[TO.required(), BYTES.required()])
        .rare()
        .help(Rule::MSG_1, "Sends a byte[] as a BytesMessage."),
    sender("send(object)", &[JmsProducer], "{on}.send({to}, (java.io.Serializable) {object})")
        .takes(&[TO.required(), OBJECT.required()])
        .rare()
        .help(Rule::MSG_1, "Sends a serializable object as an ObjectMessage."),
    sender(
        "send(map)",
        &[JmsProducer],
        "{on}.send({to}, java.util.Collections.<String, Object>singletonMap({name}, {value}))",
    )
    .typed(SET_VALUE)
    .takes(&[TO.required(), NAME.required(), VALUE])
    .rare()
    .help(Rule::MSG_1, "Sends a map, here of one entry, as a MapMessage."),
    method("forward", &[JmsProducer], "{wl}.forward({to}, {message})", forward)
        .takes(&[TO.required(), MESSAGE.required()])
        .even_when_closed()
        .help(Rule::PROD_5, "Sends on a received, unchanged message, which keeps its id, timestamp and user id."),
];

pub(super) const OPTIONS: &[JavaMethod] = &[
    method("setDeliveryMode", PRODUCERS, "{on}.setDeliveryMode({deliveryMode})", |run| {
        set(run, ProducerOption::DeliveryMode(run.delivery_mode()))
    })
    .takes(&[DELIVERY_MODE.required()])
    .help(Rule::MSG_14, "Whether later messages are stored, and so outlive a crash."),
    method("getDeliveryMode", PRODUCERS, "{on}.getDeliveryMode()", |run| {
        said(delivery_mode_name(options(run)?.delivery_mode))
    })
    .shows()
    .help(Rule::PROD_1, "The delivery mode, at first the factory's."),
    method("setPriority", PRODUCERS, "{on}.setPriority({priority})", |run| {
        set(run, ProducerOption::Priority(run.number(&PRIORITY)))
    })
    .takes(&[PRIORITY.required()])
    .help(Rule::MSG_13, "The priority of later messages. It orders them only under a destination key."),
    method("getPriority", PRODUCERS, "{on}.getPriority()", |run| said(options(run)?.priority))
        .shows()
        .help(Rule::PROD_1, "The priority, at first the factory's."),
    method("setTimeToLive", PRODUCERS, "{on}.setTimeToLive({timeToLive})", |run| {
        set(run, ProducerOption::TimeToLive(run.number(&TIME_TO_LIVE)))
    })
    .takes(&[TIME_TO_LIVE.required()])
    .help(Rule::MSG_12, "How long later messages live; 0 is for ever."),
    method("getTimeToLive", PRODUCERS, "{on}.getTimeToLive()", |run| said(options(run)?.time_to_live_ms))
        .shows()
        .help(Rule::PROD_1, "The time-to-live, at first the factory's."),
    method("setDeliveryDelay", PRODUCERS, "{on}.setDeliveryDelay({delayMs})", set_delay)
        .takes(&[DELAY.required()])
        .since_2_0()
        .help(Rule::MSG_11, "How long later messages stay hidden after their send."),
    method("getDeliveryDelay", PRODUCERS, "{on}.getDeliveryDelay()", |run| said(options(run)?.time_to_deliver_ms))
        .shows()
        .since_2_0()
        .help(Rule::MSG_11, "The delivery delay, which is WebLogic's time-to-deliver."),
    method("setAsync", &[JmsProducer], "{on}.setAsync({async})", |run| {
        let wanted = run.flag(&ASYNC);
        let Object::Producer { asynchronous, .. } = run.receiver() else { wrong_receiver() };
        *asynchronous = wanted;
        run.was_set()
    })
    .takes(&[ASYNC])
    .help(Rule::ASYNC_1, "With a CompletionListener, later sends return early and report to it."),
    method("getAsync", &[JmsProducer], "{on}.getAsync()", |run| {
        let is_set = matches!(run.receiver(), Object::Producer { asynchronous: true, .. });
        said(if is_set { "completionListener" } else { "null" })
    })
    .shows()
    .rare()
    .help(Rule::ASYNC_1, "The CompletionListener, or null while sends block."),
    method("getDestination", &[Producer], "{on}.getDestination()", |run| {
        let Object::Producer { to, .. } = run.receiver().clone() else { wrong_receiver() };
        Ok(named(run, to))
    })
    .gives(Destination, "destination")
    .rare()
    .help(Rule::LB_6, "The destination that it was made for, or null if it is anonymous."),
    method("setDisableMessageID", PRODUCERS, "{on}.setDisableMessageID({enabled})", |run| {
        hints(run).disable_id = run.flag(&ENABLED);
        run.was_set()
    })
    .takes(&[ENABLED])
    .rare()
    .help(Rule::MSG_16, IGNORED_HINT),
    method("getDisableMessageID", PRODUCERS, "{on}.getDisableMessageID()", |run| said(hints(run).disable_id))
        .shows()
        .rare()
        .help(Rule::MSG_16, "Whether that hint was given."),
    method("setDisableMessageTimestamp", PRODUCERS, "{on}.setDisableMessageTimestamp({enabled})", |run| {
        hints(run).disable_timestamp = run.flag(&ENABLED);
        run.was_set()
    })
    .takes(&[ENABLED])
    .rare()
    .help(Rule::MSG_16, IGNORED_HINT),
    method("getDisableMessageTimestamp", PRODUCERS, "{on}.getDisableMessageTimestamp()", |run| {
        said(hints(run).disable_timestamp)
    })
    .shows()
    .rare()
    .help(Rule::MSG_16, "Whether that hint was given."),
];

pub(super) const WEBLOGIC: &[JavaMethod] = &[
    method("setTimeToDeliver", &[Producer], "{wl}.setTimeToDeliver({delayMs})", set_delay)
        .takes(&[DELAY.required()])
        .help(Rule::PROD_4, "How long later messages stay hidden after their send."),
    method("getTimeToDeliver", &[Producer], "{wl}.getTimeToDeliver()", |run| said(options(run)?.time_to_deliver_ms))
        .shows()
        .help(Rule::PROD_4, "The time-to-deliver, at first the factory's."),
    method("setRedeliveryLimit", PRODUCERS, "{wl}.setRedeliveryLimit({limit})", |run| {
        set(run, ProducerOption::RedeliveryLimit(run.number(&LIMIT)))
    })
    .takes(&[LIMIT.required()])
    .help(Rule::RED_3, "How often a later message may be redelivered before it goes to the error destination."),
    method("getRedeliveryLimit", PRODUCERS, "{wl}.getRedeliveryLimit()", |run| said(options(run)?.redelivery_limit))
        .shows()
        .help(Rule::RED_3, "The redelivery limit; -1 is none."),
    method("setSendTimeout", PRODUCERS, "{wl}.setSendTimeout({timeoutMs})", |run| {
        set(run, ProducerOption::SendTimeout(run.number(&TIMEOUT)))
    })
    .takes(&[TIMEOUT.required()])
    .help(Rule::QUO_4, "How long a send waits for room under a quota."),
    method("getSendTimeout", PRODUCERS, "{wl}.getSendTimeout()", |run| said(options(run)?.send_timeout_ms))
        .shows()
        .help(Rule::QUO_4, "The send timeout, at first the factory's."),
    method("setUnitOfOrder()", PRODUCERS, "{wl}.setUnitOfOrder()", |run| {
        set(run, ProducerOption::GeneratedUnitOfOrder)
    })
    .help(Rule::UOO_1, "Puts later messages in a unit-of-order with a generated name."),
    method("setUnitOfOrder(name)", PRODUCERS, "{wl}.setUnitOfOrder({name})", set_unit)
        .takes(&[NAME.required()])
        .help(Rule::UOO_1, "Puts later messages in a unit-of-order: they are processed one at a time, in order."),
    method("setUnitOfOrder(null)", PRODUCERS, "{wl}.setUnitOfOrder(null)", set_unit)
        .takes(&[CLEAR.required()])
        .help(Rule::UOO_1, "Puts later messages in no unit-of-order."),
    method("getUnitOfOrder", PRODUCERS, "{wl}.getUnitOfOrder()", |run| Ok(shown_text(options(run)?.unit_of_order)))
        .shows()
        .help(Rule::UOO_1, "The name of the unit-of-order, or null."),
    method("setCompressionThreshold", PRODUCERS, "{wl}.setCompressionThreshold({threshold})", |run| {
        set(run, ProducerOption::CompressionThreshold(run.number(&THRESHOLD)))
    })
    .takes(&[THRESHOLD.required()])
    .help(Rule::PROD_9, "A remote producer compresses a body that is larger than this."),
    method("getCompressionThreshold", PRODUCERS, "{wl}.getCompressionThreshold()", |run| {
        said(options(run)?.compression_threshold)
    })
    .shows()
    .help(Rule::PROD_9, "The compression threshold, at first the factory's."),
];

fn options(run: &mut Invocation) -> JmsResult<SendOptions> {
    let producer = run.producer();
    run.engine.send_options(producer).cloned()
}

fn hints<'a>(run: &'a mut Invocation) -> &'a mut Hints {
    let Object::Producer { hints, .. } = run.receiver() else { wrong_receiver() };
    hints
}

fn set(run: &mut Invocation, option: ProducerOption) -> JmsResult<Done> {
    let producer = run.producer();
    run.engine.set_producer_option(producer, option).and_then(|()| run.was_set())
}

fn set_delay(run: &mut Invocation) -> JmsResult<Done> {
    set(run, ProducerOption::TimeToDeliver(run.number(&DELAY)))
}

fn set_unit(run: &mut Invocation) -> JmsResult<Done> {
    set(run, ProducerOption::UnitOfOrder(run.text(&NAME)))
}

/// The message argument, unless it is null.
fn message(run: &mut Invocation) -> JmsResult<Option<ClientMessage>> {
    let Some(Object::Message(message, _)) = run.object(&MESSAGE) else { return Ok(None) };
    message.check_accessible().map(|()| Some(message.clone()))
}

fn purpose(run: &Invocation, to: Option<Rc<str>>, asynchronous: bool) -> Purpose {
    let variable = run.client.variables.get(&run.word(&MESSAGE));
    let message = variable.map(|variable| (variable.name.clone(), variable.stamp));
    Purpose::Send { message, to: to.unwrap_or_default(), asynchronous }
}

/// A JMSProducer writes its own properties and headers into each message that it sends.
fn add_extra(message: &mut ClientMessage, extra: &Content) -> JmsResult<()> {
    extra.properties.iter().try_for_each(|(name, value)| message.set_property(name, value.clone()))?;
    extra.correlation_id.iter().try_for_each(|id| message.set_correlation_id(Some(id.clone())))?;
    extra.reply_to.iter().try_for_each(|name| message.set_reply_to(Some(name.clone())))?;
    extra.jms_type.iter().try_for_each(|name| message.set_jms_type(Some(name.clone())))
}

fn send(run: &mut Invocation) -> JmsResult<Done> {
    let sent = try_send(run);
    run.client.produced.get_or_insert_default().failed += u64::from(sent.is_err());
    sent
}

fn unsupported(reason: &str) -> JmsError {
    Exception::UnsupportedOperation.because(Rule::MSG_17, reason)
}

/// The message that was given, or the one that a JMSProducer makes around a body.
fn outgoing(run: &mut Invocation) -> JmsResult<ClientMessage> {
    let around = |body| Ok(ClientMessage::with_content(Rc::new(Content { body, ..Content::default() })));
    if run.call.has(&TEXT) {
        around(Body::text(run.text(&TEXT)))
    } else if run.call.has(&OBJECT) {
        around(Body::object(run.text(&OBJECT)))
    } else if run.call.has(&BYTES) {
        around(Body::Bytes(run.word(&BYTES).as_bytes().into()))
    } else if run.call.has(&NAME) {
        let mut map = ClientMessage::new(BodyKind::Map);
        map.set_map_entry(&run.word(&NAME), run.call.value()).map(|()| map)
    } else {
        message(run)?.ok_or_else(|| Exception::MessageFormat.because(Rule::MSG_17, "The message is null."))
    }
}

fn try_send(run: &mut Invocation) -> JmsResult<Done> {
    let Object::Producer { id, to: own, extra, asynchronous, .. } = run.receiver().clone() else { wrong_receiver() };
    // Being closed comes before any fault in the arguments.
    run.engine.send_options(id)?;
    match (&own, run.call.has(&TO)) {
        (None, false) => return Err(unsupported("A producer without a destination needs one on each send.")),
        (Some(_), true) => {
            return Err(unsupported("A producer that was created for a destination cannot name one on a send."));
        }
        (None, true) | (Some(_), false) => {}
    }
    if run.call.is_null(&ASYNC) {
        return Err(Exception::IllegalArgument.because(Rule::MSG_17, "The CompletionListener is null."));
    }
    let (to, name) = run.destination(&TO)?.unzip();
    let mut message = outgoing(run)?;
    add_extra(&mut message, &extra.content())?;
    let has_arguments = [DELIVERY_MODE, PRIORITY, TIME_TO_LIVE].iter().any(|argument| run.call.has(argument));
    let arguments = has_arguments.then(|| (run.delivery_mode(), run.number(&PRIORITY), run.number(&TIME_TO_LIVE)));
    let asynchronous = asynchronous || run.flag(&ASYNC);
    let request =
        SendRequest { to, content: message.content(), arguments, asynchronous, forwarded: None, due_ms: None };
    let reply = run.engine.send(id, request)?;
    if let Some(Object::Message(held, _)) = run.object(&MESSAGE) {
        message.set_in_flight(asynchronous);
        *held = message;
    }
    Ok(asked(reply, Outcome::Sent, purpose(run, name.or(own), asynchronous)))
}

fn forward(run: &mut Invocation) -> JmsResult<Done> {
    let Object::Producer { id, extra, asynchronous, .. } = run.receiver().clone() else { wrong_receiver() };
    let forwarded = run.required_destination(&TO).and_then(|(to, name)| {
        let message = message(run)?;
        let reply = run.engine.forward(id, Some(to), message.as_ref(), &extra.content(), asynchronous)?;
        Ok(asked(reply, Outcome::Sent, purpose(run, Some(name), false)))
    });
    run.client.produced.get_or_insert_default().failed += u64::from(forwarded.is_err());
    forwarded
}
