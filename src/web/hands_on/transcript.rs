//! A client's calls, each with its result or its exception.

use yew::prelude::*;

use super::ClientProps;
use crate::sandbox::{use_controls, use_model};
use crate::widgets::{Button, counted, rule_tag, seconds};
use jms_sandbox::EXAMPLES;
use jms_sandbox_core::sim::hands_on::{Act, CallEnding, TranscriptEntry};

const PRACTICE: &str = "hands-on";

#[component]
pub(super) fn Transcript(ClientProps { client }: &ClientProps) -> Html {
    let (sandbox, shown) = (use_controls(), use_model());
    let (entries, dropped) = (client.transcript.entries(), client.transcript.dropped());
    if entries.is_empty() {
        let has_rivals = shown.model().iter().any(|resource| resource.key.kind.is_client());
        let practise = move |()| {
            let example = EXAMPLES.iter().find(|example| example.key == PRACTICE).expect("it is built in");
            sandbox.create_workspace(example.scenario(), true);
        };
        return html! {
            <div class="drawer-empty hands-on-welcome">
                <p>{"You are the application. Press "}<strong>{"Call"}</strong>{" to run the line of Java, and the next one is proposed."}</p>
                if has_rivals || shown.topology().members.ids().is_empty() {
                    <p>{if has_rivals { "This domain's own clients may take your messages." } else { "This domain has no destination yet." }}</p>
                    <Button label="Open a quiet domain" single=true onclick={practise} />
                }
            </div>
        };
    }
    let is_playing = sandbox.is_playing();
    html! {
        <div class="drawer-scroll log" role="log" aria-label={format!("Transcript of {}", client.name)} tabindex="0">
            <ol class="transcript">
                if dropped > 0 { <li class="muted">{format!("Dropped from the start: {}.", counted(dropped, "line"))}</li> }
                <>{for entries.iter().map(|entry| line(entry, is_playing))}</>
            </ol>
        </div>
    }
}

fn line(entry: &TranscriptEntry, is_playing: bool) -> Html {
    let (class, outcome) = match &entry.ending {
        CallEnding::Blocked if is_playing => ("blocked", html! { {"blocks…"} }),
        CallEnding::Blocked => ("blocked", html! { {"blocks… The clock is paused."} }),
        CallEnding::Returned(text) => ("returned", html! { {text} }),
        CallEnding::Threw(thrown) => (
            "threw",
            html! { <><code>{thrown.package}{"."}{thrown.class}</code>{": "}{&thrown.message}{rule_tag(thrown.rule)}</> },
        ),
    };
    let is_call = matches!(entry.act, Act::Call { .. });
    html! {
        <li key={entry.number} class={classes!(class, (!is_call).then_some("heard"))} title={format!("At {}", seconds(entry.at_ms))}>
            <code>{entry.text()}</code>
            if entry.ending != CallEnding::Returned(String::new()) { <span class="outcome">{outcome}</span> }
        </li>
    }
}
