//! Everything on the stage that moves from frame to frame: the dots and the camera. It sleeps while nothing does.

mod painter;
mod swarm;

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use web_sys::{Element, HtmlCanvasElement};
use yew::Callback;

pub(crate) use jms_sandbox_web::stage::traffic::Traffic;

use super::camera::{Camera, View};
use super::layout::{Layout, Point, Rect, point};
use crate::selection::Selection;
use jms_sandbox_core::engine::{Event, EventKind, Fate};
use jms_sandbox_core::jms::MessageId;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::stage::traffic::TrafficFrame;
use painter::{CanvasFrame, Painter};

/// Below this scale text cannot be read, so it is not drawn.
const DETAIL_SCALE: f64 = 0.4;
const NEAR_STEP: f64 = 100.0;
/// Dots that land redraw the cards no more often than this.
const REDRAW_MS: f64 = 140.0;
/// A moving dot is hard to hit, so a press this near it counts.
const DOT_REACH: f64 = 14.0;
const THEME_CHECK_MS: f64 = 500.0;

/// Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Animator(Rc<RefCell<AnimatorState>>);

#[derive(Default)]
struct AnimatorState {
    camera: Camera,
    traffic: Traffic,
    layout: Rc<Layout>,
    selected: Option<MessageId>,
    screen: Option<Screen>,
    next_frame: Option<AnimationFrame>,
    last_frame_ms: f64,
    /// The simulated time at the last frame, and now.
    span: (u64, u64),
    /// Messages sent or consumed so far.
    turnover: u64,
    /// When the cards were drawn, and for which `Framing`.
    drawn: (f64, Framing),
    has_landed: bool,
    /// The cards want another turn in the next frame.
    is_behind: bool,
}

struct Screen {
    world: Element,
    painter: Painter,
    redraw: Callback<()>,
    view: Option<View>,
    theme_checked_ms: f64,
}

/// What the cards and buttons need to know of the camera.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Framing {
    pub detailed: bool,
    pub is_fitted: bool,
    /// What is in view or near it. It moves in steps, so that panning seldom changes it.
    pub near: Rect,
}

fn now_ms() -> f64 {
    gloo::utils::window().performance().map_or(0.0, |clock| clock.now())
}

impl Animator {
    /// `world` is the element that the camera moves. `redraw` asks for the cards to be read again.
    pub fn attach(&self, world: Element, canvas: HtmlCanvasElement, redraw: Callback<()>) {
        let screen = |painter| Screen { world, painter, redraw, view: None, theme_checked_ms: f64::MIN };
        self.0.borrow_mut().screen = Painter::new(canvas).map(screen);
        self.0.borrow_mut().check_theme(now_ms());
    }

    pub fn detach(&self) {
        self.0.take();
    }

    pub fn traffic(&self) -> Ref<'_, Traffic> {
        Ref::map(self.0.borrow(), |state| &state.traffic)
    }

    pub fn framing(&self) -> Framing {
        self.0.borrow().framing()
    }

    /// Takes note of what the cards were just drawn with.
    pub fn show(&self, layout: &Rc<Layout>, framing: Framing, selected: Option<MessageId>, is_behind: bool) {
        let state = &mut *self.0.borrow_mut();
        (state.drawn, state.has_landed, state.selected) = ((now_ms(), framing), false, selected);
        state.is_behind = is_behind;
        if is_behind {
            self.wake(state);
        }
        if !Rc::ptr_eq(&state.layout, layout) {
            if state.layout.bounds.height == 0.0 {
                state.camera.jump();
            }
            state.layout = layout.clone();
            state.camera.bounds = layout.bounds;
            state.traffic.lanes.values_mut().for_each(|lane| drop(lane.shape.take()));
            self.wake(state);
        }
    }

    /// The message whose dot is at this point of the screen.
    pub fn message_at(&self, at: Point) -> Option<Selection> {
        let state = self.0.borrow();
        let View { offset, scale } = state.screen.as_ref()?.view?;
        let at = point((at.x - offset.x) / scale, (at.y - offset.y) / scale);
        let dot = state.traffic.dot_near(at, DOT_REACH.max(4.0 / scale), state.last_frame_ms)?;
        Some(Selection::Message(dot.message.clone(), dot.member))
    }

    pub fn resize(&self, size: Point) {
        self.steer(|camera| {
            camera.size = size;
            camera.jump();
        });
        // At once, or the browser would paint one frame with the old view.
        self.tick();
    }

    pub fn steer(&self, change: impl FnOnce(&mut Camera)) {
        let state = &mut *self.0.borrow_mut();
        change(&mut state.camera);
        self.wake(state);
    }

    pub fn hear(&self, events: &[Event], simulation: &Simulation) {
        let state = &mut *self.0.borrow_mut();
        if state.next_frame.is_none() {
            state.span.0 = state.span.1;
        }
        state.span.1 = simulation.now_ms();
        if events.is_empty() {
            return;
        }
        let ledger = simulation.engine().ledger();
        let before = std::mem::replace(&mut state.turnover, ledger.sent + ledger.consumed);
        let is_turnover = |event: &&Event| {
            matches!(event.kind, EventKind::Sent { .. } | EventKind::Removed { fate: Fate::Acknowledged(_), .. })
        };
        let heard = events.iter().filter(is_turnover).count();
        // Only a busy frame can have been cut short.
        let weight =
            if heard > 50 { (state.turnover.saturating_sub(before) as f64 / heard as f64).max(1.0) } else { 1.0 };
        let batch =
            TrafficFrame { topology: simulation.engine().topology(), layout: &state.layout, now_ms: now_ms(), weight };
        for event in events {
            state.traffic.hear(event, &batch);
        }
        self.wake(state);
    }

    pub fn begin_anew(&self, simulation: &Simulation) {
        self.jump(simulation);
        self.steer(|camera| {
            camera.fit();
            camera.jump();
        });
    }

    /// The run is at another moment, where nothing is under way.
    pub fn jump(&self, simulation: &Simulation) {
        let state = &mut *self.0.borrow_mut();
        let ledger = simulation.engine().ledger();
        state.traffic.clear();
        (state.span, state.turnover) = ((simulation.now_ms(), simulation.now_ms()), ledger.sent + ledger.consumed);
        self.wake(state);
    }

    fn wake(&self, state: &mut AnimatorState) {
        if state.next_frame.is_none() {
            let animator = self.clone();
            state.next_frame = Some(request_animation_frame(move |_| animator.tick()));
        }
    }

    fn tick(&self) {
        let redraw = {
            let state = &mut *self.0.borrow_mut();
            state.next_frame = None;
            let now_ms = now_ms();
            let has_settled = state.draw(now_ms);
            if !has_settled || state.has_landed {
                self.wake(state);
            }
            let is_stale = state.is_behind
                || state.framing() != state.drawn.1
                || (state.has_landed && now_ms - state.drawn.0 > REDRAW_MS);
            state.screen.as_ref().filter(|_| is_stale).map(|screen| screen.redraw.clone())
        };
        redraw.iter().for_each(|redraw| redraw.emit(()));
    }
}

impl AnimatorState {
    fn framing(&self) -> Framing {
        let goal = self.camera.goal();
        let (sight, step) = (goal.sight(self.camera.size), |length: f64| (length / NEAR_STEP).round() * NEAR_STEP);
        let near = Rect { x: step(sight.x), y: step(sight.y), width: step(sight.width), height: step(sight.height) };
        Framing {
            detailed: goal.scale >= DETAIL_SCALE,
            is_fitted: self.camera.is_fitted(),
            near: near.grown(NEAR_STEP),
        }
    }

    /// True when the next frame would look the same.
    fn draw(&mut self, now_ms: f64) -> bool {
        self.check_theme(now_ms);
        // Only a detailed card shows which of its messages are still on their way.
        let detailed = self.framing().detailed;
        self.has_landed |= self.traffic.advance(now_ms, self.span, detailed) && detailed;
        self.span.0 = self.span.1;
        if self.traffic.is_still {
            self.camera.jump();
        }
        let view = self.camera.glide((now_ms - std::mem::replace(&mut self.last_frame_ms, now_ms)).min(50.0));
        let Some(screen) = &mut self.screen else { return true };
        if screen.view.replace(view) != Some(view) {
            let View { offset, scale } = view;
            let style = format!("transform:translate({}px,{}px)scale({scale})", offset.x, offset.y);
            screen.world.set_attribute("style", &style).ok();
        }
        let frame = CanvasFrame { layout: &self.layout, view, size: self.camera.size, now_ms, selected: self.selected };
        screen.painter.paint(&self.traffic, &frame);
        self.traffic.is_idle() && view == self.camera.goal()
    }

    /// The theme and the wish for less motion can change at any time, and from several places.
    fn check_theme(&mut self, now_ms: f64) {
        let Some(screen) = self.screen.as_mut().filter(|screen| now_ms - screen.theme_checked_ms > THEME_CHECK_MS)
        else {
            return;
        };
        screen.theme_checked_ms = now_ms;
        screen.painter.forget_colours();
        let wish = gloo::utils::window().match_media("(prefers-reduced-motion: reduce)");
        self.traffic.is_still = wish.ok().flatten().is_some_and(|wish| wish.matches());
    }
}
