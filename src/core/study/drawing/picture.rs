//! A run at a glance, for paper: producers, the servers with their share of the load, and how busy the consumers were.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::{Anchor, Ink, Svg, fitted, px, text_width};
use crate::domain::catalog::client as attr;
use crate::domain::{Bound, Kind, MemberId, Server, ServerId, jndi_key};
use crate::plural::{counted, grouped, rounded};
use crate::sim::series::Unit;
use crate::sim::{ClientView, Simulation};
use crate::sort::OrderBy;

const BOX_HEIGHT: f64 = 36.0;
const PITCH: f64 = 42.0;
/// In each column. Beyond it, the busiest are drawn and the others counted.
const MOST_BOXES: usize = 4;
/// A consumer is hot from this share of time at work, and a server from this many times its neighbours' backlog.
const HOT_UTILIZATION: f64 = 0.9;
const HOT_BACKLOG: u64 = 3;

struct Card {
    name: String,
    figure: String,
    detail: String,
    /// How much of it is filled, from 0 to 1.
    load: f64,
    is_hot: bool,
    /// What the busiest are chosen by.
    weight: u64,
    /// The server that it is, or those that it sends to or takes from.
    servers: IndexSet<ServerId>,
}

fn host(run: &Simulation, member: MemberId) -> ServerId {
    run.engine().jms_server_view(run.engine().topology().members[member].jms_server).host
}

fn client_card(run: &Simulation, client: &ClientView, attached: IndexSet<ServerId>) -> Card {
    let topology = run.engine().topology();
    let resource = run.client_key(client.app).and_then(|key| run.model().get(&key));
    let name = resource.and_then(|resource| resource.attributes.text(&attr::DESTINATION)).unwrap_or_default();
    let bound = topology.scope_binding(name).and_then(|scope| topology.scopes[scope].jndi[&jndi_key(name)].first());
    let servers = match bound.map(|binding| binding.object) {
        Some(Bound::Destination(address)) if attached.is_empty() => {
            topology.members_of(address).into_iter().map(|member| host(run, member)).collect()
        }
        Some(Bound::Destination(_) | Bound::Factory(_)) | None => attached,
    };
    let copies = Some(run.instances(client.app).len()).filter(|&count| count > 1);
    let name = format!("{}{}", client.name, copies.map(|count| format!(" ×{count}")).unwrap_or_default());
    if client.kind == Kind::Producer {
        let (sent, failed) = (client.produced.sent, client.produced.failed);
        let detail = format!("{} sent", grouped(sent))
            + &if failed > 0 { format!(", {} failed", grouped(failed)) } else { String::new() };
        return Card {
            name,
            figure: String::new(),
            detail,
            load: 0.0,
            is_hot: failed > 0,
            weight: sent + failed,
            servers,
        };
    }
    let load = run.utilization(client.app).unwrap_or(0.0);
    let (figure, detail) =
        (format!("{:.0}% busy", load * 100.0), format!("{} done", grouped(client.consumed.acknowledged)));
    Card { name, figure, detail, load, is_hot: load >= HOT_UTILIZATION, weight: (load * 1e6) as u64, servers }
}

fn server_cards(run: &Simulation) -> Vec<Card> {
    let (engine, topology) = (run.engine(), run.engine().topology());
    let mut highs = BTreeMap::<ServerId, u64>::new();
    for &member in topology.members.ids() {
        let high = highs.entry(host(run, member)).or_default();
        *high = engine.member_statistics(member).high_in_run.max(*high);
    }
    let all: u64 = topology.servers.ids().iter().map(|&id| engine.arrivals_on(id)).sum();
    let usual = highs.values().copied().filter(|&high| high > 0).min().unwrap_or(0);
    let used = topology.servers.iter().filter(|&(id, _)| highs.contains_key(&id) || engine.arrivals_on(id) > 0);
    let card = |(id, server): (ServerId, &Server)| {
        let (weight, high) = (engine.arrivals_on(id), highs.get(&id).copied().unwrap_or(0));
        let state = match engine.slowdown(id) {
            _ if !engine.is_up(id) => ", down".to_owned(),
            1.0 => String::new(),
            factor => format!(", {}× slower", rounded(factor)),
        };
        let load = weight as f64 / all.max(1) as f64;
        Card {
            is_hot: !state.is_empty() || high >= (usual * HOT_BACKLOG).max(10),
            name: format!("{}{state}", server.name),
            figure: Unit::Percent.worded(load * 100.0),
            detail: format!("{} arrived, up to {} held", grouped(weight), grouped(high)),
            load,
            weight,
            servers: [id].into(),
        }
    };
    used.map(card).collect()
}

/// Keeps the heaviest, in their order. Gives how many are left out.
fn keep_busiest(cards: &mut Vec<Card>) -> usize {
    let mut order: Vec<_> = (0..cards.len()).collect();
    order.order_by_key(|&index| std::cmp::Reverse((cards[index].is_hot, cards[index].weight)));
    let (left_out, mut indexes) = (order.split_off(order.len().min(MOST_BOXES)).len(), 0..);
    cards.retain(|_| indexes.next().is_some_and(|index| order.contains(&index)));
    left_out
}

pub fn picture(run: &Simulation, width: f64) -> Svg {
    let mut attached = BTreeMap::<_, IndexSet<_>>::new();
    for attachment in run.attachments() {
        attached
            .entry((attachment.app, attachment.is_consumer))
            .or_default()
            .extend(attachment.member.map(|it| host(run, it)));
    }
    let (producers, consumers): (Vec<_>, Vec<_>) =
        run.clients().into_iter().partition(|client| client.kind == Kind::Producer);
    let mut cards_of = |clients: Vec<ClientView>, receives| -> Vec<_> {
        clients
            .iter()
            .map(|it| client_card(run, it, attached.remove(&(it.app, receives)).unwrap_or_default()))
            .collect()
    };
    let mut columns = [cards_of(producers, false), server_cards(run), cards_of(consumers, true)];
    let left_out = columns.each_mut().map(keep_busiest);
    let rows = columns.iter().map(Vec::len).max().unwrap_or(0).max(1) as f64;
    let mut svg = Svg::new((width, rows * PITCH + if left_out == [0; 3] { -4.0 } else { 8.0 }));
    let places = [(0.0, 0.26), (0.33, 0.33), (0.73, 0.27)].map(|(left, part)| (left * width + 1.0, part * width - 2.0));
    let top = |column: usize, row: usize| 1.0 + (row as f64 + (rows - columns[column].len() as f64) / 2.0) * PITCH;

    for (row, server) in columns[1].iter().enumerate() {
        for side in [0, 2] {
            for (other, _) in
                columns[side].iter().enumerate().filter(|(_, client)| client.servers.contains(&server.servers[0]))
            {
                let ends = [(side, other), (1, row)];
                let [(from, from_row), (to, to_row)] = if side == 0 { ends } else { [ends[1], ends[0]] };
                let [x1, x2] = [places[from].0 + places[from].1, places[to].0].map(px);
                let [y1, y2] = [top(from, from_row), top(to, to_row)].map(|y| px(y + BOX_HEIGHT / 2.0));
                let middle = px((x1 + x2) / 2.0);
                svg.line(&format!("M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}"), Ink::Soft, 1.2, false);
            }
        }
    }
    for (column, (cards, noun)) in columns.iter().zip(["producer", "server", "consumer"]).enumerate() {
        let (x, room) = places[column];
        for (row, card) in cards.iter().enumerate() {
            let (y, ink) = (top(column, row), if card.is_hot { Ink::Warn } else { Ink::Series(0) });
            svg.rect([x, y, room * card.load, BOX_HEIGHT], ink, 0.15);
            let outline =
                if card.is_hot { format!(r#"{} stroke-width="2""#, ink.as_stroke()) } else { Ink::Soft.as_stroke() };
            svg.shape([x, y, room, BOX_HEIGHT], &format!(r#"rx="5" {outline}"#));
            svg.strong(
                (x + 8.0, y + 15.0),
                Anchor::Start,
                Ink::Text,
                &fitted(&card.name, (room - text_width(&card.figure) - 22.0) / 1.1),
            );
            svg.strong((x + room - 8.0, y + 15.0), Anchor::End, ink, &card.figure);
            svg.text((x + 8.0, y + 29.0), Anchor::Start, Ink::Soft, &fitted(&card.detail, room - 12.0));
        }
        if left_out[column] > 0 {
            let text = format!("and {}", counted(left_out[column] as u64, &format!("more {noun}")));
            svg.text((x + 8.0, svg.height - 2.0), Anchor::Start, Ink::Soft, &text);
        }
    }
    svg
}
