//! Finding things in a descriptor. Elements go by their local names, since the namespaces differ by release (EJB-1).

use indexmap::IndexMap;

use crate::document::TextPlace;
use crate::document::xml::XmlNode;

impl XmlNode {
    pub(super) fn new(tag: &str, text: &str, place: TextPlace) -> Self {
        Self {
            prefix: String::new(),
            attributes: Vec::new(),
            tag: tag.to_owned(),
            place,
            name: None,
            text: text.to_owned(),
            children: Vec::new(),
        }
    }

    pub(super) fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag.eq_ignore_ascii_case(tag))
    }

    /// The first element at a path such as `pool/max-beans-in-free-pool`.
    pub(super) fn find(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |node, tag| node.children.iter().find(|it| it.tag.eq_ignore_ascii_case(tag)))
    }

    /// None if it is empty.
    pub(super) fn own_text(&self) -> Option<&str> {
        Some(self.text.trim()).filter(|text| !text.is_empty())
    }

    pub(super) fn value(&self, path: &str) -> Option<&str> {
        self.find(path)?.own_text()
    }
}

/// Elements by the text of one of their children.
pub(super) fn by_key<'a>(elements: impl Iterator<Item = &'a XmlNode>, key: &str) -> IndexMap<&'a str, &'a XmlNode> {
    elements.filter_map(|element| Some((element.value(key)?, element))).collect()
}
