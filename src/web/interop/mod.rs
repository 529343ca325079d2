//! WebLogic configuration on the page: import by drop, picker or paste, diff, export, and a resource's REST JSON.

mod choose;
mod copy;
mod decoders;
mod diff;
mod export;
mod pickers;
pub(crate) mod readers;
mod reading;
mod rest;
mod runtime;
mod summary;

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::file::File;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

pub(crate) use decoders::BrowserDecoders;
pub(crate) use diff::DiffDialog;
pub(crate) use export::ExportDialog;
pub(crate) use rest::RestJson;
pub(crate) use runtime::RuntimeButtons;

use super::course::{is_lesson_file, use_lesson_opener};
use super::panels::{Panel, is_narrow, use_panels};
use super::sandbox::{Sandbox, is_backup, use_sandbox};
use super::selection::{Selection, use_selection};
use super::widgets::{Button, Glyph, Icon};
use choose::ChooseDialog;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::weblogic::{Input, InputError};
use jms_sandbox_web::readers::{ImportSummary, Imported, Request};
use reading::ImportItem;
use summary::SummaryDialog;

#[derive(Clone, PartialEq)]
enum ImportStage {
    Closed,
    /// With why the last attempt failed.
    Choosing(Option<InputError>),
    /// Runtime figures name destinations of the open workspace.
    Asking {
        filled_in: ImportOutcome,
        alone: ImportOutcome,
    },
    Done(Rc<ImportSummary>),
}

#[derive(Clone, PartialEq)]
struct ImportOutcome {
    scenario: Rc<Scenario>,
    summary: Option<Rc<ImportSummary>>,
}

impl ImportOutcome {
    async fn of(input: &Input, with_demo: bool) -> Result<Self, InputError> {
        let Imported { scenario, summary } = readers::ask(&Request::Import { with_demo }, &[input]).await?;
        let unfit = |error| InputError::new("", format!("The files give a scenario that cannot be opened: {error}"));
        Ok(Self { scenario: Rc::new(Scenario::parse_stored(&scenario).map_err(unfit)?), summary: summary.map(Rc::new) })
    }

    fn open_as_workspace(self, sandbox: &Sandbox) -> ImportStage {
        let moves = self.summary.as_ref().is_some_and(|summary| summary.moves);
        sandbox.create_workspace(Rc::unwrap_or_clone(self.scenario), moves);
        self.summary.map_or(ImportStage::Closed, ImportStage::Done)
    }
}

/// The top bar's entry. It also takes whatever is dropped anywhere on the page.
#[component]
pub(crate) fn Importer() -> Html {
    let (sandbox, step) = (use_sandbox(), use_state(|| ImportStage::Closed));
    let (with_demo, is_dragging, is_reading) = (use_state_eq(|| true), use_state_eq(|| false), use_state_eq(|| false));
    let open_lesson = use_lesson_opener();
    let onsources = use_callback(*with_demo, {
        let (sandbox, step, is_reading) = (sandbox.clone(), step.setter(), is_reading.setter());
        move |sources: Vec<ImportItem>, &with_demo| {
            let (sandbox, step, is_reading) = (sandbox.clone(), step.clone(), is_reading.clone());
            let open_lesson = open_lesson.clone();
            is_reading.set(true);
            spawn_local(async move {
                let outcome = open(&sandbox, &open_lesson, sources, with_demo).await;
                step.set(outcome.unwrap_or_else(|refusal| ImportStage::Choosing(Some(refusal))));
                is_reading.set(false);
            });
        }
    });
    use_effect_with((onsources.clone(), is_dragging.setter()), |(onsources, is_dragging)| {
        let listeners = ["dragover", "dragleave", "drop"].map(|name| {
            let (onsources, is_dragging) = (onsources.clone(), is_dragging.clone());
            let options = EventListenerOptions::enable_prevent_default();
            EventListener::new_with_options(&gloo::utils::document(), name, options, move |event| {
                let dragged = event.dyn_ref::<DragEvent>().and_then(|event| event.data_transfer());
                let Some(dragged) = dragged.filter(|dragged| dragged.types().includes(&"Files".into(), 0)) else {
                    return;
                };
                event.prevent_default();
                is_dragging.set(name == "dragover");
                if name == "drop" {
                    onsources.emit(ImportItem::dropped(&dragged));
                }
            })
        });
        move || drop(listeners)
    });
    let (panels, selection) = (use_panels(), use_selection().setter());
    use_effect_with(matches!(*step, ImportStage::Done(_)), move |&is_done| {
        if is_done {
            selection.set(Selection::None);
            // On a phone the summary would take the place of the domain.
            panels.choose(if is_narrow() { Panel::Tools } else { Panel::Inspector }, true);
        }
    });
    let go = |next: ImportStage| {
        let step = step.setter();
        Callback::from(move |()| step.set(next.clone()))
    };
    let ask = |filled_in: &ImportOutcome, alone: &ImportOutcome| {
        let (sandbox, step, scenario, alone) =
            (sandbox.clone(), step.setter(), filled_in.scenario.clone(), alone.clone());
        let onchoice = Callback::from(move |fills_in| {
            if fills_in {
                sandbox.begin_anew(Scenario::clone(&scenario));
                step.set(ImportStage::Closed);
            } else {
                step.set(alone.clone().open_as_workspace(&sandbox));
            }
        });
        filled_in
            .summary
            .clone()
            .map(|summary| html! { <SummaryDialog {summary} {onchoice} onclose={go(ImportStage::Closed)} /> })
    };
    let ondemo = {
        let with_demo = with_demo.setter();
        Callback::from(move |on| with_demo.set(on))
    };
    html! {
        <>
            <Button label="Bring your domain" title="Import WebLogic configuration" icon={Glyph::Upload} onclick={go(ImportStage::Choosing(None))} />
            if let ImportStage::Choosing(refusal) = &*step {
                <ChooseDialog refusal={refusal.clone()} with_demo={*with_demo} is_dragging={*is_dragging} is_reading={*is_reading} {ondemo} {onsources} onclose={go(ImportStage::Closed)} />
            } else if *is_dragging || *is_reading {
                <div class="drop-zone" role="status">
                    <Icon glyph={Glyph::Upload} />
                    {if *is_reading { "Reading…" } else { "Drop a scenario, WebLogic configuration or applications to open it as a new workspace" }}
                </div>
            }
            if let ImportStage::Asking { filled_in, alone } = &*step { {for ask(filled_in, alone)} }
            if let ImportStage::Done(summary) = &*step { <SummaryDialog summary={summary.clone()} onclose={go(ImportStage::Closed)} /> }
        </>
    }
}

/// The open workspace is not touched, whatever the outcome.
async fn open(
    sandbox: &Sandbox,
    open_lesson: &Callback<File>,
    sources: Vec<ImportItem>,
    with_demo: bool,
) -> Result<ImportStage, InputError> {
    if let [ImportItem::File(file)] = &sources[..]
        && is_backup(file).await
    {
        sandbox.restore(file).await;
        return Ok(ImportStage::Closed);
    }
    let lone_file = match &sources[..] {
        [ImportItem::File(file)] => Some(file.clone()),
        [ImportItem::Pasted(text)] => Some(File::new("What you pasted", text.as_str())),
        _ => None,
    };
    if let Some(file) = lone_file
        && is_lesson_file(&file).await
    {
        open_lesson.emit(file);
        return Ok(ImportStage::Closed);
    }
    let mut input = reading::read(sources).await?;
    if let Some(scenario) = input.lone_scenario() {
        sandbox.create_workspace(scenario, false);
        return Ok(ImportStage::Closed);
    }
    let alone = ImportOutcome::of(&input, with_demo).await?;
    if alone.summary.as_ref().is_some_and(|summary| summary.is_runtime_only) {
        let workspace = sandbox.live().scenario().to_json();
        input.add("workspace.json", workspace.into_bytes())?;
        let filled_in = ImportOutcome::of(&input, false).await?;
        if filled_in.summary.as_ref().is_some_and(|summary| summary.observed > 0) {
            return Ok(ImportStage::Asking { filled_in, alone });
        }
    }
    Ok(alone.open_as_workspace(sandbox))
}
