//! Opening a workspace. Unless it waits in memory, that is a power cut: the run resumes from what the stores hold, and
//! the page says what that was.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::frames::Cause;
use super::lesson::is_lesson;
use super::visit::is_visit;
use super::workspace::{TAB_KEY, Workspace};
use super::{INTEREST, Question, Sandbox, Saving};
use crate::storage::{Claim, Saved, StorageError, Unreadable, Writer};
use crate::widgets::counted;
use jms_sandbox::EXAMPLES;
use jms_sandbox_core::engine::{Record, Stored};
use jms_sandbox_core::sim::Simulation;

/// With this query the page opens no stored workspace: the way out if one of them breaks it.
pub(super) const FRESH_QUERY: &str = "?fresh";

/// Why a workspace did not open.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("{0}")]
    Storage(#[from] StorageError),
    #[error("A workspace cannot be opened: {0}. It is kept as it is.")]
    Unreadable(#[from] Unreadable),
}

impl Sandbox {
    pub(super) fn open_first_workspace(&self) {
        self.switch(async |sandbox| {
            let window = gloo::utils::window();
            let is_fresh = window.location().search().is_ok_and(|query| query == FRESH_QUERY);
            if is_fresh && let (Ok(history), Ok(path)) = (window.history(), window.location().pathname()) {
                history.replace_state_with_url(&JsValue::NULL, "", Some(&path)).ok();
            }
            if is_fresh {
                sandbox.create(EXAMPLES[0].scenario(), true).await;
            } else {
                sandbox.open_last(None).await;
            }
        });
    }

    pub(super) async fn open_last(&self, preferred: Option<String>) {
        let last = || gloo::utils::window().session_storage().ok()??.get_item(TAB_KEY).ok()?;
        self.open_any(preferred.or_else(last), || EXAMPLES[0].scenario()).await;
    }

    pub fn open_workspace(&self, id: String) {
        self.open_or_warn(id, Claim::IfFree);
    }

    /// Takes the open workspace from the tab that has it, and goes on from what that tab stored.
    pub fn take_over_workspace(&self) {
        let take_over = |sandbox: &Self| sandbox.open_or_warn(sandbox.workspace_id(), Claim::TakeOver);
        let (title, text, label) = match self.at_stake_in_other_tab() {
            _ if self.is_unsaved() => (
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

    fn open_or_warn(&self, id: String, claim: Claim) {
        self.switch(async move |sandbox| {
            if (id != sandbox.workspace_id() || claim == Claim::TakeOver)
                && let Err(failure) = sandbox.open(&id, claim).await
            {
                sandbox.warn_of(&id, &failure);
            }
        });
    }

    /// Opens `preferred`, or else the most recently used workspace that can be read, or else a new one.
    pub(super) async fn open_any(
        &self,
        preferred: Option<String>,
        otherwise: fn() -> jms_sandbox_core::scenario::Scenario,
    ) {
        // Lessons and visits open only when they are asked for.
        if let Some(id) = preferred.as_ref().filter(|id| is_lesson(id) || is_visit(id))
            && self.open(id, Claim::IfFree).await.is_ok()
        {
            return;
        }
        let mut listings = self.listings().await;
        listings.retain(|listing| !is_visit(&listing.id));
        listings.sort_by_key(|listing| Some(&listing.id) != preferred.as_ref());
        let mut first_failure = None;
        let mut is_open = false;
        for listing in listings {
            match self.open(&listing.id, Claim::IfFree).await {
                Ok(()) => is_open = true,
                Err(failure) => drop(first_failure.get_or_insert((listing.id, failure))),
            }
            if is_open {
                break;
            }
        }
        if !is_open {
            self.create(otherwise(), true).await;
        }
        if let Some((id, failure)) = first_failure {
            self.warn_of(&id, &failure);
        }
    }

    pub(super) fn warn_of(&self, id: &str, failure: &Failure) {
        self.warn(failure.to_string(), matches!(failure, Failure::Unreadable(_)).then(|| self.download_action(id)));
    }

    fn download_action(&self, id: &str) -> super::Action {
        let id = id.to_owned();
        self.action("Download the data", move |sandbox| sandbox.download_stored(Some(id.clone())))
    }

    pub(super) async fn open(&self, id: &str, claim: Claim) -> Result<(), Failure> {
        if let Some(workspace) = self.unpark(id).await {
            self.enter(workspace).await;
            self.publish(Cause::Person);
            return Ok(());
        }
        if !self.database().await?.has(id).await? {
            return Err(StorageError::Removed.into());
        }
        let (saving, writer) = self.claim(id, claim).await?;
        let Saved { scenario, deployed, progress, mut controls, records, leftovers } =
            self.database().await?.read(id).await??;
        let found = Found::among(&records);
        let (simulation, homeless) = match &progress {
            Some(progress) => Simulation::resume(scenario, deployed, progress, records, INTEREST),
            None => (Simulation::new(scenario, INTEREST), records),
        };
        let unusable = (leftovers.len() + homeless.len()) as u64;
        if let Some(writer) = &writer {
            writer.set_aside(leftovers, &homeless);
        }
        let is_ours = writer.is_some();
        controls.playing &= is_ours;
        if claim == Claim::TakeOver {
            self.abandon_workspace();
        }
        let edits = Default::default();
        self.enter(Workspace { id: id.to_owned(), simulation, controls, saving, writer, edits, visit: None }).await;
        self.0.workspaces.borrow_mut().is_recovered = true;
        self.publish(Cause::Person);
        if !is_ours {
            self.start_watching();
        }
        let lost = progress.map_or(0, |progress| progress.volatile_messages);
        if is_ours && let Some(summary) = found.without(Found::among(&homeless)).summary(lost) {
            self.notify(summary);
        }
        if is_ours && unusable > 0 {
            let text = format!(
                "{} could not be used. Nothing was deleted: the data is kept aside.",
                counted(unusable, "stored record")
            );
            self.warn(text, Some(self.download_action(id)));
        }
        Ok(())
    }

    /// A workspace that cannot be written can still be read.
    async fn claim(&self, id: &str, claim: Claim) -> Result<(Saving, Option<Rc<Writer>>), StorageError> {
        match self.new_writer(id, claim).await {
            Ok(writer) => Ok((writer.shut_out_others().await.map_or_else(Saving::Off, |()| Saving::On), Some(writer))),
            Err(StorageError::Elsewhere) => Ok((Saving::Off(StorageError::Elsewhere), None)),
            Err(error) => Err(error),
        }
    }
}

/// What the stores held.
struct Found {
    messages: u64,
    subscriptions: u64,
}

impl Found {
    fn among(records: &[Record]) -> Self {
        let messages = records.iter().filter(|record| matches!(record.stored, Stored::Message { .. })).count() as u64;
        Self { messages, subscriptions: records.len() as u64 - messages }
    }

    fn without(self, other: Self) -> Self {
        Self { messages: self.messages - other.messages, subscriptions: self.subscriptions - other.subscriptions }
    }

    /// None when there is nothing to say.
    fn summary(&self, lost: u64) -> Option<String> {
        let kinds = [(self.messages, "persistent message"), (self.subscriptions, "durable subscription")];
        let back: Vec<_> =
            kinds.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).collect();
        let back = (!back.is_empty()).then(|| format!("{} came back from the store.", back.join(" and ")));
        let verb = if lost == 1 { "was" } else { "were" };
        let lost = (lost > 0).then(|| {
            format!(
                "{} {verb} lost: no store holds what is non-persistent, uncommitted or for a non-durable subscription.",
                counted(lost, "unstored message")
            )
        });
        [back, lost].into_iter().flatten().reduce(|back, lost| format!("{back} {lost}"))
    }
}
