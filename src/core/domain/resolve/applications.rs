//! How the resources of an application module differ from those of a system module (APP-3 to APP-6).

use std::rc::Rc;

use super::targeting::is_default_targeted;
use super::{At, Resolver};
use crate::domain::catalog::module::{JNDI_NAME, LOCAL_JNDI_NAME, SUBDEPLOYMENT, SUBDEPLOYMENT_TARGETS};
use crate::domain::{Attribute, Binding, Bound, Resource, ResourceKey, ScopeId, with_application_name};
use crate::rule::Rule;

impl Resolver<'_> {
    /// Whether a destination is there only for what it has stored.
    pub(super) fn is_out_of_service(&self, key: &ResourceKey) -> bool {
        self.has_failed(key) || self.topology.applications.undeployed_owner(key).is_some()
    }

    pub(super) fn is_packaged(&self, resource: &Resource) -> bool {
        self.topology.applications.packager(&resource.key).is_some()
    }

    /// APP-4: warns of it too.
    pub(super) fn awaits_target(&mut self, resource: &Resource) -> bool {
        let is_owned = self.topology.applications.owner(&resource.key).is_some() && !is_default_targeted(resource);
        let untargeted = |found: &&Resource| is_owned && found.attributes.names(&SUBDEPLOYMENT_TARGETS).is_empty();
        let Some(subdeployment) = self.subdeployment_of(resource).filter(untargeted) else { return false };
        let message = format!("Its subdeployment {} has no target, so it is not deployed.", subdeployment.key.name);
        let way_out = "Target that subdeployment. In WebLogic, that is done when the application is deployed.";
        self.warn(At(resource, &SUBDEPLOYMENT, Rule::APP_4), message, way_out);
        true
    }

    /// APP-3. The subdeployment's attribute stands for the link, which none sets.
    pub(super) fn claim_resource_link(&mut self, scope: ScopeId, resource: &Resource, object: Bound) {
        if self.is_packaged(resource) {
            self.claim(scope, &resource.key.resource_link(), object, false, Some((resource, &SUBDEPLOYMENT)));
        }
    }

    /// A binding as its resource's application makes it. None while that is undeployed.
    pub(super) fn bound_by_application(
        &mut self,
        mut binding: Binding,
        resource: &Resource,
        attribute: &Attribute,
    ) -> Option<Binding> {
        let applications = &mut self.topology.applications;
        let Some(application) = applications.owner(&resource.key).map(Rc::clone) else { return Some(binding) };
        binding.name = with_application_name(&binding.name, &application).into();
        if applications.undeployed_owner(&resource.key).is_some() {
            applications.note_unbound(&binding.name, application);
            return None;
        }
        let is_its_only_name = *attribute == LOCAL_JNDI_NAME && resource.attributes.text(&JNDI_NAME).is_none();
        if applications.packager(&resource.key).is_some() && (is_its_only_name || *attribute == SUBDEPLOYMENT) {
            (binding.application, binding.local) = (Some(application), false);
        }
        Some(binding)
    }
}
