//! What happens in a witness, moment by moment: what the page says while it plays, and how it paces that.

use std::mem::discriminant;
use std::rc::Rc;

use jms_sandbox_core::domain::Severity;
use jms_sandbox_core::engine::{EventKind, Fate, Interest};
use jms_sandbox_core::scenario::{CommandKind, Scenario};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sort::OrderBy;

use crate::log::wording::line;

/// The witness is shown from this long before its first fault.
const LEAD_IN_MS: u64 = 2000;
/// Beside the script's steps, this many lines are told before the first step, and as many after each.
const MOST_LINES: usize = 6;
/// A shrunk witness needs a small part of these.
const MOST_STEPS: u64 = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BeatKind {
    Ordinary,
    Trouble,
    Recovery,
    Fault,
}

/// All that is told of one millisecond.
#[derive(Debug, PartialEq)]
pub struct Beat {
    pub at_ms: u64,
    pub kind: BeatKind,
    pub lines: Vec<Line>,
}

#[derive(Debug, PartialEq)]
pub struct Line {
    /// The server, member or client that it is about. Empty for a step of the script.
    pub source: String,
    pub text: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Story {
    pub beats: Vec<Beat>,
    pub start_ms: u64,
    pub end_ms: u64,
}

impl Story {
    /// Runs the witness. Between two steps of its script, each thing that happens is told the first time.
    pub fn of(witness: &Scenario) -> Self {
        let interest = Interest { log: true, events: true, ..Interest::default() };
        let mut run = Simulation::new(Rc::new(witness.clone()), interest);
        let last_step_ms = witness.script.iter().map(|step| step.at_ms).max().unwrap_or_default();
        let end_ms = witness.until_ms.unwrap_or(last_step_ms);
        run.advance(end_ms, MOST_STEPS);

        let mut story = Self { end_ms, ..Self::default() };
        let mut steps: Vec<_> = witness.script.iter().filter(|step| step.at_ms <= end_ms).collect();
        steps.order_by_key(|step| step.at_ms);
        let (mut steps, mut told) = (steps.into_iter().peekable(), Vec::new());
        for event in run.take_events().into_iter().map(Some).chain([None]) {
            while let Some(step) = steps.next_if(|step| event.as_ref().is_none_or(|event| step.at_ms <= event.at_ms)) {
                let kind = match step.command.verb().kind() {
                    CommandKind::Fault => BeatKind::Fault,
                    CommandKind::Repair => BeatKind::Recovery,
                    CommandKind::Edit | CommandKind::Action => BeatKind::Ordinary,
                };
                story.tell(step.at_ms, kind, Line { source: String::new(), text: step.command.summary() });
                told.clear();
            }
            let Some((event, said)) = event.and_then(|event| line(&run, &event.kind).map(|said| (event, said))) else {
                continue;
            };
            let is_loss = matches!(event.kind, EventKind::Removed { fate: Fate::Lost(_), .. });
            let is_trouble = is_loss || said.severity >= Some(Severity::Warning);
            // A server says several things as it comes and goes. Of a client's retries, one is enough.
            let subject = (discriminant(&event.kind), is_loss, said.severity.map(|_| said.text.clone()));
            // However much else went on, the harm is told.
            let has_room = told.len() < MOST_LINES || is_loss || matches!(event.kind, EventKind::SendFailed { .. });
            if has_room && told.len() < 2 * MOST_LINES && !told.contains(&subject) {
                told.push(subject);
                let kind = if is_trouble { BeatKind::Trouble } else { BeatKind::Ordinary };
                story.tell(event.at_ms, kind, Line { source: said.source, text: said.text });
            }
        }
        let fault = story.beats.iter().find(|beat| beat.kind == BeatKind::Fault);
        story.start_ms = fault.map_or(0, |beat| beat.at_ms.saturating_sub(LEAD_IN_MS));
        story
    }

    fn tell(&mut self, at_ms: u64, kind: BeatKind, line: Line) {
        match self.beats.last_mut().filter(|beat| beat.at_ms == at_ms) {
            // A client logs the exception of a send that has just been told.
            Some(beat)
                if beat.lines.iter().any(|told| told.source == line.source && told.text.contains(&line.text)) => {}
            Some(beat) => {
                beat.kind = beat.kind.max(kind);
                beat.lines.push(line);
            }
            None => self.beats.push(Beat { at_ms, kind, lines: vec![line] }),
        }
    }

    /// For `Player::pace_by`.
    pub fn moments(&self) -> Vec<u64> {
        let mut moments: Vec<_> =
            self.beats.iter().map(|beat| beat.at_ms).chain([self.start_ms, self.end_ms]).collect();
        moments.order_by_key(|&at_ms| at_ms);
        moments.dedup();
        moments
    }

    /// The index of the last beat that has happened.
    pub fn beat_at(&self, now_ms: u64) -> Option<usize> {
        self.beats.partition_point(|beat| beat.at_ms <= now_ms).checked_sub(1)
    }
}
