//! Courses, receipts and the shelf, as they come from strangers and from earlier versions.

use super::*;

const COURSE: &str = include_str!("../../../tests/fixtures/course-v1.yaml");
const LINK: &str = include_str!("../../../tests/fixtures/course-link-v1.txt");
const RECEIPT: &str = include_str!("../../../tests/fixtures/receipt-v1.txt");
const SHELF: &str = include_str!("../../../tests/fixtures/shelf-v1.json");

fn course() -> CourseOutline {
    CourseOutline::parse(COURSE).unwrap()
}

fn receipt(name: &str, solved: &[usize]) -> String {
    let (course, mut progress) = (course(), CourseProgress::default());
    solved.iter().for_each(|&entry| progress.record(&course.entries[entry].key(), Completion::Solved));
    Receipt::of(name, &course, &progress).to_text(&course)
}

#[test]
fn a_course_of_format_1_is_the_same_as_a_file_however_saved_and_as_a_link() {
    let course = course();
    let CourseEntry::OwnLesson(lesson) = &course.entries[1] else { panic!("the second entry is a whole lesson") };
    assert_eq!((&*course.title, course.entries.len()), ("Day one", 4));
    assert_eq!((&*lesson.content.title, lesson.content.tasks[0].hints.len()), ("A fussy consumer", 1));
    // Learners' progress is stored under it.
    assert_eq!(lesson.key, "own-bf14f354");
    let typed = COURSE.replace("entries:", "Entries:").replace(": persistence", ": Persistence ").replace('\n', "\r\n");
    for text in [format!("\u{feff}{typed}"), course.to_yaml()] {
        assert_eq!(CourseOutline::parse(&text).as_ref(), Ok(&course));
    }
    for link in [LINK.trim(), &course.to_link().unwrap()] {
        assert_eq!(CourseOutline::from_link(link).as_ref(), Ok(&course));
    }
}

#[test]
fn a_damaged_newer_or_oversized_course_is_refused_with_the_cause() {
    let many = format!("title: T\nentries: [{}]", "{lesson: a},".repeat(51));
    for (text, message) in [
        (COURSE.replace("hints:", "hnits:"), "line 20, column 11: unknown key \"hnits\""),
        (COURSE.replacen("format: 1", "format: 2", 1), "format 2"),
        (COURSE.replace("example: quota", "{example: quota, lesson: quota}"), "one of lesson, example and scenario"),
        (many, "50"),
        (" ".repeat(MAX_COURSE_BYTES + 1), "at most 2 MiB"),
    ] {
        let error = CourseOutline::parse(&text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!((0..LINK.trim().len() - 1).all(|end| CourseOutline::from_link(&LINK[..end]).is_err()));
}

#[test]
fn a_course_leaves_its_hosts_out_and_counts_the_receipts_of_that_version() {
    let far = "domain: {bridgeDestinations: [{name: far, connectionURL: 't3://mq7.acme.com:7001'}]}";
    let course =
        CourseOutline::parse(&COURSE.replace("untilMs: 1000", far).replace("Bare", "At mq7.acme.com")).unwrap();
    let shared = course.without_hosts().unwrap();
    assert!(course.to_yaml().contains("acme") && !shared.to_yaml().contains("acme"));
    let receipt = Receipt::of("Al", &shared, &CourseProgress::default()).to_text(&shared);
    assert_eq!(Roll::read(&receipt, &course).learners.len(), 1);
}

#[test]
fn a_receipt_of_format_1_is_found_in_a_chat_or_a_wrapped_and_quoted_mail() {
    let (solved, shown) = (Some(Completion::Solved), Some(Completion::Shown));
    let learners = vec![Receipt { name: "Zoë Ng".into(), marks: vec![solved, shown, solved, None] }];
    let (whole, (head, tail)) = (Roll { learners, problems: Vec::new() }, RECEIPT.split_at(30));
    for pasted in [RECEIPT, &format!("[9:41] me: J{}, ta", RECEIPT[1..].trim()), &format!("> {head}\r\n> {tail}Bye")] {
        assert_eq!(Roll::read(pasted, &course()), whole);
    }
    assert_eq!(whole.learners[0].to_text(&course()), RECEIPT.trim());
}

#[test]
fn a_receipt_still_counts_after_a_lesson_s_words_are_mended() {
    let mended = CourseOutline::parse(&COURSE.replace("Clear the selector.", "Remove it.")).unwrap();
    assert_ne!(mended, course());
    assert_eq!(Roll::read(RECEIPT, &mended).learners.len(), 1);
}

#[test]
fn a_receipt_that_is_changed_cut_newer_or_for_another_course_is_left_out_by_its_line() {
    let other = CourseOutline::parse("{title: T, entries: [{lesson: quota}]}").unwrap();
    let foreign = Receipt::of("Al", &other, &CourseProgress::default()).to_text(&other);
    let pasted =
        [&RECEIPT.replace("dsdn", "dddd"), &RECEIPT[..40], "\n", &RECEIPT.replace(":1:", ":2:"), &foreign].concat();
    let Roll { learners, problems } = Roll::read(&pasted, &course());
    assert_eq!((learners.len(), problems.len()), (0, 4));
    for ((line, problem), cause) in (1..).zip(problems).zip(["changed", "cut off", "format 2", "another course"]) {
        assert!(problem.contains(&format!("line {line} ")) && problem.contains(cause), "{problem}");
    }
    for (pasted, cause) in
        [(RECEIPT.repeat(2001), "limit of 2000"), ("x".repeat(2 << 20), "1 MiB"), ("Hi".into(), "no receipt")]
    {
        assert!(Roll::read(&pasted, &course()).problems[0].contains(cause));
    }
}

#[test]
fn a_learner_s_receipts_add_up_and_a_name_stays_text_in_the_csv() {
    let pasted = [receipt("Al  B", &[0]), receipt("=1+1, \"x\"", &[]), receipt("al b", &[2])].join("\n");
    let csv = Roll::read(&pasted, &course()).to_csv(&course(), &["@a", "b", "c", "d"].map(String::from));
    let rows = [
        r#""Name (self-reported)","Finished","Of","'@a","b","c","d""#,
        r#""Al B",2,4,done,not done,opened,not done"#,
        r#""'=1+1, ""x""",0,4,not done,not done,not done,not done"#,
    ];
    assert_eq!(csv.strip_prefix('\u{feff}').unwrap().split_terminator("\r\n").collect::<Vec<_>>(), rows);
}

#[test]
fn a_shelf_of_format_1_opens_whole_and_a_newer_one_is_not_read() {
    let shelf = Shelf::from_json(SHELF).unwrap();
    assert_eq!(shelf.to_json(), SHELF.trim());
    assert_eq!(shelf.lessons[0].finish().unwrap().content.prediction.as_ref().unwrap().answer, 1);
    assert_eq!(Shelf::from_json(&SHELF.replacen("\"format\":1", "\"format\":2", 1)), None);
}

#[test]
fn a_backup_s_lesson_that_has_changed_since_is_kept_beside_it() {
    let (mut shelf, backup) = (Shelf::from_json(SHELF).unwrap(), Shelf::from_json(SHELF).unwrap());
    shelf.lessons[0].title = "Changed".into();
    (0..2).for_each(|_| shelf.merge(backup.clone()));
    assert_eq!(Vec::from_iter(shelf.lessons.iter().map(LessonDraft::name)), ["Changed", "Fussy"]);
    assert_eq!(shelf.courses, backup.courses);
}

#[test]
fn a_lesson_that_is_finished_again_replaces_itself_in_the_trainer_s_course() {
    let mut shelf = Shelf::from_json(SHELF).unwrap();
    for title in ["First", "Second"] {
        let mut draft = shelf.lessons[0].clone();
        draft.title = title.into();
        let lesson = draft.finish().unwrap();
        shelf.finish_lesson(draft, &lesson);
        if title == "First" {
            Rc::make_mut(&mut shelf.courses[0].outline).entries.push(CourseEntry::OwnLesson(lesson.clone()));
        }
        assert_eq!(shelf.courses[0].outline.entries[1..], [CourseEntry::OwnLesson(lesson)]);
    }
}
