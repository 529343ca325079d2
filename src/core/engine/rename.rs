//! New names for what is already running. State is held by id, so only what spells a name out has to follow.

use std::rc::Rc;

use super::backlog::Role;
use super::{AppId, BacklogKey, Engine, Holder};
use crate::domain::Topology;

/// A client id, and a subscription name.
type SubscriptionId = (Option<Rc<str>>, Rc<str>);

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
                _ => backlog.backlog_key.holder.clone(),
            };
            let backlog_key = BacklogKey { destination: members.key(backlog.member).clone(), holder };
            (backlog_key != *backlog.backlog_key).then_some((id, backlog_key))
        });
        let outdated: Vec<_> = outdated.collect();
        if !outdated.is_empty() {
            self.refiling(|engine| {
                outdated.into_iter().for_each(|(id, backlog_key)| engine.backlogs[id].backlog_key = backlog_key.into())
            });
        }
    }

    /// Gives subscriptions another client id and name, with all that they hold, and `app`'s connections that client id.
    /// One stays as it is where its member already has a subscription of the new id.
    pub fn reidentify(&mut self, app: AppId, changes: &[(SubscriptionId, SubscriptionId)]) {
        let changes = || changes.iter().filter(|(old, new)| old != new && old.0.is_some());
        for connection in self.connections.values_mut().filter(|connection| connection.app == app) {
            if let Some((_, (client_id, _))) = changes().find(|((old, _), _)| *old == connection.client_id) {
                connection.client_id.clone_from(client_id);
            }
        }
        let changed = self.named_subscriptions.iter().filter_map(|&id| {
            let mut identity = self.backlogs[id].subscription()?.identity.clone();
            let (_, (client_id, name)) = changes().find(|((client_id, name), _)| {
                identity.client_id == *client_id && identity.name.as_ref().is_none_or(|own| own == name)
            })?;
            (identity.client_id, identity.name) = (client_id.clone(), identity.name.map(|_| name.clone()));
            let mut peers = self.members[self.backlogs[id].member].backlogs.iter();
            let is_taken =
                peers.any(|&other| self.backlogs[other].subscription().is_some_and(|it| it.identity == identity));
            (!is_taken).then_some((id, identity))
        });
        let changed: Vec<_> = changed.collect();
        if changed.is_empty() {
            return;
        }
        self.refiling(|engine| {
            for (id, identity) in changed {
                let backlog = &mut engine.backlogs[id];
                if let (Holder::Durable { name, client_id, .. }, Some(new_name)) =
                    (&mut Rc::make_mut(&mut backlog.backlog_key).holder, &identity.name)
                {
                    (*name, *client_id) = (new_name.clone(), identity.client_id.clone());
                }
                if let Role::Subscription(subscription) = &mut backlog.role {
                    subscription.identity = identity;
                }
            }
        });
    }

    /// Makes a change to the keys of stored records, and writes the difference.
    fn refiling(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.observer.interest.writes.then(|| self.clone());
        change(self);
        let writes = before.map(|before| self.writes_since(&before));
        self.observer.writes.extend(writes.into_iter().flatten());
    }
}
