//! Opening the database, and reading, listing, exporting and deleting workspaces.

use std::rc::Rc;

use futures::future::{Either, select};
use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use idb::{DatabaseEvent, ObjectStoreParams, Query, Transaction, TransactionMode};
use js_sys::{Array, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{EventTarget, IdbTransaction};

use super::dump::StoredRow;
use super::format::{RECORDS, RUNS, SET_ASIDE, STORES, WORKSPACES, is_keyed_by_id, keys_of, read_workspace};
use super::{DatabaseError, Dump, LoadedWorkspace};
use jms_sandbox_core::sort::OrderBy;
use jms_sandbox_web::format::Unreadable;
use jms_sandbox_web::saver::StorageError;
use jms_sandbox_web::workspace::Listing;

pub(super) const NAME: &str = "jms-sandbox";
pub(super) const VERSION: u32 = 1;
/// An open waits without end behind another tab's unfinished upgrade or delete.
const OPEN_TIMEOUT_MS: u32 = 8000;

// Neither `idb` nor the stable part of `web_sys` takes a transaction's options.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = EventTarget)]
    #[derive(Clone)]
    type IdbConnection;
    #[wasm_bindgen(method, catch)]
    fn transaction(
        this: &IdbConnection,
        stores: &Array,
        mode: &str,
        options: &JsValue,
    ) -> Result<IdbTransaction, JsValue>;
    #[wasm_bindgen(method)]
    fn close(this: &IdbConnection);
}

#[derive(Clone)]
pub(crate) struct Database(Rc<idb::Database>, IdbConnection);

impl Database {
    /// Opens whatever version is there, so that a newer one can still be exported. See `is_newer`.
    /// `on_lost` hears why the connection has ended, as when the site's data is cleared.
    pub async fn open(on_lost: impl Fn(StorageError) + Clone + 'static) -> Result<Self, DatabaseError> {
        let mut request = idb::Factory::new()?.open(NAME, None)?;
        request.on_upgrade_needed(|event| {
            let Ok(database) = event.database() else { return };
            // A failure aborts the upgrade, and so comes back as the open's error.
            STORES.iter().for_each(|name| drop(database.create_object_store(name, ObjectStoreParams::new())));
        });
        match select(request.into_future(), TimeoutFuture::new(OPEN_TIMEOUT_MS)).await {
            Either::Left((database, _)) => {
                let connection: IdbConnection = JsValue::from(database?).unchecked_into();
                report_loss(&connection, on_lost);
                Ok(Self(Rc::new(JsValue::from(&connection).try_into()?), connection))
            }
            Either::Right(((), late)) => {
                spawn_local(async { late.await.iter().for_each(idb::Database::close) });
                Err(StorageError::Blocked("another tab holds the database".into()).into())
            }
        }
    }

    pub fn is_newer(&self) -> bool {
        self.0.version().is_ok_and(|version| version > VERSION)
    }

    /// A write completes only when it is on disk. By default a browser does not wait for that.
    pub(super) fn begin(&self, mode: TransactionMode) -> Result<Transaction, DatabaseError> {
        if self.is_newer() {
            return Err(StorageError::Newer.into());
        }
        let mode = if mode == TransactionMode::ReadOnly { "readonly" } else { "readwrite" };
        let stores = STORES.into_iter().map(JsValue::from).collect();
        Ok(self.1.transaction(&stores, mode, &object([("durability", "strict".into())]))?.into())
    }

    pub async fn has(&self, id: &str) -> Result<bool, DatabaseError> {
        let transaction = self.begin(TransactionMode::ReadOnly)?;
        Ok(transaction.object_store(WORKSPACES)?.count(Some(JsValue::from(id).into()))?.await? > 0)
    }

    /// The most recently used first.
    pub async fn list(&self) -> Result<Vec<Listing>, DatabaseError> {
        let transaction = self.begin(TransactionMode::ReadOnly)?;
        let mut listings = Vec::new();
        for (key, value) in rows(&transaction, WORKSPACES, None).await? {
            let Some(id) = key.as_string() else { continue };
            let set_aside = transaction.object_store(SET_ASIDE)?.count(Some(keys_of(&id)?.into()))?.await?;
            let workspace = read_workspace(&value);
            let used_at = workspace.as_ref().map_or(0, |workspace| workspace.used_at);
            listings.push(Listing { id, name: workspace.map(|workspace| workspace.name), used_at, set_aside });
        }
        listings.order_by_key(|listing| std::cmp::Reverse(listing.used_at));
        Ok(listings)
    }

    pub async fn read(&self, id: &str) -> Result<Result<LoadedWorkspace, Unreadable>, DatabaseError> {
        let transaction = self.begin(TransactionMode::ReadOnly)?;
        let workspace = transaction.object_store(WORKSPACES)?.get(JsValue::from(id))?.await?;
        let workspace = workspace.ok_or(StorageError::Removed)?;
        let run = transaction.object_store(RUNS)?.get(JsValue::from(id))?.await?;
        let records = rows(&transaction, RECORDS, Some(keys_of(id)?.into())).await?;
        Ok(LoadedWorkspace::read(id, &workspace, run.unwrap_or_default(), records))
    }

    pub async fn delete(&self, id: &str) -> Result<(), DatabaseError> {
        let transaction = self.begin(TransactionMode::ReadWrite)?;
        for store in STORES {
            transaction.object_store(store)?.delete(part_of(store, id)?)?;
        }
        finished(transaction).await
    }

    /// One workspace or, with no id, the whole database of any version, uninterpreted.
    pub async fn export(&self, id: Option<&str>) -> Result<Dump, DatabaseError> {
        let names = self.0.store_names();
        let transaction = self.0.transaction(&names, TransactionMode::ReadOnly)?;
        let mut stores = Vec::new();
        for name in names {
            let rows = rows(&transaction, &name, id.map(|id| part_of(&name, id)).transpose()?).await?;
            stores.push((name, rows));
        }
        Ok(Dump { version: self.0.version()?, stores, course: None, teaching: None })
    }
}

/// The browser closes a connection when it clears the site's data. For another tab that wants to upgrade or delete
/// the database, we must close it ourselves.
fn report_loss(connection: &IdbConnection, on_lost: impl Fn(StorageError) + Clone + 'static) {
    for name in ["close", "versionchange"] {
        let (closing, on_lost) = (connection.clone(), on_lost.clone());
        let listener = EventListener::once(connection, name, move |event| {
            closing.close();
            let is_upgrade = Reflect::get(event, &"newVersion".into()).is_ok_and(|version| version.is_truthy());
            on_lost(if is_upgrade { StorageError::Newer } else { StorageError::Removed });
        });
        listener.forget();
    }
}

fn part_of(store: &str, id: &str) -> Result<Query, idb::Error> {
    Ok(if is_keyed_by_id(store) { JsValue::from(id).into() } else { keys_of(id)?.into() })
}

async fn rows(transaction: &Transaction, store: &str, query: Option<Query>) -> Result<Vec<StoredRow>, DatabaseError> {
    let store = transaction.object_store(store)?;
    let keys = store.get_all_keys(query.clone(), None)?.await?;
    Ok(keys.into_iter().zip(store.get_all(query, None)?.await?).collect())
}

/// Commits, and waits for that. Unlike awaiting an `idb::Transaction`, it keeps the reason for an abort, such as a full disk.
pub(super) fn finished(transaction: Transaction) -> impl Future<Output = Result<(), DatabaseError>> {
    let transaction = IdbTransaction::from(transaction);
    let outcome = JsFuture::from(Promise::new(&mut |resolve, reject| {
        transaction.set_oncomplete(Some(&resolve));
        transaction.set_onabort(Some(&reject));
    }));
    // Left alone, it would commit only when the page has heard of each write. An aborted one refuses, and says why below.
    Transaction::from(transaction.clone()).commit().ok();
    async move {
        outcome.await.map(drop).map_err(|_| match transaction.error() {
            Some(error) => JsValue::from(error).into(),
            None => StorageError::Blocked("a write was aborted".into()).into(),
        })
    }
}

pub(super) fn object<const N: usize>(fields: [(&str, JsValue); N]) -> JsValue {
    let entries: Array = fields.iter().map(|(name, value)| Array::of2(&(*name).into(), value)).collect();
    Object::from_entries(&entries).expect("the entries are pairs").into()
}
