//! A transcript as a Java class, to copy or save.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::prelude::*;

use super::Snapshot;
use crate::files;
use crate::widgets::{Button, Dialog, Glyph, Look};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "clipboard"], js_name = writeText)]
    fn write_text(text: &str) -> Result<Promise, JsValue>;
}

#[derive(PartialEq, Properties)]
pub(super) struct JavaClassProps {
    pub client: Snapshot,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn JavaClass(JavaClassProps { client, onclose }: &JavaClassProps) -> Html {
    let (name, source) = (format!("{}.java", client.class_name()), client.java_class());
    let said = use_state_eq(|| "");
    let copy = {
        let (source, said) = (source.clone(), said.setter());
        move |()| {
            let (written, said) = (write_text(&source), said.clone());
            spawn_local(async move {
                let is_copied = async { JsFuture::from(written?).await }.await.is_ok();
                said.set(if is_copied { "Copied." } else { "The browser did not allow copying. Download it instead." });
            });
        }
    };
    let download = {
        let (name, source) = (name.clone(), source.clone());
        move |()| files::download(&name, &source)
    };
    let actions = html! {
        <>
            <p class="grow muted" role="status">{*said}</p>
            <Button label="Download" icon={Glyph::Download} onclick={download} />
            <Button label="Copy" icon={Glyph::Copy} look={Look::Primary} onclick={copy} />
        </>
    };
    html! {
        <Dialog title={name} wide=true {onclose} {actions}>
            <pre class="java-class" tabindex="0" role="region" aria-label="Source">{source}</pre>
        </Dialog>
    }
}
