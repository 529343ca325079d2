//! Opening a workspace. Unless it waits in memory, that is a power cut: the run resumes from what the stores hold, and
//! the page says what that was.

use wasm_bindgen::JsValue;

use super::notices::NoticeAction;
use super::workspaces::TAB_KEY;
use super::{Question, Sandbox};
use crate::storage::{DatabaseError, LoadedWorkspace, LockClaim, Writer};
use jms_sandbox::EXAMPLES;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::format::Unreadable;
use jms_sandbox_web::numbers::counted;
use jms_sandbox_web::player::{INTEREST, Player};
use jms_sandbox_web::saver::{Saver, StorageError};
use jms_sandbox_web::workspace::{RecordCounts, Workspace, is_lesson, is_visit};

/// With this query the page opens no stored workspace: the way out if one of them breaks it.
pub(super) const FRESH_QUERY: &str = "?fresh";

#[derive(Debug, thiserror::Error)]
pub(super) enum OpenError {
    #[error("{0}")]
    Storage(#[from] DatabaseError),
    #[error("A workspace cannot be opened: {0}. It is kept as it is.")]
    Unreadable(#[from] Unreadable),
}

pub(super) fn demo() -> Scenario {
    EXAMPLES[0].scenario()
}

impl Sandbox {
    pub(super) fn open_first_workspace(&self) {
        self.switch(async |sandbox| {
            let window = gloo::utils::window();
            if !window.location().search().is_ok_and(|query| query == FRESH_QUERY) {
                return sandbox.open_last(None).await;
            }
            if let (Ok(history), Ok(path)) = (window.history(), window.location().pathname()) {
                history.replace_state_with_url(&JsValue::NULL, "", Some(&path)).ok();
            }
            sandbox.create(demo(), true).await;
        });
    }

    pub(super) async fn open_last(&self, preferred: Option<String>) {
        let last = || gloo::utils::window().session_storage().ok()??.get_item(TAB_KEY).ok()?;
        self.open_any(preferred.or_else(last), demo).await;
    }

    pub fn open_workspace(&self, id: String) {
        self.open_or_warn(id, LockClaim::IfFree);
    }

    /// Takes the open workspace from the tab that has it, and goes on from what that tab stored.
    pub fn take_over_workspace(&self) {
        let take_over = |sandbox: &Self| sandbox.open_or_warn(sandbox.workspace_id(), LockClaim::TakeOver);
        let is_unsaved = self.workspace().saver.is_unsaved();
        let (title, text, label) = match self.at_stake_in_other_tab() {
            _ if is_unsaved => (
                "Drop what this tab has not saved?".into(),
                "Taking over goes on from what the other tab stored. To keep this tab's work, open a copy.",
                "Drop it and take over",
            ),
            0 => return take_over(self),
            count => (
                format!("Lose {}?", counted(count, "unstored message")),
                "Taking over goes on from the store, as after a power cut. To keep all messages, go on in the other tab.",
                "Take over",
            ),
        };
        self.ask(Question { title, text: text.into(), details: Vec::new(), confirm: self.action(label, take_over) });
    }

    fn open_or_warn(&self, id: String, claim: LockClaim) {
        self.switch(async move |sandbox| {
            if (id != sandbox.workspace_id() || claim == LockClaim::TakeOver)
                && let Err(error) = sandbox.open(&id, claim).await
            {
                sandbox.warn_of(&id, &error);
            }
        });
    }

    /// Opens `preferred`, or else the most recently used workspace that can be read, or else a new one.
    pub(super) async fn open_any(&self, preferred: Option<String>, otherwise: fn() -> Scenario) {
        // Lessons and visits open only when they are asked for.
        if let Some(id) = preferred.as_ref().filter(|id| is_lesson(id) || is_visit(id))
            && self.open(id, LockClaim::IfFree).await.is_ok()
        {
            return;
        }
        let ids = self.listings().await.into_iter().map(|listing| listing.id).filter(|id| !is_visit(id));
        let (first, others): (Vec<_>, Vec<_>) = ids.partition(|id| Some(id) == preferred.as_ref());
        let mut first_error = None;
        'opening: {
            for id in first.into_iter().chain(others) {
                match self.open(&id, LockClaim::IfFree).await {
                    Ok(()) => break 'opening,
                    Err(error) => _ = first_error.get_or_insert((id, error)),
                }
            }
            self.create(otherwise(), true).await;
        }
        if let Some((id, error)) = first_error {
            self.warn_of(&id, &error);
        }
    }

    pub(super) fn warn_of(&self, id: &str, error: &OpenError) {
        self.warn(error.to_string(), matches!(error, OpenError::Unreadable(_)).then(|| self.download_action(id)));
    }

    fn download_action(&self, id: &str) -> NoticeAction {
        let id = id.to_owned();
        self.action("Download the data", move |sandbox| sandbox.download_stored(Some(id.clone())))
    }

    pub(super) async fn open(&self, id: &str, claim: LockClaim) -> Result<(), OpenError> {
        let Some(workspace) = self.resume_waiting(id).await else { return self.recover(id, claim).await };
        self.enter(workspace).await;
        self.publish();
        Ok(())
    }

    /// None if it does not wait in memory, or if another tab has had it since.
    async fn resume_waiting(&self, id: &str) -> Option<Workspace<Writer>> {
        let mut workspace = self.update(|workspaces| workspaces.take_waiting(id))?;
        let Some(writer) = workspace.saver.writer().filter(|_| workspace.saver.is_on()).cloned() else {
            return Some(workspace);
        };
        workspace.saver.resume(self.reconnect(id, &writer).await).then_some(workspace)
    }

    async fn recover(&self, id: &str, claim: LockClaim) -> Result<(), OpenError> {
        if !self.database().await?.has(id).await? {
            return Err(DatabaseError(StorageError::Removed).into());
        }
        let saver = match self.new_writer(id, claim).await {
            Ok(writer) => Saver::for_stored(writer.clone(), writer.shut_out_others().await.map_err(Into::into)),
            // A workspace that cannot be written can still be read.
            Err(StorageError::Elsewhere) => Saver::for_new(Err(StorageError::Elsewhere)),
            Err(error) => return Err(DatabaseError(error).into()),
        };
        let LoadedWorkspace { scenario, deployed, progress, mut controls, records, in_series, unusable } =
            self.database().await?.read(id).await??;
        let found = RecordCounts::of(&records);
        let (run, unplaced) = match &progress {
            Some(progress) => Simulation::resume(scenario, deployed, progress, records, INTEREST),
            None => (Simulation::new(scenario, INTEREST), records),
        };
        let set_aside = (unusable.len() + unplaced.len()) as u64;
        let is_ours = saver.writer().map(|writer| writer.set_aside(unusable, &unplaced)).is_some();
        saver.writer().into_iter().filter(|_| in_series > 0).for_each(|writer| writer.note_unknown_series());
        controls.playing &= is_ours;
        if claim == LockClaim::TakeOver {
            self.update(|workspaces| workspaces.open.abandon());
        }
        self.enter(Workspace::recovered(id.to_owned(), Player::new(run, controls), saver)).await;
        self.publish();
        if !is_ours {
            self.start_watching();
            return Ok(());
        }
        if let Some(summary) = found.summary(&unplaced, progress.map_or(0, |progress| progress.volatile_messages)) {
            self.notify(summary);
        }
        if set_aside > 0 {
            let records = counted(set_aside, "stored record");
            let text = format!("{records} could not be used. Nothing was deleted: the data is kept aside.");
            self.warn(text, Some(self.download_action(id)));
        }
        Ok(())
    }
}
