//! `jmsSandbox.export`: what `jms-sandbox export` writes, for a scenario's text.

use js_sys::{Array, Object, Reflect, TypeError, Uint8Array};
use wasm_bindgen::prelude::*;

use super::{JsResult, refused, scenario, set};
use crate::interop::BrowserDecoders;
use jms_sandbox::{ExportOptions, Files, Format};
use jms_sandbox_core::weblogic::Input;

pub(super) fn export(text: JsValue, options: JsValue) -> JsResult {
    let scenario = scenario(&text, "export")?;
    let option = |name: &str| Reflect::get(&options, &name.into()).unwrap_or_default();
    let format = option("to").as_string().and_then(|name| serde_json::from_value::<Format>(name.into()).ok());
    let format =
        format.ok_or_else(|| TypeError::new("export takes { to: 'changes', 'wdt', 'wlst', 'undo' or 'xml' }"))?;
    let since = Some(option("since")).filter(|files| !files.is_undefined()).map(|files| input(&files)).transpose()?;
    let options = ExportOptions { whole: option("whole").is_truthy(), since: since.as_ref() };
    let export = jms_sandbox::export(&scenario, format, options).map_err(refused)?;

    let file = |(path, bytes): &(String, Vec<u8>)| {
        let file = Object::new();
        set(&file, "path", path);
        set(&file, "bytes", Uint8Array::from(&bytes[..]));
        set(&file, "text", str::from_utf8(bytes).map_or(JsValue::NULL, JsValue::from));
        file
    };
    let answer = Object::new();
    set(&answer, "files", export.files.iter().map(file).collect::<Array>());
    set(&answer, "notes", export.notes.iter().map(JsValue::from).collect::<Array>());
    Ok(answer.into())
}

fn input(files: &JsValue) -> Result<Files, JsValue> {
    let wrong = || TypeError::new("since takes a list of { path, content }, whose content is text or a Uint8Array");
    let files = Some(files).filter(|files| Array::is_array(files)).map(Array::from);
    let mut input = Files::from(Input::new(&BrowserDecoders));
    for file in files.filter(|files| files.length() > 0).ok_or_else(wrong)?.iter() {
        let [path, content] = ["path", "content"].map(|name| Reflect::get(&file, &name.into()).unwrap_or_default());
        // `instanceof` would not know an array from another frame.
        let bytes = || js_sys::ArrayBuffer::is_view(&content).then(|| Uint8Array::new(&content).to_vec());
        let content = content.as_string().map(String::into_bytes).or_else(bytes).ok_or_else(wrong)?;
        input.add(&path.as_string().ok_or_else(wrong)?, content).map_err(refused)?;
    }
    Ok(input)
}
