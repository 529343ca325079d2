//! Variants of a scenario side by side, and the ways to set them up.

mod editor;
mod figures;
mod play_controls;
mod setup;
mod sides;
mod view;

use std::rc::Rc;

use yew::html::ChildrenProps;
use yew::prelude::*;

pub(crate) use play_controls::{Clock, PlayControls};
pub(crate) use setup::CompareMenu;
pub(crate) use view::SideBySide;

use crate::sandbox::{use_controls, use_model};
use editor::VariantEditor;
use jms_sandbox_core::scenario::Variant;
use jms_sandbox_core::study::compare::Comparison;
use setup::{ComparedSetting, ValueDialog};
use view::CompareView;

#[derive(Clone, PartialEq)]
pub(crate) enum CompareDialog {
    /// Asking for the other value.
    Question(ComparedSetting),
    Editor(Vec<Variant>),
    /// `is_own` if it is made from the open workspace.
    View {
        comparison: Rc<Comparison>,
        is_own: bool,
    },
}

#[hook]
pub(crate) fn use_compare_opener() -> UseStateSetter<Option<CompareDialog>> {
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
            <LinkedComparison />
            if let Some(CompareDialog::Question(setting)) = &*open { <ValueDialog setting={setting.clone()} onclose={&onclose} /> }
            if let Some(CompareDialog::Editor(variants)) = &*open { <VariantEditor variants={variants.clone()} onclose={&onclose} /> }
            if let Some(CompareDialog::View { comparison, is_own }) = &*open {
                <CompareView key={Rc::as_ptr(comparison) as usize} comparison={comparison.clone()} is_own={*is_own} {onclose} />
            }
        </ContextProvider<UseStateSetter<Option<CompareDialog>>>>
    }
}

/// A link whose scenario has variants opens on them.
#[component]
fn LinkedComparison() -> Html {
    let (sandbox, shown, open) = (use_controls(), use_model(), use_compare_opener());
    use_effect_with(sandbox.workspace_id(), move |_| {
        if sandbox.is_visiting() && !sandbox.is_trial() && !shown.scenario().compare.is_empty() {
            match Comparison::of(shown.scenario().clone()) {
                Ok(comparison) => open.set(Some(CompareDialog::View { comparison: comparison.into(), is_own: true })),
                Err(error) => sandbox.notify(format!("This link's comparison cannot run. {error}")),
            }
        }
    });
    Html::default()
}
