//! Stores a long series of equal messages, such as a seeded backlog, as one row. A row for each would take minutes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use jms_sandbox_core::engine::{Record, RecordKey, Stored};
use jms_sandbox_core::jms::{Message, MessageId};

/// Fewer messages get a row each. What is left of a series stays one.
const SHORTEST: usize = 1000;
/// A backup may come from anywhere, and a workspace's series together hold no more than a run can.
pub const MOST_IN_SERIES: u64 = 6_000_000;

/// Messages that differ only in their ids and their arrival numbers, which both count up. A stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub first: Message,
    pub count: u64,
}

/// What a row of the records holds. A series lies under the key of its first message.
#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Row<'a> {
    One(&'a Stored),
    Many(Series),
}

impl Series {
    fn message(&self, place: u64) -> Message {
        Message { id: MessageId(self.first.id.0.saturating_add(place)), ..self.first.clone() }
    }

    pub fn records(&self, key: &RecordKey) -> impl Iterator<Item = Record> {
        (0..self.count).map(move |place| Record {
            key: RecordKey { arrival: key.arrival.saturating_add(place), ..key.clone() },
            stored: Stored::Message { message: self.message(place), prepared: None },
        })
    }
}

/// A record that is written, or with None removed, and whether the store lacks its key so far.
pub type Change<'a> = (&'a RecordKey, Option<&'a Stored>, bool);

/// The series that one workspace has in the store.
#[derive(Default)]
pub struct SeriesRows(BTreeMap<RecordKey, Series>);

fn new_message<'a>(&(_, stored, is_new): &Change<'a>) -> Option<&'a Message> {
    let Some(Stored::Message { message, prepared: None }) = stored.filter(|_| is_new) else { return None };
    Some(message)
}

fn is_followed_by(one: &Change, next: &Change) -> bool {
    let Some((first, second)) = new_message(one).zip(new_message(next)) else { return false };
    (one.0.arrival + 1, &one.0.backlog_key) == (next.0.arrival, &next.0.backlog_key)
        && *second == Message { id: MessageId(first.id.0 + 1), ..first.clone() }
}

impl SeriesRows {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The rows to write, or with None to delete, in this order. The changes are in the order of their keys.
    pub fn rows<'a>(&mut self, changes: &[Change<'a>]) -> Vec<(RecordKey, Option<Row<'a>>)> {
        // The series that have yet to be written.
        let (mut rows, mut unwritten) = (Vec::new(), BTreeSet::new());
        for alike in changes.chunk_by(is_followed_by) {
            if let Some(first) = new_message(&alike[0]).filter(|_| alike.len() >= SHORTEST) {
                self.put(
                    alike[0].0.clone(),
                    Series { first: first.clone(), count: alike.len() as u64 },
                    &mut unwritten,
                );
                continue;
            }
            for &(key, stored, _) in alike {
                let has_row = self.take_out(key, &mut unwritten, &mut rows).is_none();
                if has_row || stored.is_some() {
                    rows.push((key.clone(), stored.map(Row::One)));
                }
            }
        }
        rows.extend(unwritten.into_iter().map(|key| {
            let row = Row::Many(self.0[&key].clone());
            (key, Some(row))
        }));
        rows
    }

    fn put(&mut self, key: RecordKey, series: Series, unwritten: &mut BTreeSet<RecordKey>) {
        if series.count > 0 {
            unwritten.insert(key.clone());
            self.0.insert(key, series);
        }
    }

    /// Splits the series that has this key. None if there is none.
    fn take_out(
        &mut self,
        key: &RecordKey,
        unwritten: &mut BTreeSet<RecordKey>,
        rows: &mut Vec<(RecordKey, Option<Row>)>,
    ) -> Option<()> {
        let (start, series) = self.0.range(..=key).next_back()?;
        let place = key
            .arrival
            .checked_sub(start.arrival)
            .filter(|&place| place < series.count && start.backlog_key == key.backlog_key)?;
        let (start, series) = self.0.remove_entry(&start.clone())?;
        if !unwritten.remove(&start) {
            rows.push((start.clone(), None));
        }
        let after = Series { first: series.message(place + 1), count: series.count - place - 1 };
        self.put(RecordKey { arrival: key.arrival + 1, ..key.clone() }, after, unwritten);
        self.put(start, Series { count: place, ..series }, unwritten);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use jms_sandbox_core::engine::Batch;
    use jms_sandbox_core::scenario::Scenario;
    use jms_sandbox_core::sim::Simulation;

    use super::*;
    use crate::player::INTEREST;

    #[test]
    fn mon_06_a_backlog_is_a_few_rows_that_always_give_back_what_the_stores_hold() {
        let text = "
domain:
  servers: [{name: ms1}]
  jmsServers: [{name: jms1, target: ms1}]
  modules: [{name: m, targets: [ms1], distributedQueues: [{name: q, jndiName: q}, {name: r, jndiName: r}]}]
clients:
  producers: [{name: p, destination: q, everyMs: 40}]
  consumers: [{name: c, destination: q, workMs: 7, failRate: 0.2, acknowledgeMode: Transacted}]
script:
  - {atMs: 0, do: backlog, destination: jms1@q, count: 1500}
  - {atMs: 0, do: backlog, destination: jms1@r, count: 1500}
  - {atMs: 100, do: deleteMessages, destination: q, arrival: 700}
  - {atMs: 200, do: rename, kind: distributedQueue, name: q, to: s}
  - {atMs: 300, do: deleteMessages, destination: r}";
        let mut run = Simulation::new(Rc::new(Scenario::parse(text).unwrap()), INTEREST);
        let (mut series, mut store) = (SeriesRows::default(), BTreeMap::new());
        for until_ms in (0..400).step_by(50) {
            run.advance(until_ms, u64::MAX);
            let mut batch = Batch::default();
            batch.extend(run.take_writes());
            let changes: Vec<_> = batch.changes().map(|(key, stored)| (key, stored, batch.adds(key))).collect();
            for (key, row) in series.rows(&changes) {
                match row {
                    Some(row) => store.insert(key, serde_json::to_string(&row).unwrap()),
                    None => store.remove(&key),
                };
            }
            let read = store.iter().flat_map(|(key, text)| match serde_json::from_str(text) {
                Ok(stored) => vec![Record { key: key.clone(), stored }],
                Err(_) => serde_json::from_str::<Series>(text).unwrap().records(key).collect(),
            });
            assert!(read.collect::<Vec<_>>() == run.engine().records(), "at {until_ms} ms");
            assert!(until_ms >= 200 || store.len() < 20, "{} rows at {until_ms} ms", store.len());
        }
    }
}
