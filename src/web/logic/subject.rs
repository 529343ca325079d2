//! What a selection stands for: its configuration, and the parts of the running domain that came of it.

use std::rc::Rc;

use crate::selection::Selection;
use jms_sandbox_core::domain::{
    JmsServer, JmsServerId, Kind, LinkId, MemberId, PlacementId, ResourceKey, ScopeId, ServerId, StoreId,
};
use jms_sandbox_core::engine::AppId;
use jms_sandbox_core::sim::Simulation;

pub struct InspectorSubject {
    pub kind: Kind,
    pub caption: String,
    pub name: Rc<str>,
    /// None for a temporary destination.
    pub key: Option<ResourceKey>,
    /// False for one of the several things that a resource gives rise to, such as a member.
    pub is_whole: bool,
    /// None if nothing of it is deployed.
    pub live: Option<Live>,
}

/// The ids are those of the engine's topology.
#[derive(Clone, PartialEq)]
pub enum Live {
    Cluster(ScopeId),
    Server(ServerId),
    /// The servers on it.
    Machine(Vec<ServerId>),
    JmsServers(Vec<JmsServerId>),
    Stores(Vec<StoreId>),
    MigratableTarget(PlacementId),
    Destination(Vec<MemberId>),
    Link(LinkId),
    Client,
    Application,
    Bridge(AppId),
}

impl InspectorSubject {
    /// None if the selection is nothing, a message, or something that is gone.
    pub fn of(selection: &Selection, shown: &Simulation) -> Option<Self> {
        let (drawn, deployed) = (shown.topology(), shown.engine().topology());
        if let Selection::Member(id) = *selection
            && shown.engine().temporary_destinations().iter().any(|&(temporary, _)| temporary == id)
        {
            let member = &deployed.members[id];
            let kind = if member.is_topic { Kind::Topic } else { Kind::Queue };
            let (caption, live) = (format!("Temporary {}", kind.noun()), Some(Live::Destination(vec![id])));
            return Some(Self { kind, caption, name: member.name.clone(), key: None, is_whole: false, live });
        }
        let key =
            selection.resource(drawn).filter(|key| key.kind != Kind::Domain && shown.model().get(key).is_some())?;
        let part = |kind, caption: String, name: &Rc<str>, live| {
            Some(Self { kind, caption, name: name.clone(), key: Some(key.clone()), is_whole: false, live })
        };
        match *selection {
            Selection::Server(id) if key.kind == Kind::Cluster => {
                let live = deployed.servers.contains(id).then_some(Live::Server(id));
                part(Kind::Server, format!("Dynamic server of {}", key.name), &drawn.servers[id].name, live)
            }
            Selection::Server(id) if key.kind.reaches_out() => {
                let live = deployed.servers.contains(id).then_some(Live::Server(id));
                part(Kind::Server, format!("The far end of {key}"), &drawn.servers[id].name, live)
            }
            Selection::Member(id) if key.kind.reaches_out() => {
                let (member, live) =
                    (&drawn.members[id], deployed.members.contains(id).then(|| Live::Destination(vec![id])));
                let kind = if member.is_topic { Kind::Topic } else { Kind::Queue };
                part(
                    kind,
                    format!("{} at {}", kind.label(), drawn.jms_servers[member.jms_server].name),
                    &member.name,
                    live,
                )
            }
            Selection::JmsServer(id) if drawn.jms_servers[id].name != key.name => {
                let live = deployed.jms_servers.contains(id).then(|| Live::JmsServers(vec![id]));
                part(key.kind, format!("Instance of {key}"), &drawn.jms_servers[id].name, live)
            }
            Selection::Member(id) if !matches!(key.kind, Kind::Queue | Kind::Topic) => {
                let live = deployed.members.contains(id).then(|| Live::Destination(vec![id]));
                let kind = if drawn.members[id].is_topic { Kind::Topic } else { Kind::Queue };
                part(kind, format!("Member of {key}"), &drawn.members[id].name, live)
            }
            _ => {
                let caption = key.kind.label().to_owned()
                    + &key.module.as_ref().map(|module| format!(" in {module}")).unwrap_or_default();
                Some(Self { is_whole: true, ..part(key.kind, caption, &key.name, Live::of(key, shown))? })
            }
        }
    }
}

impl Live {
    fn of(key: &ResourceKey, shown: &Simulation) -> Option<Self> {
        let topology = shown.engine().topology();
        let jms_servers = |belongs: &dyn Fn(&JmsServer) -> bool| {
            let ids: Vec<_> =
                topology.jms_servers.iter().filter(|(_, instance)| belongs(instance)).map(|(id, _)| id).collect();
            (!ids.is_empty()).then_some(Self::JmsServers(ids))
        };
        match key.kind {
            Kind::Cluster => {
                topology.scopes.find(&key.name).filter(|&id| !topology.scopes[id].servers.is_empty()).map(Self::Cluster)
            }
            Kind::Application => Some(Self::Application),
            Kind::Server => topology.servers.find(&key.name).map(Self::Server),
            Kind::MigratableTarget => topology.placements.find(&key.name).map(Self::MigratableTarget),
            Kind::JmsServer | Kind::SafAgent => jms_servers(&|instance| instance.resource == *key),
            Kind::Machine => {
                let is_on_it = |id: &ServerId| topology.machines[shown.engine().machine_of(*id)].name == key.name;
                Some(Self::Machine(topology.servers.ids().iter().copied().filter(is_on_it).collect()))
            }
            Kind::Store => {
                let ids: Vec<_> =
                    topology.stores.iter().filter(|(_, it)| it.resource == *key).map(|(id, _)| id).collect();
                (!ids.is_empty()).then_some(Self::Stores(ids))
            }
            Kind::MessagingBridge => shown.bridges().find(|&app| shown.client_name(app) == key.name).map(Self::Bridge),
            Kind::SafRemoteContext | Kind::ForeignServer | Kind::BridgeDestination => {
                topology.links.iter().find(|(_, link)| link.resource == *key).map(|(id, _)| Self::Link(id))
            }
            kind if kind.is_client() => {
                shown.clients().iter().any(|client| client.name == key.name).then_some(Self::Client)
            }
            kind if kind.is_destination() => {
                let members: Vec<_> =
                    match topology.distributed.iter().find(|(_, distributed)| distributed.resource == *key) {
                        Some((_, distributed)) => distributed.members.iter().map(|it| it.member).collect(),
                        None => topology
                            .members
                            .iter()
                            .filter(|(_, member)| member.resource == *key)
                            .map(|(id, _)| id)
                            .collect(),
                    };
                (!members.is_empty()).then_some(Self::Destination(members))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{command, orders, run};

    #[test]
    fn a_selection_stands_for_its_resource_until_that_is_removed() {
        let mut run = run("");
        let selection = Selection::Member(orders(&run));
        let subject = InspectorSubject::of(&selection, &run).unwrap();
        assert_eq!((&*subject.caption, &*subject.name, subject.is_whole), ("Queue in shop", "orders", true));
        assert!(matches!(subject.live, Some(Live::Destination(members)) if members.len() == 1));
        run.apply(&command("remove, kind: queue, name: orders")).unwrap();
        assert!(InspectorSubject::of(&selection, &run).is_none());
    }
}
