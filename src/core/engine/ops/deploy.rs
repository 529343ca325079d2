//! Deploying a domain, an edit of it or new names for it. Whatever keeps its identity and its store keeps its messages.

use std::rc::Rc;

use crate::domain::{NewSettings, Severity, Topology};
use crate::engine::destinations::SubscriptionName;
use crate::engine::{AppId, Engine, Loss};
use crate::jms::Exception;
use crate::rule::Rule;

impl Engine {
    /// `next` has no blocking errors, and was re-resolved from this engine's topology, so that their ids agree.
    pub fn deploy(&mut self, next: Rc<Topology>) {
        if !Rc::ptr_eq(&next, &self.env.topology) {
            self.retire_outdated(&next);
            self.adopt(next);
        }
        self.start_deployed();
    }

    /// The same, for an edit that changes nothing else in the topology.
    pub fn deploy_settings(&mut self, settings: NewSettings) {
        Rc::make_mut(&mut self.env.topology).apply(&settings);
        let NewSettings::Members(members) = settings else { return };
        members.iter().for_each(|(id, spec)| self.destinations.respecify(&mut self.env, *id, spec));
        for (id, _) in members {
            self.destinations.wake(&mut self.env, id);
            self.destinations.update_alarms(&mut self.env, id);
        }
        self.recheck_waiting_sends();
    }

    pub(super) fn retire_outdated(&mut self, next: &Topology) {
        let old = self.env.topology.clone();
        for &id in old.members.ids().iter().filter(|&&id| !old.keeps_member(next, id)) {
            self.destroy_member(id, Loss::RemovedByEdit);
        }
        let failing = old.members.ids().iter().filter(|&&id| next.members.contains(id) && next.members[id].has_failed);
        let failing: Vec<_> = failing.copied().filter(|&id| self.member_is_running(id)).collect();
        // So that its consumers are told that it is undeployed, and not that its JMS server has stopped.
        for &id in
            failing.iter().filter(|&&id| next.applications.undeployed_owner(&next.members[id].resource).is_some())
        {
            self.destinations.mark_undeployed(id);
        }
        self.stop_members(&failing);
        for (id, jms_server) in old.jms_servers.iter() {
            let new = &next.jms_servers[id];
            if !next.jms_servers.contains(id) || new.placement != jms_server.placement || new.has_failed {
                self.stop_jms_server(id);
            }
        }
        for &id in old.placements.ids() {
            if !self.cluster.keeps_placement(&old, next, id) {
                self.stop_placement(id);
                self.cluster.reset_placement(next, id);
            }
        }
        for (id, link) in old.links.iter().filter(|(_, link)| link.resource.kind.reaches_out()) {
            if !next.links.contains(id) || next.links[id].remote != link.remote {
                let text = format!("An edit has changed where {} leads.", link.resource);
                self.end_connections_over(id, &Exception::Jms.because(Rule::FGN_5, text));
            }
        }
        for (id, server) in old.servers.iter() {
            let exists = next.servers.contains(id) && !next.servers[id].is_removed;
            let stays = exists && next.servers[id].scope == server.scope;
            if !stays && !self.cluster.is_down(id) {
                self.halt_server(id, false);
                if exists {
                    self.cluster.rejoin(id);
                }
            }
        }
    }

    /// Switches to the new topology, with every new member present but not yet running.
    pub(super) fn adopt(&mut self, next: Rc<Topology>) {
        let old = std::mem::replace(&mut self.env.topology, next.clone());
        self.follow_member_names();
        self.env.stores.adopt(&next);
        old.stores.ids().iter().filter(|&&id| !next.stores.contains(id)).for_each(|&id| self.close_store(id));
        self.network.adopt(&next);
        self.cluster.adopt(&self.env, &old);
        self.destinations.adopt(&mut self.env);
        self.routing.adopt(&next);
        for (key, failure) in next.failures.iter().filter(|(key, _)| !old.failures.contains_key(*key)) {
            let text = format!("The {} failed to deploy. {}", key.kind.noun(), failure.reason);
            self.env.log(Severity::Error, key.name.clone(), text);
        }
    }

    pub(super) fn start_deployed(&mut self) {
        self.place_services();
        let topology = self.env.topology.clone();
        for (id, spec) in topology.members.iter() {
            if !self.member_is_running(id) && self.cluster.is_running(spec.jms_server) {
                let host = self.cluster.host_of(&topology, spec.jms_server);
                self.destinations.start(&mut self.env, id, host);
                self.routing.elections().note_start(host);
            } else {
                self.destinations.wake(&mut self.env, id);
            }
            self.destinations.update_alarms(&mut self.env, id);
        }
        self.routing.elections().hold(&topology, &self.cluster, &self.destinations);
        self.recheck_waiting_sends();
    }

    /// `next` differs from this engine's topology in its names alone. Nothing stops, starts or wakes: state is held by
    /// id, so only what spells a name out has to follow.
    pub fn rename(&mut self, next: Rc<Topology>) {
        self.cluster.rename(&self.env.topology, &next);
        self.destinations.rename(&next);
        self.routing.adopt(&next);
        self.env.topology = next;
        self.follow_member_names();
    }

    /// Stored records are filed under their member's runtime name.
    fn follow_member_names(&mut self) {
        let outdated = self.destinations.outdated_keys(&self.env.topology);
        self.refile(outdated, |engine, (id, key)| engine.destinations.set_key(id, key));
    }

    /// Gives subscriptions another client id and name, with all that they hold, and `app`'s connections that client id.
    /// One stays as it is where its member already has a subscription of the new id.
    pub fn reidentify(&mut self, app: AppId, changes: &[(SubscriptionName, SubscriptionName)]) {
        let changes: Vec<_> = changes.iter().filter(|(old, new)| old != new && old.0.is_some()).collect();
        self.sessions.rename_client_ids(app, &changes);
        let renamed = self.destinations.renamed_subscriptions(&changes);
        self.refile(renamed, |engine, (id, identity)| engine.destinations.set_identity(id, identity));
    }

    /// Makes changes to the keys of stored records, and writes the difference.
    fn refile<T>(&mut self, changes: Vec<T>, apply: fn(&mut Self, T)) {
        let before = (!changes.is_empty() && self.interest().writes).then(|| self.records());
        changes.into_iter().for_each(|change| apply(self, change));
        if let Some(before) = before {
            let after = self.records();
            self.env.stores.refile(before, after);
        }
    }
}
