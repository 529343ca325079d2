//! A bridge as the report, the stage and "why" see it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::domain::{BridgeQuality, MemberId, ServerId};
use crate::jms::JmsError;

/// Over all its instances. They outlast a reload: a stored format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BridgeCounts {
    /// With the repeats.
    pub forwarded: u64,
    pub lost: u64,
    pub repeated: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BridgeState {
    Forwarding(Forwarding),
    /// It has lost an end, or could not reach one (BRG-8).
    Reconnecting {
        at_ms: u64,
        error: JmsError,
    },
    /// Trying again cannot help, until an edit.
    Failed(JmsError),
    /// Its server runs, and it has yet to connect, as before a run's first step.
    Starting,
    /// Its server, or its migratable target, does not run.
    Down,
    /// BRG-13.
    Stopped,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Forwarding {
    pub host: ServerId,
    /// The one in force (BRG-4).
    pub quality: BridgeQuality,
    pub is_async: bool,
    pub source: MemberId,
    /// Sent, and not yet committed (BRG-6).
    pub batched: u64,
    pub is_sending: bool,
    /// A cut link that it has not noticed, and when it checks. Without a time, it notices at its next forward (BRG-9).
    pub unnoticed: Option<(JmsError, Option<u64>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BridgeView {
    /// Empty for one that is incomplete, has no target or has failed to deploy.
    pub instances: Vec<(Rc<str>, BridgeState)>,
    pub counts: BridgeCounts,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BridgeReport {
    /// That of the instance that fares best: `forwarding`, `reconnecting`, `failed`, `starting`, `down` or `stopped`.
    pub state: &'static str,
    /// The one in force. None unless it is forwarding.
    pub quality_of_service: Option<&'static str>,
    /// With the repeats.
    pub forwarded: u64,
    /// Acknowledged at the source, and never sent on.
    pub lost: u64,
    /// Forwarded once more.
    pub repeated: u64,
}

impl BridgeState {
    pub fn name(&self) -> &'static str {
        self.rank().1
    }

    fn rank(&self) -> (u8, &'static str) {
        match self {
            Self::Forwarding(_) => (0, "forwarding"),
            Self::Reconnecting { .. } => (1, "reconnecting"),
            Self::Failed(_) => (2, "failed"),
            Self::Starting => (3, "starting"),
            Self::Down => (4, "down"),
            Self::Stopped => (5, "stopped"),
        }
    }
}

impl BridgeView {
    /// That of the instance that fares best.
    pub fn state(&self) -> Option<&BridgeState> {
        self.instances.iter().map(|(_, state)| state).min_by_key(|state| state.rank())
    }

    pub fn forwarding(&self) -> impl Iterator<Item = &Forwarding> {
        self.instances.iter().filter_map(|(_, it)| if let BridgeState::Forwarding(it) = it { Some(it) } else { None })
    }

    pub(in crate::sim) fn report(&self) -> BridgeReport {
        let BridgeCounts { forwarded, lost, repeated } = self.counts;
        let quality_of_service = self.forwarding().next().map(|it| it.quality.name());
        let state = self.state().map_or("failed", BridgeState::name);
        BridgeReport { state, quality_of_service, forwarded, lost, repeated }
    }
}
