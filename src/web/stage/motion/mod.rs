//! Everything on the stage that moves from frame to frame: the dots and the camera. It sleeps while nothing does.

mod painter;

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use web_sys::{Element, HtmlCanvasElement};
use yew::Callback;

pub(crate) use jms_sandbox_web::stage::traffic::Traffic;

use super::camera::{Camera, View};
use super::detail::Detail;
use super::layout::{Layout, Point, Rect, point};
use super::token::MessageToken;
use crate::selection::Selection;
use jms_sandbox_core::engine::{Event, EventKind, Fate};
use jms_sandbox_core::jms::MessageId;
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::stage::traffic::TrafficFrame;
use painter::{CanvasFrame, Painter};

const NEAR_STEP: f64 = 100.0;
/// Dots that land redraw the cards no more often than this.
const REDRAW_MS: f64 = 140.0;
/// A moving dot is hard to hit, so a press this near it counts.
const DOT_REACH: f64 = 14.0;
const RESHAPING_MS: f64 = 250.0;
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
    /// When the picture last took another shape, which nothing should glide to.
    reshaped_ms: f64,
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
    pub room: Point,
    /// Set while the person has zoomed in past the detail that fits.
    pub closer: Option<Detail>,
    pub overflows: bool,
    /// One message in this many is drawn.
    pub sample: u64,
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

    /// Takes note of what the cards were just drawn with. True while the picture has a new shape.
    pub fn show(&self, layout: &Rc<Layout>, fitted: Detail, framing: Framing, selected: Option<MessageId>) -> bool {
        let state = &mut *self.0.borrow_mut();
        (state.drawn, state.has_landed, state.selected) = ((now_ms(), framing), false, selected);
        state.camera.fitted_detail = fitted;
        if !Rc::ptr_eq(&state.layout, layout) {
            let shape = |layout: &Layout| (layout.detail, layout.arrangement, layout.bounds.height == 0.0);
            if shape(&state.layout) != shape(layout) {
                state.reshaped_ms = now_ms();
                state.camera.jump();
            }
            state.layout = layout.clone();
            state.camera.show(layout.bounds);
            state.traffic.lanes.values_mut().for_each(|lane| drop(lane.shape.take()));
            state.move_world(now_ms());
            self.wake(state);
        }
        now_ms() - state.reshaped_ms < RESHAPING_MS
    }

    /// The messages that are on their way, as they were last painted.
    pub fn dots(&self) -> Vec<(Point, MessageToken)> {
        let state = self.0.borrow();
        state.traffic.places(state.last_frame_ms).map(|(at, dot)| (at, dot.token)).collect()
    }

    /// Pans as little as will bring this part of the stage into view.
    pub fn reveal(&self, Rect { x, y, width, height }: Rect) {
        self.steer(|camera| {
            let View { offset, scale } = camera.goal();
            camera.reveal(Rect {
                x: x * scale + offset.x,
                y: y * scale + offset.y,
                width: width * scale,
                height: height * scale,
            });
        });
    }

    /// The message whose dot is at this point of the screen.
    pub fn message_at(&self, at: Point) -> Option<Selection> {
        let state = self.0.borrow();
        let View { offset, scale } = state.screen.as_ref()?.view?;
        let at = point((at.x - offset.x) / scale, (at.y - offset.y) / scale);
        let dot = state.traffic.dot_near(at, DOT_REACH.max(4.0 / scale), state.last_frame_ms)?;
        Some(Selection::Message(dot.message.clone(), dot.member))
    }

    pub fn resize(&self, size: Point, least_scale: f64) {
        self.steer(|camera| {
            (camera.size, camera.least_scale) = (size, least_scale);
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
        self.0.borrow_mut().traffic.seen.clear();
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
            let is_stale = state.framing() != state.drawn.1 || (state.has_landed && now_ms - state.drawn.0 > REDRAW_MS);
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
            room: self.camera.room(),
            closer: self.camera.closer(),
            overflows: self.camera.overflows(),
            sample: self.traffic.sample(),
            is_fitted: self.camera.is_fitted(),
            near: near.grown(NEAR_STEP),
        }
    }

    /// True when the next frame would look the same.
    fn draw(&mut self, now_ms: f64) -> bool {
        self.check_theme(now_ms);
        // Only a pile shows which of its messages are still on their way, and of a sample most never are.
        let has_piles = self.layout.detail != Detail::Overview && self.traffic.sample() == 1;
        self.has_landed |= self.traffic.advance(now_ms, self.span) && has_piles;
        self.span.0 = self.span.1;
        let view = self.move_world(now_ms);
        let Some(screen) = &mut self.screen else { return true };
        let frame = CanvasFrame { layout: &self.layout, view, size: self.camera.size, now_ms, selected: self.selected };
        screen.painter.paint(&self.traffic, &frame);
        self.traffic.is_idle() && view == self.camera.goal()
    }

    fn move_world(&mut self, now_ms: f64) -> View {
        if self.traffic.is_still {
            self.camera.jump();
        }
        let view = self.camera.glide((now_ms - std::mem::replace(&mut self.last_frame_ms, now_ms)).min(50.0));
        if let Some(screen) = &mut self.screen
            && screen.view.replace(view) != Some(view)
        {
            let View { offset, scale } = view;
            screen
                .world
                .set_attribute("style", &format!("transform:translate({}px,{}px)scale({scale})", offset.x, offset.y))
                .ok();
        }
        view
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
