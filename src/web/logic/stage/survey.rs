//! What takes a look at every resource to find out, and changes only with an edit.

use indexmap::IndexSet;

use super::names::{Namesakes, without_host};
use crate::numbers::counted;
use jms_sandbox_core::domain::catalog::foreign;
use jms_sandbox_core::domain::{Kind, Model, ResourceKey, Topology};
use jms_sandbox_core::sim::{ModelVersion, Simulation};

#[derive(Default)]
pub struct StageSurvey {
    version: ModelVersion,
    pub uses_per_jvm: bool,
    /// Resources that would have a box if they ran anywhere, or that have an error and no box to show it on.
    pub strays: Vec<ResourceKey>,
    /// Messaging bridges and foreign servers, each with what it connects.
    pub foreign: Vec<(ResourceKey, String)>,
    pub servers: Namesakes,
    pub services: Namesakes,
    /// As their boxes have them.
    pub destinations: Namesakes,
    /// Apart, since its side and icon already tell a producer from a consumer, and a card has few letters to spare.
    pub producers: Namesakes,
    pub consumers: Namesakes,
    /// Whatever else has a box.
    pub others: Namesakes,
}

impl StageSurvey {
    pub fn is_of(&self, simulation: &Simulation) -> bool {
        self.version == simulation.model_version()
    }

    pub fn of(simulation: &Simulation) -> Self {
        let topology = simulation.topology();
        let members = topology.members.iter().map(|(_, member)| &member.resource);
        let families = topology.distributed.iter().filter(|(_, family)| !family.members.is_empty());
        let services = topology.jms_servers.iter().map(|(_, service)| &service.resource);
        let drawn: IndexSet<_> = members.chain(services).chain(families.map(|(_, family)| &family.resource)).collect();
        let faulty: IndexSet<_> =
            topology.errors().map(|finding| &finding.resource).chain(topology.failures.keys()).collect();
        let is_stray = |key: &&ResourceKey| match key.kind {
            Kind::Cluster | Kind::Server | Kind::SafRemoteContext => false,
            Kind::JmsServer | Kind::SafAgent => !drawn.contains(key),
            kind if kind.is_destination() => !drawn.contains(key),
            _ => faulty.contains(key),
        };
        let keys = || simulation.model().iter().map(|resource| &resource.key);
        let strays: Vec<_> = keys().filter(is_stray).cloned().collect();
        let has_box =
            |key: &&ResourceKey| matches!(key.kind, Kind::Cluster | Kind::MessagingBridge | Kind::ForeignServer);
        let others = keys().filter(|key| has_box(key) || is_stray(key)).map(|key| key.name.clone()).collect();
        Self {
            version: simulation.model_version(),
            uses_per_jvm: uses_per_jvm(topology),
            strays,
            foreign: foreign_resources(simulation.model()),
            servers: topology.servers.iter().map(|(_, server)| server.name.clone()).collect(),
            services: topology.jms_servers.iter().map(|(_, service)| service.name.clone()).collect(),
            destinations: topology
                .members
                .iter()
                .map(|(_, it)| without_host(&it.name, &topology.jms_servers[it.jms_server].name))
                .collect(),
            producers: keys().filter(|key| key.kind == Kind::Producer).map(|key| key.name.clone()).collect(),
            consumers: keys().filter(|key| key.kind.family() == Kind::Consumer).map(|key| key.name.clone()).collect(),
            others,
        }
    }
}

fn foreign_resources(model: &Model) -> Vec<(ResourceKey, String)> {
    let bridges = model.of_kind(Kind::MessagingBridge).map(|bridge| {
        let end = |attribute| bridge.attributes.text(attribute).unwrap_or("nowhere");
        (bridge, format!("From {} to {}", end(&foreign::SOURCE), end(&foreign::TARGET)))
    });
    let links: Vec<_> = model.of_kind(Kind::ForeignDestination).collect();
    let servers = model.of_kind(Kind::ForeignServer).map(|server| {
        let own = links.iter().filter(|link| {
            link.key.module == server.key.module
                && link.attributes.text(&foreign::FOREIGN_SERVER) == Some(&server.key.name)
        });
        let url = server.attributes.text(&foreign::CONNECTION_URL).map(|url| format!(" at {url}")).unwrap_or_default();
        (server, counted(own.count() as u64, "destination") + &url)
    });
    bridges.chain(servers).map(|(resource, words)| (resource.key.clone(), format!("Not simulated. {words}"))).collect()
}

fn uses_per_jvm(topology: &Topology) -> bool {
    topology.factories.iter().any(|(_, factory)| factory.settings.per_jvm)
        || topology.members.iter().any(|(_, member)| member.imported.as_ref().is_some_and(|imported| imported.per_jvm))
        || topology.servers.iter().any(|(_, server)| server.system_properties.values().any(|value| value == "Per-JVM"))
}
