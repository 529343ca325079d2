//! The commands that change a model.

mod cluster;
mod follow;
mod migratable;
mod names;
mod renames;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use serde_json::Value;

use self::follow::Change;
pub(crate) use self::renames::Renames;
use super::command::{ATTRIBUTES, KIND, MODULE, NAME, NEW_NAME};
use super::file::MAX_RESOURCES;
use super::{Command, Scenario, Verb, properties};
use crate::domain::catalog::{environment, module, saf};
use crate::domain::{Attribute, Attributes, Kind, Model, Resource, ResourceKey, Type, nearest};

impl Scenario {
    /// Edits the model. The script and the expectations follow a change of name.
    pub fn edit(&mut self, command: &Command) -> Result<(), String> {
        let before = self.model.clone();
        for change in self.model.edit_noting_changes(command)? {
            change.update_script(&before, &mut self.script);
            self.expect.iter_mut().for_each(|expect| change.update_expectations(&before, expect));
            // A stand-in is still one under another name.
            if let Change::Renamed { old, new } = &change
                && self.is_stand_in(old)
                && let Some(origin) = self.imported.as_mut().map(Rc::make_mut)
            {
                let assumed = origin.assumed.clone();
                origin.assumed.change_name(old, new);
                change.update_model(&assumed, &mut origin.assumed);
            }
        }
        Ok(())
    }
}

impl Model {
    /// Carries out a command for which `Verb::is_edit` holds. On an error nothing changes.
    pub fn edit(&mut self, command: &Command) -> Result<(), String> {
        self.edit_noting_changes(command).map(drop)
    }

    fn edit_noting_changes(&mut self, Command { verb, arguments }: &Command) -> Result<Vec<Change>, String> {
        let mut edited = self.clone();
        let changes = match verb {
            Verb::Set => edited.set(&self.subject(arguments)?, arguments)?,
            Verb::Remove => edited.remove(self.ordinary_subject(arguments)?),
            Verb::Rename => edited.rename(self.ordinary_subject(arguments)?, text(arguments, &NEW_NAME)?)?,
            Verb::Add => edited.add(arguments).map(|()| Vec::new())?,
            Verb::Duplicate => edited
                .duplicate(&self.ordinary_subject(arguments)?, text(arguments, &NEW_NAME)?)
                .map(|()| Vec::new())?,
            Verb::AddCluster => edited.add_cluster(arguments).map(|()| Vec::new())?,
            other => return Err(format!("{} does not edit the domain.", other.name())),
        };
        if edited.iter().count() > MAX_RESOURCES.max(self.iter().count()) {
            return Err(format!("A scenario holds at most {MAX_RESOURCES} resources and clients."));
        }
        changes.iter().for_each(|change| change.update_model(self, &mut edited));
        *self = edited;
        Ok(changes)
    }

    /// The existing resource that a command is about.
    fn subject(&self, arguments: &Attributes) -> Result<ResourceKey, String> {
        let kind = kind(arguments)?;
        if kind == Kind::Domain {
            return Ok(ResourceKey::domain());
        }
        let name = text(arguments, &NAME)?;
        let module = arguments.text(&MODULE).filter(|_| kind.in_module());
        let candidates = || {
            let keys = self.of_kind(kind).map(|resource| &resource.key);
            keys.filter(|key| module.is_none() || key.module.as_deref() == module)
        };
        let mut named = candidates().filter(|key| &*key.name == name);
        match (named.next(), named.next()) {
            (Some(key), None) => Ok(key.clone()),
            (Some(_), Some(_)) => Err(format!("Several modules have a {} {name}. Name the module.", kind.noun())),
            (None, _) => {
                let place = module.map(|module| format!(" in module {module}")).unwrap_or_default();
                let closest = nearest(name, candidates().map(|key| &*key.name));
                let hint = closest.map(|name| format!(" The nearest is {name}.")).unwrap_or_default();
                Err(format!("There is no {} {name}{place}.{hint}", kind.noun()))
            }
        }
    }

    fn ordinary_subject(&self, arguments: &Attributes) -> Result<ResourceKey, String> {
        let key = self.subject(arguments)?;
        if key.kind == Kind::Domain {
            Err("The domain's attributes can be set, but it stays.".to_owned())
        } else {
            Ok(key)
        }
    }

    fn set(&mut self, key: &ResourceKey, arguments: &Attributes) -> Result<Vec<Change>, String> {
        let Some(values) = self.attributes_mut(key) else { return Ok(Vec::new()) };
        let before = values.clone();
        assign(key.kind, values, arguments)?;
        let after = values.clone();
        let rebound = |attribute: &Attribute| {
            let (old, new) = (before.text(attribute)?, after.text(attribute)?);
            // While something else answers to the old name, clients may well mean that.
            (!self.has_jndi_name(old)).then(|| Change::Rebound { old: old.to_owned(), new: new.trim().to_owned() })
        };
        Ok([&module::JNDI_NAME, &module::LOCAL_JNDI_NAME].into_iter().filter_map(rebound).collect())
    }

    fn add(&mut self, arguments: &Attributes) -> Result<(), String> {
        let (kind, name) = (kind(arguments)?, text(arguments, &NAME)?);
        let module = if kind.in_module() { Some(self.home_module(kind, arguments)?) } else { None };
        self.check_name(kind, module, name)?;
        let key = ResourceKey { kind, module: module.map(Into::into), name: name.into() };
        let mut values = Attributes::default();
        assign(kind, &mut values, arguments)?;
        self.put(key, values);
        Ok(())
    }

    fn home_module(&self, kind: Kind, arguments: &Attributes) -> Result<&str, String> {
        let wanted = arguments.text(&MODULE);
        let names = self.of_kind(Kind::Module).map(|module| &*module.key.name);
        let mut modules = names.filter(|&name| wanted.is_none_or(|wanted| wanted == name));
        match (modules.next(), modules.next(), wanted) {
            (Some(module), None, _) => Ok(module),
            (Some(_), Some(_), _) => Err(format!("There are several modules. Name the one for the {}.", kind.noun())),
            (None, _, Some(wanted)) => Err(format!("There is no JMS module {wanted}.")),
            (None, _, None) => Err(format!("A {} lives in a JMS module. Add a module first.", kind.noun())),
        }
    }

    fn remove(&mut self, gone: ResourceKey) -> Vec<Change> {
        self.retain(|key| *key != gone && !gone.holds(key));
        vec![Change::Removed(gone)]
    }

    fn rename(&mut self, old: ResourceKey, new: &str) -> Result<Vec<Change>, String> {
        if *old.name == *new {
            return Ok(Vec::new());
        }
        self.check_name(old.kind, old.module.as_deref(), new)?;
        // Dynamic servers keep the names that clients and stores know them by.
        if let Some(cluster) = self.get(&old).filter(|it| it.attributes.amount(&environment::DYNAMIC_CLUSTER_SIZE) > 0)
        {
            let values =
                cluster.attributes.clone().with(&environment::SERVER_NAME_PREFIX, cluster.dynamic_server_prefix());
            self.put(old.clone(), values);
        }
        self.change_name(&old, new);
        Ok(vec![Change::Renamed { old, new: new.to_owned() }])
    }

    fn duplicate(&mut self, original: &ResourceKey, name: &str) -> Result<(), String> {
        self.check_name(original.kind, original.module.as_deref(), name)?;
        let copied = self.iter().filter(|resource| resource.key == *original || original.holds(&resource.key));
        let mut jndi_names = self.jndi_names();
        for Resource { mut key, mut attributes } in copied.cloned().collect::<Vec<_>>() {
            if key == *original {
                key.name = name.into();
            } else {
                key.module = Some(name.into());
            }
            // SAF-2: an imported destination without a local name is bound under its remote one.
            if let Some(remote) = attributes.text(&saf::REMOTE_JNDI_NAME).map(str::to_owned)
                && attributes.text(&saf::LOCAL_JNDI_NAME).is_none()
            {
                jndi_names.claim(&remote);
                attributes.set(&saf::LOCAL_JNDI_NAME, remote);
            }
            for attribute in [&module::JNDI_NAME, &module::LOCAL_JNDI_NAME] {
                if let Some(free) = attributes.text(attribute).map(|taken| jndi_names.claim(taken)) {
                    attributes.set(attribute, free);
                }
            }
            attributes.set(&environment::SERVER_NAME_PREFIX, Value::Null);
            self.free_client_id(key.kind, &mut attributes);
            self.put(key, attributes);
        }
        Ok(())
    }
}

fn text<'a>(arguments: &'a Attributes, argument: &Attribute) -> Result<&'a str, String> {
    let given = arguments.text(argument).map(str::trim).filter(|text| !text.is_empty());
    given.ok_or_else(|| "A name cannot be empty.".to_owned())
}

fn kind(arguments: &Attributes) -> Result<Kind, String> {
    let kind = arguments.text(&KIND).and_then(Kind::from_key);
    kind.ok_or_else(|| format!("kind must be one of {}.", Kind::KEYS.join(", ")))
}

/// Applies a command's `attributes`.
fn assign(kind: Kind, values: &mut Attributes, arguments: &Attributes) -> Result<(), String> {
    if arguments.get(&ATTRIBUTES).is_some_and(|changes| !changes.is_object()) {
        return Err("attributes must be a map of names to values.".to_owned());
    }
    for (name, written) in arguments.entries(&ATTRIBUTES) {
        let attribute = kind.attribute(name).ok_or_else(|| {
            let closest = nearest(name, kind.attributes().map(|attribute| attribute.name)).unwrap_or_default();
            format!("{} has no attribute {name}. The nearest is {closest}.", kind.label())
        })?;
        let mut value = if written.is_null() { Value::Null } else { attribute.normalize(written)? };
        if attribute.ty == Type::Properties {
            properties::read(&value)?;
            value.as_object_mut().into_iter().for_each(|entries| entries.retain(|_, value| !value.is_null()));
        }
        values.set(attribute, value);
    }
    Ok(())
}
