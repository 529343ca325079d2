//! Draws the traffic on the canvas that lies over the structure.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use indexmap::IndexMap;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlElement, Path2d};

use crate::stage::camera::View;
use crate::stage::layout::{Layout, Leg, Point, Rect, Track, point};
use crate::stage::text::{Face, computed_style, context_of};
use crate::stage::token::MessageToken;
use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::jms::MessageId;
use jms_sandbox_web::stage::shape::LegShape;
use jms_sandbox_web::stage::traffic::{ENDING_MS, Traffic, TrafficEnding, TrafficLane};

pub(super) struct Painter {
    canvas: HtmlCanvasElement,
    pen: CanvasRenderingContext2d,
    font: String,
    colours: IndexMap<&'static str, String>,
    outlines: IndexMap<&'static str, Path2d>,
    /// The browser copies a canvas that was touched, so a blank one is left alone.
    is_blank: bool,
}

pub(super) struct CanvasFrame<'a> {
    pub layout: &'a Layout,
    pub view: View,
    pub size: Point,
    pub now_ms: f64,
    pub selected: Option<MessageId>,
}

impl CanvasFrame<'_> {
    fn sight(&self) -> Rect {
        self.view.sight(self.size).grown(10.0)
    }
}

impl Painter {
    pub fn new(canvas: HtmlCanvasElement) -> Option<Self> {
        let pen = context_of(&canvas)?;
        let font = format!("600 11px {}", computed_style(&canvas, "font-family"));
        let (colours, outlines) = Default::default();
        Some(Self { canvas, pen, font, colours, outlines, is_blank: true })
    }

    pub fn forget_colours(&mut self) {
        self.colours.clear();
    }

    /// The value of `--message-<name>`. A canvas cannot read `light-dark()`, so the element's own colour resolves it.
    fn colour(&mut self, name: &'static str) -> String {
        let canvas: &HtmlElement = self.canvas.unchecked_ref();
        let resolve = || {
            canvas.style().set_property("color", &format!("var(--message-{name})")).ok();
            computed_style(canvas, "color")
        };
        self.colours.entry(name).or_insert_with(resolve).clone()
    }

    fn outline(&mut self, data: &'static str) -> Option<Path2d> {
        if !self.outlines.contains_key(data) {
            self.outlines.insert(data, Path2d::new_with_path_string(data).ok()?);
        }
        self.outlines.get(data).cloned()
    }

    pub fn paint(&mut self, traffic: &Traffic, frame: &CanvasFrame) {
        let density = gloo::utils::window().device_pixel_ratio();
        let (width, height) = ((frame.size.x * density).round() as u32, (frame.size.y * density).round() as u32);
        if (self.canvas.width(), self.canvas.height()) != (width, height) {
            self.canvas.set_width(width);
            self.canvas.set_height(height);
        }
        if !std::mem::replace(&mut self.is_blank, true) {
            self.pen.reset_transform().ok();
            self.pen.clear_rect(0.0, 0.0, f64::from(width), f64::from(height));
        }
        let View { offset, scale } = frame.view;
        let pixels = View { offset: point(offset.x * density, offset.y * density), scale: scale * density };
        self.pen.set_transform(pixels.scale, 0.0, 0.0, pixels.scale, pixels.offset.x, pixels.offset.y).ok();
        self.pen.set_line_cap("round");
        self.pen.set_line_join("round");

        let lanes = traffic.lanes.iter();
        let lanes = lanes.filter_map(|(leg, lane)| {
            Some((leg, lane, lane.shape.get_or_init(|| frame.layout.route(leg).map(LegShape::of)).as_ref()?))
        });
        let lanes: Vec<_> = lanes.filter(|(.., shape)| shape.bounds.overlaps(frame.sight())).collect();
        let labels = self.paint_flows(&lanes, frame, traffic);
        self.paint_dots(&lanes, frame);
        for (ending, start_ms) in &traffic.endings {
            self.paint_ending(ending, (frame.now_ms - start_ms) / ENDING_MS, frame);
        }
        self.paint_labels(&labels);
    }

    /// A leg in use is tinted; one that carries more than its dots show is as thick as its rate. Returns the rates' labels.
    fn paint_flows(
        &mut self,
        lanes: &[(&Leg, &TrafficLane, &LegShape)],
        frame: &CanvasFrame,
        traffic: &Traffic,
    ) -> Vec<(Point, String)> {
        let (colour, halo) = (self.colour("flow"), self.colour("halo"));
        let pen = &self.pen;
        pen.set_stroke_style_str(&colour);
        // A sample says little about any one leg.
        let (mut labels, is_adorned) = (Vec::new(), traffic.sample() == 1);
        for &(leg, lane, shape) in lanes.iter().filter(|(leg, ..)| !matches!(leg, Leg::Work(_))) {
            let Some((rate, text)) = lane.meter.reading() else {
                if is_adorned && lane.dots.first().is_some_and(|dot| dot.start_ms <= frame.now_ms) {
                    self.is_blank = false;
                    pen.set_line_width(1.5);
                    pen.stroke_with_path(shape.path(path_of));
                }
                continue;
            };
            let width = (1.5 + 1.6 * rate.max(1.0).log10()).min(9.0);
            self.is_blank = false;
            pen.set_line_width(width);
            pen.stroke_with_path(shape.path(path_of));
            if is_adorned && !traffic.is_still {
                // Beads that drift along show which way it flows.
                let beads = js_sys::Array::of2(&0.into(), &14.into());
                pen.save();
                pen.set_stroke_style_str(&halo);
                pen.set_line_dash(&beads).ok();
                pen.set_line_dash_offset(-(frame.now_ms / 16.0 % 14.0));
                pen.set_line_width(width * 0.55);
                pen.stroke_with_path(shape.path(path_of));
                pen.restore();
            }
            let place = is_adorned.then(|| label_place(leg, &shape.track, Face::Strong.width(&text), frame.layout));
            labels.extend(place.flatten().map(|at| (at, text)));
        }
        labels
    }

    fn paint_dots(&mut self, lanes: &[(&Leg, &TrafficLane, &LegShape)], frame: &CanvasFrame) {
        let mut places = BTreeMap::<MessageToken, Vec<Point>>::new();
        let mut selected = Vec::new();
        let sight = frame.sight();
        for &(leg, lane, shape) in lanes {
            for dot in &lane.dots {
                let at = dot.share(leg, frame.now_ms).map(|share| shape.track.at(share));
                let Some(at) = at.filter(|&at| sight.overlaps(at.into())) else { continue };
                places.entry(dot.token).or_default().push(at);
                selected.extend((frame.selected == Some(dot.message.id)).then_some(at));
            }
        }
        places.into_iter().for_each(|(token, places)| _ = self.stamp(token, &places));
        selected.into_iter().for_each(|at| self.ring(at, 10.0, "persistent"));
    }

    fn stamp(&mut self, token: MessageToken, places: &[Point]) -> Option<()> {
        let (body, mark) = (self.outline(token.outline())?, token.mark_outline().and_then(|mark| self.outline(mark)));
        let (colour, halo) = (self.colour(token.tone()), self.colour("halo"));
        self.is_blank = false;
        let pen = &self.pen;
        pen.save();
        pen.set_fill_style_str(&colour);
        pen.set_stroke_style_str(&halo);
        pen.set_line_width(1.5);
        let mut origin = Point::default();
        for &at in places {
            pen.translate(at.x - origin.x, at.y - origin.y).ok();
            origin = at;
            pen.stroke_with_path(&body);
            pen.fill_with_path_2d(&body);
            if let Some(mark) = &mark {
                pen.stroke_with_path(mark);
            }
        }
        pen.restore();
        Some(())
    }

    fn ring(&mut self, at: Point, radius: f64, tone: &'static str) {
        let colour = self.colour(tone);
        self.is_blank = false;
        self.pen.set_stroke_style_str(&colour);
        self.pen.set_line_width(2.0);
        self.pen.begin_path();
        self.pen.arc(at.x, at.y, radius, 0.0, TAU).ok();
        self.pen.stroke();
    }

    fn paint_ending(&mut self, ending: &TrafficEnding, share: f64, frame: &CanvasFrame) -> Option<()> {
        let layout = frame.layout;
        let at = match *ending {
            _ if share < 0.0 => return None,
            TrafficEnding::Gone(member, ref backlog_key, _) => layout.head(member, Some(backlog_key))?,
            TrafficEnding::Acknowledged(client) => layout.listener(client).filter(|_| client.kind == Kind::Consumer)?,
            TrafficEnding::Refused(client) => layout.port(client)?,
        };
        frame.sight().overlaps(at.into()).then_some(())?;
        self.pen.set_global_alpha(1.0 - share * share);
        match *ending {
            TrafficEnding::Gone(.., token) => {
                self.stamp(token, &[point(at.x + 34.0 * share, at.y + 22.0 * share * share)])?
            }
            TrafficEnding::Acknowledged(_) => {
                self.pen.set_global_alpha((1.0 - 2.0 * share).max(0.0));
                self.ring(at, 7.0 + 8.0 * share, "done");
            }
            TrafficEnding::Refused(_) => self.ring(at, 4.0 + 10.0 * share, "expired"),
        }
        self.pen.set_global_alpha(1.0);
        Some(())
    }

    /// A label that would cover an earlier one is left out.
    fn paint_labels(&mut self, labels: &[(Point, String)]) {
        if labels.is_empty() {
            return;
        }
        let (ink, halo) = (self.colour("persistent"), self.colour("halo"));
        let pen = &self.pen;
        pen.set_font(&self.font);
        pen.set_text_align("center");
        pen.set_fill_style_str(&ink);
        pen.set_stroke_style_str(&halo);
        pen.set_line_width(4.0);
        let mut taken: Vec<Point> = Vec::new();
        for (at, text) in labels {
            if !taken.iter().any(|other| (other.x - at.x).abs() < 36.0 && (other.y - at.y).abs() < 12.0) {
                pen.stroke_text(text, at.x, at.y).ok();
                pen.fill_text(text, at.x, at.y).ok();
                taken.push(*at);
            }
        }
    }
}

/// By the end of the leg that it shares with no other, or else on the leg near that end, where it covers no words.
fn label_place(leg: &Leg, track: &Track, width: f64, layout: &Layout) -> Option<Point> {
    let (start, end) = (track.at(0.0), track.at(1.0));
    let best = match leg {
        Leg::Connect(..) | Leg::Export(..) | Leg::ToLink(..) => point(start.x + width / 2.0 + 4.0, start.y - 8.0),
        Leg::Onward(..) => point(start.x - width / 2.0 - 4.0, start.y - 8.0),
        Leg::Transfer(..) => point(end.x + width / 2.0 + 28.0, end.y + 4.0),
        Leg::Dispatch(..) | Leg::Import(..) => point(end.x - width / 2.0 - 30.0, end.y + 4.0),
        Leg::Deliver { .. } | Leg::Work(_) | Leg::FromLink(..) => point(end.x - width / 2.0 - 4.0, end.y + 17.0),
    };
    let near = (width + 12.0) / track.length().max(1.0);
    let is_by_start = matches!(leg, Leg::Connect(..) | Leg::Export(..) | Leg::Onward(..) | Leg::ToLink(..));
    let on_leg = track.at(if is_by_start { near } else { 1.0 - near }.clamp(0.0, 1.0));
    let is_free = |at: &Point| !layout.has_words_in(Rect { x: at.x - width / 2.0, y: at.y - 8.0, width, height: 8.0 });
    [best, point(on_leg.x, on_leg.y + 4.0)].into_iter().find(is_free)
}

fn path_of(data: &str) -> Path2d {
    Path2d::new_with_path_string(data).expect("any text makes a path")
}
