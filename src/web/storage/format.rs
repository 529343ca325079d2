//! Stored format 1: what each object store holds. Values are JSON text, which keeps 64-bit numbers whole.

use std::rc::Rc;

use js_sys::Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};

use super::dump::StoredRow;
use jms_sandbox_core::domain::Model;
use jms_sandbox_core::engine::{BacklogKey, Record, RecordKey};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::{SavedProgress, Simulation};
use jms_sandbox_web::format::{StoredRun, StoredWorkspace, Unreadable};
use jms_sandbox_web::player::Controls;
use jms_sandbox_web::series_rows::{MOST_IN_SERIES, Series};

/// By workspace id: a `StoredWorkspace`.
pub(super) const WORKSPACES: &str = "workspaces";
/// By workspace id: a `StoredRun`.
pub(super) const RUNS: &str = "runs";
/// By `[workspace id, backlog, arrival]`: a `Stored`, or a `Series` of them.
pub(super) const RECORDS: &str = "records";
/// By workspace id: the token of the tab that may write it.
pub(super) const WRITERS: &str = "writers";
/// By `[workspace id, token, number]`: an `UnusableRow`.
pub(super) const SET_ASIDE: &str = "setAside";
pub(super) const STORES: [&str; 5] = [WORKSPACES, RUNS, RECORDS, WRITERS, SET_ASIDE];

/// Why a stored value cannot be used.
#[derive(Debug, thiserror::Error)]
pub(super) enum RowError {
    #[error("it is not text")]
    NotText,
    #[error("{0}")]
    Json(#[from] serde_json::Error),
    #[error("its key has no arrival number")]
    NoArrival,
    #[error("its run is damaged")]
    DamagedRun,
    #[error("it fits no destination of the domain")]
    NoDestination,
}

/// A stored value that the run cannot use, exactly as it was found.
pub(crate) struct UnusableRow {
    pub(super) store: &'static str,
    pub(super) key: JsValue,
    pub(super) value: JsValue,
    pub(super) reason: RowError,
}

/// A workspace as it was read.
pub(crate) struct LoadedWorkspace {
    pub scenario: Rc<Scenario>,
    pub deployed: Option<Model>,
    /// None if it was damaged, so that the run must begin again.
    pub progress: Option<SavedProgress>,
    pub controls: Controls,
    pub records: Vec<Record>,
    /// How many of them lay in series.
    pub in_series: u64,
    pub unusable: Vec<UnusableRow>,
}

pub(super) fn encode_workspace(run: &Simulation) -> JsValue {
    encode(&StoredWorkspace::of(run, js_sys::Date::now() as u64))
}

pub(super) fn read_workspace(value: &JsValue) -> Result<StoredWorkspace, Unreadable> {
    StoredWorkspace::parse(&value.as_string().ok_or_else(|| Unreadable::damaged(RowError::NotText))?)
}

impl LoadedWorkspace {
    pub(super) fn read(id: &str, workspace: &JsValue, run: JsValue, rows: Vec<StoredRow>) -> Result<Self, Unreadable> {
        let workspace = read_workspace(workspace)?;
        let mut loaded = Self {
            scenario: Rc::new(workspace.scenario()?),
            deployed: workspace.deployed()?,
            progress: None,
            controls: Controls::new(false),
            records: Vec::new(),
            in_series: 0,
            unusable: Vec::new(),
        };
        match decode::<StoredRun>(&run) {
            Ok(run) => (loaded.progress, loaded.controls) = (Some(run.progress), run.controls),
            Err(reason) => loaded.unusable.push(UnusableRow { store: RUNS, key: id.into(), value: run, reason }),
        }
        for (key, value) in rows {
            // Without the clock and the next message number, no record can be placed.
            let record = if loaded.progress.is_some() { read_record(&key, &value) } else { Err(RowError::DamagedRun) };
            match record {
                Ok(record) => loaded.records.push(record),
                Err(RowError::Json(_)) if loaded.read_series(&key, &value).is_some() => {}
                Err(reason) => loaded.unusable.push(UnusableRow { store: RECORDS, key, value, reason }),
            }
        }
        Ok(loaded)
    }

    fn read_series(&mut self, key: &JsValue, value: &JsValue) -> Option<()> {
        let (key, series) = (read_key(key).ok()?, decode::<Series>(value).ok()?);
        self.in_series = self.in_series.checked_add(series.count).filter(|&in_all| in_all <= MOST_IN_SERIES)?;
        self.records.extend(series.records(&key));
        Some(())
    }
}

impl UnusableRow {
    /// A sound record that fits no destination.
    pub fn unplaced(id: &str, record: &Record) -> Self {
        let reason = RowError::NoDestination;
        Self { store: RECORDS, key: RecordKeys::of(id).key(&record.key), value: encode(&record.stored), reason }
    }
}

/// Makes one workspace's record keys. Records come backlog by backlog, so the last backlog's text is kept.
pub(super) struct RecordKeys {
    id: JsValue,
    last: Option<(Rc<BacklogKey>, JsValue)>,
}

impl RecordKeys {
    pub fn of(id: &str) -> Self {
        Self { id: id.into(), last: None }
    }

    pub fn key(&mut self, key: &RecordKey) -> JsValue {
        self.last.take_if(|(backlog_key, _)| *backlog_key != key.backlog_key);
        let (_, backlog_key) = self.last.get_or_insert_with(|| (key.backlog_key.clone(), encode(&key.backlog_key)));
        Array::of3(&self.id, backlog_key, &(key.arrival as f64).into()).into()
    }
}

/// In the other stores a key is an array that starts with the id.
pub(super) fn is_keyed_by_id(store: &str) -> bool {
    [WORKSPACES, RUNS, WRITERS].contains(&store)
}

pub(super) fn workspace_of(key: &JsValue) -> JsValue {
    key.dyn_ref::<Array>().map_or_else(|| key.clone(), |parts| parts.get(0))
}

/// Every array key that starts with this id: an array sorts after all text and numbers.
pub(super) fn keys_of(id: &str) -> Result<idb::KeyRange, idb::Error> {
    idb::KeyRange::bound(&Array::of1(&id.into()), &Array::of2(&id.into(), &Array::new()), None, None)
}

fn read_record(key: &JsValue, value: &JsValue) -> Result<Record, RowError> {
    Ok(Record { key: read_key(key)?, stored: decode(value)? })
}

pub(super) fn read_key(key: &JsValue) -> Result<RecordKey, RowError> {
    let parts: &Array = key.unchecked_ref();
    let arrival = parts.get(2).as_f64().filter(|arrival| *arrival == (*arrival as u64) as f64);
    let arrival = arrival.ok_or(RowError::NoArrival)? as u64;
    Ok(RecordKey { backlog_key: decode(&parts.get(1))?, arrival })
}

pub(super) fn encode(value: &impl Serialize) -> JsValue {
    serde_json::to_string(value).expect("stored types have text keys only").into()
}

pub(super) fn decode<T: DeserializeOwned>(value: &JsValue) -> Result<T, RowError> {
    Ok(serde_json::from_str(&value.as_string().ok_or(RowError::NotText)?)?)
}
