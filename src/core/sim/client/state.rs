//! What every kind of client has, and how it connects, fails and tries again.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::pace::rate_curve;
use super::spring::{JmsCall, SpringActivity, SpringCounts};
use super::{BridgeCounts, ClientStatus};
use crate::domain::catalog::{application, client as attr};
use crate::domain::{Attributes, Kind, RateCurve, Resource, Topology};
use crate::engine::random::{Stream, stream};
use crate::engine::{AppId, ConnectRequest, ConnectionId, Context, Engine};
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;
use crate::sim::agenda::{Side, Wake, WorkTimer};
use crate::sim::runtime::Runtime;
use crate::sim::{ConsumerCounts, ProducerReport};

/// How long a client waits before it tries to connect again.
pub(crate) const RETRY_MS: u64 = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    #[default]
    NotStarted,
    Active,
    Stopped,
}

/// What a client keeps through a reload. A stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ClientFacts {
    pub phase: Phase,
    /// A producer's attempts towards its count, and in all.
    pub counted: u64,
    pub attempts: u64,
    pub produced: ProducerReport,
    pub consumed: ConsumerCounts,
    #[serde(skip_serializing_if = "has_bridged_nothing")]
    pub bridged: BridgeCounts,
    /// Set once it is renamed. A producer goes on naming its bodies and units-of-work after this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_name: Option<Rc<str>>,
    /// True for what was saved before beans had WebLogic's client ids (EJB-6), which lacks this field.
    #[serde(default = "saved_without_it")]
    pub has_former_client_ids: bool,
    /// Set while it is slowed down (LOAD-9).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowdown: Option<f64>,
    #[serde(skip_serializing_if = "SpringCounts::is_empty")]
    pub spring: SpringCounts,
    /// In what is saved of a first instance: the others (LOAD-7).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub further_instances: Vec<ClientFacts>,
}

fn has_bridged_nothing(counts: &BridgeCounts) -> bool {
    *counts == BridgeCounts::default()
}

fn saved_without_it() -> bool {
    true
}

/// Of one instance.
#[derive(Clone)]
pub(super) struct ClientState {
    pub app: AppId,
    pub instance: u32,
    pub name: Rc<str>,
    pub side: Side,
    pub attributes: Rc<Attributes>,
    /// Read from them once, for all instances.
    pub rate_curve: Option<Rc<RateCurve>>,
    /// `consumed.acknowledged` holds only what came before the last reload; the engine counts the rest.
    pub facts: ClientFacts,
    pub last_error: Option<JmsError>,
    pub retry_ms: Option<u64>,
    /// Since this history began, as the ledger counts; replies and forwards too.
    pub failed_sends: u64,
    /// Set while it uses Spring.
    pub spring: Option<Box<SpringActivity>>,
}

impl ClientState {
    pub fn new(app: AppId, Resource { key, attributes }: &Resource, facts: ClientFacts) -> Self {
        let side = if key.kind.family() == Kind::Producer { Side::Producer } else { Side::Consumer };
        let (name, rate_curve, attributes) = (key.name.clone(), rate_curve(attributes), Rc::new(attributes.clone()));
        Self {
            app,
            instance: 0,
            name,
            side,
            attributes,
            rate_curve,
            facts,
            last_error: None,
            retry_ms: None,
            failed_sends: 0,
            spring: None,
        }
    }

    pub fn further_instance(&self, instance: u32, facts: ClientFacts) -> Self {
        let Self { app, side, .. } = *self;
        let (name, attributes, rate_curve) = (self.name.clone(), self.attributes.clone(), self.rate_curve.clone());
        Self {
            app,
            instance,
            name,
            side,
            attributes,
            rate_curve,
            facts,
            last_error: None,
            retry_ms: None,
            failed_sends: 0,
            spring: None,
        }
    }

    /// The first instance has the client's own name, so that adding others changes nothing for it.
    pub fn instance_name(&self, client: &Rc<str>) -> Rc<str> {
        if self.instance == 0 { client.clone() } else { format!("{client}#{}", self.instance + 1).into() }
    }

    pub fn stream(&self, seed: u64, role: &str) -> Stream {
        stream(seed, role, &self.instance_name(&self.name))
    }

    #[inline(always)]
    pub fn wake_at(&self, runtime: &mut Runtime, at_ms: u64, timer: WorkTimer) {
        runtime.agenda.push(at_ms, Wake::Work(self.app, self.instance, timer));
    }

    pub fn note(&mut self, runtime: &mut Runtime, error: JmsError) {
        runtime.note_exception(&self.name, error.exception.name(), error.rule, &error.message);
        self.last_error = Some(error);
    }

    pub fn use_spring(&mut self, uses: bool) {
        self.spring = uses.then(|| self.spring.take().unwrap_or_default());
    }

    pub fn note_call(&mut self, call: JmsCall) {
        self.spring.iter_mut().for_each(|activity| activity.note(call));
    }

    pub fn retry_in(&mut self, runtime: &mut Runtime, wait_ms: u64) {
        let at_ms = runtime.engine.now_ms() + wait_ms;
        if self.retry_ms.replace(at_ms) != Some(at_ms) {
            runtime.agenda.push(at_ms, Wake::Retry(self.app, self.instance, self.side));
        }
    }

    /// Notes why it has no connection, and tries again unless that cannot help.
    pub fn fail(&mut self, runtime: &mut Runtime, error: JmsError) {
        if self.attributes.flag(&attr::RECONNECT) && !error.is_lasting && self.retry_ms.is_none() {
            self.retry_in(runtime, RETRY_MS);
        }
        self.note(runtime, error);
    }

    pub fn status(&self, connected: bool) -> ClientStatus {
        match self.facts.phase {
            Phase::NotStarted => ClientStatus::NotStarted,
            Phase::Stopped => ClientStatus::Stopped,
            Phase::Active if connected => ClientStatus::Running,
            Phase::Active if self.retry_ms.is_some() && self.last_error.is_none() => ClientStatus::Connecting,
            Phase::Active if self.retry_ms.is_some() => ClientStatus::Retrying,
            Phase::Active => ClientStatus::Failed,
        }
    }

    /// Opens a connection as the attributes say, and runs `set_up` on it. A failure leaves nothing open.
    pub fn connect<T>(
        &self,
        engine: &mut Engine,
        set_up: impl FnOnce(&mut Engine, Context, ConnectionId) -> JmsResult<T>,
    ) -> JmsResult<T> {
        let attributes = &self.attributes;
        let named = attributes.text(&attr::SERVER).and_then(|name| engine.context_named(name));
        let context = named.or_else(|| default_context(engine.topology(), attributes));
        let context =
            context.ok_or_else(|| Exception::Communication.because(Rule::None, "The domain has no server."))?;
        let factory = engine.lookup_factory_in(
            self.application(),
            context,
            attributes.text(&attr::FACTORY).unwrap_or_default(),
        )?;
        let (colocated, user) = (attributes.flag(&attr::COLOCATED), attributes.text(&attr::USER).map(Into::into));
        let (app, instance) = (self.app, self.instance);
        let request = ConnectRequest { app, instance, context, factory, colocated, user, forced_sharing: None };
        let last = self.spring.as_ref().and_then(|activity| activity.latest).map(|(_, server, _)| server);
        let connection = engine.connect_after(request, last)?;
        let identified =
            attributes.text(&attr::CLIENT_ID).map_or(Ok(()), |client_id| engine.set_client_id(connection, client_id));
        identified
            .and_then(|()| set_up(engine, context, connection))
            .inspect_err(|_| engine.abort_connection(connection))
    }

    /// The one whose private names it can look up (APP-3).
    pub fn application(&self) -> Option<&str> {
        self.attributes.text(&application::OF_CLIENT)
    }

    pub fn destination_name(&self) -> &str {
        self.attributes.text(&attr::DESTINATION).unwrap_or_default()
    }
}

/// A client that names no server goes to the cluster that has its destination.
pub(super) fn default_context(topology: &Topology, attributes: &Attributes) -> Option<Context> {
    let binding = attributes.text(&attr::DESTINATION).and_then(|name| topology.scope_binding(name));
    binding.or_else(|| topology.servers.iter().next().map(|(_, server)| server.scope)).map(Context::Cluster)
}
