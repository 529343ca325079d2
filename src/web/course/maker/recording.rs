//! Records what a trainer does on the stage as the solution of a step.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;
use yew::prelude::*;

use super::DRAFT_KEY;
use crate::course::handle::Course;
use crate::course::use_course;
use crate::sandbox::Update;
use jms_sandbox_core::course::Recorder;
use jms_sandbox_web::player::INTEREST;

#[derive(Clone, PartialEq)]
pub(super) struct Recording {
    course: Course,
    /// The index of the step.
    task: UseStateHandle<Option<usize>>,
    recorder: SharedRecorder,
}

#[derive(Clone, Default)]
struct SharedRecorder(Rc<RefCell<Option<Recorder>>>);

impl PartialEq for SharedRecorder {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[hook]
pub(super) fn use_recording() -> Recording {
    let (course, task, recorder) = (use_course(), use_state_eq(|| None), use_memo((), |()| SharedRecorder::default()));
    use_memo((), |()| {
        let (sandbox, recorder) = (course.sandbox().clone(), recorder.0.clone());
        course.sandbox().subscribe(move |update| {
            let Some(recorder) = &mut *recorder.borrow_mut() else { return };
            match update {
                Update::Frame(_) if !sandbox.is_in_past() => recorder.observe(&sandbox.shown()),
                Update::NewHistory => recorder.restart(&sandbox.shown()),
                Update::Fork(moment) => recorder.fork(moment.at_ms),
                Update::Frame(_) | Update::Jump => {}
            }
        })
    });
    Recording { course, task, recorder: (*recorder).clone() }
}

impl Recording {
    pub fn task(&self) -> Option<usize> {
        *self.task
    }

    pub fn steps(&self) -> Vec<Value> {
        self.recorder.0.borrow().as_ref().map(Recorder::steps).unwrap_or_default()
    }

    /// Puts the stage where a learner begins this step.
    pub fn rewind(&self, task: usize, then: impl FnOnce() + 'static) {
        let Some(draft) = self.course.state().class.draft.clone() else { return };
        match draft.run_before(task, INTEREST) {
            Ok(run) => self.course.sandbox().run_lesson(DRAFT_KEY, run, false, then),
            Err(fault) => self.course.sandbox().warn(format!("An earlier solution no longer runs: {fault}."), None),
        }
    }

    pub fn start(&self, task: usize) {
        let this = self.clone();
        self.rewind(task, move || {
            this.recorder.0.replace(Some(Recorder::new(&this.course.sandbox().shown())));
            this.task.set(Some(task));
        });
    }

    pub fn stop(&self, is_kept: bool) {
        let (steps, task) = (self.steps(), self.task());
        self.recorder.0.take();
        self.task.set(None);
        self.course.sandbox().pause();
        if let Some(index) = task.filter(|_| is_kept && !steps.is_empty()) {
            self.course.change_draft(|draft| draft.tasks[index].steps = steps);
        }
    }
}
