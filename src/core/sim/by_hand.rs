//! What a person did to a run, kept and saved so that it can be handed on as script steps.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{RunError, Simulation};
use crate::domain::{Attribute, Attributes, Model, Type};
use crate::engine::Interest;
use crate::scenario::command::argument::ATTRIBUTES;
use crate::scenario::edit::Renames;
use crate::scenario::{Command, Edit, Scenario, Step, Verb};

pub const MOST_STEPS_BY_HAND: usize = 1000;

/// One command that a person gave, or a reload. Part of a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ManualStep {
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

impl Simulation {
    /// Call it before the command is carried out. None once the first `MOST_STEPS_BY_HAND` are kept.
    pub(super) fn manual_step(&self, command: &Command) -> Option<ManualStep> {
        let at_ms = self.now_ms();
        let earliest_ms = self.manual_steps.last().map_or(0, |manual| manual.script_ms);
        (!self.keeps_no_more_by_hand()).then(|| ManualStep {
            at_ms,
            script_ms: (at_ms + u64::from(self.next_ms() != Some(at_ms))).max(earliest_ms),
            verb: command.verb().name().to_owned(),
            arguments: stored_arguments(command),
            scripted: calls_like(command, at_ms, &self.scenario.script),
            harmless: false,
            previous: Map::new(),
        })
    }

    pub(super) fn remember(&mut self, manual: Option<ManualStep>) {
        Rc::make_mut(&mut self.manual_steps).extend(manual.map(Rc::new));
    }

    /// Notes an edit that only turns switches, numbers and choices. One that builds the domain counts from the start.
    pub(super) fn remember_settings(&mut self, before: &Model, after: &Model) {
        let is_setting = |attribute: &Attribute| {
            matches!(
                attribute.ty,
                Type::Flag | Type::Number { .. } | Type::Decimal { .. } | Type::Choice(_) | Type::Delay { .. }
            )
        };
        if self.now_ms() == 0 || !before.iter().map(|old| &old.key).eq(after.iter().map(|new| &new.key)) {
            return;
        }
        let mut manual_steps = Vec::new();
        for (old, new) in before.iter().zip(after.iter()).filter(|(old, new)| old != new) {
            let changed = || old.key.kind.attributes().filter(|it| old.attributes.get(it) != new.attributes.get(it));
            if !changed().all(is_setting) {
                return;
            }
            let values =
                |of: &Attributes| changed().map(|it| (it.name.to_owned(), of.get(it).cloned().into())).collect();
            let manual = self.manual_step(&Command::Edit(Edit::set(&new.key, Value::Object(values(&new.attributes)))));
            manual_steps.push(manual.map(|manual| ManualStep { previous: values(&old.attributes), ..manual }));
        }
        manual_steps.into_iter().for_each(|manual| self.remember(manual));
    }

    /// Takes over what was saved. The reload is part of what happened, since it ends connections and loses messages.
    pub(super) fn remember_reload(&mut self, saved: &Rc<Vec<Rc<ManualStep>>>, lost_messages: u64) {
        self.manual_steps = saved.clone();
        let is_repeat =
            saved.last().is_some_and(|last| last.verb == Verb::Reload.name() && last.at_ms == self.now_ms());
        let reload = self.manual_step(&Command::Reload).filter(|_| !is_repeat);
        self.remember(reload.map(|manual| ManualStep {
            script_ms: manual.at_ms + 1,
            harmless: lost_messages == 0,
            ..manual
        }));
    }

    /// The steps will run on the domain as it is now, so they take its new names.
    pub(super) fn rename_by_hand(&mut self, renames: &Renames) {
        if renames.is_empty() {
            return;
        }
        for manual in Rc::make_mut(&mut self.manual_steps) {
            if let Some(mut command) = manual.command() {
                renames.update(&mut command);
                Rc::make_mut(manual).arguments = stored_arguments(&command);
            }
        }
    }

    pub fn keeps_no_more_by_hand(&self) -> bool {
        self.manual_steps.len() >= MOST_STEPS_BY_HAND
    }

    /// What was done, as steps to follow the script's own. Left out are the calls that the script has, and the commands
    /// that edits have left without a subject.
    pub fn steps_by_hand(&self) -> Vec<Step> {
        self.steps_of(self.manual_steps.iter().filter(|manual| manual.previous.is_empty()))
    }

    /// With the settings that were changed on the way: each goes back to its old value at 0, and changes when it did.
    pub fn steps_with_settings(&self) -> Vec<Step> {
        let steps = self.steps_of(self.manual_steps.iter());
        let end = |steps: &[Step]| {
            let mut model = self.scenario.model.clone();
            steps.iter().filter_map(|step| step.command.as_edit()).for_each(|edit| drop(model.edit(edit)));
            model
        };
        // A later edit may have made an old value impossible, or have changed the setting once more.
        let plain = self.steps_by_hand();
        if end(&steps) == end(&plain) { steps } else { plain }
    }

    fn steps_of<'a>(&self, manual_steps: impl DoubleEndedIterator<Item = &'a Rc<ManualStep>> + Clone) -> Vec<Step> {
        if manual_steps.clone().all(|manual| manual.harmless) {
            return Vec::new();
        }
        let mut scenario = Scenario::clone(&self.scenario);
        let scripted = scenario.script.len();
        let reversals = manual_steps.clone().rev().filter_map(|manual| manual.reversal());
        scenario.script.extend(reversals.map(|command| Step { at_ms: 0, command }));
        scenario.script.extend(manual_steps.filter_map(|manual| {
            let is_new =
                |command: &Command| calls_like(command, manual.at_ms, &self.scenario.script) <= manual.scripted;
            Some(Step { at_ms: manual.script_ms, command: manual.command().filter(is_new)? })
        }));
        while scenario.script.len() > scripted {
            match Simulation::new(Rc::new(scenario.clone()), Interest::default()).check_script() {
                Err(RunError::Script { step, .. }) if step >= scripted => drop(scenario.script.remove(step)),
                _ => break,
            }
        }
        scenario.script.split_off(scripted)
    }

    /// The scenario that runs as this run has, given its `steps_by_hand`.
    pub fn scenario_with(&self, steps: &[Step]) -> Scenario {
        let mut scenario = Scenario::clone(&self.scenario);
        if let Some(last) = steps.last() {
            scenario.script.extend_from_slice(steps);
            scenario.until_ms = scenario.until_ms.map(|until_ms| until_ms.max(self.now_ms()).max(last.at_ms));
            // The expectations were written for a run without them.
            scenario.expect = None;
        }
        scenario
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::{Kind, ResourceKey};
    use crate::scenario::EXAMPLES;
    use crate::sim::Progress;

    fn crash(server: &str) -> Command {
        Command::Crash { server: server.into() }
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
        assert_eq!((repeated.destinations, repeated.consumers), (run.report().destinations, run.report().consumers));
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
        let progress: Progress = serde_json::from_str(&serde_json::to_string(&run.progress()).unwrap()).unwrap();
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
