//! The list of all findings, and the banner that says what has failed to deploy, or keeps the domain from running.

use std::cmp::Reverse;

use yew::prelude::*;

use crate::sandbox::use_model;
use crate::selection::{Selection, use_selection};
use crate::widgets::{Button, Glyph, Icon, Look, Note, Tone, counted, rule_tag};
use jms_sandbox_core::domain::{Finding, ResourceKey};
use jms_sandbox_core::sort::OrderBy;

const MOST_LISTED: usize = 100;

fn subject(finding: &Finding) -> String {
    format!("{} {}", finding.resource.kind.label(), finding.resource.name)
}

#[component]
pub(super) fn FindingList() -> Html {
    let (shown, selection) = (use_model(), use_selection());
    let mut findings: Vec<_> = shown.findings().iter().collect();
    findings.order_by_key(|finding| Reverse(finding.severity));
    let note = |finding: &&Finding| {
        let (selection, target) = (selection.setter(), Selection::Resource(finding.resource.clone()));
        html! {
            <Note tone={Tone::from(finding.severity)}>
                <button type="button" class="link" onclick={move |_| selection.set(target.clone())}>{subject(finding)}</button>
                <p>{&finding.message}{" "}<strong>{&finding.way_out}</strong>{rule_tag(finding.rule)}</p>
            </Note>
        }
    };
    html! {
        <div class="stack tight">
            {for findings.iter().take(MOST_LISTED).map(note)}
            if findings.len() > MOST_LISTED { <p class="muted small">{format!("And {} more.", findings.len() - MOST_LISTED)}</p> }
        </div>
    }
}

#[component]
pub(crate) fn ErrorBanner() -> Html {
    let (shown, selection) = (use_model(), use_selection());
    let topology = shown.topology();
    let errors: Vec<_> = topology.errors().collect();
    let Some(first) = shown.obstacle().or(errors.first().copied()) else { return html! {} };
    let headline = if shown.can_run() {
        format!("{} failed; the rest runs. ", counted(topology.failures.len() as u64, "deployment"))
    } else {
        format!("The domain does not run: it has {}. ", counted(errors.len() as u64, "error"))
    };
    let show = |key: &ResourceKey| {
        let (selection, target) = (selection.setter(), Selection::Resource(key.clone()));
        move |()| selection.set(target.clone())
    };
    html! {
        <div class="banner" role="alert">
            <Icon glyph={Glyph::Error} />
            <p class="grow">
                <strong>{headline}</strong>
                {subject(first)}{": "}{&first.message}{" "}{&first.way_out}{rule_tag(first.rule)}
            </p>
            if errors.len() > 1 { <Button label="List all" look={Look::Quiet} onclick={show(&ResourceKey::domain())} /> }
            <Button label="Show" onclick={show(&first.resource)} />
        </div>
    }
}
