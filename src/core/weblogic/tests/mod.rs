mod applications;
mod bad_input;
mod changes_only;
mod diff;
mod findings;
mod forms;
mod manifests;
mod own_files;
mod real_clients;
pub mod real_files;
mod round_trip;
mod traffic;
mod unrecognized;
mod wlst;
mod writing;

use std::rc::Rc;

use serde_json::Value;

use super::{Import, ImportNoteKind, Input, InputError};
use crate::domain::{Kind, Resource};
use crate::engine::Interest;
use crate::rule::Rule;
use crate::scenario::Scenario;
use crate::sim::Simulation;

const CONFIG: &str = include_str!("../../../../tests/fixtures/shop-domain/config/config.xml");
const DESCRIPTOR: &str = include_str!("../../../../tests/fixtures/shop-domain/config/jms/shop-4711-jms.xml");

fn try_import<T: AsRef<[u8]>>(files: &[(impl AsRef<str>, T)]) -> Result<Import, InputError> {
    let mut input = Input::default();
    files.iter().try_for_each(|(path, content)| input.add(path.as_ref(), content.as_ref().to_vec()))?;
    input.import()
}

#[track_caller]
pub fn import<T: AsRef<[u8]>>(files: &[(impl AsRef<str>, T)]) -> Import {
    try_import(files).unwrap()
}

fn shop() -> Import {
    import(&[("config.xml", CONFIG), ("shop-4711-jms.xml", DESCRIPTOR)])
}

#[track_caller]
fn resource<'a>(scenario: &'a Scenario, kind: Kind, name: &str) -> &'a Resource {
    scenario.model.of_kind(kind).find(|resource| &*resource.key.name == name).unwrap()
}

impl Import {
    #[track_caller]
    fn value(&self, kind: Kind, name: &str, attribute: &str) -> Value {
        resource(&self.scenario, kind, name).attributes.get(kind.attribute(attribute).unwrap()).cloned().into()
    }

    #[track_caller]
    fn says(&self, kind: ImportNoteKind, part: &str) {
        assert!(
            self.notes.iter().any(|note| note.kind == kind && note.to_string().contains(part)),
            "{part}: {:#?}",
            self.notes
        );
    }

    /// With the demo, it has no errors, and its sample clients reach every destination and meet no exception.
    #[track_caller]
    fn moves(mut self, name: &str) {
        self.add_demo();
        let stored = Scenario::parse(&self.scenario.to_json()).unwrap();
        assert_eq!(stored, self.scenario, "{name}");
        let mut simulation = Simulation::new(Rc::new(stored), Interest::default());
        // That model gives its distributed queue both kinds of targeting.
        let expected: &[Rule] = if name.ends_with("wdt-demo-full") { &[Rule::TGT_15] } else { &[] };
        let broken: std::collections::BTreeSet<_> = simulation.topology().errors().map(|error| error.rule).collect();
        assert_eq!(Vec::from_iter(broken), expected, "{name}: {:?}", simulation.findings());
        // A cluster-targeted store that migrates waits a minute before it starts, and one real queue hides its messages as long.
        simulation.advance(90_000, u64::MAX);
        let report = serde_json::json!(simulation.report());
        let consumers = report["consumers"].as_object().unwrap();
        assert!(
            !consumers.is_empty() && consumers.values().all(|taken| taken["acknowledged"].as_u64() >= Some(4)),
            "{name}: {report:#}"
        );
        let (members, engine) = (&simulation.topology().members, simulation.engine());
        let reached = members.iter().filter(|&(id, _)| engine.member_statistics(id).received.messages > 0);
        let reached: Vec<_> = reached.map(|(id, member)| member.distributed.ok_or(id)).collect();
        assert!(
            members.iter().all(|(id, member)| reached.contains(&member.distributed.ok_or(id))),
            "{name}: {report:#}"
        );
        assert_eq!(report["errors"], serde_json::json!([]), "{name}");
    }
}
