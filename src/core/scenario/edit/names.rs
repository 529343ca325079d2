//! Which names a new resource may take.

use std::collections::BTreeSet;

use crate::domain::catalog::module::{JNDI_NAME, LOCAL_JNDI_NAME};
use crate::domain::catalog::{client, factory};
use crate::domain::{Attributes, Kind, Model, Resource, jndi_key};

const MAX_NAME_CHARS: usize = 200;

impl Model {
    /// Whether a new resource may have this name. `module` counts only for the kinds that live in one.
    pub fn check_name(&self, kind: Kind, module: Option<&str>, name: &str) -> Result<(), String> {
        let name = name.trim();
        if kind == Kind::Domain {
            return Err("A scenario has one domain.".to_owned());
        } else if name.is_empty() {
            return Err("A name cannot be empty.".to_owned());
        } else if name.chars().count() > MAX_NAME_CHARS {
            return Err(format!("A name has at most {MAX_NAME_CHARS} characters."));
        }
        // These separate the names in lists of targets and in `module!jmsServer@destination` (TGT-12).
        if let Some(letter) = name.chars().find(|&letter| matches!(letter, ',' | '!' | '@') || letter.is_control()) {
            return Err(format!("A name cannot contain {letter:?}."));
        }
        match self.rivals(kind, module).find(|(_, taken)| taken == name) {
            Some((kind, _)) => Err(format!("The {} {name} already has that name.", kind.noun())),
            None => Ok(()),
        }
    }

    /// `stem` if it is free, else the next free number: `ms1` gives `ms2`, and `orders` gives `orders2`.
    pub fn free_name(&self, kind: Kind, module: Option<&str>, stem: &str) -> String {
        let taken: BTreeSet<_> = self.rivals(kind, module).map(|(_, name)| name).collect();
        first_free(stem.trim(), |name| taken.contains(name))
    }

    /// The names in the name space that a resource would join.
    fn rivals(&self, kind: Kind, module: Option<&str>) -> impl Iterator<Item = (Kind, String)> {
        let module = module.filter(|_| kind.in_module());
        let keys = self.iter().map(|resource| &resource.key);
        let configured = keys.filter(move |key| key.kind.family() == kind.family() && key.module.as_deref() == module);
        let clusters = self.of_kind(Kind::Cluster).filter(move |_| kind.family() == Kind::Server);
        let dynamic = clusters.flat_map(Resource::dynamic_servers).map(|name| (Kind::Server, name));
        configured.map(|key| (key.kind, key.name.to_string())).chain(dynamic)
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
            let taken: BTreeSet<_> = self.iter().filter_map(|it| it.attributes.text(id_of(it.key.kind))).collect();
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
pub(super) struct JndiNames(BTreeSet<String>);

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
