//! Spring's XML contexts and Spring Boot's properties, as producers and consumers. No class is loaded, and no
//! expression is evaluated: what only Java code says is listed with its line.

mod beans;
mod boot;
mod client;
mod context;
mod properties;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::reader::Reader;
use crate::document::text::{Decoders, Encoding};
use crate::document::xml::{self, XmlNode, first_tag};
use crate::document::{ReadError, TextPlace};
use crate::weblogic::input::{InputFile, has_extension};
use crate::weblogic::{FileLocation, ImportNoteKind, InputError};
use client::Clients;
use properties::PropertyFile;

/// A context with none of these has no JMS client.
const JMS_MARKS: &[&str] = &["springframework.jms", "schema/jms", "integration/jms", "jms:listener", "component.jms"];
/// One with any of these may have what another's clients refer to.
const HELPER_MARKS: &[&str] = &["jndi", "Jndi", "laceholder", "ConnectionFactory", "activemq"];

struct ContextFile {
    location: FileLocation,
    root: XmlNode,
    is_about_jms: bool,
}

#[derive(Default)]
pub(super) struct SpringFiles {
    contexts: Vec<ContextFile>,
    properties: Vec<PropertyFile>,
    /// A build leaves copies of a project's files.
    seen: BTreeSet<String>,
    unread: Vec<InputError>,
}

impl SpringFiles {
    /// Whether none of the files says anything of JMS.
    pub fn is_empty(&self) -> bool {
        !self.contexts.iter().any(|it| it.is_about_jms) && !self.properties.iter().any(PropertyFile::is_about_jms)
    }

    /// True if the file is Spring's alone. Other readers may want the same properties.
    pub fn take(&mut self, file: &InputFile, decoders: &'static dyn Decoders) -> Result<bool, ReadError> {
        let is_properties = has_extension(&file.path, &["properties"]);
        let is_test = ["/src/test/", "/test-classes/"].iter().any(|folder| format!("/{}", file.path).contains(folder));
        if !file.is_named && (is_test || !(is_properties || has_extension(&file.path, &["xml", "yml", "yaml"]))) {
            return Ok(false);
        }
        let text = match Encoding::of_xml(&file.bytes, decoders).read(&file.bytes) {
            Ok(text) => text,
            // Java's own encoding for them.
            Err(_) if is_properties && !file.bytes.contains(&0) => file.bytes.iter().copied().map(char::from).collect(),
            Err(_) => return Ok(false),
        };
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let taken = match !is_properties && text.trim_start().starts_with('<') {
            true => self.take_context(file, text),
            false => self.take_properties(file, text, is_properties),
        };
        match taken {
            Err(error) if !file.is_named => {
                self.unread.push(InputError::of(&file.path, error));
                Ok(true)
            }
            taken => taken,
        }
    }

    fn take_context(&mut self, file: &InputFile, text: String) -> Result<bool, ReadError> {
        let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
        if first_tag(&text).is_none_or(|tag| tag != "beans") || !(has(JMS_MARKS) || has(HELPER_MARKS)) {
            return Ok(false);
        }
        let is_about_jms = has(JMS_MARKS);
        match xml::parse_with_attributes(&text).map(|mut roots| roots.pop()) {
            Ok(Some(root)) if self.seen.insert(text) => {
                self.contexts.push(ContextFile { location: FileLocation::file(&file.path), root, is_about_jms })
            }
            Ok(_) => {}
            Err(_) if !is_about_jms => return Ok(false),
            // The parser's own words would quote it.
            Err(ReadError { line, column, message }) if message.starts_with("not well-formed") => {
                return Err(TextPlace { line, column }.error("this Spring context is not well-formed XML here"));
            }
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    fn take_properties(&mut self, file: &InputFile, text: String, is_properties: bool) -> Result<bool, ReadError> {
        let Some(read) = PropertyFile::read(file, &text, is_properties)? else { return Ok(false) };
        let is_about_jms = read.is_about_jms();
        if !is_about_jms || self.seen.insert(text) {
            self.properties.push(read);
        }
        Ok(is_about_jms)
    }

    pub fn first_file(&self) -> Option<&str> {
        let contexts = self.contexts.iter().filter(|it| it.is_about_jms).map(|it| &it.location);
        contexts
            .chain(self.properties.iter().filter(|it| it.is_about_jms()).map(|it| &it.location))
            .next()
            .map(|it| &*it.file)
    }

    /// Why a file of Spring's was not read, for when nothing else was.
    pub fn failure(&self) -> Option<InputError> {
        let without_jms =
            |it: &ContextFile| InputError::new(&it.location.file, "this Spring context has nothing about JMS");
        self.unread.first().cloned().or_else(|| self.contexts.first().map(without_jms))
    }

    /// After the domain, whose JNDI names they use.
    pub fn read_into(&self, reader: &mut Reader) -> Result<(), InputError> {
        for InputError { location, cause } in &self.unread {
            reader.note(ImportNoteKind::Problem, Some(location.clone()), format!("This file is not read: {cause}."));
        }
        if self.is_empty() {
            return Ok(());
        }
        let mut clients = Clients::new(reader);
        context::read(&self.contexts, &self.properties, &mut clients)?;
        boot::read(&self.properties, &mut clients)?;
        clients.finish();
        Ok(())
    }
}
