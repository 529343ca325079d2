//! A resource that is about to be added: the few questions to ask, their suggested answers, and the edits.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::{Map, Value, json};

use crate::connection::binding_of;
use jms_sandbox_core::domain::catalog::{client, destination, environment as env, factory, foreign, module, saf};
use jms_sandbox_core::domain::{
    Address, Attribute as A, Bound, DEFAULT_XA_FACTORY, FactoryId, Kind, Model, ResourceKey, Scope, Topology, Type,
    jndi_key,
};
use jms_sandbox_core::scenario::Edit;
use jms_sandbox_core::sim::Simulation;

// Questions that are no attribute of the new resource.
const HOME: A = A::reference("jmsModule", &[Kind::Module], "The module that it belongs to.").required();
const OWN_STORE: A = A::flag("createItsStore", true, "Adds a persistent store with the same target.");
const OWN_ENDS: A = A::flag("createItsEnds", true, "Adds a bridge destination for its source, and one for its target.");
const FROM: A = A::new("from", Type::DestinationName, "The queue or topic that it takes messages from.").required();
const TO: A =
    A::new("to", Type::DestinationName, "Where it sends them. For another domain, type the name that it has there.")
        .required();
const TO_URL: A = A::text(
    "targetURL",
    "The address of another domain, such as t3://partner:7001. Unset, the target is in this cluster.",
);
const HOST: A = A::reference(
    "jmsServer",
    &[Kind::JmsServer],
    "It lives on exactly one JMS server, through a subdeployment aimed at it (TGT-7).",
)
.required();
const ADVANCED: &str = "Advanced";
const TARGETING: A = A::choice(
    "targeting",
    &["Default", ADVANCED],
    "By default it goes wherever its module goes. Advanced targeting uses a subdeployment. For distributed destinations, topics above all, Oracle advises one of JMS servers (TGT-6).",
);

#[derive(Clone, PartialEq)]
pub struct ResourceDraft {
    pub kind: Kind,
    pub from: Option<ResourceKey>,
    /// None until the person types one.
    pub name: Option<String>,
    /// What the person has answered. Everything else follows the suggestions, which depend on these.
    pub answers: BTreeMap<&'static str, Value>,
}

pub struct ResourcePlan {
    pub key: ResourceKey,
    /// Null where the default stands.
    pub questions: Vec<(&'static A, Value)>,
    /// What is added along with it.
    pub companions: Vec<ResourceKey>,
    pub edits: Vec<Edit>,
    /// Why a suggestion is not the obvious one.
    pub remark: Option<&'static str>,
}

impl ResourceDraft {
    pub fn plan(&self, shown: &Simulation) -> ResourcePlan {
        let plan = ResourcePlan {
            key: ResourceKey::new(self.kind, ""),
            questions: vec![],
            companions: vec![],
            edits: vec![],
            remark: None,
        };
        let mut planner =
            Planner { draft: self, model: shown.model(), topology: shown.topology(), values: Map::new(), plan };
        planner.choose_key();
        planner.ask_questions();
        let Planner { mut plan, values, .. } = planner;
        plan.edits.push(Edit::add(&plan.key, values.into()));
        plan
    }
}

struct Planner<'a> {
    draft: &'a ResourceDraft,
    model: &'a Model,
    topology: &'a Topology,
    values: Map<String, Value>,
    plan: ResourcePlan,
}

impl<'a> Planner<'a> {
    /// Asks a question, and gives the answer.
    fn consult(&mut self, question: &'static A, suggestion: impl Into<Value>) -> Value {
        let answer = self.draft.answers.get(question.name).cloned().unwrap_or_else(|| suggestion.into());
        self.plan.questions.push((question, answer.clone()));
        answer
    }

    /// Asks for an attribute of the new resource.
    fn ask(&mut self, attribute: &'static A, suggestion: impl Into<Value>) -> Value {
        let answer = self.consult(attribute, suggestion);
        if attribute.default_value().as_ref() != Some(&answer) {
            self.values.insert(attribute.name.to_owned(), answer.clone());
        }
        answer
    }

    fn ask_plainly(&mut self, attributes: &[&'static A]) {
        for attribute in attributes {
            self.ask(attribute, Value::Null);
        }
    }

    /// Adds another resource first, and gives its name.
    fn add_companion(&mut self, kind: Kind, stem: &str, values: Value) -> Rc<str> {
        let key = self.plan.key.sibling(kind, &self.model.free_name(kind, self.plan.key.module.as_deref(), stem));
        self.plan.edits.push(Edit::add(&key, values));
        self.plan.companions.push(key.clone());
        key.name
    }

    fn choose_key(&mut self) {
        let ResourceDraft { kind, from, name, .. } = self.draft;
        if kind.in_module() {
            let near = self.started_from(&[Kind::Module]).or(from.as_ref().and_then(|from| from.module.as_deref()));
            let modules: Vec<_> = self.model.of_kind(Kind::Module).map(|module| &*module.key.name).collect();
            self.plan.key.module = Some(match modules[..] {
                [] => {
                    let targets = self.main_scope().map(|scope| [&*scope.name]);
                    self.add_companion(Kind::Module, "module1", json!({ module::TARGETS.name: targets }))
                }
                [only] => only.into(),
                [first, ..] => self.consult(&HOME, near.unwrap_or(first)).as_str().unwrap_or(first).into(),
            });
        }
        let free = || self.model.free_name(*kind, self.plan.key.module.as_deref(), stem(*kind));
        self.plan.key.name = name.clone().unwrap_or_else(free).trim().into();
    }

    fn ask_questions(&mut self) {
        match self.draft.kind {
            Kind::Domain | Kind::Machine | Kind::Application | Kind::Template => {}
            Kind::Cluster => self.ask_plainly(&[&env::DYNAMIC_CLUSTER_SIZE]),
            Kind::Server => {
                _ = self.ask(&env::CLUSTER, self.started_from(&[Kind::Cluster]).or(self.newest(Kind::Cluster)))
            }
            Kind::MigratableTarget => {
                self.ask(&env::USER_PREFERRED_SERVER, self.server_without_one(&env::USER_PREFERRED_SERVER));
                self.ask_plainly(&[&env::TARGET_MIGRATION_POLICY]);
            }
            Kind::Store => _ = self.ask(&env::TARGET, self.service_target()),
            Kind::JmsServer | Kind::SafAgent => self.ask_service(),
            Kind::PathService => _ = self.ask(&env::PATH_SERVICE_TARGET, self.server_without_one(&env::TARGET)),
            Kind::Module => _ = self.ask(&module::TARGETS, self.main_scope().map(|scope| [&*scope.name])),
            Kind::Subdeployment => _ = self.ask(&module::SUBDEPLOYMENT_TARGETS, self.jms_servers_of_module()),
            Kind::ConnectionFactory => {
                self.ask_jndi_name();
                self.ask_targeting();
                self.ask_plainly(&[&factory::SERVER_AFFINITY_ENABLED]);
            }
            Kind::Queue | Kind::Topic => {
                self.ask_jndi_name();
                self.ask_host();
            }
            Kind::DistributedQueue | Kind::DistributedTopic => {
                self.ask_jndi_name();
                self.ask_targeting();
                let is_topic = self.draft.kind == Kind::DistributedTopic;
                self.ask_plainly(&[if is_topic {
                    &destination::FORWARDING_POLICY
                } else {
                    &destination::LOAD_BALANCING_POLICY
                }]);
            }
            Kind::Quota => _ = self.ask(&module::MESSAGES_MAXIMUM, 100),
            Kind::DestinationKey => {
                self.ask(&module::KEY_PROPERTY, "JMSPriority");
                self.ask(&module::SORT_ORDER, "Descending");
            }
            Kind::SafRemoteContext => {
                let home = self.module_scope().map(|scope| &scope.name);
                let other = self.topology.scopes.iter().map(|(_, scope)| &scope.name).find(|name| Some(*name) != home);
                self.ask(&saf::REMOTE_TARGET, other.map(|name| &**name));
            }
            Kind::SafErrorHandling => self.ask_plainly(&[&saf::ERROR_POLICY]),
            Kind::SafImportedDestinations => {
                self.ask(&saf::REMOTE_CONTEXT, self.newest(Kind::SafRemoteContext));
                self.ask_targeting();
            }
            Kind::SafQueue | Kind::SafTopic => {
                let group = self.started_from(&[Kind::SafImportedDestinations]);
                self.ask(&saf::IMPORTED_DESTINATIONS, group.or(self.newest(Kind::SafImportedDestinations)));
                self.ask_plainly(&[&saf::REMOTE_JNDI_NAME]);
                self.ask(&saf::LOCAL_JNDI_NAME, self.free_jndi_name());
            }
            Kind::MessagingBridge => {
                self.ask_ends();
                self.ask(&foreign::BRIDGE_TARGETS, self.main_scope().map(|scope| vec![&*scope.name]));
                self.ask_plainly(&[&foreign::QUALITY]);
            }
            Kind::BridgeDestination => {
                self.ask_plainly(&[&foreign::DESTINATION_NAME]);
                self.ask(&foreign::FACTORY_NAME, DEFAULT_XA_FACTORY);
                self.ask_plainly(&[&foreign::REMOTE, &foreign::END_URL]);
            }
            Kind::ForeignServer => {
                self.ask_plainly(&[&foreign::REMOTE, &foreign::CONNECTION_URL, &foreign::CONTEXT_FACTORY])
            }
            Kind::ForeignDestination | Kind::ForeignFactory => {
                let server = self.started_from(&[Kind::ForeignServer]);
                self.ask(&foreign::FOREIGN_SERVER, server.or(self.newest(Kind::ForeignServer)));
                self.ask_plainly(&[&foreign::LOCAL_NAME, &foreign::REMOTE_NAME]);
            }
            Kind::Producer | Kind::Consumer | Kind::Mdb => self.ask_client(),
        }
    }

    fn ask_service(&mut self) {
        let target = self.ask(&env::TARGET, self.service_target());
        let mut stores = self.model.of_kind(Kind::Store);
        let existing =
            stores.find(|store| store.attributes.get(&env::TARGET) == Some(&target)).map(|store| &*store.key.name);
        if self.consult(&OWN_STORE, existing.is_none()) == true {
            let store = self.add_companion(Kind::Store, stem(Kind::Store), json!({ env::TARGET.name: target }));
            self.values.insert(env::STORE.name.to_owned(), (*store).into());
        } else {
            self.ask(&env::STORE, existing);
        }
    }

    /// The last two bridge destinations that no bridge has yet, or else two new ones.
    fn ask_ends(&mut self) {
        let bridges = || self.model.of_kind(Kind::MessagingBridge);
        let used: BTreeSet<_> =
            bridges().flat_map(|it| [&foreign::SOURCE, &foreign::TARGET].map(|end| it.attributes.text(end))).collect();
        let ends = self.model.of_kind(Kind::BridgeDestination).map(|it| &*it.key.name);
        let free: Vec<_> = ends.filter(|&name| !used.contains(&Some(name))).collect();
        let last_two = &free[free.len().saturating_sub(2)..];
        if self.consult(&OWN_ENDS, last_two.len() < 2) != true {
            self.ask(&foreign::SOURCE, last_two.first().copied());
            self.ask(&foreign::TARGET, last_two.get(1).copied());
            return;
        }
        let topology = self.topology;
        let own = self.model.iter().filter(|it| it.key.kind.is_destination());
        let mut names = own.filter_map(|it| Some(&*binding_of(topology, &it.key)?.name));
        let (from, to) = (self.consult(&FROM, names.next()), self.consult(&TO, names.next()));
        let url = self.consult(&TO_URL, Value::Null);
        for (end, side, name, url) in
            [(&foreign::SOURCE, "source", from, Value::Null), (&foreign::TARGET, "target", to, url)]
        {
            let values = json!({
                foreign::DESTINATION_NAME.name: name,
                foreign::FACTORY_NAME.name: DEFAULT_XA_FACTORY,
                foreign::END_URL.name: url,
            });
            let added = self.add_companion(Kind::BridgeDestination, &format!("{}-{side}", self.plan.key.name), values);
            self.values.insert(end.name.to_owned(), (*added).into());
        }
    }

    fn ask_jndi_name(&mut self) {
        self.ask(&module::JNDI_NAME, self.free_jndi_name());
    }

    fn ask_targeting(&mut self) {
        if self.consult(&TARGETING, Value::Null) == ADVANCED {
            self.ask(&module::SUBDEPLOYMENT, self.newest(Kind::Subdeployment));
            self.values.insert(module::DEFAULT_TARGETING.name.to_owned(), false.into());
        }
    }

    /// TGT-7: through a subdeployment that is aimed at just that JMS server, made now if there is none.
    fn ask_host(&mut self) {
        let answer = self
            .consult(&HOST, self.started_from(&[Kind::JmsServer]).or(self.jms_servers_of_module().first().copied()));
        let Some(host) = answer.as_str() else { return };
        let existing = self.model.of_kind(Kind::Subdeployment).find(|subdeployment| {
            subdeployment.key.module == self.plan.key.module
                && subdeployment.attributes.names(&module::SUBDEPLOYMENT_TARGETS) == [host]
        });
        let name = match existing {
            Some(subdeployment) => subdeployment.key.name.clone(),
            None => self.add_companion(
                Kind::Subdeployment,
                &format!("on-{host}"),
                json!({ module::SUBDEPLOYMENT_TARGETS.name: [host] }),
            ),
        };
        self.values.insert(module::SUBDEPLOYMENT.name.to_owned(), (*name).into());
    }

    fn ask_client(&mut self) {
        let topology = self.topology;
        // Nothing consumes from an imported destination (SAF-2).
        let suits = |kind: Kind| self.draft.kind == Kind::Producer || !matches!(kind, Kind::SafQueue | Kind::SafTopic);
        let destinations = || self.model.iter().filter(|it| it.key.kind.is_destination() && suits(it.key.kind));
        let wanted =
            destinations().find(|resource| Some(&resource.key) == self.draft.from.as_ref()).or(destinations().next());
        let bindings = || topology.scopes.iter().flat_map(|(_, scope)| scope.jndi.values().flatten());
        let mut suggestion = wanted.and_then(|it| binding_of(topology, &it.key));
        let answers = &self.draft.answers;
        if answers.get(client::SUBSCRIPTION.name).is_some_and(Value::is_string)
            && !answers.contains_key(client::DESTINATION.name)
            && let Some(Bound::Destination(address @ Address::Distributed(_))) = suggestion.map(|it| it.object)
            && topology.is_topic(address)
        {
            let first = topology.members_of(address).first().map(|&member| Bound::Destination(Address::Member(member)));
            suggestion =
                bindings().filter(|binding| Some(binding.object) == first).min_by_key(|it| it.local).or(suggestion);
            self.plan.remark = Some(
                "A durable subscription is made on one member of a distributed topic, so the destination is now a member (DT-7).",
            );
        }
        let answer = self.ask(&client::DESTINATION, suggestion.map(|binding| &*binding.name));

        let jndi_name = answer.as_str().unwrap_or_default();
        let scope = topology.scope_binding(jndi_name).map(|id| &topology.scopes[id]).or(self.main_scope());
        let bound = || scope.into_iter().flat_map(|scope| scope.jndi.values().flatten());
        let is_topic = bound().any(|binding| {
            *binding.name == *jndi_name
                && matches!(binding.object, Bound::Destination(address) if topology.is_topic(address))
        });
        // A foreign destination needs a factory from the same place (FGN-5).
        let home = bound().find(|binding| *binding.name == *jndi_name).and_then(|binding| match binding.object {
            Bound::Destination(address) => topology.scope_of(address),
            Bound::Factory(_) => None,
        });
        let abroad = home.filter(|&home| scope.is_some_and(|scope| scope.name != topology.scopes[home].name));
        let suits = |id: FactoryId| topology.factories[id].far_end.map(|far_end| far_end.scope) == abroad;
        let custom = bound().find(|it| matches!(it.object, Bound::Factory(id) if suits(id)) && it.resource.is_some());
        if self.draft.kind == Kind::Mdb {
            // Its own default has XA, which a custom factory may lack (MDB-9).
            self.ask_plainly(&[&client::MDB_FACTORY]);
        } else {
            self.ask(&client::FACTORY, custom.map(|binding| &*binding.name));
        }
        let first_server = scope.and_then(|scope| scope.servers.first()).map(|&id| &*topology.servers[id].name);
        match self.draft.kind {
            Kind::Producer => {
                self.ask(&client::SERVER, first_server);
                self.ask(&client::COUNT, 100);
                self.ask_plainly(&[&client::EVERY, &client::DELIVERY_MODE]);
            }
            Kind::Consumer => {
                self.ask(&client::SERVER, scope.map(|scope| &*scope.name));
                self.ask(&client::WORK, 100);
                self.ask_plainly(&[&client::ACKNOWLEDGE_MODE]);
                if is_topic && self.ask(&client::SUBSCRIPTION, Value::Null).is_string() {
                    self.ask(&client::CLIENT_ID, &*self.plan.key.name.clone());
                }
            }
            _ => {
                self.ask(&client::MDB_TARGETS, scope.map(|scope| [&*scope.name]));
                self.ask(&client::WORK, 100);
                if is_topic {
                    self.ask_plainly(&[&client::DISTRIBUTION_MODE]);
                }
            }
        }
    }

    fn started_from(&self, kinds: &[Kind]) -> Option<&'a str> {
        self.draft.from.as_ref().filter(|from| kinds.contains(&from.kind)).map(|from| &*from.name)
    }

    /// The last one added that the new resource can refer to.
    fn newest(&self, kind: Kind) -> Option<&'a str> {
        let keys = self.model.of_kind(kind).map(|resource| &resource.key);
        keys.filter(|key| key.module.is_none() || key.module == self.plan.key.module).last().map(|key| &*key.name)
    }

    /// The first cluster, or else the first server.
    fn main_scope(&self) -> Option<&'a Scope> {
        self.topology.scopes.iter().next().map(|(_, scope)| scope)
    }

    fn module_scope(&self) -> Option<&'a Scope> {
        let Some(home) = self.model.referent(&self.plan.key, &[Kind::Module], self.plan.key.module.as_deref()?) else {
            return self.main_scope();
        };
        Some(&self.topology.scopes[self.topology.scope_named(home.attributes.names(&module::TARGETS).first()?)?])
    }

    fn jms_servers_of_module(&self) -> Vec<&'a str> {
        let scope = self.module_scope().map(|scope| &scope.name);
        let instances = self.topology.jms_servers.iter().map(|(_, instance)| instance);
        let within = instances.filter(|instance| {
            instance.resource.kind == Kind::JmsServer && Some(&self.topology.scopes[instance.scope].name) == scope
        });
        let mut names: Vec<_> = within.map(|instance| &*instance.resource.name).collect();
        names.dedup();
        names
    }

    /// The first server that no resource of the new one's kind names in `attribute`.
    fn server_without_one(&self, attribute: &A) -> Option<&'a str> {
        let servers = || self.model.of_kind(Kind::Server).map(|server| &*server.key.name);
        let is_taken = |server: &str| {
            self.model.of_kind(self.draft.kind).any(|other| other.attributes.text(attribute) == Some(server))
        };
        servers().find(|server| !is_taken(server)).or(servers().next())
    }

    fn service_target(&self) -> Option<&'a str> {
        let chosen = self.started_from(&[Kind::Server, Kind::MigratableTarget]);
        chosen.or(self.server_without_one(&env::TARGET)).or(self.newest(Kind::Cluster))
    }

    fn free_jndi_name(&self) -> String {
        let wanted = format!("jms/{}", self.plan.key.name);
        let is_free =
            |name: &String| self.topology.scopes.iter().all(|(_, scope)| !scope.jndi.contains_key(&jndi_key(name)));
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        [wanted.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }
}

fn stem(kind: Kind) -> &'static str {
    match kind {
        Kind::Domain => "domain",
        Kind::Machine => "machine1",
        Kind::Cluster => "cluster1",
        Kind::Server => "ms1",
        Kind::MigratableTarget => "migratable1",
        Kind::Store => "store1",
        Kind::JmsServer => "jms1",
        Kind::SafAgent => "agent1",
        Kind::PathService => "paths1",
        Kind::Application => "application1",
        Kind::Module => "module1",
        Kind::Subdeployment => "subdeployment1",
        Kind::ConnectionFactory | Kind::ForeignFactory => "factory1",
        Kind::Queue | Kind::DistributedQueue | Kind::SafQueue => "queue1",
        Kind::Topic | Kind::DistributedTopic | Kind::SafTopic => "topic1",
        Kind::Template => "template1",
        Kind::Quota => "quota1",
        Kind::DestinationKey => "key1",
        Kind::SafRemoteContext => "remote1",
        Kind::SafErrorHandling => "errors1",
        Kind::SafImportedDestinations => "imported1",
        Kind::MessagingBridge => "bridge1",
        Kind::BridgeDestination => "end1",
        Kind::ForeignServer => "foreign1",
        Kind::ForeignDestination => "destination1",
        Kind::Producer => "producer1",
        Kind::Consumer => "consumer1",
        Kind::Mdb => "bean1",
    }
}

#[cfg(test)]
mod tests {
    use jms_sandbox_core::scenario::Scenario;

    use super::*;
    use crate::fixture::edit;
    use crate::model_page::ModelPage;

    /// As the add dialog does, with these answers and the suggestions for the rest.
    fn add(page: &mut ModelPage, kind: Kind, name: Option<&str>, answers: &[(&A, Value)]) -> ResourcePlan {
        let answers = answers.iter().map(|(question, answer)| (question.name, answer.clone())).collect();
        let plan = ResourceDraft { kind, from: None, name: name.map(str::to_owned), answers }.plan(page.shown());
        let proposal = page.player().propose_edit(&plan.edits).unwrap().unwrap();
        page.carry_out(&proposal);
        plan
    }

    fn with_cluster() -> ModelPage {
        let mut page = ModelPage::of(Scenario::default());
        page.edit("addCluster, name: cluster1");
        page
    }

    /// What waits on each member after a new producer has sent 300 messages.
    fn spread(page: &mut ModelPage) -> Vec<usize> {
        add(page, Kind::Producer, None, &[(&client::COUNT, json!(300)), (&client::EVERY, json!(1))]);
        page.player().set_playing(true);
        for _ in 0..2 {
            page.tick(250.0);
            page.settle();
        }
        let on = |member: String| {
            page.database.records.keys().filter(|key| key.backlog_key.destination.ends_with(&member)).count()
        };
        (1..=3).map(|number| on(format!("jms{number}@orders"))).collect()
    }

    #[test]
    fn lb_02_lb_08_a_cluster_built_resource_by_resource_spreads_its_load_unless_affinity_is_on() {
        for (affinity, expected) in [(false, [100, 100, 100]), (true, [300, 0, 0])] {
            let page = &mut ModelPage::of(Scenario::default());
            for kind in [&[Kind::Cluster][..], &[Kind::Server; 3], &[Kind::JmsServer; 3], &[Kind::Module]].concat() {
                add(page, kind, None, &[]);
            }
            add(page, Kind::Subdeployment, Some("everywhere"), &[]);
            add(page, Kind::ConnectionFactory, None, &[(&factory::SERVER_AFFINITY_ENABLED, json!(affinity))]);
            add(page, Kind::DistributedQueue, Some("orders"), &[(&TARGETING, json!(ADVANCED))]);
            assert_eq!(spread(page), expected);
        }
    }

    #[test]
    fn lb_08_with_affinity_on_the_ready_made_cluster_keeps_all_on_the_connection_s_server() {
        let mut page = with_cluster();
        let affinity = edit("set, kind: connectionFactory, name: factory, attributes: {serverAffinityEnabled: true}");
        let proposal = page.player().propose_edit(&[affinity]).unwrap().unwrap();
        page.carry_out(&proposal);
        assert_eq!(spread(&mut page), [300, 0, 0]);
    }

    #[test]
    fn tgt_07_a_plain_queue_brings_a_subdeployment_unless_its_jms_server_has_one() {
        let mut page = with_cluster();
        let companions = |plan: ResourcePlan| Vec::from_iter(plan.companions.iter().map(|key| key.name.to_string()));
        assert_eq!(companions(add(&mut page, Kind::Queue, None, &[(&HOST, json!("jms2"))])), ["on-jms2"]);
        assert!(companions(add(&mut page, Kind::Queue, None, &[(&HOST, json!("jms2"))])).is_empty());
        assert_eq!(page.shown().topology().errors().count(), 0);
    }

    #[test]
    fn brg_01_a_new_bridge_brings_its_two_ends_unless_two_are_free() {
        let mut page = with_cluster();
        let far = [(&TO, json!("jms/inbox")), (&TO_URL, json!("t3://partner:7001"))];
        let plan = add(&mut page, Kind::MessagingBridge, Some("carry"), &far);
        assert_eq!(Vec::from_iter(plan.companions.iter().map(|key| &*key.name)), ["carry-source", "carry-target"]);
        let topology = page.shown().topology();
        let ends = [&topology.bridges["carry"].source, &topology.bridges["carry"].target];
        assert_eq!(
            ends.map(|end| (&*end.lookup.destination_name, end.lookup.far_end.is_some())),
            [("jms/orders", false), ("jms/inbox", true)]
        );
        assert_eq!(topology.errors().count(), 0);

        for name in ["jms/orders", "jms/other"] {
            add(&mut page, Kind::BridgeDestination, None, &[(&foreign::DESTINATION_NAME, json!(name))]);
        }
        assert!(add(&mut page, Kind::MessagingBridge, None, &[]).companions.is_empty());
    }

    #[test]
    fn dt_07_a_durable_subscriber_is_led_to_a_member_of_a_distributed_topic() {
        let mut page = with_cluster();
        let topic = add(&mut page, Kind::DistributedTopic, Some("news"), &[]).key;
        let suggested = |answers| {
            let plan = ResourceDraft { kind: Kind::Consumer, from: Some(topic.clone()), name: None, answers }
                .plan(page.shown());
            plan.questions.into_iter().find(|(question, _)| **question == client::DESTINATION).unwrap().1
        };
        assert_eq!(suggested([].into()), "jms/news");
        assert_eq!(suggested([(client::SUBSCRIPTION.name, json!("all"))].into()), "jms1@jms/news");
    }
}
