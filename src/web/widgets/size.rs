//! The room that an element has, for what is drawn to fit it.

use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

/// In pixels. None until it has been laid out.
#[hook]
pub(crate) fn use_size(node: &NodeRef) -> Option<(f64, f64)> {
    let size = use_state_eq(|| None);
    use_effect_with((node.clone(), size.setter()), |(node, size)| {
        let (element, size) = (node.cast::<Element>().expect("it is rendered"), size.clone());
        let measured = element.clone();
        let measure = move || size.set(Some((measured.client_width().into(), measured.client_height().into())));
        let on_resize = Closure::<dyn Fn()>::new(measure);
        let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).expect("the callback is a function");
        observer.observe(&element);
        move || {
            observer.disconnect();
            drop(on_resize);
        }
    });
    size.filter(|&(width, height): &(f64, f64)| width > 0.0 && height > 0.0)
}
