//! What takes a look at every resource to find out, and changes only with an edit.

use indexmap::IndexSet;

use super::names::{Namesakes, without_host};
use jms_sandbox_core::domain::{Kind, ResourceKey, Topology};
use jms_sandbox_core::sim::{ModelVersion, Simulation};

#[derive(Default)]
pub struct StageSurvey {
    version: ModelVersion,
    pub uses_per_jvm: bool,
    /// Resources that would have a box if they ran anywhere, or that have an error and no box to show it on.
    pub strays: Vec<ResourceKey>,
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
        let others =
            keys().filter(|key| key.kind == Kind::Cluster || is_stray(key)).map(|key| key.name.clone()).collect();
        Self {
            version: simulation.model_version(),
            uses_per_jvm: uses_per_jvm(topology),
            strays,
            servers: topology.servers.iter().map(|(_, server)| server.name.clone()).collect(),
            services: topology.jms_servers.iter().map(|(_, service)| service.name.clone()).collect(),
            destinations: topology
                .members
                .iter()
                .map(|(_, it)| without_host(&it.name, &topology.jms_servers[it.jms_server].name))
                .collect(),
            producers: keys().filter(|key| key.kind == Kind::Producer).map(|key| key.name.clone()).collect(),
            consumers: keys()
                .filter(|key| matches!(key.kind.family(), Kind::Consumer | Kind::MessagingBridge))
                .map(|key| key.name.clone())
                .collect(),
            others,
        }
    }
}

fn uses_per_jvm(topology: &Topology) -> bool {
    topology.factories.iter().any(|(_, factory)| factory.settings.per_jvm)
        || topology.members.iter().any(|(_, member)| member.imported.as_ref().is_some_and(|imported| imported.per_jvm))
        || topology.servers.iter().any(|(_, server)| server.system_properties.values().any(|value| value == "Per-JVM"))
}
