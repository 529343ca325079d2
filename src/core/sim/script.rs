//! The scenario that runs, and how far its script has got.

use std::rc::Rc;

use crate::scenario::{Scenario, Step};
use crate::sort::OrderBy;

#[derive(Clone)]
pub(super) struct ScriptCursor {
    scenario: Rc<Scenario>,
    /// Indexes into the script, in the order of time, and how many of them have run.
    order: Rc<[usize]>,
    position: usize,
}

impl ScriptCursor {
    pub fn new(scenario: Rc<Scenario>, position: usize) -> Self {
        let mut order: Vec<_> = (0..scenario.script.len()).collect();
        order.order_by_key(|&index| scenario.script[index].at_ms);
        Self { position: position.min(order.len()), order: order.into(), scenario }
    }

    pub fn scenario(&self) -> &Rc<Scenario> {
        &self.scenario
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn has_run(&self, step: usize) -> bool {
        self.order[..self.position].contains(&step)
    }

    fn next(&self) -> Option<&Step> {
        self.order.get(self.position).map(|&index| &self.scenario.script[index])
    }

    pub fn next_ms(&self) -> Option<u64> {
        self.next().map(|step| step.at_ms)
    }

    /// Passes the next step if it is due by then, and gives its index.
    pub fn take_due(&mut self, now_ms: u64) -> Option<usize> {
        self.next_ms().filter(|&at_ms| at_ms <= now_ms)?;
        self.position += 1;
        Some(self.order[self.position - 1])
    }

    /// Whether the next step is an edit in this instant.
    pub fn edits_at(&self, at_ms: u64) -> bool {
        self.next().is_some_and(|next| next.at_ms == at_ms && next.command.verb().is_edit())
    }

    /// Goes on with another scenario, whose earlier steps count as run. Gives the former one.
    pub fn replace(&mut self, scenario: Rc<Scenario>, now_ms: u64) -> Rc<Scenario> {
        let old = std::mem::replace(&mut self.scenario, scenario.clone());
        if old.script != scenario.script {
            let (done, to_come) = self.order.split_at(self.position);
            let is_now = |step: &&usize| old.script[**step].at_ms == now_ms;
            // Of an instant that has begun, only as many steps are left as were left before.
            let left = done.last().filter(is_now).map(|_| to_come.iter().take_while(is_now).count());
            *self = Self::new(scenario, 0);
            let first_at = |at_ms| self.order.partition_point(|&step| self.scenario.script[step].at_ms < at_ms);
            self.position = first_at(now_ms).max(left.map_or(0, |left| first_at(now_ms + 1).saturating_sub(left)));
        }
        old
    }
}
