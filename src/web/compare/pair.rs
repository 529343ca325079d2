//! Two sandboxes in memory, and the one clock that drives them. It stops when the last handle goes.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use gloo::render::{AnimationFrame, request_animation_frame};
use yew::Callback;

use crate::sandbox::{Sandbox, real_ms};
use jms_sandbox_core::scenario::Command;
use jms_sandbox_core::sim::compare::{Comparison, advance_together};
use jms_sandbox_web::player::{PAUSED_AT_END, Pacer, Speed, WORK_MS};

pub(super) const SIDES: [&str; 2] = ["A", "B"];
/// Between looks at the real clock: this many instants, of this many steps.
const SLICE: (u64, u64) = (10, 100);

pub(super) struct Pair {
    pub sides: [Sandbox; 2],
    pub is_playing: Cell<bool>,
    pub speed: Cell<Speed>,
    /// Why the clock stopped, or what a side refused.
    pub remark: RefCell<Option<String>>,
    /// Where the scenario's `untilMs` will pause the runs.
    end_ms: Cell<Option<u64>>,
    pacer: Cell<Pacer>,
    ticked_at_ms: Cell<Option<f64>>,
    next_tick: RefCell<Option<AnimationFrame>>,
    changed: Callback<()>,
}

impl Pair {
    /// `changed` hears of changes to the public fields.
    pub fn start(comparison: &Comparison, is_playing: bool, speed: Speed, changed: Callback<()>) -> Rc<Self> {
        let pair = Rc::new_cyclic(|pair: &Weak<Self>| {
            let pair = pair.clone();
            let owner = Callback::from(move |command| pair.upgrade().iter().for_each(|pair| pair.apply(&command)));
            Self {
                sides: comparison
                    .variants
                    .each_ref()
                    .map(|variant| Sandbox::in_memory(variant.scenario.clone(), owner.clone())),
                is_playing: is_playing.into(),
                speed: speed.into(),
                remark: RefCell::default(),
                end_ms: comparison.variants[0].scenario.until_ms.into(),
                pacer: Cell::default(),
                ticked_at_ms: Cell::default(),
                next_tick: RefCell::default(),
                changed,
            }
        });
        pair.request_tick();
        pair
    }

    pub fn set_playing(&self, is_playing: bool) {
        self.is_playing.set(is_playing);
        self.say(None);
    }

    pub fn set_speed(&self, speed: Speed) {
        self.speed.set(speed);
        self.changed.emit(());
    }

    /// What is done on one stage is done on both, so that the setting stays the only difference.
    fn apply(&self, command: &Command) {
        let refusals = self.sides.iter().zip(SIDES).filter_map(|(side, name)| {
            side.act(|run| run.apply(command)).err().map(|reason| format!("{name}: {reason}"))
        });
        self.say(refusals.reduce(|first, second| format!("{first} {second}")));
    }

    fn say(&self, remark: Option<String>) {
        self.remark.replace(remark);
        self.changed.emit(());
    }

    fn stop(&self, reason: String) {
        self.is_playing.set(false);
        self.say(Some(reason));
    }

    fn request_tick(self: &Rc<Self>) {
        let pair = Rc::downgrade(self);
        let tick = request_animation_frame(move |at_ms| pair.upgrade().iter().for_each(|pair| pair.tick(at_ms)));
        self.next_tick.replace(Some(tick));
    }

    fn tick(self: &Rc<Self>, at_ms: f64) {
        let before_ms = self.ticked_at_ms.replace(Some(at_ms)).unwrap_or(at_ms);
        if self.is_playing.get() {
            self.run_for(at_ms - before_ms);
        }
        self.sides.iter().for_each(|side| side.render_live(false));
        self.request_tick();
    }

    fn run_for(&self, elapsed_ms: f64) {
        let [first, second] = &self.sides;
        let is_idle = self.sides.iter().all(|side| side.shown().next_ms().is_none());
        let mut pacer = self.pacer.get();
        let owed_ms = pacer.owed_ms(self.speed.get(), elapsed_ms, is_idle);
        self.pacer.set(pacer);
        let target_ms = (first.shown().now_ms() + owed_ms).min(self.end_ms.get().unwrap_or(u64::MAX));
        let (deadline_ms, mut arrived) = (real_ms() + WORK_MS, false);
        while !arrived && real_ms() < deadline_ms {
            arrived = first.drive(|a| second.drive(|b| advance_together([a, b], target_ms, SLICE.0, SLICE.1)));
        }
        self.sides.iter().for_each(Sandbox::show_driven);
        let broken = self.sides.iter().zip(SIDES).find_map(|(side, name)| {
            side.shown().obstacle().map(|error| format!("The script has left {name} unable to run. {error}"))
        });
        if let Some(reason) = broken {
            self.stop(reason);
        } else if arrived && self.end_ms.get() == Some(target_ms) {
            self.end_ms.set(None);
            self.stop(PAUSED_AT_END.to_owned());
        }
    }
}
