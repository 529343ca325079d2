//! Where the parts of a scenario stand in the text that it was read from.

use indexmap::IndexMap;

use crate::document::{Node, NodeContent, TextPlace};
use crate::domain::{Finding, ResourceKey};

#[derive(Clone, Debug)]
pub struct SourceMap {
    pub(super) root: Node,
    pub(super) resources: IndexMap<ResourceKey, Node>,
}

impl SourceMap {
    /// The attribute at fault if the file sets it, else its resource.
    pub fn finding(&self, finding: &Finding) -> TextPlace {
        let Some(resource) = self.resources.get(&finding.resource) else { return self.root.place };
        finding.attribute.and_then(|name| resource.entry(name)).map_or(resource.place, |entry| entry.place)
    }

    pub fn step(&self, index: usize) -> TextPlace {
        self.path(["script", &index.to_string()])
    }

    /// Follows keys and list indexes from the top of the file, as far as they lead.
    pub fn path<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> TextPlace {
        let (mut node, mut place) = (&self.root, self.root.place);
        for part in path {
            let next = match &node.content {
                NodeContent::List(items) => {
                    part.parse().ok().and_then(|index: usize| items.get(index)).map(|item| (item, item.place))
                }
                _ => node.entry(part).map(|entry| (&entry.value, entry.place)),
            };
            let Some(next) = next else { break };
            (node, place) = next;
        }
        place
    }
}
