//! What WebLogic Deploy Tooling adds to YAML: deletions and variables.

use std::collections::{BTreeMap, BTreeSet};

use crate::document::{MAX_FILE_BYTES, Node, NodeContent, ReadError, TextOrigin};
use crate::domain::catalog::weblogic::{BEANS, Home, same_word};
use crate::weblogic::credentials::is_encrypted;

pub(super) const SECTIONS: &[&str] = &["topology", "resources", "domainInfo", "appDeployments", "kubernetes"];

pub(super) fn parse(text: &str) -> Result<Node, ReadError> {
    parse_within(text, TextOrigin::WHOLE_FILE)
}

/// YAML would take the unquoted deletions `!Name:` and `Target: !name` for tags.
pub(super) fn parse_within(text: &str, origin: TextOrigin) -> Result<Node, ReadError> {
    let introduces_value = |start: &str| start.ends_with(':') || start.trim_start_matches([' ', '-']).is_empty();
    let quote = |line: &str| {
        let (code, at) = (line.split(" #").next()?.trim_end(), line.find('!')?);
        let (before, marked) = (code.get(..at)?, code.get(at..)?);
        let name = match before.trim_end() {
            "" => marked.trim_end_matches("{}").trim_end().strip_suffix(':')?.trim_end(),
            key if introduces_value(key) && key.len() < before.len() && !key.contains(['\'', '"', '#']) => marked,
            _ => return None,
        };
        let quoted = format!("{before}'{}'{}", name.replace('\'', "''"), &line[at + name.len()..]);
        (!name.starts_with("!!")).then_some(quoted)
    };
    let lines = text.split('\n').map(|line| quote(line).unwrap_or_else(|| line.to_owned()));
    Node::parse_with_long_keys(&lines.collect::<Vec<_>>().join("\n"), origin)
}

/// A model, or folders cut out of one.
pub(super) fn is_model(root: &Node) -> bool {
    let NodeContent::Map(entries) = &root.content else { return false };
    let is_folder =
        |key: &str| BEANS.iter().any(|bean| bean.name == key && matches!(bean.home, Home::Topology | Home::Resources));
    entries.iter().any(|entry| {
        let has_entries = matches!(entry.value.content, NodeContent::Map(_) | NodeContent::Null);
        let is_section = SECTIONS.iter().any(|section| section.eq_ignore_ascii_case(&entry.key));
        // Many other files have resources too, but no folder of WDT's in them.
        let inner = entry.value.entries("").unwrap_or_default();
        let is_wdt_folder =
            |key: &str| key.starts_with(char::is_uppercase) || BEANS.iter().any(|bean| same_word(key, bean.name));
        let is_foreign = entry.key.eq_ignore_ascii_case("resources")
            && !inner.is_empty()
            && !inner.iter().any(|folder| is_wdt_folder(&folder.key));
        has_entries && (is_folder(&entry.key) || (is_section && !is_foreign))
    })
}

/// Whether the text has a `${x}` other than the macros that WebLogic itself fills in.
pub(super) fn has_dollar_variable(text: &str) -> bool {
    const MACROS: &[&str] = &["id", "serverName", "clusterName", "domainName", "machineName"];
    text.split("${").skip(1).filter_map(|part| part.split_once('}')).any(|(name, _)| !MACROS.contains(&name))
}

#[derive(Default)]
pub(super) struct WdtVariables {
    values: BTreeMap<String, String>,
    filled_bytes: usize,
}

impl WdtVariables {
    /// Reads a Java properties file, and says how many variables it has.
    pub fn read(&mut self, text: &str) -> usize {
        let mut count = 0;
        for (_, name, value) in java_properties(text) {
            count += 1;
            if !names_a_password(&name) && !is_encrypted(&value) {
                self.values.insert(name, value);
            }
        }
        count
    }

    pub fn is_over_limit(&self) -> bool {
        self.filled_bytes > MAX_FILE_BYTES
    }

    /// Puts values in place of `@@PROP:name@@` and, `with_dollars`, of `${name}`. Unknown names stay as they are written.
    pub fn fill(&mut self, text: &str, with_dollars: bool) -> String {
        let mut text = text.to_owned();
        for (opening, closing) in with_dollars.then_some(("${", "}")).into_iter().chain([("@@PROP:", "@@")]) {
            let mut parts = text.split(opening);
            let mut filled = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                let known = part.split_once(closing).filter(|(name, _)| self.values.contains_key(*name));
                match known.filter(|_| !self.is_over_limit()) {
                    Some((name, rest)) => filled.extend([&*self.value(name), rest]),
                    None => filled.extend([opening, part]),
                }
            }
            text = filled;
        }
        text
    }

    /// With the `${other}` in it resolved, to any depth. One that is unknown or leads in a circle stays.
    fn value(&mut self, name: &str) -> String {
        let (mut value, mut open, mut names) =
            (String::new(), vec![(name, &*self.values[name])], BTreeSet::from([name]));
        self.filled_bytes += open[0].1.len();
        while let Some((name, rest)) = open.pop().filter(|_| self.filled_bytes <= MAX_FILE_BYTES) {
            let reference = rest.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
            let Some((before, (inner, after))) = reference else {
                value += rest;
                names.remove(name);
                continue;
            };
            value += before;
            open.push((name, after));
            match self.values.get(inner).filter(|_| names.insert(inner)) {
                Some(text) => {
                    self.filled_bytes += text.len();
                    open.push((inner, text));
                }
                None => value.extend(["${", inner, "}"]),
            }
        }
        value
    }
}

/// The entries of a Java properties file: the line that each starts on, its name and its value.
pub(super) fn java_properties(text: &str) -> impl Iterator<Item = (usize, String, String)> {
    let mut lines = (1..).zip(text.lines().map(str::trim_start));
    std::iter::from_fn(move || {
        let (number, first) = lines.find(|(_, line)| !line.is_empty() && !line.starts_with(['#', '!']))?;
        let mut line = first.to_owned();
        while ends_in_escape(&line) {
            line.pop();
            line += lines.next().map_or("", |(_, next)| next);
        }
        let ends_name = |&(at, _): &(usize, &str)| !ends_in_escape(&line[..at]);
        let end = line.match_indices(['=', ':', ' ', '\t']).find(ends_name).map_or(line.len(), |(at, _)| at);
        let (name, value) = (unescaped(&line[..end]), line[end..].trim_start());
        Some((number, name, unescaped(value.strip_prefix(['=', ':']).unwrap_or(value).trim())))
    })
}

/// Narrower than for properties: `user.queue.name` and `sort.key` are fair names for variables.
pub(super) fn names_a_password(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut words = name.split(['.', '_', '-']);
    ["password", "passwd", "passphrase", "credential"].iter().any(|word| name.contains(word))
        || words.next_back().is_some_and(|last| matches!(last, "pass" | "pwd" | "pw" | "secret" | "token"))
}

fn ends_in_escape(text: &str) -> bool {
    text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

fn unescaped(text: &str) -> String {
    let (mut units, mut letters) = (Vec::new(), text.chars());
    while let Some(letter) = letters.next() {
        let letter = match (letter == '\\').then(|| letters.next()).flatten() {
            None => letter,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('f') => '\x0c',
            Some('t') => '\t',
            Some('u') => {
                let digits: String = letters.by_ref().take(4).collect();
                match u16::from_str_radix(&digits, 16) {
                    Ok(unit) => units.push(unit),
                    // Such as the Windows path C:\users.
                    Err(_) => units.extend(format!("\\u{digits}").encode_utf16()),
                }
                continue;
            }
            Some(escaped) => escaped,
        };
        units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}
