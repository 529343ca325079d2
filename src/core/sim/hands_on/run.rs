//! What a method has at hand while it runs, and how it ends.

use std::rc::Rc;

use super::HandsOn;
use super::call::JavaCall;
use super::variable::{Class, MessageSource, Object};
use crate::domain::{Address, Attribute};
use crate::engine::{Caller, ConnectionId, Context, Engine, Outcome, ProducerId, Reply, SessionId, SessionMode};
use crate::jms::{
    Body, BodyClass, BodyKind, ClientMessage, DeliveryMode, Exception, JmsError, JmsResult, Selector, Value,
};
use crate::rule::Rule;
use crate::scenario::command::call as arg;

pub(super) struct Invocation<'a> {
    pub client: &'a mut HandsOn,
    pub engine: &'a mut Engine,
    pub call: &'a JavaCall,
    pub caller: Caller,
}

pub(super) enum Done {
    /// What to say of it, perhaps nothing.
    Said(String),
    Made(Object, String),
    /// A call to the broker, which may block. An asynchronous send returns, though its reply is `Blocked`.
    Asked(Reply<Outcome>, Purpose),
}

/// What is to be done with the broker's answer.
#[derive(Clone)]
pub(super) enum Purpose {
    Nothing,
    /// The message's variable and its stamp, unless the body was sent without one.
    Send {
        message: Option<(Rc<str>, u64)>,
        to: Rc<str>,
        asynchronous: bool,
    },
    Receive(MessageSource),
    /// With whether a message that does not fit the class counts as delivered all the same (MSG-15).
    ReceiveBody {
        source: MessageSource,
        class: BodyClass,
        always_delivers: bool,
    },
}

pub(super) fn nothing((): ()) -> Done {
    Done::Said(String::new())
}

pub(super) fn said(text: impl ToString) -> JmsResult<Done> {
    Ok(Done::Said(text.to_string()))
}

pub(super) fn shown(value: Option<Value>) -> Done {
    Done::Said(match value {
        None => "null".to_owned(),
        Some(Value::String(text)) => super::java::quoted(&text),
        Some(value) => value.to_string(),
    })
}

pub(super) fn shown_text(text: Option<Rc<str>>) -> Done {
    shown(text.map(Value::String))
}

/// As `getBody` gives it.
pub(super) fn body_text(body: &Body) -> String {
    let whole = body.preview(usize::MAX);
    match body {
        _ if body.is_absent() => "null".to_owned(),
        Body::Text(text) | Body::Object(text) => super::java::quoted(text),
        _ if body.kind() == BodyKind::Map => format!("{{{whole}}}"),
        _ => format!("[{whole}]"),
    }
}

pub(super) fn asked<T>(reply: Reply<T>, outcome: impl FnOnce(T) -> Outcome, purpose: Purpose) -> Done {
    let reply = match reply {
        Reply::Done(value) => Reply::Done(outcome(value)),
        Reply::Blocked(ticket) => Reply::Blocked(ticket),
    };
    Done::Asked(reply, purpose)
}

pub(super) fn awaited(reply: Reply<()>) -> Done {
    asked(reply, |()| Outcome::Done, Purpose::Nothing)
}

pub(super) fn null_pointer(name: &str) -> JmsError {
    Exception::NullPointer.because(Rule::None, format!("{name} is null."))
}

/// For the arms that the table of methods rules out.
pub(super) fn wrong_receiver() -> ! {
    unreachable!("a call is bound to a variable that has the method, and is not run on null")
}

impl Invocation<'_> {
    pub fn text(&self, argument: &Attribute) -> Option<Rc<str>> {
        self.call.text(argument).map(Into::into)
    }

    pub fn word(&self, argument: &Attribute) -> Rc<str> {
        self.text(argument).unwrap_or_default()
    }

    pub fn number(&self, argument: &Attribute) -> i64 {
        self.call.arguments.number(argument)
    }

    pub fn flag(&self, argument: &Attribute) -> bool {
        self.call.arguments.flag(argument)
    }

    pub fn selector(&self) -> JmsResult<Option<Selector>> {
        Ok(Selector::parse(&self.word(&arg::SELECTOR))?)
    }

    pub fn delivery_mode(&self) -> DeliveryMode {
        DeliveryMode::named(self.text(&arg::DELIVERY_MODE).as_deref()).unwrap_or_default()
    }

    pub fn body_class(&self) -> BodyClass {
        BodyClass::named(&self.word(&arg::CLASS)).expect("the argument is a choice among their names")
    }

    pub fn session_mode(&self) -> SessionMode {
        match &*self.word(&arg::MODE) {
            "Client" => SessionMode::Client,
            "Dups-Ok" => SessionMode::DupsOk,
            "Transacted" => SessionMode::Transacted,
            _ => SessionMode::Auto,
        }
    }

    /// The object in the variable that an argument names.
    pub fn object(&mut self, argument: &Attribute) -> Option<&mut Object> {
        let name = self.call.arguments.text(argument)?;
        Some(&mut self.client.variables.get_mut(name)?.object)
    }

    pub fn receiver(&mut self) -> &mut Object {
        self.object(&arg::ON).unwrap_or_else(|| wrong_receiver())
    }

    /// Where a name is looked up. A client that names no server goes to the cluster that has the name.
    pub fn context_for(&self, name: &str) -> JmsResult<Context> {
        let topology = self.engine.topology();
        let context = match &self.client.place.server {
            Some(server) => self.engine.context_named(server),
            None => {
                let first = || topology.servers.iter().next().map(|(_, server)| server.scope);
                topology.scope_binding(name).or_else(first).map(Context::Cluster)
            }
        };
        context.ok_or_else(|| Exception::Communication.because(Rule::None, "No server answers at the provider URL."))
    }

    pub fn connection(&mut self) -> ConnectionId {
        let (Object::Connection { id, .. } | Object::Context { connection: id, .. }) = *self.receiver() else {
            wrong_receiver()
        };
        id
    }

    pub fn session(&mut self) -> JmsResult<SessionId> {
        match *self.receiver() {
            Object::Session { id, .. } | Object::Context { session: Some(id), .. } => Ok(id),
            Object::Context { connection, mode, .. } => {
                let id = self.engine.create_session(connection, mode)?;
                if let Object::Context { session, .. } = self.receiver() {
                    *session = Some(id);
                }
                Ok(id)
            }
            _ => wrong_receiver(),
        }
    }

    pub fn producer(&mut self) -> ProducerId {
        let Object::Producer { id, .. } = *self.receiver() else { wrong_receiver() };
        id
    }

    pub fn source(&mut self) -> MessageSource {
        let (Object::Consumer(source) | Object::Listener { source, .. }) = self.receiver() else { wrong_receiver() };
        source.clone()
    }

    /// The receiver's message. That of a JMSProducer holds what it will add to each message.
    pub fn message(&mut self) -> &mut ClientMessage {
        let (Object::Message(message, _) | Object::Producer { extra: message, .. }) = self.receiver() else {
            wrong_receiver()
        };
        message
    }

    /// None if the argument is left out.
    pub fn destination(&mut self, argument: &Attribute) -> JmsResult<Option<(Address, Rc<str>)>> {
        let (variable, is_null) = (self.word(argument), self.call.is_null(argument));
        match self.object(argument) {
            None if is_null => Err(Exception::InvalidDestination.because(Rule::MSG_17, "The destination is null.")),
            None => Ok(None),
            Some(Object::Destination { name, address }) => Ok(Some((address.clone()?, name.clone()))),
            Some(_) => Err(Exception::InvalidDestination.because(Rule::MSG_17, format!("{variable} is null."))),
        }
    }

    /// The name of the destination in a variable, unless that or the argument is null.
    pub fn destination_name(&mut self, argument: &Attribute) -> Option<Rc<str>> {
        if let Some(Object::Destination { name, .. }) = self.object(argument) { Some(name.clone()) } else { None }
    }

    pub fn required_destination(&mut self, argument: &Attribute) -> JmsResult<(Address, Rc<str>)> {
        Ok(self.destination(argument)?.expect("binding a call fills its required variables in"))
    }

    /// How a setter ends: on a JMSProducer it returns the producer (PROD-11).
    pub fn was_set(&self) -> JmsResult<Done> {
        said(if self.call.receiver == Class::JmsProducer { self.word(&arg::ON) } else { "".into() })
    }
}
