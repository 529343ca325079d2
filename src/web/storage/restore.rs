//! Adding a backup's workspaces to the database, each under a new id, so that none that is there can be touched.

use idb::{Transaction, TransactionMode};
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::IdbTransaction;

use super::database::finished;
use super::format::{RECORDS, RUNS, SET_ASIDE, WORKSPACES, encode, read_workspace, workspace_of};
use super::{Database, DatabaseError, Dump, unique_id};

/// After this many rows the page gets a turn.
const ROWS_AT_ONCE: usize = 2000;

impl Database {
    /// Adds all of them or none. `name_for` gives each the name it is to have; those are returned, with None for
    /// a workspace that could not be opened when it was backed up either.
    pub async fn restore(
        &self,
        dump: &Dump,
        name_for: &mut dyn FnMut(&str) -> String,
    ) -> Result<Vec<Option<String>>, DatabaseError> {
        let transaction = self.begin(TransactionMode::ReadWrite)?;
        let added = add(&transaction, dump, name_for).await;
        if added.is_ok() {
            finished(transaction).await?;
        } else {
            // It fails only where the transaction has been aborted already.
            IdbTransaction::from(transaction).abort().ok();
        }
        added
    }
}

async fn add(
    transaction: &Transaction,
    dump: &Dump,
    name_for: &mut dyn FnMut(&str) -> String,
) -> Result<Vec<Option<String>>, DatabaseError> {
    let (new_ids, mut names) = (js_sys::Map::new(), Vec::new());
    for (old_id, value) in dump.rows(WORKSPACES) {
        let id = unique_id().into();
        new_ids.set(old_id, &id);
        let renamed = read_workspace(value).and_then(|workspace| workspace.renamed(name_for)).ok();
        transaction
            .object_store(WORKSPACES)?
            .add(&renamed.as_ref().map_or_else(|| value.clone(), encode), Some(&id))?;
        names.push(renamed.map(|workspace| workspace.name));
    }
    for name in [RUNS, RECORDS, SET_ASIDE] {
        let store = transaction.object_store(name)?;
        for (number, (key, value)) in (1..).zip(dump.rows(name)) {
            let id = new_ids.get(&workspace_of(key));
            if id.is_undefined() {
                continue;
            }
            let key: JsValue = match key.dyn_ref::<Array>() {
                Some(parts) => Array::of1(&id).concat(&parts.slice(1, parts.length())).into(),
                None => id,
            };
            let request = store.add(value, Some(&key))?;
            if number % ROWS_AT_ONCE == 0 {
                request.await?;
            }
        }
    }
    Ok(names)
}
