//! A scenario as a small picture without words, for a list of them.

use std::rc::Rc;

use super::layout::{Point, Rect, Route, point};
use jms_sandbox_core::domain::{Kind, MemberId};
use jms_sandbox_core::engine::{Attachment, Interest};
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::sim::Simulation;

pub const SKETCH_SIZE: Point = Point { x: 120.0, y: 64.0 };
/// Long enough for most scenarios to show their backlog or their crash, and cheap enough for fifty at once.
const RUN: (u64, u64) = (9000, 400);
const MOST_SERVERS: usize = 4;
const MOST_MEMBERS: usize = 3;
const MOST_CLIENTS: usize = 4;
const MOST_MESSAGES: u64 = 6;

#[derive(Debug, Default, PartialEq)]
pub struct Sketch {
    /// Each with whether it runs.
    pub servers: Vec<(Rect, bool)>,
    /// Each with whether it is a topic.
    pub members: Vec<(Rect, bool)>,
    pub messages: Vec<Point>,
    pub clients: Vec<Point>,
    /// SVG path data.
    pub lines: String,
}

impl Sketch {
    pub fn of(scenario: Rc<Scenario>) -> Self {
        let mut run = Simulation::new(scenario, Interest::default());
        run.advance(RUN.0, RUN.1);
        let (engine, topology, mut sketch) = (run.engine(), run.engine().topology(), Self::default());
        let servers = &topology.servers.ids()[..topology.servers.ids().len().min(MOST_SERVERS)];
        let mut places: Vec<(MemberId, Rect)> = Vec::new();
        for (&server, rect) in
            servers.iter().zip(rows(Rect { x: 34.0, y: 2.0, width: 52.0, height: 60.0 }, servers.len(), 38.0))
        {
            let hosted =
                topology.members.iter().filter(|(_, member)| engine.jms_server_view(member.jms_server).host == server);
            let hosted: Vec<_> = hosted.take(if servers.len() > 2 { 1 } else { MOST_MEMBERS }).collect();
            for (&(id, member), tray) in hosted.iter().zip(rows(rect.grown(-3.0), hosted.len(), 10.0)) {
                let statistics = engine.member_statistics(id);
                let held = (statistics.current.messages + statistics.pending.messages).min(MOST_MESSAGES);
                sketch
                    .messages
                    .extend((0..held).map(|index| point(tray.right() - 5.0 - index as f64 * 7.0, tray.centre().y)));
                sketch.members.push((tray, member.is_topic));
                places.push((id, tray));
            }
            sketch.servers.push((rect, engine.is_up(server)));
        }
        let (clients, attachments) = (run.clients(), run.attachments());
        for (is_producer, x) in [(true, 8.0), (false, 112.0)] {
            let side: Vec<_> =
                clients.iter().filter(|it| (it.kind == Kind::Producer) == is_producer).take(MOST_CLIENTS).collect();
            for (client, row) in side.iter().zip(rows(Rect { x, y: 2.0, width: 0.0, height: 60.0 }, side.len(), 18.0)) {
                let own = attachments.iter().filter(|it| it.app == client.app && it.is_consumer != is_producer);
                let reach = |it: &Attachment| {
                    it.member.map(|member| vec![member]).or_else(|| Some(topology.members_of(it.address?)))
                };
                let used: Vec<_> = own.filter_map(reach).flatten().collect();
                for (_, tray) in places.iter().filter(|(id, _)| used.contains(id)) {
                    let door = point(if is_producer { tray.x } else { tray.right() }, tray.centre().y);
                    sketch.lines += &Route::starting(row.centre()).sweep(door).data();
                }
                sketch.clients.push(row.centre());
            }
        }
        sketch
    }
}

/// `count` rows of at most `tallest`, about the middle of `room`.
fn rows(room: Rect, count: usize, tallest: f64) -> impl Iterator<Item = Rect> {
    let pitch = ((room.height + 2.0) / count as f64).min(tallest + 2.0).floor();
    let top = (room.centre().y - pitch * count as f64 / 2.0 + 1.0).round();
    (0..count).map(move |index| Rect { y: top + index as f64 * pitch, height: pitch - 2.0, ..room })
}
