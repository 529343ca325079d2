//! When the container suspends a bean's pools: after failures in a row, by hand, or with their server (SUSP-1 to SUSP-4).

use std::collections::BTreeMap;

use crate::domain::catalog::{MAX_TIME_MS, client as attr};
use crate::domain::{Attributes, ServerId};
use crate::engine::{ConnectionId, Engine};
use crate::sim::client::listener::Thrown;

/// Why a pool is suspended. Where there are several causes, the one that lasts longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SuspendedBy {
    Failures {
        until_ms: u64,
    },
    Hand,
    /// It is suspending, or in ADMIN (STOP-2, STOP-6).
    Server(ServerId),
}

/// Of a bean with a suspended pool.
#[derive(Clone, Debug, PartialEq)]
pub struct Suspension {
    /// One for each such pool.
    pub causes: Vec<SuspendedBy>,
    pub pools: usize,
}

/// Equal failures in a row.
#[derive(Clone)]
struct FailureRun {
    thrown: Thrown,
    count: u64,
    last_wait_ms: Option<u64>,
    until_ms: Option<u64>,
}

#[derive(Clone, Default)]
pub(super) struct Suspensions {
    runs: BTreeMap<ConnectionId, FailureRun>,
    /// With when each started, since a restart ends it there.
    by_hand: BTreeMap<ServerId, Option<u64>>,
}

impl Suspensions {
    pub fn cause(&self, engine: &Engine, pool: ConnectionId, server: ServerId) -> Option<SuspendedBy> {
        if engine.server_state(server).is_suspended() {
            Some(SuspendedBy::Server(server))
        } else if self.by_hand.get(&server) == Some(&engine.started_ms(server)) {
            Some(SuspendedBy::Hand)
        } else {
            self.runs.get(&pool)?.until_ms.map(|until_ms| SuspendedBy::Failures { until_ms })
        }
    }

    /// Work that ends during a suspension does not shorten it.
    #[inline]
    pub fn note_success(&mut self, pool: ConnectionId) {
        match self.runs.get_mut(&pool) {
            Some(run) if run.until_ms.is_some() => (run.count, run.last_wait_ms) = (0, None),
            Some(_) => drop(self.runs.remove(&pool)),
            None => {}
        }
    }

    /// Gives the end of the suspension that this failure begins, if it begins one.
    pub fn note_failure(
        &mut self,
        pool: ConnectionId,
        thrown: Thrown,
        settings: &Attributes,
        now_ms: u64,
    ) -> Option<u64> {
        let fresh = FailureRun { thrown, count: 0, last_wait_ms: None, until_ms: None };
        let run = self.runs.entry(pool).or_insert(fresh.clone());
        if run.until_ms.is_some() {
            return None;
        }
        if run.thrown != thrown {
            *run = fresh;
        }
        run.count += 1;
        let [first_ms, most_ms] = [&attr::INIT_SUSPEND, &attr::MAX_SUSPEND].map(|it| settings.amount(it) * 1000);
        let wait_ms = run.last_wait_ms.map_or(first_ms, |last_ms| last_ms * 2).min(most_ms).min(MAX_TIME_MS as u64);
        if wait_ms > 0 && run.count >= settings.amount(&attr::SUSPEND_AFTER) {
            (run.last_wait_ms, run.until_ms) = (Some(wait_ms), Some(now_ms + wait_ms));
        }
        run.until_ms
    }

    /// True if the pool's suspension ends now.
    pub fn end_if_due(&mut self, pool: ConnectionId, now_ms: u64) -> bool {
        self.runs.get_mut(&pool).is_some_and(|run| run.until_ms.take_if(|at_ms| *at_ms == now_ms).is_some())
    }

    pub fn forget(&mut self, pool: ConnectionId) {
        self.runs.remove(&pool);
    }

    /// True if that is news on any of the servers.
    pub fn suspend_by_hand(&mut self, engine: &Engine, servers: &[ServerId]) -> bool {
        let alive = servers.iter().filter(|&&id| engine.server_state(id).is_alive());
        let by_hand = alive.map(|&id| (id, engine.started_ms(id))).collect();
        std::mem::replace(&mut self.by_hand, by_hand) != self.by_hand
    }
}
