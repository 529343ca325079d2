//! Which part of the stage is in view, and in how much detail: fitted to the picture until the person moves it.
//!
//! The scale never goes below that at which text can be read. Zooming changes the detail instead.

use super::detail::Detail;
use super::layout::{Point, Rect, point};

const MARGIN: f64 = 8.0;
pub(super) const LARGEST_FIT: f64 = 1.7;
const LARGEST: f64 = 4.0;
/// At this many times the least scale, there is room for more detail.
const MORE_DETAIL: f64 = 1.5;
/// In this time the view covers about two thirds of the way to where it should be.
const EASING_MS: f64 = 90.0;

/// A point of the stage is at `point * scale + offset` on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub offset: Point,
    pub scale: f64,
}

impl View {
    /// The part of the stage that a screen of this size shows.
    pub fn sight(self, size: Point) -> Rect {
        let Self { offset, scale } = self;
        Rect { x: -offset.x / scale, y: -offset.y / scale, width: size.x / scale, height: size.y / scale }
    }
}

pub struct Camera {
    pub size: Point,
    /// 1, but for presenter mode.
    pub least_scale: f64,
    /// The most that fits.
    pub fitted_detail: Detail,
    bounds: Rect,
    /// None fits the bounds.
    chosen: Option<View>,
    /// Set while the person has zoomed in past the detail that fits.
    closer: Option<Detail>,
    /// Until the picture in another detail has come: which share of its width and height goes where on the screen.
    anchor: Option<(Point, Point)>,
    /// None jumps to the goal.
    shown: Option<View>,
}

impl Default for Camera {
    fn default() -> Self {
        let (size, fitted_detail, bounds) = Default::default();
        Self { size, least_scale: 1.0, fitted_detail, bounds, chosen: None, closer: None, anchor: None, shown: None }
    }
}

impl Camera {
    /// What a picture may fill, in the stage's units at the least scale.
    pub fn room(&self) -> Point {
        let along = |length: f64| ((length - 2.0 * MARGIN) / self.least_scale).max(0.0);
        point(along(self.size.x), along(self.size.y))
    }

    pub fn closer(&self) -> Option<Detail> {
        self.closer
    }

    /// Whether some of the fitted picture lies out of view.
    pub fn overflows(&self) -> bool {
        self.bounds.width > self.room().x || self.bounds.height > self.room().y
    }

    pub fn show(&mut self, bounds: Rect) {
        self.bounds = bounds;
        if let Some((share, at)) = self.anchor.take() {
            let scale = self.goal().scale;
            let fixed = point(bounds.x + bounds.width * share.x, bounds.y + bounds.height * share.y);
            self.choose(View { offset: point(at.x - fixed.x * scale, at.y - fixed.y * scale), scale });
        }
    }

    pub fn is_fitted(&self) -> bool {
        self.chosen.is_none()
    }

    pub fn goal(&self) -> View {
        self.chosen.map_or_else(|| self.fitted(), |view| View { scale: view.scale.max(self.least_scale), ..view })
    }

    /// What is too large begins at its top left corner.
    fn fitted(&self) -> View {
        let (&Self { bounds, size, least_scale, .. }, room) = (self, self.room());
        let largest = if self.fitted_detail == Detail::Full { LARGEST_FIT } else { MORE_DETAIL - 0.1 };
        let scale =
            (room.x / bounds.width.max(1.0)).min(room.y / bounds.height.max(1.0)).clamp(1.0, largest) * least_scale;
        let along = |room: f64, start: f64, length: f64| ((room - length * scale) / 2.0).max(MARGIN) - start * scale;
        View { scale, offset: point(along(size.x, bounds.x, bounds.width), along(size.y, bounds.y, bounds.height)) }
    }

    pub fn fit(&mut self) {
        (self.chosen, self.closer, self.anchor) = (None, None, None);
    }

    /// Ends the glide, as under a finger.
    pub fn jump(&mut self) {
        self.shown = None;
    }

    pub fn pan(&mut self, by: Point) {
        let View { offset, scale } = self.goal();
        self.choose(View { offset: point(offset.x + by.x, offset.y + by.y), scale });
    }

    /// What is at `about` on the screen stays there; None is the centre.
    pub fn zoom(&mut self, factor: f64, about: Option<Point>) {
        let (view, about) = (self.goal(), about.unwrap_or(point(self.size.x / 2.0, self.size.y / 2.0)));
        let (detail, least, scale) = (self.closer.unwrap_or(self.fitted_detail), self.least_scale, view.scale * factor);
        let (next, scale) = match detail.more() {
            _ if self.anchor.is_some() => return,
            Some(more) if scale > MORE_DETAIL * least => (more, least),
            _ if factor < 1.0 && self.closer.is_none() && scale <= self.fitted().scale => return self.fit(),
            _ if scale >= least => (detail, scale.min(LARGEST)),
            _ if detail.less() <= Some(self.fitted_detail) => return self.fit(),
            _ => (detail.less().unwrap_or(detail), MORE_DETAIL * least),
        };
        if next == detail {
            return self.choose(View { offset: about.towards(view.offset, scale / view.scale), scale });
        }
        let share = |at: f64, offset: f64, start: f64, length: f64| {
            (((at - offset) / view.scale - start) / length.max(1.0)).clamp(0.0, 1.0)
        };
        let Rect { x, y, width, height } = self.bounds;
        self.anchor =
            Some((point(share(about.x, view.offset.x, x, width), share(about.y, view.offset.y, y, height)), about));
        (self.closer, self.chosen) = (Some(next), Some(View { scale, ..view }));
    }

    /// Pans as little as will bring this part of the screen into view.
    pub fn reveal(&mut self, rect: Rect) {
        let along = |start: f64, end: f64, room: f64| {
            if start < 0.0 { MARGIN - start } else { (room - end).min(0.0).max(-start) }
        };
        let by = point(along(rect.x, rect.right(), self.size.x), along(rect.y, rect.bottom(), self.size.y));
        if (!self.is_fitted() || self.overflows()) && by != Point::default() {
            self.pan(by);
        }
    }

    /// Some of the picture always stays in view.
    fn choose(&mut self, View { offset, scale }: View) {
        let keep = |offset: f64, start: f64, end: f64, room: f64| {
            offset.max(40.0 - end * scale).min(room - 40.0 - start * scale)
        };
        let Self { bounds, size, .. } = *self;
        let offset =
            point(keep(offset.x, bounds.x, bounds.right(), size.x), keep(offset.y, bounds.y, bounds.bottom(), size.y));
        self.chosen = Some(View { offset, scale });
    }

    /// The view to draw now.
    pub fn glide(&mut self, elapsed_ms: f64) -> View {
        if let Some(view) = self.shown.filter(|_| self.anchor.is_some()) {
            return view;
        }
        let (goal, share) = (self.goal(), 1.0 - (-elapsed_ms / EASING_MS).exp());
        let is_far =
            |view: &View| view.offset.distance(goal.offset) > 0.3 || (view.scale / goal.scale - 1.0).abs() > 0.001;
        let view = self.shown.filter(is_far).map_or(goal, |view| View {
            offset: view.offset.towards(goal.offset, share),
            scale: view.scale + (goal.scale - view.scale) * share,
        });
        *self.shown.insert(view)
    }
}
