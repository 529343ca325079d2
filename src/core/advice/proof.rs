//! Proves a fix: the advice's own trial shows harm before it, and none after it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Advice, Adviser};
use crate::domain::catalog::module::{DEFAULT_TARGETING, SUBDEPLOYMENT};
use crate::engine::Interest;
use crate::scenario::Scenario;
use crate::sim::{Report, Simulation};

pub(super) fn adviser(scenario: &Scenario) -> Adviser {
    Adviser::of(&Simulation::new(Rc::new(scenario.clone()), Interest::default()))
}

/// Those of the domain, and those of its clients.
fn errors(adviser: &Adviser) -> (usize, usize) {
    let of_clients = adviser.review.topology.errors().filter(|error| error.resource.kind.is_client()).count();
    (adviser.error_count() - of_clients, of_clients)
}

/// The domain after the fix, which brings no error, never sets both kinds of targeting, and ends its advice.
/// With it comes the advice that is left.
pub(super) fn mended(scenario: &Scenario, before: &Adviser, advice: &Advice) -> Option<(Scenario, Adviser)> {
    let (mut mended, what) = (scenario.clone(), &advice.finding);
    before.fix(advice)?.iter().for_each(|command| mended.edit(command).unwrap());
    let after = adviser(&mended);
    let (old, new) = (errors(before), errors(&after));
    assert!(new.0 <= old.0 && new.1 <= old.1, "{what}: {:#?}", after.review.topology.findings);
    for resource in mended.model.iter().filter(|resource| scenario.model.get(&resource.key) != Some(resource)) {
        let was_there = scenario.model.get(&resource.key).is_some_and(|old| old.attributes.has(&SUBDEPLOYMENT));
        let is_default = resource.attributes.get(&DEFAULT_TARGETING) == Some(&true.into());
        assert!(was_there || !is_default || !resource.attributes.has(&SUBDEPLOYMENT), "{what}: TGT-15");
    }
    let is_same = |left: &Advice| left.check.code == advice.check.code && left.finding.resource == what.resource;
    assert!(!after.advice.iter().any(is_same), "{what} stays");
    Some((mended, after))
}

/// The reports of the trial before and after the fix.
pub(super) fn prove(adviser: &Adviser, advice: &Advice) -> [Report; 2] {
    let what = &advice.finding;
    let before = adviser.show(advice).unwrap_or_else(|| panic!("{what} has no trial"));
    let mut after = before.clone();
    adviser.fix(advice).unwrap().iter().for_each(|command| after.edit(command).unwrap());
    [(before, true), (after, false)].map(|(trial, is_harmful)| {
        let report = trial.run().unwrap_or_else(|refusal| panic!("{what}: {refusal:?}"));
        let code = advice.check.code;
        assert_eq!(is_harmed(code, &trial, &report), is_harmful, "{code}: {what}\n{:#}", serde_json::json!(report));
        // A fix that stops the traffic has mended nothing. Only a quota is meant to refuse.
        let goes_through = report.ledger["sent"] > 0 && report.producers.values().all(|sends| sends.failed == 0);
        assert!(is_harmful || goes_through || code == "no-quota", "{code}: {what}\n{:#?}", report.errors);
        report
    })
}

fn is_harmed(code: &str, trial: &Scenario, report: &Report) -> bool {
    let (ledger, sent) = (&report.ledger, report.ledger["sent"]);
    let acknowledged: u64 = report.consumers.values().map(|consumer| consumer.acknowledged).sum();
    let held = ledger["waiting"] + ledger["inFlight"] + ledger["stranded"];
    let used = || report.destinations.values().filter(|member| member.received > 0);
    let mut by_server = BTreeMap::<_, Vec<_>>::new();
    used().for_each(|member| by_server.entry(&member.server).or_default().push(member.received));
    match code {
        "member-without-consumer" => used().any(|member| member.consumers == 0 && member.current > 0),
        "affinity-skew" | "default-factory-skew" | "load-balancing-off" => by_server.len() == 1,
        "unintended-members" => by_server.values().any(|members| members.len() > 1),
        "failover-doubles-load" => {
            let loads = || by_server.values().map(|members| members.iter().sum::<u64>());
            loads().max().unwrap() * 2 > loads().min().unwrap() * 3
        }
        "mdb-duplicates" => acknowledged > sent,
        "partitioned-subscriber" | "expires-unseen" | "paused-at-startup" => sent == 0 || acknowledged < sent,
        "restricted-client-id" => report.errors.iter().any(|error| error.exception.contains("InvalidClientID")),
        "no-error-destination" | "unread-error-topic" | "silent-expiry" | "persistence-off" => {
            held + acknowledged < sent
        }
        // It goes round, or it was given up and lost.
        "no-redelivery-limit" => ledger["movedToError"] == 0 || held + acknowledged < sent,
        "acknowledged-before-work" => report.consumers.values().any(|consumer| consumer.dropped > 0),
        "connection-per-send" => report.spring_clients.values().any(|client| client.connections > 1),
        "no-redelivery-delay" => report.consumers["victim"].acknowledged == 0,
        "no-quota" => report.producers.values().all(|sends| sends.failed == 0) && held > 100_000,
        "deep-pipeline" => report.consumers["fast"].acknowledged == 0,
        "crash-refuses-sends" => sent == 0 && ledger["failed"] > 0,
        "store-cannot-migrate" | "manual-migration" => ledger["stranded"] > 0 || held < sent,
        "hash-unit-of-order" => {
            let shares = |report: &Report| {
                let members = report.destinations.iter().filter(|(_, member)| member.received > 0);
                members.map(|(name, member)| (name.clone(), member.received)).collect::<BTreeMap<_, _>>()
            };
            shares(report) != shares(&Scenario { script: Vec::new(), ..trial.clone() }.run().unwrap())
        }
        "bridge-may-lose" => report.bridges.values().any(|bridge| bridge.lost > 0),
        "bridge-not-durable" | "bridge-leaves-members" => report.bridges.values().any(|bridge| bridge.forwarded < 10),
        "bridge-duplicates" => report.bridges.values().any(|bridge| bridge.forwarded > 10),
        unknown => panic!("{unknown} has no proof"),
    }
}

/// Proves each fix on the domain as it is. Then presses one after the other, until no advice with a fix is left.
pub(super) fn prove_all(scenario: &Scenario) -> Adviser {
    let first = adviser(scenario);
    for advice in first.advice.iter().filter(|advice| mended(scenario, &first, advice).is_some()) {
        prove(&first, advice);
    }
    let mut presses_left = first.advice.len() * 3;
    let (mut scenario, mut now) = (scenario.clone(), first);
    while let Some(next) = now.advice.iter().find_map(|advice| mended(&scenario, &now, advice)) {
        (scenario, now) = next;
        presses_left = presses_left.checked_sub(1).expect("the fixes go in a circle");
    }
    now
}
