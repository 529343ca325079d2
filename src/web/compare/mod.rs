//! Two variants of a scenario side by side, and the ways to set them up.

mod pair;
mod play_controls;
mod setup;
mod view;

use std::rc::Rc;

use yew::html::ChildrenProps;
use yew::prelude::*;

pub(crate) use play_controls::{Clock, PlayControls};
pub(crate) use setup::{CompareMenu, ReadyMadeCards};

use jms_sandbox_core::sim::compare::Comparison;
use setup::{ComparedSetting, ValueDialog};
use view::CompareView;

#[derive(Clone, PartialEq)]
enum CompareDialog {
    /// Asking for the other value.
    Question(ComparedSetting),
    View(Rc<Comparison>),
}

#[hook]
fn use_opener() -> UseStateSetter<Option<CompareDialog>> {
    use_context().expect("a CompareProvider is above every panel")
}

/// Draws a comparison above its children, which stay as they are.
#[component]
pub(crate) fn CompareProvider(props: &ChildrenProps) -> Html {
    let open = use_state(|| None);
    let onclose = use_callback(open.setter(), |(), open| open.set(None));
    html! {
        <ContextProvider<UseStateSetter<Option<CompareDialog>>> context={open.setter()}>
            {props.children.clone()}
            if let Some(CompareDialog::Question(setting)) = &*open { <ValueDialog setting={setting.clone()} onclose={&onclose} /> }
            if let Some(CompareDialog::View(comparison)) = &*open { <CompareView comparison={comparison.clone()} {onclose} /> }
        </ContextProvider<UseStateSetter<Option<CompareDialog>>>>
    }
}
