//! How sends are shared among members, and why one gets none, from each sender's last decision.

use super::recent::Sender;
use super::{Answer, Reason, Recent};
use crate::domain::catalog::destination;
use crate::domain::{Address, DistributedId, Id, MemberId, Operation};
use crate::engine::{AppId, Asker, Decision, DropReason};
use crate::scenario::Simulation;

/// A sentence names this many members.
const MOST_NAMED: usize = 6;

impl DropReason {
    /// The last step, which drops a different member each time.
    fn is_by_turn(self) -> bool {
        matches!(self, Self::NotItsTurn | Self::NotDrawn)
    }
}

impl Sender {
    fn app(self) -> Option<AppId> {
        if let Self::Client(app) = self { Some(app) } else { None }
    }
}

impl Simulation {
    /// "Why does this get nothing?", or where its messages come from.
    pub fn why_member(&self, id: MemberId, recent: &Recent) -> Answer {
        let (engine, spec) = (self.engine(), &self.engine().topology().members[id]);
        let view = engine.member_view(id);
        let (mut served, mut reasons) = (false, Vec::new());
        if !view.running {
            let jms_server = &engine.topology().jms_servers[spec.jms_server].name;
            reasons.push(Reason::new(format!("{jms_server} is not running."), "HA-1"));
        } else if view.paused[Operation::Production as usize] {
            reasons.push(Reason::new("Production is paused, so it refuses sends.", "PAUSE-1"));
        } else if view.paused[Operation::Insertion as usize] {
            reasons.push(Reason::new("Insertion is paused, so it refuses sends.", "PAUSE-2"));
        } else {
            for (sender, decision) in self.last_sends(recent).filter(|(_, it)| Some(it.destination) == spec.distributed)
            {
                let name = self.sender_name(sender);
                match decision.dropped.iter().find(|&&(member, why)| member == id && !why.is_by_turn()) {
                    Some(&(_, why)) => {
                        let (words, rule, _) = why.explain();
                        let from = &engine.topology().servers[decision.server].name;
                        let text =
                            format!("The last send of {name}, through {from}, passed over {}: {words}.", spec.name);
                        reasons.push(Reason::new(text, rule).by(self.cause_of(decision, sender.app(), (id, why))));
                    }
                    None if contenders(decision).contains(&id) => {
                        served = true;
                        reasons.push(self.share(sender, decision));
                    }
                    None => reasons.push(Reason::new(format!("{name} has not sent since it became a member."), "")),
                }
            }
            let direct = engine.attachments().into_iter().filter(|it| it.address == Some(Address::Member(id)));
            for producer in direct.filter(|it| !it.is_consumer) {
                served = true;
                reasons.push(Reason::new(format!("{} sends straight to it.", self.client_name(producer.app)), ""));
            }
            if !reasons.is_empty() && spec.distributed.is_some_and(|id| engine.topology().distributed[id].replicated) {
                served = true;
                let text = "The topic is replicated, so it gets a copy of what the other members get.";
                reasons
                    .push(Reason::new(text, "DT-1").by(self.destination_setting(id, &destination::FORWARDING_POLICY)));
            }
            if reasons.is_empty() {
                served = view.statistics.received_in_run > 0;
                reasons.push(Reason::new("No producer has sent to it lately.", ""));
            }
        }
        if served {
            Answer::new("Where do its messages come from?", false, reasons)
        } else {
            Answer::new("Why does this get nothing?", true, reasons)
        }
    }

    /// Where the sends go that `wanted` picks by destination and client. None before the first.
    pub fn why_shared(&self, recent: &Recent, wanted: &dyn Fn(DistributedId, Option<AppId>) -> bool) -> Option<Answer> {
        let sends: Vec<_> =
            self.last_sends(recent).filter(|(sender, it)| wanted(it.destination, sender.app())).collect();
        let is_skewed = sends.iter().flat_map(|(_, decision)| &decision.dropped).any(|(_, why)| !why.is_by_turn());
        let reasons = sends.iter().flat_map(|&(sender, decision)| {
            let filters = self.filters(decision, sender.app(), |why| !why.is_by_turn());
            std::iter::once(self.share(sender, decision)).chain(filters)
        });
        let question = if is_skewed { "Why is the load uneven?" } else { "How are sends shared?" };
        (!sends.is_empty()).then(|| Answer::new(question, is_skewed, reasons))
    }

    /// One reason for each filter that dropped members.
    pub(in crate::scenario) fn filters(
        &self,
        decision: &Decision,
        app: Option<AppId>,
        wanted: fn(DropReason) -> bool,
    ) -> Vec<Reason> {
        let runs = decision.dropped.chunk_by(|one, next| one.1 == next.1).filter(|run| wanted(run[0].1));
        runs.map(|run| {
            let (words, rule, _) = run[0].1.explain();
            let names = self.member_names(&run.iter().map(|&(member, _)| member).collect::<Vec<_>>());
            Reason::new(format!("Not {names}: {words}."), rule).by(self.cause_of(decision, app, run[0]))
        })
        .collect()
    }

    fn share(&self, sender: Sender, decision: &Decision) -> Reason {
        let (name, members) = (self.sender_name(sender), self.member_names(&contenders(decision)));
        let from = &self.engine().topology().servers[decision.server].name;
        match decision.dropped.last().filter(|(_, why)| why.is_by_turn()) {
            Some(&(member, why)) => {
                let how = if why == DropReason::NotDrawn { "at random" } else { "in turn" };
                Reason::new(format!("{name} sends through {from} to {members}, {how}."), why.explain().1)
                    .by(self.cause_of(decision, sender.app(), (member, why)))
            }
            None if decision.chosen.is_some() => {
                Reason::new(format!("{name} sends through {from}, and only to {members}."), "")
            }
            None => Reason::new(format!("The last send of {name} found no member."), ""),
        }
    }

    /// Without those of removed clients and destinations.
    fn last_sends<'a>(&self, recent: &'a Recent) -> impl Iterator<Item = (Sender, &'a Decision)> {
        let exists = |app: AppId| self.client_key(app).is_some() || self.hands_on().any(|client| client.app == app);
        let all = recent.sends.iter().map(|(&(_, sender), decision)| (sender, decision));
        all.filter(move |(sender, decision)| sender.app().is_none_or(exists) && self.knows(decision))
    }

    /// Whether the decision is about this state's domain. An observer can be a step ahead of the state that is asked.
    pub(super) fn knows(&self, decision: &Decision) -> bool {
        let topology = self.engine().topology();
        let mut members = decision.dropped.iter().map(|&(member, _)| member).chain(decision.chosen);
        topology.distributed.contains(decision.destination)
            && topology.servers.contains(decision.server)
            && members.all(|member| member.index() < topology.members.id_count())
            && match decision.asker {
                Asker::Connection(factory) => factory.index() < topology.factories.id_count(),
                Asker::Member(member) => topology.members.contains(member),
            }
    }

    fn sender_name(&self, sender: Sender) -> std::rc::Rc<str> {
        match sender {
            Sender::Client(app) => self.client_name(app),
            Sender::Member(member) => self.engine().topology().members[member].name.clone(),
        }
    }

    fn member_names(&self, members: &[MemberId]) -> String {
        let names = members.iter().take(MOST_NAMED).map(|&id| &*self.engine().topology().members[id].name);
        let names = names.collect::<Vec<_>>().join(", ");
        if members.len() > MOST_NAMED { format!("{names} and {} more", members.len() - MOST_NAMED) } else { names }
    }
}

/// The members that were left for the last step to choose from.
fn contenders(decision: &Decision) -> Vec<MemberId> {
    let passed = decision.dropped.iter().filter(|(_, why)| why.is_by_turn()).map(|&(member, _)| member);
    let mut members: Vec<_> = passed.chain(decision.chosen).collect();
    members.sort();
    members
}
