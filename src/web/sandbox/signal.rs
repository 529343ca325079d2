//! A list of callbacks that may subscribe, unsubscribe and call the sandbox while they are being called.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use yew::Callback;

pub(super) struct Signal<T>(RefCell<Vec<Weak<Callback<T>>>>);

/// Keeps a callback subscribed until it is dropped.
#[must_use]
pub(crate) struct SignalGuard {
    _callback: Rc<dyn std::any::Any>,
}

impl<T> Default for Signal<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone + 'static> Signal<T> {
    pub fn listen(&self, callback: Callback<T>) -> SignalGuard {
        let callback = Rc::new(callback);
        self.0.borrow_mut().push(Rc::downgrade(&callback));
        SignalGuard { _callback: callback }
    }

    pub fn emit(&self, value: T) {
        self.0.borrow_mut().retain(|listener| listener.strong_count() > 0);
        let listeners = self.0.borrow().clone();
        for listener in listeners.iter().filter_map(Weak::upgrade) {
            listener.emit(value.clone());
        }
    }
}
