//! FGN: the foreign server `fs` maps the factory `far/cf` and the queue `far/b`.

use super::{PLAIN, Plan};
use crate::rule::Rule;
use crate::rule_tests::cluster::reload;

const THROUGH: &str = "destination: far/b, factory: far/cf";

fn mapped(server: &str) -> Plan {
    Plan::two_domains()
        .add("foreignServer m!fs", server)
        .add("foreignConnectionFactory m!fcf", "foreignServer: fs, localJNDIName: far/cf, remoteJNDIName: xa")
        .add("foreignDestination m!fb", "foreignServer: fs, localJNDIName: far/b, remoteJNDIName: b")
}

#[test]
fn fgn_01_a_local_name_gives_the_remote_object_and_buffers_no_outage() {
    for (fault, cure) in [("crash, server: far", "start, server: far"), ("cutLink, link: fs", "mendLink, link: fs")] {
        let plan =
            mapped("remote: far").add("producer p", &format!("{THROUGH}, count: 10, everyMs: 1000, startMs: 500"));
        let mut run = plan.start();
        run.until(3000).act(fault).until(6200).act(cure).until(20_000);
        let (sent, failed) = run.sent_and_failed("p");
        assert!(failed >= 3 && sent + failed == 10, "{sent} and {failed}");
        assert_eq!(run.held("b"), [sent]);
    }
}

#[test]
fn fgn_02_without_a_url_it_is_an_alias_inside_the_cluster() {
    let plan = mapped("").set("foreignDestination fb", "remoteJNDIName: q").add("mdb bean", "destination: far/b");
    let mut run = plan.start();
    assert_eq!((run.send(3, "").consumed("bean"), run.warnings()), (3, vec![]));
}

#[test]
fn fgn_02_aliases_that_lead_in_a_circle_fail_the_lookup() {
    let mut run = mapped("").set("foreignDestination fb", "remoteJNDIName: far/b").start();
    assert_eq!(run.send(1, THROUGH).errors("p1"), ["NameNotFoundException FGN-4"]);
}

#[test]
fn fgn_03_its_names_are_visible_across_the_cluster_and_clash_as_any_others() {
    let plan = mapped("remote: far").add("subdeployment m!first", "targets: [ms1]");
    let mut run = plan.set("foreignServer fs", "subdeployment: first").start();
    assert_eq!(run.send(2, &format!("{THROUGH}, server: ms2")).held("b"), [2]);
    let run = mapped("remote: far").set("foreignDestination fb", "localJNDIName: a").start();
    assert_eq!((run.warnings(), &*run.simulation.report().failed_deployments[0].name), (vec![Rule::TGT_13], "fb"));
}

#[test]
fn fgn_04_a_mapping_deploys_whatever_the_far_end_and_fails_at_the_lookup() {
    let mut run = mapped("remote: far").at(0, "crash, server: far").start();
    assert_eq!(run.send(1, THROUGH).errors("p1"), ["CommunicationException FGN-4"]);
    let mut run = mapped("remote: far").set("foreignDestination fb", "remoteJNDIName: none").start();
    assert_eq!(run.send(1, THROUGH).errors("p1"), ["NameNotFoundException FGN-4"]);
    assert_eq!(run.simulation.report().failed_deployments, []);
}

#[test]
fn fgn_05_the_client_connects_to_the_far_end_whose_factory_decides() {
    let mut run = mapped("remote: far").start();
    run.set("connectionFactory farXa", "defaultTimeToLive: 50").send(1, THROUGH);
    assert_eq!(run.until(40_000).ledger().expired, 1);
    assert_eq!(run.add("consumer c", THROUGH).connection_hosts().last().unwrap(), "far");
}

#[test]
fn fgn_05_a_factory_of_one_cluster_cannot_reach_a_destination_of_another() {
    let mut run = mapped("remote: far").add("consumer c", "destination: a, factory: far/cf").start();
    run.send(1, "destination: far/b");
    assert_eq!([run.errors("c"), run.errors("p1")], [["InvalidDestinationException FGN-5"]; 2]);
    assert_eq!(run.warnings(), [Rule::FGN_5; 2]);
}

#[test]
fn fgn_05_a_bean_on_a_mapped_distributed_queue_listens_to_every_member_and_polls_through_an_outage() {
    let plan = Plan::two_domains()
        .add("foreignServer f!fs", "remote: c1")
        .add("foreignConnectionFactory f!fcf", "foreignServer: fs, localJNDIName: far/cf, remoteJNDIName: xa")
        .add("foreignDestination f!fq", "foreignServer: fs, localJNDIName: far/q, remoteJNDIName: q")
        .add("mdb bean", "destination: far/q, factory: far/cf, targets: [far], maxThreads: 1");
    let mut run = plan.start();
    assert_eq!(run.consumers("q"), [1, 1]);
    assert_eq!(run.act("cutLink, link: fs").send(4, "").act("mendLink, link: fs").until(9999).consumers("q"), [0, 0]);
    assert_eq!(run.until(10_000).consumed("bean"), 4);
}

#[test]
fn fgn_06_credentials_are_neither_kept_nor_checked() {
    let descriptor = "<weblogic-jms><foreign-server name='fs'>
        <foreign-connection-factory name='cf'><local-jndi-name>cf</local-jndi-name><remote-jndi-name>QCF</remote-jndi-name>
          <username>joe</username><password-encrypted>hunter2</password-encrypted></foreign-connection-factory>
        <jndi-properties-credential-encrypted>hunter2</jndi-properties-credential-encrypted>
        <jndi-property><key>java.naming.security.principal</key><value>joe</value></jndi-property>
      </foreign-server></weblogic-jms>";
    let mut input = crate::weblogic::Input::default();
    input.add("m-jms.xml", descriptor.into()).unwrap();
    let kept = input.import().unwrap().scenario.to_yaml();
    assert!(kept.contains("QCF") && !kept.contains("joe") && !kept.contains("hunter2"), "{kept}");
}

#[test]
fn fgn_07_another_context_factory_stands_for_a_plain_provider() {
    let plan = mapped(PLAIN).add(
        "foreignDestination m!ft",
        "foreignServer: fs, localJNDIName: far/t, remoteJNDIName: NEWS, destinationType: Topic",
    );
    let plan = plan
        .set("foreignDestination fb", "remoteJNDIName: IN")
        .add("consumer c", "destination: NEWS, server: fs, factory: xa");
    let mut run = plan.start();
    run.send(2, THROUGH).send(3, "destination: far/t, factory: far/cf").send(1, &format!("{THROUGH}, unitOfOrder: u"));
    assert_eq!((run.consumed("c"), run.errors("p3")), (3, vec!["UnsupportedOperationException FGN-7".to_owned()]));
    assert_eq!(run.crash("fs").boot("fs").held("IN"), [2]);
    assert_eq!(reload(&mut run).held("IN"), [2]);
    assert_eq!(run.act("rename, kind: foreignServer, name: fs, to: mq").hosts("IN"), ["mq"]);
    assert_eq!(run.held("IN"), [2]);
}
