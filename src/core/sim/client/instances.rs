//! One simulated client, of any kind, as its instances (LOAD-7). Commands reach them all, and the report sums them.

use std::rc::Rc;

use super::pace::rate_curve;
use super::spring::{JmsCall, SpringView};
use super::state::{ClientFacts, ClientState, Phase};
use super::{Behaviour, BridgeView, ClientStatus, ClientView, InstanceView, LIVE, Lag, Suspension, client_type};
use crate::domain::catalog::client as attr;
use crate::domain::{Attributes, ClientKind, Resource, ResourceKey, ServerId, Severity, Topology};
use crate::engine::{AppId, Attachment, ConnectionId, Engine, Notice};
use crate::jms::MessageId;
use crate::sim::agenda::{Side, Wake, WorkTimer};
use crate::sim::moves::Moved;
use crate::sim::runtime::Runtime;
use crate::sim::{ConsumerCounts, ProducerReport};

/// Where instances differ, the client has the first of these that any of them has.
const TELLING_STATUSES: [ClientStatus; 6] = [
    ClientStatus::Failing,
    ClientStatus::Blocked,
    ClientStatus::Running,
    ClientStatus::Retrying,
    ClientStatus::Connecting,
    ClientStatus::Failed,
];

/// Its kind and its resource's identity, which a rename leaves as it is.
pub(in crate::sim) type ClientIdentity = (ClientKind, Rc<str>);

#[derive(Clone)]
struct Instance {
    state: ClientState,
    behaviour: Box<dyn Behaviour>,
}

#[derive(Clone)]
pub(in crate::sim) struct Client {
    identity: ClientIdentity,
    /// False once an edit has removed it.
    is_present: bool,
    /// While its application is, nothing starts it (APP-5).
    is_undeployed: bool,
    /// Never empty. Those beyond `count` were scaled away, and stay, stopped, for what they have counted.
    instances: Vec<Instance>,
    count: usize,
}

impl Instance {
    fn new(kind: ClientKind, mut state: ClientState, runtime: &mut Runtime) -> Self {
        let mut behaviour = (client_type(kind).new)(&state, runtime);
        state.facts.has_former_client_ids = false;
        behaviour.configure(&mut state, runtime);
        Self { state, behaviour }
    }

    fn status(&self) -> ClientStatus {
        self.behaviour.status(&self.state)
    }

    fn nudge(&mut self, runtime: &mut Runtime) {
        if self.state.facts.phase == Phase::Active {
            self.state.retry_in(runtime, 0);
        }
    }

    fn stop(&mut self, runtime: &mut Runtime, orderly: bool) {
        (self.state.facts.phase, self.state.retry_ms) = (Phase::Stopped, None);
        self.behaviour.close(&mut self.state, runtime, orderly);
    }

    /// As a power cut would leave them.
    fn facts_after_reload(&self, now_ms: u64) -> ClientFacts {
        let (mut facts, undone) = (self.state.facts.clone(), self.behaviour.undoable_sends());
        let Lag { queued, .. } = self.behaviour.lag(&self.state, now_ms);
        facts.produced.sent -= undone;
        facts.produced.failed += undone + queued;
        facts.counted += queued;
        facts
    }
}

impl Client {
    pub fn new(
        app: AppId,
        identity: ClientIdentity,
        resource: &Resource,
        mut facts: ClientFacts,
        runtime: &mut Runtime,
    ) -> Self {
        let further = std::mem::take(&mut facts.further_instances);
        let mut instances = vec![Instance::new(identity.0, ClientState::new(app, resource, facts), runtime)];
        for facts in further {
            let state = instances[0].state.further_instance(instances.len() as u32, facts);
            instances.push(Instance::new(identity.0, state, runtime));
        }
        // An instance that was scaled away is saved as stopped, and so starts again only if it is wanted.
        let count = instances.len();
        let mut client = Self { identity, is_present: true, is_undeployed: false, instances, count };
        if runtime.engine.topology().applications.has_undeployed(&resource.attributes) {
            client.stop_with_application(runtime);
        }
        client.scale(runtime);
        client.schedule(runtime);
        client.nudge(runtime);
        client
    }

    fn first(&self) -> &ClientState {
        &self.instances[0].state
    }

    fn running(&mut self) -> &mut [Instance] {
        &mut self.instances[..self.count]
    }

    /// Stops instances, or readies new ones, until there are as many as its attributes say.
    fn scale(&mut self, runtime: &mut Runtime) {
        let wanted = self.first().attributes.amount(&attr::INSTANCES) as usize;
        self.running().iter_mut().skip(wanted).for_each(|instance| instance.stop(runtime, true));
        let ClientFacts { phase, slowdown, .. } = self.first().facts;
        for index in self.count..wanted {
            if index == self.instances.len() {
                let state = self.first().further_instance(index as u32, ClientFacts::default());
                self.instances.push(Instance::new(self.identity.0, state, runtime));
            }
            let facts = &mut self.instances[index].state.facts;
            (facts.phase, facts.slowdown) = (phase, slowdown);
        }
        self.count = wanted;
    }

    pub fn app(&self) -> AppId {
        self.first().app
    }

    pub fn name(&self) -> &Rc<str> {
        &self.first().name
    }

    pub fn key(&self) -> ResourceKey {
        ResourceKey { kind: self.identity.0.kind(), module: None, name: self.name().clone() }
    }

    pub fn identity(&self) -> &ClientIdentity {
        &self.identity
    }

    pub fn is_present(&self) -> bool {
        self.is_present
    }

    /// With those that were scaled away.
    pub fn instance_count(&self) -> usize {
        self.instances.len()
    }

    pub fn runs_in_servers(&self) -> bool {
        client_type(self.identity.0).runs_in_servers
    }

    /// Whether it is a consumer with a process of its own, which runs.
    pub fn is_running_consumer(&self) -> bool {
        self.first().side == Side::Consumer && !self.runs_in_servers() && self.is_active()
    }

    /// Whether it is a consumer that would subscribe otherwise than `before` did, once it connects.
    pub fn will_subscribe_unlike(&self, before: Option<&Self>) -> bool {
        self.first().side == Side::Consumer
            && self.connection().is_none()
            && before.is_none_or(|before| before.first().attributes != self.first().attributes)
    }

    /// That of its first instance that has one.
    pub fn connection(&self) -> Option<ConnectionId> {
        self.instances.iter().find_map(|instance| instance.behaviour.connection())
    }

    pub fn queued_sends(&self) -> u64 {
        self.instances[0].behaviour.queued_sends()
    }

    pub fn work_servers(&self) -> impl Iterator<Item = ServerId> {
        self.instances.iter().flat_map(|instance| instance.behaviour.work_servers())
    }

    pub fn acknowledged_in_hand(&self) -> impl Iterator<Item = MessageId> {
        self.instances.iter().flat_map(|instance| instance.behaviour.acknowledged_in_hand())
    }

    pub fn lags(&self, now_ms: u64) -> impl Iterator<Item = Lag> {
        self.instances.iter().map(move |instance| instance.behaviour.lag(&instance.state, now_ms))
    }

    pub fn failed_sends(&self) -> u64 {
        self.instances.iter().map(|instance| instance.state.failed_sends).sum()
    }

    fn is_active(&self) -> bool {
        self.first().facts.phase == Phase::Active
    }

    fn start_ms(&self) -> Option<u64> {
        let ClientState { attributes, facts, .. } = self.first();
        (facts.phase == Phase::NotStarted && attributes.flag(&attr::AUTO_START))
            .then(|| attributes.amount(&attr::START))
    }

    fn schedule(&self, runtime: &mut Runtime) {
        let (now_ms, app) = (runtime.engine.now_ms(), self.app());
        if let Some(start_ms) = self.start_ms() {
            runtime.agenda.push(start_ms.max(now_ms), Wake::Start(app, self.first().side));
        }
        if let Some(stop_ms) = self.first().attributes.limit(&attr::STOP).filter(|&stop_ms| stop_ms >= now_ms) {
            runtime.agenda.push(stop_ms, Wake::Stop(app));
        }
    }

    fn take_name(&mut self, name: &Rc<str>, runtime: &mut Runtime) {
        if name != self.name() {
            runtime.errors.rename_client(self.name(), name);
            for Instance { state, .. } in &mut self.instances {
                let old = std::mem::replace(&mut state.name, name.clone());
                state.facts.first_name.get_or_insert(old);
            }
        }
    }

    fn take_attributes(&mut self, attributes: &Attributes, reconnects: bool, runtime: &mut Runtime) {
        let (shared, curve) = (Rc::new(attributes.clone()), rate_curve(attributes));
        for Instance { state, behaviour } in &mut self.instances {
            (state.attributes, state.rate_curve) = (shared.clone(), curve.clone());
            if reconnects {
                behaviour.close(state, runtime, false);
            }
            if !behaviour.suits(attributes) {
                *behaviour = (client_type(self.identity.0).new)(state, runtime);
            }
            behaviour.configure(state, runtime);
        }
    }

    /// Takes its own new name and those of what it refers to. Its connections stay. `before` has the old names.
    pub fn follow_renames(&mut self, renamed: &Resource, before: &Topology, runtime: &mut Runtime) {
        self.instances[0].behaviour.follow_renames(self.first(), renamed, before, &mut runtime.engine);
        self.take_name(&renamed.key.name, runtime);
        if renamed.attributes != *self.first().attributes {
            self.take_attributes(&renamed.attributes, false, runtime);
        }
    }

    /// It reconnects if it must.
    pub fn revise(&mut self, resource: &Resource, runtime: &mut Runtime) {
        self.take_edit(resource, runtime);
        if runtime.engine.topology().applications.has_undeployed(&resource.attributes) {
            self.undeploy(runtime);
        } else if std::mem::take(&mut self.is_undeployed) {
            match self.first().facts.phase {
                Phase::Stopped => self.start(runtime),
                Phase::NotStarted | Phase::Active => self.schedule(runtime),
            }
        }
    }

    pub fn is_undeployed_in(&self, topology: &Topology) -> bool {
        topology.applications.has_undeployed(&self.first().attributes)
    }

    /// APP-5.
    pub fn undeploy(&mut self, runtime: &mut Runtime) {
        if !self.is_undeployed {
            self.stop_with_application(runtime);
            self.leave_subscriptions(runtime, &self.first().attributes, false);
        }
    }

    fn stop_with_application(&mut self, runtime: &mut Runtime) {
        self.is_undeployed = true;
        if self.is_active() {
            self.stop(runtime, false);
        }
    }

    fn leave_subscriptions(&self, runtime: &mut Runtime, former: &Attributes, stays: bool) {
        self.instances[0].behaviour.leave_subscriptions(self.first(), runtime, former, stays);
    }

    fn take_edit(&mut self, Resource { key, attributes }: &Resource, runtime: &mut Runtime) {
        self.take_name(&key.name, runtime);
        let old = self.first().attributes.clone();
        if *attributes == *old {
            return;
        }
        let reconnects = key.kind.attributes().any(|it| old.get(it) != attributes.get(it) && !LIVE.contains(&it));
        self.take_attributes(attributes, reconnects, runtime);
        self.scale(runtime);
        self.schedule(runtime);
        match self.first().side {
            // At once, so that a subscription that it replaces counts among the edit's losses.
            Side::Consumer if self.is_active() => {
                self.running().iter_mut().for_each(|it| it.behaviour.open(&mut it.state, runtime))
            }
            Side::Consumer | Side::Producer => self.nudge(runtime),
        }
        if reconnects {
            self.leave_subscriptions(runtime, &old, true);
        }
    }

    pub fn remove(&mut self, runtime: &mut Runtime) {
        self.stop(runtime, false);
        self.leave_subscriptions(runtime, &self.first().attributes, false);
        self.is_present = false;
    }

    /// Lets an active client that has no connection try in this instant, but in its turn: consumers before producers.
    pub fn nudge(&mut self, runtime: &mut Runtime) {
        self.running().iter_mut().for_each(|instance| instance.nudge(runtime));
    }

    pub fn start(&mut self, runtime: &mut Runtime) {
        if self.is_undeployed {
            let text = "It does not start while its application is undeployed (APP-5).";
            return runtime.engine.log(Severity::Info, self.name().clone(), text.to_owned());
        }
        for instance in self.running() {
            if instance.status() == ClientStatus::Finished {
                instance.state.facts.counted = 0;
            }
            instance.state.facts.phase = Phase::Active;
            instance.behaviour.open(&mut instance.state, runtime);
        }
    }

    pub fn stop(&mut self, runtime: &mut Runtime, orderly: bool) {
        self.instances.iter_mut().for_each(|instance| instance.stop(runtime, orderly));
    }

    pub fn reconnect(&mut self, runtime: &mut Runtime, orderly: bool) {
        self.instances.iter_mut().for_each(|it| it.behaviour.close(&mut it.state, runtime, orderly));
        self.nudge(runtime);
    }

    /// Its first instance makes them.
    pub fn send_now(&mut self, runtime: &mut Runtime, count: u64) {
        let Instance { state, behaviour } = &mut self.instances[0];
        behaviour.send_extra(state, runtime, count);
    }

    /// LOAD-9. Factor 1 ends it.
    pub fn slow_down(&mut self, runtime: &mut Runtime, factor: f64) {
        self.instances.iter_mut().for_each(|it| it.state.facts.slowdown = (factor != 1.0).then_some(factor));
        let text = match self.first().side {
            Side::Producer => "A producer does no work, so slowing it down changes nothing.".to_owned(),
            Side::Consumer if factor == 1.0 => "It works at its usual speed.".to_owned(),
            Side::Consumer => format!("Its work now takes {factor} times as long."),
        };
        runtime.engine.log(Severity::Info, self.name().clone(), text);
    }

    pub fn suspend(&mut self, runtime: &mut Runtime, is_suspended: bool) {
        self.running().iter_mut().for_each(|it| it.behaviour.suspend(&mut it.state, runtime, is_suspended));
    }

    pub fn suspension(&self, engine: &Engine) -> Option<Suspension> {
        self.instances[0].behaviour.suspension(engine)
    }

    /// None unless it is a bridge.
    pub fn bridge(&self, engine: &Engine) -> Option<BridgeView> {
        self.instances[0].behaviour.bridge(self.first(), engine)
    }

    pub fn follow(&mut self, runtime: &mut Runtime, moved: &Moved) {
        if self.is_active() {
            self.running().iter_mut().for_each(|it| it.behaviour.follow_moves(&mut it.state, runtime, moved));
        }
    }

    pub fn has_error(&self) -> bool {
        self.instances[..self.count].iter().any(|instance| instance.state.last_error.is_some())
    }

    pub fn start_if_due(&mut self, runtime: &mut Runtime) {
        if self.start_ms().is_some_and(|start_ms| start_ms <= runtime.engine.now_ms()) {
            self.start(runtime);
        }
    }

    pub fn stop_if_due(&mut self, runtime: &mut Runtime) {
        if self.first().attributes.limit(&attr::STOP) == Some(runtime.engine.now_ms()) {
            self.stop(runtime, true);
        }
    }

    pub fn retry_if_due(&mut self, instance: u32, runtime: &mut Runtime) {
        let Instance { state, behaviour } = &mut self.instances[instance as usize];
        if state.retry_ms.take_if(|at_ms| *at_ms == runtime.engine.now_ms()).is_some() {
            behaviour.open(state, runtime);
        }
    }

    #[inline(always)]
    pub fn work(&mut self, instance: u32, runtime: &mut Runtime, timer: WorkTimer) {
        let Instance { state, behaviour } = &mut self.instances[instance as usize];
        behaviour.work(state, runtime, timer);
    }

    #[inline(always)]
    pub fn hear(&mut self, instance: u32, runtime: &mut Runtime, notice: Notice) {
        let Instance { state, behaviour } = &mut self.instances[instance as usize];
        behaviour.hear(state, runtime, notice);
    }

    /// As a power cut would leave them. With `revived`, it is down only until chaos starts it again.
    pub fn facts_after_reload(&self, engine: &Engine, revived: bool) -> ClientFacts {
        let mut all: Vec<_> = self.instances.iter().map(|it| it.facts_after_reload(engine.now_ms())).collect();
        all.iter_mut().take(self.count).filter(|_| revived).for_each(|facts| facts.phase = Phase::Active);
        let mut facts = all.remove(0);
        facts.consumed.acknowledged += engine.acknowledged_by(self.app());
        ClientFacts { further_instances: all, ..facts }
    }

    pub fn view(&self, engine: &Engine) -> ClientView {
        let mut consumed =
            ConsumerCounts { acknowledged: engine.acknowledged_by(self.app()), ..ConsumerCounts::default() };
        let mut produced = ProducerReport::default();
        for (Instance { state, .. }, lag) in self.instances.iter().zip(self.lags(engine.now_ms())) {
            let behind_ms = state.facts.produced.behind_ms + lag.behind_ms;
            produced.add(ProducerReport { queued: lag.queued, behind_ms, ..state.facts.produced });
            consumed.add(state.facts.consumed);
        }
        let running = &self.instances[..self.count];
        let rank = |status: &ClientStatus| TELLING_STATUSES.iter().position(|it| it == status).unwrap_or(usize::MAX);
        let status = running.iter().map(Instance::status).min_by_key(rank).unwrap_or(ClientStatus::Stopped);
        ClientView {
            app: self.app(),
            kind: self.identity.0.kind(),
            name: self.name().clone(),
            status: if self.is_undeployed { ClientStatus::Undeployed } else { status },
            produced,
            consumed,
            last_error: running.iter().find_map(|instance| instance.state.last_error.clone()),
            slowdown: self.first().facts.slowdown.unwrap_or(1.0),
        }
    }

    /// None unless it uses Spring.
    pub fn spring_view(&self) -> Option<SpringView> {
        let mut view = self.first().spring.as_ref().map(|_| SpringView::default())?;
        for Instance { state, .. } in &self.instances {
            view.counts.add(state.facts.spring);
            let Some(activity) = &state.spring else { continue };
            view.threads += activity.threads;
            view.link = view.link.or(activity.link);
            let new: Vec<_> = activity.servers.iter().filter(|it| !view.servers.contains(it)).collect();
            view.servers.extend(new);
            view.latest = view.latest.into_iter().chain(activity.latest).max_by_key(|&(_, _, at_ms)| at_ms);
        }
        Some(view)
    }

    /// The latest of its first instance, oldest first.
    pub fn spring_calls(&self) -> impl Iterator<Item = JmsCall> {
        self.first().spring.iter().flat_map(|activity| activity.calls.iter().copied())
    }

    /// A template has no producer between two sends. These are the ways that the last ones took.
    pub fn template_attachments(&self) -> impl Iterator<Item = Attachment> {
        let sending = self.instances.iter().filter(|it| it.state.side == Side::Producer);
        sending.filter_map(|instance| {
            let (address, server, _) = instance.state.spring.as_ref()?.latest?;
            (instance.status() == ClientStatus::Running).then_some(Attachment {
                app: instance.state.app,
                instance: instance.state.instance,
                is_consumer: false,
                server,
                link: instance.state.spring.as_ref()?.link,
                address: Some(address),
                member: None,
                backlog_key: None,
                pipeline: 0,
                pipeline_limit: 0,
                in_listener: false,
                unacknowledged: 0,
                flow_cap: None,
                outdated: false,
            })
        })
    }

    /// For a Spring client that is between two connections. False for any other.
    pub fn lose_confirmation_when_connected(&mut self) -> bool {
        self.instances[0].state.spring.as_mut().map(|activity| activity.loses_confirmation = true).is_some()
    }

    pub fn has_had_several_instances(&self) -> bool {
        self.instances.len() > 1
    }

    pub fn instance_views(&self) -> impl Iterator<Item = InstanceView> {
        self.instances[..self.count].iter().map(|instance| InstanceView {
            status: instance.status(),
            is_working: instance.behaviour.is_working(),
            messages: instance.state.facts.produced.sent + instance.state.facts.consumed.delivered,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Interest;
    use crate::scenario::EXAMPLES;
    use crate::sim::Simulation;

    #[test]
    fn after_a_reload_clients_are_about_to_connect_and_not_retrying() {
        let mut run = Simulation::new(Rc::new(EXAMPLES[0].scenario()), Interest::default());
        run.advance(2000, u64::MAX);
        let records = run.engine().records();
        let (mut resumed, _) =
            Simulation::resume(run.scenario().clone(), None, &run.progress(), records, Interest::default());
        let statuses = |run: &Simulation| run.clients().iter().map(|client| client.status).collect::<Vec<_>>();
        assert_eq!(statuses(&resumed), vec![ClientStatus::Connecting; run.clients().len()]);
        resumed.advance(2000, u64::MAX);
        assert_eq!(statuses(&resumed), vec![ClientStatus::Running; run.clients().len()]);
    }
}
