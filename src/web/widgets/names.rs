//! The names that a field can offer: resources to refer to, and JNDI names to look up.

use std::collections::BTreeSet;

use super::Choice;
use jms_sandbox_core::domain::{Address, Bound, Kind, ResourceKey, Topology};
use jms_sandbox_core::sim::Simulation;

/// The resources of these kinds that `owner` can refer to. With no owner, those of every module.
pub(crate) fn resource_choices(shown: &Simulation, kinds: &[Kind], owner: Option<&ResourceKey>) -> Vec<Choice> {
    let visible = |key: &&ResourceKey| {
        owner.is_none_or(|owner| *key != owner && (key.module.is_none() || key.module == owner.module))
    };
    let mut choices = Vec::new();
    for &kind in kinds {
        let names: Vec<_> = match kind {
            // The topology has the dynamic servers too.
            Kind::Server => shown.topology().servers.iter().map(|(_, server)| &server.name).collect(),
            _ => {
                shown.model().of_kind(kind).map(|resource| &resource.key).filter(visible).map(|key| &key.name).collect()
            }
        };
        choices.extend(names.into_iter().map(|name| Choice::new(name).under(kind.plural())));
    }
    choices
}

pub(crate) fn factory_choices(topology: &Topology) -> Vec<Choice> {
    jndi_choices(topology, |bound| match bound {
        Bound::Factory(id) if topology.factories[id].resource.is_some() => Some((0, "Connection Factories")),
        Bound::Factory(_) => Some((1, "Default Factories")),
        Bound::Destination(_) => None,
    })
}

pub(crate) fn destination_choices(topology: &Topology) -> Vec<Choice> {
    jndi_choices(topology, |bound| match bound {
        Bound::Destination(Address::Member(id))
            if topology.members[id].distributed.is_some()
                && !matches!(topology.members[id].resource.kind, Kind::Queue | Kind::Topic) =>
        {
            Some((1, "Single Members"))
        }
        Bound::Destination(_) => Some((0, "Destinations")),
        Bound::Factory(_) => None,
    })
}

/// `group` gives the rank and the heading of the objects that are wanted.
fn jndi_choices(topology: &Topology, group: impl Fn(Bound) -> Option<(u8, &'static str)>) -> Vec<Choice> {
    let bindings = topology.scopes.iter().flat_map(|(_, scope)| scope.jndi.values().flatten());
    let named: BTreeSet<_> = bindings.filter_map(|binding| Some((group(binding.object)?, &binding.name))).collect();
    named.into_iter().map(|((_, heading), name)| Choice::new(name).under(heading)).collect()
}
