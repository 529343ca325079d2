//! What `scripts/fuzz` holds arbitrary input against. Each target takes its input as far as the page would, and
//! panics where a promise is broken. This is a development tool and no part of the promised API.

use std::hint::black_box;
use std::rc::Rc;

use jms_sandbox_core::advice::Adviser;
use jms_sandbox_core::course::{CourseOutline, Roll, Shelf};
use jms_sandbox_core::engine::Interest;
use jms_sandbox_core::jms::{DeliveryMode, IdBuffer, Selectable, Selector, Value};
use jms_sandbox_core::scenario::{Scenario, link};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::weblogic::diff::{DiffOptions, diff};
use jms_sandbox_core::weblogic::{ExportFormat, Input};

/// Enough for most examples' faults, and short enough for hundreds of runs a second.
const RUN_MS: u64 = 20_000;
const RUN_STEPS: u64 = 300;

/// The target of that name.
pub fn target(name: &str) -> Option<fn(&[u8])> {
    match name {
        "selector" => Some(|bytes| selector(&String::from_utf8_lossy(bytes))),
        "scenario" => Some(|bytes| scenario(&String::from_utf8_lossy(bytes))),
        "import" => Some(import),
        "manifest" => Some(manifest),
        "application" => Some(application),
        "spring" => Some(spring),
        "wlst" => Some(wlst),
        "runtime" => Some(runtime),
        "link" => Some(|bytes| link(&String::from_utf8_lossy(bytes))),
        "course" => Some(|bytes| course(&String::from_utf8_lossy(bytes))),
        _ => None,
    }
}

/// A message that has every property, of a type that its name picks, with the values that overflow.
struct Extremes([Value; 7]);

impl Selectable for Extremes {
    fn property(&self, name: &str) -> Option<&Value> {
        self.0.get(name.bytes().map(usize::from).sum::<usize>() % (self.0.len() + 1))
    }

    fn priority(&self) -> Option<i32> {
        Some(4)
    }

    fn timestamp_ms(&self) -> Option<i64> {
        Some(i64::MAX)
    }

    fn delivery_mode(&self) -> Option<DeliveryMode> {
        Some(DeliveryMode::Persistent)
    }

    fn correlation_id(&self) -> Option<&str> {
        Some("")
    }

    fn jms_type(&self) -> Option<&str> {
        None
    }

    fn message_id<'a>(&'a self, _: &'a mut IdBuffer) -> Option<&'a str> {
        Some("ID:1")
    }
}

fn selector(text: &str) {
    let message = Extremes([
        Value::Boolean(true),
        Value::Int(i32::MIN),
        Value::Int(-1),
        Value::Long(i64::MIN),
        Value::Float(f32::MAX),
        Value::Double(f64::NAN),
        Value::String("aaaaaaaaaaaaaaaaaaaaaaaa%_\\é😀".into()),
    ]);
    match Selector::parse(text) {
        Ok(None) => {}
        Ok(Some(selector)) => {
            // The brackets may pass a limit.
            if let Ok(Some(opposite)) = Selector::parse(&format!("NOT ({text})")) {
                assert!(!(selector.selects(&message) && opposite.selects(&message)), "SEL-7: it and its opposite hold");
            }
        }
        Err(error) => assert!(error.position + error.length <= text.chars().count(), "the error lies outside the text"),
    }
}

fn scenario(text: &str) {
    if let Ok(scenario) = Scenario::parse(text) {
        open(scenario);
    }
}

fn import(bytes: &[u8]) {
    import_files([("pasted", bytes)].into_iter());
}

/// As an ear, or else as files with a form feed between them, since a plan and a deployment need descriptors.
fn application(bytes: &[u8]) {
    if bytes.starts_with(b"PK") {
        return import_files([("shop.ear", bytes)].into_iter());
    }
    let names =
        ["ejb-jar.xml", "weblogic-ejb-jar.xml", "weblogic-application.xml", "shop-jms.xml", "Plan.xml", "config.xml"];
    import_files(names.into_iter().zip(bytes.split(|&byte| byte == b'\x0c')).filter(|(_, file)| !file.is_empty()));
}

fn import_files<'a>(mut files: impl Iterator<Item = (&'a str, &'a [u8])>) {
    let mut input = Input::default();
    let added = files.try_for_each(|(name, bytes)| input.add(name, bytes.to_vec()));
    if let Ok(mut import) = added.and_then(|()| input.import()) {
        import.add_demo();
        for format in [ExportFormat::Wdt, ExportFormat::Xml, ExportFormat::Wlst, ExportFormat::Changes] {
            black_box(import.scenario.export(format));
        }
        open(import.scenario);
    }
}

/// As a manifest, and as the model in one. Whatever imports does not differ from itself.
fn manifest(bytes: &[u8]) {
    let indented: String = String::from_utf8_lossy(bytes).lines().map(|line| format!("    {line}\n")).collect();
    let holding = format!("apiVersion: v1\nkind: ConfigMap\ndata:\n  model.yaml: |\n{indented}");
    for text in [[b"apiVersion: v1\n", bytes].concat(), holding.into_bytes()] {
        let mut input = Input::default();
        if let Ok(found) = input.add("manifest.yaml", text).and_then(|()| diff(&input, &input, &DiffOptions::default()))
        {
            assert_eq!(found.differences, []);
        }
    }
}

/// As a context, and as both kinds of properties, which may fill a context that is known to be good.
fn spring(bytes: &[u8]) {
    for name in ["context.xml", "application.properties", "application.yml"] {
        let (mut input, known) = (Input::default(), include_bytes!("../../../tests/fixtures/spring/shop-context.xml"));
        let added = input.add("shop.xml", known.to_vec()).and_then(|()| input.add(name, bytes.to_vec()));
        if let Ok(mut import) = added.and_then(|()| input.import()) {
            import.add_demo();
            open(import.scenario);
        }
    }
}

/// As a script, alone and over a domain, and as the file that it reads.
fn wlst(bytes: &[u8]) {
    let config: &[u8] = include_bytes!("../../../tests/fixtures/shop-domain/config/config.xml");
    let script = [b"cd('/')\n", bytes].concat();
    let files = [("script.py", &script[..]), ("shop.properties", bytes), ("config.xml", config)];
    for files in [&files[..2], &files] {
        let mut input = Input::default();
        let added = files.iter().try_for_each(|(name, content)| input.add(name, content.to_vec()));
        if let Ok(mut import) = added.and_then(|()| input.import()) {
            import.add_demo();
            open(import.scenario);
        }
    }
}

/// As an answer or a log: on its own, and then over the scenario that it gave.
fn runtime(bytes: &[u8]) {
    let import = |scenario: Option<&Scenario>| {
        let mut input = Input::default();
        scenario.iter().try_for_each(|scenario| input.add("scenario.yaml", scenario.to_json().into_bytes())).ok()?;
        input.add("pasted", bytes.to_vec()).and_then(|()| input.import()).ok()
    };
    if let Some(first) = import(None).filter(|first| first.observed.is_alone) {
        let again = import(Some(&first.scenario)).expect("what imports on its own imports over its scenario");
        assert_eq!(again.scenario.script.len(), first.scenario.script.len(), "MON-6: a second paste adds steps");
        open(again.scenario);
    }
}

fn link(fragment: &str) {
    if let Ok(scenario) = link::decode(fragment)
        && let Ok(again) = link::encode(&scenario, link::LinkMode::Page)
    {
        assert_eq!(link::decode(&again).map(|again| again.to_json()), Ok(scenario.to_json()));
    }
}

/// As a course's file, its link, its receipts, and a shelf.
fn course(text: &str) {
    let known = CourseOutline::parse(include_str!("../../../tests/fixtures/course-v1.yaml")).expect("it is a fixture");
    black_box((Roll::read(text, &known), Shelf::from_json(text)));
    if let Some(course) = CourseOutline::parse(text).ok().or_else(|| CourseOutline::from_link(text).ok()) {
        assert_eq!(CourseOutline::parse(&course.to_yaml()).map(|again| again.id()), Ok(course.id()));
        black_box(course.without_hosts().ok());
    }
}

/// Whatever opens is saved, advised on and run.
fn open(scenario: Scenario) {
    let json = scenario.to_json();
    for saved in [&json, &scenario.to_yaml()] {
        assert_eq!(Scenario::parse(saved).map(|read| read.to_json()).as_ref(), Ok(&json), "saved as {saved}");
    }
    let interest = Interest { log: true, events: true, decisions: true, writes: true };
    let mut simulation = Simulation::new(Rc::new(scenario), interest);
    black_box(Adviser::of(&simulation));
    simulation.advance(RUN_MS, RUN_STEPS);
    for control in &simulation.scenario().controls {
        black_box((control.position(&simulation), control.options.last().map(|to| control.turn(&simulation, to))));
    }
    black_box(simulation.report());
}
