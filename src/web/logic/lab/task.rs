//! What the page asks of a worker, and what it hears back. Both cross as JSON.

use std::rc::Rc;

use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::study::drawing::SweepChart;
use jms_sandbox_core::study::one_page::{one_page, one_page_of_sweep};
use jms_sandbox_core::study::rehearsal::{Harm, Plan, Rehearsal, RehearsalOptions, RepairSearch, Row, Witness};
use jms_sandbox_core::study::sweep::{Results, RunOutcome, Sweep};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    /// It comes before the runs of a sweep, and before its report.
    Plan {
        scenario: String,
        varies: Vec<String>,
        seeds: u64,
    },
    Run(u64),
    SweepReport {
        results: Results,
        path: String,
        site: String,
    },
    Report {
        scenario: String,
        site: String,
    },
    /// It comes before the faults of a rehearsal.
    Rehearse {
        scenario: String,
        options: RehearsalOptions,
    },
    TryFault(usize),
    Shrink {
        scenario: String,
        row: Box<Row>,
        harm: Harm,
    },
    /// One turn of the search for a repair.
    Propose {
        scenario: String,
        search: Box<RepairSearch>,
    },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Planned,
    Ran(u64, RunOutcome),
    Page(String),
    /// A rehearsal without rows, and the number of its jobs.
    Outlined(Box<Rehearsal>, usize),
    Tried(Vec<Row>),
    Shrunk(Witness),
    /// With the scenario to rehearse next, unless the search is over.
    Proposed(Box<RepairSearch>, Option<String>),
    Failed(String),
}

#[derive(Default)]
pub struct TaskRunner {
    sweep: Option<Sweep>,
    rehearsal: Option<Plan>,
}

impl TaskRunner {
    pub fn carry_out(&mut self, task: Task) -> Reply {
        self.reply_to(task).unwrap_or_else(Reply::Failed)
    }

    fn reply_to(&mut self, task: Task) -> Result<Reply, String> {
        let read = |text: &str| Scenario::parse_stored(text).map(Rc::new).map_err(|error| error.to_string());
        let sweep = self.sweep.as_ref().ok_or("No sweep is planned.");
        let rehearsal = self.rehearsal.as_ref().ok_or("No rehearsal is planned.");
        Ok(match task {
            Task::Plan { scenario, varies, seeds } => {
                self.sweep = Some(Sweep::new(read(&scenario)?, &varies, seeds).map_err(|error| error.to_string())?);
                Reply::Planned
            }
            Task::Run(number) => Reply::Ran(number, sweep?.run(number)),
            Task::SweepReport { results, path, site } => {
                let chart = SweepChart { sweep: sweep?, results: &results, path: &path };
                Reply::Page(one_page_of_sweep(chart, &site).ok_or("No combination could run.")?)
            }
            Task::Report { scenario, site } => {
                Reply::Page(one_page(read(&scenario)?, &site).map_err(|error| error.to_string())?)
            }
            Task::Rehearse { scenario, options } => {
                let plan = Plan::new(read(&scenario)?, options).map_err(|error| error.to_string())?;
                let plan = self.rehearsal.insert(plan);
                Reply::Outlined(plan.outline().into(), plan.job_count())
            }
            Task::TryFault(number) => Reply::Tried(rehearsal?.run(number)),
            Task::Shrink { scenario, row, harm } => {
                let cell = row.cell(harm).ok_or("That fault does no such harm.")?;
                Reply::Shrunk(Witness::of(&*read(&scenario)?, &row, cell).map_err(|error| error.to_string())?)
            }
            Task::Propose { scenario, mut search } => {
                let proposal = search.propose(&*read(&scenario)?, &mut || {});
                Reply::Proposed(search, proposal.map(|scenario| scenario.to_json()))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sweep_03_a_run_gives_the_same_figures_through_a_worker() {
        let example = jms_sandbox::EXAMPLES.iter().find(|example| example.key == "sales-peak").unwrap();
        let (scenario, varies) = (example.scenario(), vec!["mdb/*/maxThreads=2,3".to_owned()]);
        let (mut runner, plan) =
            (TaskRunner::default(), Task::Plan { scenario: scenario.to_json(), varies: varies.clone(), seeds: 2 });
        assert_eq!(runner.carry_out(plan), Reply::Planned);
        let heard: Reply =
            serde_json::from_str(&serde_json::to_string(&runner.carry_out(Task::Run(3))).unwrap()).unwrap();
        assert_eq!(heard, Reply::Ran(3, Sweep::new(Rc::new(scenario), &varies, 2).unwrap().run(3)));
    }
}
