//! Going on with a lesson after a reload.

use std::rc::Rc;

use super::Lesson;
use super::steps::{LessonStep, PLAY_BUDGET};
use crate::engine::Interest;
use crate::scenario::{Scenario, Verb};
use crate::sim::Simulation;

impl Lesson {
    /// A power cut ends hands-on clients, and the tasks build on what those hold. So their lesson is run again up to
    /// where it was, with what the learner did. None where `recovered` will do: without such a client, and in a lesson
    /// that is about the power cut.
    pub fn without_power_cut(&self, recovered: &Simulation, interest: Interest) -> Option<Simulation> {
        let (scenario, by_hand, now_ms) = (recovered.scenario(), recovered.steps_by_hand(), recovered.now_ms());
        let has_calls = scenario.script.iter().chain(&by_hand).any(|step| step.command.verb() == Verb::Call);
        let teaches_reload = self.tasks.iter().flat_map(|task| &task.steps).any(LessonStep::is_reload);
        if teaches_reload || !has_calls {
            return None;
        }
        // A domain with errors does not run, so the last one without them stands in.
        let running = recovered.deployed_model().filter(|_| !recovered.can_run());
        let running = running.map(|model| Scenario { model: (**model).clone(), ..Scenario::clone(scenario) });
        let mut run = Simulation::new(running.map_or_else(|| scenario.clone(), Rc::new), interest);
        for step in by_hand.iter().filter(|step| step.command.verb() != Verb::Reload) {
            run.advance(step.at_ms.min(now_ms), PLAY_BUDGET).then_some(())?;
            // After an edit it may no longer be possible.
            run.apply(&step.command).ok();
        }
        run.advance(now_ms, PLAY_BUDGET).then_some(())?;
        run.revise(scenario.clone());
        Some(run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::Judge;

    const ACKNOWLEDGEMENT: &str = include_str!("../../../static/lessons/acknowledgement.yaml");
    const TRANSACTIONS: &str = include_str!("../../../static/lessons/transactions.yaml");

    fn after_power_cut(run: &Simulation) -> Simulation {
        let deployed = run.deployed_model().map(|model| (**model).clone());
        let records = run.engine().records();
        Simulation::resume(run.scenario().clone(), deployed, &run.progress(), records, Interest::default()).0
    }

    #[test]
    fn a_lesson_with_a_hands_on_client_is_finished_with_a_reload_before_every_call() {
        for text in [ACKNOWLEDGEMENT, TRANSACTIONS] {
            let lesson = Lesson::parse(text).unwrap();
            let mut run = lesson.opening(Interest::default());
            for (done, task) in lesson.tasks.iter().enumerate() {
                for next in &task.steps {
                    run = lesson.without_power_cut(&after_power_cut(&run), Interest::default()).unwrap();
                    next.make(&mut run, Interest::default()).unwrap();
                }
                assert_eq!(Judge::default().assess(&lesson, done, &run).done, done + 1, "{}", lesson.title);
            }
        }
    }

    #[test]
    fn the_clerk_still_holds_what_it_received_and_nothing_counts_as_redelivered() {
        let lesson = Lesson::parse(ACKNOWLEDGEMENT).unwrap();
        let (before, _) = lesson.solved(0, Interest::default()).unwrap();
        let report = lesson.without_power_cut(&after_power_cut(&before), Interest::default()).unwrap().report();
        let clerk = &report.consumers["clerk"];
        assert_eq!((clerk.delivered, clerk.redelivered, clerk.acknowledged), (3, 0, 0));
    }

    #[test]
    fn a_lesson_about_the_power_cut_gets_it_even_with_a_hands_on_client() {
        let text = ACKNOWLEDGEMENT.replace("{ do: call, client: clerk, method: recover }", "{ do: reload }");
        let lesson = Lesson::parse(&text).unwrap();
        let recovered = after_power_cut(&lesson.opening(Interest::default()));
        assert!(lesson.without_power_cut(&recovered, Interest::default()).is_none());
    }
}
