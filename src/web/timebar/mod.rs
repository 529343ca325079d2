//! The bottom bar: time, the ledger, and a drawer with the log and the script.

use yew::prelude::*;

use super::sandbox::use_live;

/// Spans the page's width and sets its own height, so give it an `auto` grid row.
#[component]
pub(crate) fn Timebar() -> Html {
    let shown = use_live();
    html! { <footer class="timebar">{ shown.now_ms() }</footer> }
}
