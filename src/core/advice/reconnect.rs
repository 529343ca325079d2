//! LB-18: the fix of a connection factory changes nothing until its clients connect again.

use indexmap::IndexSet;

use crate::domain::{Kind, ResourceKey};
use crate::scenario::{Command, Edit};
use crate::sim::{ClientView, Simulation};

/// For a run in which these edits are made: reconnects the clients that have a changed factory's old settings.
pub fn reconnects(run: &Simulation, edits: &[Edit]) -> Vec<Command> {
    let changed = edits.iter().filter_map(|edit| run.model().set_by(edit));
    let factories: IndexSet<_> = changed.filter(|key| key.kind == Kind::ConnectionFactory).collect();
    factories.iter().flat_map(|factory| of_factory(run, factory)).collect()
}

/// No consumer reconnects if that would destroy messages.
fn of_factory(run: &Simulation, factory: &ResourceKey) -> Vec<Command> {
    let clients = run.outdated_clients(factory);
    let reconnect = |client: &ClientView| Command::Reconnect { client: client.name.clone() };
    let losses = run.losses_of(|trial| clients.iter().for_each(|client| drop(trial.apply(&reconnect(client)))));
    clients.iter().filter(|client| losses.is_empty() || client.kind == Kind::Producer).map(reconnect).collect()
}
