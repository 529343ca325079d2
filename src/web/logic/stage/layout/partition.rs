//! The line across a cluster that a partition has split.

use super::{GridCell, Layout, Point, Rect, point};
use jms_sandbox_core::domain::ServerId;

impl Layout {
    /// It runs between any two neighbours that are on different sides. `sides` has a cluster's servers in their order.
    pub fn partition_line(&self, cluster: Rect, sides: &[(ServerId, u32)]) -> Vec<[Point; 2]> {
        let cells: Vec<(GridCell, u32)> =
            sides.iter().filter_map(|&(id, side)| Some((*self.servers.get(&id)?, side))).collect();
        let (columns, half_gap) = (self.arrangement.server_columns, self.sizes().column_gap / 2.0);
        let mut pieces = Vec::new();
        for (index, &(GridCell { rect, column, channel }, side)) in cells.iter().enumerate() {
            let is_last = column + 1 == columns;
            let left = if column == 0 { cluster.x } else { rect.x - half_gap };
            let right = if is_last { cluster.right() } else { rect.right() + half_gap };
            let next_row = cells.get(index - column + columns).map(|(cell, _)| cell.channel);
            if let Some((below, _)) = cells.get(index + columns).filter(|(_, other)| *other != side) {
                pieces.push([point(left, below.channel), point(right, below.channel)]);
            }
            if !is_last && cells.get(index + 1).is_some_and(|(_, other)| *other != side) {
                pieces.push([point(right, channel), point(right, next_row.unwrap_or(cluster.bottom()))]);
            }
        }
        pieces
    }
}
