//! What a person did to a run, kept so that it can be handed on as script steps.

use std::rc::Rc;

use super::{Command, Refusal, Scenario, Simulation, Step, Verb};
use crate::engine::Interest;

const MOST_DEEDS: usize = 1000;

#[derive(Clone)]
pub(super) struct Deed {
    at_ms: u64,
    /// A script acts first in its instant, so a deed that came last in one is scripted for the next.
    script_ms: u64,
    command: Command,
}

impl Simulation {
    /// Call it before the command is carried out. None once the first `MOST_DEEDS` are kept.
    pub(super) fn deed(&self, command: &Command) -> Option<Deed> {
        let at_ms = self.now_ms();
        let earliest_ms = self.deeds.last().map_or(0, |deed| deed.script_ms);
        let script_ms = (at_ms + u64::from(self.next_ms() != Some(at_ms))).max(earliest_ms);
        (self.deeds.len() < MOST_DEEDS).then(|| Deed { at_ms, script_ms, command: command.clone() })
    }

    pub(super) fn remember(&mut self, deed: Option<Deed>) {
        Rc::make_mut(&mut self.deeds).extend(deed.map(Rc::new));
    }

    /// The deeds as steps to follow the script's own, but for those that it has, or that edits have left without a subject.
    pub fn steps_by_hand(&self) -> Vec<Step> {
        let mut unscripted = self.unscripted_calls();
        let mut scenario = Scenario::clone(&self.scenario);
        let scripted = scenario.script.len();
        for Deed { at_ms, script_ms, command } in self.deeds.iter().map(|deed| &**deed) {
            let call = unscripted.iter().position(|step| step.at_ms == *at_ms && step.command == *command);
            if call.map(|index| unscripted.remove(index)).is_some() || command.verb != Verb::Call {
                scenario.script.push(Step { at_ms: *script_ms, command: command.clone() });
            }
        }
        while scenario.script.len() > scripted {
            match Simulation::new(Rc::new(scenario.clone()), Interest::default()).check_script() {
                Err(Refusal::Script { step, .. }) if step >= scripted => drop(scenario.script.remove(step)),
                _ => break,
            }
        }
        scenario.script.split_off(scripted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::EXAMPLES;
    use crate::scenario::command::{CLIENT, KIND, NAME, SERVER};

    fn on_server(verb: Verb, server: &str) -> Command {
        Command::new(verb).with(&SERVER, server)
    }

    fn started() -> Simulation {
        Simulation::new(Rc::new(EXAMPLES[0].scenario()), Interest::default())
    }

    #[test]
    fn the_steps_repeat_what_was_done() {
        let mut run = started();
        // At 1500 a send has just happened, and must not be overtaken.
        let deeds = [
            (0, on_server(Verb::Crash, "ms3")),
            (1500, on_server(Verb::Crash, "ms2")),
            (3200, on_server(Verb::Start, "ms3")),
        ];
        for (at_ms, command) in deeds {
            if at_ms > 0 {
                run.advance(at_ms, u64::MAX);
            }
            run.apply(&command).unwrap();
        }
        run.apply(&on_server(Verb::Crash, "nowhere")).unwrap_err();
        run.advance(9100, u64::MAX);
        let script = run.steps_by_hand();
        assert_eq!(script.iter().map(|step| step.at_ms).collect::<Vec<_>>(), [0, 1501, 3201]);
        let repeated = Scenario { script, until_ms: Some(9100), ..EXAMPLES[0].scenario() }.run().unwrap();
        assert_eq!((repeated.destinations, repeated.consumers), (run.report().destinations, run.report().consumers));
    }

    #[test]
    fn a_deed_whose_subject_is_gone_is_left_out() {
        let mut run = started();
        run.apply(&Command::new(Verb::StopClient).with(&CLIENT, "packer1")).unwrap();
        run.apply(&on_server(Verb::Crash, "ms2")).unwrap();
        let mut edited = EXAMPLES[0].scenario();
        edited.edit(&Command::new(Verb::Remove).with(&KIND, "consumer").with(&NAME, "packer1")).unwrap();
        run.revise(Rc::new(edited));
        assert_eq!(run.steps_by_hand().iter().map(|step| step.command.verb).collect::<Vec<_>>(), [Verb::Crash]);
    }
}
