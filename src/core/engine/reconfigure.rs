//! Deploying a domain, or an edit of it, into a running engine. Whatever keeps its identity and its store keeps its messages.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::balance::Balancer;
use super::member::Member;
use super::migration::{Condition, Placement};
use super::server::Server;
use super::{Engine, Loss, MessageView, ServerState, Tally};
use crate::domain::{Kind, MemberId, Severity, Topology};

impl Engine {
    /// `next` has no blocking errors, and was re-resolved from this engine's topology, so that their ids agree.
    pub fn deploy(&mut self, next: Rc<Topology>) {
        self.retire_outdated(&next);
        self.adopt(next);
        self.start_deployed();
    }

    pub(super) fn retire_outdated(&mut self, next: &Topology) {
        let old = self.topology.clone();
        for &id in old.members.ids() {
            if !old.keeps_member(next, id) {
                self.destroy_member(id, Loss::RemovedByEdit);
            }
        }
        let fails = |&&id: &&MemberId| next.members.contains(id) && next.members[id].has_failed;
        let failing: Vec<_> =
            old.members.ids().iter().filter(fails).copied().filter(|&id| self.members[id].running).collect();
        self.stop_members(&failing);
        for (id, jms_server) in old.jms_servers.iter() {
            let new = &next.jms_servers[id];
            if !next.jms_servers.contains(id) || new.placement != jms_server.placement || new.has_failed {
                self.stop_jms_server(id);
            }
        }
        for (id, placement) in old.placements.iter() {
            let (new, state) = (&next.placements[id], self.placements[id]);
            let settled = new.preferred == placement.preferred
                && new.candidates.contains(&state.host)
                && new.candidates.contains(&state.home);
            if !next.placements.contains(id) || !settled {
                self.stop_placement(id, Condition::NotStarted);
                self.placements[id] =
                    Placement { host: new.preferred, home: new.preferred, condition: Condition::NotStarted };
            }
        }
        for (id, server) in old.servers.iter() {
            let exists = next.servers.contains(id) && !next.servers[id].is_removed;
            let stays = exists && next.servers[id].scope == server.scope;
            if !stays && matches!(self.servers[id].state, ServerState::Running | ServerState::Starting) {
                self.halt_server(id, false);
                if exists {
                    self.servers[id].state = ServerState::Running;
                }
            }
        }
    }

    /// Switches to the new topology, with every new member present but not yet running.
    pub(super) fn adopt(&mut self, next: Rc<Topology>) {
        let old = std::mem::replace(&mut self.topology, next.clone());
        self.follow_member_names();
        let seed = self.seed;
        let never_started = || Server {
            state: ServerState::Shutdown,
            started_ms: None,
            system_properties: Rc::default(),
            announced: BTreeSet::new(),
        };
        self.servers.grow(next.servers.id_count(), |_| never_started());
        self.cluster_booted_ms.grow(next.scopes.id_count(), |_| None);
        self.jms_servers.grow(next.jms_servers.id_count(), |_| Default::default());
        self.quotas.grow(next.quotas.id_count(), |_| Default::default());
        self.links.grow(next.links.id_count(), |_| Default::default());
        self.rotations.grow(next.factories.id_count(), |_| 0);
        self.balancers.grow(next.distributed.id_count(), |id| Balancer::new(seed, next.distributed.key(id)));
        let unplaced = |id| Placement {
            host: next.placements[id].preferred,
            home: next.placements[id].preferred,
            condition: Condition::NotStarted,
        };
        self.placements.grow(next.placements.id_count(), unplaced);
        next.placements
            .ids()
            .iter()
            .filter(|&&id| !old.placements.contains(id))
            .for_each(|&id| self.placements[id] = unplaced(id));
        let home = |id: MemberId| next.placements[next.jms_servers[next.members[id].jms_server].placement].preferred;
        self.members.grow(next.members.id_count(), |id| Member::new(next.members[id].clone(), home(id)));

        let is_new = |id| !old.servers.contains(id) || old.servers[id].is_removed;
        for (id, spec) in next.servers.iter().filter(|&(id, spec)| is_new(id) && !spec.is_removed) {
            // A new server counts as long up, unless it is a dynamic cluster growing (HA-9).
            let is_growth = spec.resource.kind == Kind::Cluster
                && old.scopes.contains(spec.scope)
                && !old.scopes[spec.scope].servers.is_empty();
            if is_growth {
                self.last_upheaval_ms = self.now_ms;
            }
            let started_ms = is_growth.then_some(self.now_ms);
            self.servers[id] = Server {
                state: ServerState::Running,
                started_ms,
                system_properties: spec.system_properties.clone(),
                ..never_started()
            };
        }
        for (id, spec) in next.jms_servers.iter() {
            self.jms_servers[id].has_thresholds = spec.thresholds.is_some();
        }
        for (id, spec) in next.members.iter() {
            if self.members[id].exists {
                self.respecify(id, spec.clone());
            } else {
                let Member { epoch, lost, .. } = self.members[id];
                let mut member = Member::new(spec.clone(), home(id));
                (member.epoch, member.lost, member.has_store) =
                    (epoch, lost, next.jms_servers[spec.jms_server].store_enabled);
                self.members[id] = member;
                self.create_member(id);
            }
        }
        self.recharge_quotas();
        next.members.ids().iter().for_each(|&id| self.connect_forwarders(id));
        for (key, failure) in next.failures.iter().filter(|(key, _)| !old.failures.contains_key(*key)) {
            self.log(
                Severity::Error,
                key.name.clone(),
                format!("The {} failed to deploy. {}", key.kind.noun(), failure.reason),
            );
        }
    }

    /// A member may have switched to another pool.
    fn recharge_quotas(&mut self) {
        self.quotas.values_mut().for_each(|pool| pool.used = Tally::default());
        for (_, member) in self.members.iter() {
            let (used, held) = (&mut self.quotas[member.spec.quota].used, member.held());
            *used = Tally { messages: used.messages + held.messages, bytes: used.bytes + held.bytes };
        }
    }

    pub(super) fn start_deployed(&mut self) {
        self.place_services();
        for &id in self.topology.clone().members.ids() {
            if !self.members[id].running && self.jms_servers[self.members[id].spec.jms_server].running {
                self.start_member(id);
            } else {
                self.reawaken(id);
            }
            self.update_alarms(id);
        }
        self.elect_per_jvm_candidates();
        self.recheck_waiting_sends();
    }

    /// Whether removing a member would lose more than shutting its server down does.
    pub fn has_content(&self, id: MemberId) -> bool {
        let (member, topology) = (&self.members[id], &self.topology);
        let home = topology.placements[topology.jms_servers[member.spec.jms_server].placement].preferred;
        // One that has migrated from a removed server has that shutdown behind it.
        let counts = |view: MessageView| view.message.is_persistent() || topology.servers[home].is_removed;
        member.backlogs.iter().any(|&id| self.backlogs[id].subscription().is_some_and(|it| it.durable))
            || (member.held().messages > 0 && self.messages(id).any(counts))
    }

    /// How many messages each member has lost so far, for finding out what an edit would destroy.
    pub fn losses(&self) -> impl Iterator<Item = (MemberId, u64)> {
        self.members.iter().map(|(id, member)| (id, member.lost))
    }
}
