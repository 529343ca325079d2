//! Named workspaces, examples and scenario files.

use yew::prelude::*;

use super::sandbox::use_model;

/// For the top bar: the open workspace's name, with the menu behind it.
#[component]
pub(crate) fn Workspaces() -> Html {
    let shown = use_model();
    html! { <div class="workspaces">{ shown.scenario().name.clone() }</div> }
}
