//! The outages of bridges' ends and of foreign servers.

use super::*;
use crate::rule_tests::Plan as Domain;

fn bridged(quality: &str) -> Scenario {
    let domain = Domain::bridged(&format!("qualityOfService: {quality}"));
    let domain = domain.add("producer p", "destination: a, count: 3, everyMs: 1000");
    domain.add("mdb reader", "destination: b, targets: [far], maxThreads: 1").0
}

#[test]
fn reh_02_brg_02_a_cut_link_costs_what_the_bridges_quality_allows() {
    for (quality, harms) in [("Exactly-once", [0, 0]), ("Duplicate-okay", [0, 1]), ("Atmost-once", [1, 0])] {
        let scenario = bridged(quality);
        let (plan, rehearsal) = (plan(&scenario), rehearse(&scenario));
        let cut = row(&rehearsal, "cutLink to");
        assert_eq!([Harm::Lost, Harm::Repeated].map(|harm| cut.count(harm)), harms, "{quality}");
        for cell in &cut.cells {
            assert_eq!((&*cell.cause.rule, &*cell.cause.settings[0].attribute), ("BRG-2", "qualityOfService"));
            assert_eq!(run_text(&plan.witness(cut, cell).scenario().to_yaml()).unwrap().unmet, Some(Vec::new()));
        }
    }
}

#[test]
fn reh_02_fgn_01_the_outage_of_a_foreign_server_refuses_sends() {
    let scenario = Domain::cluster(1)
        .add("foreignServer m!mq", "initialContextFactory: example.Factory")
        .add("foreignConnectionFactory m!qcf", "foreignServer: mq, localJNDIName: mq/cf, remoteJNDIName: QCF")
        .add("foreignDestination m!in", "foreignServer: mq, localJNDIName: mq/in, remoteJNDIName: IN")
        .add("producer p", "destination: mq/in, factory: mq/cf, count: 3, everyMs: 1000")
        .add("consumer c", "destination: IN, factory: QCF, server: mq");
    let rehearsal = rehearse(&scenario.0);
    for fault in ["crash mq", "cutLink mq"] {
        let [cell] = &row(&rehearsal, fault).cells[..] else { panic!("{fault} does one harm") };
        assert_eq!((cell.harm, cell.count, &*cell.cause.rule), (Harm::Refused, 3, "FGN-1"), "{fault}");
    }
}
