//! Reads message life-cycle logs (LIFE-8). Ids only tie records together here: nothing but names and times goes on.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::seen::{LoggedConsumers, Seen, usable};
use crate::sort::OrderBy;
use crate::weblogic::FileLocation;
use crate::weblogic::message_log::LifeCycleEvent;

/// The fields of a record that are read, by their place (LIFE-3). The content comes after them all.
const TIME: usize = 3;
const MESSAGE: usize = 5;
const DESTINATION: usize = 7;
const EVENT: usize = 8;
const CONSUMER: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Record {
    at_ms: u64,
    event: LifeCycleEvent,
    /// These two are places in `Logs::ids`.
    message: usize,
    consumer: Option<usize>,
}

/// A client id, and a name.
type SubscriptionKey = (Option<String>, String);

/// Of all files, since a log goes on from one to the next.
#[derive(Default)]
pub(super) struct Logs {
    by_destination: IndexMap<String, Vec<Record>>,
    ids: IndexSet<String>,
}

/// The first fields of a line, which may have a file's name or a line number in front (LIFE-4).
fn fields(line: &str) -> Vec<&str> {
    let (mut fields, mut depth, mut start) = (Vec::new(), 0_usize, 0);
    for (at, byte) in line.bytes().enumerate() {
        match (byte, depth) {
            _ if fields.len() > CONSUMER => break,
            (b'<', 0) => (depth, start) = (1, at + 1),
            (b'<', _) => depth += 1,
            (b'>', 1) => {
                depth = 0;
                fields.push(&line[start..at]);
            }
            (b'>', 2..) => depth -= 1,
            _ => {}
        }
    }
    fields
}

/// From `DS:clientId.subscription[…]` (LIFE-5).
fn subscription_of(consumer: &str) -> Option<SubscriptionKey> {
    let (client_id, name) = consumer.strip_prefix("DS:")?.split('[').next()?.rsplit_once('.')?;
    Some((usable(client_id).map(str::to_owned), usable(name)?.to_owned()))
}

impl Logs {
    /// Gives the number of records, and of the lines that it cannot read.
    pub fn read(&mut self, text: &str, seen: &mut Seen, location: &FileLocation) -> (u64, u64) {
        let (mut records, mut skipped, mut is_in_record) = (0, 0, false);
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let is_read = self.record(&fields(line), seen, location).is_some();
            // The content may have line ends.
            let goes_on = is_in_record && !line.starts_with("####");
            records += u64::from(is_read);
            skipped += u64::from(!is_read && !goes_on);
            is_in_record = (is_read || goes_on) && !line.ends_with('>');
        }
        (records, skipped)
    }

    fn record(&mut self, fields: &[&str], seen: &mut Seen, location: &FileLocation) -> Option<()> {
        let (event, at_ms) = (fields.get(EVENT)?.trim().parse().ok()?, fields[TIME].trim().parse().ok()?);
        let name = usable(fields[DESTINATION])?;
        if !self.by_destination.contains_key(name) {
            let service = host_in(&location.file).map(|(server, service, is_agent)| {
                seen.note_service(service, server, is_agent);
                service.to_owned()
            });
            let destination = seen.destination(name, location);
            destination.service = destination.service.take().or(service);
        }
        let mut number = |id: &str| self.ids.get_index_of(id).unwrap_or_else(|| self.ids.insert_full(id.to_owned()).0);
        let (message, consumer) = (
            number(fields[MESSAGE]),
            fields.get(CONSUMER).filter(|id| id.contains("MC:") || **id == "CC").map(|id| number(id)),
        );
        self.by_destination.entry(name.to_owned()).or_default().push(Record { at_ms, event, message, consumer });
        Some(())
    }

    /// Adds what they show to the destinations. Gives the time from the first record to the last.
    pub fn sum_up(self, seen: &mut Seen) -> u64 {
        let all = || self.by_destination.values().flatten();
        let (start_ms, end_ms) =
            (all().map(|it| it.at_ms).min().unwrap_or(0), all().map(|it| it.at_ms).max().unwrap_or(0));
        // A log that was cut down to its Produced records says nothing of consumers.
        let shows_consumers = all().any(|record| record.consumer.is_some());
        for (name, mut records) in self.by_destination {
            // The same records may come in two files.
            records.order_by(Ord::cmp);
            records.dedup();
            let destination = &mut seen.destinations[&name];
            let sends =
                records.iter().filter(|it| matches!(it.event, LifeCycleEvent::Produced | LifeCycleEvent::Stored));
            destination.sends_ms = Some(sends.clone().map(|record| record.at_ms - start_ms).collect());
            let sent_ms: BTreeMap<_, _> = sends.map(|record| (record.message, record.at_ms)).collect();

            let mut holders = IndexMap::<_, Vec<_>>::from([(None, Vec::new())]);
            for (record, consumer) in records.iter().filter_map(|record| Some((record, record.consumer?))) {
                holders.entry(subscription_of(&self.ids[consumer])).or_default().push((record, consumer));
            }
            let mut consumed =
                records.iter().filter(|record| record.event == LifeCycleEvent::Consumed && record.consumer.is_some());
            let mut once = IndexSet::new();
            destination.is_topic |= holders.len() > 1 || consumed.any(|record| !once.insert(record.message));
            let mut in_all = LoggedConsumers { count: 0, work_ms: None };
            for (subscription, records) in holders {
                let logged = consumers(&records, &sent_ms);
                in_all =
                    LoggedConsumers { count: in_all.count + logged.count, work_ms: in_all.work_ms.or(logged.work_ms) };
                if let Some(key) = subscription {
                    destination.subscriptions.entry(key).or_default().counters.logged = Some(logged);
                }
            }
            destination.counters.logged = shows_consumers.then_some(in_all);
        }
        end_ms - start_ms
    }
}

/// The server and the JMS server or SAF agent that a log's path names (LIFE-1).
fn host_in(path: &str) -> Option<(Option<&str>, &str, bool)> {
    let mut folders = path.rsplit('/').skip(1);
    let (service, kind) = (usable(folders.next()?)?, folders.next()?.to_ascii_lowercase());
    let server = folders.next().filter(|&logs| logs == "logs").and_then(|_| usable(folders.next()?));
    let is_agent = kind == "safagents";
    (is_agent || kind == "jmsservers").then_some((server, service, is_agent))
}

/// A message's work begins when it has come and its consumer has ended the one before.
fn consumers(records: &[(&Record, usize)], sent_ms: &BTreeMap<usize, u64>) -> LoggedConsumers {
    // Each one's first record, and its latest.
    let (mut lives, mut works_ms) = (BTreeMap::<usize, (u64, Record)>::new(), Vec::new());
    for &(&record, consumer) in records {
        let known = lives.get(&consumer).copied();
        let began_ms = sent_ms.get(&record.message).copied().max(known.map(|(_, latest)| latest.at_ms));
        if record.event == LifeCycleEvent::Consumed {
            works_ms.extend(began_ms.map(|began_ms| record.at_ms.saturating_sub(began_ms) as f64));
        }
        lives.insert(consumer, (known.map_or(record.at_ms, |(first_ms, _)| first_ms), record));
    }
    // One that is not destroyed may have died with its server, so it counts only until its last record.
    let changes = lives.values().flat_map(|&(first_ms, last)| {
        let is_idle = last.event == LifeCycleEvent::ConsumerCreate;
        let end_ms = if is_idle { u64::MAX } else { last.at_ms.max(first_ms.saturating_add(1)) };
        [(first_ms, 1_i64), (end_ms, -1)]
    });
    let mut changes: Vec<_> = changes.collect();
    changes.order_by(Ord::cmp);
    let open = changes.iter().scan(0, |open, (_, change)| {
        *open += change;
        Some(*open)
    });
    let work_ms = (!works_ms.is_empty()).then(|| works_ms.iter().sum::<f64>() / works_ms.len() as f64);
    LoggedConsumers { count: open.max().unwrap_or(0).max(0) as u64, work_ms }
}
