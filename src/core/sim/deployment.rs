//! Which model runs, and how an edit reaches the engine and the clients. While the model has a blocking error, the
//! engine keeps the one that it had.

use std::rc::{Rc, Weak};

use super::chaos::Chaos;
use super::client::{ClientFacts, PoolLoad};
use super::clients::Clients;
use super::resolution::{ClientEdit, Resolution, Shortcut, resolve};
use super::runtime::Runtime;
use super::undo::{ScriptValue, Undo, UndoLog};
use crate::domain::{Model, Resource, ResourceKey, Severity, StoreContents, Topology};
use crate::engine::{Dialect, Engine};
use crate::scenario::{Edit, EditError, Scenario};

#[derive(Clone)]
pub(super) struct Deployment {
    /// The scenario's model with the script's edits so far.
    model: Model,
    /// The last model without blocking errors, which the engine runs.
    deployed: Rc<Model>,
    /// `model` resolved, while it has blocking errors.
    broken: Option<Rc<Topology>>,
    /// Whether the script has edited the model.
    diverged: bool,
    /// That of `deployed`. None until that has been resolved in the engine's present dialect.
    pool_load: Option<PoolLoad>,
    /// The last scenario without errors.
    last_runnable: Weak<Scenario>,
    undos: UndoLog,
}

/// Equal for two states of a run only if no edit lies between them. The topology alone does not tell: an edit of a
/// client leaves it as it is.
#[derive(Clone, Default)]
pub struct ModelVersion(pub(super) Rc<Model>, pub(super) Rc<Topology>);

impl PartialEq for ModelVersion {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) && Rc::ptr_eq(&self.1, &other.1)
    }
}

/// The parts of a run that a deployment changes.
pub(super) struct DeployTarget<'a> {
    pub runtime: &'a mut Runtime,
    pub clients: &'a mut Clients,
    pub chaos: &'a mut Chaos,
    /// Another edit comes in this instant, and may mend a deployment that this one would fail.
    pub edit_follows: bool,
}

impl Deployment {
    /// Nothing runs until `redeploy` or `recover`.
    pub fn new(scenario: &Rc<Scenario>) -> Self {
        Self {
            model: scenario.model.clone(),
            deployed: Rc::default(),
            broken: None,
            diverged: false,
            pool_load: None,
            last_runnable: Rc::downgrade(scenario),
            undos: UndoLog::default(),
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn deployed(&self) -> &Rc<Model> {
        &self.deployed
    }

    pub fn broken(&self) -> Option<&Rc<Topology>> {
        self.broken.as_ref()
    }

    pub fn has_diverged(&self) -> bool {
        self.diverged
    }

    /// That of `model`, if it runs as it is.
    pub fn pool_load(&self) -> Option<PoolLoad> {
        self.pool_load.filter(|_| self.broken.is_none())
    }

    /// Takes note of the model that the engine has recovered after a reload.
    pub fn recover(&mut self, running: Model) {
        self.deployed = Rc::new(running);
    }

    /// The recovered model goes on, with whatever the script had done to it.
    pub fn keep_recovered(&mut self) {
        self.diverged = *self.deployed != self.model;
        self.model = Model::clone(&self.deployed);
    }

    /// The scenario's model waits, even if it could run: deploying it may destroy messages, which only an edit asks about.
    pub fn hold_back(&mut self, engine: &Engine) {
        self.broken = Some(Rc::new(self.resolve(engine).topology));
    }

    /// It counts for the clients' findings from the next deployment on.
    pub fn set_dialect(&mut self, engine: &mut Engine, dialect: Dialect) {
        engine.set_dialect(dialect);
        self.pool_load = None;
    }

    /// An edit by the script, which changes the run but not the scenario.
    pub fn edit(&mut self, edit: &Edit, target: &mut DeployTarget) -> Result<(), EditError> {
        self.model.edit(edit)?;
        self.diverged = true;
        let engine = &mut target.runtime.engine;
        let shortcut =
            |load| Shortcut::of(edit, [&self.deployed, &self.model], engine.topology(), engine.dialect(), load);
        match self.pool_load().and_then(shortcut) {
            Some(Shortcut::Client(key, load)) => {
                (self.deployed, self.pool_load) = (Rc::new(self.model.clone()), Some(load));
                let lost_before = engine.messages_lost();
                target.clients.deploy_one(&key, &self.deployed, target.runtime);
                target.clients.retry_in_servers();
                log_losses(&mut target.runtime.engine, lost_before);
            }
            Some(Shortcut::Settings(settings)) => {
                self.deployed = Rc::new(self.model.clone());
                engine.deploy_settings(settings);
                target.clients.retry_in_servers();
                debug_assert_eq!(format!("{:?}", engine.topology()), format!("{:?}", self.resolve(engine).topology));
            }
            None => self.redeploy(target),
        }
        Ok(())
    }

    /// A person's edit, undo included. `renamed` is `old`'s model with the names that it has in `new`.
    pub fn revise(&mut self, old: &Scenario, renamed: &Model, new: &Rc<Scenario>, target: &mut DeployTarget) {
        let (undone, mut script_values) = (self.undos.take(new), Vec::new());
        if self.diverged {
            self.model.rename_like(&old.model, &new.model);
            script_values = carry_over(renamed, &new.model, &mut self.model);
            for (key, attribute, value) in undone.iter().flat_map(|undone| &undone.script_values) {
                self.model.attributes_mut(key).into_iter().for_each(|values| values.set(attribute, value.clone()));
            }
        } else {
            self.model = new.model.clone();
        }
        let is_gone = |key: &ResourceKey| self.deployed.counterpart(key, &self.model).is_none();
        let gone = target.clients.simulated().filter(|client| is_gone(&client.key()));
        let facts = gone.map(|client| {
            let revived = target.chaos.will_start(client.name());
            (client.identity().clone(), client.facts_after_reload(&target.runtime.engine, revived))
        });
        let clients = facts.collect();
        let before = target.runtime.engine.begin_edit();
        self.redeploy_restoring(undone.as_deref(), target);
        let removed = target.runtime.engine.end_edit(before);
        self.undos.forget_unreachable();
        if self.broken.is_none() {
            self.undos.keep(self.last_runnable.clone(), Undo { removed, clients, script_values });
        }
    }

    /// If this scenario runs, the next edit's undo step leads back to it.
    pub fn note_scenario(&mut self, scenario: &Rc<Scenario>) {
        if self.broken.is_none() {
            self.last_runnable = Rc::downgrade(scenario);
        }
    }

    pub fn redeploy(&mut self, target: &mut DeployTarget) {
        self.redeploy_restoring(None, target);
    }

    fn redeploy_restoring(&mut self, undone: Option<&Undo>, target: &mut DeployTarget) {
        if self.deploy_renames(target) && *self.deployed == self.model && undone.is_none() {
            return (self.broken, self.deployed) = (None, Rc::new(self.model.clone()));
        }
        let engine = &mut target.runtime.engine;
        let (topology, pool_load) = match self.load_after_client_edits(engine, &self.model) {
            Some(pool_load) => (engine.topology().clone(), pool_load),
            None => {
                let Resolution { topology, pool_load } = self.resolve(engine);
                (Rc::new(topology), pool_load)
            }
        };
        let fails_anew = topology.failures.keys().any(|key| !engine.topology().failures.contains_key(key));
        if topology.blocking_errors().next().is_some() || (target.edit_follows && fails_anew) {
            return self.broken = Some(topology);
        }
        (self.broken, self.deployed, self.pool_load) = (None, Rc::new(self.model.clone()), Some(pool_load));
        let lost_before = engine.messages_lost();
        target.clients.undeploy(&topology, target.runtime);
        let engine = &mut target.runtime.engine;
        match undone {
            Some(undone) => engine.deploy_again(topology, &undone.removed),
            None => engine.deploy(topology),
        }
        let facts_of = |key: &ResourceKey| -> Option<&ClientFacts> {
            undone?.clients.get(&(key.kind.client()?, self.model.identity(key)))
        };
        target.clients.deploy(&self.model, facts_of, target.runtime);
        let engine = &mut target.runtime.engine;
        log_losses(engine, lost_before);
        if let Some(undone) = undone {
            let restored = engine.restore_messages(&undone.removed);
            if restored > 0 {
                engine.log(Severity::Info, "domain".into(), format!("Messages brought back: {restored}."));
            }
            target.clients.nudge(target.runtime);
        }
    }

    /// None unless `edited` differs from the deployed model only in its clients, and has the same topology.
    fn load_after_client_edits(&self, engine: &Engine, edited: &Model) -> Option<PoolLoad> {
        let pool_load = self.pool_load()?;
        ClientEdit::between(&self.deployed, edited)?.shortcut(engine.topology(), engine.dialect(), pool_load)
    }

    fn resolve(&self, engine: &Engine) -> Resolution {
        let contents = StoreContents { has_content: &|member| engine.has_content(member), saved: None };
        resolve(engine.topology(), contents, &self.model, engine.dialect())
    }

    /// Renames reach the run on their own: they disturb nothing, so they need not wait for errors to be mended.
    fn deploy_renames(&mut self, target: &mut DeployTarget) -> bool {
        let mut renamed = Model::clone(&self.deployed);
        let renames = renamed.rename_like(&self.deployed, &self.model);
        if renames.is_empty() {
            return false;
        }
        let engine = &mut target.runtime.engine;
        let before = engine.topology().clone();
        if self.load_after_client_edits(engine, &renamed).is_none() {
            let topology = resolve(&before, StoreContents::UNKNOWN, &renamed, engine.dialect()).topology;
            // A new name can clash with one that WebLogic generates.
            if topology.errors().count() > before.errors().count() {
                return false;
            }
            engine.rename(Rc::new(topology));
        }
        target.clients.follow_renames(&self.deployed, &renamed, &before, target.runtime);
        target.chaos.follow(&renames);
        self.deployed = Rc::new(renamed);
        true
    }
}

fn log_losses(engine: &mut Engine, lost_before: u64) {
    let lost = engine.messages_lost() - lost_before;
    if lost > 0 {
        engine.log(Severity::Warning, "domain".into(), format!("Messages destroyed by an edit: {lost}."));
    }
}

/// Makes in `live` the changes that lead from `before` to `after`, leaving the script's own edits in place.
/// All three have the same names. Gives the script's values that had to give way.
fn carry_over(before: &Model, after: &Model, live: &mut Model) -> Vec<ScriptValue> {
    let mut replaced = Vec::new();
    live.retain(|key| before.get(key).is_none() || after.get(key).is_some());
    for Resource { key, attributes } in after.iter() {
        let Some(old) = before.get(key) else {
            live.put(key.clone(), attributes.clone());
            continue;
        };
        for attribute in
            key.kind.attributes().filter(|attribute| old.attributes.get(attribute) != attributes.get(attribute))
        {
            if let Some(values) = live.attributes_mut(key) {
                if values.get(attribute) != old.attributes.get(attribute) {
                    replaced.push((key.clone(), attribute, values.get(attribute).cloned().unwrap_or_default()));
                }
                values.set(attribute, attributes.get(attribute).cloned().unwrap_or_default());
            }
        }
    }
    replaced
}
