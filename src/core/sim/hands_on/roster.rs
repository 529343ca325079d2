//! Hands-on clients and the script: checking its calls, and putting a person's into it.

use std::rc::Rc;

use indexmap::IndexMap;

use super::{Act, CallError, HandsOn, JavaCall, ScriptingError, Variables};
use crate::domain::{Attributes, Kind, Model, ResourceKey, Topology};
use crate::engine::{AppId, Dialect};
use crate::scenario::command::call as arg;
use crate::scenario::{Scenario, Step};
use crate::sort::OrderBy;

pub const MAX_CLIENTS: usize = 50;

/// The client's name, if the call can stand in this domain.
pub(crate) fn check_names<'a>(
    arguments: &'a Attributes,
    model: &Model,
    topology: &Topology,
) -> Result<&'a str, CallError> {
    let name = arguments.text(&arg::CLIENT).map(str::trim).filter(|name| !name.is_empty());
    let name = name.ok_or(CallError::NoClient)?;
    if Kind::CLIENTS.iter().any(|&kind| model.get(&ResourceKey::new(kind, name)).is_some()) {
        return Err(CallError::SimulatedClient(name.into()));
    }
    let unknown = arguments.text(&arg::SERVER).filter(|server| topology.scope_named(server).is_none());
    unknown.map_or(Ok(name), |server| Err(CallError::UnknownServer(server.into())))
}

/// The variables that a script's calls will have declared, by client.
pub(crate) struct CallChecker(IndexMap<Rc<str>, Variables>);

impl CallChecker {
    pub fn new<'a>(clients: impl Iterator<Item = &'a Rc<HandsOn>>) -> Self {
        Self(clients.map(|client| (client.name.clone(), client.variables.clone())).collect())
    }

    pub fn check(
        &mut self,
        arguments: &Attributes,
        model: &Model,
        topology: &Topology,
        dialect: Dialect,
    ) -> Result<(), CallError> {
        let variables = self.0.entry(check_names(arguments, model, topology)?.into()).or_default();
        JavaCall::bind(arguments, variables, dialect)?.declare(variables);
        if self.0.len() > MAX_CLIENTS { Err(CallError::TooManyClients) } else { Ok(()) }
    }
}

pub(crate) fn unscripted_calls<'a>(clients: impl Iterator<Item = &'a Rc<HandsOn>>, script: &[Step]) -> Vec<Step> {
    let entries = clients.flat_map(|client| client.transcript.entries());
    let mut made: Vec<_> = entries
        .filter_map(|entry| match &entry.act {
            Act::Call { call, turn } => Some((*turn, entry.at_ms, call.command())),
            Act::Delivery(_) | Act::Event(_) => None,
        })
        .collect();
    made.order_by_key(|&(turn, ..)| turn);
    let mut scripted = IndexMap::<_, Vec<_>>::new();
    script.iter().for_each(|step| scripted.entry(step.at_ms).or_default().push(&step.command));
    made.retain(|(turn, at_ms, command)| {
        let steps = scripted.entry(*at_ms).or_default();
        let found = steps.iter().position(|&step| step == command).map(|index| steps.remove(index));
        found.is_none() && turn.is_some()
    });
    made.into_iter().map(|(_, at_ms, command)| Step { at_ms, command }).collect()
}

pub(crate) fn scenario_with_calls(clients: &[&Rc<HandsOn>], scenario: &Scenario) -> Result<Scenario, ScriptingError> {
    if let Some(client) = clients.iter().find(|client| client.transcript.dropped() > 0) {
        return Err(ScriptingError::CallsLost(client.name.clone()));
    }
    let mut scenario = scenario.clone();
    scenario.script.extend(unscripted_calls(clients.iter().copied(), &scenario.script));
    scenario.script.order_by_key(|step| step.at_ms);
    // The file reader holds the limits on a script.
    Scenario::parse(&scenario.to_json()).map(|_| scenario).map_err(ScriptingError::Limit)
}

impl HandsOn {
    /// A new client, if this could be its first call.
    pub(crate) fn for_first_call(
        app: AppId,
        name: &str,
        arguments: &Attributes,
        dialect: Dialect,
    ) -> Result<Self, CallError> {
        JavaCall::bind(arguments, &Variables::default(), dialect).map(|_| Self::new(app, name))
    }

    /// A call that was made by hand in this instant, and then put into the script, must not be made twice.
    pub(crate) fn adopt(&mut self, now_ms: u64, arguments: &Attributes) -> bool {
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
