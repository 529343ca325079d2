//! Turns clients of a generated scenario into Spring's, at the start and in mid-run (SPR).

use rand::RngExt;
use serde_json::{Value, json};

use super::generate::Generator;
use crate::domain::{Kind, ResourceKey};
use crate::engine::random::stream;
use crate::scenario::{Command, Edit, Scenario, Step};

/// Seeds from here on have Spring clients.
pub const FIRST_WITH_SPRING: u64 = 750;

impl Generator {
    /// It draws from a stream of its own. Its steps come before any rename, so that they can use the first names.
    pub(super) fn add_spring(&mut self, scenario: &mut Scenario) {
        let others = std::mem::replace(&mut self.draws, stream(scenario.seed, "generator", "spring"));
        let renames = scenario.script.iter().filter(|step| matches!(step.command, Command::Edit(Edit::Rename { .. })));
        let before_ms = renames.map(|step| step.at_ms).fold(3000, u64::min);
        // The consumers that drain in the end stay as they are.
        let is_open =
            |key: &&ResourceKey| matches!(key.kind, Kind::Producer | Kind::Consumer) && !key.name.starts_with("drain-");
        let keys: Vec<_> = scenario.model.iter().map(|it| &it.key).filter(is_open).cloned().collect();
        for key in keys {
            if self.chance(50) {
                scenario.edit(&Edit::set(&key, self.spring_of(key.kind))).unwrap();
            }
            if self.chance(25) {
                let command = Command::Edit(Edit::set(&key, self.spring_of(key.kind)));
                scenario.script.insert(0, Step { at_ms: self.draws.random_range(0..=before_ms), command });
            }
        }
        self.draws = others;
    }

    fn spring_of(&mut self, kind: Kind) -> Value {
        if kind == Kind::Producer {
            return json!({
                "sendWith": self.pick(&["JmsTemplate", "JmsTemplate", "CachingJmsTemplate", "CachingJmsTemplate", "SingleConnectionJmsTemplate", "Producer"]),
                "explicitQosEnabled": self.chance(50), "sessionTransacted": self.chance(30),
                "senderThreads": self.pick(&[1, 1, 3]), "sessionCacheSize": self.pick(&[1, 2]),
            });
        }
        json!({
            "receiveWith": self.pick(&["SpringContainer", "SpringContainer", "SpringContainer", "SpringBootContainer", "JmsTemplate"]),
            "cacheLevel": self.pick(&["Consumer", "Consumer", "Session", "Connection", "None"]),
            "concurrency": self.pick(&["1", "1", "3", "2-2", "2-4"]),
            "receiveTimeoutMs": self.maybe(50, &[0, 700, 4000]), "recoveryIntervalMs": self.maybe(60, &[900]),
        })
    }
}
