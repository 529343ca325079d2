//! What the sandbox tells and asks the person at the page.

use super::Sandbox;

pub(crate) struct Notice;
pub(crate) struct Question;

impl Sandbox {
    /// Shows a short notice that goes away by itself.
    pub fn notify(&self, text: impl Into<String>) {
        gloo::console::info!(text.into());
    }
}
