//! Draws the sandbox's notices and its question.

use yew::prelude::*;

use super::hooks::use_signal;
use super::notices::ShownNotice;
use super::{Question, Sandbox};
use crate::widgets::{Button, Dialog, Glyph, Icon, IconButton, Look};

#[component]
pub(super) fn Overlay() -> Html {
    let sandbox = use_signal(|state| &state.notices_changed);
    let notices = sandbox.0.notices.borrow();
    notices.question.as_ref().map(|asked| question(&sandbox, asked)).unwrap_or_default()
}

/// They have a place of their own under the stage, so that they cover nothing.
#[component]
pub(crate) fn Notices() -> Html {
    let sandbox = use_signal(|state| &state.notices_changed);
    let notices = sandbox.0.notices.borrow();
    html! { <section class="notices" aria-label="Notices" aria-live="polite">{for notices.shown.iter().map(|shown| notice(&sandbox, shown))}</section> }
}

fn notice(sandbox: &Sandbox, notice: &ShownNotice) -> Html {
    let (sandbox, number) = (sandbox.clone(), notice.number);
    html! {
        <div key={number} class={classes!("notice", if notice.is_warning { "warn" } else { "accent" })}>
            <Icon glyph={if notice.is_warning { Glyph::Warning } else { Glyph::Info }} />
            <p class="grow">{&notice.text}</p>
            if let Some(action) = &notice.action { <Button label={action.label.clone()} onclick={&action.run} /> }
            <IconButton label="Dismiss" icon={Glyph::Close} onclick={move |()| sandbox.dismiss(number)} />
        </div>
    }
}

fn question(sandbox: &Sandbox, question: &Question) -> Html {
    let answer = |confirmed: bool| {
        let sandbox = sandbox.clone();
        Callback::from(move |()| sandbox.answer(confirmed))
    };
    let actions = html! {
        <>
            <Button label="Cancel" onclick={answer(false)} />
            <Button label={question.confirm.label.clone()} look={Look::Danger} onclick={answer(true)} />
        </>
    };
    html! {
        <Dialog title={question.title.clone()} onclose={answer(false)} {actions}>
            <p>{&question.text}</p>
            if !question.details.is_empty() {
                <ul class="question-details">for detail in &question.details { <li>{detail}</li> }</ul>
            }
        </Dialog>
    }
}
