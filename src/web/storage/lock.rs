//! A Web Lock for each workspace, which tells a tab that another one has it open.

use futures::channel::oneshot;
use futures::future::{Either, select};
use js_sys::{Array, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise, spawn_local};
use web_sys::{AbortSignal, DomException};

use super::database::object;

/// After a reload, the old page's lock can outlive it by a moment.
const PATIENCE_MS: u32 = 1000;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"])]
    fn request(name: &str, options: &JsValue, while_held: &JsValue) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"])]
    fn query() -> Result<Promise, JsValue>;
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LockClaim {
    IfFree,
    TakeOver,
}

/// Held until it is dropped.
pub(crate) struct Lock {
    _release: oneshot::Sender<()>,
}

impl Lock {
    /// None if another tab holds it. A page without Web Locks (plain HTTP) always gets one,
    /// and then only the `Writer`'s token keeps two tabs apart.
    pub async fn acquire(id: &str, claim: LockClaim, on_taken: impl FnOnce() + 'static) -> Option<Self> {
        let (grant, granted) = oneshot::channel();
        let (release, released) = oneshot::channel();
        let lock = Self { _release: release };
        let while_held = Closure::once_into_js(move || {
            grant.send(()).ok();
            future_to_promise(async { Ok(released.await.is_ok().into()) })
        });
        let options = object([match claim {
            LockClaim::IfFree => ("signal", AbortSignal::timeout_with_u32(PATIENCE_MS).into()),
            LockClaim::TakeOver => ("steal", true.into()),
        }]);
        let Ok(ended) = request(&name_of(id), &options, &while_held) else { return Some(lock) };
        match select(granted, JsFuture::from(ended)).await {
            Either::Left((_, ended)) => {
                spawn_local(async {
                    if ended.await.is_err() {
                        on_taken();
                    }
                });
                Some(lock)
            }
            Either::Right((Err(error), _)) if is_timeout(&error) => None,
            Either::Right(_) => Some(lock),
        }
    }

    /// By any tab.
    pub(super) async fn is_held(id: &str) -> Result<bool, JsValue> {
        let held = Reflect::get(&JsFuture::from(query()?).await?, &"held".into())?;
        let wanted = name_of(id);
        Ok(Array::from(&held).iter().any(|lock| Reflect::get(&lock, &"name".into()).is_ok_and(|name| name == wanted)))
    }
}

fn name_of(id: &str) -> String {
    format!("jms-sandbox/{id}")
}

fn is_timeout(error: &JsValue) -> bool {
    error.dyn_ref::<DomException>().is_some_and(|error| matches!(&*error.name(), "TimeoutError" | "AbortError"))
}
