//! What an edit would destroy.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::domain::MemberId;
use crate::engine::Engine;

/// What an edit would destroy in one place.
#[derive(Clone, Debug, PartialEq)]
pub struct EditLoss {
    /// A member, by its name in the report.
    pub destination: Rc<str>,
    pub messages: u64,
    /// The names of the durable subscriptions that would end.
    pub subscriptions: Vec<Rc<str>>,
    /// The loss comes only when a consumer next connects, and no undo step holds it.
    pub is_deferred: bool,
}

/// Adds what `before` has and `after` has lost.
pub(super) fn note_losses(before: &Engine, after: &Engine, is_deferred: bool, lost: &mut BTreeMap<MemberId, EditLoss>) {
    let mut note = |member: MemberId, messages: u64, subscription: Option<Rc<str>>| {
        let destination = before.topology().members[member].name.clone();
        let loss =
            lost.entry(member).or_insert(EditLoss { destination, messages: 0, subscriptions: Vec::new(), is_deferred });
        loss.is_deferred |= is_deferred;
        loss.messages += messages;
        loss.subscriptions.extend(subscription);
    };
    for ((member, old), (_, new)) in before.losses().zip(after.losses()).filter(|((_, old), (_, new))| new > old) {
        note(member, new - old, None);
    }
    after.subscriptions_ended_since(before).for_each(|(member, name)| note(member, 0, Some(name)));
}
