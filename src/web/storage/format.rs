//! Stored format 1: what each object store holds. Values are JSON text, which keeps 64-bit numbers whole.

use std::rc::Rc;

use js_sys::Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};

use super::dump::Row;
use jms_sandbox_core::domain::Model;
use jms_sandbox_core::engine::{BacklogKey, Record, RecordKey};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::{Progress, Simulation};

pub(super) const FORMAT: u32 = 1;

/// By workspace id: an `Entry`.
pub(super) const WORKSPACES: &str = "workspaces";
/// By workspace id: a `Run`.
pub(super) const RUNS: &str = "runs";
/// By `[workspace id, backlog, arrival]`: a `Stored`.
pub(super) const RECORDS: &str = "records";
/// By workspace id: the token of the tab that may write it.
pub(super) const WRITERS: &str = "writers";
/// By `[workspace id, token, number]`: a `Leftover`.
pub(super) const SET_ASIDE: &str = "setAside";
pub(super) const STORES: [&str; 5] = [WORKSPACES, RUNS, RECORDS, WRITERS, SET_ASIDE];

/// The part of a workspace that changes only with an edit.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    format: u32,
    pub name: String,
    /// Real time, to order the list by.
    pub used_at: u64,
    scenario: String,
    /// A scenario that holds only the model that the engine runs, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    deployed: Option<String>,
}

/// The part that every batch rewrites.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Run {
    pub progress: Progress,
    pub controls: Controls,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Controls {
    pub playing: bool,
    /// Simulated time for each unit of real time; None is as fast as it goes.
    pub speed: Option<f64>,
}

impl Default for Controls {
    fn default() -> Self {
        Self { playing: false, speed: Some(1.0) }
    }
}

/// Why a whole workspace cannot be opened. It stays where it is.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("it was saved by a newer version of JMS Sandbox (format {0})")]
    Newer(u64),
    #[error("its stored data is damaged ({0})")]
    Damaged(String),
}

/// A stored value that the run cannot use, exactly as it was found.
#[derive(Clone)]
pub(crate) struct Leftover {
    pub(super) store: &'static str,
    pub(super) key: JsValue,
    pub(super) value: JsValue,
    pub(super) reason: String,
}

/// A workspace as it was read.
pub(crate) struct Saved {
    pub scenario: Rc<Scenario>,
    pub deployed: Option<Model>,
    /// None if it was damaged, so that the run must begin again.
    pub progress: Option<Progress>,
    pub controls: Controls,
    pub records: Vec<Record>,
    pub leftovers: Vec<Leftover>,
}

impl Entry {
    pub fn of(simulation: &Simulation) -> Self {
        Self {
            format: FORMAT,
            name: simulation.scenario().name.clone(),
            used_at: js_sys::Date::now() as u64,
            scenario: simulation.scenario().to_json(),
            deployed: simulation.deployed_model().map(|model| model.to_json()),
        }
    }

    pub fn read(value: &JsValue) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        match decode::<Version>(value).map_err(Unreadable::Damaged)?.format {
            newer if newer > FORMAT.into() => Err(Unreadable::Newer(newer)),
            _ => decode(value).map_err(Unreadable::Damaged),
        }
    }

    /// The name that `name_for` gives a stored entry, and the entry with that name. None if it cannot be read.
    pub fn renamed(value: &JsValue, name_for: impl FnOnce(&str) -> String) -> Option<(String, JsValue)> {
        let mut entry = Self::read(value).ok()?;
        let scenario = Scenario::parse_stored(&entry.scenario).ok()?;
        entry.name = name_for(&entry.name);
        entry.scenario = Scenario { name: entry.name.clone(), ..scenario }.to_json();
        let value = encode(&entry);
        Some((entry.name, value))
    }
}

impl Saved {
    pub(super) fn read(id: &str, entry: &JsValue, run: JsValue, rows: Vec<Row>) -> Result<Self, Unreadable> {
        let entry = Entry::read(entry)?;
        let parse = |text: &str| Scenario::parse_stored(text).map_err(|error| Unreadable::Damaged(error.to_string()));
        let mut saved = Self {
            scenario: Rc::new(parse(&entry.scenario)?),
            deployed: entry.deployed.as_deref().map(parse).transpose()?.map(|scenario| scenario.model),
            progress: None,
            controls: Controls::default(),
            records: Vec::new(),
            leftovers: Vec::new(),
        };
        match decode::<Run>(&run) {
            Ok(run) => (saved.progress, saved.controls) = (Some(run.progress), run.controls),
            Err(reason) => saved.leftovers.push(Leftover { store: RUNS, key: id.into(), value: run, reason }),
        }
        for (key, value) in rows {
            // Without the clock and the next message number, no record can be placed.
            let record =
                if saved.progress.is_some() { read_record(&key, &value) } else { Err("its run is damaged".into()) };
            match record {
                Ok(record) => saved.records.push(record),
                Err(reason) => saved.leftovers.push(Leftover { store: RECORDS, key, value, reason }),
            }
        }
        Ok(saved)
    }
}

impl Leftover {
    /// A sound record that fits no destination.
    pub fn homeless(id: &str, record: &Record) -> Self {
        let reason = "it fits no destination of the domain".into();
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

fn read_record(key: &JsValue, value: &JsValue) -> Result<Record, String> {
    Ok(Record { key: read_key(key)?, stored: decode(value)? })
}

pub(super) fn read_key(key: &JsValue) -> Result<RecordKey, String> {
    let parts: &Array = key.unchecked_ref();
    let arrival = parts.get(2).as_f64().filter(|arrival| *arrival == (*arrival as u64) as f64);
    let arrival = arrival.ok_or("its key has no arrival number")? as u64;
    Ok(RecordKey { backlog_key: decode(&parts.get(1))?, arrival })
}

pub(super) fn encode(value: &impl Serialize) -> JsValue {
    serde_json::to_string(value).expect("stored types have text keys only").into()
}

pub(super) fn decode<T: DeserializeOwned>(value: &JsValue) -> Result<T, String> {
    serde_json::from_str(&value.as_string().ok_or("it is not text")?).map_err(|error| error.to_string())
}
