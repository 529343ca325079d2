//! Shares the selection, and the field that an explanation has led to, among the panels.

use yew::prelude::*;

use super::sandbox::{Update, use_model, use_sandbox};
use jms_sandbox_core::domain::{Attribute, ResourceKey};
pub(crate) use jms_sandbox_web::selection::Selection;

/// The field that an explanation has led to.
#[derive(Clone, PartialEq)]
pub(crate) struct Spot {
    pub resource: ResourceKey,
    pub field: &'static Attribute,
    /// Where the explanation was.
    pub from: Selection,
    /// Tells one visit to a field from the next.
    pub visit: u32,
}

/// Dereferences to the selection; `set` changes it.
pub(crate) type SelectionHandle = UseStateHandle<Selection>;

#[hook]
pub(crate) fn use_selection() -> SelectionHandle {
    use_context().expect("a SelectionProvider is above every panel")
}

/// It goes out when anything else is selected.
pub(crate) type Spotlight = UseStateHandle<Option<Spot>>;

#[hook]
pub(crate) fn use_spotlight() -> Spotlight {
    use_context().expect("a SelectionProvider is above every panel")
}

#[derive(PartialEq, Properties)]
pub(crate) struct SelectionProviderProps {
    pub children: Html,
}

#[component]
pub(crate) fn SelectionProvider(props: &SelectionProviderProps) -> Html {
    let (sandbox, selection) = (use_sandbox(), use_state_eq(Selection::default));
    // A name outlives a restart. An id or a message does not.
    let (is_name, setter) = (matches!(*selection, Selection::Resource(_)), selection.setter());
    use_memo(is_name, move |&is_name| {
        sandbox.subscribe(move |update| {
            if matches!(update, Update::NewHistory) && !is_name {
                setter.set(Selection::None);
            }
        })
    });
    // What is selected stays so through a rename, and its undo.
    let shown = use_model();
    let earlier = use_mut_ref(|| shown.clone()).replace(shown.clone());
    if let Selection::Resource(key) = &*selection
        && earlier.model().get(key).is_some()
        && shown.model().get(key).is_none()
        && let Some(renamed) = earlier.model().counterpart(key, shown.model())
    {
        selection.set(Selection::Resource(renamed));
    }
    let spotlight = use_state_eq(|| None::<Spot>);
    use_effect_with((*selection).clone(), {
        let spotlight = spotlight.clone();
        move |selection| {
            if spotlight.as_ref().is_some_and(|spot| *selection != Selection::Resource(spot.resource.clone())) {
                spotlight.set(None);
            }
        }
    });
    html! {
        <ContextProvider<SelectionHandle> context={selection}>
            <ContextProvider<Spotlight> context={spotlight}>{props.children.clone()}</ContextProvider<Spotlight>>
        </ContextProvider<SelectionHandle>>
    }
}
