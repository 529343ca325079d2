//! REH-3: on small generated domains, the chosen moments find every kind of harm that any millisecond does.

use std::collections::BTreeSet;

use rand::RngExt;
use serde_json::{Value, json};

use super::*;
use crate::engine::random::{Stream, stream};

/// All traffic is over by then.
const LAST_MS: u64 = 90;

fn one_of(draws: &mut Stream, values: Value) -> Value {
    let values = values.as_array().unwrap();
    values[draws.random_range(0..values.len() as u32) as usize].clone()
}

fn generated(seed: u64) -> Scenario {
    let draws = &mut stream(seed, "rehearsal", "");
    let mut pick = |values: Value| one_of(draws, values);
    let producer = |n: u64, pick: &mut dyn FnMut(Value) -> Value| {
        json!({
            "name": format!("p{n}"), "factory": "cf", "server": pick(json!(["c1", "c1", "ms1", "ms2"])),
            "destination": pick(json!(["spread", "spread", "plain", "topic", "out"])),
            "count": pick(json!([1, 2, 3, 4])), "everyMs": pick(json!([0, 1, 4, 7])), "startMs": pick(json!([0, 3, 11, 20])),
            "deliveryMode": pick(json!(["Persistent", "Persistent", "Non-Persistent"])),
            "commitEvery": pick(json!([null, null, 2])), "unitOfOrder": pick(json!([null, null, "unit"])),
        })
    };
    let producers = [producer(1, &mut pick), producer(2, &mut pick)];
    let (mut consumers, mut beans) = (Vec::new(), Vec::new());
    let sent_to: BTreeSet<_> = producers.iter().map(|it| it["destination"].as_str().unwrap()).collect();
    for name in sent_to {
        let (is_far, work_ms) = (name == "out", pick(json!([0, 1, 1, 3, [0, 0, 1]])));
        let destination = if is_far { "far" } else { name };
        if pick(json!([true, false, false])) == true && !is_far {
            beans.push(json!({
                "name": format!("b-{name}"), "destination": destination, "targets": ["c1"], "maxThreads": 1, "workMs": work_ms,
                "subscriptionDurability": pick(json!(["Durable", "NonDurable"])),
                "topicMessagesDistributionMode": "One-Copy-Per-Application",
            }));
        } else {
            consumers.push(json!({
                "name": format!("c-{name}"), "destination": destination, "workMs": work_ms,
                "server": if is_far { json!("s") } else { pick(json!(["c1", "ms1", "ms2"])) },
                "instances": pick(json!([1, 2])), "reconnect": pick(json!([true, true, false])),
                "receiveWith": pick(json!(["Listener", "Receive"])),
                "acknowledgeMode": pick(json!(["Auto", "Client", "Transacted", "Dups-Ok"])),
            }));
        }
    }
    let qos = pick(json!(["Exactly-Once", "At-Least-Once", "At-Most-Once"]));
    let file = json!({
        "domain": {
            "networkDelayMs": pick(json!([0, 0, 1])),
            "clusters": [{ "name": "c1" }],
            "servers": [{ "name": "ms1", "cluster": "c1" }, { "name": "ms2", "cluster": "c1" }, { "name": "s" }],
            "stores": [{ "name": "disk1", "target": "ms1", "writeMs": pick(json!([0, 1])) }],
            "jmsServers": [{ "name": "j1", "target": "ms1", "store": "disk1" }, { "name": "j2", "target": "ms2" }, { "name": "j3", "target": "s" }],
            "safAgents": [{ "name": "agent", "target": "ms2" }],
            "modules": [{
                "name": "m", "targets": ["c1"], "subdeployments": [{ "name": "d", "targets": ["j1"] }],
                "connectionFactories": [{ "name": "cf", "jndiName": "cf", "serverAffinityEnabled": pick(json!([true, false])) }],
                "queues": [{ "name": "plain", "jndiName": "plain", "subdeployment": "d" }],
                "distributedQueues": [{ "name": "spread", "jndiName": "spread", "forwardDelay": pick(json!([-1, 1])) }],
                "distributedTopics": [{ "name": "topic", "jndiName": "topic", "forwardingPolicy": pick(json!(["Replicated", "Partitioned"])) }],
                "safRemoteContexts": [{ "name": "wire", "remote": "s", "latencyMs": pick(json!([0, 1])) }],
                "safImportedDestinations": [{ "name": "group", "safRemoteContext": "wire" }],
                "safQueues": [{
                    "name": "out", "importedDestinations": "group", "remoteJNDIName": "far", "localJNDIName": "out",
                    "persistentQos": qos, "nonPersistentQos": qos,
                }],
            }, {
                "name": "n", "targets": ["s"], "subdeployments": [{ "name": "d", "targets": ["j3"] }],
                "queues": [{ "name": "far", "jndiName": "far", "subdeployment": "d" }],
            }],
        },
        "clients": { "producers": producers, "consumers": consumers, "mdbs": beans },
        "rehearsal": { "outageMs": 2500 },
    });
    parse(&file.to_string())
}

/// `REHEARSAL_SEEDS` asks for more.
#[test]
fn reh_03_the_chosen_moments_miss_no_kind_of_harm() {
    let seeds = std::env::var("REHEARSAL_SEEDS").map_or(25, |count| count.parse().unwrap());
    let (mut missed, mut kinds, mut runs) = (Vec::new(), BTreeSet::new(), [0, 0]);
    for seed in 0..seeds {
        let plan = plan(&generated(seed));
        let rehearsal = plan.run_all();
        runs[0] += rehearsal.runs();
        for fault in Fault::all(&plan.unharmed.start.simulation) {
            let (chosen, mut seen) = (row(&rehearsal, &fault.to_string()), BTreeSet::new());
            for at_ms in 0..=LAST_MS {
                let tally = plan.unharmed.try_out(&Trial(vec![(fault.clone(), at_ms)])).outcome.tally;
                let new = Harm::ALL.into_iter().filter(|&harm| tally.count(harm) > 0 && seen.insert(harm));
                missed.extend(
                    new.filter(|&harm| chosen.count(harm) == 0)
                        .map(|harm| format!("seed {seed}: {fault} at {at_ms}: {harm:?}")),
                );
                runs[1] += 1;
            }
            kinds.extend(seen);
        }
    }
    println!("{} runs at the chosen moments, {} at every millisecond", runs[0], runs[1]);
    let first =
        missed.first().and_then(|it| it[5..].split(':').next()?.parse().ok()).map(|seed| generated(seed).to_yaml());
    assert!(missed.is_empty(), "{}\n{}", missed.join("\n"), first.unwrap_or_default());
    assert!(kinds.len() >= 5, "{kinds:?}");
}

#[test]
fn reh_05_every_witness_of_a_generated_domain_is_met() {
    for seed in 0..std::env::var("REHEARSAL_SEEDS").map_or(25, |count| count.parse().unwrap()) {
        let plan = plan(&generated(seed));
        run_witnesses(&plan, &plan.run_all());
    }
}
