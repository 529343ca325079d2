//! Failures that are under way when the page is closed.

use super::Plan;
use crate::scenario::Scenario;
use crate::seeded::EVERYTHING;
use crate::sim::Simulation;

/// At 0 s the machine of ms1 was lost, ms2 was cut off, the store of ms3 failed and ms4 began to drain. It is now 20 s.
#[test]
fn lease_03_stored_waits_go_on_where_they_were() {
    let saved: serde_json::Value =
        serde_json::from_str(include_str!("../../../../tests/fixtures/failures-v1.json")).unwrap();
    let scenario = Scenario::parse_stored(saved["scenario"].as_str().unwrap()).unwrap();
    let (progress, records) = (saved["progress"].clone(), saved["records"].clone());
    let (progress, records) = (serde_json::from_value(progress).unwrap(), serde_json::from_value(records).unwrap());
    let mut run = Plan::cluster(1).start();
    run.simulation = Simulation::resume(scenario.into(), None, &progress, records, EVERYTHING).0;
    assert_eq!(run.until(59_999).states(), ["crashed", "running", "running", "running", "running"]);
    assert_eq!(run.until(60_000).states(), ["crashed", "failed", "running", "shutdown", "running"]);
    assert_eq!(run.act("mendStore, store: s@ms3").until(89_999).hosts("q")[..3], ["-", "-", "-"]);
    assert!(run.until(90_000).hosts("q")[..3].iter().all(|host| host == "ms3" || host == "ms5"));
}
