//! Following a workspace that another tab writes. The writer tells each commit on a `BroadcastChannel`, once someone
//! has asked, so a watcher reads the database only to begin with.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::channel::mpsc;
use futures::{FutureExt, StreamExt};
use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use js_sys::{Array, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::EventTarget;

use super::dump::StoredRow;
use super::format::{LoadedWorkspace, decode, read_key};
use super::{Database, Lock};
use jms_sandbox_core::engine::{Record, RecordKey, Stored};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::format::StoredRun;
use jms_sandbox_web::frame::FrameCause;
use jms_sandbox_web::player::INTEREST;

/// A new writer's greeting, which every watcher answers.
const WRITING: &str = "writing";
const WATCHING: &str = "watching";
/// Every commit from now on is told; the earlier ones are in the database.
const READ_AGAIN: &str = "read again";
/// A tab that is closed or killed says nothing, so a watcher looks at its lock this often.
const LOOK_EVERY_MS: u32 = 1000;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = EventTarget)]
    #[derive(Clone)]
    type BroadcastChannel;
    #[wasm_bindgen(constructor)]
    fn new(name: &str) -> BroadcastChannel;
    #[wasm_bindgen(method, js_name = postMessage)]
    fn post_message(this: &BroadcastChannel, message: &JsValue);
    #[wasm_bindgen(method)]
    fn close(this: &BroadcastChannel);
}

struct TabChannel {
    port: BroadcastChannel,
    _listener: EventListener,
}

impl TabChannel {
    fn open(id: &str, greeting: &str, hear: impl Fn(JsValue, &BroadcastChannel) + 'static) -> Self {
        let port = BroadcastChannel::new(&format!("jms-sandbox/{id}"));
        let back = port.clone();
        let _listener = EventListener::new(&port, "message", move |event| {
            hear(Reflect::get(event, &"data".into()).unwrap_or_default(), &back);
        });
        port.post_message(&greeting.into());
        Self { port, _listener }
    }
}

impl Drop for TabChannel {
    fn drop(&mut self) {
        self.port.close();
    }
}

/// What one transaction wrote.
#[derive(Default)]
pub(super) struct WrittenRows {
    /// Undefined if it is as before.
    pub workspace: JsValue,
    pub run: JsValue,
    /// An undefined value is a removal. None if all records were replaced, or some lie in series.
    pub records: Option<Vec<StoredRow>>,
}

/// The writer's end.
pub(super) struct Watchers {
    channel: TabChannel,
    any: Rc<Cell<bool>>,
}

impl Watchers {
    pub fn of(id: &str) -> Self {
        let any = Rc::new(Cell::new(false));
        let asked = any.clone();
        let channel = TabChannel::open(id, WRITING, move |message, port| {
            if message == WATCHING {
                asked.set(true);
                port.post_message(&READ_AGAIN.into());
            }
        });
        Self { channel, any }
    }

    pub fn tell(&self, WrittenRows { workspace, run, records }: WrittenRows) {
        if self.any.get() {
            self.channel.port.post_message(&records.map_or(READ_AGAIN.into(), |records| {
                let rows: Array = records.iter().map(|(key, value)| Array::of2(key, value)).collect();
                Array::of3(&workspace, &run, &rows).into()
            }));
        }
    }
}

/// The watcher's end. It never writes.
pub(crate) struct StoreWatch {
    mirror: Rc<RefCell<Option<Mirror>>>,
    _channel: TabChannel,
}

/// What has become of the tab that writes a watched workspace.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OtherTab {
    Writes,
    Closed,
    Deleted,
}

impl OtherTab {
    async fn of(database: &Database, id: &str) -> Option<Self> {
        if Lock::is_held(id).await.ok()? {
            return Some(Self::Writes);
        }
        Some(if database.has(id).await.ok()? { Self::Closed } else { Self::Deleted })
    }
}

/// The workspace as its last commit left it.
struct Mirror {
    /// Without its records.
    loaded: LoadedWorkspace,
    records: BTreeMap<RecordKey, Stored>,
    /// A new history where the domain may be another, in which ids mean something else.
    news: Option<FrameCause>,
}

impl StoreWatch {
    /// `on_look` hears about the other tab now and then, for as long as the watch lasts.
    pub fn start(database: Database, id: String, on_look: impl Fn(OtherTab) + 'static) -> Self {
        let (queue, mut messages) = mpsc::unbounded();
        let _channel = TabChannel::open(&id, WATCHING, move |message, port| {
            if message == WRITING {
                port.post_message(&WATCHING.into());
            } else if message != WATCHING {
                queue.unbounded_send(message).ok();
            }
        });
        let mirror = Rc::new(RefCell::new(None::<Mirror>));
        let watch = Self { mirror: mirror.clone(), _channel };
        let (looked_at, looked_for, lasts) = (database.clone(), id.clone(), Rc::downgrade(&mirror));
        spawn_local(async move {
            while lasts.strong_count() > 0 {
                let other = OtherTab::of(&looked_at, &looked_for).await;
                other.filter(|_| lasts.strong_count() > 0).into_iter().for_each(&on_look);
                TimeoutFuture::new(LOOK_EVERY_MS).await;
            }
        });
        spawn_local(async move {
            // A commit gives whole values, so one that the read has seen already does no harm.
            while let Some(message) = messages.next().await {
                if mirror.borrow_mut().as_mut().and_then(|mirror| mirror.apply(&id, &message)).is_none() {
                    // The read sees all that has been told so far.
                    while messages.next().now_or_never().flatten().is_some() {}
                    let loaded = database.read(&id).await.ok().and_then(Result::ok);
                    mirror.replace(loaded.map(Mirror::of));
                }
            }
        });
        watch
    }

    /// How many messages the writer holds that are in no store.
    pub fn volatile_messages(&self) -> u64 {
        let mirror = self.mirror.borrow();
        mirror.as_ref().and_then(|mirror| mirror.loaded.progress.as_ref()).map_or(0, |run| run.volatile_messages)
    }

    /// The run as it would come back from the store, if that has changed since the last call.
    pub fn news(&self) -> Option<(Simulation, FrameCause)> {
        let mut mirror = self.mirror.borrow_mut();
        let Mirror { loaded, records, news } = mirror.as_mut()?;
        let (news, progress) = (news.take()?, loaded.progress.as_ref()?);
        let records = records.iter().map(|(key, stored)| Record { key: key.clone(), stored: stored.clone() }).collect();
        let (simulation, _) =
            Simulation::resume(loaded.scenario.clone(), loaded.deployed.clone(), progress, records, INTEREST);
        Some((simulation, news))
    }
}

impl Mirror {
    fn of(mut loaded: LoadedWorkspace) -> Self {
        let mut records = BTreeMap::new();
        records.extend(std::mem::take(&mut loaded.records).into_iter().map(|record| (record.key, record.stored)));
        Self { loaded, records, news: Some(FrameCause::NewHistory) }
    }

    /// None if the message is no commit that this version can follow.
    fn apply(&mut self, id: &str, message: &JsValue) -> Option<()> {
        let commit = message.dyn_ref::<Array>()?;
        let (workspace, run) = (commit.get(0), commit.get(1));
        if workspace.is_undefined() {
            self.loaded.progress = Some(decode::<StoredRun>(&run).ok()?.progress);
            self.news.get_or_insert(FrameCause::Jump);
        } else {
            (self.loaded, self.news) =
                (LoadedWorkspace::read(id, &workspace, run, Vec::new()).ok()?, Some(FrameCause::NewHistory));
        }
        for row in commit.get(2).dyn_ref::<Array>()?.iter() {
            let row = row.dyn_ref::<Array>()?;
            let (key, value) = (read_key(&row.get(0)).ok()?, row.get(1));
            if value.is_undefined() {
                self.records.remove(&key);
            } else {
                self.records.insert(key, decode(&value).ok()?);
            }
        }
        Some(())
    }
}
