//! Servers crash, shut down and start; JMS servers stop and recover (HA-1, HA-2).

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::backlog::Role;
use super::flow::Alarm;
use super::member::CopyState;
use super::timer::Timer;
use super::{Engine, EventKind, Fate, Loss, Notice, ReturnCause, ServerState, Statistics, Tally};
use crate::domain::{JmsServerId, MemberId, Operation, ServerId, Severity};
use crate::jms::{Exception, Message};
use crate::rule::Rule;

#[derive(Clone)]
pub(super) struct Server {
    pub state: ServerState,
    /// None when it has been up since before the run began.
    pub started_ms: Option<u64>,
    /// As they were when its JVM started.
    pub system_properties: Rc<BTreeMap<String, String>>,
    /// The resources whose policy override it has logged (LB-17, SAF-7).
    pub announced: BTreeSet<Rc<str>>,
}

#[derive(Clone, Default)]
pub(super) struct JmsServer {
    pub running: bool,
    pub started_ms: u64,
    pub pauses: [bool; 3],
    pub held: Tally,
    pub has_thresholds: bool,
    pub alarm: Alarm,
}

impl Engine {
    pub fn server_state(&self, id: ServerId) -> ServerState {
        self.servers.get(id).map_or(ServerState::Shutdown, |server| server.state)
    }

    #[inline]
    pub fn is_up(&self, id: ServerId) -> bool {
        self.servers[id].state == ServerState::Running
    }

    /// A server that is already down stays as it is.
    pub fn stop_server(&mut self, id: ServerId, crash: bool) {
        if matches!(self.servers[id].state, ServerState::Running | ServerState::Starting) {
            self.halt_server(id, crash);
            self.place_services();
        }
    }

    pub(super) fn halt_server(&mut self, id: ServerId, crash: bool) {
        self.timers.set(Timer::Boot(id), None);
        self.set_server_state(id, if crash { ServerState::Crashed } else { ServerState::Shutdown });
        self.stop_services_on(id, crash);
        self.lose_connections_on(id, crash);
    }

    /// A server that is up, or that its cluster no longer has, stays as it is.
    pub fn start_server(&mut self, id: ServerId) {
        let is_down = matches!(self.servers[id].state, ServerState::Crashed | ServerState::Shutdown);
        if is_down && !self.topology.servers[id].is_removed {
            match self.topology.servers[id].boot_ms {
                0 => self.finish_boot(id),
                boot_ms => {
                    self.set_server_state(id, ServerState::Starting);
                    self.timers.set(Timer::Boot(id), self.now_ms + boot_ms);
                }
            }
        }
    }

    pub(super) fn finish_boot(&mut self, id: ServerId) {
        let spec = &self.topology.servers[id];
        if !self.topology.scopes[spec.scope].servers.iter().any(|&server| self.is_up(server)) {
            self.cluster_booted_ms[spec.scope] = Some(self.now_ms);
        }
        let server = &mut self.servers[id];
        server.started_ms = Some(self.now_ms);
        server.system_properties = spec.system_properties.clone();
        server.announced.clear();
        self.set_server_state(id, ServerState::Running);
        self.place_services();
    }

    fn set_server_state(&mut self, id: ServerId, state: ServerState) {
        (self.servers[id].state, self.last_upheaval_ms) = (state, self.now_ms);
        self.emit(|_| EventKind::ServerChanged { server: id, state });
        let (severity, text) = match state {
            ServerState::Running => (Severity::Info, "The server is running."),
            ServerState::Starting => (Severity::Info, "The server is starting."),
            ServerState::Shutdown => (Severity::Warning, "The server has shut down."),
            ServerState::Crashed => (Severity::Error, "The server has crashed."),
        };
        self.log(severity, self.topology.servers[id].name.clone(), text.to_owned());
    }

    /// Every JMS server restarts where it is, and every connection ends, as when the page is reloaded.
    pub fn cut_power(&mut self) {
        let running: Vec<_> =
            self.topology.jms_servers.ids().iter().copied().filter(|&id| self.jms_servers[id].running).collect();
        self.connections.keys().collect::<Vec<_>>().into_iter().for_each(|id| self.abort_connection(id));
        running.iter().for_each(|&id| self.stop_jms_server(id));
        self.place_services();
    }

    pub(super) fn start_jms_server(&mut self, id: JmsServerId) {
        let topology = self.topology.clone();
        let spec = &topology.jms_servers[id];
        if spec.has_failed {
            return;
        }
        let jms_server = &mut self.jms_servers[id];
        (jms_server.running, jms_server.started_ms) = (true, self.now_ms);
        jms_server.pauses = spec.paused_at_startup.map(|paused| paused == Some(true));
        let (host, recovered) = (self.placements[spec.placement].host, jms_server.held.messages);
        self.emit(|_| EventKind::JmsServerChanged { jms_server: id, host, running: true });
        if recovered > 0 {
            let text =
                format!("Started on {}. Messages recovered from its store: {recovered}.", topology.servers[host].name);
            self.log(Severity::Info, spec.name.clone(), text);
        }
        for operation in
            Operation::ALL.into_iter().filter(|&operation| spec.paused_at_startup[operation as usize] == Some(true))
        {
            self.log_pause(spec.name.clone(), operation, true);
        }
        spec.members.iter().for_each(|&member| self.start_member(member));
    }

    pub(super) fn start_member(&mut self, id: MemberId) {
        let spec = self.members[id].spec.clone();
        let jms_server = &self.topology.jms_servers[spec.jms_server];
        let member = &mut self.members[id];
        (member.running, member.host) = (!spec.has_failed, self.placements[jms_server.placement].host);
        if spec.has_failed {
            return;
        }
        // PAUSE-4: the JMS server's setting decides, unless it is `default`.
        member.own_pauses = std::array::from_fn(|index| {
            jms_server.paused_at_startup[index].is_none() && spec.settings.paused_at_startup[index]
        });
        let Statistics { current, pending, received_in_run, .. } = member.statistics;
        member.statistics =
            Statistics { current, pending, received_in_run, high: member.held(), ..Statistics::default() };
        member.backlogs.iter().for_each(|&backlog| self.backlogs[backlog].sort_by(spec.settings.sort_keys.clone()));
        let own_pauses = member.own_pauses;
        for operation in Operation::ALL.into_iter().filter(|&operation| own_pauses[operation as usize]) {
            self.log_pause(spec.name.clone(), operation, true);
        }
        self.reawaken(id);
    }

    /// Sets a member's timers and looks at its backlogs again, after anything that may have changed what it can do.
    pub(super) fn reawaken(&mut self, id: MemberId) {
        let member = &mut self.members[id];
        let shared = self.jms_servers[member.spec.jms_server].pauses;
        member.pauses = std::array::from_fn(|index| member.running && (member.own_pauses[index] || shared[index]));
        for backlog in member.backlogs.clone() {
            self.schedule_release(backlog);
            self.mark_dirty(backlog);
        }
        self.schedule_scan(id);
        self.schedule_incomplete_work(id);
        self.wake_peers(id);
    }

    pub(super) fn stop_jms_server(&mut self, id: JmsServerId) {
        if !std::mem::take(&mut self.jms_servers[id].running) {
            return;
        }
        let topology = self.topology.clone();
        let spec = &topology.jms_servers[id];
        let host = self.placements[spec.placement].host;
        self.emit(|_| EventKind::JmsServerChanged { jms_server: id, host, running: false });
        let lost_before = self.ledger.lost_total();
        for temporary in self.temporaries_on(id) {
            self.destroy_member(temporary, Loss::NotPersistent);
        }
        self.stop_members(&spec.members);
        let (lost, stranded) = (self.ledger.lost_total() - lost_before, self.jms_servers[id].held.messages);
        if lost + stranded > 0 {
            let text = format!("Stopped. Messages stranded in its store: {stranded}. Lost: {lost}.");
            self.log(Severity::Warning, spec.name.clone(), text);
        }
        self.recheck_waiting_sends();
    }

    pub(super) fn stop_members(&mut self, members: &[MemberId]) {
        // First every session lets go, because a return can move a message to an error destination among these.
        self.evict_sessions(members, None);
        members.iter().for_each(|&member| self.stop_member(member, None));
    }

    /// Ends a member for good, with all that it holds.
    pub(super) fn destroy_member(&mut self, id: MemberId, loss: Loss) {
        if self.members[id].exists {
            self.evict_sessions(&[id], Some(loss));
            self.stop_member(id, Some(loss));
            self.members[id].exists = false;
            self.backlogs.remove(self.members[id].staging);
            self.recheck_waiting_sends();
        }
    }

    /// Takes these members' messages out of all sessions and transactions, and closes their consumers.
    /// With `destroyed`, persistent messages are lost too.
    fn evict_sessions(&mut self, members: &[MemberId], destroyed: Option<Loss>) {
        let mut stopping = members.to_vec();
        stopping.sort();
        let stops = |member: MemberId| stopping.binary_search(&member).is_ok();
        let loss = Fate::Lost(destroyed.unwrap_or(Loss::NotPersistent));
        for id in self.sessions.keys().collect::<Vec<_>>() {
            let (backlogs, session) = (&self.backlogs, &mut self.sessions[id]);
            let receipts: Vec<_> =
                session.unacknowledged.extract_if(.., |held| stops(backlogs[held.backlog].member)).collect();
            let sends: Vec<_> = session.transaction.sends.extract_if(.., |staged| stops(staged.member)).collect();
            session.transaction.doomed |= session.mode.is_transacted() && !(receipts.is_empty() && sends.is_empty());
            let app = session.app;
            sends.iter().for_each(|staged| self.unstage(staged, CopyState::Uncommitted, Fate::RolledBack));
            for held in receipts {
                if destroyed.is_none() && self.is_stored(held.backlog, &held.entry) {
                    self.put_back(held, Some(app), ReturnCause::Lost, 0);
                } else {
                    self.finish(&held, loss);
                }
            }
        }
        for xid in self.xa_recover() {
            let mut prepared = self.prepared.remove(&xid).unwrap_or_default();
            let ends = |engine: &Self, member, backlog, entry: &_| {
                stops(member) && (destroyed.is_some() || !engine.is_stored(backlog, entry))
            };
            let receipts: Vec<_> = prepared
                .receipts
                .extract_if(.., |held| ends(self, self.backlogs[held.backlog].member, held.backlog, &held.entry))
                .collect();
            let sends: Vec<_> = prepared
                .sends
                .extract_if(.., |staged| ends(self, staged.member, self.members[staged.member].staging, &staged.entry))
                .collect();
            receipts.iter().for_each(|held| self.finish(held, loss));
            sends.iter().for_each(|staged| self.unstage(staged, CopyState::Pending, loss));
            self.prepared.insert(xid, prepared);
        }
        let backlogs = members.iter().flat_map(|&member| &self.members[member].backlogs);
        for consumer in backlogs.flat_map(|&backlog| &self.backlogs[backlog].consumers).copied().collect::<Vec<_>>() {
            let name =
                self.consumer_member(consumer).map(|member| self.members[member].spec.name.clone()).unwrap_or_default();
            let session = &self.sessions[self.consumers[consumer].session];
            if self.is_up(self.connections[session.connection].server) {
                let cause = if destroyed.is_some() { "no longer exists" } else { "stopped with its JMS server" };
                let error = Exception::ConsumerClosed
                    .because(Rule::HA_2, format!("The consumer was closed, because {name} {cause}."));
                self.notices.push_back(Notice::ConsumerClosed { app: session.app, consumer, error: error.clone() });
                self.end_consumer(consumer, Err(error));
            } else {
                // Its connection is about to hear of the loss.
                self.detach(consumer);
            }
        }
    }

    /// Leaves exactly what the store holds.
    fn stop_member(&mut self, id: MemberId, destroyed: Option<Loss>) {
        let member = &mut self.members[id];
        (member.running, member.idle_since_ms, member.forwarding) = (false, None, Default::default());
        member.epoch += 1;
        let (has_store, staging, loss) = (member.has_store, member.staging, destroyed.unwrap_or(Loss::NotPersistent));
        let volatile = |message: &Message| destroyed.is_some() || !message.is_persistent();
        self.timers.set(Timer::StoreAndForward(id), None);
        for entry in self.take_parts(id, |_, entry| volatile(&entry.message)) {
            self.remove(staging, &entry, CopyState::Pending, Fate::Lost(loss));
        }
        for backlog in self.members[id].backlogs.clone() {
            if destroyed.is_some() || (!has_store && self.backlogs[backlog].subscription().is_some()) {
                self.end_backlog(backlog, loss);
            } else {
                self.remove_waiting(backlog, Fate::Lost(loss), |_, message| volatile(message));
                self.forget_redelivery_delays(backlog);
            }
        }
        // DT-5: the other members keep only persistent messages for it.
        let members =
            self.members[id].spec.distributed.iter().flat_map(|&family| &self.topology.distributed[family].members);
        let backlogs = members.flat_map(|it| &self.members[it.member].backlogs).copied();
        for backlog in backlogs
            .filter(|&backlog| matches!(self.backlogs[backlog].role, Role::Forwarder(to) if to == id))
            .collect::<Vec<_>>()
        {
            self.remove_waiting(backlog, Fate::Lost(Loss::ReplicaUnreachable), |_, message| !message.is_persistent());
        }
        self.reawaken(id);
    }

    /// A store keeps a message's delivery time, but not its redelivery delay (RED-2).
    fn forget_redelivery_delays(&mut self, id: super::BacklogId) {
        let (now_ms, backlog) = (self.now_ms, &mut self.backlogs[id]);
        let delayed = backlog.delayed().filter(|(.., message)| message.delivery_time_ms <= now_ms);
        let due: BTreeSet<u64> = delayed.map(|(_, arrival, _)| arrival).collect();
        if !due.is_empty() {
            let member = backlog.member;
            for (entry, _) in backlog.extract(|arrival, _| due.contains(&arrival)) {
                self.recount(member, &entry, Some(CopyState::Pending), Some(CopyState::Current));
                self.backlogs[id].insert(entry);
            }
        }
    }
}
