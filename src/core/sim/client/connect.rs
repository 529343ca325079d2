//! How any kind of client connects, fails and tries again.

use super::{ClientStatus, Common, Phase, RETRY_MS, World};
use crate::domain::catalog::client as attr;
use crate::domain::{Attributes, Severity, Topology};
use crate::engine::{ConnectRequest, ConnectionId, Context, Engine};
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;
use crate::sim::agenda::Wake;

impl Common {
    pub(super) fn note(&mut self, world: &mut World, error: JmsError) {
        if world.errors.note(world.engine.now_ms(), &self.name, error.exception.name(), error.rule, &error.message) {
            world.engine.log(Severity::Warning, self.name.clone(), error.to_string());
        }
        self.last_error = Some(error);
    }

    pub(super) fn retry_in(&mut self, world: &mut World, wait_ms: u64, is_producer: bool) {
        let at_ms = world.engine.now_ms() + wait_ms;
        if self.retry_ms.replace(at_ms) != Some(at_ms) {
            world.agenda.push(at_ms, self.app, if is_producer { Wake::RetryProducer } else { Wake::RetryConsumer });
        }
    }

    /// Notes why it has no connection, and tries again unless that cannot help.
    pub(super) fn fail(&mut self, world: &mut World, error: JmsError, is_producer: bool) {
        let hopeless =
            matches!(error.exception, Exception::InvalidSelector | Exception::NoSuchMethod | Exception::ClassCast)
                || matches!(error.rule, Rule::DT_7 | Rule::SAF_2 | Rule::SUB_11 | Rule::CON_1 | Rule::SUB_1);
        if self.attributes.flag(&attr::RECONNECT) && !hopeless && self.retry_ms.is_none() {
            self.retry_in(world, RETRY_MS, is_producer);
        }
        self.note(world, error);
    }

    pub(super) fn status(&self, connected: bool) -> ClientStatus {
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
    pub(super) fn connect<T>(
        &self,
        engine: &mut Engine,
        set_up: impl FnOnce(&mut Engine, Context, ConnectionId) -> JmsResult<T>,
    ) -> JmsResult<T> {
        let attributes = &self.attributes;
        let named = attributes.text(&attr::SERVER).and_then(|name| engine.context_named(name));
        let context = named.or_else(|| default_context(engine.topology(), attributes));
        let context =
            context.ok_or_else(|| Exception::Communication.because(Rule::None, "The domain has no server."))?;
        let factory = engine.lookup_factory(context, attributes.text(&attr::FACTORY).unwrap_or_default())?;
        let (colocated, user) = (attributes.flag(&attr::COLOCATED), attributes.text(&attr::USER).map(Into::into));
        let connection = engine.connect(ConnectRequest {
            app: self.app,
            context,
            factory,
            colocated,
            user,
            forced_sharing: None,
        })?;
        let identified =
            attributes.text(&attr::CLIENT_ID).map_or(Ok(()), |client_id| engine.set_client_id(connection, client_id));
        identified
            .and_then(|()| set_up(engine, context, connection))
            .inspect_err(|_| engine.abort_connection(connection))
    }

    pub(super) fn destination_name(&self) -> &str {
        self.attributes.text(&attr::DESTINATION).unwrap_or_default()
    }
}

/// A client that names no server goes to the cluster that has its destination.
pub(super) fn default_context(topology: &Topology, attributes: &Attributes) -> Option<Context> {
    let binding = attributes.text(&attr::DESTINATION).and_then(|name| topology.scope_binding(name));
    binding.or_else(|| topology.servers.iter().next().map(|(_, server)| server.scope)).map(Context::Cluster)
}
