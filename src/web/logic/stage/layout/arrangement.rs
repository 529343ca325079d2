//! Which way the stage runs, and in how many columns: whatever suits the shape of the room.

use super::{Layout, Outline, Point, Rect};
use crate::stage::camera::LARGEST_FIT;
use crate::stage::detail::Detail;
use jms_sandbox_core::domain::Kind;

const MAX_COLUMNS: usize = 8;
/// A plainer arrangement stays unless another can be drawn this much larger.
const WORTH_A_CHANGE: f64 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrangement {
    /// Producers stand above the servers and consumers below, and not at their sides.
    pub is_upright: bool,
    pub server_columns: usize,
    pub client_columns: usize,
    /// Added to each member, for long names.
    pub extra_width: f64,
}

impl Default for Arrangement {
    fn default() -> Self {
        Self { is_upright: false, server_columns: 1, client_columns: 1, extra_width: 0.0 }
    }
}

impl Rect {
    /// 1 if it just fits.
    pub fn scale_in(self, room: Point) -> f64 {
        (room.x / self.width.max(1.0)).min(room.y / self.height.max(1.0))
    }
}

impl Arrangement {
    /// If none fits and it `scrolls`, one that only has to be moved up and down is best.
    pub fn for_room(outline: &Outline, room: Point, scrolls: bool) -> Self {
        let widest = outline.blocks.iter().map(|block| block.servers.len()).chain(outline.strays.iter().copied()).max();
        let producers = outline.clients.iter().filter(|client| client.key.kind == Kind::Producer).count();
        let clients = producers.max(outline.clients.len() - producers) + usize::from(outline.has_vacancies);
        let merit = |arrangement| {
            let bounds = Layout::bounds_of(outline, arrangement);
            let scale = bounds.scale_in(room).min(LARGEST_FIT);
            (u8::from(scale >= 1.0) + u8::from(scrolls && bounds.width <= room.x), scale)
        };
        let mut best = (Self::default(), merit(Self::default()));
        for is_upright in [false, true] {
            // Left to right is how it is explained, so a wide room keeps that while it can.
            if is_upright && room.x > room.y && (best.1.1 >= 1.0 || !scrolls) {
                break;
            }
            for server_columns in 1..=widest.unwrap_or(1).clamp(1, MAX_COLUMNS) {
                // The plainest comes first: a column of clients at each side, or a row above and below.
                let most = clients.div_ceil(if is_upright { 1 } else { 3 }).clamp(1, MAX_COLUMNS);
                for client_columns in (1..=most).map(|count| if is_upright { most + 1 - count } else { count }) {
                    let candidate = Self { is_upright, server_columns, client_columns, extra_width: 0.0 };
                    let ((rank, scale), (best_rank, best_scale)) = (merit(candidate), best.1);
                    let lead = if best_scale >= 1.0 && is_upright == best.0.is_upright { WORTH_A_CHANGE } else { 1.03 };
                    if rank > best_rank || (rank == best_rank && scale > best_scale * lead) {
                        best = (candidate, (rank, scale));
                    }
                }
            }
        }
        // Names that are not long take only room that costs nothing.
        let fits = |&wider: &Self| {
            let bounds = Layout::bounds_of(outline, wider);
            let is_free = outline.detail == Detail::Brief && wider.extra_width <= 40.0 && merit(wider) >= best.1;
            bounds.width <= room.x && (outline.has_long_names || is_free)
        };
        [160.0, 120.0, 80.0, 40.0]
            .into_iter()
            .map(|extra_width| Self { extra_width, ..best.0 })
            .find(fits)
            .unwrap_or(best.0)
    }
}
