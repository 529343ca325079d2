//! What a persistent store holds. These are facts in a stored format: later releases must be able to read them.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::jms::Message;

/// A place on a member where copies wait.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BacklogKey {
    /// The member's runtime name.
    pub destination: Rc<str>,
    pub holder: Holder,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Holder {
    Queue,
    Durable {
        name: Rc<str>,
        client_id: Option<Rc<str>>,
        unrestricted: bool,
    },
    /// Holds a replicated topic's messages for another member, named by runtime name (DT-5).
    Forwarder {
        to: Rc<str>,
    },
    /// Uncommitted sends and the parts of unfinished units-of-work.
    Staged,
    /// Never stored; the number only tells them apart.
    NonDurable {
        number: u64,
    },
}

impl Holder {
    /// What commands call a topic's subscription or forwarder. No subscription's own name has a `/`, `#` or space.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Durable { name, client_id, unrestricted } => {
                let owner = client_id.as_ref().map(|id| format!("{id}/")).unwrap_or_default();
                Some(format!("{owner}{name}{}", if *unrestricted { " (unrestricted)" } else { "" }))
            }
            Self::NonDurable { number } => Some(format!("#{number}")),
            Self::Forwarder { to } => Some(format!("forwarder to {to}")),
            Self::Queue | Self::Staged => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordKey {
    #[serde(rename = "shelf")]
    pub backlog_key: Rc<BacklogKey>,
    /// Orders the messages of a backlog. 0 is the record of a durable subscription itself.
    pub arrival: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Stored {
    Message {
        message: Message,
        /// The prepared XA transaction that sent or received it (TX-5).
        #[serde(default, skip_serializing_if = "Option::is_none")]
        prepared: Option<Rc<str>>,
    },
    Subscription {
        selector: Option<String>,
        no_local: bool,
        shared: bool,
        originals_only: bool,
        /// It takes only messages with a later arrival number.
        #[serde(default)]
        since: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub key: RecordKey,
    pub stored: Stored,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StoreWrite {
    /// The key is not in the store.
    Add(Record),
    /// The key is in the store: a delivery count rose, or a transaction was prepared.
    Update(Record),
    Remove(RecordKey),
}
