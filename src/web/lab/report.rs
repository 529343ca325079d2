//! The one-page report, made in a worker and saved as a file.

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

use super::use_study;
use super::worker::LabWorker;
use crate::files;
use crate::share::site;
use crate::widgets::{Button, Dialog, Glyph, Look, Note, Tone};
use jms_sandbox_web::lab::task::{Reply, Task};

#[derive(Clone, PartialEq)]
enum Stage {
    NotAsked,
    Working,
    Saved(String),
    Failed(String),
}

#[derive(Clone)]
pub(super) struct ReportSaver {
    worker: Rc<RefCell<Option<LabWorker>>>,
    stage: UseStateHandle<Stage>,
}

#[hook]
pub(super) fn use_report_saver() -> ReportSaver {
    ReportSaver { worker: use_mut_ref(|| None), stage: use_state(|| Stage::NotAsked) }
}

impl ReportSaver {
    /// The last of the tasks gives the page.
    pub fn save(&self, name: String, tasks: &[Task]) {
        let (stage, worker) = (self.stage.setter(), Rc::downgrade(&self.worker));
        let hear = Callback::from(move |reply| {
            match reply {
                Reply::Page(page) => {
                    files::download(&name, &page);
                    stage.set(Stage::Saved(name.clone()));
                }
                Reply::Failed(reason) => stage.set(Stage::Failed(reason)),
                Reply::Planned
                | Reply::Ran(..)
                | Reply::Outlined(..)
                | Reply::Tried(_)
                | Reply::Shrunk(_)
                | Reply::Proposed(..) => return,
            }
            worker.upgrade().map(|worker| worker.take());
        });
        let started = LabWorker::start(hear).inspect(|worker| tasks.iter().for_each(|task| worker.ask(task)));
        self.stage.set(started.as_ref().map_or_else(|reason| Stage::Failed(reason.clone()), |_| Stage::Working));
        self.worker.replace(started.ok());
    }

    pub fn forget(&self) {
        self.worker.take();
        self.stage.set(Stage::NotAsked);
    }

    pub fn is_working(&self) -> bool {
        *self.stage == Stage::Working
    }

    pub fn status(&self) -> Html {
        html! {
            <div role="status" class="report-status">
                {match &*self.stage {
                    Stage::NotAsked => Html::default(),
                    Stage::Working => html! { <Note tone={Tone::Accent}>{"Running the scenario for the report…"}</Note> },
                    Stage::Saved(name) => html! { <Note tone={Tone::Ok}>{format!("Saved as {name}. Open it in a browser to read or print it.")}</Note> },
                    Stage::Failed(reason) => html! { <Note tone={Tone::Danger}>{reason}</Note> },
                }}
            </div>
        }
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct ReportDialogProps {
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn ReportDialog(ReportDialogProps { onclose }: &ReportDialogProps) -> Html {
    let (study, saver) = (use_study(), use_report_saver());
    let onsubmit = {
        let (study, saver) = (study.clone(), saver.clone());
        move |()| {
            let scenario = study.scenario();
            saver.save(
                format!("{}-report.html", files::stem(&scenario)),
                &[Task::Report { scenario: scenario.to_json(), site: site() }],
            );
        }
    };
    let actions = html! {
        <>
            <Button label={if saver.is_working() { "Cancel" } else { "Done" }} onclick={onclose} />
            <Button label="Save the report" icon={Glyph::Download} look={Look::Primary} submit=true disabled={saver.is_working()} />
        </>
    };
    html! {
        <Dialog title="One-page report" {onclose} {onsubmit} {actions}>
            <p class="muted">{"It runs the scenario from time 0 with the settings as they are now. The file has the verdict, the picture, \
                the charts, your assumptions and a link that replays the run, and prints on one sheet."}</p>
            {study.fields()}
            {saver.status()}
        </Dialog>
    }
}
