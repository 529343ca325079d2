//! The module descriptors, and the part of config.xml that deploys them.

use std::collections::BTreeSet;

use serde_json::Value;

use super::tree::{self, Item, Named, Setting};
use crate::domain::Model;
use crate::domain::catalog::destination::TEMPLATE;
use crate::domain::catalog::weblogic::xml_name;

const DECLARATION: &str = "<?xml version='1.0' encoding='UTF-8'?>\n";

pub(super) fn write(model: &Model) -> Vec<(String, String)> {
    let text = format!("{DECLARATION}<!-- The JMS part of config.xml, to merge into yours. -->\n");
    let mut writer = Writer { text, ..Writer::default() };
    writer.text += "<domain xmlns=\"http://xmlns.oracle.com/weblogic/domain\">\n";
    tree::of(model).iter().for_each(|bean| writer.bean(bean, 1));
    // Not config.xml, so that nobody copies it over a whole one.
    writer.files.insert(0, ("config-fragment.xml".to_owned(), writer.text + "</domain>\n"));
    writer.files
}

#[derive(Default)]
struct Writer {
    text: String,
    is_descriptor: bool,
    files: Vec<(String, String)>,
    paths: BTreeSet<String>,
}

impl Writer {
    fn line(&mut self, depth: usize, line: &str) {
        self.text += &format!("{}{line}\n", "  ".repeat(depth));
    }

    fn leaf(&mut self, depth: usize, tag: &str, text: &str) {
        self.line(depth, &format!("<{tag}>{}</{tag}>", escaped(text)));
    }

    fn bean(&mut self, bean: &Named, depth: usize) {
        let tag = xml_name(bean.folder);
        if self.is_descriptor && bean.folder != "JNDIProperty" {
            self.line(depth, &format!("<{tag} name=\"{}\">", escaped(&bean.name)));
        } else {
            self.line(depth, &format!("<{tag}>"));
        }
        if !self.is_descriptor {
            self.leaf(depth + 1, "name", &bean.name);
        }
        bean.items.iter().for_each(|item| self.item(bean, item, depth + 1));
        self.line(depth, &format!("</{tag}>"));
    }

    fn item(&mut self, bean: &Named, item: &Item, depth: usize) {
        match item {
            Item::Bean(child) => self.bean(child, depth),
            Item::Group(name, items) => {
                self.line(depth, &format!("<{}>", xml_name(name)));
                items.iter().for_each(|item| self.item(bean, item, depth + 1));
                self.line(depth, &format!("</{}>", xml_name(name)));
            }
            // The schema has no such value. It is needed only to undo a template's.
            Item::Setting(Setting { name: "DeliveryMode", value, .. })
                if value == "No-Delivery"
                    && bean.resource.is_none_or(|own| own.attributes.text(&TEMPLATE).is_none()) => {}
            Item::Setting(Setting { singular, value, .. }) => {
                let (tag, parts) =
                    (xml_name(singular), value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
                let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                if *singular == "DestinationKey" {
                    parts.iter().for_each(|key| self.leaf(depth, &tag, &text(key)));
                } else {
                    self.leaf(depth, &tag, &parts.iter().map(text).collect::<Vec<_>>().join(","));
                }
            }
            Item::Descriptor(items) => {
                let path = self.free_path(&bean.name);
                self.leaf(depth, "descriptor-file-name", &path);
                let text =
                    format!("{DECLARATION}<weblogic-jms xmlns=\"http://xmlns.oracle.com/weblogic/weblogic-jms\">\n");
                let mut descriptor = Self { text, is_descriptor: true, ..Self::default() };
                items.iter().for_each(|item| descriptor.item(bean, item, 1));
                self.files.push((path, descriptor.text + "</weblogic-jms>\n"));
            }
        }
    }

    /// In small letters, as WebLogic names it, and with nothing in it that could leave the folder.
    fn free_path(&mut self, module: &str) -> String {
        let safe = |letter: char| {
            if letter.is_ascii_alphanumeric() || letter == '-' { letter.to_ascii_lowercase() } else { '_' }
        };
        let stem: String = module.chars().take(100).map(safe).collect();
        let mut path = format!("jms/{stem}-jms.xml");
        while !self.paths.insert(path.clone()) {
            path = format!("jms/{stem}.{}-jms.xml", self.paths.len());
        }
        path
    }
}

pub(crate) fn is_xml_character(letter: char) -> bool {
    !matches!(letter, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}')
}

/// Line breaks are references too, since a parser would turn them into spaces in an attribute.
fn escaped(text: &str) -> String {
    let letter = |letter: char| match letter {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '"' => "&quot;".to_owned(),
        _ if !is_xml_character(letter) => char::REPLACEMENT_CHARACTER.into(),
        _ if letter.is_control() => format!("&#{};", u32::from(letter)),
        _ => letter.into(),
    };
    text.chars().map(letter).collect()
}
