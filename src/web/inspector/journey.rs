//! A message's recent hops, each load-balancing decision with its reasons, from the events that were last shown.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use yew::prelude::*;

use super::monitor::Panel;
use crate::domain::MemberId;
use crate::engine::{AppId, Decision, Event, EventKind, Fate, Origin, Repeat, ReturnCause};
use crate::jms::MessageId;
use crate::web::sandbox::{Update, use_live, use_sandbox};
use crate::web::selection::use_selection;
use crate::web::widgets::{rule_tag, seconds};

const MOST_EVENTS: usize = 30_000;
/// A poison message without a redelivery limit has hops without end.
const FIRST_HOPS: usize = 4;
const LAST_HOPS: usize = 16;

#[derive(Default)]
struct Frames {
    kept: VecDeque<Rc<[Event]>>,
    events: usize,
}

#[derive(Clone, Default)]
struct RecentEvents(Rc<RefCell<Frames>>);

impl PartialEq for RecentEvents {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Frames {
    fn hear(&mut self, update: Update) {
        match update {
            Update::NewHistory => *self = Self::default(),
            Update::Frame(events) if events.is_empty() => {}
            Update::Frame(events) => {
                self.events += events.len();
                self.kept.push_back(events);
                while self.events > MOST_EVENTS
                    && let Some(oldest) = self.kept.pop_front()
                {
                    self.events -= oldest.len();
                }
            }
        }
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct ProviderProps {
    pub children: Html,
}

/// Listens for as long as the page lives, so that a journey is there before anyone asks for it.
#[component]
pub(crate) fn RecentEventsProvider(props: &ProviderProps) -> Html {
    let (sandbox, recent) = (use_sandbox(), use_memo((), |()| RecentEvents::default()));
    let frames = recent.0.clone();
    use_memo((), move |()| sandbox.subscribe(move |update| frames.borrow_mut().hear(update)));
    html! { <ContextProvider<RecentEvents> context={(*recent).clone()}>{props.children.clone()}</ContextProvider<RecentEvents>> }
}

#[derive(PartialEq, Properties)]
pub(super) struct JourneyProps {
    pub message: MessageId,
    pub member: Option<MemberId>,
}

#[component]
pub(super) fn Journey(props: &JourneyProps) -> Html {
    let (shown, sandbox, selection) = (use_live(), use_sandbox(), use_selection());
    let recent: RecentEvents = use_context().expect("a RecentEventsProvider is above the inspector");
    let panel = Panel::new(&shown, &sandbox, &selection);
    let frames = recent.0.borrow();
    let mut hops: Vec<_> = frames
        .kept
        .iter()
        .flat_map(|frame| frame.iter())
        .filter(|event| hop_of(&event.kind) == Some(props.message))
        .collect();
    // A pipeline is worth a line only when the message had to wait in it.
    hops.dedup_by(|next, earlier| {
        let passed_through =
            matches!((&earlier.kind, &next.kind), (EventKind::Prefetched { .. }, EventKind::Delivered { .. }))
                && earlier.at_ms == next.at_ms;
        if passed_through {
            *earlier = *next;
        }
        passed_through
    });
    if hops.is_empty() {
        let member = props.member.filter(|&member| panel.topology.members.contains(member));
        return html! {
            <p class="muted small">
                if let Some(member) = member { {"Seen at "}{panel.member_link(member)}{". "} }
                {"Its earlier steps are too far back, or went by too fast, to be kept."}
            </p>
        };
    }
    let (first, rest) = hops.split_at(FIRST_HOPS.min(hops.len()));
    let (skipped, last) = rest.split_at(rest.len().saturating_sub(LAST_HOPS));
    let item =
        |event: &&Event| html! { <li><time>{seconds(event.at_ms)}</time><div>{panel.hop(&event.kind)}</div></li> };
    html! {
        <ol class="journey">
            {for first.iter().map(item)}
            if !skipped.is_empty() { <li class="muted">{format!("{} more steps", skipped.len())}</li> }
            {for last.iter().map(item)}
        </ol>
    }
}

/// The message that an event is about, if it is worth a line.
fn hop_of(event: &EventKind) -> Option<MessageId> {
    match event {
        EventKind::Routed { message, .. } => *message,
        EventKind::SendBlocked { message, .. } => Some(*message),
        EventKind::Arrived { origin: Origin::Send, .. } | EventKind::Removed { fate: Fate::HandedOn, .. } => None,
        EventKind::Sent { message, .. } | EventKind::Arrived { message, .. } => Some(message.id),
        EventKind::Prefetched { copy, .. }
        | EventKind::Delivered { copy, .. }
        | EventKind::Returned { copy, .. }
        | EventKind::Removed { copy, .. } => Some(copy.message.id),
        _ => None,
    }
}

impl Panel<'_> {
    fn hop(&self, event: &EventKind) -> Html {
        let member = |id: MemberId| &self.topology.members[id].name;
        let client = |app: AppId| self.shown.client_name(app);
        let (text, rule) = match *event {
            EventKind::Routed { ref decision, .. } => return self.decision(decision),
            EventKind::SendBlocked { app, member: to, .. } => {
                (format!("{} waited for quota on {}.", client(app), member(to)), "QUO-4")
            }
            EventKind::Sent { app, via, member: to, in_transaction, compressed_bytes, .. } => {
                let transaction = if in_transaction { ", in a transaction" } else { "" };
                let compressed =
                    compressed_bytes.map(|bytes| format!(", compressed to {bytes} bytes")).unwrap_or_default();
                (
                    format!(
                        "{} sent it through {} to {}{transaction}{compressed}.",
                        client(app),
                        self.topology.servers[via].name,
                        member(to)
                    ),
                    "",
                )
            }
            EventKind::Arrived { member: at, origin, .. } => {
                let (how, rule) = match origin {
                    Origin::Send => ("by a send".to_owned(), ""),
                    Origin::Commit => ("with the commit".to_owned(), "TX-1"),
                    Origin::Assembly => ("as a finished unit-of-work".to_owned(), "UOW-2"),
                    Origin::Replica(from) => (format!("as a copy from {}", member(from)), "DT-1"),
                    Origin::ErrorMove(from) => (format!("as the error destination of {}", member(from)), ""),
                    Origin::ForwardDelay(from) => (format!("from {}, which had no consumer", member(from)), "LB-19"),
                    Origin::StoreAndForward(from) => (format!("forwarded from {}", member(from)), "SAF-1"),
                    Origin::Move(from) => (format!("moved by hand from {}", member(from)), ""),
                };
                (format!("Arrived on {}, {how}.", member(at)), rule)
            }
            EventKind::Prefetched { app, .. } => (format!("Pushed into the pipeline of {}.", client(app)), "FLOW-5"),
            EventKind::Delivered { app, ref copy, .. } => {
                (format!("Delivered from {} to {}.", member(copy.member), client(app)), "")
            }
            EventKind::Returned { cause: ReturnCause::Unseen, ref copy, .. } => {
                (format!("Back on {}, unseen.", member(copy.member)), "FLOW-5")
            }
            EventKind::Returned { cause, delay_ms, ref copy, .. } => {
                let (why, rule) = Repeat::Returned(cause).reason();
                let delay =
                    if delay_ms > 0 { format!(", and hidden for {}", seconds(delay_ms)) } else { String::new() };
                (format!("Back on {}: {why}{delay}.", member(copy.member)), rule)
            }
            EventKind::Removed { fate, .. } => match fate {
                Fate::Acknowledged(Some(app)) => (format!("Acknowledged by {}.", client(app)), ""),
                Fate::Acknowledged(None) => ("Acknowledged.".to_owned(), ""),
                Fate::HandedOn => ("Handed on.".to_owned(), ""),
                Fate::DeadLettered(Some(to)) => (format!("Out of redeliveries, so moved to {}.", member(to)), "RED-5"),
                Fate::DeadLettered(None) => {
                    ("Out of redeliveries, and deleted: there is no error destination.".to_owned(), "RED-5")
                }
                Fate::Expired(Some(to)) => (format!("Expired, and redirected to {}.", member(to)), "EXP-2"),
                Fate::Expired(None) => ("Expired, and dropped.".to_owned(), "EXP-1"),
                Fate::RolledBack => ("Its send was rolled back.".to_owned(), "TX-2"),
                Fate::Lost(loss) => (format!("Lost: {}.", loss.reason().0), loss.reason().1),
            },
            _ => return html! {},
        };
        html! { <>{text}{rule_tag(rule)}</> }
    }

    fn decision(&self, decision: &Decision) -> Html {
        let server = &self.topology.servers[decision.server].name;
        html! {
            <>
                if let Some(chosen) = decision.chosen { {format!("{server} chose ")}{self.member_link(chosen)}{"."} } else { {format!("{server} found no member.")} }
                for run in decision.dropped.chunk_by(|one, next| one.1 == next.1) {
                    <p class="muted">
                        {format!("Not {}: ", run.iter().map(|&(id, _)| &*self.topology.members[id].name).collect::<Vec<_>>().join(", "))}
                        {run[0].1.explain().0}
                        if let Some(setting) = run[0].1.explain().2 { {format!(" ({})", setting.label())} }
                        {"."}{rule_tag(run[0].1.explain().1)}
                    </p>
                }
            </>
        }
    }
}
