//! In an overview, the clients of one destination share a card.

use indexmap::{IndexMap, IndexSet};

use super::parts::remark;
use super::{CardIdentity, CardSource, ClientCard, Emphasis};
use crate::selection::Selection;
use crate::stage::layout::ClientKey;
use crate::widgets::counted;
use jms_sandbox_core::domain::{Kind, ResourceKey};

/// On each side.
const MOST_CARDS: usize = 6;
/// With more destinations, the few that could have a card would be no more telling than the others.
const MOST_DESTINATIONS: usize = 2 * MOST_CARDS;

/// The cards, and for each that stands for several clients, their keys.
pub(crate) fn grouped_clients(source: &CardSource, cards: Vec<ClientCard>) -> (Vec<ClientCard>, Vec<Vec<ClientKey>>) {
    let (producers, consumers): (Vec<_>, Vec<_>) = cards.into_iter().partition(|card| card.key.kind == Kind::Producer);
    let (mut cards, mut groups) = (Vec::new(), Vec::new());
    for (side, noun) in [(producers, "producer"), (consumers, "consumer")] {
        if side.len() <= MOST_CARDS {
            cards.extend(side);
            continue;
        }
        let destination_of = |card: &ClientCard| {
            let member = card.members().next().map(|id| source.member(id));
            member.map(|it| it.distributed.map_or(&it.resource, |id| &source.topology.distributed[id].resource))
        };
        // One that has yet to connect may have a destination of its own.
        let (known, unknown): (Vec<_>, Vec<_>) = side.iter().map(destination_of).partition(Option::is_some);
        let is_crowd = IndexSet::<_>::from_iter(known).len() + unknown.len() > MOST_DESTINATIONS;
        let mut by_destination = IndexMap::<Option<&ResourceKey>, Vec<_>>::new();
        for card in side {
            let destination = destination_of(&card);
            let has_room = by_destination.len() + 1 < MOST_CARDS || by_destination.contains_key(&destination);
            by_destination.entry(destination.filter(|_| has_room && !is_crowd)).or_default().push(card);
        }
        for (destination, mut alike) in by_destination {
            if alike.len() > 1 {
                groups.push(alike.iter().map(|card| card.key).collect());
                alike = Vec::from_iter(joined(source, alike, noun, destination, is_crowd));
            }
            cards.extend(alike);
        }
    }
    (cards, groups)
}

fn joined(
    source: &CardSource,
    cards: Vec<ClientCard>,
    noun: &str,
    destination: Option<&ResourceKey>,
    is_crowd: bool,
) -> Option<ClientCard> {
    let (count, troubled) =
        (cards.len(), cards.iter().filter(|card| matches!(card.status.tone, "warn" | "danger")).count());
    let sum = cards.into_iter().reduce(|mut sum, card| {
        (sum.done, sum.failed, sum.is_connected) =
            (sum.done + card.done, sum.failed + card.failed, sum.is_connected || card.is_connected);
        sum.ties.extend(card.ties);
        sum.passing_ties.extend(card.passing_ties);
        sum
    })?;
    let (clients, place) = (counted(count as u64, noun), destination.map_or("others".into(), |key| key.name.clone()));
    let (label, place, host) = match is_crowd {
        true => (clients, format!("{noun}s").into(), counted(count as u64, "client")),
        false => (format!("{clients} of {place}"), place, clients),
    };
    Some(ClientCard {
        identity: CardIdentity {
            label,
            selection: destination.cloned().map_or(Selection::None, Selection::Resource),
            emphasis: Emphasis::None,
            fault: None,
            is_stand_in: false,
        },
        name: source.survey.destinations.name(place),
        count,
        host,
        is_colocated: false,
        state: "group",
        status: if troubled > 0 {
            remark("warn", format!("{troubled} held up"))
        } else {
            remark("ok", if is_crowd && sum.is_connected { "connected" } else { "" })
        },
        notes: Vec::new(),
        error: None,
        pipeline: Default::default(),
        pools: Vec::new(),
        busy: None,
        stack: None,
        ..sum
    })
}
