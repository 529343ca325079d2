//! What an edit took out of the running domain, kept so that undoing the edit can put it back.

use std::rc::Rc;

use crate::domain::Topology;
use crate::engine::cluster::RemovedServices;
use crate::engine::destinations::{BacklogEntry, RemovedDestinations};
use crate::engine::{Engine, Loss, MessageCopy};

pub struct Removed {
    services: RemovedServices,
    destinations: RemovedDestinations,
    copies: Vec<(MessageCopy, Loss)>,
}

/// The engine as an edit found it.
pub struct BeforeEdit(Engine);

impl Removed {
    pub fn is_empty(&self) -> bool {
        self.services.is_empty() && self.destinations.is_empty() && self.copies.is_empty()
    }
}

impl Engine {
    /// Until `end_edit`, the engine's events say which copies are lost.
    pub fn begin_edit(&mut self) -> BeforeEdit {
        let before = self.clone();
        self.env.journal.watch_losses();
        BeforeEdit(before)
    }

    pub fn end_edit(&mut self, BeforeEdit(before): BeforeEdit) -> Removed {
        let (old, new) = (&before.env.topology, &self.env.topology);
        let removed = Removed {
            services: self.cluster.removed_since(&before.cluster, old, new),
            destinations: self.destinations.removed_since(&before.destinations, old, new),
            copies: self.env.journal.losses_since(&before.env.journal),
        };
        self.set_interest(before.interest());
        removed
    }

    /// As `deploy`, but servers and services come back in the state in which the edit found them.
    pub fn deploy_again(&mut self, next: Rc<Topology>, removed: &Removed) {
        self.retire_outdated(&next);
        self.adopt(next.clone());
        self.cluster.restore_servers(&mut self.env, &removed.services);
        for (id, placement) in removed.services.placements_in(&next) {
            self.stop_placement(id);
            self.cluster.restore_placement(id, placement);
            next.placements[id].jms_servers.iter().for_each(|&jms_server| self.follow_host(jms_server));
        }
        self.start_deployed();
        removed.destinations.pauses().for_each(|(target, operation)| self.set_paused(target, operation, true));
        self.destinations.restore_statistics(&removed.destinations);
    }

    /// Puts back the durable subscriptions, and each copy whose place exists again. Gives the number of copies.
    pub fn restore_messages(&mut self, removed: &Removed) -> u64 {
        self.destinations.restore_subscriptions(&mut self.env, &removed.destinations);
        let mut restored = 0;
        for (MessageCopy { member: id, backlog_key, arrival, message }, loss) in &removed.copies {
            let (member, entry) =
                (&self.destinations[*id], BacklogEntry { arrival: *arrival, message: message.clone() });
            let may_return = member.exists() && (member.is_running() || message.is_persistent());
            if may_return && self.restore_copy(*id, &backlog_key.holder, entry).is_some() {
                restored += 1;
                self.env.journal.uncount_loss(*loss);
            }
        }
        restored
    }
}
