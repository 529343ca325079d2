//! Simulated applications. They use the same engine calls that a person makes by hand.
//!
//! A kind of client is a `Behaviour` and a `ClientType` in a file of its own, and a line in `client_type`.

mod check;
mod consumer;
mod listener;
mod mdb;
mod message;
mod producer;
mod state;

use std::rc::Rc;

use dyn_clone::DynClone;

pub(super) use check::check_client;
pub(super) use mdb::PoolLoad;
pub(super) use state::{ClientFacts, RETRY_MS};

use self::check::ClientChecker;
use self::state::{ClientState, Phase};
use super::agenda::{Side, Wake, WorkTimer};
use super::moves::Moved;
use super::runtime::Runtime;
use super::{ConsumerReport, ProducerReport};
use crate::domain::catalog::client as attr;
use crate::domain::{Attribute, ClientKind, Kind, Resource, ResourceKey, Topology};
use crate::engine::{AppId, ConnectionId, Engine, Notice};
use crate::jms::JmsError;

fn client_type(kind: ClientKind) -> &'static ClientType {
    match kind {
        ClientKind::Producer => &producer::TYPE,
        ClientKind::Consumer => &consumer::TYPE,
        ClientKind::Mdb => &mdb::TYPE,
    }
}

/// What holds for all clients of one kind.
struct ClientType {
    /// The attribute that names its connection factory.
    factory: &'static Attribute,
    /// The servers run it: it follows their moves, and has no process of its own that chaos could kill.
    runs_in_servers: bool,
    new: fn(&ClientState, &mut Runtime) -> Box<dyn Behaviour>,
    /// Finds what is wrong with one, beyond its names and selectors.
    check: fn(&mut ClientChecker),
}

/// What the kinds of client do differently.
trait Behaviour: DynClone {
    /// Takes the present attributes, without touching the connection.
    fn configure(&mut self, me: &mut ClientState, runtime: &mut Runtime);
    /// Connects, if it is not connected, and gets to work.
    fn open(&mut self, me: &mut ClientState, runtime: &mut Runtime);
    /// With `orderly`, running listeners finish first.
    fn close(&mut self, me: &mut ClientState, runtime: &mut Runtime, orderly: bool);
    fn work(&mut self, me: &mut ClientState, runtime: &mut Runtime, timer: WorkTimer);
    fn hear(&mut self, me: &mut ClientState, runtime: &mut Runtime, notice: Notice);
    fn status(&self, me: &ClientState) -> ClientStatus;
    fn connection(&self) -> Option<ConnectionId>;

    /// For one that runs in the servers, while it is active.
    fn follow_moves(&mut self, _me: &mut ClientState, _runtime: &mut Runtime, _moved: &Moved) {}

    /// For one whose state in the broker is named after things. `me` and `before` have the old names.
    fn follow_renames(&self, _me: &ClientState, _renamed: &Resource, _before: &Topology, _engine: &mut Engine) {}

    /// For one that sends: makes these beside its schedule.
    fn send_extra(&mut self, _me: &mut ClientState, _runtime: &mut Runtime, _count: u64) {}

    /// How many of those it has yet to make.
    fn queued_sends(&self) -> u64 {
        0
    }

    /// Sends that it has counted, and that closing now would undo.
    fn undoable_sends(&self) -> u64 {
        0
    }
}

dyn_clone::clone_trait_object!(Behaviour);

/// An edit of only these needs no new connection.
const LIVE: &[&Attribute] = &[
    &attr::COUNT,
    &attr::EVERY,
    &attr::BODY_TYPE,
    &attr::BODY,
    &attr::BODY_BYTES,
    &attr::PROPERTIES,
    &attr::CORRELATION_ID,
    &attr::JMS_TYPE,
    &attr::UNIT_OF_WORK_SIZE,
    &attr::WORK,
    &attr::FAIL_RATE,
    &attr::REPLY,
    &attr::RECONNECT,
    &attr::START,
    &attr::STOP,
    &attr::AUTO_START,
    &attr::TRANSACTION_TIMEOUT,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientStatus {
    NotStarted,
    Running,
    /// It is connected, and its last send failed.
    Failing,
    /// A send waits: for quota, flow control, the store or a reconnection.
    Blocked,
    /// Nothing has failed: it connects as soon as the run goes on, as after a reload or an edit.
    Connecting,
    /// It has no connection, and tries again each second.
    Retrying,
    /// It has no connection and has given up.
    Failed,
    Finished,
    Stopped,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClientView {
    pub app: AppId,
    /// One of `Kind::CLIENTS`.
    pub kind: Kind,
    pub name: Rc<str>,
    pub status: ClientStatus,
    pub produced: ProducerReport,
    pub consumed: ConsumerReport,
    pub last_error: Option<JmsError>,
}

/// Its kind and its resource's identity, which a rename leaves as it is.
pub(super) type ClientIdentity = (ClientKind, Rc<str>);

#[derive(Clone)]
pub(super) struct Client {
    identity: ClientIdentity,
    /// False once an edit has removed it.
    is_present: bool,
    state: ClientState,
    behaviour: Box<dyn Behaviour>,
}

impl Client {
    pub fn new(
        app: AppId,
        identity: ClientIdentity,
        resource: &Resource,
        facts: ClientFacts,
        runtime: &mut Runtime,
    ) -> Self {
        let mut state = ClientState::new(app, resource, facts);
        let mut behaviour = (client_type(identity.0).new)(&state, runtime);
        state.facts.has_former_client_ids = false;
        behaviour.configure(&mut state, runtime);
        let mut client = Self { identity, is_present: true, state, behaviour };
        client.schedule(runtime);
        client.nudge(runtime);
        client
    }

    pub fn app(&self) -> AppId {
        self.state.app
    }

    pub fn name(&self) -> &Rc<str> {
        &self.state.name
    }

    pub fn key(&self) -> ResourceKey {
        ResourceKey { kind: self.identity.0.kind(), module: None, name: self.name().clone() }
    }

    pub fn identity(&self) -> &ClientIdentity {
        &self.identity
    }

    pub fn is_present(&self) -> bool {
        self.is_present
    }

    pub fn runs_in_servers(&self) -> bool {
        client_type(self.identity.0).runs_in_servers
    }

    /// Whether it is a consumer with a process of its own, which runs.
    pub fn is_running_consumer(&self) -> bool {
        self.state.side == Side::Consumer && !self.runs_in_servers() && self.is_active()
    }

    /// Whether it is a consumer that would subscribe otherwise than `before` did, once it connects.
    pub fn will_subscribe_unlike(&self, before: Option<&Self>) -> bool {
        self.state.side == Side::Consumer
            && self.connection().is_none()
            && before.is_none_or(|before| before.state.attributes != self.state.attributes)
    }

    pub fn connection(&self) -> Option<ConnectionId> {
        self.behaviour.connection()
    }

    pub fn queued_sends(&self) -> u64 {
        self.behaviour.queued_sends()
    }

    pub fn failed_sends(&self) -> u64 {
        self.state.failed_sends
    }

    fn is_active(&self) -> bool {
        self.state.facts.phase == Phase::Active
    }

    fn start_ms(&self) -> Option<u64> {
        let attributes = &self.state.attributes;
        (self.state.facts.phase == Phase::NotStarted && attributes.flag(&attr::AUTO_START))
            .then(|| attributes.amount(&attr::START))
    }

    fn schedule(&self, runtime: &mut Runtime) {
        let (now_ms, app) = (runtime.engine.now_ms(), self.app());
        if let Some(start_ms) = self.start_ms() {
            runtime.agenda.push(start_ms.max(now_ms), Wake::Start(app, self.state.side));
        }
        if let Some(stop_ms) = self.state.attributes.limit(&attr::STOP).filter(|&stop_ms| stop_ms >= now_ms) {
            runtime.agenda.push(stop_ms, Wake::Stop(app));
        }
    }

    fn take_name(&mut self, name: &Rc<str>, runtime: &mut Runtime) {
        if *name != self.state.name {
            let old = std::mem::replace(&mut self.state.name, name.clone());
            runtime.errors.rename_client(&old, name);
            self.state.facts.first_name.get_or_insert(old);
        }
    }

    /// Takes its own new name and those of what it refers to. Its connections stay. `before` has the old names.
    pub fn follow_renames(&mut self, renamed: &Resource, before: &Topology, runtime: &mut Runtime) {
        self.behaviour.follow_renames(&self.state, renamed, before, &mut runtime.engine);
        self.take_name(&renamed.key.name, runtime);
        if renamed.attributes != *self.state.attributes {
            self.state.attributes = Rc::new(renamed.attributes.clone());
            self.behaviour.configure(&mut self.state, runtime);
        }
    }

    /// It reconnects if it must.
    pub fn revise(&mut self, Resource { key, attributes }: &Resource, runtime: &mut Runtime) {
        self.take_name(&key.name, runtime);
        if *attributes == *self.state.attributes {
            return;
        }
        let old = std::mem::replace(&mut self.state.attributes, Rc::new(attributes.clone()));
        if key.kind.attributes().any(|it| old.get(it) != attributes.get(it) && !LIVE.contains(&it)) {
            self.behaviour.close(&mut self.state, runtime, false);
        }
        self.behaviour.configure(&mut self.state, runtime);
        self.schedule(runtime);
        match self.state.side {
            // At once, so that a subscription that it replaces counts among the edit's losses.
            Side::Consumer if self.is_active() => self.behaviour.open(&mut self.state, runtime),
            Side::Consumer | Side::Producer => self.nudge(runtime),
        }
    }

    pub fn remove(&mut self, runtime: &mut Runtime) {
        self.stop(runtime, false);
        self.is_present = false;
    }

    /// Lets an active client that has no connection try in this instant, but in its turn: consumers before producers.
    pub fn nudge(&mut self, runtime: &mut Runtime) {
        if self.is_active() {
            self.state.retry_in(runtime, 0);
        }
    }

    pub fn start(&mut self, runtime: &mut Runtime) {
        if self.behaviour.status(&self.state) == ClientStatus::Finished {
            self.state.facts.counted = 0;
        }
        self.state.facts.phase = Phase::Active;
        self.behaviour.open(&mut self.state, runtime);
    }

    pub fn stop(&mut self, runtime: &mut Runtime, orderly: bool) {
        (self.state.facts.phase, self.state.retry_ms) = (Phase::Stopped, None);
        self.behaviour.close(&mut self.state, runtime, orderly);
    }

    pub fn reconnect(&mut self, runtime: &mut Runtime, orderly: bool) {
        self.behaviour.close(&mut self.state, runtime, orderly);
        self.nudge(runtime);
    }

    pub fn send_now(&mut self, runtime: &mut Runtime, count: u64) {
        self.behaviour.send_extra(&mut self.state, runtime, count);
    }

    pub fn follow(&mut self, runtime: &mut Runtime, moved: &Moved) {
        if self.is_active() {
            self.behaviour.follow_moves(&mut self.state, runtime, moved);
        }
    }

    pub fn has_error(&self) -> bool {
        self.state.last_error.is_some()
    }

    pub fn start_if_due(&mut self, runtime: &mut Runtime) {
        if self.start_ms().is_some_and(|start_ms| start_ms <= runtime.engine.now_ms()) {
            self.start(runtime);
        }
    }

    pub fn stop_if_due(&mut self, runtime: &mut Runtime) {
        if self.state.attributes.limit(&attr::STOP) == Some(runtime.engine.now_ms()) {
            self.stop(runtime, true);
        }
    }

    pub fn retry_if_due(&mut self, runtime: &mut Runtime) {
        if self.state.retry_ms.take_if(|at_ms| *at_ms == runtime.engine.now_ms()).is_some() {
            self.behaviour.open(&mut self.state, runtime);
        }
    }

    pub fn work(&mut self, runtime: &mut Runtime, timer: WorkTimer) {
        self.behaviour.work(&mut self.state, runtime, timer);
    }

    pub fn hear(&mut self, runtime: &mut Runtime, notice: Notice) {
        self.behaviour.hear(&mut self.state, runtime, notice);
    }

    fn facts(&self, engine: &Engine) -> ClientFacts {
        let mut facts = self.state.facts.clone();
        facts.consumed.acknowledged += engine.acknowledged_by(self.app());
        facts
    }

    /// As a power cut would leave them. With `revived`, it is down only until chaos starts it again.
    pub fn facts_after_reload(&self, engine: &Engine, revived: bool) -> ClientFacts {
        let (mut facts, undone) = (self.facts(engine), self.behaviour.undoable_sends());
        facts.produced.sent -= undone;
        facts.produced.failed += undone;
        if revived {
            facts.phase = Phase::Active;
        }
        facts
    }

    pub fn view(&self, engine: &Engine) -> ClientView {
        let ClientFacts { produced, consumed, .. } = self.facts(engine);
        ClientView {
            app: self.app(),
            kind: self.identity.0.kind(),
            name: self.name().clone(),
            status: self.behaviour.status(&self.state),
            produced,
            consumed,
            last_error: self.state.last_error.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Interest;
    use crate::scenario::EXAMPLES;
    use crate::sim::Simulation;

    #[test]
    fn after_a_reload_clients_are_about_to_connect_and_not_retrying() {
        let mut run = Simulation::new(Rc::new(EXAMPLES[0].scenario()), Interest::default());
        run.advance(2000, u64::MAX);
        let records = run.engine().records();
        let (mut resumed, _) =
            Simulation::resume(run.scenario().clone(), None, &run.progress(), records, Interest::default());
        let statuses = |run: &Simulation| run.clients().iter().map(|client| client.status).collect::<Vec<_>>();
        assert_eq!(statuses(&resumed), vec![ClientStatus::Connecting; run.clients().len()]);
        resumed.advance(2000, u64::MAX);
        assert_eq!(statuses(&resumed), vec![ClientStatus::Running; run.clients().len()]);
    }
}
