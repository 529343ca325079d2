//! A small domain and terse calls on its engine. Messages are told apart by their text.
//!
//! Every test also checks, as it ends, that the ledger balances and that the store writes add up to the records.

use std::rc::Rc;

use crate::check::StoreImage;
use crate::domain::{Address, MemberId, Operation, Topology};
pub(super) use crate::engine::{Caller::Application, ProducerOption::*, SessionMode::*, *};
pub(super) use crate::jms::{Body, ClientMessage, Content, Exception, JmsResult, Message, Selector, Value};
use crate::rule::Rule;
use crate::scenario::Scenario;
use crate::seeded::assert_balanced;
use crate::sim::{Report, run_text};

pub(super) const PERSISTENT: crate::jms::DeliveryMode = crate::jms::DeliveryMode::Persistent;
pub(super) const NON_PERSISTENT: crate::jms::DeliveryMode = crate::jms::DeliveryMode::NonPersistent;

/// The plain destinations are on `jms`, on `ms1`. `dq` has a member on each of the three JMS servers.
const DOMAIN: &str = "
domain:
  networkDelayMs: 0
  clusters: [{ name: c1 }]
  servers: [{ name: ms1, cluster: c1 }, { name: ms2, cluster: c1 }, { name: ms3, cluster: c1 }]
  jmsServers: [{ name: jms, target: ms1 }, { name: jms2, target: ms2 }, { name: jms3, target: ms3 }]
  pathServices: [{ name: paths, target: ms3 }]
  modules:
    - name: m
      targets: [c1]
      subdeployments: [{ name: one, targets: [jms] }, { name: spread, targets: [jms, jms2, jms3] }]
      connectionFactories: [{ name: cf, jndiName: cf }, { name: cf2, jndiName: cf2 }]
      templates: [{ name: usual, }]
      quotas: [{ name: cap, }, { name: cap2, }]
      destinationKeys:
        - { name: urgent, property: JMSPriority, sortOrder: Descending }
        - { name: key, }
      queues:
        - { name: q, jndiName: q, subdeployment: one }
        - { name: q2, jndiName: q2, subdeployment: one }
        - { name: dead, jndiName: dead, subdeployment: one }
      topics:
        - { name: t, jndiName: t, subdeployment: one }
        - { name: t2, jndiName: t2, subdeployment: one }
      distributedQueues: [{ name: dq, jndiName: dq, subdeployment: spread }]
";

/// The domain with more attributes, written as `q: redeliveryLimit: 1, errorDestination: dead; cf: sendTimeout: 0`.
pub(super) fn domain(settings: &str) -> String {
    settings.split(';').filter(|part| !part.trim().is_empty()).fold(DOMAIN.to_owned(), |yaml, part| {
        let (name, attributes) = part.trim().split_once(": ").expect("a name and its attributes");
        if name == "networkDelayMs" {
            return yaml.replace("networkDelayMs: 0", part.trim());
        }
        let opening = format!("{{ name: {name},");
        assert!(yaml.contains(&opening), "the domain has no {name}");
        yaml.replace(&opening, &format!("{opening} {attributes},"))
    })
}

/// Runs the domain with these clients and script, and checks the scenario's `expect`.
#[track_caller]
pub(super) fn play(settings: &str, rest: &str) -> Report {
    let indent = rest.lines().nth(1).map_or(0, |line| line.len() - line.trim_start().len());
    let rest: Vec<_> = rest.lines().map(|line| line.get(indent..).unwrap_or_default()).collect();
    let outcome = run_text(&(domain(settings) + &rest.join("\n"))).expect("the scenario runs");
    let unmet: Vec<_> = outcome.unmet.expect("it expects something").iter().map(ToString::to_string).collect();
    assert!(unmet.is_empty(), "{unmet:#?}\n{:?}", outcome.report.errors);
    outcome.report
}

/// The rules that a domain breaks.
pub(super) fn broken_rules(settings: &str) -> Vec<Rule> {
    let scenario = Scenario::parse(&domain(settings)).unwrap();
    Topology::resolve(&scenario.model).errors().map(|finding| finding.rule).collect()
}

/// Asserts that a call throws this class and changes nothing.
macro_rules! refused {
    ($sim:ident, $exception:ident, $call:expr) => {{
        let before = $sim.picture();
        assert_eq!($call.err().map(|error| error.exception), Some(Exception::$exception));
        assert_eq!($sim.picture(), before, "a refused call changed something");
    }};
}
pub(super) use refused;

/// A session with at most one producer and one consumer; what it lacks is a null key.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Peer {
    pub connection: ConnectionId,
    pub session: SessionId,
    pub producer: ProducerId,
    pub consumer: ConsumerId,
}

pub(super) fn text(text: &str) -> Content {
    Content { body: Body::Text(text.into()), ..Content::default() }
}

pub(super) fn with(mut content: Content, name: &str, value: Value) -> Content {
    content.properties.set(name, value);
    content
}

pub(super) fn request(content: Content) -> SendRequest {
    SendRequest { content: Rc::new(content), ..SendRequest::default() }
}

pub(super) fn unit(name: &str) -> ProducerOption {
    UnitOfOrder(Some(name.into()))
}

/// The messages' texts with spaces between; a finished unit-of-work is in brackets.
pub(super) fn texts<'a>(messages: impl IntoIterator<Item = &'a Message>) -> String {
    let text = |message: &Message| match &message.content.body {
        Body::Text(text) => text.to_string(),
        Body::Parts(parts) => format!("[{}]", texts(parts.as_slice())),
        other => format!("{other:?}"),
    };
    messages.into_iter().map(text).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub(super) fn done<T>(reply: JmsResult<Reply<T>>) -> T {
    let Reply::Done(value) = reply.unwrap() else { panic!("the call blocked") };
    value
}

#[track_caller]
pub(super) fn blocked<T>(reply: JmsResult<Reply<T>>) -> Ticket {
    let Reply::Blocked(ticket) = reply.unwrap() else { panic!("the call did not block") };
    ticket
}

pub(super) struct Sim {
    pub engine: Engine,
    /// Those that no test has taken yet.
    pub notices: Vec<Notice>,
    /// The factory and server of the next connection, its user, and whether it runs in that server.
    pub factory: &'static str,
    pub server: &'static str,
    pub user: Option<&'static str>,
    pub colocated: bool,
    settings: String,
    store: StoreImage,
}

const INTEREST: Interest = Interest { log: false, events: false, decisions: false, writes: true };

fn resolve(previous: &Topology, settings: &str) -> Rc<Topology> {
    let topology = previous.re_resolve(&Scenario::parse(&domain(settings)).unwrap().model);
    assert_eq!(topology.errors().map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
    Rc::new(topology)
}

/// The domain, the clock and the administrator.
impl Sim {
    pub fn new(settings: &str) -> Self {
        let mut sim = Self {
            engine: Engine::new(0, Dialect::Final, INTEREST),
            notices: Vec::new(),
            factory: "cf",
            server: "ms1",
            user: None,
            colocated: false,
            settings: String::new(),
            store: StoreImage::default(),
        };
        sim.edit(settings);
        sim
    }

    /// Replaces all earlier settings.
    pub fn edit(&mut self, settings: &str) {
        self.settings = settings.to_owned();
        self.engine.deploy(resolve(self.engine.topology(), settings));
    }

    pub fn settle(&mut self) {
        self.notices.extend(std::iter::from_fn(|| self.engine.poll()));
    }

    /// Runs through this instant.
    pub fn until(&mut self, at_ms: u64) {
        self.settle();
        while self.engine.next_timer_ms().is_some_and(|next_ms| next_ms <= at_ms) {
            self.engine.fire_timer();
            self.settle();
        }
        self.engine.advance_clock(at_ms);
    }

    pub fn crash(&mut self, server: &str) {
        self.engine.stop_server(self.engine.topology().servers.find(server).unwrap(), true);
    }

    pub fn boot(&mut self, server: &str) {
        self.engine.start_server(self.engine.topology().servers.find(server).unwrap());
    }

    /// Crashes `ms1` and starts it again.
    pub fn restart(&mut self) {
        self.crash("ms1");
        self.boot("ms1");
    }

    /// A new engine that has only the stores' records and facts, by way of their stored form.
    pub fn reload(&mut self) {
        self.check();
        let saved = serde_json::to_string(&(self.engine.facts(), self.engine.records())).unwrap();
        let (facts, records): (Facts, Vec<Record>) = serde_json::from_str(&saved).unwrap();
        let (now_ms, topology) = (self.engine.now_ms(), resolve(&Topology::default(), &self.settings));
        self.engine = Engine::new(0, self.engine.dialect(), INTEREST);
        self.notices.clear();
        assert_eq!(self.engine.recover_from(topology, now_ms, &facts, records), []);
    }

    pub fn pause(&mut self, destination: &str, operation: Operation, paused: bool) {
        self.engine.set_paused(Pausable::Member(self.member(destination)), operation, paused);
    }

    pub fn check(&mut self) {
        self.engine.take_writes().iter().for_each(|write| self.store.apply(write).unwrap());
        assert_eq!(self.store.records(), self.engine.records(), "the store writes do not add up to the records");
        assert_balanced(&self.engine.ledger());
    }
}

impl Drop for Sim {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.check();
        }
    }
}

/// What the console shows.
impl Sim {
    pub fn member(&self, name: &str) -> MemberId {
        self.engine.topology().members.iter().find(|(_, member)| &*member.name == name).expect("a member").0
    }

    pub fn view(&mut self, member: &str) -> MemberView {
        self.settle();
        self.engine.member_view(self.member(member))
    }

    /// Current and pending.
    pub fn counts(&mut self, member: &str) -> (u64, u64) {
        let statistics = self.view(member).statistics;
        (statistics.current.messages, statistics.pending.messages)
    }

    /// Each message as `text:state`.
    pub fn states(&mut self, member: &str) -> Vec<String> {
        self.settle();
        let views = self.engine.messages(self.member(member));
        views.map(|view| format!("{}:{}", texts([view.message]), view.state_text())).collect()
    }

    /// The log's lines that contain this.
    pub fn logged(&self, part: &str) -> Vec<String> {
        let lines = self.engine.first_log_lines().iter().map(|(_, line)| format!("{}: {}", line.source, line.text));
        lines.filter(|line| line.contains(part)).collect()
    }

    /// All that can be seen of the broker.
    pub fn picture(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let members = self.engine.topology().members.ids().iter().map(|&id| self.engine.member_view(id));
        (members.collect::<Vec<_>>(), self.engine.records(), self.engine.ledger(), self.engine.attachments().len())
    }
}

/// What applications do.
impl Sim {
    fn context(&self) -> Context {
        self.engine.context_named(self.server).unwrap()
    }

    pub fn address(&self, name: &str) -> Address {
        self.engine.lookup_destination(self.context(), name).unwrap()
    }

    pub fn connect(&mut self) -> JmsResult<ConnectionId> {
        let (context, colocated, user) = (self.context(), self.colocated, self.user.map(Into::into));
        let factory = self.engine.lookup_factory(context, self.factory)?;
        self.engine.connect(ConnectRequest {
            app: AppId(0),
            instance: 0,
            context,
            factory,
            colocated,
            user,
            forced_sharing: None,
        })
    }

    /// A session on a new, started connection.
    pub fn session(&mut self, mode: SessionMode) -> Peer {
        self.session_as(None, mode)
    }

    pub fn session_as(&mut self, client_id: Option<&str>, mode: SessionMode) -> Peer {
        let connection = self.connect().unwrap();
        client_id.into_iter().for_each(|client_id| self.engine.set_client_id(connection, client_id).unwrap());
        self.engine.start_connection(connection).unwrap();
        self.session_on(connection, mode)
    }

    pub fn session_on(&mut self, connection: ConnectionId, mode: SessionMode) -> Peer {
        Peer { connection, session: self.engine.create_session(connection, mode).unwrap(), ..Peer::default() }
    }

    pub fn producer_on(&mut self, client: Peer, to: &str) -> Peer {
        Peer { producer: self.engine.create_producer(client.session, Some(self.address(to))).unwrap(), ..client }
    }

    pub fn producer(&mut self, mode: SessionMode, to: &str) -> Peer {
        let client = self.session(mode);
        self.producer_on(client, to)
    }

    pub fn set(&mut self, client: Peer, option: ProducerOption) {
        self.engine.set_producer_option(client.producer, option).unwrap();
    }

    pub fn try_send(&mut self, client: Peer, content: Content) -> JmsResult<Reply<Receipt>> {
        self.engine.send(client.producer, request(content))
    }

    pub fn send_async(&mut self, client: Peer, body: &str) -> JmsResult<Reply<Receipt>> {
        self.engine.send(client.producer, SendRequest { asynchronous: true, ..request(text(body)) })
    }

    /// Sends a message for each word, and gives the last.
    #[track_caller]
    pub fn send(&mut self, client: Peer, words: &str) -> Message {
        let mut sent: Vec<_> = words.split(' ').map(|word| done(self.try_send(client, text(word))).message).collect();
        sent.pop().unwrap()
    }

    /// Sends from a new connection.
    pub fn put(&mut self, to: &str, words: &str) -> Message {
        self.put_with(to, [], words)
    }

    pub fn put_with<const N: usize>(&mut self, to: &str, options: [ProducerOption; N], words: &str) -> Message {
        let client = self.producer(Auto, to);
        options.into_iter().for_each(|option| self.set(client, option));
        self.send(client, words)
    }

    pub fn put_content(&mut self, to: &str, content: Content) -> Message {
        let client = self.producer(Auto, to);
        done(self.try_send(client, content)).message
    }

    pub fn consume(&mut self, client: Peer, request: ConsumerRequest) -> JmsResult<Peer> {
        Ok(Peer { consumer: self.engine.create_consumer(client.session, request)?, ..client })
    }

    pub fn consumer_on(&mut self, client: Peer, from: &str) -> Peer {
        self.consume(client, ConsumerRequest::of(self.address(from))).unwrap()
    }

    pub fn consumer(&mut self, mode: SessionMode, from: &str) -> Peer {
        let client = self.session(mode);
        self.consumer_on(client, from)
    }

    pub fn selecting(&mut self, from: &str, selector: &str) -> Peer {
        let (client, selector) = (self.session(Auto), Selector::parse(selector).unwrap());
        self.consume(client, ConsumerRequest { selector, ..ConsumerRequest::of(self.address(from)) }).unwrap()
    }

    /// Asks for the subscription `s` on `t`.
    pub fn subscription(&self, method: Method) -> ConsumerRequest {
        ConsumerRequest { method, name: Some("s".into()), ..ConsumerRequest::of(self.address("t")) }
    }

    pub fn subscribe(&mut self, client: Peer, method: Method) -> JmsResult<Peer> {
        self.consume(client, self.subscription(method))
    }

    /// Opens the durable subscription `s` of the client `app`.
    pub fn durable(&mut self, mode: SessionMode) -> Peer {
        let client = self.session_as(Some("app"), mode);
        self.subscribe(client, Method::DurableSubscriber).unwrap()
    }

    pub fn receive(&mut self, client: Peer) -> Option<Message> {
        done(self.engine.receive(client.consumer, Wait::No))
    }

    /// Receives up to this many messages, without waiting.
    pub fn take(&mut self, client: Peer, most: usize) -> String {
        texts(&std::iter::from_fn(|| self.receive(client)).take(most).collect::<Vec<_>>())
    }

    pub fn drain(&mut self, client: Peer) -> String {
        self.take(client, usize::MAX)
    }

    /// All that a new consumer gets.
    pub fn empty(&mut self, queue: &str) -> String {
        let client = self.consumer(Auto, queue);
        let received = self.drain(client);
        self.close(client);
        received
    }

    pub fn browse(&mut self, queue: &str) -> Vec<Message> {
        let client = self.session(Auto);
        self.engine.browse(client.session, self.address(queue), None).unwrap().1
    }

    pub fn listener(&mut self, mode: SessionMode, from: &str) -> Peer {
        let client = self.consumer(mode, from);
        self.engine.set_listener(client.consumer, true).unwrap();
        client
    }

    /// The text with which the session's `onMessage` has been called since the last look, or nothing.
    pub fn heard(&mut self, client: Peer) -> String {
        self.settle();
        let is_own =
            |notice: &mut Notice| matches!(notice, Notice::Message { session, .. } if *session == client.session);
        let own = self.notices.extract_if(.., is_own);
        let messages =
            own.filter_map(|notice| if let Notice::Message { message, .. } = notice { Some(message) } else { None });
        texts(&messages.collect::<Vec<_>>())
    }

    /// Lets the listener finish each message, until no more come.
    pub fn hear_all(&mut self, client: Peer) -> String {
        let next = || {
            Some(self.heard(client))
                .filter(|text| !text.is_empty())
                .inspect(|_| self.engine.end_listener(client.session, false))
        };
        std::iter::from_fn(next).collect::<Vec<_>>().join(" ")
    }

    /// How a blocked call ended; None while it waits.
    pub fn outcome(&mut self, awaited: Ticket) -> Option<Result<Outcome, Exception>> {
        self.settle();
        self.notices.iter().find_map(|notice| match notice {
            Notice::Completed { ticket, result, .. } if *ticket == awaited => {
                Some(result.clone().map_err(|error| error.exception))
            }
            _ => None,
        })
    }

    pub fn succeeded(&mut self, ticket: Ticket) -> bool {
        matches!(self.outcome(ticket), Some(Ok(_)))
    }

    pub fn acknowledge(&mut self, client: Peer) {
        self.engine.acknowledge(client.session).unwrap();
    }

    pub fn recover(&mut self, client: Peer) {
        self.engine.recover(client.session).unwrap();
    }

    pub fn commit(&mut self, client: Peer) {
        done(self.engine.commit(client.session, Application));
    }

    pub fn rollback(&mut self, client: Peer) {
        done(self.engine.rollback(client.session, Application));
    }

    pub fn close(&mut self, client: Peer) {
        done(self.engine.close_connection(client.connection, Application));
    }
}
