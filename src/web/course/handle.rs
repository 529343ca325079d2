//! The state of the course on the page, and all that a learner can do to it.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use gloo::file::File;
use gloo::file::futures::read_as_bytes;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::library::Library;
use super::saved::Unsaved;
use super::{address, saved};
use crate::course::{Attempt, Lesson, MAX_LESSON_BYTES, Progress, Standing};
use crate::scenario::file::text::decode;
use crate::scenario::{ReadError, Simulation};
use crate::web::sandbox::{INTEREST, Sandbox};

/// The key of a lesson that came from a trainer's file.
const OWN: &str = "own-file";

pub(super) struct Open {
    pub key: String,
    pub lesson: Lesson,
    /// What the engine has found wrong with a trainer's file.
    pub faults: Vec<ReadError>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lookup {
    Term(usize),
    All,
}

#[derive(Default)]
pub(super) struct State {
    pub library: Option<Rc<Library>>,
    pub open: Option<Rc<Open>>,
    pub attempt: Attempt,
    /// Counts the times that a lesson has begun.
    pub starts: u64,
    pub progress: Progress,
    pub unsaved: Option<Unsaved>,
    pub shows_overview: bool,
    /// Why something did not load. The overview shows it.
    pub failure: Option<String>,
    pub lookup: Option<Lookup>,
}

struct Shared {
    sandbox: Sandbox,
    state: RefCell<State>,
    version: Cell<u64>,
    render: UseForceUpdateHandle,
}

#[derive(Clone)]
pub(super) struct Course(Rc<Shared>);

impl PartialEq for Course {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Course {
    pub fn new(sandbox: Sandbox, render: UseForceUpdateHandle) -> Self {
        Self(Rc::new(Shared { sandbox, state: RefCell::default(), version: Cell::default(), render }))
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.0.state.borrow()
    }

    pub fn version(&self) -> u64 {
        self.0.version.get()
    }

    pub fn on(&self, action: impl Fn(&Self) + 'static) -> Callback<()> {
        let course = self.clone();
        Callback::from(move |()| action(&course))
    }

    pub fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.0.state.borrow_mut());
        self.0.version.set(self.version() + 1);
        self.0.render.force_update();
    }

    pub fn change_attempt(&self, change: impl FnOnce(&mut Attempt)) {
        self.change(|state| {
            change(&mut state.attempt);
            saved::keep_attempt(&state.attempt);
        });
    }

    /// As the page opens. After a reload the lesson's workspace is open already, and goes on.
    pub fn follow_address(&self) {
        match address::wanted() {
            Some(key) if key.is_empty() => self.show_overview(),
            Some(key) if Some(&key) != self.0.sandbox.lesson_key().as_ref() => self.start(key),
            _ => {}
        }
    }

    pub fn follow_workspace(&self, key: Option<String>) {
        address::show(key.as_deref().filter(|&key| key != OWN));
        let Some(key) = key.filter(|key| self.state().open.as_ref().is_none_or(|open| open.key != *key)) else {
            return;
        };
        self.load(async move |course| {
            let open = course.fetch(key).await?;
            if course.0.sandbox.lesson_key().as_ref() == Some(&open.key) {
                let attempt = saved::attempt().filter(|attempt| attempt.fits(&open.key, &open.lesson));
                course.enter(open.clone(), attempt.unwrap_or_else(|| Attempt::at(&open.key)));
            }
            Ok(())
        });
    }

    pub fn show_overview(&self) {
        self.change(|state| (state.shows_overview, state.failure) = (true, None));
        self.change_progress(|_| {});
        self.load(async |course| course.library().await.map(drop));
    }

    pub fn start(&self, key: String) {
        self.load(async |course| course.fetch(key).await.map(|open| course.begin(open)));
    }

    pub fn start_file(&self, file: File) {
        self.load(async move |course| {
            let refusal = |cause: String| format!("{} cannot be opened: {cause}.", file.name());
            if file.size() > MAX_LESSON_BYTES as u64 {
                return Err(refusal(format!("a lesson is at most {} KiB", MAX_LESSON_BYTES >> 10)));
            }
            let bytes = read_as_bytes(&file).await.map_err(|error| refusal(error.to_string()))?;
            let text = decode(&bytes).map_err(|error| refusal(error.to_string()))?;
            let open = own(&text, &*course.library().await?).map_err(refusal)?;
            saved::keep_own_file(&text);
            course.begin(open);
            Ok(())
        });
    }

    pub fn start_over(&self) {
        let open = self.state().open.clone();
        open.into_iter().for_each(|open| self.begin(open));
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
        let Some(open) = self.state().open.clone().filter(|_| done > self.state().attempt.done) else { return };
        self.change_attempt(|attempt| (attempt.done, attempt.hints) = (done, 0));
        if done == open.lesson.tasks.len() && open.key != OWN {
            let standing = if self.state().attempt.applied_solution { Standing::Shown } else { Standing::Solved };
            self.change_progress(|progress| progress.record(&open.key, standing));
        }
    }

    pub fn reset_progress(&self) {
        let unsaved = saved::keep_progress(&Progress::default()).err();
        self.change(|state| (state.progress, state.unsaved) = (Progress::default(), unsaved));
    }

    /// Reads first, as another tab may have been learning too.
    fn change_progress(&self, change: impl FnOnce(&mut Progress)) {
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

    fn load(&self, work: impl AsyncFnOnce(&Self) -> Result<(), String> + 'static) {
        let course = self.clone();
        spawn_local(async move {
            if let Err(failure) = work(&course).await {
                course.change(|state| (state.shows_overview, state.failure) = (true, Some(failure)));
                course.change_progress(|_| {});
            }
        });
    }

    async fn library(&self) -> Result<Rc<Library>, String> {
        if let Some(library) = self.state().library.clone() {
            return Ok(library);
        }
        let library = Rc::new(Library::fetch().await?);
        self.change(|state| state.library = Some(library.clone()));
        Ok(library)
    }

    async fn fetch(&self, key: String) -> Result<Rc<Open>, String> {
        let library = self.library().await?;
        if key == OWN {
            return own(&saved::own_file().ok_or("This tab no longer has your lesson file. Load it again.")?, &library);
        }
        Ok(Rc::new(Open { lesson: library.lesson(&key).await?, key, faults: Vec::new() }))
    }

    fn begin(&self, open: Rc<Open>) {
        self.change(|state| state.shows_overview = false);
        self.run(&open.clone(), open.lesson.opening(INTEREST), false, move |course| {
            course.enter(open.clone(), Attempt::at(&open.key));
        });
    }

    /// `then` comes in the same moment as the new run, so that no goal is held against the wrong one.
    fn run(&self, open: &Open, run: Simulation, playing: bool, then: impl FnOnce(&Self) + 'static) {
        let course = self.clone();
        self.0.sandbox.run_lesson(&open.key, run, playing, move || then(&course));
    }

    fn enter(&self, open: Rc<Open>, attempt: Attempt) {
        self.change(|state| (state.open, state.starts) = (Some(open), state.starts + 1));
        self.change_attempt(|present| *present = attempt);
    }
}

fn own(text: &str, library: &Library) -> Result<Rc<Open>, String> {
    let lesson = Lesson::parse(text).map_err(|error| error.to_string())?;
    Ok(Rc::new(Open { key: OWN.to_owned(), faults: lesson.audit(&library.glossary), lesson }))
}
