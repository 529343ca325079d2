//! Receiving, listening and browsing.

use super::destination::named;
use super::{JavaMethod, method};
use crate::engine::{Outcome, Wait};
use crate::jms::{ClientMessage, Exception, JmsResult};
use crate::rule::Rule;
use crate::scenario::command::call::*;
use crate::sim::hands_on::run::{Done, Invocation, Purpose, asked, nothing, said, shown_text, wrong_receiver};
use crate::sim::hands_on::transcript::describe;
use crate::sim::hands_on::variable::Class::{self, *};
use crate::sim::hands_on::variable::{Object, Variable};

const CONSUMERS: &[Class] = &[Consumer, JmsConsumer];

pub(super) const RECEIVING: &[JavaMethod] = &[
    method("receive", CONSUMERS, "{on}.receive()", |run| receive(run, Wait::Forever))
        .gives(Class::MESSAGE, "received")
        .help(Rule::CON_3, "Takes the next message, and blocks until there is one."),
    method("receive(timeout)", CONSUMERS, "{on}.receive({timeoutMs})", |run| receive(run, timeout(run)?))
        .takes(&[TIMEOUT.required()])
        .gives(Class::MESSAGE, "received")
        .help(Rule::CON_4, "Takes the next message, or gives null when the time is up. 0 waits for ever."),
    method("receiveNoWait", CONSUMERS, "{on}.receiveNoWait()", |run| receive(run, Wait::No))
        .gives(Class::MESSAGE, "received")
        .help(Rule::CON_3, "Takes the next message if one is ready, and otherwise gives null."),
    method("receiveBody", &[JmsConsumer], "{on}.receiveBody({class})", |run| receive_body(run, Wait::Forever))
        .takes(&[CLASS])
        .shows()
        .help(Rule::MSG_15, "Takes the next message and gives only its body. It blocks until there is one."),
    method("receiveBody(timeout)", &[JmsConsumer], "{on}.receiveBody({class}, {timeoutMs})", |run| {
        receive_body(run, timeout(run)?)
    })
    .takes(&[CLASS, TIMEOUT.required()])
    .shows()
    .help(Rule::MSG_15, "Gives the next message's body, or null when the time is up. 0 waits for ever."),
    method("receiveBodyNoWait", &[JmsConsumer], "{on}.receiveBodyNoWait({class})", |run| receive_body(run, Wait::No))
        .takes(&[CLASS])
        .shows()
        .help(Rule::MSG_15, "Gives the next message's body if one is ready, and otherwise null."),
    method("setMessageListener", CONSUMERS, "{as} = new HeldListener(); {on}.setMessageListener({as})", |run| {
        let source = run.source();
        run.engine.set_listener(source.consumer, true)?;
        Ok(Done::Made(Object::Listener { source, in_on_message: false }, String::new()))
    })
    .gives(Listener, "listener")
    .help(Rule::CON_7, "Has messages pushed to a listener, which stays in onMessage until you let it return or throw."),
    method("setMessageListener(null)", CONSUMERS, "{on}.setMessageListener(null)", |run| {
        let consumer = run.source().consumer;
        run.engine.set_listener(consumer, false).map(nothing)
    })
    .takes(&[CLEAR.required()])
    .help(Rule::FLOW_5, "Takes the listener away. Messages that were pushed ahead go back."),
    method("getMessageListener", CONSUMERS, "{on}.getMessageListener()", |run| {
        let consumer = run.source().consumer;
        let (_, listens) = run.engine.consumer_request(consumer)?;
        let is_its =
            |held: &Variable| matches!(&held.object, Object::Listener { source, .. } if source.consumer == consumer);
        said(run.client.variables.latest(is_its).filter(|_| listens).map_or("null", |listener| &listener.name))
    })
    .shows()
    .rare()
    .help(Rule::CON_7, "The listener that is set, or null."),
    method("getMessageSelector", &[Consumer, JmsConsumer, Browser], "{on}.getMessageSelector()", |run| {
        let selector = match run.receiver().clone() {
            Object::Browser { selector, .. } => selector,
            _ => {
                let consumer = run.source().consumer;
                run.engine.consumer_request(consumer)?.0.selector.clone()
            }
        };
        Ok(shown_text(selector.map(|selector| selector.text().into())))
    })
    .shows()
    .rare()
    .help(Rule::SEL_1, "The selector, or null if it has none or an empty one."),
    method("letReturn", &[Listener], "{on}.letReturn()", |run| end_on_message(run, false))
        .help(Rule::ACK_1, "Ends onMessage normally. In Auto mode, that acknowledges the message."),
    method("letThrow", &[Listener], "{on}.letThrow()", |run| end_on_message(run, true))
        .help(Rule::ACK_5, "Ends onMessage with a RuntimeException. In Auto mode, the message comes straight back."),
];

pub(super) const BROWSING: &[JavaMethod] = &[
    method("getEnumeration", &[Browser], "{on}.getEnumeration()", enumerate)
        .gives(Enumeration, "messages")
        .help(Rule::QUE_3, "A snapshot of the messages that wait in the queue."),
    method("nextElement", &[Enumeration], "(Message) {on}.nextElement()", next_element)
        .gives(Class::MESSAGE, "browsed")
        .help(Rule::QUE_3, "The next message of the snapshot. The queue keeps it."),
    method("hasMoreElements", &[Enumeration], "{on}.hasMoreElements()", |run| {
        let Object::Enumeration { messages, position, .. } = run.receiver() else { wrong_receiver() };
        said(*position < messages.len())
    })
    .shows()
    .help(Rule::QUE_3, "Whether the snapshot has another message."),
    method("getQueue", &[Browser], "{on}.getQueue()", |run| {
        let Object::Browser { from, .. } = run.receiver().clone() else { wrong_receiver() };
        Ok(named(run, Some(from)))
    })
    .gives(Destination, "queue")
    .rare()
    .help(Rule::QUE_3, "The queue that it looks at."),
];

fn receive(run: &mut Invocation, wait: Wait) -> JmsResult<Done> {
    let source = run.source();
    Ok(asked(run.engine.receive(source.consumer, wait)?, Outcome::Received, Purpose::Receive(source)))
}

fn timeout(run: &Invocation) -> JmsResult<Wait> {
    match run.number(&TIMEOUT).try_into() {
        Ok(0) => Ok(Wait::Forever),
        Ok(timeout_ms) => Ok(Wait::Ms(timeout_ms)),
        Err(_) => Err(Exception::Jms.because(Rule::None, "A timeout cannot be negative.")),
    }
}

fn receive_body(run: &mut Invocation, wait: Wait) -> JmsResult<Done> {
    let (source, class) = (run.source(), run.body_class());
    let always_delivers = !run.engine.acknowledges_by_itself(source.session);
    let reply = run.engine.receive_as(source.consumer, wait, Some(class))?;
    Ok(asked(reply, Outcome::Received, Purpose::ReceiveBody { source, class, always_delivers }))
}

fn end_on_message(run: &mut Invocation, throws: bool) -> JmsResult<Done> {
    let Object::Listener { source, in_on_message } = run.receiver() else { wrong_receiver() };
    let session = source.session;
    *in_on_message = false;
    run.client.consumed.get_or_insert_default().failed += u64::from(throws);
    run.engine.end_listener(session, throws);
    said("")
}

fn enumerate(run: &mut Invocation) -> JmsResult<Done> {
    let Object::Browser { session, from, address, selector, .. } = run.receiver().clone() else { wrong_receiver() };
    let (_, messages) = run.engine.browse(session, address, selector.as_ref())?;
    let text = format!("Messages in it: {}.", messages.len());
    Ok(Done::Made(Object::Enumeration { from, messages: messages.into(), position: 0 }, text))
}

fn next_element(run: &mut Invocation) -> JmsResult<Done> {
    let Object::Enumeration { from, messages, position } = run.receiver() else { wrong_receiver() };
    let at_end = || Exception::NoSuchElement.because(Rule::QUE_3, "The enumeration has no more messages.");
    let message = messages.get(*position).ok_or_else(at_end)?;
    *position += 1;
    Ok(Done::Made(Object::Message(ClientMessage::received(message.clone(), from.clone()), None), describe(message)))
}
