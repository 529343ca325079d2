//! XML as the tree that a WDT model has: `<queue name="q">…</queue>` becomes `queue: {q: …}`.

use crate::document::xml::{self, XmlExtent, XmlNode};
use crate::document::{MapEntry, Node, NodeContent, ReadError, TextPlace};
use crate::domain::catalog::weblogic::{BEANS, Home, same_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum XmlRoot {
    Domain,
    Descriptor,
    /// Elements cut out of a config.xml or of a descriptor.
    PartOfDomain,
    PartOfDescriptor,
}

impl XmlRoot {
    pub fn of(element: &str) -> Option<Self> {
        match BEANS.iter().find(|bean| same_word(element, bean.name)).map(|bean| bean.home) {
            _ if element == "domain" => Some(Self::Domain),
            _ if element == "weblogic-jms" => Some(Self::Descriptor),
            Some(Home::Topology | Home::Resources) => Some(Self::PartOfDomain),
            Some(Home::Descriptor) => Some(Self::PartOfDescriptor),
            _ => None,
        }
    }

    pub fn is_part(self) -> bool {
        matches!(self, Self::PartOfDomain | Self::PartOfDescriptor)
    }
}

/// A template's group-params are named after their subdeployment.
pub(super) const NAMING_ATTRIBUTES: &[&str] = &["name", "sub-deployment-name"];

/// The content of the root element, or the elements themselves if they are a part.
pub(super) fn parse(text: &str, is_part: bool) -> Result<Node, ReadError> {
    let extent = if is_part { XmlExtent::Fragment } else { XmlExtent::Document };
    let mut top = xml::parse(text, extent, NAMING_ATTRIBUTES)?;
    let (place, elements) =
        top.pop_if(|_| !is_part).map_or((TextPlace::START, top), |root| (root.place, root.children));
    Ok(tree(place, elements))
}

/// Of the children of a root element.
pub(super) fn tree(place: TextPlace, elements: Vec<XmlNode>) -> Node {
    Node { place, content: NodeContent::Map(elements.into_iter().map(|element| entry(element, true)).collect()) }
}

/// `declares` holds for the children of the root; deeper down, most elements with a `<name>` only refer.
fn entry(XmlNode { tag, place, mut name, text, children, .. }: XmlNode, declares: bool) -> MapEntry {
    let mut children: Vec<_> = children.into_iter().map(|child| entry(child, false)).collect();
    let node = |content| Node { place, content };
    let name_tag = if tag == "jndi-property" { "key" } else { "name" };
    if name.is_none() && !children.is_empty() && (declares || tag == "sub-deployment" || tag == "jndi-property") {
        let child = children.iter().position(|child| &*child.key == name_tag).map(|at| children.remove(at));
        name = Some(child.as_ref().and_then(|child| child.value.text()).unwrap_or_default().to_owned());
    }
    let value = match name {
        Some(name) => {
            let body = node(NodeContent::Map(children.into()));
            node(NodeContent::Map([MapEntry { key: name.into(), place, value: body }].into()))
        }
        None if !children.is_empty() => node(NodeContent::Map(children.into())),
        None if text.trim().is_empty() => node(NodeContent::Null),
        None => node(NodeContent::Quoted(text.trim().into())),
    };
    MapEntry { key: tag.into(), place, value }
}
