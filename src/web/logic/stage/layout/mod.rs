//! Where everything stands. It knows sizes and order only, so it is worked out again only when those change.
//!
//! Servers stand in one column, or in a grid when a column would be too tall to read. A lane on either side of each
//! column and a channel above each row are kept free, and every route stays in them.

mod clients;
mod geometry;
mod routes;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use geometry::{Point, Rect, Route, Track, point};
pub use routes::Leg;

use jms_sandbox_core::domain::{JmsServerId, Kind, LinkId, MemberId, ScopeId, ServerId};
use jms_sandbox_core::engine::{AppId, BacklogKey};

pub const MEMBER_WIDTH: f64 = 284.0;
pub const CLIENT_WIDTH: f64 = 160.0;
pub const SERVER_HEADER: f64 = 26.0;
pub const SERVICE_HEADER: f64 = 21.0;
pub const CLUSTER_HEADER: f64 = 26.0;
/// A subscription, a pool, or a pair of chips.
pub const ROW: f64 = 18.0;
/// The middle of a member's first row, and of a consumer's, from the top of the card.
pub const MEMBER_PORT: f64 = 31.0;
pub const CONSUMER_PORT: f64 = 46.0;
/// How far the tab for connections stands out of its server.
pub const GATE_WIDTH: f64 = 36.0;
/// The margin between a cluster's left edge and its servers.
pub const LEFT_LANES: f64 = 44.0;

const RIGHT_LANES: f64 = 20.0;
const PADDING: f64 = 6.0;
const SERVICE_WIDTH: f64 = MEMBER_WIDTH + 2.0 * PADDING;
const SERVER_WIDTH: f64 = SERVICE_WIDTH + 2.0 * PADDING;
const COLUMN_PITCH: f64 = SERVER_WIDTH + 70.0;
const LINK_HEIGHT: f64 = 36.0;
const STRAY_HEIGHT: f64 = 52.0;

/// The room on a laptop. Columns are chosen for it, whatever the window, so that resizing moves nothing.
const LAPTOP: (f64, f64) = (800.0, 490.0);
const READABLE_SCALE: f64 = 0.55;
const MAX_COLUMNS: usize = 8;

/// One application can be on both sides of the stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientKey {
    pub app: AppId,
    pub kind: Kind,
}

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    pub blocks: Vec<BlockOutline>,
    pub clients: Vec<ClientOutline>,
    /// Members that share one box, which stands in the place of the first.
    pub folds: Vec<Vec<MemberId>>,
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
}

/// A box in a grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridCell {
    pub rect: Rect,
    /// From the left for servers, and from the middle of the stage outwards for clients.
    column: usize,
    /// The free level above its row.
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
    pub bounds: Rect,
    pub clusters: BTreeMap<ScopeId, Rect>,
    pub servers: BTreeMap<ServerId, GridCell>,
    pub services: BTreeMap<JmsServerId, Rect>,
    pub members: BTreeMap<MemberId, MemberPlace>,
    pub links: BTreeMap<LinkId, Rect>,
    pub clients: BTreeMap<ClientKey, GridCell>,
    pub strays: Vec<Vec<Rect>>,
    pools: BTreeMap<ClientKey, Vec<(ServerId, MemberId)>>,
    stand_ins: Rc<BTreeMap<MemberId, MemberId>>,
    /// Everything between the producers and the consumers.
    middle: Rect,
    columns: usize,
}

impl Layout {
    pub fn of(outline: &Outline) -> Self {
        let widest = outline
            .blocks
            .iter()
            .map(|block| block.servers.len())
            .chain(outline.strays.iter().copied())
            .max()
            .unwrap_or(1);
        let stand_ins = outline.folds.iter().flat_map(|fold| fold.iter().map(|&member| (member, fold[0])));
        let stand_ins = Rc::new(stand_ins.collect());
        let mut best = Self::in_columns(outline, &stand_ins, 1, 1);
        let mut to_beat = best.laptop_scale() * 1.25;
        if best.laptop_scale() >= READABLE_SCALE {
            return best;
        }
        for server_columns in 1..=widest.clamp(1, MAX_COLUMNS) {
            for client_columns in 1..=outline.clients.len().div_ceil(12).clamp(1, MAX_COLUMNS) {
                let layout = Self::in_columns(outline, &stand_ins, server_columns, client_columns);
                if layout.laptop_scale() > to_beat {
                    to_beat = layout.laptop_scale() * 1.05;
                    best = layout;
                }
            }
        }
        best
    }

    /// The member under whose id this one has a place.
    pub fn stand_in(&self, member: MemberId) -> MemberId {
        self.stand_ins.get(&member).copied().unwrap_or(member)
    }

    fn laptop_scale(&self) -> f64 {
        (LAPTOP.0 / self.bounds.width).min(LAPTOP.1 / self.bounds.height)
    }

    fn in_columns(
        outline: &Outline,
        stand_ins: &Rc<BTreeMap<MemberId, MemberId>>,
        columns: usize,
        client_columns: usize,
    ) -> Self {
        let width = LEFT_LANES + (columns - 1) as f64 * COLUMN_PITCH + SERVER_WIDTH + RIGHT_LANES;
        let mut layout = Self {
            columns,
            stand_ins: stand_ins.clone(),
            middle: Rect { width, ..Rect::default() },
            ..Self::default()
        };
        let mut y = 0.0;
        for block in &outline.blocks {
            y = layout.place_block(block, y) + 10.0;
        }
        for &count in &outline.strays {
            let (top, pitch) = (y + CLUSTER_HEADER, STRAY_HEIGHT + 10.0);
            let place = |index: usize| Rect {
                x: LEFT_LANES + (index % columns) as f64 * COLUMN_PITCH,
                y: top + (index / columns) as f64 * pitch,
                width: SERVER_WIDTH,
                height: STRAY_HEIGHT,
            };
            layout.strays.push((0..count).map(place).collect());
            y = top + count.div_ceil(columns) as f64 * pitch;
        }
        layout.middle.height = (y - 10.0).max(0.0);
        layout.place_clients(&outline.clients, client_columns);
        layout.bounds = layout.clients.values().fold(layout.middle, |bounds, cell| bounds.union(cell.rect));
        layout
    }

    /// Returns its bottom.
    fn place_block(&mut self, block: &BlockOutline, top: f64) -> f64 {
        let gap = if self.columns == 1 { 8.0 } else { 24.0 };
        let header = if block.cluster.is_some() { CLUSTER_HEADER } else { 0.0 };
        let mut y = top + header + if self.columns == 1 { 0.0 } else { gap };
        for row in block.servers.chunks(self.columns) {
            let mut bottom = y;
            for (column, (id, services)) in row.iter().enumerate() {
                let rect = self.place_server(*id, services, point(LEFT_LANES + column as f64 * COLUMN_PITCH, y));
                self.servers.insert(*id, GridCell { rect, column, channel: y - gap / 2.0 });
                bottom = bottom.max(rect.bottom());
            }
            y = bottom + gap;
        }
        match block.cluster {
            Some(id) => {
                self.clusters.insert(id, Rect { y: top, height: y - top, ..self.middle });
            }
            None => y -= gap,
        }
        for &id in &block.links {
            self.links.insert(
                id,
                Rect { x: LEFT_LANES + 30.0, y: y + 10.0, width: SERVER_WIDTH - 60.0, height: LINK_HEIGHT },
            );
            y += 10.0 + LINK_HEIGHT;
        }
        y
    }

    fn place_server(&mut self, server: ServerId, services: &[ServiceOutline], corner: Point) -> Rect {
        let mut y = corner.y + SERVER_HEADER;
        for service in services {
            let top = y;
            y += SERVICE_HEADER;
            for member in &service.members {
                let rect = Rect { x: corner.x + 2.0 * PADDING, y, width: MEMBER_WIDTH, height: member.height };
                self.members.insert(member.id, MemberPlace { rect, server, backlogs: member.backlogs.clone() });
                y += member.height + PADDING - 1.0;
            }
            y += if service.has_footnote { ROW } else { 1.0 };
            self.services
                .insert(service.id, Rect { x: corner.x + PADDING, y: top, width: SERVICE_WIDTH, height: y - top });
            y += PADDING;
        }
        let least = SERVER_HEADER + ROW + PADDING;
        Rect { x: corner.x, y: corner.y, width: SERVER_WIDTH, height: (y - corner.y).max(least) }
    }
}
