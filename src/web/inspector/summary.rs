//! An imported domain at a glance: what it has, and the advice that matters most.

use yew::prelude::*;

use crate::advice::{harm_tone, use_adviser, use_advising};
use crate::rehearsal::RehearsalSummary;
use crate::sandbox::use_model;
use crate::widgets::{Badge, Button, Glyph, counted};
use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::plural::plural;

const MOST_GROUPS: usize = 3;

#[component]
pub(super) fn DomainSummary() -> Html {
    let (shown, adviser, advising) = (use_model(), use_adviser(), use_advising());
    let count = |is_counted: fn(Kind) -> bool| shown.model().iter().filter(|it| is_counted(it.key.kind)).count();
    let counts = [
        (count(|kind| kind == Kind::Cluster), "cluster"),
        (shown.topology().servers.ids().len(), "server"),
        (count(|kind| kind == Kind::JmsServer), "JMS server"),
        (count(Kind::is_destination), "destination"),
        (count(|kind| kind == Kind::ConnectionFactory), "factory"),
        (count(Kind::is_client), "client"),
    ];
    let more = adviser.groups().count().saturating_sub(MOST_GROUPS);
    html! {
        <section class="padded domain-summary" aria-label="Summary">
            <ul class="counts">for (count, noun) in counts { <li><strong class="number">{count}</strong>{" "}{plural(count as u64, noun)}</li> }</ul>
            <RehearsalSummary />
            <h3 class="eyebrow">{"What matters most"}</h3>
            <ul class="worst">
                for group in adviser.groups().take(MOST_GROUPS) {
                    <li><Badge tone={harm_tone(group[0].check.harm)}>{group[0].check.harm.words()}</Badge>{" "}<span>{group[0].check.headline(group.len())}</span></li>
                }
                if adviser.advice.is_empty() { <li class="muted">{"There is no advice on what deploys."}</li> }
                if more > 0 { <li class="muted">{format!("And {}.", counted(more as u64, "more kind"))}</li> }
            </ul>
            <p><Button label="Read the advice" icon={Glyph::Bulb} onclick={advising.show_list(true)} /></p>
        </section>
    }
}
