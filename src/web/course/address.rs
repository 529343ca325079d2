//! `?lesson=KEY` in the page's address. With no key it opens the overview.

use gloo::utils::window;
use wasm_bindgen::JsValue;

const NAME: &str = "lesson";

fn parameters() -> Vec<String> {
    let query = window().location().search().unwrap_or_default();
    query.trim_start_matches('?').split('&').filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

fn key_in(parameter: &str) -> Option<&str> {
    let (name, key) = parameter.split_once('=').unwrap_or((parameter, ""));
    (name == NAME).then_some(key)
}

pub(super) fn wanted() -> Option<String> {
    parameters().iter().find_map(|parameter| key_in(parameter)).map(str::to_lowercase)
}

pub(super) fn of(key: &str) -> String {
    format!("?{NAME}={key}")
}

/// Leaves the rest of the address as it is.
pub(super) fn show(key: Option<&str>) {
    if wanted().as_deref() == key {
        return;
    }
    let mut parameters = parameters();
    parameters.retain(|parameter| key_in(parameter).is_none());
    parameters.extend(key.map(|key| format!("{NAME}={key}")));
    let (location, mark) = (window().location(), if parameters.is_empty() { "" } else { "?" });
    if let (Ok(history), Ok(path), Ok(fragment)) = (window().history(), location.pathname(), location.hash()) {
        let address = format!("{path}{mark}{}{fragment}", parameters.join("&"));
        history.replace_state_with_url(&JsValue::NULL, "", Some(&address)).ok();
    }
}
