//! What the stage shows of one physical destination.

use std::rc::Rc;

use super::parts::{RESTART_LINE, Remark, remark};
use super::pile::{Pile, is_held, scale_for};
use super::{CardIdentity, CardSource, Emphasis};
use crate::selection::Selection;
use crate::stage::detail::Detail;
use crate::stage::layout::{MEMBER_PORT, MemberOutline, ROW};
use crate::stage::text::{Name, bytes, count, seconds_until};
use crate::stage::token::MessageToken;
use crate::widgets::Glyph;
use jms_sandbox_core::domain::{Id, JmsServerId, Kind, LinkId, Member, MemberId, Operation, Thresholds};
use jms_sandbox_core::engine::{BacklogKey, BacklogView, Holder, MemberView, MessageView, Statistics};
use jms_sandbox_web::stage::names::without_host;

/// The most messages that the stage looks at in one member.
const SCAN: usize = 64;
const QUEUE_SLOTS: usize = 10;
const BACKLOG_SLOTS: usize = 3;
const MAX_SUBSCRIPTIONS: usize = 6;
pub(super) const OVERVIEW_HEIGHT: f64 = 24.0;
/// As many as `stage.css` has colours for.
const FAMILIES: usize = 5;

/// A subscription, or all of a member's forwarders.
#[derive(Debug, PartialEq)]
pub(super) struct BacklogRow {
    pub backlog_key: Option<Rc<BacklogKey>>,
    pub glyph: Glyph,
    pub name: String,
    pub traits: String,
    pub is_idle: bool,

    pub backlog: u64,
    pub pile: Pile,
}

#[derive(Debug, PartialEq)]
pub(super) struct Chip {
    pub remark: Remark,
    /// For a gauge, in percent.
    pub fill: Option<u64>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct MemberCard {
    pub id: MemberId,
    pub service: JmsServerId,
    pub running: bool,
    pub link: Option<LinkId>,
    pub retry_ms: Option<u64>,
    pub(super) identity: CardIdentity,
    pub(super) name: Rc<str>,
    pub label: Name,
    pub(super) detail: Detail,
    pub(super) kind: Kind,
    /// The colour that the members of one distributed destination share.
    pub(super) family: Option<usize>,
    pub(super) is_temporary: bool,
    pub(super) statistics: Statistics,
    /// None when nothing in the domain uses Per-JVM.
    pub(super) per_jvm_candidate: Option<bool>,
    /// A topic has backlogs in its place.
    pub(super) pile: Option<Pile>,
    pub(super) backlogs: Vec<BacklogRow>,
    pub(super) chips: Vec<Chip>,
    /// The age of its oldest message.
    pub(super) oldest: Option<Remark>,
    /// Its messages can be reached with the Tab key.
    pub(super) is_open: bool,
}

impl MemberCard {
    /// `is_tied` says that a selected client uses it.
    pub fn read(source: &CardSource, id: MemberId, is_tied: bool, detail: Detail) -> Self {
        let engine = source.simulation.engine();
        let is_temporary = !source.topology.members.contains(id);
        let member = source.member(id);
        let view = (is_temporary || source.deployed.members.contains(id)).then(|| engine.member_view(id));
        let statistics = view.as_ref().map_or_else(Statistics::default, |view| view.statistics);
        let total = statistics.current.messages + statistics.pending.messages;
        let slots = match detail {
            Detail::Overview => 0,
            Detail::Full if !member.is_topic => QUEUE_SLOTS,
            Detail::Full | Detail::Brief => BACKLOG_SLOTS,
        };
        let first =
            if slots > 0 && total > 0 { engine.first_messages(id, slots).take(SCAN).collect() } else { Vec::new() };

        let distributed = member.distributed.map(|id| &source.topology.distributed[id]);
        let (in_family, holds_selected) = match *source.selection {
            Selection::Member(other) => {
                let same =
                    source.topology.members.contains(other) && source.member(other).distributed == member.distributed;
                (same && distributed.is_some(), false)
            }
            Selection::Message(_, holder) => (false, holder == Some(id)),
            _ => (distributed.is_some_and(|family| source.has_selected(&family.resource)), false),
        };
        let noun = match distributed {
            _ if is_temporary => "Temporary destination",
            Some(_) => "Member",
            None => member.resource.kind.label(),
        };
        let related = in_family || holds_selected || is_tied;
        let mut identity =
            source.identity(format!("{noun} {}", member.name), &member.resource, Selection::Member(id), related);
        if is_temporary {
            identity.emphasis = Emphasis::of(*source.selection == identity.selection, related);
        }
        let is_imported = member.imported.is_some();
        let per_jvm_candidate = view
            .as_ref()
            .filter(|_| source.survey.uses_per_jvm && distributed.is_some())
            .map(|view| view.running && view.per_jvm_candidate);
        Self {
            id,
            service: member.jms_server,
            running: view.as_ref().is_none_or(|view| view.running),
            link: member.imported.as_ref().map(|imported| imported.link),
            retry_ms: view.as_ref().and_then(|view| view.retry_ms),
            is_open: identity.emphasis == Emphasis::Selected || holds_selected,
            identity,
            name: member.name.clone(),
            label: source
                .survey
                .destinations
                .name(without_host(&member.name, &source.topology.jms_servers[member.jms_server].name)),
            detail,
            kind: match member.is_topic {
                _ if is_imported => member.resource.kind,
                true => Kind::Topic,
                false => Kind::Queue,
            },
            family: member.distributed.map(|id| id.index() % FAMILIES),
            is_temporary,
            statistics,
            per_jvm_candidate,
            oldest: super::load::oldest(source, id, &statistics),
            pile: (!member.is_topic).then(|| Pile::new(source, id, &first.iter().collect::<Vec<_>>(), total, slots)),
            backlogs: view
                .as_ref()
                .filter(|_| member.is_topic && slots > 0)
                .map_or(Vec::new(), |view| backlog_rows(source, id, view, &first)),
            chips: view
                .filter(|_| slots > 0)
                .map_or(Vec::new(), |view| chips(source, id, &view, per_jvm_candidate, detail)),
        }
    }

    /// Gives the bars of all piles one scale, so that they can be compared.
    pub fn share_scale(cards: &mut [Self]) {
        let piles = cards
            .iter_mut()
            .flat_map(|card| card.pile.iter_mut().chain(card.backlogs.iter_mut().map(|row| &mut row.pile)));
        let mut piles: Vec<_> = piles.filter(|pile| pile.rest > 0).collect();
        let scale = scale_for(piles.iter().map(|pile| pile.rest).max().unwrap_or(0));
        piles.iter_mut().for_each(|pile| pile.scale = scale);
    }

    /// Where the rows of messages end.
    pub(super) fn rows_bottom(&self) -> f64 {
        MEMBER_PORT + (self.backlogs.len().max(1) as f64 - 0.5) * ROW
    }

    /// Where the counters end, with the line that explains "received" after a restart.
    pub(super) fn counters_bottom(&self) -> f64 {
        let Statistics { received, received_in_run, .. } = self.statistics;
        match self.detail {
            Detail::Overview => OVERVIEW_HEIGHT,
            Detail::Brief => self.rows_bottom() + 3.0,
            Detail::Full => {
                self.rows_bottom() + 18.0 + if received_in_run > received.messages { RESTART_LINE } else { 0.0 }
            }
        }
    }

    pub(super) fn chips_a_row(&self) -> usize {
        if self.detail == Detail::Full { 2 } else { 1 }
    }

    /// The looks of the messages that it shows.
    pub fn tokens(&self) -> impl Iterator<Item = MessageToken> {
        self.pile.iter().chain(self.backlogs.iter().map(|row| &row.pile)).flat_map(Pile::tokens)
    }

    pub fn outline(&self) -> MemberOutline {
        let height = self.counters_bottom() + self.chips.len().div_ceil(self.chips_a_row()) as f64 * (ROW + 1.0);
        MemberOutline {
            id: self.id,
            height,
            backlogs: self.backlogs.iter().filter_map(|row| row.backlog_key.clone()).collect(),
        }
    }
}

impl CardSource<'_> {
    /// Only the engine knows temporary destinations.
    pub fn member(&self, id: MemberId) -> &Member {
        &(if self.topology.members.contains(id) { self.topology } else { self.deployed }).members[id]
    }
}

fn backlog_rows(source: &CardSource, id: MemberId, view: &MemberView, first: &[MessageView]) -> Vec<BacklogRow> {
    let pile = |backlogs: &[&BacklogView]| {
        let own = first.iter().filter(|message| {
            !is_held(message) && backlogs.iter().any(|view| view.backlog_key == *message.backlog_key)
        });
        let backlog = backlogs.iter().map(|view| view.waiting).sum();
        (backlog, Pile::new(source, id, &own.take(BACKLOG_SLOTS).collect::<Vec<_>>(), backlog, BACKLOG_SLOTS))
    };
    let summary = |glyph, name: String, traits: String, backlogs: &[&BacklogView]| {
        let (backlog, pile) = pile(backlogs);
        BacklogRow { backlog_key: None, glyph, name, traits, is_idle: false, backlog, pile }
    };
    let (forwarders, subscriptions): (Vec<_>, Vec<_>) =
        view.backlogs.iter().partition(|view| view.forwards_to.is_some());
    let (shown, others) = subscriptions.split_at(subscriptions.len().min(MAX_SUBSCRIPTIONS));
    let subscription = |&view: &&BacklogView| {
        let (is_durable, is_idle) =
            (matches!(view.backlog_key.holder, Holder::Durable { .. }), view.consumers.is_empty());
        let name = view.name.clone().or_else(|| view.consumers.first().map(|&app| source.simulation.client_name(app)));
        let traits = [
            (is_idle, "idle"),
            (view.shared, "shared"),
            (is_durable, "durable"),
            (!is_durable && !view.shared, "non-durable"),
        ];
        let traits: Vec<_> = traits.into_iter().filter_map(|(applies, word)| applies.then_some(word)).collect();
        let glyph = Glyph::Of(if is_durable { Kind::Store } else { Kind::Consumer });
        let row = summary(glyph, name.as_deref().unwrap_or("subscription").to_owned(), traits.join(" "), &[view]);
        BacklogRow { backlog_key: Some(view.backlog_key.clone()), is_idle, ..row }
    };
    let mut rows: Vec<_> = shown.iter().map(subscription).collect();
    if !others.is_empty() {
        rows.push(summary(Glyph::More, format!("{} more", others.len()), "subscriptions".to_owned(), others));
    }
    if !forwarders.is_empty() {
        let is_holding = forwarders.iter().any(|view| view.waiting > 0);
        let targets =
            forwarders.iter().filter(|view| !is_holding || view.waiting > 0).filter_map(|view| view.forwards_to);
        let names: Vec<_> =
            targets.map(|to| &*source.topology.jms_servers[source.member(to).jms_server].name).collect();
        let name = if is_holding { "holds" } else { "forwards" };
        let traits = format!("{} {}", if is_holding { "for" } else { "to" }, names.join(", "));
        rows.push(summary(Glyph::Move, name.to_owned(), traits, &forwarders));
    }
    rows
}

/// A setting keeps its chip whether or not it bites just now, so that the card keeps its height.
fn chips(
    source: &CardSource,
    id: MemberId,
    view: &MemberView,
    per_jvm_candidate: Option<bool>,
    detail: Detail,
) -> Vec<Chip> {
    let member = source.member(id);
    let CardSource { deployed, simulation, .. } = source;
    let mut chips: Vec<_> = quota_gauge(source, member, view).into_iter().collect();
    let mut add = |tone, text: String| chips.push(Chip { remark: remark(tone, text), fill: None });
    if source.topology.applications.undeployed_owner(&member.resource).is_some() {
        add("warn", "undeployed".to_owned());
    } else if member.has_failed {
        add("danger", "failed to deploy".to_owned());
    }
    if detail == Detail::Full && simulation.scenario().is_stand_in(&member.resource) {
        add("neutral", "stand-in".to_owned());
    }
    match per_jvm_candidate {
        Some(true) => add("ok", "Per-JVM candidate".to_owned()),
        Some(false) => add("neutral", "not a Per-JVM candidate".to_owned()),
        None => {}
    }
    if let Some(Thresholds([(_, messages), (_, size)])) =
        member.settings.thresholds.or(source.topology.jms_servers[member.jms_server].thresholds)
    {
        let high = if messages == u64::MAX { bytes(size) } else { count(messages) };
        if view.armed || source.service_view(member.jms_server).is_some_and(|service| service.armed) {
            add("warn", format!("threshold {high} armed"));
        } else {
            add("neutral", format!("threshold {high}"));
        }
    }
    if let Some(family) =
        member.distributed.filter(|&id| deployed.distributed.contains(id)).map(|id| &deployed.distributed[id])
    {
        match (family.forward_delay_ms, view.next_forward_ms) {
            (Some(_), Some(at_ms)) => {
                add("accent", format!("forwards in {}", seconds_until(at_ms, simulation.now_ms())))
            }
            (Some(delay_ms), None) => add("neutral", format!("forward delay {}", seconds_until(delay_ms, 0))),
            (None, _) => {}
        }
        let is_weighted = family.resource != member.resource;
        if let Some(it) = family.members.iter().find(|it| is_weighted && it.member == id) {
            add("neutral", format!("weight {} in {}", it.weight, family.resource.name));
        }
    }
    for operation in Operation::ALL.into_iter().filter(|&operation| view.paused[operation as usize]) {
        add("warn", format!("{} paused", operation.name()));
    }
    chips
}

/// Whichever of the two limits is nearer.
fn quota_gauge(source: &CardSource, member: &Member, view: &MemberView) -> Option<Chip> {
    let (quota, used) = (&source.topology.quotas[member.quota], view.quota_used);
    let limits = [(used.bytes, quota.bytes_maximum, true), (used.messages, quota.messages_maximum, false)];
    let percent =
        |&(used, limit, _): &(u64, u64, bool)| used.saturating_mul(100).checked_div(limit).unwrap_or(100).min(100);
    let nearest = limits.into_iter().filter(|&(_, limit, _)| limit < i64::MAX as u64).max_by_key(percent)?;
    let (fill, blocked) = (percent(&nearest), view.blocked_senders.len());
    let text = match nearest {
        _ if blocked > 0 => format!("full · {blocked} blocked"),
        (_, limit, true) => format!("{fill}% of {}", bytes(limit)),
        (used, limit, false) => format!("quota {} of {}", count(used), count(limit)),
    };
    let tone = match fill {
        _ if blocked > 0 => "danger",
        100 => "danger",
        80.. => "warn",
        _ => "accent",
    };
    Some(Chip { remark: remark(tone, text), fill: Some(fill) })
}
