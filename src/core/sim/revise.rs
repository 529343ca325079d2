//! Edits of a running simulation. While the domain has a blocking error, the engine keeps the one that it had.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Simulation;
use super::client::{Client, ClientFacts, check_clients};
use super::undo::Undo;
use crate::domain::{Holdings, MemberId, Model, Resource, ResourceKey, Severity, Topology};
use crate::engine::{AppId, Dialect, Engine, Interest};
use crate::scenario::{Edit, EditError, Scenario};

/// What an edit would destroy in one place.
#[derive(Clone, Debug, PartialEq)]
pub struct EditLoss {
    /// A member, by its name in the report.
    pub destination: Rc<str>,
    pub messages: u64,
    /// The names of the durable subscriptions that would end.
    pub subscriptions: Vec<Rc<str>>,
    /// The loss comes only when a consumer next connects, and no undo step holds it.
    pub is_deferred: bool,
}

/// The topology of a model, with the findings about its clients too.
pub(super) fn resolve(previous: &Topology, model: &Model, dialect: Dialect) -> Topology {
    resolve_over(previous, Holdings::UNKNOWN, model, dialect)
}

pub(super) fn resolve_over(previous: &Topology, holdings: Holdings, model: &Model, dialect: Dialect) -> Topology {
    let mut topology = previous.re_resolve_over(model, holdings);
    let findings = check_clients(model, &topology, dialect);
    topology.findings.extend(findings);
    topology
}

impl Simulation {
    /// A person's edit, undo included. It reaches the engine as soon as it has no blocking errors.
    /// An edited client reconnects if it must; a new one starts now.
    pub fn revise(&mut self, scenario: Rc<Scenario>) {
        let old = std::mem::replace(&mut self.scenario, scenario.clone());
        if old.script != scenario.script {
            let now_ms = self.now_ms();
            let (done, to_come) = self.script_order.split_at(self.script_position);
            let is_now = |step: &&usize| old.script[**step].at_ms == now_ms;
            // Of an instant that has begun, only as many steps are left as were left before.
            let left = done.last().filter(is_now).map(|_| to_come.iter().take_while(is_now).count());
            self.script_order = scenario.script_order();
            let first_at = |at_ms| self.script_order.partition_point(|&step| scenario.script[step].at_ms < at_ms);
            self.script_position =
                first_at(now_ms).max(left.map_or(0, |left| first_at(now_ms + 1).saturating_sub(left)));
        }
        if old.dialect != scenario.dialect {
            self.world.engine.set_dialect(scenario.dialect);
        }
        if old.model != scenario.model || old.dialect != scenario.dialect {
            self.rename_by_hand(&old.model.clone().rename_like(&old.model, &scenario.model));
            self.remember_settings(&old.model, &scenario.model);
            self.model = Rc::new(if self.diverged {
                carry_over(&old.model, &scenario.model, &self.model)
            } else {
                scenario.model.clone()
            });
            self.redeploy_undoably();
        }
        if self.can_run() {
            self.last_runnable = Rc::downgrade(&scenario);
        }
        self.follow_up();
    }

    /// What `revise` would destroy.
    pub fn losses(&self, scenario: Rc<Scenario>) -> Vec<EditLoss> {
        self.losses_of(|trial| trial.revise(scenario))
    }

    /// What any change would destroy, found by trying it on a clone.
    pub fn losses_of(&self, change: impl FnOnce(&mut Self)) -> Vec<EditLoss> {
        let mut trial = self.clone();
        trial.world.engine.set_interest(Interest::default());
        change(&mut trial);
        let mut lost = BTreeMap::<MemberId, EditLoss>::new();
        note_losses(self.engine(), trial.engine(), false, &mut lost);

        // A consumer that is away replaces its durable subscription when it is back (SUB-8).
        let differs = |index: usize| trial.clients[index].will_subscribe_unlike(self.clients.get(index));
        let away: Vec<_> = (0..trial.clients.len()).filter(|&index| differs(index)).collect();
        if !away.is_empty() {
            trial.world.engine.boot_all();
            let before = trial.engine().clone();
            away.into_iter().for_each(|index| trial.clients[index].start(&mut trial.world));
            note_losses(&before, trial.engine(), true, &mut lost);
        }
        lost.into_values().collect()
    }

    /// An edit by the script, which changes the run but not the scenario.
    pub(super) fn edit_live(&mut self, edit: &Edit) -> Result<(), EditError> {
        Rc::make_mut(&mut self.model).edit(edit)?;
        self.diverged = true;
        self.redeploy();
        Ok(())
    }

    pub(super) fn redeploy(&mut self) {
        self.redeploy_restoring(None);
    }

    pub(super) fn redeploy_restoring(&mut self, undone: Option<&Undo>) {
        if self.deploy_renames() && self.deployed == self.model && undone.is_none() {
            return (self.broken, self.deployed) = (None, self.model.clone());
        }
        let topology = Rc::new(self.resolve_model());
        let is_new = |key| !self.engine().topology().failures.contains_key(key);
        if topology.blocking_errors().next().is_some() || (self.edits_follow && topology.failures.keys().any(is_new)) {
            return self.broken = Some(topology);
        }
        (self.broken, self.deployed) = (None, self.model.clone());
        let lost_before = self.engine().ledger().lost_total();
        match undone {
            Some(undone) => self.world.engine.deploy_again(topology, &undone.removed),
            None => self.world.engine.deploy(topology),
        }
        let model = self.model.clone();
        self.deploy_clients(|key| {
            undone.and_then(|it| it.clients.get(&(key.kind, model.identity(key)))).cloned().unwrap_or_default()
        });
        let lost = self.engine().ledger().lost_total() - lost_before;
        if lost > 0 {
            self.world.engine.log(
                Severity::Warning,
                "domain".into(),
                format!("Messages destroyed by an edit: {lost}."),
            );
        }
        if let Some(undone) = undone {
            let restored = self.world.engine.restore_messages(&undone.removed);
            if restored > 0 {
                self.world.engine.log(Severity::Info, "domain".into(), format!("Messages brought back: {restored}."));
            }
            self.clients.iter_mut().filter(|client| client.present).for_each(|client| client.nudge(&mut self.world));
        }
    }

    pub(super) fn resolve_model(&self) -> Topology {
        let engine = self.engine();
        let holdings = Holdings { has_content: &|member| engine.has_content(member), saved: None };
        resolve_over(engine.topology(), holdings, &self.model, engine.dialect())
    }

    /// Renames reach the run on their own: they disturb nothing, so they need not wait for errors to be mended.
    fn deploy_renames(&mut self) -> bool {
        let mut renamed = Model::clone(&self.deployed);
        let renames = renamed.rename_like(&self.deployed, &self.model);
        if renames.is_empty() {
            return false;
        }
        let topology = resolve(self.engine().topology(), &renamed, self.engine().dialect());
        // A new name can clash with one that WebLogic generates.
        if topology.errors().count() > self.engine().topology().errors().count() {
            return false;
        }
        let before = self.engine().topology().clone();
        self.world.engine.rename(Rc::new(topology));
        for client in self.clients.iter_mut().filter(|client| client.present) {
            if let Some(resource) = self.deployed.counterpart(&client.key(), &renamed).and_then(|key| renamed.get(&key))
            {
                client.follow_renames(resource, &before, &mut self.world);
            }
        }
        self.chaos.follow(&renames);
        self.deployed = Rc::new(renamed);
        true
    }

    pub(super) fn deploy_clients(&mut self, facts_of: impl Fn(&ResourceKey) -> ClientFacts) {
        let (model, world) = (self.deployed.clone(), &mut self.world);
        let resources = || model.iter().filter(|resource| resource.key.kind.is_client());
        let wanted: BTreeSet<_> = resources().map(|it| (it.key.kind, model.identity(&it.key))).collect();
        let mut known = BTreeMap::new();
        for (index, client) in self.clients.iter_mut().enumerate().filter(|(_, client)| client.present) {
            let identity = (client.kind, client.identity.clone());
            if !wanted.contains(&identity) {
                client.stop(world, false);
                client.present = false;
            }
            known.insert(identity, index);
        }
        for resource in resources() {
            let identity = model.identity(&resource.key);
            if let Some(&index) = known.get(&(resource.key.kind, identity.clone())) {
                self.clients[index].take_name(&resource.key.name, world);
                self.clients[index].revise(&resource.attributes, world);
            } else {
                let app = AppId(self.clients.len() as u32);
                self.clients.push(Client::new(app, identity, resource, facts_of(&resource.key), world));
            }
        }
    }
}

fn note_losses(before: &Engine, after: &Engine, is_deferred: bool, lost: &mut BTreeMap<MemberId, EditLoss>) {
    let mut note = |member: MemberId, messages: u64, subscription: Option<Rc<str>>| {
        let destination = before.topology().members[member].name.clone();
        let loss =
            lost.entry(member).or_insert(EditLoss { destination, messages: 0, subscriptions: Vec::new(), is_deferred });
        loss.is_deferred |= is_deferred;
        loss.messages += messages;
        loss.subscriptions.extend(subscription);
    };
    for ((member, old), (_, new)) in before.losses().zip(after.losses()).filter(|((_, old), (_, new))| new > old) {
        note(member, new - old, None);
    }
    after.subscriptions_ended_since(before).for_each(|(member, name)| note(member, 0, Some(name)));
}

/// Makes in `live` the changes that lead from `before` to `after`, leaving the script's own edits in place.
fn carry_over(before: &Model, after: &Model, live: &Model) -> Model {
    let (mut live, mut renamed) = (live.clone(), before.clone());
    live.rename_like(before, after);
    renamed.rename_like(before, after);
    let before = &renamed;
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
                values.set(attribute, attributes.get(attribute).cloned().unwrap_or_default());
            }
        }
    }
    live
}
