//! Expiration scans and policies (EXP-1 to EXP-4, SAF-5).

use super::backlog::Entry;
use super::member::CopyState;
use super::session::Held;
use super::timer::Timer;
use super::{BacklogId, Engine, Fate};
use crate::domain::{ExpirationPolicy, MemberId, Severity};
use crate::jms::Message;

const HEADERS: [&str; 8] = [
    "JMSCorrelationID",
    "JMSDeliveryMode",
    "JMSDeliveryTime",
    "JMSExpiration",
    "JMSPriority",
    "JMSRedelivered",
    "JMSTimestamp",
    "JMSType",
];

impl Engine {
    pub(super) fn note_expiration(&mut self, id: MemberId, expiration_ms: u64) {
        if expiration_ms < self.members[id].earliest_expiration_ms {
            self.members[id].earliest_expiration_ms = expiration_ms;
            self.schedule_scan(id);
        }
    }

    /// Scans keep their rhythm from the JMS server's start, but only one that will find something is run.
    pub(super) fn schedule_scan(&mut self, id: MemberId) {
        let member = &self.members[id];
        let interval_ms = self.topology.jms_servers[member.spec.jms_server].expiration_scan_ms;
        let scans = member.running
            && interval_ms > 0
            && member.earliest_expiration_ms != u64::MAX
            && member.spec.settings.expiration_policy != ExpirationPolicy::AlwaysForward;
        let at_ms = scans.then(|| {
            let started_ms = self.jms_servers[member.spec.jms_server].started_ms;
            started_ms + (member.earliest_expiration_ms.max(self.now_ms) - started_ms).next_multiple_of(interval_ms)
        });
        self.timers.set(Timer::ExpirationScan(id), at_ms);
    }

    pub(super) fn scan_for_expired(&mut self, id: MemberId) {
        self.members[id].earliest_expiration_ms = u64::MAX;
        let (now_ms, mut earliest_ms) = (self.now_ms, u64::MAX);
        for backlog in self.members[id].backlogs.clone() {
            let expired = self.backlogs[backlog].extract(|_, message| {
                if message.expiration_ms > now_ms {
                    earliest_ms = earliest_ms.min(message.expiration_ms);
                }
                message.has_expired(now_ms)
            });
            for (entry, delayed) in expired {
                self.expire(backlog, entry, if delayed { CopyState::Pending } else { CopyState::Current });
            }
            self.schedule_release(backlog);
            self.mark_dirty(backlog);
        }
        self.note_expiration(id, earliest_ms);
    }

    pub(super) fn expire(&mut self, id: BacklogId, entry: Entry, copy_state: CopyState) {
        let member = self.backlogs[id].member;
        let policy = self.members[member].spec.settings.expiration_policy;
        let to = self.error_member_of(member, entry.arrival);
        let to = to.filter(|&to| policy == ExpirationPolicy::Redirect && self.takes_error_move(to));
        self.remove(id, &entry, copy_state, Fate::Expired(to));
        if let Some(to) = to {
            self.move_to_error(member, to, entry.message);
        } else if policy == ExpirationPolicy::Log {
            let (spec, message) = (&self.members[member].spec, entry.message);
            let fields = logged_fields(&message, &spec.settings.expiration_log_fields);
            self.log(
                Severity::Info,
                spec.name.clone(),
                format!("Message expired: JMSMessageID={}{fields}", message.id),
            );
        }
    }

    pub(super) fn expire_held(&mut self, held: Held) {
        self.backlogs[held.backlog].end_loan(&held.entry.message);
        self.expire(held.backlog, held.entry, CopyState::Pending);
    }
}

fn logged_fields(message: &Message, wanted: &[String]) -> String {
    let content = &message.content;
    let names = wanted.iter().flat_map(|field| match field.to_ascii_lowercase().as_str() {
        "%header%" => HEADERS.to_vec(),
        "%properties%" => content.properties.iter().map(|(name, _)| &**name).collect(),
        _ => vec![field.as_str()],
    });
    let value = |name: &str| match name {
        "JMSCorrelationID" => content.correlation_id.as_deref().map(str::to_owned),
        "JMSType" => content.jms_type.as_deref().map(str::to_owned),
        "JMSDeliveryMode" => Some(if message.is_persistent() { "PERSISTENT" } else { "NON_PERSISTENT" }.to_owned()),
        "JMSDeliveryTime" => Some(message.delivery_time_ms.to_string()),
        "JMSExpiration" => Some(message.expiration_ms.to_string()),
        "JMSPriority" => Some(message.priority.to_string()),
        "JMSRedelivered" => Some((message.delivery_count > 0).to_string()),
        "JMSTimestamp" => Some(message.timestamp_ms.to_string()),
        _ => content.properties.get(name).map(ToString::to_string),
    };
    names.filter_map(|name| Some(format!(" {name}={}", value(name)?))).collect()
}
