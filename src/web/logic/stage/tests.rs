use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::engine::AppId;
use jms_sandbox_core::sim::Simulation;

use super::camera::Camera;
use super::detail::Detail;
use super::layout::{
    Arrangement, BlockOutline, ClientKey, ClientOutline, Layout, Leg, MemberOutline, Outline, Rect, ServiceOutline,
    point,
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
                has_header: true,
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
        links: Vec::new(),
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
    let rooms = [point(374.0, 560.0), point(800.0, 800.0), point(1350.0, 540.0)];
    for ((servers, clients), room) in
        [(1, 1), (3, 3), (12, 2), (16, 40)].into_iter().flat_map(|size| rooms.map(|room| (size, room)))
    {
        let outline = outline_of(&cluster(servers, clients));
        let layout = Layout::of(&outline, Arrangement::for_room(&outline, room, true));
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
fn the_stage_runs_down_a_phone_and_a_large_domain_takes_several_columns() {
    let arranged = |servers, room| {
        let outline = Outline { detail: Detail::Brief, ..outline_of(&cluster(servers, 1)) };
        let Arrangement { is_upright, server_columns, .. } = Arrangement::for_room(&outline, room, true);
        (is_upright, server_columns > 1)
    };
    let (phone, laptop) = (point(374.0, 640.0), point(1350.0, 640.0));
    assert_eq!(
        [arranged(2, laptop), arranged(2, phone), arranged(12, laptop)],
        [(false, false), (true, false), (false, true)]
    );
}

fn camera(width: f64, fitted_detail: Detail) -> Camera {
    let mut camera = Camera::default();
    (camera.size, camera.fitted_detail) = (point(816.0, 616.0), fitted_detail);
    camera.show(Rect { x: 0.0, y: 0.0, width, height: 300.0 });
    camera
}

#[test]
fn the_camera_fits_the_picture_zooms_about_the_pointer_and_never_loses_the_picture() {
    let mut camera = camera(800.0, Detail::Full);
    assert_eq!((camera.goal().scale, camera.goal().offset), (1.0, point(8.0, 158.0)));
    camera.zoom(2.0, Some(point(8.0, 158.0)));
    assert_eq!((camera.goal().scale, camera.goal().offset, camera.is_fitted()), (2.0, point(8.0, 158.0), false));
    camera.pan(point(1e6, -1e6));
    assert!(camera.goal().sight(camera.size).overlaps(Rect { x: 0.0, y: 0.0, width: 800.0, height: 300.0 }));
}

#[test]
fn zooming_changes_the_detail_and_never_shrinks_the_text() {
    let (mut camera, mut details) = (camera(3000.0, Detail::Overview), Vec::new());
    assert!(camera.overflows());
    for factor in [1.3; 6].into_iter().chain([1.0 / 1.3; 12]) {
        camera.zoom(factor, None);
        camera.show(Rect { x: 0.0, y: 0.0, width: 3000.0, height: 300.0 });
        assert!(camera.goal().scale >= 1.0);
        details.push(camera.closer());
    }
    details.dedup();
    assert_eq!(details, [None, Some(Detail::Brief), Some(Detail::Full), Some(Detail::Brief), None]);
}

#[test]
fn a_heavy_flow_is_drawn_as_a_sample_and_in_full_again_once_it_is_over() {
    let mut run = cluster(1, 100);
    let (layout, mut traffic) = (Layout::of(&outline_of(&run), Arrangement::default()), Traffic::default());
    let mut play = |run: &mut Simulation, from_ms: u64, is_running: bool| {
        for now_ms in (from_ms..from_ms + 12_000).step_by(100) {
            run.advance(if is_running { now_ms } else { 0 }, u64::MAX);
            let events = run.take_events();
            let frame = TrafficFrame { topology: run.topology(), layout: &layout, now_ms: now_ms as f64, weight: 1.0 };
            events.iter().for_each(|event| _ = traffic.hear(event, &frame));
            traffic.advance(now_ms as f64, (now_ms, now_ms + 100));
        }
        traffic.sample()
    };
    assert!(play(&mut run, 0, true) > 1);
    assert_eq!(play(&mut run, 12_000, false), 1);
}

#[test]
fn a_steady_flow_becomes_a_rate_and_a_single_burst_does_not() {
    let after = |buckets: &[f64]| {
        let mut meter = Meter::default();
        meter.advance(0.0, (0, 0));
        for (number, &messages) in (1..).zip(buckets) {
            (0..messages as u32).for_each(|_| meter.count(1.0));
            meter.miss();
            meter.advance(f64::from(number) * 250.0, (0, number as u64 * 250));
        }
        (meter.is_flowing(), meter.reading().unwrap().1)
    };
    assert_eq!(after(&[25.0, 25.0]), (true, "100/s".into()));
    assert_eq!(after(&[0.0, 300.0]), (false, "+300".into()));
}

#[test]
fn a_dot_sets_out_on_each_leg_when_it_has_ended_the_one_before() {
    let mut run = run("clients: {producers: [{name: shop, destination: jms/orders, count: 1}]}");
    let (layout, mut traffic) = (Layout::of(&outline_of(&run), Arrangement::default()), Traffic::default());
    run.advance(100, u64::MAX);
    for event in run.take_events() {
        traffic.hear(&event, &TrafficFrame { topology: run.topology(), layout: &layout, now_ms: 1000.0, weight: 1.0 });
    }
    let (server, member) = (run.topology().servers.ids()[0], orders(&run));
    let legs = [Leg::Connect(ClientKey { app: AppId(0), kind: Kind::Producer }, server), Leg::Dispatch(server, member)];
    let dots = legs.each_ref().map(|leg| &traffic.lanes[leg].dots[0]);
    assert_eq!(dots.map(|dot| dot.start_ms), [1000.0, 1000.0 + legs[0].duration_ms()]);
    let (message, end_ms) = (dots[0].message.id, dots[1].start_ms + legs[1].duration_ms());
    assert!(!traffic.advance(end_ms - 1.0, (0, 100)) && traffic.is_due(message, member));
    assert!(traffic.advance(end_ms, (0, 100)) && !traffic.is_due(message, member));
}

#[test]
fn a_focus_opens_what_is_collapsed_and_ends_with_its_destination() {
    let mut run = run("");
    let (jms1, orders) = (run.topology().jms_servers.ids()[0], orders(&run));
    let mut lens = Lens::default().collapsed(None, true);
    assert_eq!(lens.folding(jms1, run.topology()), Folding::Collapsed);
    assert_eq!([&lens, &lens.collapsed(Some(jms1), false)].map(Lens::least_detail), [Detail::Overview, Detail::Brief]);
    lens = lens.focused(Some(run.topology().members[orders].resource.clone()));
    assert_eq!(lens.folding(jms1, run.topology()), Folding::Open);
    assert_eq!(lens.members_in_focus(run.topology()), Some([orders].into()));
    run.apply(&command("remove, kind: queue, name: orders")).unwrap();
    lens.follow(&run);
    assert_eq!(lens.focus, None);
}
