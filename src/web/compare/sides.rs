//! A sandbox in memory for each variant, and the one clock that drives them. It stops when the last handle goes.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use gloo::render::{AnimationFrame, request_animation_frame};
use yew::Callback;

use crate::sandbox::{Sandbox, real_ms};
use jms_sandbox_core::scenario::Command;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::study::compare::{Comparison, LETTERS, advance_together};
use jms_sandbox_web::lab::study::StudyOptions;
use jms_sandbox_web::player::{PAUSED_AT_END, Pacer, Speed, WORK_MS};

/// Between looks at the real clock: this many instants, of this many steps.
const SLICE: (u64, u64) = (10, 100);
/// A jump draws nothing on its way, so it takes longer turns and more steps at a time.
const JUMP_WORK_MS: f64 = 40.0;
const JUMP_STEPS: u64 = 5000;
/// The runs meet this many times on the way, and are shown only there.
const JUMP_LEGS: u64 = 200;

#[derive(Clone, Copy)]
struct Jump {
    /// None goes on until nothing is left to do.
    end_ms: Option<u64>,
    /// Where the runs meet next.
    leg_end_ms: u64,
}

pub(super) struct Sides {
    pub all: Vec<Sandbox>,
    pub is_playing: Cell<bool>,
    pub speed: Cell<Speed>,
    /// Why the clock stopped, or what a side refused.
    pub remark: RefCell<Option<String>>,
    /// Where the scenario's `untilMs` will pause the runs.
    end_ms: Cell<Option<u64>>,
    jump: Cell<Option<Jump>>,
    pacer: Cell<Pacer>,
    ticked_at_ms: Cell<Option<f64>>,
    next_tick: RefCell<Option<AnimationFrame>>,
    changed: Callback<()>,
}

/// Lends the live runs of all `sides` at once.
fn drive<T>(sides: &[Sandbox], lent: Vec<&mut Simulation>, advance: &mut dyn FnMut(&mut [&mut Simulation]) -> T) -> T {
    match sides.split_first() {
        None => advance(&mut { lent }),
        Some((first, rest)) => {
            first.drive(|run| drive(rest, lent.into_iter().map(|it| &mut *it).chain([run]).collect(), advance))
        }
    }
}

impl Sides {
    /// `changed` hears of changes to the public fields.
    pub fn start(comparison: &Comparison, is_playing: bool, speed: Speed, changed: Callback<()>) -> Rc<Self> {
        let sides = Rc::new_cyclic(|sides: &Weak<Self>| {
            let sides = sides.clone();
            let owner = Callback::from(move |command| sides.upgrade().iter().for_each(|sides| sides.apply(&command)));
            Self {
                all: comparison
                    .sides
                    .iter()
                    .map(|side| Sandbox::in_memory(side.scenario.clone(), owner.clone()))
                    .collect(),
                is_playing: is_playing.into(),
                speed: speed.into(),
                remark: RefCell::default(),
                end_ms: comparison.scenario.until_ms.into(),
                jump: Cell::default(),
                pacer: Cell::default(),
                ticked_at_ms: Cell::default(),
                next_tick: RefCell::default(),
                changed,
            }
        });
        sides.request_tick();
        sides
    }

    pub fn set_playing(&self, is_playing: bool) {
        self.is_playing.set(is_playing);
        self.say(None);
    }

    pub fn set_speed(&self, speed: Speed) {
        self.speed.set(speed);
        self.changed.emit(());
    }

    /// Runs that have no end, or have passed it, go on for as long as a sweep of them would take.
    pub fn jump_to_end(&self) {
        let run = self.all[0].shown();
        let usual_ms = || StudyOptions::suggested(&run, &[]).length_ms.map(|length_ms| run.now_ms() + length_ms);
        let jump = Jump { end_ms: self.end_ms.get().or_else(usual_ms), leg_end_ms: run.now_ms() };
        self.jump.set(self.jump.get().or(Some(jump)));
        self.is_playing.set(true);
        self.say(Some("Running to the end…".to_owned()));
    }

    /// What is done on one stage is done on all, so that their changes stay the only difference.
    fn apply(&self, command: &Command) {
        if self.jump.get().is_some() {
            return;
        }
        let refusals = self.all.iter().zip(LETTERS).filter_map(|(side, name)| {
            side.act(|run| run.apply(command)).err().map(|reason| format!("{name}: {reason}"))
        });
        self.say(refusals.reduce(|first, second| format!("{first} {second}")));
    }

    pub fn say(&self, remark: Option<String>) {
        self.remark.replace(remark);
        self.changed.emit(());
    }

    fn stop(&self, reason: &str) {
        self.jump.set(None);
        self.is_playing.set(false);
        self.say(Some(reason.to_owned()));
    }

    fn request_tick(self: &Rc<Self>) {
        let sides = Rc::downgrade(self);
        let tick = request_animation_frame(move |at_ms| sides.upgrade().iter().for_each(|sides| sides.tick(at_ms)));
        self.next_tick.replace(Some(tick));
    }

    fn tick(self: &Rc<Self>, at_ms: f64) {
        let before_ms = self.ticked_at_ms.replace(Some(at_ms)).unwrap_or(at_ms);
        match self.jump.get() {
            Some(jump) => self.go_on_with(jump),
            None if self.is_playing.get() => self.run_for(at_ms - before_ms),
            None => {}
        }
        self.all.iter().for_each(|side| side.render_live(false));
        self.request_tick();
    }

    fn run_for(&self, elapsed_ms: f64) {
        let is_idle = self.all.iter().all(|side| side.shown().next_ms().is_none());
        let mut pacer = self.pacer.get();
        let owed_ms = pacer.owed_ms(self.speed.get(), elapsed_ms, is_idle);
        self.pacer.set(pacer);
        let target_ms = (self.all[0].shown().now_ms() + owed_ms).min(self.end_ms.get().unwrap_or(u64::MAX));
        let (deadline_ms, mut arrived) = (real_ms() + WORK_MS, false);
        while !arrived && real_ms() < deadline_ms {
            arrived = drive(&self.all, Vec::new(), &mut |runs| advance_together(runs, target_ms, SLICE.0, SLICE.1));
        }
        self.all.iter().for_each(Sandbox::show_driven);
        if !self.stops_at_obstacle() && arrived && self.end_ms.get() == Some(target_ms) {
            self.end_ms.set(None);
            self.stop(PAUSED_AT_END);
        }
    }

    fn go_on_with(&self, mut jump: Jump) {
        let deadline_ms = real_ms() + JUMP_WORK_MS;
        let (have_met, next_ms) = drive(&self.all, Vec::new(), &mut |runs| loop {
            for run in runs.iter_mut() {
                while run.can_run() && !run.advance_unobserved(jump.leg_end_ms, JUMP_STEPS) {
                    if real_ms() > deadline_ms + JUMP_WORK_MS {
                        return (false, None);
                    }
                }
            }
            let next_ms = match jump.end_ms {
                Some(end_ms) => {
                    (jump.leg_end_ms < end_ms).then(|| end_ms.min(jump.leg_end_ms + end_ms.div_ceil(JUMP_LEGS)))
                }
                None => runs.iter().filter_map(|run| run.next_ms()).min(),
            };
            match next_ms.filter(|_| real_ms() < deadline_ms && runs.iter().all(|run| run.can_run())) {
                Some(next_ms) => jump.leg_end_ms = next_ms,
                None => return (true, next_ms),
            }
        });
        self.jump.set(Some(jump).filter(|_| !have_met || self.is_playing.get()));
        if have_met {
            self.all.iter().for_each(Sandbox::show_driven);
            if !self.stops_at_obstacle() && next_ms.is_none() {
                self.stop(if self.end_ms.take().is_some() { PAUSED_AT_END } else { "Paused. Press play to go on." });
            }
        }
    }

    fn stops_at_obstacle(&self) -> bool {
        let broken = self.all.iter().zip(LETTERS).find_map(|(side, name)| {
            side.shown().obstacle().map(|error| format!("The script has left {name} unable to run. {error}"))
        });
        broken.inspect(|reason| self.stop(reason)).is_some()
    }
}
