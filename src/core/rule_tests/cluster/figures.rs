//! The ledger agrees with itself, with the clients' own counts and with what a command is said to cost.

use super::plan::command;
use super::{Plan, Run};
use crate::engine::{Interest, Loss};
use crate::rule::Rule;
use crate::seeded::{each_scenario, generate};
use crate::sim::ledger::Figure;
use crate::sim::{ClientStatus, Simulation};

fn count(run: &Run, key: &str) -> u64 {
    run.simulation.report().ledger[key]
}

fn parts(run: &Run, figure: Figure) -> Vec<String> {
    run.simulation.figures().parts(figure).iter().map(|part| format!("{} {}", part.count, part.words)).collect()
}

/// The topic `t` with the idle durable subscriptions `a/one` and `b/two`, which each hold three messages.
fn subscribed() -> Run {
    let mut run = Plan::cluster(1).plain("topic", "t", "jms1").plain("topic", "unheard", "jms1").start();
    run.add("consumer a", "destination: t, clientId: a, subscription: one").act("stopClient, client: a");
    run.add("consumer b", "destination: t, clientId: b, subscription: two").act("stopClient, client: b");
    run.send(3, "destination: t");
    run
}

#[test]
fn the_ledger_counts_every_kind_of_failed_send() {
    let mut run = Plan::cluster(2).plain("queue", "next", "jms1").start();
    run.pause("production", "next").send(4, "destination: next");
    run.crash("ms2").send(3, "server: ms2");
    run.add("consumer c", "forwardTo: next, workMs: 10").send(1, "").wait(10);
    assert_eq!(parts(&run, Figure::Failed), ["4 by p1", "3 by p2", "1 by c"]);
    assert_eq!((count(&run, "failed"), count(&run, "sent"), count(&run, "lost")), (8, 1, 0));
}

#[test]
fn failed_sends_start_afresh_with_the_rest_of_the_ledger() {
    let plan = Plan::cluster(1).add("producer p", "destination: nowhere, count: 5, everyMs: 10");
    let progress = plan.start().wait(25).simulation.progress();
    let (mut resumed, _) = Simulation::resume(plan.scenario(), None, &progress, Vec::new(), Interest::default());
    resumed.advance(1000, u64::MAX);
    assert_eq!((resumed.report().ledger["failed"], resumed.report().producers["p"].failed), (2, 5));
}

#[test]
fn a_producer_is_failing_until_a_send_gets_through() {
    let mut run = Plan::cluster(1).start();
    let status = |run: &Run| run.simulation.clients()[0].status;
    assert_eq!(status(run.send(9, "everyMs: 10")), ClientStatus::Running);
    assert_eq!(status(run.pause("production", "q").wait(10)), ClientStatus::Failing);
    run.simulation.apply(&command("send, client: p1")).unwrap();
    assert_eq!(status(&run), ClientStatus::Failing);
    assert_eq!(status(run.act("resume, operation: production, destination: q").wait(10)), ClientStatus::Running);
}

#[test]
fn msg_10_a_message_is_delivered_twice_only_with_its_second_delivery() {
    let mut run = Plan::cluster(1).start();
    run.add("consumer c", "failRate: 1, acknowledgeMode: Transacted, redeliveryDelay: 50").send(1, "");
    assert_eq!((count(run.wait(49), "repeated"), run.consumer("c").delivered), (0, 1));
    assert_eq!((parts(run.wait(1), Figure::Repeated), run.consumer("c").delivered), (vec!["1 rolled back".into()], 2));
    assert_eq!(count(run.act("deleteMessages, destination: q").wait(100), "repeated"), 1);
}

#[test]
fn red_05_the_page_and_the_report_both_keep_discarded_apart_from_lost() {
    let mut run = Plan::cluster(1).set("distributedQueue m!q", "redeliveryLimit: 0").start();
    run.add("consumer c", "failRate: 1").send(2, "").act("stopClient, client: c");
    run.send(1, "deliveryMode: Non-Persistent").crash("ms1");
    let figures = run.simulation.figures();
    assert_eq!([Figure::Discarded, Figure::Lost].map(|figure| figures.count(figure)), [2, 1]);
    assert_eq!([count(&run, "discarded"), count(&run, "lost")], [2, 1]);
}

#[test]
fn a_topics_waiting_messages_are_broken_down_by_subscription() {
    let run = subscribed();
    assert_eq!(count(&run, "waiting"), 6);
    assert_eq!(parts(&run, Figure::Waiting), ["3 t, for subscription a/one", "3 t, for subscription b/two"]);
}

#[test]
fn lat_02_sends_that_wait_in_a_producer_are_unfinished() {
    let plan = Plan::cluster(1).add("quota m!small", "messagesMaximum: 1").set("distributedQueue m!q", "quota: small");
    let mut run = plan.start();
    run.wait(100).send(2, "sendTimeout: 9000").act("send, client: p1, count: 5").wait(400);
    let unfinished = run.simulation.report().latency.unfinished;
    assert_eq!((unfinished.count, unfinished.oldest_ms), (7, 400));
}

#[test]
fn deleting_or_moving_one_subscriptions_copy_leaves_the_others() {
    let mut run = subscribed();
    run.act("deleteMessages, destination: t, arrival: 1, copiesOf: a/one");
    assert_eq!(parts(&run, Figure::Waiting), ["2 t, for subscription a/one", "3 t, for subscription b/two"]);
    run.act("moveMessages, destination: t, to: jms1@q, copiesOf: b/two");
    assert_eq!(parts(&run, Figure::Waiting), ["3 jms1@q", "2 t, for subscription a/one"]);
    assert_eq!(count(&run, "lost"), 1);
    let refusal = run.refusal_of("deleteMessages, destination: t, copiesOf: a/on");
    assert_eq!(refusal, "There is no subscription a/on. The nearest is a/one.");
}

#[test]
fn sub_01_what_a_move_would_lose_is_known_before_it_is_made() {
    let mut run = subscribed();
    run.add("consumer picky", "destination: unheard, selector: 'JMSPriority = 9'").send(2, "").send(1, "priority: 9");
    let losses = |step: &str| run.simulation.losses_from(&[command(&format!("moveMessages, {step}"))]);
    assert_eq!(losses("destination: q, to: unheard"), [(Loss::NoSubscriber, 2)]);
    assert_eq!(losses("destination: t, to: jms1@q"), [(Loss::Deleted, 3)]);
    assert_eq!(losses("destination: t, to: jms1@q, copiesOf: a/one"), []);
    assert_eq!(losses("destination: q, to: t"), []);
    assert_eq!(count(&run, "lost"), 0);
}

#[test]
fn dt_07_a_durable_subscriber_is_warned_off_the_name_of_a_distributed_topic() {
    for (destination, warnings) in [("t", &[Rule::DT_7][..]), ("jms1@t", &[])] {
        let attributes = format!("destination: {destination}, clientId: c, subscription: all");
        let run = Plan::cluster(2).topic("Replicated").add("consumer c", &attributes).start();
        assert_eq!((&run.warnings()[..], run.errors("c").len()), (warnings, warnings.len()));
    }
}

#[test]
fn saf_03_an_interrupted_forward_is_a_repeat_only_once_it_is_made_again() {
    let mut run = Plan::cluster(1).importing().set("safQueue e!out", "persistentQos: At-Least-Once").start();
    run.act("cutLink, link: wan, midForward: true").send(1, "destination: out, server: edge").wait(100);
    assert_eq!((run.received("q"), count(&run, "repeated")), (vec![1], 0));
    run.act("mendLink, link: wan").wait(5000);
    assert_eq!((run.received("q"), count(&run, "repeated")), (vec![2], 1));
}

#[test]
fn in_generated_runs_every_breakdown_adds_up_and_the_figures_agree() {
    use Figure::*;
    each_scenario(0..60, generate::scenario, |scenario| {
        let mut run = Run::new(scenario.into());
        for _ in 0..25 {
            run.wait(173).simulation.take_events();
            let (simulation, engine) = (&run.simulation, run.simulation.engine());
            let figures = simulation.figures();
            for figure in [Failed, Waiting, InFlight, Stranded, Consumed, Lost, Repeated] {
                let sum: u64 = figures.parts(figure).iter().map(|part| part.count).sum();
                assert_eq!(sum, figures.count(figure), "{figure:?}");
            }
            let temporary = engine.temporary_destinations().into_iter().map(|(member, _)| member);
            let members = engine.topology().members.ids().iter().copied().chain(temporary);
            let held =
                members.map(|id| engine.member_statistics(id)).map(|it| it.current.messages + it.pending.messages);
            assert_eq!(held.sum::<u64>(), engine.messages_held());
            let copies: u64 = [Waiting, InFlight, Stranded].map(|figure| figures.count(figure)).iter().sum();
            assert!(engine.unfinished().count >= copies);
            let failed: u64 = simulation.report().producers.values().map(|producer| producer.failed).sum();
            assert!(figures.count(Failed) >= failed);
        }
    });
}
