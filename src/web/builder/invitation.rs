//! What an empty workspace shows in place of the stage.

use yew::prelude::*;

use super::{Task, use_builder};
use crate::sandbox::use_model;
use crate::widgets::{Button, Glyph, Look};
use jms_sandbox_core::domain::Kind;

#[component]
pub(crate) fn Invitation() -> Html {
    let (shown, builder) = (use_model(), use_builder());
    if shown.model().iter().any(|resource| resource.key.kind != Kind::Domain) {
        return html! {};
    }
    html! {
        <div class="invitation">
            <svg viewBox="0 0 240 132" aria-hidden="true">
                <rect class="outline" x="112" y="2" width="126" height="128" rx="12" />
                for y in [26, 66, 106] {
                    <path d={format!("M34 66C80 66 76 {y} 124 {y}")} />
                    <rect x="124" y={(y - 14).to_string()} width="102" height="28" rx="7" />
                    for x in [212, 199, 186] { <circle cx={x.to_string()} cy={y.to_string()} r="4" /> }
                }
                <rect x="2" y="50" width="32" height="32" rx="16" />
                <circle cx="18" cy="66" r="5" />
            </svg>
            <h2>{"Build a domain"}</h2>
            <p class="muted">{"Start with servers that share a queue. Then add a producer, and watch where its messages go."}</p>
            <Button label="Add a cluster with a distributed queue" icon={Glyph::Plus} look={Look::Primary} onclick={builder.on(Task::AddCluster)} />
            <Button label="Or start with a single server" look={Look::Quiet} onclick={builder.on(Task::Add(Kind::Server, None))} />
        </div>
    }
}
