//! XML as the tree that a WDT model has: `<queue name="q">…</queue>` becomes `queue: {q: …}`.
//!
//! Only XML's five entities and character references are known, so nothing is fetched and nothing expands.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::document::ReadError;
use crate::document::yaml::{Content, Entry, MAX_DEPTH, Node, Place};
use crate::domain::catalog::weblogic::{BEANS, Home, same_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum XmlRoot {
    Domain,
    Descriptor,
    /// Elements cut out of a config.xml or of a descriptor.
    PartOfDomain,
    PartOfDescriptor,
}

/// The local name of the first element.
pub(super) fn first_element(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(local_name(&tag).to_owned()),
            Event::Eof => return None,
            _ => {}
        }
    }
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

struct OpenElement {
    tag: String,
    place: Place,
    /// Its `name` attribute.
    name: Option<String>,
    text: String,
    children: Vec<Entry>,
}

/// The content of the root element, or the elements themselves if they are a part.
pub(super) fn parse(text: &str, is_part: bool) -> Result<Node, ReadError> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut places = Places { text, offset: 0, place: Place::START };
    let opened = |tag: &str, place, name| OpenElement {
        tag: tag.to_owned(),
        place,
        name,
        text: String::new(),
        children: vec![],
    };
    let (mut above, mut open) = (Vec::<OpenElement>::new(), opened("", Place::START, None));
    let mut root = None;
    loop {
        let place = places.at(reader.buffer_position() as usize);
        let wrong = |cause: &dyn std::fmt::Display| place.error(format!("not well-formed XML: {cause}"));
        match reader.read_event().map_err(|error| wrong(&std::error::Error::source(&error).unwrap_or(&error)))? {
            Event::Start(_) if above.len() >= MAX_DEPTH => {
                return Err(place.error(format!("elements are nested deeper than the limit of {MAX_DEPTH}")));
            }
            Event::Start(_) if root.is_some() => return Err(wrong(&"a second root element starts here")),
            Event::Start(tag) => {
                let name = name_attribute(&tag).map_err(|cause| wrong(&cause))?;
                above.push(std::mem::replace(&mut open, opened(local_name(&tag), place, name)));
            }
            Event::End(_) => {
                let Some(parent) = above.pop() else { return Err(wrong(&"this end tag closes nothing")) };
                let closed = std::mem::replace(&mut open, parent);
                if above.is_empty() && !is_part {
                    root = Some(Node { place: closed.place, content: Content::Map(closed.children.into()) });
                } else {
                    add(&mut open.children, closed, above.len() == usize::from(!is_part));
                }
            }
            Event::Text(part) => open.text += &part,
            Event::CData(part) => open.text += &part,
            Event::GeneralRef(name) => {
                let cause = "only &lt; &gt; &amp; &quot; &apos; and character references may follow an &";
                open.text += &unescape(&format!("&{};", &*name)).map_err(|_| wrong(&cause))?;
            }
            Event::DocType(declaration) if declaration.contains("<!ENTITY") => {
                return Err(place.error("the DOCTYPE declares entities, which are never resolved; remove it"));
            }
            Event::Eof if !above.is_empty() => {
                return Err(open.place.error(format!("not well-formed XML: the file ends before </{}>", open.tag)));
            }
            Event::Eof => {
                return Ok(root.unwrap_or(Node { place: Place::START, content: Content::Map(open.children.into()) }));
            }
            _ => {}
        }
    }
}

fn local_name<'a>(tag: &'a BytesStart) -> &'a str {
    let name = tag.split(char::is_whitespace).next().unwrap_or_default();
    name.rsplit(':').next().unwrap_or(name)
}

#[derive(Debug, thiserror::Error)]
enum AttributeError {
    #[error("an attribute must be written as name=\"value\", in straight quotes")]
    Unquoted,
    #[error("an & in a name must be written &amp;")]
    BareAmpersand,
    #[error("the attribute name is given twice")]
    NamedTwice,
}

fn name_attribute(tag: &BytesStart) -> Result<Option<String>, AttributeError> {
    let mut name = None;
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|_| AttributeError::Unquoted)?;
        // A template's group-params are named after their subdeployment.
        if matches!(attribute.key.as_ref(), "name" | "sub-deployment-name") {
            let spaced = attribute.value.replace(['\n', '\t'], " ");
            let value = unescape(&spaced).map_err(|_| AttributeError::BareAmpersand)?;
            if name.replace(value.into_owned()).is_some() {
                return Err(AttributeError::NamedTwice);
            }
        }
    }
    Ok(name)
}

/// `declares` holds for the children of the root; deeper down, most elements with a `<name>` only refer.
fn add(
    siblings: &mut Vec<Entry>,
    OpenElement { tag, place, mut name, text, mut children }: OpenElement,
    declares: bool,
) {
    let node = |content| Node { place, content };
    let name_tag = if tag == "jndi-property" { "key" } else { "name" };
    if name.is_none() && !children.is_empty() && (declares || tag == "sub-deployment" || tag == "jndi-property") {
        let child = children.iter().position(|child| &*child.key == name_tag).map(|at| children.remove(at));
        name = Some(child.as_ref().and_then(|child| child.value.text()).unwrap_or_default().to_owned());
    }
    let value = match name {
        Some(name) => {
            let body = node(Content::Map(children.into()));
            node(Content::Map([Entry { key: name.into(), place, value: body }].into()))
        }
        None if !children.is_empty() => node(Content::Map(children.into())),
        None if text.trim().is_empty() => node(Content::Null),
        None => node(Content::Quoted(text.trim().into())),
    };
    siblings.push(Entry { key: tag.into(), place, value });
}

/// Turns growing byte offsets into lines and columns.
struct Places<'a> {
    text: &'a str,
    offset: usize,
    place: Place,
}

impl Places<'_> {
    fn at(&mut self, offset: usize) -> Place {
        for letter in self.text.get(self.offset..offset).unwrap_or_default().chars() {
            let Place { line, column } = self.place;
            self.place =
                if letter == '\n' { Place { line: line + 1, column: 1 } } else { Place { line, column: column + 1 } };
        }
        self.offset = offset;
        self.place
    }
}
