//! What is drawn: the picture in the most detail that the room has place for, at a size that can be read.

use std::collections::BTreeMap;
use std::rc::Rc;

use yew::prelude::*;

use super::cards::{
    CardSource, Client, Cluster, Fold, Link, Member, Server, Service, StageAction, Stray, partition_view, px,
    vacancy_view,
};
use super::detail::Detail;
use super::layout::{Arrangement, Layout, Point, Rect, point};
use super::lens::{Lens, members_of};
use super::picture::Picture;
use super::sheet::Sheet;
use super::text::Face;
use super::wires::{Wires, Wiring};
use jms_sandbox_core::domain::{Id, Kind, ResourceKey, Topology};
use jms_sandbox_core::sim::ModelVersion;

const CLIENTS_A_SHEET: u32 = 4;
/// With more members and clients than this, those that are out of sight are left out.
const FEW_CARDS: usize = 24;
/// Cards grow as a run goes on, by a line for a failure or a restart. With this to spare, the detail stays.
const HEADROOM: f64 = 14.0;

/// What the detail and the arrangement are chosen for.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Setting {
    pub room: Point,
    /// In place of the detail that fits.
    pub detail: Option<Detail>,
    pub lens: Lens,
    pub version: ModelVersion,
}

#[derive(Default)]
pub(super) struct Scene {
    pub picture: Picture,
    pub layout: Rc<Layout>,
    /// The most detail that fits the room.
    pub fitted: Detail,
    wiring: Rc<Wiring>,
    setting: Option<Setting>,
}

impl Scene {
    pub fn refresh(&mut self, source: &CardSource, setting: Setting) {
        let read = |detail| Picture::read(source, &setting.lens, &self.picture, detail);
        let is_settled = self.setting.as_ref() == Some(&setting);
        let mut picture = read(if is_settled { self.layout.detail } else { setting.detail.unwrap_or_default() });
        if !is_settled || picture.outline != self.picture.outline {
            let kept = is_settled.then(|| Layout::of(&picture.outline, self.layout.arrangement));
            let is_tight = |layout: &Layout| layout.bounds.scale_in(setting.room) < 1.0;
            let layout = match kept {
                Some(kept) if setting.detail.is_some() || !is_tight(&kept) || is_tight(&self.layout) => kept,
                _ => loop {
                    let (detail, room) = (picture.outline.detail, point(setting.room.x, setting.room.y - HEADROOM));
                    let less =
                        detail.less().filter(|&less| setting.detail.is_none() && less >= setting.lens.least_detail());
                    let scrolls = setting.detail.is_none() && detail != Detail::Full;
                    let layout = Layout::of(&picture.outline, Arrangement::for_room(&picture.outline, room, scrolls));
                    match less {
                        Some(less)
                            if layout.bounds.scale_in(if less == Detail::Overview { setting.room } else { room })
                                < 1.0 =>
                        {
                            picture = read(less)
                        }
                        _ => break layout,
                    }
                },
            };
            self.fitted = if setting.detail.is_some() { self.fitted } else { layout.detail };
            self.layout = Rc::new(layout);
        }
        self.wiring = Rc::new(Wiring::read(source, &picture, &self.layout));
        (self.picture, self.setting) = (picture, Some(setting));
    }

    /// The box of a resource, or of the first that comes of it.
    pub fn place_of(&self, key: &ResourceKey, topology: &Topology) -> Option<Rect> {
        let Self { picture, layout, .. } = self;
        let member =
            || layout.members.get(&layout.stand_in(*members_of(key, topology).first()?)).map(|place| place.rect);
        let server =
            || Some(layout.servers.get(&topology.servers.find(&key.name)?)?.rect).filter(|_| key.kind == Kind::Server);
        let client = picture.clients.iter().find(|card| card.key.kind == key.kind && card.name.text == key.name);
        client.map(|card| layout.clients[&card.key].rect).or_else(member).or_else(server)
    }

    /// In layers rather than nested, so that a card keeps its element when it moves to another host.
    /// `near` is the part that is in view or close to it. If the cards `may_lag`, they follow a few at a time.
    pub fn view(&self, near: Option<Rect>, may_lag: bool, topology: &Topology, act: &Callback<StageAction>) -> Html {
        let (Self { picture, layout, .. }, detail) = (self, self.layout.detail);
        let near = near.filter(|_| picture.members.len() + picture.clients.len() > FEW_CARDS);
        let is_near = |rect: Rect| near.is_none_or(|near| near.overlaps(rect));
        let members: Vec<_> =
            picture.members.iter().filter(|card| is_near(layout.members[&card.id].rect)).cloned().collect();
        let mut client_sheets = BTreeMap::<_, Vec<_>>::new();
        for card in picture.clients.iter().filter(|card| is_near(layout.clients[&card.key].rect)) {
            client_sheets.entry(card.key.app.0 / CLIENTS_A_SHEET).or_default().push(card.clone());
        }
        macro_rules! layer {
            ($component:ident, $cards:expr, |$card:ident| $key:expr, $rect:expr) => {
                html! {
                    <g>for $card in $cards.iter() { <$component key={$key} card={$card.clone()} rect={$rect} {detail} {act} /> }</g>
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
                    <g>for card in &picture.clusters { { partition_view(&layout.partition_line(layout.clusters[&card.id], &card.sides)) } }</g>
                </svg>
                for cards in members.chunk_by(|one, next| one.service == next.service) {
                    <Sheet key={cards[0].service.index()} {may_lag}>
                        { layer!(Member, cards, |card| card.id.index(), layout.members[&card.id].rect) }
                    </Sheet>
                }
                <Sheet {may_lag}>
                    { layer!(Fold, picture.folds, |card| card.stand_in.index(), layout.members[&card.stand_in].rect) }
                    { layer!(Link, picture.links, |card| card.id.index(), layout.links[&card.id]) }
                </Sheet>
                for (sheet, cards) in client_sheets {
                    <Sheet key={sheet} {may_lag}>
                        { layer!(Client, cards, |card| u64::from(card.key.app.0) << 8 | card.key.kind as u64, layout.clients[&card.key].rect) }
                    </Sheet>
                }
                <svg role="none">
                    for ((heading, cards), rects) in picture.strays.iter().zip(&layout.strays) {
                        <g>
                            <text class="face-strong soft" x={px(rects[0].x)} y={px(rects[0].y - 9.0)}>
                                { Face::Strong.fit(heading, layout.bounds.right() - rects[0].x) }
                            </text>
                            for (card, rect) in cards.iter().zip(rects) { <Stray card={card.clone()} rect={*rect} {detail} {act} /> }
                        </g>
                    }
                    <g>for &(vacancy, rect) in &layout.vacancies { { vacancy_view(vacancy, rect, topology, act) } }</g>
                </svg>
            </>
        }
    }
}
