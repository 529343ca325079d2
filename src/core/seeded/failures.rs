//! Gives a generated scenario the settings and faults of STO, PAGE, STOP, LEASE, WSM and SUSP.

use rand::RngExt;
use serde_json::{Value, json};

use super::calls::LAST_DECISION_MS;
use super::generate::{Generator, HEAL_MS, extend, parse};
use crate::domain::{Kind, ResourceKey};
use crate::scenario::{Edit, Scenario};

const MACHINES: [&str; 3] = ["left", "right", "spare"];
/// A cluster-targeted store that has failed everywhere waits five minutes for its next round.
const LATER_MS: u64 = 230_000;

impl Generator {
    pub(super) fn add_failures(&mut self, scenario: &mut Scenario) {
        for name in MACHINES {
            scenario.edit(&Edit::add(&ResourceKey::new(Kind::Machine, name), json!({}))).unwrap();
        }
        let keys: Vec<_> = scenario.model.iter().map(|resource| resource.key.clone()).collect();
        let mut limited = Vec::new();
        for key in &keys {
            let settings = self.settings_of(key);
            limited.extend(
                ["capacityBytes", "heapBytes"].into_iter().filter(|&it| !settings[it].is_null()).map(|it| (key, it)),
            );
            scenario.edit(&Edit::set(key, settings)).unwrap();
        }
        let named = |kind| keys.iter().filter(move |key| key.kind == kind).map(|key| key.name.to_string());
        let (stores, has_bean): (Vec<_>, _) =
            (named(Kind::Store).collect(), named(Kind::Mdb).any(|name| name == "bean"));
        let mut steps = Vec::new();
        for _ in 0..self.pick(&[2, 4, 8]) {
            let (at_ms, (fault, cure)) = (self.draws.random_range(0..400_u64) * 10, self.failure(&stores, has_bean));
            // One in four lasts to the end.
            let lasts_ms = self.pick(&[30, 400, 1500, HEAL_MS]);
            steps.extend([(at_ms, fault), ((at_ms + lasts_ms).min(HEAL_MS - 1), cure)]);
        }
        for (key, limit) in limited {
            let lifted = json!({"do": "set", "kind": key.kind.key(), "name": key.name, "attributes": {limit: null}});
            steps.push((HEAL_MS - 1, lifted));
        }
        // A lock or a rolling restart outlasts the healing, and can fail a server once more.
        let servers = self.servers_ever();
        steps.extend(servers.iter().map(|server| (HEAL_MS + 20_000, json!({"do": "start", "server": server}))));
        scenario.until_ms = scenario.until_ms.map(|end_ms| end_ms + LATER_MS);
        let last_decisions = scenario.script.iter_mut().filter(|step| step.at_ms >= LAST_DECISION_MS);
        last_decisions.for_each(|step| step.at_ms += LATER_MS);
        let script: Vec<_> = steps
            .into_iter()
            .map(|(at_ms, mut step)| {
                step["atMs"] = at_ms.into();
                step
            })
            .collect();
        scenario.script.extend(parse(json!({"script": script})).script);
    }

    fn settings_of(&mut self, key: &ResourceKey) -> Value {
        let restarts = json!({"secondsBetweenRestarts": 1, "numberOfRestartAttempts": self.pick(&[0, 1, 2, -1])});
        let mut settings = match key.kind {
            Kind::Cluster => json!({
                "migrationBasis": self.pick(&["database", "consensus"]), "memberDeathDetectorEnabled": self.chance(25),
                "healthCheckIntervalMillis": self.pick(&[0, 100, 300]), "fencingGracePeriodMillis": self.pick(&[0, 200]),
                "idlePeriodsUntilTimeout": 1, "candidateMachinesForMigratableServers": MACHINES,
                "millisToSleepBetweenAutoMigrationAttempts": 1000,
            }),
            Kind::Server => json!({"machine": self.maybe(60, &MACHINES[..2])}),
            Kind::MigratableTarget => {
                json!({"restartOnFailure": self.chance(50), "millisToSleepBetweenAttempts": 1000})
            }
            Kind::Store => json!({
                "type": self.pick(&["File", "JDBC"]), "reconnectRetryPeriodMillis": self.pick(&[0, 500]),
                "restartInPlace": self.maybe(50, &[true, false]), "lockHoldMs": self.maybe(20, &[800]),
                "capacityBytes": self.maybe(25, &[200, 1000]),
            }),
            Kind::JmsServer | Kind::SafAgent => {
                json!({"messageBufferSize": self.maybe(50, &[0, 200]), "pageInMs": self.maybe(50, &[7])})
            }
            Kind::Mdb => json!({"suspendAfterFailures": self.pick(&[1, 3]), "jmsPollingIntervalSeconds": 1}),
            _ => json!({}),
        };
        if matches!(key.kind, Kind::Store | Kind::MigratableTarget) {
            extend(&mut settings, restarts);
        } else if matches!(key.kind, Kind::Server | Kind::Cluster) {
            let life_cycle = json!({
                "gracefulShutdownTimeout": self.pick(&[0, 1]), "heapBytes": self.maybe(10, &[9000]),
                "failureAction": self.pick(&["no-action", "force-shutdown", "admin-state"]),
                "startedByNodeManager": self.chance(25), "restartDelaySeconds": self.pick(&[0, 1]),
                "autoMigrationEnabled": self.chance(25),
            });
            extend(&mut settings, life_cycle);
        }
        settings
    }

    /// A fault and its cure.
    fn failure(&mut self, stores: &[String], has_bean: bool) -> (Value, Value) {
        let (server, other) = (self.server(), self.server());
        let on_server = |verb: &str| json!({"do": verb, "server": server});
        let store = if self.chance(75) { self.pick(stores) } else { self.pick(&[server.clone(), "remote".to_owned()]) };
        let on_store = |verb: &str| json!({"do": verb, "store": store});
        let (mut fault, cure, more) = match self.draws.random_range(0..15_u32) {
            0..=2 => (on_store("failStore"), on_store("mendStore"), json!({})),
            3 | 4 => (on_store("fillStore"), on_store("mendStore"), json!({})),
            5..=7 => {
                let with = self.chance(25).then_some([other]);
                let database = self.pick(&["others", "others", "these", "both"]);
                (
                    on_server("partition"),
                    json!({"do": "heal", "server": "c"}),
                    json!({"with": with, "database": database}),
                )
            }
            8 => (json!({"do": "partition", "server": "c"}), json!({"do": "heal", "server": "c"}), json!({})),
            9 => (on_server("drain"), on_server("start"), json!({"withinMs": self.pick(&[100, 1000])})),
            10 => (on_server("shutdown"), on_server("start"), json!({"force": self.chance(40)})),
            11 => (on_server("suspend"), on_server("resumeServer"), json!({"force": self.chance(40)})),
            12 if has_bean => {
                (json!({"do": "suspendMdb", "client": "bean"}), json!({"do": "resumeMdb", "client": "bean"}), json!({}))
            }
            13 => (on_server("migrateServer"), on_server("start"), json!({"to": self.pick(&MACHINES)})),
            _ => (on_server("crash"), on_server("start"), json!({"machine": true})),
        };
        extend(&mut fault, more);
        (fault, cure)
    }
}
