//! A message's journey in words, from the events of the code that moved it.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;

use super::{Scenario, Simulation};
use crate::domain::catalog::{client, destination};
use crate::domain::{Attribute, MemberId};
use crate::engine::{Decision, Event, EventKind, Fate, Interest, Origin, Repeat, ReturnCause};
use crate::jms::MessageId;

/// `journeys` follows this many messages, and each for this many hops.
pub(crate) const MAX_JOURNEYS: u64 = 10_000;
const MAX_HOPS: usize = 200;

/// One sentence, with the rule and the settings that made it so.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reason {
    pub text: String,
    pub rule: &'static str,
    pub settings: Vec<&'static Attribute>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Hop {
    pub at_ms: u64,
    pub text: String,
    pub rule: &'static str,
    /// By attribute name.
    pub settings: Vec<&'static str>,
}

impl Reason {
    fn new(text: impl Into<String>, rule: &'static str) -> Self {
        Self { text: text.into(), rule, settings: Vec::new() }
    }

    fn by(mut self, setting: impl Into<Option<&'static Attribute>>) -> Self {
        self.settings.extend(setting.into());
        self
    }
}

impl EventKind {
    /// The message in whose journey this is a step.
    pub fn hop_of(&self) -> Option<MessageId> {
        match self {
            Self::Routed { message, .. } => *message,
            Self::SendBlocked { message, .. } => Some(*message),
            Self::Arrived { origin: Origin::Send, .. } | Self::Removed { fate: Fate::HandedOn, .. } => None,
            Self::Sent { message, .. } | Self::Arrived { message, .. } => Some(message.id),
            Self::Prefetched { copy, .. }
            | Self::Delivered { copy, .. }
            | Self::Returned { copy, .. }
            | Self::Removed { copy, .. } => Some(copy.message.id),
            _ => None,
        }
    }

    /// A pipeline is worth a line only when the message had to wait in it, so a delivery in the same instant replaces it.
    pub fn supersedes(&self, earlier: &Self) -> bool {
        matches!((earlier, self), (Self::Prefetched { copy: fetched, .. }, Self::Delivered { copy, .. }) if fetched.shelf == copy.shelf)
    }
}

impl Simulation {
    /// What happened first, then for a load-balancing decision one more reason for each filter that dropped members.
    pub fn describe_hop(&self, Event { at_ms, kind: event }: &Event) -> Vec<Reason> {
        let topology = self.engine().topology();
        let member = |id: MemberId| &topology.members[id].name;
        vec![match *event {
            EventKind::Routed { ref decision, .. } => return self.describe_decision(decision),
            EventKind::SendBlocked { app, member: to, .. } => {
                Reason::new(format!("{} waited for room on {}.", self.client_name(app), member(to)), "QUO-4")
                    .by(&client::SEND_TIMEOUT)
            }
            EventKind::Sent { app, via, member: to, ref message, in_transaction, compressed_bytes } => {
                let transaction = if in_transaction { ", in a transaction" } else { "" };
                let compressed =
                    compressed_bytes.map(|bytes| format!(", compressed to {bytes} bytes")).unwrap_or_default();
                let is_delayed = message.delivery_time_ms > *at_ms;
                let delayed = if is_delayed {
                    format!(", for delivery from {} ms", message.delivery_time_ms)
                } else {
                    String::new()
                };
                let (sender, via) = (self.client_name(app), &topology.servers[via].name);
                Reason::new(
                    format!("{sender} sent it through {via} to {}{transaction}{compressed}{delayed}.", member(to)),
                    "",
                )
                .by(compressed_bytes.map(|_| &client::COMPRESSION_THRESHOLD))
                .by(is_delayed.then_some(&client::TIME_TO_DELIVER))
            }
            EventKind::Arrived { member: at, origin, .. } => {
                let (how, rule, setting) = match origin {
                    Origin::Send => ("by a send".to_owned(), "", None),
                    Origin::Commit => ("with the commit".to_owned(), "TX-1", None),
                    Origin::Assembly => {
                        ("as a finished unit-of-work".to_owned(), "UOW-2", Some(&destination::UNIT_OF_WORK_POLICY))
                    }
                    Origin::Replica(from) => {
                        (format!("as a copy from {}", member(from)), "DT-1", Some(&destination::FORWARDING_POLICY))
                    }
                    Origin::ErrorMove(from) => (
                        format!("the error destination of {}", member(from)),
                        "",
                        Some(&destination::ERROR_DESTINATION),
                    ),
                    Origin::ForwardDelay(from) => (
                        format!("from {}, which had no consumer", member(from)),
                        "LB-19",
                        Some(&destination::FORWARD_DELAY),
                    ),
                    Origin::StoreAndForward(from) => (format!("forwarded from {}", member(from)), "SAF-1", None),
                    Origin::Move(from) => (format!("moved by hand from {}", member(from)), "", None),
                };
                Reason::new(format!("Arrived on {}, {how}.", member(at)), rule).by(setting)
            }
            EventKind::Prefetched { app, .. } => {
                Reason::new(format!("Pushed into the pipeline of {}.", self.client_name(app)), "FLOW-5")
            }
            EventKind::Delivered { app, ref copy, .. } => {
                Reason::new(format!("Delivered from {} to {}.", member(copy.member), self.client_name(app)), "")
            }
            EventKind::Returned { cause: ReturnCause::Unseen, ref copy, .. } => {
                Reason::new(format!("Back on {}, unseen.", member(copy.member)), "FLOW-5")
            }
            EventKind::Returned { cause, delay_ms, ref copy, .. } => {
                let (why, rule) = Repeat::Returned(cause).reason();
                let hidden = if delay_ms > 0 { format!(", and hidden for {delay_ms} ms") } else { String::new() };
                Reason::new(format!("Back on {}: {why}{hidden}.", member(copy.member)), rule)
                    .by((delay_ms > 0).then_some(&destination::REDELIVERY_DELAY))
            }
            EventKind::Removed { fate: fate @ Fate::Expired(_), ref copy } if copy.message.has_expired(*at_ms) => {
                self.describe_fate(fate).by(&client::TIME_TO_LIVE)
            }
            EventKind::Removed { fate: fate @ Fate::Expired(_), .. } => {
                self.describe_fate(fate).by(&destination::INCOMPLETE_WORK_EXPIRATION)
            }
            EventKind::Removed { fate, .. } => self.describe_fate(fate),
            _ => return Vec::new(),
        }]
    }

    fn describe_fate(&self, fate: Fate) -> Reason {
        let member = |id: MemberId| &self.engine().topology().members[id].name;
        match fate {
            Fate::Acknowledged(Some(app)) => Reason::new(format!("Acknowledged by {}.", self.client_name(app)), ""),
            Fate::Acknowledged(None) => Reason::new("Acknowledged.", ""),
            Fate::HandedOn => Reason::new("Handed on.", ""),
            Fate::DeadLettered(to) => {
                let end = to.map_or("and deleted: there is no error destination".to_owned(), |to| {
                    format!("so moved to {}", member(to))
                });
                Reason::new(format!("Out of redeliveries, {end}."), "RED-5").by(&destination::REDELIVERY_LIMIT)
            }
            Fate::Expired(Some(to)) => Reason::new(format!("Expired, and redirected to {}.", member(to)), "EXP-2")
                .by(&destination::EXPIRATION_POLICY),
            Fate::Expired(None) => Reason::new("Expired, and dropped.", "EXP-1"),
            Fate::RolledBack => Reason::new("Its send was rolled back.", "TX-2"),
            Fate::Lost(loss) => Reason::new(format!("Lost: {}.", loss.reason().0), loss.reason().1),
        }
    }

    fn describe_decision(&self, decision: &Decision) -> Vec<Reason> {
        let topology = self.engine().topology();
        let choice =
            decision.chosen.map_or("found no member".to_owned(), |id| format!("chose {}", topology.members[id].name));
        let filters = decision.dropped.chunk_by(|one, next| one.1 == next.1).map(|dropped| {
            let names: Vec<_> = dropped.iter().map(|&(id, _)| &*topology.members[id].name).collect();
            let (why, rule, setting) = dropped[0].1.explain();
            Reason::new(format!("Not {}: {why}.", names.join(", ")), rule).by(setting)
        });
        std::iter::once(Reason::new(format!("{} {choice}.", topology.servers[decision.server].name), ""))
            .chain(filters)
            .collect()
    }
}

impl Scenario {
    /// Runs it again, through `until_ms`, with an observer. The engine is deterministic, so this is the same run.
    pub fn journeys(self: Rc<Self>, until_ms: u64) -> BTreeMap<MessageId, Vec<Hop>> {
        let mut simulation = Simulation::new(self, Interest { events: true, decisions: true, ..Interest::default() });
        let mut events = BTreeMap::<_, Vec<Event>>::new();
        let mut done = !simulation.can_run();
        while !done {
            done = simulation.advance(until_ms, 10_000);
            for event in simulation.take_events() {
                let Some(id) = event.kind.hop_of().filter(|id| id.0 <= MAX_JOURNEYS) else { continue };
                let hops = events.entry(id).or_default();
                hops.pop_if(|earlier| earlier.at_ms == event.at_ms && event.kind.supersedes(&earlier.kind));
                if hops.len() < MAX_HOPS {
                    hops.push(event);
                }
            }
        }
        let hops = |event: Event| {
            let hop = move |Reason { text, rule, settings }| Hop {
                at_ms: event.at_ms,
                text,
                rule,
                settings: settings.iter().map(|setting| setting.name).collect(),
            };
            simulation.describe_hop(&event).into_iter().map(hop)
        };
        events.into_iter().map(|(id, events)| (id, events.into_iter().flat_map(hops).collect())).collect()
    }
}
