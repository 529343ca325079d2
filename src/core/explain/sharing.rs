//! How sends are shared among members, and why one gets none, from each sender's last decision.

use super::recent::Sender;
use super::{Answer, MOST_REASONS, Reason, Recent};
use crate::domain::catalog::destination;
use crate::domain::{Address, DistributedId, Id, MemberId, Operation, ServerId};
use crate::engine::{AppId, Asker, Decision, DropReason};
use crate::rule::Rule;
use crate::sim::Simulation;

/// A sentence names this many members.
const MOST_NAMED: usize = 6;
const UNREAD: &str = "Why do messages wait here?";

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
    /// Why messages wait on a member that has no consumer for them, and then how it is supplied.
    pub fn why_member(&self, id: MemberId, recent: &Recent) -> Answer {
        let (unread, supply) = (self.unread(id), self.why_supplied(id, recent, false));
        if unread.is_empty() { supply } else { Answer::new(UNREAD, true, unread.into_iter().chain(supply.reasons)) }
    }

    /// The same for all members of a distributed destination. None while there is nothing to tell.
    pub fn why_members(&self, members: &[MemberId], recent: &Recent) -> Option<Answer> {
        let family = self.engine().topology().members[*members.first()?].distributed;
        let shared = self.why_shared(recent, &|id, _| Some(id) == family);
        let unread: Vec<_> = members.iter().flat_map(|&member| self.unread(member).into_iter().take(1)).collect();
        match shared {
            shared if unread.is_empty() => shared,
            Some(skew) if skew.is_hindered => {
                Some(Answer::new(skew.question, true, unread.into_iter().chain(skew.reasons)))
            }
            even => {
                Some(Answer::new(UNREAD, true, unread.into_iter().chain(even.into_iter().flat_map(|it| it.reasons))))
            }
        }
    }

    /// "Why does this get nothing?", or where its messages come from. With `looks_back` it also tells of a last send
    /// whose conditions no longer hold.
    pub(super) fn why_supplied(&self, id: MemberId, recent: &Recent, looks_back: bool) -> Answer {
        let (engine, spec) = (self.engine(), &self.engine().topology().members[id]);
        let view = engine.member_view(id);
        let (mut served, mut reasons) = (false, Vec::new());
        let failed = [&spec.resource, &engine.topology().jms_servers[spec.jms_server].resource];
        if let Some((key, failure)) = failed.into_iter().find_map(|key| engine.topology().failures.get_key_value(key)) {
            reasons.push(Reason::new(format!("The {key} failed to deploy. {}", failure.reason), Rule::TGT_16));
        } else if !view.running {
            let jms_server = &engine.topology().jms_servers[spec.jms_server].name;
            reasons.push(Reason::new(format!("{jms_server} is not running."), Rule::HA_1));
        } else if view.paused[Operation::Production as usize] {
            reasons.push(Reason::new("Production is paused, so it refuses sends.", Rule::PAUSE_1));
        } else if view.paused[Operation::Insertion as usize] {
            reasons.push(Reason::new("Insertion is paused, so it refuses sends.", Rule::PAUSE_2));
        } else {
            for (sender, decision) in self.last_sends(recent).filter(|(_, it)| Some(it.destination) == spec.distributed)
            {
                let name = self.sender_name(sender);
                let (change, dropped) = (
                    self.change_since(sender, decision),
                    decision.dropped.iter().find(|&&(member, why)| member == id && !why.is_by_turn()),
                );
                if let Some(change) = change {
                    served |= self.is_attached(sender);
                    reasons.push(change);
                    if !looks_back || dropped.is_none() {
                        continue;
                    }
                }
                match dropped {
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
                    None => {
                        reasons.push(Reason::new(format!("{name} has not sent since it became a member."), Rule::None))
                    }
                }
            }
            let direct = engine.attachments().into_iter().filter(|it| it.address == Some(Address::Member(id)));
            for producer in direct.filter(|it| !it.is_consumer && engine.is_up(it.server)) {
                served = true;
                reasons
                    .push(Reason::new(format!("{} sends straight to it.", self.client_name(producer.app)), Rule::None));
            }
            if !reasons.is_empty() && spec.distributed.is_some_and(|id| engine.topology().distributed[id].replicated) {
                served = true;
                let text = "The topic is replicated, so it gets a copy of what the other members get.";
                reasons.push(
                    Reason::new(text, Rule::DT_1).by(self.destination_setting(id, &destination::FORWARDING_POLICY)),
                );
            }
            if reasons.is_empty() {
                served = view.statistics.received_in_run > 0;
                reasons.push(Reason::new("No producer has sent to it lately.", Rule::None));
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
        let (mut is_skewed, mut is_cut_off, mut reasons) = (false, false, Vec::new());
        for &(sender, decision) in &sends {
            if let Some(change) = self.change_since(sender, decision) {
                is_cut_off |= !self.is_attached(sender);
                reasons.push(change);
                continue;
            }
            is_skewed |= decision.dropped.iter().any(|(_, why)| !why.is_by_turn());
            if reasons.len() <= MOST_REASONS {
                reasons.push(self.share(sender, decision));
                reasons.extend(self.filters(decision, sender.app(), |why| !why.is_by_turn()));
            }
        }
        let question = if is_skewed { "Why is the load uneven?" } else { "How are sends shared?" };
        (!sends.is_empty()).then(|| Answer::new(question, is_skewed || is_cut_off, reasons))
    }

    /// The running server through which a sender could send now.
    fn present_server(&self, sender: Sender) -> Option<ServerId> {
        let engine = self.engine();
        match sender {
            Sender::Client(app) => engine.producer_hosts(app).next(),
            Sender::Member(member) => {
                let host = engine.jms_server_view(engine.topology().members[member].jms_server);
                host.running.then_some(host.host)
            }
        }
    }

    fn is_attached(&self, sender: Sender) -> bool {
        self.present_server(sender).is_some()
    }

    /// What has happened since a sender's last decision, if it makes that decision no guide to the next.
    fn change_since(&self, sender: Sender, decision: &Decision) -> Option<Reason> {
        let (engine, topology, name) = (self.engine(), self.engine().topology(), self.sender_name(sender));
        let then = &topology.servers[decision.server].name;
        match self.present_server(sender) {
            None if !engine.is_up(decision.server) => {
                return Some(Reason::new(
                    format!("{name} last sent through {then}, which is not running. It sends nothing now."),
                    Rule::HA_2,
                ));
            }
            // A SAF agent's sends are balanced at the far end.
            Some(now)
                if sender.app().is_some_and(|app| engine.producer_hosts(app).all(|host| host != decision.server)) =>
            {
                let now = &topology.servers[now].name;
                return Some(Reason::new(
                    format!("{name} last sent through {then}. It is now connected to {now}."),
                    Rule::LB_7,
                ));
            }
            None | Some(_) => {}
        }
        let is_local =
            |member: MemberId| engine.jms_server_view(topology.members[member].jms_server).host == decision.server;
        let by_affinity = decision.dropped.iter().any(|&(_, why)| why == DropReason::NotLocal);
        let contenders = contenders(decision).into_iter().map(|member| (member, None));
        let mut members = contenders.chain(decision.dropped.iter().map(|&(member, why)| (member, Some(why))));
        members.find_map(|(member, why)| {
            let change = match (why, engine.member_is_running(member)) {
                (None, false) => "has stopped",
                (Some(DropReason::Stopped), true) => "has started",
                (None, true) if by_affinity && !is_local(member) => "has migrated",
                (Some(DropReason::NotLocal), true) if is_local(member) => "has migrated",
                _ => return None,
            };
            let member = &topology.members[member].name;
            Some(Reason::new(format!("{member} {change} since the last send of {name}."), Rule::HA_1))
        })
    }

    /// One reason for each filter that dropped members.
    pub(crate) fn filters(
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
        let sends = if self.is_attached(sender) { "sends" } else { "sent" };
        match decision.dropped.last().filter(|(_, why)| why.is_by_turn()) {
            Some(&(member, why)) => {
                let how = if why == DropReason::NotDrawn { "at random" } else { "in turn" };
                Reason::new(format!("{name} {sends} through {from} to {members}, {how}."), why.explain().1)
                    .by(self.cause_of(decision, sender.app(), (member, why)))
            }
            None if decision.chosen.is_some() => {
                Reason::new(format!("{name} {sends} through {from}, and only to {members}."), Rule::None)
            }
            None => Reason::new(format!("The last send of {name} found no member."), Rule::None),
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
