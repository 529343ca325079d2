//! What `run --explain` adds to a report: each message's journey, and the answers for how things stand at the end.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;
use serde::Serialize;

use super::explainer::held_up;
use super::waiting::WaitReasons;
use super::{Explainer, Reason, Recent};
use crate::domain::Kind;
use crate::engine::{EventKind, Interest};
use crate::explain::journey::Journey;
use crate::jms::MessageId;
use crate::rule::Rule;
use crate::scenario::Scenario;
use crate::sim::Simulation;

/// It follows this many messages. Of a seeded backlog it follows only the first, which is not counted.
pub const MAX_JOURNEYS: u64 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// Set for a hop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_ms: Option<u64>,
    pub text: String,
    pub rule: Rule,
    /// By attribute name.
    pub settings: Vec<&'static str>,
}

/// Each part is keyed by message id or by name, as in the report.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub journeys: IndexMap<String, Vec<Line>>,
    /// Why messages wait on a member.
    pub backlogs: IndexMap<String, Vec<Line>>,
    pub unused_destinations: IndexMap<String, Vec<Line>>,
    pub idle_consumers: IndexMap<String, Vec<Line>>,
    pub waiting_messages: IndexMap<String, Vec<Line>>,
}

fn lines(at_ms: Option<u64>, reasons: impl IntoIterator<Item = Reason>) -> impl Iterator<Item = Line> {
    reasons.into_iter().map(move |Reason { text, rule, settings }| Line {
        at_ms,
        text,
        rule,
        settings: settings.iter().map(|setting| setting.attribute.name).collect(),
    })
}

/// The backlogs so far. By its first id: each one's length, and the number of seeded messages through its end.
#[derive(Default)]
struct SeededIds(BTreeMap<u64, (u64, u64)>);

impl SeededIds {
    fn hear(&mut self, event: &EventKind) {
        if let EventKind::Seeded { first, count: count @ 1.., .. } = *event {
            let before = self.0.last_key_value().map_or(0, |(_, &(_, in_all))| in_all);
            self.0.insert(first.0, (count, before + count));
        }
    }

    fn follows(&self, MessageId(id): MessageId) -> bool {
        match self.0.range(..=id).next_back() {
            Some((&first, &(count, _))) if id < first + count => id == first,
            Some((_, &(_, in_all))) => id - in_all <= MAX_JOURNEYS,
            None => id <= MAX_JOURNEYS,
        }
    }
}

impl Scenario {
    /// Runs it again, through `until_ms`, with an observer. The engine is deterministic, so this is the same run.
    pub fn explain(self: Rc<Self>, until_ms: u64) -> Explanation {
        let mut run = Simulation::new(self, Interest { events: true, decisions: true, ..Interest::default() });
        let (mut journeys, mut recent) = (BTreeMap::<MessageId, Journey>::new(), Recent::default());
        let (mut seeded, mut done) = (SeededIds::default(), false);
        while !done {
            // One step at a time, so that each hop is told with the settings of its moment.
            done = run.advance(until_ms, 1) || !run.can_run();
            for event in run.take_events() {
                recent.hear(&event);
                seeded.hear(&event.kind);
                if let Some(id) = event.kind.subject().filter(|&id| seeded.follows(id)) {
                    journeys.entry(id).or_insert_with(Journey::without_verdicts).hear(&run, &event);
                }
            }
        }

        let (engine, mut explainer) = (run.engine(), Explainer::new(&run, &recent));
        let (mut explanation, mut waiting) = (Explanation::default(), BTreeMap::<_, WaitReasons>::new());
        for (id, member) in engine.topology().members.iter() {
            if let reasons @ [_, ..] = &held_up(&run, id)[..] {
                explanation.backlogs.insert(member.name.to_string(), lines(None, reasons.to_vec()).collect());
            }
            if engine.member_statistics(id).received_in_run + engine.member_statistics(id).high_in_run == 0 {
                let reasons = explainer.why_unused(id).reasons;
                explanation.unused_destinations.insert(member.name.to_string(), lines(None, reasons).collect());
            }
            for view in engine.messages(id) {
                let Some(journey) = journeys.get(&view.message.id) else { continue };
                waiting.entry(view.message.id).or_default().add_copy(&run, id, &view, journey.sources);
            }
        }
        for client in run.clients().iter().filter(|client| client.kind != Kind::Producer) {
            let answer = explainer.why_idle(client);
            if answer.is_hindered {
                explanation.idle_consumers.insert(client.name.to_string(), lines(None, answer.reasons).collect());
            }
        }
        explanation.waiting_messages =
            waiting.into_iter().map(|(id, told)| (id.to_string(), lines(None, told.finish()).collect())).collect();
        for (id, journey) in journeys {
            let hops = journey
                .hops
                .into_iter()
                .flat_map(|hop| lines(Some(hop.at_ms), std::iter::once(hop.reason).chain(hop.filters)));
            explanation.journeys.insert(id.to_string(), hops.collect());
        }
        explanation
    }
}
