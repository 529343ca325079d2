//! Members are created, started, paused, stopped and destroyed, mostly with their JMS server (HA-1, PAUSE-4).

use std::rc::Rc;

use indexmap::IndexSet;

use super::member::Pauses;
use super::paging::Paging;
use super::thresholds::ThresholdAlarm;
use super::{Backlog, BacklogKind, CopyState, Destinations, MemberRuntime, Statistics, Tally};
use crate::domain::{
    Address, DestinationSettings, JmsServerId, Kind, Member, MemberId, Operation, ResourceKey, ServerId, Severity,
    Topology,
};
use crate::engine::clock::Timer;
use crate::engine::env::Env;
use crate::engine::ids::{BacklogId, ConnectionId};
use crate::engine::journal::{Fate, Loss};
use crate::engine::stores::{BacklogKey, Holder};
use crate::jms::{Exception, JmsResult, Message};
use crate::rule::Rule;

/// No JNDI name begins like this.
const TEMPORARY_PREFIX: &str = "temporary:";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pausable {
    Member(MemberId),
    JmsServer(JmsServerId),
}

/// What a JMS server's members have in common.
#[derive(Clone, Default)]
pub(super) struct JmsServerRuntime {
    pub started_ms: u64,
    pub pauses: Pauses,
    pub held: Tally,
    pub alarm: ThresholdAlarm,
    pub paging: Paging,
}

fn log_pause(env: &mut Env, name: Rc<str>, operation: Operation, paused: bool) {
    let text = format!("Its {} is {}.", operation.name(), if paused { "paused" } else { "resumed" });
    env.log(Severity::Info, name, text);
}

fn log_pauses(env: &mut Env, name: &Rc<str>, pauses: Pauses) {
    for (operation, _) in pauses.into_iter().filter(|&(_, paused)| paused) {
        log_pause(env, name.clone(), operation, true);
    }
}

impl Destinations {
    /// Brings a member into being, empty and not yet running.
    pub(super) fn create(&mut self, topology: &Topology, id: MemberId) {
        self.members[id].exists = true;
        self.note_thresholds(topology, id);
        self.add_backlog(topology, id, Holder::Staged, BacklogKind::Staging);
        let spec = &self.members[id].spec;
        if !spec.is_topic {
            let kind = if spec.imported.is_some() { BacklogKind::Imported } else { BacklogKind::Queue };
            self.add_backlog(topology, id, Holder::Queue, kind);
        }
    }

    pub(super) fn add_backlog(
        &mut self,
        topology: &Topology,
        id: MemberId,
        holder: Holder,
        kind: BacklogKind,
    ) -> BacklogId {
        let (member, is_staging) = (&mut self.members[id], holder == Holder::Staged);
        let key = BacklogKey { destination: topology.members.key(id).clone(), holder };
        let backlog = self.backlogs.insert(Backlog::new(id, key, kind, member.spec.settings.sort_keys.clone()));
        if is_staging {
            member.staging = backlog;
        } else {
            member.backlogs.push(backlog);
        }
        backlog
    }

    /// QUE-4. Its spec goes into the topology, unlisted.
    pub fn create_temporary(
        &mut self,
        env: &mut Env,
        creator: ConnectionId,
        is_topic: bool,
        (jms_server, host): (JmsServerId, ServerId),
    ) -> MemberId {
        let kind = if is_topic { Kind::Topic } else { Kind::Queue };
        let name: Rc<str> = format!("{TEMPORARY_PREFIX}{}-{}", kind.key(), env.clock.next_serial()).into();
        let spec = Rc::new(Member {
            name: name.clone(),
            resource: ResourceKey::in_module(kind, "", &name),
            jms_server,
            distributed: None,
            has_failed: false,
            is_topic,
            quota: env.topology.jms_servers[jms_server].quota,
            error_member: None,
            settings: DestinationSettings::defaults(),
            imported: None,
        });
        let id = Rc::make_mut(&mut env.topology).members.put_unlisted(&name, spec.clone());
        self.members.grow(env.topology.members.id_count(), |_| MemberRuntime::new(spec.clone(), host));
        self.members[id].creator = Some(creator);
        self.create(&env.topology, id);
        self.start(env, id, host);
        id
    }

    /// None when it is not the name of a temporary destination at all.
    pub fn temporary_named(&self, topology: &Topology, name: &str) -> Option<JmsResult<Address>> {
        name.starts_with(TEMPORARY_PREFIX).then(|| {
            let id = topology.members.find_unlisted(name).filter(|&id| self.members[id].exists);
            let gone = || Exception::InvalidDestination.because(Rule::QUE_5, format!("{name} no longer exists."));
            id.map(Address::Member).ok_or_else(gone)
        })
    }

    /// The member at an address, if a client may delete it (QUE-5).
    pub fn deletable_temporary(&self, topology: &Topology, address: Address) -> JmsResult<MemberId> {
        self.check_address(topology, address)?;
        match address {
            Address::Member(id) if self.members[id].creator.is_some() => match self.members[id].has_consumers() {
                true => {
                    Err(Exception::Jms.because(Rule::QUE_5, "The temporary destination still has an open consumer."))
                }
                false => Ok(id),
            },
            Address::Member(_) | Address::Distributed(_) => Err(Exception::InvalidDestination
                .because(Rule::QUE_5, "Only a temporary destination can be deleted by a client.")),
        }
    }

    pub fn messages_on(&self, id: JmsServerId) -> u64 {
        self.jms_servers[id].held.messages
    }

    pub fn jms_server_pauses(&self, id: JmsServerId) -> Pauses {
        self.jms_servers[id].pauses
    }

    pub fn start_jms_server(&mut self, env: &mut Env, id: JmsServerId, host: ServerId) {
        let topology = env.topology.clone();
        let (spec, jms_server) = (&topology.jms_servers[id], &mut self.jms_servers[id]);
        jms_server.started_ms = env.now_ms();
        jms_server.pauses = Pauses::from_array(spec.paused_at_startup.map(|paused| paused == Some(true)));
        if jms_server.held.messages > 0 {
            let (host, recovered) = (&topology.servers[host].name, jms_server.held.messages);
            let text = format!("Started on {host}. Messages recovered from its store: {recovered}.");
            env.log_code(Severity::Info, spec.name.clone(), "BEA-282001", "Recovering its stored messages.".to_owned());
            env.log_code(Severity::Info, spec.name.clone(), "BEA-282002", text);
        }
        log_pauses(env, &spec.name, jms_server.pauses);
        self.hosted[host].push(id);
        self.restart_paging(env, id, host);
        spec.members.iter().for_each(|&member| self.start(env, member, host));
    }

    /// Its members are stopped one by one.
    pub fn stop_jms_server(&mut self, id: JmsServerId, host: ServerId) {
        self.hosted[host].retain(|&other| other != id);
    }

    /// The JMS servers and SAF agents that run on a server.
    pub fn hosted_by(&self, host: ServerId) -> &[JmsServerId] {
        self.hosted.get(host).map_or(&[], Vec::as_slice)
    }

    /// While its server suspends, a member delivers nothing.
    pub fn set_held(&mut self, env: &mut Env, id: MemberId, is_held: bool) {
        if std::mem::replace(&mut self.members[id].is_held, is_held) && !is_held {
            self.wake(env, id);
        }
    }

    /// Whether it writes a persistent message. A topic does only for a durable subscription or another member.
    pub fn stores_messages(&self, id: MemberId) -> bool {
        let is_stored = |&id: &BacklogId| !matches!(self.backlogs[id].key.holder, Holder::NonDurable { .. });
        self.members[id].backlogs.iter().any(is_stored)
    }

    /// What a JMS server has in its store, with the sends that wait for their commit. A topic message counts once.
    pub fn stored_bytes(&self, topology: &Topology, id: JmsServerId) -> u64 {
        let members = topology.jms_servers[id].members.iter().filter_map(|&id| Some((id, self.members.get(id)?)));
        members.filter(|&(id, _)| self.stores_messages(id)).map(|(_, member)| member.persistent_bytes).sum()
    }

    pub fn start(&mut self, env: &mut Env, id: MemberId, host: ServerId) {
        let member = &mut self.members[id];
        let spec = member.spec.clone();
        (member.running, member.host) = (!spec.has_failed, host);
        if spec.has_failed {
            return;
        }
        // PAUSE-4: the JMS server's setting decides, unless it is `default`.
        let shared = env.topology.jms_servers[spec.jms_server].paused_at_startup;
        let own = std::array::from_fn(|index| shared[index].is_none() && spec.settings.paused_at_startup[index]);
        member.own_pauses = Pauses::from_array(own);
        let Statistics { current, pending, received_in_run, high_in_run, .. } = member.statistics;
        member.statistics =
            Statistics { current, pending, received_in_run, high_in_run, high: member.held(), ..Statistics::default() };
        member.backlogs.iter().for_each(|&backlog| self.backlogs[backlog].sort_by(spec.settings.sort_keys.clone()));
        log_pauses(env, &spec.name, member.own_pauses);
        self.wake(env, id);
    }

    /// Sets a member's timers and looks at its backlogs again, after anything that may have changed what it can do.
    pub fn wake(&mut self, env: &mut Env, id: MemberId) {
        let member = &mut self.members[id];
        let shared = self.jms_servers[member.spec.jms_server].pauses;
        member.pauses = member.own_pauses.map(|operation, own| member.running && (own || shared[operation]));
        for index in 0..member.backlogs.len() {
            self.wake_backlog(env, self.members[id].backlogs[index]);
        }
        self.schedule_scan(env, id);
        self.schedule_incomplete_work(env, id);
        self.wake_peers(env, id);
    }

    /// True if that changed anything. The caller then wakes the members that it concerns.
    pub fn set_paused(&mut self, env: &mut Env, target: Pausable, operation: Operation, paused: bool) -> bool {
        let (pauses, name) = match target {
            Pausable::Member(id) => {
                let member = &mut self.members[id];
                (&mut member.own_pauses, member.spec.name.clone())
            }
            Pausable::JmsServer(id) => (&mut self.jms_servers[id].pauses, env.topology.jms_servers[id].name.clone()),
        };
        let changes = std::mem::replace(&mut pauses[operation], paused) != paused;
        if changes {
            log_pause(env, name, operation, paused);
        }
        changes
    }

    /// Leaves exactly what the store holds. No session holds a message of it any more.
    pub fn stop(&mut self, env: &mut Env, id: MemberId) {
        self.wind_up(env, id, None);
    }

    /// Ends a member for good, with all that it holds.
    pub fn destroy(&mut self, env: &mut Env, id: MemberId, loss: Loss) {
        self.wind_up(env, id, Some(loss));
        self.members[id].exists = false;
        self.backlogs.remove(self.members[id].staging);
    }

    fn wind_up(&mut self, env: &mut Env, id: MemberId, destroyed: Option<Loss>) {
        let member = &mut self.members[id];
        (member.running, member.idle_since_ms, member.agent) = (false, None, Default::default());
        (member.stops, member.is_held) = (member.stops + 1, false);
        env.clock.set(Timer::StoreAndForward(id), None);
        let (staging, loss) = (member.staging, destroyed.unwrap_or(Loss::NotPersistent));
        let is_lost = |_, message: &Message| destroyed.is_some() || !message.is_persistent();
        for entry in member.take_parts(is_lost) {
            self.remove(env, staging, &entry, CopyState::Pending, Fate::Lost(loss));
        }
        for backlog in self.members[id].backlogs.clone() {
            if destroyed.is_some() || (!env.stores.has_store(id) && self.backlogs[backlog].subscription().is_some()) {
                self.end_backlog(env, backlog, loss);
            } else {
                self.remove_waiting(env, backlog, Fate::Lost(loss), is_lost);
                self.forget_redelivery_delays(env, backlog);
                self.abandon_page_in(env, backlog);
            }
        }
        self.drop_volatile_replicas(env, id);
        self.wake(env, id);
    }

    /// A store keeps a message's delivery time, but not its redelivery delay (RED-2).
    fn forget_redelivery_delays(&mut self, env: &mut Env, id: BacklogId) {
        let delayed = self.backlogs[id].delayed().filter(|(.., message)| message.delivery_time_ms <= env.now_ms());
        let due: IndexSet<u64> = delayed.map(|(_, arrival, _)| arrival).collect();
        if !due.is_empty() {
            for (entry, _) in self.backlogs[id].extract(|arrival, _| due.contains(&arrival)) {
                self.make_current(env, id, entry);
            }
        }
    }
}
