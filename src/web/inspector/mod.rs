//! The right panel: the settings and the live state of whatever is selected.

use yew::prelude::*;

#[component]
pub(crate) fn Inspector() -> Html {
    html! {}
}
