//! What the stage shows of a producer, a consumer or a message-driven bean, and what it is tied to.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::load::{Busy, GAUGE_ROW, Stack};
use super::parts::{Remark, remark};
use super::{CardIdentity, CardSource};
use crate::selection::Selection;
use crate::stage::comings::Comings;
use crate::stage::detail::Detail;
use crate::stage::layout::{CONSUMER_PORT, ClientKey, ClientOutline, ROW};
use crate::stage::text::{Name, bytes, count, seconds_until};
use jms_sandbox_core::domain::catalog::client as attribute;
use jms_sandbox_core::domain::spring::ReceiveWith;
use jms_sandbox_core::domain::{Address, Attributes, Bound, Kind, LinkId, MemberId, ResourceKey, ServerId, jndi_key};
use jms_sandbox_core::engine::{Attachment, BacklogKey};
use jms_sandbox_core::plural::{counted, duration, plural};
use jms_sandbox_core::sim::{ClientStatus, ClientView, SpringView, SuspendedBy, Suspension};

const MAX_POOLS: usize = 9;
const MAX_PASSING_TIES: usize = 16;
pub(super) const LINE: f64 = 14.0;

/// A client's way to a member, or to the members among which it is balanced.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tie {
    pub receives: bool,
    pub server: ServerId,
    pub link: Option<LinkId>,
    pub members: Vec<MemberId>,
    pub backlog_key: Option<Rc<BacklogKey>>,
    pub is_pinned: bool,
}

/// A consumer's session.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Pipeline {
    pub filled: u64,
    pub limit: u64,
    /// How many of its instances have a message in hand.
    pub working: u64,
    /// A loop on `receive()` has no pipeline (LOAD-8).
    pub is_receive_loop: bool,
    pub unacknowledged: u64,
}

/// The beans of one server that listen to one member (MDB-2).
#[derive(Debug, PartialEq)]
pub(super) struct PoolRow {
    pub place: (ServerId, MemberId),
    pub server: Name,
    pub member: Rc<str>,
    pub busy: u64,
    pub beans: u64,
}

#[derive(Debug, PartialEq)]
pub(crate) struct ClientCard {
    pub key: ClientKey,
    pub ties: Vec<Tie>,
    /// The ways that a Spring client takes now and then, open or not. They keep its card in one place.
    pub passing_ties: Vec<Tie>,
    /// When false, its ties are those that it last had, or those that it is configured to have.
    pub is_connected: bool,
    pub identity: CardIdentity,
    pub name: Name,
    /// How many clients it stands for.
    pub(super) count: usize,
    pub(super) host: String,
    pub(super) is_colocated: bool,
    /// Sent by a producer, acknowledged by the others.
    pub(super) done: u64,
    pub(super) failed: u64,
    pub(super) state: &'static str,
    pub(super) status: Remark,
    pub(super) notes: Vec<Remark>,
    pub(super) error: Option<String>,
    pub(super) pipeline: Pipeline,
    pub(super) pools: Vec<PoolRow>,
    pub(super) busy: Option<Busy>,
    pub(super) stack: Option<Stack>,
}

impl ClientCard {
    pub fn read(
        source: &CardSource,
        client: &ClientView,
        attachments: &[&Attachment],
        before: Option<&Self>,
        is_open: bool,
    ) -> Self {
        let resource = ResourceKey::new(client.kind, &client.name);
        let configured = source.simulation.model().get(&resource).map(|resource| &resource.attributes);
        let is_producer = client.kind == Kind::Producer;
        let own: Vec<_> =
            attachments.iter().copied().filter(|attachment| attachment.is_consumer != is_producer).collect();
        let is_connected = !own.is_empty();
        let spring = source.simulation.spring_client(client.app);
        let comings =
            configured.zip(spring.as_ref()).map(|(values, view)| Comings::of(values, view, source.simulation.now_ms()));
        let passing_ties = comings
            .as_ref()
            .zip(spring.as_ref())
            .map(|(comings, view)| passing_ties(source, comings, view, is_producer));
        let passing_ties = passing_ties.unwrap_or_default();
        // A send that waits keeps its connection open.
        let has_closed = client.status == ClientStatus::Running && comings.is_some_and(|comings| comings.has_closed);
        let ties = match before.filter(|before| !before.ties.is_empty() && client.status != ClientStatus::NotStarted) {
            _ if has_closed => Vec::new(),
            _ if is_connected => ties(source, attachments),
            Some(before) => before.ties.clone(),
            None => configured.and_then(|values| intended_tie(source, values, is_producer)).into_iter().collect(),
        };
        let stack = configured.and_then(|values| Stack::read(source, client.app, values, is_open));
        let is_colocated =
            configured.is_some_and(|values| client.kind != Kind::Mdb && values.flag(&attribute::COLOCATED));
        let server = ties.first().map(|tie| &*source.topology.servers[tie.server].name);
        let host = match server.or_else(|| configured?.text(&attribute::SERVER)) {
            _ if has_closed && !is_colocated => "closed".to_owned(),
            _ if client.kind == Kind::Mdb => {
                let targets = configured.map(|values| values.names(&attribute::MDB_TARGETS).join(", "));
                format!("MDB on {}", targets.unwrap_or_default())
            }
            Some(_) if ties.iter().any(|tie| tie.server != ties[0].server) && stack.is_some() => {
                counted(ties.iter().map(|tie| tie.server).collect::<BTreeSet<_>>().len() as u64, "server")
            }
            Some(server) if is_colocated => format!("inside {server}"),
            Some(server) => format!("via {server}"),
            None => String::new(),
        };
        let uses_selected = |tie: &Tie| match *source.selection {
            Selection::Member(id) => tie.members.contains(&id),
            _ => false,
        };
        let is_receive_loop = configured.is_some_and(|values| ReceiveWith::of(values) != ReceiveWith::Listener);
        let mut pipeline =
            own.iter().filter(|_| client.kind == Kind::Consumer).fold(Pipeline::default(), |sum, attachment| {
                Pipeline {
                    filled: sum.filled + attachment.pipeline,
                    limit: if stack.is_some() {
                        sum.limit.saturating_add(attachment.pipeline_limit)
                    } else {
                        sum.limit.max(attachment.pipeline_limit)
                    },
                    working: sum.working + u64::from(attachment.in_listener),
                    is_receive_loop,
                    unacknowledged: sum.unacknowledged + attachment.unacknowledged,
                }
            });
        let busy_threads = source.simulation.busy_threads(client.app);
        if is_receive_loop {
            pipeline.working = busy_threads;
        }
        let pools = if client.kind == Kind::Mdb { pools(source, &own) } else { Vec::new() };
        let (state, mut status) = status(source, client, &own, &pipeline, &pools);
        if let Some(stack) = stack.as_ref().filter(|_| state == "working" && pipeline.working > 0) {
            status.text = format!("{} of {} working", pipeline.working, stack.count);
        }
        let mut notes = notes(client, &own, pools.len(), source.simulation.queued_sends(client.app));
        if let Some(view) = &spring {
            if view.threads > 1 && matches!(state, "working" | "idle") {
                status.text = format!("{busy_threads} of {} threads busy", view.threads);
            }
            let (opened, lost) = (view.counts.connections, source.simulation.mishaps(client.app).dropped);
            notes.insert(0, remark("accent", format!("Spring · {} {}", count(opened), plural(opened, "connection"))));
            notes.extend((lost > 0).then(|| remark("danger", format!("{} lost in work", count(lost)))));
        }
        let card = Self {
            key: ClientKey { app: client.app, kind: client.kind },
            identity: source.identity_of(&resource, is_connected && ties.iter().any(uses_selected)),
            ties,
            passing_ties,
            is_connected,
            name: if is_producer { &source.survey.producers } else { &source.survey.consumers }
                .name(client.name.clone()),
            count: 1,
            host,
            is_colocated,
            done: if is_producer { client.produced.sent } else { client.consumed.acknowledged },
            failed: if is_producer { client.produced.failed } else { client.consumed.failed },
            state,
            status,
            notes,
            error: client.last_error.as_ref().map(ToString::to_string),
            pipeline,
            busy: configured.and_then(|values| Busy::read(source, client, values)),
            stack,
            pools: pools.into_iter().take(MAX_POOLS).collect(),
        };
        match source.simulation.bridge(client.app) {
            Some(bridge) => card.of_bridge(source, &client.name, &bridge),
            None => card,
        }
    }

    pub fn members(&self) -> impl Iterator<Item = MemberId> {
        self.ties.iter().chain(&self.passing_ties).flat_map(|tie| tie.members.iter().copied())
    }

    /// The baseline of the status.
    pub(super) fn status_level(&self) -> f64 {
        match self.key.kind {
            Kind::Producer => 46.0,
            Kind::Consumer => CONSUMER_PORT + 22.0,
            _ => CONSUMER_PORT + 4.0 + self.pools.len() as f64 * ROW,
        }
    }

    /// The baseline of the last line above the gauge.
    pub(super) fn last_level(&self) -> f64 {
        self.status_level() + self.notes.len() as f64 * LINE + self.stack.as_ref().map_or(0.0, Stack::list_height)
    }

    pub fn outline(&self, detail: Detail) -> ClientOutline {
        let is_producer = self.key.kind == Kind::Producer;
        let steady = if self.passing_ties.is_empty() { &self.ties } else { &self.passing_ties };
        let own = steady.iter().filter(|tie| tie.receives != is_producer);
        ClientOutline {
            key: self.key,
            height: match detail {
                Detail::Overview if self.count == 1 => 39.0,
                Detail::Overview | Detail::Brief => 53.0,
                Detail::Full => self.last_level() + 8.0 + if self.busy.is_some() { GAUGE_ROW } else { 0.0 },
            },
            server: own
                .clone()
                .next()
                .filter(|tie| (is_producer && self.passing_ties.len() < 2) || tie.members.is_empty())
                .map(|tie| tie.server),
            members: own.flat_map(|tie| tie.members.iter().copied()).collect(),
            pools: self.pools.iter().map(|pool| pool.place).collect(),
            links: self
                .ties
                .iter()
                .flat_map(|tie| tie.members.iter().filter_map(|&id| Some((id, tie.link?))))
                .collect(),
        }
    }
}

fn ties(source: &CardSource, attachments: &[&Attachment]) -> Vec<Tie> {
    let mut ties: Vec<Tie> = Vec::new();
    for attachment in attachments {
        let members = match (attachment.member, attachment.address) {
            (Some(member), _) => vec![member],
            (None, Some(address)) if !attachment.is_consumer => source.deployed.members_of(address),
            _ => Vec::new(),
        };
        let is_pinned = attachment.member.is_some() || matches!(attachment.address, Some(Address::Member(_)));
        let tie = Tie {
            receives: attachment.is_consumer,
            server: attachment.server,
            link: attachment.link,
            members,
            backlog_key: attachment.backlog_key.clone(),
            is_pinned,
        };
        if !ties.contains(&tie) {
            ties.push(tie);
        }
    }
    ties
}

fn passing_ties(source: &CardSource, comings: &Comings, view: &SpringView, is_producer: bool) -> Vec<Tie> {
    let deployed = source.deployed;
    // An edit may have removed what it last used.
    let address = view.latest.map(|(address, ..)| address).filter(|&address| match address {
        Address::Member(id) => deployed.members.contains(id),
        Address::Distributed(id) => deployed.distributed.contains(id),
    });
    let servers = comings.servers.iter().filter(|&&server| deployed.servers.contains(server));
    let tie = |&server| {
        Some(Tie {
            receives: !is_producer,
            server,
            link: view.link,
            members: deployed.members_of(address?),
            backlog_key: None,
            is_pinned: false,
        })
    };
    // A consumer's lines do not pass by its server.
    servers.take(if is_producer { MAX_PASSING_TIES } else { 1 }).filter_map(tie).collect()
}

/// Where a client will connect, as far as its attributes settle that.
fn intended_tie(source: &CardSource, values: &Attributes, is_producer: bool) -> Option<Tie> {
    let topology = source.topology;
    let server = topology.servers.find(values.text(&attribute::SERVER)?)?;
    let names = &topology.scopes[topology.servers[server].scope].jndi;
    let bound = values.text(&attribute::DESTINATION).and_then(|name| names.get(&jndi_key(name))?.first());
    let members = match bound.map(|binding| binding.object) {
        Some(Bound::Destination(address @ Address::Member(_))) => topology.members_of(address),
        Some(Bound::Destination(address)) if is_producer => topology.members_of(address),
        _ => Vec::new(),
    };
    let factory = values.text(&attribute::FACTORY).and_then(|name| names.get(&jndi_key(name))?.first());
    let link = match factory.map(|binding| binding.object) {
        Some(Bound::Factory(id)) => topology.factories[id].far_end.map(|far_end| far_end.link),
        Some(Bound::Destination(_)) | None => None,
    };
    Some(Tie { receives: !is_producer, server, link, members, backlog_key: None, is_pinned: false })
}

fn pools(source: &CardSource, attachments: &[&Attachment]) -> Vec<PoolRow> {
    // In the order in which their members stand, so that the lines do not cross.
    let host_of = |member| source.service_view(source.member(member).jms_server).map(|view| view.host);
    let mut pools = BTreeMap::<_, (u64, u64)>::new();
    for attachment in attachments {
        if let Some(member) = attachment.member {
            let (busy, beans) = pools.entry((host_of(member), member, attachment.server)).or_default();
            *busy += u64::from(attachment.in_listener);
            *beans += 1;
        }
    }
    let pool = |((_, member, server), (busy, beans))| PoolRow {
        place: (server, member),
        server: source.survey.servers.name(source.deployed.servers[server].name.clone()),
        member: source.member(member).name.clone(),
        busy,
        beans,
    };
    pools.into_iter().map(pool).collect()
}

/// A stable word for tests, and the words on the card.
fn status(
    source: &CardSource,
    client: &ClientView,
    own: &[&Attachment],
    pipeline: &Pipeline,
    pools: &[PoolRow],
) -> (&'static str, Remark) {
    let plain = |state, tone| (state, remark(tone, state));
    let cap = own.iter().find_map(|attachment| attachment.flow_cap);
    let waits_for_quota = || {
        let members = own
            .iter()
            .filter_map(|attachment| attachment.address)
            .flat_map(|address| source.deployed.members_of(address));
        members.into_iter().any(|id| source.simulation.engine().member_view(id).blocked_senders.contains(&client.app))
    };
    if let Some(Suspension { causes, pools }) = source.simulation.suspension(client.app) {
        let text = match causes.iter().min() {
            _ if causes.len() < pools => format!("{} of {pools} suspended", causes.len()),
            Some(&SuspendedBy::Failures { until_ms }) => {
                format!("suspended {}", seconds_until(until_ms, source.simulation.now_ms()))
            }
            Some(SuspendedBy::Hand | SuspendedBy::Server(_)) | None => "suspended".to_owned(),
        };
        return ("suspended", remark("warn", text));
    }
    match (client.status, cap) {
        (ClientStatus::NotStarted, _) => plain("not started", "neutral"),
        (ClientStatus::Connecting, _) => ("connecting", remark("neutral", "about to connect")),
        (ClientStatus::Retrying, _) => ("retrying", remark("warn", "retrying to connect")),
        (ClientStatus::Failed, _) => plain("failed", "danger"),
        (ClientStatus::Failing, _) => ("failing", remark("danger", "its sends fail")),
        (ClientStatus::Finished, _) => plain("finished", "neutral"),
        (ClientStatus::Stopped, _) => plain("stopped", "neutral"),
        (ClientStatus::Undeployed, _) => plain("undeployed", "warn"),
        (ClientStatus::Blocked, _) if waits_for_quota() => plain("blocked on quota", "danger"),
        (_, Some(cap)) => ("throttled", remark("warn", format!("throttled to {}/s", count(cap.round() as u64)))),
        (ClientStatus::Blocked, _) if client.kind == Kind::Consumer => {
            ("blocked", remark("warn", "waiting in receive"))
        }
        (ClientStatus::Blocked, _) => ("blocked", remark("warn", "waiting in send")),
        _ if source.simulation.hands_on().any(|driven| driven.app == client.app) => match pipeline.unacknowledged {
            0 => plain("by hand", "accent"),
            held => ("by hand", remark("accent", format!("{} unacknowledged", count(held)))),
        },
        _ if client.kind == Kind::Producer => {
            let balances = |attachment: &&Attachment| matches!(attachment.address, Some(Address::Distributed(_)));
            let is_pinned = own.iter().copied().find(balances).is_some_and(|attachment| attachment.member.is_some());
            ("sending", remark("ok", if is_pinned { "sending · pinned" } else { "sending" }))
        }
        _ if client.kind == Kind::Mdb => match pools.iter().map(|pool| pool.busy).sum() {
            0 => plain("idle", "neutral"),
            1 => ("working", remark("ok", "1 bean busy")),
            busy => ("working", remark("ok", format!("{busy} beans busy"))),
        },
        _ => match pipeline.unacknowledged.saturating_sub(pipeline.working) {
            0 if pipeline.working > 0 => plain("working", "ok"),
            0 => ("idle", remark("neutral", if pipeline.is_receive_loop { "waiting in receive" } else { "listening" })),
            _ => ("working", remark("ok", format!("{} unacknowledged", count(pipeline.unacknowledged)))),
        },
    }
}

fn notes(client: &ClientView, own: &[&Attachment], pools: usize, queued: u64) -> Vec<Remark> {
    let (produced, consumed) = (client.produced, client.consumed);
    let is_producer = client.kind == Kind::Producer;
    let failed = if is_producer { produced.failed } else { consumed.failed };
    let mut notes = Vec::new();
    let mut add = |applies: bool, tone, text: &dyn Fn() -> String| notes.extend(applies.then(|| remark(tone, text())));
    add(pools > MAX_POOLS, "soft", &|| format!("and {}", counted((pools - MAX_POOLS) as u64, "more pool")));
    add(own.iter().any(|attachment| attachment.outdated), "warn", &|| "outdated connection".to_owned());
    add(queued > 0, "accent", &|| format!("{} more to send", count(queued)));
    // A send that waits a moment is no news, and the card would keep changing its height.
    add(produced.behind_ms >= 1000, "warn", &|| {
        let behind = duration((produced.behind_ms / 1000 * 1000) as f64);
        if produced.queued > 0 {
            format!("{} queued for {behind}", count(produced.queued))
        } else {
            format!("{behind} behind its pace")
        }
    });
    add(produced.replies > 0, "soft", &|| format!("{} {}", count(produced.replies), plural(produced.replies, "reply")));
    add(!is_producer && consumed.sent > 0, "soft", &|| format!("{} sent on", count(consumed.sent)));
    add(produced.wire_bytes < produced.body_bytes, "accent", &|| {
        let saved = produced.body_bytes - produced.wire_bytes;
        format!("saved {} ({}%)", bytes(saved), saved * 100 / produced.body_bytes)
    });
    add(failed > 0, "danger", &|| format!("{} failed", count(failed)));
    add(consumed.redelivered > 0, "soft", &|| format!("{} redelivered", count(consumed.redelivered)));
    let is_troubled =
        matches!(client.status, ClientStatus::Retrying | ClientStatus::Failed) || (is_producer && failed > 0);
    notes.extend(
        client.last_error.as_ref().filter(|_| is_troubled).map(|error| remark("danger", error.exception.name())),
    );
    notes
}
