mod answers;
mod logs;

use std::rc::Rc;

use serde_json::{Value, json};

use crate::check::{Checker, Observation};
use crate::scenario::Scenario;
use crate::seeded::{EVERYTHING, assert_balanced};
use crate::sim::Simulation;
use crate::weblogic::{Import, ImportNoteKind, Input, InputError};

const DOMAIN: &str = "
domain:
  clusters: [{name: c1}]
  servers: [{name: ms1, cluster: c1}, {name: ms2, cluster: c1}]
  jmsServers: [{name: jms1, target: ms1}, {name: jms2, target: ms2}]
  modules:
    - name: shop
      targets: [c1]
      subdeployments: [{name: one, targets: [jms1]}]
      templates: [{name: logged, messageLoggingEnabled: true}]
      queues: [{name: plain, jndiName: jms/plain, subdeployment: one, template: logged}]
      topics: [{name: news, jndiName: jms/news, subdeployment: one, messageLoggingEnabled: true}]
      distributedQueues: [{name: orders, jndiName: jms/orders}]
";

fn scenario(more: &str) -> Scenario {
    Scenario::parse(&format!("{DOMAIN}{more}")).unwrap()
}

fn try_import(files: &[(&str, &str)]) -> Result<Import, InputError> {
    let mut input = Input::default();
    files.iter().try_for_each(|(path, text)| input.add(path, text.as_bytes().to_vec()))?;
    input.import()
}

/// Whatever is imported can be saved and read again.
#[track_caller]
fn import(files: &[(&str, &str)]) -> Import {
    let import = try_import(files).unwrap();
    assert_eq!(Scenario::parse(&import.scenario.to_yaml()).as_ref(), Ok(&import.scenario));
    import
}

#[track_caller]
fn says(import: &Import, kind: ImportNoteKind, part: &str) {
    assert!(
        import.notes.iter().any(|note| note.kind == kind && note.text.contains(part)),
        "{part}: {:#?}",
        import.notes
    );
}

/// With every invariant checked at every step.
#[track_caller]
fn run(scenario: &Scenario, until_ms: u64) -> Simulation {
    let (mut run, mut checker) = (Simulation::new(Rc::new(scenario.clone()), EVERYTHING), Checker::default());
    run.check().unwrap();
    while run.next_ms().is_some_and(|next_ms| next_ms <= until_ms) {
        run.step();
        let violations = checker.observe(&Observation::take(&mut run));
        assert!(violations.is_empty(), "{}", violations[0]);
    }
    run.advance(until_ms, u64::MAX);
    assert_balanced(&run.engine().ledger());
    run
}

/// Of a run that meets no exception.
#[track_caller]
fn report(scenario: &Scenario, until_ms: u64) -> Value {
    let report = json!(run(scenario, until_ms).report());
    assert_eq!([&report["errors"], &report["failedDeployments"]], [&json!([]); 2]);
    report
}

/// What a destination holds, and its consumers.
fn standing(report: &Value, name: &str) -> (u64, u64) {
    let figure =
        |figure: &str| report["destinations"][name][figure].as_u64().unwrap_or_else(|| panic!("no {name}: {report:#}"));
    (figure("current") + figure("pending"), figure("consumers"))
}
