//! The outcome of a run. Totals cover the whole run, across restarts.

use indexmap::IndexMap;
use serde::Serialize;

use super::clients::Clients;
use super::hands_on::EntryReport;
use super::ledger::{Figure, Figures};
use super::runtime::Runtime;
use crate::domain::Kind;
use crate::engine::{MemberView, Unfinished};
use crate::rule::Rule;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub time_ms: u64,
    pub failed_deployments: Vec<FailureReport>,
    pub destinations: IndexMap<String, DestinationReport>,
    pub producers: IndexMap<String, ProducerReport>,
    /// Message-driven beans too.
    pub consumers: IndexMap<String, ConsumerReport>,
    pub errors: Vec<ErrorReport>,
    /// Each hands-on client's last calls.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub transcripts: IndexMap<String, Vec<EntryReport>>,
    /// The ledger's figures, by their camelCase names.
    pub ledger: IndexMap<&'static str, u64>,
    pub latency: LatencyReport,
    /// The log's first lines, each as `<time> <severity> <source> <code> text`.
    pub log: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct LatencyReport {
    pub unfinished: Unfinished,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DestinationReport {
    pub received: u64,
    pub current: u64,
    pub pending: u64,
    pub consumers: u64,
    pub running: bool,
    pub server: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProducerReport {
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
pub struct ConsumerReport {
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

/// A resource that is left out of the run (TGT-16).
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FailureReport {
    pub kind: &'static str,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    pub message: String,
    pub rule: Rule,
}

/// Equal errors are listed once, with their count.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ErrorReport {
    pub client: String,
    pub exception: String,
    pub message: String,
    pub rule: Rule,
    pub first_ms: u64,
    pub count: u64,
}

impl Report {
    pub(super) fn of(Runtime { engine, errors, .. }: &Runtime, clients: &Clients, unfinished: Unfinished) -> Self {
        let (figures, views) = (Figures::of(engine, clients), clients.views(engine, false));
        let topology = engine.topology();
        let destinations = topology.members.iter().map(|(id, member)| {
            let MemberView { running, statistics, .. } = engine.member_view(id);
            let report = DestinationReport {
                received: statistics.received_in_run,
                current: statistics.current.messages,
                pending: statistics.pending.messages,
                consumers: statistics.consumers,
                running,
                server: topology.servers[engine.jms_server_view(member.jms_server).host].name.to_string(),
            };
            (member.name.to_string(), report)
        });
        let (producers, consumers): (Vec<_>, Vec<_>) =
            views.iter().partition(|client| client.kind.family() == Kind::Producer);
        let log = engine.first_log_lines().iter().map(|(at_ms, line)| {
            let code = line.code.map(|code| format!("<{code}> ")).unwrap_or_default();
            format!("<{at_ms}> <{:?}> <{}> {code}{}", line.severity, line.source, line.text)
        });
        let failures = topology.failures.iter().map(|(key, failure)| FailureReport {
            kind: key.kind.key(),
            name: key.name.to_string(),
            module: key.module.as_deref().map(str::to_owned),
            message: failure.reason.clone(),
            rule: failure.rule,
        });
        Self {
            time_ms: engine.now_ms(),
            failed_deployments: failures.collect(),
            destinations: destinations.collect(),
            producers: producers.iter().map(|client| (client.name.to_string(), client.produced)).collect(),
            consumers: consumers.iter().map(|client| (client.name.to_string(), client.consumed)).collect(),
            errors: errors.all().to_vec(),
            transcripts: clients
                .hands_on()
                .map(|client| (client.name.to_string(), client.transcript.report()))
                .collect(),
            ledger: Figure::ALL.into_iter().map(|(figure, key)| (key, figures.count(figure))).collect(),
            latency: LatencyReport { unfinished },
            log: log.collect(),
        }
    }
}
