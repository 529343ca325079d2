//! The simulation's hands-on clients: giving them calls, checking a script's calls, and putting a person's into it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::transcript::MAX_ENTRIES;
use super::{Act, Call, HandsOn, Variables};
use crate::domain::{Attributes, Model, Topology};
use crate::engine::{AppId, Dialect};
use crate::scenario::command::call as arg;
use crate::scenario::{Scenario, Step};
use crate::sim::Simulation;
use crate::sim::client::Client;

pub const MAX_CLIENTS: usize = 50;

/// The client's name, if the call can stand in this domain.
fn check_names<'a>(arguments: &'a Attributes, model: &Model, topology: &Topology) -> Result<&'a str, String> {
    let name = arguments.text(&arg::CLIENT).map(str::trim).filter(|name| !name.is_empty());
    let name = name.ok_or("A call needs the name of its client.")?;
    if model.iter().any(|resource| resource.key.kind.is_client() && &*resource.key.name == name) {
        return Err(format!("{name} is a simulated client. A hands-on client needs a name of its own."));
    }
    match arguments.text(&arg::SERVER) {
        Some(server) if topology.scope_named(server).is_none() => {
            Err(format!("There is no server or cluster {server}."))
        }
        _ => Ok(name),
    }
}

fn too_many() -> String {
    format!("There can be at most {MAX_CLIENTS} hands-on clients.")
}

/// The variables that a script's calls will have declared.
pub(crate) struct Rehearsal(BTreeMap<Rc<str>, Variables>);

impl Rehearsal {
    pub fn new(simulation: &Simulation) -> Self {
        Self(simulation.hands_on().map(|client| (client.name.clone(), client.variables.clone())).collect())
    }

    pub fn call(
        &mut self,
        arguments: &Attributes,
        model: &Model,
        topology: &Topology,
        dialect: Dialect,
    ) -> Result<(), String> {
        let variables = self.0.entry(check_names(arguments, model, topology)?.into()).or_default();
        Call::bind(arguments, variables, dialect)?.declare(variables);
        if self.0.len() > MAX_CLIENTS { Err(too_many()) } else { Ok(()) }
    }
}

impl Simulation {
    /// In the order of their first calls.
    pub fn hands_on(&self) -> impl Iterator<Item = &Rc<HandsOn>> {
        self.clients.iter().filter_map(Client::hands_on)
    }

    pub(crate) fn call(&mut self, arguments: &Attributes, by_hand: bool) -> Result<(), String> {
        let name = check_names(arguments, &self.deployed, self.world.engine.topology())?;
        let known = self.hands_on().find(|client| &*client.name == name).map(|client| client.app);
        let app = known.unwrap_or(AppId(self.clients.len() as u32));
        if known.is_none() {
            // A refused call leaves no client behind.
            Call::bind(arguments, &Variables::default(), self.world.engine.dialect())?;
            if self.hands_on().count() == MAX_CLIENTS {
                return Err(too_many());
            }
            self.clients.push(Client::driven(HandsOn::new(app, name)));
        }
        self.calls_by_hand += u64::from(by_hand);
        let client = self.clients[app.0 as usize].hands_on_mut().expect("it was found or made as a hands-on client");
        if !by_hand && client.adopt(self.world.engine.now_ms(), arguments) {
            return Ok(());
        }
        client.call(&mut self.world, arguments, by_hand.then_some(self.calls_by_hand))
    }

    /// The calls made by hand that the script does not have yet, in their order.
    pub fn unscripted_calls(&self) -> Vec<Step> {
        let entries = self.hands_on().flat_map(|client| client.transcript.entries());
        let mut made: Vec<_> = entries
            .filter_map(|entry| match &entry.act {
                Act::Call { call, turn } => Some((*turn, entry.at_ms, call.command())),
                _ => None,
            })
            .collect();
        made.sort_by_key(|&(turn, ..)| turn);
        let mut scripted = BTreeMap::<_, Vec<_>>::new();
        self.scenario.script.iter().for_each(|step| scripted.entry(step.at_ms).or_default().push(&step.command));
        made.retain(|(turn, at_ms, command)| {
            let steps = scripted.entry(*at_ms).or_default();
            let found = steps.iter().position(|&step| step == command).map(|index| steps.remove(index));
            found.is_none() && turn.is_some()
        });
        made.into_iter().map(|(_, at_ms, command)| Step { at_ms, command }).collect()
    }

    /// The scenario with those calls in its script, at the times when they were made.
    pub fn scenario_with_calls(&self) -> Result<Scenario, String> {
        if let Some(client) = self.hands_on().find(|client| client.transcript.dropped() > 0) {
            return Err(format!("{} has lost its first calls: a transcript keeps {MAX_ENTRIES} lines.", client.name));
        }
        let mut scenario = Scenario::clone(&self.scenario);
        scenario.script.extend(self.unscripted_calls());
        scenario.script.sort_by_key(|step| step.at_ms);
        // The file reader holds the limits on a script.
        Scenario::parse(&scenario.to_json()).map(|_| scenario).map_err(|error| error.message)
    }
}

impl HandsOn {
    /// A call that was made by hand in this instant, and then put into the script, must not be made twice.
    fn adopt(&mut self, now_ms: u64, arguments: &Attributes) -> bool {
        let same = |act: &Act| matches!(act, Act::Call { call, turn: Some(_) } if call.arguments == *arguments);
        let found = self.transcript.entries().iter().find(|entry| entry.at_ms == now_ms && same(&entry.act));
        let Some(number) = found.map(|entry| entry.number) else { return false };
        self.transcript.change(number, |entry| {
            if let Act::Call { turn, .. } = &mut entry.act {
                *turn = None;
            }
        });
        true
    }
}
