//! One rule at a time.

use serde_json::json;

use super::*;
use crate::domain::ResourceKey;
use crate::domain::catalog::client::COUNT;
use crate::scenario::Edit;

const BEAN: &str = "mdbs: [{name: b, destination: q, targets: [c1], maxThreads: 1, workMs: 50}]";

fn harms(row: &Row) -> Vec<(Harm, u64)> {
    row.cells.iter().map(|cell| (cell.harm, cell.count)).collect()
}

fn faults(rehearsal: &Rehearsal) -> Vec<&str> {
    let mut rows: Vec<_> = rehearsal.rows.iter().collect();
    rows.sort_by_key(|row| row.number);
    rows.into_iter().map(|row| &*row.fault).collect()
}

#[test]
fn reh_01_a_fault_lasts_the_outage_and_then_the_producers_stop() {
    let scenario = lone("", "everyMs: 100", "workMs: 0", "rehearsal: {outageMs: 5000}");
    let rehearsal = rehearse(&scenario);
    assert_eq!(harms(row(&rehearsal, "crash s")), [(Harm::Refused, 50)]);
    assert_eq!(rehearsal.headline().split_once(". ").unwrap().1, "If s dies, q refuses every send.");
}

#[test]
fn reh_01_the_default_outage_outlasts_the_failover() {
    let rehearsal = rehearse(&parse(include_str!("sound.yaml")));
    assert_eq!(row(&rehearsal, "crash ms2").count(Harm::Stranded), 0);
    assert_eq!(row(&rehearsal, "crash far").count(Harm::Stranded), 1);
}

#[test]
fn reh_02_the_faults_are_all_that_the_domain_allows() {
    let clients =
        format!("producers: [{{name: p, destination: q, count: 2}}], consumers: [{{name: c, destination: q}}], {BEAN}");
    let expected = [
        "crash ms1",
        "crash ms2",
        "shutdown ms1",
        "shutdown ms2",
        "rollingRestart c1",
        "failStore disk@ms1",
        "failStore disk@ms2",
        "fillStore disk@ms1",
        "fillStore disk@ms2",
        "partition ms1",
        "partition ms2",
        "killClient p",
        "killClient c",
        "loseConfirmation p",
    ];
    assert_eq!(faults(&rehearse(&cluster(2, "", &clients))), expected);
}

#[test]
fn reh_02_a_pair_finds_what_no_single_fault_does() {
    let scenario =
        cluster(2, "", &format!("producers: [{{name: p, factory: cf, destination: q, everyMs: 500}}], {BEAN}"));
    let plan = Plan::new(Rc::new(scenario), RehearsalOptions { pairs: true }).unwrap();
    let rehearsal = plan.run_all();
    assert!(row(&rehearsal, "crash ms1").outage().is_none() && row(&rehearsal, "crash ms2").outage().is_none());
    assert!(
        rehearsal.headline().ends_with("If ms1 dies and ms2 dies, q refuses every send."),
        "{}",
        rehearsal.headline()
    );
    assert!(!faults(&rehearsal).contains(&"crash ms1 + shutdown ms1"));
    run_witnesses(&plan, &rehearsal);
}

#[test]
fn reh_02_a_rolling_restart_closes_a_queue_for_the_turn_of_its_server() {
    let mut scenario = parse(include_str!("sound.yaml"));
    scenario
        .edit(&Edit::set(&ResourceKey::new(Kind::Producer, "buyer"), json!({ "server": "ms3", "count": 200 })))
        .unwrap();
    assert_eq!(row(&rehearse(&scenario), "rollingRestart c1").outage().unwrap().shut_out, ["buyer"]);
}

#[test]
fn reh_03_a_window_of_one_millisecond_is_found_late_in_a_run() {
    let scenario = lone("deliveryMode: Non-Persistent", "count: 1, startMs: 777777", "workMs: 1", "");
    let cell = row(&rehearse(&scenario), "crash s").cell(Harm::Lost).cloned().unwrap();
    assert_eq!((cell.count, cell.trial.begins_ms()), (1, 777_778));
}

#[test]
fn reh_03_the_peak_of_the_backlog_is_found() {
    let scenario = lone("deliveryMode: Non-Persistent", "count: 40, everyMs: 10", "startMs: 5000, workMs: 10", "");
    assert_eq!(row(&rehearse(&scenario), "crash s").count(Harm::Lost), 40);
}

#[test]
fn reh_04_only_what_the_unharmed_run_does_not_show_counts() {
    // Nobody consumes, and from the sixth send on the quota refuses.
    let mut scenario = lone("", "count: 8, everyMs: 100", "", "");
    scenario.edit(&Edit::set(&ResourceKey::new(Kind::JmsServer, "j"), json!({ "messagesMaximum": 5 }))).unwrap();
    let rehearsal = rehearse(&scenario);
    assert_eq!(harms(row(&rehearsal, "crash s")), [(Harm::Stranded, 5), (Harm::Refused, 5)]);
    assert!(
        rehearsal
            .scope()
            .contains(&"Even without a fault there is harm, which no row counts: 5 stuck and 3 refused.".to_owned())
    );
}

#[test]
fn reh_04_what_expires_or_is_dead_lettered_is_not_lost_or_stuck() {
    for queue in ["timeToLive: 1000", "redeliveryLimit: 0, errorDestination: dead"] {
        let rehearsal = rehearse(&lone(queue, "count: 1", "workMs: 100", ""));
        assert_eq!(row(&rehearsal, "killClient c").cells, [], "{queue}");
    }
}

#[test]
fn reh_04_a_message_counts_as_repeated_once_and_an_unseen_one_not_at_all() {
    let rehearsal = rehearse(&lone("", "count: 5, everyMs: 0", "workMs: 100", ""));
    assert_eq!(harms(row(&rehearsal, "killClient c")), [(Harm::Repeated, 1)]);
}

#[test]
fn reh_04_work_that_is_done_is_not_lost_though_it_was_never_acknowledged() {
    let scenario = lone("deliveryMode: Non-Persistent", "count: 3", "workMs: 0, acknowledgeMode: Dups-Ok", "");
    assert_eq!(row(&rehearse(&scenario), "crash s").count(Harm::Lost), 0);
}

#[test]
fn reh_04_a_durable_subscription_is_taken_to_be_older_than_the_fault() {
    let on_topic = |consumer| {
        let mut scenario = lone("", "count: 3", consumer, "");
        let queue = ResourceKey::in_module(Kind::Queue, "m", "q");
        let attributes = scenario.model.get(&queue).unwrap().attributes.clone();
        scenario.model.delete(&queue);
        scenario.model.put(queue.sibling(Kind::Topic, "q"), attributes);
        row(&rehearse(&scenario), "killClient c").count(Harm::Lost)
    };
    assert_eq!([on_topic("workMs: 1"), on_topic("workMs: 1, subscription: news, clientId: me")], [3, 0]);
}

#[test]
fn reh_04_a_delayed_message_is_not_stuck() {
    let scenario = lone(
        "redeliveryDelay: 900000",
        "count: 2, timeToDeliver: 600000",
        "workMs: 9, acknowledgeMode: Transacted",
        "",
    );
    assert!(!rehearse(&scenario).has_forbidden_harm());
}

#[test]
fn reh_04_a_poison_message_in_an_endless_loop_ends_the_run_all_the_same() {
    let rehearsal = rehearse(&lone("", "count: 1", "failRate: 1", "untilMs: 100\nrehearsal: {outageMs: 100}"));
    assert!(rehearsal.rows.iter().all(|row| !row.is_cut_short) && !rehearsal.has_forbidden_harm());
}

#[test]
fn reh_04_a_unit_that_only_each_member_keeps_in_order_is_reordered() {
    let scenario = cluster(
        2,
        "defaultUnitOfOrder: true, timeToDeliver: 200",
        &format!("producers: [{{name: p, factory: cf, server: ms1, destination: q, count: 6}}], {BEAN}"),
    );
    let plan = plan(&scenario);
    let rehearsal = plan.run_all();
    let cell = row(&rehearsal, "crash ms2").cell(Harm::Reordered).unwrap();
    assert_eq!(cell.cause.settings[0].attribute, "defaultUnitOfOrder");
    run_witnesses(&plan, &rehearsal);
    let repair = repair(&scenario, &rehearsal, Some(Aim { harms: vec![Harm::Reordered], outages: false }));
    assert!(repair.is_complete(), "{repair:#?}");
}

#[test]
fn reh_04_recovery_lasts_until_the_backlog_is_as_usual() {
    // Ten wait when the consumer is back. It takes the first at once, and the last after nine times its work.
    let scenario = lone("", "everyMs: 1000", "workMs: 100, receiveWith: Receive", "rehearsal: {outageMs: 10000}");
    assert_eq!(row(&rehearse(&scenario), "killClient c").recovery_ms, Some(900));
    let deaf = lone("", "count: 3", "workMs: 50, reconnect: false", "");
    assert_eq!(row(&rehearse(&deaf), "crash s").recovery_ms, None);
}

#[test]
fn reh_05_a_witness_has_no_step_client_or_message_to_spare() {
    let mut scenario = parse(include_str!("sound.yaml"));
    scenario.script =
        parse("script: [{atMs: 5, do: slow, client: reader, factor: 2}, {atMs: 9, do: send, client: clerk}]").script;
    let edit = Edit::set(&ResourceKey::new(Kind::Consumer, "bookkeeper"), json!({ "reconnect": false }));
    scenario.edit(&edit).unwrap();
    let plan = plan(&scenario);
    let rehearsal = plan.run_all();
    let crash = row(&rehearsal, "crash far");
    let witness = plan.witness(crash, crash.cell(Harm::Stuck).unwrap()).scenario();
    assert_eq!(Witness::of(&scenario, crash, crash.cell(Harm::Stuck).unwrap()).unwrap().scenario(), witness);
    let clients: Vec<_> = witness.model.iter().filter(|it| it.key.kind.is_client()).collect();
    let clients: Vec<_> = clients.iter().map(|it| (&*it.key.name, it.attributes.limit(&COUNT))).collect();
    assert_eq!(clients, [("clerk", Some(1)), ("bookkeeper", None)]);
    assert_eq!(
        witness.script.iter().map(|step| step.command.summary()).collect::<Vec<_>>(),
        ["crash far", "start far"]
    );
}

#[test]
fn reh_06_the_scenario_says_what_is_forbidden() {
    let with = |rest| rehearse(&lone("", "count: 3", "workMs: 10", rest)).has_forbidden_harm();
    assert_eq!(
        [with(""), with("rehearsal: {forbid: [Repeated]}"), with("REHEARSAL: {forbid: refused}")],
        [false, true, true]
    );
    assert!(
        !rehearse(&lone("deliveryMode: Non-Persistent", "count: 1", "workMs: 9", "rehearsal: {forbid: []}"))
            .has_forbidden_harm()
    );
}

#[test]
fn reh_06_the_key_is_saved_as_it_was_read_and_its_mistakes_have_a_place() {
    for text in ["rehearsal: {outageMs: '500', forbid: [stuck, lost]}", "rehearsal: {forbid: []}"] {
        let scenario = parse(text);
        assert_ne!(scenario, Scenario::default());
        assert_eq!(parse(&scenario.to_yaml()), scenario);
    }
    for (text, column, part) in
        [("{forbid: [lots]}", 22, "lost"), ("{outageMs: 0}", 23, "1 or more"), ("{outage: 1}", 13, "outageMs")]
    {
        let error = Scenario::parse(&format!("rehearsal: {text}")).unwrap_err();
        assert!(error.column == column && error.message.contains(part), "{error}");
    }
}

#[test]
fn reh_07_it_says_so_when_no_setting_helps() {
    let scenario = lone("", "count: 3", "workMs: 10", "rehearsal: {forbid: [stranded]}");
    let repair = repair(&scenario, &rehearse(&scenario), None);
    assert_eq!(
        (repair.changes.len(), &*repair.verdict()),
        (0, "No setting that was tried removes the stranded messages.")
    );
    let mut report = json!({});
    repair.add_to(&mut report, &scenario);
    assert_eq!(report.get("repair"), Some(&json!(null)));
}

#[test]
fn reh_07_a_queue_with_one_member_is_spread_without_moving_a_plain_queue_beside_it() {
    let scenario = parse(&format!(
        "domain:
  clusters: [{{name: c1}}]
  servers: [{{name: ms1, cluster: c1}}, {{name: ms2, cluster: c1}}]
  jmsServers: [{{name: j1, target: ms1}}, {{name: j2, target: ms2}}]
  modules:
  - name: m
    targets: [c1]
    subdeployments: [{{name: one, targets: [j1]}}]
    queues: [{{name: plain, subdeployment: one}}]
    distributedQueues: [{{name: q, jndiName: q, subdeployment: one}}]
clients: {{producers: [{{name: p, destination: q, everyMs: 500}}], {BEAN}}}"
    ));
    let repair = repair(&scenario, &rehearse(&scenario), None);
    let expected = [
        "Add subdeployment everywhere, with targets j1 and j2.",
        "On distributed queue q, change subdeployment from one to everywhere.",
    ];
    assert_eq!(repair.changes.iter().map(|it| &*it.words).collect::<Vec<_>>(), expected);
    assert!(repair.is_complete());
}

#[test]
fn reh_09_jobs_give_the_same_rows_in_any_order_and_from_any_plan() {
    let scenario = parse(include_str!("sound.yaml"));
    let (whole, other) = (rehearse(&scenario), plan(&parse(&scenario.to_json())));
    let mut merged = other.outline();
    for number in (0..other.job_count()).rev().chain([0]) {
        assert!(number == 0 || merged.scope().iter().any(|it| it.starts_with("Not tried yet")));
        merged.add(serde_json::from_str(&serde_json::to_string(&other.run(number)).unwrap()).unwrap());
    }
    assert_eq!(merged, whole);
}

#[test]
fn reh_09_equal_servers_are_tried_once_and_suffer_what_each_would() {
    let clients =
        format!("producers: [{{name: p, factory: cf, server: ms9, destination: q, count: 40, everyMs: 10}}], {BEAN}");
    let plan = plan(&cluster(10, "deliveryMode: Non-Persistent", &clients));
    let rehearsal = plan.run_all();
    let stand_ins = ["ms1", "ms2", "ms3", "ms9", "ms10"]
        .map(|server| row(&rehearsal, &format!("crash {server}")).same_as.as_deref());
    assert_eq!(stand_ins, [None, None, Some("crash ms2"), None, Some("crash ms2")]);
    assert!(rehearsal.notes[0].starts_with("Equal servers were tried once"));
    for stood_for in rehearsal.rows.iter().filter(|row| row.same_as.is_some()) {
        let alone =
            Plan::of_some(plan.scenario.clone(), RehearsalOptions::default(), &|it| it.to_string() == stood_for.fault);
        let kinds = |row: &Row| row.cells.iter().map(|cell| cell.harm).collect::<Vec<_>>();
        assert_eq!(kinds(&alone.unwrap().run(0)[0]), kinds(stood_for), "{}", stood_for.fault);
    }
}

#[test]
fn reh_09_it_says_what_it_did_not_try() {
    let idle = rehearse(&lone("", "count: 1", "autoStart: false", "")).scope();
    assert!(idle.contains(&"Not tried, as the client does nothing: killClient c.".to_owned()), "{idle:?}");
    assert!(idle.contains(&"No message reaches dead, so no harm can show there.".to_owned()), "{idle:?}");
    assert!(rehearse(&lone("", "count: 0", "", "")).headline().starts_with("No message is sent"));

    let producers: Vec<_> = (0..40).map(|n| format!("{{name: p{n}, destination: q, count: 1}}")).collect();
    let many = cluster(2, "", &format!("producers: [{}]", producers.join(", ")));
    let outline = Plan::new(Rc::new(many), RehearsalOptions { pairs: true }).unwrap().outline();
    assert!(
        outline.notes.iter().any(|it| it.starts_with("The search reached its limit") && it.ends_with(" pairs.")),
        "{outline:?}"
    );
}

#[test]
fn reh_09_names_stay_text_in_the_reports() {
    let name = "<b>&\"";
    let mut scenario = lone("deliveryMode: Non-Persistent", "count: 1", "workMs: 9", "");
    scenario.name = name.to_owned();
    scenario.edit(&Edit::rename(&ResourceKey::new(Kind::Server, "s"), name)).unwrap();
    let rehearsal = rehearse(&scenario);
    let html = rehearsal.to_html(&scenario, Some(&repair(&scenario, &rehearsal, None)), "https://example.org/");
    assert!(html.contains("If &lt;b&gt;&amp;&quot; dies") && !html.contains(name));

    let (junit, mut failures) = (rehearsal.to_junit(), Vec::new());
    let mut reader = quick_xml::Reader::from_str(&junit);
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Eof => break,
            quick_xml::events::Event::Start(tag) if tag.name().as_ref() == "failure" => {
                failures.push(tag.attributes().count())
            }
            _ => {}
        }
    }
    assert!(
        !failures.is_empty() && junit.contains(&format!(r#"failures="{}""#, failures.len())) && !junit.contains(name)
    );
}

#[test]
fn reh_09_harm_without_any_fault_is_in_the_headline_where_all_is_survived() {
    let clients =
        "producers: [{name: p, destination: q, count: 3}], mdbs: [{name: b, destination: typo, targets: [c1]}]";
    let headline = rehearse(&cluster(2, "", clients)).headline();
    assert!(headline.ends_with("But even without a failure there is harm: 3 stuck."), "{headline}");
}

#[test]
fn spr_10_a_container_that_dies_loses_the_work_in_hand_until_it_is_transacted() {
    let container =
        |more: &str| lone("", "everyMs: 1000, sendWith: JmsTemplate", &format!("workMs: 300, receiveWith: {more}"), "");
    let lost = |more| row(&rehearse(&container(more)), "killClient c").count(Harm::Lost);
    assert_eq!([lost("SpringContainer"), lost("JmsTemplate"), lost("SpringBootContainer")], [1, 1, 0]);
}
