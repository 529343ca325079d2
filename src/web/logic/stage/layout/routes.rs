//! The way from one box to another, through the free lanes and channels. Lines and moving messages share it.

use std::rc::Rc;

use super::clients::COLUMN_GAP;
use super::geometry::Route;
use super::{CONSUMER_PORT, ClientKey, GridCell, Layout, MEMBER_PORT, Point, ROW, SERVER_HEADER, point};
use crate::stage::detail::Detail;
use jms_sandbox_core::domain::{Kind, LinkId, MemberId, ServerId};
use jms_sandbox_core::engine::{BacklogKey, Holder};

pub(super) const PRODUCER_PORT: f64 = 26.0;
const REPLY_PORT: f64 = 40.0;
/// Traffic between members uses a door of its own, this far below the top of the card.
const SIDE_DOOR: f64 = 13.0;
/// On an upright stage, the lines of clients run this far inside the edges of the middle.
const EDGE_LANE: f64 = 3.0;

/// One hop of a message.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leg {
    /// From a producer to the server that hosts its connection.
    Connect(ClientKey, ServerId),
    /// From that server to a member.
    Dispatch(ServerId, MemberId),
    /// From a member, or one of its subscriptions, to a client, or to its pool on a server.
    Deliver { member: MemberId, backlog_key: Option<Rc<BacklogKey>>, client: ClientKey, pool: Option<ServerId> },
    /// From a consumer that replies or forwards.
    Onward(ClientKey, MemberId),
    /// From a consumer's pipeline to its listener.
    Work(ClientKey),
    /// Between members: a replica, an error move, a forward delay or an administrator's move.
    Transfer(MemberId, MemberId),
    /// From a client that sends to a far end, to its link.
    ToLink(ClientKey, LinkId),
    /// From a link to a client that receives from its far end.
    FromLink(LinkId, ClientKey),
    /// From an imported destination, or a remote member that a client reads, to the link.
    Export(MemberId, LinkId),
    /// From a link to a remote member.
    Import(LinkId, MemberId),
}

impl Leg {
    pub fn deliver(
        member: MemberId,
        backlog_key: Option<&Rc<BacklogKey>>,
        client: ClientKey,
        via: Option<ServerId>,
    ) -> Self {
        let backlog_key = backlog_key.filter(|backlog_key| backlog_key.holder != Holder::Queue).cloned();
        Self::Deliver { member, backlog_key, client, pool: via.filter(|_| client.kind == Kind::Mdb) }
    }
}

impl GridCell {
    fn left_lane(self) -> f64 {
        self.rect.x - 12.0
    }

    fn right_lane(self) -> f64 {
        self.rect.right() + 10.0
    }
}

impl Layout {
    /// The leg as it is drawn: those of the members in one box become one.
    pub fn merged(&self, leg: &Leg) -> Leg {
        let (place, card) = (|member| self.stand_in(member), |client| self.card_of(client));
        match *leg {
            Leg::Connect(client, server) => Leg::Connect(card(client), server),
            Leg::Dispatch(server, member) => Leg::Dispatch(server, place(member)),
            Leg::Deliver { member, ref backlog_key, client, pool } => Leg::Deliver {
                member: place(member),
                backlog_key: backlog_key
                    .clone()
                    .filter(|_| !self.stand_ins.contains_key(&member) && self.detail != Detail::Overview),
                client: card(client),
                pool: pool.filter(|_| self.detail == Detail::Full),
            },
            Leg::Onward(client, member) => Leg::Onward(card(client), place(member)),
            Leg::Work(client) => Leg::Work(card(client)),
            Leg::Transfer(from, to) => Leg::Transfer(place(from), place(to)),
            Leg::ToLink(client, link) => Leg::ToLink(card(client), link),
            Leg::FromLink(link, client) => Leg::FromLink(link, card(client)),
            Leg::Export(member, link) => Leg::Export(place(member), link),
            Leg::Import(link, member) => Leg::Import(link, place(member)),
        }
    }

    /// The way of a send.
    pub fn legs_to(&self, member: MemberId, client: ClientKey, via: ServerId) -> Vec<Leg> {
        match (self.crossing(client, member), client.kind) {
            (Some(link), _) => vec![Leg::ToLink(client, link), Leg::Import(link, member)],
            (None, Kind::Producer) => vec![Leg::Connect(client, via), Leg::Dispatch(via, member)],
            (None, _) => vec![Leg::Onward(client, member)],
        }
    }

    /// The way of a delivery.
    pub fn legs_from(
        &self,
        member: MemberId,
        backlog_key: Option<&Rc<BacklogKey>>,
        client: ClientKey,
        via: Option<ServerId>,
    ) -> Vec<Leg> {
        match self.crossing(client, member).filter(|_| client.kind != Kind::Producer) {
            Some(link) => vec![Leg::Export(member, link), Leg::FromLink(link, client)],
            None => vec![Leg::deliver(member, backlog_key, client, via)],
        }
    }

    /// None when one of its ends is not on the stage.
    pub fn route(&self, leg: &Leg) -> Option<Route> {
        Some(match *leg {
            Leg::Connect(client, server) => {
                let inward = self.way_to_server(server, self.gate(server)?)?;
                self.join(&self.way_from_client(client, PRODUCER_PORT)?, &inward)
            }
            Leg::Dispatch(server, member) => {
                let (from, to) = (self.servers.get(&server)?, self.host(member)?);
                let ends = (self.gate(server)?, self.door(member, false, MEMBER_PORT)?);
                across(ends, (from.left_lane(), to.left_lane()), to.channel)
            }
            Leg::Deliver { member, ref backlog_key, client, pool } => {
                let level = self.backlog_level(member, backlog_key.as_ref())?;
                let pools = self.pools.get(&client)?;
                let row = pools
                    .iter()
                    .position(|&(server, of)| self.stand_in(of) == member && pool.is_none_or(|pool| pool == server));
                let (mut inward, outward) = if client.kind == Kind::Producer {
                    let mut outward =
                        self.way_to_server(self.members.get(&member)?.server, self.door(member, false, level)?)?;
                    outward.reverse();
                    (self.way_from_client(client, REPLY_PORT)?, outward)
                } else {
                    let port = CONSUMER_PORT + row.unwrap_or(0) as f64 * ROW;
                    (self.way_from_client(client, port)?, self.way_out(member, level)?)
                };
                inward.reverse();
                self.join(&outward, &inward)
            }
            Leg::Onward(client, member) => {
                let mut inward = self.way_out(member, SIDE_DOOR)?;
                inward.reverse();
                self.join(&self.way_from_client(client, SIDE_DOOR)?, &inward)
            }
            Leg::Work(client) => {
                let rect = self.clients.get(&client)?.rect;
                Route::starting(point(rect.x + 12.0, rect.y + CONSUMER_PORT)).through(&[self.listener(client)?])
            }
            Leg::Transfer(from, to) => {
                let (source, target) = (self.host(from)?, self.host(to)?);
                let ends = (self.door(from, true, SIDE_DOOR)?, self.door(to, true, SIDE_DOOR)?);
                across(ends, (source.right_lane(), target.right_lane()), target.channel)
            }
            Leg::ToLink(client, link) => {
                let (link, (left, right)) = (self.links.get(&link)?, self.edges());
                let (level, edge, x) = match client.kind {
                    Kind::Producer => (PRODUCER_PORT, left, link.x),
                    _ => (SIDE_DOOR, right, link.right()),
                };
                self.join(&self.way_from_client(client, level)?, &[edge, x].map(|x| point(x, link.centre().y)))
            }
            Leg::FromLink(link, client) => {
                let (link, mut inward) = (self.links.get(&link)?, self.way_from_client(client, CONSUMER_PORT)?);
                inward.reverse();
                self.join(&[link.right(), self.edges().1].map(|x| point(x, link.centre().y)), &inward)
            }
            Leg::Export(member, link) => {
                let (link, lane) = (self.links.get(&link)?, self.host(member)?.right_lane());
                let ends = (self.door(member, true, MEMBER_PORT)?, point(link.right(), link.centre().y));
                across(ends, (lane, lane), 0.0)
            }
            Leg::Import(link, member) => {
                let (link, target) = (self.links.get(&link)?, self.host(member)?);
                let ends = (point(link.x, link.centre().y), self.door(member, false, MEMBER_PORT)?);
                across(ends, (self.left - 12.0, target.left_lane()), target.channel)
            }
        })
    }

    /// Where connections enter a server.
    pub fn gate(&self, server: ServerId) -> Option<Point> {
        let rect = self.servers.get(&server)?.rect;
        Some(point(rect.x - self.sizes().gate_width + 10.0, rect.y + SERVER_HEADER / 2.0 + 2.0))
    }

    /// Where a client's sends leave it.
    pub fn port(&self, client: ClientKey) -> Option<Point> {
        self.way_from_client(self.card_of(client), PRODUCER_PORT)?.first().copied()
    }

    /// Where a consumer shows the message that it works on.
    pub fn listener(&self, client: ClientKey) -> Option<Point> {
        let rect = self.clients.get(&client).filter(|_| self.detail == Detail::Full)?.rect;
        Some(point(rect.right() - 16.0, rect.y + CONSUMER_PORT))
    }

    /// The head of a member's pile.
    pub fn head(&self, member: MemberId, backlog_key: Option<&Rc<BacklogKey>>) -> Option<Point> {
        let member = self.stand_in(member);
        let door = self.door(member, true, self.backlog_level(member, backlog_key)?)?;
        Some(point(door.x - 16.0, door.y))
    }

    fn backlog_level(&self, member: MemberId, backlog_key: Option<&Rc<BacklogKey>>) -> Option<f64> {
        let row = self.members.get(&member)?.backlogs.iter().position(|known| Some(known) == backlog_key);
        Some(MEMBER_PORT + row.unwrap_or(0) as f64 * ROW)
    }

    fn host(&self, member: MemberId) -> Option<GridCell> {
        self.servers.get(&self.members.get(&member)?.server).copied()
    }

    pub(super) fn door(&self, member: MemberId, right: bool, level: f64) -> Option<Point> {
        let rect = self.members.get(&member)?.rect;
        let level = if level < rect.height { level } else { rect.height / 2.0 };
        Some(point(if right { rect.right() } else { rect.x }, rect.y + level))
    }

    /// A card in less than full detail has no rows, so its lines meet it about the middle.
    pub(super) fn port_level(&self, level: f64, height: f64) -> f64 {
        match self.detail {
            Detail::Full => level,
            Detail::Brief | Detail::Overview if level == SIDE_DOOR || level == REPLY_PORT => 9.0,
            Detail::Brief | Detail::Overview => (height / 2.0).round(),
        }
    }

    /// Where lines enter the middle, and where they leave it.
    fn edges(&self) -> (f64, f64) {
        let inset = if self.arrangement.is_upright { EDGE_LANE } else { 0.0 };
        (inset, self.middle.right() - inset)
    }

    /// From the left edge of the middle to a point on a server.
    fn way_to_server(&self, server: ServerId, to: Point) -> Option<Vec<Point>> {
        let (cell, edge) = (self.servers.get(&server)?, self.edges().0);
        let lane = cell.rect.x - self.sizes().gate_width - 8.0;
        Some(match cell.column {
            0 => vec![point(edge, to.y), to],
            _ => vec![point(edge, cell.channel), point(lane, cell.channel), point(lane, to.y), to],
        })
    }

    /// From a member to the right edge of the middle.
    fn way_out(&self, member: MemberId, level: f64) -> Option<Vec<Point>> {
        let (cell, door, edge) = (self.host(member)?, self.door(member, true, level)?, self.edges().1);
        let lane = cell.right_lane();
        Some(if cell.column + 1 == self.arrangement.server_columns {
            vec![door, point(edge, door.y)]
        } else {
            vec![door, point(lane, door.y), point(lane, cell.channel), point(edge, cell.channel)]
        })
    }

    /// From a client to the inner edge of its side.
    fn way_from_client(&self, client: ClientKey, level: f64) -> Option<Vec<Point>> {
        let (GridCell { rect, column, channel }, is_producer) =
            (*self.clients.get(&client)?, client.kind == Kind::Producer);
        if self.arrangement.is_upright {
            let x = rect.centre().x + if level == SIDE_DOOR || level == REPLY_PORT { 20.0 } else { 0.0 };
            let (y, edge) = if is_producer { (rect.bottom(), self.edges().0) } else { (rect.y, self.edges().1) };
            return Some(vec![point(x, y), point(x, channel), point(edge, channel)]);
        }
        let (x, inwards) = if is_producer { (rect.right(), 1.0) } else { (rect.x, -1.0) };
        let port = point(x, rect.y + self.port_level(level, rect.height));
        let (lane, edge) = (x + inwards * COLUMN_GAP / 2.0, x + inwards * column as f64 * (rect.width + COLUMN_GAP));
        Some(match column {
            0 => vec![port],
            _ => vec![port, point(lane, port.y), point(lane, channel), point(edge, channel)],
        })
    }

    /// Two ways, and what lies between them: a sweep over the gutter, or the lane along the edge.
    fn join(&self, first: &[Point], second: &[Point]) -> Route {
        let start = Route::starting(first[0]);
        if self.arrangement.is_upright {
            start.through(&[first, second].concat())
        } else {
            start.through(first).sweep(second[0]).through(second)
        }
    }
}

/// Along one lane, or from one lane to another by a channel.
fn across((from, to): (Point, Point), (first, second): (f64, f64), channel: f64) -> Route {
    let start = Route::starting(from);
    if first == second {
        return start.through(&[point(first, from.y), point(first, to.y), to]);
    }
    start.through(&[point(first, from.y), point(first, channel), point(second, channel), point(second, to.y), to])
}
