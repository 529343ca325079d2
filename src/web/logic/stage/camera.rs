//! Which part of the stage is in view: fitted to the picture until the person moves it.

use super::layout::{Point, Rect, point};

const MARGIN: f64 = 10.0;
const LARGEST_FIT: f64 = 1.7;
const SCALES: (f64, f64) = (0.02, 4.0);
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

#[derive(Default)]
pub struct Camera {
    pub size: Point,
    pub bounds: Rect,
    /// None fits the bounds.
    chosen: Option<View>,
    /// None jumps to the goal.
    shown: Option<View>,
}

impl Camera {
    pub fn is_fitted(&self) -> bool {
        self.chosen.is_none()
    }

    pub fn goal(&self) -> View {
        self.chosen.unwrap_or_else(|| {
            let along = |room: f64, length: f64| (room - 2.0 * MARGIN) / length.max(1.0);
            let scale = along(self.size.x, self.bounds.width).min(along(self.size.y, self.bounds.height));
            let (scale, centre) = (scale.clamp(SCALES.0, LARGEST_FIT), self.bounds.centre());
            View { scale, offset: point(self.size.x / 2.0 - centre.x * scale, self.size.y / 2.0 - centre.y * scale) }
        })
    }

    pub fn fit(&mut self) {
        self.chosen = None;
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
        let scale = (view.scale * factor).clamp(SCALES.0, SCALES.1);
        self.choose(View { offset: about.towards(view.offset, scale / view.scale), scale });
    }

    /// Pans as little as will bring this part of the screen into view.
    pub fn reveal(&mut self, rect: Rect) {
        let along = |start: f64, end: f64, room: f64| {
            if start < 0.0 { MARGIN - start } else { (room - end).min(0.0).max(-start) }
        };
        let by = point(along(rect.x, rect.right(), self.size.x), along(rect.y, rect.bottom(), self.size.y));
        if !self.is_fitted() && by != Point::default() {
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
