//! Places producers and consumers in the order of what they are attached to, so that their lines do not cross.

use super::{
    CONSUMER_PORT, ClientKey, ClientOutline, GridCell, Layout, MEMBER_PORT, Outline, Rect, VACANCY_HEIGHT, Vacancy,
};
use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::engine::AppId;
use jms_sandbox_core::sort::OrderBy;

pub(super) const COLUMN_GAP: f64 = 20.0;
const ROW_GAP: f64 = 10.0;
/// How far a client may stand above or below the servers, to have a straight line.
const OVERHANG: f64 = 4.0;
/// Between upright clients, and beside them for their lines.
const UPRIGHT_GAP: f64 = 8.0;
const UPRIGHT_ROW_GAP: f64 = 16.0;
/// Stands for the client that is yet to be added.
const VACANT: AppId = AppId(u32::MAX);

impl Layout {
    /// How wide the middle must be for the clients above and below it.
    pub(super) fn width_for_clients(&self) -> f64 {
        let columns = self.arrangement.client_columns as f64;
        if self.arrangement.is_upright {
            columns * (self.sizes().client_width + UPRIGHT_GAP) + UPRIGHT_GAP
        } else {
            0.0
        }
    }

    pub(super) fn place_clients(&mut self, outline: &Outline) {
        for kind in [Kind::Producer, Kind::Consumer] {
            let side =
                outline.clients.iter().filter(|client| (client.key.kind == Kind::Producer) == (kind == Kind::Producer));
            let mut side: Vec<_> = side.map(|client| (self.level(client), client)).collect();
            side.order_by(|one, other| one.0.total_cmp(&other.0));
            let key = ClientKey { app: VACANT, kind };
            let vacant = ClientOutline {
                key,
                height: VACANCY_HEIGHT,
                server: None,
                members: Vec::new(),
                pools: Vec::new(),
                links: Vec::new(),
            };
            side.extend(
                outline.has_vacancies.then(|| (side.last().map_or(0.0, |(level, last)| level + last.height), &vacant)),
            );
            let rows: Vec<_> = side.chunks(self.arrangement.client_columns).collect();
            if self.arrangement.is_upright {
                self.place_upright(&rows, kind)
            } else {
                self.place_beside(&rows, kind)
            }
            self.vacancies.extend(self.clients.remove(&key).map(|cell| (Vacancy::Client(kind), cell.rect)));
        }
        let cards = self.clients.values().map(|cell| cell.rect).chain(self.vacancies.iter().map(|&(_, rect)| rect));
        self.bounds = cards.fold(self.middle, Rect::union);
    }

    fn place_beside(&mut self, rows: &[&[(f64, &ClientOutline)]], side: Kind) {
        let sizes = self.sizes();
        let wish = |&(level, client): &(f64, &ClientOutline)| match client.key.kind {
            Kind::Producer => level - self.port_level(super::routes::PRODUCER_PORT, client.height),
            Kind::Consumer => level - self.port_level(CONSUMER_PORT, client.height),
            _ => level - client.height / 2.0,
        };
        let wished: Vec<_> = rows.iter().map(|row| (wish(&row[0]), tallest(row) + ROW_GAP)).collect();
        let tops = spread(&wished, self.middle.height + ROW_GAP);
        let gutter =
            (self.middle.height.max(wished.iter().map(|row| row.1).sum()) / 10.0).clamp(sizes.gutter, 200.0).round();
        for (row, y) in rows.iter().zip(tops) {
            for (column, (_, client)) in row.iter().enumerate() {
                let (offset, width) = (gutter + column as f64 * (sizes.client_width + COLUMN_GAP), sizes.client_width);
                // The lanes on the left already give a producer's line some room.
                let x = if side == Kind::Producer { 12.0 - offset - width } else { self.middle.right() + offset };
                self.place_client(
                    client,
                    GridCell { rect: Rect { x, y, width, height: client.height }, column, channel: y - ROW_GAP / 2.0 },
                );
            }
        }
    }

    fn place_upright(&mut self, rows: &[&[(f64, &ClientOutline)]], side: Kind) {
        let (width, is_above) = (self.sizes().client_width, side == Kind::Producer);
        let height: f64 = rows.iter().map(|row| tallest(row) + UPRIGHT_ROW_GAP).sum();
        let mut y = if is_above { -height } else { self.middle.bottom() + UPRIGHT_ROW_GAP };
        for row in rows {
            let left = ((self.middle.width - row.len() as f64 * (width + UPRIGHT_GAP) + UPRIGHT_GAP) / 2.0).round();
            let channel = if is_above { y + tallest(row) + UPRIGHT_ROW_GAP / 2.0 } else { y - UPRIGHT_ROW_GAP / 2.0 };
            for (column, (_, client)) in row.iter().enumerate() {
                let rect = Rect { x: left + column as f64 * (width + UPRIGHT_GAP), y, width, height: client.height };
                self.place_client(client, GridCell { rect, column, channel });
            }
            y += tallest(row) + UPRIGHT_ROW_GAP;
        }
    }

    fn place_client(&mut self, client: &ClientOutline, cell: GridCell) {
        self.clients.insert(client.key, cell);
        self.pools.insert(client.key, client.pools.clone());
    }

    /// The mean height at which its lines meet the servers.
    fn level(&self, client: &ClientOutline) -> f64 {
        let link = client.links.first().and_then(|(_, link)| self.links.get(link));
        if let Some(link) = link.filter(|_| client.key.kind != Kind::MessagingBridge) {
            return link.centre().y;
        } else if let Some(gate) = client.server.and_then(|server| self.gate(server)) {
            return gate.y;
        }
        let doors = client.members.iter().filter_map(|&member| self.door(self.stand_in(member), true, MEMBER_PORT));
        let (sum, count) = doors.fold((0.0, 0.0), |(sum, count), door| (sum + door.y, count + 1.0));
        if count == 0.0 { self.middle.centre().y } else { sum / count }
    }
}

fn tallest(row: &[(f64, &ClientOutline)]) -> f64 {
    row.iter().map(|(_, client)| client.height).fold(0.0, f64::max)
}

/// Takes (wished top, height) in order, and gives the nearest tops that do not overlap and keep within `room` if they can.
fn spread(rows: &[(f64, f64)], room: f64) -> Vec<f64> {
    let total: f64 = rows.iter().map(|row| row.1).sum();
    let slack = room - total;
    // Rows that touch form a run, which shifts as one by the mean of their wishes: (sum of shifts, rows).
    let mut runs: Vec<(f64, usize)> = Vec::new();
    let mut stacked = Vec::with_capacity(rows.len());
    let mut top = 0.0;
    for &(wish, height) in rows {
        let mut run = (wish - top, 1);
        while let Some(above) = runs.pop_if(|above| above.0 / above.1 as f64 > run.0 / run.1 as f64) {
            run = (run.0 + above.0, run.1 + above.1);
        }
        runs.push(run);
        stacked.push(top);
        top += height;
    }
    let shifts = runs.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    let within = |shift: f64| if slack < 0.0 { slack / 2.0 } else { shift.clamp(-OVERHANG, slack + OVERHANG) };
    stacked.into_iter().zip(shifts).map(|(top, shift)| (top + within(shift)).round()).collect()
}
