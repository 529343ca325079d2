//! The readers: the page's second module, which `static/readers-worker.js` runs when files are to be read.

#[path = "../interop/decoders.rs"]
mod decoders;

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use jms_sandbox_core::weblogic::Input;
use jms_sandbox_web::readers;

fn main() {}

/// `contents` has the files of all the listings, in their order.
#[wasm_bindgen]
pub fn answer(request: &str, listings: Vec<String>, contents: Vec<Uint8Array>) -> String {
    let mut contents = contents.iter().map(Uint8Array::to_vec);
    let input = |listing: &String| Input::from_parts(listing, &mut contents, &decoders::BrowserDecoders);
    let inputs: Vec<_> = listings.iter().map(input).collect();
    readers::answer(&serde_json::from_str(request).expect("the page wrote it"), &inputs)
}
