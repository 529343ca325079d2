//! What the course keeps: progress for good, and the open lesson for as long as the tab lives.

use gloo::utils::window;
use web_sys::Storage;

use crate::course::{Attempt, Progress};

const PROGRESS: &str = "jms-sandbox.course";
const ATTEMPT: &str = "jms-sandbox.lesson";
const OWN_FILE: &str = "jms-sandbox.lesson-file";

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(super) enum Unsaved {
    #[error("The browser does not let this page save your progress. It lasts until you close or reload the tab.")]
    Blocked,
    #[error(
        "Your saved progress is damaged or from a newer version, and is left untouched. New progress is not saved \
        until you reset it."
    )]
    Unreadable,
}

fn browser() -> Result<Storage, Unsaved> {
    window().local_storage().ok().flatten().ok_or(Unsaved::Blocked)
}

fn tab() -> Option<Storage> {
    window().session_storage().ok()?
}

pub(super) fn progress() -> Result<Progress, Unsaved> {
    let text = browser()?.get_item(PROGRESS).map_err(|_| Unsaved::Blocked)?;
    text.map_or(Ok(Progress::default()), |text| Progress::from_json(&text).ok_or(Unsaved::Unreadable))
}

pub(super) fn keep_progress(progress: &Progress) -> Result<(), Unsaved> {
    browser()?.set_item(PROGRESS, &progress.to_json()).map_err(|_| Unsaved::Blocked)
}

/// For a backup: exactly what is stored.
pub(crate) fn progress_text() -> Option<String> {
    browser().ok()?.get_item(PROGRESS).ok()?
}

/// From a backup. None if either progress cannot be read, or the sum not saved.
pub(crate) fn add_progress(text: &str) -> Option<()> {
    let mut progress = progress().ok()?;
    progress.merge(&Progress::from_json(text)?);
    keep_progress(&progress).ok()
}

pub(super) fn attempt() -> Option<Attempt> {
    Attempt::from_json(&tab()?.get_item(ATTEMPT).ok()??)
}

/// If this fails, a reload costs the lesson's ticks and nothing else.
pub(super) fn keep_attempt(attempt: &Attempt) {
    tab().map(|tab| tab.set_item(ATTEMPT, &attempt.to_json()));
}

pub(super) fn own_file() -> Option<String> {
    tab()?.get_item(OWN_FILE).ok()?
}

pub(super) fn keep_own_file(text: &str) {
    tab().map(|tab| tab.set_item(OWN_FILE, text));
}
