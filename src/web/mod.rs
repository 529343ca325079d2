//! The page.

mod sandbox;
mod timebar;
mod workspaces;

/// Mounts the page and the JavaScript API.
pub fn main() {}
