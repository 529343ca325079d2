//! The report's part on servers, JMS servers and stores, as they are at the end of the run.

use indexmap::IndexMap;
use serde::Serialize;

use crate::engine::Engine;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerReport {
    /// running, starting, suspending, admin, failed, shutdown or crashed.
    pub state: &'static str,
    /// Empty unless it is on one with a name.
    pub machine: String,
    /// What its messages take of its heap (PAGE-4).
    pub memory_bytes: u64,
}

/// The paging counters have WebLogic's names. Totals count from the JMS server's last start (PAGE-7).
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JmsServerReport {
    pub running: bool,
    pub server: String,
    pub messages_pageable_current_count: u64,
    pub messages_paged_out_total_count: u64,
    pub messages_paged_in_total_count: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoreReport {
    /// open, reconnecting, restarting, failed or closed.
    pub state: &'static str,
    pub server: String,
    pub used_bytes: u64,
}

impl ServerReport {
    pub(super) fn all(engine: &Engine) -> IndexMap<String, Self> {
        let topology = engine.topology();
        let reports = topology.servers.iter().map(|(id, server)| {
            let machine = Some(&topology.machines[engine.machine_of(id)]).filter(|machine| machine.is_named);
            let report = Self {
                state: engine.server_state(id).name(),
                machine: machine.map(|machine| machine.name.to_string()).unwrap_or_default(),
                memory_bytes: engine.memory_bytes(id),
            };
            (server.name.to_string(), report)
        });
        reports.collect()
    }
}

impl JmsServerReport {
    pub(super) fn all(engine: &Engine) -> IndexMap<String, Self> {
        let topology = engine.topology();
        let reports = topology.jms_servers.iter().map(|(id, jms_server)| {
            let (view, paging) = (engine.jms_server_view(id), engine.paging_statistics(id));
            let report = Self {
                running: view.running,
                server: topology.servers[view.host].name.to_string(),
                messages_pageable_current_count: paging.pageable.messages,
                messages_paged_out_total_count: paging.paged_out.messages,
                messages_paged_in_total_count: paging.paged_in.messages,
            };
            (jms_server.name.to_string(), report)
        });
        reports.collect()
    }
}

impl StoreReport {
    pub(super) fn all(engine: &Engine) -> IndexMap<String, Self> {
        let topology = engine.topology();
        let reports = topology.used_stores().map(|(id, _)| {
            let view = engine.store_view(id);
            let server = topology.servers[view.host].name.to_string();
            (
                topology.store_name(id).to_string(),
                Self { state: view.state.name(), server, used_bytes: view.used_bytes },
            )
        });
        reports.collect()
    }
}
