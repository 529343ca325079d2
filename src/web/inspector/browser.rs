//! The message browser: pages through members, filters by selector, and moves or deletes messages.

use std::rc::Rc;

use serde_json::Value;
use yew::prelude::*;

use super::message::MessageDetails;
use super::monitor::apply_all;
use crate::sandbox::{Question, Sandbox, use_live, use_model, use_sandbox};
use crate::widgets::{
    AttributeField, Badge, Button, Choice, Dialog, Glyph, IconButton, Look, Select, SelectorField, Tone,
    confirm_buttons, counted, grouped, use_id,
};
use jms_sandbox_core::domain::{Attribute, MemberId, Topology};
use jms_sandbox_core::engine::{BacklogKey, Holder, Loss, MessageState, MessageView};
use jms_sandbox_core::jms::{Message, Selector};
use jms_sandbox_core::scenario::Command;
use jms_sandbox_core::sim::Simulation;

const PAGE_ROWS: usize = 12;
/// A member may hold millions. One page looks at no more than this many, matching or not.
const PAGE_SEARCH: usize = 20_000;
const PREVIEW_CHARS: usize = 60;

#[derive(Clone, PartialEq)]
struct MessageRow {
    member: MemberId,
    arrival: u64,
    message: Message,
    state: String,
    tone: Tone,
    backlog_key: Rc<BacklogKey>,
    /// The subscription or forwarder that holds this copy.
    owner: Option<String>,
    holder: Option<String>,
    /// Sessions and transactions keep what they hold.
    is_movable: bool,
}

struct Page {
    rows: Vec<MessageRow>,
    /// How many messages it looked at.
    searched: usize,
    has_more: bool,
}

impl Page {
    fn read(shown: &Simulation, members: &[MemberId], selector: Option<&Selector>, start: usize) -> Self {
        let all = members.iter().flat_map(|&member| shown.engine().messages(member).map(move |view| (member, view)));
        let mut rest = all.skip(start).peekable();
        let (mut rows, mut searched) = (Vec::new(), 0);
        while rows.len() < PAGE_ROWS
            && searched < PAGE_SEARCH
            && let Some((member, view)) = rest.next()
        {
            searched += 1;
            if selector.is_none_or(|selector| selector.matches(view.message)) {
                rows.push(MessageRow::new(shown, member, view));
            }
        }
        Self { rows, searched, has_more: rest.peek().is_some() }
    }
}

impl MessageRow {
    fn new(shown: &Simulation, member: MemberId, view: MessageView) -> Self {
        let tone = match view.state {
            _ if view.expired => Tone::Danger,
            MessageState::Visible if !view.paused => Tone::Neutral,
            MessageState::Prefetched(_) | MessageState::Received { .. } => Tone::Accent,
            _ => Tone::Warn,
        };
        // A non-durable subscription has only a number, so it goes by its consumer, as on the stage.
        let consumer = || {
            let backlogs = shown.engine().member_view(member).backlogs;
            let app = *backlogs.iter().find(|it| it.backlog_key == *view.backlog_key)?.consumers.first()?;
            Some(format!("{} {}", shown.client_name(app), view.backlog_key.holder.name()?))
        };
        let is_numbered = matches!(view.backlog_key.holder, Holder::NonDurable { .. });
        let owner = is_numbered.then(consumer).flatten().or_else(|| view.backlog_key.holder.name());
        let holder = match &view.backlog_key.holder {
            holder @ Holder::Durable { .. } => holder.name().map(|name| format!("for subscription {name}")),
            Holder::NonDurable { .. } => {
                owner.as_ref().map(|name| format!("for the non-durable subscription of {name}"))
            }
            Holder::Forwarder { to } => Some(format!("to be forwarded to {to}")),
            Holder::Queue | Holder::Staged => None,
        };
        let is_movable =
            matches!(view.state, MessageState::Visible | MessageState::Ordered | MessageState::Delayed { .. });
        Self {
            member,
            arrival: view.arrival,
            backlog_key: view.backlog_key.clone(),
            message: view.message.clone(),
            state: view.state_text(),
            tone,
            owner,
            holder,
            is_movable,
        }
    }
}

/// Some messages: how to say which, and for each member the arguments that pick them.
#[derive(Clone, PartialEq)]
struct Picked {
    words: String,
    members: Vec<Rc<str>>,
    selector: Option<Rc<str>>,
    arrival: Option<u64>,
    /// On a topic, the one subscription whose copies are meant.
    copies_of: Option<Rc<str>>,
}

impl Picked {
    /// The commands that move them to `to`, or else delete them.
    fn commands(&self, to: Option<&str>) -> Vec<Command> {
        let command = |destination| {
            let (selector, arrival, copies_of) = (self.selector.clone(), self.arrival, self.copies_of.clone());
            match to {
                Some(to) => Command::MoveMessages { destination, to: to.into(), selector, arrival, copies_of },
                None => Command::DeleteMessages { destination, selector, arrival, copies_of },
            }
        };
        self.members.iter().cloned().map(command).collect()
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct BrowserProps {
    pub members: Vec<MemberId>,
}

#[component]
pub(super) fn Browser(props: &BrowserProps) -> Html {
    let (shown, sandbox, id) = (use_live(), use_sandbox(), use_id());
    let (only, filter, opened, moving) =
        (use_state(String::new), use_state(String::new), use_state(|| None), use_state(|| None));
    // Where each page after the first began.
    let starts = use_state(Vec::<usize>::new);
    let topology = shown.engine().topology();
    let name = |member: MemberId| topology.members[member].name.clone();
    let members = props
        .members
        .iter()
        .find(|&&member| *name(member) == **only)
        .map_or_else(|| props.members.clone(), |&member| vec![member]);
    let selector = use_memo((*filter).clone(), |filter| Selector::parse(filter));
    let start = starts.last().copied().unwrap_or(0);
    // Skipping costs as much as reading, so a page far into the backlog holds still.
    let is_live = start < PAGE_SEARCH;
    let read = || Page::read(&shown, &members, selector.as_ref().as_ref().ok().and_then(Option::as_ref), start);
    let held = use_memo((start, is_live), |_| (!is_live).then(|| Rc::new(read())));
    let page = (*held).clone().unwrap_or_else(|| Rc::new(read()));

    let turn_to = |pages: Vec<usize>| {
        let starts = starts.setter();
        Callback::from(move |()| starts.set(pages.clone()))
    };
    let anew = |state: &UseStateHandle<String>| {
        let (state, rewind) = (state.setter(), turn_to(Vec::new()));
        move |text: String| {
            state.set(text);
            rewind.emit(());
        }
    };
    let rewind_if_held = if is_live { Callback::noop() } else { turn_to(Vec::new()) };
    let actions = |suffix: &str, picked: Picked| {
        let (commands, rewind): (Vec<_>, _) = (picked.commands(None), rewind_if_held.clone());
        let reach = match picked.copies_of {
            Some(_) => "Other subscriptions keep their copies. ",
            None if members.iter().any(|&member| topology.members[member].is_topic) => {
                "Every subscription loses its copies. "
            }
            None => "",
        };
        let question = Question {
            title: format!("Delete {}?", picked.words),
            text: format!("{reach}Undo does not bring messages back."),
            details: Vec::new(),
            confirm: sandbox.action("Delete", move |sandbox| {
                apply_all(sandbox, &commands);
                rewind.emit(());
            }),
        };
        let (sandbox, moving) = (sandbox.clone(), moving.setter());
        html! {
            <div class="row wrap">
                <Button label={format!("Move{suffix}…")} icon={Glyph::Move} onclick={move |()| moving.set(Some(picked.clone()))} />
                <Button label={format!("Delete{suffix}…")} icon={Glyph::Trash} look={Look::Danger} onclick={move |()| sandbox.ask(question.clone())} />
            </div>
        }
    };
    // Nobody can reach into the store of a JMS server that is down (HA-1).
    let is_running = |&member: &MemberId| shown.engine().jms_server_view(topology.members[member].jms_server).running;
    let row = |row: &MessageRow| {
        let identity = (row.member, row.arrival, row.backlog_key.clone());
        let is_open = opened.as_ref() == Some(&identity);
        let (opened, message) = (opened.setter(), &row.message);
        let picked = Picked {
            words: format!(
                "message {}{}",
                message.id,
                row.holder.as_ref().map(|holder| format!(" {holder}")).unwrap_or_default()
            ),
            members: vec![name(row.member)],
            selector: None,
            arrival: Some(row.arrival),
            copies_of: row.backlog_key.holder.name().map(Into::into),
        };
        html! {
            <li key={format!("{identity:?}")} class={classes!("message-row", is_open.then_some("open"))}>
                <button type="button" aria-expanded={is_open.to_string()} onclick={move |_| opened.set((!is_open).then(|| identity.clone()))}>
                    <span class="number">{message.id.to_string()}</span>{" "}
                    <span class="grow clip muted">{message.content.body.preview(PREVIEW_CHARS)}</span>{" "}
                    if members.len() > 1 { <span class="muted">{&*topology.jms_servers[topology.members[row.member].jms_server].name}</span>{" "} }
                    if let Some(name) = &row.owner { <span class="clip muted" title={row.holder.clone()}>{name}</span>{" "} }
                    <Badge tone={row.tone}>{&row.state}</Badge>
                </button>
                if is_open {
                    <div class="stack">
                        <p class="muted small">{format!("On {} {}", name(row.member), row.holder.as_deref().unwrap_or_default())}</p>
                        if row.is_movable && is_running(&row.member) { {actions("", picked)} }
                        <MessageDetails id={message.id} message={Some(message.clone())} />
                    </div>
                }
            </li>
        }
    };
    let is_filtered = !matches!(*selector, Ok(None));
    let everything = Picked {
        words: if is_filtered { "all waiting messages that match" } else { "all waiting messages" }.to_owned(),
        members: members.iter().copied().filter(is_running).map(name).collect(),
        selector: is_filtered.then(|| filter.as_str().into()),
        arrival: None,
        copies_of: None,
    };
    let close_move = {
        let moving = moving.setter();
        rewind_if_held.reform(move |()| moving.set(None))
    };
    let range = format!("{}–{}", grouped(start as u64 + 1), grouped((start + page.searched) as u64));
    html! {
        <div class="padded browser">
            if props.members.len() > 1 {
                <Select
                    label="Member"
                    choices={[Choice::worded("", "All members")].into_iter().chain(props.members.iter().copied().map(name).map(Choice::new)).collect::<Vec<_>>()}
                    value={(*only).clone()}
                    onchange={anew(&only)}
                />
            }
            <SelectorField {id} label="Filter by selector" placeholder="Filter, such as JMSPriority > 4" value={(*filter).clone()} members={members.clone()} oninput={anew(&filter)} />
            if selector.is_ok() {
                if page.rows.is_empty() {
                    <p class="muted nothing">{if page.searched == 0 { "No messages here." } else { "None of these match." }}</p>
                } else {
                    <ul aria-label="Messages">{for page.rows.iter().map(row)}</ul>
                }
                if page.has_more || start > 0 {
                    <div class="row">
                        <span class="grow muted small number">
                            if page.searched > 0 { {if is_filtered { "Searched " } else { "Messages " }}{range} }
                            if !is_live { {", held still"} }
                        </span>
                        <IconButton label="Previous page" icon={Glyph::ChevronLeft} disabled={start == 0} onclick={turn_to(starts[..starts.len().saturating_sub(1)].to_vec())} />
                        <IconButton label="Next page" icon={Glyph::ChevronRight} disabled={!page.has_more} onclick={turn_to([&starts[..], &[start + page.searched]].concat())} />
                    </div>
                }
                if !page.rows.is_empty() && !everything.members.is_empty() { {actions(if is_filtered { " matches" } else { " all" }, everything)} }
            }
            if let Some(picked) = &*moving { <MoveDialog picked={picked.clone()} onclose={close_move} /> }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct MoveProps {
    picked: Picked,
    onclose: Callback<()>,
}

#[component]
fn MoveDialog(MoveProps { picked, onclose }: &MoveProps) -> Html {
    const TO: Attribute = Attribute::text("to", "The queue, topic or member that takes them.").required();
    let (sandbox, shown) = (use_sandbox(), use_model());
    let choices = other_members(shown.engine().topology(), &picked.members);
    let to = use_state(|| choices.first().map_or(Value::Null, |choice| choice.value.as_str().into()));
    let target = to.as_str().unwrap_or_default().to_owned();
    let commands = picked.commands(Some(&target));
    let onsubmit = onclose.reform(move |()| move_or_ask(&sandbox, commands.clone(), &target));
    html! {
        <Dialog title={format!("Move {}", picked.words)} {onclose} {onsubmit} actions={(!choices.is_empty()).then(|| confirm_buttons("Move", onclose))}>
            if choices.is_empty() {
                <p>{"There is no other destination to move them to."}</p>
            } else {
                <AttributeField attribute={&TO} value={(*to).clone()} {choices} brief=true onchange={move |name| to.set(name)} />
            }
        </Dialog>
    }
}

/// A move that would lose messages asks first.
fn move_or_ask(sandbox: &Sandbox, commands: Vec<Command>, to: &str) {
    let losses = sandbox.live().losses_from(&commands);
    if losses.is_empty() {
        return apply_all(sandbox, &commands);
    }
    let detail = |&(loss, count): &(Loss, u64)| {
        let why = match loss {
            Loss::NoSubscriber => "no subscription there would take them",
            Loss::Deleted => "a message moves once, so the other subscriptions' copies are deleted",
            Loss::NotPersistent
            | Loss::SubscriptionEnded
            | Loss::SubscriptionFull
            | Loss::ReplicaUnreachable
            | Loss::AtMostOnce
            | Loss::InBridge
            | Loss::TemporaryDestinationEnded
            | Loss::RemovedByEdit => loss.reason().0,
        };
        format!("{}: {why}", counted(count, "message"))
    };
    let messages = counted(losses.iter().map(|(_, count)| count).sum(), "message");
    sandbox.ask(Question {
        title: format!("Lose {messages}?"),
        text: format!("The move to {to} would lose messages. Undo does not bring them back."),
        details: losses.iter().map(detail).collect(),
        confirm: sandbox.action(&format!("Move and lose {messages}"), move |sandbox| apply_all(sandbox, &commands)),
    });
}

fn other_members(topology: &Topology, sources: &[Rc<str>]) -> Vec<Choice> {
    let others = topology.members.iter().filter(|(_, member)| !sources.contains(&member.name));
    others.map(|(_, member)| Choice::new(&member.name)).collect()
}
