//! The rules of `docs/rules/spring.md`.

mod container;
mod recording;
mod template;

use super::cluster::{Plan, Run};
use crate::engine::AppId;
use crate::explain::{Explainer, Recent};
use crate::sim::SpringCounts;

fn app(run: &Run, name: &str) -> AppId {
    run.simulation.clients().iter().find(|client| &*client.name == name).unwrap().app
}

fn counts(run: &Run, name: &str) -> SpringCounts {
    run.simulation.report().spring_clients[name]
}

/// Asks with all that the run has recorded.
fn ask<T>(run: &Run, question: impl FnOnce(&mut Explainer) -> T) -> T {
    let mut recent = Recent::default();
    run.simulation.clone().take_events().iter().for_each(|event| recent.hear(event));
    question(&mut Explainer::new(&run.simulation, &recent))
}

fn one_server() -> Run {
    Plan::cluster(1).start()
}
