//! Points, boxes, and the routes that lines and moving messages follow.

use std::fmt::Write;

const CORNER_RADIUS: f64 = 8.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn distance(self, other: Self) -> f64 {
        ((self.x - other.x).powi(2) + (self.y - other.y).powi(2)).sqrt()
    }

    pub fn towards(self, other: Self, share: f64) -> Self {
        point(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl From<Point> for Rect {
    fn from(Point { x, y }: Point) -> Self {
        Self { x, y, width: 0.0, height: 0.0 }
    }
}

impl Rect {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        point(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.x <= other.right() && other.x <= self.right() && self.y <= other.bottom() && other.y <= self.bottom()
    }

    pub fn grown(self, by: f64) -> Self {
        Self { x: self.x - by, y: self.y - by, width: self.width + 2.0 * by, height: self.height + 2.0 * by }
    }

    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self { x, y, width: self.right().max(other.right()) - x, height: self.bottom().max(other.bottom()) - y }
    }

    /// As a style rather than an attribute, so that a change glides.
    pub fn placement(self) -> String {
        format!("transform:translate({}px,{}px)", self.x, self.y)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RouteSegment {
    Line(Point),
    Curve(Point, Point, Point),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    start: Point,
    end: Point,
    segments: Vec<RouteSegment>,
}

impl Route {
    pub fn starting(start: Point) -> Self {
        Self { start, end: start, segments: Vec::new() }
    }

    /// Goes on in straight lines, with rounded corners.
    pub fn through(mut self, stops: &[Point]) -> Self {
        let mut stops: Vec<_> = std::iter::once(self.end).chain(stops.iter().copied()).collect();
        stops.dedup();
        for corner in stops.windows(3) {
            let (from, at, to) = (corner[0], corner[1], corner[2]);
            let radius = CORNER_RADIUS.min(at.distance(from) / 2.0).min(at.distance(to) / 2.0);
            let (before, after) =
                (at.towards(from, radius / at.distance(from)), at.towards(to, radius / at.distance(to)));
            self.segments.push(RouteSegment::Line(before));
            self.segments.push(RouteSegment::Curve(before.towards(at, 0.55), after.towards(at, 0.55), after));
        }
        self.end = stops[stops.len() - 1];
        self.segments.push(RouteSegment::Line(self.end));
        self
    }

    /// Goes on in an S that leaves and arrives level.
    pub fn sweep(mut self, to: Point) -> Self {
        let middle = (self.end.x + to.x) / 2.0;
        self.segments.push(RouteSegment::Curve(point(middle, self.end.y), point(middle, to.y), to));
        self.end = to;
        self
    }

    /// SVG path data.
    pub fn data(&self) -> String {
        let mut data = String::new();
        // Whole numbers format several times faster, and every straight run already lies on them.
        let mut put = |command: char, at: Point| {
            let _ = write!(data, "{command}{} {}", at.x.round() as i32, at.y.round() as i32);
        };
        put('M', self.start);
        for segment in &self.segments {
            match *segment {
                RouteSegment::Line(to) => put('L', to),
                RouteSegment::Curve(first, second, to) => {
                    put('C', first);
                    put(' ', second);
                    put(' ', to);
                }
            }
        }
        data
    }

    pub fn track(&self) -> Track {
        let mut marks = vec![(0.0, self.start)];
        for segment in &self.segments {
            let from = marks[marks.len() - 1].1;
            let mut mark = |to: Point| {
                let (length, last) = marks[marks.len() - 1];
                marks.push((length + last.distance(to), to));
            };
            match *segment {
                RouteSegment::Line(to) => mark(to),
                RouteSegment::Curve(first, second, to) => {
                    let steps = (from.distance(to) / 4.0).clamp(2.0, 24.0) as u32;
                    for share in (1..=steps).map(|step| f64::from(step) / f64::from(steps)) {
                        let middle = first.towards(second, share);
                        let early = from.towards(first, share).towards(middle, share);
                        mark(early.towards(middle.towards(second.towards(to, share), share), share));
                    }
                }
            }
        }
        Track(marks)
    }
}

/// A route as short straight pieces, each with the distance from the start.
pub struct Track(Vec<(f64, Point)>);

impl Track {
    pub fn length(&self) -> f64 {
        self.0[self.0.len() - 1].0
    }

    pub fn bounds(&self) -> Rect {
        self.0.iter().fold(self.0[0].1.into(), |bounds: Rect, &(_, at)| bounds.union(at.into()))
    }

    /// `share` runs from 0 at the start to 1 at the end.
    pub fn at(&self, share: f64) -> Point {
        let distance = self.length() * share;
        let next = self.0.partition_point(|&(reached, _)| reached <= distance);
        let (before, from) = self.0[next.saturating_sub(1)];
        self.0.get(next).map_or(from, |&(after, to)| from.towards(to, (distance - before) / (after - before)))
    }
}
