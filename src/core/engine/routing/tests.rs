use super::chain::Candidate;
use super::*;
use crate::domain::Id;
use crate::engine::fixture::{self, member, server};

/// Where the next sends from ms2 to dq go, after the members named have stopped, and the last decision.
fn route(stopped: &[&str], route: SendRoute, sends: usize) -> (Vec<String>, Vec<DropReason>) {
    let (mut env, mut routing) = (fixture::env(""), Routing::new(0));
    let mut members = fixture::destinations(&mut env);
    for name in stopped {
        let id = member(&env, name);
        members.stop(&mut env, id);
    }
    routing.adopt(&env.topology);
    let (destination, asker) = (env.topology.distributed.ids()[0], Asker::Connection(FactoryId::from_index(0)));
    let inquiry = Inquiry { destination, app: None, asker, server: server(&env, "ms2"), message: None };
    let mut send = |_| {
        let around = Surroundings { cluster: &Cluster::default(), network: &Network::default(), members: &members };
        let chosen = routing.route_send(&mut env, around, inquiry, route, &|_, _| false);
        members[chosen.unwrap()].spec().name.to_string()
    };
    let chosen = (0..sends).map(&mut send).collect();
    let Some(EventKind::Routed { decision, .. }) = env.journal.take_events().pop().map(|event| event.kind) else {
        panic!("the last event is a decision");
    };
    (chosen, decision.dropped.iter().map(|&(_, why)| why).collect())
}

#[test]
fn lb_02_round_robin_passes_over_a_stopped_member_and_says_so() {
    let (chosen, dropped) = route(&["jms2@dq"], SendRoute::default(), 3);
    assert_eq!(chosen, ["jms1@dq", "moving@dq", "jms1@dq"]);
    assert_eq!(dropped, [DropReason::Stopped, DropReason::NotItsTurn]);
}

#[test]
fn lb_08_affinity_keeps_to_the_local_member_and_yields_when_there_is_none() {
    let affinity = SendRoute { affinity: true, ..SendRoute::default() };
    assert_eq!(route(&[], affinity, 2).0, ["jms2@dq", "jms2@dq"]);
    assert_eq!(route(&["jms2@dq"], affinity, 2).0, ["jms1@dq", "moving@dq"]);
}

#[test]
fn lb_03_a_cycle_gives_each_member_as_many_turns_as_its_weight() {
    let candidate = |index: u32, weight| Candidate { member: MemberId::from_index(index as usize), index, weight };
    let (mut balancer, candidates) = (Balancer::new(0, "dq"), [candidate(0, 1), candidate(1, 3)]);
    let turns =
        [(); 8].map(|()| balancer.next_in_turn(Balanced::Producer, ServerId::from_index(0), &candidates).index());
    assert_eq!(turns, [0, 1, 1, 1, 0, 1, 1, 1]);
}
