//! The log: the latest lines of the servers and clients and, on request, each message's moves.

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

use crate::inspector::MessageLink;
use crate::sandbox::{Update, use_live, use_sandbox};
use crate::widgets::{Badge, Button, Look, Tone, grouped, typed};
use jms_sandbox_core::jms::MessageId;
use jms_sandbox_core::plural::clock_parts;
use jms_sandbox_web::log::{Logbook, LogbookEntry, LogbookLine};

#[derive(Clone, Default)]
pub(super) struct LogbookHandle(Rc<RefCell<Logbook>>);

impl PartialEq for LogbookHandle {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[hook]
pub(super) fn use_logbook() -> LogbookHandle {
    let sandbox = use_sandbox();
    let listening = use_memo((), |()| {
        let logbook = LogbookHandle::default();
        let (book, heard_from) = (logbook.0.clone(), sandbox.clone());
        let subscription = sandbox.subscribe(move |update| match update {
            Update::Frame(events) if !heard_from.is_in_past() => {
                let heard = heard_from.shown().moment();
                events.iter().for_each(|event| book.borrow_mut().add(event, heard));
            }
            Update::Frame(_) | Update::Jump => {}
            Update::Fork(moment) => book.borrow_mut().discard_after(moment),
            Update::NewHistory => drop(book.take()),
        });
        (logbook, subscription)
    });
    listening.0.clone()
}

#[derive(PartialEq, Properties)]
pub(super) struct LogProps {
    pub logbook: LogbookHandle,
}

#[component]
pub(super) fn Log(LogProps { logbook }: &LogProps) -> Html {
    let (shown, filter, with_messages, render) =
        (use_live(), use_state(String::new), use_state(|| false), use_force_update());
    let book = logbook.0.borrow();
    let lines = book.lines(&shown, *with_messages, &filter);
    let rows: Vec<_> = lines.into_iter().map(|(entry, line)| row(entry, line)).collect();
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
    let nothing = match (book.entries(shown.moment(), *with_messages).next().is_none(), *with_messages) {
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

fn row(entry: &LogbookEntry, line: LogbookLine) -> Html {
    let (whole, fraction) = clock_parts(entry.event.at_ms);
    html! {
        <div key={entry.number} class="log-line">
            <span class="muted number">{whole}{fraction}</span>
            <span>if let Some(severity) = line.severity { <Badge tone={Tone::from(severity)}>{line.severity_word()}</Badge> }</span>
            <strong class="clip" title={line.source.clone()}>{&line.source}</strong>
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
