//! Answers to "why?": a member that gets nothing, an idle consumer, a waiting message.
//!
//! The facts come from the engine, as recorded decisions and as hindrances. Here they get their words, and the
//! settings behind them. The page and `run --explain` both show these.

use crate::plural::{grouped, plural, seconds};
mod application;
mod bridge;
mod decision;
mod explainer;
mod explanation;
mod hindrance;
pub mod journey;
mod load;
mod outage;
mod recent;
mod setting;
mod sharing;
mod spring;
mod waiting;

pub use explainer::Explainer;
pub use explanation::{Explanation, Line, MAX_JOURNEYS};
pub use load::why_behind;
pub use outage::{why_server, why_stopped, why_stores};
pub use recent::{Recent, RecentList};
use setting::{LayeredAttribute, SettingSource};
pub use setting::{Setting, SettingSources};
pub use waiting::why_waiting;

use crate::rule::Rule;

/// One sentence, with the rule and the settings that made it so.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub text: String,
    pub rule: Rule,
    pub settings: Vec<Setting>,
}

impl Reason {
    fn new(text: impl Into<String>, rule: Rule) -> Self {
        Self { text: text.into(), rule, settings: Vec::new() }
    }

    fn by(mut self, setting: impl Into<Option<Setting>>) -> Self {
        self.settings.extend(setting.into());
        self
    }
}

/// A question that fits how things stand, and its answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub question: &'static str,
    pub reasons: Vec<Reason>,
    /// Whether something is being passed over or held up.
    pub is_hindered: bool,
}

/// An answer has no more reasons than this, however many clients and members there are.
const MOST_REASONS: usize = 8;

impl Answer {
    fn new(question: &'static str, is_hindered: bool, all: impl IntoIterator<Item = Reason>) -> Self {
        let mut reasons = Vec::new();
        for reason in all {
            if reasons.len() == MOST_REASONS {
                reasons.push(Reason::new("There are more reasons like these.", Rule::None));
                break;
            }
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        Self { question, reasons, is_hindered }
    }
}

fn messages(count: u64) -> String {
    format!("{} {}", grouped(count), plural(count, "message"))
}
