//! Looking names up, connecting, starting, stopping and closing.

use super::{JavaMethod, method};
use crate::domain::Address;
use crate::engine::{Caller, ConnectRequest, ConnectionId, Dialect, SessionId, SessionMode};
use crate::jms::JmsResult;
use crate::rule::Rule;
use crate::scenario::command::call::*;
use crate::sim::hands_on::run::{Done, Invocation, awaited, nothing, said, shown_text, wrong_receiver};
use crate::sim::hands_on::variable::Class::{self, *};
use crate::sim::hands_on::variable::{MessageSource, Object, Variable};
use crate::sim::hands_on::{InitialContext, Listened};

const CONNECTIONS: &[Class] = &[Connection, Context];

pub(super) const NAMING: &[JavaMethod] = &[
    method("lookup(factory)", &[Naming], "(ConnectionFactory) {on}.lookup({factory})", lookup_factory)
        .takes(&[FACTORY.required()])
        .gives(Factory, "factory")
        .help(Rule::TGT_11, "Finds a connection factory by its JNDI name. Every JMS program starts here."),
    method("lookup(destination)", &[Naming], "(Destination) {on}.lookup({destination})", lookup_destination)
        .takes(&[DESTINATION.required()])
        .gives(Destination, "destination")
        .help(Rule::TGT_11, "Finds a queue or a topic by its JNDI name."),
    method("initialContext", &[Naming], "{on} = initialContext({server}, {user})", initial_context)
        .takes(&[SERVER, USER, COLOCATED])
        .help(Rule::LB_7, "Chooses the server or cluster for later lookups, the user, and where the client runs."),
];

pub(super) const CONNECTING: &[JavaMethod] = &[
    method("createConnection", &[Factory], "{on}.createConnection()", create_connection)
        .gives(Connection, "connection")
        .help(
            Rule::CON_3,
            "Opens a connection to one server. It can send at once, but receives nothing until started.",
        ),
    method("createXAConnection", &[Factory], "((XAConnectionFactory) {on}).createXAConnection()", create_connection)
        .gives(Connection, "connection")
        .help(Rule::TX_5, "Opens a connection for XA sessions, which need a factory with XA enabled."),
    method("createContext", &[Factory], "{on}.createContext({contextMode})", create_context)
        .takes(&[MODE])
        .gives(Context, "context")
        .since_2_0()
        .help(Rule::CON_3, "The simplified API: a connection and a session in one, with unchecked exceptions."),
    method("createContext", &[Context], "{on}.createContext({contextMode})", |run| {
        let connection = run.connection();
        let started = matches!(run.receiver(), Object::Context { started: true, .. });
        Ok(Done::Made(context(run, connection, started), "It shares the connection.".to_owned()))
    })
    .takes(&[MODE])
    .gives(Context, "context")
    .rare()
    .help(Rule::CON_8, "Another session on the same connection, which stays open until the last context is closed."),
    method("createSession", &[Connection], "{on}.createSession({mode})", |run| {
        let mode = run.session_mode();
        create_session(run, mode)
    })
    .takes(&[MODE])
    .gives(Session, "session")
    .help(Rule::ACK_1, "Opens a session: one thread's sends and receipts, acknowledged in one way."),
    method("createXASession", &[Connection], "((XAConnection) {on}).createXASession()", |run| {
        create_session(run, SessionMode::Xa)
    })
    .gives(Session, "session")
    .help(Rule::TX_5, "Opens a session whose transactions you end as their manager, through its XAResource."),
    method("start", CONNECTIONS, "{on}.start()", |run| start(run).map(nothing))
        .help(Rule::CON_3, "Lets messages flow to the connection's consumers."),
    method("stop", CONNECTIONS, "{on}.stop()", stop)
        .help(Rule::CON_4, "Waits for running listeners, then holds deliveries."),
    method("setClientID", CONNECTIONS, "{on}.setClientID({clientId})", |run| {
        let (connection, client_id) = (run.connection(), run.word(&CLIENT_ID));
        run.engine.set_client_id(connection, &client_id).map(nothing)
    })
    .takes(&[CLIENT_ID.required()])
    .help(Rule::CON_1, "Names the client, as durable subscriptions need. It must be the connection's first call."),
    method("getClientID", CONNECTIONS, "{on}.getClientID()", |run| {
        let connection = run.connection();
        run.engine.client_id(connection).map(shown_text)
    })
    .shows()
    .help(Rule::CON_1, "The client id that was set, or that the factory gave."),
    method("setAutoStart", &[Context], "{on}.setAutoStart({enabled})", |run| {
        let enabled = run.flag(&ENABLED);
        let Object::Context { auto_start, .. } = run.receiver() else { wrong_receiver() };
        *auto_start = enabled;
        said("")
    })
    .takes(&[ENABLED])
    .help(Rule::CON_3, "Whether creating a consumer starts the context, as it does at first."),
    method("getAutoStart", &[Context], "{on}.getAutoStart()", |run| {
        said(matches!(run.receiver(), Object::Context { auto_start: true, .. }))
    })
    .shows()
    .rare()
    .help(Rule::CON_3, "Whether creating a consumer starts the context."),
    method("setExceptionListener", CONNECTIONS, "{on}.setExceptionListener(exceptionListener)", listen)
        .help(Rule::HA_2, "Has a listener told when the connection is lost. Without one, only the next call tells."),
    method("setExceptionListener(null)", CONNECTIONS, "{on}.setExceptionListener(null)", listen)
        .takes(&[CLEAR.required()])
        .rare()
        .help(Rule::CON_7, "Takes the connection's ExceptionListener away."),
    method("setExceptionListener", &[Session], "{wl}.setExceptionListener(exceptionListener)", listen).rare().help(
        Rule::HA_2,
        "WebLogic's listener for a session, which is told when the server closes one of its consumers.",
    ),
    method("getExceptionListener", CONNECTIONS, "{on}.getExceptionListener()", |run| {
        let connection = Listened::Connection(run.connection());
        said(if run.client.listened_to.contains(&connection) { "exceptionListener" } else { "null" })
    })
    .shows()
    .rare()
    .help(Rule::CON_7, "The connection's ExceptionListener, or null."),
    method("getMetaData", CONNECTIONS, "{on}.getMetaData().getJMSVersion()", |run| {
        said(if run.engine.dialect() == Dialect::Jms11 { "\"1.1\"" } else { "\"2.0\"" })
    })
    .shows()
    .rare()
    .help(Rule::DIALECT_5, "The version of JMS that the provider offers."),
];

pub(super) const CLOSING: &[JavaMethod] = &[
    method("close", &[Connection, Context, Session, Producer, Consumer, JmsConsumer, Browser], "{on}.close()", close)
        .even_when_closed()
        .help(Rule::CON_5, "Closes it and all that it made. A session gives back what it has not acknowledged."),
    method("delete", &[TemporaryQueue, TemporaryTopic], "{on}.delete()", |run| {
        let (address, _) = run.required_destination(&ON)?;
        run.engine.delete_temporary(address).map(nothing)
    })
    .help(Rule::QUE_5, "Deletes a temporary destination that has no open consumer."),
    method("exit", &[Naming], "System.exit(1)", |run| {
        run.client.end(run.engine);
        said("The process has ended, and its objects with it.")
    })
    .help(Rule::ACK_7, "Ends the client's process without closing anything, as a crash would."),
];

fn initial_context(run: &mut Invocation) -> JmsResult<Done> {
    run.client.place =
        InitialContext { server: run.text(&SERVER), user: run.text(&USER), colocated: run.flag(&COLOCATED) };
    said(if run.client.place.colocated { "The client runs in the server's JVM." } else { "The client is remote." })
}

fn lookup_factory(run: &mut Invocation) -> JmsResult<Done> {
    let name = run.word(&FACTORY);
    let context = run.context_for(&name)?;
    let factory = run.engine.lookup_factory(context, &name)?;
    let InitialContext { user, colocated, .. } = run.client.place.clone();
    let request =
        ConnectRequest { app: run.client.app, instance: 0, context, factory, colocated, user, forced_sharing: None };
    Ok(Done::Made(Object::Factory(request), String::new()))
}

fn lookup_destination(run: &mut Invocation) -> JmsResult<Done> {
    let name = run.word(&DESTINATION);
    let address = run.engine.lookup_destination(run.context_for(&name)?, &name)?;
    let topology = run.engine.topology();
    let distributed = if matches!(address, Address::Distributed(_)) { "distributed " } else { "" };
    let text = format!("A {distributed}{}.", if topology.is_topic(address) { "topic" } else { "queue" });
    Ok(Done::Made(Object::Destination { name, address: Ok(address) }, text))
}

fn connect(run: &mut Invocation) -> JmsResult<(ConnectionId, String)> {
    let Object::Factory(request) = run.receiver().clone() else { wrong_receiver() };
    let id = run.engine.connect(request)?;
    run.client.connections.push(id);
    let host = run.engine.connection_host(id).map(|host| run.engine.topology().servers[host].name.clone());
    Ok((id, format!("Connected to {}.", host.unwrap_or_default())))
}

fn create_connection(run: &mut Invocation) -> JmsResult<Done> {
    connect(run).map(|(id, text)| Done::Made(Object::Connection { id, started: false }, text))
}

fn create_context(run: &mut Invocation) -> JmsResult<Done> {
    let (connection, text) = connect(run)?;
    Ok(Done::Made(context(run, connection, false), text))
}

fn context(run: &mut Invocation, connection: ConnectionId, started: bool) -> Object {
    run.client.contexts.push(connection);
    Object::Context { connection, started, auto_start: true, mode: run.session_mode(), session: None, released: false }
}

fn listen(run: &mut Invocation) -> JmsResult<Done> {
    let of = match *run.receiver() {
        Object::Session { id, .. } => Listened::Session(id),
        _ => Listened::Connection(run.connection()),
    };
    run.client.listened_to.retain(|&other| other != of);
    if !run.flag(&CLEAR) {
        run.client.listened_to.push(of);
    }
    said("")
}

fn create_session(run: &mut Invocation, mode: SessionMode) -> JmsResult<Done> {
    let connection = run.connection();
    let id = run.engine.create_session(connection, mode)?;
    Ok(Done::Made(Object::Session { id, mode }, String::new()))
}

fn note_started(run: &mut Invocation, now: bool) {
    if let Object::Connection { started, .. } | Object::Context { started, .. } = run.receiver() {
        *started = now;
    }
}

pub(super) fn start(run: &mut Invocation) -> JmsResult<()> {
    let connection = run.connection();
    run.engine.start_connection(connection).map(|()| note_started(run, true))
}

fn stop(run: &mut Invocation) -> JmsResult<Done> {
    let connection = run.connection();
    let reply = run.engine.stop_connection(connection, run.caller)?;
    note_started(run, false);
    Ok(awaited(reply))
}

fn close(run: &mut Invocation) -> JmsResult<Done> {
    match run.receiver() {
        &mut Object::Connection { id, .. } => run.engine.close_connection(id, run.caller).map(awaited),
        Object::Context { released: true, .. } => said(""),
        &mut Object::Context { connection, session, .. } => close_context(run, connection, session),
        &mut Object::Session { id, .. } => run.engine.close_session(id, run.caller).map(awaited),
        &mut Object::Producer { id, .. } => run.engine.close_producer(id, run.caller).map(awaited),
        Object::Browser { closed, .. } => {
            *closed = true;
            said("")
        }
        _ => close_consumer(run),
    }
}

/// CON-8.
fn close_context(run: &mut Invocation, connection: ConnectionId, session: Option<SessionId>) -> JmsResult<Done> {
    let mut sharers = (0..run.client.contexts.len()).filter(|&index| run.client.contexts[index] == connection);
    let Some(spare) = sharers.nth(1) else { return run.engine.close_connection(connection, run.caller).map(awaited) };
    let closing = session.map(|id| run.engine.close_session(id, run.caller)).transpose()?;
    run.client.contexts.remove(spare);
    if let Object::Context { released, .. } = run.receiver() {
        *released = true;
    }
    Ok(closing.map_or(nothing(()), awaited))
}

/// CON-6.
fn close_consumer(run: &mut Invocation) -> JmsResult<Done> {
    let MessageSource { consumer, session, .. } = run.source();
    let is_at_work = |held: &Variable| matches!(&held.object, Object::Listener { source, in_on_message: true } if source.consumer == consumer);
    if run.caller != Caller::Listener(session) && run.client.variables.latest(is_at_work).is_some() {
        return run.engine.close_consumer_after_listener(consumer).map(awaited);
    }
    run.engine.close_consumer(consumer);
    said("")
}
