//! A store that knows only the writes, and the check that the right state can be rebuilt from it.

use std::collections::BTreeMap;

use super::custody::Custody;
use super::{Verdict, ensure};
use crate::domain::Model;
use crate::engine::{Holder, Interest, Record, RecordKey, StoreWrite, Stored};
use crate::sim::Simulation;

#[derive(Default)]
pub(super) struct Disk(BTreeMap<RecordKey, Stored>);

impl Disk {
    pub fn write(&mut self, write: StoreWrite) -> Verdict {
        let fits = match write.clone() {
            StoreWrite::Add(Record { key, stored }) => self.0.insert(key, stored).is_none(),
            StoreWrite::Update(Record { key, stored }) => self.0.insert(key, stored).is_some(),
            StoreWrite::Remove(key) => self.0.remove(&key).is_some(),
        };
        ensure!(fits, "store", "{write:?} does not fit what was written before");
        Ok(())
    }

    /// It holds each persistent copy with its delivery count, and nothing else. Staged copies may be uncommitted.
    pub fn compare(&self, custody: &Custody) -> Verdict {
        for (key, (copy, _)) in &custody.copies {
            let volatile = !copy.message.is_persistent()
                || matches!(key.backlog_key.holder, Holder::NonDurable { .. })
                || key.backlog_key.destination.starts_with("temporary:");
            let agrees = match self.0.get(key) {
                Some(Stored::Message { message, .. }) => !volatile && *message == copy.message,
                _ => volatile || key.backlog_key.holder == Holder::Staged,
            };
            ensure!(agrees, "store", "{copy:?} is stored as {:?}", self.0.get(key));
        }
        let ghost = self.0.keys().find(|key| key.arrival != 0 && !custody.copies.contains_key(key));
        ensure!(ghost.is_none(), "store", "{ghost:?} is gone, but still stored");
        Ok(())
    }

    /// Cuts the power here: a new run from the records alone holds exactly those records.
    pub fn rebuild(&self, simulation: &Simulation) -> Verdict {
        let records: Vec<_> =
            self.0.iter().map(|(key, stored)| Record { key: key.clone(), stored: stored.clone() }).collect();
        ensure!(
            records == simulation.engine().records(),
            "store",
            "the writes give {records:?}, the engine {:?}",
            simulation.engine().records()
        );
        let deployed = simulation.deployed_model().map(|model| Model::clone(model));
        let (resumed, strays) = Simulation::resume(
            simulation.scenario().clone(),
            deployed,
            &simulation.progress(),
            records.clone(),
            Interest::default(),
        );
        ensure!(
            strays.is_empty() && resumed.engine().records() == records,
            "store",
            "{records:?} came back as {:?}",
            resumed.engine().records()
        );
        Ok(())
    }
}
