//! The export dialog: each format with a preview, to copy or download.

mod own_files;

use std::rc::Rc;

use gloo::file::Blob;
use yew::prelude::*;

use self::own_files::{OwnFiles, use_own_files};
use super::copy::CopyButton;
use crate::files;
use crate::sandbox::use_model;
use crate::widgets::{Button, Dialog, Field, Glyph, Look, Note, Switch, Tabs, Tone, use_id};
use jms_sandbox_core::weblogic::{Export, ExportFormat, ExportOptions};

/// A browser lays out a longer text slowly. Copy and Download give all of it.
const PREVIEW_LINES: usize = 3000;

/// Each with what it is for, if it holds the changes and if it holds the whole domain.
const FORMATS: [(ExportFormat, &str, [&str; 2]); 4] = [
    (ExportFormat::Changes, "Changes since import", ["What to do to the real domain, step by step."; 2]),
    (
        ExportFormat::Xml,
        "XML descriptors",
        [
            "Your own config.xml and descriptors with the changes made, and all else as it was.",
            "The module descriptors, and the part of config.xml that deploys them.",
        ],
    ),
    (
        ExportFormat::Wdt,
        "WDT model",
        [
            "The changes, for updateDomain of WebLogic Deploy Tooling. Try it on a test domain first.",
            "For createDomain of WebLogic Deploy Tooling. Try it on a test domain first.",
        ],
    ),
    (
        ExportFormat::Wlst,
        "WLST script",
        [
            "The changes for online WLST, and a script that takes them back. Try them on a test domain first.",
            "For online WLST: it creates what is missing and sets the rest. Try it on a test domain first.",
        ],
    ),
];

#[derive(PartialEq, Properties)]
pub(crate) struct ExportProps {
    pub onclose: Callback<()>,
}

#[component]
pub(crate) fn ExportDialog(ExportProps { onclose }: &ExportProps) -> Html {
    let scenario = use_model().scenario().clone();
    let (tab, file, wants_whole, whole_id) = (use_state_eq(|| 0), use_state_eq(|| 0), use_state_eq(|| false), use_id());
    let own_files = use_own_files(scenario.clone());
    let has_baseline = scenario.imported.is_some();
    let formats = &FORMATS[usize::from(!has_baseline)..];
    let selected = (*tab).min(formats.len() - 1);
    let (format, label, helps) = formats[selected];
    let whole = !has_baseline || (*wants_whole && !format.needs_baseline());
    let edits_own_files = format == ExportFormat::Xml && !whole;
    let written = use_memo((format, whole, scenario), |(format, whole, scenario)| {
        let options = ExportOptions { whole: *whole, since: None };
        (!edits_own_files).then(|| scenario.export_with(*format, options).ok().map(Rc::new)).flatten()
    });
    let export = if edits_own_files { own_files.export() } else { (*written).clone() };

    // The user's own files hold passwords, so they are never shown.
    let previewed = export.as_ref().filter(|_| !edits_own_files).map(|export| {
        let shown = (*file).min(export.files.len() - 1);
        let (path, content) = &export.files[shown];
        (shown, path.clone(), AttrValue::from(String::from_utf8_lossy(content).into_owned()))
    });
    let count = export.as_ref().map_or(0, |export| export.files.len());
    let ondownload = {
        let export = export.clone();
        move |()| export.iter().for_each(|export| download(export))
    };
    let actions = html! {
        <>
            if has_baseline && !format.needs_baseline() {
                <div class="export-whole">
                    <Field id={&whole_id} label="Whole domain" inline=true>
                        <Switch id={&whole_id} on={whole} onchange={move |on| wants_whole.set(on)} />
                    </Field>
                </div>
            }
            if let Some((.., text)) = &previewed { <CopyButton text={text.clone()} /> }
            <Button label={if count > 1 { "Download all as a zip" } else { "Download" }} icon={Glyph::Download} look={Look::Primary} disabled={count == 0} onclick={ondownload} />
        </>
    };
    let preview = export.as_ref().zip(previewed).map(|(export, (shown, path, text))| {
        let end = text.match_indices('\n').nth(PREVIEW_LINES).map_or(text.len(), |(at, _)| at);
        let file_button = |(index, (path, _)): (usize, &(String, Vec<u8>))| {
            let file = file.setter();
            html! { <Button label={path.clone()} look={Look::Quiet} pressed={index == shown} onclick={move |()| file.set(index)} /> }
        };
        html! {
            <>
                if count > 1 {
                    <div class="row wrap export-files" role="group" aria-label="Files">{for export.files.iter().enumerate().map(file_button)}</div>
                }
                <pre key={path.clone()} tabindex="0" role="group" aria-label={format!("Preview of {path}")}>
                    {&text[..end]}
                    if end < text.len() { {"\n… The preview ends here. Copy and Download give the whole file."} }
                </pre>
            </>
        }
    });
    let notes = export.as_ref().map_or(&[][..], |export| &export.notes);
    let tabs: Vec<_> = formats.iter().map(|&(_, label, _)| AttrValue::from(label)).collect();
    let onselect = {
        let file = file.setter();
        move |index| {
            tab.set(index);
            file.set(0);
        }
    };
    let (ondragover, ondrop) = if edits_own_files { own_files.drop_handlers() } else { Default::default() };
    html! {
        <div class="export-drop" {ondragover} {ondrop}>
            <Dialog title="Export for WebLogic" wide=true {onclose} {actions}>
                <Tabs label="Formats" {tabs} {selected} {onselect} />
                <div class="export stack tight" role="tabpanel" aria-label={label}>
                    <p class="muted">{helps[usize::from(whole)]}</p>
                    if edits_own_files { <OwnFiles state={own_files} /> }
                    if !notes.is_empty() {
                        <div class="export-notes" tabindex="0" role="group" aria-label="Notes">
                            <Note tone={Tone::Accent}><ul>for note in notes { <li>{note}</li> }</ul></Note>
                        </div>
                    }
                    {preview}
                </div>
            </Dialog>
        </div>
    }
}

fn download(export: &Export<Vec<u8>>) {
    match &export.files[..] {
        [(path, content)] => {
            files::download_blob(path.rsplit('/').next().unwrap_or(path), Blob::new(&content[..]).as_ref())
        }
        _ => files::download_blob(
            "weblogic-jms.zip",
            Blob::new_with_options(&*export.zipped(), Some("application/zip")).as_ref(),
        ),
    }
}
