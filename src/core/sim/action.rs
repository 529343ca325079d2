//! Carries out commands. Names are resolved first, so that a script can be checked before it runs.

use std::rc::Rc;

use super::chaos::Pace;
use super::client::{Client, World};
use super::hands_on::Rehearsal;
use super::names::{Names, not_found};
use super::revise::resolve;
use super::{CommandError, RunError, Simulation};
use crate::domain::{MemberId, Model, ResourceKey, Severity};
use crate::engine::{BacklogKey, Engine};
use crate::jms::{Message, Selector};
use crate::scenario::Command;
use crate::scenario::command::argument::default;

/// A command whose names have been resolved, ready to be carried out.
type Prepared<'a> = Box<dyn FnOnce(&mut Simulation) -> Result<(), CommandError> + 'a>;

fn prepare<'a>(command: &'a Command, names: &Names) -> Result<Prepared<'a>, CommandError> {
    Ok(match command {
        Command::Crash { server } => {
            let server = names.server(server)?;
            on_engine(move |engine| engine.stop_server(server, true))
        }
        Command::Shutdown { server } => {
            let server = names.server(server)?;
            on_engine(move |engine| engine.stop_server(server, false))
        }
        Command::Start { server } => {
            let server = names.server(server)?;
            Box::new(move |run| {
                if run.engine().topology().servers[server].is_removed {
                    return Err(CommandError::ServerRemoved);
                }
                run.world.engine.start_server(server);
                Ok(())
            })
        }
        Command::Migrate { jms_server, to } => {
            let (placement, to) = (names.placement(jms_server)?, names.server(to)?);
            Box::new(move |run| run.world.engine.migrate(placement, to).map_err(CommandError::Migration))
        }
        Command::CutLink { link, module, mid_forward } => {
            let link = names.link(link, module)?;
            on_engine(move |engine| engine.cut_link(link, mid_forward.unwrap_or(default::MID_FORWARD)))
        }
        Command::MendLink { link, module } => {
            let link = names.link(link, module)?;
            on_engine(move |engine| engine.mend_link(link))
        }
        Command::Pause { operation, destination, jms_server } => {
            let targets = names.pausables(destination, jms_server)?;
            on_engine(move |engine| targets.into_iter().for_each(|target| engine.set_paused(target, *operation, true)))
        }
        Command::Resume { operation, destination, jms_server } => {
            let targets = names.pausables(destination, jms_server)?;
            on_engine(move |engine| targets.into_iter().for_each(|target| engine.set_paused(target, *operation, false)))
        }
        Command::StartClient { client } => on_clients(names.clients(client)?, |client, world| client.start(world)),
        Command::StopClient { client } => on_clients(names.clients(client)?, |client, world| client.stop(world, true)),
        Command::KillClient { client } => on_clients(names.clients(client)?, |client, world| client.stop(world, false)),
        Command::Reconnect { client } => {
            on_clients(names.clients(client)?, |client, world| client.reconnect(world, true))
        }
        Command::Send { client, count } => {
            let count = count.unwrap_or(default::COUNT);
            on_clients(names.producers(client)?, move |client, world| client.send_now(world, count))
        }
        Command::LoseConfirmation { client } => {
            let keys = names.clients(client)?;
            Box::new(move |run| keys.iter().try_for_each(|key| run.lose_confirmation(key)))
        }
        Command::MoveMessages { destination, to, selector, arrival, copies_of } => {
            let [to] = names.members(to)?[..] else { return Err(CommandError::MoveTarget) };
            let messages = Messages::new(names, destination, selector, *arrival, copies_of)?;
            Box::new(move |run| messages.take(&mut run.world.engine, Some(to)))
        }
        Command::DeleteMessages { destination, selector, arrival, copies_of } => {
            let messages = Messages::new(names, destination, selector, *arrival, copies_of)?;
            Box::new(move |run| messages.take(&mut run.world.engine, None))
        }
        Command::DeleteSubscription { destination, subscription, client_id } => {
            let members = names.members(destination)?;
            Box::new(move |run| {
                let (engine, client_id, mut found) = (&mut run.world.engine, client_id.as_deref(), false);
                for member in members {
                    found |= engine.delete_subscription(member, subscription, client_id).map_err(CommandError::Jms)?;
                }
                if found { Ok(()) } else { Err(CommandError::NoSubscription(subscription.clone())) }
            })
        }
        Command::Chaos { enabled, every_ms, lasts_ms } => {
            let pace = Pace {
                every_ms: every_ms.unwrap_or(default::FAULT_EVERY_MS),
                lasts_ms: lasts_ms.unwrap_or(default::FAULT_LASTS_MS),
            };
            on_run(move |run| run.set_chaos(enabled.unwrap_or(default::ENABLED).then_some(pace)))
        }
        Command::SetDialect { dialect } => on_run(|run| {
            run.world.engine.set_dialect(*dialect);
            run.redeploy();
        }),
        Command::Reload => on_run(Simulation::reload),
        Command::Call(arguments) => Box::new(|run| run.call(arguments, true).map_err(CommandError::Call)),
        Command::Edit(edit) => Box::new(|run| Ok(run.edit_live(edit)?)),
    })
}

fn on_run<'a>(act: impl FnOnce(&mut Simulation) + 'a) -> Prepared<'a> {
    Box::new(|run| {
        act(run);
        Ok(())
    })
}

fn on_engine<'a>(act: impl FnOnce(&mut Engine) + 'a) -> Prepared<'a> {
    on_run(|run| act(&mut run.world.engine))
}

fn on_clients<'a>(keys: Vec<ResourceKey>, act: impl Fn(&mut Client, &mut World) + 'a) -> Prepared<'a> {
    on_run(move |run| {
        for key in &keys {
            find_client(&mut run.clients, key).into_iter().for_each(|client| act(client, &mut run.world));
        }
    })
}

fn find_client<'a>(clients: &'a mut [Client], key: &ResourceKey) -> Option<&'a mut Client> {
    clients.iter_mut().find(|client| client.present && client.kind == key.kind && client.common.name == key.name)
}

/// The waiting messages that a command moves or deletes.
struct Messages {
    members: Vec<MemberId>,
    selector: Option<Selector>,
    arrival: Option<u64>,
    copies_of: Option<Rc<str>>,
}

impl Messages {
    fn new(
        names: &Names,
        destination: &str,
        selector: &Option<Rc<str>>,
        arrival: Option<u64>,
        copies_of: &Option<Rc<str>>,
    ) -> Result<Self, CommandError> {
        let selector = Selector::parse(selector.as_deref().unwrap_or_default()).map_err(CommandError::Selector)?;
        Ok(Self { members: names.members(destination)?, selector, arrival, copies_of: copies_of.clone() })
    }

    /// Moves them to `to`, or else deletes them.
    fn take(&self, engine: &mut Engine, to: Option<MemberId>) -> Result<(), CommandError> {
        let backlogs = self.copies_of.as_ref().map(|name| self.backlogs_named(engine, name)).transpose()?;
        let wanted = |backlog_key: &BacklogKey, arrival, message: &Message| {
            self.arrival.is_none_or(|only| only == arrival)
                && backlogs.as_ref().is_none_or(|backlogs| backlogs.iter().any(|named| **named == *backlog_key))
                && self.selector.as_ref().is_none_or(|selector| selector.matches(message))
        };
        for &member in self.members.iter().filter(|&&member| self.members.len() == 1 || Some(member) != to) {
            let text = match to {
                Some(to) => {
                    let count = engine.move_messages(member, to, wanted).map_err(CommandError::Jms)?;
                    format!("Messages moved to {}: {count}.", engine.topology().members[to].name)
                }
                None => {
                    format!("Messages deleted: {}.", engine.delete_messages(member, wanted).map_err(CommandError::Jms)?)
                }
            };
            engine.log(Severity::Info, engine.topology().members[member].name.clone(), text);
        }
        Ok(())
    }

    /// The subscription or forwarder of that name, on each member that has one.
    fn backlogs_named(&self, engine: &Engine, name: &str) -> Result<Vec<Rc<BacklogKey>>, CommandError> {
        let views = self.members.iter().flat_map(|&member| engine.member_view(member).backlogs);
        let all: Vec<_> = views.filter_map(|view| Some((view.backlog_key.holder.name()?, view.backlog_key))).collect();
        let found: Vec<_> = all.iter().filter(|(own, _)| own == name).map(|(_, key)| key.clone()).collect();
        if found.is_empty() {
            return Err(not_found("subscription", name, all.iter().map(|(own, _)| &**own)));
        }
        Ok(found)
    }
}

impl Simulation {
    /// Does now what a script step would.
    pub fn apply(&mut self, command: &Command) -> Result<(), CommandError> {
        let manual = self.manual_step(command);
        let result = self.execute(command).map(|()| self.remember(manual));
        self.follow_up();
        result
    }

    pub(super) fn execute(&mut self, command: &Command) -> Result<(), CommandError> {
        let carry_out = prepare(command, &Names { model: &self.deployed, topology: self.world.engine.topology() })?;
        carry_out(self).map(|()| self.mark_command(command))
    }

    fn lose_confirmation(&mut self, key: &ResourceKey) -> Result<(), CommandError> {
        let Some(client) = find_client(&mut self.clients, key) else { return Ok(()) };
        let connection = client.connection().ok_or_else(|| CommandError::NotConnected(key.name.clone()))?;
        self.world.engine.lose_next_confirmation(connection).map_err(CommandError::Jms)
    }

    fn reload(&mut self) {
        self.world.engine.log(
            Severity::Warning,
            "domain".into(),
            "Power cut: only what the stores hold comes back.".to_owned(),
        );
        self.clients
            .iter_mut()
            .filter(|client| client.present)
            .for_each(|client| client.reconnect(&mut self.world, false));
        self.clients
            .iter_mut()
            .filter_map(Client::hands_on_mut)
            .for_each(|client| client.lose_power(&mut self.world.engine));
        self.world.engine.cut_power();
    }

    /// Walks the script without running anything: every name must exist by its time, and no instant may end in blocking errors.
    pub(super) fn check_script(&self) -> Result<(), RunError> {
        let (mut model, mut topology) = (Model::clone(&self.model), self.topology().clone());
        let (script, order) = (&self.scenario.script, &self.script_order[self.script_position..]);
        let (mut rehearsal, mut dialect) = (Rehearsal::new(self), self.engine().dialect());
        for (position, &step) in order.iter().enumerate() {
            let (command, refuse) = (&script[step].command, |error| RunError::Script { step, error });
            prepare(command, &Names { model: &model, topology: &topology }).map(drop).map_err(refuse)?;
            if let Command::Call(arguments) = command {
                rehearsal.call(arguments, &model, &topology, dialect).map_err(CommandError::Call).map_err(refuse)?;
            }
            if let Command::Edit(edit) = command {
                model.edit(edit).map_err(CommandError::Edit).map_err(refuse)?;
            } else if let Command::SetDialect { dialect: chosen } = command {
                dialect = *chosen;
            } else {
                continue;
            }
            let is_edit_now =
                |&next: &usize| script[next].at_ms == script[step].at_ms && script[next].command.verb().is_edit();
            if !order.get(position + 1).is_some_and(is_edit_now) {
                topology = resolve(&topology, &model, dialect).into();
                if let Some(error) = topology.blocking_errors().next() {
                    return Err(refuse(CommandError::BreaksDomain(Box::new(error.clone()))));
                }
            }
        }
        Ok(())
    }
}
