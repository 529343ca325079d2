//! A message's journey, replayed from the history: each hop, and each balancing decision member by member.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::why::{answer_box, causes, reason_line};
use crate::sandbox::{use_live, use_sandbox};
use crate::selection::{Selection, SelectionHandle, use_selection};
use crate::widgets::{Badge, Tone, seconds};
use jms_sandbox_core::explain::journey::{Hop, MemberVerdict, Trace};
use jms_sandbox_core::explain::{SettingSources, why_waiting};
use jms_sandbox_core::jms::MessageId;

/// A cluster may have 800 members.
const MOST_ROWS: usize = 24;

/// A message's trace so far, and whether it has caught up with the run.
#[hook]
pub(super) fn use_trace(id: MessageId) -> (Rc<RefCell<Trace>>, bool) {
    let (_shown, sandbox, render) = (use_live(), use_sandbox(), use_force_update());
    let trace = use_memo((id, sandbox.jumps()), |_| RefCell::new(Trace::new(&sandbox.history(), id)));
    let is_complete = sandbox.pursue(&mut trace.borrow_mut());
    use_effect(move || {
        let next = (!is_complete).then(|| Timeout::new(10, move || render.force_update()));
        move || drop(next)
    });
    (trace, is_complete)
}

#[derive(PartialEq, Properties)]
pub(super) struct WaitingProps {
    pub message: MessageId,
    pub sources: SettingSources,
}

/// "What is it waiting for?", while a copy is left.
#[component]
pub(super) fn Waiting(props: &WaitingProps) -> Html {
    let shown = use_live();
    why_waiting(&shown, props.message, props.sources).map(|answer| answer_box(&answer)).unwrap_or_default()
}

#[derive(PartialEq, Properties)]
pub(super) struct JourneyProps {
    pub hops: Vec<Hop>,
    pub missing_until_ms: Option<u64>,
    pub is_complete: bool,
}

#[component]
pub(super) fn Journey(props: &JourneyProps) -> Html {
    let selection = use_selection();
    let item = |hop: &Hop| {
        html! {
            <li>
                <time>{seconds(hop.at_ms)}</time>
                {reason_line(&hop.reason)}
                if hop.verdicts.len() > 1 || !hop.filters.is_empty() { {decision(&hop.verdicts, &selection)} }
            </li>
        }
    };
    html! {
        <>
            if let Some(at_ms) = props.missing_until_ms {
                <p class="muted small">{format!("What happened to it before {} is no longer in the history.", seconds(at_ms))}</p>
            } else if props.hops.is_empty() && props.is_complete {
                <p class="muted small">{"No message with this number has been sent by this time."}</p>
            }
            <ol class="journey">{for props.hops.iter().map(item)}</ol>
            if !props.is_complete { <p class="muted small">{"Replaying the history…"}</p> }
        </>
    }
}

fn decision(verdicts: &[MemberVerdict], selection: &SelectionHandle) -> Html {
    let row = |MemberVerdict { member, name, dropped }: &MemberVerdict| {
        let (selection, member) = (selection.setter(), *member);
        html! {
            <tr>
                <th scope="row"><button type="button" class="link" onclick={move |_| selection.set(Selection::Member(member))}>{&**name}</button></th>
                <td>
                    if let Some(reason) = dropped { {&reason.text}{causes(reason)} } else { <Badge tone={Tone::Ok}>{"Chosen"}</Badge> }
                </td>
            </tr>
        }
    };
    html! {
        <table class="table decision" aria-label="Balancing decision">
            <thead class="visually-hidden"><tr><th scope="col">{"Member"}</th><th scope="col">{"Why it was dropped"}</th></tr></thead>
            <tbody>
                {for verdicts.iter().take(MOST_ROWS).map(row)}
                if verdicts.len() > MOST_ROWS {
                    <tr><td colspan="2" class="muted">{format!("And {} more.", verdicts.len() - MOST_ROWS)}</td></tr>
                }
            </tbody>
        </table>
    }
}
