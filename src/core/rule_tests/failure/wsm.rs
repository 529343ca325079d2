//! WSM: Node Manager restarts a server, and the cluster master moves it to another machine.

use super::{Plan, Run, reload};
use crate::engine::Loss;

const LOSE: &str = "crash, server: ms1, machine: true";

/// ms1 is on machine a and may migrate; ms2 is on b; c is spare.
fn migratable(server: &str) -> Plan {
    let plan = ["a", "b", "c"].iter().fold(Plan::cluster(2), |plan, name| plan.add(&format!("machine {name}"), ""));
    plan.leased("candidateMachinesForMigratableServers: [a, b, c]")
        .set("server ms1", &format!("machine: a, autoMigrationEnabled: true, {server}"))
        .set("server ms2", "machine: b")
}

fn place(run: &mut Run) -> (&'static str, String) {
    let server = run.simulation.report().servers["ms1"].clone();
    (server.state, server.machine)
}

#[test]
fn wsm_01_the_server_starts_on_another_machine_with_its_services_and_messages() {
    let mut run = migratable("").start();
    assert_eq!(place(run.send(4, "").act(LOSE).until(89_999)), ("crashed", "a".into()));
    assert_eq!(
        (place(run.until(90_000)), run.hosts("q"), run.held("q")),
        (("running", "b".into()), vec!["ms1".into(), "ms2".into()], vec![2, 2])
    );
    assert_eq!(place(reload(&mut run)), ("running", "b".into()));
}

#[test]
fn wsm_01_a_lost_machine_takes_all_its_servers() {
    assert_eq!(migratable("").set("server ms2", "machine: a").start().act(LOSE).states(), ["crashed"; 2]);
}

#[test]
fn wsm_02_the_master_first_tries_the_same_machine() {
    let mut run = migratable("autoRestart: false").start();
    assert_eq!(
        [place(run.crash("ms1").until(89_999)), place(run.until(90_000))],
        [("crashed", "a".into()), ("running", "a".into())]
    );
}

#[test]
fn wsm_02_nothing_migrates_until_some_server_can_be_master() {
    let mut run = migratable("").start();
    assert_eq!(run.shut_down("ms2").act(LOSE).until(600_000).states()[0], "crashed");
    assert_eq!(place(run.boot("ms2")), ("running", "b".into()));
}

#[test]
fn wsm_02_a_server_that_is_cut_off_ends_itself_and_comes_back_on_the_masters_side() {
    let mut run = migratable("").start();
    assert_eq!(place(run.act("partition, server: ms1").until(60_000)), ("crashed", "a".into()));
    assert_eq!(
        (place(run.until(600_000)), run.send(2, "server: ms2").received("q")),
        (("running", "b".into()), vec![1, 1])
    );
}

#[test]
fn wsm_03_a_server_reorders_the_candidates_and_the_master_makes_three_more_rounds() {
    assert_eq!(place(migratable("candidateMachines: [c, b]").start().act(LOSE).until(90_000)), ("running", "c".into()));
    let mut run = migratable("candidateMachines: [a]").start();
    run.act(LOSE);
    let rounds =
        [90_000, 269_999, 270_000, 3_000_000].map(|at_ms| run.until(at_ms).log("No machine can start it").len());
    assert_eq!(rounds, [1, 1, 2, 4]);
}

#[test]
fn wsm_04_node_manager_restarts_twice_an_hour_and_only_what_it_started() {
    assert_eq!(Plan::cluster(1).start().crash("ms1").until(600_000).states(), ["crashed"]);
    let mut run = Plan::cluster(1).set("server ms1", "startedByNodeManager: true, restartDelaySeconds: 5").start();
    assert_eq!([run.crash("ms1").until(4999).states(), run.until(5000).states()], [["crashed"], ["running"]]);
    assert_eq!([(); 2].map(|()| run.wait(10).crash("ms1").wait(5000).states()), [["running"], ["crashed"]]);
    assert_eq!(run.boot("ms1").wait(3_600_000).crash("ms1").wait(5000).states(), ["running"]);
    assert_eq!(run.shut_down("ms1").wait(600_000).states(), ["shutdown"]);
}

#[test]
fn wsm_04_for_a_migratable_server_no_delay_means_the_lease_time() {
    let mut run = migratable("").start();
    assert_eq!([run.crash("ms1").until(59_999).states()[0], run.until(60_000).states()[0]], ["crashed", "running"]);
}

#[test]
fn wsm_05_a_migration_by_hand_waits_for_no_lease_and_there_is_no_failback() {
    let mut run = migratable("candidateMachines: [c]").start();
    assert!(run.refusal_of("migrateServer, server: ms1, to: b").contains("WSM-3"));
    assert_eq!(place(run.act("migrateServer, server: ms1, to: c")), ("running", "c".into()));
    assert_eq!(place(run.until(3_600_000)), ("running", "c".into()));
}

#[test]
fn wsm_06_on_a_local_disk_the_messages_wait_on_the_old_machine() {
    let mut run = migratable("defaultStoreSharedDisk: false").start();
    run.send(3, "destination: jms1@q").act(LOSE).until(90_000).send(1, "destination: jms1@q");
    assert_eq!((reload(&mut run).held("q"), run.ledger().stranded), (vec![1, 0], 3));
    run.boot("ms1").act("migrateServer, server: ms1, to: a");
    assert_eq!((run.add("consumer c", "destination: jms1@q").consumed("c"), run.ledger().stranded), (3, 1));
    assert_eq!(run.act("remove, kind: jmsServer, name: jms1").lost(Loss::RemovedByEdit), 1);
}
