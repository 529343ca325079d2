//! LB-18: the fix of a connection factory changes nothing until its clients connect again.

use crate::domain::{Kind, ResourceKey};
use crate::scenario::Command;
use crate::sim::{ClientView, Simulation};

/// Reconnects the clients that have a factory's old settings, but no consumer if that would destroy messages.
pub fn reconnects(run: &Simulation, factory: &ResourceKey) -> Vec<Command> {
    let outdated: Vec<_> =
        run.engine().attachments().iter().filter(|attached| attached.outdated).map(|attached| attached.app).collect();
    let mut clients = run.clients();
    clients.retain(|client| outdated.contains(&client.app) && run.factory_key(client.app) == Some(factory));
    let reconnect = |client: &ClientView| Command::Reconnect { client: client.name.clone() };
    let losses = run.losses_of(|trial| clients.iter().for_each(|client| drop(trial.apply(&reconnect(client)))));
    clients.iter().filter(|client| losses.is_empty() || client.kind == Kind::Producer).map(reconnect).collect()
}
