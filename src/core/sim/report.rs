//! The outcome of a run. Totals cover the whole run, across restarts.

use indexmap::IndexMap;
use serde::Serialize;

use super::client::{BridgeReport, Client, ClientView, SpringCounts};
use super::clients::Clients;
use super::hands_on::EntryReport;
use super::host_report::{JmsServerReport, ServerReport, StoreReport};
use super::ledger::{Figure, Figures};
use super::mishaps::MishapCounts;
use super::runtime::Runtime;
use crate::domain::Kind;
use crate::engine::{Distribution, Latency, MemberView, Unfinished};
use crate::rule::Rule;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub time_ms: u64,
    pub failed_deployments: Vec<FailureReport>,
    pub servers: IndexMap<String, ServerReport>,
    /// SAF agents too.
    pub jms_servers: IndexMap<String, JmsServerReport>,
    /// Those that a service uses. A default store goes by its server's name.
    pub stores: IndexMap<String, StoreReport>,
    pub destinations: IndexMap<String, DestinationReport>,
    pub producers: IndexMap<String, ProducerReport>,
    /// Message-driven beans too.
    pub consumers: IndexMap<String, ConsumerReport>,
    /// The producers and consumers that use Spring.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub spring_clients: IndexMap<String, SpringCounts>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub bridges: IndexMap<String, BridgeReport>,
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
#[serde(rename_all = "camelCase")]
pub struct LatencyReport {
    /// From a send until work on the message first starts (LAT-1).
    pub wait_ms: Distribution,
    /// From a send until the acknowledgement.
    pub end_to_end_ms: Distribution,
    pub unfinished: Unfinished,
}

/// The same for one consumer or one destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PartLatency {
    pub wait_ms: Distribution,
    pub end_to_end_ms: Distribution,
}

impl From<Latency> for PartLatency {
    fn from(latency: Latency) -> Self {
        Self { wait_ms: latency.wait.distribution(), end_to_end_ms: latency.end_to_end.distribution() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DestinationReport {
    pub received: u64,
    pub current: u64,
    pub pending: u64,
    pub consumers: u64,
    pub running: bool,
    pub server: String,
    /// The most messages that it ever held, current and pending (LAT-4).
    pub high: u64,
    pub latency: PartLatency,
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
    /// Sends that have fallen due and wait in it (LOAD-5).
    pub queued: u64,
    /// How far it is behind its pace. Of several instances, the one that is furthest.
    pub behind_ms: u64,
}

impl ProducerReport {
    pub(super) fn add(&mut self, instance: Self) {
        self.sent += instance.sent;
        self.failed += instance.failed;
        self.replies += instance.replies;
        self.body_bytes += instance.body_bytes;
        self.wire_bytes += instance.wire_bytes;
        self.queued += instance.queued;
        self.behind_ms = self.behind_ms.max(instance.behind_ms);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ConsumerReport {
    pub delivered: u64,
    pub acknowledged: u64,
    pub redelivered: u64,
    /// Deliveries whose processing failed.
    pub failed: u64,
    /// Messages that `receive` had acknowledged, and whose work then failed or was cut short.
    pub dropped: u64,
    /// Messages that came for the first time after a later one of their unit-of-order.
    pub out_of_order: u64,
    /// Replies and forwards.
    pub sent: u64,
    /// The most messages in progress at once.
    pub most_at_once: u64,
    /// How often a bean, or one of its pools, was suspended (SUSP-4).
    pub suspend_count: u64,
    /// Its share of time at work while connected, from 0 to 1, over all its instances or threads (LAT-3).
    pub utilization: f64,
    pub latency: PartLatency,
}

/// The counts of a `ConsumerReport`, which outlast a reload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConsumerCounts {
    pub delivered: u64,
    pub acknowledged: u64,
    pub redelivered: u64,
    pub failed: u64,
    pub sent: u64,
    pub most_at_once: u64,
    pub suspend_count: u64,
}

impl ConsumerCounts {
    pub(super) fn add(&mut self, instance: Self) {
        self.delivered += instance.delivered;
        self.acknowledged += instance.acknowledged;
        self.redelivered += instance.redelivered;
        self.failed += instance.failed;
        self.sent += instance.sent;
        self.suspend_count += instance.suspend_count;
        // Each notes the most of all instances together.
        self.most_at_once = self.most_at_once.max(instance.most_at_once);
    }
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
    pub(super) fn of(
        Runtime { engine, errors, workloads, mishaps, .. }: &Runtime,
        clients: &Clients,
        unfinished: Unfinished,
    ) -> Self {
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
                high: statistics.high_in_run,
                latency: engine.latencies().of_member(id).into(),
            };
            (member.name.to_string(), report)
        });
        let (producers, consumers): (Vec<_>, Vec<_>) = views
            .iter()
            .filter(|client| client.kind.is_client())
            .partition(|client| client.kind.family() == Kind::Producer);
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
        let consumer = |client: &ClientView| {
            let ConsumerCounts { delivered, acknowledged, redelivered, failed, sent, most_at_once, suspend_count } =
                client.consumed;
            let utilization = workloads.usage(client.app, engine.now_ms()).utilization().unwrap_or(0.0);
            let latency = engine.latencies().of_app(client.app).into();
            let MishapCounts { dropped, out_of_order } = mishaps.of(client.app);
            ConsumerReport {
                delivered,
                acknowledged,
                redelivered,
                failed,
                dropped,
                out_of_order,
                sent,
                most_at_once,
                suspend_count,
                utilization,
                latency,
            }
        };
        let bridge = |client: &Client| Some((client.name().to_string(), client.bridge(engine)?.report()));
        let PartLatency { wait_ms, end_to_end_ms } = engine.latencies().total().into();
        Self {
            time_ms: engine.now_ms(),
            failed_deployments: failures.collect(),
            servers: ServerReport::all(engine),
            jms_servers: JmsServerReport::all(engine),
            stores: StoreReport::all(engine),
            destinations: destinations.collect(),
            producers: producers.iter().map(|client| (client.name.to_string(), client.produced)).collect(),
            consumers: consumers.iter().map(|client| (client.name.to_string(), consumer(client))).collect(),
            spring_clients: clients
                .simulated()
                .filter_map(|client| Some((client.name().to_string(), client.spring_view()?.counts)))
                .collect(),
            bridges: clients.simulated().filter_map(bridge).collect(),
            errors: errors.all().to_vec(),
            transcripts: clients
                .hands_on()
                .map(|client| (client.name.to_string(), client.transcript.report()))
                .collect(),
            ledger: Figure::ALL.into_iter().map(|(figure, key)| (key, figures.count(figure))).collect(),
            latency: LatencyReport { wait_ms, end_to_end_ms, unfinished },
            log: log.collect(),
        }
    }
}
