//! A button that copies a text, and says whether it could.

use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::prelude::*;

use crate::widgets::{Button, Glyph};

#[derive(PartialEq, Properties)]
pub(super) struct CopyProps {
    pub text: AttrValue,
}

#[component]
pub(super) fn CopyButton(CopyProps { text }: &CopyProps) -> Html {
    let last = use_state(|| None::<(AttrValue, bool)>);
    let onclick = {
        let (text, last) = (text.clone(), last.setter());
        move |()| {
            let (text, last, window) = (text.clone(), last.clone(), gloo::utils::window());
            spawn_local(async move {
                // A page that is served over plain HTTP has no clipboard.
                let is_copied = window.is_secure_context()
                    && JsFuture::from(window.navigator().clipboard().write_text(&text)).await.is_ok();
                last.set(Some((text, is_copied)));
            });
        }
    };
    let (label, icon) = match last.as_ref().filter(|(copied, _)| copied == text) {
        None => ("Copy", Glyph::Copy),
        Some((_, true)) => ("Copied", Glyph::Check),
        Some((_, false)) => ("Cannot copy", Glyph::Warning),
    };
    html! { <Button {label} {icon} {onclick} /> }
}
