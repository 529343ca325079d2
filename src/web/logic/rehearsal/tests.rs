use jms_sandbox_core::study::rehearsal::Plan;

use super::story::{BeatKind, Story};
use super::*;
use crate::fixture::{edit, scenario};
use crate::lab::task::TaskRunner;

/// A crash loses the order that is being worked on, as it is not stored.
fn fleeting() -> Rc<Scenario> {
    let clients = "
clients:
  producers: [{name: shop, destination: jms/orders, count: 20, everyMs: 500}]
  consumers: [{name: packer, destination: jms/orders, workMs: 700, acknowledgeMode: Client}]";
    let mut fleeting = scenario(clients);
    fleeting.edit(&edit("set, kind: queue, name: orders, attributes: {deliveryMode: Non-Persistent}")).unwrap();
    fleeting.into()
}

fn through_json<T: serde::Serialize + serde::de::DeserializeOwned>(value: T) -> T {
    serde_json::from_str(&serde_json::to_string(&value).unwrap()).unwrap()
}

/// Has this many workers reply in turn, the last first, until there is nobody or the replies are used up.
fn work(rehearser: &mut Rehearser, mut crew: Crew, cores: usize, mut replies: usize) {
    'crew: loop {
        let (count, first) = match crew {
            Crew::One(task) => (1, task),
            Crew::EveryCore(task) => (cores, task),
            Crew::Nobody => return,
        };
        let mut workers: Vec<_> = (0..count).map(|_| (TaskRunner::default(), Some(first.clone()))).collect();
        loop {
            assert!(workers.iter().any(|(_, task)| task.is_some()), "all workers wait");
            for (runner, task) in workers.iter_mut().rev() {
                let Some(asked) = task.take() else { continue };
                let Some(left) = replies.checked_sub(1) else { return };
                replies = left;
                match rehearser.hear(through_json(runner.carry_out(through_json(asked)))) {
                    Next::Ask(next) => *task = Some(next),
                    Next::Wait => {}
                    Next::Begin(next) => {
                        crew = next;
                        continue 'crew;
                    }
                }
            }
        }
    }
}

fn rehearsed(scenario: Rc<Scenario>, cores: usize, replies: usize) -> Rehearser {
    let (mut rehearser, crew) = Rehearser::start(scenario, RehearsalOptions::default());
    work(&mut rehearser, crew, cores, replies);
    rehearser
}

#[test]
fn reh_09_any_number_of_workers_gives_the_rows_of_one_thread() {
    let alone = Plan::new(fleeting(), RehearsalOptions::default()).unwrap().run_all();
    assert!(alone.has_forbidden_harm());
    for cores in [1, 3, 40] {
        let rehearser = rehearsed(fleeting(), cores, usize::MAX);
        assert_eq!((rehearser.results(), rehearser.is_rehearsing()), (Some(&alone), false));
    }
}

#[test]
fn reh_09_a_cancelled_rehearsal_keeps_its_rows_and_offers_no_repair() {
    let mut rehearser = rehearsed(fleeting(), 1, 3);
    assert!(rehearser.is_rehearsing());
    rehearser.cancel();
    assert_eq!((rehearser.results().unwrap().rows.len(), rehearser.aims()), (2, Vec::new()));
}

#[test]
fn results_go_stale_with_an_edit_but_not_with_a_new_name_and_hold_again_after_undo() {
    let mut rehearser = rehearsed(fleeting(), 2, usize::MAX);
    let mut is_stale_with = |scenario: Scenario| {
        rehearser.follow(&scenario.into());
        rehearser.is_stale()
    };
    let same = || Scenario::clone(&fleeting());
    assert!(!is_stale_with(Scenario { name: "Other".into(), ..same() }));
    assert!(is_stale_with(Scenario { seed: 7, ..same() }));
    assert!(!is_stale_with(same()));
}

#[test]
fn reh_07_an_applied_repair_brings_its_rehearsal_and_undo_the_first_one() {
    let mut rehearser = rehearsed(fleeting(), 2, usize::MAX);
    let crew = rehearser.seek_repair(rehearser.aims().remove(0));
    work(&mut rehearser, crew, 2, usize::MAX);
    let repair = rehearser.repair().unwrap().clone();
    let (before, after) = (rehearser.results().unwrap(), repair.after.as_ref().unwrap());
    let (old, new) = compared(before, after)[0];
    assert_eq!((old.unwrap().count(Harm::Lost) > 0, new.count(Harm::Lost)), (true, 0));

    let repaired = Rc::new(repair.apply(&fleeting()).unwrap());
    rehearser.follow(&repaired);
    assert_eq!((rehearser.is_stale(), rehearser.applied_repair()), (false, Some(&repair)));
    assert_eq!(rehearser.results(), rehearsed(repaired, 1, usize::MAX).results());

    rehearser.follow(&fleeting());
    assert!(!rehearser.is_stale() && rehearser.results().unwrap().has_forbidden_harm());
}

#[test]
fn a_scenario_that_cannot_run_says_why() {
    let broken = scenario("script: [{atMs: 5, do: crash, server: nowhere}]");
    let rehearser = rehearsed(broken.into(), 2, usize::MAX);
    assert!(rehearser.failure().unwrap().contains("nowhere") && !rehearser.is_rehearsing());
}

#[test]
fn a_story_begins_two_seconds_before_its_fault_and_tells_a_repeated_thing_once() {
    let witness = "
clients: {producers: [{name: shop, destination: jms/orders, startMs: 6000, count: 30, everyMs: 1000}]}
script: [{atMs: 5000, do: crash, server: ms1}, {atMs: 95000, do: start, server: ms1}]
untilMs: 96000";
    let story = Story::of(&scenario(witness));
    let steps = story.beats.iter().filter(|beat| beat.kind > BeatKind::Trouble);
    assert_eq!(
        Vec::from_iter(steps.map(|beat| (beat.at_ms, &*beat.lines[0].text))),
        [(5000, "crash ms1"), (95_000, "start ms1")]
    );
    let failed = story.beats.iter().filter(|beat| beat.lines.iter().any(|line| line.source == "shop"));
    assert_eq!(Vec::from_iter(failed.map(|beat| (beat.at_ms, beat.kind))), [(6000, BeatKind::Trouble)]);
    assert_eq!((story.start_ms, story.moments().last(), story.beat_at(4999)), (3000, Some(&96_000), None));
}
