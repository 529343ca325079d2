//! The ledger in one line: where every message is, with the reasons behind each figure.

use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::Node;
use yew::prelude::*;

use crate::engine::{Ledger, MemberView, MessageState};
use crate::jms::MessageId;
use crate::scenario::Simulation;
use crate::scenario::why::{Recent, Topic};
use crate::web::inspector::RecentMessages;
use crate::web::sandbox::{use_live, use_sandbox};
use crate::web::widgets::{Tone, grouped, rule_tag};

const MOST_REASONS: usize = 12;
const MOST_EXAMPLES: usize = 5;

/// Words, the rule behind them or "", and a count.
type Reason = (String, &'static str, u64);

struct Figure {
    label: &'static str,
    meaning: &'static str,
    /// Its colour while it is not zero.
    tone: Tone,
    count: fn(&Ledger) -> u64,
    reasons: fn(&Simulation, &Ledger) -> Vec<Reason>,
    examples: Examples,
}

/// Which messages a figure offers to follow.
enum Examples {
    Recent(Topic),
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
        views.map(|view| view.message.id).take(MOST_EXAMPLES).collect()
    }
}

const FIGURES: [Figure; 9] = [
    Figure {
        label: "sent",
        examples: Examples::Recent(Topic::Sent),
        meaning: "Sends that the broker accepted since the start or the last reload.",
        tone: Tone::Neutral,
        count: |ledger| ledger.sent,
        reasons: |_, ledger| {
            vec![
                ("besides: found in the stores after a reload".into(), "", ledger.recovered),
                ("besides: copies for further subscriptions and members".into(), "", ledger.copies),
                ("of these: rolled back before they arrived".into(), "TX-2", ledger.rolled_back),
                ("of these: joined into a unit-of-work".into(), "UOW-2", ledger.assembled),
            ]
        },
    },
    Figure {
        label: "waiting",
        examples: Examples::Waiting,
        meaning: "On a running destination, and with no consumer yet.",
        tone: Tone::Neutral,
        count: |ledger| ledger.waiting,
        reasons: |shown, _| by_member(shown, "", |view| u64::from(view.running) * view.statistics.current.messages),
    },
    Figure {
        label: "in flight",
        examples: Examples::InFlight,
        meaning: "Held by a session or a transaction: prefetched, being processed, or not yet committed.",
        tone: Tone::Neutral,
        count: |ledger| ledger.in_flight,
        reasons: |shown, _| {
            let attachments = shown.engine().attachments();
            let held = attachments.iter().flat_map(|held| {
                let name = shown.client_name(held.app);
                [
                    (format!("in the pipeline of {name}"), "FLOW-5", held.pipeline),
                    (format!("not yet acknowledged by {name}"), "", held.unacknowledged),
                ]
            });
            held.collect()
        },
    },
    Figure {
        label: "stranded",
        examples: Examples::Stranded,
        meaning: "Safe in the store of a JMS server that is not running. They move again when it restarts or migrates.",
        tone: Tone::Warn,
        count: |ledger| ledger.stranded,
        reasons: |shown, _| {
            by_member(shown, "HA-1", |view| {
                u64::from(!view.running) * (view.statistics.current.messages + view.statistics.pending.messages)
            })
        },
    },
    Figure {
        label: "consumed",
        examples: Examples::Recent(Topic::Consumed),
        meaning: "Acknowledged or committed by a consumer.",
        tone: Tone::Neutral,
        count: |ledger| ledger.consumed,
        reasons: |shown, _| {
            shown
                .clients()
                .iter()
                .map(|client| (format!("by {}, over the whole run", client.name), "", client.consumed.acknowledged))
                .collect()
        },
    },
    Figure {
        label: "expired",
        examples: Examples::Recent(Topic::Expired),
        meaning: "Dropped because their time-to-live ran out.",
        tone: Tone::Warn,
        count: |ledger| ledger.expired,
        reasons: |_, ledger| vec![("discarded or logged by the expiration policy".into(), "EXP-1", ledger.expired)],
    },
    Figure {
        label: "dead-lettered",
        examples: Examples::Recent(Topic::DeadLettered),
        meaning: "Moved to an error destination. Each is also counted where it is now, such as under waiting.",
        tone: Tone::Warn,
        count: |ledger| ledger.moved_to_error,
        reasons: |_, ledger| vec![("out of redeliveries, or expired".into(), "RED-5", ledger.moved_to_error)],
    },
    Figure {
        label: "lost",
        examples: Examples::Recent(Topic::Lost),
        meaning: "Gone without being consumed, each for a reason that the rules allow.",
        tone: Tone::Danger,
        count: |ledger| ledger.lost_total() + ledger.discarded,
        reasons: |_, ledger| {
            let losses = ledger.lost.iter().map(|(loss, &count)| (loss.reason().0.into(), loss.reason().1, count));
            let deleted = "out of redeliveries, and deleted as there is no error destination";
            losses.chain([(deleted.into(), "RED-5", ledger.discarded)]).collect()
        },
    },
    Figure {
        label: "delivered twice",
        examples: Examples::Recent(Topic::Repeated),
        meaning: "Each time that a message went back for another delivery, even one that is still to come, or was forwarded again.",
        tone: Tone::Warn,
        count: |ledger| ledger.repeated.values().sum(),
        reasons: |_, ledger| {
            ledger.repeated.iter().map(|(why, &count)| (why.reason().0.into(), why.reason().1, count)).collect()
        },
    },
];

fn by_member(shown: &Simulation, rule: &'static str, count: fn(&MemberView) -> u64) -> Vec<Reason> {
    let engine = shown.engine();
    engine
        .topology()
        .members
        .iter()
        .map(|(id, member)| (member.name.to_string(), rule, count(&engine.member_view(id))))
        .collect()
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
    let (sandbox, ledger) = (use_sandbox(), shown.engine().ledger());
    let figure = |(index, figure): (usize, &Figure)| {
        let (count, is_open, open) = ((figure.count)(&ledger), *open == Some(index), open.setter());
        html! {
            <div class={classes!("figure", if count == 0 { "zero" } else { figure.tone.class() })}>
                <button type="button" aria-expanded={is_open.to_string()} onclick={move |_| open.set((!is_open).then_some(index))}>
                    <strong class="number">{grouped(count)}</strong>{" "}<span>{figure.label}</span>
                </button>
                if is_open { {reasons(figure, (figure.reasons)(&shown, &ledger), figure.examples.find(&shown, &sandbox.recent()))} }
            </div>
        }
    };
    html! { <div ref={line} class="ledger" role="group" aria-label="Ledger">{for FIGURES.iter().enumerate().map(figure)}</div> }
}

fn reasons(figure: &Figure, mut reasons: Vec<Reason>, ids: Vec<MessageId>) -> Html {
    reasons.retain(|&(.., count)| count > 0);
    let more = reasons.len().saturating_sub(MOST_REASONS);
    html! {
        <div class="reasons" role="note" aria-label={figure.label}>
            <p>{figure.meaning}</p>
            if !reasons.is_empty() {
                <table class="table"><tbody>
                    for (words, rule, count) in reasons.into_iter().take(MOST_REASONS) {
                        <tr><th scope="row">{words}{rule_tag(rule)}</th><td class="number">{grouped(count)}</td></tr>
                    }
                </tbody></table>
            }
            if more > 0 { <p class="muted">{format!("and {more} more")}</p> }
            <RecentMessages {ids} title="Follow a message" />
        </div>
    }
}
