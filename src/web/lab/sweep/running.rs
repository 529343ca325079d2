//! A sweep under way: its workers, and its results so far.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::Callback;

use crate::lab::worker::LabWorker;
use jms_sandbox_core::study::sweep::{Results, Sweep};
use jms_sandbox_web::lab::task::{Reply, Task};

const MOST_WORKERS: u64 = 8;
/// Results can come by the hundred each second, and are drawn together.
const RENDER_EVERY_MS: u32 = 120;

pub(super) struct RunningSweep {
    pub sweep: Sweep,
    /// What a worker must hear first.
    pub plan: Task,
    pub results: RefCell<Results>,
    pub failure: RefCell<Option<String>>,
    workers: RefCell<Vec<LabWorker>>,
    next_run: Cell<u64>,
    is_render_due: Rc<Cell<bool>>,
    changed: Callback<()>,
}

impl RunningSweep {
    /// `varies` are those that it was made from.
    pub fn start(sweep: Sweep, varies: Vec<String>, changed: Callback<()>) -> Rc<Self> {
        let cores = gloo::utils::window().navigator().hardware_concurrency() as u64;
        let count = cores.clamp(1, MOST_WORKERS).min(sweep.run_count()) as usize;
        let running = Rc::new(Self {
            plan: Task::Plan { scenario: sweep.scenario.to_json(), varies, seeds: sweep.seeds },
            results: Results::new(&sweep).into(),
            sweep,
            failure: RefCell::default(),
            workers: RefCell::default(),
            next_run: Cell::default(),
            is_render_due: Rc::default(),
            changed,
        });
        let start = |index| {
            let owner = Rc::downgrade(&running);
            let worker = LabWorker::start(Callback::from(move |reply| {
                owner.upgrade().into_iter().zip([reply]).for_each(|(it, reply)| it.hear(index, reply))
            }))?;
            worker.ask(&running.plan);
            Ok(worker)
        };
        match (0..count).map(start).collect() {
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
        match reply {
            Reply::Ran(number, outcome) => self.results.borrow_mut().add(&self.sweep, number, outcome),
            Reply::Failed(reason) => drop(self.failure.replace(Some(reason))),
            Reply::Planned | Reply::Page(_) => {}
        }
        if self.failure.borrow().is_some() || self.results.borrow().runs_done() == self.sweep.run_count() {
            return self.stop();
        }
        if self.next_run.get() < self.sweep.run_count() {
            self.workers.borrow()[worker].ask(&Task::Run(self.next_run.replace(self.next_run.get() + 1)));
        }
        if !self.is_render_due.replace(true) {
            let (is_due, changed) = (self.is_render_due.clone(), self.changed.clone());
            Timeout::new(RENDER_EVERY_MS, move || {
                is_due.set(false);
                changed.emit(());
            })
            .forget();
        }
    }
}
