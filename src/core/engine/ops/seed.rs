//! Puts a backlog in place, as if the store had held it all along (MON-6). Nothing is sent, so no quota refuses it.

use std::rc::Rc;

use crate::domain::{MemberId, Severity};
use crate::engine::destinations::{BacklogEntry, Subscription, SubscriptionIdentity};
use crate::engine::ids::BacklogId;
use crate::engine::limits::MAX_COPIES;
use crate::engine::{Engine, EventKind};
use crate::jms::{BodyKind, Content, Exception, JmsResult, Message, MessageId, Selector};
use crate::plural::{grouped, plural};
use crate::rule::Rule;

const DEFAULT_PRIORITY: u8 = 4;

pub struct Seed {
    pub count: u64,
    pub body_bytes: usize,
    /// Set exactly for a topic.
    pub subscription: Option<SeededSubscription>,
}

/// A durable subscription. The last two count only if it has to be created.
pub struct SeededSubscription {
    pub name: Rc<str>,
    pub client_id: Option<Rc<str>>,
    pub unrestricted: bool,
    pub selector: Option<Selector>,
}

impl Engine {
    pub fn seed(&mut self, id: MemberId, Seed { count, body_bytes, subscription }: Seed) -> JmsResult<()> {
        self.destinations.check_running(&self.env.topology, id)?;
        if self.destinations.copies_held() + count > MAX_COPIES {
            let text = format!("The simulator holds at most {MAX_COPIES} messages.");
            return Err(Exception::ResourceAllocation.because(Rule::None, text));
        }
        let (backlog, shared) = match subscription {
            Some(subscription) => self.seeded_subscription(id, subscription, count),
            None => (self.destinations[id].queue(), Vec::new()),
        };
        self.env.journal.count_copies(shared.len() as u64);
        shared.iter().for_each(|entry| self.enqueue(backlog, entry, 0));

        let (first, new) = (self.sessions.last_message() + 1, count - shared.len() as u64);
        let model = self.seeded_message(id, body_bytes);
        self.sessions.reserve_message_ids(MessageId(first + new - 1));
        self.env.emit(|| EventKind::Seeded { member: id, first: MessageId(first), count: new });
        for number in first..first + new {
            let entry = self.destinations.admit(&self.env, id, Message { id: MessageId(number), ..model.clone() });
            self.env.journal.count_recovered();
            self.enqueue(backlog, &entry, 0);
        }
        if count > 0 {
            let text = format!("It is given a backlog of {} {}.", grouped(count), plural(count, "message"));
            self.env.log(Severity::Info, self.destinations[id].spec().name.clone(), text);
        }
        self.check_heap(self.destinations[id].host());
        Ok(())
    }

    fn seeded_message(&self, id: MemberId, body_bytes: usize) -> Message {
        let (now_ms, body) = (self.now_ms(), BodyKind::Text.sized(String::new(), body_bytes));
        let mut message = Message {
            timestamp_ms: now_ms,
            priority: DEFAULT_PRIORITY,
            redelivery_limit: -1,
            size_bytes: body.size_bytes() as u32,
            content: Rc::new(Content { body, ..Content::default() }),
            ..Message::default()
        };
        self.destinations[id].override_headers(&mut message, now_ms);
        Message { delivery_time_ms: now_ms, ..message }
    }

    /// A new one gets copies of the newest messages of the fullest other, since a topic holds a message only once.
    fn seeded_subscription(
        &mut self,
        id: MemberId,
        SeededSubscription { name, client_id, unrestricted, selector }: SeededSubscription,
        count: u64,
    ) -> (BacklogId, Vec<BacklogEntry>) {
        let unrestricted = unrestricted && client_id.is_some();
        let identity = SubscriptionIdentity { name: Some(name), client_id, unrestricted };
        let is_meant =
            |other: &SubscriptionIdentity| other.name == identity.name && other.client_id == identity.client_id;
        if let Some(backlog) = self.destinations.find_durable(id, is_meant) {
            return (backlog, Vec::new());
        }
        let others = self.destinations[id].recipients(true).iter().map(|&other| &self.destinations[other]);
        let shared = others.max_by_key(|other| other.ready_count()).map_or_else(Vec::new, |fullest| {
            let newest = fullest.ready().skip(fullest.ready_count().saturating_sub(count) as usize);
            let copy = |message: &Message| Message { delivery_count: 0, ..message.clone() };
            newest.map(|(arrival, message)| BacklogEntry { arrival, message: copy(message) }).collect()
        });
        let subscription = Subscription {
            // Only a shared subscription can be durable without a client id (SUB-4).
            shared: identity.client_id.is_none(),
            identity,
            durable: true,
            sharable: false,
            selector,
            no_local: false,
            originals_only: false,
            connection: None,
            since: 0,
        };
        (self.destinations.add_subscription(&mut self.env, id, subscription), shared)
    }
}
