//! The shutdowns and starts that rolling restarts have yet to make (LOAD-10).

use std::collections::VecDeque;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::domain::{ScopeId, ServerId, Topology};
use crate::engine::Engine;
use crate::scenario::Command;
use crate::sort::OrderBy;

/// A server that is still stopping when it should start is looked at again after this time.
const POLL_MS: u64 = 1000;

/// `S` names a server. With its name, this is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RestartStep<S> {
    at_ms: u64,
    server: S,
    starts: bool,
    #[serde(default)]
    drains: bool,
    /// How far slow shutdowns have put it off.
    #[serde(default)]
    late_ms: u64,
}

impl<S> RestartStep<S> {
    fn of<T>(&self, server: T) -> RestartStep<T> {
        let &Self { at_ms, starts, drains, late_ms, .. } = self;
        RestartStep { at_ms, server, starts, drains, late_ms }
    }
}

/// In the order of time.
#[derive(Clone, Default)]
pub(super) struct RollingRestarts(Rc<VecDeque<RestartStep<ServerId>>>);

impl RollingRestarts {
    pub fn is_under_way(&self, topology: &Topology, cluster: ScopeId) -> bool {
        self.0.iter().any(|step| topology.servers[step.server].scope == cluster)
    }

    /// The gap begins when a server runs again, so that no two are ever down together.
    pub fn plan(
        &mut self,
        topology: &Topology,
        cluster: ScopeId,
        mut at_ms: u64,
        (down_ms, gap_ms): (u64, u64),
        drains: bool,
    ) {
        let steps = Rc::make_mut(&mut self.0);
        for &server in topology.scopes[cluster].servers.iter().filter(|&&id| !topology.servers[id].is_removed) {
            steps.push_back(RestartStep { at_ms, server, starts: false, drains, late_ms: 0 });
            steps.push_back(RestartStep { at_ms: at_ms + down_ms, server, starts: true, drains, late_ms: 0 });
            at_ms += down_ms + topology.servers[server].boot_ms + gap_ms;
        }
        steps.make_contiguous().order_by_key(|step| step.at_ms);
    }

    #[inline]
    pub fn next_ms(&self) -> Option<u64> {
        self.0.front().map(|step| step.at_ms)
    }

    /// As planned, so that a shutdown that never ends does not put the end of a run off for ever.
    pub fn last_ms(&self) -> Option<u64> {
        self.0.back().map(|step| step.at_ms - step.late_ms)
    }

    pub fn take_due(&mut self, engine: &Engine) -> Option<Command> {
        let (topology, steps) = (engine.topology(), Rc::make_mut(&mut self.0));
        let &RestartStep { server, starts, drains, .. } = steps.front().filter(|step| step.at_ms <= engine.now_ms())?;
        if starts && engine.server_health(server).stopping.is_some() {
            let scope = topology.servers[server].scope;
            for step in steps.iter_mut().filter(|step| topology.servers[step.server].scope == scope) {
                (step.at_ms, step.late_ms) = (step.at_ms + POLL_MS, step.late_ms + POLL_MS);
            }
            steps.make_contiguous().order_by_key(|step| step.at_ms);
            return None;
        }
        steps.pop_front();
        let server = topology.servers[server].name.clone();
        Some(match (starts, drains) {
            (true, _) => Command::Start { server },
            (false, true) => Command::Drain { server, within_ms: None },
            (false, false) => Command::shutdown(server),
        })
    }

    pub fn save(&self, topology: &Topology) -> Vec<RestartStep<Rc<str>>> {
        self.0.iter().map(|step| step.of(topology.servers[step.server].name.clone())).collect()
    }

    pub fn recover(topology: &Topology, saved: &[RestartStep<Rc<str>>]) -> Self {
        Self(Rc::new(saved.iter().filter_map(|step| Some(step.of(topology.servers.find(&step.server)?))).collect()))
    }
}
