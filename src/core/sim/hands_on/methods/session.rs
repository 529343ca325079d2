//! What a Session or a JMSContext makes, and how its work is acknowledged, committed or given back.

use std::rc::Rc;

use super::{JavaMethod, connection, method};
use crate::domain::{Address, Attribute};
use crate::engine::{ConsumerRequest, Method as Subscribe, SessionId, SessionMode};
use crate::jms::{Body, BodyKind, ClientMessage, Content, Exception, JmsError, JmsResult};
use crate::rule::Rule;
use crate::scenario::command::call::*;
use crate::sim::hands_on::run::{Done, Invocation, awaited, nothing, said, wrong_receiver};
use crate::sim::hands_on::variable::Class::{self, *};
use crate::sim::hands_on::variable::{Hints, MessageSource, Object};

const SESSIONS: &[Class] = &[Session, Context];
const PLAIN: &[Attribute] = &[FROM.required(), SELECTOR, NO_LOCAL];
const DURABLE: &[Attribute] = &[FROM.required(), SUBSCRIPTION.required(), SELECTOR, NO_LOCAL];
const SHARED: &[Attribute] = &[FROM.required(), SUBSCRIPTION.required(), SELECTOR];

/// On a JMSContext the result is a JMSConsumer; binding the call sees to that.
const fn subscriber(label: &'static str, kind: Subscribe, java: &'static str) -> JavaMethod {
    let arguments = match kind {
        Subscribe::Consumer => PLAIN,
        Subscribe::DurableSubscriber | Subscribe::DurableConsumer => DURABLE,
        Subscribe::SharedConsumer | Subscribe::SharedDurableConsumer => SHARED,
    };
    let on: &[Class] = if matches!(kind, Subscribe::DurableSubscriber) { &[Session] } else { SESSIONS };
    JavaMethod { subscribes: Some(kind), ..method(label, on, java, create_consumer) }
        .takes(arguments)
        .gives(Consumer, "consumer")
}

pub(super) const CREATING: &[JavaMethod] = &[
    method("createProducer", &[Session], "{on}.createProducer({to})", create_producer)
        .takes(&[TO.required()])
        .gives(Producer, "producer")
        .help(Rule::MSG_3, "Makes a producer, which sends to one destination."),
    method("createProducer(null)", &[Session], "{on}.createProducer(null)", create_producer)
        .takes(&[ANONYMOUS.required()])
        .gives(Producer, "producer")
        .help(Rule::LB_6, "Makes an anonymous producer, which names a destination on each send."),
    method("createProducer", &[Context], "{on}.createProducer()", create_producer)
        .gives(JmsProducer, "producer")
        .help(Rule::PROD_11, "Makes a JMSProducer, which names a destination on each send."),
    subscriber("createConsumer", Subscribe::Consumer, "{on}.createConsumer({from}«, {selector}«, {noLocal}»»)")
        .help(Rule::QUE_1, "Makes a consumer. On a topic it gets what is published while it is open."),
    subscriber(
        "createDurableSubscriber",
        Subscribe::DurableSubscriber,
        "{on}.createDurableSubscriber((Topic) {from}, {subscription}«, {selector}, {noLocal}»)",
    )
    .help(Rule::SUB_4, "Opens a durable subscription, which goes on collecting while its consumer is away."),
    subscriber(
        "createDurableConsumer",
        Subscribe::DurableConsumer,
        "{on}.createDurableConsumer((Topic) {from}, {subscription}«, {selector}, {noLocal}»)",
    )
    .help(Rule::SUB_4, "JMS 2.0's call for a durable subscription. The dialect decides whether a second one joins."),
    subscriber(
        "createSharedConsumer",
        Subscribe::SharedConsumer,
        "{on}.createSharedConsumer((Topic) {from}, {subscription}«, {selector}»)",
    )
    .help(Rule::SUB_3, "Joins a subscription whose consumers split its messages. It ends with the last of them."),
    subscriber(
        "createSharedDurableConsumer",
        Subscribe::SharedDurableConsumer,
        "{on}.createSharedDurableConsumer((Topic) {from}, {subscription}«, {selector}»)",
    )
    .help(Rule::SUB_5, "Joins a durable subscription whose consumers split its messages."),
    method("unsubscribe", SESSIONS, "{on}.unsubscribe({subscription})", unsubscribe)
        .takes(&[SUBSCRIPTION.required()])
        .help(Rule::SUB_10, "Deletes an idle durable subscription and its messages."),
    method("unsubscribe(topic, name)", SESSIONS, "{wl}.unsubscribe((Topic) {from}, {subscription})", unsubscribe)
        .takes(&[FROM.required(), SUBSCRIPTION.required()])
        .help(Rule::DT_10, "WebLogic's form, which an unrestricted client id needs."),
    method("createBrowser", SESSIONS, "{on}.createBrowser((Queue) {from}«, {selector}»)", create_browser)
        .takes(&[FROM.required(), SELECTOR])
        .gives(Browser, "browser")
        .help(Rule::QUE_3, "Makes a browser, which looks at a queue's messages and takes none."),
    method("createTemporaryQueue", SESSIONS, "{on}.createTemporaryQueue()", |run| create_temporary(run, false))
        .gives(TemporaryQueue, "replies")
        .help(Rule::QUE_4, "Makes a queue that only this connection can read, and that ends with it."),
    method("createTemporaryTopic", SESSIONS, "{on}.createTemporaryTopic()", |run| create_temporary(run, true))
        .gives(TemporaryTopic, "temporaryTopic")
        .help(Rule::QUE_4, "Makes a topic that only this connection can read, and that ends with it."),
];

pub(super) const MESSAGES: &[JavaMethod] = &[
    method("createTextMessage", SESSIONS, "{on}.createTextMessage(«{text}»)", |run| {
        create_message(run, Body::text(run.text(&TEXT)))
    })
    .takes(&[TEXT])
    .gives(Message(BodyKind::Text), "message")
    .help(Rule::MSG_1, "Makes a message whose body is a string."),
    method("createMapMessage", SESSIONS, "{on}.createMapMessage()", |run| {
        create_message(run, BodyKind::Map.empty_body())
    })
    .gives(Message(BodyKind::Map), "map")
    .help(Rule::MSG_1, "Makes a message whose body is named, typed values."),
    method("createBytesMessage", SESSIONS, "{on}.createBytesMessage()", |run| {
        create_message(run, BodyKind::Bytes.empty_body())
    })
    .gives(Message(BodyKind::Bytes), "bytes")
    .help(Rule::MSG_1, "Makes a message whose body is raw bytes."),
    method("createStreamMessage", SESSIONS, "{on}.createStreamMessage()", |run| {
        create_message(run, BodyKind::Stream.empty_body())
    })
    .gives(Message(BodyKind::Stream), "stream")
    .help(Rule::MSG_1, "Makes a message whose body is typed values, read in order."),
    method("createObjectMessage", SESSIONS, "{on}.createObjectMessage(«{text}»)", |run| {
        create_message(run, Body::object(run.text(&TEXT)))
    })
    .takes(&[TEXT])
    .gives(Message(BodyKind::Object), "object")
    .help(Rule::MSG_1, "Makes a message whose body is a serializable object; here, a String."),
    method("createMessage", SESSIONS, "{on}.createMessage()", |run| create_message(run, Body::None))
        .gives(Class::MESSAGE, "plain")
        .help(Rule::MSG_1, "Makes a message with headers and properties, and no body."),
];

pub(super) const SETTLING: &[JavaMethod] = &[
    method("acknowledge", &[Class::MESSAGE, Context], "{on}.acknowledge()", acknowledge)
        .help(Rule::ACK_2, "In Client mode, acknowledges all that the session has delivered. Other modes ignore it."),
    method("recover", SESSIONS, "{on}.recover()", |run| {
        run.session().and_then(|id| run.engine.recover(id)).map(nothing)
    })
    .help(Rule::ACK_4, "Gives back every unacknowledged message, to be delivered again."),
    method("commit", SESSIONS, "{on}.commit()", |run| {
        run.session().and_then(|id| run.engine.commit(id, run.caller)).map(awaited)
    })
    .help(Rule::TX_2, "Releases the transaction's sends and acknowledges its receipts."),
    method("rollback", SESSIONS, "{on}.rollback()", |run| {
        run.session().and_then(|id| run.engine.rollback(id, run.caller)).map(awaited)
    })
    .help(Rule::TX_2, "Discards the transaction's sends and gives back its receipts."),
    method("setRedeliveryDelay", SESSIONS, "{wl}.setRedeliveryDelay({delayMs})", |run| {
        let (session, delay_ms) = (run.session()?, run.number(&DELAY));
        run.engine.set_redelivery_delay(session, delay_ms).map(nothing)
    })
    .takes(&[DELAY.required()])
    .help(Rule::RED_1, "How long a message stays hidden after a rollback or recover."),
    method("getTransacted", SESSIONS, "{on}.getTransacted()", |run| said(mode(run).is_transacted()))
        .shows()
        .rare()
        .help(Rule::TX_1, "Whether it is transacted."),
    method("getAcknowledgeMode", &[Session], "{on}.getAcknowledgeMode()", mode_name)
        .shows()
        .rare()
        .help(Rule::ACK_1, "How it acknowledges, or SESSION_TRANSACTED."),
    method("getSessionMode", &[Context], "{on}.getSessionMode()", mode_name)
        .shows()
        .rare()
        .help(Rule::ACK_1, "How it acknowledges, or SESSION_TRANSACTED."),
];

pub(super) const XA: &[JavaMethod] = &[
    method("getXAResource", &[Session], "((XASession) {on}).getXAResource()", |run| match *run.receiver() {
        Object::Session { id, mode: SessionMode::Xa } => {
            Ok(Done::Made(Object::XaResource { session: id, branch: None }, String::new()))
        }
        _ => Err(Exception::ClassCast.because(Rule::TX_5, "This is not an XASession.")),
    })
    .gives(XaResource, "xa")
    .help(Rule::TX_5, "The handle by which a transaction manager ends an XA session's work."),
    method("start(xid)", &[XaResource], "{on}.start({xid}, XAResource.TMNOFLAGS)", xa_start)
        .takes(&[XID.required()])
        .help(Rule::TX_5, "Begins a transaction, which takes in the session's sends and receipts."),
    method("end(xid)", &[XaResource], "{on}.end({xid}, XAResource.TMSUCCESS)", xa_end)
        .takes(&[XID.required()])
        .help(Rule::TX_5, "Says that the transaction's work is done, so that it can be prepared."),
    method("prepare(xid)", &[XaResource], "{on}.prepare({xid})", xa_prepare)
        .takes(&[XID.required()])
        .shows()
        .help(Rule::TX_5, "Phase one: the work goes to the stores, where it survives a crash."),
    method("commit(xid)", &[XaResource], "{on}.commit({xid}, false)", |run| xa_decide(run, true))
        .takes(&[XID.required()])
        .help(Rule::TX_5, "Phase two: commits a prepared transaction."),
    method("rollback(xid)", &[XaResource], "{on}.rollback({xid})", |run| xa_decide(run, false))
        .takes(&[XID.required()])
        .help(Rule::TX_5, "Rolls a transaction back, prepared or not."),
    method("recover", &[XaResource], "java.util.Arrays.toString({on}.recover(XAResource.TMSTARTRSCAN))", |run| {
        xa_state(run)?;
        said(format!("[{}]", run.engine.xa_recover().join(", ")))
    })
    .shows()
    .help(Rule::TX_5, "Lists the prepared transactions, which are in doubt until you decide."),
];

fn mode(run: &mut Invocation) -> SessionMode {
    let (Object::Session { mode, .. } | Object::Context { mode, .. }) = *run.receiver() else { wrong_receiver() };
    mode
}

fn mode_name(run: &mut Invocation) -> JmsResult<Done> {
    let name = match mode(run) {
        SessionMode::Auto => "AUTO_ACKNOWLEDGE",
        SessionMode::Client => "CLIENT_ACKNOWLEDGE",
        SessionMode::DupsOk => "DUPS_OK_ACKNOWLEDGE",
        SessionMode::Transacted | SessionMode::Xa => "SESSION_TRANSACTED",
    };
    said(format!("{}.{name}", run.call.receiver.java_name()))
}

fn create_producer(run: &mut Invocation) -> JmsResult<Done> {
    // A null destination makes it anonymous.
    let destination = run.destination_name(&TO).map(|_| run.required_destination(&TO)).transpose()?;
    let (session, (address, to)) = (run.session()?, destination.unzip());
    let id = run.engine.create_producer(session, address)?;
    run.client.producers.push(id);
    run.client.produced.get_or_insert_default();
    let extra = ClientMessage::new(BodyKind::None);
    Ok(Done::Made(Object::Producer { id, to, extra, asynchronous: false, hints: Hints::default() }, String::new()))
}

fn create_consumer(run: &mut Invocation) -> JmsResult<Done> {
    let (session, (address, name)) = (run.session()?, run.required_destination(&FROM)?);
    let request = ConsumerRequest {
        method: run.call.method.subscribes.unwrap_or_default(),
        name: run.call.has(&SUBSCRIPTION).then(|| run.word(&SUBSCRIPTION)),
        selector: run.selector()?,
        no_local: run.flag(&NO_LOCAL),
        ..ConsumerRequest::of(address)
    };
    let consumer = run.engine.create_consumer(session, request)?;
    run.client.consumers.push((consumer, session));
    run.client.consumed.get_or_insert_default();
    if let Object::Context { auto_start: true, .. } = run.receiver() {
        connection::start(run)?;
    }
    let member = run.engine.consumer_member(consumer).map(|id| run.engine.topology().members[id].name.clone());
    let text = format!("Attached to {}.", member.unwrap_or_default());
    Ok(Done::Made(Object::Consumer(MessageSource { consumer, session, name }), text))
}

fn unsubscribe(run: &mut Invocation) -> JmsResult<Done> {
    let (session, name, topic) = (run.session()?, run.word(&SUBSCRIPTION), run.destination(&FROM)?);
    run.engine.unsubscribe(session, &name, topic.map(|(address, _)| address)).map(nothing)
}

fn create_browser(run: &mut Invocation) -> JmsResult<Done> {
    let (session, (address, from), selector) = (run.session()?, run.required_destination(&FROM)?, run.selector()?);
    let (member, _) = run.engine.browse(session, address, selector.as_ref())?;
    let text = format!("It looks at {}.", run.engine.topology().members[member].name);
    let address = Address::Member(member);
    Ok(Done::Made(Object::Browser { session, from, address, selector, closed: false }, text))
}

fn create_temporary(run: &mut Invocation, is_topic: bool) -> JmsResult<Done> {
    let address = run.session().and_then(|session| run.engine.create_temporary(session, is_topic))?;
    let name = run.engine.topology().name_of(address).clone();
    Ok(Done::Made(Object::Destination { name: name.clone(), address: Ok(address) }, name.to_string()))
}

fn create_message(run: &mut Invocation, body: Body) -> JmsResult<Done> {
    run.session()?;
    let message = ClientMessage::with_content(Rc::new(Content { body, ..Content::default() }));
    Ok(Done::Made(Object::Message(message, None), String::new()))
}

fn acknowledge(run: &mut Invocation) -> JmsResult<Done> {
    let before = run.engine.acknowledged_by(run.client.app);
    if let Object::Message(message, delivery) = run.receiver() {
        let delivery = message.check_accessible().map(|()| *delivery)?;
        delivery.map_or(Ok(()), |(session, id)| run.engine.acknowledge_message(session, id))?;
    } else {
        run.session().and_then(|session| run.engine.acknowledge(session))?;
    }
    said(format!("Messages acknowledged: {}.", run.engine.acknowledged_by(run.client.app) - before))
}

fn xa_error(code: &str, reason: &str) -> JmsError {
    Exception::Xa.because(Rule::TX_5, format!("{code}: {reason}"))
}

/// The session, and whether the named transaction has ended if it is the one that the resource has started.
fn xa_state(run: &mut Invocation) -> JmsResult<(SessionId, Option<bool>)> {
    let xid = run.word(&XID);
    let Object::XaResource { session, branch } = run.receiver().clone() else { wrong_receiver() };
    if !run.engine.session_is_open(session) {
        return Err(xa_error("XAER_RMFAIL", "The session is closed."));
    }
    Ok((session, branch.filter(|(started, _)| *started == xid).map(|(_, ended)| ended)))
}

fn xa_branch<'a>(run: &'a mut Invocation) -> &'a mut Option<(Rc<str>, bool)> {
    let Object::XaResource { branch, .. } = run.receiver() else { wrong_receiver() };
    branch
}

fn xa_start(run: &mut Invocation) -> JmsResult<Done> {
    let xid = xa_state(run).map(|_| run.word(&XID))?;
    if run.engine.xa_recover().contains(&xid) {
        return Err(xa_error("XAER_DUPID", &format!("transaction {xid} is already prepared.")));
    }
    if let Some((open, _)) = xa_branch(run) {
        return Err(xa_error("XAER_PROTO", &format!("transaction {open} must be prepared or rolled back first.")));
    }
    *xa_branch(run) = Some((xid, false));
    said("")
}

fn xa_end(run: &mut Invocation) -> JmsResult<Done> {
    xa_state(run)?.1.ok_or_else(|| xa_error("XAER_NOTA", "this resource has not started that transaction."))?;
    *xa_branch(run) = Some((run.word(&XID), true));
    said("")
}

fn xa_prepare(run: &mut Invocation) -> JmsResult<Done> {
    let (session, Some(true)) = xa_state(run)? else {
        return Err(xa_error("XAER_PROTO", "a transaction must be started and ended before it is prepared."));
    };
    let xid = run.word(&XID);
    *xa_branch(run) = None;
    run.engine.xa_prepare(session, &xid).and_then(|()| said("XA_OK"))
}

fn xa_decide(run: &mut Invocation, commit: bool) -> JmsResult<Done> {
    let xid = run.word(&XID);
    match xa_state(run)? {
        (_, None) => run.engine.xa_decide(&xid, commit).map(nothing),
        _ if commit => Err(xa_error("XAER_PROTO", "a two-phase commit needs a prepare first.")),
        (session, _) => {
            *xa_branch(run) = None;
            run.engine.xa_abandon(session).map(nothing)
        }
    }
}
