//! Makes a scenario from a seed: a domain, clients, faults and live edits, and then a time in which all heals.

use rand::RngExt;
use serde_json::{Value, json};

use crate::domain::Kind;
use crate::engine::random::{Stream, stream};
use crate::scenario::Scenario;

/// Seeds from here on also have hands-on calls, XA transactions and renames.
pub const FIRST_WITH_CALLS: u64 = 300;
/// And from here on, rates, uneven work, instances, slow servers and rolling restarts.
const FIRST_WITH_LOAD: u64 = 400;
/// And from here on, failing stores, partitions, leases, drains, paging and restarts by Node Manager.
pub const FIRST_WITH_FAILURES: u64 = 450;
/// And from here on, bridges and foreign servers.
const FIRST_WITH_BRIDGES: u64 = 750;
/// And from here on, an application whose beans batch.
const FIRST_WITH_APPLICATION: u64 = 850;
/// Faults and edits end here; everything is then healed, and healthy consumers take over.
pub(super) const HEAL_MS: u64 = 6_000;
/// Each has a subdeployment, so default targeting fails its deployment (TGT-15).
const MAY_FAIL: [(&str, &str); 5] = [
    ("distributedQueue", "work"),
    ("distributedQueue", "dead"),
    ("distributedTopic", "news"),
    ("queue", "single"),
    ("topic", "alerts"),
];
/// Renaming one of these moves stored records.
const IN_RECORD_KEYS: [Kind; 7] = [
    Kind::Module,
    Kind::JmsServer,
    Kind::DistributedQueue,
    Kind::DistributedTopic,
    Kind::Queue,
    Kind::Topic,
    Kind::Mdb,
];
const END_MS: u64 = 200_000;
const QUEUES: [&str; 7] = ["work", "dead", "next", "single", "singleDead", "far", "farther"];

#[derive(Clone, Copy, PartialEq)]
enum Hosting {
    Fixed,
    Migratable,
    ClusterTargeted,
}

pub(super) struct Generator {
    pub draws: Stream,
    has_calls: bool,
    hosting: Hosting,
    servers: Vec<String>,
    consumers: Vec<String>,
    producers: Vec<String>,
    /// Faults aimed at moments that chance alone seldom hits, with their times.
    aimed: Vec<(u64, Value)>,
}

pub fn scenario(seed: u64) -> Scenario {
    scenario_with(seed, seed >= FIRST_WITH_FAILURES)
}

pub(super) fn scenario_with(seed: u64, has_failures: bool) -> Scenario {
    let mut draws = stream(seed, "generator", "");
    let hosting =
        [Hosting::Fixed, Hosting::Migratable, Hosting::ClusterTargeted][draws.random_range(0..3_u32) as usize];
    let servers = (1..=draws.random_range(2..=3_u32)).map(|number| format!("ms{number}")).collect();
    let (has_calls, consumers, producers, aimed) = (seed >= FIRST_WITH_CALLS, Vec::new(), Vec::new(), Vec::new());
    let mut generator = Generator { draws, has_calls, hosting, servers, consumers, producers, aimed };
    let (domain, clients) = (generator.domain(), generator.clients());
    let mut scenario = parse(
        json!({"format": 1, "name": format!("Seed {seed}"), "seed": seed, "domain": domain, "clients": clients, "script": generator.script(), "untilMs": END_MS}),
    );
    if has_failures {
        generator.add_failures(&mut scenario);
    }
    if seed >= FIRST_WITH_BRIDGES && has_failures {
        generator.add_bridges(&mut scenario);
    }
    if has_calls {
        generator.add_renames(&mut scenario);
    }
    if seed >= FIRST_WITH_LOAD {
        generator.add_load(&mut scenario);
    }
    if seed >= super::spring::FIRST_WITH_SPRING && has_failures {
        generator.add_spring(&mut scenario);
    }
    if seed >= FIRST_WITH_APPLICATION && has_failures {
        generator.add_application(&mut scenario);
    }
    scenario
}

pub(super) fn parse(file: Value) -> Scenario {
    Scenario::parse(&file.to_string()).unwrap_or_else(|error| panic!("{error}\n{file}"))
}

impl Generator {
    pub fn chance(&mut self, percent: u32) -> bool {
        self.draws.random_ratio(percent, 100)
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.draws.random_range(0..options.len() as u32) as usize].clone()
    }

    /// Usually null, which leaves an attribute unset.
    pub fn maybe<T: Clone + Into<Value>>(&mut self, percent: u32, options: &[T]) -> Value {
        if self.chance(percent) { self.pick(options).into() } else { Value::Null }
    }

    pub fn server(&mut self) -> String {
        self.pick(&self.servers.clone())
    }

    /// With the remote one, and the one that a dynamic cluster has after the healing.
    pub fn servers_ever(&self) -> Vec<String> {
        let grown = (self.hosting == Hosting::ClusterTargeted).then(|| format!("ms{}", self.servers.len() + 1));
        self.servers.iter().cloned().chain(["remote".to_owned()]).chain(grown).collect()
    }

    fn jms_server(&mut self) -> String {
        let server = self.server();
        if self.hosting == Hosting::ClusterTargeted { format!("jms@{server}") } else { server.replace("ms", "jms") }
    }

    fn domain(&mut self) -> Value {
        let mut servers = vec![json!({"name": "remote", "bootMs": self.maybe(30, &[150])})];
        let (mut targets, mut stores) = (Vec::new(), Vec::new());
        let mut jms_servers = vec![json!({"name": "farJms", "target": "remote"})];
        let mut cluster = json!({"name": "c"});
        let mut hosts = Vec::new();
        if self.hosting == Hosting::ClusterTargeted {
            cluster = json!({"name": "c", "dynamicClusterSize": self.servers.len(), "serverNamePrefix": "ms"});
            stores.push(json!({
                "name": "store", "target": "c", "migrationPolicy": self.pick(&["Off", "On-Failure", "Always"]), "writeMs": self.maybe(25, &[3]),
                "failbackDelaySeconds": self.pick(&[-1, 0, 1]), "initialBootDelaySeconds": self.pick(&[0, 1]),
                "partialClusterStabilityDelaySeconds": self.pick(&[0, 2]), "failOverLimit": self.maybe(30, &[0, 1]),
            }));
            stores.push(json!({"name": "oneStore", "target": "c", "distributionPolicy": "Singleton", "migrationPolicy": self.pick(&["On-Failure", "Always"]), "initialBootDelaySeconds": 0}));
            jms_servers.push(json!({"name": "jms", "target": "c", "store": "store", "expirationScanInterval": self.pick(&[0, 1, 30])}));
            jms_servers.push(json!({"name": "jms1", "target": "c", "store": "oneStore"}));
            hosts.push("jms".to_owned());
        } else {
            for server in self.servers.clone() {
                servers.push(json!({"name": server, "cluster": "c", "bootMs": self.maybe(25, &[100, 700])}));
                let (name, store) = (server.replace("ms", "jms"), server.replace("ms", "store"));
                let target =
                    if self.hosting == Hosting::Migratable { server.replace("ms", "mt") } else { server.clone() };
                if self.hosting == Hosting::Migratable {
                    let policy = self.pick(&["manual", "exactly-once", "failure-recovery", "shutdown-recovery"]);
                    targets.push(json!({"name": target, "userPreferredServer": server, "migrationPolicy": policy, "millisToSleepBetweenAttempts": 1000}));
                }
                stores.push(json!({"name": store, "target": target, "writeMs": self.maybe(20, &[2, 9])}));
                jms_servers.push(json!({
                    "name": name, "target": target, "store": store, "messagesMaximum": self.maybe(15, &[12, 40]),
                    "blockingSendPolicy": self.pick(&["FIFO", "Preemptive"]), "expirationScanInterval": self.pick(&[0, 1, 30]),
                }));
                hosts.push(name);
            }
        }
        // Leases short enough to end while the faults last.
        extend(
            &mut cluster,
            json!({"healthCheckIntervalMillis": 100, "healthCheckPeriodsUntilFencing": 2, "fencingGracePeriodMillis": 100}),
        );
        let agent = json!({"name": "agent", "target": "c", "defaultRetryDelayBase": 300, "defaultRetryDelayMultiplier": 2, "defaultRetryDelayMaximum": 2000, "windowSize": self.pick(&[1, 10])});
        let far = json!({
            "name": "farModule", "targets": ["remote"], "subdeployments": [{"name": "there", "targets": ["farJms"]}],
            "queues": (["far", "farther"].map(|name| json!({"name": name, "jndiName": format!("jms/{name}"), "subdeployment": "there"}))),
        });
        json!({
            "networkDelayMs": self.maybe(30, &[1, 7]), "clusters": [cluster], "servers": servers, "migratableTargets": targets,
            "stores": stores, "jmsServers": jms_servers, "safAgents": [agent], "modules": [self.module(&hosts), far],
        })
    }

    /// The attributes that any destination may have.
    fn destination(&mut self, name: &str, subdeployment: &str, errors_to: Option<&str>) -> Value {
        let policies: &[&str] = if errors_to.is_some() { &["Discard", "Log", "Redirect"] } else { &["Discard"] };
        let keys = if self.chance(25) { json!([self.pick(&["urgent", "newest"])]) } else { Value::Null };
        json!({
            "name": name, "jndiName": format!("jms/{name}"), "subdeployment": subdeployment, "errorDestination": errors_to,
            "redeliveryLimit": self.pick(&[0, 1, 3, 6]), "redeliveryDelay": self.maybe(30, &[0, 40, 600]), "expirationPolicy": self.pick(policies),
            "quota": self.maybe(25, &["small"]), "destinationKeys": keys, "messagesHigh": self.maybe(15, &[4]), "defaultUnitOfOrder": self.chance(8),
            "unitOfWorkHandlingPolicy": self.maybe(40, &["SingleMessageDelivery"]), "incompleteWorkExpirationTime": 900,
        })
    }

    fn module(&mut self, hosts: &[String]) -> Value {
        let mut work = self.destination("work", "all", Some("dead"));
        work["loadBalancingPolicy"] = self.pick(&["Round-Robin", "Random"]).into();
        work["forwardDelay"] = self.maybe(35, &[0, 1]);
        work["unitOfOrderRouting"] = self.pick(&["Hash", "PathService"]).into();
        let mut news = self.destination("news", "all", None);
        news["messagesLimitOverride"] = self.maybe(15, &[2, 8]);
        news["forwardingPolicy"] =
            if self.hosting != Hosting::ClusterTargeted && self.chance(70) { "Replicated" } else { "Partitioned" }
                .into();
        let plain = |name: &str, subdeployment: &str| json!({"name": name, "jndiName": format!("jms/{name}"), "subdeployment": subdeployment});
        let qualities = ["Exactly-Once", "Exactly-Once", "At-Least-Once", "At-Most-Once"];
        let mut module = json!({
            "name": "m", "targets": ["c"],
            "subdeployments": [{"name": "all", "targets": hosts}, {"name": "one", "targets": ["jms1"]}],
            "quotas": [{"name": "small", "messagesMaximum": self.pick(&[3, 10]), "bytesMaximum": self.maybe(30, &[400]), "policy": self.pick(&["FIFO", "Preemptive"]), "shared": self.chance(50)}],
            "destinationKeys": [{"name": "urgent", "property": "JMSPriority", "sortOrder": "Descending"}, {"name": "newest", "sortOrder": "Descending"}],
            "connectionFactories": [self.factory("f1"), self.factory("f2")],
            "distributedQueues": [work, plain("dead", "all"), plain("next", "all")],
            "distributedTopics": [news],
            "queues": [self.destination("single", "one", Some("singleDead")), plain("singleDead", "one")],
            "topics": [self.destination("alerts", "one", Some("singleDead"))],
            "safRemoteContexts": [{"name": "link", "remote": "remote", "latencyMs": self.maybe(60, &[5, 120])}],
            "safImportedDestinations": [{"name": "imports", "safRemoteContext": "link"}],
            "safQueues": [{"name": "out", "importedDestinations": "imports", "remoteJNDIName": "jms/far", "localJNDIName": "jms/out", "persistentQos": self.pick(&qualities), "nonPersistentQos": self.pick(&qualities)}],
        });
        if self.has_calls {
            let mut factory = self.factory("xa");
            factory["xaConnectionFactoryEnabled"] = true.into();
            module["connectionFactories"].as_array_mut().unwrap().push(factory);
        }
        module
    }

    fn factory(&mut self, name: &str) -> Value {
        json!({
            "transactionTimeout": self.maybe(15, &[1]), "acknowledgePolicy": self.maybe(20, &["Previous"]),
            "name": name, "jndiName": format!("jms/{name}"), "serverAffinityEnabled": self.chance(40), "loadBalancingEnabled": self.chance(80),
            "producerLoadBalancingPolicy": self.pick(&["Per-Member", "Per-JVM"]), "messagesMaximum": self.pick(&[1, 3, 10, -1]),
            "sendTimeout": self.pick(&[0, 10, 300]), "reconnectPolicy": self.pick(&["producer", "none", "all"]), "reconnectBlockingMillis": self.pick(&[0, 400, 5000]),
            "flowMaximum": 100, "flowMinimum": 20, "flowInterval": 1,
        })
    }

    fn client(&mut self, name: &str, destination: &str) -> Value {
        let server = if self.chance(75) { self.server() } else { "c".to_owned() };
        json!({
            "name": name, "destination": destination, "server": server, "factory": self.pick(&["jms/f1", "jms/f2"]),
            "colocated": self.chance(20), "reconnect": self.chance(80), "startMs": self.pick(&[0, 0, 300, 1500]),
        })
    }

    fn producer(&mut self, name: String) -> Value {
        let destination = self.pick(&["work", "work", "work", "single", "news", "news", "alerts", "out"]);
        let mut producer = self.client(&name, &format!("jms/{destination}"));
        let more = json!({
            "count": self.pick(&[6, 15, 30]), "everyMs": self.pick(&[0, 40, 130]), "deliveryMode": self.maybe(30, &["Non-Persistent"]),
            "priority": self.maybe(40, &[1, 9]), "timeToLive": self.maybe(20, &[60, 900]), "timeToDeliver": self.maybe(15, &[30, 800]),
            "bodyBytes": self.maybe(30, &[150]), "properties": {"k": [0, 1, 2]}, "replyTo": self.maybe(10, &["temporary"]),
        });
        extend(&mut producer, more);
        let grouping = self.pick(&[
            json!({}),
            json!({}),
            json!({"unitOfOrder": "A, B, C"}),
            json!({"unitOfOrder": "A"}),
            json!({"unitOfWorkSize": 3}),
        ]);
        extend(&mut producer, grouping);
        extend(&mut producer, self.pick(&[json!({}), json!({}), json!({"commitEvery": 4}), json!({"async": true})]));
        self.producers.push(name);
        producer
    }

    fn behaviour(&mut self) -> Value {
        json!({
            "workMs": self.pick(&[0, 15, 90, 400]), "failRate": self.maybe(40, &[0.15, 0.5]), "poison": self.maybe(10, &["k = 2"]),
            "selector": self.maybe(20, &["k = 0", "k > 0"]), "forwardTo": self.maybe(25, &["jms/next"]), "reply": self.chance(50),
        })
    }

    fn consumer(&mut self, name: String) -> Value {
        let member = format!("{}@jms/news", self.jms_server());
        let destination = self
            .pick(&["jms/work", "jms/work", "jms/work", "jms/single", "jms/news", "jms/alerts", &member])
            .to_owned();
        let mut consumer = self.client(&name, &destination);
        extend(&mut consumer, self.behaviour());
        consumer["acknowledgeMode"] = self.pick(&["Auto", "Client", "Dups-Ok", "Transacted", "Transacted"]).into();
        if destination == member || (destination == "jms/alerts" && self.chance(70)) {
            let (durable, shared) = (
                json!({"subscription": name, "clientId": name}),
                json!({"subscription": "team", "subscribeWith": "createSharedDurableConsumer", "selector": null}),
            );
            extend(&mut consumer, self.pick(&[durable.clone(), durable, shared]));
        }
        self.consumers.push(name);
        consumer
    }

    fn clients(&mut self) -> Value {
        let mut producers: Vec<_> =
            (0..self.pick(&[1, 2, 3, 4])).map(|number| self.producer(format!("p{number}"))).collect();
        let mut consumers: Vec<_> =
            (0..self.pick(&[0, 1, 2, 3, 4])).map(|number| self.consumer(format!("c{number}"))).collect();
        if self.chance(20) {
            producers.push(json!({"name": "exporter", "destination": "jms/out", "count": 8, "everyMs": 50}));
            let at_ms = self.draws.random_range(0..300);
            self.aimed.push((at_ms, json!({"do": "cutLink", "link": "link", "midForward": true})));
        }
        if self.chance(20) {
            // The slow store keeps its commit open, with a receipt and a send in it, when it dies.
            let slow =
                json!({"do": "set", "kind": "server", "name": "remote", "attributes": {"defaultStoreWriteMs": 80}});
            producers.push(json!({"name": "feeder", "destination": "jms/far", "count": 4, "everyMs": 0}));
            consumers.push(json!({"name": "relay", "destination": "jms/far", "acknowledgeMode": "Transacted", "forwardTo": "jms/farther"}));
            let at_ms = self.draws.random_range(90..400);
            self.aimed.extend([(0, slow), (at_ms, json!({"do": "killClient", "client": "relay"}))]);
        }
        let mut mdbs = Vec::new();
        if self.chance(35) {
            let mut bean = json!({
                "name": "bean", "destination": self.pick(&["jms/work", "jms/news"]), "targets": ["c"], "maxBeansInFreePool": self.pick(&[1, 3]),
                "topicMessagesDistributionMode": self.pick(&["One-Copy-Per-Application", "One-Copy-Per-Server"]), "containerTransaction": self.chance(50),
                "distributedDestinationConnection": self.pick(&["LocalOnly", "EveryMember"]), "subscriptionDurability": self.pick(&["NonDurable", "Durable"]),
                "initSuspendSeconds": 1, "maxSuspendSeconds": 1,
            });
            extend(&mut bean, self.behaviour());
            self.consumers.push("bean".to_owned());
            mdbs.push(bean);
        }
        for queue in QUEUES {
            let drain = json!({"name": format!("drain-{queue}"), "destination": format!("jms/{queue}"), "startMs": HEAL_MS + 1000});
            if ["work", "dead", "next"].contains(&queue) {
                mdbs.push(drain);
                extend(mdbs.last_mut().unwrap(), json!({"targets": ["c"], "maxBeansInFreePool": 1}));
            } else {
                consumers.push(drain);
            }
        }
        json!({"producers": producers, "consumers": consumers, "mdbs": mdbs})
    }

    fn disturbance(&mut self) -> Value {
        let server = if self.chance(15) { "remote".to_owned() } else { self.server() };
        let clients = [self.producers.clone(), self.consumers.clone()].concat();
        let (client, operation) = (self.pick(&clients), self.pick(&["production", "insertion", "consumption"]));
        let set = |kind: &str, name: &str, attributes: Value| json!({"do": "set", "kind": kind, "name": name, "attributes": attributes});
        match self.draws.random_range(0..25_u32) {
            0..=3 => json!({"do": "crash", "server": server}),
            4 => json!({"do": "shutdown", "server": server}),
            5..=7 => json!({"do": "start", "server": server}),
            8 if self.hosting == Hosting::Migratable => {
                json!({"do": "migrate", "jmsServer": self.jms_server(), "to": self.server()})
            }
            8 if self.hosting == Hosting::ClusterTargeted => {
                set("cluster", "c", json!({"dynamicClusterSize": self.servers.len() + self.pick(&[0, 1])}))
            }
            8 => set("subdeployment", "all", json!({"targets": self.pick(&[json!(["jms1"]), json!(["c"])])})),
            9 => json!({"do": "cutLink", "link": "link", "midForward": self.chance(60)}),
            10 => json!({"do": "mendLink", "link": "link"}),
            11 => {
                json!({"do": self.pick(&["pause", "pause", "resume"]), "operation": operation, "jmsServer": self.jms_server()})
            }
            12 | 13 => {
                json!({"do": self.pick(&["killClient", "stopClient", "startClient", "reconnect", "reconnect", "loseConfirmation"]), "client": client})
            }
            14 => json!({"do": "reload"}),
            15 => json!({"do": "chaos", "everyMs": 500, "lastsMs": 600}),
            16 => set(
                "connectionFactory",
                "f1",
                json!({"serverAffinityEnabled": self.chance(50), "messagesMaximum": self.pick(&[1, 10])}),
            ),
            17 => set("quota", "small", json!({"messagesMaximum": self.pick(&[1, 5, 50]), "shared": self.chance(50)})),
            18 => set(
                "distributedQueue",
                "work",
                json!({"redeliveryLimit": self.pick(&[0, 2, 6]), "quota": self.maybe(50, &["small"]), "forwardDelay": self.pick(&[-1, 0]), "destinationKeys": self.maybe(50, &["urgent"])}),
            ),
            19 => json!({"do": "deleteMessages", "destination": self.pick(&["single", "alerts"]), "selector": "k = 1"}),
            20 => {
                json!({"do": "moveMessages", "destination": self.pick(&["single", "alerts"]), "to": "singleDead", "selector": "k < 2"})
            }
            21 | 22 => {
                let (kind, name) = self.pick(&MAY_FAIL);
                set(kind, name, json!({"defaultTargetingEnabled": self.chance(70)}))
            }
            23 => set(
                "jmsServer",
                "jms1",
                json!({"bytesThresholdLow": self.maybe(70, &[i64::MAX - 1]), "bytesThresholdHigh": i64::MAX - 2}),
            ),
            _ => set("distributedTopic", "news", json!({"forwardingPolicy": "Partitioned"})),
        }
    }

    fn script(&mut self) -> Vec<Value> {
        let mut script = Vec::new();
        let mut add = |at_ms: u64, mut step: Value| {
            step["atMs"] = at_ms.into();
            script.push(step);
        };
        self.aimed.drain(..).for_each(|(at_ms, step)| add(at_ms, step));
        for _ in 0..self.pick(&[0, 3, 6, 12]) {
            add(self.draws.random_range(0..400_u64) * 10, self.disturbance());
        }
        if self.has_calls {
            self.calls().into_iter().for_each(|(at_ms, step)| add(at_ms, step));
        }
        add(HEAL_MS, json!({"do": "chaos", "enabled": false}));
        for (kind, name) in MAY_FAIL {
            add(
                HEAL_MS,
                json!({"do": "set", "kind": kind, "name": name, "attributes": {"defaultTargetingEnabled": null}}),
            );
        }
        add(
            HEAL_MS,
            json!({"do": "set", "kind": "jmsServer", "name": "jms1", "attributes": {"bytesThresholdLow": null}}),
        );
        add(HEAL_MS, json!({"do": "mendLink", "link": "link"}));
        let servers = self.servers_ever();
        if self.hosting == Hosting::ClusterTargeted {
            add(
                HEAL_MS,
                json!({"do": "set", "kind": "cluster", "name": "c", "attributes": {"dynamicClusterSize": self.servers.len() + 1}}),
            );
        }
        // A hands-on client may keep a server suspending.
        servers.iter().for_each(|server| add(HEAL_MS, json!({"do": "resumeServer", "server": server})));
        servers.iter().for_each(|server| add(HEAL_MS, json!({"do": "start", "server": server})));
        // A restart would end the pauses too, but it would also hide a member that failed to wake.
        let hosts: Vec<_> =
            self.servers
                .iter()
                .map(|server| {
                    if self.hosting == Hosting::ClusterTargeted {
                        "jms".to_owned()
                    } else {
                        server.replace("ms", "jms")
                    }
                })
                .collect();
        for host in hosts.iter().map(String::as_str).chain(["jms1", "agent", "farJms"]) {
            ["production", "insertion", "consumption"]
                .iter()
                .for_each(|operation| add(HEAL_MS, json!({"do": "resume", "operation": operation, "jmsServer": host})));
        }
        // A durable subscription that nobody reads would fill a quota that others need, so limits go as well.
        add(
            HEAL_MS,
            json!({"do": "set", "kind": "quota", "name": "small", "attributes": {"messagesMaximum": -1, "bytesMaximum": -1}}),
        );
        if self.hosting != Hosting::ClusterTargeted {
            hosts.iter().for_each(|host| {
                add(
                    HEAL_MS,
                    json!({"do": "set", "kind": "jmsServer", "name": host, "attributes": {"messagesMaximum": -1}}),
                )
            });
        }
        // Closing flushes what Dups-Ok has not yet acknowledged.
        self.consumers
            .iter()
            .for_each(|consumer| add(END_MS - 30_000, json!({"do": "stopClient", "client": consumer})));
        script
    }

    /// The steps that come after a rename use the new name.
    fn add_renames(&mut self, scenario: &mut Scenario) {
        let mut times: Vec<u64> = (0..self.pick(&[0, 1, 2, 4])).map(|_| self.draws.random_range(0..HEAL_MS)).collect();
        times.sort();
        let mut rest = scenario.clone();
        rest.script.sort_by_key(|step| step.at_ms);
        scenario.script.clear();
        for at_ms in times {
            let due = rest.script.partition_point(|step| step.at_ms <= at_ms);
            scenario.script.extend(rest.script.drain(..due));
            let any_kind = self.chance(30);
            let keys = rest.model.iter().map(|resource| &resource.key).filter(|key| {
                (IN_RECORD_KEYS.contains(&key.kind) || (any_kind && key.kind != Kind::Domain))
                    && !key.name.starts_with("drain-")
            });
            let key = self.pick(&keys.collect::<Vec<_>>());
            // The least name wins a per-JVM election (LB-15), so the order of names changes too.
            let to = format!("{}{}", self.pick(&["a-", "z-"]), key.name);
            let step = json!({"atMs": at_ms, "do": "rename", "kind": key.kind.key(), "name": key.name, "module": key.module, "to": to});
            let step = parse(json!({"script": [step]})).script.remove(0);
            rest.edit(step.command.as_edit().unwrap()).unwrap();
            scenario.script.push(step);
        }
        scenario.script.append(&mut rest.script);
    }
}

pub(super) fn extend(target: &mut Value, more: Value) {
    if let (Some(target), Value::Object(more)) = (target.as_object_mut(), more) {
        target.extend(more);
    }
}
