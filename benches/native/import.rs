//! How long a large domain takes to import, from its bytes to a resolved topology.

use std::time::Instant;

use serde_json::json;

use super::median;
use jms_sandbox_core::domain::Topology;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::weblogic::{Format, Input};

const SERVERS: usize = 4;
const MODULES: usize = 10;
/// Half of them distributed queues, and half their error destinations.
const DESTINATIONS: usize = 2000;

fn domain() -> Scenario {
    let pair = |module: usize, number: usize| {
        let (name, error) = (format!("queue{number}"), format!("error{number}"));
        [
            json!({
                "name": name, "jndiName": format!("jms/{module}/{name}"), "subdeployment": "all", "forwardDelay": 10,
                "errorDestination": error, "redeliveryLimit": 3, "redeliveryDelay": 1000, "messagesHigh": 10_000,
            }),
            json!({ "name": error, "jndiName": format!("jms/{module}/{error}"), "subdeployment": "all" }),
        ]
    };
    let each = |make: &dyn Fn(usize) -> serde_json::Value| (0..SERVERS).map(make).collect::<Vec<_>>();
    let module = |module: usize| {
        json!({
            "name": format!("module{module}"),
            "targets": ["cluster"],
            "subdeployments": [{ "name": "all", "targets": each(&|n| json!(format!("jms{n}"))) }],
            "distributedQueues": (0..DESTINATIONS / MODULES / 2).flat_map(|number| pair(module, number)).collect::<Vec<_>>(),
        })
    };
    let domain = json!({ "domain": {
        "clusters": [{ "name": "cluster" }],
        "servers": each(&|n| json!({ "name": format!("ms{n}"), "cluster": "cluster" })),
        "jmsServers": each(&|n| json!({ "name": format!("jms{n}"), "target": format!("ms{n}") })),
        "modules": (0..MODULES).map(module).collect::<Vec<_>>(),
    }});
    Scenario::parse(&domain.to_string()).expect("the benchmark's domain is valid")
}

pub(super) fn main() {
    println!(
        "| 2,000 distributed queues, from | Size | Import and resolve | With stand-ins and traffic |\n|---|--:|--:|--:|"
    );
    for (label, format) in [("config.xml and descriptors", Format::Xml), ("a WDT model", Format::Wdt)] {
        let files = domain().export(format).files;
        let [plain_ms, demo_ms] = [false, true].map(|with_demo| {
            let time = median(|_| {
                let (start, mut input) = (Instant::now(), Input::default());
                files
                    .iter()
                    .try_for_each(|(path, text)| input.add(path, text.clone().into()))
                    .expect("it is within the limits");
                let mut import = input.import().expect("an export imports");
                if with_demo {
                    import.add_demo();
                }
                let topology = Topology::resolve(&import.scenario.model);
                assert_eq!((topology.members.ids().len(), topology.findings.len()), (DESTINATIONS * SERVERS, 0));
                start.elapsed()
            });
            time.as_millis()
        });
        let kilobytes = files.iter().map(|(_, text)| text.len()).sum::<usize>() / 1000;
        println!("| {label} | {kilobytes} kB | {plain_ms} ms | {demo_ms} ms |");
    }
    println!();
}
