//! What the course keeps: progress, attempts and the shelf for good, and the rest for as long as the tab lives.

use std::cell::RefCell;

use gloo::utils::window;
use indexmap::IndexMap;
use js_sys::Object;
use web_sys::Storage;

use jms_sandbox_core::course::{Attempt, CourseProgress, Shelf};

const PROGRESS: &str = "jms-sandbox.course";
/// Followed by the lesson's key.
const ATTEMPT_AT: &str = "jms-sandbox.lesson.";
/// Where version 0.1 kept a tab's one attempt.
const TAB_ATTEMPT: &str = "jms-sandbox.lesson";
const SHELF: &str = "jms-sandbox.teaching";

/// What a tab remembers through a reload.
#[derive(Clone, Copy)]
pub(super) enum TabItem {
    /// The text of a lesson that was loaded.
    OwnFile,
    /// The id of the lesson that is being made.
    Draft,
    /// The id of the course that is being followed, and the index of its entry.
    Place,
}

impl TabItem {
    fn key(self) -> &'static str {
        match self {
            Self::OwnFile => "jms-sandbox.lesson-file",
            Self::Draft => "jms-sandbox.draft",
            Self::Place => "jms-sandbox.course-place",
        }
    }

    pub fn get(self) -> Option<String> {
        tab()?.get_item(self.key()).ok()?
    }

    pub fn set(self, text: &str) {
        tab().map(|tab| tab.set_item(self.key(), text));
    }
}

thread_local! {
    /// By lesson: the attempts that the browser would not store.
    static UNSAVED: RefCell<IndexMap<String, Attempt>> = RefCell::default();
}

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
    crate::storage::local_storage().ok_or(Unsaved::Blocked)
}

fn tab() -> Option<Storage> {
    window().session_storage().ok()?
}

pub(super) fn progress() -> Result<CourseProgress, Unsaved> {
    let text = browser()?.get_item(PROGRESS).map_err(|_| Unsaved::Blocked)?;
    text.map_or(Ok(CourseProgress::default()), |text| CourseProgress::from_json(&text).ok_or(Unsaved::Unreadable))
}

pub(super) fn keep_progress(progress: &CourseProgress) -> Result<(), Unsaved> {
    browser()?.set_item(PROGRESS, &progress.to_json()).map_err(|_| Unsaved::Blocked)
}

/// For a backup: exactly what is stored.
pub(crate) fn progress_text() -> Option<String> {
    browser().ok()?.get_item(PROGRESS).ok()?
}

/// From a backup. None if either progress cannot be read, or the sum not saved.
pub(crate) fn add_progress(text: &str) -> Option<()> {
    let mut progress = progress().ok()?;
    progress.merge(&CourseProgress::from_json(text)?);
    keep_progress(&progress).ok()
}

pub(super) fn attempt(key: &str) -> Option<Attempt> {
    let read = |storage: Option<Storage>, item: &str| Attempt::from_json(&storage?.get_item(item).ok()??);
    let unsaved = UNSAVED.with_borrow(|unsaved| unsaved.get(key).cloned());
    unsaved.or_else(|| read(browser().ok(), &format!("{ATTEMPT_AT}{key}"))).or_else(|| read(tab(), TAB_ATTEMPT))
}

pub(super) fn keep_attempt(key: &str, attempt: &Attempt) {
    let item = format!("{ATTEMPT_AT}{key}");
    let is_kept = browser().is_ok_and(|storage| storage.set_item(&item, &attempt.to_json()).is_ok());
    UNSAVED.with_borrow_mut(|unsaved| {
        if is_kept { unsaved.swap_remove(key) } else { unsaved.insert(key.to_owned(), attempt.clone()) }
    });
}

pub(super) fn forget_attempts() {
    UNSAVED.take();
    tab().map(|tab| tab.remove_item(TAB_ATTEMPT));
    let Ok(storage) = browser() else { return };
    for item in Object::keys(&storage).iter().filter_map(|item| item.as_string()) {
        if item.starts_with(ATTEMPT_AT) {
            storage.remove_item(&item).ok();
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(super) enum Unshelved {
    #[error(
        "The browser does not let this page save lessons and courses, or has no room for more. They last until you close \
        or reload the tab, so share them as a link or a file first."
    )]
    Blocked,
    #[error(
        "Your saved lessons and courses are damaged or from a newer version, and are left untouched. New ones last until \
        you close or reload the tab, so share them as a link or a file first."
    )]
    Unreadable,
}

/// For a backup: exactly what is stored.
pub(crate) fn shelf_text() -> Option<String> {
    browser().ok()?.get_item(SHELF).ok()?
}

pub(super) fn shelf() -> Result<Shelf, Unshelved> {
    shelf_text().map_or(Ok(Shelf::default()), |text| Shelf::from_json(&text).ok_or(Unshelved::Unreadable))
}

pub(super) fn keep_shelf(shelf: &Shelf) -> Result<(), Unshelved> {
    browser().ok().and_then(|storage| storage.set_item(SHELF, &shelf.to_json()).ok()).ok_or(Unshelved::Blocked)
}

/// From a backup. None if either shelf cannot be read, or the sum not saved.
pub(crate) fn add_shelf(text: &str) -> Option<()> {
    let mut shelf = shelf().ok()?;
    shelf.merge(Shelf::from_json(text)?);
    keep_shelf(&shelf).ok()
}
