//! Gives a generated scenario the traffic, work and faults of LOAD-1 to LOAD-10.

use rand::RngExt;
use serde_json::{Value, json};

use super::generate::{Generator, HEAL_MS};
use crate::domain::catalog::client as attr;
use crate::domain::{Kind, Resource};
use crate::scenario::{Command, Edit, Scenario, Step};

impl Generator {
    /// Its steps come before any rename, so that they can use the first names.
    pub(super) fn add_load(&mut self, scenario: &mut Scenario) {
        let is_rename = |step: &&Step| matches!(step.command, Command::Edit(Edit::Rename { .. }));
        let before_ms =
            scenario.script.iter().filter(is_rename).map(|step| step.at_ms).min().unwrap_or(HEAL_MS).min(3000);
        let mut commands = Vec::new();
        for client in scenario.model.iter().filter(|it| it.key.kind.is_client()).cloned().collect::<Vec<_>>() {
            let first = Edit::set(&client.key, self.load_of(&client));
            scenario.edit(&first).unwrap();
            if self.chance(40) {
                commands.push(Command::Edit(Edit::set(&client.key, self.load_of(&client))));
            }
            if self.chance(20) {
                commands.push(Command::Slow { server: None, client: Some(client.key.name), factor: Some(1.5) });
            }
        }
        if self.chance(60) {
            commands.push(Command::Slow {
                server: Some(self.server().into()),
                client: None,
                factor: Some(self.pick(&[0.5, 2.5])),
            });
        }
        if self.chance(50) {
            let cluster = scenario.model.of_kind(Kind::Cluster).next().unwrap().key.name.clone();
            commands.push(Command::RollingRestart {
                cluster,
                down_ms: Some(self.pick(&[0, 300])),
                gap_ms: Some(self.pick(&[0, 100])),
                drain: None,
            });
        }
        for command in commands {
            scenario.script.insert(0, Step { at_ms: self.draws.random_range(0..=before_ms), command });
        }
    }

    fn load_of(&mut self, client: &Resource) -> Value {
        let mut load = json!({});
        if client.key.kind != Kind::Mdb && !client.attributes.has(&attr::CLIENT_ID) {
            load["instances"] = self.pick(&[1, 1, 2, 3]).into();
        }
        if client.key.kind == Kind::Producer {
            let curve = json!([{ "atMs": 0, "perSecond": 0 }, { "atMs": 500, "perSecond": 80 }, { "atMs": 500, "perSecond": 10 }]);
            load["perSecond"] = self.pick(&[Value::Null, 12.5.into(), 2500.into(), curve]);
            load["arrivals"] = self.pick(&["Even", "Poisson"]).into();
            load["burstSize"] = self.pick(&[1, 1, 4]).into();
            return load;
        }
        load["workDistribution"] = self.pick(&["Fixed", "Exponential", "Uniform", "LogNormal"]).into();
        if client.key.kind == Kind::Consumer {
            load["receiveWith"] = self.pick(&["Listener", "Receive"]).into();
        }
        load
    }
}
