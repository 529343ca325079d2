//! Gives a generated scenario bridges and foreign servers, with the outages of their far ends.

use rand::RngExt;
use serde_json::{Value, json};

use super::generate::{Generator, HEAL_MS, parse};
use crate::domain::{Kind, ResourceKey};
use crate::scenario::{Edit, Scenario};

const XA_FACTORY: &str = "weblogic.jms.XAConnectionFactory";

impl Generator {
    pub(super) fn add_bridges(&mut self, scenario: &mut Scenario) {
        let mut add = |kind: Kind, name: &str, values: Value| {
            let key =
                if kind.in_module() { ResourceKey::in_module(kind, "m", name) } else { ResourceKey::new(kind, name) };
            scenario.edit(&Edit::add(&key, values)).unwrap();
        };
        let mq = |name: &str, latency: Value| {
            json!({"initialContextFactory": "example.Factory", "connectionURL": "tcp://mq", "latencyMs": latency,
                "destinationJNDIName": name, "connectionFactoryJNDIName": "QCF"})
        };
        add(
            Kind::ForeignServer,
            "mq",
            json!({"initialContextFactory": "example.Factory", "connectionURL": "tcp://mq", "latencyMs": self.maybe(40, &[4])}),
        );
        for (kind, name) in
            [(Kind::ForeignFactory, "QCF"), (Kind::ForeignDestination, "IN"), (Kind::ForeignDestination, "OUT")]
        {
            add(
                kind,
                name,
                json!({"foreignServer": "mq", "localJNDIName": format!("mq/{name}"), "remoteJNDIName": name}),
            );
        }
        add(
            Kind::Producer,
            "to-mq",
            json!({"destination": "mq/OUT", "factory": "mq/QCF", "count": 12, "everyMs": 250, "reconnect": self.chance(70)}),
        );
        add(Kind::Consumer, "at-mq", json!({"destination": "OUT", "server": "mq", "startMs": HEAL_MS}));
        add(
            Kind::Mdb,
            "from-mq",
            json!({"destination": "mq/IN", "factory": "mq/QCF", "targets": ["c"], "workMs": 20, "maxThreads": 1, "jmsPollingIntervalSeconds": 1}),
        );

        let mut links = vec!["mq".to_owned()];
        for number in 1..=self.pick(&[1, 2]) {
            let local = |name: &str| json!({"destinationJNDIName": format!("jms/{name}"), "connectionFactoryJNDIName": "jms/xa"});
            let latency = self.maybe(60, &[3, 40, 700]);
            let far = json!({"destinationJNDIName": "jms/farther", "connectionFactoryJNDIName": XA_FACTORY, "remote": "remote", "latencyMs": latency});
            let sources = [local("work"), local("single"), local("alerts"), mq("OUT", self.maybe(50, &[5]))];
            let targets = [local("next"), far.clone(), far, mq("IN", self.maybe(50, &[30]))];
            for (end, values) in [("from", self.pick(&sources)), ("to", self.pick(&targets))] {
                links.extend(values.get("latencyMs").map(|_| format!("{end}{number}")));
                add(Kind::BridgeDestination, &format!("{end}{number}"), values);
            }
            let (target, is_singleton) =
                (if self.chance(50) { "c".to_owned() } else { "ms1".to_owned() }, self.chance(40));
            let bridge = json!({
                "sourceDestination": format!("from{number}"), "targetDestination": format!("to{number}"), "targets": [target],
                "qualityOfService": self.pick(&["Exactly-once", "Exactly-once", "Duplicate-okay", "Atmost-once"]),
                "asyncEnabled": self.chance(50), "durabilityEnabled": self.chance(50), "preserveMsgProperty": self.chance(40),
                "batchSize": self.pick(&[1, 4]), "batchInterval": self.pick(&[-1, 150]), "transactionTimeout": self.pick(&[2, 30]),
                "selector": self.maybe(15, &["k <> 1"]), "idleTimeMaximum": self.pick(&[1, 60]),
                "reconnectDelayMinimum": 1, "reconnectDelayIncrease": 1, "reconnectDelayMaximum": 3,
                "distributionPolicy": is_singleton.then_some("Singleton"), "migrationPolicy": is_singleton.then_some("On-Failure"),
            });
            add(Kind::MessagingBridge, &format!("bridge{number}"), bridge);
        }

        let mut script = Vec::new();
        for _ in 0..self.pick(&[1, 3, 6]) {
            let (at_ms, link) = (self.draws.random_range(0..400_u64) * 10, self.pick(&links));
            let started = |is: bool| json!({"do": "set", "kind": "messagingBridge", "name": "bridge1", "attributes": {"started": is}});
            let (mut fault, mut cure) = match self.draws.random_range(0..5_u32) {
                0 => (json!({"do": "crash", "server": "mq"}), json!({"do": "start", "server": "mq"})),
                1 => (started(false), started(true)),
                _ => (
                    json!({"do": "cutLink", "link": link, "midForward": self.chance(60)}),
                    json!({"do": "mendLink", "link": link}),
                ),
            };
            (fault["atMs"], cure["atMs"]) = (at_ms.into(), (at_ms + self.pick(&[30, 400, 1500])).into());
            script.extend([fault, cure]);
        }
        scenario.script.extend(parse(json!({"script": script})).script);
    }
}
