//! Lets the beans of a generated scenario batch their transactions, and be undeployed for a while (EJB-5, APP-5).

use rand::RngExt;
use serde_json::json;

use super::generate::{Generator, HEAL_MS};
use crate::domain::{Kind, ResourceKey};
use crate::scenario::{Command, Edit, Scenario, Step};

impl Generator {
    pub(super) fn add_application(&mut self, scenario: &mut Scenario) {
        scenario.edit(&Edit::add(&ResourceKey::new(Kind::Application, "app"), json!({}))).unwrap();
        let beans: Vec<_> = scenario.model.of_kind(Kind::Mdb).map(|bean| bean.key.clone()).collect();
        for key in beans {
            let mut values = json!({ "application": self.chance(60).then_some("app"), "maxMessagesInTransaction": self.maybe(60, &[2, 5]) });
            if key.name.starts_with("drain-") {
                values["containerTransaction"] = self.chance(50).into();
            }
            scenario.edit(&Edit::set(&key, values)).unwrap();
        }
        let at_ms = self.draws.random_range(0..HEAL_MS - 1000);
        let back_ms = at_ms + self.draws.random_range(0..1000);
        let edits = [
            (at_ms, Edit::Undeploy { application: "app".into() }),
            (back_ms, Edit::Deploy { application: "app".into() }),
        ];
        scenario.script.extend(edits.map(|(at_ms, edit)| Step { at_ms, command: Command::Edit(edit) }));
    }
}
