//! New names for what is already running. State is held by id, so only what spells a name out has to follow.

use std::rc::Rc;

use super::backlog::Role;
use super::{Engine, Holder, Shelf};
use crate::domain::Topology;

impl Engine {
    /// `next` differs from this engine's topology in its names alone. Nothing stops, starts or wakes.
    pub fn rename(&mut self, next: Rc<Topology>) {
        let old = std::mem::replace(&mut self.topology, next.clone());
        for (id, spec) in next.members.iter() {
            self.members[id].spec = spec.clone();
        }
        for (id, spec) in next.servers.iter() {
            // A policy property can have a module's name in it (LB-16).
            if self.servers[id].system_properties == old.servers[id].system_properties {
                self.servers[id].system_properties = spec.system_properties.clone();
            }
        }
        self.follow_member_names();
    }

    /// Stored records are filed under their member's runtime name.
    pub(super) fn follow_member_names(&mut self) {
        let members = &self.topology.members;
        let outdated = self.backlogs.iter().filter_map(|(id, backlog)| {
            let holder = match backlog.role {
                Role::Forwarder(to) => Holder::Forwarder { to: members.key(to).clone() },
                _ => backlog.shelf.holder.clone(),
            };
            let shelf = Shelf { destination: members.key(backlog.member).clone(), holder };
            (shelf != *backlog.shelf).then_some((id, shelf))
        });
        let outdated: Vec<_> = outdated.collect();
        if !outdated.is_empty() {
            self.refiling(|engine| {
                outdated.into_iter().for_each(|(id, shelf)| engine.backlogs[id].shelf = shelf.into())
            });
        }
    }

    /// Makes a change to the keys of stored records, and writes the difference.
    fn refiling(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.observer.interest.writes.then(|| self.clone());
        change(self);
        let writes = before.map(|before| self.writes_since(&before));
        self.observer.writes.extend(writes.into_iter().flatten());
    }
}
