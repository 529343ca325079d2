//! A model as WebLogic's tree of beans, which the XML, WDT and WLST writers each spell in their own way.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::written;
use crate::domain::catalog::weblogic::{BEANS, Bean, Field, Home};
use crate::domain::catalog::{environment as env, module};
use crate::domain::{Attribute, Kind, Model, Resource, ResourceKey, Type};
use crate::interop::rest::arguments;

/// WebLogic's ceiling for a dynamic cluster, unless it is raised.
const DEFAULT_MAX_CLUSTER_SIZE: u64 = 8;

pub(super) enum Item<'a> {
    Setting(Setting<'a>),
    /// A child bean that is always there.
    Group(&'a str, Vec<Item<'a>>),
    Bean(Named<'a>),
    /// The content of a module's descriptor.
    Descriptor(Vec<Item<'a>>),
}

pub(super) struct Setting<'a> {
    /// For WLST, and for files.
    pub name: &'a str,
    pub singular: &'a str,
    pub ty: Type,
    /// Names of targets and of other lists are an array.
    pub value: Value,
}

pub(super) struct Named<'a> {
    pub folder: &'a str,
    pub name: String,
    pub is_topology: bool,
    /// None for what is a part of a resource in the model.
    pub resource: Option<&'a Resource>,
    pub items: Vec<Item<'a>>,
}

/// The domain's beans, in the order of config.xml.
pub(super) fn of(model: &Model) -> Vec<Named<'_>> {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    for resource in model.iter() {
        let Some(bean) = Bean::of(resource) else { continue };
        let parent = if let Home::Parent(attribute) = bean.home { resource.attributes.text(attribute) } else { None };
        lists.entry((bean.name, resource.key.module.as_deref(), parent)).or_default().push(resource);
    }
    let tree = Tree { model, lists };
    let mut beans = Vec::new();
    for bean in BEANS.iter().filter(|bean| matches!(bean.home, Home::Topology | Home::Resources)) {
        if bean.kind == Kind::Cluster {
            let mut names = BTreeSet::new();
            let templates = model.of_kind(Kind::Cluster).filter_map(server_template);
            beans.extend(templates.filter(|template| names.insert(template.name.clone())));
        }
        beans.extend(tree.beans(bean, None, None));
    }
    beans
}

/// A list's type, module and parent.
type ListKey<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

struct Tree<'a> {
    model: &'a Model,
    lists: BTreeMap<ListKey<'a>, Vec<&'a Resource>>,
}

impl<'a> Tree<'a> {
    fn beans(&self, bean: &'static Bean, module: Option<&'a str>, parent: Option<&'a str>) -> Vec<Named<'a>> {
        let named = |&resource: &&'a Resource| Named {
            folder: bean.name,
            name: self.own_name(&resource.key, parent).to_owned(),
            is_topology: bean.home == Home::Topology,
            resource: Some(resource),
            items: self.items(bean, resource),
        };
        self.lists.get(&(bean.name, module, parent)).into_iter().flatten().map(named).collect()
    }

    /// Import puts the parent's name in front where the children of two parents have one name.
    fn own_name<'k>(&self, key: &'k ResourceKey, parent: Option<&str>) -> &'k str {
        let short = parent.and_then(|parent| key.name.strip_prefix(parent)?.strip_prefix('/'));
        let is_in_another = |short: &&str| {
            let namesake = self.model.get(&key.sibling(key.kind, short));
            namesake.is_some_and(|namesake| matches!(Bean::of(namesake).map(|bean| bean.home), Some(Home::Parent(attribute)) if namesake.attributes.text(attribute) != parent))
        };
        short.filter(is_in_another).unwrap_or(&key.name)
    }

    fn items(&self, bean: &'static Bean, resource: &'a Resource) -> Vec<Item<'a>> {
        let key = &resource.key;
        let is_targeting = |field: &&Field| {
            [&module::SUBDEPLOYMENT, &module::DEFAULT_TARGETING, &module::TARGETS]
                .map(|first| first.name)
                .contains(&field.attribute.name)
        };
        let (targeting, rest) = bean.fields.split_at(bean.fields.iter().take_while(is_targeting).count());
        let mut items = self.fields(targeting, resource);
        let (module, parent) = if bean.kind == Kind::Module {
            (Some(&*key.name), None)
        } else {
            (key.module.as_deref(), Some(&*key.name))
        };
        let held = |holds: &dyn Fn(&Bean) -> bool| -> Vec<_> {
            BEANS
                .iter()
                .filter(|child| holds(child))
                .flat_map(|child| self.beans(child, module, parent))
                .map(Item::Bean)
                .collect()
        };
        items.extend(held(&|child| bean.holds(child)));
        items.extend(self.fields(rest, resource));
        if bean.kind == Kind::Module {
            items.push(Item::Descriptor(held(&|child| child.home == Home::Descriptor)));
        }
        items
    }

    fn fields(&self, fields: &'static [Field], resource: &'a Resource) -> Vec<Item<'a>> {
        let mut items = Vec::new();
        for run in fields.chunk_by(|one, next| one.group == next.group) {
            let content: Vec<_> = run.iter().flat_map(|field| self.field(field, resource)).collect();
            match &run[0].group {
                Some(group) if !content.is_empty() => items.push(Item::Group(group, content)),
                _ => items.extend(content),
            }
        }
        items
    }

    fn field(&self, field: &'static Field, resource: &'a Resource) -> Vec<Item<'a>> {
        let (attribute, values) = (field.attribute, &resource.attributes);
        let is = |other: &Attribute| attribute.name == other.name;
        let mut items = Vec::new();
        // Real files have a migratable target's cluster here.
        if resource.key.kind == Kind::MigratableTarget && is(&env::TARGET_MIGRATION_POLICY) {
            let server = values
                .text(&env::USER_PREFERRED_SERVER)
                .and_then(|name| self.model.referent(&resource.key, &[Kind::Server], name));
            items.extend(
                server
                    .and_then(|server| server.attributes.text(&env::CLUSTER))
                    .map(|name| setting("Cluster", env::CLUSTER.ty, name)),
            );
        }
        if is(&env::DYNAMIC_CLUSTER_SIZE) && values.amount(attribute) > DEFAULT_MAX_CLUSTER_SIZE {
            items.extend(
                ["DynamicClusterSize", "MaxDynamicClusterSize"]
                    .map(|name| setting(name, attribute.ty, values.amount(attribute))),
            );
            return items;
        }
        let Some(value) = written(resource, attribute) else { return items };
        let part = |name: &str, items| {
            Item::Bean(Named {
                folder: field.singular(),
                name: name.to_owned(),
                is_topology: false,
                resource: None,
                items,
            })
        };
        let own = |ty, value| Item::Setting(Setting { name: &field.name, singular: field.singular(), ty, value });
        match attribute.ty {
            _ if is(&env::SYSTEM_PROPERTIES) => items.push(own(Type::Text, arguments(values).into())),
            Type::TextMap => items.extend(values.entries(attribute).map(|(key, value)| {
                part(key, vec![setting("Key", Type::Text, &**key), setting("Value", Type::Text, value.clone())])
            })),
            Type::Weights(_) => items.extend(
                values
                    .entries(attribute)
                    .map(|(name, weight)| part(name, vec![setting("Weight", Type::Data, weight.clone())])),
            ),
            ty if field.name == "Targets" => items.push(own(ty, values.names(attribute).into())),
            ty => items.push(own(ty, value)),
        }
        items
    }
}

fn setting(name: &str, ty: Type, value: impl Into<Value>) -> Item<'_> {
    Item::Setting(Setting { name, singular: name, ty, value: value.into() })
}

fn server_template(cluster: &Resource) -> Option<Named<'_>> {
    let name = written(cluster, &env::SERVER_TEMPLATE)?.as_str()?.to_owned();
    let start = arguments(&cluster.attributes)
        .map(|text| Item::Group("ServerStart", vec![setting("Arguments", Type::Text, text)]));
    let items = [setting("Cluster", env::CLUSTER.ty, &*cluster.key.name)].into_iter().chain(start).collect();
    Some(Named { folder: "ServerTemplate", name, is_topology: true, resource: None, items })
}
