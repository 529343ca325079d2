//! Following a workspace that another tab writes. The writer tells each commit on a `BroadcastChannel`, once someone
//! has asked, so a watcher reads the database only to begin with.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc;
use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use js_sys::{Array, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::EventTarget;

use super::dump::Row;
use super::format::{Run, Saved, decode, read_key};
use super::{Database, Lock};
use jms_sandbox_core::engine::{Interest, Record, RecordKey, Stored};
use jms_sandbox_core::sim::Simulation;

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
    fn post(this: &BroadcastChannel, message: &JsValue);
    #[wasm_bindgen(method)]
    fn close(this: &BroadcastChannel);
}

struct Channel {
    port: BroadcastChannel,
    _listener: EventListener,
}

impl Channel {
    fn open(id: &str, greeting: &str, hear: impl Fn(JsValue, &BroadcastChannel) + 'static) -> Self {
        let port = BroadcastChannel::new(&format!("jms-sandbox/{id}"));
        let back = port.clone();
        let _listener = EventListener::new(&port, "message", move |event| {
            hear(Reflect::get(event, &"data".into()).unwrap_or_default(), &back);
        });
        port.post(&greeting.into());
        Self { port, _listener }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.port.close();
    }
}

/// What one transaction wrote.
#[derive(Default)]
pub(super) struct Commit {
    /// Undefined if it is as before.
    pub entry: JsValue,
    pub run: JsValue,
    /// An undefined value is a removal. None if all records were replaced.
    pub records: Option<Vec<Row>>,
}

/// The writer's end.
pub(super) struct Watchers {
    channel: Channel,
    any: Rc<Cell<bool>>,
}

impl Watchers {
    pub fn of(id: &str) -> Self {
        let any = Rc::new(Cell::new(false));
        let asked = any.clone();
        let channel = Channel::open(id, WRITING, move |message, port| {
            if message == WATCHING {
                asked.set(true);
                port.post(&READ_AGAIN.into());
            }
        });
        Self { channel, any }
    }

    pub fn tell(&self, Commit { entry, run, records }: Commit) {
        if self.any.get() {
            self.channel.port.post(&records.map_or(READ_AGAIN.into(), |records| {
                let rows: Array = records.iter().map(|(key, value)| Array::of2(key, value)).collect();
                Array::of3(&entry, &run, &rows).into()
            }));
        }
    }
}

/// The watcher's end. It never writes.
pub(crate) struct Watch {
    mirror: Rc<RefCell<Option<Mirror>>>,
    _channel: Channel,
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
    saved: Saved,
    records: BTreeMap<RecordKey, Stored>,
    news: Option<News>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum News {
    Progress,
    /// Perhaps another domain, in which ids mean something else.
    Scenario,
}

impl Watch {
    /// `on_look` hears about the other tab now and then, for as long as the watch lasts.
    pub fn start(database: Database, id: String, on_look: impl Fn(OtherTab) + 'static) -> Self {
        let (queue, mut messages) = mpsc::unbounded();
        let _channel = Channel::open(&id, WATCHING, move |message, port| {
            if message == WRITING {
                port.post(&WATCHING.into());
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
                    let saved = database.read(&id).await.ok().and_then(Result::ok);
                    mirror.replace(saved.map(Mirror::of));
                }
            }
        });
        watch
    }

    /// How many messages the writer holds that are in no store.
    pub fn volatile_messages(&self) -> u64 {
        let mirror = self.mirror.borrow();
        mirror.as_ref().and_then(|mirror| mirror.saved.progress.as_ref()).map_or(0, |run| run.volatile_messages)
    }

    /// The run as it would come back from the store, if that has changed since the last call.
    pub fn news(&self, interest: Interest) -> Option<(Simulation, News)> {
        let mut mirror = self.mirror.borrow_mut();
        let Mirror { saved, records, news } = mirror.as_mut()?;
        let (news, progress) = (news.take()?, saved.progress.as_ref()?);
        let records = records.iter().map(|(key, stored)| Record { key: key.clone(), stored: stored.clone() }).collect();
        let (simulation, _) =
            Simulation::resume(saved.scenario.clone(), saved.deployed.clone(), progress, records, interest);
        Some((simulation, news))
    }
}

impl Mirror {
    fn of(mut saved: Saved) -> Self {
        let mut records = BTreeMap::new();
        records.extend(std::mem::take(&mut saved.records).into_iter().map(|record| (record.key, record.stored)));
        Self { saved, records, news: Some(News::Scenario) }
    }

    /// None if the message is no commit that this version can follow.
    fn apply(&mut self, id: &str, message: &JsValue) -> Option<()> {
        let commit = message.dyn_ref::<Array>()?;
        let (entry, run) = (commit.get(0), commit.get(1));
        if entry.is_undefined() {
            self.saved.progress = Some(decode::<Run>(&run).ok()?.progress);
            self.news.get_or_insert(News::Progress);
        } else {
            (self.saved, self.news) = (Saved::read(id, &entry, run, Vec::new()).ok()?, Some(News::Scenario));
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
