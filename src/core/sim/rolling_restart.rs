//! The shutdowns and starts that rolling restarts have yet to make (LOAD-10).

use std::collections::VecDeque;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::domain::{ScopeId, ServerId, Topology};
use crate::scenario::Command;
use crate::sort::OrderBy;

/// `S` names a server. With its name, this is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RestartStep<S> {
    at_ms: u64,
    server: S,
    starts: bool,
}

/// In the order of time.
#[derive(Clone, Default)]
pub(super) struct RollingRestarts(Rc<VecDeque<RestartStep<ServerId>>>);

impl RollingRestarts {
    pub fn is_under_way(&self, topology: &Topology, cluster: ScopeId) -> bool {
        self.0.iter().any(|step| topology.servers[step.server].scope == cluster)
    }

    /// The gap begins when a server runs again, so that no two are ever down together.
    pub fn plan(&mut self, topology: &Topology, cluster: ScopeId, mut at_ms: u64, down_ms: u64, gap_ms: u64) {
        let steps = Rc::make_mut(&mut self.0);
        for &server in topology.scopes[cluster].servers.iter().filter(|&&id| !topology.servers[id].is_removed) {
            steps.push_back(RestartStep { at_ms, server, starts: false });
            steps.push_back(RestartStep { at_ms: at_ms + down_ms, server, starts: true });
            at_ms += down_ms + topology.servers[server].boot_ms + gap_ms;
        }
        steps.make_contiguous().order_by_key(|step| step.at_ms);
    }

    #[inline]
    pub fn next_ms(&self) -> Option<u64> {
        self.0.front().map(|step| step.at_ms)
    }

    pub fn last_ms(&self) -> Option<u64> {
        self.0.back().map(|step| step.at_ms)
    }

    pub fn take_due(&mut self, topology: &Topology, now_ms: u64) -> Option<Command> {
        self.next_ms().filter(|&at_ms| at_ms <= now_ms)?;
        let RestartStep { server, starts, .. } = Rc::make_mut(&mut self.0).pop_front()?;
        let server = topology.servers[server].name.clone();
        Some(if starts { Command::Start { server } } else { Command::Shutdown { server } })
    }

    pub fn save(&self, topology: &Topology) -> Vec<RestartStep<Rc<str>>> {
        let named = |&RestartStep { at_ms, server, starts }: &RestartStep<ServerId>| RestartStep {
            at_ms,
            server: topology.servers[server].name.clone(),
            starts,
        };
        self.0.iter().map(named).collect()
    }

    pub fn recover(topology: &Topology, saved: &[RestartStep<Rc<str>>]) -> Self {
        let found = |step: &RestartStep<Rc<str>>| {
            Some(RestartStep { at_ms: step.at_ms, server: topology.servers.find(&step.server)?, starts: step.starts })
        };
        Self(Rc::new(saved.iter().filter_map(found).collect()))
    }
}
