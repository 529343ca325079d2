//! What a run saves beside its scenario and its store records.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::chaos::Pace;
use super::client::ClientFacts;
use super::manual_steps::ManualSteps;
use super::rolling_restart::RestartStep;
use crate::domain::{Leftovers, ResourceKey};
use crate::engine::Facts;

/// The facts from which a run goes on after a reload: no replay, and nothing of the engine's insides. A stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SavedProgress {
    pub clock_ms: u64,
    /// Messages that were in the broker but not in a store, and which a reload therefore loses.
    pub volatile_messages: u64,
    pub(super) script_position: usize,
    /// By `client_key`.
    pub(super) clients: BTreeMap<String, ClientFacts>,
    pub(super) broker: Facts,
    /// None in what was saved when any error still stopped the whole domain.
    pub(super) leftovers: Option<Leftovers>,
    /// The deployed model differs from the scenario's by the script's edits, not by one that an error holds back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_edited_by_script: bool,
    pub(super) chaos: Option<Pace>,
    /// What is left of rolling restarts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) restart_steps: Vec<RestartStep<Rc<str>>>,
    /// Where the script has chosen another than the scenario's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) dialect: Option<String>,
    /// What a person has done since the run began.
    #[serde(skip_serializing_if = "ManualSteps::is_empty")]
    pub(super) by_hand: ManualSteps,
}

/// Its kind and name, as in `producer shop`.
pub(super) fn client_key(key: &ResourceKey) -> String {
    format!("{} {}", key.kind.key(), key.name)
}
