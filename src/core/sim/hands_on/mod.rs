//! Hands-on clients: applications that a person, or a script, drives one JMS call at a time.

mod call;
mod class;
mod draft;
mod error;
mod guide;
pub(super) mod java;
mod methods;
#[cfg(test)]
pub(crate) mod reference;
mod roster;
mod run;
#[cfg(test)]
mod tests;
mod transcript;
mod variable;

use std::collections::VecDeque;
use std::rc::Rc;

pub use call::{JavaCall, Thread};
pub use draft::Draft;
pub use error::{CallError, ScriptingError};
pub use guide::Suggestion;
pub use methods::{GROUPS, JavaMethod};
pub use roster::MAX_CLIENTS;
pub(super) use roster::{CallChecker, check_names, scenario_with_calls, unscripted_calls};
pub use transcript::{Act, CallEnding, EntryReport, Transcript, TranscriptEntry};
pub use variable::{Class, JNDI, Object, Variable, Variables, message_of};

use super::runtime::Runtime;
use super::{ClientStatus, ClientView, ConsumerCounts, ProducerReport};
use crate::domain::{Attributes, Kind};
use crate::engine::{
    AppId, Caller, ConnectionId, ConsumerId, Engine, Notice, Outcome, ProducerId, Receipt, Reply, SessionId, Ticket,
};
use crate::jms::{ClientMessage, Exception, JmsError, JmsResult, Message};
use crate::plural::counted;
use crate::rule::Rule;
use crate::scenario::Verb;
use crate::scenario::command::call as arg;
use run::{Done, Invocation, Purpose};
use transcript::{Thrown, describe};
use variable::MessageSource;

/// What `initialContext` has said.
#[derive(Clone, Default)]
struct InitialContext {
    server: Option<Rc<str>>,
    user: Option<Rc<str>>,
    colocated: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Listened {
    Connection(ConnectionId),
    Session(SessionId),
}

/// A call that has blocked, or an asynchronous send whose callback is to come.
#[derive(Clone)]
struct Pending {
    ticket: Ticket,
    entry: u64,
    call: JavaCall,
    purpose: Purpose,
}

impl Pending {
    fn blocks(&self) -> bool {
        !matches!(self.purpose, Purpose::Send { asynchronous: true, .. })
    }
}

#[derive(Clone)]
pub struct HandsOn {
    pub app: AppId,
    pub name: Rc<str>,
    pub variables: Variables,
    pub transcript: Transcript,
    place: InitialContext,
    pending: Vec<Pending>,
    /// Calls whose thread is blocked in an earlier one, with their turns.
    queued: VecDeque<(Attributes, Option<u64>)>,
    /// The session whose CompletionListener has just been called.
    in_callback: Option<SessionId>,
    /// All that it has open, whether or not a variable still holds it.
    connections: Vec<ConnectionId>,
    /// A connection once for each JMSContext that keeps it open (CON-8).
    contexts: Vec<ConnectionId>,
    /// Those that have an ExceptionListener.
    listened_to: Vec<Listened>,
    producers: Vec<ProducerId>,
    consumers: Vec<(ConsumerId, SessionId)>,
    /// None until it has made a producer, or a consumer.
    produced: Option<ProducerReport>,
    consumed: Option<ConsumerCounts>,
}

impl HandsOn {
    pub(super) fn new(app: AppId, name: &str) -> Self {
        Self {
            app,
            name: name.into(),
            variables: Variables::default(),
            transcript: Transcript::default(),
            place: InitialContext::default(),
            pending: Vec::new(),
            queued: VecDeque::new(),
            in_callback: None,
            connections: Vec::new(),
            contexts: Vec::new(),
            listened_to: Vec::new(),
            producers: Vec::new(),
            consumers: Vec::new(),
            produced: None,
            consumed: None,
        }
    }

    /// One that has made no call yet, and so is in no simulation.
    pub fn unborn(name: &str) -> Self {
        Self::new(AppId(u32::MAX), name)
    }

    pub fn is_blocked(&self, thread: &Thread) -> bool {
        *thread != Thread::Other
            && self.pending.iter().any(|pending| pending.blocks() && pending.call.thread == *thread)
    }

    /// Whether calls can be made as a CompletionListener: from its callback until another thread's next call.
    pub fn is_in_callback(&self) -> bool {
        self.in_callback.is_some()
    }

    /// Makes the call now or, if its thread is blocked, when that goes on.
    pub(super) fn call(
        &mut self,
        runtime: &mut Runtime,
        arguments: &Attributes,
        turn: Option<u64>,
    ) -> Result<(), CallError> {
        if self.is_blocked(&Thread::of(arguments)) {
            self.queued.push_back((arguments.clone(), turn));
            return Ok(());
        }
        let call = JavaCall::bind(arguments, &self.variables, runtime.engine.dialect())?;
        let caller = self.caller(&call)?;
        for pending in self.pending.iter().filter(|pending| pending.blocks()) {
            self.transcript.change(pending.entry, |entry| entry.overlapped = true);
        }
        self.in_callback.take_if(|_| call.thread != Thread::Callback);
        let act = Act::Call { call: Box::new(call.clone()), turn };
        let entry = self.transcript.push(runtime.engine.now_ms(), act, CallEnding::Blocked);
        let done = self.check_receiver(&call, &runtime.engine).and_then(|()| {
            (call.method.run)(&mut Invocation { client: self, engine: &mut runtime.engine, call: &call, caller })
        });
        call.declare(&mut self.variables);
        let result = match done {
            Err(error) => Err(error),
            Ok(Done::Said(text)) => Ok(text),
            Ok(Done::Made(object, text)) => {
                self.keep(&call, object);
                Ok(text)
            }
            Ok(Done::Asked(Reply::Done(outcome), purpose)) => self.take(&runtime.engine, &call, &purpose, Ok(outcome)),
            Ok(Done::Asked(Reply::Blocked(ticket), purpose)) => {
                let pending = Pending { ticket, entry, call: call.clone(), purpose };
                let blocks = pending.blocks();
                self.pending.push(pending);
                if blocks {
                    return Ok(());
                }
                Ok("Returned at once. The message is off limits until the callback.".to_owned())
            }
        };
        self.conclude(runtime, entry, &call, result);
        Ok(())
    }

    fn caller(&self, call: &JavaCall) -> Result<Caller, CallError> {
        let listening = |name: &str| match self.variables.get(name).map(|variable| &variable.object) {
            Some(Object::Listener { source, in_on_message: true }) => Ok(Caller::Listener(source.session)),
            _ => Err(CallError::NotInOnMessage(name.into())),
        };
        if call.receiver == Class::Listener {
            let name = call.arguments.text(&arg::ON).unwrap_or_default();
            if self.is_blocked(&Thread::Listener(name.to_owned())) {
                return Err(CallError::ListenerBlocked(name.into()));
            }
            return listening(name);
        }
        match &call.thread {
            Thread::Main | Thread::Other => Ok(Caller::Application),
            Thread::Listener(name) => listening(name),
            Thread::Callback => self.in_callback.map(Caller::Callback).ok_or(CallError::NotInCallback),
        }
    }

    fn check_receiver(&self, call: &JavaCall, engine: &Engine) -> JmsResult<()> {
        let name = call.arguments.text(&arg::ON).unwrap_or_default();
        let variable = self.variables.get(name).filter(|variable| !variable.is_null());
        let variable = variable.ok_or_else(|| run::null_pointer(name))?;
        let class = variable.actual_class();
        // The engine answers for a consumer, which may only be waiting for its connection to be restored.
        let closes = matches!(
            class,
            Class::Connection | Class::Context | Class::Session | Class::Producer | Class::JmsProducer | Class::Browser
        );
        if closes && !call.method.runs_when_closed && variable.is_closed(engine) {
            return Err(Exception::IllegalState.because(Rule::CON_5, format!("The {} is closed.", class.java_name())));
        }
        let text = || format!("{name} is a {}, not a {}.", class.java_name(), call.receiver.java_name());
        class.is_a(call.receiver).then_some(()).ok_or_else(|| Exception::ClassCast.because(Rule::MSG_1, text()))
    }

    fn keep(&mut self, call: &JavaCall, object: Object) {
        if let Some((name, class)) = &call.result {
            self.variables.assign(name, *class, object);
        }
    }

    /// Takes in the broker's answer, and words it.
    fn take(
        &mut self,
        engine: &Engine,
        call: &JavaCall,
        purpose: &Purpose,
        result: JmsResult<Outcome>,
    ) -> JmsResult<String> {
        if let Purpose::Send { message, to, .. } = purpose {
            let held = message
                .as_ref()
                .and_then(|(name, stamp)| self.variables.get_mut(name).filter(|held| held.stamp == *stamp));
            if let Some(Variable { object: Object::Message(message, _), .. }) = held {
                message.set_in_flight(false);
                if let Ok(Outcome::Sent(receipt)) = &result {
                    message.mark_sent(&receipt.message, to.clone());
                }
            }
            self.produced.get_or_insert_default().failed += u64::from(result.is_err());
        }
        Ok(match (result?, purpose) {
            (Outcome::Sent(receipt), _) => self.count_sent(engine, &receipt),
            (Outcome::Received(Some(message)), Purpose::Receive(source)) => {
                let (object, text) = self.count_received(source, message);
                self.keep(call, object);
                text
            }
            (Outcome::Received(Some(message)), Purpose::ReceiveBody { source, class, always_delivers }) => {
                let fits = message.content.body.check_receivable_as(*class);
                if fits.is_ok() || *always_delivers {
                    self.count_received(source, message.clone());
                }
                fits?;
                run::body_text(ClientMessage::received(message, source.name.clone()).body()?)
            }
            (Outcome::Received(_), _) => {
                self.keep(call, Object::Null);
                "null".to_owned()
            }
            (Outcome::Done, _) => String::new(),
        })
    }

    fn count_sent(&mut self, engine: &Engine, Receipt { message, member, compressed_bytes }: &Receipt) -> String {
        let (produced, body_bytes) = (self.produced.get_or_insert_default(), message.content.body.size_bytes() as u64);
        produced.sent += 1;
        produced.body_bytes += body_bytes;
        produced.wire_bytes += compressed_bytes.map_or(body_bytes, u64::from);
        let packed = compressed_bytes
            .map(|bytes| format!(", compressed from {body_bytes} to {}", counted(bytes.into(), "byte")));
        format!("{} went to {}{}.", message.id, engine.topology().members[*member].name, packed.unwrap_or_default())
    }

    fn count_received(&mut self, source: &MessageSource, message: Message) -> (Object, String) {
        let (consumed, text) = (self.consumed.get_or_insert_default(), describe(&message));
        consumed.delivered += 1;
        consumed.redelivered += u64::from(message.delivery_count > 1);
        consumed.most_at_once = 1;
        let delivery = (source.session, message.id);
        (Object::Message(ClientMessage::received(message, source.name.clone()), Some(delivery)), text)
    }

    fn conclude(&mut self, runtime: &mut Runtime, entry: u64, call: &JavaCall, result: JmsResult<String>) {
        let unchecked = call.receiver.is_simplified() || matches!(call.result, Some((_, Class::Context)));
        let ending = result.map_or_else(|error| self.note(runtime, &error, unchecked), CallEnding::Returned);
        self.transcript.change(entry, |entry| entry.ending = ending);
        let engine = &runtime.engine;
        self.connections.retain(|&id| engine.connection_host(id).is_some());
        self.contexts.retain(|&id| engine.connection_host(id).is_some());
        self.producers.retain(|&id| engine.send_options(id).is_ok());
    }

    fn note(&self, runtime: &mut Runtime, error: &JmsError, unchecked: bool) -> CallEnding {
        let thrown = Thrown::new(error, unchecked);
        runtime.note_exception(&self.name, thrown.class, thrown.rule, &thrown.message);
        CallEnding::Threw(thrown)
    }

    pub(super) fn hear(&mut self, runtime: &mut Runtime, notice: Notice) {
        let (act, ending) = match notice {
            Notice::Message { session, consumer, message, .. } => {
                return self.begin_on_message(&mut runtime.engine, session, consumer, message);
            }
            Notice::Completed { ticket, callback_of, result, .. } => {
                let Some(pending) = self.pending.extract_if(.., |pending| pending.ticket == ticket).next() else {
                    return;
                };
                let result = self.take(&runtime.engine, &pending.call, &pending.purpose, result);
                if pending.blocks() {
                    self.conclude(runtime, pending.entry, &pending.call, result);
                    return self.resume(runtime);
                }
                self.in_callback = callback_of;
                match result {
                    Ok(text) => ("completionListener.onCompletion(message)", CallEnding::Returned(text)),
                    Err(error) => {
                        ("completionListener.onException(message, exception)", self.note(runtime, &error, false))
                    }
                }
            }
            Notice::ConnectionLost { connection, error, .. } => {
                (self.on_exception(Some(Listened::Connection(connection))), self.note(runtime, &error, false))
            }
            Notice::ConsumerClosed { consumer, error, .. } => {
                let session = self.consumers.iter().find(|(id, _)| *id == consumer).map(|&(_, session)| session);
                (self.on_exception(session.map(Listened::Session)), self.note(runtime, &error, false))
            }
            Notice::Reconnected { .. } => (
                "Reconnected",
                CallEnding::Returned("The factory's reconnect policy has restored the connection.".to_owned()),
            ),
        };
        self.transcript.push(runtime.engine.now_ms(), Act::Event(act), ending);
    }

    /// HA-2. Without a listener, the program learns of the failure only from its next call.
    fn on_exception(&self, of: Option<Listened>) -> &'static str {
        if of.is_some_and(|of| self.listened_to.contains(&of)) {
            "exceptionListener.onException(exception)"
        } else {
            "No ExceptionListener is set to hear of this"
        }
    }

    fn begin_on_message(&mut self, engine: &mut Engine, session: SessionId, consumer: ConsumerId, message: Message) {
        let listens = |variable: &Variable| matches!(&variable.object, Object::Listener { source, .. } if source.consumer == consumer);
        let name = self.variables.latest(listens).map(|listener| listener.name.clone()).unwrap_or_default();
        let Some(Variable { object: Object::Listener { source, in_on_message }, .. }) = self.variables.get_mut(&name)
        else {
            return engine.end_listener(session, true);
        };
        *in_on_message = true;
        let source = source.clone();
        let (object, text) = self.count_received(&source, message);
        self.variables.assign(&message_of(&name), Class::MESSAGE, object);
        self.transcript.push(engine.now_ms(), Act::Delivery(name), CallEnding::Returned(text));
    }

    fn resume(&mut self, runtime: &mut Runtime) {
        for (arguments, turn) in std::mem::take(&mut self.queued) {
            if let Err(error) = self.call(runtime, &arguments, turn) {
                runtime.note_script_error(Verb::Call, error);
            }
        }
    }

    /// Its process is gone. The variables stay declared, and hold null.
    fn end(&mut self, engine: &mut Engine) {
        self.connections.drain(..).for_each(|id| engine.abort_connection(id));
        for pending in self.pending.drain(..).filter(Pending::blocks) {
            self.transcript
                .change(pending.entry, |entry| entry.ending = CallEnding::Returned("It never returned.".to_owned()));
        }
        self.variables.forget_objects();
        (self.queued, self.consumers, self.listened_to, self.in_callback) = Default::default();
    }

    pub(super) fn lose_power(&mut self, engine: &mut Engine) {
        self.end(engine);
        let ending = CallEnding::Returned("The client's process has ended, and its objects with it.".to_owned());
        self.transcript.push(engine.now_ms(), Act::Event("Power cut"), ending);
    }

    pub(super) fn failed_sends(&self) -> u64 {
        self.produced.map_or(0, |produced| produced.failed)
    }

    /// As a producer and as a consumer: while it has one open or, for the report, if it ever had.
    pub(super) fn views(&self, engine: &Engine, only_open: bool) -> impl Iterator<Item = ClientView> {
        let sends = self.producers.iter().any(|&id| engine.send_options(id).is_ok());
        let receives = self.consumers.iter().any(|&(id, _)| engine.consumer_member(id).is_some());
        let waits = |pending: &Pending, kind| match pending.purpose {
            Purpose::Send { asynchronous, .. } => kind == Kind::Producer && !asynchronous,
            Purpose::Receive(_) | Purpose::ReceiveBody { .. } => kind == Kind::Consumer,
            Purpose::Nothing => false,
        };
        let sides =
            [(Kind::Producer, sends, self.produced.is_some()), (Kind::Consumer, receives, self.consumed.is_some())];
        let acknowledged = engine.acknowledged_by(self.app);
        sides.into_iter().filter(move |&(_, open, ever)| if only_open { open } else { ever }).map(move |(kind, ..)| {
            ClientView {
                app: self.app,
                kind,
                name: self.name.clone(),
                status: if self.pending.iter().any(|pending| waits(pending, kind)) {
                    ClientStatus::Blocked
                } else {
                    ClientStatus::Running
                },
                produced: self.produced.filter(|_| kind == Kind::Producer).unwrap_or_default(),
                slowdown: 1.0,
                consumed: ConsumerCounts { acknowledged, ..self.consumed.unwrap_or_default() },
                last_error: None,
            }
        })
    }
}
