//! Properties from `.properties` and `application.yml`, with their profiles, and the `${…}` that they fill.

use std::collections::{BTreeMap, BTreeSet};

use crate::document::{Node, NodeContent, ReadError, TextPlace};
use crate::weblogic::FileLocation;
use crate::weblogic::credentials::is_encrypted;
use crate::weblogic::import::wdt::{java_properties, names_a_password};
use crate::weblogic::input::{InputFile, base_name, has_extension};

/// Longer names and values are passed over. No JMS setting has one.
const MAX_NAME_BYTES: usize = 300;
pub(super) const MAX_VALUE_BYTES: usize = 4096;
/// In one value, with those within them.
const MAX_PLACEHOLDERS: usize = 64;

pub(super) const JMS_PREFIX: &str = "springjms";

#[derive(Clone)]
pub(super) struct Property {
    pub name: String,
    pub value: String,
    pub location: FileLocation,
}

/// A file, or its part between two `---`.
struct Section {
    /// The profiles that it is for, if it is not for all.
    profiles: Option<String>,
    properties: Vec<Property>,
}

pub(super) struct PropertyFile {
    pub location: FileLocation,
    sections: Vec<Section>,
}

/// What Spring Boot compares names by, so that `jndi-name`, `jndiName` and `JNDI_NAME` are one.
pub(super) fn relaxed(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_credential(name: &str) -> bool {
    let last = name.rsplit(['.', '_', '-']).next().unwrap_or(name).to_ascii_lowercase();
    names_a_password(name) || matches!(&*last, "user" | "principal" | "login") || relaxed(name).ends_with("username")
}

impl Property {
    /// None for what is never kept.
    pub fn new(name: &str, value: &str, location: FileLocation) -> Option<Self> {
        let is_kept = name.len() <= MAX_NAME_BYTES
            && value.len() <= MAX_VALUE_BYTES
            && !is_credential(name)
            && !is_encrypted(value);
        is_kept.then(|| Self { name: name.to_owned(), value: value.to_owned(), location })
    }

    fn is_about_jms(&self) -> bool {
        relaxed(&self.name).starts_with(JMS_PREFIX)
    }
}

impl PropertyFile {
    /// None for a file that is neither a properties file nor Spring Boot's YAML.
    pub fn read(file: &InputFile, text: &str, is_properties: bool) -> Result<Option<Self>, ReadError> {
        let is_springs = |line: &&str| {
            line.get(..7).is_some_and(|start| ["spring:", "spring.", "spring_"].contains(&&*start.to_ascii_lowercase()))
        };
        let first = text.lines().find(is_springs);
        if !is_properties && first.is_none() {
            return Ok(None);
        }
        // What is pasted has no name to tell by.
        let is_yaml = !is_properties
            && (has_extension(&file.path, &["yml", "yaml"])
                || first.is_some_and(|line| line.split(':').next().is_some_and(|name| !name.contains('='))));
        let (location, separator) = (FileLocation::file(&file.path), if is_yaml { "---" } else { "#---" });
        // Whoever names a profile's file means that profile.
        let stem = file.name().rsplit_once('.').map_or("", |(stem, _)| stem);
        let own_profile = stem.strip_prefix("application-").filter(|_| !file.is_named);
        let (lines, mut sections, mut lines_before) = (Vec::from_iter(text.lines()), Vec::new(), 0);
        for part in lines.split(|line| {
            line.strip_prefix(separator).is_some_and(|rest| rest.trim().is_empty() || rest.starts_with(" #"))
        }) {
            let at = |place: TextPlace| location.at(TextPlace { line: place.line + lines_before, ..place });
            let mut properties = Vec::new();
            if is_yaml {
                let quoted: Vec<_> = part.iter().map(|line| with_maven_token_quoted(line)).collect();
                match Node::parse(&quoted.join("\n")) {
                    Ok(root) => flatten(&root, "", &at, &mut properties),
                    Err(_) if !text.contains("jms") => return Ok(None),
                    Err(error) => return Err(ReadError { line: error.line + lines_before, ..error }),
                }
            } else {
                let text = part.join("\n");
                properties.extend(
                    java_properties(&text).filter_map(|(line, name, value)| {
                        Property::new(&name, &value, at(TextPlace { line, column: 1 }))
                    }),
                );
            }
            let is_condition =
                |it: &&Property| matches!(&*relaxed(&it.name), "springprofiles" | "springconfigactivateonprofile");
            let profiles = properties.iter().find(is_condition).map(|it| &*it.value).or(own_profile).map(str::to_owned);
            sections.push(Section { profiles, properties });
            lines_before += part.len() + 1;
        }
        Ok(Some(Self { location, sections }))
    }

    pub fn is_about_jms(&self) -> bool {
        self.sections.iter().flat_map(|it| &it.properties).any(Property::is_about_jms)
    }

    pub fn name(&self) -> &str {
        base_name(&self.location.file)
    }

    pub fn folder(&self) -> &str {
        &self.location.file[..self.location.file.len() - self.name().len()]
    }

    /// In Spring Boot a profile's file overrules the general one, and properties overrule YAML.
    pub fn rank(&self) -> (bool, bool) {
        (self.name().starts_with("application-"), has_extension(self.name(), &["properties"]))
    }
}

/// Maven fills in `@project.version@` before anything reads the file as YAML, which it is not.
fn with_maven_token_quoted(line: &str) -> String {
    match line.split_once(": @") {
        Some((name, token)) if !token.contains('\'') => format!("{name}: '@{}'", token.trim_end()),
        _ => line.to_owned(),
    }
}

fn flatten(node: &Node, name: &str, at: &dyn Fn(TextPlace) -> FileLocation, properties: &mut Vec<Property>) {
    match &node.content {
        _ if name.len() > MAX_NAME_BYTES => {}
        NodeContent::Map(entries) => {
            let dot = if name.is_empty() { "" } else { "." };
            entries.iter().for_each(|entry| flatten(&entry.value, &format!("{name}{dot}{}", entry.key), at, properties))
        }
        NodeContent::List(items) => {
            let joined = items.iter().filter_map(Node::text).collect::<Vec<_>>().join(",");
            properties.extend(Property::new(name, &joined, at(node.place)));
        }
        NodeContent::Plain(text) | NodeContent::Quoted(text) => {
            properties.extend(Property::new(name, text, at(node.place)))
        }
        NodeContent::Null => {}
    }
}

/// The properties in force, by their relaxed names.
#[derive(Default)]
pub(super) struct Environment {
    values: BTreeMap<String, Property>,
    /// Those to which files give different values.
    disputed: BTreeSet<String>,
    profiles: BTreeSet<String>,
    /// JMS settings that are for other profiles: the first of each section.
    pub inactive: Vec<FileLocation>,
}

impl Environment {
    /// A later file overrules an earlier one.
    pub fn of(files: &[&PropertyFile]) -> Self {
        let (sections, mut environment) = (|| files.iter().flat_map(|file| &file.sections), Self::default());
        sections()
            .filter(|it| it.profiles.is_none())
            .flat_map(|it| &it.properties)
            .for_each(|it| environment.set(it.clone()));
        let listed = |name: &str| {
            let text = environment.get(name).map(|it| environment.fill(&it.value).text).unwrap_or_default();
            Vec::from_iter(text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned))
        };
        let (mut open, mut profiles) =
            ([listed("spring.profiles.active"), listed("spring.profiles.include")].concat(), BTreeSet::new());
        if open.is_empty() {
            open.push("default".to_owned());
        }
        while let Some(profile) = open.pop() {
            if profiles.insert(profile.clone()) {
                open.extend(listed(&format!("spring.profiles.group.{profile}")));
            }
        }
        environment.profiles = profiles;
        for Section { profiles, properties } in sections() {
            match profiles {
                Some(profiles) if environment.is_active(profiles) => {
                    environment.values.extend(properties.iter().map(|it| (relaxed(&it.name), it.clone())))
                }
                Some(_) => environment
                    .inactive
                    .extend(properties.iter().find(|it| it.is_about_jms()).map(|it| it.location.clone())),
                None => {}
            }
        }
        environment
    }

    fn set(&mut self, property: Property) {
        let name = relaxed(&property.name);
        if self
            .values
            .get(&name)
            .is_some_and(|old| old.value != property.value && old.location.file != property.location.file)
        {
            self.disputed.insert(name.clone());
        }
        self.values.insert(name, property);
    }

    /// For one that any file overrules.
    pub fn set_default(&mut self, property: Property) {
        self.values.entry(relaxed(&property.name)).or_insert(property);
    }

    /// For a list such as `dev, !cloud`.
    pub fn is_active(&self, profiles: &str) -> bool {
        let holds = |name: &str| {
            name.strip_prefix('!').map_or(self.profiles.contains(name), |name| !self.profiles.contains(name))
        };
        profiles.split([',', ' ', ';', '|']).filter(|name| !name.is_empty()).any(holds)
    }

    pub fn get(&self, name: &str) -> Option<&Property> {
        self.values.get(&relaxed(name))
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &Property)> {
        self.values.iter().map(|(name, property)| (&**name, property))
    }

    /// Fills `${name}` and `${name:default}`. One that is unknown, or leads in a circle, stays as `${name}`.
    pub fn fill(&self, text: &str) -> Filled<'_> {
        let (mut filled, mut left) = (Filled { text: String::new(), disputed: None }, MAX_PLACEHOLDERS);
        self.fill_into(text.trim(), &mut filled, &mut left);
        filled
    }

    fn fill_into<'a>(&'a self, mut text: &str, filled: &mut Filled<'a>, left: &mut usize) {
        while let Some((before, inner, after)) = placeholder(text) {
            filled.text += before;
            let (name, default) = inner.split_once(':').map_or((inner, None), |(name, default)| (name, Some(default)));
            let known = self.get(name);
            match known.map(|it| &*it.value).or(default.filter(|_| !is_credential(name))) {
                Some(value) if *left > 0 && filled.text.len() <= MAX_VALUE_BYTES => {
                    *left -= 1;
                    filled.disputed = filled.disputed.or(known.filter(|_| self.disputed.contains(&relaxed(name))));
                    self.fill_into(value, filled, left);
                }
                _ => filled.text.extend(["${", name, "}"]),
            }
            text = after;
        }
        filled.text += text;
    }
}

pub(super) struct Filled<'a> {
    pub text: String,
    /// A property that it took, and to which another file gives another value.
    pub disputed: Option<&'a Property>,
}

/// What stands before the first placeholder, within it, and after it.
fn placeholder(text: &str) -> Option<(&str, &str, &str)> {
    let ((before, rest), mut depth) = (text.split_once("${")?, 1);
    let (end, _) = rest.match_indices(['{', '}']).find(|&(_, brace)| {
        depth += if brace == "{" { 1 } else { -1 };
        depth == 0
    })?;
    Some((before, &rest[..end], &rest[end + 1..]))
}
