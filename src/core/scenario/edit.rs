//! The commands that change a model.

mod cluster;
mod error;
mod follow;
mod migratable;
mod names;
mod renames;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use serde_json::{Map, Value};

pub use self::error::EditError;
use self::follow::NameChange;
pub(crate) use self::renames::Renames;
use super::command::argument::default;
use super::file::MAX_RESOURCES;
use super::{Edit, Scenario, properties};
use crate::domain::catalog::{application, client, environment, module, saf};
use crate::domain::{Attribute, Attributes, Kind, Model, Resource, ResourceKey, Type, nearest};

impl Scenario {
    /// Edits the model. The script, the variants, the expectations, the knobs and the captions follow a change of name.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), EditError> {
        let before = self.model.clone();
        for change in self.model.edit_noting_changes(edit)? {
            change.update_commands(&before, self.script.iter_mut().map(|step| &mut step.command));
            let changes = self.compare.iter_mut().flat_map(|variant| &mut variant.changes);
            change.update_commands(&before, changes.map(|it| &mut it.command));
            self.expect.iter_mut().for_each(|expect| change.update_expectations(&before, expect));
            self.controls.retain_mut(|control| change.update_control(&before, control));
            self.captions.iter_mut().for_each(|caption| change.update_caption(&before, caption));
            self.accepted.values_mut().flatten().for_each(|name| change.update_accepted(&before, name));
            // A stand-in is still one under another name.
            if let NameChange::Renamed { old, new } = &change
                && self.is_stand_in(old)
                && let Some(record) = self.imported.as_mut().map(Rc::make_mut)
            {
                let assumed = record.assumed.clone();
                record.assumed.change_name(old, new);
                change.update_model(&assumed, &mut record.assumed);
            }
        }
        Ok(())
    }
}

impl Model {
    /// On an error nothing changes.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), EditError> {
        self.edit_noting_changes(edit).map(drop)
    }

    fn edit_noting_changes(&mut self, edit: &Edit) -> Result<Vec<NameChange>, EditError> {
        // Nothing in a model refers to a client, and these edits are refused before they change anything.
        if edit.client().is_some() {
            return self.carry_out(edit);
        }
        let mut edited = self.clone();
        let changes = edited.carry_out(edit)?;
        if edited.len() > MAX_RESOURCES.max(self.len()) {
            return Err(EditError::TooManyResources);
        }
        changes.iter().for_each(|change| change.update_model(self, &mut edited));
        *self = edited;
        Ok(changes)
    }

    /// Leaves references as they are.
    fn carry_out(&mut self, edit: &Edit) -> Result<Vec<NameChange>, EditError> {
        let unnoted = |()| Vec::new();
        match edit {
            Edit::Set { kind, name, module, attributes } => self.set(&self.subject(*kind, name, module)?, attributes),
            Edit::Add { kind, name, module, attributes } => {
                self.add(*kind, trimmed(name)?, module, attributes).map(unnoted)
            }
            Edit::Remove { kind, name, module } => Ok(self.remove(self.ordinary_subject(*kind, name, module)?)),
            Edit::Rename { kind, name, module, to } => {
                self.rename(self.ordinary_subject(*kind, name, module)?, trimmed(to)?)
            }
            Edit::Duplicate { kind, name, module, to } => {
                self.duplicate(&self.ordinary_subject(*kind, name, module)?, trimmed(to)?).map(unnoted)
            }
            Edit::Undeploy { application } => self.set_deployed(application, false.into()).map(unnoted),
            Edit::Deploy { application } => self.set_deployed(application, Value::Null).map(unnoted),
            Edit::AddCluster { name, servers, queue } => {
                let (name, queue) = (trimmed(name)?, trimmed(queue.as_deref().unwrap_or(default::QUEUE_NAME))?);
                self.add_cluster(name, servers.unwrap_or(default::SERVER_COUNT), queue).map(unnoted)
            }
        }
    }

    /// The resource whose attributes an edit sets.
    pub fn set_by(&self, edit: &Edit) -> Option<ResourceKey> {
        let Edit::Set { kind, name, module, .. } = edit else { return None };
        self.subject(*kind, name, module).ok()
    }

    /// The existing resource that an edit is about.
    fn subject(&self, kind: Kind, name: &str, module: &Option<Rc<str>>) -> Result<ResourceKey, EditError> {
        if kind == Kind::Domain {
            return Ok(ResourceKey::domain());
        }
        let (name, module) = (trimmed(name)?, module.clone().filter(|_| kind.in_module()));
        let exact = ResourceKey { kind, module: module.clone(), name: name.into() };
        if self.get(&exact).is_some() {
            return Ok(exact);
        }
        let candidates = || {
            let keys = self.of_kind(kind).map(|resource| &resource.key);
            keys.filter(|key| module.is_none() || key.module == module)
        };
        let homes = self.of_kind(Kind::Module).filter(|_| module.is_none());
        let keys = homes.map(|home| ResourceKey::in_module(kind, &home.key.name, name));
        let mut named = keys.filter(|key| self.get(key).is_some());
        match (named.next(), named.next()) {
            (Some(key), None) => Ok(key),
            (Some(_), Some(_)) => Err(EditError::InSeveralModules { kind, name: name.into() }),
            (None, _) => {
                let nearest = nearest(name, candidates().map(|key| &*key.name)).map(Into::into);
                Err(EditError::NotFound { kind, name: name.into(), module: module.clone(), nearest })
            }
        }
    }

    fn ordinary_subject(&self, kind: Kind, name: &str, module: &Option<Rc<str>>) -> Result<ResourceKey, EditError> {
        if kind == Kind::Domain { Err(EditError::DomainStays) } else { self.subject(kind, name, module) }
    }

    fn set(&mut self, key: &ResourceKey, attributes: &Map<String, Value>) -> Result<Vec<NameChange>, EditError> {
        let Some(values) = self.attributes_mut(key) else { return Ok(Vec::new()) };
        let before = values.clone();
        let after = assigned(key.kind, before.clone(), attributes)?;
        *values = after.clone();
        let rebound = |attribute: &Attribute| {
            let (old, new) = (before.text(attribute)?, after.text(attribute)?);
            // While something else answers to the old name, clients may well mean that.
            (old != new && !self.has_jndi_name(old))
                .then(|| NameChange::Rebound { old: old.to_owned(), new: new.trim().to_owned() })
        };
        Ok([&module::JNDI_NAME, &module::LOCAL_JNDI_NAME].into_iter().filter_map(rebound).collect())
    }

    fn add(
        &mut self,
        kind: Kind,
        name: &str,
        module: &Option<Rc<str>>,
        attributes: &Map<String, Value>,
    ) -> Result<(), EditError> {
        let module = if kind.in_module() { Some(self.home_module(kind, module.as_deref())?) } else { None };
        self.check_name(kind, module, name)?;
        let key = ResourceKey { kind, module: module.map(Into::into), name: name.into() };
        let values = assigned(kind, Attributes::default(), attributes)?;
        if self.len() >= MAX_RESOURCES {
            return Err(EditError::TooManyResources);
        }
        self.put(key, values);
        Ok(())
    }

    fn home_module(&self, kind: Kind, wanted: Option<&str>) -> Result<&str, EditError> {
        let names = self.of_kind(Kind::Module).map(|module| &*module.key.name);
        let mut modules = names.filter(|&name| wanted.is_none_or(|wanted| wanted == name));
        match (modules.next(), modules.next(), wanted) {
            (Some(module), None, _) => Ok(module),
            (Some(_), Some(_), _) => Err(EditError::ModuleNotNamed(kind)),
            (None, _, Some(wanted)) => Err(EditError::ModuleNotFound(wanted.into())),
            (None, _, None) => Err(EditError::NoModules(kind)),
        }
    }

    fn set_deployed(&mut self, name: &str, deployed: Value) -> Result<(), EditError> {
        let key = self.subject(Kind::Application, name, &None)?;
        if let Some(values) = self.attributes_mut(&key) {
            values.set(&application::DEPLOYED, deployed);
        }
        Ok(())
    }

    /// An application takes its modules and clients along, or they would pass for the domain's own.
    fn remove(&mut self, gone: ResourceKey) -> Vec<NameChange> {
        let parts = (gone.kind == Kind::Application).then(|| self.parts_of(&gone.name));
        let mut keys: Vec<_> = parts.into_iter().flatten().map(|part| part.key.clone()).collect();
        keys.push(gone);
        keys.iter().for_each(|key| self.delete(key));
        keys.into_iter().map(NameChange::Removed).collect()
    }

    fn rename(&mut self, old: ResourceKey, new: &str) -> Result<Vec<NameChange>, EditError> {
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
        Ok(vec![NameChange::Renamed { old, new: new.to_owned() }])
    }

    fn duplicate(&mut self, original: &ResourceKey, name: &str) -> Result<(), EditError> {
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

fn trimmed(name: &str) -> Result<&str, EditError> {
    Some(name.trim()).filter(|name| !name.is_empty()).ok_or(EditError::EmptyName)
}

fn assigned(kind: Kind, mut values: Attributes, attributes: &Map<String, Value>) -> Result<Attributes, EditError> {
    for (name, written) in attributes {
        let attribute = kind.attribute(name).ok_or_else(|| {
            let nearest = nearest(name, kind.attributes().map(|attribute| attribute.name)).unwrap_or_default();
            EditError::UnknownAttribute { kind, name: name.clone(), nearest }
        })?;
        let mut value =
            if written.is_null() { Value::Null } else { attribute.normalize(written).map_err(EditError::Value)? };
        if attribute.ty == Type::Properties {
            properties::read(&value)?;
            value.as_object_mut().into_iter().for_each(|entries| entries.retain(|_, value| !value.is_null()));
        }
        // LOAD-1: a new pace takes the place of the old, unless the edit gives both.
        let paces = [(&client::EVERY, &client::PER_SECOND), (&client::PER_SECOND, &client::EVERY)];
        if let Some((_, other)) = paces.into_iter().find(|&(pace, _)| pace == attribute && !value.is_null())
            && !attributes.keys().any(|name| name.eq_ignore_ascii_case(other.name))
        {
            values.set(other, Value::Null);
        }
        values.set(attribute, value);
    }
    Ok(values)
}
