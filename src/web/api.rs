//! `window.jmsSandbox`: the page's JavaScript API.

use js_sys::{Error, JSON, Object, Reflect, TypeError};
use wasm_bindgen::prelude::*;

use crate::scenario::{BadInput, Overrides, run_text};

pub(super) fn install() {
    let api = Object::new();
    set(&api, "run", Closure::<dyn Fn(JsValue) -> Result<JsValue, JsValue>>::new(run).into_js_value());
    set(&gloo::utils::window(), "jmsSandbox", api);
}

/// Runs a scenario without drawing or saving, and gives the report that `jms-sandbox run --json` prints.
fn run(text: JsValue) -> Result<JsValue, JsValue> {
    let text = text.as_string().ok_or_else(|| TypeError::new("run takes a scenario as YAML or JSON text"))?;
    let outcome = run_text(&text, Overrides::default()).map_err(|input| thrown(&input))?;
    JSON::parse(&serde_json::to_string(&outcome.report).expect("a report is plain data"))
}

/// The message lists every mistake; `line`, `column` and `cause` are those of the first.
fn thrown(input: &BadInput) -> Error {
    let error = Error::new(&input.to_string());
    if let Some(first) = input.0.first() {
        set(&error, "line", first.line);
        set(&error, "column", first.column);
        set(&error, "cause", &first.message);
    }
    error
}

fn set(object: &JsValue, name: &str, value: impl Into<JsValue>) {
    Reflect::set(object, &name.into(), &value.into()).expect("the target is an object");
}
