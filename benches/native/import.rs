//! How long a large domain takes to import, from its bytes to a resolved topology.

use divan::Bencher;
use serde_json::json;

use jms_sandbox_core::domain::Topology;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::weblogic::{ExportFormat, Input};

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

/// With `DEMO`, stand-ins and traffic are added too.
#[divan::bench(consts = [false, true], args = [ExportFormat::Xml, ExportFormat::Wdt], sample_count = 5)]
fn of_2000_queues<const DEMO: bool>(bencher: Bencher, format: ExportFormat) {
    let files = domain().export(format).files;
    bencher.bench_local(|| {
        let mut input = Input::default();
        for (path, text) in &files {
            input.add(path, text.clone().into()).expect("it is within the limits");
        }
        let mut import = input.import().expect("an export imports");
        if DEMO {
            import.add_demo();
        }
        let topology = Topology::resolve(&import.scenario.model);
        assert_eq!((topology.members.ids().len(), topology.findings.len()), (DESTINATIONS * SERVERS, 0));
    });
}
