//! Reads YAML, and so JSON too. Aliases and merge keys are worked in.

use std::rc::Rc;

use granit_parser::{Event, Marker, Parser, ScalarStyle, ScanError};
use indexmap::{IndexMap, IndexSet};

use super::{
    MAX_DEPTH, MAX_FILE_BYTES, MAX_KEY_CHARS, MapEntry, Node, NodeContent, ReadError, TextOrigin, TextPlace, too_large,
};

/// What a node weighs beside its text, so that aliases of empty nodes are bounded too.
const NODE_BYTES: usize = 8;

impl Node {
    /// Reads one document. An empty one is null. No error quotes the text, as nobody knows yet what file this is.
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        if text.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Self::parse_any_size(text)
    }

    /// For a WDT model, whose keys are the names of resources, which have no limit.
    pub fn parse_with_long_keys(text: &str, origin: TextOrigin) -> Result<Self, ReadError> {
        if text.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Self::build(text, origin, TreeBuilder { allows_long_keys: true, ..TreeBuilder::default() })
    }

    pub fn parse_any_size(text: &str) -> Result<Self, ReadError> {
        Self::build(text, TextOrigin::WHOLE_FILE, TreeBuilder::default())
    }

    fn build(text: &str, origin: TextOrigin, mut builder: TreeBuilder) -> Result<Self, ReadError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        // Room for the longest key with every character escaped.
        let options = granit_parser::options! { simple_key_max_lookahead: 16 * MAX_KEY_CHARS };
        for event in Parser::new_from_str_with_options(text, options) {
            let (event, span) = event.map_err(|error| syntax_error(text, origin, &error))?;
            builder.take(event, origin.place(place_of(&span.start)))?;
        }
        Ok(builder.root.unwrap_or(Self { place: TextPlace::START, content: NodeContent::Null }))
    }
}

fn place_of(marker: &Marker) -> TextPlace {
    TextPlace { line: marker.line().max(1), column: marker.col() + 1 }
}

fn syntax_error(text: &str, origin: TextOrigin, error: &ScanError) -> ReadError {
    let place = place_of(error.marker());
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
    origin.place(place).error(format!("not valid YAML or JSON: {}{hint}", error.info()))
}

/// A finished node, with its size and height once aliases are expanded.
#[derive(Clone)]
struct SizedNode {
    node: Node,
    bytes: usize,
    height: usize,
}

struct OpenCollection {
    place: TextPlace,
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
    anchors: IndexMap<usize, SizedNode>,
    aliased_bytes: usize,
    root: Option<Node>,
    allows_long_keys: bool,
}

impl TreeBuilder {
    fn take(&mut self, event: Event, place: TextPlace) -> Result<(), ReadError> {
        match event {
            Event::Scalar { value: text, style, anchor_id: anchor, tag, .. } => {
                let is_key = self.open.last().is_some_and(|open| open.is_map && open.children.len() % 2 == 0);
                let content = match &*text {
                    _ if !matches!(style, ScalarStyle::Plain { .. })
                        || tag.is_some_and(|tag| tag.suffix() == "str") =>
                    {
                        NodeContent::Quoted((*text).into())
                    }
                    "" | "~" | "null" | "Null" | "NULL" if !is_key => NodeContent::Null,
                    plain => NodeContent::Plain(plain.into()),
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
                    NodeContent::Map(pair_up(&children, self.allows_long_keys)?)
                } else {
                    NodeContent::List(children.into())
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

    fn check_depth(&self, height: usize, place: TextPlace) -> Result<(), ReadError> {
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
fn pair_up(children: &[Node], allows_long_keys: bool) -> Result<Rc<[MapEntry]>, ReadError> {
    let mut own = Vec::new();
    let mut merged = Vec::new();
    let mut keys = IndexSet::new();
    for [key, value] in children.as_chunks().0 {
        match &key.content {
            NodeContent::Plain(name) if &**name == "<<" => {
                let sources = value.items("").unwrap_or(std::slice::from_ref(value));
                for source in sources {
                    merged.extend(source.entries("what << merges")?);
                }
            }
            NodeContent::Plain(name) | NodeContent::Quoted(name) => {
                if !allows_long_keys && name.chars().count() > MAX_KEY_CHARS {
                    return Err(key
                        .place
                        .error(format!("a key is longer than the limit of {MAX_KEY_CHARS} characters")));
                } else if !keys.insert(name) {
                    return Err(key.place.error("this key is given twice"));
                }
                own.push(MapEntry { key: name.clone(), place: key.place, value: value.clone() });
            }
            _ => return Err(key.place.error(format!("a key must be text, not {}", key.shape()))),
        }
    }
    Ok(merged.into_iter().filter(|entry| keys.insert(&entry.key)).cloned().chain(own).collect())
}
