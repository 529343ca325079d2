//! A text input that hands over its text on Enter or on leaving it, and keeps text that was refused.

use web_sys::{HtmlElement, HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::{Note, Tone};

#[derive(PartialEq, Properties)]
pub(crate) struct TextBoxProps {
    pub id: AttrValue,
    pub value: AttrValue,
    /// An error is shown under the text, until it is mended or Escape takes it back.
    pub oncommit: Callback<String, Result<(), String>>,
    /// Hands over the text with each key.
    #[prop_or_default]
    pub eager: bool,
    #[prop_or_default]
    pub placeholder: AttrValue,
    /// Makes it a field for a number in this unit, which may be "".
    #[prop_or_default]
    pub unit: Option<&'static str>,
    #[prop_or_default]
    pub multiline: bool,
}

#[component]
pub(crate) fn TextBox(props: &TextBoxProps) -> Html {
    let draft = use_state(|| None::<String>);
    let mistake = use_state_eq(|| None::<String>);
    let forget = {
        let (draft, mistake) = (draft.setter(), mistake.setter());
        move || {
            draft.set(None);
            mistake.set(None);
        }
    };
    // An undo replaces what was typed. An eager box hears its own text back, and must keep the spaces in it.
    use_effect_with((!props.eager).then(|| props.value.clone()), {
        let forget = forget.clone();
        move |_| forget()
    });
    let oninput = {
        let (draft, mistake, oncommit) =
            (draft.setter(), mistake.setter(), props.eager.then(|| props.oncommit.clone()));
        move |event: InputEvent| {
            let text = typed(&event);
            draft.set(Some(text.clone()));
            mistake.set(oncommit.as_ref().and_then(|oncommit| oncommit.emit(text).err()));
        }
    };
    let onchange = {
        let (forget, mistake, oncommit) = (forget.clone(), mistake.setter(), props.oncommit.clone());
        move |event: Event| match oncommit.emit(typed(&event)) {
            Ok(()) => forget(),
            Err(error) => {
                // Enter submits before the next render, and the dialog must know by then.
                event.target_unchecked_into::<HtmlElement>().set_attribute("aria-invalid", "true").ok();
                mistake.set(Some(error));
            }
        }
    };
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            forget();
        }
    };
    let value = (*draft).clone().map_or_else(|| props.value.clone(), AttrValue::from);
    let is_one = if value.is_empty() { &props.placeholder } else { &value }.trim() == "1";
    // Symbols, such as `ms` and `per s`, have no singular.
    let singular = |unit: &'static str| {
        unit.strip_suffix('s').filter(|stem| is_one && stem.len() > 1 && !stem.contains([' ', '/']))
    };
    let unit = props.unit.filter(|unit| !unit.is_empty()).map(|unit| singular(unit).unwrap_or(unit));
    let (id, placeholder) = (&props.id, &props.placeholder);
    let (invalid, described) = (mistake.is_some().to_string(), format!("{id}-mistake {id}-help"));
    html! {
        <>
            <div class={classes!("text-box", props.unit.map(|_| "number"))}>
                if props.multiline {
                    <textarea class="input" {id} {value} {placeholder} aria-invalid={invalid} aria-describedby={described} {oninput} {onchange} {onkeydown} />
                } else {
                    <input class="input" {id} {value} {placeholder} aria-invalid={invalid} aria-describedby={described} {oninput} {onchange} {onkeydown} autocomplete="off" spellcheck="false" />
                }
                if let Some(unit) = unit { <span>{unit}</span> }
            </div>
            if let Some(mistake) = &*mistake {
                <div id={format!("{id}-mistake")} role="alert"><Note tone={Tone::Danger}>{mistake}</Note></div>
            }
        </>
    }
}

/// The text of the input or text area that an event comes from.
pub(crate) fn typed(event: &Event) -> String {
    match event.target_dyn_into::<HtmlTextAreaElement>() {
        Some(area) => area.value(),
        None => event.target_unchecked_into::<HtmlInputElement>().value(),
    }
}
