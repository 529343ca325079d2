//! Expiration scans and policies (EXP-1 to EXP-4, SAF-5).

use super::backlog::{BacklogEntry, CopyState, SortPosition};
use super::{Destinations, ErrorMove};
use crate::domain::{ExpirationPolicy, MemberId, Severity};
use crate::engine::clock::Timer;
use crate::engine::env::Env;
use crate::engine::ids::BacklogId;
use crate::engine::journal::Fate;

impl Destinations {
    /// 0 is never.
    #[inline]
    pub(super) fn note_expiration(&mut self, env: &mut Env, id: MemberId, expiration_ms: u64) {
        if expiration_ms != 0 && expiration_ms < self.members[id].earliest_expiration_ms {
            self.members[id].earliest_expiration_ms = expiration_ms;
            self.schedule_scan(env, id);
        }
    }

    /// Scans keep their rhythm from the JMS server's start, but only one that will find something is run.
    pub(super) fn schedule_scan(&self, env: &mut Env, id: MemberId) {
        let member = &self.members[id];
        let interval_ms = env.topology.jms_servers[member.spec.jms_server].expiration_scan_ms;
        let scans = member.running
            && interval_ms > 0
            && member.earliest_expiration_ms != u64::MAX
            && member.spec.settings.expiration_policy != ExpirationPolicy::AlwaysForward;
        let at_ms = scans.then(|| {
            let started_ms = self.jms_servers[member.spec.jms_server].started_ms;
            started_ms + (member.earliest_expiration_ms.max(env.now_ms()) - started_ms).next_multiple_of(interval_ms)
        });
        env.clock.set(Timer::ExpirationScan(id), at_ms);
    }

    /// Gives the backlogs to look through with `take_expired`.
    pub fn begin_scan(&mut self, id: MemberId) -> Vec<BacklogId> {
        self.members[id].earliest_expiration_ms = u64::MAX;
        self.members[id].backlogs.clone()
    }

    /// The caller lets each of them `expire`.
    pub fn take_expired(&mut self, env: &mut Env, id: BacklogId) -> Vec<(BacklogEntry, CopyState)> {
        let (now_ms, mut earliest_ms) = (env.now_ms(), u64::MAX);
        let expired = self.backlogs[id].extract(|_, message| {
            if message.expiration_ms > now_ms {
                earliest_ms = earliest_ms.min(message.expiration_ms);
            }
            message.has_expired(now_ms)
        });
        self.note_expiration(env, self.backlogs[id].member(), earliest_ms);
        expired
    }

    /// Ends a copy that has been taken from where it was kept.
    #[must_use]
    pub fn expire(&mut self, env: &mut Env, id: BacklogId, entry: BacklogEntry, state: CopyState) -> Option<ErrorMove> {
        let member = self.backlogs[id].member();
        let spec = self.members[member].spec.clone();
        let redirects = spec.settings.expiration_policy == ExpirationPolicy::Redirect;
        let to = redirects.then(|| self.error_destination(env, member, entry.arrival)).flatten();
        self.remove(env, id, &entry, state, Fate::Expired(to));
        if spec.settings.expiration_policy == ExpirationPolicy::Log {
            let fields = entry.message.logged_fields(&spec.settings.expiration_log_fields);
            let fields: String = fields.iter().map(|field| format!(" {}={}", field.name, field.text)).collect();
            let text = format!("Message expired: JMSMessageID={}{fields}", entry.message.id);
            env.log(Severity::Info, spec.name.clone(), text);
        }
        Some(self.error_move(env, member, to?, entry.message))
    }

    #[must_use]
    pub fn expire_ready(&mut self, env: &mut Env, id: BacklogId, position: &SortPosition) -> Option<ErrorMove> {
        let entry = self.backlogs[id].take(position);
        self.expire(env, id, entry, CopyState::Current)
    }

    #[must_use]
    pub fn expire_lent(&mut self, env: &mut Env, id: BacklogId, entry: BacklogEntry) -> Option<ErrorMove> {
        self.backlogs[id].end_loan(&entry.message);
        self.expire(env, id, entry, CopyState::Pending)
    }
}
