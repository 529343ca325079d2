//! A messaging bridge: one instance for each place that runs it, which connects, forwards and connects again (BRG).

mod accounts;
mod ends;
mod forwarder;
mod view;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::accounts::Accounts;
use self::ends::Ends;
use self::forwarder::{Forwarder, Surroundings};
pub use self::view::{BridgeCounts, BridgeReport, BridgeState, BridgeView, Forwarding};
use super::state::ClientState;
use super::{Behaviour, ClientStatus, ClientType};
use crate::domain::catalog::foreign;
use crate::domain::{Bridge, BridgeSite, EndLookup, PlacementId, Resource, ServerId, Severity, Topology};
use crate::engine::{ConnectionId, Engine, Notice, Outcome};
use crate::jms::{JmsError, JmsResult};
use crate::plural::seconds;
use crate::sim::agenda::WorkTimer;
use crate::sim::moves::Moved;
use crate::sim::runtime::Runtime;

/// What is wrong with a bridge is found with the domain, of which it is a part.
pub(super) const TYPE: ClientType =
    ClientType { factory: &foreign::FACTORY_NAME, runs_in_servers: true, new: RunningBridge::boxed, check: |_| {} };

#[derive(Clone)]
enum Condition {
    Connected(Box<Forwarder>),
    /// `wait_ms` is how long it waits this time.
    Waiting {
        until_ms: u64,
        wait_ms: u64,
        error: JmsError,
    },
    Failed(JmsError),
}

#[derive(Clone)]
struct Instance {
    host: ServerId,
    condition: Condition,
}

#[derive(Clone, Default)]
struct RunningBridge {
    /// Those whose placement runs.
    instances: BTreeMap<PlacementId, Instance>,
    /// What they have connected with.
    lookups: Option<[EndLookup; 2]>,
    accounts: Accounts,
    /// As it last looked.
    status: Option<ClientStatus>,
}

fn spec_of(me: &ClientState, engine: &Engine) -> Option<Rc<Bridge>> {
    engine.topology().bridges.get(&me.name).cloned()
}

impl RunningBridge {
    fn boxed(_: &ClientState, _: &mut Runtime) -> Box<dyn Behaviour> {
        Box::<Self>::default()
    }

    fn stop(&mut self, engine: &mut Engine, stops: impl Fn(PlacementId, &Instance) -> bool) {
        let stopping: Vec<_> = self.instances.iter().filter(|&(&id, it)| stops(id, it)).map(|(&id, _)| id).collect();
        for instance in stopping.iter().filter_map(|id| self.instances.remove(id)) {
            if let Condition::Connected(forwarder) = instance.condition {
                forwarder.close(engine, &mut self.accounts);
            }
        }
    }

    /// Starts, stops and reconnects instances until they match the domain and the time.
    fn adjust(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        let (spec, now_ms) = (spec_of(me, &runtime.engine), runtime.engine.now_ms());
        let lookups = spec.as_ref().map(|spec| [spec.source.lookup.clone(), spec.target.lookup.clone()]);
        let is_changed = std::mem::replace(&mut self.lookups, lookups) != self.lookups;
        let sites = spec.iter().filter(|spec| spec.is_started).flat_map(|spec| &spec.sites);
        let hosts: BTreeMap<_, _> =
            sites.filter_map(|site| Some((site.placement, runtime.engine.running_host(site.placement)?))).collect();
        self.stop(&mut runtime.engine, |id, instance| is_changed || hosts.get(&id) != Some(&instance.host));
        for (spec, site) in spec.iter().flat_map(|spec| spec.sites.iter().map(move |site| (spec, site))) {
            let Some(&host) = hosts.get(&site.placement) else { continue };
            match self.instances.get(&site.placement).map(|instance| &instance.condition) {
                None => self.connect(me, runtime, spec, (site, host), None),
                Some(&Condition::Waiting { until_ms, wait_ms, .. }) if until_ms <= now_ms => {
                    self.connect(me, runtime, spec, (site, host), Some(wait_ms));
                }
                Some(Condition::Connected(_)) => self.run(site.placement, me, runtime, |it, _| it.check_source(now_ms)),
                Some(Condition::Waiting { .. } | Condition::Failed(_)) => {}
            }
        }
        self.plan(me, runtime);
    }

    /// `waited_ms` is the wait that led to this attempt.
    fn connect(
        &mut self,
        me: &mut ClientState,
        runtime: &mut Runtime,
        spec: &Bridge,
        (site, host): (&BridgeSite, ServerId),
        waited_ms: Option<u64>,
    ) {
        let condition = match Ends::connect(&mut runtime.engine, me, spec, (&site.name, host)) {
            Ok(ends) => {
                if let Some(bar) = &ends.degraded_by {
                    let text = format!("It runs as Duplicate-okay, not Exactly-once, because {bar}.");
                    runtime.engine.log(Severity::Warning, site.name.clone(), text);
                }
                if waited_ms.is_some() {
                    runtime.engine.log(Severity::Info, site.name.clone(), "It has both ends again.".to_owned());
                }
                me.last_error = None;
                let around = &mut Surroundings { me, runtime, spec, accounts: &mut self.accounts };
                Condition::Connected(Box::new(Forwarder::new(ends, around)))
            }
            Err(error) if error.is_lasting => {
                me.note(runtime, error.clone());
                Condition::Failed(error)
            }
            Err(error) => {
                let longer_ms = waited_ms.map(|ms| (ms + spec.reconnect_increase_ms).min(spec.reconnect_maximum_ms));
                wait(me, runtime, longer_ms.unwrap_or(spec.reconnect_minimum_ms), error)
            }
        };
        self.instances.insert(site.placement, Instance { host, condition });
    }

    /// Lets a connected instance act. If it loses an end, it closes the other and waits (BRG-8).
    fn run(
        &mut self,
        id: PlacementId,
        me: &mut ClientState,
        runtime: &mut Runtime,
        act: impl FnOnce(&mut Forwarder, &mut Surroundings) -> JmsResult<()>,
    ) {
        let (Some(spec), Some(instance)) = (spec_of(me, &runtime.engine), self.instances.get_mut(&id)) else { return };
        let Condition::Connected(forwarder) = &mut instance.condition else { return };
        let checked_ms = forwarder.check_ms();
        match act(forwarder, &mut Surroundings { me, runtime, spec: &spec, accounts: &mut self.accounts }) {
            Ok(()) if forwarder.check_ms() == checked_ms => return,
            Ok(()) => {}
            Err(error) => {
                let waiting = wait(me, runtime, spec.reconnect_minimum_ms, error);
                if let Condition::Connected(forwarder) = std::mem::replace(&mut instance.condition, waiting) {
                    forwarder.close(&mut runtime.engine, &mut self.accounts);
                }
                let name = spec.sites.iter().find(|site| site.placement == id).map_or(&me.name, |site| &site.name);
                let text = format!("It has lost an end, and tries again in {}.", seconds(spec.reconnect_minimum_ms));
                runtime.engine.log(Severity::Warning, name.clone(), text);
            }
        }
        self.plan(me, runtime);
    }

    /// Sets the one retry that it has for the first instance that needs it, and its status.
    fn plan(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        let due = self.instances.values().filter_map(|instance| match &instance.condition {
            Condition::Connected(forwarder) => forwarder.check_ms(),
            Condition::Waiting { until_ms, .. } => Some(*until_ms),
            Condition::Failed(_) => None,
        });
        match due.min() {
            Some(at_ms) => me.retry_in(runtime, at_ms.saturating_sub(runtime.engine.now_ms())),
            None => me.retry_ms = None,
        }
        self.status = self.bridge(me, &runtime.engine).map(|view| match view.state() {
            Some(BridgeState::Forwarding(_)) => ClientStatus::Running,
            Some(BridgeState::Reconnecting { .. }) => ClientStatus::Retrying,
            Some(BridgeState::Failed(_)) | None => ClientStatus::Failed,
            Some(BridgeState::Starting) => ClientStatus::Connecting,
            Some(BridgeState::Down | BridgeState::Stopped) => ClientStatus::Stopped,
        });
    }

    fn find(&self, is_it: impl Fn(&Forwarder) -> bool) -> Option<PlacementId> {
        let is_it = |instance: &Instance| matches!(&instance.condition, Condition::Connected(it) if is_it(it));
        self.instances.iter().find(|(_, instance)| is_it(instance)).map(|(&id, _)| id)
    }
}

fn wait(me: &mut ClientState, runtime: &mut Runtime, wait_ms: u64, error: JmsError) -> Condition {
    me.note(runtime, error.clone());
    Condition::Waiting { until_ms: runtime.engine.now_ms() + wait_ms, wait_ms, error }
}

impl Behaviour for RunningBridge {
    fn configure(&mut self, _me: &mut ClientState, _runtime: &mut Runtime) {
        self.accounts.is_in_ring = false;
    }

    fn open(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        self.adjust(me, runtime);
    }

    fn follow_moves(&mut self, me: &mut ClientState, runtime: &mut Runtime, moved: &Moved) {
        // An edit may be what it lacked.
        if matches!(moved, Moved::Everything) {
            self.stop(&mut runtime.engine, |_, instance| matches!(instance.condition, Condition::Failed(_)));
        }
        self.adjust(me, runtime);
    }

    fn follow_renames(&self, me: &ClientState, renamed: &Resource, before: &Topology, engine: &mut Engine) {
        let specs = before.bridges.get(&me.name).zip(engine.topology().bridges.get(&renamed.key.name));
        let sites = specs.into_iter().flat_map(|(old, new)| old.sites.iter().zip(&new.sites));
        let changes: Vec<_> =
            sites.map(|(old, new)| (ends::subscription(&old.name), ends::subscription(&new.name))).collect();
        engine.reidentify(me.app, &changes);
    }

    fn close(&mut self, _me: &mut ClientState, runtime: &mut Runtime, _orderly: bool) {
        self.stop(&mut runtime.engine, |_, _| true);
        self.status = None;
    }

    fn work(&mut self, me: &mut ClientState, runtime: &mut Runtime, timer: WorkTimer) {
        let (WorkTimer::Done(session) | WorkTimer::TransactionTimeout(session)) = timer else { return };
        if let Some(id) = self.find(|forwarder| forwarder.ends.source.session == session) {
            self.run(
                id,
                me,
                runtime,
                if timer == WorkTimer::Done(session) { Forwarder::wake } else { Forwarder::time_out },
            );
        }
    }

    fn hear(&mut self, me: &mut ClientState, runtime: &mut Runtime, notice: Notice) {
        if let Some(id) = self.find(|forwarder| forwarder.is_addressed_by(&notice)) {
            self.run(id, me, runtime, |forwarder, around| forwarder.hear(around, notice));
        } else if let Notice::Completed { ticket, result, .. } = notice
            && let Some(send) = self.accounts.abandoned.remove(&ticket)
        {
            let receipt = if let Ok(Outcome::Sent(receipt)) = &result { Some(receipt) } else { None };
            self.accounts.note_unconfirmed(me, runtime, send, receipt);
        }
    }

    fn status(&self, _me: &ClientState) -> ClientStatus {
        self.status.unwrap_or(ClientStatus::Connecting)
    }

    fn connection(&self) -> Option<ConnectionId> {
        self.instances.values().find_map(|instance| match &instance.condition {
            Condition::Connected(forwarder) => Some(forwarder.ends.source.connection),
            Condition::Waiting { .. } | Condition::Failed(_) => None,
        })
    }

    fn work_servers(&self) -> Vec<ServerId> {
        self.instances.values().map(|instance| instance.host).collect()
    }

    fn bridge(&self, me: &ClientState, engine: &Engine) -> Option<BridgeView> {
        let spec = engine.topology().bridges.get(&me.name);
        let state = |site: &BridgeSite| match self.instances.get(&site.placement).map(|it| (it.host, &it.condition)) {
            Some((host, Condition::Connected(forwarder))) => BridgeState::Forwarding(forwarder.view(host)),
            Some((_, Condition::Waiting { until_ms, error, .. })) => {
                BridgeState::Reconnecting { at_ms: *until_ms, error: error.clone() }
            }
            Some((_, Condition::Failed(error))) => BridgeState::Failed(error.clone()),
            None if spec.is_none_or(|spec| !spec.is_started) => BridgeState::Stopped,
            None if engine.running_host(site.placement).is_some() => BridgeState::Starting,
            None => BridgeState::Down,
        };
        let instances = spec.into_iter().flat_map(|spec| &spec.sites).map(|site| (site.name.clone(), state(site)));
        Some(BridgeView { instances: instances.collect(), counts: me.facts.bridged })
    }
}
