//! Finds a message's journey in a history, by replaying from the checkpoint before its send.

use super::Journey;
use crate::jms::MessageId;
use crate::sim::Simulation;
use crate::sim::history::History;

/// Steps between looks at the events. A hop is told with the settings as they are at the end of its slice.
const SLICE: u64 = 64;

/// It works a little at a time, and keeps up as the run goes on. After a seek or a fork, begin a new one.
pub struct Trace {
    id: MessageId,
    replica: Simulation,
    pub journey: Journey,
    /// Where history begins, if that is after some of the journey.
    pub missing_until_ms: Option<u64>,
}

impl Trace {
    pub fn new(history: &History, id: MessageId) -> Self {
        let replica = history.replica(|state| state.engine().messages_numbered() < id.0);
        let missing_until_ms = (replica.engine().messages_numbered() >= id.0).then(|| replica.now_ms());
        Self { id, replica, journey: Journey::default(), missing_until_ms }
    }

    /// Replays one slice. True when the journey is complete up to `run`.
    pub fn pursue(&mut self, history: &History, run: &Simulation) -> bool {
        // Only a hands-on client can still forward a message of which no copy is left.
        let can_return = run.hands_on().next().is_some() || self.replica.engine().is_busy();
        if self.journey.is_over() && self.missing_until_ms.is_none() && !can_return {
            return true;
        }
        if !history.reaches(&self.replica) {
            self.replica = history.replica(|_| false);
            self.missing_until_ms = Some(self.replica.now_ms());
        }
        let arrived = history.replay(&mut self.replica, run.moment(), SLICE);
        for event in self.replica.take_events().iter().filter(|event| event.kind.subject() == Some(self.id)) {
            self.journey.hear(&self.replica, event);
        }
        arrived
    }
}
