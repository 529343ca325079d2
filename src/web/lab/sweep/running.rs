//! A sweep under way: its workers, and its results so far.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use yew::Callback;

use crate::lab::worker::{LabWorker, batched};
use jms_sandbox_core::study::sweep::{Results, Sweep};
use jms_sandbox_web::lab::task::{Reply, Task};

pub(super) struct RunningSweep {
    pub sweep: Sweep,
    /// What a worker must hear first.
    pub plan: Task,
    pub results: RefCell<Results>,
    pub failure: RefCell<Option<String>>,
    workers: RefCell<Vec<LabWorker>>,
    next_run: Cell<u64>,
    progressed: Callback<()>,
    changed: Callback<()>,
}

impl RunningSweep {
    /// `varies` are those that it was made from.
    pub fn start(sweep: Sweep, varies: Vec<String>, changed: Callback<()>) -> Rc<Self> {
        let running = Rc::new(Self {
            plan: Task::Plan { scenario: sweep.scenario.to_json(), varies, seeds: sweep.seeds },
            results: Results::new(&sweep).into(),
            sweep,
            failure: RefCell::default(),
            workers: RefCell::default(),
            next_run: Cell::default(),
            progressed: batched(changed.clone()),
            changed,
        });
        let owner = Rc::downgrade(&running);
        let hear = Callback::from(move |(index, reply)| owner.upgrade().map_or((), |it| it.hear(index, reply)));
        match LabWorker::start_many(running.sweep.run_count() as usize, &running.plan, &hear) {
            Ok(workers) => drop(running.workers.replace(workers)),
            Err(reason) => drop(running.failure.replace(Some(reason))),
        }
        running
    }

    pub fn is_running(&self) -> bool {
        !self.workers.borrow().is_empty()
    }

    /// What has come in stays.
    pub fn stop(&self) {
        self.workers.take();
        self.changed.emit(());
    }

    fn hear(&self, worker: usize, reply: Reply) {
        if let Reply::Ran(number, outcome) = reply {
            self.results.borrow_mut().add(&self.sweep, number, outcome);
        } else if let Reply::Failed(reason) = reply {
            self.failure.replace(Some(reason));
        }
        if self.failure.borrow().is_some() || self.results.borrow().runs_done() == self.sweep.run_count() {
            return self.stop();
        }
        if self.next_run.get() < self.sweep.run_count() {
            self.workers.borrow()[worker].ask(&Task::Run(self.next_run.replace(self.next_run.get() + 1)));
        }
        self.progressed.emit(());
    }
}
