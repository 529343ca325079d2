//! Which bodies a JMS server has paged out, and how much memory its messages take (PAGE-1 to PAGE-7).
//!
//! Paging out takes no time here, and changes nothing but memory and the time of a delivery.

use super::{BacklogEntry, Destinations, Tally};
use crate::domain::{JmsServerId, ServerId, Severity};
use crate::engine::chunk_map::ChunkMap;
use crate::engine::clock::Timer;
use crate::engine::env::Env;
use crate::engine::ids::BacklogId;
use crate::jms::Message;
use crate::plural::counted;

/// PAGE-2.
const LARGEST_AUTOMATIC_BUFFER: u64 = 512 << 20;
/// What every message keeps in memory, paged or not (PAGE-4).
const HEADER_BYTES: u64 = 512;

/// PAGE-7.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PagingStatistics {
    pub buffer_bytes: u64,
    /// On disk now.
    pub paged: Tally,
    /// Waiting, and still in memory.
    pub pageable: Tally,
    /// Since the JMS server started.
    pub paged_out: Tally,
    pub paged_in: Tally,
}

#[derive(Clone)]
pub(super) struct Paging {
    /// By arrival: the message's size, and that of its properties.
    sizes: ChunkMap<u64, (u32, u32)>,
    /// Of the paged messages.
    property_bytes: u64,
    statistics: PagingStatistics,
    has_logged_buffer: bool,
}

impl Default for Paging {
    /// Nothing is paged before the JMS server has started.
    fn default() -> Self {
        let statistics = PagingStatistics { buffer_bytes: u64::MAX, ..PagingStatistics::default() };
        Self { sizes: ChunkMap::default(), property_bytes: 0, statistics, has_logged_buffer: false }
    }
}

impl Paging {
    /// False if it was out already.
    fn page_out(&mut self, arrival: u64, message: &Message) -> bool {
        let is_new = self.sizes.get(&arrival).is_none();
        if is_new {
            let property_bytes = message.content.properties.size_bytes().min(message.size_bytes as usize) as u32;
            self.sizes.insert(arrival, (message.size_bytes, property_bytes));
            self.property_bytes += u64::from(property_bytes);
            self.statistics.paged.add(message.size_bytes);
            self.statistics.paged_out.add(message.size_bytes);
        }
        is_new
    }

    /// Gives its size, if it was paged.
    pub fn forget(&mut self, arrival: u64) -> Option<u32> {
        let (bytes, property_bytes) = self.sizes.remove(&arrival)?;
        self.property_bytes -= u64::from(property_bytes);
        self.statistics.paged.take(bytes);
        Some(bytes)
    }
}

impl Destinations {
    #[inline(always)]
    fn jms_server_of(&self, id: BacklogId) -> JmsServerId {
        self.members[self.backlogs[id].member()].spec.jms_server
    }

    #[inline(always)]
    pub(super) fn is_over_buffer(&self, id: BacklogId) -> bool {
        self.exceeds_buffer(self.jms_server_of(id))
    }

    #[inline(always)]
    fn exceeds_buffer(&self, id: JmsServerId) -> bool {
        let (held, statistics) = (self.jms_servers[id].held, &self.jms_servers[id].paging.statistics);
        held.bytes - statistics.paged.bytes > statistics.buffer_bytes
    }

    pub(super) fn page_out_if_over(&mut self, env: &mut Env, id: BacklogId, entry: &BacklogEntry) {
        if self.is_over_buffer(id) {
            self.page_out(env, self.jms_server_of(id), entry.arrival, &entry.message);
        }
    }

    /// A new message has taken the JMS server over its buffer.
    pub(super) fn page_out_furthest(&mut self, env: &mut Env, id: BacklogId, newest: &BacklogEntry) {
        let jms_server = self.jms_server_of(id);
        if self.jms_servers[jms_server].paging.sizes.is_empty() {
            self.backlogs[id].paged_from = None;
        }
        while self.exceeds_buffer(jms_server) {
            let sizes = &self.jms_servers[jms_server].paging.sizes;
            match self.backlogs[id].furthest_in_memory(newest, |arrival| sizes.get(&arrival).is_some()) {
                Some(entry) => self.page_out(env, jms_server, entry.arrival, &entry.message),
                None => return self.page_out(env, jms_server, newest.arrival, &newest.message),
            }
        }
    }

    fn page_out(&mut self, env: &mut Env, id: JmsServerId, arrival: u64, message: &Message) {
        self.totals.paged += u64::from(self.jms_servers[id].paging.page_out(arrival, message));
        self.log_buffer(env, id);
    }

    fn log_buffer(&mut self, env: &mut Env, id: JmsServerId) {
        let paging = &mut self.jms_servers[id].paging;
        if !std::mem::replace(&mut paging.has_logged_buffer, true) {
            let text = format!("It pages bodies out beyond {}.", counted(paging.statistics.buffer_bytes, "byte"));
            env.log_code(Severity::Info, env.topology.jms_servers[id].name.clone(), "BEA-282003", text);
        }
    }

    pub fn paged_messages(&self, id: JmsServerId) -> u64 {
        self.jms_servers[id].paging.statistics.paged.messages
    }

    fn is_paged(&self, id: JmsServerId, arrival: u64) -> bool {
        self.jms_servers[id].paging.sizes.get(&arrival).is_some()
    }

    /// Whether the next message of a backlog is in memory. If not, it will be after `pageInMs`.
    pub(super) fn page_in(&mut self, env: &mut Env, id: BacklogId, arrival: u64) -> bool {
        let jms_server = self.jms_server_of(id);
        let page_in_ms = env.topology.jms_servers[jms_server].page_in_ms;
        if page_in_ms == 0 {
            self.read_back(jms_server, arrival);
        } else if self.is_paged(jms_server, arrival) && self.backlogs[id].paging_in.is_none() {
            self.backlogs[id].paging_in = Some(arrival);
            env.clock.set_in(Timer::PageIn(id), page_in_ms);
        }
        !self.is_paged(jms_server, arrival)
    }

    pub fn finish_page_in(&mut self, env: &mut Env, id: BacklogId) {
        if let Some(arrival) = self.backlogs.get_mut(id).and_then(|backlog| backlog.paging_in.take()) {
            self.read_back(self.jms_server_of(id), arrival);
            self.mark_dirty(&mut env.clock, id);
        }
    }

    pub(super) fn abandon_page_in(&mut self, env: &mut Env, id: BacklogId) {
        if self.backlogs[id].paging_in.take().is_some() {
            env.clock.set(Timer::PageIn(id), None);
        }
    }

    fn read_back(&mut self, id: JmsServerId, arrival: u64) {
        let paging = &mut self.jms_servers[id].paging;
        if let Some(bytes) = paging.forget(arrival) {
            paging.statistics.paged_in.add(bytes);
            self.totals.paged -= 1;
        }
    }

    /// What it recovers is in memory as far as the buffer goes.
    pub(super) fn restart_paging(&mut self, env: &mut Env, id: JmsServerId, host: ServerId) {
        self.totals.paged -= std::mem::take(&mut self.jms_servers[id].paging).statistics.paged.messages;
        self.size_buffer(env, id, host);
        if self.jms_servers[id].paging.statistics.buffer_bytes != LARGEST_AUTOMATIC_BUFFER {
            self.log_buffer(env, id);
        }
    }

    /// PAGE-2. After a start or an edit.
    pub(super) fn size_buffer(&mut self, env: &mut Env, id: JmsServerId, host: ServerId) {
        let topology = env.topology.clone();
        let third = topology.servers[host].life_cycle.heap_bytes.map_or(u64::MAX, |heap_bytes| heap_bytes / 3);
        let buffer_bytes = topology.jms_servers[id].buffer_bytes.unwrap_or(third.min(LARGEST_AUTOMATIC_BUFFER));
        let old_bytes = std::mem::replace(&mut self.jms_servers[id].paging.statistics.buffer_bytes, buffer_bytes);
        if old_bytes == buffer_bytes || !self.exceeds_buffer(id) {
            return;
        }
        for &member in &topology.jms_servers[id].members {
            for backlog in self.members[member].backlogs.clone() {
                let waiting: Vec<_> = self.backlogs[backlog].waiting().map(|(at, it)| (at, it.clone())).collect();
                for (arrival, message) in waiting.iter().rev() {
                    if !self.exceeds_buffer(id) {
                        return;
                    }
                    self.page_out(env, id, *arrival, message);
                }
            }
        }
    }

    pub fn paging_statistics(&self, env: &Env, id: JmsServerId) -> PagingStatistics {
        let Some(jms_server) = self.jms_servers.get(id) else { return PagingStatistics::default() };
        let statistics = jms_server.paging.statistics;
        let members =
            env.topology.jms_servers[id].members.iter().map(|&member| self.members[member].statistics.current);
        let waiting = members.fold(Tally::default(), Tally::plus);
        let pageable = Tally {
            messages: waiting.messages.saturating_sub(statistics.paged.messages),
            bytes: waiting.bytes.saturating_sub(statistics.paged.bytes),
        };
        PagingStatistics { pageable, ..statistics }
    }

    /// What the messages on a server take of its heap.
    pub fn memory_bytes(&self, host: ServerId) -> u64 {
        let of_one = |&id: &JmsServerId| {
            let (held, paging) = (self.jms_servers[id].held, &self.jms_servers[id].paging);
            held.bytes - paging.statistics.paged.bytes + paging.property_bytes + held.messages * HEADER_BYTES
        };
        self.hosted_by(host).iter().map(of_one).sum()
    }
}
