//! All that the checks may know of one step of a run.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::domain::catalog::client::MAX_MESSAGES_IN_TRANSACTION;
use crate::domain::spring::AcknowledgeMode;
use crate::domain::{BridgeQuality, Kind, Topology};
use crate::engine::{AppId, Event, EventKind, StoreWrite};
use crate::scenario::Verb;
use crate::sim::Simulation;

#[derive(Clone, Default)]
pub struct Observation {
    pub at_ms: u64,
    pub events: Vec<Event>,
    pub writes: Vec<StoreWrite>,
    /// As the step left it.
    pub topology: Rc<Topology>,
    /// Whether the domain is edited, or messages are moved or deleted, in this instant.
    pub is_administered: bool,
    /// Whether a service is moved by hand in this instant. Whoever does that vouches for the old server.
    pub is_migrated: bool,
    /// Of the applications that send or receive in this step.
    pub sessions: BTreeMap<AppId, SessionUse>,
    /// Each bridge's name, and the least that it promises. Nothing while an edit may change that.
    pub bridges: BTreeMap<AppId, (Rc<str>, Option<BridgeQuality>)>,
}

/// What is known of an application's sessions. Events name the application, and not the session.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SessionUse {
    /// All that it sends in a transaction is in the same one.
    pub has_one_transaction: bool,
    /// So is all that it receives.
    pub receives_in_transaction: bool,
    /// It may take a message before it has acknowledged the last one.
    pub acknowledges_late: bool,
}

impl Observation {
    /// Takes what `Simulation::step` has just recorded. The run must have an interest in events and writes.
    pub fn take(run: &mut Simulation) -> Self {
        let (at_ms, events, writes) = (run.now_ms(), run.take_events(), run.take_writes());
        let administers = |verb: Verb| verb.is_edit() || matches!(verb, Verb::DeleteMessages | Verb::MoveMessages);
        let does = |test: &dyn Fn(Verb) -> bool| {
            !events.is_empty()
                && run.scenario().script.iter().any(|step| step.at_ms == at_ms && test(step.command.verb()))
        };
        let (is_administered, is_migrated) = (does(&administers), does(&|verb| verb == Verb::Migrate));
        let mut sessions = BTreeMap::new();
        for event in &events {
            if let EventKind::Sent { app, .. } | EventKind::Delivered { app, .. } = event.kind {
                sessions.entry(app).or_insert_with(|| SessionUse::of(run, app));
            }
        }
        let promise = |app: AppId| {
            let bridge = run.engine().topology().bridges.get(&run.client_name(app))?;
            let may_fall = bridge.may_degrade && bridge.quality == BridgeQuality::ExactlyOnce;
            (!is_administered).then_some(if may_fall { BridgeQuality::DuplicateOkay } else { bridge.quality })
        };
        Self {
            bridges: run.bridges().map(|app| (app, (run.client_name(app), promise(app)))).collect(),
            at_ms,
            events,
            writes,
            topology: run.engine().topology().clone(),
            is_administered,
            is_migrated,
            sessions,
        }
    }

    pub(super) fn session_use(&self, app: AppId) -> SessionUse {
        self.sessions.get(&app).copied().unwrap_or_default()
    }
}

impl SessionUse {
    fn of(run: &Simulation, app: AppId) -> Self {
        // A hands-on client may have any sessions.
        let Some(key) = run.client_key(app) else { return Self { acknowledges_late: true, ..Self::default() } };
        let consumer = run.model().get(&key).filter(|_| key.kind == Kind::Consumer);
        let has_mode = |mode| consumer.is_some_and(|consumer| AcknowledgeMode::of(&consumer.attributes) == mode);
        let has_threads = run.spring_client(app).is_some_and(|it| it.counts.most_threads > 1);
        let is_one = !matches!(key.kind, Kind::Mdb | Kind::MessagingBridge)
            && !has_threads
            && !run.has_had_several_instances(app);
        let bean = run.model().get(&key).filter(|_| key.kind == Kind::Mdb);
        let batches = key.kind == Kind::MessagingBridge
            || bean.is_some_and(|bean| bean.attributes.amount(&MAX_MESSAGES_IN_TRANSACTION) > 1);
        Self {
            has_one_transaction: is_one,
            receives_in_transaction: is_one && has_mode(AcknowledgeMode::Transacted),
            acknowledges_late: has_mode(AcknowledgeMode::DupsOk) || batches,
        }
    }
}
