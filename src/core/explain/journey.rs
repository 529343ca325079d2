//! A message's journey in words, from the events of the code that moved it.

mod trace;

pub use trace::Trace;

pub use super::decision::MemberVerdict;

use super::bridge::is_exactly_once;
use super::decision::{filters, verdicts};
use super::{LayeredAttribute, Reason, Setting, SettingSource, SettingSources, seconds};
use crate::domain::catalog::{destination, factory, foreign};
use crate::domain::{Kind, MemberId};
use crate::engine::{AppId, Event, EventKind, Fate, Layer, Loss, MessageCopy, Origin, Repeat, ReturnCause};
use crate::jms::{Message, MessageId};
use crate::plural::counted;
use crate::rule::Rule;
use crate::sim::Simulation;

/// A poison message without a redelivery limit has hops without end, so only the first and the last are kept.
const FIRST_HOPS: usize = 100;
const LAST_HOPS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Hop {
    pub at_ms: u64,
    pub reason: Reason,
    /// For a balancing decision: one reason for each filter that dropped members, and the same member by member.
    pub filters: Vec<Reason>,
    pub verdicts: Vec<MemberVerdict>,
    /// Set for a hop into a pipeline.
    fetched_by: Option<AppId>,
}

impl Hop {
    fn new(at_ms: u64, reason: Reason) -> Self {
        Self { at_ms, reason, filters: Vec::new(), verdicts: Vec::new(), fetched_by: None }
    }
}

#[derive(Clone, Default)]
pub struct Journey {
    pub hops: Vec<Hop>,
    /// As it was last seen.
    pub message: Option<Message>,
    pub sources: SettingSources,
    /// Of the last send that was accepted: the client and its factory.
    sent: Option<SettingSource>,
    has_failed: bool,
    is_seeded: bool,
    copies: i64,
    /// A bridge has taken it, and has yet to say what became of it.
    is_crossing: bool,
    left_out: u64,
    omits_verdicts: bool,
}

impl EventKind {
    /// The message that this is about.
    pub fn subject(&self) -> Option<MessageId> {
        match self {
            Self::Routed { message, .. } | Self::SendFailed { message, .. } => *message,
            Self::SendBlocked { message, .. } | Self::Unclaimed { message, .. } | Self::Bridged { message, .. } => {
                Some(*message)
            }
            _ => self.message().map(|message| message.id),
        }
    }

    fn message(&self) -> Option<&Message> {
        match self {
            Self::Sent { message, .. } | Self::Arrived { message, .. } => Some(message),
            Self::Placed(copy)
            | Self::Prefetched { copy, .. }
            | Self::Delivered { copy, .. }
            | Self::Returned { copy, .. }
            | Self::Removed { copy, .. } => Some(&copy.message),
            _ => None,
        }
    }
}

impl Journey {
    /// For many journeys at once, where a row for each member in each would be too much.
    pub(super) fn without_verdicts() -> Self {
        Self { omits_verdicts: true, ..Self::default() }
    }

    /// Whether its send was seen, and no copy is left.
    pub fn is_over(&self) -> bool {
        (self.sent.is_some() || self.has_failed || self.is_seeded) && self.copies == 0 && !self.is_crossing
    }

    /// `run` is a state soon after the event, whose names and settings it is told with.
    pub fn hear(&mut self, run: &Simulation, Event { at_ms, kind: event }: &Event) {
        self.note_sources(run, event);
        // Any other message is sent, or arrives, before it is placed.
        if let (EventKind::Placed(copy), None) = (event, &self.message) {
            let text = format!(
                "It was waiting on {} already, as part of a backlog.",
                run.engine().topology().members[copy.member].name
            );
            self.hops.push(Hop::new(*at_ms, Reason::new(text, Rule::MON_6)));
            self.is_seeded = true;
        }
        self.message = event.message().cloned().or(self.message.take());
        match *event {
            EventKind::Sent { app, member, .. } => {
                self.sent = Some(SettingSource::new(run, Layer::Client, member, Some(app)))
            }
            EventKind::SendFailed { .. } => self.has_failed = true,
            EventKind::Delivered { app, .. } => self.is_crossing |= run.is_bridge(app),
            EventKind::Bridged { .. } | EventKind::Returned { .. } => self.is_crossing = false,
            EventKind::Placed(_) => self.copies += 1,
            EventKind::Removed { .. } => self.copies -= 1,
            _ => {}
        }
        let Some(reason) = self.describe(run, *at_ms, event) else { return };
        let mut hop = Hop::new(*at_ms, reason);
        match event {
            EventKind::Routed { app, decision, .. } => {
                hop.filters = filters(run, decision, *app, |_| true);
                if !self.omits_verdicts {
                    hop.verdicts = verdicts(run, decision, *app);
                }
            }
            EventKind::Prefetched { app, .. } => hop.fetched_by = Some(*app),
            // A pipeline is worth a line only when the message had to wait in it.
            EventKind::Delivered { app, .. } => {
                let fetch = self.hops.iter().rposition(|hop| hop.at_ms == *at_ms && hop.fetched_by == Some(*app));
                if let Some(fetch) = fetch.filter(|&index| self.left_out == 0 || index > FIRST_HOPS) {
                    self.hops.remove(fetch);
                }
            }
            _ => {}
        }
        self.hops.push(hop);
        if self.hops.len() > FIRST_HOPS + 1 + LAST_HOPS {
            self.left_out += if self.left_out == 0 { 2 } else { 1 };
            self.hops.remove(FIRST_HOPS + 1);
            let reason = Reason::new(format!("{} more hops are left out.", self.left_out), Rule::None);
            self.hops[FIRST_HOPS] = Hop::new(self.hops[FIRST_HOPS].at_ms, reason);
        }
    }

    fn note_sources(&mut self, run: &Simulation, event: &EventKind) {
        let sources = &mut self.sources;
        if let EventKind::Sent { app, member, layers, .. } = *event {
            let source = |layer| Some(SettingSource::new(run, layer, member, Some(app)));
            *sources = SettingSources {
                delivery_mode: source(layers.delivery_mode),
                time_to_live: source(layers.time_to_live),
                time_to_deliver: source(layers.time_to_deliver),
                unit_of_order: source(layers.unit_of_order),
                redelivery_delay: None,
            };
        } else if let EventKind::Returned { ref copy, app, delay_by: Some(layer), .. } = *event {
            sources.redelivery_delay = Some(SettingSource::new(run, layer, copy.member, app));
        } else if let (EventKind::Arrived { member, message, .. }, Some(before)) = (event, &self.message) {
            // What differs on arrival is the doing of the member that the broker moved it to.
            let changes = [
                (&mut sources.delivery_mode, message.delivery_mode != before.delivery_mode),
                (&mut sources.time_to_live, message.expiration_ms != before.expiration_ms),
                (&mut sources.time_to_deliver, message.delivery_time_ms != before.delivery_time_ms),
                (&mut sources.unit_of_order, message.content.unit_of_order != before.content.unit_of_order),
            ];
            for (source, _) in changes.into_iter().filter(|&(_, is_changed)| is_changed) {
                *source = Some(SettingSource::new(run, Layer::Destination, *member, None));
            }
        }
    }

    /// None for an event that is not worth a line.
    fn describe(&self, run: &Simulation, at_ms: u64, event: &EventKind) -> Option<Reason> {
        let topology = run.engine().topology();
        let (member, client) = (|id: MemberId| &topology.members[id].name, |app| run.client_name(app));
        Some(match *event {
            EventKind::Routed { ref decision, .. } => {
                let choice = decision.chosen.map_or("found no member".to_owned(), |id| format!("chose {}", member(id)));
                Reason::new(format!("{} {choice}.", topology.servers[decision.server].name), Rule::None)
            }
            EventKind::SendBlocked { app, member: to, timeout_by, .. } => {
                Reason::new(format!("{} waited for room on {}.", client(app), member(to)), Rule::QUO_4)
                    .by(Setting::of_quota(run, to))
                    .by(Setting::layered(
                        run,
                        LayeredAttribute::SEND_TIMEOUT,
                        SettingSource::new(run, timeout_by, to, Some(app)),
                    ))
            }
            EventKind::SendFailed { app, member: to, ref error, .. } => {
                let setting = |to| match error.rule {
                    Rule::QUO_7 => Some(Setting::of_size_limit(run, to)),
                    Rule::QUO_8 => Some(Setting::of_protocol_limit(run, app)),
                    Rule::QUO_1 | Rule::QUO_2 | Rule::QUO_3 | Rule::QUO_4 | Rule::QUO_5 | Rule::QUO_6 => {
                        Some(Setting::of_quota(run, to))
                    }
                    _ => None,
                };
                Reason::new(format!("The send of {} failed. {}", client(app), error.message), error.rule)
                    .by(to.and_then(setting))
            }
            EventKind::Sent { app, via, member: to, ref message, in_transaction, compressed_bytes, layers } => {
                let mut text =
                    format!("{} sent it through {} to {}", client(app), topology.servers[via].name, member(to));
                let due_ms = Some(message.delivery_time_ms).filter(|&due_ms| due_ms > at_ms);
                text.extend(in_transaction.then_some(", in a transaction"));
                text.extend(compressed_bytes.map(|bytes| format!(", compressed to {}", counted(bytes.into(), "byte"))));
                text.extend(due_ms.map(|due_ms| format!(", for delivery from {}", seconds(due_ms))));
                let late_ms = Some(message.late_ms)
                    .filter(|&late_ms| late_ms > 0 && message.timestamp_ms == at_ms && !run.is_bridge(app));
                text.extend(
                    late_ms.map(|late_ms| format!(", after {} in the producer's queue", seconds(late_ms.into()))),
                );
                let compression = SettingSource::new(run, layers.compression, to, Some(app));
                Reason::new(text + ".", Rule::None)
                    .by(compressed_bytes
                        .and_then(|_| Setting::layered(run, LayeredAttribute::COMPRESSION, compression)))
                    .by(due_ms.and_then(|_| {
                        Setting::layered(run, LayeredAttribute::TIME_TO_DELIVER, self.sources.time_to_deliver)
                    }))
            }
            EventKind::Arrived { member: at, origin, .. } => {
                let from = |how: &str, from| format!("{how} {}", member(from));
                let (how, rule, setting) = match origin {
                    Origin::Send => return None,
                    Origin::Commit => ("with the commit".to_owned(), Rule::TX_1, None),
                    Origin::Assembly => (
                        "as a finished unit-of-work".to_owned(),
                        Rule::UOW_2,
                        Some((at, &destination::UNIT_OF_WORK_POLICY)),
                    ),
                    Origin::Replica(id) => {
                        (from("as a copy from", id), Rule::DT_1, Some((id, &destination::FORWARDING_POLICY)))
                    }
                    Origin::ErrorMove(id) => {
                        (from("the error destination of", id), Rule::None, Some((id, &destination::ERROR_DESTINATION)))
                    }
                    Origin::ForwardDelay(id) => (
                        from("from", id) + ", which had no consumer",
                        Rule::LB_19,
                        Some((id, &destination::FORWARD_DELAY)),
                    ),
                    Origin::StoreAndForward(id) => (from("forwarded from", id), Rule::SAF_1, None),
                    Origin::Move(id) => (from("moved by hand from", id), Rule::None, None),
                };
                Reason::new(format!("Arrived on {}, {how}.", member(at)), rule)
                    .by(setting.map(|(id, attribute)| Setting::of_destination(run, id, attribute)))
            }
            EventKind::Bridged { app, message, copy, .. } => {
                let (text, rule, attribute) = match copy {
                    Some((to, id)) if id == message => {
                        (format!("forwarded it to {}", member(to)), Rule::BRG_12, &foreign::PRESERVE)
                    }
                    Some((to, id)) => {
                        (format!("forwarded it to {}, where it is {id}", member(to)), Rule::BRG_12, &foreign::PRESERVE)
                    }
                    None => (
                        "had acknowledged it, and could not send it on. It is lost".to_owned(),
                        Rule::BRG_2,
                        &foreign::QUALITY,
                    ),
                };
                Reason::new(format!("The bridge {} {text}.", client(app)), rule)
                    .by(Setting::of_client(run, app, attribute))
            }
            EventKind::Unclaimed { member: at, .. } => {
                let (why, rule) = Loss::NoSubscriber.reason();
                Reason::new(format!("Lost on {}: {why}.", member(at)), rule)
            }
            EventKind::Prefetched { app, ref copy }
                if copy.message.delivery_count > 0 && run.client_key(app).is_some_and(|key| key.kind == Kind::Mdb) =>
            {
                Reason::new(
                    format!("Pushed into the pipeline of {}, behind what is already there.", client(app)),
                    Rule::FLOW_7,
                )
                .by(Setting::of_factory(run, app, &factory::MESSAGES_MAXIMUM))
            }
            EventKind::Prefetched { app, .. } => {
                Reason::new(format!("Pushed into the pipeline of {}.", client(app)), Rule::FLOW_5)
            }
            EventKind::Delivered { app, ref copy, .. } => {
                Reason::new(format!("Delivered from {} to {}.", member(copy.member), client(app)), Rule::None)
            }
            EventKind::Returned { cause: ReturnCause::Unseen, ref copy, .. } => {
                Reason::new(format!("Back on {}, unseen.", member(copy.member)), Rule::FLOW_5)
            }
            EventKind::Returned { cause, delay_ms, delay_by, ref copy, app } => {
                let (why, rule) = Repeat::Returned(cause).reason();
                let hidden =
                    if delay_ms > 0 { format!(", and hidden for {}", seconds(delay_ms)) } else { String::new() };
                let timed = app.filter(|_| cause == ReturnCause::TimedOut);
                let batch = app
                    .filter(|_| cause == ReturnCause::Rollback)
                    .and_then(|app| super::application::batching(run, app));
                let shared = batch.as_ref().map(|batch| format!(" {}", batch.text)).unwrap_or_default();
                Reason::new(
                    format!("Back on {}: {why}{hidden}.{shared}{}", member(copy.member), earlier_policy(run, copy)),
                    rule,
                )
                .by(batch.and_then(|mut batch| batch.settings.pop()))
                .by(timed.map(|app| Setting::of_factory(run, app, &factory::TRANSACTION_TIMEOUT)))
                .by(delay_by.and_then(|_| {
                    Setting::layered(run, LayeredAttribute::REDELIVERY_DELAY, self.sources.redelivery_delay)
                }))
            }
            EventKind::Removed { fate, ref copy } => self.describe_end(run, at_ms, copy, fate)?,
            _ => return None,
        })
    }

    fn describe_end(&self, run: &Simulation, at_ms: u64, copy: &MessageCopy, fate: Fate) -> Option<Reason> {
        let member = |id: MemberId| &run.engine().topology().members[id].name;
        let lifetime = || match copy.message.has_expired(at_ms) {
            true => Setting::layered(run, LayeredAttribute::TIME_TO_LIVE, self.sources.time_to_live),
            false => Some(Setting::of_destination(run, copy.member, &destination::INCOMPLETE_WORK_EXPIRATION)),
        };
        Some(match fate {
            Fate::Acknowledged(Some(app)) if is_exactly_once(run, app) => {
                let text = format!("The bridge {} committed its receive and its send together.", run.client_name(app));
                Reason::new(text, Rule::BRG_2)
            }
            Fate::Acknowledged(Some(app)) => super::spring::early_acknowledgement(run, app, copy.message.id)
                .unwrap_or_else(|| Reason::new(format!("Acknowledged by {}.", run.client_name(app)), Rule::None)),
            Fate::Acknowledged(None) => Reason::new("Acknowledged.", Rule::None),
            Fate::HandedOn => return None,
            Fate::DeadLettered(to) => {
                let end = to.map_or("and deleted: there is no error destination".to_owned(), |to| {
                    format!("so moved to {}", member(to))
                });
                let (limit, client) = (
                    run.engine().redelivery_limit(copy.member, copy.arrival, &copy.message),
                    self.sent.and_then(|sent| sent.client),
                );
                let source = limit.map(|(_, layer)| SettingSource { layer, member: copy.member, client });
                Reason::new(format!("Out of redeliveries, {end}.{}", earlier_policy(run, copy)), Rule::RED_5)
                    .by(Setting::layered(run, LayeredAttribute::REDELIVERY_LIMIT, source))
            }
            Fate::Expired(Some(to)) => Reason::new(format!("Expired, and redirected to {}.", member(to)), Rule::EXP_2)
                .by(lifetime())
                .by(Setting::of_destination(run, copy.member, &destination::EXPIRATION_POLICY)),
            Fate::Expired(None) => {
                Reason::new(format!("Expired, and dropped.{}", earlier_policy(run, copy)), Rule::EXP_1).by(lifetime())
            }
            Fate::RolledBack => Reason::new("Its send was rolled back.", Rule::TX_2),
            Fate::Lost(loss) => {
                let limit = || Setting::of_destination(run, copy.member, &destination::MESSAGES_LIMIT_OVERRIDE);
                let is_volatile = matches!(loss, Loss::NotPersistent | Loss::ReplicaUnreachable);
                Reason::new(format!("Lost on {}: {}.", member(copy.member), loss.reason().0), loss.reason().1)
                    .by((loss == Loss::SubscriptionFull).then(limit))
                    .by(Setting::layered(run, LayeredAttribute::DELIVERY_MODE, self.sources.delivery_mode)
                        .filter(|_| is_volatile))
            }
        })
    }
}

/// A sentence to add where an edit has not reached a copy (RED-9).
fn earlier_policy(run: &Simulation, copy: &MessageCopy) -> &'static str {
    match run.engine().keeps_earlier_policy(copy.member, copy.arrival) {
        true => " It keeps the redelivery limit and the error destination that applied when it arrived (RED-9).",
        false => "",
    }
}
