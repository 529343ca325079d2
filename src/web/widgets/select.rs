//! Controls that pick from a list. They show what their owner says, so a refused change springs back.

use web_sys::HtmlSelectElement;
use yew::prelude::*;

const MOST_LISTED: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Choice {
    pub value: AttrValue,
    pub text: AttrValue,
    /// The heading over a run of choices, or "".
    pub group: &'static str,
}

impl Choice {
    pub fn new(value: impl ToString) -> Self {
        Self::worded(value.to_string(), value.to_string())
    }

    pub fn worded(value: impl Into<AttrValue>, text: impl Into<AttrValue>) -> Self {
        Self { value: value.into(), text: text.into(), group: "" }
    }

    pub fn under(self, group: &'static str) -> Self {
        Self { group, ..self }
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct SelectProps {
    #[prop_or_default]
    pub id: Option<AttrValue>,
    /// Its name, where no `<label>` gives it one.
    #[prop_or_default]
    pub label: Option<AttrValue>,
    pub choices: Vec<Choice>,
    pub value: AttrValue,
    pub onchange: Callback<String>,
}

#[component]
pub(crate) fn Select(props: &SelectProps) -> Html {
    let (node, render) = (use_node_ref(), use_force_update());
    use_effect({
        let (node, value) = (node.clone(), props.value.clone());
        move || {
            if let Some(select) = node.cast::<HtmlSelectElement>().filter(|select| select.value() != *value) {
                select.set_value(&value);
            }
        }
    });
    let onchange = props.onchange.reform(move |event: Event| {
        let picked = event.target_unchecked_into::<HtmlSelectElement>().value();
        render.force_update();
        picked
    });
    let options =
        |run: &[Choice]| html! { for choice in run { <option value={&choice.value}>{&choice.text}</option> } };
    html! {
        <select ref={node} class="input" id={props.id.clone()} aria-label={props.label.clone()} aria-describedby={props.id.as_ref().map(|id| format!("{id}-help"))} {onchange}>
            for run in props.choices.chunk_by(|one, next| one.group == next.group) {
                if run[0].group.is_empty() { {options(run)} } else { <optgroup label={run[0].group}>{options(run)}</optgroup> }
            }
        </select>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct SwitchProps {
    pub id: AttrValue,
    pub on: bool,
    pub onchange: Callback<bool>,
}

#[component]
pub(crate) fn Switch(&SwitchProps { ref id, on, ref onchange }: &SwitchProps) -> Html {
    let render = use_force_update();
    let onchange = onchange.reform(move |_| {
        render.force_update();
        !on
    });
    html! { <input class="switch" type="checkbox" role="switch" {id} checked={on} aria-describedby={format!("{id}-help")} {onchange} /> }
}

#[derive(PartialEq, Properties)]
pub(crate) struct ChecklistProps {
    /// The id of its `Field`.
    pub id: AttrValue,
    pub choices: Vec<Choice>,
    /// In the order that they were picked.
    pub picked: Vec<String>,
    pub onchange: Callback<Vec<String>>,
}

#[component]
pub(crate) fn Checklist(props: &ChecklistProps) -> Html {
    let render = use_force_update();
    let chip = |choice: &Choice| {
        let (render, picked, name) = (render.clone(), props.picked.clone(), choice.value.to_string());
        let checked = picked.contains(&name);
        let onchange = props.onchange.reform(move |_| {
            render.force_update();
            picked.iter().filter(|other| **other != name).chain((!checked).then_some(&name)).cloned().collect()
        });
        html! { <label class="chip"><input type="checkbox" {checked} {onchange} />{&choice.text}</label> }
    };
    html! {
        <div class="checklist" role="group" aria-labelledby={format!("{}-label", props.id)}>
            for run in props.choices.chunk_by(|one, next| one.group == next.group) {
                <div><span>{run[0].group}</span><div>{for run.iter().map(chip)}</div></div>
            }
            if props.choices.is_empty() { <span class="muted small">{"There is nothing to choose yet."}</span> }
        </div>
    }
}

/// A box to tick, with the first few of the things that it stands for.
pub(crate) fn tick_box(
    is_on: bool,
    onchange: Callback<bool>,
    label: String,
    mut things: impl Iterator<Item = String>,
) -> Html {
    let mut listed: Vec<_> = things.by_ref().take(MOST_LISTED).collect();
    listed.extend(things.next().map(|_| "…".to_owned()));
    html! {
        <label class="tick-box">
            <input type="checkbox" checked={is_on} onchange={onchange.reform(move |_| !is_on)} />
            <span>{label}<span class="muted small">{listed.join(", ")}</span></span>
        </label>
    }
}
