//! Matches the keys of a map with the known ones, and says what a stray one may have meant.

use super::{ListOwner, TOP_LEVEL};
use crate::document::{MapEntry, Node, ReadError, excerpt};
use crate::domain::{Kind, nearest};

/// The entries of a map, each under its key's proper spelling. `what` names the map.
pub fn known_entries<'a>(
    node: &'a Node,
    what: &str,
    known: &[&'static str],
) -> Result<Vec<(&'static str, &'a Node)>, ReadError> {
    let mut found: Vec<(&str, &Node)> = Vec::new();
    for entry in node.entries(what)? {
        let name = known.iter().find(|name| name.eq_ignore_ascii_case(entry.key.trim()));
        let &name = name.ok_or_else(|| unknown_key(entry, what, known))?;
        if found.iter().any(|&(earlier, _)| earlier == name) {
            return Err(entry.place.error(format!("the key {name} is given twice")));
        }
        found.push((name, &entry.value));
    }
    Ok(found)
}

fn unknown_key(entry: &MapEntry, what: &str, known: &[&'static str]) -> ReadError {
    let mut message = format!("unknown key {} in {what}", excerpt(&entry.key));
    if let Some(name) = nearest(&entry.key, known.iter().copied()) {
        message += &format!("; the nearest known key is {name}");
    }
    if let Some(hint) = hint(&entry.key) {
        message += &format!(" ({hint})");
    }
    entry.place.error(message)
}

fn hint(key: &str) -> Option<String> {
    let listed = Kind::ALL.iter().find(|kind| kind.list_key().eq_ignore_ascii_case(key));
    if let Some((kind, owner)) = listed.and_then(|&kind| Some((kind, ListOwner::of(kind)?))) {
        let home = match owner {
            ListOwner::Domain => "under domain",
            ListOwner::Module => "in a module",
            ListOwner::Clients => "under clients",
        };
        return Some(format!("{} are listed {home}", kind.list_key()));
    }
    if let Some(name) = TOP_LEVEL.iter().find(|name| name.eq_ignore_ascii_case(key)) {
        return Some(format!("the scenario's {name} goes at the top level"));
    }
    let mut beans = Kind::ALL.iter().flat_map(|kind| kind.sections()).filter_map(|section| section.bean);
    if let Some(bean) = beans.find(|bean| bean.eq_ignore_ascii_case(key)) {
        return Some(format!("the attributes of {bean} sit directly on their resource"));
    }
    key.contains(':').then(|| "a colon needs a space after it".to_owned())
}
