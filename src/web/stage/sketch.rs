//! Draws a scenario's small picture, for the gallery and the course.

use std::rc::Rc;

use yew::prelude::*;

use super::cards::px;
use super::layout::Rect;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_web::stage::sketch::{SKETCH_SIZE, Sketch};

#[derive(PartialEq, Properties)]
pub(crate) struct ThumbnailProps {
    /// None while it loads.
    pub scenario: Option<Rc<Scenario>>,
}

#[component]
pub(crate) fn Thumbnail(ThumbnailProps { scenario }: &ThumbnailProps) -> Html {
    let sketch = use_memo(scenario.clone(), |scenario| scenario.clone().map(Sketch::of).unwrap_or_default());
    let plate = |class: Classes, Rect { x, y, width, height }| html! { <rect {class} x={px(x)} y={px(y)} width={px(width)} height={px(height)} /> };
    let variants = scenario.as_ref().map_or(0, |scenario| scenario.compare.len());
    html! {
        <svg class="thumbnail" viewBox={format!("0 0 {} {}", SKETCH_SIZE.x, SKETCH_SIZE.y)} aria-hidden="true">
            for &(rect, is_up) in &sketch.servers { { plate(classes!("host", (!is_up).then_some("down")), rect) } }
            <path d={sketch.lines.clone()} />
            for &(rect, is_topic) in &sketch.members { { plate(classes!("tray", is_topic.then_some("topic")), rect) } }
            for at in &sketch.messages { { plate(classes!("message"), Rect::from(*at).grown(2.5)) } }
            for at in &sketch.clients { <circle cx={px(at.x)} cy={px(at.y)} r="5" /> }
            for index in 0..variants { { plate(classes!("variant-mark", format!("series-{index}")), Rect { x: 3.0 + index as f64 * 7.0, y: 55.0, width: 5.0, height: 6.0 }) } }
        </svg>
    }
}
