//! A text to hand on, with the button that copies it.

use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::widgets::{Button, Glyph, Note, Tone, grouped, use_id};

/// Beyond this, some mail and chat programs cut a link off.
const SAFE_LINK_CHARS: usize = 2000;

pub(super) fn link_view(address: String) -> Html {
    html! {
        <>
            <Copyable label="Link" action="Copy the link" text={address.clone()} />
            if address.len() > SAFE_LINK_CHARS {
                <Note tone={Tone::Warn}>{format!("This link has {} characters. Some mail and chat programs cut off long links.", grouped(address.len() as u64))}</Note>
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct CopyableProps {
    pub label: &'static str,
    pub action: &'static str,
    pub text: String,
}

#[component]
pub(crate) fn Copyable(CopyableProps { label, action, text }: &CopyableProps) -> Html {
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
