//! What a message that is still in the broker waits for.

use super::application::{batching, left_behind};
use super::bridge::bridges_from;
use super::hindrance::in_words;
use super::outage::{outlook, suspension};
use super::{Answer, LayeredAttribute, MOST_REASONS, Reason, Setting, SettingSources, seconds};
use crate::domain::MemberId;
use crate::domain::catalog::{client, destination, factory, failure};
use crate::engine::{Hindrance, Holder, MessageState, MessageView, NoRoom};
use crate::jms::MessageId;
use crate::rule::Rule;
use crate::sim::Simulation;

/// "What is it waiting for?" None once no copy is left. `sources` are its journey's.
pub fn why_waiting(run: &Simulation, id: MessageId, sources: SettingSources) -> Option<Answer> {
    let (engine, mut found) = (run.engine(), WaitReasons::default());
    let temporary = engine.temporary_destinations().into_iter().map(|(member, _)| member);
    for member in engine.topology().members.ids().iter().copied().chain(temporary) {
        let spec = &engine.topology().members[member];
        let copies = engine.messages(member).enumerate().filter(|(_, view)| view.message.id == id);
        for (place, view) in copies.take(if spec.is_topic { usize::MAX } else { 1 }) {
            found.add_copy(run, member, &view, sources);
            if view.state == MessageState::Visible && !spec.is_topic && place > 0 {
                found.add(|| Reason::new(format!("It is number {} in line on {}.", place + 1, spec.name), Rule::None));
            }
        }
    }
    let reasons = found.finish();
    (!reasons.is_empty()).then_some(Answer { question: "What is it waiting for?", reasons, is_hindered: true })
}

/// The first reasons for one message. The others, one for each consumer or subscription, are only counted.
#[derive(Default)]
pub(super) struct WaitReasons {
    first: Vec<Reason>,
    more: u64,
}

impl WaitReasons {
    pub fn add_copy(&mut self, run: &Simulation, member: MemberId, view: &MessageView, sources: SettingSources) {
        let mut hindrances = run.engine().hindrances_of_copy(member, view);
        // The listeners of a bean's pool mostly fare alike.
        hindrances.dedup();
        if hindrances.is_empty() {
            self.add(|| state_in_words(run, member, view, MessageState::Visible, sources));
        }
        for hindrance in hindrances {
            let further = match hindrance {
                Hindrance::Stranded => outlook(run, run.engine().topology().members[member].jms_server),
                Hindrance::NoRoom(app, NoRoom::NotStarted) => suspension(run, app),
                Hindrance::NoConsumer { .. } => {
                    left_behind(run, &view.backlog_key.holder).into_iter().chain(bridges_from(run, member)).collect()
                }
                Hindrance::State(MessageState::Received { app: Some(app), .. }) => Vec::from_iter(batching(run, app)),
                _ => Vec::new(),
            };
            self.add(|| hindrance_in_words(run, member, view, hindrance, sources));
            further.into_iter().for_each(|reason| self.add(|| reason));
        }
    }

    fn add(&mut self, word: impl FnOnce() -> Reason) {
        match (self.more == 0).then(word) {
            Some(reason) if self.first.contains(&reason) => {}
            Some(reason) if self.first.len() < MOST_REASONS => self.first.push(reason),
            _ => self.more += 1,
        }
    }

    pub fn finish(mut self) -> Vec<Reason> {
        if self.more > 0 {
            self.first.push(Reason::new(format!("There are these reasons and {} more.", self.more), Rule::None));
        }
        self.first
    }
}

fn hindrance_in_words(
    run: &Simulation,
    member: MemberId,
    view: &MessageView,
    hindrance: Hindrance,
    sources: SettingSources,
) -> Reason {
    match (hindrance, &view.backlog_key.holder) {
        (Hindrance::State(state), _) => state_in_words(run, member, view, state, sources),
        (Hindrance::NoConsumer { .. }, Holder::Durable { name: subscription, .. }) => {
            let name = &run.engine().topology().members[member].name;
            Reason::new(format!("Subscription {subscription} on {name} has no consumer open."), Rule::SUB_4)
        }
        (Hindrance::Selector(app), _) => {
            Reason::new(format!("It does not match the selector of {}.", run.client_name(app)), Rule::SEL_1)
                .by(Setting::of_client(run, app, &client::SELECTOR))
        }
        (Hindrance::UnitHeld(app), _) => {
            let client = run.client_name(app);
            Reason::new(format!("{client} has room, but another session holds its unit-of-order."), Rule::UOO_3)
                .by(Setting::layered(run, LayeredAttribute::UNIT_OF_ORDER, sources.unit_of_order))
        }
        (same_for_a_consumer, _) => in_words(run, member, same_for_a_consumer),
    }
}

fn state_in_words(
    run: &Simulation,
    member: MemberId,
    view: &MessageView,
    state: MessageState,
    sources: SettingSources,
) -> Reason {
    let name = &run.engine().topology().members[member].name;
    match state {
        MessageState::Delayed { until_ms } if matches!(view.backlog_key.holder, Holder::Forwarder { .. }) => {
            Reason::new(format!("A copy is crossing the network from {name} until {}.", seconds(until_ms)), Rule::DT_1)
        }
        MessageState::Delayed { until_ms } if view.message.delivery_count > 0 => {
            Reason::new(format!("It came back to {name}, and is hidden until {}.", seconds(until_ms)), Rule::RED_1)
                .by(Setting::layered(run, LayeredAttribute::REDELIVERY_DELAY, sources.redelivery_delay))
        }
        MessageState::Delayed { until_ms } => {
            Reason::new(format!("It is hidden on {name} until its delivery time, {}.", seconds(until_ms)), Rule::MSG_11)
                .by(Setting::layered(run, LayeredAttribute::TIME_TO_DELIVER, sources.time_to_deliver))
        }
        MessageState::Ordered => {
            Reason::new(format!("An earlier message of its unit-of-order must leave {name} first."), Rule::UOO_3)
                .by(Setting::layered(run, LayeredAttribute::UNIT_OF_ORDER, sources.unit_of_order))
        }
        MessageState::Prefetched(app) => {
            let client = run.client_name(app);
            Reason::new(format!("It is in the pipeline of {client}, where no other consumer can get it."), Rule::FLOW_5)
                .by(Setting::of_factory(run, app, &factory::MESSAGES_MAXIMUM))
        }
        MessageState::Received { app, in_transaction } => {
            let who = app.map_or("A prepared transaction".into(), |app| run.client_name(app));
            let (end, rule) = if in_transaction { ("committed", Rule::TX_1) } else { ("acknowledged it", Rule::ACK_1) };
            Reason::new(format!("{who} has it, and has not yet {end}."), rule)
        }
        MessageState::Uncommitted => Reason::new("The transaction that sent it has not committed.", Rule::TX_1),
        MessageState::Incomplete => Reason::new("Other parts of its unit-of-work are still missing.", Rule::UOW_2)
            .by(Setting::of_destination(run, member, &destination::UNIT_OF_WORK_POLICY)),
        MessageState::LeftBehind => {
            let topology = run.engine().topology();
            let machine = run.engine().machine_with(member, view.arrival).map(|id| &*topology.machines[id].name);
            let store = topology.jms_servers[topology.members[member].jms_server].store_instance;
            let owner = store.map(|id| &topology.stores[id].resource);
            let is_own = owner.is_some_and(|key| key.kind == crate::domain::Kind::Store);
            let text = format!(
                "It lies on the local disk of {}, until {name} runs there again.",
                machine.unwrap_or("another machine")
            );
            Reason::new(text, Rule::WSM_6)
                .by(Setting::on(owner, if is_own { &failure::SHARED_DISK } else { &failure::DEFAULT_STORE_SHARED }))
        }
        MessageState::Visible => Reason::new(format!("It is about to leave {name}."), Rule::None),
    }
}
