//! The hands-on panel: clients that a person drives one JMS call at a time. `docs/hands-on.md` is its manual.

mod composer;
mod fields;
mod java;
mod transcript;

use std::ops::Deref;
use std::rc::Rc;

use yew::prelude::*;

use super::sandbox::{use_live, use_sandbox};
use super::selection::{Selection, use_selection};
use super::widgets::{Button, Glyph, IconButton, Look};
use composer::Composer;
use java::JavaClass;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::hands_on::{HandsOn, MAX_CLIENTS, Thread};
use transcript::Transcript;

/// A client as it was shown. It is copied when it changes, so the address tells whether it has.
#[derive(Clone)]
struct Snapshot(Rc<HandsOn>);

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Deref for Snapshot {
    type Target = HandsOn;

    fn deref(&self) -> &HandsOn {
        &self.0
    }
}

#[derive(PartialEq, Properties)]
struct ClientProps {
    client: Snapshot,
}

/// The hands-on client that is selected on the stage.
#[hook]
pub(crate) fn use_selected_client() -> Option<Rc<str>> {
    let (shown, selection) = (use_sandbox().shown(), use_selection());
    let Selection::Resource(key) = &*selection else { return None };
    let is_driven = key.kind.is_client() && shown.hands_on().any(|client| client.name == key.name);
    is_driven.then(|| key.name.clone())
}

fn unused_name(shown: &Simulation) -> Rc<str> {
    let is_taken = |name: &str| {
        shown.hands_on().any(|client| *client.name == *name)
            || shown.model().iter().any(|resource| resource.key.kind.is_client() && *resource.key.name == *name)
    };
    (1..).map(|number| format!("app{number}")).find(|name| !is_taken(name)).unwrap_or_default().into()
}

#[component]
pub(crate) fn HandsOnPanel() -> Html {
    let (sandbox, shown, selected) = (use_sandbox(), use_live(), use_selected_client());
    let (chosen, shows_java) = (use_state_eq(|| None::<Rc<str>>), use_state_eq(|| false));
    use_effect_with(selected, {
        let chosen = chosen.setter();
        move |selected| selected.iter().for_each(|name| chosen.set(Some(name.clone())))
    });
    let named = |name: &str| shown.hands_on().find(|client| *client.name == *name);
    let unused = unused_name(&shown);
    // After a restart, or in another workspace, the chosen client may be gone.
    let name = (*chosen).clone().filter(|name| *name == unused || named(name).is_some());
    let name = name.or_else(|| Some(shown.hands_on().next()?.name.clone())).unwrap_or_else(|| unused.clone());
    let unborn = use_memo(name.clone(), |name| HandsOn::unborn(name));
    let (is_born, client) = (named(&name).is_some(), Snapshot(named(&name).cloned().unwrap_or(unborn)));

    let choose = |name: &Rc<str>| {
        let (chosen, name) = (chosen.setter(), name.clone());
        Callback::from(move |()| chosen.set(Some(name.clone())))
    };
    let switch = |other: &Rc<HandsOn>| {
        let is_blocked = other.is_blocked(&Thread::Main);
        html! {
            <Button label={other.name.clone()} look={Look::Quiet} pressed={other.name == name} single=true onclick={choose(&other.name)}
                icon={is_blocked.then_some(Glyph::Clock)} title={is_blocked.then_some("Blocked in a call")} />
        }
    };
    let show_java = |on: bool| {
        let shows_java = shows_java.setter();
        Callback::from(move |()| shows_java.set(on))
    };
    let keep = move |()| match sandbox.shown().scenario_with_calls() {
        Ok(scenario) if scenario == **sandbox.shown().scenario() => {
            sandbox.notify("The script has every call already.")
        }
        Ok(scenario) => {
            sandbox.revise(scenario);
            sandbox.notify("The calls are in the script now, and run again after a restart.");
        }
        Err(reason) => sandbox.notify(reason),
    };
    html! {
        <div class="hands-on">
            <Composer client={client.clone()} />
            <div class="hands-on-output">
                <div class="hands-on-head">
                    <div class="hands-on-clients" role="group" aria-label="Hands-on clients">
                        {for shown.hands_on().chain((!is_born).then_some(&client.0)).map(switch)}
                    </div>
                    <IconButton label="New client" icon={Glyph::Plus} disabled={!is_born || shown.hands_on().count() >= MAX_CLIENTS} single=true onclick={choose(&unused)} />
                    <span class="grow" />
                    <Button label="Add to script" look={Look::Quiet} title="Keeps all clients' calls in the scenario" disabled={!is_born} single=true onclick={keep} />
                    <Button label="Java class" look={Look::Quiet} icon={Glyph::Copy} disabled={!is_born} onclick={show_java(true)} />
                </div>
                <Transcript client={client.clone()} />
            </div>
            if *shows_java { <JavaClass {client} onclose={show_java(false)} /> }
        </div>
    }
}
