//! The tree of what the files before the scripts declare.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::schema::{BeanType, DATA_SOURCE, Role, SERVER_TEMPLATE, has_items, is_list};
use super::tree::{BeanId, ROOT, Setting, Tree};
use super::value::{Origin, Unknown, Value};
use crate::domain::catalog::weblogic::{BEANS, Bean, Home};
use crate::domain::{Kind, Resource, ResourceKey, Type};
use crate::sort::OrderBy;
use crate::weblogic::import::Reader;
use crate::weblogic::import::reader::ASIDES;
use crate::weblogic::rest;

pub fn tree(reader: &Reader) -> Tree {
    let name = match &*reader.domain_name {
        "" => Value::Unknown(Unknown::new("${domainName}", "the name of the domain", Origin::Data)),
        name => name.into(),
    };
    let (mut tree, mut ids) = (Tree::new(name, reader.has_whole_domain), BTreeMap::new());
    for name in &reader.data_sources {
        tree.declare(ROOT, &BeanType { folder: DATA_SOURCE.into(), role: Role::Other }, name, None);
    }
    let mut resources: Vec<_> =
        reader.model.iter().filter_map(|resource| Some((resource, Bean::of(resource)?))).collect();
    resources.order_by_key(|(_, bean)| (bean.kind.in_module(), matches!(bean.home, Home::Parent(_))));
    for (resource, bean) in resources {
        let Some((parent, name)) = parent_of(&mut tree, &ids, resource, bean) else { continue };
        let is_template = bean.kind == Kind::Server && resource.key.module.is_some();
        let folder = if is_template { SERVER_TEMPLATE } else { bean.name }.into();
        let id =
            tree.declare(parent, &BeanType { folder, role: Role::Resource(bean) }, name, Some(resource.key.clone()));
        ids.insert(&resource.key, id);
        fill(&mut tree, id, resource, bean);
        for (name, text) in ASIDES.iter().filter_map(|(_, name)| Some((name, reader.aside(&resource.key, name)?))) {
            let value = text.parse().map_or(text.into(), Value::Int);
            tree.set(id, declared(name, vec![value], false));
        }
    }
    tree.settle();
    tree
}

/// With the name that the resource has there.
fn parent_of<'a>(
    tree: &mut Tree,
    ids: &BTreeMap<&ResourceKey, BeanId>,
    Resource { key, attributes }: &'a Resource,
    bean: &Bean,
) -> Option<(BeanId, &'a str)> {
    let module = || ids.get(&key.module_key()?).copied();
    let parent = match bean.home {
        Home::Topology | Home::Resources => ROOT,
        Home::Module => module()?,
        Home::Descriptor => tree.child(module()?, &tree[module()?].role.child("JMSResource")?, &"".into())?,
        Home::Parent(attribute) => {
            let (kind, parent) = (BEANS.iter().find(|parent| parent.holds(bean))?.kind, attributes.text(attribute)?);
            let own = key.name.strip_prefix(parent).and_then(|name| name.strip_prefix('/'));
            let own = own.filter(|own| ids.contains_key(&key.sibling(key.kind, own)));
            return Some((*ids.get(&key.sibling(kind, parent))?, own.unwrap_or(&key.name)));
        }
    };
    Some((parent, &key.name))
}

fn fill(tree: &mut Tree, id: BeanId, Resource { attributes, .. }: &Resource, bean: &Bean) {
    for field in &bean.fields {
        let (attribute, Some(value)) = (field.attribute, attributes.get(field.attribute)) else { continue };
        if has_items(field) {
            let ty = BeanType { folder: field.singular().into(), role: Role::Item };
            for (name, value) in attributes.entries(attribute) {
                let item = tree.declare(id, &ty, name, None);
                tree.set(
                    item,
                    declared(if attribute.ty == Type::TextMap { "Value" } else { "Weight" }, items(value), false),
                );
            }
            continue;
        }
        let values = match attribute.ty {
            Type::TextMap => rest::arguments(attributes).iter().map(|arguments| arguments.as_str().into()).collect(),
            _ if is_list(field) => attributes.names(attribute).into_iter().map(Value::from).collect(),
            _ => items(value),
        };
        tree.set(id, declared(&field.name, values, is_list(field)));
    }
}

fn declared(name: &str, items: Vec<Value>, is_list: bool) -> Setting {
    Setting { name: name.into(), items, is_list, place: None }
}

pub fn items(value: &Json) -> Vec<Value> {
    match value {
        Json::Null | Json::Object(_) => Vec::new(),
        Json::Bool(flag) => vec![Value::Bool(*flag)],
        Json::Number(number) => {
            number.as_i64().map(Value::Int).or(number.as_f64().map(Value::Float)).into_iter().collect()
        }
        Json::String(text) => vec![text.as_str().into()],
        Json::Array(values) => values.iter().flat_map(items).collect(),
    }
}
