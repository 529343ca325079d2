//! XML as a tree that keeps every character of its file, so that an edit leaves all else as it was.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

/// How a file is laid out, for what is added to it.
pub(super) struct XmlStyle {
    newline: &'static str,
    indent: String,
    /// Other encodings get character references for what is not ASCII.
    is_unicode: bool,
}

#[derive(Default)]
pub(super) struct Element {
    /// What stands between the tag before and this one: spaces, comments and stray text.
    lead: String,
    start: String,
    /// With its prefix. The document itself is an element without one.
    tag: String,
    /// Its `name` attribute.
    name: Option<String>,
    pub children: Vec<Element>,
    /// What stands before its end tag, as written. That is all the content of an element without children.
    pub tail: String,
    /// Its content, as meant.
    text: String,
    /// Empty for `<tag/>`.
    end: String,
}

impl XmlStyle {
    pub fn of(text: &str, root: &Element, is_unicode: bool) -> Self {
        let indent = root.children.first().and_then(Element::indent).filter(|indent| !indent.is_empty());
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Self { newline, indent: indent.unwrap_or("  ").to_owned(), is_unicode }
    }

    /// Line breaks are references too, since a parser would turn them into spaces in an attribute.
    pub fn escaped(&self, text: &str) -> String {
        let letter = |letter: char| match letter {
            '<' => "&lt;".to_owned(),
            '>' => "&gt;".to_owned(),
            '&' => "&amp;".to_owned(),
            '"' => "&quot;".to_owned(),
            _ if !super::is_xml_character(letter) => "&#65533;".to_owned(),
            _ if letter.is_control() || !(letter.is_ascii() || self.is_unicode) => format!("&#{};", u32::from(letter)),
            _ => letter.into(),
        };
        text.chars().map(letter).collect()
    }
}

impl Element {
    /// The whole document. None if it is not well-formed.
    pub fn parse(text: &str) -> Option<Self> {
        let mut reader = Reader::from_str(text);
        let (mut above, mut open, mut taken) = (Vec::new(), Self::default(), 0);
        loop {
            let from = reader.buffer_position() as usize;
            let event = reader.read_event().ok()?;
            let to = reader.buffer_position() as usize;
            let (before, markup) = (text.get(taken..from)?, text.get(from..to)?);
            let opened = |tag: &BytesStart| {
                let name = tag.try_get_attribute("name").ok().flatten();
                let name =
                    name.and_then(|name| Some(unescape(&name.value.replace(['\n', '\t'], " ")).ok()?.into_owned()));
                let tag = tag.name().into_inner().to_owned();
                Self { lead: before.to_owned(), start: markup.to_owned(), tag, name, ..Self::default() }
            };
            match &event {
                Event::Start(tag) => above.push(std::mem::replace(&mut open, opened(tag))),
                Event::Empty(tag) => open.children.push(opened(tag)),
                Event::End(_) => {
                    let closed = std::mem::replace(&mut open, above.pop()?);
                    open.children.push(Self { tail: before.to_owned(), end: markup.to_owned(), ..closed });
                }
                Event::Text(part) => open.text += part,
                Event::CData(part) => open.text += part,
                Event::GeneralRef(_) => open.text += &unescape(markup).ok()?,
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => {}
                Event::Eof => return above.is_empty().then(|| Self { tail: text[taken..].to_owned(), ..open }),
            }
            if matches!(event, Event::Start(_) | Event::Empty(_) | Event::End(_)) {
                taken = to;
            }
        }
    }

    pub fn write(&self, text: &mut String) {
        text.extend([&*self.lead, &self.start]);
        self.children.iter().for_each(|child| child.write(text));
        text.extend([&*self.tail, &self.end]);
    }

    /// Without its prefix.
    pub fn tag(&self) -> &str {
        self.tag.rsplit(':').next().unwrap_or_default()
    }

    /// The last, which is the one that counts.
    pub fn child(&self, tag: &str) -> Option<&Self> {
        self.children.iter().rfind(|child| child.tag() == tag)
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// Whether this is the bean that import knows by this name.
    pub fn is(&self, tag: &str, name: &str) -> bool {
        let inner = |tag| self.child(tag).map(Self::text).filter(|text| !text.is_empty());
        let own = || inner("physical-destination-name").or(self.name.as_deref()).or(inner("name")).or(inner("key"));
        self.tag() == tag && own().map(str::trim) == Some(name.trim())
    }

    pub fn is_blank(&self) -> bool {
        self.children.is_empty() && self.tail.trim().is_empty()
    }

    /// None unless it starts a line.
    fn indent(&self) -> Option<&str> {
        let (_, line) = self.lead.rsplit_once('\n')?;
        Some(&line[..line.len() - line.trim_start().len()])
    }

    pub fn set_text(&mut self, text: &str, style: &XmlStyle) {
        self.set_content(style.escaped(text));
        self.text = text.to_owned();
    }

    pub fn set_content(&mut self, escaped: String) {
        self.open_up();
        self.children.clear();
        self.tail = escaped;
    }

    /// Makes room for content in `<tag/>`, and takes `xsi:nil` off.
    fn open_up(&mut self) {
        if self.tag.is_empty() {
            return;
        } else if self.end.is_empty() {
            self.start = format!("{}>", self.start.trim_end_matches("/>").trim_end());
            self.end = format!("</{}>", self.tag);
        }
        if let Some(nil) = self.attribute(|key| key.ends_with(":nil")) {
            self.start.replace_range(self.start[..nil.start].trim_end().len()..nil.end, "");
        }
    }

    /// Where an attribute stands in the start tag, from its key to its closing quote.
    fn attribute(&self, is_it: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        let tag = BytesStart::from_content(self.start[1..].trim_end_matches(['/', '>']), self.tag.len());
        let key = tag.attributes().flatten().map(|attribute| attribute.key.into_inner()).find(|key| is_it(key))?;
        let from = key.as_ptr().addr() - self.start.as_ptr().addr();
        let (opening, quote) = self.start[from..].match_indices(['"', '\'']).next()?;
        let value = from + opening + 1;
        Some(from..value + self.start[value..].find(quote)? + 1)
    }

    pub fn rename(&mut self, name: &str, style: &XmlStyle) -> Option<()> {
        if let Some(attribute) = self.attribute(|key| key == "name") {
            self.start.replace_range(attribute, &format!("name=\"{}\"", style.escaped(name)));
            self.name = Some(name.to_owned());
        } else {
            self.children.iter_mut().rfind(|child| child.tag() == "name")?.set_text(name, style);
        }
        Some(())
    }

    /// Adds an empty child, on a line of its own unless its neighbours share one.
    pub fn insert(&mut self, at: usize, tag: &str, name: Option<&str>, style: &XmlStyle) -> &mut Self {
        self.open_up();
        let own_line = format!("{}{}", style.newline, self.indent().unwrap_or_default());
        let line = match self.children.get(at.saturating_sub(1)) {
            Some(neighbour) => neighbour.indent().map(|indent| format!("{}{indent}", style.newline)),
            None => Some(format!("{own_line}{}", style.indent)),
        };
        if self.children.is_empty() && !self.tail.contains('\n') {
            self.tail += &own_line;
        }
        // A comment at the end of a line stays there.
        let following = self.children.get_mut(at).map_or(&mut self.tail, |next| &mut next.lead);
        let line_end = following.find(['\r', '\n']).filter(|&end| following[..end].trim_end().ends_with("-->"));
        let comment: String = following.drain(..line_end.unwrap_or(0)).collect();

        let tag = self.tag.split_once(':').map_or_else(|| tag.to_owned(), |(prefix, _)| format!("{prefix}:{tag}"));
        let attribute = name.map(|name| format!(" name=\"{}\"", style.escaped(name))).unwrap_or_default();
        let (lead, start, end) =
            (comment + &line.unwrap_or_default(), format!("<{tag}{attribute}>"), format!("</{tag}>"));
        self.children.insert(at, Self { lead, start, end, tag, name: name.map(str::to_owned), ..Self::default() });
        &mut self.children[at]
    }

    /// Takes the children out with their lines. The comments around them stay.
    pub fn remove(&mut self, is_doomed: impl Fn(&Self) -> bool) {
        let mut kept = String::new();
        self.children.retain_mut(|child| {
            let is_doomed = is_doomed(child);
            if is_doomed {
                let lead = child.lead.trim_end_matches([' ', '\t']);
                kept += lead.strip_suffix("\r\n").or(lead.strip_suffix('\n')).unwrap_or(lead);
            } else {
                child.lead.insert_str(0, &std::mem::take(&mut kept));
            }
            !is_doomed
        });
        self.tail.insert_str(0, &kept);
    }
}
