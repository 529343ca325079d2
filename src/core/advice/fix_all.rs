//! Many fixes as one change.

use std::rc::Rc;

use super::Adviser;
use crate::engine::Interest;
use crate::scenario::Edit;
use crate::sim::Simulation;

/// A domain that is still not done by then has fixes that undo each other.
const MOST_ROUNDS: usize = 200;

impl Adviser {
    /// The edits that mend all that one check finds or, without a `code`, all advice, that which a fix raises included.
    ///
    /// One check's fixes are made in a round, and then the domain is reviewed again. A fix that adds something under a
    /// name that another has just taken waits for the next round.
    pub fn fix_all(&self, code: Option<&str>) -> Vec<Edit> {
        let mut scenario = self.review.scenario.clone();
        let (mut edits, mut later) = (Vec::new(), None::<Self>);
        for _ in 0..MOST_ROUNDS {
            let (adviser, count) = (later.as_ref().unwrap_or(self), edits.len());
            for group in adviser.groups().filter(|group| code.is_none_or(|code| code == group[0].check.code)) {
                for fix in group.iter().filter_map(|advice| adviser.fix(advice)) {
                    let mut model = scenario.model.clone();
                    if fix.iter().all(|edit| model.edit(edit).is_ok()) && model != scenario.model {
                        scenario.model = model;
                        edits.extend(fix);
                    }
                }
                if edits.len() > count {
                    break;
                }
            }
            if edits.len() == count {
                break;
            }
            later = Some(Self::of(&Simulation::new(Rc::new(scenario.clone()), Interest::default())));
        }
        edits
    }
}
