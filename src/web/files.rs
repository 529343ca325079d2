//! Handing text to the person as a file.

use gloo::file::Blob;
use gloo::timers::callback::Timeout;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlAnchorElement, Url};

use jms_sandbox_core::scenario::Scenario;

/// The browser must have started the download before its URL goes.
const URL_LASTS_MS: u32 = 60_000;

pub(crate) fn download(name: &str, text: &str) {
    download_blob(name, Blob::new(text).as_ref());
}

pub(crate) fn download_blob(name: &str, blob: &web_sys::Blob) {
    let link = link_to(name, blob).expect("a document can make a link to a blob");
    link.click();
    Timeout::new(URL_LASTS_MS, move || drop(Url::revoke_object_url(&link.href()))).forget();
}

pub(crate) fn download_scenario(scenario: &Scenario) {
    download(&scenario_file_name(scenario), &scenario.to_yaml());
}

pub(crate) fn link(name: &str, text: &str) -> Result<HtmlAnchorElement, JsValue> {
    link_to(name, Blob::new(text).as_ref())
}

fn link_to(name: &str, blob: &web_sys::Blob) -> Result<HtmlAnchorElement, JsValue> {
    let link: HtmlAnchorElement = gloo::utils::document().create_element("a")?.unchecked_into();
    link.set_href(&Url::create_object_url_with_blob(blob)?);
    link.set_download(name);
    Ok(link)
}

pub(crate) fn scenario_file_name(scenario: &Scenario) -> String {
    stem(scenario) + ".yaml"
}

/// What its files are called, without an extension.
pub(crate) fn stem(scenario: &Scenario) -> String {
    stem_of(&scenario.name, "scenario")
}

pub(crate) fn stem_of(name: &str, otherwise: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { otherwise.into() } else { words.join("-") }
}
