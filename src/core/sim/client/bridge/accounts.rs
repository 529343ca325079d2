//! What has become of the messages that a bridge took, over all its instances and connections.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::{BridgeQuality, MemberId, Severity};
use crate::engine::{Receipt, Ticket};
use crate::jms::MessageId;
use crate::sim::client::state::ClientState;
use crate::sim::runtime::Runtime;

/// A message, and the member that it came from or went to.
pub(super) type Placed = (MemberId, MessageId);

#[derive(Clone, Default)]
pub(super) struct Accounts {
    /// They have crossed, and their source has not heard so.
    unacknowledged: BTreeSet<MessageId>,
    /// Sends that were under way when their instance stopped, and may still have arrived.
    pub abandoned: BTreeMap<Ticket, (Placed, BridgeQuality)>,
    /// An instant, and how many messages crossed in it.
    crossed: (u64, u64),
    /// Its messages keep coming back, so each takes a millisecond, or the clock would stand still.
    pub is_in_ring: bool,
}

impl Accounts {
    pub fn note_crossed(&mut self, me: &mut ClientState, runtime: &mut Runtime, taken: Placed, copy: Placed) {
        let (counts, engine) = (&mut me.facts.bridged, &mut runtime.engine);
        counts.forwarded += 1;
        counts.repeated += u64::from(self.unacknowledged.remove(&taken.1));
        engine.note_bridged(me.app, taken, Some(copy));
        let (instant_ms, count) = &mut self.crossed;
        *count = if std::mem::replace(instant_ms, engine.now_ms()) == engine.now_ms() { *count + 1 } else { 1 };
        let originals = engine.messages_numbered().saturating_sub(runtime.bridged_copies);
        if !self.is_in_ring && *count > 10_000 + 16 * originals {
            self.is_in_ring = true;
            let text = "The messages that it forwards keep coming back: an endless loop of bridges or forwards.";
            engine.log(Severity::Warning, me.name.clone(), text.to_owned());
        }
    }

    /// A send outside a transaction has ended, and its source will hear no more of it.
    pub fn note_unconfirmed(
        &mut self,
        me: &mut ClientState,
        runtime: &mut Runtime,
        (taken, quality): (Placed, BridgeQuality),
        receipt: Option<&Receipt>,
    ) {
        match (quality, receipt) {
            (BridgeQuality::ExactlyOnce, _) | (BridgeQuality::DuplicateOkay, None) => {}
            (BridgeQuality::DuplicateOkay | BridgeQuality::AtMostOnce, Some(receipt)) => {
                self.note_crossed(me, runtime, taken, (receipt.member, receipt.message.id));
                self.unacknowledged.extend((quality == BridgeQuality::DuplicateOkay).then_some(taken.1));
            }
            (BridgeQuality::AtMostOnce, None) => {
                me.facts.bridged.lost += 1;
                runtime.engine.note_bridged(me.app, taken, None);
            }
        }
    }
}
