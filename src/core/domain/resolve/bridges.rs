//! Messaging bridges: their two ends, where their instances run, and whether they can start (BRG-3, BRG-4, BRG-14).

use std::rc::Rc;

use super::far_ends::FarEnds;
use super::services::cluster_policy;
use super::{At, Resolver, span_ms};
use crate::domain::catalog::foreign as attr;
use crate::domain::{
    Attribute, Attributes, Bound, Bridge, BridgeEnd, BridgeQuality, BridgeSite, EndLookup, Kind, Resource, ScopeId,
    jndi_key,
};
use crate::jms::Selector;
use crate::rule::Rule;

/// Attempts that follow each other at once would never let the clock go on.
const LEAST_RECONNECT_MS: u64 = 1000;
/// Dynamic clusters multiply them.
const MOST_INSTANCES: usize = 10_000;

impl Resolver<'_> {
    pub(super) fn bridge_destinations(&mut self, far_ends: &FarEnds) {
        for end in self.of_kind(Kind::BridgeDestination) {
            let far_end = far_ends.get(&end.key).copied().flatten();
            for attribute in [&attr::DESTINATION_NAME, &attr::FACTORY_NAME] {
                match end.attributes.text(attribute).map(str::trim) {
                    Some(name) if *attribute == attr::FACTORY_NAME => self.provide_factory(far_end, name, end),
                    Some(name) => self.provide_destination(far_end, name, end),
                    None => {
                        let message = format!("It has no {}, so no bridge can use it.", attribute.name);
                        self.warn(At(end, attribute, Rule::BRG_1), message, format!("Set {}.", attribute.name));
                    }
                }
            }
        }
    }

    pub(super) fn bridges(&mut self, far_ends: &FarEnds) {
        let mut instances = 0;
        for resource in self.of_kind(Kind::MessagingBridge) {
            let ends = [&attr::SOURCE, &attr::TARGET].map(|attribute| self.end_of(resource, attribute, far_ends));
            let ([Some(source), Some(target)], false) = (ends, self.has_failed(&resource.key)) else { continue };
            if instances > MOST_INSTANCES {
                let message = format!("The domain already has more than {MOST_INSTANCES} bridge instances.");
                self.error(At(resource, &attr::BRIDGE_TARGETS, Rule::None), message, "Simulate a part of the domain.");
                continue;
            }
            let values = &resource.attributes;
            let span = |attribute| span_ms(values, attribute).unwrap_or(0);
            let bridge = Bridge {
                resource: resource.key.clone(),
                sites: self.bridge_sites(resource),
                source,
                target,
                quality: values.choice(&attr::QUALITY),
                may_degrade: values.flag(&attr::DEGRADATION),
                is_started: values.flag(&attr::STARTED),
                is_async: values.flag(&attr::ASYNC),
                is_durable: values.flag(&attr::DURABILITY),
                preserves_headers: values.flag(&attr::PRESERVE),
                batch_size: values.amount(&attr::BATCH_SIZE).max(1),
                batch_interval_ms: span_ms(values, &attr::BATCH_INTERVAL),
                transaction_timeout_ms: match span(&attr::TRANSACTION_TIMEOUT) {
                    0 => span_ms(&Attributes::default(), &attr::TRANSACTION_TIMEOUT).unwrap_or(0),
                    timeout_ms => timeout_ms,
                },
                idle_ms: span(&attr::IDLE_TIME),
                reconnect_minimum_ms: span(&attr::RECONNECT_MINIMUM).max(LEAST_RECONNECT_MS),
                reconnect_increase_ms: span(&attr::RECONNECT_INCREASE),
                reconnect_maximum_ms: span(&attr::RECONNECT_MAXIMUM).max(LEAST_RECONNECT_MS),
            };
            instances += bridge.sites.len();
            self.check_bridge(resource, &bridge);
            self.topology.bridges.insert(resource.key.name.clone(), Rc::new(bridge));
        }
    }

    fn end_of(&mut self, bridge: &Resource, attribute: &Attribute, far_ends: &FarEnds) -> Option<BridgeEnd> {
        let Some(name) = bridge.attributes.text(attribute) else {
            let message = format!("It has no {}, so it does not run.", attribute.name);
            self.warn(At(bridge, attribute, Rule::BRG_1), message, "Choose a bridge destination.");
            return None;
        };
        let Resource { key, attributes } = self.model.referent(&bridge.key, &[Kind::BridgeDestination], name)?;
        let lookup = EndLookup {
            far_end: *far_ends.get(key)?,
            factory_name: attributes.text(&attr::FACTORY_NAME)?.trim().into(),
            destination_name: attributes.text(&attr::DESTINATION_NAME)?.trim().into(),
            has_xa_adapter: attributes.text(&attr::ADAPTER).map(jndi_key) == Some(jndi_key(attr::XA_ADAPTER)),
        };
        Some(BridgeEnd { resource: key.clone(), lookup })
    }

    fn bridge_sites(&mut self, bridge: &Resource) -> Vec<BridgeSite> {
        let (name, targets) = (&bridge.key.name, bridge.attributes.names(&attr::BRIDGE_TARGETS));
        if targets.is_empty() {
            let at = At(bridge, &attr::BRIDGE_TARGETS, Rule::BRG_14);
            self.warn(at, "It has no target, so it runs nowhere.", "Choose a target.");
        }
        let mut sites = Vec::new();
        for &target in &targets {
            if let Some(cluster) = self.cluster_named(target) {
                sites.extend(self.bridge_sites_in(bridge, cluster));
                continue;
            }
            let server = self.topology.servers.find(target);
            let placement = server.map(|id| self.fixed_placement(id)).or_else(|| self.topology.placements.find(target));
            let name = if targets.len() > 1 { format!("{name}@{target}").into() } else { name.clone() };
            sites.extend(placement.map(|placement| BridgeSite { name, placement }));
        }
        // A server may be named beside its cluster.
        let mut placements = indexmap::IndexSet::new();
        sites.retain(|site| placements.insert(site.placement));
        sites
    }

    fn bridge_sites_in(&mut self, bridge: &Resource, cluster: ScopeId) -> Vec<BridgeSite> {
        let (name, scope) = (&bridge.key.name, self.topology.scopes[cluster].clone());
        let policy = cluster_policy(format!("bridge {name}").into(), &bridge.attributes);
        let at = At(bridge, &attr::MIGRATION_POLICY, Rule::BRG_14);
        if policy.singleton && !policy.moves_on_crash {
            self.error(at, "A Singleton bridge cannot have migration Off.", "Choose On-Failure.");
        } else if policy.moves_on_crash && !self.has_leasing(cluster) {
            self.missing_leasing(at, &scope.name);
        } else if policy.moves_on_shutdown {
            self.warn(at, "Always is discouraged for a bridge.", "Choose On-Failure.");
        }
        if !policy.moves_on_crash {
            let site = |&id| BridgeSite {
                placement: self.fixed_placement(id),
                name: format!("{name}@{}", self.topology.servers[id].name).into(),
            };
            return scope.servers.iter().map(site).collect();
        }
        let identity = format!("bridge {} in {}", self.identity(&bridge.key), self.topology.scopes.identity(cluster));
        // By its place among the targets, since a cluster's name may change under a running placement.
        let place = bridge.attributes.names(&attr::BRIDGE_TARGETS).iter().position(|&target| target == &*scope.name);
        let apart = place.filter(|&place| place > 0).map(|place| format!(" {}", place + 1)).unwrap_or_default();
        let sites = self.sites_by(&policy, cluster, &identity, &apart).into_iter();
        sites
            .map(|site| BridgeSite { name: format!("{name}{}", site.suffix).into(), placement: site.placement })
            .collect()
    }

    fn check_bridge(&mut self, resource: &Resource, bridge: &Bridge) {
        if let Some(Err(error)) = resource.attributes.text(&attr::SELECTOR).map(Selector::parse) {
            let message = format!("Its selector is not valid, so it does not start: {error}");
            self.warn(At(resource, &attr::SELECTOR, Rule::SEL_14), message, "Correct it.");
        }
        let Some(site) = bridge.sites.first() else { return };
        let bars =
            [&bridge.source, &bridge.target].map(|end| self.check_end(end, self.topology.scope_of_end(end, site)));
        let Some(bar) = bars.into_iter().flatten().next().filter(|_| bridge.quality == BridgeQuality::ExactlyOnce)
        else {
            return;
        };
        let at = At(resource, &attr::QUALITY, Rule::BRG_4);
        let way_out = "Give both ends an XA factory and the XA adapter, or choose Duplicate-okay.";
        if bridge.may_degrade {
            self.warn(at, format!("It runs as Duplicate-okay, not Exactly-once, because {bar}."), way_out);
        } else if bridge.is_started {
            self.error(
                at,
                format!("It does not start: it cannot give Exactly-once, because {bar} (BEA-200025)."),
                way_out,
            );
        }
    }

    /// Gives what keeps the end from Exactly-once.
    fn check_end(&mut self, end: &BridgeEnd, scope: ScopeId) -> Option<String> {
        let (resource, place) = (self.model.get(&end.resource)?, self.topology.scopes[scope].name.clone());
        let EndLookup { factory_name, destination_name, .. } = &end.lookup;
        let (destination, factory) =
            (self.topology.bound_in(scope, destination_name), self.topology.bound_in(scope, factory_name));
        let mut lacks = |attribute, what: &str, name: &str| {
            let message = format!("{place} has no {what} with the JNDI name {name}, so its bridge cannot connect.");
            self.warn(At(resource, attribute, Rule::BRG_1), message, "Add one, or change the name.");
        };
        if !matches!(destination, Some(Bound::Destination(_))) {
            lacks(&attr::DESTINATION_NAME, "destination", destination_name);
        }
        let Some(Bound::Factory(id)) = factory else {
            lacks(&attr::FACTORY_NAME, "connection factory", factory_name);
            return end.bar_to_exactly_once(true);
        };
        end.bar_to_exactly_once(self.topology.factories[id].settings.xa)
    }
}
