//! Published configurations, with sample traffic. They are no part of this repository.

use super::*;
use crate::weblogic::tests::real_files::{cases, read};

fn sampled(name: &str) -> Scenario {
    let mut import = read(cases().iter().find(|case| case.ends_with(name)).unwrap());
    import.add_demo();
    import.scenario
}

#[test]
#[ignore = "needs the outside data"]
fn six_queues_have_their_only_member_on_one_server_and_one_change_spreads_them() {
    let scenario = sampled("domain-chips");
    let before = rehearse(&scenario);
    assert!(before.headline().ends_with(" If wlserver1 dies, six queues refuse every send."), "{}", before.headline());
    let harmed = &before.rows[0].outage().unwrap().harmed;
    let closed: Vec<_> = harmed.iter().filter(|it| it.refuses_every_send).map(Harmed::key).collect();
    let subdeployment =
        |key| scenario.model.get(key).unwrap().attributes.text(&crate::domain::catalog::module::SUBDEPLOYMENT);
    assert_eq!(closed.iter().map(subdeployment).collect::<Vec<_>>(), [Some("1p"); 6]);
    assert!(!before.has_forbidden_harm());

    let repair = repair(&scenario, &before, None);
    assert!(repair.is_complete() && repair.changes.len() == 1 && !repair.changes[0].is_client, "{:?}", repair.changes);
    let after = rehearse(&repair.apply(&scenario).unwrap());
    assert_eq!(after.survived(), after.rows.len());
}

#[test]
#[ignore = "needs the outside data"]
fn every_witness_of_each_is_met() {
    for case in cases() {
        let plan = plan(&sampled(case.file_name().unwrap().to_str().unwrap()));
        run_witnesses(&plan, &plan.run_all());
    }
}
