//! The picture as a file that stands alone: every style is written out as the browser has resolved it.

use wasm_bindgen::prelude::*;
use web_sys::Element;

use super::layout::Rect;
use super::text::computed_style;
use crate::image::ImageFile;
use jms_sandbox_core::weblogic::is_xml_character;

const SVG: Option<&str> = Some("http://www.w3.org/2000/svg");
const MARGIN: f64 = 16.0;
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
    ".handle, .stage-button, .fold-switch > :is(rect, path), .item > rect, .backlog-row > rect:first-child";

#[wasm_bindgen]
extern "C" {
    type XMLSerializer;
    #[wasm_bindgen(constructor)]
    fn new() -> XMLSerializer;
    #[wasm_bindgen(method, js_name = serializeToString)]
    fn serialize(this: &XMLSerializer, element: &Element) -> String;

}

/// `world` is the element that holds the cards, and `bounds` their extent.
pub(super) fn image_of(world: &Element, bounds: Rect, title: &str) -> Result<ImageFile, JsValue> {
    let (x, y) = (bounds.x - MARGIN, bounds.y - MARGIN);
    let (width, height) = (bounds.width + 2.0 * MARGIN, bounds.height + 2.0 * MARGIN);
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
        // A message is pale while its dot is under way, and the file has no dots.
        let value = value_of(name);
        if value != initial && !value.is_empty() && !(name == "opacity" && element.matches(".due")?) {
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
