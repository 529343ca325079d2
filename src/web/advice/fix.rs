//! A fix's changes, shown before they are made.

use std::rc::Rc;

use yew::prelude::*;

use crate::sandbox::{Sandbox, use_sandbox};
use crate::widgets::{Button, Dialog, Look, Note, Tone, counted};
use jms_sandbox_core::advice::{cautions, reconnects};
use jms_sandbox_core::domain::Model;
use jms_sandbox_core::scenario::Edit;
use jms_sandbox_core::study::values::worded;
use jms_sandbox_core::weblogic::{ChangeStep, changes_between};

const MOST_LISTED: usize = 200;
const MOST_IN_NARROW: usize = 4;

#[derive(PartialEq)]
pub(super) struct ProposedFix {
    pub title: String,
    pub edits: Vec<Edit>,
}

#[derive(PartialEq, Properties)]
pub(super) struct FixProps {
    pub fix: Rc<ProposedFix>,
    pub onoutcome: Callback<String>,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn FixDialog(FixProps { fix, onoutcome, onclose }: &FixProps) -> Html {
    let sandbox = use_sandbox();
    let changes = use_memo((), |()| changes(sandbox.real_run().model(), &fix.edits));
    let onsubmit = {
        let (fix, onoutcome, onclose, count) = (fix.clone(), onoutcome.clone(), onclose.clone(), changes.len() as u64);
        move |()| {
            let (fix, onoutcome) = (fix.clone(), onoutcome.clone());
            onclose.emit(());
            sandbox.in_real_domain(move |sandbox| onoutcome.emit(apply(sandbox, &fix.edits, count)));
        }
    };
    let actions = html! {
        <><Button label="Cancel" onclick={onclose} /><Button label="Apply" look={Look::Primary} submit=true single=true disabled={changes.is_empty()} /></>
    };
    html! {
        <Dialog title={fix.title.clone()} wide={changes.len() > MOST_IN_NARROW} {onclose} {onsubmit} {actions}>
            <p class="muted">{match changes.len() {
                0 => "There is no fix that can be made for you.".to_owned(),
                count => format!("It makes {}, as one undo step.", counted(count as u64, "change")),
            }}</p>
            <ol class="fix-changes" aria-label="Changes" tabindex="0">
                for ChangeStep { action, settings } in changes.iter().take(MOST_LISTED) {
                    <li>{action}if !settings.is_empty() { <span class="muted small">{" "}{settings.join(", ")}</span> }</li>
                }
            </ol>
            if changes.len() > MOST_LISTED { <p class="muted">{format!("And {} more, which an export of the changes lists.", changes.len() - MOST_LISTED)}</p> }
            for text in cautions(&fix.edits) { <Note tone={Tone::Warn}>{text}</Note> }
        </Dialog>
    }
}

fn changes(before: &Model, edits: &[Edit]) -> Vec<ChangeStep> {
    let mut after = before.clone();
    // The edit itself reports a refusal.
    edits.iter().try_for_each(|edit| after.edit(edit)).ok();
    let clients = after.iter().filter(|new| new.key.kind.is_client()).filter_map(|new| {
        let old = before.get(&new.key);
        let is_changed =
            |attribute: &&_| old.and_then(|old| old.attributes.get(attribute)) != new.attributes.get(attribute);
        let settings = new
            .key
            .kind
            .attributes()
            .filter(is_changed)
            .map(|it| format!("{}: {}", it.label(), worded(new.attributes.get(it).unwrap_or_default())));
        let verb = if old.is_some() { "Change" } else { "Add" };
        let action = format!("{verb} the {}, which is only simulated: do the same with the real application", new.key);
        Some(ChangeStep { action, settings: settings.collect() }).filter(|step| !step.settings.is_empty())
    });
    changes_between(before, &after).into_iter().chain(clients).collect()
}

/// Says how it went.
pub(crate) fn apply(sandbox: &Sandbox, edits: &[Edit], changes: u64) -> String {
    if let Err(refusal) = sandbox.edit(edits) {
        return refusal.to_string();
    }
    if sandbox.is_asking() {
        return "The fix is made only if you confirm it.".to_owned();
    }
    let count = sandbox.act(|run| reconnects(run, edits).iter().filter(|command| run.apply(command).is_ok()).count());
    let reconnected =
        if count == 0 { String::new() } else { format!(" Reconnected {}.", counted(count as u64, "client")) };
    format!("Made {}, as one undo step.{reconnected}", counted(changes, "change"))
}
