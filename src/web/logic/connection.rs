//! The edit behind a drag from a client to a destination.

use jms_sandbox_core::domain::catalog::client;
use jms_sandbox_core::domain::{Binding, Kind, ResourceKey, Topology, jndi_key};
use jms_sandbox_core::scenario::Edit;
use jms_sandbox_core::sim::Simulation;

/// A member's own name is longer than that of its destination (TGT-12). A private name is the last resort (APP-3).
pub(crate) fn binding_of<'a>(topology: &'a Topology, destination: &ResourceKey) -> Option<&'a Binding> {
    let bindings = topology.scopes.iter().flat_map(|(_, scope)| scope.jndi.values().flatten());
    bindings
        .filter(|binding| binding.resource.as_ref() == Some(destination))
        .min_by_key(|binding| (binding.application.is_some(), binding.name.len()))
}

/// Whether the client is set to look this destination up, even if it has reached no member.
pub fn looks_up(shown: &Simulation, user: &ResourceKey, destination: &ResourceKey) -> bool {
    let bound = shown.model().get(user).and_then(|user| {
        let name = user.attributes.text(&client::DESTINATION)?;
        shown.topology().scopes[shown.topology().scope_binding(name)?]
            .jndi
            .get(&jndi_key(name))?
            .first()?
            .resource
            .as_ref()
    });
    bound == Some(destination)
}

/// The edit that has a client use a destination, or why there is none.
pub fn connection(shown: &Simulation, user: &ResourceKey, destination: &ResourceKey) -> Result<Edit, String> {
    let (topology, values) = (shown.topology(), shown.model().get(user).map(|it| &it.attributes));
    let values = values.ok_or("A hands-on client chooses its destinations by its own calls.")?;
    if user.kind != Kind::Producer && matches!(destination.kind, Kind::SafQueue | Kind::SafTopic) {
        return Err("Nothing can consume from an imported destination (SAF-2).".into());
    }
    let name = &binding_of(topology, destination).ok_or_else(|| format!("The {destination} has no JNDI name."))?.name;
    let mut changes = serde_json::json!({ client::DESTINATION.name: **name });
    // A name is looked up in the JNDI tree of the client's own server.
    let knows = |host: &str| {
        topology.scope_named(host).is_some_and(|id| topology.scopes[id].jndi.contains_key(&jndi_key(name)))
    };
    if user.kind != Kind::Mdb
        && values.text(&client::SERVER).is_some_and(|host| !knows(host))
        && let Some(&server) = topology.scope_binding(name).and_then(|id| topology.scopes[id].servers.first())
    {
        changes[client::SERVER.name] = (*topology.servers[server].name).into();
    }
    Ok(Edit::set(user, changes))
}

#[cfg(test)]
mod tests {
    use jms_sandbox_core::scenario::Scenario;
    use serde_json::json;

    use super::*;
    use crate::model_page::ModelPage;

    const TWO_SERVERS: &str = "
domain:
  servers: [{name: s1}, {name: s2}]
  jmsServers: [{name: j2, target: s2}]
  modules:
    - name: m
      targets: [s2]
      subdeployments: [{name: sub, targets: [j2]}]
      queues: [{name: far, jndiName: jms/far, subdeployment: sub}, {name: unnamed, subdeployment: sub}]
clients:
  producers: [{name: p, server: s1, destination: jms/other}]
";

    fn dragged(client: &str, queue: &str) -> Result<Edit, String> {
        let page = ModelPage::of(Scenario::parse(TWO_SERVERS).unwrap());
        let queue = ResourceKey::in_module(Kind::Queue, "m", queue);
        connection(page.shown(), &ResourceKey::new(Kind::Producer, client), &queue)
    }

    #[test]
    fn a_client_moves_to_a_server_that_knows_the_destination_s_name() {
        let moved =
            Edit::set(&ResourceKey::new(Kind::Producer, "p"), json!({ "destination": "jms/far", "server": "s2" }));
        assert_eq!(dragged("p", "far"), Ok(moved));
    }

    #[test]
    fn a_destination_without_a_name_and_a_hands_on_client_are_refused_with_the_reason() {
        assert!(dragged("p", "unnamed").unwrap_err().contains("has no JNDI name"));
        assert!(dragged("by-hand", "far").unwrap_err().contains("hands-on client"));
    }
}
