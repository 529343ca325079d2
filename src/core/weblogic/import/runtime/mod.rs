//! What is happening in the real domain: answers of its REST API, and its message life-cycle logs.
//!
//! They are read last, over a domain's files, over a scenario, or on their own.

mod answer;
mod declare;
mod fill;
mod log;
mod own_clients;
mod seen;
#[cfg(test)]
mod tests;
mod time;
mod traffic;

use std::collections::BTreeSet;
use std::rc::Rc;

use answer::AnswerReader;
use fill::{Filler, jndi_names};
use log::Logs;
use own_clients::{Probe, find, forget_replaced};
use seen::Seen;

use super::{Import, Reader};
use crate::document::ReadError;
use crate::document::text::{Decoders, Encoding};
use crate::domain::catalog::{MAX_TIME_MS, module};
use crate::domain::{MemberId, Model, Resource, ResourceKey};
use crate::plural::{counted, grouped};
use crate::scenario::ImportRecord;
use crate::scenario::command::argument::MAX_BACKLOG;
use crate::scenario::file::{MAX_RESOURCES, MAX_STEPS};
use crate::sort::OrderBy;
use crate::weblogic::input::{InputFile, has_extension};
use crate::weblogic::note::listed;
use crate::weblogic::{FileLocation, ImportNote, ImportNoteKind, InputError};

const CLIENT_PREFIX: &str = "observed-";
/// Of servers, JMS servers, destinations and durable subscriptions together.
const MAX_NAMES: usize = 10_000;
/// A curve's last span may end ten times as late as its last send.
const MAX_LOG_MS: u64 = MAX_TIME_MS as u64 / 20;
/// A scenario without an end gets one, this long after its logs end.
const RUN_MS: u64 = 60_000;

/// What answers and logs have told an import.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    /// No other file was read.
    pub is_alone: bool,
    /// How many of their physical destinations the domain has.
    pub matched: usize,
    /// The destinations whose real consumers are known, if only that they have none. They get no sample consumer.
    pub(in crate::weblogic) consumers: BTreeSet<ResourceKey>,
    /// Those whose real messages are known. They get no sample producer.
    pub(in crate::weblogic) traffic: BTreeSet<ResourceKey>,
}

#[derive(Default)]
pub(super) struct RuntimeFiles {
    seen: Seen,
    logs: Logs,
    notes: Vec<ImportNote>,
}

pub(in crate::weblogic) fn is_log_name(name: &str) -> bool {
    name.to_ascii_lowercase().contains("jms.messages")
}

impl RuntimeFiles {
    /// Whether it is an answer or a log.
    pub fn take(&mut self, file: &InputFile, decoders: &'static dyn Decoders) -> Result<bool, ReadError> {
        if has_extension(&file.path, &["xml", "yaml", "yml", "properties", "py", "jar", "war", "ear"]) {
            return Ok(false);
        }
        // A log has its messages' text, in any encoding.
        let (encoding, mark) = Encoding::of_xml(&file.bytes, decoders).or_marked(&file.bytes);
        let (text, location) = (encoding.decode(&file.bytes[mark.len()..]).0, FileLocation::file(&file.path));
        let (records, skipped) = self.logs.read(&text, &mut self.seen, &location);
        let mut note = |kind, text| self.notes.push(ImportNote { kind, location: Some(location.clone()), text });
        if records > 0 {
            note(ImportNoteKind::Read, format!("A message life-cycle log, with {}.", counted(records, "record")));
            if skipped > 0 {
                note(ImportNoteKind::Problem, format!("Lines that are no records, and are skipped: {skipped}."));
            }
            return Ok(true);
        }
        match AnswerReader::read(&text, &mut self.seen, &location) {
            Ok(AnswerReader { answers: 0, .. }) => Ok(false),
            Ok(AnswerReader { answers, failures, .. }) => {
                note(ImportNoteKind::Read, format!("Runtime beans, in {}.", counted(answers, "REST answer")));
                for status in failures {
                    let text = format!("A request failed with HTTP status {status}, so its figures are missing.");
                    note(ImportNoteKind::Problem, text);
                }
                Ok(true)
            }
            // Code that asks for these figures has their names too.
            Err(error)
                if text.trim_start().starts_with(['{', '['])
                    || text.contains("HTTP/")
                    || has_extension(&file.path, &["json"]) =>
            {
                Err(error)
            }
            Err(_) => Ok(false),
        }
    }

    fn first_file(&self) -> Option<Rc<str>> {
        Some(self.notes.first()?.location.as_ref()?.file.clone())
    }

    /// What they are read over when there is nothing else. None if there are none.
    pub fn empty_domain(&self, unread: &[InputError]) -> Option<Result<Import, InputError>> {
        let import = Reader::default().finish(&self.first_file()?);
        Some(import.map(|mut import| {
            let note = |InputError { location, cause }: &InputError| ImportNote {
                kind: ImportNoteKind::Problem,
                location: Some(location.clone()),
                text: format!("This file is not read: {cause}."),
            };
            (import.notes, import.gaps) = (unread.iter().map(note).collect(), Vec::new());
            import.observed.is_alone = true;
            import
        }))
    }

    pub fn apply(self, mut import: Import) -> Result<Import, InputError> {
        let Some(file) = self.first_file() else { return Ok(import) };
        let (Self { mut seen, logs, notes }, refusal) = (self, |cause| Err(InputError::new(&file, cause)));
        let log_ms = logs.sum_up(&mut seen);
        let subscriptions: usize = seen.destinations.values().map(|it| it.subscriptions.len()).sum();
        if seen.servers.len() + seen.services.len() + seen.destinations.len() + subscriptions > MAX_NAMES {
            let most = grouped(MAX_NAMES as u64);
            return refusal(format!(
                "the answers and logs name more servers, destinations and subscriptions than the limit of {most}"
            ));
        } else if log_ms > MAX_LOG_MS {
            return refusal(format!("the logs cover more than the limit of {} days", MAX_LOG_MS / 86_400_000));
        }
        import.notes.extend(notes);
        let before = import.scenario.model.clone();
        if import.is_partial {
            declare::adopt_module_names(&before, &mut seen);
            let completed = import.completed().topology().clone();
            declare::declare(&mut import.scenario.model, &completed, &seen);
        }
        import.prepare_for(&seen);
        import.note_stand_ins(&before);
        match Probe::of(import.completed().model().clone(), &seen) {
            Some(probe) => import.fill_in(&probe, &seen, log_ms),
            None => import.observe(
                ImportNoteKind::Problem,
                "The domain cannot run, so no backlog, consumer or rate is filled in.",
            ),
        }
        import.notes.order_by_key(|note| note.kind);
        if import.scenario.model.len() > MAX_RESOURCES || import.scenario.script.len() > MAX_STEPS {
            return refusal(format!(
                "with it the scenario is past the limit of {MAX_RESOURCES} resources or {MAX_STEPS} steps"
            ));
        }
        Ok(import)
    }
}

impl Import {
    fn observe(&mut self, kind: ImportNoteKind, text: impl Into<String>) {
        self.notes.push(ImportNote { kind, location: None, text: text.into() });
    }

    /// Makes room for the observed clients, and gives them names to look up.
    fn prepare_for(&mut self, seen: &Seen) {
        let topology = self.completed().topology().clone();
        forget_replaced(&mut self.scenario, &topology, seen);
        let named = jndi_names(&topology);
        for id in find(seen, &topology).0.into_keys().filter(|id| !named.contains_key(id)) {
            let key = &topology.members[id].resource;
            let values = self.scenario.model.attributes_mut(key).filter(|_| topology.members[id].imported.is_none());
            if let Some(values) = values.filter(|values| values.text(&module::JNDI_NAME).is_none()) {
                values.set(
                    &module::JNDI_NAME,
                    format!("stand-in/{}/{}", key.module.as_deref().unwrap_or_default(), key.name),
                );
            }
        }
    }

    /// A name says nothing of a resource's settings, so what was declared for it is a stand-in, which no export has.
    fn note_stand_ins(&mut self, before: &Model) {
        let model = &self.scenario.model;
        let changed: Vec<_> =
            model.iter().filter(|it| !it.key.kind.is_client() && before.get(&it.key) != Some(it)).cloned().collect();
        let earlier = self.scenario.imported.as_deref().cloned();
        let first = || {
            let mut declared = before.clone();
            declared.retain(|key| !key.kind.is_client());
            self.is_weblogic().then(|| ImportRecord { declared, ..self.origin(Model::default()) })
        };
        if let Some(mut record) = earlier.or_else(first).filter(|_| !changed.is_empty()) {
            for resource in &changed {
                let module = resource.key.module_key().and_then(|key| model.get(&key));
                module.into_iter().chain([resource]).try_for_each(|resource| assume(&mut record, before, resource));
            }
            self.scenario.imported = Some(record.into());
        }
        let new: Vec<_> =
            changed.iter().filter(|it| before.get(&it.key).is_none()).map(|it| it.key.to_string()).collect();
        if !new.is_empty() {
            self.observe(
                ImportNoteKind::Assumed,
                format!("Known only from runtime names, so with default settings: {}.", listed(&new)),
            );
        }
    }

    fn fill_in(&mut self, probe: &Probe, seen: &Seen, log_ms: u64) {
        let (topology, engine) = (probe.topology(), probe.run.engine());
        let (mut found, mut unknown) = find(seen, topology);
        unknown
            .extend(found.keys().filter(|&&id| !engine.member_is_running(id)).map(|&id| &*topology.members[id].name));
        found.retain(|&id, _| engine.member_is_running(id));
        if let Some(first) = unknown.first() {
            let location = seen.destinations.get(*first).map(|destination| destination.location.clone());
            let text = format!("The domain runs no such destination, so these are left out: {}.", listed(&unknown));
            self.notes.push(ImportNote { kind: ImportNoteKind::Problem, location, text });
        }
        if seen.destinations.is_empty() {
            let text =
                "No answer lists a destination. Ask for the destinations of each JMS server, or search for them all.";
            self.observe(ImportNoteKind::Problem, text);
        }
        let family = |id: MemberId| {
            topology.members[id]
                .distributed
                .map_or(&topology.members[id].resource, |id| &topology.distributed[id].resource)
                .clone()
        };
        self.observed.matched = found.len();
        self.observed.traffic = found.keys().map(|&id| family(id)).collect();
        let has_consumers =
            found.iter().filter(|(_, it)| it.counters.consumers().is_some() || !it.subscriptions.is_empty());
        self.observed.consumers = has_consumers.map(|(&id, _)| family(id)).collect();
        let others = topology
            .members
            .iter()
            .filter(|&(id, _)| !found.contains_key(&id) && self.observed.traffic.contains(&family(id)));
        let others: Vec<_> = others.map(|(_, member)| &member.name).collect();
        if !others.is_empty() {
            self.observe(
                ImportNoteKind::Assumed,
                format!("Nothing is said of these members, so they start empty: {}.", listed(&others)),
            );
        }
        if found.values().any(|it| it.counters.readings.len() == 1 && it.sends_ms.is_none()) {
            self.observe(
                ImportNoteKind::Assumed,
                "One answer shows no rates, so it adds no traffic. Two with their times do.",
            );
        }
        let (notes, replaced) = Filler::fill(&mut self.scenario, probe, &found, seen);
        self.observed.traffic.extend(replaced.into_iter().map(family));
        for (kind, text) in notes {
            self.observe(kind, text);
        }
        if !found.is_empty() {
            if let Some((before, _)) = self.scenario.description.split_once(" The clients are samples") {
                self.scenario.description = format!("{before} It starts from the running domain's figures.");
            }
            // Rates go on for ever, and a real backlog may take days to drain.
            let end_ms = self.scenario.until_ms.filter(|&until_ms| until_ms > log_ms);
            self.scenario.until_ms = end_ms.or(Some(log_ms.next_multiple_of(1000) + RUN_MS));
        }
    }
}

/// Records only what differs from `before`, which may have its owner's edits. None for a resource that its owner added.
fn assume(record: &mut ImportRecord, before: &Model, Resource { key, attributes }: &Resource) -> Option<()> {
    let mut assumed = attributes.clone();
    if let Some(old) = before.get(key) {
        assumed = record.assumed.get(key).or(record.declared.get(key))?.attributes.clone();
        let changed = key.kind.attributes().filter(|it| old.attributes.get(it) != attributes.get(it));
        changed.for_each(|attribute| assumed.set(attribute, attributes.get(attribute).cloned()));
    }
    record.assumed.put(key.clone(), assumed);
    Some(())
}
