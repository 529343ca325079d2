//! What `run --explain` adds to a report: each message's journey, and the answers for how things stand at the end.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;
use serde::Serialize;

use super::waiting::WaitReasons;
use super::{Explainer, Reason, Recent};
use crate::domain::Kind;
use crate::engine::Interest;
use crate::explain::journey::Journey;
use crate::jms::MessageId;
use crate::rule::Rule;
use crate::scenario::Scenario;
use crate::sim::Simulation;

/// It follows this many messages.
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

impl Scenario {
    /// Runs it again, through `until_ms`, with an observer. The engine is deterministic, so this is the same run.
    pub fn explain(self: Rc<Self>, until_ms: u64) -> Explanation {
        let mut run = Simulation::new(self, Interest { events: true, decisions: true, ..Interest::default() });
        let (mut journeys, mut recent) = (BTreeMap::<MessageId, Journey>::new(), Recent::default());
        let mut done = false;
        while !done {
            // One step at a time, so that each hop is told with the settings of its moment.
            done = run.advance(until_ms, 1) || !run.can_run();
            for event in run.take_events() {
                recent.hear(&event);
                if let Some(id) = event.kind.subject().filter(|id| id.0 <= MAX_JOURNEYS) {
                    journeys.entry(id).or_insert_with(Journey::without_verdicts).hear(&run, &event);
                }
            }
        }

        let (engine, mut explainer) = (run.engine(), Explainer::new(&run, &recent));
        let (mut explanation, mut waiting) = (Explanation::default(), BTreeMap::<_, WaitReasons>::new());
        for (id, member) in engine.topology().members.iter() {
            if engine.member_statistics(id).received_in_run == 0 {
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
