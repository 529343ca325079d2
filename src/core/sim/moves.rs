//! Which servers a crash, a start or a migration has touched, so that clients in the others need not look.

use std::collections::BTreeSet;

use crate::domain::ServerId;
use crate::engine::{Engine, ServerState};

pub(super) enum Moved {
    /// These changed their state, or a JMS server started or stopped on them.
    Servers(BTreeSet<ServerId>),
    /// The domain itself has changed.
    Everything,
}

#[derive(Clone, Default)]
pub(super) struct Moves {
    /// The engine's count at the last look.
    seen: u64,
    /// Where each server, and then each JMS server, ran at that time, with the state of that server.
    hosts: Option<Vec<Option<(ServerId, ServerState)>>>,
}

impl Moves {
    /// None if nothing can have moved since the last time.
    pub fn take(&mut self, engine: &Engine) -> Option<Moved> {
        (std::mem::replace(&mut self.seen, engine.moves()) != self.seen).then(|| self.compare(engine))
    }

    /// The next `take` gives everything, even if nothing has moved.
    pub fn look_again(&mut self) {
        (self.seen, self.hosts) = (u64::MAX, None);
    }

    /// For a new topology.
    pub fn forget(&mut self) {
        self.hosts = None;
    }

    fn compare(&mut self, engine: &Engine) -> Moved {
        let topology = engine.topology();
        let alive = |id| Some((id, engine.server_state(id))).filter(|(_, state)| state.is_alive());
        let servers = topology.servers.ids().iter().map(|&id| alive(id));
        let jms_servers = topology.jms_servers.ids().iter().map(|&id| engine.jms_server_view(id));
        let hosts: Vec<_> = servers.chain(jms_servers.map(|view| alive(view.host).filter(|_| view.running))).collect();
        let moved = self.hosts.as_ref().map_or(Moved::Everything, |before| {
            let changed = before.iter().zip(&hosts).filter(|(before, now)| before != now);
            Moved::Servers(changed.flat_map(|(&before, &now)| [before, now]).flatten().map(|(id, _)| id).collect())
        });
        self.hosts = Some(hosts);
        moved
    }
}
