//! Finds what the names in a command stand for.

use std::rc::Rc;

use super::CommandError;
use crate::domain::{
    JmsServerId, Kind, LinkId, MachineId, MemberId, Model, PlacementId, ResourceKey, ScopeId, ServerId, StoreId,
    StoreSite, Topology, nearest,
};
use crate::engine::Pausable;

pub(super) struct Names<'a> {
    pub model: &'a Model,
    pub topology: &'a Topology,
}

pub(super) fn not_found<'a>(what: &'static str, name: &str, known: impl Iterator<Item = &'a str>) -> CommandError {
    CommandError::NotFound { what, name: name.into(), nearest: nearest(name, known).map(Into::into) }
}

impl Names<'_> {
    pub fn server(&self, name: &str) -> Result<ServerId, CommandError> {
        let servers = &self.topology.servers;
        servers.find(name).ok_or_else(|| not_found("server", name, servers.iter().map(|(_, server)| &*server.name)))
    }

    pub fn cluster(&self, name: &str) -> Result<ScopeId, CommandError> {
        let clusters = || self.topology.scopes.iter().filter(|(_, scope)| scope.is_cluster);
        let found = clusters().find(|(_, scope)| *scope.name == *name).map(|(id, _)| id);
        found.ok_or_else(|| not_found("cluster", name, clusters().map(|(_, scope)| &*scope.name)))
    }

    pub fn machine(&self, name: &str) -> Result<MachineId, CommandError> {
        let named = || self.topology.machines.iter().filter(|(_, machine)| machine.is_named);
        let found = named().find(|(_, machine)| *machine.name == *name).map(|(id, _)| id);
        found.ok_or_else(|| not_found("machine", name, named().map(|(_, machine)| &*machine.name)))
    }

    /// A server with some others of its cluster, or all of a cluster. Never empty.
    pub fn side(&self, name: &str, with: &[Rc<str>]) -> Result<Vec<ServerId>, CommandError> {
        let topology = self.topology;
        if let Some(cluster) = self.cluster(name).ok().filter(|&id| !topology.scopes[id].servers.is_empty()) {
            return Ok(topology.scopes[cluster].servers.clone());
        }
        let mut side = vec![self.server(name)?];
        let scope = &topology.scopes[topology.servers[side[0]].scope];
        if !scope.is_cluster {
            return Err(CommandError::OutsideCluster(name.into(), "any".into()));
        }
        for other in with {
            match self.server(other)? {
                id if !scope.servers.contains(&id) => {
                    return Err(CommandError::OutsideCluster(other.clone(), scope.name.clone()));
                }
                id if side.contains(&id) => {}
                id => side.push(id),
            }
        }
        Ok(side)
    }

    /// One that is targeted to a cluster gives all its instances, and a server its default store.
    pub fn stores(&self, name: &str) -> Result<Vec<StoreId>, CommandError> {
        let stores = &self.topology.stores;
        let placed = || stores.iter().filter(|(_, store)| matches!(store.site, StoreSite::Placed(_)));
        let found: Vec<_> = placed().filter(|(_, store)| *store.resource.name == *name).map(|(id, _)| id).collect();
        let one = stores.find(name).or_else(|| Some(self.topology.servers[self.server(name).ok()?].default_store));
        match one {
            _ if !found.is_empty() => Ok(found),
            Some(id) => Ok(vec![id]),
            None if self.model.get(&ResourceKey::new(Kind::Store, name)).is_some() => {
                Err(CommandError::UnusedStore(name.into()))
            }
            None => {
                Err(not_found("store", name, placed().flat_map(|(_, store)| [&*store.resource.name, &*store.name])))
            }
        }
    }

    pub fn beans(&self, name: &str) -> Result<Vec<ResourceKey>, CommandError> {
        self.resources("message-driven bean", &[Kind::Mdb], name)
    }

    /// A destination gives all its members.
    pub fn members(&self, name: &str) -> Result<Vec<MemberId>, CommandError> {
        let topology = self.topology;
        let is_named = |key: &ResourceKey| {
            *key.name == *name || name.split_once('!') == key.module.as_deref().map(|module| (module, &*key.name))
        };
        let mut families = topology.distributed.iter().filter(|(_, family)| is_named(&family.resource));
        let member = topology.members.iter().find(|&(id, member)| {
            *member.name == *name || **topology.members.key(id) == *name || *topology.runtime_name(id) == *name
        });
        match (member, families.next(), families.next()) {
            (Some((id, _)), ..) => Ok(vec![id]),
            (None, Some((_, family)), None) => Ok(family.members.iter().map(|it| it.member).collect()),
            (None, Some(_), Some(_)) => Err(CommandError::AmbiguousDestination(name.into())),
            (None, None, _) => {
                let members = topology.members.iter().map(|(_, member)| &*member.name);
                let families = topology.distributed.iter().map(|(_, family)| &*family.resource.name);
                Err(not_found("destination", name, members.chain(families)))
            }
        }
    }

    /// One that is targeted to a cluster gives all its instances.
    fn jms_servers(&self, name: &str) -> Result<Vec<JmsServerId>, CommandError> {
        let all = &self.topology.jms_servers;
        let named = all.iter().filter(|(_, found)| *found.name == *name || *found.resource.name == *name);
        let found: Vec<_> = named.map(|(id, _)| id).collect();
        if found.is_empty() {
            return Err(not_found("JMS server", name, all.iter().map(|(_, found)| &*found.name)));
        }
        Ok(found)
    }

    /// A JMS server's migratable target, or else the migratable target of that name.
    pub fn placement(&self, name: &str) -> Result<PlacementId, CommandError> {
        let target = self.topology.placements.find(name).filter(|_| self.topology.servers.find(name).is_none());
        match self.jms_servers(name) {
            Ok(found) => Ok(self.topology.jms_servers[found[0]].placement),
            Err(error) => target.ok_or(error),
        }
    }

    pub fn pausables(
        &self,
        destination: &Option<Rc<str>>,
        jms_server: &Option<Rc<str>>,
    ) -> Result<Vec<Pausable>, CommandError> {
        match (destination, jms_server) {
            (Some(name), None) => Ok(self.members(name)?.into_iter().map(Pausable::Member).collect()),
            (None, Some(name)) => Ok(self.jms_servers(name)?.into_iter().map(Pausable::JmsServer).collect()),
            (Some(_), Some(_)) | (None, None) => Err(CommandError::PauseTarget),
        }
    }

    pub fn link(&self, name: &str, module: &Option<Rc<str>>) -> Result<LinkId, CommandError> {
        let links = &self.topology.links;
        let is_named = |key: &ResourceKey| *key.name == *name && (module.is_none() || key.module == *module);
        let named = || links.iter().filter(|(_, link)| is_named(&link.resource));
        // Of namesakes, a remote SAF context is meant, and then one that has just this module or none.
        let rank = |key: &ResourceKey| (key.kind != Kind::SafRemoteContext, key.module != *module);
        let best = named().map(|(_, link)| rank(&link.resource)).min();
        let mut found = named().filter(|(_, link)| Some(rank(&link.resource)) == best);
        match (found.next(), found.next()) {
            (Some((id, _)), None) => Ok(id),
            (Some(_), Some(_)) => Err(CommandError::AmbiguousLink(name.into())),
            (None, _) => Err(not_found("link", name, links.iter().map(|(_, link)| &*link.resource.name))),
        }
    }

    /// A producer and a consumer may share a name, and then both are meant.
    pub fn clients(&self, name: &str) -> Result<Vec<ResourceKey>, CommandError> {
        self.resources("client", Kind::CLIENTS, name)
    }

    pub fn producers(&self, name: &str) -> Result<Vec<ResourceKey>, CommandError> {
        self.resources("producer", &[Kind::Producer], name)
    }

    fn resources(&self, what: &'static str, kinds: &[Kind], name: &str) -> Result<Vec<ResourceKey>, CommandError> {
        let keys = kinds.iter().map(|&kind| ResourceKey::new(kind, name));
        let found: Vec<_> = keys.filter(|key| self.model.get(key).is_some()).collect();
        if found.is_empty() {
            let known = self.model.iter().map(|resource| &resource.key).filter(|key| kinds.contains(&key.kind));
            return Err(not_found(what, name, known.map(|key| &*key.name)));
        }
        Ok(found)
    }
}
