use super::*;
use crate::explain::{Explainer, Recent};
use crate::scenario::Command;

const SLOW: &str =
    "script: [{atMs: 50, do: slow, server: s1, factor: 5}, {atMs: 2500, do: slow, server: s1, factor: 1}]";

fn ends(mut run: Simulation) -> Vec<u64> {
    times(&mut run, 3999, |kind| matches!(kind, EventKind::Removed { .. }))
}

#[test]
fn load_09_a_slow_server_stretches_the_work_that_starts_inside_it() {
    let with = |consumer| {
        ends(started("destination: one, everyMs: 1000", &format!("destination: one, workMs: 100, {consumer}"), SLOW))
    };
    assert_eq!(with("server: s1, colocated: true"), [100, 1500, 2500, 3100]);
    assert_eq!(with("server: s1"), [100, 1100, 2100, 3100]);
    assert_eq!(with("server: s2, colocated: true"), [100, 1100, 2100, 3100]);
}

#[test]
fn load_09_it_slows_its_beans_and_its_store_writes() {
    let bean = format!("  mdbs: [{{name: b, destination: one, targets: [s1], workMs: 100}}]\n{SLOW}");
    assert_eq!(ends(started("destination: one, everyMs: 1000", "", &bean)), [100, 1500, 2500, 3100]);
    assert_eq!(ends(started("destination: slow, everyMs: 1000", "destination: slow", SLOW)), [40, 1200, 2200, 3040]);
}

#[test]
fn load_09_a_slow_client_and_a_slow_server_multiply_and_outlast_a_restart_and_a_reload() {
    let script = "script: [{atMs: 0, do: slow, server: s1, factor: 2}, {atMs: 0, do: slow, client: w, factor: 1.5},
                           {atMs: 1, do: crash, server: s1}, {atMs: 2, do: start, server: s1}]";
    let mut run = started(
        "destination: one, startMs: 2000, count: 1",
        "destination: one, workMs: 100, server: s1, colocated: true",
        script,
    );
    run.advance(1500, u64::MAX);
    assert_eq!([ends(reloaded(&run)), ends(run)], [[2300], [2300]]);
    assert!(
        refusal("destination: one", "", "script: [{atMs: 0, do: slow, factor: 2}]")
            .contains("either a server or a client")
    );
    assert!(
        refusal("destination: one", "", "script: [{atMs: 0, do: slow, server: s1, factor: 0}]")
            .contains("factor must be")
    );
}

#[test]
fn load_09_why_names_the_slow_server() {
    let mut run =
        started("destination: one, everyMs: 200", "destination: one, workMs: 100, server: s1, colocated: true", SLOW);
    run.advance(2400, u64::MAX);
    let (recent, member) =
        (Recent::default(), run.topology().members.iter().find(|(_, it)| &*it.name == "one").unwrap().0);
    let answer = Explainer::new(&run, &recent).why_member(member);
    assert!(
        answer.is_hindered && answer.reasons[1].text == "w runs inside s1, where work takes 5 times as long.",
        "{answer:?}"
    );
}

const RESTART: &str = "script: [{atMs: 100, do: rollingRestart, cluster: c, downMs: 3000, gapMs: 1000}]";

fn changes(run: &mut Simulation, until_ms: u64) -> Vec<u64> {
    times(
        run,
        until_ms,
        |kind| matches!(kind, EventKind::ServerChanged { state, .. } if *state != crate::engine::ServerState::Suspending),
    )
}

#[test]
fn load_10_each_server_goes_down_and_comes_back_in_turn() {
    let mut run = started("destination: one, count: 0", "", RESTART);
    assert_eq!(changes(&mut run, 5000), [100, 3100, 4100]);
    let up =
        |run: &Simulation| run.topology().servers.ids().iter().map(|&id| run.engine().is_up(id)).collect::<Vec<_>>();
    assert_eq!(up(&run), [true, false, true, true]);
    let again = Command::RollingRestart { cluster: "c".into(), down_ms: None, gap_ms: None, drain: None };
    assert_eq!(run.apply(&again).unwrap_err().to_string(), "A rolling restart of c is still under way.");
    let mut after = reloaded(&run);
    for run in [&mut run, &mut after] {
        assert_eq!((changes(run, 60_000), up(run)), (vec![7100, 8100, 11_100, 12_100, 15_100], vec![true; 4]));
    }
    assert_eq!(report("destination: one, count: 0", "", RESTART).time_ms, 15_100);
}

#[test]
fn load_10_the_gap_begins_when_a_server_runs_again() {
    let text = text("destination: one, count: 0", "", RESTART)
        .replace("{name: s1, cluster: c}", "{name: s1, cluster: c, bootMs: 500}");
    let mut run =
        Simulation::new(Rc::new(Scenario::parse(&text).unwrap()), Interest { events: true, ..Interest::default() });
    assert_eq!(changes(&mut run, 5000), [100, 3100, 3600, 4600]);
    assert!(
        refusal("destination: one", "", "script: [{atMs: 0, do: rollingRestart, cluster: s1}]")
            .contains("There is no cluster s1")
    );
}
