//! The page.

/// Mounts the page and the JavaScript API.
pub fn main() {}
