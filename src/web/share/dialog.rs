//! The Share dialog: a link, and the code for an iframe.

use std::rc::Rc;

use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::site;
use crate::files;
use crate::sandbox::use_sandbox;
use crate::widgets::{Button, Dialog, Glyph, IconButton, Note, Tone, counted, grouped, seconds, tick_box, use_id};
use jms_sandbox_core::scenario::command::call::METHOD;
use jms_sandbox_core::scenario::link::{self, Hosts, LinkMode};
use jms_sandbox_core::scenario::{Scenario, Step};
use jms_sandbox_core::sim::MOST_STEPS_BY_HAND;
use jms_sandbox_core::study::compare::Comparison;
use jms_sandbox_web::lab::study::{steps_to_repeat, with_variants};
use jms_sandbox_web::workspace::workspace_name;

/// Beyond this, some mail and chat programs cut a link off.
const SAFE_LINK_CHARS: usize = 2000;

#[component]
pub(crate) fn ShareButton() -> Html {
    let open = use_state_eq(|| false);
    let show = |shown: bool| {
        let open = open.setter();
        move |()| open.set(shown)
    };
    html! {
        <>
            <IconButton label="Share" title="Share a link, or embed in a page" icon={Glyph::Share} onclick={show(true)} />
            if *open { <ShareDialog onclose={show(false)} /> }
        </>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct ShareDialogProps {
    /// In place of the open workspace's.
    #[prop_or_default]
    pub scenario: Option<Rc<Scenario>>,
    pub onclose: Callback<()>,
}

#[component]
pub(crate) fn ShareDialog(ShareDialogProps { scenario: given, onclose }: &ShareDialogProps) -> Html {
    let (sandbox, with_steps, with_hosts) = (use_sandbox(), use_state_eq(|| true), use_state_eq(|| false));
    let opens_on_variants = use_state_eq(|| true);
    let opened_on = use_memo((), |()| {
        let run = sandbox.shown();
        let faults = steps_to_repeat(&run);
        let has_variants = given.is_none() && !run.scenario().compare.is_empty();
        let comparison = has_variants.then(|| Comparison::of(Rc::new(with_variants(&run, &faults))));
        (run.steps_with_settings(), faults, comparison, run)
    });
    let (with_settings, faults, comparison, run) = &*opened_on;
    let compares = *opens_on_variants && comparison.as_ref().is_some_and(Result::is_ok);
    let steps: &[Step] = if given.is_some() {
        &[]
    } else if compares {
        faults
    } else {
        with_settings
    };
    let included = if *with_steps { steps } else { &[] };
    let scenario = match given {
        Some(given) => Scenario::clone(given),
        None if compares => with_variants(run, included),
        None => Scenario { compare: Vec::new(), ..run.scenario_with(included) },
    };
    let hosts = Hosts::of(&scenario);
    let scenario = if *with_hosts { Ok(scenario) } else { hosts.hide(&scenario) };
    let body = match scenario {
        Ok(scenario) => addresses(scenario),
        Err(error) => html! { <Note tone={Tone::Danger}>{error.to_string()}</Note> },
    };
    html! {
        <Dialog title="Share" {onclose}>
            <p class="muted">{"The link itself holds the domain, the clients and the script as they are now, so nothing is uploaded. \
                It plays from time 0, and leaves the receiver's workspaces alone."}</p>
            if !steps.is_empty() {
                {option(&with_steps, format!("Include what I did by hand, as {}", counted(steps.len() as u64, "script step")), steps.iter().map(worded))}
            }
            if *with_steps && !steps.is_empty() && run.keeps_no_more_by_hand() {
                <Note tone={Tone::Warn}>{format!("Only the first {} commands were kept, so the link goes its own way after them.", grouped(MOST_STEPS_BY_HAND as u64))}</Note>
            }
            if let Some(Ok(comparison)) = comparison {
                {option(&opens_on_variants, format!("Open on the comparison of its {} variants", comparison.sides.len()), std::iter::empty())}
            } else if let Some(Err(error)) = comparison {
                <Note tone={Tone::Warn}>{format!("The link leaves out the comparison, which cannot run. {error}")}</Note>
            }
            if !hosts.is_empty() {
                {option(&with_hosts, "Include host names and connection properties".to_owned(), hosts.listed().map(str::to_owned))}
            }
            {body}
        </Dialog>
    }
}

fn option(state: &UseStateHandle<bool>, label: String, things: impl Iterator<Item = String>) -> Html {
    let setter = state.setter();
    tick_box(**state, Callback::from(move |is_on| setter.set(is_on)), label, things)
}

fn addresses(scenario: Scenario) -> Html {
    let address = |mode| link::encode(&scenario, mode).map(|fragment| site() + &fragment);
    match address(LinkMode::Page).and_then(|page| Ok((page, address(LinkMode::Embed)?))) {
        Ok((page, embed)) => html! {
            <>
                <Copyable label="Link" action="Copy the link" text={page.clone()} />
                if page.len() > SAFE_LINK_CHARS {
                    <Note tone={Tone::Warn}>{format!("This link has {} characters. Some mail and chat programs cut off long links.", grouped(page.len() as u64))}</Note>
                }
                <Copyable label="Embed in a page or slide" action="Copy the code" text={iframe(&embed, workspace_name(&scenario.name))} />
            </>
        },
        Err(error) => html! {
            <>
                <Note tone={Tone::Danger}>{error.to_string()}</Note>
                <p><Button label="Save as YAML" icon={Glyph::Download} onclick={move |()| files::download_scenario(&scenario)} /></p>
            </>
        },
    }
}

fn worded(Step { at_ms, command }: &Step) -> String {
    let arguments = command.arguments();
    let subject = arguments.text(&METHOD).or_else(|| arguments.iter().find_map(|(_, value)| value.as_str()));
    let subject = subject.map(|name| format!(" {name}"));
    format!("{}{} at {}", command.verb().name(), subject.unwrap_or_default(), seconds(*at_ms))
}

fn iframe(address: &str, name: &str) -> String {
    let quoted =
        |text: &str| text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;");
    format!(
        r#"<iframe title="{} · JMS Sandbox" width="100%" height="520" loading="lazy" src="{}"></iframe>"#,
        quoted(name),
        quoted(address)
    )
}

#[derive(PartialEq, Properties)]
struct CopyableProps {
    label: &'static str,
    action: &'static str,
    text: String,
}

#[component]
fn Copyable(CopyableProps { label, action, text }: &CopyableProps) -> Html {
    let (id, node, outcome) = (use_id(), use_node_ref(), use_state_eq(|| ""));
    use_effect_with((text.clone(), outcome.setter()), |(_, outcome)| outcome.set(""));
    let copy = {
        let (node, text, outcome) = (node.clone(), text.clone(), outcome.setter());
        move |()| {
            // A page that is served over plain HTTP has no clipboard.
            let window = gloo::utils::window();
            let writing =
                window.is_secure_context().then(|| JsFuture::from(window.navigator().clipboard().write_text(&text)));
            let (node, outcome) = (node.clone(), outcome.clone());
            spawn_local(async move {
                if let Some(writing) = writing
                    && writing.await.is_ok()
                {
                    return outcome.set("Copied.");
                }
                node.cast::<HtmlTextAreaElement>().map(|area| area.focus());
                outcome.set("Selected: press Ctrl+C or ⌘C.");
            });
        }
    };
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlTextAreaElement>().select();
    html! {
        <div class="stack tight">
            <div class="row">
                <label class="grow" for={&id}><strong>{*label}</strong></label>
                <span class="muted small" role="status">{*outcome}</span>
                <Button label={*action} icon={Glyph::Copy} onclick={copy} />
            </div>
            <textarea ref={node} id={&id} class="input mono copyable" readonly=true value={text.clone()} {onfocus} />
        </div>
    }
}
