//! The page's end of `static/readers-worker.js`. A worker for each request keeps the page moving, and gives its memory back.

use js_sys::{Array, Promise, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Worker;

use jms_sandbox_core::weblogic::{Input, InputError};
use jms_sandbox_web::readers::Request;

const NOT_FETCHED: &str = "The part of the page that reads files could not be fetched. It loads when it is first needed: \
                           go online and try again, or reload if the site has been updated";
const STOPPED: &str = "Reading stopped unexpectedly, perhaps for lack of memory. Try fewer files";

/// An error about no file has an empty location.
pub(crate) async fn ask<T: DeserializeOwned>(request: &Request, inputs: &[&Input]) -> Result<T, InputError> {
    serde_json::from_str(&answer(request, inputs).await?).expect("the readers of the same build wrote it")
}

async fn answer(request: &Request, inputs: &[&Input]) -> Result<String, InputError> {
    let reply = reply(request, inputs).await.unwrap_or_default();
    reply.as_string().ok_or_else(|| InputError::new("", if reply.is_truthy() { STOPPED } else { NOT_FETCHED }))
}

async fn reply(request: &Request, inputs: &[&Input]) -> Result<JsValue, JsValue> {
    let (listings, contents) = (Array::new(), Array::new());
    for (listing, files) in inputs.iter().map(|input| input.to_parts()) {
        listings.push(&listing.into());
        files.into_iter().for_each(|bytes| _ = contents.push(&Uint8Array::from(bytes)));
    }
    let script = gloo::utils::document().query_selector("[data-readers]")?;
    let module = script.and_then(|script| script.get_attribute("data-readers"));
    let request = serde_json::to_string(request).expect("it is plain data");
    let worker = Worker::new("static/readers-worker.js")?;
    worker.post_message(&Array::of4(&module.into(), &request.into(), &listings, &contents))?;
    let event = JsFuture::from(Promise::new(&mut |done, failed| {
        worker.set_onmessage(Some(&done));
        worker.set_onerror(Some(&failed));
    }));
    let event = event.await;
    worker.terminate();
    Ok(event?.unchecked_into::<web_sys::MessageEvent>().data())
}
