//! Carries out one workspace's commits, each in one transaction.

use std::cell::RefCell;

use idb::{Transaction, TransactionMode};
use js_sys::Array;
use wasm_bindgen::JsValue;
use web_sys::IdbTransaction;

use super::database::{finished, object};
use super::format::{
    RECORDS, RUNS, RecordKeys, SET_ASIDE, UnusableRow, WORKSPACES, WRITERS, encode, encode_workspace, keys_of,
};
use super::watch::{Watchers, WrittenRows};
use super::{Database, DatabaseError, Lock, unique_id};
use jms_sandbox_core::engine::Record;
use jms_sandbox_web::format::StoredRun;
use jms_sandbox_web::saver::{Commit, LockHolder, Records, StorageError, TokenOwner};
use jms_sandbox_web::series_rows::SeriesRows;

pub(crate) struct Writer {
    database: RefCell<Database>,
    id: String,
    token: String,
    /// The next commit moves these out of the run's way before it writes anything.
    unusable: RefCell<Vec<UnusableRow>>,
    /// None while the store has series that this writer did not make, so that its next commit must write all records.
    series: RefCell<Option<SeriesRows>>,
    watchers: Watchers,
    /// None while its workspace waits in memory, and another tab may have it.
    lock: RefCell<Option<Lock>>,
}

impl LockHolder for Writer {
    fn is_locked(&self) -> bool {
        self.lock.borrow().is_some()
    }

    fn unlock(&self) {
        self.lock.take();
    }
}

impl Writer {
    /// For a workspace that is stored already, call `shut_out_others` before reading it.
    pub fn new(database: Database, id: String, lock: Lock) -> Self {
        Self {
            database: RefCell::new(database),
            watchers: Watchers::of(&id),
            id,
            token: unique_id(),
            unusable: RefCell::default(),
            series: RefCell::new(Some(SeriesRows::default())),
            lock: RefCell::new(Some(lock)),
        }
    }

    pub fn set_lock(&self, lock: Lock) {
        self.lock.replace(Some(lock));
    }

    /// After a pause in its commits.
    pub async fn reconnect(&self, database: Database) -> Result<TokenOwner, DatabaseError> {
        let transaction = database.begin(TransactionMode::ReadOnly)?;
        self.database.replace(database);
        Ok(self.owner_of(transaction.object_store(WRITERS)?.get(JsValue::from(&self.id))?.await?))
    }

    fn owner_of(&self, token: Option<JsValue>) -> TokenOwner {
        match token {
            Some(token) if token == self.token => TokenOwner::ThisTab,
            Some(_) => TokenOwner::OtherTab,
            None => TokenOwner::Nobody,
        }
    }

    pub async fn shut_out_others(&self) -> Result<(), DatabaseError> {
        let transaction = self.database.borrow().begin(TransactionMode::ReadWrite)?;
        self.put(&transaction, WRITERS, &(&self.token).into())?;
        finished(transaction).await
    }

    pub fn set_aside(&self, damaged: Vec<UnusableRow>, unplaced: &[Record]) {
        let unplaced = unplaced.iter().map(|record| UnusableRow::unplaced(&self.id, record));
        self.unusable.borrow_mut().extend(damaged.into_iter().chain(unplaced));
    }

    pub fn note_unknown_series(&self) {
        self.series.take();
    }

    pub async fn commit(commit: Commit<Self>) -> Result<(), StorageError> {
        let writer = &commit.writer;
        let transaction = writer.database.borrow().begin(TransactionMode::ReadWrite)?;
        match writer.write_if_owner(&transaction, &commit).await {
            Ok(written) => {
                finished(transaction).await?;
                writer.watchers.tell(written);
                writer.unusable.take();
                Ok(())
            }
            Err(error) => {
                // It fails only where the transaction has been aborted already.
                IdbTransaction::from(transaction).abort().ok();
                Err(error.into())
            }
        }
    }

    /// The writes do not wait for the token to be read: an abort takes them back.
    async fn write_if_owner(
        &self,
        transaction: &Transaction,
        commit: &Commit<Self>,
    ) -> Result<WrittenRows, DatabaseError> {
        let token = transaction.object_store(WRITERS)?.get(JsValue::from(&self.id))?;
        let written = self.write(transaction, commit)?;
        commit.check(self.owner_of(token.await?))?;
        Ok(written)
    }

    fn write(&self, transaction: &Transaction, commit: &Commit<Self>) -> Result<WrittenRows, idb::Error> {
        if commit.writes_token {
            self.put(transaction, WRITERS, &(&self.token).into())?;
        }
        self.move_unusable(transaction)?;
        let run = encode(&StoredRun { progress: commit.run.progress(), controls: commit.controls });
        let mut written = WrittenRows { run, ..WrittenRows::default() };
        if commit.writes_scenario {
            written.workspace = encode_workspace(&commit.run);
            self.put(transaction, WORKSPACES, &written.workspace)?;
        }
        self.put(transaction, RUNS, &written.run)?;
        let (store, mut keys) = (transaction.object_store(RECORDS)?, RecordKeys::of(&self.id));
        // After a commit that fails, the next writes all records.
        let (mut known, all) = (self.series.borrow_mut(), commit.run.engine());
        let records;
        let changes: Vec<_> = match &commit.records {
            Records::Changed(batch) if known.is_some() => {
                written.records = known.as_ref().is_some_and(SeriesRows::is_empty).then(Vec::new);
                batch.changes().map(|(key, stored)| (key, stored, batch.adds(key))).collect()
            }
            Records::Changed(_) | Records::All => {
                store.delete(keys_of(&self.id)?)?;
                (*known, records) = (None, all.records());
                records.iter().map(|record| (&record.key, Some(&record.stored), true)).collect()
            }
        };
        // A watcher reads the database again for a row that it cannot follow.
        for (key, row) in known.get_or_insert_default().rows(&changes) {
            let (key, value) = (keys.key(&key), row.as_ref().map(encode));
            match &value {
                Some(value) => drop(store.put(value, Some(&key))?),
                None => drop(store.delete(key.clone())?),
            }
            written.records.iter_mut().for_each(|rows| rows.push((key.clone(), value.clone().unwrap_or_default())));
        }
        Ok(written)
    }

    fn move_unusable(&self, transaction: &Transaction) -> Result<(), idb::Error> {
        for (number, UnusableRow { store, key, value, reason }) in self.unusable.borrow().iter().enumerate() {
            let place = Array::of3(&(&self.id).into(), &(&self.token).into(), &number.into());
            let kept = object([
                ("store", (*store).into()),
                ("key", key.clone()),
                ("value", value.clone()),
                ("reason", reason.to_string().into()),
            ]);
            transaction.object_store(SET_ASIDE)?.put(&kept, Some(&place))?;
            transaction.object_store(store)?.delete(key.clone())?;
        }
        Ok(())
    }

    fn put(&self, transaction: &Transaction, store: &str, value: &JsValue) -> Result<(), idb::Error> {
        transaction.object_store(store)?.put(value, Some(&(&self.id).into())).map(drop)
    }
}
