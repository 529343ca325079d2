//! Finds connections by what they have in common, so that a crash or a question visits only those that it concerns.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Connection, Session, Sessions};
use crate::domain::ServerId;
use crate::engine::ids::{AppId, ConnectionId};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ConnectionGroup {
    OfApp(AppId),
    /// The server hosts it, or the JVM of its client.
    DependingOn(ServerId),
    InOutage,
    /// With this Restricted client id (CON-2).
    Holding(Rc<str>),
    WithTemporaries,
}

#[derive(Clone, Default)]
pub(super) struct ConnectionIndex(BTreeMap<ConnectionGroup, BTreeSet<ConnectionId>>);

impl ConnectionIndex {
    pub fn add(&mut self, id: ConnectionId, connection: &Connection) {
        for group in groups(connection) {
            self.0.entry(group).or_default().insert(id);
        }
    }

    pub fn remove(&mut self, id: ConnectionId, connection: &Connection) {
        for group in groups(connection) {
            if self.0.get_mut(&group).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
                self.0.remove(&group);
            }
        }
    }

    pub fn get(&self, group: ConnectionGroup) -> impl Iterator<Item = ConnectionId> {
        self.0.get(&group).into_iter().flatten().copied()
    }
}

fn groups(connection: &Connection) -> impl Iterator<Item = ConnectionGroup> {
    let is_lost = connection.has_outage();
    let groups = [
        Some(ConnectionGroup::OfApp(connection.app)),
        Some(if is_lost { ConnectionGroup::InOutage } else { ConnectionGroup::DependingOn(connection.server) }),
        connection.jvm.filter(|_| !is_lost).map(ConnectionGroup::DependingOn),
        connection.client_id.clone().filter(|_| !connection.unrestricted).map(ConnectionGroup::Holding),
        (!connection.temporaries.is_empty()).then_some(ConnectionGroup::WithTemporaries),
    ];
    groups.into_iter().flatten()
}

impl Sessions {
    /// Every change to what decides a connection's groups goes through here.
    pub(super) fn regroup<T>(&mut self, id: ConnectionId, change: impl FnOnce(&mut Connection) -> T) -> T {
        let connection = &mut self.connections[id];
        self.index.remove(id, connection);
        let result = change(connection);
        self.index.add(id, connection);
        result
    }

    pub(super) fn sessions_of_app(&self, app: AppId) -> impl Iterator<Item = &Session> {
        let ids = self.index.get(ConnectionGroup::OfApp(app)).flat_map(|id| &self.connections[id].sessions);
        ids.map(|&id| &self.sessions[id])
    }
}
