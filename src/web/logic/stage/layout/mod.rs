//! Where everything stands. It knows sizes and order only, so it is worked out again only when those change.
//!
//! Servers stand in a grid that suits the room. A lane on either side of each column and a channel above each row are
//! kept free, and every route stays in them.

mod arrangement;
mod clients;
mod geometry;
mod partition;
mod routes;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use arrangement::Arrangement;
pub use geometry::{Point, Rect, Route, Track, point};
pub use routes::Leg;

use super::detail::{Detail, Sizes};
use jms_sandbox_core::domain::{JmsServerId, Kind, LinkId, MemberId, ScopeId, ServerId};
use jms_sandbox_core::engine::{AppId, BacklogKey};

pub const SERVER_HEADER: f64 = 26.0;
pub const SERVICE_HEADER: f64 = 21.0;
pub const CLUSTER_HEADER: f64 = 26.0;
/// A subscription, a pool, or a pair of chips.
pub const ROW: f64 = 18.0;
/// A line of notes at the foot of a server.
pub const NOTE_ROW: f64 = 20.0;
/// The middle of a member's first row, and of a consumer's, from the top of the card.
pub const MEMBER_PORT: f64 = 31.0;
pub const CONSUMER_PORT: f64 = 46.0;

const LINK_HEIGHT: f64 = 36.0;
const VACANCY_HEIGHT: f64 = 24.0;

/// One application can be on both sides of the stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientKey {
    pub app: AppId,
    pub kind: Kind,
}

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    pub detail: Detail,
    /// Whether to keep places at which things can be added.
    pub has_vacancies: bool,
    /// Whether any name is too long for the usual box.
    pub has_long_names: bool,
    /// Clients that share one card, which stands in the place of the first.
    pub groups: Vec<Vec<ClientKey>>,
    pub blocks: Vec<BlockOutline>,
    pub clients: Vec<ClientOutline>,
    /// Members that share one box, which stands in the place of the first.
    pub folds: Vec<Vec<MemberId>>,
    /// How many lines of notes each server has at its foot.
    pub notes: BTreeMap<ServerId, usize>,
    /// The sizes of the groups of resources that do not run.
    pub strays: Vec<usize>,
}

/// A cluster, or a run of standalone servers, and the links that leave it.
#[derive(Debug, Default, PartialEq)]
pub struct BlockOutline {
    pub cluster: Option<ScopeId>,
    pub servers: Vec<(ServerId, Vec<ServiceOutline>)>,
    pub links: Vec<LinkId>,
}

/// A JMS server or SAF agent.
#[derive(Debug, PartialEq)]
pub struct ServiceOutline {
    pub id: JmsServerId,
    pub members: Vec<MemberOutline>,
    pub has_header: bool,
    pub has_footnote: bool,
}

#[derive(Debug, PartialEq)]
pub struct MemberOutline {
    pub id: MemberId,
    pub height: f64,
    pub backlogs: Vec<Rc<BacklogKey>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClientOutline {
    pub key: ClientKey,
    pub height: f64,
    /// What its lines lead to: a producer's server, or else members.
    pub server: Option<ServerId>,
    pub members: Vec<MemberId>,
    pub pools: Vec<(ServerId, MemberId)>,
    /// The members that it reaches over a link.
    pub links: Vec<(MemberId, LinkId)>,
}

/// What can be added at a free place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vacancy {
    /// In a cluster, or by itself.
    Server(Option<ScopeId>),
    JmsServer(ServerId),
    Queue(JmsServerId),
    Topic(JmsServerId),
    Client(Kind),
}

/// A box in a grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridCell {
    pub rect: Rect,
    /// From the left for servers, and from the middle of the stage outwards for clients.
    column: usize,
    /// The free level above its row, or below that of a producer which stands above the servers.
    channel: f64,
}

#[derive(Debug)]
pub struct MemberPlace {
    pub rect: Rect,
    server: ServerId,
    backlogs: Vec<Rc<BacklogKey>>,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub detail: Detail,
    pub arrangement: Arrangement,
    pub bounds: Rect,
    pub clusters: BTreeMap<ScopeId, Rect>,
    pub servers: BTreeMap<ServerId, GridCell>,
    pub services: BTreeMap<JmsServerId, Rect>,
    pub members: BTreeMap<MemberId, MemberPlace>,
    pub links: BTreeMap<LinkId, Rect>,
    pub clients: BTreeMap<ClientKey, GridCell>,
    pub strays: Vec<Vec<Rect>>,
    pub vacancies: Vec<(Vacancy, Rect)>,
    pools: BTreeMap<ClientKey, Vec<(ServerId, MemberId)>>,
    crossings: BTreeMap<(ClientKey, MemberId), LinkId>,
    stand_ins: BTreeMap<MemberId, MemberId>,
    client_stand_ins: BTreeMap<ClientKey, ClientKey>,
    /// Everything between the producers and the consumers.
    middle: Rect,
    /// Where the first column of servers begins.
    left: f64,
}

impl Layout {
    pub fn of(outline: &Outline, arrangement: Arrangement) -> Self {
        let mut layout = Self::placed(outline, arrangement);
        layout.stand_ins = outline.folds.iter().flat_map(|fold| fold.iter().map(|&member| (member, fold[0]))).collect();
        layout.client_stand_ins =
            outline.groups.iter().flat_map(|group| group.iter().map(|&key| (key, group[0]))).collect();
        layout.place_clients(outline);
        let crossings = outline.clients.iter().flat_map(|it| it.links.iter().map(|&(to, link)| ((it.key, to), link)));
        layout.crossings = crossings.collect();
        layout
    }

    /// The link between a client and a member, if there is one on the stage.
    pub fn crossing(&self, client: ClientKey, member: MemberId) -> Option<LinkId> {
        self.crossings.get(&(self.card_of(client), member)).copied().filter(|link| self.links.contains_key(link))
    }

    /// Takes a fraction of the time, for trying many arrangements.
    fn bounds_of(outline: &Outline, arrangement: Arrangement) -> Rect {
        let mut layout = Self::placed(outline, arrangement);
        layout.place_clients(outline);
        layout.bounds
    }

    /// The member under whose id this one has a place.
    pub fn stand_in(&self, member: MemberId) -> MemberId {
        self.stand_ins.get(&member).copied().unwrap_or(member)
    }

    /// The same for a client.
    pub fn card_of(&self, client: ClientKey) -> ClientKey {
        self.client_stand_ins.get(&client).copied().unwrap_or(client)
    }

    /// Whether this meets a client or a server.
    pub fn has_words_in(&self, rect: Rect) -> bool {
        self.clients.values().chain(self.servers.values()).any(|cell| cell.rect.overlaps(rect))
    }

    pub fn sizes(&self) -> Sizes {
        self.detail.sizes().widened(self.arrangement.extra_width)
    }

    fn column_x(&self, column: usize) -> f64 {
        self.left + column as f64 * (self.sizes().server_width() + self.sizes().column_gap)
    }

    /// All but the clients.
    fn placed(outline: &Outline, arrangement: Arrangement) -> Self {
        let mut layout = Self { detail: outline.detail, arrangement, ..Self::default() };
        let (sizes, columns) = (layout.sizes(), arrangement.server_columns);
        let own = layout.column_x(columns - 1) + sizes.left_lanes + sizes.server_width() + sizes.right_lanes;
        layout.middle.width = own.max(layout.width_for_clients());
        layout.left = sizes.left_lanes + ((layout.middle.width - own) / 2.0).round();
        let mut y = 0.0;
        for block in &outline.blocks {
            y = layout.place_block(block, y, outline) + 10.0;
        }
        if outline.has_vacancies && outline.blocks.iter().all(|block| block.cluster.is_none()) {
            y = layout.keep_free(Vacancy::Server(None), point(layout.left, y), sizes.server_width()) + 10.0;
        }
        for &count in &outline.strays {
            let (top, pitch) = (y + CLUSTER_HEADER, sizes.stray_height + 8.0);
            let place = |index: usize| Rect {
                x: layout.column_x(index % columns),
                y: top + (index / columns) as f64 * pitch,
                width: sizes.server_width(),
                height: sizes.stray_height,
            };
            layout.strays.push((0..count).map(place).collect());
            y = top + count.div_ceil(columns) as f64 * pitch;
        }
        layout.middle.height = (y - 8.0).max(0.0);
        layout
    }

    /// Returns its bottom.
    fn keep_free(&mut self, vacancy: Vacancy, Point { x, y }: Point, width: f64) -> f64 {
        self.vacancies.push((vacancy, Rect { x, y, width, height: VACANCY_HEIGHT }));
        y + VACANCY_HEIGHT
    }

    /// Returns its bottom.
    fn place_block(&mut self, block: &BlockOutline, top: f64, Outline { has_vacancies, notes, .. }: &Outline) -> f64 {
        let (sizes, columns) = (self.sizes(), self.arrangement.server_columns);
        let gap = if columns == 1 { sizes.padding + 2.0 } else { 4.0 * sizes.padding };
        let header = if block.cluster.is_some() { CLUSTER_HEADER } else { 0.0 };
        let mut y = top + header + if columns == 1 { 0.0 } else { gap - 4.0 };
        for row in block.servers.chunks(columns) {
            let mut bottom = y;
            for (column, (id, services)) in row.iter().enumerate() {
                let mut rect = self.place_server(*id, services, point(self.column_x(column), y), *has_vacancies);
                rect.height += notes.get(id).map_or(0.0, |&lines| lines as f64 * NOTE_ROW + 2.0);
                self.servers.insert(*id, GridCell { rect, column, channel: y - gap / 2.0 });
                bottom = bottom.max(rect.bottom());
            }
            y = bottom + gap;
        }
        y -= gap;
        if let Some(id) = block.cluster {
            if *has_vacancies {
                y = self.keep_free(Vacancy::Server(Some(id)), point(self.left, y + 8.0), sizes.server_width());
            }
            y = y.max(top + header) + 8.0;
            self.clusters.insert(id, Rect { y: top, height: y - top, ..self.middle });
        }
        let inset = if self.detail == Detail::Full { 30.0 } else { 0.0 };
        for &id in &block.links {
            let width = sizes.server_width() - 2.0 * inset;
            self.links.insert(id, Rect { x: self.left + inset, y: y + 10.0, width, height: LINK_HEIGHT });
            y += 10.0 + LINK_HEIGHT;
        }
        y
    }

    fn place_server(
        &mut self,
        server: ServerId,
        services: &[ServiceOutline],
        corner: Point,
        has_vacancies: bool,
    ) -> Rect {
        let Sizes { member_width, padding, .. } = self.sizes();
        let (x, service_width) = (corner.x + 2.0 * padding, member_width + 2.0 * padding);
        let mut y = corner.y + SERVER_HEADER;
        for service in services {
            let top = y;
            y += if service.has_header { SERVICE_HEADER } else { 0.0 };
            for member in &service.members {
                let rect = Rect { x, y, width: member_width, height: member.height };
                self.members.insert(member.id, MemberPlace { rect, server, backlogs: member.backlogs.clone() });
                y += member.height + padding - 1.0;
            }
            if has_vacancies {
                let half = ((member_width - padding) / 2.0).floor();
                self.keep_free(Vacancy::Queue(service.id), point(x, y), half);
                y = self.keep_free(Vacancy::Topic(service.id), point(x + member_width - half, y), half) + padding;
            }
            y += if service.has_footnote { ROW } else { 1.0 };
            self.services.insert(service.id, Rect { x: x - padding, y: top, width: service_width, height: y - top });
            y += padding;
        }
        if services.is_empty() {
            y = if has_vacancies {
                self.keep_free(Vacancy::JmsServer(server), point(x, y), member_width)
            } else {
                y + ROW
            } + padding;
        }
        Rect { x: corner.x, y: corner.y, width: self.sizes().server_width(), height: y - corner.y }
    }
}
