//! A run's state as WebLogic's REST API gives its runtime beans (MON-1 to MON-5), nested as in the answer to a search.
//!
//! A figure that the simulator does not keep is left out. So is whatever does not run, which has no bean.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::domain::{Address, JmsServerId, Kind, MemberId, Operation, ServerId, Topology};
use crate::engine::{
    BacklogView, ConnectionView, ConsumerView, Engine, Holder, SessionMode, SessionView, Statistics, Tally,
};
use crate::sim::{ClientStatus, ClientView, Simulation};

const ROOT: &str = "/management/weblogic/latest/domainRuntime";

/// A bean that is being filled in.
struct Bean {
    path: Vec<String>,
    fields: Map<String, Value>,
}

impl Bean {
    /// `steps` lead to it from the bean at `parent`.
    fn new(parent: &[String], steps: &[&str], kind: &str, name: &str) -> Self {
        let path: Vec<_> = parent.iter().cloned().chain(steps.iter().map(|&step| step.to_owned())).collect();
        let href = path.iter().fold(ROOT.to_owned(), |href, step| href + "/" + &in_url(step));
        let link = object([("rel", "self".into()), ("href", href.into())]);
        let mut bean = Self { fields: Map::new(), path };
        bean.set("links", vec![link].into());
        bean.set("identity", bean.path.clone().into());
        bean.set("type", kind.into());
        bean.set("name", name.into());
        bean
    }

    fn item(parent: &[String], collection: &str, kind: &str, name: &str) -> Self {
        Self::new(parent, &[collection, name], kind, name)
    }

    fn set(&mut self, field: &str, value: Value) {
        self.fields.insert(field.to_owned(), value);
    }

    fn count(&mut self, field: &str, count: u64) {
        self.set(field, count.into());
    }

    fn tally(&mut self, ending: &str, Tally { messages, bytes }: Tally) {
        self.count(&format!("messages{ending}"), messages);
        self.count(&format!("bytes{ending}"), bytes);
    }

    fn collection(&mut self, field: &str, items: Vec<Value>) {
        self.set(field, object([("items", items.into())]));
    }

    fn counted_collection(&mut self, field: &str, items: Vec<Value>) {
        self.count(&format!("{field}CurrentCount"), items.len() as u64);
        self.collection(field, items);
    }

    fn health(&mut self, is_ok: bool) {
        let state = if is_ok { "ok" } else { "failed" };
        let (none, symptoms) = (Value::Null, Value::Array(Vec::new()));
        let fields =
            [("state", state.into()), ("subsystemName", none.clone()), ("partitionName", none), ("symptoms", symptoms)];
        self.set("healthState", object(fields));
    }

    fn pauses(&mut self, paused: [bool; 3]) {
        for (operation, is_paused) in Operation::ALL.into_iter().zip(paused) {
            let (name, state) = (operation.name(), if is_paused { "Paused" } else { "Enabled" });
            self.set(&format!("{name}Paused"), is_paused.into());
            self.set(
                &format!("{name}PausedState"),
                format!("{}{}-{state}", name[..1].to_uppercase(), &name[1..]).into(),
            );
        }
    }

    fn forwarding_pauses(&mut self, paused: [bool; 3]) {
        self.set("pausedForIncoming", paused[Operation::Production as usize].into());
        self.set("pausedForForwarding", paused[Operation::Consumption as usize].into());
    }

    fn done(self) -> Value {
        self.fields.into()
    }
}

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Object(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

fn in_url(step: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~!@".contains(&byte);
    step.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}

pub struct RuntimeBeans<'a> {
    run: &'a Simulation,
    engine: &'a Engine,
    topology: &'a Topology,
}

impl<'a> RuntimeBeans<'a> {
    pub fn of(run: &'a Simulation) -> Self {
        Self { run, engine: run.engine(), topology: run.engine().topology() }
    }

    pub fn domain(&self) -> Value {
        object([("serverRuntimes", self.servers(self.topology.servers.ids()))])
    }

    /// As a collection, as are the next two.
    pub fn servers(&self, ids: &[ServerId]) -> Value {
        let mut connections = BTreeMap::<_, Vec<_>>::new();
        self.engine
            .connection_views()
            .into_iter()
            .for_each(|view| connections.entry(view.server).or_default().push(view));
        let beans: Vec<_> = self.run.clients().into_iter().filter(|client| client.kind == Kind::Mdb).collect();
        let own = ids.iter().filter(|&&id| self.topology.servers[id].provider.is_none());
        let alive = own.filter(|&&id| self.engine.server_state(id).is_alive());
        let items = alive.map(|&id| self.server(id, &connections.remove(&id).unwrap_or_default(), &beans));
        object([("items", items.collect())])
    }

    /// SAF agents too.
    pub fn jms_servers(&self, ids: &[JmsServerId]) -> Value {
        let running = ids.iter().filter(|&&id| self.engine.jms_server_view(id).running);
        object([("items", running.map(|&id| self.jms_server(id)).collect())])
    }

    pub fn destinations(&self, ids: &[MemberId]) -> Value {
        let running = ids.iter().filter(|&&id| self.engine.member_is_running(id));
        object([("items", running.map(|&id| self.destination(id)).collect())])
    }

    fn server(&self, id: ServerId, connections: &[ConnectionView], beans: &[ClientView]) -> Value {
        let (engine, topology, spec) = (self.engine, self.topology, &self.topology.servers[id]);
        let mut server = Bean::item(&[], "serverRuntimes", "ServerRuntime", &spec.name);
        server.set("state", engine.server_state(id).name().to_uppercase().into());
        server.health(engine.server_health(id).failure.is_none());
        let child = |field: &str, kind: &str, name: &str| Bean::new(&server.path, &[field], kind, name);

        let mut jvm = child("JVMRuntime", "JVMRuntime", &spec.name);
        jvm.count("uptime", engine.now_ms() - engine.started_ms(id).unwrap_or(0));
        let scope = &topology.scopes[spec.scope];
        let cluster = scope.is_cluster.then(|| child("clusterRuntime", "ClusterRuntime", &scope.name).done());

        let hosted = |kind: Kind| {
            let all = topology.jms_servers.iter().filter(|(_, service)| service.resource.kind == kind);
            let views = all.map(|(service, _)| (service, engine.jms_server_view(service)));
            views
                .filter(|(_, view)| view.running && view.host == id)
                .map(|(service, _)| self.jms_server(service))
                .collect()
        };
        let mut jms = child("JMSRuntime", "JMSRuntime", &format!("{}.jms", spec.name));
        jms.health(true);
        jms.counted_collection("JMSServers", hosted(Kind::JmsServer));
        let connections =
            (1..).zip(connections).map(|(number, view)| self.connection(&jms.path, number, view)).collect();
        jms.counted_collection("connections", connections);
        let mut saf = child("SAFRuntime", "SAFRuntime", &format!("{}.saf", spec.name));
        saf.collection("agents", hosted(Kind::SafAgent));

        let stores = topology.used_stores().map(|(store, _)| (store, engine.store_view(store)));
        let stores = stores.filter(|(_, view)| view.host == id).map(|(store, view)| {
            let name = topology.store_name(store);
            let mut bean = Bean::item(&server.path, "persistentStoreRuntimes", "PersistentStoreRuntime", name);
            bean.health(view.fault.is_none());
            bean.done()
        });
        let stores = stores.collect();
        let deployed = beans.iter().filter(|bean| self.run.work_servers(bean.app).contains(&id));
        let applications = deployed.map(|bean| self.application(&server.path, bean)).collect();

        server.set("JVMRuntime", jvm.done());
        server.set("clusterRuntime", cluster.into());
        server.set("JMSRuntime", jms.done());
        server.set("SAFRuntime", saf.done());
        server.collection("persistentStoreRuntimes", stores);
        server.collection("applicationRuntimes", applications);
        server.done()
    }

    fn service_bean(&self, id: JmsServerId) -> Bean {
        let (spec, host) = (&self.topology.jms_servers[id], self.engine.jms_server_view(id).host);
        let is_agent = spec.resource.kind == Kind::SafAgent;
        let [parent, collection, kind] = if is_agent {
            ["SAFRuntime", "agents", "SAFAgentRuntime"]
        } else {
            ["JMSRuntime", "JMSServers", "JMSServerRuntime"]
        };
        let steps = ["serverRuntimes", &self.topology.servers[host].name, parent, collection, &spec.name];
        Bean::new(&[], &steps, kind, &spec.name)
    }

    fn jms_server(&self, id: JmsServerId) -> Value {
        let (spec, mut bean) = (&self.topology.jms_servers[id], self.service_bean(id));
        let members: Vec<_> = spec.members.iter().copied().filter(|&id| self.engine.member_is_running(id)).collect();
        let sum = |part: fn(Statistics) -> Tally| {
            let parts = members.iter().map(|&id| part(self.engine.member_statistics(id)));
            parts.fold(Tally::default(), |sum, it| Tally {
                messages: sum.messages + it.messages,
                bytes: sum.bytes + it.bytes,
            })
        };
        bean.tally("CurrentCount", sum(|it| it.current));
        bean.tally("PendingCount", sum(|it| it.pending));
        bean.tally("ReceivedCount", sum(|it| it.received));
        bean.health(true);
        let paused = self.engine.jms_server_view(id).paused;
        let destinations = members.iter().map(|&id| self.destination(id)).collect();
        if spec.resource.kind == Kind::SafAgent {
            bean.forwarding_pauses(paused);
            bean.counted_collection("remoteEndpoints", destinations);
        } else {
            let paging = self.engine.paging_statistics(id);
            bean.tally("PageableCurrentCount", paging.pageable);
            bean.tally("PagedInTotalCount", paging.paged_in);
            bean.tally("PagedOutTotalCount", paging.paged_out);
            bean.pauses(paused);
            bean.counted_collection("destinations", destinations);
        }
        bean.done()
    }

    fn destination(&self, id: MemberId) -> Value {
        let (spec, view) = (&self.topology.members[id], self.engine.member_view(id));
        let (collection, kind) = match spec.imported {
            Some(_) => ("remoteEndpoints", "SAFRemoteEndpointRuntime"),
            None => ("destinations", "JMSDestinationRuntime"),
        };
        let mut bean =
            Bean::item(&self.service_bean(spec.jms_server).path, collection, kind, &self.topology.runtime_name(id));
        let Statistics { current, pending, high, received, consumers, consumers_high, consumers_total, .. } =
            view.statistics;
        for (ending, tally) in
            [("CurrentCount", current), ("PendingCount", pending), ("HighCount", high), ("ReceivedCount", received)]
        {
            bean.tally(ending, tally);
        }
        if spec.imported.is_some() {
            bean.forwarding_pauses(view.paused);
            return bean.done();
        }
        bean.set("destinationType", if spec.is_topic { "Topic" } else { "Queue" }.into());
        bean.count("consumersCurrentCount", consumers);
        bean.count("consumersHighCount", consumers_high);
        bean.count("consumersTotalCount", consumers_total);
        bean.pauses(view.paused);
        if spec.is_topic {
            bean.set("subscriptionMessagesLimit", spec.settings.subscription_limit.map_or((-1).into(), Value::from));
            let subscribers = view.backlogs.iter().filter_map(|backlog| subscriber(&bean.path, backlog)).collect();
            bean.collection("durableSubscribers", subscribers);
        }
        bean.done()
    }

    fn connection(&self, parent: &[String], number: u64, view: &ConnectionView) -> Value {
        let mut bean = Bean::item(parent, "connections", "JMSConnectionRuntime", &format!("connection{number}"));
        bean.set("clientID", view.client_id.as_deref().into());
        bean.set("clientIDPolicy", client_id_policy(view.unrestricted));
        let sessions = (1..).zip(&view.sessions).map(|(number, view)| self.session(&bean.path, number, view)).collect();
        bean.counted_collection("sessions", sessions);
        bean.done()
    }

    fn session(&self, parent: &[String], number: u64, view: &SessionView) -> Value {
        let mut bean = Bean::item(parent, "sessions", "JMSSessionRuntime", &format!("session{number}"));
        let mode = match view.mode {
            SessionMode::Auto => "Auto",
            SessionMode::Client => "Client",
            SessionMode::DupsOk => "Dups-Ok",
            SessionMode::Transacted | SessionMode::Xa => "None",
        };
        bean.set("acknowledgeMode", mode.into());
        bean.set("transacted", view.mode.is_transacted().into());
        bean.count("producersCurrentCount", view.producers as u64);
        let consumers =
            (1..).zip(&view.consumers).map(|(number, view)| self.consumer(&bean.path, number, view)).collect();
        bean.counted_collection("consumers", consumers);
        bean.done()
    }

    fn consumer(&self, parent: &[String], number: u64, view: &ConsumerView) -> Value {
        let mut bean = Bean::item(parent, "consumers", "JMSConsumerRuntime", &format!("consumer{number}"));
        let name = match view.address {
            Address::Member(id) => self.topology.members.key(id),
            Address::Distributed(id) => self.topology.distributed.key(id),
        };
        bean.set("destinationName", (**name).into());
        bean.set("memberDestinationName", view.member.map(|id| &**self.topology.members.key(id)).into());
        bean.set("selector", view.selector.as_deref().into());
        bean.set("durable", view.durable.into());
        bean.set("active", view.active.into());
        bean.tally("PendingCount", view.pending);
        bean.done()
    }

    /// Each bean is an application of its own.
    fn application(&self, parent: &[String], client: &ClientView) -> Value {
        let name = &*client.name;
        let mut application = Bean::item(parent, "applicationRuntimes", "ApplicationRuntime", name);
        let mut component = Bean::item(&application.path, "componentRuntimes", "EJBComponentRuntime", name);
        let mut bean = Bean::item(&component.path, "EJBRuntimes", "MessageDrivenEJBRuntime", name);
        bean.set("MDBStatus", if client.status == ClientStatus::Suspended { "Suspended" } else { "Running" }.into());
        bean.set("connectionStatus", "Connected".into());
        bean.set("JMSConnectionAlive", true.into());
        bean.health(true);
        // The simulator counts for all its servers together.
        if self.run.work_servers(client.app).len() == 1 {
            bean.count("processedMessageCount", client.consumed.acknowledged);
            bean.count("suspendCount", client.consumed.suspend_count);
        }
        component.collection("EJBRuntimes", vec![bean.done()]);
        application.collection("componentRuntimes", vec![component.done()]);
        application.done()
    }
}

fn client_id_policy(unrestricted: bool) -> Value {
    if unrestricted { "Unrestricted" } else { "Restricted" }.into()
}

/// None unless it is a durable subscription.
fn subscriber(parent: &[String], view: &BacklogView) -> Option<Value> {
    let Holder::Durable { name, client_id, unrestricted } = &view.backlog_key.holder else { return None };
    let own = client_id.as_ref().map_or_else(|| name.to_string(), |id| format!("{id}_{name}"));
    let mut bean = Bean::item(parent, "durableSubscribers", "JMSDurableSubscriberRuntime", &own);
    bean.set("clientID", client_id.as_deref().into());
    bean.set("clientIDPolicy", client_id_policy(*unrestricted));
    bean.set("subscriptionName", (**name).into());
    bean.set("subscriptionSharingPolicy", if view.shared { "Sharable" } else { "Exclusive" }.into());
    bean.set("selector", view.selector.as_deref().into());
    bean.set("noLocal", view.no_local.into());
    bean.set("active", (!view.consumers.is_empty()).into());
    bean.count("subscribersCurrentCount", view.consumers.len() as u64);
    bean.count("messagesCurrentCount", view.current);
    bean.count("messagesPendingCount", view.pending);
    Some(bean.done())
}
