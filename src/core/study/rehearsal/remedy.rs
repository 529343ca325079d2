//! Changes that might remove a harm. Only a run says whether one does.

use serde_json::{Value, json};

use super::tally::{address_for, destination_of};
use crate::domain::catalog::{client, environment as env, failure, module};
use crate::domain::{Attribute, JmsServer, Kind, MemberId, Mobility, Model, Resource, ResourceKey, ScopeId, Topology};
use crate::scenario::Edit;

/// Edits that only make sense together.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Remedy {
    pub edits: Vec<Edit>,
    /// What it costs that no rehearsal shows, as a sentence. It may be empty.
    pub price: &'static str,
}

impl Remedy {
    /// How many settings it changes. A new resource counts as one more.
    pub fn size(&self) -> usize {
        let size = |edit: &Edit| match edit {
            Edit::Set { attributes, .. } => attributes.len(),
            Edit::Add { attributes, .. } => attributes.len() + 1,
            Edit::Remove { .. }
            | Edit::Rename { .. }
            | Edit::Duplicate { .. }
            | Edit::Undeploy { .. }
            | Edit::Deploy { .. }
            | Edit::AddCluster { .. } => 1,
        };
        self.edits.iter().map(size).sum()
    }
}

pub(super) struct Remedies<'a> {
    model: &'a Model,
    topology: &'a Topology,
    pub found: Vec<Remedy>,
}

impl<'a> Remedies<'a> {
    pub fn new(model: &'a Model, topology: &'a Topology) -> Self {
        Self { model, topology, found: Vec::new() }
    }

    fn offer(&mut self, edits: Vec<Edit>, price: &'static str) {
        self.found.extend((!edits.is_empty()).then_some(Remedy { edits, price }));
    }

    /// None if it has that value already.
    fn change(&self, key: &ResourceKey, attribute: &Attribute, value: Value) -> Option<Edit> {
        let attribute = key.kind.attribute(attribute.name)?;
        let present = self.model.get(key)?.attributes.get(attribute).cloned().or(attribute.default_value());
        (present.unwrap_or_default() != value).then(|| Edit::set(key, json!({ attribute.name: value })))
    }

    pub fn set(&mut self, key: &ResourceKey, attribute: &Attribute, value: Value, price: &'static str) {
        self.offer(self.change(key, attribute, value).into_iter().collect(), price);
    }

    pub fn subscribe_durably(&mut self, Resource { key, attributes }: &Resource, member: MemberId) {
        const PRICE: &str = "A durable subscription collects messages for as long as its consumer is away.";
        if key.kind == Kind::Mdb {
            return self.set(key, &client::DURABILITY, "Durable".into(), PRICE);
        }
        let unset = |attribute: &'static Attribute| (!attributes.has(attribute)).then_some(attribute);
        let named = [&client::SUBSCRIPTION, &client::CLIENT_ID].into_iter().filter_map(unset);
        let mut edits: Vec<_> = named.filter_map(|attribute| self.change(key, attribute, (*key.name).into())).collect();
        let method = attributes.text(&client::SUBSCRIBE_WITH).map(|method| match method.contains("Shared") {
            true => "createSharedDurableConsumer",
            false => "createDurableSubscriber",
        });
        edits.extend(method.and_then(|method| self.change(key, &client::SUBSCRIBE_WITH, method.into())));
        // DT-7: it subscribes to one member.
        let name = attributes.text(&client::DESTINATION).filter(|name| !name.contains('@'));
        if let Some(name) = name.filter(|_| self.topology.members[member].distributed.is_some()) {
            let host = &self.topology.jms_servers[self.topology.members[member].jms_server].name;
            edits.extend(self.change(key, &client::DESTINATION, format!("{host}@{name}").into()));
        }
        self.offer(edits, PRICE);
    }

    /// With the policy that also moves it after a shutdown.
    pub fn migrate(&mut self, service: &JmsServer) {
        let (scope, placement) = (&self.topology.scopes[service.scope], &self.topology.placements[service.placement]);
        if scope.servers.len() < 2 {
            return;
        }
        let new_store = || ResourceKey::new(Kind::Store, &self.model.free_name(Kind::Store, None, "store1"));
        let store = service.store.as_ref().map_or_else(new_store, |name| ResourceKey::new(Kind::Store, name));
        let target = ResourceKey::new(Kind::MigratableTarget, &placement.name);
        let mut edits: Vec<_> = match &placement.mobility {
            Mobility::Fixed => self.model.make_migratable(&service.resource, Some("exactly-once")).unwrap_or_default(),
            Mobility::Migratable(_) => {
                let freed = (placement.candidates.len() < 2)
                    .then(|| self.change(&target, &env::CANDIDATE_SERVERS, Value::Null));
                self.change(&target, &env::TARGET_MIGRATION_POLICY, "exactly-once".into())
                    .into_iter()
                    .chain(freed.flatten())
                    .collect()
            }
            Mobility::ClusterTargeted(_) if service.store.is_none() => vec![
                Edit::add(&store, json!({ "target": scope.name, "migrationPolicy": "Always" })),
                Edit::set(&service.resource, json!({ "store": store.name })),
            ],
            Mobility::ClusterTargeted(_) => {
                [(&env::STORE_MIGRATION_POLICY, "Always".into()), (&env::FAIL_OVER_LIMIT, (-1).into())]
                    .into_iter()
                    .filter_map(|(attribute, value)| self.change(&store, attribute, value))
                    .collect()
            }
        };
        if !edits.is_empty() {
            edits.extend(self.model.share_folder(&store).into_iter().chain(self.model.set_up_leasing(&scope.name)));
        }
        self.offer(edits, "Migration needs leasing, and a store that every server can reach.");
    }

    /// Gives a distributed destination a member on every server of its cluster that has a service of the right kind.
    pub fn spread(&mut self, member: MemberId, subdeployment: Option<&ResourceKey>) {
        const PRICE: &str = "With more members, messages are no longer processed in one order or on one server, and each member needs a consumer.";
        let spec = &self.topology.members[member];
        let own = &self.topology.jms_servers[spec.jms_server];
        let (mut homes, mut names) = (Vec::new(), Vec::new());
        let others = self.topology.jms_servers.iter().map(|(_, service)| service);
        for service in
            [own].into_iter().chain(others.filter(|it| it.scope == own.scope && it.resource.kind == own.resource.kind))
        {
            let home = self.topology.placements[service.placement].preferred;
            if !homes.contains(&home) && !service.has_failed {
                homes.push(home);
                names.extend((!names.contains(&&*service.resource.name)).then_some(&*service.resource.name));
            }
        }
        // An imported destination is targeted with its group.
        let group = spec.imported.as_ref().map(|it| spec.resource.sibling(Kind::SafImportedDestinations, &it.group));
        let of_group = group.as_ref().and_then(|key| self.model.get(key)?.attributes.text(&module::SUBDEPLOYMENT));
        let of_group = of_group.map(|name| spec.resource.sibling(Kind::Subdeployment, name));
        let Some(subdeployment) = subdeployment.or(of_group.as_ref()).filter(|_| homes.len() > 1) else { return };
        self.set(subdeployment, &module::SUBDEPLOYMENT_TARGETS, names.clone().into(), PRICE);

        // A plain destination may share the subdeployment, and needs it as it is.
        let siblings =
            || self.model.of_kind_in(Kind::Subdeployment, spec.resource.module.as_deref().unwrap_or_default());
        let wide = siblings().find(|it| {
            it.attributes.names(&module::SUBDEPLOYMENT_TARGETS).len() == names.len()
                && names.iter().all(|name| it.attributes.names(&module::SUBDEPLOYMENT_TARGETS).contains(name))
        });
        let name = self.model.free_name(Kind::Subdeployment, spec.resource.module.as_deref(), "everywhere");
        let key = wide.map_or_else(|| spec.resource.sibling(Kind::Subdeployment, &name), |it| it.key.clone());
        let mut edits = Vec::from_iter(wide.is_none().then(|| Edit::add(&key, json!({ "targets": names }))));
        // RED-5: an error destination is targeted as the destination is.
        let error = spec.error_member.map(|id| self.topology.members[id].resource.clone());
        let moved = [group.unwrap_or_else(|| spec.resource.clone())].into_iter().chain(error);
        edits.extend(moved.filter_map(|moved| self.change(&moved, &module::SUBDEPLOYMENT, (*key.name).into())));
        self.offer(edits, PRICE);
    }

    pub fn connect_to_cluster(&mut self, sender: &Resource, scope: ScopeId) {
        let scope = &self.topology.scopes[scope];
        if scope.servers.len() > 1 && !sender.attributes.flag(&client::COLOCATED) {
            self.set(&sender.key, &client::SERVER, (*scope.name).into(), "");
        }
    }

    /// On every server of a cluster, so that their clients move to another.
    pub fn shut_down_when_failed(&mut self, scope: ScopeId) {
        let servers = self.topology.scopes[scope].servers.iter().map(|&id| &self.topology.servers[id].resource);
        let owners: indexmap::IndexSet<_> = servers.collect();
        let edits =
            owners.into_iter().filter_map(|key| self.change(key, &failure::FAILURE_ACTION, "force-shutdown".into()));
        self.offer(edits.collect(), "A server that is FAILED then stops with all its applications.");
    }

    pub fn offer_everywhere(&mut self, factory: &ResourceKey) {
        self.offer(vec![Edit::set(factory, json!({ "subdeployment": null, "defaultTargetingEnabled": true }))], "");
    }

    /// A unit that the producers name is routed to one member (UOO-6).
    pub fn name_units(&mut self, member: MemberId) {
        let key = destination_of(self.topology, member);
        let sends_there = |Resource { attributes, .. }: &&Resource| {
            let address = address_for(self.topology, attributes, attributes.text(&client::DESTINATION));
            address.is_some_and(|it| self.topology.members_of(it).contains(&member))
                && !attributes.has(&client::UNIT_OF_ORDER)
        };
        let producers = self.model.of_kind(Kind::Producer).filter(sends_there);
        let edits =
            producers.filter_map(|it| self.change(&it.key, &client::UNIT_OF_ORDER, (*key.name).into())).collect();
        self.offer(edits, "One member then takes all these messages, and sends fail while it is down.");
    }
}
