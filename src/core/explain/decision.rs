//! A balancing decision in words.

use std::rc::Rc;

use super::{Reason, Setting};
use crate::domain::{Id, MemberId};
use crate::engine::{AppId, Asker, Decision, DropReason};
use crate::sim::Simulation;
use crate::sort::OrderBy;

/// A sentence names this many members.
const MOST_NAMED: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct MemberVerdict {
    pub member: MemberId,
    pub name: Rc<str>,
    /// None for the member that was chosen.
    pub dropped: Option<Reason>,
}

impl DropReason {
    /// The last step, which drops a different member each time.
    pub(super) fn is_by_turn(self) -> bool {
        matches!(self, Self::NotItsTurn | Self::NotDrawn)
    }
}

/// One reason for each filter that dropped members.
pub(super) fn filters(
    run: &Simulation,
    decision: &Decision,
    app: Option<AppId>,
    wanted: fn(DropReason) -> bool,
) -> Vec<Reason> {
    let groups = decision.dropped.chunk_by(|one, next| one.1 == next.1).filter(|group| wanted(group[0].1));
    groups
        .map(|group| {
            let (words, rule, _) = group[0].1.explain();
            let names = member_names(run, &group.iter().map(|&(member, _)| member).collect::<Vec<_>>());
            Reason::new(format!("Not {names}: {words}."), rule).by(Setting::dropping(run, decision, app, group[0]))
        })
        .collect()
}

/// Whether the decision is about this state's domain. An observer can be a step ahead of the state that is asked.
pub(super) fn knows(run: &Simulation, decision: &Decision) -> bool {
    let topology = run.engine().topology();
    let mut members = decision.dropped.iter().map(|&(member, _)| member).chain(decision.chosen);
    topology.distributed.contains(decision.destination)
        && topology.servers.contains(decision.server)
        && members.all(|member| member.index() < topology.members.id_count())
        && match decision.asker {
            Asker::Connection(factory) => factory.index() < topology.factories.id_count(),
            Asker::Member(member) => topology.members.contains(member),
        }
}

pub(super) fn member_names(run: &Simulation, members: &[MemberId]) -> String {
    let names = members.iter().take(MOST_NAMED).map(|&id| &*run.engine().topology().members[id].name);
    let names = names.collect::<Vec<_>>().join(", ");
    if members.len() > MOST_NAMED { format!("{names} and {} more", members.len() - MOST_NAMED) } else { names }
}

/// The chosen member first, then the others from the last to be dropped to the first.
pub(super) fn verdicts(run: &Simulation, decision: &Decision, app: Option<AppId>) -> Vec<MemberVerdict> {
    let verdict =
        |member, dropped| MemberVerdict { member, name: run.engine().topology().members[member].name.clone(), dropped };
    let groups = decision.dropped.chunk_by(|one, next| one.1 == next.1).rev();
    let dropped = groups.flatten().map(|&(member, why)| {
        let (words, rule, _) = why.explain();
        verdict(member, Some(Reason::new(words, rule).by(Setting::dropping(run, decision, app, (member, why)))))
    });
    decision.chosen.map(|member| verdict(member, None)).into_iter().chain(dropped).collect()
}

/// The members that were left for the last step to choose from, by id.
pub(super) fn contenders(decision: &Decision) -> Vec<MemberId> {
    let passed = decision.dropped.iter().filter(|(_, why)| why.is_by_turn()).map(|&(member, _)| member);
    let mut members: Vec<_> = passed.chain(decision.chosen).collect();
    members.order_by(Ord::cmp);
    members
}
