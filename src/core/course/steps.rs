//! What a learner does at the page, as data: the steps of solutions and proofs.

use std::rc::Rc;

use super::{Lesson, LessonTask};
use crate::document::{Node, ReadError, TextPlace};
use crate::domain::{Attribute, Attributes};
use crate::engine::{Dialect, Interest};
use crate::plural::{duration, listed};
use crate::scenario::file::Fields;
use crate::scenario::file::read::{command, dialect, time_ms};
use crate::scenario::{Command, Edit, Scenario};
use crate::sim::Simulation;
use crate::study::figure::heading;
use crate::study::values::worded;

/// Sends and deliveries in one stretch of play. It keeps a lesson with an endless producer from freezing the page.
pub(super) const PLAY_BUDGET: u64 = 50_000;

#[derive(Debug)]
pub(super) struct LessonStep {
    action: LearnerAction,
    place: TextPlace,
}

#[derive(Debug)]
enum LearnerAction {
    Play { for_ms: u64 },
    Restart,
    SetDialect(Dialect),
    Command(Command),
}

impl LessonStep {
    pub fn read(node: &Node) -> Result<Self, ReadError> {
        let verb = node.get("do").and_then(Node::text).unwrap_or_default().trim().to_ascii_lowercase();
        let fields = |known| Fields::of(node, "this step", known);
        let action = match &*verb {
            "play" => LearnerAction::Play { for_ms: time_ms(fields(&["do", "forMs"])?.need("forMs")?, "forMs")? },
            "restart" => fields(&["do"]).map(|_| LearnerAction::Restart)?,
            "setdialect" => LearnerAction::SetDialect(dialect(fields(&["do", "dialect"])?.need("dialect")?)?),
            _ => LearnerAction::Command(command(node, &[])?),
        };
        Ok(Self { action, place: node.place })
    }

    pub fn is_play(&self) -> bool {
        matches!(self.action, LearnerAction::Play { .. })
    }

    pub fn is_reload(&self) -> bool {
        matches!(self.action, LearnerAction::Command(Command::Reload))
    }

    pub fn command(&self) -> Option<&Command> {
        if let LearnerAction::Command(command) = &self.action { Some(command) } else { None }
    }

    /// As an instruction.
    pub fn words(&self) -> String {
        let sentence = match &self.action {
            LearnerAction::Play { for_ms } => format!("play for {}", duration(*for_ms as f64)),
            LearnerAction::Restart => "restart".to_owned(),
            LearnerAction::SetDialect(dialect) => format!("choose {}", dialect.label()),
            LearnerAction::Command(Command::Edit(Edit::Set { kind, name, attributes, .. })) => {
                let setting =
                    |(key, value): (&String, _)| Some(format!("{} to {}", kind.attribute(key)?.label(), worded(value)));
                format!("on {name}, set {}", listed(attributes.iter().filter_map(setting).collect()))
            }
            LearnerAction::Command(command) => {
                let verb = Attribute::text(command.verb().name(), "").label().to_lowercase();
                let arguments = command.arguments();
                let names = arguments.iter().filter_map(|(_, value)| value.as_str());
                std::iter::once(&*verb).chain(names).collect::<Vec<_>>().join(" ")
            }
        };
        heading(&sentence) + "."
    }

    pub fn make(&self, run: &mut Simulation, interest: Interest) -> Result<(), ReadError> {
        let mut scenario = Scenario::clone(run.scenario());
        match &self.action {
            LearnerAction::Play { for_ms } => {
                if !run.advance(run.now_ms() + for_ms, PLAY_BUDGET) && run.can_run() {
                    return Err(self
                        .place
                        .error(format!("this step takes more than {PLAY_BUDGET} sends and deliveries")));
                }
            }
            LearnerAction::Restart => *run = Simulation::new(run.scenario().clone(), interest),
            LearnerAction::SetDialect(dialect) => run.revise(Rc::new(Scenario { dialect: *dialect, ..scenario })),
            // As a form does it, so that the edit outlasts a restart.
            LearnerAction::Command(Command::Edit(edit)) => {
                scenario.edit(edit).map_err(|error| self.place.error(error.to_string()))?;
                run.revise(Rc::new(scenario));
            }
            // As the page does it, from the stored facts alone.
            LearnerAction::Command(Command::Reload) => {
                let (deployed, records) = (run.deployed_model().map(|model| (**model).clone()), run.engine().records());
                *run = Simulation::resume(Rc::new(scenario), deployed, &run.progress(), records, interest).0;
            }
            LearnerAction::Command(command) => {
                run.apply(command).map_err(|error| self.place.error(error.to_string()))?
            }
        }
        Ok(())
    }
}

impl LessonTask {
    /// The arguments of the hands-on calls among its steps.
    pub fn calls(&self) -> Vec<Attributes> {
        self.steps.iter().filter_map(|step| step.command()?.as_call().cloned()).collect()
    }
}

impl Lesson {
    /// The run as the lesson opens.
    pub fn opening(&self, interest: Interest) -> Simulation {
        let mut run = Simulation::new(self.scenario.clone(), interest);
        if let Some(start_ms) = self.start_at_ms {
            run.advance(start_ms, PLAY_BUDGET);
        }
        run
    }

    /// The run with the solutions applied up to this task's, and whether it must play on from there.
    /// That last stretch of play is left for the learner to watch.
    pub fn solved(&self, task: usize, interest: Interest) -> Result<(Simulation, bool), ReadError> {
        let mut steps: Vec<_> = self.tasks[..=task].iter().flat_map(|task| &task.steps).collect();
        let plays_on = steps.pop_if(|last| last.is_play()).is_some();
        let mut run = self.opening(interest);
        steps.into_iter().try_for_each(|next| next.make(&mut run, interest))?;
        Ok((run, plays_on))
    }
}
