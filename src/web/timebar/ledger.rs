//! The ledger in one line: where every message is, with the reasons behind each figure. It has those that occur.

use std::collections::BTreeSet;

use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::Node;
use yew::prelude::*;

use crate::inspector::RecentMessages;
use crate::sandbox::{Update, use_live, use_sandbox};
use crate::widgets::{Tone, grouped, rule_tag};
use jms_sandbox_core::engine::MessageState;
use jms_sandbox_core::explain::{Recent, RecentList};
use jms_sandbox_core::jms::MessageId;
use jms_sandbox_core::rule::Rule;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::ledger::{Figure, FigurePart, Figures};

/// With more figures than this, the ledger has a row to itself.
const MOST_IN_THE_ROW: usize = 7;
const MOST_REASONS: usize = 12;
const MOST_EXAMPLES: usize = 5;

/// How a figure stands on the page.
struct LedgerFigure {
    figure: Figure,
    label: &'static str,
    meaning: &'static str,
    /// Its colour while it is not zero.
    tone: Tone,
    examples: Examples,
}

/// Which messages a figure offers to follow.
enum Examples {
    Recent(RecentList),
    Waiting,
    InFlight,
    Stranded,
}

impl Examples {
    fn find(&self, shown: &Simulation, recent: &Recent) -> Vec<MessageId> {
        if let Self::Recent(topic) = *self {
            return recent.messages(topic).collect();
        }
        let (engine, is_stranded) = (shown.engine(), matches!(self, Self::Stranded));
        let members = engine.topology().members.ids().iter().filter(|&&id| engine.member_is_running(id) != is_stranded);
        let views = members.flat_map(|&id| engine.first_messages(id, MOST_EXAMPLES)).filter(|view| {
            let waits = matches!(
                view.state,
                MessageState::Visible | MessageState::Ordered | MessageState::Delayed { .. } | MessageState::Incomplete
            );
            is_stranded || waits == matches!(self, Self::Waiting)
        });
        // A topic has a message once for each subscription.
        let mut seen = BTreeSet::new();
        views.map(|view| view.message.id).filter(|&id| seen.insert(id)).take(MOST_EXAMPLES).collect()
    }
}

const ENTRIES: [LedgerFigure; 11] = [
    LedgerFigure {
        figure: Figure::Sent,
        label: "sent",
        meaning: "Sends that the broker accepted since the start or the last reload.",
        tone: Tone::Neutral,
        examples: Examples::Recent(RecentList::Sent),
    },
    LedgerFigure {
        figure: Figure::Failed,
        label: "failed",
        meaning: "Sends that were refused, had no connection, or whose transaction failed. A simulated producer does not try them again.",
        tone: Tone::Danger,
        examples: Examples::Recent(RecentList::Failed),
    },
    LedgerFigure {
        figure: Figure::Waiting,
        label: "waiting",
        meaning: "On a running destination, and with no consumer yet. A topic message counts once for each subscription.",
        tone: Tone::Neutral,
        examples: Examples::Waiting,
    },
    LedgerFigure {
        figure: Figure::InFlight,
        label: "in flight",
        meaning: "Held by a session or a transaction: prefetched, being processed, or not yet committed.",
        tone: Tone::Neutral,
        examples: Examples::InFlight,
    },
    LedgerFigure {
        figure: Figure::Stranded,
        label: "stranded",
        meaning: "Safe in the store of a JMS server that is not running. They move again when it restarts or migrates.",
        tone: Tone::Warn,
        examples: Examples::Stranded,
    },
    LedgerFigure {
        figure: Figure::Consumed,
        label: "consumed",
        meaning: "Acknowledged or committed by a consumer.",
        tone: Tone::Neutral,
        examples: Examples::Recent(RecentList::Consumed),
    },
    LedgerFigure {
        figure: Figure::Expired,
        label: "expired",
        meaning: "Dropped because their time-to-live ran out (EXP-1).",
        tone: Tone::Warn,
        examples: Examples::Recent(RecentList::Expired),
    },
    LedgerFigure {
        figure: Figure::MovedToError,
        label: "dead-lettered",
        meaning: "Moved to an error destination, out of redeliveries or expired (RED-5). Each is also counted where it is now, such as under waiting.",
        tone: Tone::Warn,
        examples: Examples::Recent(RecentList::DeadLettered),
    },
    LedgerFigure {
        figure: Figure::Discarded,
        label: "discarded",
        meaning: "Out of redeliveries, and deleted as there is no error destination (RED-5).",
        tone: Tone::Danger,
        examples: Examples::Recent(RecentList::Discarded),
    },
    LedgerFigure {
        figure: Figure::Lost,
        label: "lost",
        meaning: "Gone without being consumed, expired or discarded, each for a reason that the rules allow.",
        tone: Tone::Danger,
        examples: Examples::Recent(RecentList::Lost),
    },
    LedgerFigure {
        figure: Figure::Repeated,
        label: "delivered twice",
        meaning: "Each delivery or forward of a message after its first.",
        tone: Tone::Warn,
        examples: Examples::Recent(RecentList::Repeated),
    },
];

/// What else enters the ledger, or leaves it, and has no place of its own in the line.
fn beside_sent(figures: &Figures) -> Vec<FigurePart> {
    let rows = [
        ("besides: found in the stores after a reload, or seeded as a backlog", Rule::None, Figure::Recovered),
        ("besides: copies for further subscriptions and members", Rule::None, Figure::Copies),
        ("of these: rolled back before they arrived", Rule::TX_2, Figure::RolledBack),
        ("of these: joined into a unit-of-work", Rule::UOW_2, Figure::Assembled),
    ];
    let parts =
        rows.map(|(words, rule, figure)| FigurePart { words: words.to_owned(), rule, count: figures.count(figure) });
    parts.into_iter().filter(|part| part.count > 0).collect()
}

#[component]
pub(super) fn LedgerLine() -> Html {
    let (shown, open, line) = (use_live(), use_state_eq(|| None::<usize>), use_node_ref());
    use_effect_with((open.setter(), line.clone()), |(open, line)| {
        let listeners = ["pointerdown", "keydown"].map(|name| {
            let (open, line) = (open.clone(), line.clone());
            EventListener::new(&gloo::utils::document(), name, move |event| {
                let is_inside =
                    || line.get().is_some_and(|line| line.contains(event.target_dyn_into::<Node>().as_ref()));
                if event.dyn_ref::<KeyboardEvent>().map_or_else(|| !is_inside(), |key| key.key() == "Escape") {
                    open.set(None);
                }
            })
        });
        move || drop(listeners)
    });
    let (sandbox, figures) = (use_sandbox(), shown.figures());
    let occurred = use_mut_ref(BTreeSet::new);
    use_memo((), |()| {
        let occurred = occurred.clone();
        sandbox.subscribe(move |update| {
            matches!(update, Update::NewHistory).then(|| occurred.borrow_mut().clear()).unwrap_or_default()
        })
    });
    let figure = |(index, entry): (usize, &LedgerFigure)| {
        let (count, is_open, open) = (figures.count(entry.figure), *open == Some(index), open.setter());
        let parts = || if entry.figure == Figure::Sent { beside_sent(&figures) } else { figures.parts(entry.figure) };
        html! {
            <div class={classes!("figure", if count == 0 { "zero" } else { entry.tone.class() })} key={index}>
                <button type="button" aria-expanded={is_open.to_string()} onclick={move |_| open.set((!is_open).then_some(index))}>
                    <strong class="number">{grouped(count)}</strong>{" "}<span>{entry.label}</span>
                </button>
                if is_open { {reasons(entry, parts(), entry.examples.find(&shown, &sandbox.recent()))} }
            </div>
        }
    };
    // A figure that has occurred keeps its place, or the line would jump with every message.
    let occurred = &mut *occurred.borrow_mut();
    occurred.extend((0..ENTRIES.len()).filter(|&index| index == 0 || figures.count(ENTRIES[index].figure) > 0));
    let class = classes!("ledger", (occurred.len() > MOST_IN_THE_ROW).then_some("long"));
    html! {
        <div ref={line} {class} role="group" aria-label="Ledger">
            <>{for occurred.iter().map(|&index| figure((index, &ENTRIES[index])))}</>
            if shown.resumed_ms().is_some() { <span class="ledger-since muted small">{"since the reload"}</span> }
        </div>
    }
}

fn reasons(entry: &LedgerFigure, mut parts: Vec<FigurePart>, ids: Vec<MessageId>) -> Html {
    if parts.len() > MOST_REASONS {
        let rest = parts.split_off(MOST_REASONS - 1);
        let count = rest.iter().map(|part| part.count).sum();
        parts.push(FigurePart { words: format!("{} others", grouped(rest.len() as u64)), rule: Rule::None, count });
    }
    html! {
        <div class="reasons" role="note" aria-label={entry.label}>
            <p>{entry.meaning}</p>
            if !parts.is_empty() {
                <table class="table"><tbody>
                    for part in parts {
                        <tr><th scope="row">{part.words}{rule_tag(part.rule)}</th><td class="number">{grouped(part.count)}</td></tr>
                    }
                </tbody></table>
            }
            <RecentMessages {ids} title="Follow a message" />
        </div>
    }
}
