//! Turns what a trainer does on the stage into the steps of a solution.

use std::rc::Rc;

use serde_json::{Map, Value, json};

use crate::domain::{Attributes, Model, Resource};
use crate::scenario::{Command, Edit, Scenario, Verb};
use crate::sim::Simulation;

/// It is shown the run after everything that happens, and tells from the run alone what was done.
pub struct Recorder {
    first: Sight,
    /// Each step, with the run as it was after it.
    done: Vec<(Value, Sight)>,
    /// How many of them came before the last restart, that one included.
    settled: usize,
    now_ms: u64,
}

#[derive(Clone)]
struct Sight {
    at_ms: u64,
    scenario: Rc<Scenario>,
    steps_by_hand: usize,
}

impl Sight {
    fn of(run: &Simulation) -> Self {
        Self { at_ms: run.now_ms(), scenario: run.scenario().clone(), steps_by_hand: run.steps_by_hand().len() }
    }
}

impl Recorder {
    pub fn new(run: &Simulation) -> Self {
        Self { first: Sight::of(run), done: Vec::new(), settled: 0, now_ms: run.now_ms() }
    }

    fn last(&self) -> &Sight {
        self.done.last().map_or(&self.first, |(_, sight)| sight)
    }

    /// Takes the present, never the past.
    pub fn observe(&mut self, run: &Simulation) {
        let (before, by_hand) = (self.last().clone(), run.steps_by_hand());
        let mut steps: Vec<Command> = Vec::new();
        if !Rc::ptr_eq(&before.scenario, run.scenario()) {
            steps.extend(edits_between(&before.scenario.model, &run.scenario().model).into_iter().map(Command::Edit));
            let dialect = run.scenario().dialect;
            steps.extend((dialect != before.scenario.dialect).then_some(Command::SetDialect { dialect }));
        }
        steps.extend(by_hand.into_iter().skip(before.steps_by_hand).map(|step| step.command));
        self.now_ms = run.now_ms();
        if !steps.is_empty() {
            let sight = Sight::of(run);
            self.done.extend(self.play().map(|play| (play, Sight { at_ms: sight.at_ms, ..before })));
            self.done.extend(steps.iter().map(|step| (step.to_value(), sight.clone())));
        }
    }

    /// Only edits outlast a restart, so nothing else before it is worth repeating.
    pub fn restart(&mut self, run: &Simulation) {
        if self.steps().is_empty() && run.now_ms() == self.first.at_ms {
            return;
        }
        let is_lasting = |step: &Value| {
            Verb::named(step["do"].as_str().unwrap_or_default())
                .is_some_and(|verb| verb.is_edit() || verb == Verb::SetDialect)
        };
        self.done.retain(|(step, _)| is_lasting(step));
        let sight = Sight { at_ms: 0, steps_by_hand: 0, ..self.last().clone() };
        self.done.push((json!({ "do": "restart" }), sight));
        (self.settled, self.now_ms) = (self.done.len(), 0);
        self.observe(run);
    }

    /// The trainer has gone back to this time, and acts there.
    pub fn fork(&mut self, at_ms: u64) {
        let kept = self.done[self.settled..].iter().take_while(|(_, sight)| sight.at_ms <= at_ms).count();
        self.done.truncate(self.settled + kept);
        self.now_ms = at_ms;
    }

    fn play(&self) -> Option<Value> {
        let for_ms = self.now_ms.saturating_sub(self.last().at_ms);
        (for_ms > 0).then(|| json!({ "do": "play", "forMs": for_ms }))
    }

    /// With the time that has passed since the last.
    pub fn steps(&self) -> Vec<Value> {
        self.done.iter().map(|(step, _)| step.clone()).chain(self.play()).collect()
    }
}

fn edits_between(before: &Model, after: &Model) -> Vec<Edit> {
    let (mut model, mut edits) = (before.clone(), Vec::new());
    // One edit may bring others with it, as a removal clears references, so each is held against the model so far.
    let mut make = |model: &mut Model, edit: Edit| edits.extend(model.edit(&edit).is_ok().then_some(edit));
    before.renamed_in(after).iter().for_each(|(key, name)| make(&mut model, Edit::rename(key, name)));
    let gone: Vec<_> =
        model.iter().map(|resource| resource.key.clone()).filter(|key| after.get(key).is_none()).collect();
    gone.iter().for_each(|key| make(&mut model, Edit::remove(key)));
    for Resource { key, attributes } in after.iter() {
        let changes = |old: &Attributes| -> Map<_, _> {
            let changed = key.kind.attributes().filter(|it| old.get(it) != attributes.get(it));
            changed.map(|it| (it.name.to_owned(), attributes.get(it).cloned().into())).collect()
        };
        match model.get(key).map(|old| changes(&old.attributes)) {
            None => make(&mut model, Edit::add(key, changes(&Attributes::default()).into())),
            Some(changes) if changes.is_empty() => {}
            Some(changes) => make(&mut model, Edit::set(key, changes.into())),
        }
    }
    edits
}
