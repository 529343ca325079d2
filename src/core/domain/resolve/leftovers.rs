//! What an edit leaves in the stores: the members of failed destinations (TGT-16), and removed dynamic servers (HA-12).

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Resolver;
use crate::domain::{JmsServerId, Kind, Leftovers, Model, Resource, ScopeId, StoreContents, Topology};

impl Leftovers {
    /// For a run that was saved without them: every destination of its model ran, even one that fails today.
    pub fn of_whole(model: &Model) -> Self {
        let (nothing, resources) = (Topology::default(), model.in_file_order());
        Resolver::run(&nothing, model, &resources, StoreContents::UNKNOWN, Default::default())
            .topology
            .list_leftovers(true)
    }
}

impl Topology {
    pub fn leftovers(&self) -> Leftovers {
        self.list_leftovers(false)
    }

    /// Then no edit takes a short cut, since each lets go of those that have been emptied.
    pub fn has_leftovers(&self) -> bool {
        self.leftovers() != Leftovers::default()
    }

    fn list_leftovers(&self, all: bool) -> Leftovers {
        let mut leftovers = Leftovers::default();
        for (_, server) in self.servers.iter().filter(|(_, server)| server.is_removed) {
            leftovers.servers.entry(server.resource.name.clone()).or_default().push(server.name.clone());
        }
        if !all && self.failures.is_empty() {
            return leftovers;
        }
        for (_, destination) in self.distributed.iter().filter(|(_, destination)| all || destination.has_failed) {
            leftovers.destinations.insert(destination.resource.runtime_name(), Vec::new());
        }
        for (_, member) in self.members.iter().filter(|(_, member)| all || member.has_failed) {
            let host = self.jms_servers[member.jms_server].name.clone();
            leftovers.destinations.entry(member.resource.runtime_name()).or_default().push(host);
        }
        leftovers
    }
}

impl Resolver<'_> {
    /// Where a destination's own members were before this edit, as far as those JMS servers still exist.
    /// None if it was not deployed.
    pub(super) fn former_hosts(&self, destination: &Resource) -> Option<Vec<JmsServerId>> {
        let (previous, hosts) = (self.previous, &self.topology.jms_servers);
        if let Some(saved) = self.contents.saved {
            let names = saved.destinations.get(&destination.key.runtime_name())?;
            return Some(names.iter().filter_map(|name| hosts.find(name)).collect());
        }
        let identity = self.identity(&destination.key);
        let members = if matches!(destination.key.kind, Kind::Queue | Kind::Topic) {
            vec![previous.members.find_unlisted(&identity).filter(|&id| previous.members.contains(id))?]
        } else {
            let id = previous.distributed.find_unlisted(&identity).filter(|&id| previous.distributed.contains(id))?;
            let family = &previous.distributed[id];
            let members = family.members.iter().map(|weighted| weighted.member);
            members.filter(|&id| previous.members[id].resource == family.resource).collect()
        };
        Some(members.into_iter().map(|id| previous.members[id].jms_server).filter(|&id| hosts.contains(id)).collect())
    }

    /// The dynamic servers that a cluster no longer has, but whose instances' stores are not empty.
    pub(super) fn removed_servers(&self, cluster: &Resource, scope: ScopeId) -> Vec<Rc<str>> {
        let previous = self.previous;
        let is_free = |name: &Rc<str>| self.topology.servers.find(name).is_none();
        if let Some(saved) = self.contents.saved {
            return saved
                .servers
                .get(&cluster.key.name)
                .into_iter()
                .flatten()
                .filter(|name| is_free(name))
                .cloned()
                .collect();
        }
        let servers = previous.scopes.contains(scope).then(|| &previous.scopes[scope].servers).into_iter().flatten();
        let servers = servers
            .map(|&id| (id, &previous.servers[id]))
            .filter(|(_, server)| server.resource.kind == Kind::Cluster && server.scope == scope);
        let gone: BTreeSet<_> = servers.filter(|(_, server)| is_free(&server.name)).map(|(id, _)| id).collect();
        if gone.is_empty() {
            return Vec::new();
        }
        let in_use = previous.jms_servers.iter().filter_map(|(_, instance)| {
            let home = previous.placements[instance.placement].preferred;
            (gone.contains(&home) && instance.members.iter().any(|&id| (self.contents.has_content)(id))).then_some(home)
        });
        in_use.collect::<BTreeSet<_>>().into_iter().map(|id| previous.servers[id].name.clone()).collect()
    }
}
