//! A lesson's prose. It has a few marks of its own and no HTML, so a trainer's text stays text.

use crate::document::{Node, ReadError, TextPlace, excerpt};
use crate::domain::{Attribute, Kind, Model, ResourceKey, nearest};
use crate::scenario::file::read::text_of;

#[derive(Debug)]
pub struct Markup {
    pub blocks: Vec<Block>,
    pub(super) place: TextPlace,
}

#[derive(Debug, PartialEq)]
pub enum Block {
    Paragraph(Vec<Span>),
    List(Vec<Vec<Span>>),
}

#[derive(Debug, PartialEq)]
pub enum Span {
    Plain(String),
    /// `**Play**`
    Strong(String),
    /// `` `commit()` ``
    Code(String),
    /// `[[member]]`, or `[[pinned|pinning]]`.
    Term {
        words: String,
        term: String,
    },
    /// `{{queue orders}}`, or `{{queue orders:redeliveryLimit}}`.
    Resource(ResourceLink),
    /// `{{add queue}}`
    Add(Kind),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResourceLink {
    pub kind: Kind,
    pub name: String,
    pub attribute: Option<&'static Attribute>,
}

/// A kind, a resource or an attribute that a lesson names wrongly.
#[derive(Debug, thiserror::Error)]
pub(super) enum MarkupError {
    #[error("{} needs a kind and a name, as in queue orders", excerpt(.0))]
    NoName(String),
    #[error("unknown kind {}; the nearest known kind is {nearest}", excerpt(.name))]
    UnknownKind { name: String, nearest: &'static str },
    #[error("a {} has no attribute {}; the nearest is {nearest}", .kind.noun(), excerpt(.name))]
    UnknownAttribute { kind: Kind, name: String, nearest: &'static str },
}

type ReadSpan = fn(&str) -> Result<Span, MarkupError>;

/// How each opens and closes, and what it makes of the text within.
const MARKS: [(&str, &str, ReadSpan); 4] = [
    ("**", "**", |inner| Ok(Span::Strong(inner.to_owned()))),
    ("`", "`", |inner| Ok(Span::Code(inner.to_owned()))),
    ("[[", "]]", |inner| Ok(term(inner))),
    ("{{", "}}", link),
];

impl Markup {
    pub(super) const EMPTY: Self = Self { blocks: Vec::new(), place: TextPlace::START };

    pub(super) fn read(node: &Node, key: &str) -> Result<Self, ReadError> {
        let blocks = blocks(text_of(node, key)?).map_err(|error| node.place.error(error.to_string()))?;
        Ok(Self { blocks, place: node.place })
    }

    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        let lines = self.blocks.iter().flat_map(|block| match block {
            Block::Paragraph(spans) => std::slice::from_ref(spans),
            Block::List(items) => items,
        });
        lines.flatten()
    }
}

impl ResourceLink {
    pub fn find<'a>(&self, model: &'a Model) -> Option<&'a ResourceKey> {
        model.of_kind(self.kind).map(|resource| &resource.key).find(|key| *key.name == *self.name)
    }
}

/// A blank line ends a paragraph, and a line that starts with `- ` begins an item.
fn blocks(text: &str) -> Result<Vec<Block>, MarkupError> {
    let mut runs: Vec<(bool, String)> = Vec::new();
    let mut is_open = false;
    for line in text.lines().map(str::trim) {
        match (line.strip_prefix("- "), runs.last_mut()) {
            _ if line.is_empty() => {}
            (Some(item), _) => runs.push((true, item.to_owned())),
            (None, Some((_, run))) if is_open => run.extend([" ", line]),
            (None, _) => runs.push((false, line.to_owned())),
        }
        is_open = !line.is_empty();
    }
    let mut blocks = Vec::new();
    for (is_item, run) in runs {
        match (is_item, blocks.last_mut()) {
            (true, Some(Block::List(items))) => items.push(spans(&run)?),
            (true, _) => blocks.push(Block::List(vec![spans(&run)?])),
            (false, _) => blocks.push(Block::Paragraph(spans(&run)?)),
        }
    }
    Ok(blocks)
}

/// A mark that is never closed is plain text.
fn spans(mut rest: &str) -> Result<Vec<Span>, MarkupError> {
    let (mut spans, mut plain, mut marks) = (Vec::new(), String::new(), MARKS.to_vec());
    while let Some(letter) = rest.chars().next() {
        let Some(&(open, close, read)) = marks.iter().find(|(open, ..)| rest.starts_with(open)) else {
            plain.push(letter);
            rest = &rest[letter.len_utf8()..];
            continue;
        };
        let Some((inner, after)) = rest[open.len()..].split_once(close) else {
            marks.retain(|mark| mark.0 != open);
            continue;
        };
        spans.extend((!plain.is_empty()).then(|| Span::Plain(std::mem::take(&mut plain))));
        spans.push(read(inner)?);
        rest = after;
    }
    spans.extend((!plain.is_empty()).then_some(Span::Plain(plain)));
    Ok(spans)
}

fn term(inner: &str) -> Span {
    let (words, term) = inner.split_once('|').unwrap_or((inner, inner));
    Span::Term { words: words.to_owned(), term: term.trim().to_owned() }
}

fn link(inner: &str) -> Result<Span, MarkupError> {
    let (resource, attribute) = inner.split_once(':').map_or((inner, None), |(resource, name)| (resource, Some(name)));
    if let Some(("add", name)) = resource.trim().split_once(' ') {
        return kind_named(name).map(Span::Add);
    }
    let (kind, name) = resource_named(resource)?;
    let attribute = attribute.map(|name| attribute_named(kind, name)).transpose()?;
    Ok(Span::Resource(ResourceLink { kind, name: name.to_owned(), attribute }))
}

/// `queue orders`
pub(super) fn resource_named(text: &str) -> Result<(Kind, &str), MarkupError> {
    let parts = text.trim().split_once(' ');
    let (kind, name) = parts.ok_or_else(|| MarkupError::NoName(text.to_owned()))?;
    Ok((kind_named(kind)?, name.trim()))
}

pub(super) fn kind_named(name: &str) -> Result<Kind, MarkupError> {
    let name = name.trim();
    Kind::ALL.iter().copied().find(|kind| kind.key().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let nearest = nearest(name, Kind::KEYS.iter().copied()).unwrap_or_default();
        MarkupError::UnknownKind { name: name.to_owned(), nearest }
    })
}

pub(super) fn attribute_named(kind: Kind, name: &str) -> Result<&'static Attribute, MarkupError> {
    let name = name.trim();
    kind.attributes().find(|attribute| attribute.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let nearest = nearest(name, kind.attributes().map(|attribute| attribute.name)).unwrap_or_default();
        MarkupError::UnknownAttribute { kind, name: name.to_owned(), nearest }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(text: &str) -> Span {
        Span::Plain(text.to_owned())
    }

    #[test]
    fn lines_join_into_paragraphs_and_lists() {
        let wanted = [
            Block::Paragraph(vec![plain("one two")]),
            Block::List(vec![vec![plain("a b")], vec![plain("c")]]),
            Block::Paragraph(vec![plain("end")]),
        ];
        assert_eq!(blocks("one\r\ntwo\n- a\n  b\n- c\n\nend\n").unwrap(), wanted);
    }

    #[test]
    fn marks_do_not_nest_and_anything_else_is_text() {
        let wanted = [
            plain("<b>é</b> "),
            Span::Code("**{{x}}**".into()),
            Span::Term { words: "pinned".into(), term: "pinning".into() },
            Span::Add(Kind::Queue),
            plain(" 2 ** 3 [[ open"),
        ];
        assert_eq!(spans("<b>é</b> `**{{x}}**`[[pinned|pinning]]{{add queue}} 2 ** 3 [[ open").unwrap(), wanted);
    }
}
