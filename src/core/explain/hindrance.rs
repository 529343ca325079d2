//! A waiting message and an idle consumer, in words.

use super::{Answer, Layered, Reason, Recent, Sources, messages, seconds};
use crate::domain::catalog::{client, destination, factory, saf};
use crate::domain::{Kind, MemberId, Operation};
use crate::engine::{AppId, BacklogView, DropReason, Hindrance, Holder, MessageState, MessageView, NoRoom};
use crate::explain::Setting;
use crate::jms::MessageId;
use crate::rule::Rule;
use crate::sim::{ClientStatus, ClientView, Simulation};

impl Simulation {
    /// "What is it waiting for?" None once no copy is left. `sources` are its journey's.
    pub fn why_waiting(&self, id: MessageId, sources: Sources) -> Option<Answer> {
        let (engine, mut reasons) = (self.engine(), Vec::new());
        let temporary = engine.temporary_destinations().into_iter().map(|(member, _)| member);
        for member in engine.topology().members.ids().iter().copied().chain(temporary) {
            let spec = &engine.topology().members[member];
            let copies = engine.messages(member).enumerate().filter(|(_, view)| view.message.id == id);
            for (place, view) in copies.take(if spec.is_topic { usize::MAX } else { 1 }) {
                reasons.extend(self.why_copy_waits(member, &view, sources));
                if view.state == MessageState::Visible && !spec.is_topic && place > 0 {
                    reasons
                        .push(Reason::new(format!("It is number {} in line on {}.", place + 1, spec.name), Rule::None));
                }
            }
        }
        (!reasons.is_empty()).then(|| Answer::new("What is it waiting for?", true, reasons))
    }

    pub(super) fn why_copy_waits(&self, member: MemberId, view: &MessageView, sources: Sources) -> Vec<Reason> {
        let name = &self.engine().topology().members[member].name;
        let reason = |hindrance| match hindrance {
            Hindrance::State(state) => self.state_in_words(member, view, state, sources),
            Hindrance::NoConsumer { .. } => match &view.backlog_key.holder {
                holder @ Holder::Durable { .. } => {
                    let subscription = holder.name().unwrap_or_default();
                    Reason::new(format!("Subscription {subscription} on {name} has no consumer open."), Rule::SUB_4)
                }
                _ => self.in_words(member, hindrance),
            },
            Hindrance::Selector(app) => {
                Reason::new(format!("It does not match the selector of {}.", self.client_name(app)), Rule::SEL_1)
                    .by(self.client_setting(app, &client::SELECTOR))
            }
            Hindrance::UnitHeld(app) => {
                let client = self.client_name(app);
                Reason::new(format!("{client} has room, but another session holds its unit-of-order."), Rule::UOO_3)
                    .by(self.layered(Layered::UNIT_OF_ORDER, sources.unit_of_order))
            }
            other => self.in_words(member, other),
        };
        let reasons: Vec<_> = self.engine().hindrances_of_copy(member, view).into_iter().map(reason).collect();
        if reasons.is_empty() {
            vec![Reason::new(format!("It is about to leave {name}."), Rule::None)]
        } else {
            reasons
        }
    }

    fn state_in_words(&self, member: MemberId, view: &MessageView, state: MessageState, sources: Sources) -> Reason {
        let name = &self.engine().topology().members[member].name;
        match state {
            MessageState::Delayed { until_ms } if matches!(view.backlog_key.holder, Holder::Forwarder { .. }) => {
                Reason::new(
                    format!("A copy is crossing the network from {name} until {}.", seconds(until_ms)),
                    Rule::DT_1,
                )
            }
            MessageState::Delayed { until_ms } if view.message.delivery_count > 0 => {
                Reason::new(format!("It came back to {name}, and is hidden until {}.", seconds(until_ms)), Rule::RED_1)
                    .by(self.layered(Layered::REDELIVERY_DELAY, sources.redelivery_delay))
            }
            MessageState::Delayed { until_ms } => Reason::new(
                format!("It is hidden on {name} until its delivery time, {}.", seconds(until_ms)),
                Rule::MSG_11,
            )
            .by(self.layered(Layered::TIME_TO_DELIVER, sources.time_to_deliver)),
            MessageState::Ordered => {
                Reason::new(format!("An earlier message of its unit-of-order must leave {name} first."), Rule::UOO_3)
                    .by(self.layered(Layered::UNIT_OF_ORDER, sources.unit_of_order))
            }
            MessageState::Prefetched(app) => {
                let client = self.client_name(app);
                Reason::new(
                    format!("It is in the pipeline of {client}, where no other consumer can get it."),
                    Rule::FLOW_5,
                )
                .by(self.factory_setting(app, &factory::MESSAGES_MAXIMUM))
            }
            MessageState::Received { app, in_transaction } => {
                let who = app.map_or("A prepared transaction".into(), |app| self.client_name(app));
                let (end, rule) =
                    if in_transaction { ("committed", Rule::TX_1) } else { ("acknowledged it", Rule::ACK_1) };
                Reason::new(format!("{who} has it, and has not yet {end}."), rule)
            }
            MessageState::Uncommitted => Reason::new("The transaction that sent it has not committed.", Rule::TX_1),
            MessageState::Incomplete => Reason::new("Other parts of its unit-of-work are still missing.", Rule::UOW_2)
                .by(self.destination_setting(member, &destination::UNIT_OF_WORK_POLICY)),
            MessageState::Visible => Reason::new(format!("It is about to leave {name}."), Rule::None),
        }
    }

    /// What waits on a member with nobody to take it.
    pub(super) fn unread(&self, member: MemberId) -> Vec<Reason> {
        let (engine, spec) = (self.engine(), &self.engine().topology().members[member]);
        let (view, name) = (engine.member_view(member), &spec.name);
        if !view.running || spec.imported.is_some() {
            return Vec::new();
        }
        if spec.is_topic {
            let idle =
                view.backlogs.iter().filter(|it| it.forwards_to.is_none() && it.consumers.is_empty() && it.waiting > 0);
            let reason = |backlog: &BacklogView| {
                let (subscription, held) =
                    (backlog.backlog_key.holder.name().unwrap_or_default(), messages(backlog.waiting));
                Reason::new(
                    format!("Subscription {subscription} on {name} holds {held} and has no consumer."),
                    Rule::SUB_4,
                )
            };
            return idle.map(reason).collect();
        }
        let held = view.statistics.current.messages + view.statistics.pending.messages;
        if held == 0 || view.statistics.consumers > 0 {
            return Vec::new();
        }
        let mut reasons =
            vec![Reason::new(format!("{name} holds {} and has no consumer.", messages(held)), Rule::None)];
        if let Hindrance::NoConsumer { peer: Some(peer), forward_ms } = engine.lack_of_consumer(member) {
            let peer = &engine.topology().members[peer].name;
            let outlook = forwarding(forward_ms);
            let text = format!("{peer} has one, which takes only from there, and {name} {outlook}.");
            reasons
                .push(Reason::new(text, Rule::LB_19).by(self.destination_setting(member, &destination::FORWARD_DELAY)));
        }
        reasons
    }

    /// "Why is it idle?", or what it is doing.
    pub fn why_idle(&self, client: &ClientView, recent: &Recent) -> Answer {
        let (app, consumers) = (client.app, self.engine().hindrances_of_consumers(client.app));
        let working = consumers.iter().flat_map(|(member, found)| found.iter().map(move |it| (*member, it)));
        let working: Vec<_> = working.filter(|(_, it)| matches!(it, Hindrance::Working(_))).collect();
        if let Some(&(Some(member), first)) = working.first() {
            let reason = match working.len() {
                1 => self.in_words(member, first.clone()).by(self.client_setting(app, &client::WORK)),
                count => Reason::new(format!("{count} of its listeners are at work."), Rule::None),
            };
            return Answer::new("What is it doing?", false, [reason]);
        }
        let mut reasons = Vec::from_iter(self.absence(client, consumers.is_empty()));
        let mut is_hindered = !reasons.is_empty();
        let mut told = Vec::new();
        // The listeners of a bean's pool mostly fare alike.
        for entry @ (member, found) in &consumers {
            if told.contains(&entry) {
                continue;
            }
            told.push(entry);
            let &Some(member) = member else {
                is_hindered = true;
                reasons.push(Reason::new("Its connection has lost its server, and waits for another.", Rule::HA_10));
                continue;
            };
            reasons.extend(found.iter().map(|hindrance| self.in_words(member, hindrance.clone())));
            if found[..] == [Hindrance::Empty] {
                let supply = self.why_supplied(member, recent, false);
                is_hindered |= supply.is_hindered;
                reasons.extend(self.subscription_filter(app, member));
                reasons.extend(supply.reasons.into_iter().filter(|_| supply.is_hindered));
                continue;
            }
            is_hindered = true;
            let placing = recent.placings.get(&app).filter(|it| it.chosen == Some(member) && self.knows(it));
            if let Some(placing) = placing.filter(|_| found.iter().any(|it| matches!(it, Hindrance::Elsewhere(..)))) {
                reasons.push(Reason::new("It was given its member once, when it was created.", Rule::LB_4));
                reasons.extend(self.filters(placing, Some(app), |_| true));
            }
        }
        Answer::new("Why is it idle?", is_hindered, reasons)
    }

    /// Why a client has no consumer at all.
    fn absence(&self, client: &ClientView, has_none: bool) -> Option<Reason> {
        let failure = |outlook: &str| match &client.last_error {
            Some(error) => Reason::new(format!("It has no consumer, and {outlook}. {}", error.message), error.rule),
            None => Reason::new(format!("It has no consumer, and {outlook}."), Rule::None),
        };
        has_none.then(|| match client.status {
            ClientStatus::NotStarted => {
                let resource = self.client_key(client.app).and_then(|key| self.model().get(&key));
                let starts = resource.is_some_and(|it| it.attributes.flag(&client::AUTO_START));
                let attribute = if starts { &client::START } else { &client::AUTO_START };
                Reason::new("It has not started yet.", Rule::None).by(self.client_setting(client.app, attribute))
            }
            ClientStatus::Stopped | ClientStatus::Finished => Reason::new("It has been stopped.", Rule::None),
            ClientStatus::Connecting => Reason::new("It connects as soon as the run goes on.", Rule::None),
            ClientStatus::Retrying => failure("tries again each second"),
            ClientStatus::Failed => failure("has given up"),
            _ if client.kind == Kind::Mdb => failure("waits for a member to run where it can reach it"),
            _ => Reason::new("It has no consumer open.", Rule::None),
        })
    }

    fn subscription_filter(&self, app: AppId, member: MemberId) -> Option<Reason> {
        let backlogs = self.engine().member_view(member).backlogs;
        let selector = backlogs.into_iter().find(|backlog| backlog.consumers.contains(&app))?.selector?;
        let reason = Reason::new(format!("Its subscription takes only what matches {selector}."), Rule::SEL_1);
        Some(reason.by(self.client_setting(app, &client::SELECTOR)))
    }

    /// For a consumer, and for a message where the words are the same.
    fn in_words(&self, member: MemberId, hindrance: Hindrance) -> Reason {
        let topology = self.engine().topology();
        let name_of = |id: MemberId| &topology.members[id].name;
        let (name, client) = (name_of(member), |app| self.client_name(app));
        let forward_delay = || self.destination_setting(member, &destination::FORWARD_DELAY);
        match hindrance {
            Hindrance::State(MessageState::Delayed { until_ms }) => {
                Reason::new(format!("The next message on {name} is hidden until {}.", seconds(until_ms)), Rule::None)
            }
            Hindrance::State(_) | Hindrance::Empty => {
                Reason::new(format!("Nothing waits for it on {name}."), Rule::None)
            }
            Hindrance::Stranded => {
                let (until, rule) = topology.stranded_until(member);
                Reason::new(format!("It is stranded on {name} until {until}."), rule)
            }
            Hindrance::Expired => Reason::new(
                format!("It has expired, and lies on {name} until a scan or a consumer finds it."),
                Rule::EXP_4,
            ),
            Hindrance::Paused(Operation::Consumption) => {
                Reason::new(format!("Consumption is paused on {name}."), Rule::PAUSE_3)
            }
            Hindrance::Paused(_) => Reason::new(format!("Insertion is paused on {name}."), Rule::PAUSE_2),
            Hindrance::NoConsumer { peer: None, .. } => Reason::new(format!("{name} has no consumer."), Rule::None),
            Hindrance::NoConsumer { peer: Some(peer), forward_ms } => {
                let outlook = forwarding(forward_ms);
                Reason::new(
                    format!("{name} has no consumer. {} has, and {name} {outlook}.", name_of(peer)),
                    Rule::LB_19,
                )
                .by(forward_delay())
            }
            Hindrance::NoRoom(app, NoRoom::NotStarted) => {
                Reason::new(format!("The connection of {} is not started.", client(app)), Rule::CON_3)
            }
            Hindrance::NoRoom(app, NoRoom::NotAsking) => {
                Reason::new(format!("{} has no listener, and is not in receive().", client(app)), Rule::None)
            }
            Hindrance::NoRoom(app, NoRoom::PipelineFull) => {
                Reason::new(format!("{} is busy, and its pipeline is full.", client(app)), Rule::FLOW_5)
                    .by(self.factory_setting(app, &factory::MESSAGES_MAXIMUM))
            }
            Hindrance::Selector(app) => Reason::new(
                format!("Messages wait on {name}, but none that is free matches its selector."),
                Rule::SEL_1,
            )
            .by(self.client_setting(app, &client::SELECTOR)),
            Hindrance::UnitHeld(_) => Reason::new(
                format!("All that waits on {name} is in units-of-order that other sessions hold."),
                Rule::UOO_3,
            ),
            Hindrance::Replica(to, why) => {
                Reason::new(format!("A copy waits on {name} for {}: {}.", name_of(to), why.explain().0), Rule::DT_5)
                    .by((why == DropReason::Full).then(|| self.quota_setting(to)))
            }
            Hindrance::Retry(to, at_ms) => {
                let text = format!(
                    "A copy waits on {name} for {}, which was full. The next try is at {}.",
                    name_of(to),
                    seconds(at_ms)
                );
                Reason::new(text, Rule::DT_5).by(Some(self.quota_setting(to)))
            }
            Hindrance::Agent { failure, next_ms } => {
                let failure = failure.map(|text| format!(" {text}")).unwrap_or_default();
                let next = next_ms.map(|at_ms| format!(" The agent next acts at {}.", seconds(at_ms)));
                let agent = &topology.jms_servers[topology.members[member].jms_server].resource;
                let retry = (!failure.is_empty()).then(|| Setting::on(Some(agent), &saf::RETRY_DELAY_BASE));
                Reason::new(
                    format!("It waits on {name} to be forwarded.{failure}{}", next.unwrap_or_default()),
                    Rule::SAF_4,
                )
                .by(retry)
            }
            Hindrance::Working(0) => Reason::new(format!("It is working on a message from {name}."), Rule::None),
            Hindrance::Working(more) => Reason::new(
                format!("It is working on a message from {name}, with {more} more in its pipeline."),
                Rule::None,
            ),
            Hindrance::Unread(count) => {
                Reason::new(format!("Its pipeline has {} that it has not read yet.", messages(count)), Rule::FLOW_5)
            }
            Hindrance::Hoarded(rival, count) => {
                let text =
                    format!("{} has prefetched {}, which no other consumer can get.", client(rival), messages(count));
                Reason::new(text, Rule::FLOW_5).by(self.factory_setting(rival, &factory::MESSAGES_MAXIMUM))
            }
            Hindrance::Elsewhere(peer, count) => {
                let text = format!("{} holds {}, but it takes only from {name}.", name_of(peer), messages(count));
                let is_forsaken = self.engine().member_view(peer).statistics.consumers == 0;
                Reason::new(text, Rule::LB_4).by(is_forsaken.then(forward_delay))
            }
        }
    }
}

fn forwarding(at_ms: Option<u64>) -> String {
    at_ms.map_or("is not forwarding to it".to_owned(), |at_ms| format!("next tries to forward at {}", seconds(at_ms)))
}
