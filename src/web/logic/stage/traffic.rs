//! Turns the engine's events into dots that travel at their own pace, and into rates where dots would be too many.
//!
//! The engine does a message's whole journey in one instant. Here each hop starts when the one before it has ended.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::meter::Meter;
use super::shape::LegShape;
use crate::stage::layout::{ClientKey, Layout, Leg, Point};
use crate::stage::token::{MessageToken, TokenMark};
use jms_sandbox_core::domain::{Kind, MemberId, Topology};
use jms_sandbox_core::engine::{AppId, BacklogKey, Event, EventKind, Fate, MessageCopy, Origin, ReturnCause};
use jms_sandbox_core::jms::{Message, MessageId};

/// With those that wait for an earlier hop to end.
const MAX_DOTS: usize = 2000;
/// With more dots and legs in use than the second figure, fewer messages are drawn, and with less than the first, more.
const LOAD: (usize, usize) = (250, 700);
/// A journey takes about this long, so the load then shows what a change has done.
const SAMPLE_EVERY_MS: f64 = 1200.0;
/// Dots that would set out together follow each other this far apart, for at most `MAX_QUEUE_MS`.
const SPACING_MS: f64 = 36.0;
const MAX_QUEUE_MS: f64 = 700.0;
/// A journey that would lag further behind the engine than this, such as a poison message's, is not drawn.
const MAX_LAG_MS: f64 = 4000.0;
const MAX_PREFETCHED: usize = 20_000;
pub const ENDING_MS: f64 = 900.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stop {
    Member(MemberId),
    Client(AppId),
}

pub struct Dot {
    pub token: MessageToken,
    pub message: Message,
    /// The one that it is bound for, or has left.
    pub member: Option<MemberId>,
    pub start_ms: f64,
    pub backwards: bool,
}

/// Everything that moves on one leg.
#[derive(Default)]
pub struct TrafficLane {
    pub dots: Vec<Dot>,
    pub meter: Meter,
    /// Worked out when it is first painted. None if the layout has no such leg.
    pub shape: OnceCell<Option<LegShape>>,
    /// When the last dot sets out, forwards and backwards.
    last_start_ms: [f64; 2],
}

/// Where a message's journey ends in something worth seeing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TrafficEnding {
    Gone(MemberId, Rc<BacklogKey>, MessageToken),
    Acknowledged(ClientKey),
    Refused(ClientKey),
}

#[derive(Default)]
pub struct Traffic {
    pub lanes: BTreeMap<Leg, TrafficLane>,
    /// Each with its start. One of a kind plays at a time.
    pub endings: BTreeMap<TrafficEnding, f64>,
    /// When a dot under way gets to a stop.
    arrivals: BTreeMap<(MessageId, Stop), f64>,
    /// Copies that have already travelled to a pipeline, by member, arrival and application.
    prefetched: BTreeSet<(MemberId, u64, AppId)>,
    dots: usize,
    /// One message in two to this power is drawn, and when that was last changed.
    thinning: (u32, f64),
    /// Every look that a message has had.
    pub seen: BTreeSet<MessageToken>,
    /// Reduced motion: rates only.
    pub is_still: bool,
}

/// One frame's events and what is needed to place them.
pub struct TrafficFrame<'a> {
    pub topology: &'a Topology,
    pub layout: &'a Layout,
    pub now_ms: f64,
    /// How many events each one stands for, where a busy frame kept only its first.
    pub weight: f64,
}

impl Leg {
    pub fn duration_ms(&self) -> f64 {
        match self {
            Self::Work(_) => 180.0,
            Self::Connect(..) | Self::ToLink(..) | Self::FromLink(..) => 340.0,
            Self::Dispatch(..) | Self::Deliver { .. } => 560.0,
            Self::Onward(..) | Self::Transfer(..) | Self::Export(..) | Self::Import(..) => 640.0,
        }
    }
}

impl Dot {
    /// How far along its leg it is. None until it has set out.
    pub fn share(&self, leg: &Leg, now_ms: f64) -> Option<f64> {
        let share = (now_ms - self.start_ms) / leg.duration_ms();
        (share >= 0.0).then_some(if self.backwards { 1.0 - share } else { share })
    }
}

impl TrafficFrame<'_> {
    /// The card of an application that does this; it may have one on each side.
    fn client(&self, app: AppId, sends: bool) -> Option<ClientKey> {
        let kinds = if sends {
            [Kind::Producer, Kind::Consumer, Kind::Mdb, Kind::MessagingBridge]
        } else {
            [Kind::Consumer, Kind::Mdb, Kind::MessagingBridge, Kind::Producer]
        };
        kinds
            .into_iter()
            .map(|kind| ClientKey { app, kind })
            .find(|&key| self.layout.clients.contains_key(&self.layout.card_of(key)))
    }
}

impl Traffic {
    /// Whether the message's dot is still on its way to this member.
    pub fn is_due(&self, message: MessageId, member: MemberId) -> bool {
        self.arrivals.contains_key(&(message, Stop::Member(member)))
    }

    /// Each dot that is under way, where it was painted at `now_ms`.
    pub fn places(&self, now_ms: f64) -> impl Iterator<Item = (Point, &Dot)> {
        self.lanes.iter().flat_map(move |(leg, lane)| {
            let track = lane.shape.get().and_then(Option::as_ref).map(|shape| &shape.track);
            lane.dots.iter().filter_map(move |dot| Some((track?.at(dot.share(leg, now_ms)?), dot)))
        })
    }

    /// The nearest of them within `reach` of a point of the stage.
    pub fn dot_near(&self, at: Point, reach: f64, now_ms: f64) -> Option<&Dot> {
        let dots = self.places(now_ms).map(|(place, dot)| (place.distance(at), dot));
        dots.filter(|&(distance, _)| distance <= reach)
            .min_by(|one, other| one.0.total_cmp(&other.0))
            .map(|(_, dot)| dot)
    }

    pub fn clear(&mut self) {
        *self = Self { is_still: self.is_still, seen: std::mem::take(&mut self.seen), ..Self::default() };
    }

    /// One message in this many is drawn.
    pub fn sample(&self) -> u64 {
        1 << self.thinning.0
    }

    /// By a hash, since every fourth message of a Round-Robin may go to the same member.
    fn is_drawn(&self, message: MessageId) -> bool {
        message.0.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= self.thinning.0
    }

    pub fn is_idle(&self) -> bool {
        self.lanes.is_empty() && self.endings.is_empty() && self.arrivals.is_empty() && self.sample() == 1
    }

    pub fn hear(&mut self, event: &Event, batch: &TrafficFrame) -> Option<()> {
        match event.kind {
            EventKind::Sent { app, via, member, ref message, .. } => {
                let client = batch.client(app, true)?;
                let legs = &batch.layout.legs_to(member, client, via);
                // A reply is a new message, which should still leave after the request has come.
                let start_ms =
                    if client.kind == Kind::Producer { batch.now_ms } else { self.last_delivery_ms(client, batch) };
                self.travel(batch, DotHop::of(message, Stop::Client(app), Stop::Member(member)).after(start_ms), legs);
            }
            EventKind::SendFailed { app, .. } => {
                self.end(TrafficEnding::Refused(batch.client(app, true)?), batch.now_ms, batch)
            }
            EventKind::Arrived { member, ref message, origin } => self.hand_over(batch, message, origin, member)?,
            EventKind::Prefetched { ref copy, app } => {
                let client = batch.client(app, false).filter(|client| client.kind == Kind::Consumer)?;
                if self.prefetched.len() >= MAX_PREFETCHED {
                    self.prefetched.clear();
                }
                self.prefetched.insert((copy.member, copy.arrival, app));
                let hop = DotHop::to_client(copy, app, copy.message.delivery_count > 0);
                self.travel(batch, hop, &batch.layout.legs_from(copy.member, Some(&copy.backlog_key), client, None));
            }
            EventKind::Delivered { ref copy, app, via } => {
                let client = batch.client(app, false)?;
                let hop = DotHop::to_client(copy, app, copy.message.delivery_count > 1);
                if self.prefetched.remove(&(copy.member, copy.arrival, app)) {
                    self.travel(batch, DotHop { from: hop.to, ..hop }, &[Leg::Work(client)]);
                } else {
                    let legs = batch.layout.legs_from(copy.member, Some(&copy.backlog_key), client, Some(via));
                    self.travel(batch, hop, &legs);
                }
            }
            EventKind::Returned { ref copy, app, cause, .. } => {
                let (app, client) = (app?, batch.client(app?, false)?);
                self.prefetched.remove(&(copy.member, copy.arrival, app));
                let hop = DotHop::to_client(copy, app, cause != ReturnCause::Unseen);
                let back = DotHop { from: hop.to, to: hop.from, backwards: true, ..hop };
                let mut legs = batch.layout.legs_from(copy.member, Some(&copy.backlog_key), client, None);
                legs.reverse();
                self.travel(batch, back, &legs);
            }
            EventKind::Bridged { app, copy: None, .. } => {
                self.end(TrafficEnding::Refused(batch.client(app, true)?), batch.now_ms, batch)
            }
            EventKind::Removed { ref copy, fate } => self.remove(batch, copy, fate)?,
            _ => {}
        }
        Some(())
    }

    fn hand_over(&mut self, batch: &TrafficFrame, message: &Message, origin: Origin, to: MemberId) -> Option<()> {
        let hop = |from| DotHop::of(message, Stop::Member(from), Stop::Member(to));
        match origin {
            Origin::Send | Origin::Commit | Origin::Assembly => {}
            Origin::StoreAndForward(from) => {
                let link = batch.topology.members[from].imported.as_ref()?.link;
                self.travel(batch, hop(from), &[Leg::Export(from, link), Leg::Import(link, to)]);
            }
            Origin::ErrorMove(from) => {
                let token = MessageToken::moving(message, true);
                self.travel(batch, DotHop { token, ..hop(from) }, &[Leg::Transfer(from, to)]);
            }
            Origin::Replica(from) | Origin::ForwardDelay(from) | Origin::Move(from) => {
                self.travel(batch, hop(from), &[Leg::Transfer(from, to)]);
            }
        }
        Some(())
    }

    fn remove(&mut self, batch: &TrafficFrame, copy: &MessageCopy, fate: Fate) -> Option<()> {
        let (ending, stop) = match fate {
            Fate::Acknowledged(app) => (TrafficEnding::Acknowledged(batch.client(app?, false)?), Stop::Client(app?)),
            Fate::HandedOn | Fate::DeadLettered(Some(_)) | Fate::Expired(Some(_)) => return None,
            Fate::DeadLettered(None) | Fate::Expired(None) | Fate::RolledBack | Fate::Lost(_) => {
                let token = MessageToken { mark: TokenMark::Expired, ..MessageToken::moving(&copy.message, false) };
                (TrafficEnding::Gone(copy.member, copy.backlog_key.clone(), token), Stop::Member(copy.member))
            }
        };
        if let TrafficEnding::Gone(.., token) = ending {
            self.seen.insert(token);
        }
        if self.is_drawn(copy.message.id) {
            self.end(ending, self.ready_ms(copy.message.id, stop, batch), batch);
        }
        Some(())
    }

    fn end(&mut self, ending: TrafficEnding, start_ms: f64, batch: &TrafficFrame) {
        if !self.is_still && start_ms < batch.now_ms + MAX_LAG_MS {
            self.endings.entry(ending).or_insert(start_ms);
        }
    }

    fn ready_ms(&self, message: MessageId, stop: Stop, batch: &TrafficFrame) -> f64 {
        self.arrivals.get(&(message, stop)).map_or(batch.now_ms, |at_ms| at_ms.max(batch.now_ms))
    }

    fn last_delivery_ms(&self, client: ClientKey, batch: &TrafficFrame) -> f64 {
        if client.kind == Kind::MessagingBridge {
            let is_its = |((_, stop), _): &(&(MessageId, Stop), &f64)| *stop == Stop::Client(client.app);
            return self.arrivals.iter().rev().find(is_its).map_or(batch.now_ms, |(_, &at_ms)| at_ms);
        }
        let leg = Leg::Work(client);
        self.lanes.get(&leg).map_or(batch.now_ms, |lane| lane.last_start_ms[0] + leg.duration_ms())
    }

    fn travel(&mut self, batch: &TrafficFrame, hop: DotHop, legs: &[Leg]) {
        self.seen.insert(hop.token);
        if !self.is_drawn(hop.message.id) {
            return;
        }
        let mut at_ms = self.ready_ms(hop.message.id, hop.from, batch).max(hop.earliest_ms);
        let mut has_dot = false;
        let member =
            [hop.to, hop.from].into_iter().find_map(|stop| if let Stop::Member(id) = stop { Some(id) } else { None });
        for leg in legs {
            let lane = self.lanes.entry(batch.layout.merged(leg)).or_default();
            lane.meter.count(batch.weight);
            let last_ms = &mut lane.last_start_ms[usize::from(hop.backwards)];
            // A dot that is due well before the last one, as from a nearer member, need not wait behind it.
            let start_ms =
                if *last_ms > at_ms + MAX_QUEUE_MS + SPACING_MS { at_ms } else { at_ms.max(*last_ms + SPACING_MS) };
            let is_crowded = lane.meter.is_flowing() || self.dots >= MAX_DOTS || start_ms > at_ms + MAX_QUEUE_MS;
            if is_crowded || self.is_still || start_ms > batch.now_ms + MAX_LAG_MS {
                lane.meter.miss();
                at_ms += leg.duration_ms();
                continue;
            }
            *last_ms = last_ms.max(start_ms);
            lane.dots.push(Dot {
                token: hop.token,
                message: hop.message.clone(),
                member,
                start_ms,
                backwards: hop.backwards,
            });
            self.dots += 1;
            has_dot = true;
            at_ms = start_ms + leg.duration_ms();
        }
        if has_dot {
            self.arrivals.insert((hop.message.id, hop.to), at_ms);
        }
    }

    /// Forgets what has ended. True if a dot has got to a member.
    pub fn advance(&mut self, now_ms: f64, span: (u64, u64)) -> bool {
        self.lanes.retain(|leg, lane| {
            lane.dots.retain(|dot| now_ms < dot.start_ms + leg.duration_ms());
            lane.meter.advance(now_ms, span);
            !lane.dots.is_empty() || !lane.meter.is_idle()
        });
        self.dots = self.lanes.values().map(|lane| lane.dots.len()).sum();
        let (load, (power, since_ms)) = (self.dots + self.lanes.len(), self.thinning);
        if now_ms - since_ms > SAMPLE_EVERY_MS && (load > LOAD.1 || (load < LOAD.0 && power > 0)) {
            self.thinning =
                (if load > LOAD.1 { (power + (load / LOAD.1).ilog2() + 1).min(20) } else { power - 1 }, now_ms);
        }
        self.endings.retain(|_, start_ms| now_ms < *start_ms + ENDING_MS);
        let mut has_landed = false;
        self.arrivals.retain(|(_, stop), at_ms| {
            has_landed |= *at_ms <= now_ms && matches!(stop, Stop::Member(_));
            *at_ms > now_ms
        });
        has_landed
    }
}

#[derive(Clone, Copy)]
struct DotHop<'a> {
    message: &'a Message,
    token: MessageToken,
    from: Stop,
    to: Stop,
    backwards: bool,
    earliest_ms: f64,
}

impl<'a> DotHop<'a> {
    fn of(message: &'a Message, from: Stop, to: Stop) -> Self {
        Self { message, token: MessageToken::moving(message, false), from, to, backwards: false, earliest_ms: 0.0 }
    }

    fn to_client(copy: &'a MessageCopy, app: AppId, redelivered: bool) -> Self {
        let hop = Self::of(&copy.message, Stop::Member(copy.member), Stop::Client(app));
        Self { token: MessageToken::moving(&copy.message, redelivered), ..hop }
    }

    fn after(self, earliest_ms: f64) -> Self {
        Self { earliest_ms, ..self }
    }
}
