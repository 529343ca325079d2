//! What the import summary says of the figures that were filled in.

use super::{MAX_CONSUMERS, MAX_INSTANCES};
use crate::weblogic::ImportNoteKind;
use crate::weblogic::import::runtime::traffic::ASSUMED_WORK_MS;

/// In the summary's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Listing {
    Backlogs,
    Unread,
    Paused,
    Rates,
    Replayed,
    Stuck,
    Pending,
    NoRates,
    AssumedWork,
    AssumedSubscription,
    Relayed,
    Stopped,
    Coarse,
    Capped,
}

impl Listing {
    pub fn words(self, names: &str) -> (ImportNoteKind, String) {
        use ImportNoteKind::{Assumed, Problem, Read};
        match self {
            Self::Backlogs => (Read, format!("Backlogs: {names}.")),
            Self::Pending => (
                Assumed,
                format!("Pending messages start as current ones, since no answer says what holds them: {names}."),
            ),
            Self::Unread => (Read, format!("Messages, but no consumer: {names}.")),
            Self::Paused => (Read, format!("Paused: {names}.")),
            Self::Rates => (Read, format!("Messages a second, in and out: {names}.")),
            Self::Replayed => (Read, format!("Logged sends, which are replayed: {names}.")),
            Self::Stuck => (Read, format!("Consumers that took nothing while messages waited: {names}.")),
            Self::NoRates => (
                Problem,
                format!(
                    "These have no rates, since their answers lack two times or a count, or their server restarted: {names}."
                ),
            ),
            Self::AssumedWork => (
                Assumed,
                format!(
                    "Nothing shows how fast these consumers can work, so they take at most {ASSUMED_WORK_MS} ms a message: {names}."
                ),
            ),
            Self::AssumedSubscription => (
                Assumed,
                format!(
                    "No durable subscriber is listed for the messages of these topics, so a stand-in holds them: {names}."
                ),
            ),
            Self::Relayed => (
                Assumed,
                format!(
                    "Bridges and forwarding consumers bring this much of the traffic, so no producer sends it: {names}."
                ),
            ),
            Self::Stopped => (
                Assumed,
                format!(
                    "The script stops these clients at 0, since the real domain has no consumer where they would listen, or its own traffic takes their place: {names}."
                ),
            ),
            Self::Coarse => (Assumed, format!("Logged sends are spread evenly within spans: {names}.")),
            Self::Capped => (
                Problem,
                format!(
                    "These have fewer consumers here, past the limit of {MAX_INSTANCES} on one and {MAX_CONSUMERS} in all: {names}."
                ),
            ),
        }
    }
}
