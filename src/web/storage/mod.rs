//! IndexedDB as the persistent store. `docs/storage.md` describes the format.

mod database;
mod dump;
mod format;
mod lock;
pub(crate) mod persistence;
mod restore;
mod watch;
mod writer;

use wasm_bindgen::{JsCast, JsValue};
use web_sys::DomException;

pub(crate) use database::{Database, Listing};
pub(crate) use dump::{BadBackup, Dump, MAX_BACKUP_BYTES};
pub(crate) use format::{Controls, Saved, Unreadable};
pub(crate) use lock::{Claim, Lock};
pub(crate) use watch::{News, OtherTab, Watch};
pub(crate) use writer::{Records, Writer};

/// Why storage did not do as asked. Each reads as a sentence for the person at the page.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum StorageError {
    #[error("The browser's storage is full.")]
    Full,
    #[error("The browser does not let this page use its storage ({0}).")]
    Blocked(String),
    #[error("The data in this browser was saved by a newer version of JMS Sandbox, and is left untouched.")]
    Newer,
    #[error("This workspace is open in another tab.")]
    Elsewhere,
    #[error("The workspace has been removed from the browser's storage.")]
    Removed,
}

impl From<JsValue> for StorageError {
    fn from(error: JsValue) -> Self {
        match error.dyn_ref::<DomException>().map(DomException::name) {
            Some(name) if name == "QuotaExceededError" => Self::Full,
            Some(name) => Self::Blocked(name),
            None => Self::Blocked("IndexedDB is not available".into()),
        }
    }
}

impl From<idb::Error> for StorageError {
    fn from(error: idb::Error) -> Self {
        use idb::Error::*;
        match error {
            DomException(error) => JsValue::from(error).into(),
            AddFailed(error)
            | UpdateFailed(error)
            | IndexedDbNotFound(error)
            | IndexedDbOpenFailed(error)
            | TransactionOpenFailed(error) => error.into(),
            other => Self::Blocked(other.to_string()),
        }
    }
}

/// A name that no other tab will choose.
pub(crate) fn unique_id() -> String {
    format!("{:x}-{:08x}", js_sys::Date::now() as u64, (js_sys::Math::random() * f64::from(u32::MAX)) as u32)
}
