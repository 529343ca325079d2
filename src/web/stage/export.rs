//! The picture as a file that stands alone: every style is written out as the browser has resolved it.

use wasm_bindgen::prelude::*;
use web_sys::Element;

use yew::prelude::*;

use super::cards::px;
use super::layout::{Point, Rect, point};
use super::text::{Face, computed_style};
use super::token::{LegendEntry, MessageToken, token_view};
use crate::image::ImageFile;
use jms_sandbox_core::weblogic::is_xml_character;

const SVG: Option<&str> = Some("http://www.w3.org/2000/svg");
const MARGIN: f64 = 16.0;
const TITLE_HEIGHT: f64 = 30.0;
const LEAST_WIDTH: f64 = 340.0;
const GEOMETRY: &[&str] = &["x", "y", "width", "height", "cx", "cy", "r", "d", "transform"];
/// These are written where they differ from the parent's.
const INHERITED: &[&str] = &[
    "fill",
    "stroke",
    "stroke-width",
    "stroke-dasharray",
    "stroke-linecap",
    "stroke-linejoin",
    "font-family",
    "font-size",
    "font-weight",
    "text-anchor",
];
/// These where they differ from their initial value.
const OWN: &[(&str, &str)] = &[("transform", "none"), ("rx", "auto"), ("opacity", "1")];
/// What is only there to be pointed at.
const CONTROLS: &str =
    ".handle, .stage-button, .vacancy, .fold-switch > :is(rect, path), .item > rect, .backlog-row > rect:first-child";

#[wasm_bindgen]
extern "C" {
    type XMLSerializer;
    #[wasm_bindgen(constructor)]
    fn new() -> XMLSerializer;
    #[wasm_bindgen(method, js_name = serializeToString)]
    fn serialize(this: &XMLSerializer, element: &Element) -> String;

}

/// What a file shows beside the cards.
pub(super) struct Extras<'a> {
    pub title: &'a str,
    /// The simulated time, in words.
    pub clock: String,
    pub legend: &'a [LegendEntry],
    pub dots: &'a [(Point, MessageToken)],
}

/// Drawn into the world for the moment that it is saved, so that it is styled as the cards are.
pub(super) fn extras_view(Extras { title, clock, legend, dots }: &Extras, bounds: Rect) -> Html {
    let put = |at: Point, token| html! { <g transform={format!("translate({} {})", px(at.x), px(at.y))}>{ token_view(token) }</g> };
    let (width, top) = (bounds.width.max(LEAST_WIDTH), px(bounds.y - 16.0));
    html! {
        <svg role="none">
            <text class="face-count" x={px(bounds.x)} y={top.clone()}>{ Face::Count.fit(title, width - Face::Fine.width(clock) - 16.0) }</text>
            <text class="face-fine soft ends" x={px(bounds.x + width)} y={top}>{ clock }</text>
            for &(at, token) in *dots { { put(at, token) } }
            for (&(token, name, _), at) in legend.iter().zip(legend_places(legend, bounds)) {
                { put(point(at.x + 6.0, at.y), token) }
                <text class="face-fine soft" x={px(at.x + 16.0)} y={px(at.y + 4.0)}>{ name }</text>
            }
        </svg>
    }
}

fn legend_places(legend: &[LegendEntry], bounds: Rect) -> impl Iterator<Item = Point> {
    legend.iter().scan(point(bounds.x, bounds.bottom() + 20.0), move |next, (_, name, _)| {
        let width = Face::Fine.width(name) + 30.0;
        if next.x + width > bounds.x + bounds.width.max(LEAST_WIDTH) {
            *next = point(bounds.x, next.y + 18.0);
        }
        Some(std::mem::replace(next, point(next.x + width, next.y)))
    })
}

/// `world` is the element that holds the cards and the extras, and `bounds` the extent of the cards.
pub(super) fn image_of(
    world: &Element,
    bounds: Rect,
    title: &str,
    legend: &[LegendEntry],
) -> Result<ImageFile, JsValue> {
    let bottom = legend_places(legend, bounds).last().map_or(bounds.bottom(), |at| at.y + 6.0);
    let (x, y) = (bounds.x - MARGIN, bounds.y - TITLE_HEIGHT - MARGIN);
    let (width, height) = (bounds.width.max(LEAST_WIDTH) + 2.0 * MARGIN, bottom + MARGIN - y);
    let (root, name, backdrop) = (create("svg")?, create("title")?, create("rect")?);
    root.set_attribute("viewBox", &format!("{x} {y} {width} {height}"))?;
    name.set_text_content(Some(title));
    backdrop.set_attribute("fill", &computed_style(&gloo::utils::body(), "background-color"))?;
    for (attribute, value) in [("x", x), ("y", y), ("width", width), ("height", height)] {
        backdrop.set_attribute(attribute, &value.to_string())?;
    }
    root.set_attribute("width", &width.to_string())?;
    root.set_attribute("height", &height.to_string())?;
    let cards = resolved(world, &[])?;
    cards.remove_attribute("transform")?;
    root.append_with_node_3(&name, &backdrop, &cards)?;
    // XML has no way to write these, and a name may hold one.
    Ok(ImageFile {
        svg: XMLSerializer::new().serialize(&root).replace(|letter| !is_xml_character(letter), "\u{fffd}"),
        size: (width, height),
    })
}

fn create(name: &str) -> Result<Element, JsValue> {
    gloo::utils::document().create_element_ns(SVG, name)
}

/// A copy that needs no style sheet, with the world and its sheets as groups. `inherited` holds its parent's values.
fn resolved(element: &Element, inherited: &[String]) -> Result<Element, JsValue> {
    let name = element.local_name();
    let copy = create(if matches!(&*name, "div" | "svg") { "g" } else { &name })?;
    for (name, value) in GEOMETRY.iter().filter_map(|name| Some((name, element.get_attribute(name)?))) {
        copy.set_attribute(name, &value)?;
    }
    let style = gloo::utils::window().get_computed_style(element)?.ok_or(JsValue::NULL)?;
    let value_of = |name: &str| style.get_property_value(name).unwrap_or_default();
    let values: Vec<_> = INHERITED.iter().map(|name| value_of(name)).collect();
    for (index, value) in values.iter().enumerate().filter(|&(index, value)| inherited.get(index) != Some(value)) {
        copy.set_attribute(INHERITED[index], value)?;
    }
    for &(name, initial) in OWN {
        let value = value_of(name);
        if value != initial && !value.is_empty() {
            copy.set_attribute(name, &value)?;
        }
    }
    for child in std::iter::successors(element.first_child(), |child| child.next_sibling()) {
        match child.dyn_ref::<Element>() {
            Some(child) if child.matches(CONTROLS)? => continue,
            Some(child) => copy.append_child(&*resolved(child, &values)?)?,
            None => copy.append_child(&child.clone_node()?)?,
        };
    }
    Ok(copy)
}
