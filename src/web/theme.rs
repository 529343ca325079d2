//! Light or dark: the system's choice until the person makes one.

use yew::prelude::*;

use super::widgets::{Glyph, IconButton};
use crate::storage::local_storage;

const KEY: &str = "jms-sandbox.theme";

fn system_is_dark() -> bool {
    let query = gloo::utils::window().match_media("(prefers-color-scheme: dark)");
    query.ok().flatten().is_some_and(|query| query.matches())
}

/// Where the browser blocks its storage, the choice lasts until the tab closes.
#[component]
pub(crate) fn ThemeSwitch() -> Html {
    let chosen = use_state(|| local_storage()?.get_item(KEY).ok()?);
    use_effect_with((*chosen).clone(), |chosen| {
        if let Some(theme) = chosen {
            gloo::utils::document_element().set_attribute("data-theme", theme).ok();
            local_storage().map(|storage| storage.set_item(KEY, theme));
        }
    });
    let dark = chosen.as_deref().map_or_else(system_is_dark, |theme| theme == "dark");
    let (other, icon) = if dark { ("light", Glyph::Sun) } else { ("dark", Glyph::Moon) };
    let onclick = move |()| chosen.set(Some(other.to_owned()));
    html! { <IconButton label={format!("Use the {other} theme")} {icon} {onclick} /> }
}
