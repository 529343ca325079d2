//! The outcome of a run. Totals cover the whole run, across restarts.

use indexmap::IndexMap;
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Report {
    pub time_ms: u64,
    pub destinations: IndexMap<String, DestinationReport>,
    pub producers: IndexMap<String, ProducerReport>,
    /// Message-driven beans too.
    pub consumers: IndexMap<String, ConsumerReport>,
    pub errors: Vec<ErrorReport>,
    /// The ledger's figures, by their camelCase names.
    pub ledger: IndexMap<&'static str, u64>,
    /// The log's first lines, each as `<time> <severity> <source> <code> text`.
    pub log: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct DestinationReport {
    pub received: u64,
    pub current: u64,
    pub pending: u64,
    pub consumers: u64,
    pub running: bool,
    pub server: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ProducerReport {
    pub sent: u64,
    pub failed: u64,
    /// Taken from its temporary queue.
    pub replies: u64,
    /// The bodies of the messages sent, before and after compression.
    pub body_bytes: u64,
    pub wire_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ConsumerReport {
    pub delivered: u64,
    pub acknowledged: u64,
    pub redelivered: u64,
    /// Deliveries whose processing failed.
    pub failed: u64,
    /// Replies and forwards.
    pub sent: u64,
    /// The most messages in progress at once.
    pub most_at_once: u64,
}

/// Equal errors are listed once, with their count.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ErrorReport {
    pub client: String,
    pub exception: String,
    pub message: String,
    pub rule: &'static str,
    pub first_ms: u64,
    pub count: u64,
}
