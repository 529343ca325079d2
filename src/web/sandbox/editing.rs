//! Changes to the scenario, with undo and redo. None destroys a message or a subscription without asking.

use std::collections::VecDeque;
use std::rc::Rc;

use super::frames::Cause;
use super::{Question, Sandbox};
use crate::widgets::counted;
use jms_sandbox_core::scenario::{Command, Edit, Scenario};
use jms_sandbox_core::sim::EditLoss;
use jms_sandbox_core::sim::Simulation;

const MOST_UNDO_STEPS: usize = 200;

#[derive(Default)]
pub(super) struct Edits {
    undo: VecDeque<Rc<Scenario>>,
    redo: Vec<Rc<Scenario>>,
}

#[derive(Clone, Copy)]
enum Way {
    Edit,
    Undo,
    Redo,
    /// An edit of the run alone, which undo does not reach.
    Final,
}

fn amounts(messages: u64, subscriptions: usize) -> String {
    let parts = [(messages, "message"), (subscriptions as u64, "durable subscription")].into_iter();
    parts.filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ")
}

impl Sandbox {
    /// Makes edits as one undo step. On an error nothing changes.
    pub fn edit(&self, edits: &[Edit]) -> Result<(), String> {
        self.may_change()?;
        let mut scenario = Scenario::clone(&self.scenario());
        let written = edits.iter().try_for_each(|edit| scenario.edit(edit)).map_err(|error| error.to_string());
        if (written.is_err() || scenario == *self.scenario()) && self.changes_the_run(edits) {
            self.edit_the_run(edits.iter().cloned().map(Command::Edit).collect());
            return Ok(());
        }
        written.map(|()| self.revise(scenario))
    }

    /// The forms show the script's edits, which the scenario as written knows nothing of.
    fn changes_the_run(&self, edits: &[Edit]) -> bool {
        let live = self.0.live.borrow();
        let mut model = live.model().clone();
        edits.iter().all(|edit| model.edit(edit).is_ok()) && model != *live.model()
    }

    fn edit_the_run(&self, commands: Vec<Command>) {
        let change = move |run: &mut Simulation| commands.iter().try_for_each(|command| run.apply(command));
        let losses = self.0.live.borrow().losses_of(|trial| drop(change(trial)));
        self.if_allowed(&losses, Way::Final, move |sandbox| {
            let lasts = "This changes what the script did, so it lasts only until a restart and cannot be undone.";
            sandbox.notify(sandbox.act(&change).map_or_else(|error| error.to_string(), |()| lasts.to_owned()));
        });
    }

    /// Replaces the scenario as one undo step. If that would destroy messages, it asks first and returns at once.
    pub fn revise(&self, scenario: Scenario) {
        if scenario != *self.scenario() {
            self.propose(Rc::new(scenario), Way::Edit);
        }
    }

    pub fn undo(&self) {
        let Some(scenario) = self.0.edits.borrow().undo.back().cloned().filter(|_| self.can_undo()) else { return };
        self.propose(scenario, Way::Undo);
    }

    pub fn redo(&self) {
        let Some(scenario) = self.0.edits.borrow().redo.last().cloned().filter(|_| self.can_redo()) else { return };
        self.propose(scenario, Way::Redo);
    }

    pub fn can_undo(&self) -> bool {
        !self.0.edits.borrow().undo.is_empty() && !self.is_in_past()
    }

    pub fn can_redo(&self) -> bool {
        !self.0.edits.borrow().redo.is_empty() && !self.is_in_past()
    }

    fn propose(&self, scenario: Rc<Scenario>, way: Way) {
        let losses = self.0.live.borrow().losses(scenario.clone());
        self.if_allowed(&losses, way, move |sandbox| sandbox.install(scenario.clone(), way));
    }

    fn if_allowed(&self, losses: &[EditLoss], way: Way, change: impl Fn(&Self) + 'static) {
        // An open question was put about the scenario as it stands, as when undo is pressed twice.
        if self.is_asking() {
            return;
        }
        if self.refuses_change() {
            return self.answer(false);
        }
        if losses.is_empty() {
            return change(self);
        }
        let all = amounts(
            losses.iter().map(|lost| lost.messages).sum(),
            losses.iter().map(|lost| lost.subscriptions.len()).sum(),
        );
        let back = "brings back what queues and durable subscriptions held, until you reload or restart.";
        let text = match way {
            _ if losses.iter().any(|lost| lost.is_deferred) => "A consumer that is away will replace its durable subscription \
                when it next connects (SUB-8). These go then, with whatever arrives meanwhile, and after that Undo cannot bring them back."
                .to_owned(),
            Way::Edit => format!("This change removes or replaces the place where they are kept. Undo {back}"),
            Way::Undo => format!("Undoing the change removes or replaces the place where they are kept. Redo {back}"),
            Way::Redo => format!("Redoing the change removes or replaces the place where they are kept. Undo {back}"),
            Way::Final => {
                "This change removes or replaces the place where they are kept, and cannot be undone.".to_owned()
            }
        };
        let details = losses.iter().map(|EditLoss { destination, messages, subscriptions, .. }| {
            let names =
                if subscriptions.is_empty() { String::new() } else { format!(" ({})", subscriptions.join(", ")) };
            format!("{destination}: {}{names}", amounts(*messages, subscriptions.len()))
        });
        self.ask(Question {
            title: format!("Delete {all}?"),
            text,
            details: details.collect(),
            confirm: self.action(&format!("Delete {all}"), change),
        });
    }

    fn install(&self, scenario: Rc<Scenario>, way: Way) {
        // A passing notice, such as "Undo brings it back", was about the edit before.
        self.change_notices(|notices| notices.shown.retain(|notice| notice.is_warning));
        self.fork();
        self.0.edits.borrow_mut().record(self.scenario(), way);
        self.change(|live| live.revise(scenario.clone()));
        self.show_edit(&scenario);
        self.publish(Cause::Person);
        self.0.controls_changed.emit(());
    }
}

impl Edits {
    /// For the scenario of a future that a fork discards.
    pub(super) fn keep_for_undo(&mut self, scenario: Rc<Scenario>) {
        self.record(scenario, Way::Edit);
    }

    fn record(&mut self, before: Rc<Scenario>, way: Way) {
        match way {
            Way::Edit | Way::Final => self.redo.clear(),
            Way::Redo => drop(self.redo.pop()),
            Way::Undo => {
                self.undo.pop_back();
                return self.redo.push(before);
            }
        }
        self.undo.push_back(before);
        if self.undo.len() > MOST_UNDO_STEPS {
            self.undo.pop_front();
        }
    }
}
