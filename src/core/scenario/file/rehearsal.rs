//! Reads and writes a scenario's `rehearsal`.

use serde_json::{Map, Value};

use super::Fields;
use super::read::{time_ms, value};
use crate::document::{Node, ReadError};
use crate::domain::Attribute;
use crate::scenario::{Harm, RehearsalSettings};

pub(super) fn read(node: &Node) -> Result<RehearsalSettings, ReadError> {
    let fields = Fields::of(node, "rehearsal", &["outageMs", "forbid"])?;
    let outage = |node: &Node| match time_ms(node, "outageMs")? {
        0 => Err(node.place.error("outageMs must be 1 or more")),
        outage_ms => Ok(outage_ms),
    };
    let forbid = |node: &Node| match node.text() {
        Some(_) => harm(node).map(|only| vec![only]),
        None => fields.list("forbid", 0, harm),
    };
    Ok(RehearsalSettings {
        outage_ms: fields.get("outageMs").map(outage).transpose()?,
        forbid: fields.get("forbid").map(forbid).transpose()?,
    })
}

fn harm(node: &Node) -> Result<Harm, ReadError> {
    let name = value(&Attribute::choice("forbid", Harm::NAMES, ""), node)?;
    let found = name.as_str().and_then(|name| name.parse().ok());
    found.ok_or_else(|| node.place.error(format!("forbid lists harms, such as lost, not {}", node.describe())))
}

pub(super) fn write(RehearsalSettings { outage_ms, forbid }: &RehearsalSettings) -> Map<String, Value> {
    let forbid = forbid.as_ref().map(|harms| ("forbid".to_owned(), harms.iter().map(|harm| harm.name()).collect()));
    outage_ms.map(|ms| ("outageMs".to_owned(), Value::from(ms))).into_iter().chain(forbid).collect()
}
