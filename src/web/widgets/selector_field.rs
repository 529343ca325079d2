//! A selector's text, with the place of its mistake and the waiting messages that it matches, as one types.

use web_sys::HtmlElement;
use yew::prelude::*;

use super::{Note, Tone, grouped, rule_tag, typed};
use crate::sandbox::use_live;
use jms_sandbox_core::domain::MemberId;
use jms_sandbox_core::jms::{Selector, SelectorError};
use jms_sandbox_core::rule::Rule;

/// A destination may hold millions, and this is counted again with each render.
const SAMPLE: usize = 2000;
const IDS_SHOWN: usize = 4;
/// How much of the text is quoted on each side of a mistake.
const CONTEXT_CHARS: usize = 24;

#[derive(PartialEq, Properties)]
pub(crate) struct SelectorFieldProps {
    pub id: AttrValue,
    /// Its name, where no `<label>` gives it one.
    #[prop_or_default]
    pub label: Option<AttrValue>,
    pub value: AttrValue,
    /// On Enter, or on leaving it. A wrong selector is handed over too: seeing its exception is a lesson.
    #[prop_or_default]
    pub oncommit: Callback<String>,
    #[prop_or_default]
    pub oninput: Callback<String>,
    #[prop_or(AttrValue::Static("region = 'EU' AND amount > 100"))]
    pub placeholder: AttrValue,
    /// Whose messages to try it on.
    #[prop_or_default]
    pub members: Vec<MemberId>,
}

#[component]
pub(crate) fn SelectorField(props: &SelectorFieldProps) -> Html {
    let draft = use_state_eq(|| None::<AttrValue>);
    use_effect_with(props.value.clone(), {
        let draft = draft.setter();
        move |_| draft.set(None)
    });
    let text = (*draft).clone().unwrap_or_else(|| props.value.clone());
    let parsed = use_memo(text.clone(), |text| Selector::parse(text));
    let oninput = props.oninput.reform(move |event: InputEvent| {
        draft.set(Some(typed(&event).into()));
        typed(&event)
    });
    let onkeydown = |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() {
            event.prevent_default();
            // Leaving it commits it.
            let area = event.target_unchecked_into::<HtmlElement>();
            area.blur().and_then(|()| area.focus()).ok();
        }
    };
    let verdict = format!("{}-verdict", props.id);
    html! {
        <>
            <textarea
                class="input mono selector"
                id={&props.id}
                rows="1"
                value={&text}
                placeholder={&props.placeholder}
                spellcheck="false"
                aria-label={props.label.clone()}
                aria-invalid={parsed.is_err().to_string()}
                aria-describedby={verdict.clone()}
                onchange={props.oncommit.reform(|event: Event| typed(&event))}
                {oninput}
                {onkeydown}
            />
            <div id={verdict} class="verdict">
                if let Err(error) = &*parsed { {mistake(&text, error)} }
                if let Ok(Some(selector)) = &*parsed && !props.members.is_empty() {
                    <Matches selector={selector.clone()} members={props.members.clone()} />
                }
            </div>
        </>
    }
}

fn mistake(text: &str, error: &SelectorError) -> Html {
    let part = |from: usize, count: usize| text.chars().skip(from).take(count).collect::<String>();
    let (start, length) = (error.position.saturating_sub(CONTEXT_CHARS), error.length.min(CONTEXT_CHARS));
    html! {
        <Note tone={Tone::Danger}>
            <pre class="excerpt">
                if start > 0 { {"…"} }
                {part(start, error.position - start)}
                <mark>{if length == 0 { " ".to_owned() } else { part(error.position, length) }}</mark>
                {part(error.position + length, CONTEXT_CHARS)}
            </pre>
            {error.to_string()}{rule_tag(Rule::SEL_14)}
        </Note>
    }
}

#[derive(PartialEq, Properties)]
struct MatchesProps {
    selector: Selector,
    members: Vec<MemberId>,
}

#[component]
fn Matches(props: &MatchesProps) -> Html {
    let shown = use_live();
    let engine = shown.engine();
    let deployed = props.members.iter().filter(|&&member| engine.topology().members.contains(member));
    let (mut seen, mut matching) = (0, Vec::new());
    for view in deployed.flat_map(|&member| engine.messages(member)).take(SAMPLE) {
        seen += 1;
        matching.extend(props.selector.matches(view.message).then_some(view.message.id));
    }
    if seen == 0 {
        return html! { <Note tone={Tone::Ok}>{"Valid. No messages are waiting to try it on."}</Note> };
    }
    let first = if seen == SAMPLE { "the first " } else { "" };
    let ids: Vec<_> = matching.iter().take(IDS_SHOWN).map(ToString::to_string).collect();
    html! {
        <Note tone={if matching.is_empty() { Tone::Neutral } else { Tone::Ok }}>
            {format!("Matches {} of {first}{} waiting", grouped(matching.len() as u64), grouped(seen as u64))}
            if !ids.is_empty() { {": "}{ids.join(", ")} }
            {if matching.len() > IDS_SHOWN { ", …" } else { "." }}
        </Note>
    }
}
