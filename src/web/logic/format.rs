//! Stored format 1: the JSON text of a workspace and of its run. `docs/storage-format.md` describes it.

use jms_sandbox_core::domain::Model;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::{SavedProgress, Simulation};
use serde::{Deserialize, Serialize};

use crate::player::Controls;

pub const FORMAT: u32 = 1;

/// The part of a workspace that changes only with an edit.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredWorkspace {
    format: u32,
    pub name: String,
    /// Real time, to order the list by.
    pub used_at: u64,
    scenario: String,
    /// A scenario that holds only the model that the engine runs, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    deployed: Option<String>,
}

/// The part that every commit writes.
#[derive(Serialize, Deserialize)]
pub struct StoredRun {
    pub progress: SavedProgress,
    pub controls: Controls,
}

/// Why a whole workspace cannot be opened. It stays where it is.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unreadable {
    #[error("it was saved by a newer version of JMS Sandbox (format {0})")]
    Newer(u64),
    #[error("its stored data is damaged ({0})")]
    Damaged(String),
}

impl Unreadable {
    pub fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl StoredWorkspace {
    pub fn of(run: &Simulation, used_at: u64) -> Self {
        Self {
            format: FORMAT,
            name: run.scenario().name.clone(),
            used_at,
            scenario: run.scenario().to_json(),
            deployed: run.deployed_model().map(|model| model.to_json()),
        }
    }

    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        match serde_json::from_str::<Version>(text).map_err(Unreadable::damaged)?.format {
            newer if newer > FORMAT.into() => Err(Unreadable::Newer(newer)),
            _ => serde_json::from_str(text).map_err(Unreadable::damaged),
        }
    }

    pub fn scenario(&self) -> Result<Scenario, Unreadable> {
        Scenario::parse_stored(&self.scenario).map_err(Unreadable::damaged)
    }

    pub fn deployed(&self) -> Result<Option<Model>, Unreadable> {
        let deployed = self.deployed.as_deref().map(Scenario::parse_stored).transpose();
        Ok(deployed.map_err(Unreadable::damaged)?.map(|scenario| scenario.model))
    }

    /// With the name that `name_for` gives in place of its own.
    pub fn renamed(self, name_for: &mut dyn FnMut(&str) -> String) -> Result<Self, Unreadable> {
        let (scenario, name) = (self.scenario()?, name_for(&self.name));
        Ok(Self { scenario: Scenario { name: name.clone(), ..scenario }.to_json(), name, ..self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::player::Speed;

    #[test]
    fn the_speed_is_stored_as_a_number_or_as_null_for_max() {
        for (speed, text) in [(Speed::Times(0.25), "0.25"), (Speed::Max, "null")] {
            let (controls, text) = (Controls { playing: true, speed }, format!(r#"{{"playing":true,"speed":{text}}}"#));
            assert_eq!(serde_json::to_string(&controls).unwrap(), text);
            assert_eq!(serde_json::from_str::<Controls>(&text).unwrap(), controls);
        }
    }

    #[test]
    fn a_newer_format_is_told_from_damage_whatever_else_it_holds() {
        assert_eq!(StoredWorkspace::parse(r#"{"format":2,"name":7}"#).err(), Some(Unreadable::Newer(2)));
        assert!(matches!(StoredWorkspace::parse(r#"{"format":1,"name":7}"#), Err(Unreadable::Damaged(_))));
        let cut_short = StoredWorkspace::parse(r#"{"format":1,"name":"a","usedAt":0,"scenario":"{\"domain\":{"}"#);
        assert!(matches!(cut_short.unwrap().scenario(), Err(Unreadable::Damaged(_))));
    }
}
