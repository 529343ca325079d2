//! The database's rows as one JSON file: a backup, or a download of data that cannot be opened.

use gloo::file::Blob;
use js_sys::{Array, JSON, Object, Reflect};
use miniz_oxide::{MZ_ADLER32_INIT, mz_adler32_oxide};
use wasm_bindgen::{JsCast, JsValue};

use super::database::{NAME, VERSION};
use super::format::{
    RECORDS, RUNS, RecordKeys, STORES, WORKSPACES, encode, encode_workspace, is_keyed_by_id, workspace_of,
};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::format::{FORMAT, StoredRun};
use jms_sandbox_web::player::Controls;

/// A browser's longest string is little more.
pub(crate) const MAX_BACKUP_BYTES: u64 = 500 << 20;

pub(super) type StoredRow = (JsValue, JsValue);

pub(crate) struct Dump {
    pub(super) version: u32,
    pub(super) stores: Vec<(String, Vec<StoredRow>)>,
    /// The course's progress, which is kept outside the database.
    pub course: Option<String>,
    /// A trainer's lessons and courses, likewise.
    pub teaching: Option<String>,
}

/// Why a file is not restored. Each follows the file's name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadBackup {
    #[error("It is not a backup of JMS Sandbox.")]
    Foreign,
    #[error("It is larger than the limit of {} MiB.", MAX_BACKUP_BYTES >> 20)]
    TooLarge,
    #[error("It was saved by a newer version of JMS Sandbox.")]
    Newer,
    #[error("It is damaged: {0}.")]
    Damaged(String),
}

impl Default for Dump {
    fn default() -> Self {
        Self {
            version: VERSION,
            stores: STORES.map(|name| (name.to_owned(), Vec::new())).into(),
            course: None,
            teaching: None,
        }
    }
}

impl Dump {
    /// Whether a file that begins like this claims to be a dump. In a scenario's own text the quotes would be escaped.
    pub fn begins(head: &str) -> bool {
        let mut values = head.split("\"database\"").skip(1).filter_map(|rest| rest.trim_start().strip_prefix(':'));
        head.trim_start().starts_with('{') && values.any(|value| value.trim_start().starts_with(&format!("\"{NAME}\"")))
    }

    pub fn parse(text: &str) -> Result<Self, BadBackup> {
        let damaged = |cause: &str| BadBackup::Damaged(cause.to_owned());
        let file = JSON::parse(text).map_err(|_| damaged("it is cut short, or is no longer JSON"))?;
        let number = |name| field(&file, name).as_f64().ok_or_else(|| damaged(&format!("it has no {name} number")));
        if field(&file, "database") != NAME {
            return Err(BadBackup::Foreign);
        }
        if number("version")? > VERSION.into() || number("format")? > FORMAT.into() {
            return Err(BadBackup::Newer);
        }
        let mut dump = Self {
            course: field(&file, "course").as_string(),
            teaching: field(&file, "teaching").as_string(),
            ..Self::default()
        };
        let stores = field(&file, "stores");
        for (name, rows) in &mut dump.stores {
            let listed: Array = field(&stores, name).dyn_into().map_err(|_| damaged(&format!("it has no {name}")))?;
            for (index, row) in listed.iter().enumerate() {
                let wrong = || damaged(&format!("row {} of {name} is not a key and a value", index + 1));
                rows.push(read_row(name, row).ok_or_else(wrong)?);
            }
        }
        let checksum = field(&file, "checksum");
        if !checksum.is_undefined() && checksum != dump.write(|_| {}) {
            return Err(damaged("its contents have changed since it was saved"));
        }
        Ok(dump)
    }

    /// Puts in a workspace that is not saved, in the place of what is stored for it.
    pub fn include(&mut self, id: &str, simulation: &Simulation, controls: Controls) {
        let mut keys = RecordKeys::of(id);
        for (name, rows) in &mut self.stores {
            let fresh = match &**name {
                WORKSPACES => vec![(id.into(), encode_workspace(simulation))],
                RUNS => vec![(id.into(), encode(&StoredRun { progress: simulation.progress(), controls }))],
                RECORDS => {
                    let records = simulation.engine().records();
                    records.iter().map(|record| (keys.key(&record.key), encode(&record.stored))).collect()
                }
                _ => continue,
            };
            rows.retain(|(key, _)| workspace_of(key) != id);
            rows.extend(fresh);
        }
    }

    pub fn leave_out(&mut self, is_unwanted: fn(&str) -> bool) {
        for (_, rows) in &mut self.stores {
            rows.retain(|(key, _)| !workspace_of(key).as_string().is_some_and(|id| is_unwanted(&id)));
        }
    }

    pub fn workspaces(&self) -> usize {
        self.rows(WORKSPACES).len()
    }

    pub(super) fn rows(&self, store: &str) -> &[StoredRow] {
        self.stores.iter().find(|(name, _)| name == store).map_or(&[], |(_, rows)| rows)
    }

    /// A row to a line. It is never one string, which could be longer than a browser allows.
    pub fn to_blob(&self) -> Blob {
        let parts = Array::new();
        let checksum = self.write(|part| _ = parts.push(part));
        let head = format!(
            "{{\"database\": \"{NAME}\", \"version\": {}, \"format\": {FORMAT}, \"checksum\": {checksum},\n",
            self.version
        );
        parts.unshift(&head.into());
        web_sys::Blob::new_with_str_sequence(&parts).expect("the parts are text").into()
    }

    /// Gives the text after the file's head, and returns its checksum. That is taken from the values as JSON writes
    /// them, so it holds however an editor lays the file out.
    fn write(&self, mut put: impl FnMut(&JsValue)) -> u32 {
        let mut checksum = 0u32;
        let mut json = |value: &JsValue| {
            let text = JSON::stringify(value).unwrap_or_else(|_| "null".into());
            checksum = checksum.wrapping_add(mz_adler32_oxide(MZ_ADLER32_INIT, String::from(&text).as_bytes()));
            JsValue::from(text)
        };
        let (line, next_line) = (JsValue::from("\n"), JsValue::from(",\n"));
        for (name, text) in [("course", &self.course), ("teaching", &self.teaching)] {
            let Some(text) = text else { continue };
            [format!("\"{name}\": ").into(), json(&text.into()), next_line.clone()].iter().for_each(&mut put);
        }
        put(&"\"stores\": {".into());
        for (place, (name, rows)) in self.stores.iter().enumerate() {
            [if place == 0 { &line } else { &next_line }, &json(&name.into()), &": [".into()]
                .into_iter()
                .for_each(&mut put);
            for (index, (key, value)) in rows.iter().enumerate() {
                put(if index == 0 { &line } else { &next_line });
                put(&json(&Array::of2(key, value)));
            }
            put(&"\n]".into());
        }
        put(&"\n}}\n".into());
        checksum
    }
}

fn field(object: &JsValue, name: &str) -> JsValue {
    object.dyn_ref::<Object>().and_then(|object| Reflect::get(object, &name.into()).ok()).unwrap_or_default()
}

fn read_row(store: &str, row: JsValue) -> Option<StoredRow> {
    let row = row.dyn_into::<Array>().ok().filter(|row| row.length() == 2)?;
    let key = row.get(0);
    let is_plain = |part: JsValue| part.is_string() || part.as_f64().is_some();
    let has_parts = key.dyn_ref::<Array>().is_some_and(|parts| parts.iter().all(is_plain));
    (workspace_of(&key).is_string() && if is_keyed_by_id(store) { key.is_string() } else { has_parts })
        .then(|| (key, row.get(1)))
}
