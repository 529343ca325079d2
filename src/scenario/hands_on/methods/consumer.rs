//! Receiving, listening and browsing.

use super::{Method, method};
use crate::engine::{Outcome, Wait};
use crate::jms::{ClientMessage, Exception, JmsResult};
use crate::scenario::hands_on::argument::*;
use crate::scenario::hands_on::run::{Done, Purpose, Run, asked, nothing, said, wrong_receiver};
use crate::scenario::hands_on::transcript::describe;
use crate::scenario::hands_on::variable::Class::{self, *};
use crate::scenario::hands_on::variable::Object;

const CONSUMERS: &[Class] = &[Consumer, JmsConsumer];

pub(super) const RECEIVING: &[Method] = &[
    method("receive", CONSUMERS, "{on}.receive()", |run| receive(run, Wait::Forever))
        .gives(Class::MESSAGE, "received")
        .help("CON-3", "Takes the next message, and blocks until there is one."),
    method("receive(timeout)", CONSUMERS, "{on}.receive({timeoutMs})", |run| match run.number(&TIMEOUT).try_into() {
        Ok(0) => receive(run, Wait::Forever),
        Ok(timeout_ms) => receive(run, Wait::Ms(timeout_ms)),
        Err(_) => Err(Exception::Jms.because("", "A timeout cannot be negative.")),
    })
    .takes(&[TIMEOUT.required()])
    .gives(Class::MESSAGE, "received")
    .help("CON-4", "Takes the next message, or gives null when the time is up. 0 waits for ever."),
    method("receiveNoWait", CONSUMERS, "{on}.receiveNoWait()", |run| receive(run, Wait::No))
        .gives(Class::MESSAGE, "received")
        .help("CON-3", "Takes the next message if one is ready, and otherwise gives null."),
    method("setMessageListener", CONSUMERS, "{as} = new HeldListener(); {on}.setMessageListener({as})", |run| {
        let source = run.source();
        run.engine.set_listener(source.consumer, true)?;
        Ok(Done::Made(Object::Listener { source, in_on_message: false }, String::new()))
    })
    .gives(Listener, "listener")
    .help("CON-7", "Has messages pushed to a listener, which stays in onMessage until you let it return or throw."),
    method("setMessageListener(null)", CONSUMERS, "{on}.setMessageListener(null)", |run| {
        let consumer = run.source().consumer;
        run.engine.set_listener(consumer, false).map(nothing)
    })
    .takes(&[CLEAR.required()])
    .help("FLOW-5", "Takes the listener away. Messages that were pushed ahead go back."),
    method("letReturn", &[Listener], "{on}.letReturn()", |run| end_on_message(run, false))
        .help("ACK-1", "Ends onMessage normally. In Auto mode, that acknowledges the message."),
    method("letThrow", &[Listener], "{on}.letThrow()", |run| end_on_message(run, true))
        .help("ACK-5", "Ends onMessage with a RuntimeException. In Auto mode, the message comes straight back."),
];

pub(super) const BROWSING: &[Method] = &[
    method("getEnumeration", &[Browser], "{on}.getEnumeration()", enumerate)
        .gives(Enumeration, "messages")
        .help("QUE-3", "A snapshot of the messages that wait in the queue."),
    method("nextElement", &[Enumeration], "(Message) {on}.nextElement()", next_element)
        .gives(Class::MESSAGE, "browsed")
        .help("QUE-3", "The next message of the snapshot. The queue keeps it."),
    method("hasMoreElements", &[Enumeration], "{on}.hasMoreElements()", |run| {
        let Object::Enumeration { messages, position, .. } = run.receiver() else { wrong_receiver() };
        said(*position < messages.len())
    })
    .shows()
    .help("QUE-3", "Whether the snapshot has another message."),
];

fn receive(run: &mut Run, wait: Wait) -> JmsResult<Done> {
    let source = run.source();
    Ok(asked(run.engine.receive(source.consumer, wait)?, Outcome::Received, Purpose::Receive(source)))
}

fn end_on_message(run: &mut Run, throws: bool) -> JmsResult<Done> {
    let Object::Listener { source, in_on_message } = run.receiver() else { wrong_receiver() };
    let session = source.session;
    *in_on_message = false;
    run.client.consumed.get_or_insert_default().failed += u64::from(throws);
    run.engine.end_listener(session, throws);
    said("")
}

fn enumerate(run: &mut Run) -> JmsResult<Done> {
    let Object::Browser { session, from, address, selector, closed } = run.receiver().clone() else { wrong_receiver() };
    if closed {
        return Err(Exception::IllegalState.because("CON-5", "The browser is closed."));
    }
    let (_, messages) = run.engine.browse(session, address, selector.as_ref())?;
    let text = format!("Messages in it: {}.", messages.len());
    Ok(Done::Made(Object::Enumeration { from, messages: messages.into(), position: 0 }, text))
}

fn next_element(run: &mut Run) -> JmsResult<Done> {
    let Object::Enumeration { from, messages, position } = run.receiver() else { wrong_receiver() };
    let at_end = || Exception::NoSuchElement.because("QUE-3", "The enumeration has no more messages.");
    let message = messages.get(*position).ok_or_else(at_end)?;
    *position += 1;
    Ok(Done::Made(Object::Message(ClientMessage::received(message.clone(), from.clone()), None), describe(message)))
}
