//! A leg as the present layout has it.

use std::cell::OnceCell;

use web_sys::Path2d;

use crate::stage::layout::{Rect, Route, Track};

pub(super) struct Shape {
    pub track: Track,
    pub bounds: Rect,
    route: Route,
    /// Most legs of a crowd are never stroked.
    path: OnceCell<Path2d>,
}

impl Shape {
    pub fn of(route: Route) -> Self {
        let track = route.track();
        Self { bounds: track.bounds(), track, route, path: OnceCell::new() }
    }

    pub fn path(&self) -> &Path2d {
        self.path.get_or_init(|| Path2d::new_with_path_string(&self.route.data()).expect("any text makes a path"))
    }
}
