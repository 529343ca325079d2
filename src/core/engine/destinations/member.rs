//! A physical destination at run time.

use std::collections::BTreeMap;
use std::rc::Rc;

use enum_map::EnumMap;

use super::assembly::UnitOfWork;
use super::forwarding::SafAgent;
use super::thresholds::ThresholdAlarm;
use super::{BacklogEntry, ContentStamp, Statistics, Tally};
use crate::domain::{Member, MemberId, Operation, ServerId};
use crate::engine::chunk_map::ChunkMap;
use crate::engine::ids::{BacklogId, ConnectionId};
use crate::engine::journal::{Layer, Repeat, SendLayers};
use crate::engine::stores::EarlierPolicy;
use crate::jms::{DeliveryMode, Message};

pub type Pauses = EnumMap<Operation, bool>;

/// Of one topic message.
#[derive(Clone, Copy, Default)]
pub(super) struct CopyCounts {
    pub current: u32,
    pub pending: u32,
}

#[derive(Clone)]
pub struct MemberRuntime {
    pub(super) spec: Rc<Member>,
    /// False once an edit removed it or, if temporary, once it was deleted.
    pub(super) exists: bool,
    pub(super) creator: Option<ConnectionId>,
    pub(super) running: bool,
    pub(super) host: ServerId,
    pub(super) stops: u32,
    /// Its server is suspending, so it delivers nothing more (STOP-2).
    pub(super) is_held: bool,
    /// Of its persistent messages, each at least one.
    pub(super) persistent_bytes: u64,
    pub(super) own_pauses: Pauses,
    /// Its own pauses and its JMS server's.
    pub(super) pauses: Pauses,
    /// Whether it or its JMS server has any.
    pub(super) has_thresholds: bool,
    pub(super) alarm: ThresholdAlarm,
    pub(super) statistics: Statistics,
    pub(super) lost: u64,
    pub(super) peak: u64,
    /// Oldest first.
    pub(super) earlier_policies: Vec<EarlierPolicy<MemberId>>,
    /// The copies whose next delivery or forward is a repeat, and why.
    pub(super) repeats_due: ChunkMap<(BacklogId, u64), Repeat>,
    pub(super) backlogs: Vec<BacklogId>,
    /// Those of `backlogs` that are no forwarders, of a topic.
    pub(super) subscriptions: Vec<BacklogId>,
    pub(super) staging: BacklogId,
    /// By arrival number.
    pub(super) topic_copies: ChunkMap<u64, CopyCounts>,
    pub(super) units_of_work: BTreeMap<Rc<str>, UnitOfWork>,
    pub(super) earliest_expiration_ms: u64,
    /// Since when it has had messages but no consumer (LB-19).
    pub(super) idle_since_ms: Option<u64>,
    pub(super) agent: SafAgent,
    pub(super) stamp: ContentStamp,
}

impl MemberRuntime {
    pub(super) fn new(spec: Rc<Member>, host: ServerId) -> Self {
        Self {
            spec,
            exists: false,
            creator: None,
            running: false,
            host,
            stops: 0,
            is_held: false,
            persistent_bytes: 0,
            own_pauses: Pauses::default(),
            pauses: Pauses::default(),
            has_thresholds: false,
            alarm: ThresholdAlarm::default(),
            statistics: Statistics::default(),
            lost: 0,
            peak: 0,
            earlier_policies: Vec::new(),
            repeats_due: ChunkMap::default(),
            backlogs: Vec::new(),
            subscriptions: Vec::new(),
            staging: BacklogId::default(),
            topic_copies: ChunkMap::default(),
            units_of_work: BTreeMap::new(),
            earliest_expiration_ms: u64::MAX,
            idle_since_ms: None,
            agent: SafAgent::default(),
            stamp: ContentStamp::default(),
        }
    }

    pub fn spec(&self) -> &Member {
        &self.spec
    }

    pub fn exists(&self) -> bool {
        self.exists
    }

    /// The connection of a temporary destination.
    pub fn creator(&self) -> Option<ConnectionId> {
        self.creator
    }

    pub fn is_running(&self) -> bool {
        self.running
    }

    /// Where it runs, or last ran.
    pub fn host(&self) -> ServerId {
        self.host
    }

    /// How often it has stopped, so that a pinned producer notices a failure that it slept through (LB-5).
    pub fn stops(&self) -> u32 {
        self.stops
    }

    pub fn pauses(&self) -> Pauses {
        self.pauses
    }

    pub fn is_paused(&self, operation: Operation) -> bool {
        self.pauses[operation]
    }

    pub fn refuses_sends(&self) -> bool {
        self.is_paused(Operation::Production) || self.is_paused(Operation::Insertion)
    }

    pub fn delivers(&self) -> bool {
        self.running && !self.is_held && !self.is_paused(Operation::Consumption)
    }

    pub(super) fn inserts(&self) -> bool {
        self.running && !self.is_paused(Operation::Insertion)
    }

    /// Over a threshold of its own.
    pub fn is_armed(&self) -> bool {
        self.alarm.is_armed()
    }

    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    pub fn has_consumers(&self) -> bool {
        self.statistics.consumers > 0
    }

    pub fn held(&self) -> Tally {
        self.statistics.current.plus(self.statistics.pending)
    }

    /// False if no session has a copy from it or for it. A topic's message is current while any copy is (STAT-1).
    pub fn may_be_in_sessions(&self) -> bool {
        self.statistics.pending.messages > 0 || (self.spec.is_topic && self.statistics.current.messages > 0)
    }

    pub fn lost(&self) -> u64 {
        self.lost
    }

    /// A queue's one backlog, or a topic's subscriptions and forwarders, in the order of their creation.
    pub fn backlogs(&self) -> &[BacklogId] {
        &self.backlogs
    }

    /// The backlogs of a topic that may get a copy. A replica is not forwarded again (DT-1).
    pub fn recipients(&self, is_replica: bool) -> &[BacklogId] {
        if is_replica { &self.subscriptions } else { &self.backlogs }
    }

    /// The backlog of a queue or an imported destination.
    pub fn queue(&self) -> BacklogId {
        self.backlogs[0]
    }

    /// Where uncommitted sends and the parts of units-of-work count.
    pub fn staging(&self) -> BacklogId {
        self.staging
    }

    /// The parts of its unfinished units-of-work.
    pub fn parts(&self) -> impl Iterator<Item = &BacklogEntry> {
        self.units_of_work.values().flat_map(UnitOfWork::parts)
    }

    /// PROD-3: the destination's overrides beat what a producer or an earlier destination gave a message.
    #[inline]
    pub fn override_headers(&self, message: &mut Message, now_ms: u64) {
        let settings = &self.spec.settings;
        message.delivery_mode = self.delivery_mode_for(message);
        message.priority = settings.priority.unwrap_or(message.priority);
        if let Some(time_to_live_ms) = settings.time_to_live_ms {
            message.expiration_ms = expiration_ms(now_ms, time_to_live_ms);
        }
        if let Some(delay_ms) = settings.time_to_deliver_ms {
            message.delivery_time_ms = now_ms + delay_ms;
        }
    }

    pub fn delivery_mode_for(&self, message: &Message) -> DeliveryMode {
        self.spec.settings.delivery_mode.unwrap_or(message.delivery_mode)
    }

    /// Tells an observer which values `override_headers` decides.
    pub fn override_layers(&self, layers: SendLayers) -> SendLayers {
        let settings = &self.spec.settings;
        let layer = |overrides: bool, so_far| if overrides { Layer::Destination } else { so_far };
        SendLayers {
            delivery_mode: layer(settings.delivery_mode.is_some(), layers.delivery_mode),
            time_to_live: layer(settings.time_to_live_ms.is_some(), layers.time_to_live),
            time_to_deliver: layer(settings.time_to_deliver_ms.is_some(), layers.time_to_deliver),
            ..layers
        }
    }
}

/// MSG-12: a time-to-live of 0 is for ever.
pub fn expiration_ms(now_ms: u64, time_to_live_ms: u64) -> u64 {
    if time_to_live_ms == 0 { 0 } else { now_ms + time_to_live_ms }
}
