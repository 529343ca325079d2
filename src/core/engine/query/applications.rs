//! Looking names up from within an application, whose private names come first (APP-3).

use crate::domain::{Address, Bound, FactoryId, ScopeId, jndi_key};
use crate::engine::{Context, Engine};
use crate::jms::JmsResult;
use crate::rule::Rule;

impl Engine {
    fn private_object(&self, application: Option<&str>, context: Context, name: &str) -> Option<Bound> {
        let (topology, application) = (self.topology(), application?);
        let server = self.cluster.answering_server(topology, context).ok()?;
        let bindings = topology.scopes[topology.servers[server].scope].jndi.get(&jndi_key(name))?;
        Some(bindings.iter().find(|binding| binding.application.as_deref() == Some(application))?.object)
    }

    pub fn lookup_factory_in(&self, application: Option<&str>, context: Context, name: &str) -> JmsResult<FactoryId> {
        match self.private_object(application, context, name) {
            Some(Bound::Factory(factory)) => Ok(factory),
            _ => self.lookup_factory(context, name),
        }
    }

    pub fn lookup_destination_in(&self, application: Option<&str>, context: Context, name: &str) -> JmsResult<Address> {
        match self.private_object(application, context, name) {
            Some(Bound::Destination(address @ Address::Member(member))) => {
                self.destinations.check_running(self.topology(), member).map(|()| address)
            }
            Some(Bound::Destination(address)) => Ok(address),
            _ => self.lookup_destination(context, name),
        }
    }

    /// Why a name that an application has is not to be had by everybody.
    pub(super) fn withheld_by_application(&self, scope: ScopeId, name: &str) -> Option<(Rule, String)> {
        let topology = self.topology();
        let bindings = topology.scopes[scope].jndi.get(&jndi_key(name)).map_or(&[][..], Vec::as_slice);
        if bindings.iter().any(|binding| binding.application.is_none()) {
            return None;
        }
        match bindings.iter().find_map(|binding| binding.application.as_ref()) {
            Some(application) => Some((Rule::APP_3, format!("it is private to application {application}"))),
            None => Some((Rule::APP_5, format!("application {} is undeployed", topology.applications.unbinder(name)?))),
        }
    }
}
