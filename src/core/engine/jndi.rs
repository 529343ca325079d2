//! Looking names up in the JNDI tree of a running domain (TGT-10 to TGT-12).

use super::Engine;
use super::aside::aside;
use crate::domain::{Address, Bound, FactoryId, ScopeId, ServerId, jndi_key};
use crate::jms::{Exception, JmsResult};
use crate::rule::Rule;

/// What a client's provider URL names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Server(ServerId),
    Cluster(ScopeId),
}

impl Engine {
    pub fn context_named(&self, name: &str) -> Option<Context> {
        let topology = &self.topology;
        topology.servers.find(name).map(Context::Server).or_else(|| topology.scopes.find(name).map(Context::Cluster))
    }

    /// The running server that answers for a context.
    pub(super) fn answering_server(&self, context: Context) -> JmsResult<ServerId> {
        let (servers, name) = match &context {
            Context::Server(server) => (std::slice::from_ref(server), &self.topology.servers[*server].name),
            Context::Cluster(scope) => (&self.topology.scopes[*scope].servers[..], &self.topology.scopes[*scope].name),
        };
        let running = servers.iter().copied().find(|&server| self.is_up(server));
        running.ok_or_else(|| Exception::Communication.because(Rule::HA_2, format!("{name} is not running.")))
    }

    pub fn lookup(&self, context: Context, name: &str) -> JmsResult<Bound> {
        let server = self.answering_server(context)?;
        let scope = &self.topology.scopes[self.topology.servers[server].scope];
        let bindings = scope.jndi.get(&jndi_key(name)).map_or(&[][..], Vec::as_slice);
        let is_on = |object: Bound, server: ServerId| match object {
            Bound::Factory(factory) => self.offers_factory(server, factory),
            Bound::Destination(address) => self
                .topology
                .members_of(address)
                .iter()
                .any(|&id| self.members[id].running && self.members[id].host == server),
        };
        let visible = bindings.iter().find(|binding| match binding.object {
            object if binding.local => is_on(object, server),
            Bound::Factory(factory) => scope.servers.iter().any(|&server| self.offers_factory(server, factory)),
            Bound::Destination(Address::Member(member)) => self.members[member].running,
            Bound::Destination(Address::Distributed(_)) => true,
        });
        visible.map(|binding| binding.object).ok_or_else(|| {
            let (rule, reason) = match bindings.first() {
                None => match self.topology.failures.iter().find(|(_, it)| it.jndi_names.contains(&jndi_key(name))) {
                    Some((resource, _)) => (Rule::TGT_16, format!("{resource} failed to deploy")),
                    None => (Rule::TGT_11, format!("nothing in {} has that JNDI name", scope.name)),
                },
                Some(binding) if binding.local => (
                    Rule::TGT_11,
                    format!("it is a local JNDI name, and {} does not host it", self.topology.servers[server].name),
                ),
                Some(_) => (Rule::HA_1, "no running server hosts it".to_owned()),
            };
            Exception::NameNotFound.because(rule, format!("Unable to resolve {name}: {reason}."))
        })
    }

    pub fn lookup_factory(&self, context: Context, name: &str) -> JmsResult<FactoryId> {
        match self.lookup(context, name)? {
            Bound::Factory(factory) => Ok(factory),
            Bound::Destination(_) => Err(Exception::ClassCast
                .because(Rule::TGT_11, format!("{name} is a destination, not a connection factory."))),
        }
    }

    /// Takes the name of a temporary destination too, as it stands in JMSReplyTo.
    pub fn lookup_destination(&self, context: Context, name: &str) -> JmsResult<Address> {
        if let Some(address) = self.temporary_named(name) {
            return address;
        }
        match self.lookup(context, name)? {
            Bound::Destination(address) => Ok(address),
            Bound::Factory(_) => Err(Exception::ClassCast
                .because(Rule::TGT_11, format!("{name} is a connection factory, not a destination."))),
        }
    }

    pub(super) fn offers_factory(&self, server: ServerId, id: FactoryId) -> bool {
        let factory = &self.topology.factories[id];
        let hosts = |&jms_server| {
            let view = self.jms_server_view(jms_server);
            view.running && view.host == server
        };
        self.topology.factories.contains(id)
            && self.is_up(server)
            && (factory.servers.contains(&server) || factory.jms_servers.iter().any(hosts))
    }

    /// Refuses a destination that has been deleted, or has failed, since it was looked up.
    #[inline]
    pub(super) fn check_address(&self, address: Address) -> JmsResult<()> {
        let (exists, has_failed) = match address {
            Address::Member(member) => (self.members[member].exists, self.members[member].spec.has_failed),
            Address::Distributed(id) => {
                (self.topology.distributed.contains(id), self.topology.distributed[id].has_failed)
            }
        };
        if exists && !has_failed {
            return Ok(());
        }
        Err(aside(move || {
            let (rule, fate) =
                if exists { (Rule::TGT_16, "failed to deploy") } else { (Rule::QUE_5, "no longer exists") };
            Exception::InvalidDestination.because(rule, format!("{} {fate}.", self.topology.name_of(address)))
        }))
    }
}
