//! A hands-on client's variables: the Java type of each, and the object that it holds.

use std::rc::Rc;

use crate::domain::{Address, Attribute};
use crate::engine::{ConnectRequest, ConnectionId, ConsumerId, Engine, ProducerId, SessionId, SessionMode};
use crate::jms::{BodyKind, ClientMessage, JmsResult, Message, MessageId, Selector};
use crate::scenario::command::call as arg;

/// The variable that every client starts with.
pub const JNDI: &str = "jndi";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Naming,
    Factory,
    Connection,
    Session,
    Context,
    Destination,
    TemporaryQueue,
    TemporaryTopic,
    Producer,
    JmsProducer,
    Consumer,
    JmsConsumer,
    Listener,
    Browser,
    Enumeration,
    XaResource,
    Message(BodyKind),
}

impl Class {
    /// A received message is declared as this, and is cast to reach its body.
    pub const MESSAGE: Self = Self::Message(BodyKind::None);

    pub fn java_name(self) -> &'static str {
        match self {
            Self::Naming => "Context",
            Self::Factory => "ConnectionFactory",
            Self::Connection => "Connection",
            Self::Session => "Session",
            Self::Context => "JMSContext",
            Self::Destination => "Destination",
            Self::TemporaryQueue => "TemporaryQueue",
            Self::TemporaryTopic => "TemporaryTopic",
            Self::Producer => "MessageProducer",
            Self::JmsProducer => "JMSProducer",
            Self::Consumer => "MessageConsumer",
            Self::JmsConsumer => "JMSConsumer",
            Self::Listener => "HeldListener",
            Self::Browser => "QueueBrowser",
            Self::Enumeration => "Enumeration<?>",
            Self::XaResource => "XAResource",
            Self::Message(kind) => kind.name(),
        }
    }

    pub fn is_a(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::TemporaryQueue | Self::TemporaryTopic, Self::Destination) | (Self::Message(_), Self::MESSAGE)
            )
    }

    /// Whether it belongs to JMS 2.0's simplified API, which throws unchecked exceptions.
    pub fn is_simplified(self) -> bool {
        matches!(self, Self::Context | Self::JmsProducer | Self::JmsConsumer)
    }

    /// What the variable must be, if the argument names one.
    pub fn of_argument(argument: &Attribute) -> Option<Self> {
        if [arg::TO.name, arg::FROM.name].contains(&argument.name) {
            return Some(Self::Destination);
        }
        (argument.name == arg::MESSAGE.name).then_some(Self::MESSAGE)
    }
}

#[derive(Clone)]
pub enum Object {
    Null,
    Naming,
    Factory(ConnectRequest),
    Connection {
        id: ConnectionId,
        started: bool,
    },
    Session {
        id: SessionId,
        mode: SessionMode,
    },
    /// Its session is made when first needed, so that `setClientID` can come first (CON-1).
    Context {
        connection: ConnectionId,
        started: bool,
        auto_start: bool,
        mode: SessionMode,
        session: Option<SessionId>,
        /// It was closed while other contexts kept its connection open (CON-8).
        released: bool,
    },
    /// A JMSReplyTo may name what is gone. Only using it throws (QUE-5).
    Destination {
        name: Rc<str>,
        address: JmsResult<Address>,
    },
    /// `extra` holds the properties and headers that are set on a JMSProducer.
    Producer {
        id: ProducerId,
        to: Option<Rc<str>>,
        extra: ClientMessage,
        asynchronous: bool,
        hints: Hints,
    },
    Consumer(MessageSource),
    Listener {
        source: MessageSource,
        in_on_message: bool,
    },
    Browser {
        session: SessionId,
        from: Rc<str>,
        address: Address,
        selector: Option<Selector>,
        closed: bool,
    },
    Enumeration {
        from: Rc<str>,
        messages: Rc<[Message]>,
        position: usize,
    },
    /// The transaction branch that it has started, and whether that has ended.
    XaResource {
        session: SessionId,
        branch: Option<(Rc<str>, bool)>,
    },
    /// With the session that delivered it, and the id that it had then.
    Message(ClientMessage, Option<(SessionId, MessageId)>),
}

/// What a producer has been asked to leave out. A provider may ignore that, and this one does (MSG-16).
#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub disable_id: bool,
    pub disable_timestamp: bool,
}

/// A consumer, with the name of the destination that it reads.
#[derive(Clone)]
pub struct MessageSource {
    pub consumer: ConsumerId,
    pub session: SessionId,
    pub name: Rc<str>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Rc<str>,
    pub class: Class,
    pub object: Object,
    /// Rises with each assignment in the client, so the highest is the latest.
    pub stamp: u64,
}

impl Variable {
    /// For a message, the type that it really has.
    pub fn actual_class(&self) -> Class {
        if let Object::Message(message, _) = &self.object { Class::Message(message.kind()) } else { self.class }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.object, Object::Null)
    }

    pub fn is_closed(&self, engine: &Engine) -> bool {
        match &self.object {
            Object::Context { released: true, session, .. } => session.is_none_or(|id| !engine.session_is_open(id)),
            Object::Connection { id, .. } | Object::Context { connection: id, .. } => {
                engine.connection_host(*id).is_none()
            }
            Object::Session { id, .. } | Object::XaResource { session: id, .. } => !engine.session_is_open(*id),
            Object::Producer { id, .. } => engine.send_options(*id).is_err(),
            Object::Consumer(source) | Object::Listener { source, in_on_message: false } => {
                engine.consumer_member(source.consumer).is_none()
            }
            Object::Browser { session, closed, .. } => *closed || !engine.session_is_open(*session),
            _ => false,
        }
    }
}

/// In the order of their declaration.
#[derive(Clone)]
pub struct Variables {
    all: Vec<Variable>,
    assignments: u64,
}

impl Default for Variables {
    fn default() -> Self {
        let jndi = Variable { name: JNDI.into(), class: Class::Naming, object: Object::Naming, stamp: 0 };
        Self { all: vec![jndi], assignments: 0 }
    }
}

impl Variables {
    pub fn all(&self) -> &[Variable] {
        &self.all
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.all.iter().find(|variable| &*variable.name == name)
    }

    pub(super) fn get_mut(&mut self, name: &str) -> Option<&mut Variable> {
        self.all.iter_mut().find(|variable| &*variable.name == name)
    }

    pub fn latest(&self, wanted: impl Fn(&Variable) -> bool) -> Option<&Variable> {
        self.all.iter().filter(|variable| wanted(variable)).max_by_key(|variable| variable.stamp)
    }

    /// `stem`, `stem2`, `stem3` and so on: the first that is not declared, or whose variable is `reusable`.
    pub fn free_name(&self, stem: &str, reusable: impl Fn(&Variable) -> bool) -> String {
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let mut names = std::iter::once(stem.to_owned()).chain(numbered);
        names.find(|name| self.get(name).is_none_or(&reusable)).expect("there are more numbers than variables")
    }

    pub(super) fn declare(&mut self, name: &str, class: Class) -> &mut Variable {
        let known = self.all.iter().position(|variable| &*variable.name == name);
        let index = known.unwrap_or_else(|| {
            self.all.push(Variable { name: name.into(), class, object: Object::Null, stamp: 0 });
            self.all.len() - 1
        });
        &mut self.all[index]
    }

    pub(super) fn assign(&mut self, name: &str, class: Class, object: Object) {
        self.assignments += 1;
        let stamp = self.assignments;
        let variable = self.declare(name, class);
        (variable.object, variable.stamp) = (object, stamp);
    }

    pub(super) fn forget_objects(&mut self) {
        self.all.iter_mut().skip(1).for_each(|variable| variable.object = Object::Null);
    }
}

/// The variable in which a listener finds its message.
pub fn message_of(listener: &str) -> String {
    format!("{listener}Message")
}
