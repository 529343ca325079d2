//! The answers to "why?" name the rule that decided, and just the settings that did, on the resource that has them.

use super::{Plan, Run};
use crate::domain::Kind;
use crate::engine::{Hindrance, MessageState};
use crate::explain::journey::Journey;
use crate::explain::{Answer, Explainer, Reason, Recent, why_waiting};
use crate::jms::MessageId;
use crate::seeded::{each_scenario, generate};

/// Each reason that cites anything, as `rule attribute@resource`.
pub fn causes<'a>(reasons: impl IntoIterator<Item = &'a Reason>) -> Vec<String> {
    let cause = |reason: &Reason| {
        let settings = reason.settings.iter().map(|setting| {
            let owner = setting.field.as_ref().map_or("", |(owner, _)| &owner.name);
            format!(" {}@{owner}", setting.attribute.name)
        });
        (reason.rule.to_string() + &settings.collect::<String>()).trim().to_owned()
    };
    reasons.into_iter().map(cause).filter(|cause| !cause.is_empty()).collect()
}

fn recent(run: &Run) -> Recent {
    let mut recent = Recent::default();
    run.simulation.clone().take_events().iter().for_each(|event| recent.hear(event));
    recent
}

fn journey(run: &Run, id: u64) -> Journey {
    let (mut journey, events) = (Journey::default(), run.simulation.clone().take_events());
    let own = events.iter().filter(|event| event.kind.subject() == Some(MessageId(id)));
    own.for_each(|event| journey.hear(&run.simulation, event));
    journey
}

fn travelled(run: &Run, id: u64) -> Vec<String> {
    causes(journey(run, id).hops.iter().flat_map(|hop| std::iter::once(&hop.reason).chain(&hop.filters)))
}

/// With whether it is passed over.
fn member(run: &Run, name: &str) -> (bool, Vec<String>) {
    let id = run.simulation.topology().members.iter().find(|(_, member)| *member.name == *name).unwrap().0;
    let answer = Explainer::new(&run.simulation, &recent(run)).why_member(id);
    (answer.is_hindered, causes(&answer.reasons))
}

fn idle(run: &Run, name: &str) -> Vec<String> {
    let client = run.simulation.clients().into_iter().find(|client| *client.name == *name).unwrap();
    causes(&Explainer::new(&run.simulation, &recent(run)).why_idle(&client).reasons)
}

fn waiting(run: &Run, id: u64) -> Vec<String> {
    causes(&why_waiting(&run.simulation, MessageId(id), journey(run, id).sources).unwrap().reasons)
}

fn starved(cause: &str) -> (bool, Vec<String>) {
    (true, vec![cause.to_owned()])
}

#[test]
fn lb_08_affinity_explains_an_empty_member_and_the_idle_consumer_behind_it() {
    let mut run = Plan::cluster(3).start();
    run.add("consumer c1", "factory: near").add("consumer c2", "factory: near, server: ms2").send(3, "factory: near");
    assert_eq!(member(&run, "jms2@q"), starved("LB-8 serverAffinityEnabled@near"));
    assert_eq!(member(&run, "jms3@q"), starved("LB-10"));
    assert_eq!(member(&run, "jms1@q"), (false, vec![]));
    assert_eq!(idle(&run, "c2"), ["LB-8 serverAffinityEnabled@near"]);
    let verdicts = journey(&run, 2).hops.remove(0).verdicts;
    let table: Vec<_> =
        verdicts.iter().map(|row| (&*row.name, row.dropped.as_ref().map(|why| why.rule.id()))).collect();
    assert_eq!(table, [("jms1@q", None), ("jms2@q", Some("LB-8")), ("jms3@q", Some("LB-10"))]);
}

#[test]
fn lb_08_a_default_factory_leads_to_the_clients_choice_of_factory() {
    let mut run = Plan::cluster(2).start();
    run.send(1, "factory: weblogic.jms.ConnectionFactory");
    let setting = journey(&run, 1).hops.remove(0).filters.remove(0).settings.remove(0);
    let (owner, field) = setting.field.unwrap();
    assert_eq!((setting.attribute.name, &*owner.name, field.name), ("serverAffinityEnabled", "p1", "factory"));
}

#[test]
fn lb_02_losing_a_turn_is_not_being_passed_over() {
    let mut run = Plan::cluster(3).start();
    run.send(1, "");
    assert_eq!(travelled(&run, 1), ["LB-2 loadBalancingPolicy@q"]);
    assert_eq!(member(&run, "jms3@q"), (false, vec!["LB-2 loadBalancingPolicy@q".to_owned()]));
}

#[test]
fn lb_05_a_pin_names_load_balancing_enabled() {
    let mut run = Plan::cluster(2).set("connectionFactory m!cf", "loadBalancingEnabled: false").start();
    assert_eq!(member(run.send(2, ""), "jms2@q"), starved("LB-5 loadBalancingEnabled@cf"));
}

#[test]
fn lb_13_per_jvm_names_the_producer_policy() {
    let plan = Plan::cluster(1).add("jmsServer jms2", "target: ms1");
    let mut run = plan.set("connectionFactory m!cf", "producerLoadBalancingPolicy: Per-JVM").start();
    assert_eq!(member(run.send(2, ""), "jms2@q"), starved("LB-13 producerLoadBalancingPolicy@cf"));
}

#[test]
fn lb_04_and_lb_19_explain_a_consumer_and_a_message_on_different_members() {
    let mut run = Plan::cluster(2).start();
    run.send(2, "").add("consumer c", "factory: near");
    assert_eq!(idle(&run, "c"), ["LB-4 forwardDelay@q", "LB-4", "LB-8 serverAffinityEnabled@near"]);
    assert_eq!(waiting(&run, 2), ["LB-19 forwardDelay@q"]);
    assert_eq!(why_waiting(&run.simulation, MessageId(1), Default::default()), None);
}

#[test]
fn ha_01_a_crash_strands_one_message_and_loses_another() {
    let mut run = Plan::cluster(1).start();
    run.send(1, "").send(1, "deliveryMode: Non-Persistent").crash("ms1");
    let reasons = vec!["HA-1".to_owned(), "HA-1 target@jms1".to_owned()];
    assert_eq!((waiting(&run, 1), member(&run, "jms1@q")), (reasons.clone(), (true, reasons)));
    assert_eq!(travelled(&run, 2), ["HA-1 deliveryMode@p2"]);
}

#[test]
fn flow_05_a_pipeline_explains_both_the_idle_consumer_and_the_waiting_messages() {
    let mut run = Plan::cluster(1).set("connectionFactory m!cf", "messagesMaximum: 3").start();
    run.add("consumer slow", "workMs: 9000").send(4, "");
    assert_eq!([2, 4].map(|id| waiting(&run, id)), [["FLOW-5 messagesMaximum@cf"]; 2]);
    assert_eq!((waiting(&run, 1), idle(&run, "slow")), (vec!["ACK-1".to_owned()], vec!["workMs@slow".to_owned()]));
    assert_eq!(idle(run.add("consumer quick", ""), "quick"), ["FLOW-5 messagesMaximum@cf"]);
}

#[test]
fn sel_01_a_selector_explains_both_sides() {
    let mut run = Plan::cluster(1).start();
    run.add("consumer c", "selector: 'JMSPriority > 7'").send(1, "");
    assert_eq!([waiting(&run, 1), idle(&run, "c")], [["SEL-1 selector@c"]; 2]);
}

#[test]
fn uoo_03_a_busy_unit_explains_both_sides() {
    let mut run = Plan::cluster(1).set("connectionFactory m!cf", "messagesMaximum: 1").start();
    run.add("consumer busy", "workMs: 9000").add("consumer free", "").send(3, "unitOfOrder: u");
    assert_eq!(idle(&run, "free"), ["UOO-3"]);
    assert_eq!(waiting(&run, 2), ["FLOW-5 messagesMaximum@cf", "UOO-3 unitOfOrder@p1"]);
    assert_eq!(waiting(&run, 3), ["UOO-3 unitOfOrder@p1"]);
}

#[test]
fn pause_03_explains_both_sides() {
    let mut run = Plan::cluster(1).start();
    run.add("consumer c", "").pause("consumption", "q").send(1, "");
    assert_eq!([waiting(&run, 1), idle(&run, "c")], [["PAUSE-3"]; 2]);
}

#[test]
fn prod_03_the_layer_that_won_is_the_one_named() {
    let mut run = Plan::cluster(1).set("connectionFactory m!cf", "defaultTimeToDeliver: 100").start();
    run.send(1, "").send(1, "timeToDeliver: 200");
    assert_eq!([1, 2].map(|id| waiting(&run, id)), [["MSG-11 defaultTimeToDeliver@cf"], ["MSG-11 timeToDeliver@p2"]]);
    run.add("template m!slow", "timeToDeliver: 300").set("distributedQueue m!q", "template: slow");
    assert_eq!(waiting(run.send(1, "timeToDeliver: 200"), 3), ["MSG-11 timeToDeliver@slow"]);
}

#[test]
fn red_05_a_poison_message_names_the_delay_and_the_limit() {
    let mut run = Plan::cluster(1).set("distributedQueue m!q", "redeliveryLimit: 1").start();
    run.add("consumer c", "failRate: 1, acknowledgeMode: Transacted, redeliveryDelay: 50").send(1, "");
    assert_eq!(waiting(&run, 1), ["RED-1 redeliveryDelay@c"]);
    assert_eq!(travelled(run.wait(100), 1), ["TX-2 redeliveryDelay@c", "RED-5 redeliveryLimit@q"]);
}

#[test]
fn red_03_an_endless_journey_keeps_its_first_and_last_hops() {
    let mut run = Plan::cluster(1).start();
    let hops = journey(run.add("consumer c", "failRate: 1, workMs: 1").send(1, "").wait(500), 1).hops;
    // A decision, a send, 501 deliveries and 500 returns.
    assert_eq!((hops.len(), &*hops[100].reason.text, hops[200].at_ms), (201, "803 more hops are left out.", 500));
}

#[test]
fn quo_04_a_send_that_times_out_ends_its_journey() {
    let plan = Plan::cluster(1).add("quota m!small", "messagesMaximum: 1").set("distributedQueue m!q", "quota: small");
    let mut run = plan.start();
    run.send(2, "sendTimeout: 30").wait(100);
    let told = travelled(&run, 2);
    assert_eq!(told[0], "QUO-4 messagesMaximum@small sendTimeout@p1");
    assert!(told[1].ends_with("messagesMaximum@small") && journey(&run, 2).is_over(), "{told:?}");
}

#[test]
fn sub_01_a_message_that_nobody_subscribes_to_is_lost() {
    let mut run = Plan::cluster(1).plain("topic", "t", "jms1").start();
    assert_eq!(travelled(run.send(1, "destination: t"), 1), ["SUB-1"]);
}

#[test]
fn dt_05_a_replica_waits_for_its_member() {
    let mut run = Plan::cluster(2).topic("Replicated").start();
    assert_eq!(waiting(run.crash("ms2").send(1, "destination: t"), 1), ["DT-5"]);
}

#[test]
fn saf_04_a_cut_link_holds_a_message_until_the_next_retry() {
    let mut run = Plan::cluster(1).importing().start();
    run.act("cutLink, link: wan").send(1, "destination: out, server: edge");
    assert_eq!(waiting(&run, 1), ["SAF-4 defaultRetryDelayBase@agent"]);
}

#[test]
fn flow_05_a_pipeline_is_a_hop_only_for_the_subscriber_that_was_busy() {
    let mut run = Plan::cluster(1).plain("topic", "t", "jms1").start();
    run.add("consumer slow", "destination: t, workMs: 50").add("consumer quick", "destination: t");
    run.send(2, "destination: t, everyMs: 10").wait(200);
    assert_eq!([1, 2].map(|id| travelled(&run, id).len()), [0, 1]);
}

fn told(answer: Answer) -> (&'static str, Vec<String>) {
    (answer.question, answer.reasons.into_iter().map(|reason| reason.text).collect())
}

fn shared(run: &Run) -> (&'static str, Vec<String>) {
    told(Explainer::new(&run.simulation, &recent(run)).why_shared(&|_, _| true).unwrap())
}

#[test]
fn ha_02_after_its_server_has_crashed_a_producer_is_not_said_to_send_and_affinity_is_not_blamed() {
    let mut run = Plan::cluster(2).start();
    run.send(9, "factory: near, everyMs: 5000");
    assert_eq!(member(&run, "jms2@q"), starved("LB-8 serverAffinityEnabled@near"));
    assert_eq!(shared(&run).1[0], "p1 sends through ms1, and only to jms1@q.");
    run.crash("ms1").wait(6000);
    assert_eq!(member(&run, "jms2@q"), starved("HA-2"));
    let cut_off = "p1 last sent through ms1, which is not running. It sends nothing now.";
    assert_eq!(shared(&run), ("How are sends shared?", vec![cut_off.to_owned()]));
}

#[test]
fn lb_07_a_producer_that_has_reconnected_elsewhere_is_not_explained_by_its_last_send() {
    let mut run = Plan::cluster(2).start();
    run.send(9, "factory: near, server: c1, everyMs: 5000").crash("ms1").wait(2000);
    assert_eq!(shared(&run).1, ["p1 last sent through ms1. It is now connected to ms2."]);
    assert_eq!(member(&run, "jms2@q"), (false, vec!["LB-7".to_owned()]));
}

#[test]
fn ha_01_a_member_that_has_stopped_or_started_outdates_the_last_send() {
    let mut run = Plan::cluster(2).start();
    run.send(9, "everyMs: 5000").crash("ms2");
    assert_eq!(shared(&run).1, ["jms2@q has stopped since the last send of p1."]);
    assert_eq!(shared(run.wait(5000).boot("ms2")).1, ["jms2@q has started since the last send of p1."]);
}

#[test]
fn a_member_with_messages_and_no_consumer_says_so() {
    let mut run = Plan::cluster(2).plain("topic", "t", "jms1").start();
    run.send(2, "").add("consumer c", "factory: near");
    run.add("consumer d", "destination: t, clientId: d, subscription: all").act("stopClient, client: d");
    run.send(3, "destination: t");
    let members = &run.simulation.topology().members;
    let id = |name: &str| members.iter().find(|(_, member)| *member.name == *name).unwrap().0;
    let first = |answer| Some(told(answer)).map(|(question, reasons)| (question, reasons[0].clone())).unwrap();
    let unread = ("Why do messages wait here?", "jms2@q holds 1 message and has no consumer.".to_owned());
    assert_eq!(first(Explainer::new(&run.simulation, &recent(&run)).why_member(id("jms2@q"))), unread);
    assert_eq!(
        first(Explainer::new(&run.simulation, &recent(&run)).why_members(&[id("jms1@q"), id("jms2@q")]).unwrap()),
        unread
    );
    assert_eq!(member(&run, "jms2@q").1[0], "LB-19 forwardDelay@q");
    assert!(!member(&run, "jms1@q").0);
    let subscription = first(Explainer::new(&run.simulation, &recent(&run)).why_member(id("t"))).1;
    assert_eq!(subscription, "Subscription d/all on t holds 3 messages and has no consumer.");
}

#[test]
fn tgt_11_the_factory_named_is_the_one_in_the_clients_own_cluster() {
    // Both `cf` in c1 and `ecf` on edge have the JNDI name cf.
    let mut run =
        Plan::cluster(1).importing().set("connectionFactory e!ecf", "defaultDeliveryMode: Non-Persistent").start();
    run.act("cutLink, link: wan").send(1, "destination: out, server: edge").crash("edge");
    assert_eq!(travelled(&run, 1), ["HA-1 defaultDeliveryMode@ecf"]);
}

#[test]
fn prod_02_a_factory_that_was_edited_after_the_connection_opened_is_still_the_layer_that_won() {
    let mut run = Plan::cluster(1).set("connectionFactory m!cf", "defaultTimeToDeliver: 900").start();
    run.send(2, "everyMs: 10").set("connectionFactory m!cf", "defaultTimeToDeliver: null").wait(10);
    // An override that came after the send has no say either.
    run.set("distributedQueue m!q", "timeToDeliver: 5");
    assert_eq!(waiting(&run, 2), ["MSG-11 defaultTimeToDeliver@cf"]);
}

#[test]
fn red_01_the_delay_named_is_that_of_the_consumer_that_returned_the_message() {
    let mut run = Plan::cluster(1).start();
    run.add("consumer other", "selector: 'JMSPriority = 9', acknowledgeMode: Transacted, redeliveryDelay: 7");
    run.add("consumer c", "failRate: 1, acknowledgeMode: Transacted, redeliveryDelay: 50").send(1, "");
    assert_eq!(waiting(&run, 1), ["RED-1 redeliveryDelay@c"]);
}

#[test]
fn quo_07_the_lower_size_limit_is_the_one_named() {
    let plan = Plan::cluster(1).set("jmsServer jms1", "maximumMessageSize: 10");
    assert_eq!(travelled(plan.start().send(1, "bodyBytes: 50"), 1), ["QUO-7 maximumMessageSize@jms1"]);
    let mut run = plan.set("distributedQueue m!q", "maximumMessageSize: 9").start();
    assert_eq!(travelled(run.send(1, "bodyBytes: 50"), 1), ["QUO-7 maximumMessageSize@q"]);
}

#[test]
fn whatever_waits_in_a_generated_run_has_a_cause_and_no_idle_consumer_is_told_that_nothing_waits() {
    each_scenario(0..40, generate::scenario, |scenario| {
        let mut run = Run::new(scenario.into());
        let (mut recent, mut journey) = (Recent::default(), Journey::default());
        for _ in 0..25 {
            for event in run.wait(173).simulation.take_events() {
                recent.hear(&event);
                journey.hear(&run.simulation, &event);
            }
            let (simulation, engine) = (&run.simulation, run.simulation.engine());
            let mut explainer = Explainer::new(simulation, &recent);
            for &member in engine.topology().members.ids() {
                assert!(!explainer.why_member(member).reasons.is_empty());
                for view in engine.first_messages(member, 2) {
                    assert!(!engine.hindrances_of_copy(member, &view).is_empty(), "{view:?}");
                    assert!(why_waiting(simulation, view.message.id, Default::default()).is_some());
                }
            }
            for client in simulation.clients().iter().filter(|client| client.kind != Kind::Producer) {
                assert!(!explainer.why_idle(client).reasons.is_empty(), "{}", client.name);
                for (member, found) in engine.hindrances_of_consumers(client.app) {
                    let queue =
                        member.filter(|&id| found == [Hindrance::Empty] && !engine.topology().members[id].is_topic);
                    let waits = |id| engine.messages(id).any(|view| view.state == MessageState::Visible);
                    assert!(!queue.is_some_and(waits), "{}", client.name);
                }
            }
        }
    });
}

#[test]
fn a_refused_or_dropped_message_names_the_limit_that_decided() {
    let mut run = Plan::cluster(2).set("server ms2", "maxMessageSize: 5000").start();
    assert_eq!(travelled(run.send(1, "server: ms2, bodyBytes: 5001"), 1).last().unwrap(), "QUO-8 maxMessageSize@ms2");

    let plan = Plan::cluster(1).plain("topic", "news", "jms1").set("topic news", "messagesLimitOverride: 1");
    let mut run = plan.add("consumer c", "destination: news, clientId: app, subscription: s").start();
    run.act("stopClient, client: c").send(2, "destination: news");
    assert_eq!(travelled(&run, 1), ["QUO-9 messagesLimitOverride@news"]);

    let plan = Plan::cluster(1).importing();
    let mut run =
        plan.set("safImportedDestinations imports", "useSAFTimeToLiveDefault: true, timeToLiveDefault: 5").start();
    run.act("cutLink, link: wan").send(1, "destination: out, server: edge").wait(30_000);
    assert_eq!(travelled(&run, 1), ["EXP-1 timeToLiveDefault@imports"]);
}

#[test]
fn a_return_names_the_timeout_the_pipeline_and_an_edit_that_came_too_late() {
    let plan = Plan::cluster(1).set("connectionFactory cf", "transactionTimeout: 1, xaConnectionFactoryEnabled: true");
    let mut run = plan.clone().add("consumer c", "acknowledgeMode: Transacted, workMs: 5000").start();
    assert_eq!(travelled(run.send(1, "").until(1000), 1)[0], "TX-6 transactionTimeout@cf");

    let mut run =
        plan.add("mdb b", "factory: cf, containerTransaction: true, maxThreads: 1, workMs: 10, failRate: 1").start();
    run.send(2, "").set("distributedQueue q", "redeliveryLimit: 0").until(15);
    assert_eq!(travelled(&run, 1), ["TX-2", "FLOW-7 messagesMaximum@cf"]);
    assert!(journey(&run, 1).hops.iter().any(|hop| hop.reason.text.contains("when it arrived")));
}

/// What `run --explain` and the page say of the first message, which are the same.
fn reasons_for_first_message(plan: Plan, destination: &str) -> Vec<String> {
    let plan =
        plan.add("producer p", &format!("destination: {destination}, count: 1, startMs: 5, properties: {{k: -1}}"));
    let lines = plan.scenario().explain(10).waiting_messages.swap_remove("ID:1").unwrap();
    let answer = why_waiting(&plan.start().until(10).simulation, MessageId(1), Default::default()).unwrap();
    assert!(lines.iter().map(|line| &line.text).eq(answer.reasons.iter().map(|reason| &reason.text)));
    lines.into_iter().map(|line| line.text).collect()
}

#[test]
fn a_waiting_message_gets_eight_reasons_and_the_count_of_the_others() {
    let selecting = |count| {
        let plan = (0..count)
            .fold(Plan::cluster(1), |plan, n| plan.add(&format!("consumer k{n}"), &format!("selector: k = {n}")));
        reasons_for_first_message(plan, "q")
    };
    let mut wanted: Vec<_> = (0..8).map(|n| format!("It does not match the selector of k{n}.")).collect();
    assert_eq!(selecting(8), wanted);
    wanted.push("There are these reasons and 492 more.".to_owned());
    assert_eq!(selecting(500), wanted);
}

#[test]
fn the_eight_reasons_cover_all_copies_of_a_topic_message() {
    let plan = (0..20).fold(Plan::cluster(1).plain("topic", "news", "jms1"), |plan, n| {
        plan.add(
            &format!("consumer k{n}"),
            &format!("destination: news, clientId: id{n}, subscription: s{n}, stopMs: 1"),
        )
    });
    let reasons = reasons_for_first_message(plan, "news");
    assert_eq!(reasons[7..], ["Subscription s7 on news has no consumer open.", "There are these reasons and 12 more."]);
}

#[test]
fn the_listeners_of_a_pool_give_a_waiting_message_one_reason() {
    let plan = Plan::cluster(1).add("mdb b", "selector: k = 0");
    assert_eq!(reasons_for_first_message(plan, "q"), ["It does not match the selector of b."]);
}
