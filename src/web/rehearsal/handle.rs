//! The page's one rehearsal, with its workers and what is shown of it. `Rehearser` decides; this carries out.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use yew::Callback;

use super::witness::ShownWitness;
use crate::lab::worker::{LabWorker, batched};
use crate::sandbox::Sandbox;
use jms_sandbox_core::scenario::{RehearsalSettings, Scenario};
use jms_sandbox_core::study::rehearsal::{Aim, Harm, RehearsalOptions, Row};
use jms_sandbox_web::lab::task::Reply;
use jms_sandbox_web::rehearsal::{Crew, Next, Rehearser};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum View {
    #[default]
    Closed,
    Matrix,
    Repair,
    Export,
}

/// A cell of the matrix: its row's number, and its harm.
pub(super) type CellId = (usize, Harm);

pub(super) struct State {
    pub sandbox: Sandbox,
    pub view: Cell<View>,
    pub options: Cell<RehearsalOptions>,
    /// What the last search for a repair was to remove.
    pub aim: RefCell<Aim>,
    /// The cell that was played last.
    pub played: Cell<Option<CellId>>,
    pub witness: RefCell<Option<Rc<ShownWitness>>>,
    /// Why the last cell could not be played, or the repair not be applied.
    pub trouble: RefCell<Option<String>>,
    rehearser: RefCell<Option<Rehearser>>,
    /// The workspace that it is of, and that one's scenario when it was last looked at.
    followed: RefCell<(String, Rc<Scenario>)>,
    workers: RefCell<Vec<LabWorker>>,
    shrinker: RefCell<Option<LabWorker>>,
    changed: Callback<()>,
    progressed: Callback<()>,
}

/// Cheap to clone. It is another value after each change, so that the components that use it render.
#[derive(Clone)]
pub(crate) struct Rehearsing(pub(super) Rc<State>, pub(super) u64);

impl PartialEq for Rehearsing {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) && self.1 == other.1
    }
}

impl State {
    pub fn new(sandbox: Sandbox, changed: Callback<()>) -> Self {
        Self {
            sandbox,
            view: Cell::default(),
            options: Cell::default(),
            aim: RefCell::default(),
            played: Cell::default(),
            witness: RefCell::default(),
            trouble: RefCell::default(),
            rehearser: RefCell::default(),
            followed: RefCell::default(),
            workers: RefCell::default(),
            shrinker: RefCell::default(),
            progressed: batched(changed.clone()),
            changed,
        }
    }

    /// Keeps up with the real workspace and its edits. True if either is another than before.
    pub fn follow(&self) -> bool {
        let (id, scenario) = (self.sandbox.real_id(), self.sandbox.real_run().scenario().clone());
        let (old_id, old) = self.followed.replace((id.clone(), scenario.clone()));
        if id == old_id && Rc::ptr_eq(&old, &scenario) {
            return false;
        }
        let mut rehearser = self.rehearser.borrow_mut();
        if id != old_id {
            *rehearser = None;
            self.options.take();
        }
        if rehearser.as_mut().is_none_or(|rehearser| rehearser.follow(&scenario)) {
            self.workers.take();
        }
        self.shrinker.take();
        if self.view.get() == View::Repair && rehearser.as_ref().is_none_or(|it| it.is_stale() || it.repair().is_none())
        {
            self.view.set(View::Matrix);
        }
        true
    }
}

impl Rehearsing {
    pub(super) fn rehearser(&self) -> Ref<'_, Option<Rehearser>> {
        self.0.rehearser.borrow()
    }

    /// For a button.
    pub(super) fn on(&self, action: impl Fn(&Self) + 'static) -> Callback<()> {
        let this = self.clone();
        Callback::from(move |()| action(&this))
    }

    pub(super) fn show(&self, view: View) {
        self.0.view.set(view);
        self.0.trouble.take();
        self.0.shrinker.take();
        self.0.changed.emit(());
    }

    pub(super) fn complain(&self, reason: String) {
        self.0.trouble.replace(Some(reason));
        self.0.changed.emit(());
    }

    /// Shows the real domain's rehearsal, and begins it if there is none.
    pub fn open(&self) {
        self.open_then(|this| {
            if this.rehearser().as_ref().is_none_or(|it| it.results().is_none() && !it.is_rehearsing()) {
                this.rehearse();
            }
        });
    }

    pub(super) fn open_then(&self, action: impl FnOnce(&Self) + 'static) {
        let this = self.clone();
        self.0.sandbox.once_in_real_domain(move |_| {
            this.0.follow();
            this.0.view.set(View::Matrix);
            action(&this);
            this.0.changed.emit(());
        });
    }

    pub(super) fn rehearse(&self) {
        let scenario = self.0.sandbox.live().scenario().clone();
        let (rehearser, crew) = Rehearser::start(scenario, self.0.options.get());
        self.0.rehearser.replace(Some(rehearser));
        self.0.played.take();
        self.0.trouble.take();
        self.0.shrinker.take();
        self.begin(crew);
    }

    /// As one undo step. The scenario is then rehearsed again.
    pub(super) fn change_settings(&self, change: impl FnOnce(&mut RehearsalSettings)) {
        let mut scenario = Scenario::clone(self.0.sandbox.live().scenario());
        change(&mut scenario.rehearsal);
        if self.0.sandbox.refuses_change() {
            self.complain("This tab only watches the workspace, and cannot change its settings.".to_owned());
        } else if scenario != **self.0.sandbox.live().scenario() {
            self.0.sandbox.revise(scenario);
            self.open_then(Self::rehearse);
        }
    }

    pub(super) fn cancel(&self) {
        self.direct(Rehearser::cancel);
    }

    /// Shows the repair that has been found or is being sought, or else looks for the usual one.
    pub(super) fn show_repair(&self) {
        let is_needed = |it: &&Rehearser| it.repair().is_none() && !it.is_seeking_repair();
        let aim = self.rehearser().as_ref().filter(is_needed).and_then(|it| it.aims().into_iter().next());
        aim.into_iter().for_each(|aim| self.seek_repair(aim));
        self.show(View::Repair);
    }

    pub(super) fn seek_repair(&self, aim: Aim) {
        self.0.aim.replace(aim.clone());
        self.direct(|rehearser| rehearser.seek_repair(aim));
    }

    fn direct(&self, order: impl FnOnce(&mut Rehearser) -> Crew) {
        let crew = self.0.rehearser.borrow_mut().as_mut().map(order);
        self.begin(crew.unwrap_or(Crew::Nobody));
    }

    fn begin(&self, crew: Crew) {
        self.0.workers.take();
        let hear = self.weakly(|this, (worker, reply)| this.hear(worker, reply));
        let started = match crew {
            Crew::One(task) => LabWorker::start_many(1, &task, &hear),
            Crew::EveryCore(task) => LabWorker::start_many(usize::MAX, &task, &hear),
            Crew::Nobody => Ok(Vec::new()),
        };
        match started {
            Ok(workers) => drop(self.0.workers.replace(workers)),
            Err(reason) => self.hear(0, Reply::Failed(reason)),
        }
        self.0.changed.emit(());
    }

    /// The state owns its workers, so they must not keep it alive.
    fn weakly<T: 'static>(&self, action: impl Fn(&Self, T) + 'static) -> Callback<T> {
        let state = Rc::downgrade(&self.0);
        Callback::from(move |heard| state.upgrade().map_or((), |state| action(&Self(state, 0), heard)))
    }

    fn hear(&self, worker: usize, reply: Reply) {
        let next = self.0.rehearser.borrow_mut().as_mut().map(|rehearser| rehearser.hear(reply));
        match next {
            Some(Next::Ask(task)) => self.0.workers.borrow()[worker].ask(&task),
            Some(Next::Begin(crew)) => return self.begin(crew),
            Some(Next::Wait) | None => {}
        }
        self.0.progressed.emit(());
    }

    /// The cell whose witness is being shrunk.
    pub(super) fn awaited(&self) -> Option<CellId> {
        self.0.played.get().filter(|_| self.0.shrinker.borrow().is_some())
    }

    /// Has a worker shrink the cell's witness, and then plays that in place of the dialog.
    pub(super) fn play(&self, (number, harm): CellId) {
        let found = self.rehearser().as_ref().and_then(|rehearser| {
            let results = rehearser.results()?;
            let row = results.rows.iter().find(|row| row.number == number)?;
            Some((rehearser.witness_task(row, harm), row.clone(), results.is_failure(row.cell(harm)?)))
        });
        let Some((task, row, is_failure)) = found else { return };
        let hear = self.weakly(move |this, reply| this.hear_of_witness(reply, &row, harm, is_failure));
        let started = LabWorker::start(hear).inspect(|worker| worker.ask(&task));
        self.0.played.set(Some((number, harm)));
        self.0.trouble.replace(started.as_ref().err().cloned());
        self.0.shrinker.replace(started.ok());
        self.0.changed.emit(());
    }

    fn hear_of_witness(&self, reply: Reply, row: &Row, harm: Harm, is_failure: bool) {
        if let Reply::Failed(reason) = reply {
            self.show(View::Matrix);
            self.complain(reason);
        } else if let Reply::Shrunk(witness) = reply {
            self.show(View::Closed);
            self.stage(&Rc::new(ShownWitness::new(row, harm, is_failure, witness.scenario())));
        }
    }

    /// Plays it from its beginning, whatever was done in it before.
    pub(super) fn stage(&self, witness: &Rc<ShownWitness>) {
        let kept = witness.clone();
        let entered = self.weakly(move |this, id| {
            kept.visit_id.replace(id);
            this.0.witness.replace(Some(kept.clone()));
            this.0.changed.emit(());
        });
        self.0.sandbox.show_witness(witness.staged(), &witness.story, entered);
    }
}
