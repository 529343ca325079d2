//! Asks for the user's own files again, to edit them. They live as long as the dialog, and are never stored.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use crate::interop::reading::{self, ImportItem};
use crate::interop::summary::place;
use crate::widgets::{Button, Glyph, Icon, Note, Tone};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::weblogic::{Export, ExportFormat, ExportOptions, InputError};

#[derive(Clone, PartialEq)]
enum OwnFilesStage {
    Asking,
    Reading,
    Refused(InputError),
    Edited(Rc<Export<Vec<u8>>>),
}

#[derive(Clone, PartialEq)]
pub(super) struct OwnFilesState {
    progress: OwnFilesStage,
    onsources: Callback<Vec<ImportItem>>,
}

#[hook]
pub(super) fn use_own_files(scenario: Rc<Scenario>) -> OwnFilesState {
    let progress = use_state(|| OwnFilesStage::Asking);
    let setter = progress.setter();
    let onsources = Callback::from(move |sources: Vec<ImportItem>| {
        let (scenario, progress) = (scenario.clone(), setter.clone());
        progress.set(OwnFilesStage::Reading);
        spawn_local(async move {
            let edited = reading::read(sources).await.and_then(|input| {
                scenario.export_with(ExportFormat::Xml, ExportOptions { whole: false, since: Some(&input) })
            });
            progress.set(edited.map_or_else(OwnFilesStage::Refused, |export| OwnFilesStage::Edited(Rc::new(export))));
        });
    });
    OwnFilesState { progress: (*progress).clone(), onsources }
}

impl OwnFilesState {
    pub fn export(&self) -> Option<Rc<Export<Vec<u8>>>> {
        if let OwnFilesStage::Edited(export) = &self.progress { Some(export.clone()) } else { None }
    }

    /// For `dragover` and `drop`. Anywhere else on the page, a drop would be an import.
    pub fn drop_handlers(&self) -> (Callback<DragEvent>, Callback<DragEvent>) {
        let take = |event: &DragEvent| {
            event.prevent_default();
            event.stop_propagation();
        };
        let ondrop = self.onsources.filter_reform(move |event: DragEvent| {
            take(&event);
            event.data_transfer().map(|dragged| ImportItem::dropped(&dragged)).filter(|sources| !sources.is_empty())
        });
        (Callback::from(move |event| take(&event)), Callback::from(move |event| ondrop.emit(event).unwrap_or(())))
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct OwnFilesProps {
    pub state: OwnFilesState,
}

#[component]
pub(super) fn OwnFiles(OwnFilesProps { state }: &OwnFilesProps) -> Html {
    let (files, folder) = (use_node_ref(), use_node_ref());
    let pick = |picker: &NodeRef| {
        let picker = picker.clone();
        move |()| picker.cast::<HtmlElement>().iter().for_each(HtmlElement::click)
    };
    let onsources = state.onsources.clone();
    let onchange = Callback::from(move |event: Event| {
        let picker: HtmlInputElement = event.target_unchecked_into();
        let sources = ImportItem::picked(&picker);
        // Or picking the same file again, once it is mended, would be no change.
        picker.set_value("");
        if !sources.is_empty() {
            onsources.emit(sources);
        }
    });
    let (glyph, status) = match &state.progress {
        OwnFilesStage::Asking | OwnFilesStage::Refused(_) => {
            (Glyph::Upload, "Drop your config.xml and its jms folder here".to_owned())
        }
        OwnFilesStage::Reading => (Glyph::Upload, "Reading…".to_owned()),
        OwnFilesStage::Edited(export) if export.files.is_empty() => {
            (Glyph::Check, "Your files need no edit".to_owned())
        }
        OwnFilesStage::Edited(export) => {
            let paths: Vec<_> = export.files.iter().map(|(path, _)| &**path).collect();
            (Glyph::Check, format!("Ready to download: {}", paths.join(", ")))
        }
    };
    html! {
        <>
            if let OwnFilesStage::Refused(InputError { location, cause }) = &state.progress {
                <div role="alert">
                    <Note tone={Tone::Danger}><strong>{place(location)}</strong>{format!(": {cause}.")}</Note>
                </div>
            }
            <div class="import-target">
                <Icon {glyph} />
                <p role="status"><strong>{status}</strong></p>
                <p class="muted small">{"Your files are edited in this browser and are not stored. They may hold passwords, so they are not shown."}</p>
                <div class="row">
                    <Button label="Choose files…" onclick={pick(&files)} />
                    <Button label="Choose a folder…" icon={Glyph::Folder} onclick={pick(&folder)} />
                </div>
            </div>
            <input ref={files} type="file" multiple=true hidden=true aria-label="Your configuration files" onchange={&onchange} />
            <input ref={folder} type="file" webkitdirectory=true hidden=true aria-label="Your configuration folder" {onchange} />
        </>
    }
}
