//! From a scenario to WebLogic's files. An incomplete or wrong domain is written as it is.

pub(super) mod changes;
mod tree;
mod wdt;
mod wlst;
pub(super) mod xml;

use std::collections::BTreeSet;
use std::io::Write;

use serde_json::Value;

use super::note::listed;
use crate::domain::catalog::weblogic::{Bean, Home};
use crate::domain::catalog::{environment as env, module};
use crate::domain::{Attribute, Kind, Model, Resource};
use crate::scenario::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    /// A model for WebLogic Deploy Tooling
    Wdt,
    /// The module descriptors, and the part of config.xml that deploys them
    Xml,
    /// A script for online WLST
    Wlst,
    /// What has changed since import, as a list for people
    Changes,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Export {
    /// Each with its relative path.
    pub files: Vec<(String, String)>,
    /// What is not in them, and what to mind when applying them.
    pub notes: Vec<String>,
}

impl Scenario {
    /// Without a baseline, the changes are the whole domain.
    pub fn export(&self, format: Format) -> Export {
        let (model, unknown) = (self.own_domain(), Model::default());
        let declared = self.imported.as_ref().map_or(&unknown, |origin| &origin.declared);
        let one = |name: &str, text| vec![(name.to_owned(), text)];
        let files = match format {
            Format::Wdt => one("model.yaml", wdt::write(&model)),
            Format::Xml => xml::write(&model),
            Format::Wlst => one("configure-jms.py", wlst::write(&model, declared)),
            Format::Changes => one("changes.txt", changes::write(declared, &model)),
        };
        let mut notes = if format == Format::Changes { Vec::new() } else { left_out(&model, declared, format) };
        notes.extend(self.imported.iter().flat_map(|origin| changes::cautions(&origin.declared, &model)));
        let stand_ins =
            self.model.iter().filter(|resource| self.is_stand_in(&resource.key) && model.get(&resource.key).is_none());
        let stand_ins: Vec<_> = stand_ins.map(|resource| &resource.key.name).collect();
        notes.extend((!stand_ins.is_empty()).then(|| format!("Stand-ins are left out: {}.", listed(&stand_ins))));
        Export { files, notes }
    }
}

impl Export {
    pub fn zipped(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut write = || {
            let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
            for (path, text) in &self.files {
                let (mut entry, config) = archive.new_file(path.as_str()).start()?;
                let mut writer = config.wrap(&mut entry);
                writer.write_all(text.as_bytes())?;
                let (_, descriptor) = writer.finish()?;
                entry.finish(descriptor)?;
            }
            archive.finish().map(drop)
        };
        write().expect("memory takes any archive");
        bytes
    }
}

fn left_out(model: &Model, declared: &Model, format: Format) -> Vec<String> {
    let (mut attributes, mut orphans, mut awkward) = (BTreeSet::new(), Vec::new(), Vec::new());
    for resource in model.iter() {
        let (key, bean) = (&resource.key, Bean::of(resource));
        let set = key.kind.attributes().filter(|attribute| resource.attributes.has(attribute));
        attributes.extend(
            set.filter(|attribute| !is_carried(resource, attribute) && attribute.name != env::STORE_TYPE.name)
                .map(|attribute| attribute.name),
        );
        if let Some(Home::Parent(attribute @ Attribute { ty: crate::domain::Type::Reference(kinds), .. })) =
            bean.map(|bean| bean.home)
            && resource.attributes.text(attribute).and_then(|name| model.referent(key, kinds, name)).is_none()
        {
            orphans.push(&key.name);
        }
        let is_awkward = match format {
            Format::Xml => {
                key.name.contains(|letter| !xml::is_xml_character(letter))
                    || (!key.kind.in_module() && key.name.contains(','))
            }
            _ => format == Format::Wdt && key.name.starts_with('!'),
        };
        awkward.extend(is_awkward.then_some(&key.name));
    }
    let attributes: Vec<_> = attributes.into_iter().collect();
    let is_imported = declared.iter().nth(1).is_some();
    let is_removed = declared.iter().any(|resource| model.get(&resource.key).is_none());
    let is_unset = |before: &Resource| {
        model.get(&before.key).is_some_and(|now| {
            before
                .key
                .kind
                .attributes()
                .any(|attribute| written(before, attribute).is_some() && written(now, attribute).is_none())
        })
    };
    let notes = [
        (is_imported && format == Format::Xml).then(|| {
            "Credentials and what import listed as not modelled are not in these files. Merge them into yours; do not replace yours. Descriptors are named after their modules, so keep your own descriptor-file-name.".to_owned()
        }),
        (is_removed && format != Format::Xml).then(|| "It deletes nothing. The list of changes names what was removed.".to_owned()),
        (format == Format::Wdt && declared.iter().any(is_unset)).then(|| "An update from a model resets nothing. The list of changes names the settings that are back at their defaults.".to_owned()),
        (!attributes.is_empty()).then(|| format!("WebLogic has no place for these settings: {}.", listed(&attributes))),
        (!orphans.is_empty()).then(|| format!("These belong to no group or foreign server, and are left out: {}.", listed(&orphans))),
        (!awkward.is_empty()).then(|| format!("This format cannot hold these names as they are; rename them: {}.", listed(&awkward))),
    ];
    notes.into_iter().flatten().collect()
}

/// Whether WebLogic's files have a place for this attribute of this resource.
fn is_carried(resource: &Resource, attribute: &Attribute) -> bool {
    let Some(bean) = Bean::of(resource) else { return false };
    match bean.home {
        _ if attribute.name == env::MIGRATION_BASIS.name => !resource.attributes.is(&env::MIGRATION_BASIS, "none"),
        Home::Parent(parent) if parent.name == attribute.name => true,
        // A cluster's are its server template's.
        _ => bean.has(attribute) || (bean.kind == Kind::Cluster && attribute.name == env::SYSTEM_PROPERTIES.name),
    }
}

/// The value to write, if any. Default targeting is said where a scenario implies it, as WebLogic implies the opposite.
fn written(resource: &Resource, attribute: &Attribute) -> Option<Value> {
    let values = &resource.attributes;
    let is_empty = |value: &&Value| {
        *value == ""
            || value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(serde_json::Map::is_empty)
    };
    let value = match values.get(attribute).filter(|value| !is_empty(value)) {
        None if attribute.name == module::DEFAULT_TARGETING.name => {
            Some(values.text(&module::SUBDEPLOYMENT).is_none().into())
        }
        None if attribute.name == env::SERVER_TEMPLATE.name => {
            let is_dynamic = values.get(&env::DYNAMIC_CLUSTER_SIZE).is_some_and(|size| size != 0);
            (is_dynamic || values.entries(&env::SYSTEM_PROPERTIES).next().is_some())
                .then(|| format!("{}-template", resource.key.name).into())
        }
        value => value.cloned(),
    };
    value.filter(|_| is_carried(resource, attribute))
}
