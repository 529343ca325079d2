//! Both ends of `static/lab-worker.js`, a second copy of this module that runs beside the page.

use std::cell::RefCell;

use gloo::events::EventListener;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};
use yew::Callback;

use jms_sandbox_web::lab::task::{Reply, Task, TaskRunner};

const CANNOT_START: &str = "The browser could not start a worker.";

#[wasm_bindgen(js_name = carryOutTask)]
pub fn carry_out_task(task: &str) -> String {
    thread_local!(static RUNNER: RefCell<TaskRunner> = RefCell::default());
    let reply =
        RUNNER.with_borrow_mut(|runner| runner.carry_out(serde_json::from_str(task).expect("the page wrote it")));
    serde_json::to_string(&reply).expect("it is plain data")
}

/// Dropping it stops it, in the middle of a run too.
pub(super) struct LabWorker {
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
