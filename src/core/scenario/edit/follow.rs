//! Keeps references true when what they name is renamed, removed or given another JNDI name.

use serde_json::Value;

use crate::domain::catalog::environment::SYSTEM_PROPERTIES;
use crate::domain::{Attribute, Attributes, Kind, Model, ResourceKey, Type, jndi_key};
use crate::scenario::command::argument::{
    ATTRIBUTES, DESTINATION, KIND, MODULE, NAME, PAUSED_DESTINATION, STORE, TO_DESTINATION,
};
use crate::scenario::{Caption, Command, Control};

/// What an edit did to a name. Each method takes the model as it was before.
pub(super) enum NameChange {
    Renamed { old: ResourceKey, new: String },
    Removed(ResourceKey),
    Rebound { old: String, new: String },
}

impl NameChange {
    pub fn update_model(&self, before: &Model, model: &mut Model) {
        let mut updates = Vec::new();
        for resource in model.iter() {
            // A module's content refers to its siblings, which `before` knows under the module's old name.
            let mut from = resource.key.clone();
            if let Self::Renamed { old, new } = self
                && old.kind == Kind::Module
                && from.module.as_deref() == Some(new)
            {
                from.module = Some(old.name.clone());
            }
            for (name, value) in resource.attributes.iter() {
                let Some(attribute) = from.kind.attribute(name) else { continue };
                let followed = self.follow(before, &from, attribute, value);
                updates.extend(followed.map(|value| (resource.key.clone(), attribute, value)));
            }
        }
        for (key, attribute, value) in updates {
            if let Some(values) = model.attributes_mut(&key) {
                values.set(attribute, value);
            }
        }
    }

    /// A step that names something removed is left as it is, to be refused when it runs.
    pub fn update_commands<'a>(&self, before: &Model, commands: impl Iterator<Item = &'a mut Command>) {
        if !matches!(self, Self::Removed(_)) {
            commands.for_each(|command| self.update_command(before, command));
        }
    }

    pub fn update_command(&self, before: &Model, command: &mut Command) {
        let (verb, mut arguments) = (command.verb(), command.arguments());
        // A step may leave out the module where only one can be meant.
        let module = arguments.text(&MODULE).map(Into::into).or_else(|| match self {
            Self::Renamed { old, .. } => old.module.clone(),
            _ => None,
        });
        let kind = arguments.text(&KIND).and_then(Kind::from_key).filter(|_| verb.is_edit());
        let name = arguments.text(&NAME).unwrap_or_default().into();
        let from = ResourceKey { kind: kind.unwrap_or(Kind::Producer), module, name };
        for &argument in verb.arguments() {
            let Some(value) = arguments.get(argument) else { continue };
            let followed = match kind {
                Some(kind) if *argument == NAME => self.new_name(&from.sibling(kind, &from.name)).map(Value::from),
                Some(_) if *argument == ATTRIBUTES => Some(self.follow_all(before, &from, value)),
                _ if [DESTINATION, PAUSED_DESTINATION, TO_DESTINATION].contains(argument) => {
                    value.as_str().map(|name| self.report_name(before, name).into())
                }
                _ if *argument == STORE => value.as_str().map(|name| self.hosted_name(Kind::Store, name).into()),
                _ => self.follow(before, &from, argument, value),
            };
            if let Some(value) = followed {
                arguments.set(argument, value);
            }
        }
        // It fails only for a command that was built with an empty name, and is refused whatever else it names.
        if let Ok(followed) = verb.command(arguments) {
            *command = followed;
        }
    }

    /// False if what it is bound to has gone.
    pub fn update_control(&self, before: &Model, control: &mut Control) -> bool {
        self.update_commands(before, control.commands_mut());
        let Some(binding) = &mut control.binding else { return true };
        let Some(key) = binding.find(before).map(|resource| &resource.key) else { return true };
        for option in &mut control.options {
            if let Some(value) = self.follow(before, key, binding.attribute, &option.value) {
                option.value = value;
            }
        }
        match self {
            Self::Removed(old) => return old != key && !old.holds(key),
            Self::Renamed { old, new } if old == key => binding.resource.name = new.as_str().into(),
            Self::Renamed { old, new } if old.holds(key) => binding.resource.module = Some(new.as_str().into()),
            Self::Renamed { .. } | Self::Rebound { .. } => {}
        }
        true
    }

    pub fn update_caption(&self, before: &Model, caption: &mut Caption) {
        if let Some(key) = caption.subject(before)
            && let Some(name) = self.new_name(key)
        {
            caption.focus = Some((key.kind, name.to_owned()));
        }
    }

    /// Advice is accepted by name alone, so a name that two resources share is left, and one's advice comes back.
    pub fn update_accepted(&self, before: &Model, name: &mut String) {
        if let Self::Renamed { old, new } = self
            && *old.name == **name
            && before.iter().filter(|resource| resource.key.name == old.name).count() == 1
        {
            name.clone_from(new);
        }
    }

    fn follow_all(&self, before: &Model, from: &ResourceKey, attributes: &Value) -> Value {
        let mut attributes = attributes.clone();
        for (name, value) in attributes.as_object_mut().into_iter().flatten() {
            if let Some(new) = from.kind.attribute(name).and_then(|known| self.follow(before, from, known, value)) {
                *value = new;
            }
        }
        attributes
    }

    pub fn update_expectations(&self, before: &Model, expect: &mut Value) {
        let Self::Renamed { old, new } = self else { return };
        let follow =
            |name: &str, applies: bool| if applies && name == &*old.name { new.clone() } else { name.to_owned() };
        for (section, part) in expect.as_object_mut().into_iter().flatten() {
            match section.to_ascii_lowercase().as_str() {
                "destinations" => {
                    rekey(part, |name| self.report_name(before, name));
                    let figures = part.as_object_mut().into_iter().flat_map(|all| all.values_mut());
                    figures.for_each(|entry| retext(entry, "server", |name| follow(name, old.kind == Kind::Server)));
                }
                "servers" => {
                    rekey(part, |name| follow(name, old.kind == Kind::Server));
                    let figures = part.as_object_mut().into_iter().flat_map(|all| all.values_mut());
                    figures.for_each(|entry| retext(entry, "machine", |name| follow(name, old.kind == Kind::Machine)));
                }
                hosted @ ("jmsservers" | "stores") => {
                    let family = if hosted == "stores" { Kind::Store } else { Kind::JmsServer };
                    rekey(part, |name| self.hosted_name(family, name));
                    let figures = part.as_object_mut().into_iter().flat_map(|all| all.values_mut());
                    figures.for_each(|entry| retext(entry, "server", |name| follow(name, old.kind == Kind::Server)));
                }
                "producers" => rekey(part, |name| follow(name, old.kind == Kind::Producer)),
                "consumers" => rekey(part, |name| follow(name, old.kind.family() == Kind::Consumer)),
                "bridges" => rekey(part, |name| follow(name, old.kind == Kind::MessagingBridge)),
                "errors" => {
                    let errors = part.as_array_mut().into_iter().flatten();
                    errors.for_each(|entry| retext(entry, "client", |name| follow(name, old.kind.client().is_some())));
                }
                _ => {}
            }
        }
    }

    fn new_name(&self, key: &ResourceKey) -> Option<&str> {
        match self {
            Self::Renamed { old, new } if old == key => Some(new),
            _ => None,
        }
    }

    /// The value that an attribute of `from` must take, if another. Null unsets it.
    fn follow(&self, before: &Model, from: &ResourceKey, attribute: &Attribute, value: &Value) -> Option<Value> {
        match attribute.ty {
            _ if *attribute == SYSTEM_PROPERTIES => self.follow_module(value),
            Type::Reference(kinds) | Type::References(kinds) | Type::Weights(kinds) => {
                self.follow_reference(before, from, kinds, attribute, value)
            }
            Type::FactoryName | Type::DestinationName => {
                let name = value.as_str()?;
                self.resource_link(name).or_else(|| self.jndi_name(from, name)).map(Value::from)
            }
            _ => None,
        }
    }

    /// APP-3: `module#resource`.
    fn resource_link(&self, link: &str) -> Option<String> {
        let (Self::Renamed { old, new }, (module, resource)) = (self, link.rsplit_once('#')?) else { return None };
        if old.kind == Kind::Module {
            return (*old.name == *module).then(|| format!("{new}#{resource}"));
        }
        let is_linked = old.kind.is_destination() || old.kind == Kind::ConnectionFactory;
        (is_linked && old.module.as_deref() == Some(module) && *old.name == *resource)
            .then(|| format!("{module}#{new}"))
    }

    /// A load-balancing property can end in the name of the module that it is for (LB-16, SAF-7).
    fn follow_module(&self, properties: &Value) -> Option<Value> {
        let Self::Renamed { old: ResourceKey { kind: Kind::Module, name: old, .. }, new } = self else { return None };
        let mut followed = properties.clone();
        rekey(&mut followed, |name| match name.split_once("LoadBalancingPolicy.") {
            Some((start, module)) if module == &**old => format!("{start}LoadBalancingPolicy.{new}"),
            _ => name.to_owned(),
        });
        (followed != *properties).then_some(followed)
    }

    fn follow_reference(
        &self,
        before: &Model,
        from: &ResourceKey,
        kinds: &[Kind],
        attribute: &Attribute,
        value: &Value,
    ) -> Option<Value> {
        let (old, new) = match self {
            Self::Renamed { old, new } => (old, Some(new.as_str())),
            Self::Removed(_) if attribute.required && value.is_string() => return None,
            Self::Removed(old) => (old, None),
            Self::Rebound { .. } => return None,
        };
        let is_affected = |name: &str| match before.referent(from, kinds, name) {
            Some(referent) => referent.key == *old,
            // A provider is a server that has the name of what leads to it.
            None if matches!(old.kind, Kind::ForeignServer | Kind::BridgeDestination) => {
                new.is_some() && kinds.contains(&Kind::Server) && name == &*old.name
            }
            // A cluster takes its dynamic servers along.
            None => {
                let cluster = before.get(old).filter(|_| new.is_none() && kinds.contains(&Kind::Server));
                cluster.is_some_and(|cluster| cluster.dynamic_servers().any(|server| server == name))
            }
        };
        let holder = Attributes::default().with(attribute, value.clone());
        let names = holder.names(attribute);
        if !names.iter().any(|name| is_affected(name)) {
            return None;
        }
        let kept: Vec<_> =
            names.iter().filter_map(|&name| Some((name, if is_affected(name) { new? } else { name }))).collect();
        Some(match value {
            _ if kept.is_empty() => Value::Null,
            Value::Object(weights) => kept.iter().map(|&(old, new)| (new, weights[old].clone())).collect(),
            Value::Array(_) => kept.iter().map(|&(_, new)| new).collect(),
            _ => kept.iter().map(|&(_, new)| new).collect::<Vec<_>>().join(",").into(),
        })
    }

    /// TGT-12: a member's JNDI name has its JMS server in front.
    fn jndi_name(&self, from: &ResourceKey, name: &str) -> Option<String> {
        let followed = match (self, name.rsplit_once('@')) {
            (Self::Rebound { .. }, _) if !from.kind.is_client() => return None,
            (Self::Rebound { old, new }, _) if jndi_key(name) == jndi_key(old) => new.clone(),
            (Self::Rebound { old, new }, Some((host, own))) if jndi_key(own) == jndi_key(old) => {
                format!("{host}@{new}")
            }
            (_, Some((host, own))) => format!("{}@{own}", self.instance_name(host)),
            (_, None) => return None,
        };
        (followed != name).then_some(followed)
    }

    /// `jmsServer`, or `jmsServer@server` for an instance of a cluster-targeted one (HA-5).
    fn instance_name(&self, name: &str) -> String {
        let Self::Renamed { old, new } = self else { return name.to_owned() };
        let families = [Kind::JmsServer, Kind::Server].into_iter().map(Some).chain(std::iter::repeat(None));
        let parts = name.split('@').zip(families);
        let followed = parts
            .map(|(part, family)| if family == Some(old.kind.family()) && part == &*old.name { new } else { part });
        followed.collect::<Vec<_>>().join("@")
    }

    /// An instance of a store or a JMS server: `name`, `name@server` or `name-01`. A default store goes by its server.
    fn hosted_name(&self, family: Kind, name: &str) -> String {
        let Self::Renamed { old, new } = self else { return name.to_owned() };
        let rest = name.strip_prefix(&*old.name).filter(|rest| ["", "-01"].contains(rest) || rest.starts_with('@'));
        match (rest, name.split_once('@')) {
            (Some(rest), _) if old.kind.family() == family => format!("{new}{rest}"),
            (Some(""), _) if (family, old.kind) == (Kind::Store, Kind::Server) => new.clone(),
            (_, Some((own, server))) if old.kind == Kind::Server && server == &*old.name => format!("{own}@{new}"),
            _ => name.to_owned(),
        }
    }

    /// A destination as the report names it: `[module!][jmsServer@]destination`.
    fn report_name(&self, before: &Model, name: &str) -> String {
        let Self::Renamed { old, new } = self else { return name.to_owned() };
        let (module, rest) = name.split_once('!').map_or((None, name), |(module, rest)| (Some(module), rest));
        let (host, own) = rest.rsplit_once('@').map_or((None, rest), |(host, own)| (Some(host), own));
        // With no module in front, a member and a plain destination of one name are told apart by the `@`.
        let is_plain = |kind: Kind| matches!(kind, Kind::Queue | Kind::Topic);
        let suits =
            |key: &ResourceKey| key.kind.is_destination() && *key.name == *own && is_plain(key.kind) == host.is_none();
        let is_meant = match module {
            Some(module) => old.module.as_deref() == Some(module),
            None => suits(old) || !before.iter().any(|resource| suits(&resource.key)),
        };
        let own = if old.kind.is_destination() && *old.name == *own && is_meant { new } else { own };
        let module = module.map(|module| self.new_name(&ResourceKey::new(Kind::Module, module)).unwrap_or(module));
        let module = module.map(|module| format!("{module}!")).unwrap_or_default();
        let host = host.map(|host| self.instance_name(host) + "@").unwrap_or_default();
        format!("{module}{host}{own}")
    }
}

fn rekey(map: &mut Value, rename: impl Fn(&str) -> String) {
    if let Value::Object(entries) = map {
        *entries = std::mem::take(entries).into_iter().map(|(key, value)| (rename(&key), value)).collect();
    }
}

fn retext(map: &mut Value, key: &str, rename: impl Fn(&str) -> String) {
    if let Some(Value::String(text)) = map.get_mut(key) {
        *text = rename(text);
    }
}
