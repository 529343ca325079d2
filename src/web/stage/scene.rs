//! What is drawn. When hundreds of cards change at once they follow over a few frames, so that no frame is late.

use std::rc::Rc;

use yew::prelude::*;

use super::cards::{
    Action, Client, ClientCard, Cluster, Fold, Link, Member, MemberCard, Server, Service, Source, Stray, px,
};
use super::layout::{Layout, Rect};
use super::lens::Lens;
use super::picture::Picture;
use super::survey::Survey;
use super::wires::{Wires, Wiring};
use crate::domain::Id;
use crate::web::selection::Selection;

const CARDS_A_FRAME: usize = 32;
const DETAILED_CARDS_A_FRAME: usize = 16;
/// With more cards than this, those that are out of sight are drawn without detail.
const CROWD: usize = 100;

#[derive(Default)]
pub(super) struct Scene {
    pub picture: Picture,
    pub layout: Rc<Layout>,
    survey: Survey,
    wiring: Rc<Wiring>,
    /// What the person had asked for when the picture was read. A change to it is drawn at once.
    asked: (Selection, Lens, bool),
    /// The picture's, or those of the one before.
    members: Vec<Rc<MemberCard>>,
    clients: Vec<Rc<ClientCard>>,
    is_behind: bool,
}

impl Scene {
    /// Reads the simulation, unless the last reading is still being drawn. True if it wants another turn.
    pub fn refresh(&mut self, source: &Source, lens: &Lens, detailed: bool, is_playing: bool) -> bool {
        let asked = (source.selection.clone(), lens.clone(), detailed);
        let mut at_once = std::mem::replace(&mut self.asked, asked) != self.asked;
        if !self.survey.is_of(source.simulation) {
            (self.survey, at_once) = (Survey::of(source.simulation), true);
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
        let mut budget = if detailed { DETAILED_CARDS_A_FRAME } else { CARDS_A_FRAME };
        self.is_behind = !(catch_up(&mut self.members, &self.picture.members, &mut budget)
            && catch_up(&mut self.clients, &self.picture.clients, &mut budget));
        // While the run plays, its next reading comes by itself.
        self.is_behind || !(reads || is_playing)
    }

    /// In layers rather than nested, so that a card keeps its element when it moves to another host.
    /// `near` is the part that needs its detail, if not all does.
    pub fn view(&self, near: Option<Rect>, act: &Callback<Action>) -> Html {
        let (Self { picture, layout, .. }, detailed) = (self, self.asked.2);
        let is_crowd = self.members.len() + self.clients.len() > CROWD;
        let has_detail = |rect: Rect| detailed && (!is_crowd || near.is_none_or(|near| near.overlaps(rect)));
        macro_rules! layer {
            ($component:ident, $cards:expr, |$card:ident| $key:expr, $rect:expr) => {
                html! {
                    <g>
                        for $card in &$cards {
                            <$component key={$key} card={$card.clone()} rect={$rect} detailed={has_detail($rect)} {act} />
                        }
                    </g>
                }
            };
        }
        html! {
            <>
                { layer!(Cluster, picture.clusters, |card| card.id.index(), layout.clusters[&card.id]) }
                { layer!(Server, picture.servers, |card| card.id.index(), layout.servers[&card.id].rect) }
                { layer!(Service, picture.services, |card| card.id.index(), layout.services[&card.id]) }
                <Wires wiring={self.wiring.clone()} layout={layout.clone()} />
                { layer!(Member, self.members, |card| card.id.index(), layout.members[&card.id].rect) }
                { layer!(Fold, picture.folds, |card| card.service.index(), layout.members[&card.stand_in].rect) }
                { layer!(Link, picture.links, |card| card.id.index(), layout.links[&card.id]) }
                { layer!(Client, self.clients, |card| u64::from(card.key.app.0) << 8 | card.key.kind as u64, layout.clients[&card.key].rect) }
                for ((heading, cards), rects) in picture.strays.iter().zip(&layout.strays) {
                    <g>
                        <text class="face-strong soft" x={px(rects[0].x)} y={px(rects[0].y - 9.0)}>{ heading }</text>
                        for (card, rect) in cards.iter().zip(rects) { <Stray card={card.clone()} rect={*rect} {detailed} {act} /> }
                    </g>
                }
            </>
        }
    }
}

/// True if the budget was enough.
fn catch_up<T: PartialEq>(drawn: &mut [Rc<T>], latest: &[Rc<T>], budget: &mut usize) -> bool {
    for (drawn, latest) in drawn.iter_mut().zip(latest).filter(|(drawn, latest)| !Rc::ptr_eq(drawn, latest)) {
        let Some(left) = budget.checked_sub(usize::from(drawn != latest)) else { return false };
        (*drawn, *budget) = (latest.clone(), left);
    }
    true
}
