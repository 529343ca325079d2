//! What a person did to a run, kept and saved so that it can be handed on as script steps.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::domain::{Attributes, Model};
use crate::scenario::command::argument::ATTRIBUTES;
use crate::scenario::edit::Renames;
use crate::scenario::{Command, Edit, Scenario, Step, Verb};

pub const MOST_STEPS_BY_HAND: usize = 1000;

/// One command that a person gave, or a reload. Part of a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ManualStep {
    at_ms: u64,
    /// A script acts first in its instant, so a command that came last in one is scripted for the next.
    script_ms: u64,
    #[serde(rename = "do")]
    verb: String,
    arguments: Map<String, Value>,
    /// For a call: how many like it the script had. Once it has more, the call has been added to it.
    scripted: usize,
    /// For a reload: it lost no message, so alone it is not worth a step.
    harmless: bool,
    /// For a setting that was changed in the scenario itself: the values before.
    #[serde(skip_serializing_if = "Map::is_empty")]
    previous: Map<String, Value>,
}

impl ManualStep {
    /// None for a verb of a later version.
    fn command(&self) -> Option<Command> {
        let verb = Verb::named(&self.verb)?;
        let mut arguments = Attributes::default();
        for (name, value) in &self.arguments {
            arguments.set(verb.arguments().iter().find(|argument| argument.name == name)?, value.clone());
        }
        verb.command(arguments).ok()
    }

    /// For a setting that was changed in the scenario itself: the command that sets it back.
    fn reversal(&self) -> Option<Command> {
        let command = self.command().filter(|_| !self.previous.is_empty())?;
        command.verb().command(command.arguments().with(&ATTRIBUTES, self.previous.clone())).ok()
    }
}

fn stored_arguments(command: &Command) -> Map<String, Value> {
    command.arguments().iter().map(|(name, value)| (name.to_owned(), value.clone())).collect()
}

/// The script's steps that could be this call. There it has its variables filled in, and if its thread was blocked, a
/// later time.
fn calls_like(call: &Command, from_ms: u64, script: &[Step]) -> usize {
    let Command::Call(call) = call else { return 0 };
    let same = |one: &Value, other: &Value| match (one.as_str(), other.as_str()) {
        (Some(one), Some(other)) => one.trim().eq_ignore_ascii_case(other.trim()),
        _ => one == other,
    };
    let is_like = |other: &&Attributes| {
        call.iter().all(|(name, value)| other.iter().any(|(known, own)| known == name && same(own, value)))
    };
    script.iter().filter(|step| step.at_ms >= from_ms).filter_map(|step| step.command.as_call()).filter(is_like).count()
}

/// When a person acts.
pub(super) struct Occasion {
    pub at_ms: u64,
    /// Whether all else in this instant has happened.
    pub is_last: bool,
    pub scenario: Rc<Scenario>,
}

/// The first `MOST_STEPS_BY_HAND`, in their order. Part of a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct ManualSteps(Rc<Vec<Rc<ManualStep>>>);

impl ManualSteps {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MOST_STEPS_BY_HAND
    }

    fn step(&self, &Occasion { at_ms, is_last, ref scenario }: &Occasion, command: &Command) -> ManualStep {
        ManualStep {
            at_ms,
            script_ms: (at_ms + u64::from(is_last)).max(self.0.last().map_or(0, |last| last.script_ms)),
            verb: command.verb().name().to_owned(),
            arguments: stored_arguments(command),
            scripted: calls_like(command, at_ms, &scenario.script),
            harmless: false,
            previous: Map::new(),
        }
    }

    /// All or none, since they belong to one action.
    fn keep(&mut self, steps: impl IntoIterator<Item = ManualStep>) {
        if !self.is_full() {
            Rc::make_mut(&mut self.0).extend(steps.into_iter().map(Rc::new));
        }
    }

    pub fn note(&mut self, occasion: &Occasion, command: &Command) {
        self.keep([self.step(occasion, command)]);
    }

    /// Notes an edit that only turns switches, numbers and choices. One that builds the domain counts from the start.
    pub fn note_settings(&mut self, occasion: &Occasion, before: &Model, after: &Model) {
        if occasion.at_ms == 0 || !before.iter().map(|old| &old.key).eq(after.iter().map(|new| &new.key)) {
            return;
        }
        let mut steps = Vec::new();
        for (old, new) in before.iter().zip(after.iter()).filter(|(old, new)| old != new) {
            let changed = || old.key.kind.attributes().filter(|it| old.attributes.get(it) != new.attributes.get(it));
            if !changed().all(|attribute| attribute.ty.is_setting()) {
                return;
            }
            let values =
                |of: &Attributes| changed().map(|it| (it.name.to_owned(), of.get(it).cloned().into())).collect();
            let set = Command::Edit(Edit::set(&new.key, Value::Object(values(&new.attributes))));
            steps.push(ManualStep { previous: values(&old.attributes), ..self.step(occasion, &set) });
        }
        self.keep(steps);
    }

    /// A reload is part of what happened, since it ends connections and loses messages.
    pub fn note_reload(&mut self, occasion: &Occasion, lost_messages: u64) {
        let (reload, harmless) = (self.step(occasion, &Command::Reload), lost_messages == 0);
        if self.0.last().is_none_or(|last| (&last.verb, last.at_ms) != (&reload.verb, reload.at_ms)) {
            self.keep([ManualStep { script_ms: reload.at_ms + 1, harmless, ..reload }]);
        }
    }

    /// The steps will run on the domain as it is now, so they take its new names.
    pub fn follow(&mut self, renames: &Renames) {
        if renames.is_empty() {
            return;
        }
        for step in Rc::make_mut(&mut self.0) {
            if let Some(mut command) = step.command() {
                renames.update(&mut command);
                Rc::make_mut(step).arguments = stored_arguments(&command);
            }
        }
    }

    /// As steps to follow `script`, without the calls that it has. A changed setting first goes back to its old value.
    pub fn as_script(&self, script: &[Step], with_settings: bool) -> Vec<Step> {
        let steps = || self.0.iter().filter(|step| with_settings || step.previous.is_empty());
        if steps().all(|step| step.harmless) {
            return Vec::new();
        }
        let reversals = steps().rev().filter_map(|step| Some(Step { at_ms: 0, command: step.reversal()? }));
        let repeats = steps().filter_map(|step| {
            let is_new = |command: &Command| calls_like(command, step.at_ms, script) <= step.scripted;
            Some(Step { at_ms: step.script_ms, command: step.command().filter(is_new)? })
        });
        reversals.chain(repeats).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::{Kind, ResourceKey};
    use crate::engine::Interest;
    use crate::scenario::EXAMPLES;
    use crate::sim::{SavedProgress, Simulation};

    fn crash(server: &str) -> Command {
        Command::crash(server)
    }

    fn started() -> Simulation {
        Simulation::new(Rc::new(EXAMPLES[0].scenario()), Interest::default())
    }

    #[test]
    fn the_steps_repeat_what_was_done() {
        let mut run = started();
        // At 1500 a send has just happened, and must not be overtaken.
        let manual_steps = [(0, crash("ms3")), (1500, crash("ms2")), (3200, Command::Start { server: "ms3".into() })];
        for (at_ms, command) in manual_steps {
            if at_ms > 0 {
                run.advance(at_ms, u64::MAX);
            }
            run.apply(&command).unwrap();
        }
        run.apply(&crash("nowhere")).unwrap_err();
        run.advance(9100, u64::MAX);
        let script = run.steps_by_hand();
        assert_eq!(script.iter().map(|step| step.at_ms).collect::<Vec<_>>(), [0, 1501, 3201]);
        let repeated = Scenario { script, until_ms: Some(9100), ..EXAMPLES[0].scenario() }.run().unwrap();
        assert_eq!((repeated.destinations, repeated.ledger), (run.report().destinations, run.report().ledger));
    }

    #[test]
    fn a_manual_step_whose_subject_is_gone_is_left_out() {
        let mut run = started();
        run.apply(&Command::StopClient { client: "packer1".into() }).unwrap();
        run.apply(&crash("ms2")).unwrap();
        let mut edited = EXAMPLES[0].scenario();
        edited.edit(&Edit::remove(&ResourceKey::new(Kind::Consumer, "packer1"))).unwrap();
        run.revise(Rc::new(edited));
        assert_eq!(run.steps_by_hand().iter().map(|step| step.command.verb()).collect::<Vec<_>>(), [Verb::Crash]);
    }

    #[test]
    fn a_crash_follows_its_server_through_a_rename() {
        let mut run = started();
        run.apply(&crash("ms2")).unwrap();
        let mut edited = Scenario::clone(run.scenario());
        edited.edit(&Edit::rename(&ResourceKey::new(Kind::Server, "ms2"), "b")).unwrap();
        run.revise(Rc::new(edited));
        assert_eq!(run.steps_by_hand()[0].command, crash("b"));
    }

    #[test]
    fn a_setting_that_was_changed_on_the_way_changes_at_that_time_in_the_steps() {
        let mut run = started();
        run.advance(3100, u64::MAX);
        let mut edited = Scenario::clone(run.scenario());
        let factory = ResourceKey::in_module(Kind::ConnectionFactory, "shop", "factory");
        edited.edit(&Edit::set(&factory, json!({ "serverAffinityEnabled": true }))).unwrap();
        run.revise(Rc::new(edited.clone()));
        run.apply(&Command::Reconnect { client: "web-shop".into() }).unwrap();
        run.advance(9100, u64::MAX);
        let shared = Scenario::parse(&run.scenario_with(&run.steps_with_settings()).to_json()).unwrap();
        assert_eq!(shared.model, edited.model);
        let repeated = Scenario { until_ms: Some(9100), ..shared }.run().unwrap().destinations;
        assert!(repeated.values().all(|member| member.received > 0));
        assert_eq!(repeated, run.report().destinations);
        assert_eq!(reloaded(&run).steps_with_settings()[..3], run.steps_with_settings());
    }

    fn reloaded(run: &Simulation) -> Simulation {
        let progress: SavedProgress = serde_json::from_str(&serde_json::to_string(&run.progress()).unwrap()).unwrap();
        Simulation::resume(run.scenario().clone(), None, &progress, run.engine().records(), Interest::default()).0
    }

    fn verbs(run: &Simulation) -> Vec<Verb> {
        run.steps_by_hand().iter().map(|step| step.command.verb()).collect()
    }

    #[test]
    fn a_crash_before_a_reload_is_still_in_the_steps() {
        let mut run = started();
        run.advance(1500, u64::MAX);
        run.apply(&crash("ms2")).unwrap();
        run.advance(4200, u64::MAX);
        let mut run = reloaded(&reloaded(&run));
        run.advance(9100, u64::MAX);
        assert_eq!(verbs(&run), [Verb::Crash, Verb::Reload]);
        let mut repeated = Simulation::new(Rc::new(run.scenario_with(&run.steps_by_hand())), Interest::default());
        repeated.advance(9100, u64::MAX);
        let up = |run: &Simulation| -> Vec<_> {
            run.topology().servers.ids().iter().map(|&server| run.engine().is_up(server)).collect()
        };
        assert_eq!([up(&run), up(&repeated)], [[true, false, true]; 2]);
        assert_eq!(repeated.report().producers, run.report().producers);
    }

    const ONE_QUEUE: &str = "
domain:
  servers: [{name: s}]
  jmsServers: [{name: j, target: s}]
  modules: [{name: m, targets: [s], subdeployments: [{name: d, targets: [j]}], queues: [{name: q, jndiName: q, subdeployment: d}]}]
untilMs: 50
expect: {errors: []}
";

    fn one_queue(more: &str) -> Simulation {
        let mut run =
            Simulation::new(Rc::new(Scenario::parse(&format!("{ONE_QUEUE}{more}")).unwrap()), Interest::default());
        run.advance(100, u64::MAX);
        run
    }

    #[test]
    fn a_reload_alone_is_a_step_only_if_it_lost_messages() {
        let sending = |mode| {
            one_queue(&format!("clients: {{producers: [{{name: p, destination: q, count: 1, deliveryMode: {mode}}}]}}"))
        };
        assert_eq!(verbs(&reloaded(&sending("Persistent"))), []);
        let run = reloaded(&sending("Non-Persistent"));
        let shared = run.scenario_with(&run.steps_by_hand());
        assert_eq!((shared.until_ms, &shared.expect), (Some(101), &None));
        assert_eq!(shared.run().unwrap().destinations["q"].current, 0);
    }

    #[test]
    fn calls_outlast_a_reload_and_are_not_repeated_once_the_script_has_them() {
        let mut run = one_queue("");
        let calls = [
            "lookup, factory: weblogic.jms.ConnectionFactory",
            "lookup, destination: q",
            "createContext",
            "createProducer",
            "send, text: a",
            "send, text: a",
        ];
        for call in calls {
            let script =
                Scenario::parse(&format!("script: [{{atMs: 0, do: call, client: a, method: {call}}}]")).unwrap().script;
            run.apply(&script[0].command).unwrap();
        }
        let after = reloaded(&run);
        assert_eq!(after.scenario_with(&after.steps_by_hand()).run().unwrap().destinations["q"].current, 2);
        run.revise(Rc::new(run.scenario_with_calls().unwrap()));
        assert_eq!(verbs(&run), []);
    }
}
