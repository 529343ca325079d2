//! The picture as a file that stands alone: every style is written out as the browser has resolved it.

use js_sys::{Promise, encode_uri_component};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Element, HtmlCanvasElement};

use super::layout::Rect;
use super::text::{computed_style, context_of};
use crate::files;
use jms_sandbox_core::weblogic::is_xml_character;

const SVG: Option<&str> = Some("http://www.w3.org/2000/svg");
const MARGIN: f64 = 16.0;
/// Pixels for each unit, unless a side would get longer than every browser's canvas allows.
const PNG_SCALE: f64 = 3.0;
const PNG_LONGEST_SIDE: f64 = 4096.0;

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
const CONTROLS: &str = ".handle, .stage-button, .fold-switch, .item > rect, .backlog-row > rect:first-child";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PictureFormat {
    Svg,
    Png,
}

#[wasm_bindgen]
extern "C" {
    type XMLSerializer;
    #[wasm_bindgen(constructor)]
    fn new() -> XMLSerializer;
    #[wasm_bindgen(method, js_name = serializeToString)]
    fn serialize(this: &XMLSerializer, element: &Element) -> String;

    type Image;
    #[wasm_bindgen(constructor)]
    fn new() -> Image;
    #[wasm_bindgen(method, setter)]
    fn set_src(this: &Image, url: &str);
    #[wasm_bindgen(method)]
    fn decode(this: &Image) -> Promise;

    type Pen;
    #[wasm_bindgen(method, catch, js_name = drawImage)]
    fn draw_image(this: &Pen, image: &Image, x: f64, y: f64, width: f64, height: f64) -> Result<(), JsValue>;
}

pub(super) struct Drawing {
    svg: String,
    size: (f64, f64),
}

impl Drawing {
    /// `world` is the element that holds the cards, and `bounds` their extent.
    pub fn of(world: &Element, bounds: Rect, title: &str) -> Result<Self, JsValue> {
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
        Ok(Self {
            svg: XMLSerializer::new().serialize(&root).replace(|letter| !is_xml_character(letter), "\u{fffd}"),
            size: (width, height),
        })
    }

    pub async fn save(&self, format: PictureFormat, stem: &str) -> Result<(), JsValue> {
        match format {
            PictureFormat::Svg => files::download(&format!("{stem}.svg"), &self.svg),
            PictureFormat::Png => files::download_blob(&format!("{stem}.png"), &self.png().await?),
        }
        Ok(())
    }

    async fn png(&self) -> Result<Blob, JsValue> {
        let image = Image::new();
        image.set_src(&format!("data:image/svg+xml,{}", encode_uri_component(&self.svg)));
        JsFuture::from(image.decode()).await?;
        let scale = PNG_SCALE.min(PNG_LONGEST_SIDE / self.size.0.max(self.size.1));
        let (width, height) = ((self.size.0 * scale).round(), (self.size.1 * scale).round());
        let canvas: HtmlCanvasElement = gloo::utils::document().create_element("canvas")?.unchecked_into();
        canvas.set_width(width as u32);
        canvas.set_height(height as u32);
        context_of(&canvas).ok_or(JsValue::NULL)?.unchecked_ref::<Pen>().draw_image(&image, 0.0, 0.0, width, height)?;
        let encoded = Promise::new(&mut |resolve, reject| {
            canvas.to_blob(&resolve).or_else(|error| reject.call1(&JsValue::NULL, &error).map(drop)).ok();
        });
        JsFuture::from(encoded).await?.dyn_into()
    }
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
