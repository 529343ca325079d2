//! A browser may delete a site's storage unless it has promised not to. The page asks once there is work to lose.

use wasm_bindgen_futures::spawn_local;

use super::Sandbox;
use crate::storage::persistence;

#[derive(Default)]
pub(super) struct Persistence {
    is_requested: bool,
    is_granted: bool,
}

impl Sandbox {
    pub fn may_be_evicted(&self) -> bool {
        !self.0.workspaces.borrow().persistence.is_granted
    }

    /// Not as the page opens, since Firefox would put a question to someone who only looks at the demo.
    pub fn request_persistence(&self) {
        if !std::mem::replace(&mut self.0.workspaces.borrow_mut().persistence.is_requested, true) {
            self.learn_persistence(persistence::request());
        }
    }

    pub(super) fn look_up_persistence(&self) {
        self.learn_persistence(persistence::is_granted());
    }

    fn learn_persistence(&self, answer: impl Future<Output = bool> + 'static) {
        let sandbox = self.clone();
        spawn_local(async move {
            let is_granted = answer.await;
            sandbox.0.workspaces.borrow_mut().persistence.is_granted = is_granted;
            sandbox.0.controls_changed.emit(());
        });
    }
}
