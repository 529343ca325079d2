//! The log: the latest lines of the servers and clients, and each message's moves.

pub(crate) mod wording;

use std::collections::VecDeque;

use jms_sandbox_core::domain::Severity;
use jms_sandbox_core::engine::Event;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::history::Moment;
use jms_sandbox_core::sort::OrderBy;

use wording::LogChannel;
pub use wording::LogbookLine;

/// For each channel, so that a flood of messages does not push the log's own lines out.
const MOST_KEPT: usize = 500;
const MOST_SHOWN: usize = 150;

#[derive(Default)]
pub struct Logbook {
    /// By `LogChannel`, oldest first.
    channels: [VecDeque<LogbookEntry>; 2],
    count: u64,
}

pub struct LogbookEntry {
    pub number: u64,
    pub event: Event,
    /// Equal events in a row are kept as one.
    pub times: u64,
    /// Of the frame that brought it.
    heard: Moment,
}

impl LogbookEntry {
    fn precedes(&self, moment: Moment) -> bool {
        self.event.at_ms < moment.at_ms || self.heard <= moment
    }
}

impl Logbook {
    pub fn add(&mut self, event: &Event, heard: Moment) {
        let Some(channel) = wording::channel(&event.kind) else { return };
        let entries = &mut self.channels[channel as usize];
        let repeated = entries.back().is_some_and(|last| channel == LogChannel::Log && last.event.kind == event.kind);
        let before = if repeated { entries.pop_back().map_or(0, |last| last.times) } else { 0 };
        if entries.len() == MOST_KEPT {
            entries.pop_front();
        }
        self.count += 1;
        entries.push_back(LogbookEntry { number: self.count, event: event.clone(), heard, times: before + 1 });
    }

    /// For a fork.
    pub fn discard_after(&mut self, moment: Moment) {
        self.channels.iter_mut().for_each(|entries| entries.retain(|entry| entry.precedes(moment)));
    }

    pub fn entries(&self, until: Moment, with_messages: bool) -> impl Iterator<Item = &LogbookEntry> {
        let channels = self.channels.iter().take(if with_messages { 2 } else { 1 });
        channels.flatten().filter(move |entry| entry.precedes(until))
    }

    /// The latest lines that hold every word of the filter, oldest first.
    pub fn lines(&self, shown: &Simulation, with_messages: bool, filter: &str) -> Vec<(&LogbookEntry, LogbookLine)> {
        let mut entries: Vec<_> = self.entries(shown.moment(), with_messages).collect();
        entries.order_by_key(|entry| std::cmp::Reverse(entry.number));
        let filter = filter.to_lowercase();
        let lines = entries.into_iter().filter_map(|entry| Some((entry, wording::line(shown, &entry.event.kind)?)));
        let mut lines: Vec<_> = lines.filter(|(_, line)| line.matches(&filter)).take(MOST_SHOWN).collect();
        lines.reverse();
        lines
    }
}

impl LogbookLine {
    pub fn severity_word(&self) -> &'static str {
        match self.severity {
            None => "",
            Some(Severity::Info) => "Info",
            Some(Severity::Warning) => "Warning",
            Some(Severity::Error) => "Error",
        }
    }

    fn matches(&self, lowercase: &str) -> bool {
        let Self { source, code, text, .. } = self;
        let all = || format!("{} {source} {} {text}", self.severity_word(), code.unwrap_or_default()).to_lowercase();
        lowercase.split_whitespace().all(|word| all().contains(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{MIXED, SHOP, run};

    fn play(run: &mut Simulation, logbook: &mut Logbook, until_ms: u64) {
        run.advance(until_ms, u64::MAX);
        run.take_events().iter().for_each(|event| logbook.add(event, run.moment()));
    }

    fn texts(logbook: &Logbook, shown: &Simulation, filter: &str) -> Vec<String> {
        logbook.lines(shown, true, filter).into_iter().map(|(_, line)| line.text).collect()
    }

    #[test]
    fn a_filter_takes_its_words_in_any_order_and_letter_case() {
        let (mut run, mut logbook) = (run(MIXED), Logbook::default());
        play(&mut run, &mut logbook, 30);
        let expected = ["Sent ID:2 (non-persistent) to orders.", "Sent ID:4 (non-persistent) to orders."];
        assert_eq!(texts(&logbook, &run, "SENT fleeting"), expected);
        assert!(logbook.lines(&run, false, "sent").is_empty());
    }

    #[test]
    fn the_log_stays_bounded_and_a_flood_of_messages_leaves_its_own_lines() {
        let flood =
            "clients: {producers: [{name: shop, destination: jms/orders, everyMs: 1, startMs: 20, count: 2000}]}
script: [{atMs: 1, do: add, kind: server, name: ms2}, {atMs: 10, do: crash, server: ms2}]";
        let (mut run, mut logbook) = (run(flood), Logbook::default());
        play(&mut run, &mut logbook, 5000);
        let (own, lines) = (logbook.entries(run.moment(), false).count(), texts(&logbook, &run, "sent"));
        assert_eq!((lines.len(), &*lines[149]), (150, "Sent ID:2000 (persistent) to orders."));
        assert!(own > 0 && logbook.entries(run.moment(), true).count() == own + MOST_KEPT);
    }

    #[test]
    fn the_past_hides_later_lines_and_a_fork_discards_them() {
        let (mut run, mut logbook) = (run(SHOP), Logbook::default());
        play(&mut run, &mut logbook, 2500);
        let past = run.clone();
        play(&mut run, &mut logbook, 10_000);
        assert_eq!([&past, &run].map(|shown| texts(&logbook, shown, "sent").len()), [3, 11]);
        logbook.discard_after(past.moment());
        assert_eq!(texts(&logbook, &run, "sent").len(), 3);
    }
}
