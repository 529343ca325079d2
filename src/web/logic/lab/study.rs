//! The scenario that a sweep or a report runs: the workspace's from time 0, with what was done by hand, for a set time.

use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::domain::catalog::client as attr;
use jms_sandbox_core::scenario::{Command, Scenario, Step};
use jms_sandbox_core::sim::Simulation;

use super::traffic::Traffic;

const MINUTE_MS: u64 = 60_000;
/// An end that lies further off than this, and than anything that happens, only keeps a demo going.
const FAR_END_MS: u64 = 60 * MINUTE_MS;

#[derive(Clone, Debug, PartialEq)]
pub struct StudyOptions {
    /// None runs until nothing is left to do.
    pub length_ms: Option<u64>,
    pub with_steps_by_hand: bool,
}

/// What was done by hand. A reload of the tab is left out, since nobody means it as part of the load.
pub fn steps_to_repeat(run: &Simulation) -> Vec<Step> {
    run.steps_by_hand().into_iter().filter(|step| step.command != Command::Reload).collect()
}

/// The workspace's comparison as it would run now. Changed settings hold from time 0: replayed, they would undo a variant's.
pub fn with_variants(run: &Simulation, by_hand: &[Step]) -> Scenario {
    Scenario { compare: run.scenario().compare.clone(), ..StudyOptions::suggested(run, by_hand).scenario(run, by_hand) }
}

impl StudyOptions {
    /// `by_hand` are the run's `steps_to_repeat`.
    pub fn suggested(run: &Simulation, by_hand: &[Step]) -> Self {
        let scenario = run.scenario();
        let producers = || scenario.model.of_kind(Kind::Producer).map(|producer| &producer.attributes);
        let last_step_ms = scenario.script.iter().chain(by_hand).map(|step| step.at_ms).max().unwrap_or(0);
        let traffic_ms =
            producers().map(|it| Traffic::of(it).length_ms().max(it.amount(&attr::START))).max().unwrap_or(0);
        let busy_ms = last_step_ms.max(traffic_ms).max(scenario.warm_up_ms) + 5 * MINUTE_MS;
        let enough_ms = busy_ms.next_multiple_of(5 * MINUTE_MS).max(10 * MINUTE_MS);
        let is_endless = producers().any(|it| !it.has(&attr::COUNT) && !it.has(&attr::STOP));
        let length_ms = match scenario.until_ms {
            Some(until_ms) if !scenario.compare.is_empty() => Some(until_ms),
            Some(until_ms) if until_ms > FAR_END_MS.max(2 * enough_ms) && is_endless => Some(enough_ms),
            Some(until_ms) if by_hand.iter().all(|step| step.at_ms < until_ms) => Some(until_ms),
            Some(_) => Some(enough_ms),
            None => is_endless.then_some(enough_ms),
        };
        Self { length_ms, with_steps_by_hand: true }
    }

    /// Whether the run lasts until this step.
    pub fn reaches(&self, step: &Step) -> bool {
        self.length_ms.is_none_or(|length_ms| step.at_ms <= length_ms)
    }

    pub fn scenario(&self, run: &Simulation, by_hand: &[Step]) -> Scenario {
        let script = run
            .scenario()
            .script
            .iter()
            .chain(by_hand.iter().filter(|step| self.with_steps_by_hand && self.reaches(step)))
            .cloned()
            .collect();
        Scenario { script, until_ms: self.length_ms, compare: Vec::new(), ..Scenario::clone(run.scenario()) }
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use jms_sandbox_core::engine::Interest;
    use jms_sandbox_core::scenario::Command;

    use super::*;

    fn example(key: &str) -> Simulation {
        let example = jms_sandbox::EXAMPLES.iter().find(|example| example.key == key).unwrap();
        Simulation::new(Rc::new(example.scenario()), Interest::default())
    }

    #[test]
    fn a_study_keeps_the_scenarios_end_unless_that_is_only_far_away() {
        let length = |key| StudyOptions::suggested(&example(key), &[]).length_ms;
        assert_eq!(["load-balancing", "sales-peak", "idle-consumer"].map(length), [Some(600_000), Some(180_000), None]);
    }

    #[test]
    fn a_comparison_keeps_its_end_and_repeats_only_the_faults_within_it() {
        let mut run = example("pipeline-sizes");
        let until_ms = run.scenario().until_ms.unwrap();
        let server = run.topology().servers.iter().next().unwrap().1.name.clone();
        let crash = Command::crash(server.clone());
        for (at_ms, command) in [(1000, &crash), (2000, &Command::Reload), (until_ms + 1, &Command::Start { server })] {
            run.advance(at_ms, u64::MAX);
            run.apply(command).unwrap();
        }
        let shared = with_variants(&run, &steps_to_repeat(&run));
        let commands: Vec<_> = shared.script.iter().map(|step| &step.command).collect();
        assert_eq!((shared.until_ms, shared.compare.len(), commands), (Some(until_ms), 3, vec![&crash]));
    }

    #[test]
    fn it_reaches_past_what_was_done_by_hand_and_keeps_the_goals() {
        let mut run = example("load-balancing");
        run.advance(1_000_000, u64::MAX);
        run.apply(&Command::crash("ms2")).unwrap();
        let by_hand = run.steps_by_hand();
        let scenario = StudyOptions::suggested(&run, &by_hand).scenario(&run, &by_hand);
        assert_eq!(
            (scenario.until_ms, scenario.script, &scenario.expect),
            (Some(1_500_000), by_hand, &run.scenario().expect)
        );
    }
}
