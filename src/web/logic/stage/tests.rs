use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::engine::AppId;
use jms_sandbox_core::sim::Simulation;

use super::camera::Camera;
use super::layout::{
    BlockOutline, ClientKey, ClientOutline, Layout, Leg, MemberOutline, Outline, Rect, ServiceOutline, point,
};
use super::lens::{Folding, Lens};
use super::meter::Meter;
use super::traffic::{Traffic, TrafficFrame};
use crate::fixture::{command, orders, run};

/// Each server's JMS servers with their members, and the clients spread over them.
fn outline_of(run: &Simulation) -> Outline {
    let topology = run.topology();
    let services_on = |server| {
        let hosted =
            topology.jms_servers.iter().filter(|(_, it)| topology.placements[it.placement].preferred == server);
        let member = |&id| MemberOutline { id, height: 52.0, backlogs: Vec::new() };
        hosted
            .map(|(id, it)| ServiceOutline {
                id,
                members: it.members.iter().map(member).collect(),
                has_footnote: false,
            })
            .collect()
    };
    let blocks = topology.scopes.iter().map(|(id, scope)| BlockOutline {
        cluster: scope.is_cluster.then_some(id),
        servers: scope.servers.iter().map(|&server| (server, services_on(server))).collect(),
        links: Vec::new(),
    });
    let (servers, members) = (topology.servers.ids(), topology.members.ids());
    let clients = run.clients().into_iter().enumerate().map(|(index, client)| ClientOutline {
        key: ClientKey { app: client.app, kind: client.kind },
        height: 64.0,
        server: (client.kind == Kind::Producer).then(|| servers[index % servers.len()]),
        members: vec![members[index % members.len()]],
        pools: Vec::new(),
    });
    Outline { blocks: blocks.collect(), clients: clients.collect(), ..Outline::default() }
}

/// A cluster of this size beside the small domain, with as many producers and consumers as asked for.
fn cluster(servers: usize, clients: usize) -> Simulation {
    let list = |stem: &str| {
        let clients = (0..clients).map(|number| format!("{{name: {stem}{number}, destination: jms/orders}}"));
        clients.collect::<Vec<_>>().join(", ")
    };
    let mut run = run(&format!("clients: {{producers: [{}], consumers: [{}]}}", list("p"), list("c")));
    run.apply(&command(&format!("addCluster, name: big, servers: {servers}, queue: sales"))).unwrap();
    run
}

#[test]
fn no_two_cards_overlap_and_no_route_runs_through_one() {
    for (servers, clients) in [(1, 1), (3, 3), (12, 2), (16, 40)] {
        let outline = outline_of(&cluster(servers, clients));
        let layout = Layout::of(&outline);
        let cards = layout.members.values().map(|it| it.rect).chain(layout.clients.values().map(|it| it.rect));
        let cards: Vec<_> = cards.collect();
        assert_eq!(cards.len(), servers + 2 + 2 * clients);
        for (index, card) in cards.iter().enumerate() {
            assert_eq!(layout.bounds.union(*card), layout.bounds);
            assert!(!cards[..index].iter().any(|other| other.overlaps(*card)), "{servers} servers: {card:?}");
        }
        for ClientOutline { key, server, members, .. } in &outline.clients {
            let leg = server.map_or(Leg::deliver(members[0], None, *key, None), |server| Leg::Connect(*key, server));
            let track = layout.route(&leg).unwrap().track();
            for at in (0..=200).map(|step| track.at(f64::from(step) / 200.0)) {
                assert!(!cards.iter().any(|card| card.grown(-2.0).overlaps(at.into())), "{servers} servers: {leg:?}");
            }
        }
    }
}

#[test]
fn servers_stand_in_one_column_until_that_is_too_tall_to_read() {
    let is_one_column = |servers| {
        let layout = Layout::of(&outline_of(&cluster(servers, 1)));
        let left = layout.servers.values().next().unwrap().rect.x;
        layout.servers.values().all(|server| server.rect.x == left)
    };
    assert_eq!([3, 16].map(is_one_column), [true, false]);
}

#[test]
fn the_camera_fits_the_picture_zooms_about_the_pointer_and_never_loses_the_picture() {
    let mut camera = Camera::default();
    (camera.size, camera.bounds) = (point(820.0, 620.0), Rect { x: 0.0, y: 0.0, width: 1600.0, height: 600.0 });
    assert_eq!((camera.goal().scale, camera.goal().offset), (0.5, point(10.0, 160.0)));
    camera.zoom(2.0, Some(point(10.0, 160.0)));
    assert_eq!((camera.goal().scale, camera.goal().offset, camera.is_fitted()), (1.0, point(10.0, 160.0), false));
    camera.pan(point(1e6, -1e6));
    assert!(camera.goal().sight(camera.size).overlaps(camera.bounds));
}

#[test]
fn a_steady_flow_becomes_a_rate_and_a_single_burst_does_not() {
    let after = |buckets: &[f64]| {
        let mut meter = Meter::default();
        meter.advance(0.0, (0, 0), true);
        for (number, &messages) in (1..).zip(buckets) {
            meter.count(messages);
            meter.miss();
            meter.advance(f64::from(number) * 250.0, (0, number as u64 * 250), true);
        }
        (meter.is_flowing(), meter.reading().unwrap().1)
    };
    assert_eq!(after(&[25.0, 25.0]), (true, "100/s".into()));
    assert_eq!(after(&[0.0, 300.0]), (false, "+300".into()));
}

#[test]
fn a_dot_sets_out_on_each_leg_when_it_has_ended_the_one_before() {
    let mut run = run("clients: {producers: [{name: shop, destination: jms/orders, count: 1}]}");
    let (layout, mut traffic) = (Layout::of(&outline_of(&run)), Traffic::default());
    run.advance(100, u64::MAX);
    for event in run.take_events() {
        traffic.hear(&event, &TrafficFrame { topology: run.topology(), layout: &layout, now_ms: 1000.0, weight: 1.0 });
    }
    let (server, member) = (run.topology().servers.ids()[0], orders(&run));
    let legs = [Leg::Connect(ClientKey { app: AppId(0), kind: Kind::Producer }, server), Leg::Dispatch(server, member)];
    let dots = legs.each_ref().map(|leg| &traffic.lanes[leg].dots[0]);
    assert_eq!(dots.map(|dot| dot.start_ms), [1000.0, 1000.0 + legs[0].duration_ms()]);
    let (message, end_ms) = (dots[0].message.id, dots[1].start_ms + legs[1].duration_ms());
    assert!(!traffic.advance(end_ms - 1.0, (0, 100), true) && traffic.is_due(message, member));
    assert!(traffic.advance(end_ms, (0, 100), true) && !traffic.is_due(message, member));
}

#[test]
fn a_focus_opens_what_is_collapsed_and_ends_with_its_destination() {
    let mut run = run("");
    let (jms1, orders) = (run.topology().jms_servers.ids()[0], orders(&run));
    let mut lens = Lens::default().collapsed(None, true);
    assert_eq!(lens.folding(jms1, run.topology()), Folding::Collapsed);
    lens = lens.focused(Some(run.topology().members[orders].resource.clone()));
    assert_eq!(lens.folding(jms1, run.topology()), Folding::Open);
    assert_eq!(lens.members_in_focus(run.topology()), Some([orders].into()));
    run.apply(&command("remove, kind: queue, name: orders")).unwrap();
    lens.follow(&run);
    assert_eq!(lens.focus, None);
}
