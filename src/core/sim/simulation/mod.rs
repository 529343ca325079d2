//! A running scenario, and what can be read of it. Each part decides its own matters; the files here only join them.

mod commands;
mod resume;
mod stepping;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use indexmap::IndexSet;

pub use stepping::{Moment, Watch};

use super::chaos::Chaos;
use super::client::{Client, ClientView, InstanceView, JmsCall, SpringView};
use super::clients::Clients;
use super::deployment::{DeployTarget, Deployment, ModelVersion};
use super::finished_run::{ScenarioError, refused};
use super::hands_on::{self, HandsOn, ScriptingError};
use super::ledger::Figures;
use super::manual_steps::ManualSteps;
use super::mark::Marks;
use super::resolution::resolve;
use super::rolling_restart::RollingRestarts;
use super::runtime::Runtime;
use super::script::ScriptCursor;
use super::series::Series;
use super::workload::Workloads;
use super::{MishapCounts, Report, RunError};
use crate::domain::{ClientKind, Finding, Model, ResourceKey, ScopeId, ServerId, StoreContents, Topology};
use crate::engine::{AppId, Attachment, Engine, Event, Interest, StoreWrite, Unfinished};
use crate::jms::MessageId;
use crate::scenario::{Scenario, SourceMap, Step};

/// Cheap to clone: a clone is a checkpoint.
#[derive(Clone)]
pub struct Simulation {
    runtime: Runtime,
    script: ScriptCursor,
    deployment: Deployment,
    clients: Clients,
    chaos: Chaos,
    restarts: RollingRestarts,
    manual_steps: ManualSteps,
    series: Series,
    marks: Marks,
    /// Counts what has run, what clients have heard and what a person has done: the run's place in its history.
    steps: u64,
    /// When the ledger and the latencies began afresh, after a reload of the page.
    resumed_ms: Option<u64>,
}

impl Simulation {
    /// Takes a domain with blocking errors too, but does not advance until they are mended.
    pub fn new(scenario: Rc<Scenario>, interest: Interest) -> Self {
        let mut simulation = Self::undeployed(scenario, 0, interest);
        simulation.deploy(false, Deployment::redeploy);
        simulation
    }

    /// At time 0. It refuses what a whole run would, but for a scenario that has no end.
    pub fn checked(scenario: Rc<Scenario>, source: &SourceMap, interest: Interest) -> Result<Self, ScenarioError> {
        let simulation = Self::new(scenario, interest);
        simulation.check().map_err(|refusal| refused(refusal, source))?;
        Ok(simulation)
    }

    fn undeployed(scenario: Rc<Scenario>, script_position: usize, interest: Interest) -> Self {
        let seed = scenario.seed;
        let mut runtime = Runtime::new(Engine::new(seed, scenario.dialect, interest), seed);
        runtime.set_warm_up_ms(scenario.warm_up_ms);
        Self {
            runtime,
            restarts: RollingRestarts::default(),
            deployment: Deployment::new(&scenario),
            script: ScriptCursor::new(scenario, script_position),
            clients: Clients::default(),
            chaos: Chaos::new(seed),
            manual_steps: ManualSteps::default(),
            series: Series::new(interest.events),
            marks: Marks::default(),
            steps: 0,
            resumed_ms: None,
        }
    }

    fn deploy<T>(&mut self, edit_follows: bool, change: impl FnOnce(&mut Deployment, &mut DeployTarget) -> T) -> T {
        let Self { runtime, clients, chaos, deployment, .. } = self;
        change(deployment, &mut DeployTarget { runtime, clients, chaos, edit_follows })
    }

    /// As written: the script's edits are not in it.
    pub fn scenario(&self) -> &Rc<Scenario> {
        self.script.scenario()
    }

    /// Whether the script's step with this index has run.
    pub fn has_run(&self, step: usize) -> bool {
        self.script.has_run(step)
    }

    /// The scenario's model with the script's edits so far: what the tree and the forms show.
    pub fn model(&self) -> &Model {
        self.deployment.model()
    }

    /// `model()` resolved, errors and all: what the stage draws. While it can run, it is the engine's topology.
    /// Otherwise, ids that `engine().topology()` contains mean the same in both, and others have no live state.
    pub fn topology(&self) -> &Rc<Topology> {
        self.deployment.broken().unwrap_or_else(|| self.engine().topology())
    }

    /// What to keep beside anything that is worked out from `model()` and `topology()`.
    pub fn model_version(&self) -> ModelVersion {
        ModelVersion(self.deployment.deployed().clone(), self.topology().clone())
    }

    /// The domain's and the clients'.
    pub fn findings(&self) -> &[Finding] {
        &self.topology().findings
    }

    /// Those that it would have with another model.
    pub fn findings_with(&self, model: &Model) -> Vec<Finding> {
        resolve(self.topology(), StoreContents::UNKNOWN, model, self.engine().dialect()).topology.findings
    }

    /// The first error that keeps the whole domain from running.
    pub fn obstacle(&self) -> Option<&Finding> {
        self.deployment.broken().and_then(|topology| topology.blocking_errors().chain(topology.errors()).next())
    }

    pub fn can_run(&self) -> bool {
        self.deployment.broken().is_none()
    }

    fn check_can_run(&self) -> Result<(), RunError> {
        if self.can_run() { Ok(()) } else { Err(RunError::Domain(self.topology().errors().cloned().collect())) }
    }

    pub(crate) fn check(&self) -> Result<(), RunError> {
        self.check_can_run().and_then(|()| self.check_script())
    }

    pub fn engine(&self) -> &Engine {
        &self.runtime.engine
    }

    pub fn now_ms(&self) -> u64 {
        self.engine().now_ms()
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.runtime.engine.take_events()
    }

    pub fn take_writes(&mut self) -> Vec<StoreWrite> {
        self.runtime.engine.take_writes()
    }

    pub fn chaos_enabled(&self) -> bool {
        self.chaos.pace().is_some()
    }

    /// A hands-on client is among them as a producer, a consumer or both, while it has one open.
    pub fn clients(&self) -> Vec<ClientView> {
        self.clients.views(self.engine(), true)
    }

    /// With those that were removed.
    pub fn client_count(&self) -> usize {
        self.clients.count()
    }

    /// Likewise.
    pub fn instance_count(&self) -> usize {
        self.clients.instance_count()
    }

    /// None for a hands-on client.
    pub fn client(&self, app: AppId) -> Option<ClientView> {
        self.clients.get(app).map(|client| client.view(self.engine()))
    }

    /// The servers that a bean or a colocated consumer works inside.
    pub fn work_servers(&self, app: AppId) -> IndexSet<ServerId> {
        self.clients.get(app).into_iter().flat_map(Client::work_servers).collect()
    }

    /// Empty for a hands-on client.
    pub fn instances(&self, app: AppId) -> Vec<InstanceView> {
        self.clients.get(app).into_iter().flat_map(Client::instance_views).collect()
    }

    /// One that an edit has taken away may still be finishing its message.
    pub fn has_had_several_instances(&self, app: AppId) -> bool {
        self.clients.get(app).is_some_and(Client::has_had_several_instances)
    }

    /// None unless the client uses Spring.
    pub fn spring_client(&self, app: AppId) -> Option<SpringView> {
        self.clients.get(app)?.spring_view()
    }

    /// The latest JMS calls of a Spring client's first instance, oldest first.
    pub fn spring_calls(&self, app: AppId) -> Vec<JmsCall> {
        self.clients.get(app).into_iter().flat_map(Client::spring_calls).collect()
    }

    /// The servers through which the instances of a running template sent last.
    pub fn template_hosts(&self, app: AppId) -> impl Iterator<Item = ServerId> {
        self.clients.get(app).into_iter().flat_map(Client::template_attachments).map(|way| way.server)
    }

    /// The engine's, and the ways of the templates that are between two sends.
    pub fn attachments(&self) -> Vec<Attachment> {
        let mut all = self.engine().attachments();
        all.extend(self.clients.simulated().flat_map(Client::template_attachments));
        all
    }

    /// A consumer's or bean's share of time at work in the last few seconds. None unless it is connected.
    pub fn recent_utilization(&self, app: AppId) -> Option<f64> {
        self.workloads().recent_usage(app, self.now_ms()).utilization()
    }

    /// The same since the warm-up (LAT-3).
    pub fn utilization(&self, app: AppId) -> Option<f64> {
        self.workloads().usage(app, self.now_ms()).utilization()
    }

    /// How many of its instances or threads have a message in hand.
    pub fn busy_threads(&self, app: AppId) -> u64 {
        self.workloads().busy_threads(app)
    }

    /// The bean that has left this durable subscription behind since the last reload (EJB-7).
    pub fn bean_that_left(&self, client_id: Option<Rc<str>>, name: Rc<str>) -> Option<&Rc<str>> {
        self.runtime.left_subscriptions.get(&(client_id, name))
    }

    /// None unless it is a bean with a suspended pool.
    pub fn suspension(&self, app: AppId) -> Option<super::Suspension> {
        self.clients.get(app)?.suspension(self.engine())
    }

    /// None unless it is a messaging bridge.
    pub fn bridge(&self, app: AppId) -> Option<super::BridgeView> {
        self.clients.get(app)?.bridge(self.engine())
    }

    pub fn bridges(&self) -> impl Iterator<Item = AppId> {
        self.clients.in_servers().iter().copied().filter(|&app| self.is_bridge(app))
    }

    pub fn is_bridge(&self, app: AppId) -> bool {
        self.clients.get(app).is_some_and(|client| client.identity().0 == ClientKind::Bridge)
    }

    pub(super) fn workloads(&self) -> &Workloads {
        &self.runtime.workloads
    }

    pub fn is_restarting(&self, cluster: ScopeId) -> bool {
        self.restarts.is_under_way(self.engine().topology(), cluster)
    }

    /// None for a hands-on client, and for one that an edit removed.
    pub fn client_key(&self, app: AppId) -> Option<ResourceKey> {
        self.clients.get(app).map(Client::key)
    }

    /// The factory that a client last connected with. None for a default factory.
    pub fn factory_key(&self, app: AppId) -> Option<&ResourceKey> {
        self.engine().topology().factories[self.engine().factory_of(app)?].resource.as_ref()
    }

    /// LB-18: the clients whose connections still have this factory's old settings.
    pub fn outdated_clients(&self, factory: &ResourceKey) -> Vec<ClientView> {
        let outdated: Vec<_> = self
            .engine()
            .attachments()
            .iter()
            .filter(|attached| attached.outdated)
            .map(|attached| attached.app)
            .collect();
        let mut clients = self.clients();
        clients.retain(|client| client.kind.is_client());
        clients.retain(|client| outdated.contains(&client.app) && self.factory_key(client.app) == Some(factory));
        clients
    }

    pub fn client_name(&self, app: AppId) -> Rc<str> {
        self.clients.name(app).cloned().unwrap_or_default()
    }

    /// Sends that were asked of a producer beside its schedule, and that it has yet to make.
    pub fn queued_sends(&self, app: AppId) -> u64 {
        self.clients.get(app).map_or(0, Client::queued_sends)
    }

    /// For each `AppId` in turn: its sends, replies and forwards that failed.
    pub fn failed_sends(&self) -> impl Iterator<Item = u64> {
        self.clients.failed_sends().map(|(_, count)| count)
    }

    pub fn mishaps(&self, app: AppId) -> MishapCounts {
        self.runtime.mishaps.of(app)
    }

    /// Whether its work on a message failed, and the message was acknowledged all the same.
    pub fn has_dropped(&self, app: AppId, message: MessageId) -> bool {
        self.runtime.mishaps.has_dropped(app, message)
    }

    /// The messages that a client works on though `receive` has acknowledged them.
    pub fn acknowledged_in_hand(&self, app: AppId) -> Vec<MessageId> {
        self.clients.get(app).into_iter().flat_map(Client::acknowledged_in_hand).collect()
    }

    /// Whether a client's work on this message has ever ended with its thread.
    pub fn was_cut_short(&self, app: AppId, message: MessageId) -> bool {
        self.runtime.mishaps.was_cut_short(app, message)
    }

    /// In the order of their first calls.
    pub fn hands_on(&self) -> impl Iterator<Item = &Rc<HandsOn>> {
        self.clients.hands_on()
    }

    /// The calls made by hand that the script does not have yet, in their order.
    pub fn unscripted_calls(&self) -> Vec<Step> {
        hands_on::unscripted_calls(self.hands_on(), &self.scenario().script)
    }

    /// The scenario with those calls in its script, at the times when they were made.
    pub fn scenario_with_calls(&self) -> Result<Scenario, ScriptingError> {
        hands_on::scenario_with_calls(&self.hands_on().collect::<Vec<_>>(), self.scenario())
    }

    /// LAT-2.
    pub fn unfinished(&self) -> Unfinished {
        let mut unfinished = self.engine().unfinished();
        unfinished.count += self.clients.simulated().map(Client::queued_sends).sum::<u64>();
        for lag in self.clients.simulated().flat_map(|client| client.lags(self.now_ms())) {
            unfinished.count += lag.queued;
            unfinished.oldest_ms = unfinished.oldest_ms.max(lag.oldest_ms);
        }
        unfinished
    }

    pub fn figures(&self) -> Figures<'_> {
        Figures::of(self.engine(), &self.clients)
    }

    pub fn report(&self) -> Report {
        Report::of(&self.runtime, &self.clients, self.unfinished())
    }

    /// For a run that has not begun: it keeps what charts need, though it keeps no events.
    pub fn charted(self) -> Self {
        Self { series: Series::new(true), ..self }
    }

    /// Likewise: it keeps nothing for charts, though it keeps events.
    pub fn uncharted(self) -> Self {
        Self { series: Series::new(false), ..self }
    }

    pub(super) fn series(&self) -> &Series {
        &self.series
    }
}
