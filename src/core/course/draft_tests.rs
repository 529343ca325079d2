//! Making a lesson by doing it, on the first demo: two orders a second to three members in turn.

use serde_json::json;

use super::*;
use crate::document::Node;
use crate::engine::Interest;
use crate::scenario::EXAMPLES;
use crate::sim::Simulation;

const AFFINITY: &str = "set, kind: connectionFactory, name: factory, attributes: {serverAffinityEnabled: true}";

/// `steps` are written as `verb, key: value; verb; …`. `then` hears of each.
fn act(run: &mut Simulation, steps: &str, mut then: impl FnMut(&Simulation, &str)) {
    for step in steps.split("; ") {
        let read = LessonStep::read(&Node::parse(&format!("{{do: {step}}}")).unwrap()).unwrap();
        read.make(run, Interest::default()).unwrap();
        then(run, step);
    }
}

/// With one task for each solution, recorded as the page does.
fn draft(solutions: &[&str]) -> LessonDraft {
    draft_of("load-balancing", solutions)
}

fn draft_of(example: &str, solutions: &[&str]) -> LessonDraft {
    let mut draft = LessonDraft::new("id".into(), &EXAMPLES.iter().find(|it| it.key == example).unwrap().scenario());
    (draft.title, draft.tasks) = ("Mine".into(), Vec::new());
    for solution in solutions {
        let mut run = draft.run_before(draft.tasks.len(), Interest::default()).unwrap();
        let mut recorder = Recorder::new(&run);
        act(
            &mut run,
            solution,
            |run, step| if step == "restart" { recorder.restart(run) } else { recorder.observe(run) },
        );
        draft.tasks.push(DraftTask { text: "Do it.".into(), steps: recorder.steps(), ..DraftTask::default() });
    }
    draft
}

fn with_first_goals(mut draft: LessonDraft) -> LessonDraft {
    for task in 0..draft.tasks.len() {
        let FigureChange { goal, partner, .. } = draft.changes(task).unwrap().remove(0);
        draft.tasks[task].goals = [goal].into_iter().chain(partner).collect();
    }
    draft
}

#[test]
fn a_recording_has_each_act_at_its_time_and_only_edits_from_before_a_restart() {
    let steps = |solution: &str| draft(&[solution]).tasks.remove(0).steps;
    let (crash, play) = (json!({"do": "crash", "server": "ms2"}), |ms: u64| json!({"do": "play", "forMs": ms}));
    assert_eq!(
        steps("play, forMs: 300; play, forMs: 200; crash, server: ms2; play, forMs: 9"),
        [play(500), crash, play(9)]
    );
    let kept = steps(&format!("crash, server: ms2; {AFFINITY}; play, forMs: 900; restart; play, forMs: 70"));
    assert_eq!(Vec::from_iter(kept.iter().map(|step| &step["do"])), ["set", "restart", "play"]);
}

#[test]
fn the_first_figure_offered_is_a_goal_that_a_learner_who_acts_late_still_meets() {
    let draft =
        with_first_goals(draft(&[&format!("{AFFINITY}; play, forMs: 5900"), "crash, server: ms2; play, forMs: 500"]));
    // LB-4: all twelve go to ms1, and a third would with nothing done. The goal lies halfway.
    let texts = draft.tasks.iter().map(|task| task.goals[0].text()).collect::<Vec<_>>();
    assert_eq!(texts, ["Share of the messages that went to jms1@orders: at least 67%", "Running servers: at most 2"]);
    let lesson = draft.finish().unwrap().content.clone();
    let (mut run, mut done) = (lesson.opening(Interest::default()), Vec::new());
    let late =
        format!("play, forMs: 20000; {AFFINITY}; reconnect, client: web-shop; play, forMs: 30000; crash, server: ms3");
    act(&mut run, &late, |run, _| done.push(Judge::default().assess(&lesson, 0, run).done));
    assert_eq!(done, [0, 0, 0, 1, 2]);
}

#[test]
fn a_goal_must_be_unmet_at_the_start_unmet_by_waiting_and_met_by_the_solution() {
    let verdict = |figure: &str, at_least, bound| {
        let mut draft = draft(&[&format!("{AFFINITY}; play, forMs: 5900")]);
        draft.tasks[0].goals = vec![DraftGoal { figure: format!("destinations.{figure}"), at_least, bound }];
        draft.finish().err().unwrap_or_default()
    };
    assert!(verdict("jms2@orders.received", false, 0.0).contains("already met at the start"));
    assert!(verdict("jms1@orders.received", true, 12.0).contains("only waits"));
    assert!(verdict("jms1@orders.received", true, 13.0).contains("does not meet"));
    assert_eq!(verdict("jms1@orders.share", true, 1.0), "");
}

#[test]
fn a_step_may_be_only_to_watch_and_a_learner_may_turn_the_knobs() {
    let lesson = with_first_goals(draft(&["play, forMs: 5900"])).finish().unwrap().content.clone();
    let mut run = lesson.opening(Interest::default());
    act(&mut run, "set, kind: producer, name: web-shop, attributes: {perSecond: 9}; play, forMs: 5900", |_, _| {});
    assert_eq!(Judge::default().assess(&lesson, 0, &run).done, 1);
}

#[test]
fn where_waiting_meets_every_single_figure_a_pair_is_offered() {
    let solution = "set, kind: queue, name: orders, attributes: {redeliveryLimit: -1}; play, forMs: 7000";
    let draft = with_first_goals(draft_of("poison-message", &[solution]));
    assert_eq!((draft.tasks[0].goals.len(), draft.verdicts()), (2, vec![None]));
}
