//! Finds a destination by part of its name, to show just that one.

use std::rc::Rc;

use yew::prelude::*;

use crate::sandbox::use_model;
use crate::widgets::{typed, use_id};
use jms_sandbox_core::domain::ResourceKey;

const MOST_OFFERED: usize = 100;

#[derive(PartialEq, Properties)]
pub(super) struct FinderProps {
    pub onfind: Callback<ResourceKey>,
}

#[component]
pub(super) fn Finder(FinderProps { onfind }: &FinderProps) -> Html {
    let (shown, id, text, is_unknown) = (use_model(), use_id(), use_state_eq(String::new), use_state_eq(|| false));
    let all = use_memo(shown.model_version(), |_| {
        let keys = || shown.model().iter().map(|resource| &resource.key).filter(|key| key.kind.is_destination());
        let mut counts = std::collections::BTreeMap::<_, usize>::new();
        keys().for_each(|key| *counts.entry(&key.name).or_default() += 1);
        let name = |key: &ResourceKey| if counts[&key.name] > 1 { key.runtime_name() } else { key.name.to_string() };
        keys().map(|key| (name(key), key.clone())).collect::<Vec<_>>()
    });
    let find = |is_sure: bool| {
        let (all, text, is_unknown, onfind) = (Rc::clone(&all), text.setter(), is_unknown.setter(), onfind.clone());
        move |wanted: String| {
            let exact = all.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted.trim()));
            let (first, is_only) = (matching(&all, &wanted).next(), matching(&all, &wanted).nth(1).is_none());
            let found = if is_sure { exact.or(first) } else { exact.filter(|_| is_only) };
            is_unknown.set(first.is_none());
            text.set(if found.is_some() { String::new() } else { wanted.clone() });
            found.filter(|_| !wanted.trim().is_empty()).into_iter().for_each(|(_, key)| onfind.emit(key.clone()));
        }
    };
    let (while_typing, on_choice, on_enter) = (find(false), find(true), find(true));
    // A choice from the list comes as an input that no key made.
    let oninput = move |event: InputEvent| match js_sys::Reflect::get(&event, &"inputType".into())
        .ok()
        .and_then(|kind| kind.as_string())
        .as_deref()
    {
        None | Some("insertReplacementText") => on_choice(typed(&event)),
        Some(_) => while_typing(typed(&event)),
    };
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            on_enter(typed(&event));
        }
    };
    html! {
        <>
            <input class="input stage-finder" type="search" list={&id} aria-label="Find a destination" placeholder="Find a destination"
                aria-invalid={is_unknown.to_string()} autocomplete="off" value={(*text).clone()} {oninput} {onkeydown} />
            <datalist id={&id}>for (name, _) in matching(&all, &text).take(MOST_OFFERED) { <option value={name.clone()} /> }</datalist>
            <span class="visually-hidden" role="status">if *is_unknown { {"No destination has such a name."} }</span>
        </>
    }
}

fn matching<'a>(
    all: &'a [(String, ResourceKey)],
    wanted: &str,
) -> impl Iterator<Item = &'a (String, ResourceKey)> + use<'a> {
    let wanted = wanted.trim().to_lowercase();
    all.iter().filter(move |(name, _)| name.to_lowercase().contains(&wanted))
}
