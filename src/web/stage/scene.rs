//! What is drawn. When hundreds of cards change at once they follow over a few frames, so that no frame is late.
//!
//! A browser paints a whole `<svg>` again when anything in it changes, so the cards lie on many small ones: sheets.

use std::collections::BTreeMap;
use std::rc::Rc;

use yew::prelude::*;

use super::cards::{
    CardSource, Client, ClientCard, Cluster, Fold, Link, Member, MemberCard, Server, Service, StageAction, Stray, px,
};
use super::layout::{Layout, Rect};
use super::lens::Lens;
use super::picture::Picture;
use super::survey::StageSurvey;
use super::wires::{Wires, Wiring};
use crate::selection::Selection;
use jms_sandbox_core::domain::Id;

/// The work of drawing cards in one frame, where one without detail counts 1.
const BUDGET: usize = 48;
const CROWD_BUDGET: usize = 16;
const DETAIL_COST: usize = 3;
const CLIENTS_A_SHEET: u32 = 8;
/// With more cards than this, those that are out of sight are drawn without detail.
const CROWD: usize = 100;

#[derive(Default)]
pub(super) struct Scene {
    pub picture: Picture,
    pub layout: Rc<Layout>,
    survey: StageSurvey,
    wiring: Rc<Wiring>,
    /// What the person had asked for when the picture was read. A change to it is drawn at once.
    asked: (Selection, Lens, bool),
    /// The part that needs its detail, if not all does.
    near: Option<Rect>,
    /// The picture's, or those of the one before.
    members: Vec<Rc<MemberCard>>,
    clients: Vec<Rc<ClientCard>>,
    is_behind: bool,
}

impl Scene {
    /// Reads the simulation, unless the last reading is still being drawn. True if it wants another turn.
    pub fn refresh(
        &mut self,
        source: &CardSource,
        lens: &Lens,
        detail: (bool, Option<Rect>),
        is_playing: bool,
    ) -> bool {
        let detailed;
        (detailed, self.near) = detail;
        let asked = (source.selection.clone(), lens.clone(), detailed);
        let mut at_once = std::mem::replace(&mut self.asked, asked) != self.asked;
        if !self.survey.is_of(source.simulation) {
            (self.survey, at_once) = (StageSurvey::of(source.simulation), true);
        }
        let reads = at_once || !self.is_behind;
        if reads {
            let picture = Picture::read(source, &self.survey, lens, &self.picture, detailed);
            if picture.outline != self.picture.outline {
                (self.layout, at_once) = (Rc::new(Layout::of(&picture.outline)), true);
            }
            self.wiring = Rc::new(Wiring::read(source, &picture));
            self.picture = picture;
        }
        if at_once {
            (self.members, self.clients) = (self.picture.members.clone(), self.picture.clients.clone());
        }
        let mut budget = match self.is_crowd() {
            // Reading a crowd is work enough for one frame.
            true if reads => 0,
            true => CROWD_BUDGET,
            false => BUDGET,
        };
        let (has_detail, Self { layout, picture, members, clients, .. }) = (self.has_detail(), &mut *self);
        let cost = |rect| if has_detail(rect) { DETAIL_COST } else { 1 };
        self.is_behind =
            !(catch_up(members, &picture.members, &mut budget, |card| cost(layout.members[&card.id].rect))
                && catch_up(clients, &picture.clients, &mut budget, |card| cost(layout.clients[&card.key].rect)));
        // While the run plays, its next reading comes by itself.
        self.is_behind || !(reads || is_playing)
    }

    fn is_crowd(&self) -> bool {
        self.members.len() + self.clients.len() > CROWD
    }

    fn has_detail(&self) -> impl Fn(Rect) -> bool + use<> {
        let (detailed, near) = (self.asked.2, self.near.filter(|_| self.is_crowd()));
        move |rect| detailed && near.is_none_or(|near| near.overlaps(rect))
    }

    /// In layers rather than nested, so that a card keeps its element when it moves to another host.
    pub fn view(&self, act: &Callback<StageAction>) -> Html {
        let (Self { picture, layout, .. }, detailed) = (self, self.asked.2);
        let has_detail = self.has_detail();
        let mut client_sheets = BTreeMap::<_, Vec<_>>::new();
        for card in &self.clients {
            client_sheets.entry(card.key.app.0 / CLIENTS_A_SHEET).or_default().push(card.clone());
        }
        macro_rules! layer {
            ($component:ident, $cards:expr, |$card:ident| $key:expr, $rect:expr) => {
                html! {
                    <g>
                        for $card in $cards.iter() {
                            <$component key={$key} card={$card.clone()} rect={$rect} detailed={has_detail($rect)} {act} />
                        }
                    </g>
                }
            };
        }
        html! {
            <>
                <svg role="none">
                    { layer!(Cluster, picture.clusters, |card| card.id.index(), layout.clusters[&card.id]) }
                    { layer!(Server, picture.servers, |card| card.id.index(), layout.servers[&card.id].rect) }
                    { layer!(Service, picture.services, |card| card.id.index(), layout.services[&card.id]) }
                    <Wires wiring={self.wiring.clone()} layout={layout.clone()} />
                </svg>
                for cards in self.members.chunk_by(|one, next| one.service == next.service) {
                    <svg role="none" key={cards[0].service.index()}>
                        { layer!(Member, cards, |card| card.id.index(), layout.members[&card.id].rect) }
                    </svg>
                }
                <svg role="none">
                    { layer!(Fold, picture.folds, |card| card.service.index(), layout.members[&card.stand_in].rect) }
                    { layer!(Link, picture.links, |card| card.id.index(), layout.links[&card.id]) }
                </svg>
                for (sheet, cards) in client_sheets {
                    <svg role="none" key={sheet}>
                        { layer!(Client, cards, |card| u64::from(card.key.app.0) << 8 | card.key.kind as u64, layout.clients[&card.key].rect) }
                    </svg>
                }
                <svg role="none">
                    for ((heading, cards), rects) in picture.strays.iter().zip(&layout.strays) {
                        <g>
                            <text class="face-strong soft" x={px(rects[0].x)} y={px(rects[0].y - 9.0)}>{ heading }</text>
                            for (card, rect) in cards.iter().zip(rects) { <Stray card={card.clone()} rect={*rect} {detailed} {act} /> }
                        </g>
                    }
                </svg>
            </>
        }
    }
}

/// True if the budget was enough.
fn catch_up<T: PartialEq>(
    drawn: &mut [Rc<T>],
    latest: &[Rc<T>],
    budget: &mut usize,
    cost: impl Fn(&T) -> usize,
) -> bool {
    for (drawn, latest) in drawn.iter_mut().zip(latest).filter(|(drawn, latest)| !Rc::ptr_eq(drawn, latest)) {
        let Some(left) = budget.checked_sub(if drawn == latest { 0 } else { cost(latest) }) else { return false };
        (*drawn, *budget) = (latest.clone(), left);
    }
    true
}
