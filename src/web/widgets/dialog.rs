//! A modal dialog, open for as long as it is rendered.

use wasm_bindgen::JsCast;
use web_sys::{HtmlDialogElement, HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::{Button, Glyph, IconButton, Look};

#[derive(PartialEq, Properties)]
pub(crate) struct DialogProps {
    pub title: AttrValue,
    /// Escape, or the close button.
    pub onclose: Callback<()>,
    /// Enter, or a `submit` button.
    #[prop_or_default]
    pub onsubmit: Callback<()>,
    /// The buttons at its foot.
    #[prop_or_default]
    pub actions: Option<Html>,
    #[prop_or_default]
    pub wide: bool,
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub(crate) fn Dialog(props: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let opener = gloo::utils::document().active_element().and_then(|opener| opener.dyn_into::<HtmlElement>().ok());
        let dialog = node.cast::<HtmlDialogElement>();
        if let Some(dialog) = &dialog {
            dialog.show_modal().ok();
            focus_first_control(dialog);
        }
        move || {
            // Nothing behind an open modal can take the focus.
            dialog.inspect(|dialog| dialog.close());
            opener.map(|opener| opener.focus());
        }
    });
    let oncancel = props.onclose.reform(|event: Event| event.prevent_default());
    // On a busy machine Enter can overtake the render of the last keys. An effect runs after it, and so submits all of them.
    let submissions = use_state(|| 0_u32);
    let (dialog, submit) = (node.clone(), props.onsubmit.clone());
    use_effect_with(*submissions, move |&count| {
        let Some(dialog) = dialog.cast::<HtmlElement>().filter(|_| count > 0) else { return };
        // A field keeps refused text to itself, so submitting now would quietly use the value before it.
        match dialog.query_selector("[aria-invalid=true]") {
            Ok(Some(mistaken)) => drop(mistaken.unchecked_into::<HtmlElement>().focus()),
            _ => submit.emit(()),
        }
    });
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        submissions.set(*submissions + 1);
    };
    html! {
        <dialog ref={node} class={classes!("dialog", props.wide.then_some("wide"))} aria-label={&props.title} {oncancel}>
            <form {onsubmit} novalidate=true>
                <div class="dialog-head">
                    <h2 class="grow">{&props.title}</h2>
                    <IconButton label="Close" icon={Glyph::Close} onclick={&props.onclose} />
                </div>
                <div class="dialog-body stack">{props.children.clone()}</div>
                if let Some(actions) = &props.actions { <div class="dialog-foot">{actions.clone()}</div> }
            </form>
        </dialog>
    }
}

/// Left alone, the browser would focus the close button.
fn focus_first_control(dialog: &HtmlDialogElement) {
    let Ok(Some(control)) = dialog.query_selector(".dialog-body :is(input, select, textarea), .dialog-foot button")
    else {
        return;
    };
    if let Some(input) = control.dyn_ref::<HtmlInputElement>() {
        input.select();
    }
    control.unchecked_into::<HtmlElement>().focus().ok();
}

/// The usual foot of a dialog: Cancel, and the button that submits it.
pub(crate) fn confirm_buttons(action: &'static str, oncancel: &Callback<()>) -> Html {
    html! { <><Button label="Cancel" onclick={oncancel} /><Button label={action} look={Look::Primary} submit=true /></> }
}
