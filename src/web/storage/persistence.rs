//! Whether the browser has promised not to evict this site's storage.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "storage"])]
    fn persist() -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, js_namespace = ["navigator", "storage"])]
    fn persisted() -> Result<Promise, JsValue>;
}

/// Asks for the promise. Firefox puts the question to the person.
pub(crate) async fn request() -> bool {
    is_yes(persist()).await
}

pub(crate) async fn is_granted() -> bool {
    is_yes(persisted()).await
}

/// A page served over plain HTTP cannot ask.
async fn is_yes(answer: Result<Promise, JsValue>) -> bool {
    async { JsFuture::from(answer?).await }.await.is_ok_and(|answer| answer.is_truthy())
}
