//! Commits one workspace's batches, each in one transaction with the run's progress.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use idb::{Transaction, TransactionMode};
use js_sys::Array;
use wasm_bindgen::JsValue;
use web_sys::IdbTransaction;

use super::database::{finished, object};
use super::format::{Entry, Leftover, RECORDS, RUNS, RecordKeys, Run, SET_ASIDE, WORKSPACES, WRITERS, encode, keys_of};
use super::watch::{Commit, Watchers};
use super::{Controls, Database, Lock, StorageError, unique_id};
use jms_sandbox_core::domain::Model;
use jms_sandbox_core::engine::{Batch, Record};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

pub(crate) enum Records {
    Changed(Batch),
    /// Everything that the simulation's stores hold replaces what is there.
    All,
}

pub(crate) struct Writer {
    database: RefCell<Database>,
    id: String,
    /// A tab hears a moment late that its lock was taken. Each commit checks this token, so it cannot write in that moment.
    token: String,
    token_is_stored: Cell<bool>,
    /// What the stored `Entry` was made from.
    described: RefCell<Option<Described>>,
    /// The next commit moves these out of the run's way before it writes anything.
    leftovers: RefCell<Vec<Leftover>>,
    watchers: Watchers,
    /// None while its workspace waits in memory, and another tab may have it.
    lock: RefCell<Option<Lock>>,
}

type Described = (Rc<Scenario>, Option<Rc<Model>>);

impl Writer {
    /// For a workspace that is not stored yet. For a stored one, call `shut_out_others` before reading it.
    pub fn new(database: Database, id: String, lock: Lock) -> Self {
        let (database, token, token_is_stored) = (RefCell::new(database), unique_id(), Cell::new(false));
        Self {
            database,
            watchers: Watchers::of(&id),
            id,
            token,
            token_is_stored,
            described: RefCell::default(),
            leftovers: RefCell::default(),
            lock: RefCell::new(Some(lock)),
        }
    }

    pub fn is_locked(&self) -> bool {
        self.lock.borrow().is_some()
    }

    pub fn set_lock(&self, lock: Option<Lock>) {
        self.lock.replace(lock);
    }

    /// After a pause in its commits. `Elsewhere` if another tab has written the workspace since. After `Removed`,
    /// a commit of all records makes it anew.
    pub async fn reconnect(&self, database: Database) -> Result<(), StorageError> {
        let transaction = database.begin(TransactionMode::ReadOnly)?;
        self.database.replace(database);
        // So that the next commit says when the workspace was last used.
        self.described.take();
        self.check_owner(transaction.object_store(WRITERS)?.get(JsValue::from(&self.id))?.await?)
    }

    fn check_owner(&self, owner: Option<JsValue>) -> Result<(), StorageError> {
        match owner {
            _ if !self.token_is_stored.get() => Ok(()),
            Some(owner) if owner == self.token => Ok(()),
            Some(_) => Err(StorageError::Elsewhere),
            None => {
                self.token_is_stored.set(false);
                Err(StorageError::Removed)
            }
        }
    }

    pub async fn shut_out_others(&self) -> Result<(), StorageError> {
        let transaction = self.database.borrow().begin(TransactionMode::ReadWrite)?;
        self.put(&transaction, WRITERS, &(&self.token).into())?;
        finished(transaction).await.inspect(|()| self.token_is_stored.set(true))
    }

    pub fn set_aside(&self, damaged: Vec<Leftover>, homeless: &[Record]) {
        let homeless = homeless.iter().map(|record| Leftover::homeless(&self.id, record));
        self.leftovers.borrow_mut().extend(damaged.into_iter().chain(homeless));
    }

    /// All of it is stored, or none. Call it again only when it has ended.
    pub async fn commit(
        &self,
        simulation: &Simulation,
        records: Records,
        controls: Controls,
    ) -> Result<(), StorageError> {
        let transaction = self.database.borrow().begin(TransactionMode::ReadWrite)?;
        let owner = transaction.object_store(WRITERS)?.get(JsValue::from(&self.id))?;
        let written = async {
            let commit = self.write(&transaction, simulation, &records, controls)?;
            self.check_owner(owner.await?).map(|()| commit)
        };
        let commit = match written.await {
            Ok(commit) => commit,
            Err(error) => {
                // It fails only where the transaction has been aborted already.
                IdbTransaction::from(transaction).abort().ok();
                return Err(error);
            }
        };
        finished(transaction).await?;
        self.watchers.tell(commit);
        self.token_is_stored.set(true);
        self.leftovers.take();
        self.described.replace(Some((simulation.scenario().clone(), simulation.deployed_model().cloned())));
        Ok(())
    }

    fn write(
        &self,
        transaction: &Transaction,
        simulation: &Simulation,
        records: &Records,
        controls: Controls,
    ) -> Result<Commit, StorageError> {
        if !self.token_is_stored.get() {
            self.put(transaction, WRITERS, &(&self.token).into())?;
        }
        self.move_leftovers(transaction)?;
        let mut commit =
            Commit { run: encode(&Run { progress: simulation.progress(), controls }), ..Commit::default() };
        if matches!(records, Records::All) || !self.describes(simulation) {
            commit.entry = encode(&Entry::of(simulation));
            self.put(transaction, WORKSPACES, &commit.entry)?;
        }
        self.put(transaction, RUNS, &commit.run)?;
        let (store, mut keys) = (transaction.object_store(RECORDS)?, RecordKeys::of(&self.id));
        match records {
            Records::Changed(batch) => {
                let rows = commit.records.insert(Vec::new());
                for (key, stored) in batch.changes() {
                    let (key, value) = (keys.key(key), stored.map(encode));
                    match &value {
                        Some(value) => drop(store.put(value, Some(&key))?),
                        None => drop(store.delete(key.clone())?),
                    }
                    rows.push((key, value.unwrap_or_default()));
                }
            }
            Records::All => {
                store.delete(keys_of(&self.id)?)?;
                for record in simulation.engine().records() {
                    store.put(&encode(&record.stored), Some(&keys.key(&record.key)))?;
                }
            }
        }
        Ok(commit)
    }

    fn move_leftovers(&self, transaction: &Transaction) -> Result<(), StorageError> {
        for (number, Leftover { store, key, value, reason }) in self.leftovers.borrow().iter().enumerate() {
            let place = Array::of3(&(&self.id).into(), &(&self.token).into(), &number.into());
            let kept = object([
                ("store", (*store).into()),
                ("key", key.clone()),
                ("value", value.clone()),
                ("reason", reason.into()),
            ]);
            transaction.object_store(SET_ASIDE)?.put(&kept, Some(&place))?;
            transaction.object_store(store)?.delete(key.clone())?;
        }
        Ok(())
    }

    fn describes(&self, simulation: &Simulation) -> bool {
        self.described.borrow().as_ref().is_some_and(|(scenario, deployed)| {
            Rc::ptr_eq(scenario, simulation.scenario())
                && deployed.as_ref().map(Rc::as_ptr) == simulation.deployed_model().map(Rc::as_ptr)
        })
    }

    fn put(&self, transaction: &Transaction, store: &str, value: &JsValue) -> Result<(), idb::Error> {
        transaction.object_store(store)?.put(value, Some(&(&self.id).into())).map(drop)
    }
}
