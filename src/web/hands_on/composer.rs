//! Puts the next call together: the likely ones, or any method of any variable, with its line of Java before it is made.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::ClientProps;
use super::fields::{Fields, variable_choice};
use crate::course::use_task_calls;
use crate::sandbox::{use_model, use_sandbox};
use crate::widgets::{Button, Choice, Glyph, Look, Select, rule_tag};
use jms_sandbox_core::sim::hands_on::{Act, Draft, GROUPS, HandsOn, JavaMethod, Suggestion, Variable};

/// A draft lasts until its client has made another call.
fn turn(client: &HandsOn) -> (Rc<str>, Option<u64>) {
    let last = client.transcript.entries().iter().rfind(|entry| matches!(entry.act, Act::Call { .. }));
    (client.name.clone(), last.map(|entry| entry.number))
}

#[component]
pub(super) fn Composer(ClientProps { client }: &ClientProps) -> Html {
    let (sandbox, shown, form) = (use_sandbox(), use_model(), use_node_ref());
    let (edited, turn) = (use_state(|| None), turn(client));
    let (engine, task) = (shown.engine(), use_task_calls());
    let suggestions = client.suggestions(engine, &task);
    let own = (*edited).clone().filter(|(of, _)| *of == turn).map(|(_, draft)| draft);
    let own = own.filter(|draft: &Draft| client.variables.get(draft.receiver()).is_some());
    let draft =
        own.or_else(|| Some(suggestions.first()?.draft.clone())).expect("a lookup or a close is always offered");
    let key = format!("{turn:?} {} {}", draft.receiver(), draft.method.label);
    let onchange = Callback::from(move |draft| edited.set(Some((turn.clone(), draft))));

    let methods_of = |variable: &Variable| -> Vec<(&'static str, &'static JavaMethod)> {
        let all = GROUPS.iter().flat_map(|&(heading, methods)| methods.iter().map(move |method| (heading, method)));
        let own = all.filter(|(_, method)| method.is_on(variable.actual_class()) && method.exists_in(engine.dialect()));
        let (rare, usual): (Vec<_>, Vec<_>) = own.partition(|(_, method)| method.is_rare);
        usual.into_iter().chain(rare.into_iter().map(|(_, method)| ("Less common", method))).collect()
    };
    let receivers: Vec<_> = client.variables.all().iter().filter(|variable| !methods_of(variable).is_empty()).collect();
    let methods = client.variables.get(draft.receiver()).map(methods_of).unwrap_or_default();
    let method_choices: Vec<_> =
        methods.iter().map(|(heading, method)| Choice::new(method.label).under(heading)).collect();
    let pick_receiver = {
        let (client, topology) = (client.clone(), engine.topology().clone());
        // Its suggested method if it has one, or else its first.
        let likeliest = |variable: &&Variable| {
            let suggested = suggestions.iter().find(|found| *found.draft.receiver() == *variable.name);
            (variable.name.clone(), suggested.map_or_else(|| methods_of(variable)[0].1, |found| found.draft.method))
        };
        let firsts: Vec<_> = receivers.iter().map(likeliest).collect();
        let onchange = onchange.clone();
        move |name: String| {
            let first = firsts.iter().find(|(known, _)| **known == *name);
            first.into_iter().for_each(|(_, method)| onchange.emit(client.draft(method, &name, &topology)));
        }
    };
    let pick_method = {
        let (client, topology, on) = (client.clone(), engine.topology().clone(), draft.receiver().to_owned());
        let onchange = onchange.clone();
        move |label: String| {
            let picked = methods.iter().find(|(_, method)| method.label == label);
            picked.into_iter().for_each(|(_, method)| onchange.emit(client.draft(method, &on, &topology)));
        }
    };

    let call = client.prepare(&draft, engine).map_err(|error| error.to_string());
    let onsubmit = {
        let (command, form) = (call.clone().map(|call| call.command()), form.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            match command.clone().and_then(|command| sandbox.apply(command).map_err(|error| error.to_string())) {
                // The fields make way for the next call's, and Enter should go on working.
                Ok(()) => focus_call_button(&form),
                Err(reason) => sandbox.notify(reason),
            }
        }
    };
    // Several suggestions may share a method, and then their arguments tell which is meant.
    let is_alike =
        |found: &Suggestion| found.draft.method == draft.method && found.draft.receiver() == draft.receiver();
    let current =
        suggestions.iter().position(|found| found.draft == draft).or_else(|| suggestions.iter().position(is_alike));
    let suggestion = |(index, found): (usize, &Suggestion)| {
        let draft = found.draft.clone();
        html! {
            <button type="button" class={classes!("suggestion", found.is_due.then_some("due"))}
                aria-pressed={(current == Some(index)).to_string()} onclick={onchange.reform(move |_| draft.clone())}>
                {found.label}
            </button>
        }
    };
    let receiver_choices: Vec<_> = receivers.iter().map(|variable| variable_choice(variable, engine)).collect();
    html! {
        <>
            <div class="hands-on-next" role="group" aria-label="Likely next calls">
                <p class="eyebrow">{"Next"}</p>
                {for suggestions.iter().enumerate().map(suggestion)}
            </div>
            <form ref={form} class="hands-on-form" aria-label="Call" novalidate=true {onsubmit} onkeydown={ignore_held_enter}>
                <div class="hands-on-choice">
                    <div class="hands-on-method">
                        <Select label="Object" choices={receiver_choices} value={draft.receiver().to_owned()} onchange={pick_receiver} />
                        <span aria-hidden="true">{"."}</span>
                        <Select label="Method" choices={method_choices} value={draft.method.label} onchange={pick_method} />
                    </div>
                    <div class="hands-on-arguments">
                        <p class="muted small">{draft.method.help}{rule_tag(draft.method.rule)}</p>
                        <><Fields {key} client={client.clone()} draft={draft.clone()} onchange={&onchange} /></>
                    </div>
                </div>
                <div class="hands-on-line">
                    {match &call {
                        Ok(call) => html! { <code class="grow">{call.line.to_string()}</code> },
                        Err(reason) => html! { <p class="grow small refusal" role="alert">{reason}</p> },
                    }}
                    <Button label="Call" icon={Glyph::Play} look={Look::Primary} submit=true single=true />
                </div>
            </form>
        </>
    }
}

/// Each repeat would make the next call, unseen.
fn ignore_held_enter(event: KeyboardEvent) {
    if event.repeat() && event.key() == "Enter" {
        event.prevent_default();
    }
}

fn focus_call_button(form: &NodeRef) {
    if let Some(Ok(Some(button))) = form.cast::<Element>().map(|form| form.query_selector("[type=submit]")) {
        button.unchecked_into::<HtmlElement>().focus().ok();
    }
}
