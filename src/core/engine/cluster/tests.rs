use super::*;
use crate::engine::fixture::{self, server};
use crate::engine::stores::Facts;

/// With every placement at home, and the migratable target.
fn started() -> (Cluster, Env, PlacementId) {
    let (mut cluster, env) = (Cluster::default(), fixture::env(""));
    cluster.adopt(&env, &Topology::default());
    for (id, spec) in env.topology.placements.iter() {
        assert_eq!(cluster.next_move(&env, &Network::default(), id), Some((0, spec.preferred)));
        cluster.relocate(id, spec.preferred);
    }
    let target = env.topology.placements.find("mt").unwrap();
    (cluster, env, target)
}

fn stop(cluster: &mut Cluster, env: &mut Env, name: &str, crash: bool) {
    let id = server(env, name);
    cluster.halt(env, id, crash);
    cluster.fail_placements_on(&env.topology, id, crash);
}

#[test]
fn ha_04_a_failure_recovery_target_leaves_a_crashed_server_but_not_one_that_shut_down() {
    for crash in [true, false] {
        let (mut cluster, mut env, target) = started();
        stop(&mut cluster, &mut env, "ms3", crash);
        assert_eq!(cluster.next_move(&env, &Network::default(), target), crash.then(|| (90_000, server(&env, "ms1"))));
    }
}

#[test]
fn ha_03_only_a_migratable_target_moves_by_hand_and_only_to_a_running_server() {
    let (mut cluster, mut env, target) = started();
    stop(&mut cluster, &mut env, "ms2", true);
    let fixed = env.topology.placements.find("ms1").unwrap();
    let mut migrate = |id, to| cluster.set_home(&env.topology, &Network::default(), id, server(&env, to));
    assert_eq!(migrate(fixed, "ms3"), Err(MigrationError::Fixed("ms1".into())));
    assert_eq!(migrate(target, "ms2"), Err(MigrationError::NotRunning("ms2".into())));
    assert_eq!([migrate(target, "ms3"), migrate(target, "ms1")], [Ok(false), Ok(true)]);
}

#[test]
fn a_power_cut_keeps_which_servers_are_down_and_where_services_run() {
    let (mut cluster, mut env, target) = started();
    stop(&mut cluster, &mut env, "ms3", true);
    cluster.relocate(target, server(&env, "ms2"));
    let mut facts = Facts::default();
    cluster.save(&env.topology, &mut facts);

    let (mut recovered, mut env, _) = started();
    recovered.recover(&mut env, &facts);
    let host = recovered.host_of(&env.topology, env.topology.jms_servers.find("moving").unwrap());
    assert_eq!((recovered.state(server(&env, "ms3")), host), (ServerState::Crashed, server(&env, "ms2")));
}
