use super::*;
use crate::domain::{Kind, ResourceKey};
use crate::engine::Interest;
use crate::weblogic::ExportFormat;
use crate::weblogic::runtime_beans::RuntimeBeans;

fn queue(name: &str, current: u64, consumers: u64, received: u64) -> Value {
    json!({"name": name, "destinationType": "Queue", "messagesCurrentCount": current, "messagesPendingCount": 0,
        "bytesCurrentCount": current * 500, "consumersCurrentCount": consumers, "messagesReceivedCount": received})
}

/// The answer to a search, with `jms1` on `ms1`, `jms2` on `ms2`, and so on.
fn search(destinations: &[&[Value]]) -> String {
    let server = |(index, destinations): (usize, &&[Value])| {
        let jms_server = json!({"name": format!("jms{}", index + 1), "destinations": {"items": destinations}});
        json!({"name": format!("ms{}", index + 1), "JMSRuntime": {"JMSServers": {"items": [jms_server]}}})
    };
    format!(
        "{:#}",
        json!({"serverRuntimes": {"items": destinations.iter().enumerate().map(server).collect::<Value>()}})
    )
}

fn stranded_orders() -> String {
    search(&[&[queue("shop!jms1@orders", 0, 2, 900)], &[queue("shop!jms2@orders", 4120, 0, 5000)]])
}

fn over(scenario: &Scenario, answer: &str) -> Import {
    import(&[("scenario.yaml", &scenario.to_yaml()), ("runtime.json", answer)])
}

fn beans(more: &str, until_ms: u64) -> Value {
    RuntimeBeans::of(&run(&scenario(more), until_ms)).domain()
}

const BUSY: &str = "
clients:
  producers: [{name: p, destination: jms/plain, count: 30, everyMs: 0, bodyBytes: 100}]
  consumers:
    - {name: c, destination: jms/plain, server: ms1, workMs: 1000, selector: 'JMSPriority > 1'}
    - {name: d, destination: jms/news, server: ms2, clientId: app, subscription: all}
script: [{atMs: 5, do: pause, operation: production, destination: plain}]";

#[test]
fn mon_01_a_bean_has_its_name_type_identity_and_links_and_a_collection_its_items() {
    let domain = beans("script: [{atMs: 0, do: crash, server: ms2}]", 10);
    let [server] = &domain["serverRuntimes"]["items"].as_array().unwrap()[..] else { panic!("{domain:#}") };
    let bean = &server["JMSRuntime"]["JMSServers"]["items"][0];
    assert_eq!([&bean["name"], &bean["type"]], ["jms1", "JMSServerRuntime"]);
    assert_eq!(bean["identity"], json!(["serverRuntimes", "ms1", "JMSRuntime", "JMSServers", "jms1"]));
    assert_eq!(
        bean["links"][0]["href"],
        "/management/weblogic/latest/domainRuntime/serverRuntimes/ms1/JMSRuntime/JMSServers/jms1"
    );
}

#[test]
fn mon_02_mon_04_mon_05_the_beans_have_weblogics_fields_and_words() {
    let domain = beans(BUSY, 10);
    let jms = &domain["serverRuntimes"]["items"][0]["JMSRuntime"];
    assert_eq!(
        jms["healthState"],
        json!({"state": "ok", "subsystemName": null, "partitionName": null, "symptoms": []})
    );
    let (server, fields) = (&jms["JMSServers"]["items"][0], |bean: &Value, names: &str| -> Value {
        names.split(' ').map(|name| bean[name].clone()).collect()
    });
    assert_eq!(
        fields(server, "messagesCurrentCount messagesPendingCount destinationsCurrentCount"),
        json!([20, 10, 3])
    );
    let [plain, news, _] = &server["destinations"]["items"].as_array().unwrap()[..] else { panic!() };
    assert_eq!(
        fields(
            plain,
            "name destinationType bytesCurrentCount messagesHighCount messagesReceivedCount consumersCurrentCount"
        ),
        json!(["shop!plain", "Queue", 2000, 30, 30, 1])
    );
    assert_eq!(
        fields(plain, "productionPaused productionPausedState consumptionPausedState"),
        json!([true, "Production-Paused", "Consumption-Enabled"])
    );
    assert_eq!(news["destinationType"], "Topic");
    assert_eq!(
        fields(&news["durableSubscribers"]["items"][0], "clientID subscriptionName active"),
        json!(["app", "all", true])
    );
    let consumer = &jms["connections"]["items"][0]["sessions"]["items"][0]["consumers"]["items"][0];
    assert_eq!(
        fields(consumer, "destinationName selector messagesPendingCount"),
        json!(["shop!plain", "JMSPriority > 1", 10])
    );
}

#[test]
fn mon_03_names_alone_give_the_servers_jms_servers_and_destinations() {
    let bean = |name: &str, count| queue(name, count, 0, count);
    let first = [bean("a!plain", 1), bean("a!jms1@spread", 2)];
    let loose =
        json!({"items": [bean("b!cjms@ms1@wide", 4), bean("b!cjms@ms2@wide", 5), bean("b!far!out@agent@ms1", 6)]});
    let mut import =
        import(&[("one.json", &search(&[&first, &[bean("a!jms2@spread", 3)]])), ("two.json", &loose.to_string())]);
    assert!(import.observed.is_alone);
    import.add_demo();
    let report = report(&import.scenario, 0);
    let names = ["plain", "jms1@spread", "jms2@spread", "cjms@ms1@wide", "cjms@ms2@wide", "agent@ms1@out"];
    assert_eq!(names.map(|name| standing(&report, name).0), [1, 2, 3, 4, 5, 6]);
    assert_eq!(
        [&report["destinations"]["plain"]["server"], &report["destinations"]["jms2@spread"]["server"]],
        ["ms1", "ms2"]
    );
    assert_eq!([&report["producers"], &report["consumers"]], [&json!({}); 2], "no sample hides what is real");
    assert_eq!(import.scenario.own_domain().len(), 1, "made-up settings reach no export");
}

#[test]
fn mon_06_an_answer_seeds_each_member_and_why_speaks_of_its_backlog() {
    let import = over(&scenario(""), &stranded_orders());
    says(&import, ImportNoteKind::Read, "Backlogs: jms2@orders (4,120).");
    assert_eq!(
        import.scenario.to_value()["script"],
        json!([{"atMs": 0, "do": "backlog", "destination": "jms2@orders", "count": 4120, "bodyBytes": 500}])
    );
    let report = report(&import.scenario, 5000);
    assert_eq!(["jms1@orders", "jms2@orders"].map(|name| standing(&report, name)), [(0, 2), (4120, 0)]);
    assert_eq!(
        [&report["ledger"]["sent"], &report["ledger"]["recovered"], &report["ledger"]["waiting"]],
        [0, 4120, 4120]
    );
    let told = Rc::new(import.scenario).explain(5000);
    assert_eq!(told.backlogs["jms2@orders"][0].text, "jms2@orders holds 4,120 messages and has no consumer.");
    assert_eq!(Vec::from_iter(told.journeys.keys()), ["ID:1"]);
    assert!(
        told.journeys["ID:1"][0].text.contains("part of a backlog")
            && !told.unused_destinations.contains_key("jms2@orders")
    );
}

#[test]
fn mon_06_a_backlog_is_stored_and_comes_back_once_after_a_reload() {
    let scenario = scenario("script: [{atMs: 0, do: backlog, destination: plain, count: 300}, {atMs: 9, do: reload}]");
    let first = run(&scenario, 10);
    let (mut again, strays) = Simulation::resume(
        first.scenario().clone(),
        None,
        &first.progress(),
        first.engine().records(),
        Interest::default(),
    );
    again.advance(1000, u64::MAX);
    assert_eq!(
        (again.report().destinations["plain"].current, strays.len(), again.engine().messages_numbered()),
        (300, 0, 300)
    );
}

#[test]
fn mon_06_a_backlog_step_names_one_queue_or_one_subscription() {
    for (step, refusal) in [
        ("destination: orders", "one member"),
        ("destination: news", "needs a subscription"),
        ("destination: plain, subscription: s", "has none"),
    ] {
        let refused = scenario(&format!("script: [{{atMs: 0, do: backlog, count: 1, {step}}}]")).run().unwrap_err();
        assert!(refused.to_string().contains(refusal), "{refused}");
    }
}

#[test]
fn mon_06_a_second_paste_replaces_the_first() {
    let once = over(&scenario(""), &stranded_orders()).scenario;
    assert_eq!(over(&once, &stranded_orders()).scenario, once);
    let later =
        over(&once, &search(&[&[queue("shop!jms1@orders", 7, 0, 900)], &[queue("shop!jms2@orders", 0, 1, 5000)]]));
    let report = report(&later.scenario, 1000);
    assert_eq!(["jms1@orders", "jms2@orders"].map(|name| standing(&report, name)), [(7, 0), (0, 1)]);
}

#[test]
fn mon_06_two_answers_with_their_times_give_the_rates() {
    // In 10 s, 200 arrive and the backlog grows by 120, so four consumers take 8 a second.
    let [first, second] =
        [(1000, 5000), (1120, 5200)].map(|(held, received)| search(&[&[queue("shop!plain", held, 4, received)]]));
    let headed = |time: &str, body: &str| {
        format!("HTTP/1.1 200 OK\r\nDate: Mon, 12 Jun 2023 {time} GMT\r\nContent-Type: application/json\r\n\r\n{body}")
    };
    let import = over(&scenario(""), &(headed("17:11:02", &second) + &headed("17:10:52", &first)));
    says(&import, ImportNoteKind::Read, "in and out: plain (20, 8).");
    let report = report(&import.scenario, 9999);
    assert_eq!(
        [
            &report["producers"]["observed-to-plain"]["sent"],
            &report["consumers"]["observed-from-plain"]["acknowledged"]
        ],
        [200, 76]
    );

    says(&over(&scenario(""), &format!("{first}\n{second}")), ImportNoteKind::Problem, "These have no rates");
    let restarted = headed("17:10:52", &second) + &headed("17:11:02", &first);
    says(&over(&scenario(""), &restarted), ImportNoteKind::Problem, "These have no rates");
}

const BRIDGE: &str = "
  bridgeDestinations:
    - {name: from, destinationJNDIName: jms/plain, connectionFactoryJNDIName: weblogic.jms.XAConnectionFactory}
    - {name: to, destinationJNDIName: jms/orders, connectionFactoryJNDIName: weblogic.jms.XAConnectionFactory}
  messagingBridges: [{name: carry, sourceDestination: from, targetDestination: to, targets: [ms1]}]
";
const FORWARDER: &str = "clients: {consumers: [{name: carry, destination: jms/plain, forwardTo: jms/orders}]}";

/// Two answers 10 s apart, between which so many messages pass through each destination.
fn passing(plain: Option<u64>, orders: u64) -> String {
    let answer = |time: &str, turn: u64| {
        let member = |name| queue(name, 0, 0, turn * orders / 2);
        let first: Vec<_> = plain.map(|it| queue("shop!plain", 0, 1, turn * it)).into_iter().collect();
        let body = search(&[&[first, vec![member("shop!jms1@orders")]].concat(), &[member("shop!jms2@orders")]]);
        format!("Date: Mon, 12 Jun 2023 {time} GMT\n\n{body}\n")
    };
    answer("17:10:00", 0) + &answer("17:10:10", 1)
}

fn orders_after_10_s(import: &Import) -> u64 {
    let report = report(&import.scenario, 9999);
    standing(&report, "jms1@orders").0 + standing(&report, "jms2@orders").0
}

#[test]
fn mon_06_what_a_bridge_or_a_forwarder_brings_counts_once_in_a_rate() {
    for relay in [BRIDGE, FORWARDER] {
        for (orders, share) in [(100, "(100%)"), (400, "(25%)")] {
            let import = over(&scenario(relay), &passing(Some(100), orders));
            says(&import, ImportNoteKind::Assumed, &format!("no producer sends it: jms1@orders {share}"));
            // One may still be on its way.
            let arrived = orders_after_10_s(&import);
            assert!((orders - 1..=orders).contains(&arrived), "{arrived} of {orders} with {relay}");
        }
    }
}

#[test]
fn mon_06_a_measured_rate_takes_the_place_of_producers_that_send_through_a_bridge() {
    let own =
        scenario(&format!("{BRIDGE}clients: {{producers: [{{name: till, destination: jms/plain, perSecond: 7}}]}}"));
    let import = over(&own, &passing(None, 400));
    says(&import, ImportNoteKind::Assumed, "takes their place: till.");
    assert_eq!(orders_after_10_s(&import), 400);
}

#[test]
fn a_request_that_failed_among_the_answers_is_said() {
    for failed in
        ["HTTP/1.1 401 Unauthorized\r\n\r\n<html>", "< HTTP/2 401\n<", r#"{"status": 401, "title": "FAILURE"}"#]
    {
        let import = over(&scenario(""), &format!("{failed}\nHTTP/1.1 200 OK\n\n{}", stranded_orders()));
        let problems: Vec<_> = import.notes.iter().filter(|note| note.kind == ImportNoteKind::Problem).collect();
        assert_eq!(problems.len(), 1, "{problems:#?}");
        says(&import, ImportNoteKind::Problem, "failed with HTTP status 401");
    }
}

#[test]
fn mon_06_the_sandboxs_own_answers_read_back_with_backlogs_pauses_and_rates() {
    let real = scenario(
        "
clients:
  producers: [{name: p, destination: jms/plain, perSecond: 10}, {name: q, destination: jms/news, everyMs: 1000, count: 9}]
  consumers:
    - {name: c, destination: jms/plain, workMs: 200}
    - {name: early, destination: jms/news, clientId: a, subscription: s, stopMs: 1500}
    - {name: late, destination: jms/news, clientId: b, subscription: s, stopMs: 4500}
script: [{atMs: 0, do: pause, operation: consumption, jmsServer: jms2}]",
    );
    let [first, second] = [10_000, 20_000].map(|at_ms| RuntimeBeans::of(&run(&real, at_ms)).domain().to_string());
    let import = import(&[("a.json", &first), ("b.json", &second)]);
    says(&import, ImportNoteKind::Read, "plain (10, 5)");
    let copy = run(&import.scenario, 1);
    let (engine, id) = (copy.engine(), |name| copy.topology().members.find(name).unwrap());
    let news = engine.member_view(id("shop!news"));
    assert_eq!(
        (news.statistics.current.messages, Vec::from_iter(news.backlogs.iter().map(|it| it.waiting))),
        (7, vec![7, 4])
    );
    assert_eq!(engine.member_view(id("shop!jms2@orders")).paused, [false, false, true]);
    assert_eq!(copy.topology().scopes.iter().map(|(_, scope)| &*scope.name).collect::<Vec<_>>(), ["c1"]);
}

#[test]
fn mon_06_active_subscribers_take_their_own_subscriptions_backlogs() {
    let subscriber = |name: &str, count: u64| json!({"clientID": "app", "subscriptionName": name, "active": true, "messagesCurrentCount": count, "selector": "region = 'north'"});
    let mut topic = queue("shop!news", 5, 2, 5);
    topic["durableSubscribers"] = json!({"items": [subscriber("one", 5), subscriber("two: all", 3)]});
    let report = report(&over(&scenario(""), &search(&[&[topic]])).scenario, 5000);
    assert_eq!((standing(&report, "news"), &report["ledger"]["consumed"]), ((0, 2), &json!(8)));
}

#[test]
fn mon_06_own_clients_stay_unless_the_real_domain_has_no_consumer_there() {
    let with_bean = scenario("clients: {mdbs: [{name: packer, destination: jms/orders, targets: [c1]}]}");
    let import = over(&with_bean, &stranded_orders());
    says(&import, ImportNoteKind::Assumed, "takes their place: packer.");
    assert_eq!(standing(&report(&import.scenario, 1000), "jms2@orders"), (4120, 0));

    let served = over(
        &import.scenario,
        &search(&[&[queue("shop!jms1@orders", 0, 16, 9)], &[queue("shop!jms2@orders", 40, 16, 90)]]),
    );
    let report = report(&served.scenario, 1000);
    assert_eq!(
        (report["consumers"].as_object().unwrap().len(), &report["consumers"]["packer"]["acknowledged"]),
        (1, &json!(40))
    );
}

#[test]
fn mon_06_samples_give_way_and_unknown_fields_and_addresses_are_dropped() {
    let descriptor = r#"<weblogic-jms><uniform-distributed-queue name="orders"><sub-deployment-name>both</sub-deployment-name>
        <jndi-name>jms/orders</jndi-name></uniform-distributed-queue><queue name="other"><sub-deployment-name>one</sub-deployment-name>
        <jndi-name>jms/other</jndi-name></queue></weblogic-jms>"#;
    let answer = stranded_orders().replace(
        r#""name": "ms1""#,
        r#""name": "ms1", "connections": {"items": [{"hostAddress": "10.1.2.3"}]}, "new": [1]"#,
    );
    let mut together = import(&[("shop-4711-jms.xml", descriptor), ("runtime.json", &answer)]);
    together.add_demo();
    let text = format!("{}{:?}", together.scenario.to_json(), together.notes);
    assert!(
        !text.contains("10.1.2.3") && !text.contains("-from-orders") && text.contains("sample-from-other"),
        "{text}"
    );
    assert_eq!(standing(&report(&together.scenario, 5000), "jms2@orders"), (4120, 0));
    let exported = together.scenario.export(ExportFormat::Wdt);
    assert!(!exported.files[0].1.contains("jms2"));

    let mut sampled = import(&[("shop-4711-jms.xml", descriptor)]);
    sampled.add_demo();
    let pasted = over(&sampled.scenario, &queue("shop-4711!other", 12, 0, 12).to_string()).scenario;
    assert!(pasted.model.get(&ResourceKey::new(Kind::Consumer, "sample-from-other")).is_none());
    assert!(!pasted.description.contains("samples"), "{}", pasted.description);
    assert_eq!(standing(&report(&pasted, 5000), "other"), (12, 0));
}

#[test]
fn mon_01_a_bean_or_a_collection_is_placed_by_its_identity_or_its_link() {
    let href = "http://admin:7001/management/weblogic/latest/domainRuntime/serverRuntimes/ms7/JMSRuntime/JMSServers/my%20jms/destinations";
    let collection =
        json!({"links": [{"rel": "self", "href": href}], "items": [{"name": "m!q", "MessagesCurrentCount": "3"}]});
    let bean = json!({"identity": ["serverRuntimes", "ms7", "JMSRuntime", "JMSServers", "my jms", "destinations", "m!q"], "messagesCurrentCount": 3});
    for answer in [format!("\u{feff}{collection}"), format!("200\n{bean:#}\nNone\n")] {
        let import = import(&[("answer.txt", &answer)]);
        let report = report(&import.scenario, 0);
        assert_eq!((standing(&report, "q"), &report["jmsServers"]["my jms"]["server"]), ((3, 0), &json!("ms7")));
        assert!(!import.scenario.to_json().contains("admin"));
    }
}

#[test]
fn what_does_not_fit_is_said_and_what_is_broken_is_refused_with_its_place() {
    let foreign = over(&scenario(""), &queue("other!q", 5, 0, 5).to_string());
    says(&foreign, ImportNoteKind::Problem, "left out: other!q.");
    assert_eq!((foreign.observed.matched, &foreign.scenario), (0, &scenario("")));

    let cut = try_import(&[("runtime.json", "200\n{\"name\": \"m!q\",\n \"messagesCurrentCount\": \"secret")])
        .err()
        .unwrap()
        .to_string();
    assert_eq!(cut, "runtime.json:3:32: error: the answer is cut off; save the whole of it");
    let verbose = try_import(&[("pasted", "< HTTP/1.1 200 OK\n<\n{\"links\": [")]).err().unwrap();
    assert_eq!(verbose.cause, "the answer is cut off; save the whole of it");
    let deep = format!("{}\"serverRuntimes\"", "{\"items\":".repeat(100_000));
    assert!(try_import(&[("deep.json", &deep)]).is_err());
    let many: Value =
        (0..10_001).map(|number| json!({"name": format!("m!q{number}"), "messagesCurrentCount": 1})).collect();
    assert!(try_import(&[("many.json", &many.to_string())]).err().unwrap().cause.contains("limit of 10,000"));

    let huge = over(
        &scenario(""),
        &search(&[&[queue("shop!plain", 3_000_000, 0, 0), queue("shop!jms1@orders", 1_000_000, 0, 0)]]),
    );
    says(&huge, ImportNoteKind::Problem, "past the limit of 1,000,000");
    assert_eq!([0, 1].map(|step| huge.scenario.to_value()["script"][step]["count"].clone()), [750_000, 250_000]);
}
