//! The state of the course on the page, and all that a learner can do to it.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use gloo::file::File;
use gloo::file::futures::read_as_bytes;
use miniz_oxide::{MZ_ADLER32_INIT, mz_adler32_oxide};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::class::ClassState;
use super::library::{CourseError, LessonFileError, Library};
use super::maker::DRAFT_KEY;
use super::saved::{TabItem, Unsaved};
use super::{address, saved};
use crate::sandbox::{Question, Sandbox};
use jms_sandbox_core::course::{
    Attempt, Completion, CourseOutline, CourseProgress, Lesson, MAX_COURSE_BYTES, OWN_PREFIX, Packed,
};
use jms_sandbox_core::document::ReadError;
use jms_sandbox_core::document::text::decode;
use jms_sandbox_core::scenario::file::FileKind;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::player::INTEREST;
use jms_sandbox_web::saver::{Saving, StorageError};

/// The key of a lesson that came from a trainer's file begins with this. The rest tells one file from another.
const OWN_FILE: &str = "own-file";

pub(super) struct OpenLesson {
    pub key: String,
    pub lesson: Rc<Lesson>,
    /// Set unless it is built in.
    pub own: Option<Rc<Packed<Lesson>>>,
    /// What the engine has found wrong with a trainer's file.
    pub faults: Vec<ReadError>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lookup {
    Term(usize),
    All,
}

#[derive(Clone, PartialEq)]
pub(super) enum CourseDialog {
    Overview,
    Course(Rc<CourseOutline>),
    /// With the course that it replaces.
    Editor(Rc<CourseOutline>, Option<Rc<CourseOutline>>),
}

#[derive(Default)]
pub(super) struct CourseState {
    pub library: Option<Rc<Library>>,
    pub open: Option<Rc<OpenLesson>>,
    pub attempt: Attempt,
    /// Counts the times that a lesson has begun.
    pub starts: u64,
    pub progress: CourseProgress,
    pub unsaved: Option<Unsaved>,
    pub dialog: Option<CourseDialog>,
    pub class: ClassState,
    /// Why something did not load. The overview shows it.
    pub failure: Option<String>,
    pub lookup: Option<Lookup>,
    /// The lesson that the address names, until it is open. The one that the tab had last must not take its place.
    awaited: Option<String>,
}

struct CourseCells {
    sandbox: Sandbox,
    state: RefCell<CourseState>,
    version: Cell<u64>,
    render: UseForceUpdateHandle,
}

#[derive(Clone)]
pub(super) struct Course(Rc<CourseCells>);

impl PartialEq for Course {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Course {
    pub fn new(sandbox: Sandbox, render: UseForceUpdateHandle) -> Self {
        Self(Rc::new(CourseCells { sandbox, state: RefCell::default(), version: Cell::default(), render }))
    }

    pub fn state(&self) -> Ref<'_, CourseState> {
        self.0.state.borrow()
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.0.sandbox
    }

    pub fn version(&self) -> u64 {
        self.0.version.get()
    }

    pub fn on(&self, action: impl Fn(&Self) + 'static) -> Callback<()> {
        let course = self.clone();
        Callback::from(move |()| action(&course))
    }

    pub fn change(&self, change: impl FnOnce(&mut CourseState)) {
        change(&mut self.0.state.borrow_mut());
        self.0.version.set(self.version() + 1);
        self.0.render.force_update();
    }

    pub fn change_attempt(&self, change: impl FnOnce(&mut Attempt)) {
        if self.0.sandbox.refuses_change() {
            // A radio button goes back to the attempt's choice.
            return self.change(|_| {});
        }
        self.change(|state| change(&mut state.attempt));
        self.keep_attempt();
    }

    /// An attempt belongs to the tab that writes the lesson's workspace.
    fn keep_attempt(&self) {
        let (state, is_ours) = (self.state(), self.0.sandbox.saving() != Saving::Off(StorageError::Elsewhere));
        if let Some(open) = state.open.as_ref().filter(|_| is_ours) {
            saved::keep_attempt(&open.key, &state.attempt);
        }
    }

    /// Another tab has stored something, perhaps its attempt at the lesson that this one watches.
    pub fn follow_other_tab(&self) {
        let attempt = self.state().open.as_deref().and_then(OpenLesson::saved_attempt);
        if let Some(attempt) = attempt.filter(|_| self.0.sandbox.is_watching()) {
            self.change(|state| state.attempt = attempt);
        }
    }

    /// As the page opens. After a reload the lesson's workspace is open already, and goes on.
    pub fn follow_address(&self) {
        self.take_up_place();
        self.follow_link();
        match address::wanted() {
            Some(key) if key.is_empty() => self.show_overview(),
            Some(key) if Some(&key) != self.0.sandbox.lesson_key().as_ref() => {
                self.start(key.clone());
                self.0.state.borrow_mut().awaited = Some(key);
            }
            _ => {}
        }
    }

    /// Takes up the attempt at a lesson whose workspace has opened.
    pub fn follow_workspace(&self, key: Option<String>) {
        if self.state().awaited.is_some() && self.state().awaited != key {
            return;
        }
        self.0.state.borrow_mut().awaited = None;
        address::show(key.as_deref().filter(|key| !key.starts_with(OWN_PREFIX)));
        let Some(key) = key else { return };
        if key == DRAFT_KEY {
            return self.take_up_draft();
        }
        self.load(async move |course| {
            let known = course.state().open.clone().filter(|open| open.key == key);
            let open = match known {
                Some(open) => open,
                None => course.fetch(key).await?,
            };
            if course.0.sandbox.lesson_key().as_ref() == Some(&open.key) {
                course.go_on(open);
            }
            Ok(())
        });
    }

    fn go_on(&self, open: Rc<OpenLesson>) {
        let sandbox = &self.0.sandbox;
        let attempt = open.saved_attempt().unwrap_or_else(|| Attempt::at(&open.key));
        let was_cut = sandbox.is_recovered() && !sandbox.is_watching();
        match was_cut.then(|| open.lesson.without_power_cut(&sandbox.shown(), INTEREST)).flatten() {
            Some(run) => self.run(&open.clone(), run, sandbox.is_playing(), move |course| course.enter(open, attempt)),
            None if self.is_at(&open, &attempt) => {}
            None => self.enter(open, attempt),
        }
    }

    fn is_at(&self, open: &Rc<OpenLesson>, attempt: &Attempt) -> bool {
        let state = self.state();
        state.open.as_ref().is_some_and(|present| Rc::ptr_eq(present, open)) && state.attempt == *attempt
    }

    pub fn show_overview(&self) {
        self.change(|state| (state.dialog, state.failure) = (Some(CourseDialog::Overview), None));
        self.change_progress(|_| {});
        self.change_shelf(|_| {});
        self.load(async |course| course.library().await.map(drop));
    }

    pub fn start(&self, key: String) {
        self.0.state.borrow_mut().awaited = None;
        self.load(async |course| {
            let outcome = course.fetch(key).await.map(|open| course.resume(open));
            if outcome.is_err() && course.0.state.borrow_mut().awaited.take().is_some() {
                course.follow_workspace(course.0.sandbox.lesson_key());
            }
            outcome
        });
    }

    pub fn start_file(&self, file: File) {
        self.load(async move |course| {
            let refusal = |cause| CourseError::OwnFile(file.name(), cause);
            if file.size() > MAX_COURSE_BYTES as u64 {
                return Err(refusal(LessonFileError::TooLarge));
            }
            let bytes = read_as_bytes(&file).await.map_err(|error| refusal(error.into()))?;
            let text = decode(&bytes).map_err(|error| refusal(error.into()))?;
            if FileKind::of(&text) == FileKind::Course {
                return course.receive(CourseOutline::parse(&text).map_err(|error| refusal(error.into()))?).await;
            }
            let key = format!("{OWN_FILE}-{:08x}", mz_adler32_oxide(MZ_ADLER32_INIT, text.as_bytes()));
            let lesson = Packed::parse(&text).map_err(|error| refusal(error.into()))?;
            let open = own(key, lesson, &*course.library().await?);
            TabItem::OwnFile.set(&text);
            course.resume(open);
            Ok(())
        });
    }

    pub fn start_over(&self) {
        let (course, sandbox) = (self.clone(), &self.0.sandbox);
        let Some(open) = self.state().open.clone().filter(|_| !sandbox.refuses_change()) else { return };
        sandbox.ask(Question {
            title: "Start this lesson over?".into(),
            text: "Your edits, calls and finished tasks in it are taken back.".into(),
            details: Vec::new(),
            confirm: sandbox.action("Start over", move |_| course.begin(open.clone())),
        });
    }

    pub fn apply_solution(&self, task: usize) {
        let Some(open) = self.state().open.clone() else { return };
        match open.lesson.solved(task, INTEREST) {
            Ok((run, plays_on)) => self.run(&open, run, plays_on, |course| {
                course.change_attempt(|attempt| attempt.applied_solution = true);
            }),
            Err(fault) => self.0.sandbox.warn(format!("The lesson's solution fails at {fault}"), None),
        }
    }

    /// The judge has found that this many tasks are done.
    pub fn reach(&self, done: usize) {
        let is_news = done > self.state().attempt.done && !self.0.sandbox.is_watching();
        let Some(open) = self.state().open.clone().filter(|_| is_news) else { return };
        self.change_attempt(|attempt| (attempt.done, attempt.hints) = (done, 0));
        if done == open.lesson.tasks.len() && !open.key.starts_with(OWN_FILE) {
            let completion = if self.state().attempt.applied_solution { Completion::Shown } else { Completion::Solved };
            self.change_progress(|progress| progress.record(&open.key, completion));
        }
    }

    pub fn reset_progress(&self) {
        saved::forget_attempts();
        if self.0.sandbox.lesson_key().is_some() {
            self.keep_attempt();
        }
        let unsaved = saved::keep_progress(&CourseProgress::default()).err();
        self.change(|state| (state.progress, state.unsaved) = (CourseProgress::default(), unsaved));
    }

    /// Reads first, as another tab may have been learning too.
    pub fn change_progress(&self, change: impl FnOnce(&mut CourseProgress)) {
        self.change(|state| {
            let stored = saved::progress();
            // While writes fail, this tab knows more than the store.
            if let (Ok(stored), None) = (&stored, state.unsaved) {
                state.progress = stored.clone();
            }
            change(&mut state.progress);
            let keep = |stored| if stored == state.progress { Ok(()) } else { saved::keep_progress(&state.progress) };
            state.unsaved = stored.and_then(keep).err();
        });
    }

    pub fn load(&self, work: impl AsyncFnOnce(&Self) -> Result<(), CourseError> + 'static) {
        let course = self.clone();
        spawn_local(async move {
            if let Err(failure) = work(&course).await {
                course.change(|state| {
                    (state.dialog, state.failure) = (Some(CourseDialog::Overview), Some(failure.to_string()))
                });
                course.change_progress(|_| {});
            }
        });
    }

    pub async fn library(&self) -> Result<Rc<Library>, CourseError> {
        if let Some(library) = self.state().library.clone() {
            return Ok(library);
        }
        let library = Rc::new(Library::fetch().await?);
        self.change(|state| state.library = Some(library.clone()));
        Ok(library)
    }

    async fn fetch(&self, key: String) -> Result<Rc<OpenLesson>, CourseError> {
        let library = self.library().await?;
        if key.starts_with(OWN_FILE) {
            return Ok(own(key, Packed::parse(&TabItem::OwnFile.get().ok_or(CourseError::OwnFileGone)?)?, &library));
        }
        if key.starts_with(OWN_PREFIX) {
            let lesson = self.shelved_lesson(&key).ok_or(CourseError::NotShelved)?;
            return Ok(own(key, lesson, &library));
        }
        Ok(Rc::new(OpenLesson { lesson: library.lesson(&key).await?.into(), key, own: None, faults: Vec::new() }))
    }

    /// Goes on where the learner left the lesson, or else begins it.
    fn resume(&self, open: Rc<OpenLesson>) {
        if open.saved_attempt().is_none() {
            return self.begin(open);
        }
        // `follow_workspace` does the rest.
        self.change(|state| state.dialog = None);
        let course = self.clone();
        self.0.sandbox.resume_lesson(&open.key.clone(), move || course.begin(open));
    }

    fn begin(&self, open: Rc<OpenLesson>) {
        self.change(|state| state.dialog = None);
        self.run(&open.clone(), open.lesson.opening(INTEREST), false, move |course| {
            course.enter(open.clone(), Attempt::at(&open.key));
        });
    }

    /// `then` comes in the same moment as the new run, so that no goal is held against the wrong one.
    fn run(&self, open: &OpenLesson, run: Simulation, playing: bool, then: impl FnOnce(&Self) + 'static) {
        let course = self.clone();
        self.0.sandbox.run_lesson(&open.key, run, playing, move || then(&course));
    }

    fn enter(&self, open: Rc<OpenLesson>, attempt: Attempt) {
        self.change(|state| (state.open, state.attempt, state.starts) = (Some(open), attempt, state.starts + 1));
        self.keep_attempt();
    }
}

impl OpenLesson {
    fn saved_attempt(&self) -> Option<Attempt> {
        saved::attempt(&self.key).filter(|attempt| attempt.fits(&self.key, &self.lesson))
    }
}

fn own(key: String, own: Rc<Packed<Lesson>>, library: &Library) -> Rc<OpenLesson> {
    Rc::new(OpenLesson {
        key,
        faults: own.content.audit(&library.glossary),
        lesson: own.content.clone(),
        own: Some(own),
    })
}
