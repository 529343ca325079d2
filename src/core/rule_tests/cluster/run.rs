//! Drives a simulation one command at a time, and reads it by name. Every move checks that the ledger adds up.

use std::rc::Rc;

use super::plan::{command, edit};
use crate::engine::{DropReason, EventKind, Ledger, Loss};
use crate::rule::Rule;
use crate::scenario::{Command, Scenario};
pub use crate::seeded::EVERYTHING;
use crate::seeded::assert_balanced;
use crate::sim::{ConsumerReport, DestinationReport, Simulation};

#[derive(Clone)]
pub struct Run {
    pub simulation: Simulation,
    senders: u32,
}

impl Run {
    #[track_caller]
    pub fn new(scenario: Rc<Scenario>) -> Self {
        let mut run = Self { simulation: Simulation::new(scenario, EVERYTHING), senders: 0 };
        run.until(0);
        run
    }

    #[track_caller]
    pub fn until(&mut self, at_ms: u64) -> &mut Self {
        assert!(self.simulation.advance(at_ms, 1_000_000), "it does not run: {:?}", self.simulation.findings());
        assert_balanced(&self.ledger());
        self
    }

    #[track_caller]
    pub fn wait(&mut self, span_ms: u64) -> &mut Self {
        self.until(self.simulation.now_ms() + span_ms)
    }

    #[track_caller]
    fn apply(&mut self, command: &Command) -> &mut Self {
        self.simulation.apply(command).unwrap();
        self.wait(0)
    }

    #[track_caller]
    pub fn act(&mut self, step: &str) -> &mut Self {
        self.apply(&command(step))
    }

    pub fn refusal_of(&mut self, step: &str) -> String {
        self.simulation.apply(&command(step)).unwrap_err().to_string()
    }

    #[track_caller]
    pub fn add(&mut self, resource: &str, attributes: &str) -> &mut Self {
        self.apply(&edit("add", resource, attributes))
    }

    #[track_caller]
    pub fn set(&mut self, resource: &str, attributes: &str) -> &mut Self {
        self.apply(&edit("set", resource, attributes))
    }

    pub fn crash(&mut self, server: &str) -> &mut Self {
        self.act(&format!("crash, server: {server}"))
    }

    pub fn shut_down(&mut self, server: &str) -> &mut Self {
        self.act(&format!("shutdown, server: {server}"))
    }

    pub fn boot(&mut self, server: &str) -> &mut Self {
        self.act(&format!("start, server: {server}"))
    }

    pub fn pause(&mut self, operation: &str, destination: &str) -> &mut Self {
        self.act(&format!("pause, operation: {operation}, destination: {destination}"))
    }

    /// A new producer sends now. They are called p1, p2, and so on.
    #[track_caller]
    pub fn send(&mut self, count: u64, attributes: &str) -> &mut Self {
        self.senders += 1;
        self.add(&format!("producer p{}", self.senders), &format!("count: {count}, {attributes}"))
    }

    /// One figure for each member of a destination, in configuration order.
    fn each<T>(&self, destination: &str, figure: impl Fn(DestinationReport) -> T) -> Vec<T> {
        let all = self.simulation.report().destinations.into_iter();
        all.filter(|(name, _)| name.rsplit('@').next() == Some(destination)).map(|(_, member)| figure(member)).collect()
    }

    pub fn received(&self, destination: &str) -> Vec<u64> {
        self.each(destination, |member| member.received)
    }

    pub fn held(&self, destination: &str) -> Vec<u64> {
        self.each(destination, |member| member.current + member.pending)
    }

    pub fn consumers(&self, destination: &str) -> Vec<u64> {
        self.each(destination, |member| member.consumers)
    }

    /// Where each member runs, or `-`.
    pub fn hosts(&self, destination: &str) -> Vec<String> {
        self.each(destination, |member| if member.running { member.server } else { "-".to_owned() })
    }

    pub fn consumer(&self, name: &str) -> ConsumerReport {
        self.simulation.report().consumers[name]
    }

    pub fn consumed(&self, name: &str) -> u64 {
        self.consumer(name).acknowledged
    }

    pub fn sent_and_failed(&self, producer: &str) -> (u64, u64) {
        let report = self.simulation.report().producers[producer];
        (report.sent, report.failed)
    }

    /// Each distinct error as `exception rule`.
    pub fn errors(&self, client: &str) -> Vec<String> {
        let errors = self.simulation.report().errors.into_iter().filter(|error| error.client == client);
        errors.map(|error| format!("{} {}", error.exception, error.rule)).collect()
    }

    pub fn log(&self, part: &str) -> Vec<String> {
        self.simulation.report().log.into_iter().filter(|line| line.contains(part)).collect()
    }

    /// The rules that the findings cite.
    pub fn warnings(&self) -> Vec<Rule> {
        self.simulation.findings().iter().map(|finding| finding.rule).collect()
    }

    pub fn ledger(&self) -> Ledger {
        self.simulation.engine().ledger()
    }

    pub fn lost(&self, why: Loss) -> u64 {
        self.ledger().lost.get(&why).copied().unwrap_or(0)
    }

    /// The JMS servers that took the sends since the events were last read, in order.
    pub fn route(&mut self) -> Vec<String> {
        let (events, topology) = (self.simulation.take_events(), self.simulation.topology());
        let members = events.iter().filter_map(|event| match event.kind {
            EventKind::Sent { member, .. } => Some(&topology.members[member]),
            _ => None,
        });
        members.map(|member| topology.jms_servers[member.jms_server].name.to_string()).collect()
    }

    /// The latest load-balancing decision: the JMS server chosen, and those dropped with their reasons.
    #[track_caller]
    pub fn assert_decision(&mut self, chosen: Option<&str>, dropped: &[(&str, DropReason)]) {
        let (events, topology) = (self.simulation.take_events(), self.simulation.topology());
        let latest = events.into_iter().rev().find_map(|event| match event.kind {
            EventKind::Routed { decision, .. } => Some(decision),
            _ => None,
        });
        let decision = latest.expect("something was balanced");
        let name = |member| &*topology.jms_servers[topology.members[member].jms_server].name;
        let reasons: Vec<_> = decision.dropped.iter().map(|&(member, why)| (name(member), why)).collect();
        assert_eq!((decision.chosen.map(name), &reasons[..]), (chosen, dropped));
    }

    /// The servers whose connections took a delivery since the events were last read, with their counts.
    pub fn deliveries_by_server(&mut self) -> Vec<String> {
        let (events, topology) = (self.simulation.take_events(), self.simulation.topology());
        let mut counts = std::collections::BTreeMap::<_, u64>::new();
        for event in events {
            if let EventKind::Delivered { via, .. } = event.kind {
                *counts.entry(&topology.servers[via].name).or_default() += 1;
            }
        }
        counts.iter().map(|(server, count)| format!("{server}: {count}")).collect()
    }

    /// The servers that host the open producers' and consumers' connections, oldest first.
    pub fn connection_hosts(&self) -> Vec<String> {
        let mut attachments = self.simulation.engine().attachments();
        attachments.sort_by_key(|attachment| attachment.app);
        attachments.iter().map(|found| self.simulation.topology().servers[found.server].name.to_string()).collect()
    }
}
