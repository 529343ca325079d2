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
mod inspector;
mod interop;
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

/// Mounts the page and the JavaScript API.
fn main() {
    api::install();
    if !api::is_all_that_is_wanted() {
        yew::Renderer::<share::Entrance>::new().render();
    }
}
