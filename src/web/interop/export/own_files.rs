//! Asks for the user's own files again, to edit them. They live as long as the dialog, and are never stored.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::interop::pickers::{Pickers, drop_handlers};
use crate::interop::reading::{self, ImportItem};
use crate::interop::summary::refusal;
use crate::widgets::{Glyph, Icon, Note, Tone};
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

    pub fn drop_handlers(&self) -> (Callback<DragEvent>, Callback<DragEvent>) {
        drop_handlers(&self.onsources)
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct OwnFilesProps {
    pub state: OwnFilesState,
}

#[component]
pub(super) fn OwnFiles(OwnFilesProps { state }: &OwnFilesProps) -> Html {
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
            if let OwnFilesStage::Refused(error) = &state.progress {
                <div role="alert">
                    <Note tone={Tone::Danger}>{refusal(error)}</Note>
                </div>
            }
            <div class="import-target">
                <Icon {glyph} />
                <p role="status"><strong>{status}</strong></p>
                <p class="muted small">{"Your files are edited in this browser and are not stored. They may hold passwords, so they are not shown."}</p>
                <Pickers label="Your configuration" onsources={&state.onsources} />
            </div>
        </>
    }
}
