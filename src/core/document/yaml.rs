//! YAML or JSON as a tree whose nodes know their place and their spelling. Aliases and merge keys are worked in.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use granit_parser::{Event, Marker, Parser, ScalarStyle, ScanError};
use serde_json::Value;

/// Also the most that aliases may expand to.
pub const MAX_FILE_BYTES: usize = 16 << 20;
pub const MAX_DEPTH: usize = 64;
/// Of a key in a map, such as the name of a message property.
pub const MAX_KEY_CHARS: usize = 1000;
/// What a node weighs beside its text, so that aliases of empty nodes are bounded too.
const NODE_BYTES: usize = 8;

/// Both count from 1, columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub const START: Self = Self { line: 1, column: 1 };

    pub fn error(self, message: impl Into<String>) -> ReadError {
        ReadError { line: self.line, column: self.column, message: message.into() }
    }

    fn of(marker: &Marker) -> Self {
        Self { line: marker.line().max(1), column: marker.col() + 1 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ReadError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    /// Without quotes, so it may stand for a number or a boolean.
    Plain(Rc<str>),
    Quoted(Rc<str>),
    List(Rc<[Node]>),
    Map(Rc<[Entry]>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Rc<str>,
    /// Of the key.
    pub place: Place,
    pub value: Node,
}

impl Node {
    /// Reads one document. An empty one is null. No error quotes the text, as nobody knows yet what file this is.
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        if text.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Self::parse_any_size(text)
    }

    /// For a WDT model, whose keys are the names of resources, which have no limit.
    pub fn parse_with_long_keys(text: &str) -> Result<Self, ReadError> {
        if text.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Self::build(text, TreeBuilder { allows_long_keys: true, ..TreeBuilder::default() })
    }

    pub fn parse_any_size(text: &str) -> Result<Self, ReadError> {
        Self::build(text, TreeBuilder::default())
    }

    fn build(text: &str, mut builder: TreeBuilder) -> Result<Self, ReadError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        // Room for the longest key with every character escaped.
        let options = granit_parser::options! { simple_key_max_lookahead: 16 * MAX_KEY_CHARS };
        for event in Parser::new_from_str_with_options(text, options) {
            let (event, span) = event.map_err(|error| syntax_error(text, &error))?;
            builder.take(event, Place::of(&span.start))?;
        }
        Ok(builder.root.unwrap_or(Self { place: Place::START, content: Content::Null }))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    /// A scalar as it was spelled.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Plain(text) | Content::Quoted(text) => Some(text),
            _ => None,
        }
    }

    /// `what` names the node in the error. Null is an empty list.
    pub fn items(&self, what: &str) -> Result<&[Node], ReadError> {
        match &self.content {
            Content::List(items) => Ok(items),
            Content::Null => Ok(&[]),
            _ => Err(self.place.error(format!("{what} must be a list, not {}", self.shape()))),
        }
    }

    /// `what` names the node in the error. Null is an empty map.
    pub fn entries(&self, what: &str) -> Result<&[Entry], ReadError> {
        match &self.content {
            Content::Map(entries) => Ok(entries),
            Content::Null => Ok(&[]),
            _ => Err(self.place.error(format!("{what} must be a map of keys to values, not {}", self.shape()))),
        }
    }

    /// The entry with this key, or else with this key in another letter case.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let Content::Map(entries) = &self.content else { return None };
        let exact = entries.iter().find(|entry| &*entry.key == key);
        exact.or_else(|| entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(key)))
    }

    /// The value under a key, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value).filter(|value| !value.is_null())
    }

    pub fn describe(&self) -> String {
        self.text().map_or_else(|| self.shape().to_owned(), excerpt)
    }

    /// Says it without quoting: where the shape is wrong, the text may be anything.
    fn shape(&self) -> &'static str {
        match &self.content {
            Content::Null => "empty",
            Content::Plain(_) | Content::Quoted(_) => "text",
            Content::List(_) => "a list",
            Content::Map(_) => "a map",
        }
    }

    /// With every scalar as text, so that `1.10` and `007` stay as they are.
    pub fn spelled(&self) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Plain(text) | Content::Quoted(text) => (**text).into(),
            Content::List(items) => items.iter().map(Self::spelled).collect(),
            Content::Map(entries) => entries.iter().map(|entry| (&*entry.key, entry.value.spelled())).collect(),
        }
    }

    /// With the types of YAML's core schema. A number that JSON cannot hold is an error.
    pub fn typed(&self) -> Result<Value, ReadError> {
        match &self.content {
            Content::Plain(text) => typed_scalar(text).ok_or_else(|| {
                self.place.error(format!("the number {} is out of range; quote it to make it text", excerpt(text)))
            }),
            Content::List(items) => items.iter().map(Self::typed).collect(),
            Content::Map(entries) => entries.iter().map(|entry| Ok((&*entry.key, entry.value.typed()?))).collect(),
            Content::Null | Content::Quoted(_) => Ok(self.spelled()),
        }
    }
}

fn syntax_error(text: &str, error: &ScanError) -> ReadError {
    let place = Place::of(error.marker());
    let line = text.lines().nth(place.line - 1).unwrap_or_default();
    // The parser often stumbles only a line or two after the cause.
    let nearby = || text.lines().take(place.line).skip(place.line.saturating_sub(3));
    let hint = match line.chars().nth(place.column - 1) {
        _ if line.starts_with("```") => "; remove the Markdown fence around the text".to_owned(),
        _ if nearby().any(|line| line.contains('\u{a0}')) => {
            "; there is a no-break space here or just above".to_owned()
        }
        _ if nearby().any(|line| line.trim_start().starts_with("//")) => "; a comment starts with #, not //".to_owned(),
        Some(letter @ ('{' | '[' | '@' | '%' | '`' | ':')) => {
            format!("; if the {letter} is part of a text, put that text in quotes")
        }
        _ => String::new(),
    };
    place.error(format!("not valid YAML or JSON: {}{hint}", error.info()))
}

pub fn too_large() -> ReadError {
    Place::START.error(format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))
}

/// A user's text, quoted and short enough for a message.
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

fn typed_scalar(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => (unsigned, 10),
    };
    if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
        let number = i128::from_str_radix(if radix == 10 { text } else { digits }, radix).ok()?;
        return serde_json::Number::from_i128(number).map(Value::Number);
    }
    match (text, unsigned) {
        ("true" | "True" | "TRUE", _) => Some(true.into()),
        ("false" | "False" | "FALSE", _) => Some(false.into()),
        (_, ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN") => None,
        _ => match text.parse() {
            // Rust would also read the words inf and nan.
            Ok(number) if !unsigned.starts_with(char::is_alphabetic) => {
                serde_json::Number::from_f64(number).map(Value::Number)
            }
            _ => Some(text.into()),
        },
    }
}

/// A finished node, with its size and height once aliases are expanded.
#[derive(Clone)]
struct SizedNode {
    node: Node,
    bytes: usize,
    height: usize,
}

struct OpenCollection {
    place: Place,
    anchor: usize,
    /// For a map, keys and values in turn.
    children: Vec<Node>,
    is_map: bool,
    bytes: usize,
    height: usize,
}

#[derive(Default)]
struct TreeBuilder {
    open: Vec<OpenCollection>,
    anchors: BTreeMap<usize, SizedNode>,
    aliased_bytes: usize,
    root: Option<Node>,
    allows_long_keys: bool,
}

impl TreeBuilder {
    fn take(&mut self, event: Event, place: Place) -> Result<(), ReadError> {
        match event {
            Event::Scalar { value: text, style, anchor_id: anchor, tag, .. } => {
                let is_key = self.open.last().is_some_and(|open| open.is_map && open.children.len() % 2 == 0);
                let content = match &*text {
                    _ if !matches!(style, ScalarStyle::Plain { .. })
                        || tag.is_some_and(|tag| tag.suffix() == "str") =>
                    {
                        Content::Quoted((*text).into())
                    }
                    "" | "~" | "null" | "Null" | "NULL" if !is_key => Content::Null,
                    plain => Content::Plain(plain.into()),
                };
                self.add(SizedNode { node: Node { place, content }, bytes: NODE_BYTES + text.len(), height: 0 }, anchor)
            }
            Event::SequenceStart { anchor_id: anchor, .. } | Event::MappingStart { anchor_id: anchor, .. } => {
                self.check_depth(1, place)?;
                let is_map = matches!(event, Event::MappingStart { .. });
                self.open.push(OpenCollection {
                    place,
                    anchor,
                    children: Vec::new(),
                    is_map,
                    bytes: NODE_BYTES,
                    height: 1,
                });
                Ok(())
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(OpenCollection { place, anchor, children, is_map, bytes, height }) = self.open.pop() else {
                    return Ok(());
                };
                let content = if is_map {
                    Content::Map(pair_up(&children, self.allows_long_keys)?)
                } else {
                    Content::List(children.into())
                };
                self.add(SizedNode { node: Node { place, content }, bytes, height }, anchor)
            }
            Event::Alias { anchor_id: anchor, .. } => {
                let built = self.anchors.get(&anchor).cloned();
                let mut built = built.ok_or_else(|| place.error("an alias cannot stand inside its own anchor"))?;
                self.check_depth(built.height, place)?;
                self.aliased_bytes += built.bytes;
                if self.aliased_bytes > MAX_FILE_BYTES {
                    return Err(
                        place.error(format!("aliases expand to more than the limit of {} MiB", MAX_FILE_BYTES >> 20))
                    );
                }
                built.node.place = place;
                self.add(built, 0)
            }
            _ => Ok(()),
        }
    }

    fn check_depth(&self, height: usize, place: Place) -> Result<(), ReadError> {
        if self.open.len() + height > MAX_DEPTH {
            return Err(place.error(format!("lists and maps are nested deeper than the limit of {MAX_DEPTH}")));
        }
        Ok(())
    }

    fn add(&mut self, built: SizedNode, anchor: usize) -> Result<(), ReadError> {
        if anchor != 0 {
            self.anchors.insert(anchor, built.clone());
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.bytes += built.bytes;
                parent.height = parent.height.max(built.height + 1);
                parent.children.push(built.node);
            }
            None if built.node.is_null() => {}
            None if self.root.is_some() => {
                return Err(built.node.place.error("a second YAML document starts here; a file holds one"));
            }
            None => self.root = Some(built.node),
        }
        Ok(())
    }
}

/// A map's own keys beat merged ones, and an earlier merged map beats a later one.
fn pair_up(children: &[Node], allows_long_keys: bool) -> Result<Rc<[Entry]>, ReadError> {
    let mut own = Vec::new();
    let mut merged = Vec::new();
    let mut keys = BTreeSet::new();
    for [key, value] in children.as_chunks().0 {
        match &key.content {
            Content::Plain(name) if &**name == "<<" => {
                let sources = value.items("").unwrap_or(std::slice::from_ref(value));
                for source in sources {
                    merged.extend(source.entries("what << merges")?);
                }
            }
            Content::Plain(name) | Content::Quoted(name) => {
                if !allows_long_keys && name.chars().count() > MAX_KEY_CHARS {
                    return Err(key
                        .place
                        .error(format!("a key is longer than the limit of {MAX_KEY_CHARS} characters")));
                } else if !keys.insert(name) {
                    return Err(key.place.error("this key is given twice"));
                }
                own.push(Entry { key: name.clone(), place: key.place, value: value.clone() });
            }
            _ => return Err(key.place.error(format!("a key must be text, not {}", key.shape()))),
        }
    }
    Ok(merged.into_iter().filter(|entry| keys.insert(&entry.key)).cloned().chain(own).collect())
}
