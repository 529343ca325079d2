//! Where every copy is, worked out from events alone, and the checks that each is in exactly one place.

use std::collections::{BTreeMap, BTreeSet};

use super::{Verdict, ensure};
use crate::domain::MemberId;
use crate::engine::{AppId, Engine, EventKind, Fate, MessageCopy, MessageState, RecordKey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Whereabouts {
    BacklogKey,
    Pipeline(AppId),
    Delivered(AppId),
}

#[derive(Default)]
pub(super) struct Custody {
    pub copies: BTreeMap<RecordKey, (MessageCopy, Whereabouts)>,
    acknowledged: BTreeSet<RecordKey>,
}

pub(super) fn key(copy: &MessageCopy) -> RecordKey {
    RecordKey { backlog_key: copy.backlog_key.clone(), arrival: copy.arrival }
}

impl Custody {
    pub fn see(&mut self, event: &EventKind) -> Verdict {
        use Whereabouts::{BacklogKey, Delivered, Pipeline};
        let (EventKind::Placed(copy)
        | EventKind::Prefetched { copy, .. }
        | EventKind::Delivered { copy, .. }
        | EventKind::Returned { copy, .. }
        | EventKind::Removed { copy, .. }) = event
        else {
            return Ok(());
        };
        let key = key(copy);
        ensure!(!self.acknowledged.contains(&key), "acknowledged never returns", "{event:?}");
        let before = self.copies.remove(&key);
        let counted = before.as_ref().map(|(old, _)| old.message.delivery_count);
        let after = match (event, before.map(|(_, whereabouts)| whereabouts)) {
            (EventKind::Placed(_), None) => BacklogKey,
            (&EventKind::Prefetched { app, .. }, Some(BacklogKey)) => Pipeline(app),
            (&EventKind::Delivered { app, .. }, Some(from)) if from == BacklogKey || from == Pipeline(app) => {
                ensure!(counted == Some(copy.message.delivery_count - 1), "one place", "miscounted {event:?}");
                Delivered(app)
            }
            (&EventKind::Returned { app: Some(app), .. }, Some(Pipeline(holder) | Delivered(holder)))
                if holder == app =>
            {
                BacklogKey
            }
            (&EventKind::Removed { fate: Fate::Acknowledged(app), .. }, Some(from)) => {
                ensure!(app.map(Delivered) == Some(from), "one place", "{event:?} while it was at {from:?}");
                self.acknowledged.insert(key);
                return Ok(());
            }
            (EventKind::Removed { .. }, Some(_)) => return Ok(()),
            (_, from) => return Err(format!("one place: {event:?} while it was at {from:?}")),
        };
        self.copies.insert(key, (copy.clone(), after));
        Ok(())
    }

    /// A topic message counts once on its member, however many copies it has.
    pub fn held_by(&self, members: impl Fn(MemberId) -> bool) -> (u64, u64) {
        let copies = self.copies.values().map(|(copy, _)| copy).filter(|copy| members(copy.member));
        let sizes: BTreeMap<_, _> = copies.map(|copy| (copy.arrival, u64::from(copy.message.size_bytes))).collect();
        (sizes.len() as u64, sizes.values().sum())
    }

    /// The engine's own lists, counters and ledger must agree.
    pub fn compare(&self, engine: &Engine) -> Verdict {
        let temporaries = engine.temporary_destinations().into_iter().map(|(member, _)| member);
        let mut listed = BTreeMap::new();
        for member in engine.topology().members.ids().iter().copied().chain(temporaries) {
            let mut current = BTreeSet::new();
            for view in engine.messages(member) {
                let whereabouts = match view.state {
                    MessageState::Prefetched(app) => Whereabouts::Pipeline(app),
                    MessageState::Received { app: Some(app), .. } => Whereabouts::Delivered(app),
                    _ => Whereabouts::BacklogKey,
                };
                let twice = listed
                    .insert(RecordKey { backlog_key: view.backlog_key.clone(), arrival: view.arrival }, whereabouts);
                ensure!(twice.is_none(), "one place", "listed twice: {view:?}");
                current.extend((!view.is_pending()).then_some(view.arrival));
            }
            let statistics = engine.member_view(member).statistics;
            let counted = (
                statistics.current.messages + statistics.pending.messages,
                statistics.current.bytes + statistics.pending.bytes,
            );
            let agrees =
                counted == self.held_by(|other| other == member) && statistics.current.messages == current.len() as u64;
            ensure!(agrees, "one place", "{} counts {statistics:?}", engine.topology().members[member].name);
        }
        let expected = self.copies.iter().map(|(key, (_, whereabouts))| (key, whereabouts));
        ensure!(
            listed.iter().eq(expected),
            "one place",
            "the engine lists {listed:?}, the events say {:?}",
            self.copies
        );

        let ledger = engine.ledger();
        let held = ledger.waiting + ledger.in_flight + ledger.stranded;
        let ended = ledger.consumed
            + ledger.expired
            + ledger.discarded
            + ledger.rolled_back
            + ledger.assembled
            + ledger.lost_total();
        let balances = ledger.sent + ledger.recovered + ledger.copies == held + ended;
        ensure!(
            balances && held == self.copies.len() as u64 && ledger.consumed == self.acknowledged.len() as u64,
            "ledger",
            "{ledger:?}"
        );
        Ok(())
    }
}
