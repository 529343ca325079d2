//! IndexedDB as the persistent store. `docs/storage-format.md` describes the format.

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

pub(crate) use database::Database;
pub(crate) use dump::{BadBackup, Dump, MAX_BACKUP_BYTES};
pub(crate) use format::LoadedWorkspace;
use jms_sandbox_web::saver::StorageError;
pub(crate) use lock::{Lock, LockClaim};
pub(crate) use watch::{OtherTab, StoreWatch};
pub(crate) use writer::Writer;

/// A `StorageError` that the browser's own errors convert to.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) struct DatabaseError(#[from] pub StorageError);

impl From<DatabaseError> for StorageError {
    fn from(error: DatabaseError) -> Self {
        error.0
    }
}

impl From<JsValue> for DatabaseError {
    fn from(error: JsValue) -> Self {
        Self(match error.dyn_ref::<DomException>().map(DomException::name) {
            Some(name) if name == "QuotaExceededError" => StorageError::Full,
            Some(name) => StorageError::Blocked(name),
            None => StorageError::Blocked("IndexedDB is not available".into()),
        })
    }
}

impl From<idb::Error> for DatabaseError {
    fn from(error: idb::Error) -> Self {
        use idb::Error::*;
        match error {
            DomException(error) => JsValue::from(error).into(),
            AddFailed(error)
            | UpdateFailed(error)
            | IndexedDbNotFound(error)
            | IndexedDbOpenFailed(error)
            | TransactionOpenFailed(error) => error.into(),
            other => Self(StorageError::Blocked(other.to_string())),
        }
    }
}

/// A name that no other tab will choose.
pub(crate) fn unique_id() -> String {
    format!("{:x}-{:08x}", js_sys::Date::now() as u64, (js_sys::Math::random() * f64::from(u32::MAX)) as u32)
}

/// None where the browser blocks it.
pub(crate) fn local_storage() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok()?
}
