//! A leg as the present layout has it.

use std::any::Any;
use std::cell::OnceCell;

use crate::stage::layout::{Rect, Route, Track};

pub struct LegShape {
    pub track: Track,
    pub bounds: Rect,
    route: Route,
    /// Most legs of a crowd are never stroked.
    path: OnceCell<Box<dyn Any>>,
}

impl LegShape {
    pub fn of(route: Route) -> Self {
        let track = route.track();
        Self { bounds: track.bounds(), track, route, path: OnceCell::new() }
    }

    /// The painter's own form of the route, which `make` gives once, from SVG path data.
    pub fn path<P: Any>(&self, make: fn(&str) -> P) -> &P {
        self.path.get_or_init(|| Box::new(make(&self.route.data()))).downcast_ref().expect("there is one painter")
    }
}
