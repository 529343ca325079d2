//! The dialog that sets up two to four variants, each with any changes, and keeps them in the scenario.

use std::rc::Rc;

use serde_json::{Value, json};
use yew::prelude::*;

use super::{CompareDialog, use_compare_opener};
use crate::lab::{PickedSetting, SettingPicker, use_study};
use crate::sandbox::{use_model, use_sandbox};
use crate::timebar::StepForm;
use crate::widgets::{AttributeField, Button, Dialog, Glyph, IconButton, Look, Note, Tone, confirm_buttons, typed};
use jms_sandbox_core::scenario::{Change, Command, Edit, MAX_VARIANTS, Scenario, Step, Variant};
use jms_sandbox_core::study::compare::{Comparison, LETTERS, change_in_words};

#[derive(Clone, Copy, PartialEq)]
enum Adding {
    Setting,
    Step,
}

#[derive(PartialEq, Properties)]
pub(super) struct VariantEditorProps {
    pub variants: Vec<Variant>,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn VariantEditor(VariantEditorProps { variants, onclose }: &VariantEditorProps) -> Html {
    let (sandbox, open, study) = (use_sandbox(), use_compare_opener(), use_study());
    let draft = use_state(|| if variants.is_empty() { vec![Variant::default(); 2] } else { variants.clone() });
    let (adding, refusal) = (use_state(|| None::<(usize, Adding)>), use_state(|| None::<String>));
    let change = {
        let (draft, refusal) = (draft.clone(), refusal.setter());
        Rc::new(move |change: &dyn Fn(&mut Vec<Variant>)| {
            let mut changed = (*draft).clone();
            change(&mut changed);
            draft.set(changed);
            refusal.set(None);
        })
    };
    let ask = |what| {
        let adding = adding.setter();
        move |()| adding.set(what)
    };
    let card = |(index, variant): (usize, &Variant)| {
        let (letter, renamed, removed) = (LETTERS[index], change.clone(), change.clone());
        let line = |(place, made): (usize, &Change)| {
            let (words, change) = (change_in_words(made), change.clone());
            html! {
                <li class="row">
                    <span class="grow">{&words}</span>
                    <IconButton label={format!("Remove {words}")} icon={Glyph::Close} onclick={move |()| change(&|all| drop(all[index].changes.remove(place)))} />
                </li>
            }
        };
        html! {
            <section class={format!("variant series-{index}")} aria-label={format!("Variant {letter}")}>
                <div class="row">
                    <span class="side-letter">{letter}</span>
                    <input class="input" aria-label="Name" placeholder="Name (optional)" value={variant.name.clone()}
                        oninput={move |event: InputEvent| renamed(&|all| all[index].name = typed(&event))} />
                    <IconButton label={format!("Remove variant {letter}")} icon={Glyph::Trash} disabled={draft.len() <= 2}
                        onclick={move |()| removed(&|all| drop(all.remove(index)))} />
                </div>
                <ul>
                    {for variant.changes.iter().enumerate().map(line)}
                    if variant.changes.is_empty() { <li class="muted">{"The scenario as it is."}</li> }
                </ul>
                <div class="row wrap">
                    <Button label="Change a setting" icon={Glyph::Edit} onclick={ask(Some((index, Adding::Setting)))} />
                    <Button label="Add a step" title="A fault or any other command, at a set time" icon={Glyph::Clock} onclick={ask(Some((index, Adding::Step)))} />
                </div>
            </section>
        }
    };
    let onsubmit = {
        let (study, compare, refusal) = (study.clone(), (*draft).clone(), refusal.setter());
        move |()| match Comparison::of(Rc::new(Scenario { compare: compare.clone(), ..study.scenario() })) {
            Ok(_) if compare.iter().all(|variant| variant.changes == compare[0].changes) => {
                refusal.set(Some("All variants would be the same. Give one of them a change.".to_owned()));
            }
            Ok(comparison) => {
                let (compare, until_ms) = (compare.clone(), study.options.length_ms);
                sandbox.revise(Scenario { compare, until_ms, ..Scenario::clone(sandbox.shown().scenario()) });
                open.set(Some(CompareDialog::View { comparison: Rc::new(comparison), is_own: true }));
            }
            Err(error) => refusal.set(Some(error.to_string())),
        }
    };
    let second_dialog = adding.map(|(index, what)| {
        let (change, onclose) = (change.clone(), ask(None));
        let onadd = Callback::from(move |added: Vec<Change>| change(&|all| all[index].changes.extend(added.clone())));
        match what {
            Adding::Setting => html! { <SettingDialog letter={LETTERS[index]} {onadd} {onclose} /> },
            Adding::Step => html! {
                <StepForm title={format!("Add a step to {}", LETTERS[index])} after_ms={0} {onclose}
                    onadd={onadd.reform(|Step { at_ms, command }| vec![Change { at_ms: Some(at_ms), command }])} />
            },
        }
    });
    let (added, page) = (change.clone(), use_sandbox());
    let has_kept = !page.shown().scenario().compare.is_empty();
    let forget = onclose
        .reform(move |()| page.revise(Scenario { compare: Vec::new(), ..Scenario::clone(page.shown().scenario()) }));
    let actions = html! {
        <>
            if has_kept { <Button label="Remove the comparison" look={Look::Danger} onclick={forget} /><span class="grow" /> }
            {confirm_buttons("Compare", onclose)}
        </>
    };
    html! {
        <>
            <Dialog title="Compare variants" wide=true {onclose} {onsubmit} {actions}>
                <p class="muted">{"Each variant runs from time 0 on the same traffic. They and the time to run for are kept in this workspace, and travel with its file and its link."}</p>
                <div class="variants">{for draft.iter().enumerate().map(card)}</div>
                if draft.len() < MAX_VARIANTS {
                    <p><Button label="Add a variant" icon={Glyph::Plus} onclick={move |()| added(&|all| all.push(Variant::default()))} /></p>
                }
                {study.fields()}
                if let Some(reason) = &*refusal { <div role="alert"><Note tone={Tone::Danger}>{reason}</Note></div> }
            </Dialog>
            {second_dialog.unwrap_or_default()}
        </>
    }
}

#[derive(PartialEq, Properties)]
struct SettingDialogProps {
    letter: &'static str,
    onadd: Callback<Vec<Change>>,
    onclose: Callback<()>,
}

#[component]
fn SettingDialog(SettingDialogProps { letter, onadd, onclose }: &SettingDialogProps) -> Html {
    let shown = use_model();
    let with_value = move |picked: PickedSetting| (picked.owner.value(shown.model(), picked.attribute), picked);
    let first = PickedSetting::first(use_model().model());
    let draft = use_state(|| first.map(&with_value));
    let Some((value, picked)) = (*draft).clone() else { return Html::default() };
    let onsubmit = {
        let (onadd, picked, values) = (onadd.clone(), picked.clone(), json!({ picked.attribute.name: value }));
        let change = move |key| Change { at_ms: None, command: Command::Edit(Edit::set(&key, values.clone())) };
        onclose.reform(move |()| onadd.emit(picked.owner.keys.iter().cloned().map(&change).collect()))
    };
    let (pick, set, same) = (draft.setter(), draft.setter(), picked.clone());
    html! {
        <Dialog title={format!("Change a setting in {letter}")} {onclose} {onsubmit} actions={confirm_buttons("Add", onclose)}>
            <SettingPicker picked={picked.clone()} onpick={move |picked| pick.set(Some(with_value(picked)))} />
            <AttributeField key={format!("{}/{}", picked.owner.path, picked.attribute.name)} attribute={picked.attribute}
                value={Some(value).filter(|value| !value.is_null())} brief=true onchange={move |value: Value| set.set(Some((value, same.clone())))} />
        </Dialog>
    }
}
