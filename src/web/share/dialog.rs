//! The Share dialog: a link, and the code for an iframe.

use std::rc::Rc;

use yew::prelude::*;

use super::copyable::link_view;
use super::{Copyable, CourseShare, site};
use crate::course::{SharedLesson, use_shared_lesson};
use crate::files;
use crate::sandbox::use_sandbox;
use crate::widgets::{Button, Dialog, Glyph, IconButton, Look, Note, Tone, counted, grouped, seconds, tick_box};
use jms_sandbox_core::scenario::command::call::METHOD;
use jms_sandbox_core::scenario::link::{self, Hosts, LinkMode};
use jms_sandbox_core::scenario::{Scenario, Step};
use jms_sandbox_core::sim::MOST_STEPS_BY_HAND;
use jms_sandbox_core::study::compare::Comparison;
use jms_sandbox_web::lab::study::{steps_to_repeat, with_variants};
use jms_sandbox_web::workspace::workspace_name;

#[derive(Clone, PartialEq)]
enum Sharing {
    Scenario,
    Lesson(SharedLesson),
}

#[component]
pub(crate) fn ShareButton() -> Html {
    let (sandbox, lesson, sharing) = (use_sandbox(), use_shared_lesson(), use_state_eq(|| None));
    let show = |shown: Option<Sharing>| {
        let sharing = sharing.setter();
        Callback::from(move |()| sharing.set(shown.clone()))
    };
    let open = sharing.setter();
    let onclick = move |()| match lesson() {
        Ok(lesson) => open.set(Some(lesson.map_or(Sharing::Scenario, Sharing::Lesson))),
        Err(fault) => sandbox.notify(format!("The lesson is not ready to share. {fault}")),
    };
    let instead = html! { <Button label="Share only the scenario, as it is now" look={Look::Quiet} onclick={show(Some(Sharing::Scenario))} /> };
    html! {
        <>
            <IconButton label="Share" title="Share a link, or embed in a page" icon={Glyph::Share} {onclick} />
            {match (*sharing).clone() {
                None => Html::default(),
                Some(Sharing::Scenario) => html! { <ShareDialog onclose={show(None)} /> },
                Some(Sharing::Lesson(SharedLesson::Own(outline))) => html! { <CourseShare {outline} {instead} onclose={show(None)} /> },
                Some(Sharing::Lesson(SharedLesson::BuiltIn(query))) => html! {
                    <Dialog title="Share the lesson" onclose={show(None)} actions={instead}>
                        <p class="muted">{"The link opens this lesson at its beginning."}</p>
                        {link_view(site() + &query)}
                    </Dialog>
                },
            }}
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

pub(super) fn option(state: &UseStateHandle<bool>, label: String, things: impl Iterator<Item = String>) -> Html {
    let setter = state.setter();
    tick_box(**state, Callback::from(move |is_on| setter.set(is_on)), label, things)
}

fn addresses(scenario: Scenario) -> Html {
    let address = |mode| link::encode(&scenario, mode).map(|fragment| site() + &fragment);
    match address(LinkMode::Page).and_then(|page| Ok((page, address(LinkMode::Embed)?))) {
        Ok((page, embed)) => html! {
            <>
                {link_view(page)}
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
