//! Hands a crowd's plain dots to a worker, `static/swarm.js`, which paints them on a canvas of its own.
//!
//! Without a GPU, filling thousands of dots is the largest part of the main thread's frame.

use std::cell::Cell;
use std::rc::Rc;

use gloo::events::EventListener;
use js_sys::{Array, Float32Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlCanvasElement, Worker};

use crate::stage::camera::View;
use crate::stage::layout::Point;

/// Dots that look the same, in the stage's units.
pub(super) struct Group {
    pub colour: String,
    pub radius: f64,
    pub is_round: bool,
    pub places: Vec<Point>,
}

pub(super) struct Swarm {
    canvas: HtmlCanvasElement,
    worker: Worker,
    is_ready: Rc<Cell<bool>>,
    is_shown: bool,
    _listener: EventListener,
}

impl Swarm {
    pub fn over(below: &HtmlCanvasElement) -> Result<Self, JsValue> {
        let canvas: HtmlCanvasElement = below.clone_node()?.unchecked_into();
        canvas.set_hidden(true);
        let surface = canvas.transfer_control_to_offscreen()?;
        let worker = Worker::new("static/swarm.js")?;
        worker.post_message_with_transfer(&surface, &Array::of1(&surface))?;
        below.after_with_node_1(&canvas)?;
        let is_ready = Rc::new(Cell::new(false));
        let ready = is_ready.clone();
        let _listener = EventListener::once(&worker, "message", move |_| ready.set(true));
        Ok(Self { canvas, worker, is_ready, is_shown: false, _listener })
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready.get()
    }

    /// `size` and `view` are in the canvas's pixels.
    pub fn paint(&mut self, groups: &[Group], (width, height): (u32, u32), View { offset, scale }: View) {
        let was_shown = std::mem::replace(&mut self.is_shown, !groups.is_empty());
        if was_shown != self.is_shown {
            self.canvas.set_hidden(was_shown);
        } else if !was_shown {
            return;
        }
        let in_pixels = |at: &Point| [(at.x * scale + offset.x) as f32, (at.y * scale + offset.y) as f32];
        let groups = groups.iter().map(|Group { colour, radius, is_round, places }| {
            let centres = Float32Array::from(places.iter().map(in_pixels).collect::<Vec<_>>().as_flattened());
            Array::of4(&colour.into(), &(radius * scale).into(), &(*is_round).into(), &centres)
        });
        self.worker.post_message(&Array::of3(&width.into(), &height.into(), &groups.collect::<Array>())).ok();
    }
}

impl Drop for Swarm {
    fn drop(&mut self) {
        self.worker.terminate();
        self.canvas.remove();
    }
}
