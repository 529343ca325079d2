//! Which calls a JMS program would make next. Following the first each time sends a message and receives it.

use super::{
    Act, CallEnding, Class, Draft, HandsOn, JNDI, JavaCall, JavaMethod, Object, Thread, TranscriptEntry, Variable,
};
use crate::domain::{Attribute, Attributes};
use crate::engine::{Engine, SessionMode};
use crate::scenario::command::call as arg;
use crate::sort::OrderBy;

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub label: &'static str,
    pub draft: Draft,
    /// The program is unfinished without it, or without one of its alternatives.
    pub is_due: bool,
}

struct Guide<'a> {
    client: &'a HandsOn,
    engine: &'a Engine,
    found: Vec<Suggestion>,
}

impl HandsOn {
    /// `task` holds the calls that a lesson asks for now, if any. The next of those comes first.
    pub fn suggestions(&self, engine: &Engine, task: &[Attributes]) -> Vec<Suggestion> {
        let mut guide = Guide { client: self, engine, found: Vec::new() };
        guide.follow(task);
        guide.lead();
        guide.found.order_by_key(|suggestion| !suggestion.is_due);
        guide.found
    }
}

fn brought_a_message(entry: &TranscriptEntry) -> bool {
    match (&entry.act, &entry.ending) {
        (Act::Delivery(_), _) => true,
        (Act::Call { call, .. }, CallEnding::Returned(text)) => {
            call.method.label.starts_with("receive") && text != "null"
        }
        _ => false,
    }
}

impl<'a> Guide<'a> {
    fn usable(&self, class: Class) -> Option<&'a Variable> {
        self.client.variables.latest(|variable| variable.class.is_a(class) && variable.is_usable(self.engine))
    }

    /// The transcript's last call to one of these that did not throw. None comes before any.
    fn last(&self, names: &[&str]) -> Option<usize> {
        self.client.transcript.entries().iter().rposition(|entry| match (&entry.act, &entry.ending) {
            (Act::Call { call, .. }, CallEnding::Returned(_)) => {
                names.iter().any(|name| call.method.label.starts_with(name))
            }
            _ => false,
        })
    }

    /// Nothing is offered if the dialect lacks the method.
    fn offer(&mut self, is_due: bool, label: &'static str, on: &Variable, method: &str, given: &[(&Attribute, &str)]) {
        let fits = |known: &&JavaMethod| {
            known.label == method && known.is_on(on.actual_class()) && known.exists_in(self.engine.dialect())
        };
        let Some(method) = JavaMethod::all().find(fits) else { return };
        let draft = self.client.draft(method, &on.name, self.engine.topology());
        let draft = given.iter().fold(draft, |draft, (argument, value)| draft.with(argument, *value));
        self.found.push(Suggestion { label, draft, is_due });
    }

    /// The task's call after those that the transcript ends with. Getters in between change nothing.
    fn follow(&mut self, task: &[Attributes]) -> Option<()> {
        let client = self.client;
        let name = |call: &Attributes| call.text(&arg::METHOD).map(|name| name.trim().to_ascii_lowercase());
        let asked: Vec<_> = task.iter().filter(|call| call.text(&arg::CLIENT) == Some(&client.name)).collect();
        let names: Vec<_> = asked.iter().filter_map(|call| name(call)).collect();
        let made = client.transcript.entries().iter().filter_map(|entry| match (&entry.act, &entry.ending) {
            (Act::Call { call, .. }, CallEnding::Returned(_)) => name(&call.arguments),
            _ => None,
        });
        let made: Vec<_> = made.filter(|name| !name.starts_with("get") || names.contains(name)).collect();
        let done = (0..=names.len()).rfind(|&count| made.ends_with(&names[..count]))?;
        let call = JavaCall::bind(asked.get(done)?, &client.variables, self.engine.dialect()).ok()?;
        if client.is_blocked(&call.thread) {
            return None;
        }
        let mut draft = Draft { method: call.method, arguments: call.arguments };
        for own in [&arg::CLIENT, &arg::METHOD] {
            draft = draft.with(own, None::<&str>);
        }
        draft = draft.with(&arg::AS, asked[done].text(&arg::AS));
        draft = draft.with(&arg::TYPE, (!call.method.types.is_empty()).then(|| call.value_type.java_name()));
        self.found.push(Suggestion { label: "The task's next call", draft, is_due: true });
        Some(())
    }

    fn lead(&mut self) -> Option<()> {
        let jndi = self.client.variables.get(JNDI)?;
        let Some(factory) = self.usable(Class::Factory) else {
            self.offer(true, "Look up a factory", jndi, "lookup(factory)", &[]);
            self.offer(false, "Choose a server first", jndi, "initialContext", &[]);
            return None;
        };
        let Some(destination) = self.usable(Class::Destination) else {
            self.offer(true, "Look up a destination", jndi, "lookup(destination)", &[]);
            return None;
        };
        let Some(connection) = self.usable(Class::Connection).or_else(|| self.usable(Class::Context)) else {
            self.offer(true, "Connect", factory, "createConnection", &[]);
            self.offer(false, "Use a JMSContext", factory, "createContext", &[]);
            return None;
        };
        let is_topic = matches!(destination.object, Object::Destination { address: Ok(address), .. } if self.engine.topology().is_topic(address));
        // CON-1: it is now or never.
        if is_topic
            && self.last(&["create", "start", "setClientID"]) == self.last(&["createConnection", "createContext"])
        {
            self.offer(false, "Set a client id", connection, "setClientID", &[]);
        }
        match self.usable(Class::Session).or(Some(connection).filter(|held| held.class == Class::Context)) {
            Some(session) => {
                self.settle(session);
                // A topic keeps nothing for a subscriber that comes later.
                if is_topic {
                    self.open_consumer(session, destination, true);
                }
                self.produce(session, destination, is_topic);
                if !is_topic {
                    self.open_consumer(session, destination, false);
                }
                self.consume(connection);
                self.forward(factory);
            }
            None => {
                self.offer(true, "Open a session", connection, "createSession", &[]);
                self.offer(
                    false,
                    "…with client acknowledgement",
                    connection,
                    "createSession",
                    &[(&arg::MODE, "Client")],
                );
                self.offer(false, "…with transactions", connection, "createSession", &[(&arg::MODE, "Transacted")]);
            }
        }
        if self.client.new_destination(self.engine.topology()).is_some() {
            self.offer(false, "Look up another destination", jndi, "lookup(destination)", &[]);
        }
        self.offer(false, "Close the connection", connection, "close", &[]);
        Some(())
    }

    /// What becomes of the messages that the session has delivered or holds back.
    fn settle(&mut self, session: &Variable) {
        let (variables, entries) = (&self.client.variables, self.client.transcript.entries());
        let listener = variables.latest(|held| matches!(held.object, Object::Listener { in_on_message: true, .. }));
        // While onMessage runs, the session is its thread's alone.
        let thread = listener.map(|listener| (&arg::THREAD, &*listener.name));
        let thread = thread.as_slice();
        let receipt = entries.iter().rposition(|entry| brought_a_message(entry));
        let received = variables.latest(Variable::is_received);
        let is_last = receipt.is_some_and(|at| at + 1 == entries.len()) && self.last(&["receiveBody"]) != receipt;
        if let Some(received) = received.filter(|_| is_last) {
            self.offer(true, "Read its text", received, "getText", thread);
        }
        let settled = self.last(&["acknowledge", "recover", "commit", "rollback", "createSession"]);
        let (Object::Session { mode, .. } | Object::Context { mode, .. }) = session.object else { return };
        // `receiveBody` gives no message to call acknowledge on.
        match (mode, received.or(Some(session).filter(|session| session.class == Class::Context))) {
            (SessionMode::Client, Some(received)) if receipt > settled => {
                self.offer(true, "Acknowledge", received, "acknowledge", thread);
                self.offer(true, "Recover", session, "recover", thread);
            }
            (SessionMode::Transacted, _) if receipt.max(self.last(&["send"])) > settled => {
                self.offer(true, "Commit", session, "commit", thread);
                self.offer(true, "Roll back", session, "rollback", thread);
            }
            _ => {}
        }
        if let Some(listener) = listener {
            self.offer(true, "Let onMessage return", listener, "letReturn", &[]);
            self.offer(true, "Let onMessage throw", listener, "letThrow", &[]);
        }
    }

    fn produce(&mut self, session: &Variable, destination: &Variable, is_topic: bool) {
        let Object::Destination { name, .. } = &destination.object else { return };
        let class = if session.class == Class::Context { Class::JmsProducer } else { Class::Producer };
        let reaches = |held: &Variable| {
            let is_for_it =
                matches!(&held.object, Object::Producer { to, .. } if to.as_ref().is_none_or(|to| to == name));
            held.class == class && is_for_it && held.is_usable(self.engine)
        };
        // A client that began by receiving is not pressed to send.
        let is_first = self.client.produced.is_none()
            && !self.client.transcript.entries().iter().any(|entry| brought_a_message(entry));
        let Some(producer) = self.client.variables.latest(reaches) else {
            let is_waiting = self.client.consumed.is_some()
                && (!is_topic || self.last(&["receive", "setMessageListener"]).is_some());
            return self.offer(is_first && !is_waiting, "Create a producer", session, "createProducer", &[]);
        };
        let (made, sent) = (
            self.last(&[
                "createTextMessage",
                "createMapMessage",
                "createBytesMessage",
                "createStreamMessage",
                "createObjectMessage",
                "createMessage",
            ]),
            self.last(&["send"]),
        );
        let is_anonymous = matches!(producer.object, Object::Producer { to: None, .. });
        let to: &[_] = if is_anonymous { &[(&arg::TO, &*destination.name)] } else { &[] };
        let is_new = self.last(&["createProducer"]) > sent;
        if self.client.variables.latest(|held| matches!(held.object, Object::Message(_, None))).is_some() {
            self.offer(made > sent, if made > sent { "Send" } else { "Send it again" }, producer, "send", to);
        }
        if made <= sent || self.usable(Class::MESSAGE).is_none() {
            self.offer(is_new, "Create a message", session, "createTextMessage", &[]);
        }
    }

    fn open_consumer(&mut self, session: &Variable, destination: &Variable, is_topic: bool) {
        let Object::Destination { name, .. } = &destination.object else { return };
        let reads = |held: &Variable| {
            matches!(&held.object, Object::Consumer(source) if source.name == *name) && held.is_usable(self.engine)
        };
        if self.client.variables.latest(reads).is_some() {
            return;
        }
        let is_due = self.client.consumed.is_none();
        self.offer(is_due, if is_topic { "Subscribe" } else { "Create a consumer" }, session, "createConsumer", &[]);
        if is_topic {
            let method =
                if session.class == Class::Context { "createDurableConsumer" } else { "createDurableSubscriber" };
            self.offer(false, "Subscribe durably", session, method, &[]);
            self.offer(false, "Share a subscription", session, "createSharedConsumer", &[]);
        }
    }

    fn consume(&mut self, connection: &Variable) {
        let Some(consumer) = self.usable(Class::Consumer).or_else(|| self.usable(Class::JmsConsumer)) else { return };
        if let Object::Connection { started: false, .. } | Object::Context { started: false, .. } = connection.object {
            // Before a producer: whoever made a consumer first wants to receive.
            let at = self.found.iter().position(|found| found.draft.method.label == "createProducer");
            self.offer(true, "Start the connection", connection, "start", &[]);
            if let Some(at) = at {
                self.found[at..].rotate_right(1);
            }
        }
        if self.usable(Class::Listener).is_none() && !self.client.is_blocked(&Thread::Main) {
            let is_due = self.last(&["send", "createConsumer", "createDurable", "createShared", "recover", "rollback"])
                > self.last(&["receive"]);
            self.offer(is_due, "Receive", consumer, "receive(timeout)", &[]);
            self.offer(false, "Set a listener", consumer, "setMessageListener", &[]);
        }
    }

    /// PROD-5: it is a method of the JMSProducer.
    fn forward(&mut self, factory: &Variable) {
        if self.client.variables.latest(Variable::is_received).is_none() {
            return;
        }
        match (self.usable(Class::JmsProducer), self.usable(Class::Context)) {
            (Some(producer), _) => self.offer(false, "Forward it", producer, "forward", &[]),
            (None, Some(context)) => self.offer(false, "To forward: a JMSProducer", context, "createProducer", &[]),
            (None, None) => self.offer(false, "To forward: a JMSContext", factory, "createContext", &[]),
        }
    }
}
