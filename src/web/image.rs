//! Saving SVG text as an SVG or a PNG file.

use js_sys::{Promise, encode_uri_component};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlCanvasElement};

use crate::files;

/// Pixels for each unit, unless a side would get longer than every browser's canvas allows.
const PNG_SCALE: f64 = 3.0;
const PNG_LONGEST_SIDE: f64 = 4096.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PictureFormat {
    Svg,
    Png,
}

#[wasm_bindgen]
extern "C" {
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

pub(crate) struct ImageFile {
    pub svg: String,
    pub size: (f64, f64),
}

impl ImageFile {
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
        canvas
            .get_context("2d")?
            .ok_or(JsValue::NULL)?
            .unchecked_ref::<Pen>()
            .draw_image(&image, 0.0, 0.0, width, height)?;
        let encoded = Promise::new(&mut |resolve, reject| {
            canvas.to_blob(&resolve).or_else(|error| reject.call1(&JsValue::NULL, &error).map(drop)).ok();
        });
        JsFuture::from(encoded).await?.dyn_into()
    }
}
