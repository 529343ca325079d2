//! Which beans stand in which. Online WLST names a folder in the plural and offline WLST in the singular; both count.

use std::rc::Rc;

use crate::domain::catalog::weblogic::{BEANS, Bean, Field, Home};
use crate::domain::{Kind, Type};

pub const SERVER_TEMPLATE: &str = "ServerTemplate";
pub const DATA_SOURCE: &str = "JDBCSystemResource";
pub const APPLICATION: &str = "AppDeployment";
pub const GROUP_PARAMS: &str = "GroupParams";

/// Not in the model, but the reader looks for them by these names.
const NAMED_OTHERS: &[&str] = &[DATA_SOURCE, APPLICATION, "WorkManager", "MaxThreadsConstraint"];

/// Folders of the domain that gather beans of several types. One that no file declares is taken for the first.
#[rustfmt::skip]
const MIXED_FOLDERS: &[(&str, &[&str])] = &[
    ("SystemResources", &["JMSSystemResource", DATA_SOURCE, "WLDFSystemResource"]),
    ("Deployments", &["JMSServer", "FileStore", "JDBCStore", "SAFAgent", "MessagingBridge", "PathService"]),
    ("Targets", &["Server", "Cluster", "MigratableTarget", "JMSServer", "SAFAgent"]),
    ("BridgeDestinations", &["JMSBridgeDestination"]),
];

#[derive(Clone, Copy)]
pub enum Role {
    Domain,
    Resource(&'static Bean),
    /// A module's `JMSResource`.
    Descriptor,
    /// The one child that holds some settings of a resource, such as its `DeliveryFailureParams`.
    Group,
    /// A member, a JNDI property, or a template's group parameters.
    Item,
    /// What we do not model.
    Other,
}

impl Role {
    pub fn bean(self) -> Option<&'static Bean> {
        if let Self::Resource(bean) = self { Some(bean) } else { None }
    }

    /// Whether its parent has exactly one, whatever a path calls it.
    pub fn is_single(self) -> bool {
        matches!(self, Self::Descriptor | Self::Group)
    }

    pub fn is_topology(self) -> bool {
        self.bean().is_some_and(|bean| bean.home == Home::Topology)
    }

    /// The type that a folder or a `create` method of such a bean means. None if it has no such children.
    pub fn child(self, word: &str) -> Option<BeanType> {
        let is = |name: &str| stem(word).eq_ignore_ascii_case(stem(name));
        let named = |folder: &str, role| Some(BeanType { folder: folder.into(), role });
        let name = if is("UnixMachine") {
            "Machine"
        } else if is(SERVER_TEMPLATE) {
            "Server"
        } else {
            word
        };
        if let Some(child) = BEANS.iter().find(|bean| stem(bean.name).eq_ignore_ascii_case(stem(name))) {
            let is_held = match self {
                Self::Domain => matches!(child.home, Home::Topology | Home::Resources),
                Self::Resource(parent) => parent.holds(child),
                Self::Descriptor => child.home == Home::Descriptor,
                Self::Group | Self::Item => false,
                Self::Other => return named(child.name, Self::Other),
            };
            return named(if is(SERVER_TEMPLATE) { SERVER_TEMPLATE } else { child.name }, Self::Resource(child))
                .filter(|_| is_held);
        }
        let Self::Resource(bean) = self else {
            let known = NAMED_OTHERS.iter().find(|name| is(name));
            return named(known.map_or(word, |name| name), Self::Other).filter(|_| !matches!(self, Self::Descriptor));
        };
        if bean.kind == Kind::Module && is("JMSResource") {
            named("JMSResource", Self::Descriptor)
        } else if bean.kind == Kind::Template && is(GROUP_PARAMS) {
            named(GROUP_PARAMS, Self::Item)
        } else if let Some(field) = bean.fields.iter().find(|field| has_items(field) && is(&field.name)) {
            named(field.singular(), Self::Item)
        } else if let Some(group) =
            bean.fields.iter().filter_map(|field| field.group.as_deref()).find(|group| is(group))
        {
            named(group, Self::Group)
        } else if ["Params", "LogFile", "DefaultFileStore"].iter().any(|end| word.ends_with(end)) {
            named(word, Self::Group)
        } else {
            named(word, Self::Other).filter(|_| bean.field(word).is_none())
        }
    }

    /// Several, for a folder such as `Deployments`.
    pub fn children(self, word: &str) -> Vec<BeanType> {
        let is_meant =
            |(folder, _): &&(&str, _)| matches!(self, Self::Domain) && stem(folder).eq_ignore_ascii_case(stem(word));
        match MIXED_FOLDERS.iter().find(is_meant) {
            Some((_, types)) => types.iter().filter_map(|word| self.child(word)).collect(),
            None => self.child(word).into_iter().collect(),
        }
    }
}

#[derive(Clone)]
pub struct BeanType {
    /// As WDT names it, if we model it.
    pub folder: Rc<str>,
    pub role: Role,
}

/// What the singular and the plural have in common.
pub fn stem(word: &str) -> &str {
    let singular = word.strip_suffix('s').unwrap_or(word);
    singular.strip_suffix("ie").or(singular.strip_suffix('y')).unwrap_or(singular)
}

/// Whether the attribute stands for child beans.
pub fn has_items(field: &Field) -> bool {
    matches!(field.attribute.ty, Type::TextMap | Type::Weights(_)) && field.name != "Arguments"
}

pub fn is_list(field: &Field) -> bool {
    field.name == "Targets" || matches!(field.attribute.ty, Type::References(_))
}
