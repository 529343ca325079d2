//! The log: the latest lines of the servers and clients and, on request, each message's moves.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use yew::prelude::*;

use super::transport::clock_parts;
use super::wording::{self, Channel, Line};
use crate::inspector::MessageLink;
use crate::sandbox::{Update, use_live, use_sandbox};
use crate::widgets::{Badge, Button, Look, Tone, grouped, typed};
use jms_sandbox_core::domain::Severity;
use jms_sandbox_core::engine::Event;
use jms_sandbox_core::jms::MessageId;
use jms_sandbox_core::sim::history::Moment;

/// For each channel, so that a flood of messages does not push the log's own lines out.
const MOST_KEPT: usize = 500;
const MOST_SHOWN: usize = 150;

#[derive(Clone, Default)]
pub(super) struct Logbook(Rc<RefCell<Pages>>);

#[derive(Default)]
struct Pages {
    /// By `Channel`, oldest first.
    channels: [VecDeque<Entry>; 2],
    count: u64,
}

struct Entry {
    number: u64,
    event: Event,
    /// Of the frame that brought it.
    heard: Moment,
    /// Equal events in a row are kept as one.
    times: u64,
}

impl PartialEq for Logbook {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Entry {
    fn precedes(&self, moment: Moment) -> bool {
        self.event.at_ms < moment.at_ms || self.heard <= moment
    }
}

impl Pages {
    fn add(&mut self, event: &Event, heard: Moment) {
        let Some(channel) = wording::channel(&event.kind) else { return };
        let entries = &mut self.channels[channel as usize];
        let repeated = entries.back().is_some_and(|last| channel == Channel::Log && last.event.kind == event.kind);
        let before = if repeated { entries.pop_back().map_or(0, |last| last.times) } else { 0 };
        if entries.len() == MOST_KEPT {
            entries.pop_front();
        }
        self.count += 1;
        entries.push_back(Entry { number: self.count, event: event.clone(), heard, times: before + 1 });
    }
}

#[hook]
pub(super) fn use_logbook() -> Logbook {
    let sandbox = use_sandbox();
    let listening = use_memo((), |()| {
        let logbook = Logbook::default();
        let (pages, heard_from) = (logbook.0.clone(), sandbox.clone());
        let subscription = sandbox.subscribe(move |update| match update {
            Update::Frame(events) if !heard_from.is_in_past() => {
                let heard = heard_from.shown().moment();
                events.iter().for_each(|event| pages.borrow_mut().add(event, heard));
            }
            Update::Frame(_) | Update::Jump => {}
            Update::Fork(moment) => pages
                .borrow_mut()
                .channels
                .iter_mut()
                .for_each(|entries| entries.retain(|entry| entry.precedes(moment))),
            Update::NewHistory => drop(pages.take()),
        });
        (logbook, subscription)
    });
    listening.0.clone()
}

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub logbook: Logbook,
}

#[component]
pub(super) fn Log(Props { logbook }: &Props) -> Html {
    let (shown, filter, with_messages, render) =
        (use_live(), use_state(String::new), use_state(|| false), use_force_update());
    let pages = logbook.0.borrow();
    let mut entries: Vec<_> = pages.channels.iter().take(if *with_messages { 2 } else { 1 }).flatten().collect();
    entries.retain(|entry| entry.precedes(shown.moment()));
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.number));
    let wanted = filter.to_lowercase();
    let lines = entries.iter().filter_map(|entry| Some((entry, wording::line(&shown, &entry.event.kind)?)));
    let mut rows: Vec<_> = lines
        .filter(|(_, line)| matches(line, &wanted))
        .take(MOST_SHOWN)
        .map(|(entry, line)| row(entry, line))
        .collect();
    rows.reverse();
    let oninput = {
        let filter = filter.setter();
        move |event: InputEvent| filter.set(typed(&event))
    };
    let onchange = {
        let with_messages = with_messages.clone();
        move |_| with_messages.set(!*with_messages)
    };
    let clear = {
        let logbook = logbook.clone();
        move |()| {
            logbook.0.take();
            render.force_update();
        }
    };
    let nothing = match (entries.is_empty(), *with_messages) {
        (false, _) => "No line matches the filter.",
        (true, false) => "Nothing is logged yet. Crash a server, or turn on message events.",
        (true, true) => "Nothing has happened yet.",
    };
    html! {
        <>
            <div class="drawer-tools">
                <label class="row"><input type="checkbox" checked={*with_messages} {onchange} />{"Message events"}</label>
                <input class="input" type="search" placeholder="Filter" aria-label="Filter the log" value={(*filter).clone()} {oninput} />
                <Button label="Clear" look={Look::Quiet} onclick={clear} />
            </div>
            if rows.is_empty() {
                <p class="drawer-empty">{nothing}</p>
            } else {
                <div class="drawer-scroll log" tabindex="0" role="log" aria-live="off" aria-label="Log lines"><div>{for rows}</div></div>
            }
        </>
    }
}

/// Every word of the filter is somewhere in the line.
fn matches(line: &Line, filter: &str) -> bool {
    let all = || {
        format!("{} {} {} {}", severity_word(line.severity), line.source, line.code.unwrap_or_default(), line.text)
            .to_lowercase()
    };
    filter.split_whitespace().all(|word| all().contains(word))
}

fn severity_word(severity: Option<Severity>) -> &'static str {
    severity.map_or("", |severity| ["Info", "Warning", "Error"][severity as usize])
}

fn row(entry: &Entry, line: Line) -> Html {
    let (whole, fraction) = clock_parts(entry.event.at_ms);
    html! {
        <div key={entry.number} class="log-line">
            <span class="muted number">{whole}{fraction}</span>
            <span>if let Some(severity) = line.severity { <Badge tone={Tone::from(severity)}>{severity_word(line.severity)}</Badge> }</span>
            <strong class="clip" title={line.source.clone()}>{line.source}</strong>
            <span>
                {with_links(&line.text)}if let Some(code) = line.code { {" "}<span class="rule">{code}</span> }
                if entry.times > 1 { {" "}<Badge>{grouped(entry.times)}{" times"}</Badge> }
            </span>
        </div>
    }
}

/// Makes the first message that a line names a link to its journey.
fn with_links(text: &str) -> Html {
    let linked = text.split_once("ID:").and_then(|(before, rest)| {
        let after = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let id = MessageId(rest[..rest.len() - after.len()].parse().ok()?);
        Some(html! { <>{before}<MessageLink {id} />{after}</> })
    });
    linked.unwrap_or_else(|| text.into())
}
