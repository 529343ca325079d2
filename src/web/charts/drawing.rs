//! Shows one of the core's drawings in the room that there is, and saves it.

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::files;
use crate::image::{ImageFile, PictureFormat};
use crate::sandbox::use_sandbox;
use crate::widgets::{Glyph, Menu, MenuItem, use_size};
use jms_sandbox_core::study::drawing::Svg;

#[derive(PartialEq, Properties)]
pub(crate) struct DrawingProps {
    pub label: AttrValue,
    /// For a screen reader.
    pub summary: AttrValue,
    /// Given the width and the height.
    pub draw: Callback<(f64, f64), Svg>,
    #[prop_or_default]
    pub onpointerdown: Option<Callback<PointerEvent>>,
}

#[component]
pub(crate) fn Drawing(DrawingProps { label, summary, draw, onpointerdown }: &DrawingProps) -> Html {
    let node = use_node_ref();
    let drawn = use_size(&node).map(|size| (draw.emit(size), size.1));
    let scrolls = drawn.as_ref().is_some_and(|(svg, room)| svg.height > *room);
    html! {
        <div ref={node} class="chart-scroll" role="group" aria-label={label} tabindex={scrolls.then_some("0")} onpointerdown={onpointerdown.clone()}>
            // The core escapes all that it writes.
            if let Some((svg, _)) = drawn { {Html::from_html_unchecked(svg.element(summary).into())} }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct SaveMenuProps {
    pub title: AttrValue,
    /// Of the files' names.
    pub stem: AttrValue,
    pub draw: Callback<(), Svg>,
    pub csv: Callback<(), String>,
}

#[component]
pub(crate) fn SaveMenu(SaveMenuProps { title, stem, draw, csv }: &SaveMenuProps) -> Html {
    let sandbox = use_sandbox();
    let save = |format| {
        let (sandbox, title, stem, draw) = (sandbox.clone(), title.clone(), stem.clone(), draw.clone());
        move |()| {
            let (sandbox, stem, svg) = (sandbox.clone(), stem.clone(), draw.emit(()));
            let image = ImageFile { svg: svg.element(&title), size: (svg.width, svg.height) };
            spawn_local(async move {
                if image.save(format, &stem).await.is_err() {
                    sandbox.notify("The browser could not make a picture of the chart.");
                }
            });
        }
    };
    let (name, csv) = (format!("{stem}.csv"), csv.clone());
    html! {
        <Menu label={format!("Save {title}")} icon={Glyph::Download} icon_only=true>
            <MenuItem label="Save as SVG" onclick={save(PictureFormat::Svg)} />
            <MenuItem label="Save as PNG" onclick={save(PictureFormat::Png)} />
            <MenuItem label="Save as CSV" onclick={move |()| files::download(&name, &csv.emit(()))} />
        </Menu>
    }
}
