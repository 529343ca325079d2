//! Simulated applications. They use the same engine calls that a person makes by hand.

mod check;
mod connect;
mod consumer;
mod driven;
mod listener;
mod mdb;
mod message;
mod producer;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub(super) use check::check_clients;

use super::agenda::{Agenda, Wake};
use super::hands_on::HandsOn;
use super::{ConsumerReport, ErrorLog, ProducerReport};
use crate::domain::catalog::client as attr;
use crate::domain::{Attribute, Attributes, Kind, Resource, ResourceKey, Severity, Topology};
use crate::engine::{AppId, ConnectionId, Engine, Notice};
use crate::jms::JmsError;
use crate::rule::Rule;
use crate::scenario::Verb;

/// How long a client waits before it tries to connect again.
pub(super) const RETRY_MS: u64 = 1000;

/// An edit of only these needs no new connection.
const LIVE: [&Attribute; 17] = [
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

/// What clients act on.
#[derive(Clone)]
pub(super) struct World {
    pub engine: Engine,
    pub agenda: Agenda,
    pub errors: ErrorLog,
    pub seed: u64,
}

impl World {
    pub fn note_script_error(&mut self, verb: Verb, message: String) {
        let message = format!("{}: {message}", verb.name());
        self.errors.note(self.engine.now_ms(), &"script".into(), "ScriptError", Rule::None, &message);
        self.engine.log(Severity::Error, "script".into(), message);
    }
}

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
    /// Producer, Consumer or Mdb.
    pub kind: Kind,
    pub name: Rc<str>,
    pub status: ClientStatus,
    pub produced: ProducerReport,
    pub consumed: ConsumerReport,
    pub last_error: Option<JmsError>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Phase {
    #[default]
    NotStarted,
    Active,
    Stopped,
}

/// What a client keeps through a reload. A stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ClientFacts {
    pub phase: Phase,
    /// A producer's attempts towards its count, and in all.
    pub counted: u64,
    pub attempts: u64,
    pub produced: ProducerReport,
    pub consumed: ConsumerReport,
    /// Set once it is renamed. A producer goes on naming its bodies and units-of-work after this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_name: Option<Rc<str>>,
    /// True for what was saved before beans had WebLogic's client ids (EJB-6), which lacks this field.
    #[serde(default = "saved_without_it")]
    pub has_former_client_ids: bool,
}

fn saved_without_it() -> bool {
    true
}

/// What every kind of client has.
#[derive(Clone)]
pub(super) struct Common {
    pub app: AppId,
    pub name: Rc<str>,
    attributes: Rc<Attributes>,
    /// `consumed.acknowledged` holds only what came before the last reload; the engine counts the rest.
    facts: ClientFacts,
    last_error: Option<JmsError>,
    retry_ms: Option<u64>,
    /// Since this history began, as the ledger counts; replies and forwards too.
    failed_sends: u64,
}

#[derive(Clone)]
enum Role {
    Producer(producer::Producer),
    Consumer(consumer::Consumer),
    Mdb(mdb::Mdb),
    HandsOn(Rc<HandsOn>),
}

#[derive(Clone)]
pub(super) struct Client {
    pub kind: Kind,
    /// Its resource's, which a rename leaves as it is.
    pub identity: Rc<str>,
    /// Whether the model has it: false for a hands-on client, and once an edit has removed it. Numbers are not reused.
    pub present: bool,
    pub common: Common,
    role: Role,
}

/// What the kinds of client do differently.
trait Behaviour {
    /// Takes the present attributes, without touching the connection.
    fn configure(&mut self, me: &mut Common, world: &mut World);
    /// Connects, if it is not connected, and gets to work.
    fn open(&mut self, me: &mut Common, world: &mut World);
    /// With `orderly`, running listeners finish first.
    fn close(&mut self, me: &mut Common, world: &mut World, orderly: bool);
    fn wake(&mut self, me: &mut Common, world: &mut World, wake: Wake);
    fn hear(&mut self, me: &mut Common, world: &mut World, notice: Notice);
    fn status(&self, me: &Common) -> ClientStatus;
    fn connection(&self) -> Option<ConnectionId>;
}

impl Client {
    pub fn new(app: AppId, identity: Rc<str>, resource: &Resource, facts: ClientFacts, world: &mut World) -> Self {
        let (kind, name) = (resource.key.kind, resource.key.name.clone());
        let role = match kind {
            Kind::Producer => Role::Producer(Default::default()),
            Kind::Consumer => Role::Consumer(consumer::Consumer::new(world.seed, &name)),
            _ => Role::Mdb(mdb::Mdb::new(world.seed, &name)),
        };
        let common = Common {
            app,
            name,
            attributes: Rc::new(resource.attributes.clone()),
            facts,
            last_error: None,
            retry_ms: None,
            failed_sends: 0,
        };
        let mut client = Self { kind, identity, present: true, common, role };
        if std::mem::take(&mut client.common.facts.has_former_client_ids) && kind == Kind::Mdb {
            mdb::adopt_former_subscriptions(&client.common, &mut world.engine);
        }
        let (role, me) = client.parts();
        role.configure(me, world);
        client.schedule(world);
        if client.common.facts.phase == Phase::Active {
            client.open_soon(world);
        }
        client
    }

    fn parts(&mut self) -> (&mut dyn Behaviour, &mut Common) {
        let role: &mut dyn Behaviour = match &mut self.role {
            Role::Producer(role) => role,
            Role::Consumer(role) => role,
            Role::Mdb(role) => role,
            Role::HandsOn(role) => role,
        };
        (role, &mut self.common)
    }

    fn behaviour(&self) -> &dyn Behaviour {
        match &self.role {
            Role::Producer(role) => role,
            Role::Consumer(role) => role,
            Role::Mdb(role) => role,
            Role::HandsOn(role) => role,
        }
    }

    fn start_ms(&self) -> Option<u64> {
        let attributes = &self.common.attributes;
        (self.common.facts.phase == Phase::NotStarted && attributes.flag(&attr::AUTO_START))
            .then(|| attributes.amount(&attr::START))
    }

    fn schedule(&self, world: &mut World) {
        let (now_ms, app) = (world.engine.now_ms(), self.common.app);
        if let Some(start_ms) = self.start_ms() {
            world.agenda.push(
                start_ms.max(now_ms),
                app,
                if self.kind == Kind::Producer { Wake::StartProducer } else { Wake::StartConsumer },
            );
        }
        if let Some(stop_ms) = self.common.attributes.limit(&attr::STOP).filter(|&stop_ms| stop_ms >= now_ms) {
            world.agenda.push(stop_ms, app, Wake::Stop);
        }
    }

    /// Opens in this instant, but in its turn: consumers before producers.
    fn open_soon(&mut self, world: &mut World) {
        self.common.retry_in(world, 0, self.kind == Kind::Producer);
    }

    pub fn key(&self) -> ResourceKey {
        ResourceKey::new(self.kind, &self.common.name)
    }

    pub fn take_name(&mut self, name: &Rc<str>, world: &mut World) {
        if *name != self.common.name {
            let old = std::mem::replace(&mut self.common.name, name.clone());
            world.errors.rename_client(&old, name);
            self.common.facts.first_name.get_or_insert(old);
        }
    }

    /// Takes its own new name and those of what it refers to. Its connections stay. `before` has the old names.
    pub fn follow_renames(&mut self, Resource { key, attributes }: &Resource, before: &Topology, world: &mut World) {
        if self.kind == Kind::Mdb {
            mdb::rename_subscriptions(&self.common, before, &key.name, attributes, &mut world.engine);
        }
        self.take_name(&key.name, world);
        if *attributes != *self.common.attributes {
            self.common.attributes = Rc::new(attributes.clone());
            let (role, me) = self.parts();
            role.configure(me, world);
        }
    }

    /// Whether it is a consumer that would subscribe otherwise than `before` did, once it connects.
    pub fn will_subscribe_unlike(&self, before: Option<&Self>) -> bool {
        self.present
            && self.kind != Kind::Producer
            && self.connection().is_none()
            && before.is_none_or(|before| before.common.attributes != self.common.attributes)
    }

    pub fn revise(&mut self, attributes: &Attributes, world: &mut World) {
        if *attributes == *self.common.attributes {
            return;
        }
        let old = std::mem::replace(&mut self.common.attributes, Rc::new(attributes.clone()));
        let reconnects = self
            .kind
            .attributes()
            .any(|attribute| old.get(attribute) != attributes.get(attribute) && !LIVE.contains(&attribute));
        let (role, me) = self.parts();
        if reconnects {
            role.close(me, world, false);
        }
        role.configure(me, world);
        self.schedule(world);
        if self.kind == Kind::Producer {
            self.nudge(world);
        } else {
            // At once, so that a subscription that it replaces counts among the edit's losses.
            self.reopen(world);
        }
    }

    /// Lets an active client that has no connection try at once, after an edit that may have mended the cause.
    pub fn nudge(&mut self, world: &mut World) {
        if self.common.facts.phase == Phase::Active {
            self.open_soon(world);
        }
    }

    pub fn start(&mut self, world: &mut World) {
        if self.behaviour().status(&self.common) == ClientStatus::Finished {
            self.common.facts.counted = 0;
        }
        self.common.facts.phase = Phase::Active;
        let (role, me) = self.parts();
        role.open(me, world);
    }

    pub fn stop(&mut self, world: &mut World, orderly: bool) {
        (self.common.facts.phase, self.common.retry_ms) = (Phase::Stopped, None);
        let (role, me) = self.parts();
        role.close(me, world, orderly);
    }

    pub fn reconnect(&mut self, world: &mut World, orderly: bool) {
        let (role, me) = self.parts();
        role.close(me, world, orderly);
        self.nudge(world);
    }

    pub fn send_now(&mut self, world: &mut World, count: u64) {
        if let Role::Producer(producer) = &mut self.role {
            producer.send_extra(&mut self.common, world, count);
        }
    }

    pub fn queued_sends(&self) -> u64 {
        if let Role::Producer(producer) = &self.role { producer.queued_sends() } else { 0 }
    }

    pub fn failed_sends(&self) -> u64 {
        self.hands_on().map_or(self.common.failed_sends, |client| client.failed_sends())
    }

    pub fn reopen(&mut self, world: &mut World) {
        if self.common.facts.phase == Phase::Active {
            let (role, me) = self.parts();
            role.open(me, world);
        }
    }

    pub fn is_active(&self) -> bool {
        self.present
            && !matches!(
                self.behaviour().status(&self.common),
                ClientStatus::NotStarted | ClientStatus::Finished | ClientStatus::Stopped
            )
    }

    pub fn connection(&self) -> Option<ConnectionId> {
        self.behaviour().connection()
    }

    #[inline]
    pub fn wake(&mut self, world: &mut World, wake: Wake) {
        let now_ms = world.engine.now_ms();
        match wake {
            Wake::StartProducer | Wake::StartConsumer => {
                if self.start_ms().is_some_and(|start_ms| start_ms <= now_ms) {
                    self.start(world);
                }
            }
            Wake::Stop => {
                if self.common.attributes.limit(&attr::STOP) == Some(now_ms) {
                    self.stop(world, true);
                }
            }
            Wake::RetryProducer | Wake::RetryConsumer => {
                if self.common.retry_ms.take_if(|at_ms| *at_ms == now_ms).is_some() {
                    let (role, me) = self.parts();
                    role.open(me, world);
                }
            }
            _ => {
                let (role, me) = self.parts();
                role.wake(me, world, wake);
            }
        }
    }

    #[inline]
    pub fn hear(&mut self, world: &mut World, notice: Notice) {
        let (role, me) = self.parts();
        role.hear(me, world, notice);
    }

    fn facts(&self, engine: &Engine) -> ClientFacts {
        let mut facts = self.common.facts.clone();
        facts.consumed.acknowledged += engine.acknowledged_by(self.common.app);
        facts
    }

    /// As a power cut would leave them. With `revived`, it is down only until chaos starts it again.
    pub fn facts_after_reload(&self, engine: &Engine, revived: bool) -> ClientFacts {
        let mut facts = self.facts(engine);
        if let Role::Producer(producer) = &self.role {
            facts.produced.sent -= producer.undoable_sends();
            facts.produced.failed += producer.undoable_sends();
        }
        if revived {
            facts.phase = Phase::Active;
        }
        facts
    }

    pub fn view(&self, engine: &Engine) -> ClientView {
        let ClientFacts { produced, consumed, .. } = self.facts(engine);
        let Common { app, name, last_error, .. } = self.common.clone();
        ClientView {
            app,
            kind: self.kind,
            name,
            status: self.behaviour().status(&self.common),
            produced,
            consumed,
            last_error,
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
