//! Which modules belong to an application, and which applications are undeployed (APP-1, APP-5).

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::catalog::application::{DEPLOYED, OF_CLIENT, OF_MODULE, PACKAGED};
use super::{Attributes, Kind, Model, Resource, ResourceKey, jndi_key};

#[derive(Clone, Debug, Default)]
pub struct Applications {
    /// By the module's name: its application, and whether it is packed in that.
    modules: BTreeMap<Rc<str>, (Rc<str>, bool)>,
    undeployed: BTreeSet<Rc<str>>,
    /// By `jndi_key`, the application that would bind the name if it were deployed.
    unbound: BTreeMap<String, Rc<str>>,
}

/// APP-6.
pub fn with_application_name(jndi_name: &str, application: &str) -> String {
    jndi_name.replace("${APPNAME}", application)
}

impl Applications {
    pub fn of(model: &Model) -> Self {
        let owned = model.of_kind(Kind::Module).filter_map(|Resource { key, attributes }| {
            Some((key.name.clone(), (attributes.text(&OF_MODULE)?.into(), attributes.flag(&PACKAGED))))
        });
        let undeployed = model.of_kind(Kind::Application).filter(|it| !it.attributes.flag(&DEPLOYED));
        Self {
            modules: owned.collect(),
            undeployed: undeployed.map(|it| it.key.name.clone()).collect(),
            unbound: BTreeMap::new(),
        }
    }

    fn entry(&self, key: &ResourceKey) -> Option<&(Rc<str>, bool)> {
        self.modules.get(if key.kind == Kind::Module { &key.name } else { key.module.as_ref()? })
    }

    /// The application of a module, or of a resource in one. None for a system module.
    pub fn owner(&self, key: &ResourceKey) -> Option<&Rc<str>> {
        self.entry(key).map(|(application, _)| application)
    }

    /// The same, unless the module is deployed on its own.
    pub fn packager(&self, key: &ResourceKey) -> Option<&Rc<str>> {
        self.entry(key).filter(|(_, is_packaged)| *is_packaged).map(|(application, _)| application)
    }

    /// The same, if that application is undeployed.
    pub fn undeployed_owner(&self, key: &ResourceKey) -> Option<&Rc<str>> {
        self.owner(key).filter(|&application| self.undeployed.contains(application))
    }

    pub fn has_undeployed(&self, client: &Attributes) -> bool {
        client.text(&OF_CLIENT).is_some_and(|application| self.undeployed.contains(application))
    }

    /// The undeployed application that has this JNDI name.
    pub fn unbinder(&self, jndi_name: &str) -> Option<&Rc<str>> {
        self.unbound.get(&jndi_key(jndi_name))
    }

    pub(super) fn note_unbound(&mut self, jndi_name: &str, application: Rc<str>) {
        self.unbound.insert(jndi_key(jndi_name), application);
    }
}

impl Model {
    /// The modules and the clients of an application.
    pub fn parts_of<'a>(&'a self, application: &'a str) -> impl Iterator<Item = &'a Resource> {
        self.iter().filter(move |resource| resource.attributes.text(&OF_MODULE) == Some(application))
    }
}
