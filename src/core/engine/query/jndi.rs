//! Looking names up in the JNDI tree of a running domain (TGT-10 to TGT-12), near or over a link (SAF-1, FGN-1).

use crate::domain::{Address, Bound, FactoryId, FarEnd, Kind, MOST_MAPPINGS, MemberId, ServerId, jndi_key};
use crate::engine::network::{Endpoint, Reach};
use crate::engine::{Context, Engine};
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

impl Engine {
    pub fn context_named(&self, name: &str) -> Option<Context> {
        let topology = self.topology();
        topology.servers.find(name).map(Context::Server).or_else(|| topology.scopes.find(name).map(Context::Cluster))
    }

    /// Fails while the link is cut.
    pub fn context_at(&self, FarEnd { link, scope, server }: FarEnd) -> JmsResult<Context> {
        match self.network.link_is_up(link) {
            true => Ok(server.map_or(Context::Cluster(scope), Context::Server)),
            false => Err(self.link_error(link, Exception::Communication)),
        }
    }

    pub fn lookup(&self, context: Context, name: &str) -> JmsResult<Bound> {
        self.look_up_within(context, name, MOST_MAPPINGS)
    }

    fn look_up_within(&self, context: Context, name: &str, mappings_left: usize) -> JmsResult<Bound> {
        let (topology, key) = (self.topology(), jndi_key(name));
        let server = self.cluster.answering_server(topology, context)?;
        let scope = &topology.scopes[topology.servers[server].scope];
        let bindings = scope.jndi.get(&key).map_or(&[][..], Vec::as_slice);
        if let Some(mapping) = scope.mappings.get(&key) {
            let circle = || Exception::NameNotFound.because(Rule::FGN_2, "The foreign names lead in a circle.");
            let left = mappings_left.checked_sub(1).ok_or_else(circle)?;
            let there = mapping.far_end.map_or(Ok(Context::Server(server)), |far_end| self.context_at(far_end));
            return match there.and_then(|there| self.look_up_within(there, &mapping.remote_name, left)) {
                // The bound factory knows the way to the far end.
                Ok(found @ Bound::Factory(_)) => Ok(bindings.first().map_or(found, |binding| binding.object)),
                Ok(found @ Bound::Destination(_)) => Ok(found),
                Err(error) if mappings_left < MOST_MAPPINGS => Err(error),
                Err(JmsError { exception, message, .. }) => {
                    Err(exception.because(Rule::FGN_4, format!("{name} is mapped by {}. {message}", mapping.resource)))
                }
            };
        }
        let offers = |server: ServerId, factory| self.cluster.offers_factory(topology, server, factory);
        let is_here = |&id: &MemberId| self.member_is_running(id) && self.destinations[id].host() == server;
        let visible = bindings.iter().find(|binding| match binding.object {
            _ if binding.application.is_some() => false,
            Bound::Factory(factory) if binding.local => offers(server, factory),
            Bound::Destination(address) if binding.local => topology.members_of(address).iter().any(is_here),
            Bound::Factory(factory) => scope.servers.iter().any(|&server| offers(server, factory)),
            Bound::Destination(Address::Member(member)) => self.member_is_running(member),
            Bound::Destination(Address::Distributed(_)) => true,
        });
        visible.map(|binding| binding.object).ok_or_else(|| {
            let withheld = self.withheld_by_application(topology.servers[server].scope, name);
            let (rule, reason) = withheld.unwrap_or_else(|| match bindings.first() {
                None => match topology.failures.iter().find(|(_, failure)| failure.jndi_names.contains(&key)) {
                    Some((resource, _)) => (Rule::TGT_16, format!("{resource} failed to deploy")),
                    None => (Rule::TGT_11, format!("nothing in {} has that JNDI name", scope.name)),
                },
                Some(binding) if binding.local => (
                    Rule::TGT_11,
                    format!("it is a local JNDI name, and {} does not host it", topology.servers[server].name),
                ),
                Some(_) => (Rule::HA_1, "no running server hosts it".to_owned()),
            });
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
        if let Some(address) = self.destinations.temporary_named(self.topology(), name) {
            return address;
        }
        match self.lookup(context, name)? {
            Bound::Destination(address) => Ok(address),
            Bound::Factory(_) => Err(Exception::ClassCast
                .because(Rule::TGT_11, format!("{name} is a connection factory, not a destination."))),
        }
    }

    /// A destination's members are all imported, or none is.
    pub(in crate::engine) fn is_imported(&self, address: Address) -> bool {
        let member = match address {
            Address::Member(id) => Some(id),
            Address::Distributed(id) => self.topology().distributed[id].members.first().map(|first| first.member),
        };
        member.is_some_and(|id| self.destinations[id].spec().imported.is_some())
    }

    /// From the SAF agent of an imported destination to its far end.
    pub(in crate::engine) fn reach_of_agent(&self, id: MemberId) -> Reach {
        let member = &self.destinations[id];
        self.network.reach(Endpoint::Server(member.host()), Endpoint::FarEnd(member.imported().link))
    }

    /// Where an imported destination's messages would go now.
    pub(in crate::engine) fn remote_address(&self, id: MemberId) -> JmsResult<Address> {
        if !self.reach_of_agent(id).is_open {
            return Err(Exception::Communication.because(Rule::SAF_1, "The link is cut."));
        }
        self.look_up_remote(id)
    }

    pub(in crate::engine) fn look_up_remote(&self, id: MemberId) -> JmsResult<Address> {
        let imported = self.destinations[id].imported();
        let (link, name) = (&self.topology().links[imported.link], &imported.remote_jndi_name);
        if link.resource.kind != Kind::SafRemoteContext {
            let text = format!("Unable to resolve null/{name}: its group has no remote context.");
            return Err(Exception::NameNotFound.because(Rule::SAF_1, text));
        }
        let outside = || Exception::Communication.because(Rule::SAF_1, "The far end is outside the simulated domain.");
        let address = self.lookup_destination(Context::Cluster(link.remote.ok_or_else(outside)?), name)?;
        if self.is_imported(address) {
            let text = "The remote destination is itself an imported one.";
            return Err(Exception::InvalidDestination.because(Rule::SAF_1, text));
        }
        Ok(address)
    }
}
