//! Turning a scenario's knobs. Where a knob stands is read from the run, so it is right after a seek, an undo or a reload.

use serde_json::{Value, json};

use crate::advice::reconnects;
use crate::domain::Effect;
use crate::engine::{ServerState, StopGoal, StoreView};
use crate::plural::listed;
use crate::scenario::command::argument::default;
use crate::scenario::{Command, Control, ControlOption, Edit};
use crate::sim::{ClientStatus, Simulation, SuspendedBy};
use crate::study::values::worded;

/// All that one turn does.
#[derive(Debug, PartialEq)]
pub struct Turn {
    /// They change the scenario, as one undo step.
    pub edits: Vec<Edit>,
    /// After the edits.
    pub commands: Vec<Command>,
    pub caption: String,
}

impl Control {
    /// The option that holds now. None if none does, or if the run does not show it.
    pub fn position(&self, run: &Simulation) -> Option<usize> {
        self.options.iter().position(|option| match &self.binding {
            Some(binding) => binding.or_default(Some(&option.value)) == binding.value(run.model()),
            None => option.steps.iter().find_map(|command| is_in_force(command, run)) == Some(true),
        })
    }

    /// Why it cannot be turned.
    pub fn obstacle(&self, run: &Simulation) -> Option<String> {
        let binding = self.binding.as_ref().filter(|binding| binding.find(run.model()).is_none())?;
        Some(format!("There is no {}.", binding.resource))
    }

    /// A slider, a field and a plain button have no options of their own, and take one that is made for the turn.
    pub fn turn(&self, run: &Simulation, to: &ControlOption) -> Turn {
        let bound =
            self.binding.as_ref().and_then(|binding| Some((&binding.find(run.model())?.key, binding.attribute)));
        let mut edits =
            Vec::from_iter(bound.map(|(key, attribute)| Edit::set(key, json!({ attribute.name: to.value }))));
        let steps = || to.steps.iter().chain(&self.steps);
        edits.extend(steps().filter_map(Command::as_edit).cloned());

        // LB-18: an open connection keeps its factory's old settings.
        let mut trial = run.clone();
        edits.iter().for_each(|edit| drop(trial.apply(&Command::Edit(edit.clone()))));
        let mut commands = reconnects(&trial, &edits);
        let reconnected: Vec<_> = commands
            .iter()
            .filter_map(|command| Some(command.arguments().iter().next()?.1.as_str()?.to_owned()))
            .collect();
        commands.extend(steps().filter(|command| command.as_edit().is_none()).cloned());

        let written = [&to.caption, &self.caption].into_iter().find(|caption| !caption.is_empty());
        let caption = match (written, bound) {
            (Some(caption), _) => caption.replace("{value}", &worded(&to.value)),
            (None, Some((key, attribute))) => {
                let value = if to.value.is_null() {
                    attribute.default_value().unwrap_or(Value::Null)
                } else {
                    to.value.clone()
                };
                let after = match attribute.effect {
                    Effect::Restart => " It takes effect at the next restart.".to_owned(),
                    _ if reconnected.is_empty() => String::new(),
                    Effect::AtOnce | Effect::NewConnections => format!(" Reconnected {}.", listed(reconnected)),
                };
                format!("{} of {} is now {}. {}{after}", attribute.label(), key.name, worded(&value), attribute.help)
            }
            (None, None) => String::new(),
        };
        Turn { edits, commands, caption }
    }
}

/// Whether the run is as this command leaves it. None for a command whose effect does not last.
fn is_in_force(command: &Command, run: &Simulation) -> Option<bool> {
    let (engine, topology) = (run.engine(), run.engine().topology());
    let is_down = |server: &str| {
        let id = topology.servers.find(server)?;
        let is_leaving = engine.server_health(id).stopping.is_some_and(|it| it.goal == StopGoal::Shutdown);
        Some(is_leaving || matches!(engine.server_state(id), ServerState::Crashed | ServerState::Shutdown))
    };
    let is_suspended = |server: &str| Some(engine.server_state(topology.servers.find(server)?).is_suspended());
    let is_split = |name: &str| Some(engine.is_partitioned(topology.scope_named(name)?));
    let is_whole =
        |name: &str| Some(engine.link_is_up(topology.links.iter().find(|(_, link)| *link.resource.name == *name)?.0));
    let client = |name: &str| run.clients().into_iter().find(|client| *client.name == *name);
    let is_away = |name: &str| Some(matches!(client(name)?.status, ClientStatus::NotStarted | ClientStatus::Stopped));
    let is_held =
        |name: &str| Some(run.suspension(client(name)?.app).is_some_and(|it| it.causes.contains(&SuspendedBy::Hand)));
    match command {
        Command::Crash { server, .. } | Command::Shutdown { server, .. } | Command::Drain { server, .. } => {
            is_down(server)
        }
        Command::Start { server } => is_down(server).map(|is_down| !is_down),
        Command::Suspend { server, .. } => is_suspended(server),
        Command::ResumeServer { server } => is_suspended(server).map(|is_suspended| !is_suspended),
        Command::FailStore { store } => run.any_store(store, |view| view.broken_on.is_some()),
        Command::FillStore { store } => run.any_store(store, |view| view.is_filled),
        Command::MendStore { store } => run.any_store(store, StoreView::needs_mending).map(|needs_it| !needs_it),
        Command::Partition { server, .. } => is_split(server),
        Command::Heal { server } => is_split(server).map(|is_split| !is_split),
        Command::SuspendMdb { client } => is_held(client),
        Command::ResumeMdb { client } => is_held(client).map(|is_held| !is_held),
        Command::CutLink { link, .. } => is_whole(link).map(|is_whole| !is_whole),
        Command::MendLink { link, .. } => is_whole(link),
        Command::StopClient { client } | Command::KillClient { client } => is_away(client),
        Command::StartClient { client } => is_away(client).map(|is_away| !is_away),
        Command::Slow { server, client: slowed, factor } => {
            let of_server = || Some(engine.slowdown(topology.servers.find(server.as_deref()?)?));
            let now = of_server().or_else(|| Some(client(slowed.as_deref()?)?.slowdown))?;
            Some(now == factor.unwrap_or(default::SLOWDOWN))
        }
        Command::Chaos { enabled, .. } => Some(run.chaos_enabled() == enabled.unwrap_or(default::ENABLED)),
        Command::SetDialect { dialect } => Some(engine.dialect() == *dialect),
        Command::Edit(edit @ Edit::Set { .. }) => {
            let mut model = run.model().clone();
            model.edit(edit).ok().map(|()| model == *run.model())
        }
        Command::RollingRestart { .. }
        | Command::Migrate { .. }
        | Command::MigrateServer { .. }
        | Command::Pause { .. }
        | Command::Resume { .. }
        | Command::Reconnect { .. }
        | Command::Send { .. }
        | Command::LoseConfirmation { .. }
        | Command::Backlog { .. }
        | Command::MoveMessages { .. }
        | Command::DeleteMessages { .. }
        | Command::DeleteSubscription { .. }
        | Command::Reload
        | Command::Call(_)
        | Command::Edit(_) => None,
    }
}

#[cfg(test)]
mod tests;
