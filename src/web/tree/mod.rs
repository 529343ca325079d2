//! The left panel: the domain tree and the JNDI tree.

use yew::prelude::*;

#[component]
pub(crate) fn Navigator() -> Html {
    html! {}
}
