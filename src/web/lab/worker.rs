//! Both ends of `static/lab-worker.js`, a second copy of this module that runs beside the page.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};
use yew::Callback;

use jms_sandbox_web::lab::task::{Reply, Task, TaskRunner};

const CANNOT_START: &str = "The browser could not start a worker.";
const MOST_WORKERS: usize = 8;
const RENDER_EVERY_MS: u32 = 120;

#[wasm_bindgen(js_name = carryOutTask)]
pub fn carry_out_task(task: &str) -> String {
    thread_local!(static RUNNER: RefCell<TaskRunner> = RefCell::default());
    let reply =
        RUNNER.with_borrow_mut(|runner| runner.carry_out(serde_json::from_str(task).expect("the page wrote it")));
    serde_json::to_string(&reply).expect("it is plain data")
}

/// Dropping it stops it, in the middle of a run too.
pub(crate) struct LabWorker {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl LabWorker {
    pub fn start(hear: Callback<Reply>) -> Result<Self, String> {
        let worker = Worker::new("static/lab-worker.js").map_err(|_| CANNOT_START)?;
        worker.post_message(&wasm_bindgen::module()).map_err(|_| CANNOT_START)?;
        let failed = hear.reform(|()| Reply::Failed(CANNOT_START.to_owned()));
        let replies = EventListener::new(&worker, "message", move |event| {
            let text = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
            hear.emit(serde_json::from_str(&text).expect("the worker wrote it"));
        });
        Ok(Self { _listeners: [replies, EventListener::new(&worker, "error", move |_| failed.emit(()))], worker })
    }

    /// One for each core, or `most`, all asked the same. `hear` learns the index of the one that replies.
    pub fn start_many(most: usize, first: &Task, hear: &Callback<(usize, Reply)>) -> Result<Vec<Self>, String> {
        let cores = gloo::utils::window().navigator().hardware_concurrency() as usize;
        let start = |index| Self::start(hear.reform(move |reply| (index, reply))).inspect(|worker| worker.ask(first));
        (0..cores.clamp(1, MOST_WORKERS).min(most)).map(start).collect()
    }

    /// Tasks are done in turn, and each gets one reply.
    pub fn ask(&self, task: &Task) {
        self.worker
            .post_message(&serde_json::to_string(task).expect("it is plain data").into())
            .expect("text can be sent");
    }
}

impl Drop for LabWorker {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// Replies can come by the hundred each second, and are drawn together.
pub(crate) fn batched(render: Callback<()>) -> Callback<()> {
    let is_due = Rc::new(Cell::new(false));
    Callback::from(move |()| {
        if !is_due.replace(true) {
            let (is_due, render) = (is_due.clone(), render.clone());
            Timeout::new(RENDER_EVERY_MS, move || {
                is_due.set(false);
                render.emit(());
            })
            .forget();
        }
    })
}
