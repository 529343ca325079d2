//! What the reader refuses, and where it points.

use crate::document::MAX_FILE_BYTES;
use crate::scenario::Scenario;
use crate::scenario::file::MAX_RESOURCES;

/// `‸` marks the place that the error must name.
#[track_caller]
fn refused(marked: &str, cause: &str) {
    let before = marked.split_once('‸').unwrap().0;
    let place = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
    let error = Scenario::parse(&marked.replace('‸', "")).unwrap_err();
    assert!(error.message.contains(cause), "{error}");
    assert_eq!((error.line, error.column), place, "{error}");
}

#[test]
fn an_unknown_key_names_the_nearest() {
    refused("name: é\n‸untilMS2: 5", "the nearest known key is untilMs");
    refused("domain:\n  ‸jmsServer: []", "the nearest known key is jmsServers");
    refused("clients: {‸producer: []}", "the nearest known key is producers");
    refused("domain: {servers: [{‸nmae: a}]}", "the nearest known key is name");
    refused(
        "domain: {modules: [{name: é, connectionFactories: [{name: f, ‸serverAffinity: no}]}]}",
        "in connection factory f; the nearest known key is serverAffinityEnabled",
    );
    refused("script: [{atMs: 1, do: crash, ‸sever: a}]", "the nearest known key is server");
    refused("script: [{atMs: 1, do: set, kind: producer, name: p, attributes: {‸cuont: 1}}]", "is count");
}

#[test]
fn a_misplaced_key_is_told_where_it_belongs() {
    refused("domain: {‸queues: []}", "queues are listed in a module");
    refused("domain: {‸name: d}", "name goes at the top level");
    refused("‸servers: []", "servers are listed under domain");
    refused("domain: {servers: [{‸name:a}]}", "a colon needs a space");
    refused("domain: {modules: [{name: m, queues: [{name: q, ‸thresholds: {}}]}]}", "sit directly on their resource");
}

#[test]
fn what_is_given_twice_is_refused() {
    refused("seed: 1\n‸seed: 2", "given twice");
    refused("seed: 1\n‸Seed: 2", "given twice");
    refused("domain:\n  servers:\n  - name: a\n  - name: ‸' a'", "server a is defined twice, first on line 3");
    refused("seed: 1\n---\n‸seed: 2", "a second YAML document");
}

#[test]
fn a_newer_format_is_named_before_its_unknown_keys() {
    refused("novelty: 1\nformat: ‸2", "open it with a newer JMS Sandbox");
    refused("format: ‸one", "format must be 1");
}

#[test]
fn a_wrong_value_says_what_is_wanted() {
    refused("clients: {producers: [{name: p, priority: ‸10}]}", "from 0 to 9, not 10");
    refused("clients: {producers: [{name: p, deliveryMode: ‸durable}]}", "one of Persistent, Non-Persistent");
    refused("clients: {producers: [{name: p, properties: {a: 1, ‸order-id: 1}}]}", "MSG-4");
    refused("clients: {producers: [{name: p, properties: {a: ‸.inf}}]}", "out of range");
    refused("domain: {servers: ‸{name: a}}", "servers must be a list");
    refused("domain: {servers: [‸a]}", "each entry of servers must be a map");
    refused("domain: {servers: [‸{cluster: c}]}", "needs a name");
    refused("seed: ‸-1", "seed must be a whole number");
    refused("untilMs: ‸5s", "untilMs must be a whole number");
    refused("dialect: ‸3.0", "one of 2.0, 1.1");
    refused("expect: ‸[1]", "expect must be a map");
    refused("‸# nothing\n", "empty");
    refused("‸just words", "this is not a scenario: it seems to be plain text");
    refused("clients: {producers: [{name: p, count: ‸10.000}]}", "count must be a whole number");
}

#[test]
fn a_script_step_must_be_complete() {
    refused("script: [{atMs: 1, do: ‸crsh}]", "the nearest known command is crash");
    refused("script: [‸{atMs: 1}]", "needs do");
    refused("script: [‸{do: reload}]", "needs atMs");
    refused("script: [‸{atMs: 1, do: crash, server: null}]", "needs server");
    refused("script: [‸{atMs: 1, do: pause, destination: q}]", "needs operation");
    refused("script: [{atMs: 1, do: send, client: p, count: ‸'${n}'}]", "placeholder");
}

#[test]
fn broken_syntax_has_its_place() {
    refused("name: a\nseed: ‸*nothing", "not valid YAML or JSON");
    assert_eq!(Scenario::parse("domain:\n\tservers: []").unwrap_err().line, 2);
    refused("clients: {producers: [{name: p, body: order ‸{n}}]}", "put that text in quotes");
    refused("clients: {producers: [{name: p, body: ‸{n}}]}", "in quotes");
    refused("‸```yaml\nseed: 1\n```", "Markdown fence");
    let cause = |text: &str| Scenario::parse(text).unwrap_err().message;
    assert!(cause("format:\u{a0}1\nname: a").contains("no-break space"));
    assert!(cause("// why\n{\n  \"seed\": 1\n}").contains("a comment starts with #"));
    refused("expect: &loop {a: ‸*loop}", "inside its own anchor");
}

#[test]
fn the_limits_are_enforced() {
    let cause = |text: &str| Scenario::parse(text).unwrap_err().message;
    assert!(cause(&" ".repeat(MAX_FILE_BYTES + 1)).contains("limit of 16 MiB"));
    assert!(cause(&"- ".repeat(100_000)).contains("limit of 64"));
    assert!(cause(&"[".repeat(100_000)).contains("limit"));

    assert!(cause(&format!("{}: 1", "k".repeat(1001))).contains("limit of 1000"));

    let aliases =
        |line: fn(usize) -> String| format!("expect:\n  a0: &a0 x\n{}", (1..90).map(line).collect::<String>());
    assert!(cause(&aliases(|n| format!("  a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))).contains("aliases expand"));
    assert!(cause(&aliases(|n| format!("  a{n}: &a{n} [*a{}]\n", n - 1))).contains("limit of 64"));

    let servers: String = (0..=MAX_RESOURCES).map(|number| format!("  - name: s{number}\n")).collect();
    assert!(cause(&format!("domain:\n  servers:\n{servers}")).contains("limit of 50000"));
}
