//! A few cards in an `<svg>` of their own, since a browser paints a whole one again when anything in it changes.
//!
//! While a run plays, the sheets that have changed follow it one to a frame.

use std::cell::RefCell;
use std::collections::VecDeque;

use gloo::render::{AnimationFrame, request_animation_frame};
use yew::prelude::*;

/// Of all stages on the page, as they share its frames.
#[derive(Default)]
struct Turns {
    waiting: VecDeque<Box<dyn FnOnce()>>,
    next_frame: Option<AnimationFrame>,
    /// The run has just been read, which is work enough for a frame.
    is_busy: bool,
    /// Never twice in a row, or nothing would follow where frames are so slow that each has a reading.
    has_rested: bool,
}

thread_local! {
    static TURNS: RefCell<Turns> = RefCell::default();
}

impl Turns {
    fn wake(&mut self) {
        if self.next_frame.is_none() && !self.waiting.is_empty() {
            self.next_frame =
                Some(request_animation_frame(|_| TURNS.with_borrow_mut(Self::next).map_or((), |turn| turn())));
        }
    }

    fn next(&mut self) -> Option<Box<dyn FnOnce()>> {
        self.has_rested = std::mem::take(&mut self.is_busy) && !self.has_rested;
        let turn = if self.has_rested { None } else { self.waiting.pop_front() };
        self.next_frame = None;
        self.wake();
        turn
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct SheetProps {
    /// Whether it may keep what it has until its turn.
    pub may_lag: bool,
    pub children: Html,
}

#[derive(Default)]
struct SheetState {
    shown: Option<Html>,
    is_waiting: bool,
    has_turn: bool,
}

#[component]
pub(super) fn Sheet(SheetProps { may_lag, children }: &SheetProps) -> Html {
    let (shared, render) = (use_mut_ref(SheetState::default), use_force_update());
    let state = &mut *shared.borrow_mut();
    if std::mem::take(&mut state.has_turn) || !may_lag || state.shown.is_none() {
        state.shown = Some(children.clone());
    } else {
        let shared = shared.clone();
        let turn = move || {
            shared.replace_with(|state| SheetState { shown: state.shown.take(), is_waiting: false, has_turn: true });
            render.force_update();
        };
        TURNS.with_borrow_mut(|turns| {
            if !std::mem::replace(&mut state.is_waiting, true) {
                turns.waiting.push_back(Box::new(turn));
            }
            turns.is_busy = true;
            turns.wake();
        });
    }
    html! { <svg role="none">{ state.shown.clone().unwrap_or_default() }</svg> }
}
