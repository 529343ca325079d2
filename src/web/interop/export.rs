//! The export dialog: each format with a preview, to copy or download.

use gloo::file::Blob;
use yew::prelude::*;

use super::copy::CopyButton;
use crate::interop::Format;
use crate::web::files;
use crate::web::sandbox::use_model;
use crate::web::widgets::{Button, Dialog, Glyph, Look, Note, Tabs, Tone};

/// A browser lays out a longer text slowly. Copy and Download give all of it.
const PREVIEW_LINES: usize = 3000;

const FORMATS: [(Format, &str, &str); 4] = [
    (Format::Changes, "Changes since import", "What to do to the real domain, step by step."),
    (Format::Xml, "XML descriptors", "The module descriptors, and the part of config.xml that deploys them."),
    (
        Format::Wdt,
        "WDT model",
        "For createDomain or updateDomain of WebLogic Deploy Tooling. Try it on a test domain first.",
    ),
    (
        Format::Wlst,
        "WLST script",
        "For online WLST: it creates what is missing and sets the rest. Try it on a test domain first.",
    ),
];

#[derive(PartialEq, Properties)]
pub(crate) struct ExportProps {
    pub onclose: Callback<()>,
}

#[component]
pub(crate) fn ExportDialog(ExportProps { onclose }: &ExportProps) -> Html {
    let scenario = use_model().scenario().clone();
    let (tab, file) = (use_state_eq(|| 0), use_state_eq(|| 0));
    let formats = &FORMATS[usize::from(scenario.imported.is_none())..];
    let selected = (*tab).min(formats.len() - 1);
    let (format, label, help) = formats[selected];
    let export = use_memo((format, scenario), |(format, scenario)| scenario.export(*format));
    let shown = (*file).min(export.files.len() - 1);
    let (path, text) = &export.files[shown];
    let end = text.match_indices('\n').nth(PREVIEW_LINES).map_or(text.len(), |(at, _)| at);

    let download = {
        let export = export.clone();
        move |()| match &export.files[..] {
            [(name, text)] => files::download(name, text),
            _ => files::download_blob(
                "weblogic-jms.zip",
                Blob::new_with_options(&*export.zipped(), Some("application/zip")).as_ref(),
            ),
        }
    };
    let actions = html! {
        <>
            <CopyButton text={text.clone()} />
            <Button label={if export.files.len() > 1 { "Download all as a zip" } else { "Download" }} icon={Glyph::Download} look={Look::Primary} onclick={download} />
        </>
    };
    let file_button = |(index, (path, _)): (usize, &(String, String))| {
        let file = file.setter();
        html! { <Button label={path.clone()} look={Look::Quiet} pressed={index == shown} onclick={move |()| file.set(index)} /> }
    };
    let tabs: Vec<_> = formats.iter().map(|&(_, label, _)| AttrValue::from(label)).collect();
    html! {
        <Dialog title="Export for WebLogic" wide=true {onclose} {actions}>
            <Tabs label="Formats" {tabs} {selected} onselect={move |index| tab.set(index)} />
            <div class="export stack tight" role="tabpanel" aria-label={label}>
                <p class="muted">{help}</p>
                for note in &export.notes { <Note tone={Tone::Accent}>{note}</Note> }
                if export.files.len() > 1 {
                    <div class="row wrap export-files" role="group" aria-label="Files">{for export.files.iter().enumerate().map(file_button)}</div>
                }
                <pre key={path.clone()} tabindex="0" role="group" aria-label={format!("Preview of {path}")}>
                    {&text[..end]}
                    if end < text.len() { {"\n… The preview ends here. Copy and Download give the whole file."} }
                </pre>
            </div>
        </Dialog>
    }
}
