//! A cluster's path service is placed, and migrates, as a JMS server does (UOO-8).

use super::{At, Resolver};
use crate::domain::catalog::environment as env;
use crate::domain::{PathService, Resource};
use crate::rule::Rule;

impl<'a> Resolver<'a> {
    pub(super) fn path_service(&mut self, service: &'a Resource) {
        let Some(site) = self.sites(service).into_iter().next() else { return };
        let is_on_cluster =
            service.attributes.text(&env::TARGET).is_some_and(|name| self.cluster_named(name).is_some());
        let suits = |store: &Resource| {
            store.attributes.is(&env::DISTRIBUTION_POLICY, "Singleton")
                && store.attributes.is(&env::STORE_MIGRATION_POLICY, "Always")
        };
        if is_on_cluster && !self.store_of(service).is_some_and(suits) {
            self.error(
                At(service, &env::PATH_SERVICE_STORE, Rule::UOO_8),
                "A cluster-targeted path service needs a Singleton store with migration Always.",
                "Name such a store, or target it to an exactly-once migratable target.",
            );
        }
        let scope = self.topology.servers[self.topology.placements[site.placement].preferred].scope;
        if self.topology.scopes[scope].path_service.is_some() {
            let at = At(service, &env::PATH_SERVICE_TARGET, Rule::UOO_8);
            return self.error(at, "Its cluster already has a path service.", "Keep one of them.");
        }
        let (name, has_failed) = (service.key.name.clone(), self.has_failed(&service.key));
        let (placement, store) = (site.placement, self.store_instance(self.store_of(service), site.placement));
        self.topology.scopes[scope].path_service = Some(PathService { name, placement, store, has_failed });
    }
}
