//! Carries out commands. Names are resolved first, so that a script can be checked before it runs.

use std::rc::Rc;

use super::Simulation;
use super::client::Client;
use super::hands_on::Rehearsal;
use super::revise::resolve;
use crate::domain::{
    Attribute, Kind, LinkId, MemberId, Model, Operation, PlacementId, ResourceKey, ServerId, Severity, Topology, Type,
    nearest,
};
use crate::engine::{BacklogKey, Dialect, Engine, Pausable};
use crate::jms::{JmsError, Message, Selector};
use crate::scenario::Refusal;
use crate::scenario::command::{self as arg, Command, Verb};

enum Action {
    Server(ServerId),
    Migrate(PlacementId, ServerId),
    Link(LinkId),
    Pause(Vec<Pausable>, Operation),
    Clients(Vec<ResourceKey>),
    Messages { from: Vec<MemberId>, to: Option<MemberId>, selector: Option<Selector> },
    Dialect(Dialect),
    Other,
}

/// The names of one command, looked up in a domain.
struct Names<'a> {
    command: &'a Command,
    model: &'a Model,
    topology: &'a Topology,
}

fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(name, known) {
        Some(near) => format!("There is no {what} {name}. The nearest is {near}."),
        None => format!("There is no {what} {name}."),
    }
}

/// The subscription or forwarder of that name, on each of these members that has one.
fn backlogs_named(engine: &Engine, members: &[MemberId], name: &str) -> Result<Vec<Rc<BacklogKey>>, String> {
    let views = members.iter().flat_map(|&member| engine.member_view(member).backlogs);
    let all: Vec<_> = views.filter_map(|view| Some((view.backlog_key.holder.name()?, view.backlog_key))).collect();
    let found: Vec<_> = all.iter().filter(|(own, _)| own == name).map(|(_, backlog_key)| backlog_key.clone()).collect();
    if found.is_empty() { Err(unknown("subscription", name, all.iter().map(|(own, _)| &**own))) } else { Ok(found) }
}

impl Names<'_> {
    fn text(&self, argument: &Attribute) -> Result<&str, String> {
        self.command
            .arguments
            .text(argument)
            .ok_or_else(|| format!("{} needs {}.", self.command.verb.name(), argument.name))
    }

    fn server(&self, argument: &Attribute) -> Result<ServerId, String> {
        let (name, servers) = (self.text(argument)?, &self.topology.servers);
        servers.find(name).ok_or_else(|| unknown("server", name, servers.iter().map(|(_, server)| &*server.name)))
    }

    /// A destination gives all its members.
    fn members(&self, argument: &Attribute) -> Result<Vec<MemberId>, String> {
        let (name, topology) = (self.text(argument)?, self.topology);
        let is_named = |key: &ResourceKey| {
            *key.name == *name || name.split_once('!') == key.module.as_deref().map(|module| (module, &*key.name))
        };
        let mut families = topology.distributed.iter().filter(|(_, family)| is_named(&family.resource));
        let member = topology.members.iter().find(|&(id, member)| {
            *member.name == *name || **topology.members.key(id) == *name || *topology.runtime_name(id) == *name
        });
        match (member, families.next(), families.next()) {
            (Some((id, _)), ..) => Ok(vec![id]),
            (None, Some((_, family)), None) => Ok(family.members.iter().map(|it| it.member).collect()),
            (None, Some(_), Some(_)) => Err(format!("Several modules have a {name}. Write it as module!{name}.")),
            _ => {
                let families = topology.distributed.iter().map(|(_, family)| &*family.resource.name);
                Err(unknown(
                    "destination",
                    name,
                    topology.members.iter().map(|(_, member)| &*member.name).chain(families),
                ))
            }
        }
    }

    fn jms_servers(&self, argument: &Attribute) -> Result<Vec<crate::domain::JmsServerId>, String> {
        let (name, all) = (self.text(argument)?, &self.topology.jms_servers);
        let found: Vec<_> = all
            .iter()
            .filter(|(_, found)| *found.name == *name || *found.resource.name == *name)
            .map(|(id, _)| id)
            .collect();
        if found.is_empty() {
            Err(unknown("JMS server", name, all.iter().map(|(_, found)| &*found.name)))
        } else {
            Ok(found)
        }
    }

    fn link(&self) -> Result<LinkId, String> {
        let (name, module) = (self.text(&arg::LINK)?, self.command.arguments.text(&arg::MODULE));
        let links = &self.topology.links;
        let mut found = links.iter().filter(|(_, link)| {
            *link.resource.name == *name && module.is_none_or(|module| link.resource.module.as_deref() == Some(module))
        });
        match (found.next(), found.next()) {
            (Some((id, _)), None) => Ok(id),
            (Some(_), Some(_)) => {
                Err(format!("Several modules have a remote SAF context {name}. Name the module too."))
            }
            _ => Err(unknown("remote SAF context", name, links.iter().map(|(_, link)| &*link.resource.name))),
        }
    }

    /// A producer and a consumer may share a name, and then both are meant.
    fn clients(&self, argument: &Attribute) -> Result<Vec<ResourceKey>, String> {
        let name = self.text(argument)?;
        let kinds: &[Kind] = if let Type::Reference(kinds) = argument.ty { kinds } else { &[] };
        let found: Vec<_> = kinds
            .iter()
            .map(|&kind| ResourceKey::new(kind, name))
            .filter(|key| self.model.get(key).is_some())
            .collect();
        let known =
            self.model.iter().filter(|resource| kinds.contains(&resource.key.kind)).map(|resource| &*resource.key.name);
        if found.is_empty() {
            Err(unknown(if kinds.len() == 1 { "producer" } else { "client" }, name, known))
        } else {
            Ok(found)
        }
    }

    fn action(&self) -> Result<Action, String> {
        let arguments = &self.command.arguments;
        Ok(match self.command.verb {
            Verb::Crash | Verb::Shutdown | Verb::Start => Action::Server(self.server(&arg::SERVER)?),
            Verb::Migrate => {
                let name = self.text(&arg::SERVICE)?;
                let target = self.topology.placements.find(name).filter(|_| self.topology.servers.find(name).is_none());
                let placement = match (self.jms_servers(&arg::SERVICE), target) {
                    (Err(_), Some(target)) => target,
                    (found, _) => self.topology.jms_servers[found?[0]].placement,
                };
                Action::Migrate(placement, self.server(&arg::TO_SERVER)?)
            }
            Verb::CutLink | Verb::MendLink => Action::Link(self.link()?),
            Verb::Pause | Verb::Resume => {
                let targets = match (arguments.has(&arg::PAUSED_DESTINATION), arguments.has(&arg::PAUSED_JMS_SERVER)) {
                    (true, false) => {
                        self.members(&arg::PAUSED_DESTINATION)?.into_iter().map(Pausable::Member).collect()
                    }
                    (false, true) => {
                        self.jms_servers(&arg::PAUSED_JMS_SERVER)?.into_iter().map(Pausable::JmsServer).collect()
                    }
                    _ => return Err("Name either a destination or a jmsServer.".to_owned()),
                };
                let operation =
                    Operation::ALL.into_iter().find(|operation| arguments.is(&arg::OPERATION, operation.name()));
                Action::Pause(targets, operation.unwrap_or(Operation::Production))
            }
            Verb::StartClient | Verb::StopClient | Verb::KillClient | Verb::Reconnect | Verb::LoseConfirmation => {
                Action::Clients(self.clients(&arg::CLIENT)?)
            }
            Verb::Send => Action::Clients(self.clients(&arg::PRODUCER)?),
            Verb::MoveMessages | Verb::DeleteMessages | Verb::DeleteSubscription => {
                let to = match (self.command.verb == Verb::MoveMessages)
                    .then(|| self.members(&arg::TO_DESTINATION))
                    .transpose()?
                    .as_deref()
                {
                    None => None,
                    Some(&[member]) => Some(member),
                    Some(_) => return Err("Messages move to one member. Name it as jmsServer@destination.".to_owned()),
                };
                let selector = Selector::parse(arguments.text(&arg::SELECTOR).unwrap_or_default())
                    .map_err(|error| format!("The selector is not valid: {error}"))?;
                Action::Messages { from: self.members(&arg::DESTINATION)?, to, selector }
            }
            Verb::SetDialect => Action::Dialect(
                self.command.arguments.text(&arg::DIALECT).and_then(Dialect::named).ok_or("It needs a dialect.")?,
            ),
            _ => Action::Other,
        })
    }
}

impl Simulation {
    /// Does now what a script step would.
    pub fn apply(&mut self, command: &Command) -> Result<(), String> {
        let manual = self.manual_step(command);
        let result = self.execute(command).map(|()| self.remember(manual));
        self.follow_up();
        result
    }

    pub(super) fn execute(&mut self, command: &Command) -> Result<(), String> {
        self.carry_out(command).map(|()| self.mark_command(command))
    }

    fn carry_out(&mut self, command: &Command) -> Result<(), String> {
        let (verb, arguments) = (command.verb, &command.arguments);
        if verb.is_edit() {
            return self.edit_live(command);
        }
        if verb == Verb::Call {
            return self.call(command, true);
        }
        let action = Names { command, model: &self.deployed, topology: self.world.engine.topology() }.action()?;
        let engine = &mut self.world.engine;
        let refused = |error: JmsError| error.message;
        match action {
            Action::Server(server) if verb == Verb::Start && engine.topology().servers[server].is_removed => {
                return Err("Its cluster no longer has this server. Raise dynamicClusterSize (HA-12).".to_owned());
            }
            Action::Server(server) if verb == Verb::Start => engine.start_server(server),
            Action::Server(server) => engine.stop_server(server, verb == Verb::Crash),
            Action::Migrate(placement, to) => engine.migrate(placement, to)?,
            Action::Link(link) if verb == Verb::MendLink => engine.mend_link(link),
            Action::Link(link) => engine.cut_link(link, arguments.flag(&arg::MID_FORWARD)),
            Action::Pause(targets, operation) => {
                targets.into_iter().for_each(|target| engine.set_paused(target, operation, verb == Verb::Pause))
            }
            Action::Clients(keys) => keys.iter().try_for_each(|key| self.command_client(key, command))?,
            Action::Messages { from, .. } if verb == Verb::DeleteSubscription => {
                let (name, mut found) = (arguments.text(&arg::SUBSCRIPTION).unwrap_or_default(), false);
                for member in from {
                    found |=
                        engine.delete_subscription(member, name, arguments.text(&arg::CLIENT_ID)).map_err(refused)?;
                }
                if !found {
                    return Err(format!("It has no durable subscription {name} with that client id."));
                }
            }
            Action::Messages { from, to, selector } => {
                let only = arguments.limit(&arg::ARRIVAL);
                let backlogs =
                    arguments.text(&arg::COPIES_OF).map(|name| backlogs_named(engine, &from, name)).transpose()?;
                let wanted = |backlog_key: &BacklogKey, arrival, message: &Message| {
                    only.is_none_or(|only| only == arrival)
                        && backlogs.as_ref().is_none_or(|backlogs| backlogs.iter().any(|named| **named == *backlog_key))
                        && selector.as_ref().is_none_or(|selector| selector.matches(message))
                };
                for &member in from.iter().filter(|&&member| from.len() == 1 || Some(member) != to) {
                    let text = match to {
                        Some(to) => format!(
                            "Messages moved to {}: {}.",
                            engine.topology().members[to].name.clone(),
                            engine.move_messages(member, to, wanted).map_err(refused)?
                        ),
                        None => {
                            format!("Messages deleted: {}.", engine.delete_messages(member, wanted).map_err(refused)?)
                        }
                    };
                    engine.log(Severity::Info, engine.topology().members[member].name.clone(), text);
                }
            }
            Action::Dialect(dialect) => {
                engine.set_dialect(dialect);
                self.redeploy();
            }
            Action::Other if verb == Verb::Chaos => self.set_chaos(arguments),
            Action::Other => self.reload(),
        }
        Ok(())
    }

    fn command_client(&mut self, key: &ResourceKey, command: &Command) -> Result<(), String> {
        let world = &mut self.world;
        let Some(client) = self
            .clients
            .iter_mut()
            .find(|client| client.present && client.kind == key.kind && client.common.name == key.name)
        else {
            return Ok(());
        };
        match command.verb {
            Verb::StartClient => client.start(world),
            Verb::StopClient => client.stop(world, true),
            Verb::KillClient => client.stop(world, false),
            Verb::Reconnect => client.reconnect(world, true),
            Verb::Send => client.send_now(world, command.arguments.amount(&arg::COUNT)),
            _ => {
                let connection = client.connection().ok_or_else(|| format!("{} has no connection now.", key.name))?;
                world.engine.lose_next_confirmation(connection).map_err(|error| error.message)?;
            }
        }
        Ok(())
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
    pub(super) fn check_script(&self) -> Result<(), Refusal> {
        let (mut model, mut topology) = (Model::clone(&self.model), self.topology().clone());
        let (script, order) = (&self.scenario.script, &self.script_order[self.script_position..]);
        let (mut rehearsal, mut dialect) = (Rehearsal::new(self), self.engine().dialect());
        for (position, &step) in order.iter().enumerate() {
            let (command, refuse) = (&script[step].command, |message| Refusal::Script { step, message });
            if command.verb == Verb::Call {
                rehearsal.call(command, &model, &topology, dialect).map_err(refuse)?;
                continue;
            }
            if command.verb.is_edit() {
                model.edit(command).map_err(refuse)?;
            } else {
                let action = Names { command, model: &model, topology: &topology }.action().map_err(refuse)?;
                let Action::Dialect(chosen) = action else { continue };
                dialect = chosen;
            }
            if order
                .get(position + 1)
                .is_none_or(|&next| script[next].at_ms > script[step].at_ms || !script[next].command.verb.is_edit())
            {
                topology = resolve(&topology, &model, dialect).into();
                if let Some(error) = topology.blocking_errors().next() {
                    return Err(refuse(format!("After this edit the domain cannot run. {error}")));
                }
            }
        }
        Ok(())
    }
}
