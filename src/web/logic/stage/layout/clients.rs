//! Places producers and consumers level with what they are attached to, so that their lines do not cross.

use super::{CLIENT_WIDTH, CONSUMER_PORT, ClientOutline, GridCell, Layout, MEMBER_PORT, Rect};
use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::sort::OrderBy;

pub(super) const COLUMN_GAP: f64 = 20.0;
const ROW_GAP: f64 = 10.0;
/// How far a client may stand above or below the servers, to have a straight line.
const OVERHANG: f64 = 12.0;

impl Layout {
    pub(super) fn place_clients(&mut self, clients: &[ClientOutline], columns: usize) {
        for producers in [true, false] {
            let side = clients.iter().filter(|client| (client.key.kind == Kind::Producer) == producers);
            let mut wishes: Vec<_> = side.map(|client| (self.wished_top(client), client)).collect();
            wishes.order_by(|one, other| self.level(one.1).total_cmp(&self.level(other.1)));
            let rows: Vec<_> = wishes.chunks(columns).collect();
            let tallest =
                |row: &[(f64, &ClientOutline)]| row.iter().map(|(_, client)| client.height).fold(0.0, f64::max);
            let wished: Vec<_> = rows.iter().map(|row| (row[0].0, tallest(row) + ROW_GAP)).collect();
            let tops = spread(&wished, self.middle.height + ROW_GAP);
            let gutter =
                (self.middle.height.max(wished.iter().map(|row| row.1).sum()) / 10.0).clamp(44.0, 200.0).round();
            for (row, y) in rows.iter().zip(tops) {
                for (column, (_, client)) in row.iter().enumerate() {
                    let offset = gutter + column as f64 * (CLIENT_WIDTH + COLUMN_GAP);
                    // The lanes on the left already give a producer's line some room.
                    let x = if producers { 12.0 - offset - CLIENT_WIDTH } else { self.middle.right() + offset };
                    let rect = Rect { x, y, width: CLIENT_WIDTH, height: client.height };
                    self.clients.insert(client.key, GridCell { rect, column, channel: y - ROW_GAP / 2.0 });
                    self.pools.insert(client.key, client.pools.clone());
                }
            }
        }
    }

    /// The mean height at which its lines meet the servers.
    fn level(&self, client: &ClientOutline) -> f64 {
        if let Some(gate) = client.server.and_then(|server| self.gate(server)) {
            return gate.y;
        }
        let places = client.members.iter().filter_map(|&member| self.members.get(&self.stand_in(member)));
        let (sum, count) =
            places.fold((0.0, 0.0), |(sum, count), place| (sum + place.rect.y + MEMBER_PORT, count + 1.0));
        if count == 0.0 { self.middle.centre().y } else { sum / count }
    }

    fn wished_top(&self, client: &ClientOutline) -> f64 {
        self.level(client)
            - match client.key.kind {
                Kind::Producer => super::routes::PRODUCER_PORT,
                Kind::Consumer => CONSUMER_PORT,
                _ => client.height / 2.0,
            }
    }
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
