//! What outlives a power cut beside the records. These are stored formats, by name throughout.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

/// Each owner fills in its part, and recovers from it. What is missing takes its usual value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    pub(in crate::engine) last_message: u64,
    pub(in crate::engine) last_arrival: u64,
    pub(in crate::engine) last_serial: u64,
    pub(in crate::engine) servers: BTreeMap<Rc<str>, ServerFacts>,
    pub(in crate::engine) clusters_booted_ms: BTreeMap<Rc<str>, u64>,
    pub(in crate::engine) placements: BTreeMap<Rc<str>, PlacementFacts>,
    pub(in crate::engine) cut_links: Vec<Rc<str>>,
    pub(in crate::engine) received: BTreeMap<Rc<str>, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::engine) high: BTreeMap<Rc<str>, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::engine) earlier_policies: BTreeMap<Rc<str>, Vec<EarlierPolicy<Rc<str>>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ServerState {
    Running,
    Starting,
    Shutdown,
    Crashed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerFacts {
    pub state: ServerState,
    pub started_ms: Option<u64>,
    /// Set while it is slowed down (LOAD-9).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slowdown: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlacementState {
    Running,
    Crashed,
    Shutdown,
    /// It has not run since its cluster started.
    NotStarted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlacementFacts {
    pub host: Rc<str>,
    pub home: Rc<str>,
    #[serde(rename = "condition")]
    pub state: PlacementState,
}

/// What held for a member's arrivals up to a number (RED-9). `M` names a member.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EarlierPolicy<M> {
    pub through_arrival: u64,
    pub redelivery_limit: Option<u64>,
    pub error_member: Option<M>,
}

impl<M> EarlierPolicy<M> {
    pub fn renamed<N>(&self, rename: impl FnOnce(&M) -> Option<N>) -> EarlierPolicy<N> {
        let &Self { through_arrival, redelivery_limit, .. } = self;
        EarlierPolicy { through_arrival, redelivery_limit, error_member: self.error_member.as_ref().and_then(rename) }
    }
}
