//! How much longer the command line takes for ten times the job. It prints a Markdown table.
//!
//! `cargo bench --bench growth -- WORD` runs only the rows whose names contain WORD.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use wait4::Wait4;

const ROUNDS: usize = 3;
const COMMANDS: [&[&str]; 3] = [&["run"], &["check"], &["run", "--explain"]];

/// What grows, its smaller size, and the scenario for a size.
type Axis = (&'static str, usize, fn(usize) -> Value);

const AXES: &[Axis] = &[
    ("servers of a cluster, with 4 queues and their beans", 200, servers),
    ("servers on their own, each with a module and clients", 200, standalone_servers),
    ("servers of a dynamic cluster, 10 of which fail over", 80, failover),
    ("servers of a replicated topic", 20, replicated_topic),
    ("servers and restarts together: a rolling restart with 20 queues and their beans", 20, rolling_restart),
    ("modules, each with two factories, a queue and clients", 300, modules),
    ("destinations, each with an error destination and clients", 500, destinations),
    ("clients of one queue", 2000, clients),
    ("clients whose selectors match none of 10,000 messages", 50, selectors),
    ("subscriptions, durable", 1000, subscriptions),
    ("edits that add a consumer", 1000, added_consumers),
    ("edits of a producer and queues together, on 20 servers", 100, |count| producer_edits(count, count)),
    ("edits of a queue's limit and queues together, on 20 servers", 100, |count| queue_edits(count, count)),
    ("edits that add a queue, among 500 on 2 servers", 5, |count| added_queues(count, 500)),
    ("edits that add a queue and queues together, on 2 servers", 20, |count| added_queues(count, 1)),
];

fn each(count: usize, make: impl Fn(usize) -> Value) -> Vec<Value> {
    (0..count).map(make).collect()
}

fn with(mut value: Value, more: Value) -> Value {
    value.as_object_mut().expect("a map").extend(more.as_object().expect("a map").clone());
    value
}

/// A factory or a destination, whose name is its JNDI name too.
fn bound(prefix: &str, n: usize) -> Value {
    json!({ "name": format!("{prefix}{n}"), "jndiName": format!("{prefix}{n}") })
}

fn queues(count: usize) -> Value {
    json!({ "distributedQueues": each(count, |n| bound("q", n)) })
}

fn module(n: usize, content: Value) -> Value {
    let factory = with(bound("cf", n), json!({ "serverAffinityEnabled": false }));
    with(json!({ "name": format!("m{n}"), "targets": ["c"], "connectionFactories": [factory] }), content)
}

/// A cluster with a JMS server on each server, and one module.
fn cluster(servers: usize, content: Value) -> Value {
    json!({
        "clusters": [{ "name": "c" }],
        "servers": each(servers, |n| json!({ "name": format!("ms{n}"), "cluster": "c" })),
        "jmsServers": each(servers, |n| json!({ "name": format!("j{n}"), "target": format!("ms{n}") })),
        "modules": [module(0, content)],
    })
}

fn consumer(n: usize, destination: &str) -> Value {
    json!({ "name": format!("k{n}"), "factory": "cf0", "destination": destination })
}

fn producer(n: usize, destination: &str, count: u64, every_ms: u64) -> Value {
    with(consumer(n, destination), json!({ "name": format!("p{n}"), "count": count, "everyMs": every_ms }))
}

/// A producer and a bean for each of the first queues.
fn producers_and_beans(queues: usize, threads: u64) -> Value {
    let bean =
        |n| json!({ "name": format!("b{n}"), "destination": format!("q{n}"), "targets": ["c"], "maxThreads": threads });
    json!({ "producers": each(queues, |n| producer(n, &format!("q{n}"), 100, 100)), "mdbs": each(queues, bean) })
}

/// A producer and a consumer for each queue.
fn pairs(queues: usize, more: impl Fn(usize) -> Value) -> Value {
    json!({
        "producers": each(queues, |n| with(producer(n, &format!("q{n}"), 5, 1), more(n))),
        "consumers": each(queues, |n| with(consumer(n, &format!("q{n}")), more(n))),
    })
}

fn restarts(servers: usize, prefix: &str) -> Vec<Value> {
    let step = |n: usize| {
        let verb = if n.is_multiple_of(2) { "crash" } else { "start" };
        json!({ "atMs": 50 * n, "do": verb, "server": format!("{prefix}{}", n / 2) })
    };
    each(2 * servers, step)
}

fn servers(count: usize) -> Value {
    json!({ "domain": cluster(count, queues(4)), "clients": producers_and_beans(4, 4) })
}

fn standalone_servers(count: usize) -> Value {
    let content = |n| json!({ "targets": [format!("ms{n}")], "distributedQueues": [bound("q", n)] });
    let own = json!({
        "servers": each(count, |n| json!({ "name": format!("ms{n}") })),
        "modules": each(count, |n| module(n, content(n))),
    });
    let clients = pairs(count, |n| json!({ "factory": format!("cf{n}") }));
    json!({ "domain": with(cluster(count, json!({})), own), "clients": clients })
}

fn failover(count: usize) -> Value {
    let domain = json!({
        "clusters": [{
            "name": "c", "migrationBasis": "consensus", "healthCheckIntervalMillis": 0, "fencingGracePeriodMillis": 0,
            "dynamicClusterSize": count, "serverNamePrefix": "ms", "serverNameStartingIndex": 0,
        }],
        "stores": [{ "name": "s", "target": "c", "migrationPolicy": "Always" }],
        "jmsServers": [{ "name": "j", "target": "c", "store": "s" }],
        "modules": [module(0, queues(4))],
    });
    json!({ "domain": domain, "clients": producers_and_beans(4, 4), "script": restarts(10, "ms") })
}

fn replicated_topic(count: usize) -> Value {
    let domain = cluster(count, json!({ "distributedTopics": [bound("t", 0)] }));
    json!({ "domain": domain, "clients": { "producers": [producer(0, "t0", 1000, 1)] } })
}

fn rolling_restart(count: usize) -> Value {
    let clients = producers_and_beans(20, 16);
    json!({ "domain": cluster(count, queues(20)), "clients": clients, "script": restarts(count, "ms") })
}

fn modules(count: usize) -> Value {
    let content = |n| json!({ "connectionFactories": [bound("cf", n), bound("unused", n)], "distributedQueues": [bound("q", n)] });
    let domain = with(cluster(2, json!({})), json!({ "modules": each(count, |n| module(n, content(n))) }));
    json!({ "domain": domain, "clients": pairs(count, |n| json!({ "factory": format!("cf{n}") })) })
}

fn destinations(count: usize) -> Value {
    let mut all = each(count, |n| with(bound("q", n), json!({ "errorDestination": format!("error{n}") })));
    all.extend(each(count, |n| bound("error", n)));
    json!({ "domain": cluster(4, json!({ "distributedQueues": all })), "clients": pairs(count, |_| json!({})) })
}

fn clients(count: usize) -> Value {
    json!({ "domain": cluster(2, queues(1)), "clients": pairs(count / 2, |_| json!({ "destination": "q0" })) })
}

fn selectors(count: usize) -> Value {
    let producer = with(producer(0, "q0", 10_000, 1), json!({ "properties": { "k": -1 } }));
    let consumers = each(count, |n| with(consumer(n, "q0"), json!({ "selector": format!("k = {n}") })));
    json!({ "domain": cluster(1, queues(1)), "clients": { "producers": [producer], "consumers": consumers } })
}

fn subscriptions(count: usize) -> Value {
    let domain = cluster(1, json!({ "distributedTopics": [bound("t", 0)] }));
    let consumers =
        each(count, |n| with(consumer(n, "j0@t0"), json!({ "clientId": format!("id{n}"), "subscription": "s" })));
    json!({ "domain": domain, "clients": { "producers": [producer(0, "t0", 20, 1)], "consumers": consumers } })
}

/// One edit a millisecond.
fn edited(domain: Value, edits: usize, edit: fn(usize) -> Value) -> Value {
    let script = each(edits, |n| with(json!({ "atMs": n }), edit(n)));
    json!({ "domain": domain, "clients": { "producers": [producer(0, "q0", 1, 1)] }, "script": script })
}

fn added_consumers(count: usize) -> Value {
    edited(
        cluster(2, queues(1)),
        count,
        |n| json!({ "do": "add", "kind": "consumer", "name": format!("k{n}"), "attributes": { "destination": "q0" } }),
    )
}

fn added_queues(edits: usize, queue_count: usize) -> Value {
    edited(
        cluster(2, queues(queue_count)),
        edits,
        |n| json!({ "do": "add", "kind": "distributedQueue", "name": format!("new{n}") }),
    )
}

fn producer_edits(edits: usize, queue_count: usize) -> Value {
    edited(
        cluster(20, queues(queue_count)),
        edits,
        |n| json!({ "do": "set", "kind": "producer", "name": "p0", "attributes": { "everyMs": n + 1 } }),
    )
}

fn queue_edits(edits: usize, queue_count: usize) -> Value {
    edited(
        cluster(20, queues(queue_count)),
        edits,
        |n| json!({ "do": "set", "kind": "distributedQueue", "name": "q0", "attributes": { "redeliveryLimit": n } }),
    )
}

fn save(name: &str, scenario: &Value) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("growth-{name}.json"));
    std::fs::write(&path, format!("{scenario:#}")).expect("the target directory is writable");
    path
}

/// The processor time of the whole process, which other load on the machine disturbs least. The least of a few rounds.
fn time_ms(arguments: &[&str], file: &Path) -> f64 {
    let round = |_| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jms-sandbox"));
        command.args(arguments).arg(file).stdout(Stdio::null()).stderr(Stdio::null());
        let end = command.spawn().and_then(|mut child| child.wait4()).expect("the command runs");
        assert!(end.status.success(), "{command:?} failed");
        (end.rusage.utime + end.rusage.stime).as_secs_f64() * 1000.0
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}

fn main() {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("| Ten times the | From | `run` | `check` | `run --explain` |\n|---|--:|--:|--:|--:|");
    for (row, (name, size, scenario)) in AXES.iter().enumerate().filter(|(_, (name, ..))| name.contains(&word)) {
        let files = [*size, 10 * size].map(|size| save(&format!("{row}-{size}"), &scenario(size)));
        let cells = COMMANDS.map(|arguments| {
            let [small_ms, large_ms] = files.each_ref().map(|file| time_ms(arguments, file));
            format!("{small_ms:.0} to {large_ms:.0} ms, {:.1}×", large_ms / small_ms)
        });
        println!("| {name} | {size} | {} |", cells.join(" | "));
    }
    println!(
        "\nStarting the command takes {:.1} ms of each.\n",
        time_ms(&["run"], &save("empty", &json!({ "domain": {} })))
    );
}
