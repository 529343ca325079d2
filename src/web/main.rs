//! The page.

mod advice;
mod api;
mod app;
mod builder;
mod charts;
mod compare;
mod course;
mod files;
mod hands_on;
mod image;
mod inspector;
mod interop;
mod lab;
mod lead;
mod panels;
mod presenter;
mod rehearsal;
mod sandbox;
mod selection;
mod share;
mod stage;
mod storage;
mod theme;
mod timebar;
mod top_bar;
mod tree;
mod widgets;
mod workspaces;

/// Runs wherever the module is loaded, where there may be no window. `static/start.js` asks for the page.
fn main() {}

#[wasm_bindgen::prelude::wasm_bindgen(js_name = showPage)]
pub fn show_page() {
    yew::Renderer::<share::Entrance>::new().render();
}
