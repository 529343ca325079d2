use super::*;
use crate::domain::Kind;
use crate::engine::{EventKind, Interest};
use crate::sim::history::History;
use crate::weblogic::ExportFormat;
use crate::weblogic::message_log::MessageLog;

fn logs(scenario: &Scenario, until_ms: u64) -> Vec<MessageLog> {
    run(scenario, until_ms);
    MessageLog::of_scenario(Rc::new(scenario.clone()), until_ms)
}

/// The fields of each record of the only log.
fn records(more: &str) -> Vec<Vec<String>> {
    let [log] = &logs(&scenario(more), 100_000)[..] else { panic!("not one log") };
    let fields = |line: &str| {
        line.strip_prefix("####<").unwrap().strip_suffix('>').unwrap().split("> <").map(str::to_owned).collect()
    };
    log.text.lines().map(fields).collect()
}

fn events(more: &str) -> Vec<String> {
    records(more).iter().map(|fields| format!("{} {}", fields[3], fields[8])).collect()
}

fn send_times(scenario: &Scenario, until_ms: u64) -> Vec<u64> {
    let mut run = Simulation::new(Rc::new(scenario.clone()), Interest { events: true, ..Interest::default() });
    run.advance(until_ms, u64::MAX);
    run.take_events()
        .iter()
        .filter(|event| matches!(event.kind, EventKind::Sent { .. }))
        .map(|event| event.at_ms)
        .collect()
}

#[test]
fn life_01_a_destination_or_its_template_switches_it_on_and_each_jms_server_has_a_file() {
    let sends = "clients: {producers: [{name: p, destination: jms1@jms/orders, count: 1, startMs: 5}, {name: q, destination: jms2@jms/orders, count: 1, startMs: 5}]}\n";
    assert_eq!(logs(&scenario(sends), 10), []);
    let on = format!(
        "{sends}script: [{{atMs: 1, do: set, kind: distributedQueue, name: orders, attributes: {{template: logged}}}}]"
    );
    assert_eq!(
        Vec::from_iter(logs(&scenario(&on), 10).into_iter().map(|log| log.path)),
        ["servers/ms1/logs/jmsServers/jms1/jms.messages.log", "servers/ms2/logs/jmsServers/jms2/jms.messages.log"]
    );
}

#[test]
fn life_01_the_settings_are_imported_and_exported() {
    let descriptor = r#"<weblogic-jms><template name="t"><message-logging-params><message-logging-enabled>true</message-logging-enabled>
        <message-logging-format>%header%,region</message-logging-format></message-logging-params></template></weblogic-jms>"#;
    let first = import(&[("m-jms.xml", descriptor)]).scenario;
    let template = |scenario: &Scenario| scenario.model.of_kind(Kind::Template).next().unwrap().attributes.clone();
    assert_eq!(
        Vec::from_iter(template(&first).iter()),
        [("messageLoggingEnabled", &json!(true)), ("messageLoggingFormat", &json!("%header%,region"))]
    );
    for format in [ExportFormat::Wdt, ExportFormat::Xml] {
        let files = first.export(format).files;
        let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
        assert_eq!(template(&import(&files).scenario), template(&first));
    }
}

#[test]
fn life_02_produced_is_written_at_the_commit_consumed_at_the_acknowledgement_and_a_rollback_not_at_all() {
    let clients = "clients:
  producers: [{name: p, destination: jms/plain, count: 2, everyMs: 10, commitEvery: 2, redeliveryLimit: 1, properties: {bad: [false, true]}}]
  consumers: [{name: c, destination: jms/plain, acknowledgeMode: Transacted, workMs: 5, poison: bad, stopMs: 90}]";
    assert_eq!(
        events(clients),
        ["0 ConsumerCreate", "10 Produced", "10 Produced", "15 Consumed", "25 Retry exceeded", "90 ConsumerDestroy"]
    );
}

#[test]
fn life_02_expired_is_written_once_for_a_message_and_removed_when_it_is_deleted() {
    let more = "clients:
  producers: [{name: p, destination: jms/news, count: 1, startMs: 5, timeToLive: 10}, {name: q, destination: jms/plain, count: 1, startMs: 6}]
  consumers: [{name: passing, destination: jms/news, stopMs: 2}]
script:
  - {atMs: 0, do: backlog, destination: news, count: 0, subscription: a, clientId: app}
  - {atMs: 0, do: backlog, destination: news, count: 0, subscription: b, clientId: app}
  - {atMs: 7, do: deleteMessages, destination: plain}
  - {atMs: 40000, do: deleteSubscription, destination: news, subscription: a, clientId: app}";
    assert_eq!(events(more), ["5 Produced", "6 Produced", "7 Removed", "30000 Expired", "40000 ConsumerDestroy"]);
}

#[test]
fn life_02_a_crashed_server_writes_nothing() {
    let more = "clients: {consumers: [{name: c, destination: jms/plain, server: ms2}]}\nscript: [{atMs: 5, do: crash, server: ms1}]";
    assert_eq!(events(more), ["0 ConsumerCreate"]);
}

#[test]
fn life_03_life_04_life_05_a_record_has_thirteen_fields_in_their_order() {
    let all = records(
        "clients:
  producers: [{name: p, destination: jms/news, count: 1, startMs: 61001, correlationId: \"a> <b\\nc\", user: ann}]
  consumers: [{name: c, destination: jms/news, server: ms2, clientId: app, subscription: all, selector: 'JMSPriority < 9'}]",
    );
    let consumer = "DS:app.all[MC:CA(c):OAMI(ms2.jms.connection1.session2.consumer3)]";
    assert_eq!(
        all[0],
        [
            "Jan 1, 1970 12:00:00 AM UTC",
            "",
            "",
            "0",
            "0",
            "",
            "",
            "shop!news",
            "ConsumerCreate",
            "<anonymous>",
            consumer,
            "",
            "JMSPriority &lt; 9"
        ]
    );
    assert_eq!(
        all[1][..11],
        [
            "Jan 1, 1970 12:01:01 AM UTC",
            "",
            "",
            "61001",
            "0",
            "ID:<1.61001.0>",
            "a&gt; &lt;b c",
            "shop!news",
            "Produced",
            "ann",
            ""
        ]
    );
    assert_eq!([&all[2][8], &all[2][10], &all[2][12]], ["Consumed", consumer, ""]);
}

#[test]
fn life_06_the_format_picks_headers_and_properties_and_never_the_body() {
    let content = |format: &str| {
        let more = format!(
            "clients: {{producers: [{{name: p, destination: jms/plain, count: 1, body: secret, properties: {{region: north, items: 3}}}}]}}
script: [{{atMs: 0, do: set, kind: template, name: logged, attributes: {{messageLoggingFormat: '{format}'}}}}]"
        );
        let escaped = records(&more).remove(0).remove(11);
        assert!(!escaped.contains(['<', '>']) && escaped.contains("&lt;mes:WLJMSMessage"), "{escaped}");
        ["JMSMessageID", "JMSPriority", "JMSExpiration", "north", "&lt;mes:Int&gt;3", "secret"]
            .map(|part| escaped.contains(part))
    };
    assert_eq!(content(""), [true, false, false, false, false, false]);
    assert_eq!(content("%HEADER%, %Properties%"), [true, true, true, true, true, false]);
    assert_eq!(content("JMSPriority,jmsexpiration,region,Items"), [true, true, false, true, false, false]);
}

#[test]
fn life_07_a_saf_agent_logs_stored_forwarded_and_expired() {
    let scenario = Scenario::parse(
        "
domain:
  servers: [{name: here}, {name: there}]
  jmsServers: [{name: jms, target: there}]
  safAgents: [{name: agent, target: here}]
  modules:
    - {name: far, targets: [there], distributedQueues: [{name: q, jndiName: q}]}
    - name: near
      targets: [here]
      safRemoteContexts: [{name: link, remote: there}]
      safImportedDestinations: [{name: group, safRemoteContext: link, messageLoggingEnabled: true}]
      safQueues: [{name: out, importedDestinations: group, remoteJNDIName: q, localJNDIName: out}]
clients: {producers: [{name: p, destination: out, server: here, count: 2, everyMs: 10, timeToLive: 50}]}
script: [{atMs: 5, do: cutLink, link: link}]",
    );
    let [log] = &logs(&scenario.unwrap(), 60_000)[..] else { panic!("not one log") };
    assert_eq!(log.path, "servers/here/logs/safagents/agent/jms.messages.log");
    let events: Vec<_> = log
        .text
        .lines()
        .map(|line| line.split("<near!group!out@agent> <").nth(1).unwrap().split('>').next().unwrap())
        .collect();
    assert_eq!(events, ["Stored", "Forwarded", "Stored", "Expired"]);
}

const TRAFFIC: &str = "clients:
  producers: [{name: p, destination: jms/plain, count: 60, perSecond: 40, arrivals: Poisson, burstSize: 2}]
  consumers: [{name: c, destination: jms/plain, workMs: 70, instances: 3}]";

#[test]
fn life_08_our_own_log_reads_back_as_the_same_sends_and_consumers() {
    let [log] = &logs(&scenario(TRAFFIC), 10_000)[..] else { panic!("not one log") };
    let read = import(&[(&log.path, &log.text), ("jms.messages.log00001", &log.text)]);
    assert!(read.notes.iter().all(|note| note.kind != ImportNoteKind::Problem), "{:?}", read.notes);
    let copy = read.scenario;
    assert_eq!(send_times(&copy, 10_000), send_times(&scenario(TRAFFIC), 10_000));
    let (report, consumer) = (report(&copy, 10_000), &copy.to_value()["clients"]["consumers"][0]);
    assert_eq!(
        [&report["jmsServers"]["jms1"]["server"], &consumer["instances"], &consumer["workMs"]],
        [&json!("ms1"), &json!(3), &json!(70)]
    );
    assert_eq!(report["ledger"]["consumed"], 60);
}

#[test]
fn life_08_a_history_gives_the_log_that_a_whole_run_does() {
    let mut live = Simulation::new(Rc::new(scenario(TRAFFIC)), EVERYTHING);
    let mut history = History::new(&mut live);
    history.advance(&mut live, 10_000, u64::MAX);
    let services = live.engine().topology().jms_servers.ids().to_vec();
    assert_eq!(MessageLog::of_history(&history, &live, &[]), []);
    assert_eq!(MessageLog::of_history(&history, &live, &services), logs(&scenario(TRAFFIC), 10_000));
}

#[test]
fn life_04_life_08_a_real_log_gives_traffic_and_keeps_no_user_address_or_content() {
    let record = |ms: u64, id: u64, event: &str, consumer: &str| {
        format!(
            "####<Mar 3, 2024 9:00:00,000 AM CET> <BEA1-0A> <c0ffee> <{}> <81000> <ID:<77.{id}.0>> <order-4711> <shop!news> <{event}> <<jdoe>> <{consumer}> <&lt;mes:Text&gt;IBAN\r\nDE02&lt;/mes:Text&gt;> <> \r\n",
            1_709_452_800_000 + ms
        )
    };
    let subscriber = "DS:billing.eu.invoices[MC:CA(/10.9.8.7):OAMI(ms1.jms.connection4.session5.consumer6)]";
    let log = [
        record(0, 1, "Produced", ""),
        record(30, 1, "Consumed", subscriber),
        "####<torn\n".to_owned(),
        record(2500, 2, "Produced", ""),
    ]
    .concat();
    let import = import(&[("scenario.yaml", DOMAIN), ("pasted", &log)]);
    says(&import, ImportNoteKind::Problem, "skipped: 1.");
    let kept = format!("{}{:?}", import.scenario.to_json(), import.notes);
    assert!(
        ["jdoe", "10.9.8.7", "IBAN", "DE02", "order-4711", "c0ffee"].iter().all(|secret| !kept.contains(secret)),
        "{kept}"
    );
    assert_eq!(send_times(&import.scenario, 9000), [0, 2500]);
    assert_eq!(report(&import.scenario, 9000)["consumers"]["observed-from-news"]["acknowledged"], 2);
    let consumer = &import.scenario.to_value()["clients"]["consumers"][0];
    assert_eq!([&consumer["clientId"], &consumer["subscription"]], ["billing.eu", "invoices"]);
}

#[test]
fn life_08_a_long_log_keeps_its_count_in_a_short_curve() {
    let line = |number: u64| {
        format!(
            "####<> <> <> <{}> <0> <ID:<1.{number}.0>> <> <shop!plain> <Produced> <> <> <> <>\n",
            number * number / 7
        )
    };
    let import = import(&[("scenario.yaml", DOMAIN), ("jms.messages.log", &(0..3000).map(line).collect::<String>())]);
    says(&import, ImportNoteKind::Assumed, "spread evenly within spans: plain (1 s)");
    let times = send_times(&import.scenario, import.scenario.until_ms.unwrap());
    assert_eq!((times.len(), times[1500] / 1000), (3000, 1500 * 1500 / 7 / 1000));
}

#[test]
fn life_08_what_a_forwarder_brings_is_replayed_once() {
    let real = scenario(
        "clients:
  producers: [{name: p, destination: jms/plain, count: 20, everyMs: 100}, {name: q, destination: jms/news, count: 5, everyMs: 300}]
  consumers: [{name: carry, destination: jms/plain, forwardTo: jms/news}, {name: reader, destination: jms/news}]",
    );
    let [log] = &logs(&real, 5000)[..] else { panic!("not one log") };
    let replay = import(&[("scenario.yaml", &real.to_yaml()), ("jms.messages.log", &log.text)]).scenario;
    assert_eq!(report(&replay, 10_000)["consumers"]["reader"]["acknowledged"], 25);
}
