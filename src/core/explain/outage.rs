//! Why a server, a store or a bean is out of service, and what it waits for.

use super::{Answer, Reason, Setting, messages};
use crate::domain::catalog::{client, environment as env, failure as attr};
use crate::domain::{Attribute, JmsServerId, Kind, Mobility, ResourceKey, ServerId, StoreId, StoreSite};
use crate::engine::{
    AppId, Fence, HoldUp, Lease, NetworkSide, PlannedStart, Restart, ServerFailure, ServerState, StopGoal, Stopping,
    StoreFault, StoreState, StoreView,
};
use crate::plural::{counted, duration, listed};
use crate::rule::Rule;
use crate::sim::{Simulation, SuspendedBy};

/// Such as "in 40 s". Whole seconds, so that the words hold still for a while.
fn in_time(run: &Simulation, at_ms: u64) -> String {
    match at_ms.saturating_sub(run.now_ms()) {
        0 => "now".to_owned(),
        wait_ms => format!("in {}", duration(wait_ms.next_multiple_of(1000) as f64)),
    }
}

fn of_server(run: &Simulation, id: ServerId, attribute: &'static Attribute) -> Setting {
    Setting::on(Some(&run.engine().topology().servers[id].resource), attribute)
}

fn of_cluster(run: &Simulation, server: ServerId, attribute: &'static Attribute) -> Setting {
    let topology = run.engine().topology();
    Setting::on(
        Some(&ResourceKey::new(Kind::Cluster, &topology.scopes[topology.servers[server].scope].name)),
        attribute,
    )
}

/// None while nothing is wrong with it.
pub fn why_server(run: &Simulation, id: ServerId) -> Option<Answer> {
    let (engine, health) = (run.engine(), run.engine().server_health(id));
    let state = engine.server_state(id);
    let mut reasons = Vec::from_iter(health.stopping.map(|stopping| stopping_for(run, id, stopping)));
    reasons.extend(health.failure.map(|failure| cause_of_failure(run, id, failure)));
    if state == ServerState::Admin {
        let text = "In ADMIN its beans are suspended, and load balancing passes its members over. JMS still answers.";
        reasons.push(Reason::new(text, Rule::STOP_6));
    }
    reasons.extend(separation(run, id));
    if let (Lease::Ending(at_ms), true) = (health.lease, state.is_alive()) {
        let text =
            format!("It cannot renew its lease, which ends {}. Then it stops whatever needs one.", in_time(run, at_ms));
        reasons.push(Reason::new(text, Rule::LEASE_4).by(of_cluster(run, id, &attr::PERIODS_UNTIL_FENCING)));
    }
    if engine.has_lost_machine(id) {
        reasons.push(Reason::new("Its machine is lost, so no Node Manager answers for it.", Rule::WSM_2));
    }
    if state == ServerState::Crashed {
        reasons.push(restart(run, id, health.restart));
    }
    let services = engine.topology().jms_servers.ids().iter().filter(|&&it| engine.jms_server_view(it).host == id);
    reasons.extend(services.flat_map(|&service| outlook(run, service)));
    let question = match state {
        ServerState::Failed => "Why has it failed?",
        ServerState::Crashed | ServerState::Shutdown | ServerState::Starting => "What happens next?",
        ServerState::Running | ServerState::Suspending | ServerState::Admin => "What is it waiting for?",
    };
    (!reasons.is_empty()).then(|| Answer::new(question, true, reasons))
}

fn stopping_for(run: &Simulation, id: ServerId, Stopping { is_draining, goal, until_ms }: Stopping) -> Reason {
    let engine = run.engine();
    let then = match goal {
        StopGoal::Admin => "goes to ADMIN",
        StopGoal::Shutdown => "shuts down",
        StopGoal::Restart => "restarts",
    };
    let limit = until_ms
        .map_or("It has no time limit.".to_owned(), |at_ms| format!("It stops waiting {}.", in_time(run, at_ms)));
    if is_draining {
        let text = format!(
            "It drains, and {then} once it is empty. It still holds {}. {limit}",
            messages(engine.messages_on(id))
        );
        return Reason::new(text, Rule::STOP_7);
    }
    let clients =
        engine.awaited_by(id).into_iter().take(5).map(|app| run.client_name(app).to_string()).collect::<Vec<_>>();
    let work = if clients.is_empty() { "its work".to_owned() } else { format!("the work of {}", listed(clients)) };
    Reason::new(format!("It takes nothing new, and {then} once {work} has ended. {limit}"), Rule::STOP_2).by(of_server(
        run,
        id,
        &attr::GRACEFUL_TIMEOUT,
    ))
}

fn cause_of_failure(run: &Simulation, id: ServerId, failure: ServerFailure) -> Reason {
    let is_consensus = run.engine().topology().leasing_of(id).is_some_and(|leasing| leasing.is_consensus);
    match failure {
        ServerFailure::Store => Reason::new(
            "A store on it could neither restart nor migrate. Mend the store, then restart the server.",
            Rule::STO_9,
        )
        .by(of_server(run, id, &attr::FAILURE_ACTION)),
        ServerFailure::Lease if is_consensus => {
            let text = "It lost its lease, because it was with neither a majority of the servers nor, in an even split, the leader.";
            Reason::new(text, Rule::LEASE_6).by(of_cluster(run, id, &env::MIGRATION_BASIS))
        }
        ServerFailure::Lease => {
            Reason::new("It lost its lease, because it could not reach the lease database.", Rule::LEASE_4)
        }
        ServerFailure::Memory => {
            let text =
                "Its messages outgrew its heap. Paging frees only bodies; a quota would have refused sends in time.";
            Reason::new(text, Rule::PAGE_5).by(of_server(run, id, &attr::HEAP))
        }
    }
}

fn separation(run: &Simulation, id: ServerId) -> Option<Reason> {
    let (engine, topology) = (run.engine(), run.engine().topology());
    let (scope, own) = (&topology.scopes[topology.servers[id].scope], engine.network_side(id));
    let is_beyond = |side: &NetworkSide| side.number != own.number;
    let beyond: Vec<_> = scope.servers.iter().map(|&other| engine.network_side(other)).filter(is_beyond).collect();
    let dropped_ms = beyond.iter().map(|side| side.since_ms.max(own.since_ms)).max()? + scope.peer_timeout_ms;
    let sends = match dropped_ms > run.now_ms() {
        true => format!("Sends that it balances there fail, until it drops those members {}", in_time(run, dropped_ms)),
        false => "It has dropped their members from load balancing".to_owned(),
    };
    let text = format!("A partition cuts it off from {}. {sends}.", counted(beyond.len() as u64, "server"));
    Some(Reason::new(text, Rule::LEASE_9).by(of_cluster(run, id, &attr::IDLE_PERIODS)))
}

fn restart(run: &Simulation, id: ServerId, restart: Option<Restart>) -> Reason {
    let life = &run.engine().topology().servers[id].life_cycle;
    match restart {
        Some(Restart::NodeManager { at_ms }) => Reason::new(
            format!("Node Manager restarts it {}.", in_time(run, at_ms)),
            Rule::WSM_4,
        )
        .by(of_server(run, id, &attr::RESTART_DELAY)),
        Some(Restart::ClusterMaster { at_ms: Some(at_ms), rounds: 0 }) => {
            let text = format!(
                "The cluster master waits out its lease, and looks for a machine to start it on {}.",
                in_time(run, at_ms)
            );
            Reason::new(text, Rule::WSM_2).by(of_cluster(run, id, &attr::PERIODS_UNTIL_FENCING))
        }
        Some(Restart::ClusterMaster { at_ms: Some(at_ms), .. }) => Reason::new(
            format!("No machine could start it. The cluster master tries again {}.", in_time(run, at_ms)),
            Rule::WSM_3,
        )
        .by(of_cluster(run, id, &attr::CLUSTER_MACHINES)),
        Some(Restart::ClusterMaster { at_ms: None, .. }) => {
            Reason::new("No server holds a lease, so there is no cluster master to restart it.", Rule::WSM_2)
        }
        None if life.migrates_whole => {
            Reason::new("The cluster master has found no machine for it, and has given up.", Rule::WSM_3)
                .by(of_cluster(run, id, &attr::AUTO_MIGRATION_ATTEMPTS))
        }
        None if life.auto_restart.is_some() && !run.engine().has_lost_machine(id) => Reason::new(
            "Node Manager has restarted it as often as it may, so it stays down until it is started.",
            Rule::WSM_4,
        )
        .by(of_server(run, id, &attr::RESTART_MAX)),
        None => {
            let setting = if life.auto_restart.is_some() { &attr::AUTO_MIGRATION } else { &attr::NODE_MANAGER };
            Reason::new("Nothing restarts it, so it stays down until it is started.", Rule::WSM_4)
                .by(of_server(run, id, setting))
        }
    }
}

/// None while all these JMS servers run.
pub fn why_stopped(run: &Simulation, ids: &[JmsServerId]) -> Option<Answer> {
    let reasons: Vec<_> = ids.iter().flat_map(|&id| outlook(run, id)).collect();
    (!reasons.is_empty()).then(|| Answer::new("What is it waiting for?", true, reasons))
}

/// What a JMS server that is not running waits for. Empty while it runs.
pub(super) fn outlook(run: &Simulation, id: JmsServerId) -> Vec<Reason> {
    let (engine, topology) = (run.engine(), run.engine().topology());
    let (spec, view) = (&topology.jms_servers[id], engine.jms_server_view(id));
    if view.running || spec.has_failed {
        return Vec::new();
    }
    let (name, host) = (&spec.name, &topology.servers[view.host].name);
    let store = spec.store_instance.map(|store| &topology.stores[store].resource);
    let mut reasons = spec.store_instance.map(|store| store_trouble(run, store)).unwrap_or_default();
    let placement = &topology.placements[spec.placement];
    let target = ResourceKey::new(Kind::MigratableTarget, &placement.name);
    match engine.planned_start(id) {
        Some(PlannedStart { at_ms, on, hold_up }) => {
            let start = format!("{name} starts on {} {}", topology.servers[on].name, in_time(run, at_ms));
            reasons.push(match (hold_up, engine.server_health(view.host).fence) {
                (HoldUp::Lease, Some(fence)) => lease_wait(run, view.host, fence, &start),
                (HoldUp::Round, _) => {
                    Reason::new(format!("It has failed on every candidate. {start}, in a new round."), Rule::STO_8)
                        .by(Setting::on(Some(&target), &attr::MIGRATION_SLEEP))
                }
                (HoldUp::Boot | HoldUp::Lease, _) => Reason::new(
                    format!("{start}, once that server and its cluster have been up for long enough."),
                    Rule::HA_9,
                )
                .by(Setting::on(store, &env::INITIAL_BOOT_DELAY)),
            });
        }
        None if !reasons.is_empty() => {}
        None => reasons.push(match &placement.mobility {
            Mobility::Fixed => Reason::new(format!("{name} is targeted to {host}, and waits for it."), Rule::HA_1)
                .by(Setting::on(Some(&spec.resource), &env::TARGET)),
            Mobility::Migratable(_) => Reason::new(
                format!("{name} waits for {host}: its policy moves it to no server that could take it."),
                Rule::HA_4,
            )
            .by(Setting::on(Some(&target), &env::TARGET_MIGRATION_POLICY)),
            Mobility::ClusterTargeted(_) => Reason::new(
                format!("{name} waits for {host}: its policy moves it to no server that could take it."),
                Rule::HA_7,
            )
            .by(Setting::on(store, &env::STORE_MIGRATION_POLICY)),
        }),
    }
    reasons
}

fn lease_wait(run: &Simulation, host: ServerId, fence: Fence, start: &str) -> Reason {
    let (name, setting) = (&run.engine().topology().servers[host].name, |it| of_cluster(run, host, it));
    match fence.lease_ends_ms {
        None => Reason::new(format!("{start}, when the next health check finds {name} dead."), Rule::LEASE_3)
            .by(setting(&attr::HEALTH_CHECK_INTERVAL)),
        Some(ends_ms) if ends_ms > run.now_ms() => {
            let text = format!(
                "The others cannot tell whether {name} is dead or only silent. Its lease ends {}. After a grace period, {start}.",
                in_time(run, ends_ms)
            );
            Reason::new(text, Rule::LEASE_3)
                .by(setting(&attr::HEALTH_CHECK_INTERVAL))
                .by(setting(&attr::PERIODS_UNTIL_FENCING))
                .by(setting(&attr::DEATH_DETECTOR))
        }
        Some(_) => {
            Reason::new(format!("The lease of {name} has ended. After the grace period, {start}."), Rule::LEASE_3)
                .by(setting(&attr::FENCING_GRACE))
        }
    }
}

/// None while nothing is wrong with any of these instances.
pub fn why_stores(run: &Simulation, stores: &[StoreId]) -> Option<Answer> {
    let reasons: Vec<_> = stores.iter().flat_map(|&id| store_trouble(run, id)).collect();
    (!reasons.is_empty()).then(|| Answer::new("What is wrong with it?", true, reasons))
}

pub(super) fn store_trouble(run: &Simulation, id: StoreId) -> Vec<Reason> {
    let (topology, view) = (run.engine().topology(), run.engine().store_view(id));
    let (spec, host) = (&topology.stores[id], &topology.servers[view.host].name);
    let (name, target) = match spec.site {
        StoreSite::DefaultOf(_) => (format!("the default store of {host}"), None),
        StoreSite::Placed(placement) => {
            let placement =
                Some(&topology.placements[placement]).filter(|it| matches!(it.mobility, Mobility::Migratable(_)));
            (spec.name.to_string(), placement.map(|it| ResourceKey::new(Kind::MigratableTarget, &it.name)))
        }
    };
    let own = |attribute| Setting::on(Some(&spec.resource), attribute);
    let restarting = |attribute| Setting::on(target.as_ref().or(Some(&spec.resource)), attribute);
    let next = match view.state {
        StoreState::Open | StoreState::Closed | StoreState::Failing => None,
        StoreState::Reconnecting { until_ms, .. } => {
            let text =
                format!("Writes wait while {name} reconnects. It fails {} unless it succeeds.", in_time(run, until_ms));
            Some(Reason::new(text, Rule::STO_4).by(own(&attr::RECONNECT_PERIOD)))
        }
        StoreState::Restarting { at_ms } => {
            let of_all = spec.restarts.most.map(|most| format!(" of {most}")).unwrap_or_default();
            let text = format!("Restart {}{of_all} of {name} comes {}.", view.attempts + 1, in_time(run, at_ms));
            Some(
                Reason::new(text, Rule::STO_5)
                    .by(restarting(&attr::SECONDS_BETWEEN_RESTARTS))
                    .by(restarting(&attr::RESTART_ATTEMPTS)),
            )
        }
        StoreState::Failed => {
            let switch = if target.is_some() { &attr::RESTART_ON_FAILURE } else { &attr::RESTART_IN_PLACE };
            let text = format!("Nothing restarts {name} any more. It opens again only when {host} is restarted.");
            Some(Reason::new(text, Rule::STO_9).by((spec.resource.kind == Kind::Store).then(|| restarting(switch))))
        }
    };
    store_cause(run, id, view, &name).into_iter().chain(next).collect()
}

fn store_cause(run: &Simulation, id: StoreId, view: StoreView, name: &str) -> Option<Reason> {
    let topology = run.engine().topology();
    let (spec, host) = (&topology.stores[id], &topology.servers[view.host].name);
    let medium = if spec.reconnect.is_some() { "database" } else { "disk" };
    let capacity = if spec.resource.kind == Kind::Store { &attr::CAPACITY } else { &attr::DEFAULT_STORE_CAPACITY };
    Some(match view.fault {
        Some(StoreFault::Broken) => Reason::new(format!("{host} has lost the {medium} of {name}."), Rule::STO_3),
        Some(StoreFault::Full) => {
            let held = counted(view.used_bytes, "byte");
            let text = format!(
                "The {medium} of {name} is full, at {held}. Restarting or moving it does not make room; a quota prevents this."
            );
            Reason::new(text, Rule::STO_2).by((!view.is_filled).then(|| Setting::on(Some(&spec.resource), capacity)))
        }
        Some(StoreFault::Locked { until_ms }) => {
            let text = format!(
                "The files of {name} are still locked for a server that crashed. The lock ends {}.",
                in_time(run, until_ms)
            );
            Reason::new(text, Rule::STO_10).by(Setting::on(Some(&spec.resource), &attr::LOCK_HOLD))
        }
        None if view.is_filled => Reason::new(
            format!("The {medium} of {name} has no free space. The first write that needs more fails it."),
            Rule::STO_2,
        ),
        None => return None,
    })
}

/// Why some pools of a bean get nothing.
pub(super) fn suspension(run: &Simulation, app: AppId) -> Vec<Reason> {
    let Some(suspension) = run.suspension(app) else { return Vec::new() };
    let name = run.client_name(app);
    let subject = if suspension.pools == 1 { name.to_string() } else { format!("A pool of {name}") };
    let reason = |cause| match cause {
        SuspendedBy::Failures { until_ms } => {
            let text = format!(
                "{subject} has failed again and again, and is suspended. It tries again {}, and its member still attracts sends.",
                in_time(run, until_ms)
            );
            Reason::new(text, Rule::SUSP_3)
                .by(Setting::of_client(run, app, &client::SUSPEND_AFTER))
                .by(Setting::of_client(run, app, &client::MAX_SUSPEND))
        }
        SuspendedBy::Hand => Reason::new(
            format!("{name} was suspended by hand, until it is resumed or its server restarts."),
            Rule::SUSP_4,
        ),
        SuspendedBy::Server(server) => Reason::new(
            format!("{subject} is suspended with its server {}.", run.engine().topology().servers[server].name),
            Rule::STOP_6,
        ),
    };
    suspension.causes.into_iter().map(reason).collect()
}
