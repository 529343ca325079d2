//! A rate over time, with points that the pointer or the keyboard moves.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use crate::sandbox::{use_live, use_sandbox};
use crate::widgets::{grouped, use_id, use_size};
use jms_sandbox_core::domain::RatePoint;
use jms_sandbox_core::plural::{clock, rounded};
use jms_sandbox_core::sim::series::Unit;
use jms_sandbox_core::study::drawing::{Scale, time_ticks};
use jms_sandbox_web::lab::traffic::Traffic;

/// More points than this would cover each other, so they get no handles.
const MOST_HANDLES: usize = 60;
const TOP: f64 = 20.0;
const BELOW: f64 = 19.0;
const RIGHT: f64 = 14.0;
/// How near a press must come to a point to take it.
const REACH: f64 = 14.0;
const KEYS: &str = "Arrow keys move the point, further with Shift. Enter adds one beside it, and Delete removes it.";

/// Between the curve's units and pixels.
#[derive(Clone, Copy, PartialEq)]
struct Frame {
    left: f64,
    size: (f64, f64),
    length_ms: u64,
    scale: Scale,
}

impl Frame {
    fn of(traffic: &Traffic, size: (f64, f64)) -> Self {
        let scale =
            Scale::up_to(traffic.peak().max(0.01) * 1.2, Unit::Count, ((size.1 - TOP - BELOW) / 20.0).clamp(2.0, 6.0));
        let left = scale.ticks().map(|tick| rounded(tick).len()).max().unwrap_or(1) as f64 * 7.0 + 14.0;
        Self { left, size, length_ms: traffic.length_ms(), scale }
    }

    fn x(self, at_ms: u64) -> f64 {
        (self.left + (self.size.0 - RIGHT - self.left) * at_ms as f64 / self.length_ms as f64).round()
    }

    fn y(self, per_second: f64) -> f64 {
        (TOP + (self.size.1 - TOP - BELOW) * (1.0 - per_second / self.scale.top)).max(6.0).round()
    }

    /// Round steps, of which the picture has about this many across and up.
    fn steps(self, across: f64, up: f64) -> (f64, f64) {
        let step_ms = time_ticks(0, self.length_ms, across).nth(1).unwrap_or(1);
        (step_ms as f64, Scale::up_to(self.scale.top * 1e3, Unit::Count, up).ticks().nth(1).unwrap_or(1.0) / 1e3)
    }

    /// Above the picture the rate goes on rising, and the scale follows when the point is let go.
    fn point_at(self, (x, y): (f64, f64)) -> (u64, f64) {
        let (step_ms, step) = self.steps(240.0, 100.0);
        let at_ms = (x - self.left) / (self.size.0 - RIGHT - self.left) * self.length_ms as f64;
        let per_second = (1.0 - (y - TOP) / (self.size.1 - TOP - BELOW)) * self.scale.top;
        (((at_ms / step_ms).round() * step_ms) as u64, (per_second / step).round() * step)
    }
}

#[derive(Clone, PartialEq)]
struct Drag {
    traffic: Traffic,
    index: usize,
    /// Until the pointer leaves this place, the point stays exactly as it was.
    from: Option<(f64, f64)>,
}

#[derive(PartialEq, Properties)]
pub(super) struct CurveProps {
    pub traffic: Traffic,
    pub caption: AttrValue,
    /// Without it, the curve is only shown.
    #[prop_or_default]
    pub onchange: Option<Callback<Traffic>>,
}

fn in_words(point: &RatePoint) -> String {
    format!("{} a second at {}", rounded(point.per_second), clock(point.at_ms))
}

#[component]
pub(super) fn CurveEditor(CurveProps { traffic, caption, onchange }: &CurveProps) -> Html {
    let (node, help, render) = (use_node_ref(), use_id(), use_force_update());
    // Events can come faster than renders, so neither is state.
    let (drag, to_focus) = (use_mut_ref(|| None::<Drag>), use_mut_ref(|| None::<usize>));
    let frame = Frame::of(traffic, use_size(&node).unwrap_or((400.0, 120.0)));
    use_effect({
        let (node, to_focus) = (node.clone(), to_focus.clone());
        move || {
            let handle = to_focus
                .take()
                .and_then(|index| node.cast::<Element>()?.query_selector_all(".point").ok()?.get(index as u32));
            handle.map(|handle| handle.unchecked_into::<HtmlElement>().focus());
        }
    });
    let change = onchange.clone().filter(|_| traffic.points.len() <= MOST_HANDLES);
    let place_of = {
        let node = node.clone();
        move |event: &MouseEvent| {
            let rect = node.cast::<Element>().expect("it is rendered").get_bounding_client_rect();
            (f64::from(event.client_x()) - rect.left(), f64::from(event.client_y()) - rect.top())
        }
    };
    let taken = move |traffic: &Traffic, (x, y): (f64, f64)| {
        let distances =
            traffic.points.iter().map(|point| (frame.x(point.at_ms) - x).hypot(frame.y(point.per_second) - y));
        distances
            .enumerate()
            .filter(|&(_, distance)| distance <= REACH)
            .min_by(|one, other| one.1.total_cmp(&other.1))
            .map(|(index, _)| index)
    };
    let onpointerdown = change.as_ref().map(|_| {
        let (node, traffic, drag, render, place_of) =
            (node.clone(), traffic.clone(), drag.clone(), render.clone(), place_of.clone());
        Callback::from(move |event: PointerEvent| {
            let (place, (at_ms, per_second)) = (place_of(&event), frame.point_at(place_of(&event)));
            let is_within = place.0 >= frame.left && place.1 >= TOP - 4.0 && traffic.points.len() < MOST_HANDLES;
            let held = taken(&traffic, place).map(|index| (traffic.clone(), index));
            let Some((traffic, index)) = held
                .or_else(|| is_within.then(|| traffic.with_new_point(at_ms, per_second)))
                .filter(|_| event.button() == 0)
            else {
                return;
            };
            node.cast::<Element>().map(|element| element.set_pointer_capture(event.pointer_id()));
            drag.replace(Some(Drag { traffic, index, from: Some(place) }));
            render.force_update();
        })
    });
    let onpointermove = {
        let (drag, render, place_of) = (drag.clone(), render.clone(), place_of.clone());
        move |event: PointerEvent| {
            let (x, y) = place_of(&event);
            if let Some(drag) = drag
                .borrow_mut()
                .as_mut()
                .filter(|drag| drag.from.is_none_or(|from| (from.0 - x).hypot(from.1 - y) > 3.0))
            {
                let (at_ms, per_second) = frame.point_at((x, y));
                (drag.traffic, drag.from) = (drag.traffic.with_point_at(drag.index, at_ms, per_second), None);
            } else {
                return;
            }
            render.force_update();
        }
    };
    let let_go = |keeps: bool| {
        let (drag, to_focus, render, change, before) =
            (drag.clone(), to_focus.clone(), render.clone(), change.clone(), traffic.clone());
        move |_: PointerEvent| {
            let Some(Drag { traffic, index, .. }) = drag.take() else { return };
            to_focus.replace(Some(index));
            change.iter().filter(|_| keeps && traffic != before).for_each(|change| change.emit(traffic.clone()));
            render.force_update();
        }
    };
    let ondblclick = change.clone().map(|change| {
        let traffic = traffic.clone();
        Callback::from(move |event| {
            taken(&traffic, place_of(&event)).into_iter().for_each(|index| change.emit(traffic.without_point(index)))
        })
    });
    let on_key = |index: usize| {
        let (traffic, change, to_focus) = (traffic.clone(), change.clone().unwrap_or_default(), to_focus.clone());
        move |event: KeyboardEvent| {
            let Some(&RatePoint { at_ms, per_second }) = traffic.points.get(index) else { return };
            let ((step_ms, step), times) = (frame.steps(120.0, 30.0), if event.shift_key() { 5.0 } else { 1.0 });
            let moved = |across: f64, up: f64| {
                (
                    traffic.with_point_at(
                        index,
                        (at_ms as f64 + across * times * step_ms) as u64,
                        per_second + up * times * step,
                    ),
                    index,
                )
            };
            let (changed, focused) = match event.key().as_str() {
                "ArrowUp" => moved(0.0, 1.0),
                "ArrowDown" => moved(0.0, -1.0),
                "ArrowLeft" => moved(-1.0, 0.0),
                "ArrowRight" => moved(1.0, 0.0),
                "Enter" if traffic.points.len() < MOST_HANDLES => traffic.with_point_beside(index),
                "Delete" | "Backspace" => (traffic.without_point(index), index.saturating_sub(1)),
                _ => return,
            };
            event.prevent_default();
            to_focus.replace(Some(focused));
            change.emit(changed);
        }
    };
    let dragged = drag.borrow().clone();
    let drawn = dragged.as_ref().map_or(traffic, |drag| &drag.traffic);
    let hint = match &dragged {
        Some(drag) => in_words(&drag.traffic.points[drag.index]),
        None if change.is_some() => "Drag a point. Click to add one, double-click to remove it.".to_owned(),
        None if onchange.is_some() => format!("{} points, too many to drag", grouped(traffic.points.len() as u64)),
        None => String::new(),
    };
    html! {
        <div ref={node} class={classes!("curve", change.is_some().then_some("editable"))} role="group" aria-label="Traffic curve"
            {onpointerdown} {onpointermove} onpointerup={let_go(true)} onpointercancel={let_go(false)} {ondblclick}>
            <p class="curve-caption small"><span class="clip">{caption}</span><span class={classes!("clip", dragged.is_none().then_some("muted"))}>{hint}</span></p>
            <p id={&help} hidden=true>{KEYS}</p>
            <svg role="none">
                {plot(drawn, frame)}
                for (index, point) in drawn.points.iter().enumerate().filter(|_| change.is_some()) {
                    <circle class="point" cx={frame.x(point.at_ms).to_string()} cy={frame.y(point.per_second).to_string()} r="5" tabindex="0" role="slider"
                        aria-label={format!("Point {}", index + 1)} aria-valuemin="0" aria-valuemax={frame.scale.top.to_string()} aria-valuenow={point.per_second.to_string()}
                        aria-valuetext={in_words(point)} aria-describedby={&help} onkeydown={on_key(index)}><title>{in_words(point)}</title></circle>
                }
            </svg>
            if onchange.is_some() { <Now traffic={traffic.clone()} {frame} /> }
        </div>
    }
}

fn plot(traffic: &Traffic, frame: Frame) -> Html {
    let (points, end, floor) = (&traffic.points, frame.x(frame.length_ms), frame.y(0.0));
    let mut corners: Vec<_> = points.iter().map(|point| (frame.x(point.at_ms), frame.y(point.per_second))).collect();
    corners.dedup();
    let line: String = corners.iter().map(|(x, y)| format!("L{x} {y}")).collect();
    let line = format!("M{} {}{line}H{end}", frame.left, corners[0].1);
    html! {
        <g aria-hidden="true">
            for tick in frame.scale.ticks() {
                <g>
                    <path class="grid" d={format!("M{} {}H{end}", frame.left, frame.y(tick))} />
                    <text x={(frame.left - 9.0).to_string()} y={(frame.y(tick) + 4.0).to_string()} text-anchor="end">{rounded(tick)}</text>
                </g>
            }
            for at_ms in time_ticks(0, frame.length_ms, frame.size.0 / 70.0) {
                <text x={frame.x(at_ms).to_string()} y={(floor + 16.0).to_string()} text-anchor={if frame.x(at_ms) > end - 12.0 { "end" } else { "middle" }}>{clock(at_ms)}</text>
            }
            <path class="area" d={format!("{line}V{floor}H{}z", frame.left)} />
            <path class="line" d={line} />
        </g>
    }
}

#[derive(PartialEq, Properties)]
struct NowProps {
    traffic: Traffic,
    frame: Frame,
}

/// Where the clock stands on the curve.
#[component]
fn Now(NowProps { traffic, frame }: &NowProps) -> Html {
    let (sandbox, now_ms) = (use_sandbox(), use_live().now_ms());
    html! {
        if traffic.points.len() == 1 {
        } else if let Some(at_ms) = traffic.place_ms(now_ms) {
            <span class="now" style={format!("left:{}px", frame.x(at_ms))} />
        } else {
            <p class="passed small" onpointerdown={|event: PointerEvent| event.stop_propagation()}>
                {"The clock has passed this curve. "}<button type="button" class="link" onclick={move |_| sandbox.restart()}>{"Play it from the start"}</button>
            </p>
        }
    }
}
