//! The JavaScript API, which `load()` gives and `window.jmsSandbox` holds. `static/api/jms-sandbox.d.ts` declares it.

mod events;
mod export;
mod handle;
mod study;

use js_sys::{Error, JSON, Object, Reflect, TypeError};
use wasm_bindgen::prelude::*;

use jms_sandbox::{Scenario, ScenarioError};

/// Whatever this reaches must work without a window: `load()` also gives it to a worker and to Node.
#[wasm_bindgen]
pub fn api() -> Object {
    let api = Object::new();
    set(&api, "version", env!("CARGO_PKG_VERSION"));
    set(&api, "run", function(run));
    set(&api, "create", function(handle::create));
    set(&api, "compare", function(study::compare));
    for (name, body) in [
        ("export", export::export as fn(_, _) -> _),
        ("sweep", study::sweep),
        ("rehearse", study::rehearse),
        ("html", study::html),
    ] {
        set(&api, name, Closure::<dyn Fn(JsValue, JsValue) -> JsResult>::new(body).into_js_value());
    }
    api
}

type JsResult = Result<JsValue, JsValue>;

fn function(body: impl Fn(JsValue) -> JsResult + 'static) -> JsValue {
    Closure::<dyn Fn(JsValue) -> JsResult>::wrap(Box::new(body)).into_js_value()
}

fn plain(value: &impl serde::Serialize) -> JsResult {
    JSON::parse(&serde_json::to_string(value).expect("it is plain data"))
}

/// Runs a scenario without drawing or saving, and gives the report that `jms-sandbox run --json` prints.
fn run(text: JsValue) -> JsResult {
    plain(&scenario(&text, "run")?.run().map_err(thrown)?.report)
}

fn scenario(text: &JsValue, method: &str) -> Result<Scenario, JsValue> {
    let wrong = || TypeError::new(&format!("{method} takes a scenario as YAML or JSON text"));
    Ok(Scenario::parse(&text.as_string().ok_or_else(wrong)?).map_err(thrown)?)
}

fn refused(error: impl ToString) -> JsValue {
    Error::new(&error.to_string()).into()
}

/// The message lists the mistakes; `line`, `column` and `cause` are those of the first.
fn thrown(input: ScenarioError) -> Error {
    let error = Error::new(&input.to_string());
    if let Some(first) = input.mistakes.first() {
        set(&error, "line", first.line);
        set(&error, "column", first.column);
        set(&error, "cause", &first.message);
    }
    error
}

fn set(object: &JsValue, name: &str, value: impl Into<JsValue>) {
    Reflect::set(object, &name.into(), &value.into()).expect("the target is an object");
}
