//! No two workspaces have one name.

use std::rc::Rc;

use super::visit::is_visit;
use super::{Sandbox, Saving};
use jms_sandbox_core::scenario::Scenario;

/// A workspace is called after its scenario, which may have no name.
pub(crate) fn workspace_name(name: &str) -> &str {
    if name.trim().is_empty() { "Untitled" } else { name }
}

/// Names that differ only in letter case or in spaces look the same in a menu.
pub(crate) fn taken_by<'a>(taken: &'a [String], wanted: &str) -> Option<&'a str> {
    let words = |name: &str| workspace_name(name).split_whitespace().map(str::to_lowercase).collect::<Vec<_>>();
    taken.iter().map(|name| workspace_name(name)).find(|name| words(name) == words(wanted))
}

pub(super) fn unused_among(taken: &[String], wanted: &str) -> String {
    let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted} {number}")));
    names.find(|name| taken_by(taken, name).is_none()).expect("there is no end to the names")
}

impl Sandbox {
    /// Of all workspaces, but for the one with this id.
    pub async fn names(&self, but: Option<&str>) -> Vec<String> {
        if !self.0.workspaces.borrow().uses_storage && but.is_some() {
            return Vec::new();
        }
        let listings = self.listings().await.into_iter();
        let others = listings.filter(|listing| Some(&*listing.id) != but && !is_visit(&listing.id));
        others.filter_map(|listing| listing.name.ok()).collect()
    }

    pub(super) async fn unused_name(&self, wanted: &str) -> String {
        unused_among(&self.names(None).await, wanted)
    }

    /// A name also changes in the inspector and by undo. If it is taken then, it gets a number.
    pub async fn keep_name_unique(&self) {
        let id = self.workspace_id();
        let (taken, scenario) = (self.names(Some(&id)).await, self.scenario());
        let is_listed = matches!(self.saving(), Saving::On | Saving::Off(_)) && self.lesson_key().is_none();
        let may_change = is_listed && id == self.workspace_id() && !self.is_watching() && !self.is_in_past();
        if let Some(other) = taken_by(&taken, &scenario.name).filter(|_| may_change) {
            let name = unused_among(&taken, workspace_name(&scenario.name));
            self.notify(format!("Another workspace is called “{other}”, so this one is “{name}”."));
            self.act(|live| live.revise(Rc::new(Scenario { name, ..Scenario::clone(&scenario) })));
        }
    }
}
