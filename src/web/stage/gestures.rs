//! Dragging, pinching, the wheel and the keys, turned into moves of the camera, or into a line from a client.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};
use yew::Callback;

use super::camera::Camera;
use super::cord::{Connection, Cord};
use super::layout::{Point, Rect, point};
use super::motion::Animator;
use crate::selection::Selection;

pub(crate) const ZOOM_STEP: f64 = 1.3;
const KEY_STEP: f64 = 60.0;
/// A press that moves less than this is a click.
const SLACK: f64 = 4.0;

#[derive(Default)]
struct Touches {
    down: BTreeMap<i32, Point>,
    is_dragging: bool,
    /// The dot that the press was on. It has moved on by the click.
    caught: Option<Selection>,
    /// The line that a drag from a client draws.
    cord: Option<Cord>,
    pick: Callback<Selection>,
    connect: Option<Callback<Connection>>,
}

/// The gestures last as long as the listeners are kept.
pub(crate) fn listen(
    frame: &Element,
    animator: &Animator,
    pick: Callback<Selection>,
    connect: Option<Callback<Connection>>,
) -> Vec<EventListener> {
    let touches = Rc::new(RefCell::new(Touches { pick, connect, ..Touches::default() }));
    let on = |name: &'static str, handle: fn(&Event, &Element, &mut Touches, &Animator)| {
        let (element, touches, animator) = (frame.clone(), touches.clone(), animator.clone());
        EventListener::new_with_options(frame, name, EventListenerOptions::enable_prevent_default(), move |event| {
            handle(event, &element, &mut touches.borrow_mut(), &animator);
        })
    };
    // Yew hears a click on its way down to the frame, so only the window can keep it from the cards.
    let on_click = EventListener::new_with_options(
        &gloo::utils::window(),
        "click",
        EventListenerOptions::run_in_capture_phase(),
        {
            let (frame, touches) = (frame.clone(), touches.clone());
            move |event| {
                if frame.contains(event.target().as_ref().and_then(JsCast::dyn_ref)) {
                    click(event, &mut touches.borrow_mut());
                }
            }
        },
    );
    vec![
        on("pointerdown", press),
        on("pointermove", drag),
        on("pointerup", release),
        on("pointercancel", release),
        on_click,
        on("wheel", wheel),
        on("keydown", key),
        on("focusin", follow_focus),
    ]
}

fn position(event: &MouseEvent, frame: &Element) -> Point {
    let corner = frame.get_bounding_client_rect();
    point(f64::from(event.client_x()) - corner.x(), f64::from(event.client_y()) - corner.y())
}

fn press(event: &Event, frame: &Element, touches: &mut Touches, animator: &Animator) {
    let event: &PointerEvent = event.unchecked_ref();
    if event.is_primary() {
        let is_on_control = event.target().is_some_and(|target| {
            matches!(target.unchecked_ref::<Element>().closest(".item, .stage-button, .fold-switch"), Ok(Some(_)))
        });
        let caught = animator.message_at(position(event, frame)).filter(|_| !is_on_control);
        let cord = touches.connect.as_ref().and_then(|_| Cord::from_press(event, frame, position(event, frame)));
        *touches = Touches {
            caught,
            cord,
            pick: touches.pick.clone(),
            connect: touches.connect.clone(),
            ..Touches::default()
        };
    }
    if event.button() == 0 {
        touches.down.insert(event.pointer_id(), position(event, frame));
    }
}

fn drag(event: &Event, frame: &Element, touches: &mut Touches, animator: &Animator) {
    let event: &PointerEvent = event.unchecked_ref();
    let id = event.pointer_id();
    let Some(&from) = touches.down.get(&id).filter(|_| event.buttons() != 0) else { return };
    let to = position(event, frame);
    if !touches.is_dragging && from.distance(to) < SLACK {
        return;
    }
    touches.is_dragging = true;
    touches.down.insert(id, to);
    frame.set_pointer_capture(id).ok();
    if let Some(cord) = touches.cord.as_mut().filter(|_| touches.down.len() == 1) {
        return cord.pull(event, to);
    }
    let other = touches.down.iter().find(|(other, _)| **other != id).map(|(_, &at)| at);
    animator.steer(|camera| {
        let share = if other.is_some() { 0.5 } else { 1.0 };
        camera.pan(point((to.x - from.x) * share, (to.y - from.y) * share));
        if let Some(other) = other {
            camera.zoom(to.distance(other).max(1.0) / from.distance(other).max(1.0), Some(to.towards(other, 0.5)));
        }
        camera.jump();
    });
}

fn release(event: &Event, _: &Element, touches: &mut Touches, _: &Animator) {
    touches.down.remove(&event.unchecked_ref::<PointerEvent>().pointer_id());
    let connection = touches.cord.take().filter(|_| event.type_() == "pointerup").and_then(|cord| cord.connection());
    touches.connect.iter().zip(connection).for_each(|(connect, connection)| connect.emit(connection));
}

/// The click that ends a drag selects nothing, and one on a dot selects its message and not what lies beneath.
fn click(event: &Event, touches: &mut Touches) {
    let caught = touches.caught.take();
    if std::mem::take(&mut touches.is_dragging) {
        event.stop_propagation();
    } else if let Some(message) = caught {
        event.stop_propagation();
        touches.pick.emit(message);
    }
}

fn wheel(event: &Event, frame: &Element, _: &mut Touches, animator: &Animator) {
    let event: &WheelEvent = event.unchecked_ref();
    event.prevent_default();
    let pixels = event.delta_y() * if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
    // A pinch on a touchpad comes as a wheel with Ctrl, in much smaller steps.
    let exponent = (pixels * if event.ctrl_key() { -0.01 } else { -0.0015 }).clamp(-0.4, 0.4);
    animator.steer(|camera| match camera.closer() {
        // What is too large even as an overview cannot be zoomed out of, and is scrolled.
        None if camera.overflows() && !event.ctrl_key() => camera.pan(point(-event.delta_x(), -pixels)),
        _ => camera.zoom(exponent.exp(), Some(position(event, frame))),
    });
}

fn key(event: &Event, _: &Element, _: &mut Touches, animator: &Animator) {
    let event: &KeyboardEvent = event.unchecked_ref();
    let change: fn(&mut Camera) = match event.key().as_str() {
        _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
        "ArrowLeft" => |camera| camera.pan(point(KEY_STEP, 0.0)),
        "ArrowRight" => |camera| camera.pan(point(-KEY_STEP, 0.0)),
        "ArrowUp" => |camera| camera.pan(point(0.0, KEY_STEP)),
        "ArrowDown" => |camera| camera.pan(point(0.0, -KEY_STEP)),
        "+" | "=" => |camera| camera.zoom(ZOOM_STEP, None),
        "-" => |camera| camera.zoom(1.0 / ZOOM_STEP, None),
        "0" => Camera::fit,
        _ => return,
    };
    event.prevent_default();
    event.stop_propagation();
    animator.steer(change);
}

fn follow_focus(event: &Event, frame: &Element, touches: &mut Touches, animator: &Animator) {
    let Some(target) = event.target().filter(|_| touches.down.is_empty()) else { return };
    let (at, corner) = (target.unchecked_ref::<Element>().get_bounding_client_rect(), frame.get_bounding_client_rect());
    let rect = Rect { x: at.x() - corner.x(), y: at.y() - corner.y(), width: at.width(), height: at.height() };
    animator.steer(|camera| camera.reveal(rect));
}
