//! Carries out commands and edits, or tries them. Names are resolved first, so that a script can be checked before it runs.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Simulation;
use crate::domain::{Attributes, ResourceKey, ScopeId, ServerId, Severity, StoreContents, StoreId};
use crate::engine::{Engine, Interest, Loss, Seed, SeededSubscription, StoreView};
use crate::jms::Selector;
use crate::scenario::command::argument::default;
use crate::scenario::{Command, CommandKind, Scenario, Step};
use crate::sim::chaos::Pace;
use crate::sim::client::Client;
use crate::sim::deployment::Deployment;
use crate::sim::edit_loss::note_losses;
use crate::sim::hands_on::CallChecker;
use crate::sim::manual_steps::Occasion;
use crate::sim::names::Names;
use crate::sim::resolution::{Shortcut, resolve};
use crate::sim::runtime::Runtime;
use crate::sim::waiting_messages::WaitingMessages;
use crate::sim::{CommandError, EditLoss, RunError};

const MOST_TRIAL_STEPS: u64 = 100_000;

/// A command whose names have been resolved, ready to be carried out.
type Prepared<'a> = Box<dyn FnOnce(&mut Simulation) -> Result<(), CommandError> + 'a>;

/// With `edit_follows`, the script has another edit after it in this instant.
fn prepare<'a>(command: &'a Command, names: &Names, edit_follows: bool) -> Result<Prepared<'a>, CommandError> {
    Ok(match command {
        Command::Crash { server, machine: Some(true) } => on_one(names.server(server)?, Engine::lose_machine_of),
        Command::Crash { server, .. } => on_one(names.server(server)?, |engine, id| engine.stop_server(id, true)),
        Command::Shutdown { server, force: Some(true) } => {
            on_one(names.server(server)?, |engine, id| engine.stop_server(id, false))
        }
        Command::Shutdown { server, .. } => on_one(names.server(server)?, Engine::shut_down),
        Command::Drain { server, within_ms } => {
            on_one(names.server(server)?, |engine, id| engine.drain_server(id, within_ms.unwrap_or(default::DRAIN_MS)))
        }
        Command::Suspend { server, force } => {
            on_one(names.server(server)?, |engine, id| engine.suspend_server(id, *force == Some(true)))
        }
        Command::ResumeServer { server } => on_one(names.server(server)?, Engine::resume_server),
        Command::MigrateServer { server, to } => {
            let (server, to) = (names.server(server)?, names.machine(to)?);
            Box::new(move |run| {
                if run.engine().topology().servers[server].is_removed {
                    return Err(CommandError::ServerRemoved);
                }
                run.runtime.engine.migrate_server(server, to).map_err(CommandError::Migration)
            })
        }
        Command::FailStore { store } => on_stores(names.stores(store)?, Engine::fail_store),
        Command::FillStore { store } => on_stores(names.stores(store)?, Engine::fill_store),
        Command::MendStore { store } => on_stores(names.stores(store)?, Engine::mend_store),
        Command::Partition { server, with, database } => {
            let side = names.side(server, with)?;
            on_engine(move |engine| engine.partition(&side, database.unwrap_or_default()))
        }
        Command::Heal { server } => {
            let side = names.side(server, &[])?;
            on_engine(move |engine| engine.heal(&side))
        }
        Command::SuspendMdb { client } => on_clients(names.beans(client)?, |bean, runtime| bean.suspend(runtime, true)),
        Command::ResumeMdb { client } => on_clients(names.beans(client)?, |bean, runtime| bean.suspend(runtime, false)),
        Command::Start { server } => {
            let server = names.server(server)?;
            Box::new(move |run| {
                if run.engine().topology().servers[server].is_removed {
                    return Err(CommandError::ServerRemoved);
                }
                run.runtime.engine.start_server(server);
                Ok(())
            })
        }
        Command::Slow { server, client, factor } => {
            let factor = factor.unwrap_or(default::SLOWDOWN);
            match (server, client) {
                (Some(server), None) => {
                    let server = names.server(server)?;
                    on_engine(move |engine| engine.slow_down(server, factor))
                }
                (None, Some(client)) => {
                    on_clients(names.clients(client)?, move |it, runtime| it.slow_down(runtime, factor))
                }
                (Some(_), Some(_)) | (None, None) => return Err(CommandError::SlowTarget),
            }
        }
        Command::RollingRestart { cluster, down_ms, gap_ms, drain } => {
            let cluster = names.cluster(cluster)?;
            let (down_ms, gap_ms) = (down_ms.unwrap_or(default::DOWN_MS), gap_ms.unwrap_or(default::GAP_MS));
            Box::new(move |run| run.begin_rolling_restart(cluster, (down_ms, gap_ms), *drain == Some(true)))
        }
        Command::Migrate { jms_server, to } => {
            let (placement, to) = (names.placement(jms_server)?, names.server(to)?);
            Box::new(move |run| run.runtime.engine.migrate(placement, to).map_err(CommandError::Migration))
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
        Command::StartClient { client } => on_clients(names.clients(client)?, |client, runtime| client.start(runtime)),
        Command::StopClient { client } => {
            on_clients(names.clients(client)?, |client, runtime| client.stop(runtime, true))
        }
        Command::KillClient { client } => {
            on_clients(names.clients(client)?, |client, runtime| client.stop(runtime, false))
        }
        Command::Reconnect { client } => {
            on_clients(names.clients(client)?, |client, runtime| client.reconnect(runtime, true))
        }
        Command::Send { client, count } => {
            let count = count.unwrap_or(default::COUNT);
            on_clients(names.producers(client)?, move |client, runtime| client.send_now(runtime, count))
        }
        Command::LoseConfirmation { client } => {
            let keys = names.clients(client)?;
            Box::new(move |run| keys.iter().try_for_each(|key| run.lose_confirmation(key)))
        }
        Command::Backlog { destination, count, body_bytes, subscription, client_id, unrestricted, selector } => {
            let [member] = names.members(destination)?[..] else { return Err(CommandError::BacklogTarget) };
            if names.topology.members[member].is_topic != subscription.is_some() {
                return Err(CommandError::BacklogSubscription);
            }
            let selector = Selector::parse(selector.as_deref().unwrap_or_default()).map_err(CommandError::Selector)?;
            let (client_id, unrestricted) = (client_id.clone(), *unrestricted == Some(true));
            let subscription =
                subscription.clone().map(|name| SeededSubscription { name, client_id, unrestricted, selector });
            let seed =
                Seed { count: *count, body_bytes: body_bytes.unwrap_or(default::BODY_BYTES) as usize, subscription };
            Box::new(move |run| run.runtime.engine.seed(member, seed).map_err(CommandError::Jms))
        }
        Command::MoveMessages { destination, to, selector, arrival, copies_of } => {
            let [to] = names.members(to)?[..] else { return Err(CommandError::MoveTarget) };
            let messages = WaitingMessages::new(names, destination, selector, *arrival, copies_of)?;
            Box::new(move |run| messages.take(&mut run.runtime.engine, Some(to)))
        }
        Command::DeleteMessages { destination, selector, arrival, copies_of } => {
            let messages = WaitingMessages::new(names, destination, selector, *arrival, copies_of)?;
            Box::new(move |run| messages.take(&mut run.runtime.engine, None))
        }
        Command::DeleteSubscription { destination, subscription, client_id } => {
            let members = names.members(destination)?;
            Box::new(move |run| {
                let (engine, client_id, mut found) = (&mut run.runtime.engine, client_id.as_deref(), false);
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
        Command::SetDialect { dialect } => on_run(move |run| {
            run.deployment.set_dialect(&mut run.runtime.engine, *dialect);
            run.deploy(edit_follows, Deployment::redeploy);
        }),
        Command::Reload => on_run(Simulation::reload),
        Command::Call(arguments) => Box::new(|run| run.call(arguments, true)),
        Command::Edit(edit) => {
            Box::new(move |run| Ok(run.deploy(edit_follows, |deployment, target| deployment.edit(edit, target))?))
        }
    })
}

fn on_run<'a>(act: impl FnOnce(&mut Simulation) + 'a) -> Prepared<'a> {
    Box::new(|run| {
        act(run);
        Ok(())
    })
}

fn on_engine<'a>(act: impl FnOnce(&mut Engine) + 'a) -> Prepared<'a> {
    on_run(|run| act(&mut run.runtime.engine))
}

fn on_one<'a>(server: ServerId, act: impl FnOnce(&mut Engine, ServerId) + 'a) -> Prepared<'a> {
    on_engine(move |engine| act(engine, server))
}

fn on_stores<'a>(stores: Vec<StoreId>, act: fn(&mut Engine, StoreId)) -> Prepared<'a> {
    on_engine(move |engine| stores.into_iter().for_each(|store| act(engine, store)))
}

fn on_clients<'a>(keys: Vec<ResourceKey>, act: impl Fn(&mut Client, &mut Runtime) + 'a) -> Prepared<'a> {
    on_run(move |run| {
        for key in &keys {
            run.clients.named(key).into_iter().for_each(|client| act(client, &mut run.runtime));
        }
    })
}

impl Simulation {
    /// Does now what a script step would.
    pub fn apply(&mut self, command: &Command) -> Result<(), CommandError> {
        let occasion = self.occasion();
        let result = self.execute(command, false).map(|()| self.manual_steps.note(&occasion, command));
        self.follow_up();
        result
    }

    /// A person's edit, undo included. It reaches the engine as soon as it has no blocking errors.
    /// An edited client reconnects if it must; a new one starts now.
    pub fn revise(&mut self, scenario: Rc<Scenario>) {
        let old = self.script.replace(scenario.clone(), self.now_ms());
        self.runtime.set_warm_up_ms(scenario.warm_up_ms);
        if old.dialect != scenario.dialect {
            self.deployment.set_dialect(&mut self.runtime.engine, scenario.dialect);
        }
        if old.model != scenario.model || old.dialect != scenario.dialect {
            let mut renamed = old.model.clone();
            self.manual_steps.follow(&renamed.rename_like(&old.model, &scenario.model));
            self.manual_steps.note_settings(&self.occasion(), &old.model, &scenario.model);
            self.deploy(false, |deployment, target| deployment.revise(&old, &renamed, &scenario, target));
        }
        self.deployment.note_scenario(&scenario);
        self.follow_up();
    }

    /// Whether a test holds for any instance that a script means by this name. None if there is none.
    pub(crate) fn any_store(&self, name: &str, test: fn(&StoreView) -> bool) -> Option<bool> {
        let stores =
            Names { model: self.deployment.deployed(), topology: self.engine().topology() }.stores(name).ok()?;
        Some(stores.into_iter().any(|id| test(&self.engine().store_view(id))))
    }

    pub(super) fn occasion(&self) -> Occasion {
        let at_ms = self.now_ms();
        Occasion { at_ms, is_last: self.next_ms() != Some(at_ms), scenario: self.scenario().clone() }
    }

    pub(super) fn run_step(&mut self, Step { at_ms, command }: &Step) -> Result<(), CommandError> {
        match command.as_call() {
            Some(arguments) => self.call(arguments, false),
            None => self.execute(command, self.script.edits_at(*at_ms)),
        }
    }

    pub(super) fn execute(&mut self, command: &Command, edit_follows: bool) -> Result<(), CommandError> {
        let names = Names { model: self.deployment.deployed(), topology: self.engine().topology() };
        prepare(command, &names, edit_follows)?(self)?;
        self.marks.note_command(self.moment(), command);
        if command.verb().kind() != CommandKind::Action {
            self.series.mark(self.now_ms(), command.verb().kind(), || command.summary());
        }
        Ok(())
    }

    fn call(&mut self, arguments: &Attributes, by_hand: bool) -> Result<(), CommandError> {
        Ok(self.clients.call(arguments, by_hand, self.deployment.deployed(), &mut self.runtime)?)
    }

    fn lose_confirmation(&mut self, key: &ResourceKey) -> Result<(), CommandError> {
        let Some(client) = self.clients.named(key) else { return Ok(()) };
        if client.connection().is_none() && client.lose_confirmation_when_connected() {
            return Ok(());
        }
        let connection = client.connection().ok_or_else(|| CommandError::NotConnected(key.name.clone()))?;
        self.runtime.engine.lose_next_confirmation(connection).map_err(CommandError::Jms)
    }

    fn begin_rolling_restart(&mut self, cluster: ScopeId, pace: (u64, u64), drains: bool) -> Result<(), CommandError> {
        let (topology, now_ms) = (self.runtime.engine.topology(), self.now_ms());
        if self.restarts.is_under_way(topology, cluster) {
            return Err(CommandError::StillRestarting(topology.scopes[cluster].name.clone()));
        }
        self.restarts.plan(topology, cluster, now_ms, pace, drains);
        self.take_restart_step();
        Ok(())
    }

    pub(super) fn take_restart_step(&mut self) {
        if let Some(command) = self.restarts.take_due(&self.runtime.engine) {
            // It fails only if an edit has removed the server.
            let _ = self.execute(&command, false);
        }
    }

    /// None turns it off, and heals what it has broken.
    fn set_chaos(&mut self, pace: Option<Pace>) {
        self.chaos.set_pace(pace, &mut self.runtime);
        if pace.is_none() {
            self.cure(u64::MAX);
        }
    }

    fn reload(&mut self) {
        let text = "Power cut: only what the stores hold comes back.";
        self.runtime.engine.log(Severity::Warning, "domain".into(), text.to_owned());
        self.clients.lose_power(&mut self.runtime);
        self.runtime.engine.cut_power();
    }

    /// Walks the script without running anything: every name must exist by its time, and no instant may end in blocking errors.
    pub(super) fn check_script(&self) -> Result<(), RunError> {
        let (mut model, mut topology) = (self.model().clone(), self.topology().clone());
        let (mut calls, mut dialect) = (CallChecker::new(self.hands_on()), self.engine().dialect());
        // None while `topology` is not known to be the model's.
        let (mut script, mut pool_load) = (self.script.clone(), self.deployment.pool_load());
        while let Some(step) = script.take_due(u64::MAX) {
            let (Step { at_ms, command }, refuse) =
                (&self.scenario().script[step], |error| RunError::Script { step, error });
            prepare(command, &Names { model: &model, topology: &topology }, false).map(drop).map_err(refuse)?;
            if let Command::Call(arguments) = command {
                calls.check(arguments, &model, &topology, dialect).map_err(CommandError::Call).map_err(refuse)?;
            }
            if let Command::Edit(edit) = command {
                let before = model.clone();
                model.edit(edit).map_err(CommandError::Edit).map_err(refuse)?;
                match pool_load.and_then(|load| Shortcut::of(edit, [&before, &model], &topology, dialect, load)) {
                    Some(Shortcut::Client(_, load)) => pool_load = Some(load),
                    Some(Shortcut::Settings(settings)) => Rc::make_mut(&mut topology).apply(&settings),
                    None => pool_load = None,
                }
            } else if let Command::SetDialect { dialect: chosen } = command {
                (dialect, pool_load) = (*chosen, None);
            } else {
                continue;
            }
            if pool_load.is_none() && !script.edits_at(*at_ms) {
                let resolution = resolve(&topology, StoreContents::UNKNOWN, &model, dialect);
                (topology, pool_load) = (Rc::new(resolution.topology), Some(resolution.pool_load));
                if let Some(error) = topology.blocking_errors().next() {
                    return Err(refuse(CommandError::BreaksDomain(Box::new(error.clone()))));
                }
            }
        }
        Ok(())
    }

    /// What `revise` would destroy.
    pub fn losses(&self, scenario: Rc<Scenario>) -> Vec<EditLoss> {
        self.losses_of(|trial| trial.revise(scenario))
    }

    /// What any change would destroy, found by trying it on a clone.
    pub fn losses_of(&self, change: impl FnOnce(&mut Self)) -> Vec<EditLoss> {
        let mut trial = self.observed(Interest::default());
        change(&mut trial);
        let mut lost = BTreeMap::new();
        note_losses(self.engine(), trial.engine(), false, &mut lost);

        // A consumer that is away replaces its durable subscription when it is back (SUB-8).
        let differs = |client: &&Client| client.will_subscribe_unlike(self.clients.get(client.app()));
        let away: Vec<_> = trial.clients.simulated().filter(differs).map(Client::app).collect();
        if !away.is_empty() {
            trial.runtime.engine.boot_all();
            let before = trial.engine().clone();
            away.into_iter().for_each(|app| trial.clients.numbered(app).start(&mut trial.runtime));
            note_losses(&before, trial.engine(), true, &mut lost);
        }
        lost.into_values().collect()
    }

    /// What the ledger would count as lost because of these commands, found by trying them on a clone.
    pub fn losses_from(&self, commands: &[Command]) -> Vec<(Loss, u64)> {
        let [without, with] = [&[][..], commands].map(|commands| {
            let mut trial = self.observed(Interest::default());
            // What a refused command would have done does not happen.
            commands.iter().try_for_each(|command| trial.apply(command)).ok();
            // A replicated topic finds out only when its copies have crossed the network.
            if let delay_ms @ 1.. = trial.engine().topology().network_delay_ms {
                trial.advance(trial.now_ms() + delay_ms, MOST_TRIAL_STEPS);
            }
            trial.engine().ledger().lost
        });
        let more =
            with.into_iter().map(|(loss, count)| (loss, count.saturating_sub(*without.get(&loss).unwrap_or(&0))));
        more.filter(|&(_, count)| count > 0).collect()
    }
}
