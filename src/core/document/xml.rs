//! XML as a tree of elements that know their place.
//!
//! Only XML's five entities and character references are known, so nothing is fetched and nothing expands.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::{MAX_DEPTH, ReadError, TextPlace};

#[derive(Debug)]
pub struct XmlNode {
    /// Without its prefix.
    pub tag: String,
    pub place: TextPlace,
    /// The value of its naming attribute. Other attributes are kept only by `parse_with_attributes`.
    pub name: Option<String>,
    /// Likewise. Keys have their prefixes.
    pub prefix: String,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<XmlNode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum XmlExtent {
    /// One root element.
    Document,
    /// Any number of elements, as cut out of a document.
    Fragment,
}

#[derive(Debug, thiserror::Error)]
enum AttributeError {
    #[error("an attribute must be written as name=\"value\", in straight quotes")]
    Malformed,
    #[error("an & in a name must be written &amp;")]
    Ampersand,
    #[error("the attribute name is given twice")]
    Twice,
}

/// The tag of the first element, whatever follows it.
pub fn first_tag(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(local_name(&tag).to_owned()),
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// The elements at the top. Each may have one of the attributes in `naming`.
pub fn parse(text: &str, extent: XmlExtent, naming: &[&str]) -> Result<Vec<XmlNode>, ReadError> {
    read(text, extent, &|tag, node| name_attribute(tag, naming).map(|name| node.name = name))
}

/// A document whose attributes matter. It has one element, or none.
pub fn parse_with_attributes(text: &str) -> Result<Vec<XmlNode>, ReadError> {
    read(text, XmlExtent::Document, &|tag, node| {
        let name = tag.split(char::is_whitespace).next().unwrap_or_default();
        node.prefix = name.rsplit_once(':').map_or("", |(prefix, _)| prefix).to_owned();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| AttributeError::Malformed)?;
            let spaced = attribute.value.replace(['\n', '\t'], " ");
            let value = unescape(&spaced).map_err(|_| AttributeError::Ampersand)?;
            node.attributes.push((attribute.key.into_inner().to_owned(), value.into_owned()));
        }
        Ok(())
    })
}

type AttributeReader<'a> = &'a dyn Fn(&BytesStart, &mut XmlNode) -> Result<(), AttributeError>;

fn read(text: &str, extent: XmlExtent, read_attributes: AttributeReader) -> Result<Vec<XmlNode>, ReadError> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut cursor = PlaceCursor { text, offset: 0, place: TextPlace::START };
    let opened = |tag: &str, place| XmlNode {
        tag: tag.to_owned(),
        place,
        name: None,
        prefix: String::new(),
        attributes: vec![],
        text: String::new(),
        children: vec![],
    };
    let (mut above, mut open) = (Vec::new(), opened("", TextPlace::START));
    loop {
        let place = cursor.at(reader.buffer_position() as usize);
        let wrong = |cause: &dyn std::fmt::Display| place.error(format!("not well-formed XML: {cause}"));
        match reader.read_event().map_err(|error| wrong(&std::error::Error::source(&error).unwrap_or(&error)))? {
            Event::Start(_) if above.len() >= MAX_DEPTH => {
                return Err(place.error(format!("elements are nested deeper than the limit of {MAX_DEPTH}")));
            }
            Event::Start(_) if extent == XmlExtent::Document && above.is_empty() && !open.children.is_empty() => {
                return Err(wrong(&"a second root element starts here"));
            }
            Event::Start(tag) => {
                let mut node = opened(local_name(&tag), place);
                read_attributes(&tag, &mut node).map_err(|cause| wrong(&cause))?;
                above.push(std::mem::replace(&mut open, node));
            }
            Event::End(_) => {
                let Some(parent) = above.pop() else { return Err(wrong(&"this end tag closes nothing")) };
                let closed = std::mem::replace(&mut open, parent);
                open.children.push(closed);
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
            Event::Eof => return Ok(open.children),
            _ => {}
        }
    }
}

fn local_name<'a>(tag: &'a BytesStart) -> &'a str {
    let name = tag.split(char::is_whitespace).next().unwrap_or_default();
    name.rsplit(':').next().unwrap_or(name)
}

fn name_attribute(tag: &BytesStart, naming: &[&str]) -> Result<Option<String>, AttributeError> {
    let mut name = None;
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|_| AttributeError::Malformed)?;
        if naming.contains(&attribute.key.into_inner()) {
            let spaced = attribute.value.replace(['\n', '\t'], " ");
            let value = unescape(&spaced).map_err(|_| AttributeError::Ampersand)?;
            if name.replace(value.into_owned()).is_some() {
                return Err(AttributeError::Twice);
            }
        }
    }
    Ok(name)
}

/// Turns growing byte offsets into lines and columns.
struct PlaceCursor<'a> {
    text: &'a str,
    offset: usize,
    place: TextPlace,
}

impl PlaceCursor<'_> {
    fn at(&mut self, offset: usize) -> TextPlace {
        for letter in self.text.get(self.offset..offset).unwrap_or_default().chars() {
            let TextPlace { line, column } = self.place;
            self.place = if letter == '\n' {
                TextPlace { line: line + 1, column: 1 }
            } else {
                TextPlace { line, column: column + 1 }
            };
        }
        self.offset = offset;
        self.place
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_has_its_local_name_its_text_and_its_place_in_characters() {
        let text = "<j:a>\n  <b name='é&amp;'/><c>x &lt; <![CDATA[<y>]]></c></j:a>";
        let [root] = &parse(text, XmlExtent::Document, &["name"]).unwrap()[..] else { panic!("one root") };
        let [named, worded] = &root.children[..] else { panic!("two children") };
        assert_eq!((&*root.tag, named.name.as_deref(), &*worded.text), ("a", Some("é&"), "x < <y>"));
        assert_eq!(worded.place, TextPlace { line: 2, column: 21 });
    }

    #[test]
    fn only_a_fragment_may_have_several_elements_at_its_top() {
        assert_eq!(parse("<a/><b/>", XmlExtent::Fragment, &[]).unwrap().len(), 2);
        let error = parse("<a/><b/>", XmlExtent::Document, &[]).unwrap_err();
        assert_eq!(error.to_string(), "line 1, column 5: not well-formed XML: a second root element starts here");
    }
}
