//! A few cards in an `<svg>` of their own, since a browser paints a whole one again when anything in it changes.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use yew::prelude::*;

/// The frames between two readings of a playing run, over which the sheets take their turns.
const FRAMES: usize = 6;
/// A frame has time for this many cards, so a small stage does not take all of those.
const CARDS_A_FRAME: usize = 4;

/// Hands out the delays for one reading.
pub(super) struct Turns {
    /// None if every sheet is to follow at once.
    all_cards: Option<usize>,
    cards: usize,
}

impl Turns {
    pub fn new(all_cards: usize, may_lag: bool) -> Self {
        Self { all_cards: may_lag.then_some(all_cards.max(FRAMES * CARDS_A_FRAME)), cards: 0 }
    }

    pub fn delay(&mut self, cards: usize) -> usize {
        let before = self.cards;
        self.cards += cards;
        self.all_cards.map_or(0, |all| 1 + before * FRAMES / all)
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct SheetProps {
    /// For how many frames it keeps what it has, before it shows the newest children.
    pub delay: usize,
    pub children: Html,
}

#[derive(Default)]
struct SheetState {
    shown: Option<Html>,
    turn: Option<AnimationFrame>,
    has_turn: bool,
}

#[component]
pub(super) fn Sheet(SheetProps { delay, children }: &SheetProps) -> Html {
    let (shared, render) = (use_mut_ref(SheetState::default), use_force_update());
    let state = &mut *shared.borrow_mut();
    if *delay == 0 || state.has_turn || state.shown.is_none() {
        *state = SheetState { shown: Some(children.clone()), ..SheetState::default() };
    } else if state.turn.is_none() {
        state.turn = Some(wait(*delay, shared.clone(), render));
    }
    html! { <svg role="none">{ state.shown.clone().unwrap_or_default() }</svg> }
}

/// Frames and not a timer, since timers bunch up after a late frame.
fn wait(frames: usize, shared: Rc<RefCell<SheetState>>, render: UseForceUpdateHandle) -> AnimationFrame {
    request_animation_frame(move |_| {
        if frames > 1 {
            shared.borrow_mut().turn = Some(wait(frames - 1, shared.clone(), render));
        } else {
            shared.borrow_mut().has_turn = true;
            render.force_update();
        }
    })
}
