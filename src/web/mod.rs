//! The page.

mod app;
mod builder;
mod inspector;
mod sandbox;
mod selection;
mod stage;
mod theme;
mod timebar;
mod top_bar;
mod tree;
mod widgets;
mod workspaces;

/// Mounts the page and the JavaScript API.
pub fn main() {
    yew::Renderer::<app::App>::new().render();
}
