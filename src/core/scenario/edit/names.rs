//! Which names a new resource may take.

use std::rc::Rc;

use indexmap::IndexSet;

use super::EditError;
use crate::domain::catalog::module::{JNDI_NAME, LOCAL_JNDI_NAME};
use crate::domain::catalog::{client, factory};
use crate::domain::{Attributes, Kind, Model, Resource, ResourceKey, jndi_key};

pub(super) const MAX_NAME_CHARS: usize = 200;

impl Model {
    /// Whether a new resource may have this name. `module` counts only for the kinds that live in one.
    pub fn check_name(&self, kind: Kind, module: Option<&str>, name: &str) -> Result<(), EditError> {
        let name = name.trim();
        if kind == Kind::Domain {
            return Err(EditError::SecondDomain);
        } else if name.is_empty() {
            return Err(EditError::EmptyName);
        } else if name.chars().count() > MAX_NAME_CHARS {
            return Err(EditError::LongName);
        }
        // These separate the names in lists of targets and in `module!jmsServer@destination` (TGT-12).
        if let Some(letter) = name.chars().find(|&letter| matches!(letter, ',' | '!' | '@') || letter.is_control()) {
            return Err(EditError::ForbiddenLetter(letter));
        }
        let module = module.filter(|_| kind.in_module()).map(Rc::from);
        let has_it =
            |&kind: &Kind| self.get(&ResourceKey { kind, module: module.clone(), name: name.into() }).is_some();
        let configured = Kind::ALL.iter().copied().filter(|other| other.family() == kind.family()).find(has_it);
        let dynamic = || self.dynamic_rivals(kind).any(|taken| taken == name).then_some(Kind::Server);
        configured.or_else(dynamic).map_or(Ok(()), |kind| Err(EditError::NameTaken { kind, name: name.into() }))
    }

    /// `stem` if it is free, else the next free number: `ms1` gives `ms2`, and `orders` gives `orders2`.
    pub fn free_name(&self, kind: Kind, module: Option<&str>, stem: &str) -> String {
        let module = module.filter(|_| kind.in_module());
        let keys = self.iter().map(|resource| &resource.key);
        let configured = keys.filter(|key| key.kind.family() == kind.family() && key.module.as_deref() == module);
        let taken: IndexSet<_> = configured.map(|key| key.name.to_string()).chain(self.dynamic_rivals(kind)).collect();
        first_free(stem.trim(), |name| taken.contains(name))
    }

    /// The dynamic servers, if this kind shares their name space.
    fn dynamic_rivals(&self, kind: Kind) -> impl Iterator<Item = String> {
        let clusters = (kind.family() == Kind::Server).then(|| self.of_kind(Kind::Cluster));
        clusters.into_iter().flatten().flat_map(Resource::dynamic_servers)
    }

    /// Gives a copy a client id of its own, where only one connection may have that id (CON-2).
    pub(super) fn free_client_id(&self, kind: Kind, copy: &mut Attributes) {
        let id_of = |kind: Kind| if kind.is_client() { &client::CLIENT_ID } else { &factory::CLIENT_ID };
        let Some(id) = copy.text(id_of(kind)) else { return };
        let is_its_factory = |resource: &&Resource| {
            resource.attributes.text(&JNDI_NAME).map(jndi_key) == copy.text(&client::FACTORY).map(jndi_key)
        };
        let named = self.of_kind(Kind::ConnectionFactory).find(is_its_factory).filter(|_| kind.is_client());
        if !named.map_or(&*copy, |resource| &resource.attributes).is(&factory::CLIENT_ID_POLICY, "Unrestricted") {
            let taken: IndexSet<_> = self.iter().filter_map(|it| it.attributes.text(id_of(it.key.kind))).collect();
            copy.set(id_of(kind), first_free(id, |id| taken.contains(id)));
        }
    }

    pub(super) fn jndi_names(&self) -> JndiNames {
        let names =
            self.iter().flat_map(|resource| [&JNDI_NAME, &LOCAL_JNDI_NAME].map(|name| resource.attributes.text(name)));
        JndiNames(names.flatten().map(jndi_key).collect())
    }

    pub fn free_jndi_name(&self, wanted: &str) -> String {
        self.jndi_names().claim(wanted)
    }

    pub(super) fn has_jndi_name(&self, name: &str) -> bool {
        self.jndi_names().0.contains(&jndi_key(name))
    }
}

/// The JNDI names in use anywhere in the domain.
pub(super) struct JndiNames(IndexSet<String>);

impl JndiNames {
    /// Takes `wanted`, or the next free name after it.
    pub fn claim(&mut self, wanted: &str) -> String {
        let name = first_free(wanted.trim(), |name| self.0.contains(&jndi_key(name)));
        self.0.insert(jndi_key(&name));
        name
    }
}

fn first_free(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let mut number = u64::from(wanted[stem.len()..].parse::<u32>().unwrap_or(1));
    let mut name = wanted.to_owned();
    while is_taken(&name) {
        number += 1;
        name = format!("{stem}{number}");
    }
    name
}
