//! Edits of a running simulation. The engine keeps the last domain without errors until the errors are mended.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::client::{Client, ClientFacts, check_clients};
use super::{Command, Scenario, Simulation};
use crate::domain::{Model, Resource, ResourceKey, Severity, Topology};
use crate::engine::{AppId, Dialect, Interest};

/// What an edit would destroy in one place.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Casualty {
    /// A member, by its name in the report.
    pub destination: Rc<str>,
    pub messages: u64,
}

/// The topology of a model, with the findings about its clients too.
pub(super) fn resolve(previous: &Topology, model: &Model, dialect: Dialect) -> Topology {
    let mut topology = previous.re_resolve(model);
    let findings = check_clients(model, &topology, dialect);
    topology.findings.extend(findings);
    topology
}

impl Simulation {
    /// A person's edit, undo included. It reaches the engine as soon as it has no errors.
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
            self.model = Rc::new(if self.diverged {
                carry_over(&old.model, &scenario.model, &self.model)
            } else {
                scenario.model.clone()
            });
            self.redeploy();
        }
        self.follow_up();
    }

    /// What `revise` would destroy.
    pub fn casualties(&self, scenario: Rc<Scenario>) -> Vec<Casualty> {
        self.casualties_of(|trial| trial.revise(scenario))
    }

    /// What any change would destroy, found by trying it on a clone.
    pub fn casualties_of(&self, change: impl FnOnce(&mut Self)) -> Vec<Casualty> {
        let mut trial = self.clone();
        trial.world.engine.set_interest(Interest::default());
        change(&mut trial);
        let losses = self.engine().losses().zip(trial.engine().losses());
        let casualties =
            losses.map(|((name, before), (_, after))| Casualty { destination: name.clone(), messages: after - before });
        casualties.filter(|casualty| casualty.messages > 0).collect()
    }

    /// An edit by the script, which changes the run but not the scenario.
    pub(super) fn edit_live(&mut self, command: &Command) -> Result<(), String> {
        Rc::make_mut(&mut self.model).edit(command)?;
        self.diverged = true;
        self.redeploy();
        Ok(())
    }

    pub(super) fn redeploy(&mut self) {
        let topology = Rc::new(resolve(self.world.engine.topology(), &self.model, self.engine().dialect()));
        if topology.errors().next().is_some() {
            return self.broken = Some(topology);
        }
        (self.broken, self.deployed) = (None, self.model.clone());
        let lost_before = self.engine().ledger().lost_total();
        self.world.engine.deploy(topology);
        self.deploy_clients(|_| ClientFacts::default());
        let lost = self.engine().ledger().lost_total() - lost_before;
        if lost > 0 {
            self.world.engine.log(
                Severity::Warning,
                "domain".into(),
                format!("Messages destroyed by an edit: {lost}."),
            );
        }
    }

    pub(super) fn deploy_clients(&mut self, facts_of: impl Fn(&ResourceKey) -> ClientFacts) {
        let (model, world) = (self.deployed.clone(), &mut self.world);
        let mut known = BTreeMap::new();
        for (index, client) in self.clients.iter_mut().enumerate().filter(|(_, client)| client.present) {
            let key = ResourceKey::new(client.kind, &client.common.name);
            if model.get(&key).is_none() {
                client.stop(world, false);
                client.present = false;
            }
            known.insert(key, index);
        }
        for resource in model.iter().filter(|resource| resource.key.kind.is_client()) {
            match known.get(&resource.key) {
                Some(&index) => self.clients[index].revise(&resource.attributes, world),
                None => self.clients.push(Client::new(
                    AppId(self.clients.len() as u32),
                    resource,
                    facts_of(&resource.key),
                    world,
                )),
            }
        }
    }
}

/// Makes in `live` the changes that lead from `before` to `after`, leaving the script's own edits in place.
fn carry_over(before: &Model, after: &Model, live: &Model) -> Model {
    let mut live = live.clone();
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
