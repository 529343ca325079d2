//! Walks the course, tries other routes and cheap tricks on it, and reads wrong files.

use std::collections::BTreeSet;
use std::fs;

use super::judge::Assessment;
use super::steps::LessonStep;
use super::{Glossary, Judge, Lesson, Span, Syllabus};
use crate::document::Node;
use crate::domain::Severity;
use crate::engine::Interest;
use crate::scenario::Scenario;
use crate::seeded::EVERYTHING;
use crate::sim::Simulation;
use crate::snapshots::TraceHash;
use crate::study::compare::Comparison;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/lessons");
const FORMAT_1: &str = include_str!("../../../tests/fixtures/lesson-v1.yaml");

fn file(key: &str) -> String {
    fs::read_to_string(format!("{FOLDER}/{key}.yaml")).unwrap()
}

fn lesson(key: &str) -> Lesson {
    Lesson::parse(&file(key)).unwrap_or_else(|error| panic!("{key}: {error}"))
}

fn syllabus() -> Syllabus {
    Syllabus::parse(&file("syllabus")).unwrap()
}

fn glossary() -> Glossary {
    Glossary::parse(&file("glossary")).unwrap()
}

/// With the first `done` tasks solved, and then `steps`, written as `verb, key: value; verb; …`.
fn after(lesson: &Lesson, done: usize, steps: &str) -> Assessment {
    let mut run = lesson.opening(Interest::default());
    lesson.tasks[..done]
        .iter()
        .flat_map(|task| &task.steps)
        .for_each(|next| next.make(&mut run, Interest::default()).unwrap());
    for step in steps.split(';') {
        LessonStep::read(&Node::parse(&format!("{{do: {step}}}")).unwrap())
            .unwrap()
            .make(&mut run, Interest::default())
            .unwrap();
    }
    Judge::default().assess(lesson, done, &run)
}

#[test]
fn every_lesson_and_puzzle_is_unmet_at_first_and_met_after_its_solution() {
    let (glossary, mut faults) = (glossary(), Vec::new());
    for (noun, listed) in syllabus().lessons() {
        let key = &listed.key;
        let lesson = match Lesson::parse(&file(key)) {
            Ok(lesson) => lesson,
            Err(error) => {
                faults.push(format!("{key}: {error}"));
                continue;
            }
        };
        faults.extend(lesson.audit(&glossary).iter().map(|fault| format!("{key}: {fault}")));
        assert_eq!(lesson.title, listed.title);
        assert!(
            lesson.prediction.is_some() && lesson.proofs.iter().any(|proof| proof.name == "the prediction"),
            "{key}"
        );
        assert!(lesson.tasks.iter().any(|task| !task.is_observation()), "{key} is solved by letting it run");
        for task in lesson.tasks.iter().filter(|task| !task.is_observation()) {
            assert!(!task.hints.is_empty() && !task.solution.blocks.is_empty(), "{key}, line {}", task.place.line);
        }
        // The goals of a puzzle's first task are the symptom, which the walk has then seen appear.
        assert!(noun != "Puzzle" || lesson.tasks[0].is_observation(), "{key}");
        let opening = lesson.opening(Interest::default());
        let warnings = opening.findings().iter().filter(|finding| finding.severity > Severity::Info);
        faults.extend(warnings.filter(|_| key != "building-a-module").map(|finding| format!("{key}: {finding}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_syllabus_lists_every_file_once() {
    let syllabus = syllabus();
    let mut listed: Vec<_> =
        syllabus.lessons().map(|(_, listed)| &*listed.key).chain(["syllabus", "glossary"]).collect();
    listed.sort_unstable();
    let paths = fs::read_dir(FOLDER).unwrap().map(|file| file.unwrap().path());
    let files: BTreeSet<_> = paths.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect();
    assert_eq!(listed, Vec::from_iter(files));
    let last = |noun| syllabus.lessons().filter(|listed| listed.0 == noun).last().unwrap().1.number;
    assert_eq!((last("Lesson"), last("Puzzle")), (31, 13));
}

#[test]
fn the_glossary_begins_with_jms_is_in_order_and_links_only_to_its_own_terms() {
    let glossary = glossary();
    assert_eq!(glossary.terms[0].0, "JMS");
    assert!(glossary.terms[1..].is_sorted_by_key(|(term, _)| term.to_lowercase()));
    for span in glossary.terms.iter().flat_map(|(_, text)| text.spans()) {
        assert!(!matches!(span, Span::Term { term, .. } if glossary.find(term).is_none()), "{span:?}");
    }
}

#[test]
fn an_applied_solution_ends_its_task_once_it_has_played_on() {
    for (_, listed) in syllabus().lessons() {
        let lesson = lesson(&listed.key);
        for task in 0..lesson.tasks.len() {
            let (mut run, plays_on) = lesson.solved(task, Interest::default()).unwrap();
            if plays_on {
                // As on the page, where only the scenario's end stops the clock.
                let end_ms = lesson.scenario.until_ms.filter(|&end_ms| end_ms > run.now_ms());
                run.advance(end_ms.unwrap_or(run.now_ms() + 100_000), u64::MAX);
            }
            assert_eq!(Judge::default().assess(&lesson, task, &run).done, task + 1, "{}", listed.key);
        }
    }
}

#[test]
fn deleting_a_client_or_editing_a_count_is_never_a_solution() {
    for (_, listed) in syllabus().lessons() {
        let lesson = lesson(&listed.key);
        for client in lesson.scenario.model.iter().filter(|resource| resource.key.kind.is_client()) {
            let subject = format!("kind: {}, name: {}", client.key.kind.key(), client.key.name);
            let recount =
                client.key.kind.attribute("count").map(|_| format!("set, {subject}, attributes: {{count: 77}}"));
            for trick in recount.into_iter().chain([format!("remove, {subject}")]) {
                let assessment = after(&lesson, 0, &format!("{trick}; restart; play, forMs: 20000"));
                assert!(assessment.done == 0 && assessment.objection.is_some(), "{}: {trick}", listed.key);
            }
        }
    }
}

#[test]
fn other_routes_pass() {
    for (key, done, steps) in [
        ("persistence", 1, "crash, server: ms1; start, server: ms1"),
        (
            "persistence",
            2,
            "set, kind: queue, name: orders, attributes: {deliveryMode: Persistent}; restart; play, forMs: 9000; reload",
        ),
        (
            "selectors",
            1,
            "set, kind: consumer, name: overseas, attributes: {selector: \"region IS NULL OR region IN ('US', 'ASIA')\"}",
        ),
        ("quotas", 1, "set, kind: connectionFactory, name: factory, attributes: {sendTimeout: 60000}; restart"),
        ("pinning", 1, "add, kind: mdb, name: bean, attributes: {destination: jms/orders, targets: [cluster1]}"),
        ("unread-member", 1, "add, kind: mdb, name: bean, attributes: {destination: jms/orders, targets: [cluster1]}"),
        ("unread-member", 0, "set, kind: distributedQueue, name: orders, attributes: {forwardDelay: 1}"),
        ("unit-without-a-home", 1, "start, server: ms1; startClient, client: bank"),
    ] {
        let assessment = after(&lesson(key), done, &format!("{steps}; play, forMs: 30000"));
        assert!(assessment.done > done && assessment.objection.is_none(), "{key}: {steps}: {assessment:?}");
    }
}

#[test]
fn tricks_that_give_the_right_counts_are_turned_down() {
    for (key, done, steps, reason) in [
        (
            "persistence",
            1,
            "deleteMessages, destination: orders, selector: \"JMSDeliveryMode = 'NON_PERSISTENT'\"",
            "Deleting",
        ),
        ("selectors", 1, "set, kind: consumer, name: overseas, attributes: {selector: null}", "from the start"),
        (
            "quotas",
            1,
            "set, kind: quota, name: five, attributes: {messagesMaximum: 99}; restart",
            "keeps its Messages Maximum",
        ),
        ("unread-member", 1, "moveMessages, destination: jms2@orders, to: jms1@orders", "from the start"),
        ("missed-while-away", 1, "restart; play, forMs: 2250; startClient, client: archive", "from the start"),
        (
            "one-member-gets-all",
            1,
            "add, kind: producer, name: more, attributes: {destination: jms/orders}",
            "no place",
        ),
        (
            "queue-and-topic",
            1,
            "call, client: me, method: lookup, factory: weblogic.jms.ConnectionFactory; \
            call, client: me, method: lookup, destination: jms/news; call, client: me, method: createContext; \
            call, client: me, method: createProducer; call, client: me, method: send, text: a",
            "hands-on client me",
        ),
    ] {
        let assessment = after(&lesson(key), done, &format!("{steps}; play, forMs: 30000"));
        assert_eq!(assessment.done, done, "{key}: {steps}");
        assert!(assessment.objection.as_ref().is_some_and(|text| text.contains(reason)), "{key}: {assessment:?}");
    }
}

#[test]
fn load_lessons_pass_by_other_routes_and_long_after_their_end() {
    let one_member = |name| format!("set, kind: consumer, name: {name}, attributes: {{destination: jms1@jms/orders}}");
    let edit = |kind, name, attributes| format!("set, kind: {kind}, name: {name}, attributes: {{{attributes}}}");
    let barely_uneven = edit("consumer", "packer", "workDistribution: Uniform, workSpread: 0.1");
    for (key, done, edits) in [
        ("ninety-percent-busy", 0, edit("producer", "web-shop", "perSecond: 9")),
        ("ninety-percent-busy", 2, format!("{}; {barely_uneven}", edit("producer", "web-shop", "arrivals: Even"))),
        ("one-queue-or-four", 2, edit("subdeployment", "everywhere", "targets: [jms3]")),
        ("one-queue-or-four", 2, one_member("packer")),
        ("one-slow-server", 2, edit("subdeployment", "everywhere", "targets: [jms2]")),
        ("one-slow-server", 2, ["packer1", "packer2", "packer3"].map(one_member).join("; ")),
        ("pipeline-and-tail", 2, edit("consumer", "packer", "instances: 4, receiveWith: Receive")),
        ("sizing-for-a-peak", 0, edit("mdb", "packer", "maxThreads: 16, maxBeansInFreePool: 5")),
    ] {
        let assessment = after(&lesson(key), done, &format!("{edits}; restart; play, forMs: 900000"));
        assert!(assessment.done > done.max(1) && assessment.objection.is_none(), "{key}: {edits}: {assessment:?}");
    }
}

#[test]
fn a_slow_server_can_be_relieved_at_any_time_but_not_by_a_restart() {
    let lesson = lesson("one-slow-server");
    let forward = "set, kind: distributedQueue, name: orders, attributes: {forwardDelay: 5}";
    let move_by_hand = "moveMessages, destination: jms2@orders, to: jms1@orders";
    let stop = "stopClient, client: packer2";
    for steps in [
        format!("{forward}; play, forMs: 300000; {stop}; play, forMs: 300000"),
        format!("{stop}; play, forMs: 9000; {move_by_hand}; play, forMs: 200000"),
    ] {
        assert_eq!(after(&lesson, 1, &steps).done, 2, "{steps}");
    }
    for steps in ["restart", "shutdown, server: ms2; play, forMs: 60000", &format!("{stop}; play, forMs: 60000")] {
        assert_eq!(after(&lesson, 1, steps).done, 1, "{steps}");
    }
}

#[test]
fn a_peak_is_not_passed_by_bringing_the_server_back_or_with_threads_to_waste() {
    let lesson = lesson("sizing-for-a-peak");
    let by_hand = after(&lesson, 1, "restart; play, forMs: 16000; start, server: ms3; play, forMs: 150000");
    assert!(by_hand.done == 1 && by_hand.objection.is_some(), "{by_hand:?}");
    let steps = "set, kind: mdb, name: packer, attributes: {maxThreads: 6}; restart; play, forMs: 150000";
    assert_eq!(after(&lesson, 1, steps).done, 1);
}

#[test]
fn a_matrix_does_not_turn_green_by_forbidding_less() {
    let lesson = lesson("make-it-green");
    let mut lenient = Scenario::clone(&lesson.scenario);
    lenient.rehearsal = Scenario::parse("format: 1\nrehearsal: {forbid: [reordered]}").unwrap().rehearsal;
    let run = Simulation::new(lenient.into(), Interest::default());
    assert_eq!(Judge::default().assess(&lesson, 0, &run).done, 0);
}

#[test]
fn a_goal_shows_a_share_in_percent_and_no_latency_before_there_is_one() {
    let lesson = lesson("ninety-percent-busy");
    let figures = |steps| {
        Vec::from_iter(after(&lesson, 1, steps).goals.iter().map(|goal| goal.figure.clone().unwrap_or_default()))
    };
    assert_eq!(figures("restart"), ["", "0%", ""]);
    assert_eq!(figures("play, forMs: 0"), ["", "50.6%", "101 ms"]);
}

#[test]
fn every_comparison_in_a_lesson_can_run_before_and_after_its_tasks() {
    for (_, listed) in syllabus().lessons() {
        let lesson = lesson(&listed.key);
        if !lesson.scenario.compare.is_empty() {
            let (solved, _) = lesson.solved(lesson.tasks.len() - 1, Interest::default()).unwrap();
            let [before, after] = [&lesson.scenario, solved.scenario()].map(|scenario| {
                let runs = Comparison::of(scenario.clone()).unwrap().run_to_end().unwrap();
                Vec::from_iter(runs.iter().map(|run| run.report().latency))
            });
            assert_eq!(before, after, "{}", listed.key);
        }
    }
}

#[test]
fn format_1_reads_however_it_was_saved() {
    for text in [FORMAT_1.to_owned(), format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n").replace("tasks:", "Tasks:"))]
    {
        let lesson = Lesson::parse(&text).unwrap();
        assert_eq!(lesson.audit(&glossary()), []);
        assert_eq!((&*lesson.title, lesson.prediction.as_ref().unwrap().answer), ("A fussy consumer", 1));
        assert_eq!(after(&lesson, 0, "play, forMs: 2000").goals[0].figure.as_deref(), Some("0"));
    }
}

#[test]
fn the_manual_shows_the_fixture() {
    assert!(fs::read_to_string(format!("{FOLDER}/../../docs/teaching.md")).unwrap().contains(FORMAT_1));
}

/// The first fault of the fixture after one replacement, which must be on the line of that replacement.
fn fault_with(old: &str, new: &str) -> String {
    let line = FORMAT_1[..FORMAT_1.find(old).unwrap()].matches('\n').count() + 1;
    let fault = Lesson::parse(&FORMAT_1.replacen(old, new, 1)).map(|lesson| lesson.audit(&glossary()));
    let fault = fault.map_or_else(|error| error, |faults| faults[0].clone());
    assert_eq!(fault.line, line, "{fault}");
    fault.message
}

#[test]
fn a_wrong_lesson_gets_its_line_and_cause() {
    for (old, new, cause) in [
        ("format: 1", "format: 2", "newer JMS Sandbox"),
        ("hints:", "hnits:", "the nearest known key is hints"),
        ("answer: 2", "answer: 3", "from 1 to 2"),
        ("{{consumer packer:selector}}", "{{consumer packer:selecter}}", "the nearest is selector"),
        ("{{consumer packer:selector}}", "{{consumer picker}}", "no consumer \"picker\""),
        ("[[queue]]", "[[queueing theory]]", "no term"),
        ("consumer packer: [selector]", "consumer picker: [selector]", "no consumer picker"),
        ("do: play, forMs: 2000", "do: play", "needs forMs"),
        ("name: packer, attributes", "name: picker, attributes", "The nearest is packer"),
        ("acknowledged: 3", "acknowledged: 4", "expected 4, actual 3"),
        ("count: 3", "cuont: 3", "the nearest known key is count"),
    ] {
        let message = fault_with(old, new);
        assert!(message.contains(cause), "{new}: {message}");
    }
    let refusal = |text: &str| Lesson::parse(text).unwrap_err().message;
    assert_eq!(refusal(""), "a lesson needs title");
    assert!(refusal("domain: {}").starts_with("this is a scenario"));
    assert!(refusal(&" ".repeat(300_000)).contains("256 KiB"));
}

#[test]
fn the_hands_on_panel_proposes_each_call_of_a_task_in_turn() {
    use crate::scenario::command::call::{CLIENT, METHOD};
    let mut proposed = 0;
    for (_, listed) in syllabus().lessons() {
        let lesson = lesson(&listed.key);
        for (index, task) in lesson.tasks.iter().enumerate().filter(|(_, task)| !task.calls().is_empty()) {
            let mut run = lesson.opening(Interest::default());
            for step in lesson.tasks[..index].iter().flat_map(|task| &task.steps) {
                step.make(&mut run, Interest::default()).unwrap();
            }
            for asked in task.calls() {
                let client = run.hands_on().find(|client| asked.text(&CLIENT) == Some(&client.name)).unwrap();
                let first = &client.suggestions(run.engine(), &task.calls())[0];
                let call = client.prepare(&first.draft, run.engine()).unwrap();
                assert_eq!(call.arguments.text(&METHOD), asked.text(&METHOD), "{}", listed.key);
                run.apply(&call.command()).unwrap();
                proposed += 1;
            }
            run.advance(run.now_ms() + 1000, u64::MAX);
            assert!(Judge::default().assess(&lesson, index, &run).done > index, "{}, task {index}", listed.key);
        }
    }
    assert!(proposed >= 15);
}

#[test]
fn snapshot_of_every_solution() {
    let mut lines = String::new();
    for (_, listed) in syllabus().lessons() {
        let lesson = lesson(&listed.key);
        let (mut run, mut trace) = (lesson.opening(EVERYTHING), TraceHash::default());
        for next in lesson.tasks.iter().flat_map(|task| &task.steps) {
            trace.follow(&mut run);
            next.make(&mut run, EVERYTHING).unwrap();
        }
        lines += &trace.line(&listed.key, &mut run);
    }
    expect_test::expect_file!["../../../tests/snapshots/lessons.txt"].assert_eq(&lines);
}
