//! How sends are shared among members, and why one gets none, from each sender's last decision.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;

use super::decision::{contenders, filters, knows, member_names};
use super::recent::Sender;
use super::{Answer, MOST_REASONS, Reason, Recent, Setting};
use crate::domain::catalog::destination;
use crate::domain::{Address, DistributedId, MemberId, Operation, ServerId};
use crate::engine::{AppId, Decision, DropReason};
use crate::rule::Rule;
use crate::sim::Simulation;

/// Who sends to which member. What the members of a destination have in common is worked out once.
pub(super) struct Supply<'a> {
    run: &'a Simulation,
    recent: &'a Recent,
    last_sends: IndexMap<DistributedId, Vec<LastSend<'a>>>,
    /// The producers that name a member itself.
    direct_senders: Option<IndexMap<MemberId, Vec<AppId>>>,
}

struct LastSend<'a> {
    sender: Sender,
    decision: &'a Decision,
    is_attached: bool,
    change: Option<Reason>,
    share: Reason,
    /// None for a member that was left for the last step.
    dropped: BTreeMap<MemberId, Option<DropReason>>,
}

impl<'a> LastSend<'a> {
    fn new(run: &Simulation, sender: Sender, decision: &'a Decision) -> Self {
        let lasts = lasting_reasons(run, sender);
        let dropped = decision.dropped.iter().map(|&(member, why)| (member, lasts(why).then_some(why)));
        Self {
            sender,
            decision,
            is_attached: is_attached(run, sender),
            change: change_since(run, sender, decision),
            share: share(run, sender, decision),
            dropped: dropped.chain(decision.chosen.map(|member| (member, None))).collect(),
        }
    }

    /// Adds what it means for a member. True if the sender may reach that member.
    fn tell(&self, run: &Simulation, member: MemberId, looks_back: bool, reasons: &mut Vec<Reason>) -> bool {
        let (topology, name) = (run.engine().topology(), sender_name(run, self.sender));
        reasons.extend(self.change.clone());
        match self.dropped.get(&member) {
            Some(&Some(why)) if looks_back || self.change.is_none() => {
                let (words, rule, _) = why.explain();
                let (from, passed) = (&topology.servers[self.decision.server].name, &topology.members[member].name);
                let text = format!("The last send of {name}, through {from}, passed over {passed}: {words}.");
                let setting = Setting::dropping(run, self.decision, self.sender.app(), (member, why));
                reasons.push(Reason::new(text, rule).by(setting));
            }
            _ if self.change.is_some() => {}
            Some(_) => {
                reasons.push(self.share.clone());
                return true;
            }
            None => reasons.push(Reason::new(format!("{name} has not sent since it became a member."), Rule::None)),
        }
        self.change.is_some() && self.is_attached
    }
}

impl<'a> Supply<'a> {
    pub fn new(run: &'a Simulation, recent: &'a Recent) -> Self {
        Self { run, recent, last_sends: IndexMap::new(), direct_senders: None }
    }

    /// "Why does this get nothing?", or where its messages come from. With `looks_back` it also tells of a last send
    /// whose conditions no longer hold.
    pub fn of(&mut self, id: MemberId, looks_back: bool) -> Answer {
        let (served, reasons) = match refusal(self.run, id) {
            Some(reason) => {
                let waits = super::outage::outlook(self.run, self.run.engine().topology().members[id].jms_server);
                (false, [reason].into_iter().chain(waits).collect())
            }
            None => self.senders(id, looks_back),
        };
        let question = if served { "Where do its messages come from?" } else { "Why does this get nothing?" };
        Answer::new(question, !served, reasons)
    }

    /// Whether any sender reaches a member, and what each does.
    fn senders(&mut self, id: MemberId, looks_back: bool) -> (bool, Vec<Reason>) {
        let (run, engine, recent) = (self.run, self.run.engine(), self.recent);
        let (family, mut served, mut reasons) = (engine.topology().members[id].distributed, false, Vec::new());
        if let Some(family) = family {
            let sends = self.last_sends.entry(family).or_insert_with(|| {
                let own = recent.sends.range((family, Sender::Client(AppId(0)))..);
                let own = last_sends(run, own.take_while(|((destination, _), _)| *destination == family));
                own.map(|(sender, decision)| LastSend::new(run, sender, decision)).collect()
            });
            sends.iter().for_each(|send| served |= send.tell(run, id, looks_back, &mut reasons));
        }
        for &app in self.direct_senders.get_or_insert_with(|| direct_senders(run)).get(&id).into_iter().flatten() {
            served = true;
            reasons.push(Reason::new(format!("{} sends straight to it.", run.client_name(app)), Rule::None));
        }
        reasons.extend(super::bridge::bridges_to(run, id));
        if reasons.is_empty() {
            served = engine.member_statistics(id).received_in_run > 0;
            reasons.push(Reason::new("No producer has sent to it lately.", Rule::None));
        } else if family.is_some_and(|family| engine.topology().distributed[family].replicated) {
            served = true;
            let text = "The topic is replicated, so it gets a copy of what the other members get.";
            reasons.push(Reason::new(text, Rule::DT_1).by(Setting::of_destination(
                run,
                id,
                &destination::FORWARDING_POLICY,
            )));
        }
        (served, reasons)
    }
}

/// Why a member takes no send at all.
fn refusal(run: &Simulation, id: MemberId) -> Option<Reason> {
    let (topology, view) = (run.engine().topology(), run.engine().member_view(id));
    let (spec, host) = (&topology.members[id], &topology.jms_servers[topology.members[id].jms_server]);
    let server = run.engine().jms_server_view(spec.jms_server).host;
    let failure = [&spec.resource, &host.resource].into_iter().find_map(|key| topology.failures.get_key_value(key));
    if let Some(reason) = super::application::undeployed_member(run, id) {
        Some(reason)
    } else if let Some((key, failure)) = failure {
        Some(Reason::new(format!("The {key} failed to deploy. {}", failure.reason), Rule::TGT_16))
    } else if !view.running {
        Some(Reason::new(format!("{} is not running.", host.name), Rule::HA_1))
    } else if run.engine().server_health(server).stopping.is_some_and(|stopping| stopping.is_draining) {
        Some(Reason::new(
            format!("{} drains, so production is paused on it.", topology.servers[server].name),
            Rule::STOP_7,
        ))
    } else if view.paused[Operation::Production as usize] {
        Some(Reason::new("Production is paused, so it refuses sends.", Rule::PAUSE_1))
    } else if view.paused[Operation::Insertion as usize] {
        Some(Reason::new("Insertion is paused, so it refuses sends.", Rule::PAUSE_2))
    } else {
        None
    }
}

fn direct_senders(run: &Simulation) -> IndexMap<MemberId, Vec<AppId>> {
    let mut senders = IndexMap::<_, Vec<_>>::new();
    for attachment in run.attachments() {
        if let Some(Address::Member(member)) = attachment.address
            && !attachment.is_consumer
            && run.engine().server_state(attachment.server).is_alive()
        {
            senders.entry(member).or_default().push(attachment.app);
        }
    }
    senders
}

/// Without those of removed clients and destinations.
fn last_sends<'a>(
    run: &Simulation,
    sends: impl Iterator<Item = (&'a (DistributedId, Sender), &'a Decision)>,
) -> impl Iterator<Item = (Sender, &'a Decision)> {
    let exists = |app: AppId| run.client_key(app).is_some() || run.hands_on().any(|client| client.app == app);
    let all = sends.map(|(&(_, sender), decision)| (sender, decision));
    all.filter(move |(sender, decision)| sender.app().is_none_or(exists) && knows(run, decision))
}

/// Where the sends go that `wanted` picks by destination and client. None before the first.
pub(super) fn why_shared(
    run: &Simulation,
    recent: &Recent,
    wanted: &dyn Fn(DistributedId, Option<AppId>) -> bool,
) -> Option<Answer> {
    let sends: Vec<_> = last_sends(run, recent.sends.iter())
        .filter(|(sender, decision)| wanted(decision.destination, sender.app()))
        .collect();
    let (mut is_skewed, mut is_cut_off, mut reasons) = (false, false, Vec::new());
    for &(sender, decision) in &sends {
        if let Some(change) = change_since(run, sender, decision) {
            is_cut_off |= !is_attached(run, sender);
            reasons.push(change);
            continue;
        }
        let lasts = lasting_reasons(run, sender);
        is_skewed |= decision.dropped.iter().any(|&(_, why)| lasts(why));
        if reasons.len() <= MOST_REASONS {
            reasons.push(share(run, sender, decision));
            reasons.extend(filters(run, decision, sender.app(), |why| !why.is_by_turn()));
            reasons.extend(sender.app().and_then(|app| super::spring::connections(run, app)));
        }
    }
    let question = if is_skewed { "Why is the load uneven?" } else { "How are sends shared?" };
    (!sends.is_empty()).then(|| Answer::new(question, is_skewed || is_cut_off, reasons))
}

/// Those that will drop the same member at the sender's next send. Affinity follows a template from server to server.
fn lasting_reasons(run: &Simulation, sender: Sender) -> impl Fn(DropReason) -> bool + use<> {
    let rotates = rotates(run, sender);
    move |why| !(why.is_by_turn() || (rotates && why == DropReason::NotLocal))
}

fn rotates(run: &Simulation, sender: Sender) -> bool {
    sender.app().is_some_and(|app| super::spring::rotates(run, app))
}

/// With those through which a template sent last.
fn producer_hosts(run: &Simulation, app: AppId) -> impl Iterator<Item = ServerId> {
    let last = run.template_hosts(app).filter(|&server| run.engine().server_state(server).is_alive());
    run.engine().producer_hosts(app).chain(last)
}

/// The running server through which a sender could send now.
fn present_server(run: &Simulation, sender: Sender) -> Option<ServerId> {
    let engine = run.engine();
    match sender {
        Sender::Client(app) => producer_hosts(run, app).next(),
        Sender::Member(member) => {
            let host = engine.jms_server_view(engine.topology().members[member].jms_server);
            host.running.then_some(host.host)
        }
    }
}

fn is_attached(run: &Simulation, sender: Sender) -> bool {
    present_server(run, sender).is_some()
}

/// What has happened since a sender's last decision, if it makes that decision no guide to the next.
fn change_since(run: &Simulation, sender: Sender, decision: &Decision) -> Option<Reason> {
    let (engine, topology, name) = (run.engine(), run.engine().topology(), sender_name(run, sender));
    let then = &topology.servers[decision.server].name;
    match present_server(run, sender) {
        _ if rotates(run, sender) => {}
        None if !engine.server_state(decision.server).is_alive() => {
            return Some(Reason::new(
                format!("{name} last sent through {then}, which is not running. It sends nothing now."),
                Rule::HA_2,
            ));
        }
        // A SAF agent's sends are balanced at the far end.
        Some(now) if sender.app().is_some_and(|app| producer_hosts(run, app).all(|host| host != decision.server)) => {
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

fn share(run: &Simulation, sender: Sender, decision: &Decision) -> Reason {
    let (name, members) = (sender_name(run, sender), member_names(run, &contenders(decision)));
    let from = &run.engine().topology().servers[decision.server].name;
    let sends = if is_attached(run, sender) { "sends" } else { "sent" };
    match decision.dropped.last().filter(|(_, why)| why.is_by_turn()) {
        Some(&(member, why)) => {
            let how = if why == DropReason::NotDrawn { "at random" } else { "in turn" };
            Reason::new(format!("{name} {sends} through {from} to {members}, {how}."), why.explain().1)
                .by(Setting::dropping(run, decision, sender.app(), (member, why)))
        }
        None if decision.chosen.is_some() && rotates(run, sender) => {
            let text =
                format!("{name} {sends} through each server in turn. The last went through {from} to {members}.");
            Reason::new(text, Rule::LB_7)
        }
        None if decision.chosen.is_some() => {
            Reason::new(format!("{name} {sends} through {from}, and only to {members}."), Rule::None)
        }
        None => Reason::new(format!("The last send of {name} found no member."), Rule::None),
    }
}

fn sender_name(run: &Simulation, sender: Sender) -> Rc<str> {
    match sender {
        Sender::Client(app) => run.client_name(app),
        Sender::Member(member) => run.engine().topology().members[member].name.clone(),
    }
}
