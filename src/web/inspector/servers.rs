//! Live views of clusters, machines and servers, with the faults that they can have.

use std::rc::Rc;

use yew::prelude::*;

use super::monitor::{MonitorPanel, badge, block, fact, listed, meter};
use crate::widgets::{Button, Glyph, IconButton, Look, Menu, MenuItem, Tone};
use jms_sandbox_core::domain::{Kind, ResourceKey, ScopeId, ServerId};
use jms_sandbox_core::engine::{NetworkSide, ServerState};
use jms_sandbox_core::plural::duration;
use jms_sandbox_core::scenario::Command;
use jms_sandbox_web::numbers::bytes;

impl MonitorPanel<'_> {
    pub(super) fn cluster(&self, id: ScopeId) -> Html {
        let scope = &self.topology.scopes[id];
        let (name, has_database) = (|| scope.name.clone(), scope.leasing.is_some_and(|it| !it.is_consensus));
        html! {
            <>
                if let Some(leasing) = scope.leasing {
                    <dl class="facts">
                        {fact("A lease lasts", format!("{}, and {} of grace", duration(leasing.lease_ms as f64), duration(leasing.grace_ms as f64)))}
                        if let Some(leader) = self.engine.leader(id) { {fact("Leader", self.server_link(leader))} }
                    </dl>
                }
                {self.servers(&scope.servers)}
                <div class="row wrap">
                    {self.rolling_restart(id, "Rolling restart", None)}
                    {self.rolling_restart(id, "With draining", Some(true))}
                    if self.engine.is_partitioned(id) {
                        {self.action("Heal", Glyph::Reconnect, Command::Heal { server: name() })}
                    } else if has_database {
                        <Button label="Cut off the lease database" icon={Glyph::Cut} onclick={self.run([Command::partition(name())])} />
                    }
                </div>
            </>
        }
    }

    pub(super) fn servers(&self, servers: &[ServerId]) -> Html {
        let row = |&server: &ServerId| {
            let name = &self.topology.servers[server].name;
            html! {
                <div class="row">
                    <span class="grow clip">{self.server_link(server)}</span>
                    {self.server_badge(server)}
                    <span class="row-actions">
                        for (label, icon, command) in self.server_actions(server) {
                            <IconButton label={format!("{label} {name}")} {icon} onclick={self.run([command])} />
                        }
                    </span>
                </div>
            }
        };
        block("Servers", listed(servers, row))
    }

    fn rolling_restart(&self, id: ScopeId, label: &'static str, drain: Option<bool>) -> Html {
        let cluster = self.topology.scopes[id].name.clone();
        let command = Command::RollingRestart { cluster, down_ms: None, gap_ms: None, drain };
        let title =
            if drain.is_some() { "A rolling restart that drains each server first." } else { command.verb().help() };
        html! { <Button {label} icon={Glyph::Reconnect} {title} disabled={self.shown.is_restarting(id)} onclick={self.run([command])} /> }
    }

    /// For a server or a client, whose work now takes `slowdown` times as long.
    pub(super) fn speed_action(&self, server: Option<Rc<str>>, client: Option<Rc<str>>, slowdown: f64) -> Html {
        let (label, factor) = if slowdown == 1.0 { ("Slow down", None) } else { ("Speed up", Some(1.0)) };
        self.action(label, Glyph::Slow, Command::Slow { server, client, factor })
    }

    pub(super) fn server(&self, id: ServerId) -> Html {
        let (engine, topology) = (self.engine, self.topology);
        let (spec, machine) = (&topology.servers[id], &topology.machines[engine.machine_of(id)]);
        let scope = &topology.scopes[spec.scope];
        let hosted: Vec<_> = topology
            .jms_servers
            .ids()
            .iter()
            .copied()
            .filter(|&other| engine.jms_server_view(other).host == id)
            .collect();
        let clients = self.client_names(
            engine.attachments().iter().filter(|attached| attached.server == id).map(|attached| attached.app),
        );
        let (memory, is_alive) = (engine.memory_bytes(id), engine.server_state(id).is_alive());
        let stores = topology.stores.iter().map(|(id, _)| (id, engine.store_view(id)));
        let broken: Vec<_> = stores.filter(|(_, view)| view.host == id && view.needs_mending()).collect();
        html! {
            <>
                <dl class="facts">
                    {fact("State", self.server_badge(id))}
                    if engine.slowdown(id) != 1.0 { {fact("Work takes", format!("{} times as long", engine.slowdown(id)))} }
                    if scope.is_cluster { {fact("Cluster", self.resource_link(&ResourceKey::new(Kind::Cluster, &scope.name)))} }
                    if engine.leader(spec.scope) == Some(id) { {fact("Leases", "it is the leader")} }
                    if machine.is_named { {fact("Machine", self.resource_link(&ResourceKey::new(Kind::Machine, &machine.name)))} }
                    if let Some(heap) = spec.life_cycle.heap_bytes { {fact("Heap", html! { <>{meter(memory, heap)}{format!("{} of {}", bytes(memory), bytes(heap))}</> })} }
                    {fact("Connected clients", if clients.is_empty() { "none".to_owned() } else { clients })}
                </dl>
                <div class="row wrap">
                    for (store, _) in broken {
                        <Button label={format!("Mend {}", if store == spec.default_store { "its default store" } else { &topology.stores[store].name })}
                            icon={Glyph::Reconnect} onclick={self.run([Command::MendStore { store: topology.store_name(store).clone() }])} />
                    }
                    if engine.network_side(id) != NetworkSide::default() { {self.action("Heal", Glyph::Reconnect, Command::Heal { server: spec.name.clone() })} }
                    <>{for self.server_actions(id).into_iter().map(|(label, icon, command)| self.action(label, icon, command))}</>
                    if engine.is_up(id) { {self.speed_action(Some(spec.name.clone()), None, engine.slowdown(id))} }
                    if scope.is_cluster { {self.rolling_restart(spec.scope, "Rolling restart", None)} }
                    if is_alive { <Menu label="More faults" icon={Glyph::Warning} look={Look::Plain}>{self.more_faults(id)}</Menu> }
                </div>
                {block("JMS servers", listed(&hosted, |&hosted| self.jms_server_row(hosted)))}
            </>
        }
    }

    fn more_faults(&self, id: ServerId) -> Html {
        let (topology, spec) = (self.topology, &self.topology.servers[id]);
        let server = || spec.name.clone();
        let item = |label: &str, icon: Glyph, hint: &'static str, command: Command| {
            html! { <MenuItem label={label.to_owned()} {icon} {hint} onclick={self.run([command])} /> }
        };
        let life = &spec.life_cycle;
        let machines = [&life.machine]
            .into_iter()
            .filter(|home| !life.candidate_machines.contains(home))
            .chain(&life.candidate_machines);
        let machines =
            machines.filter(|&&other| other != self.engine.machine_of(id)).map(|&other| &topology.machines[other]);
        let own = topology.used_stores().filter(|&(store, _)| self.engine.store_view(store).host == id).take(3);
        html! {
            <>
                {item("Drain", Glyph::Download, "Takes no sends, and shuts down once it is empty", Command::Drain { server: server(), within_ms: None })}
                {item("Force shutdown", Glyph::Power, "Does not wait for work in progress", Command::Shutdown { server: server(), force: Some(true) })}
                {item("Suspend", Glyph::Pause, "To ADMIN, where its beans stand still", Command::Suspend { server: server(), force: None })}
                if topology.scopes[spec.scope].servers.len() > 1 && self.engine.network_side(id).number == 0 {
                    {item("Partition", Glyph::Cut, "Cuts it off from the rest of its cluster", Command::partition(server()))}
                }
                {item("Lose its machine", Glyph::Bolt, "Not even Node Manager answers", Command::Crash { server: server(), machine: Some(true) })}
                for (store, it) in own {
                    {item(&format!("Fail {}", if store == spec.default_store { "its default store" } else { &it.name }), Kind::Store.into(),
                        "The server loses the disk or database", Command::FailStore { store: topology.store_name(store).clone() })}
                }
                for machine in machines.filter(|machine| machine.is_named) {
                    {item(&format!("Migrate to {}", machine.name), Glyph::Move, "Stops it, and starts it there", Command::MigrateServer { server: server(), to: machine.name.clone() })}
                }
            </>
        }
    }

    fn is_draining(&self, id: ServerId) -> bool {
        self.engine.server_health(id).stopping.is_some_and(|stopping| stopping.is_draining)
    }

    fn server_badge(&self, id: ServerId) -> Html {
        match self.engine.server_state(id) {
            _ if self.topology.servers[id].is_removed => badge("Removed", Tone::Neutral),
            _ if self.is_draining(id) => badge("Draining", Tone::Warn),
            ServerState::Running => badge("Running", Tone::Ok),
            ServerState::Starting => badge("Starting", Tone::Warn),
            ServerState::Suspending => badge("Suspending", Tone::Warn),
            ServerState::Admin => badge("Admin", Tone::Warn),
            ServerState::Failed => badge("Failed", Tone::Danger),
            ServerState::Shutdown => badge("Shut down", Tone::Neutral),
            ServerState::Crashed => badge("Crashed", Tone::Danger),
        }
    }

    fn server_actions(&self, id: ServerId) -> Vec<(&'static str, Glyph, Command)> {
        let server = || self.topology.servers[id].name.clone();
        let crash = ("Crash", Glyph::Bolt, Command::crash(server()));
        let shut_down = ("Shut down", Glyph::Power, Command::shutdown(server()));
        let resume = ("Resume", Glyph::Play, Command::ResumeServer { server: server() });
        let restart = ("Restart", Glyph::Play, Command::Start { server: server() });
        match self.engine.server_state(id) {
            _ if self.topology.servers[id].is_removed => Vec::new(),
            _ if self.is_draining(id) => vec![resume, crash],
            ServerState::Running | ServerState::Starting => vec![crash, shut_down],
            ServerState::Suspending => vec![resume, crash],
            ServerState::Admin if self.engine.server_health(id).failure.is_none() => vec![resume, shut_down],
            ServerState::Admin | ServerState::Failed => vec![restart, shut_down],
            ServerState::Shutdown | ServerState::Crashed => vec![("Start", Glyph::Play, restart.2)],
        }
    }
}
