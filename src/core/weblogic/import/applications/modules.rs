//! An application's own JMS modules, with the targets that its deployment gives them (APP-1 to APP-4).

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::deployments::Targeted;
use super::targets::Placer;
use super::{Application, JmsModule};
use crate::domain::catalog::application::{OF_MODULE, PACKAGED};
use crate::domain::catalog::module::{JNDI_NAME, LOCAL_JNDI_NAME, SUBDEPLOYMENT, SUBDEPLOYMENT_TARGETS, TARGETS};
use crate::domain::{Attributes, Kind, ResourceKey, with_application_name};
use crate::weblogic::ImportNoteKind;
use crate::weblogic::import::{FileForm, Reader, xml};
use crate::weblogic::note::listed;

/// By the name that resource links use, the name that each module has in the model.
pub(super) type ModuleNames = BTreeMap<String, String>;

pub(super) fn read(application: &mut Application, owner: &str, placer: &Placer, reader: &mut Reader) -> ModuleNames {
    let mut names = ModuleNames::new();
    for JmsModule { name, is_packaged, descriptor } in std::mem::take(&mut application.jms_modules) {
        let key = reader.free_key(Kind::Module, if is_packaged { &name } else { owner }, owner);
        let deployed = application.deployment.as_ref().map(|deployment| &deployment.own);
        let part = if is_packaged { deployed.and_then(|own| own.parts.get(&name)) } else { deployed };
        let location = descriptor.at(&descriptor.root);
        reader.start(&descriptor.location, FileForm::Xml, &format!("The descriptor of {key}, of application {owner}."));
        let mut targets = placer.deployed(application, part, reader);
        if let Some(usual) = placer.usual.as_ref().filter(|_| targets.is_empty()) {
            let text = format!("The files do not say where {key} goes, so it goes to {usual}.");
            reader.note(ImportNoteKind::Assumed, Some(location.clone()), text);
            targets.push(usual.clone());
        }
        let values = Attributes::default().with(&TARGETS, Some(&targets[..]).filter(|it| !it.is_empty()));
        let values = values.with(&OF_MODULE, owner).with(&PACKAGED, (!is_packaged).then_some(false));
        reader.put(&key, values, Some(location));
        for (group, Targeted { targets, .. }) in part.iter().flat_map(|part| &part.parts) {
            let location = application.deployment.as_ref().map(|deployment| deployment.location.clone());
            reader.put(&subdeployment(&key, group), targeted(targets), location);
        }
        reader.descriptor(&key, &xml::tree(descriptor.root.place, descriptor.root.children));
        // A deployment that has no target at all has never been deployed, and says nothing.
        let scope = targets.first().filter(|_| !deployed.is_some_and(Targeted::has_any_target));
        for (group, kinds) in undeclared_groups(&key, owner, reader) {
            let hosts = scope.map(|scope| assumed_hosts(&group, &kinds, scope, placer)).unwrap_or_default();
            if !hosts.is_empty() {
                let text = format!(
                    "The files do not target subdeployment {group} of {key}, so it goes to {}.",
                    listed(&hosts)
                );
                reader.note(ImportNoteKind::Assumed, reader.location_of(&key), text);
            }
            // Otherwise it is left to the stand-ins.
            if !hosts.is_empty() || deployed.is_some_and(Targeted::has_any_target) {
                reader.put(&subdeployment(&key, &group), targeted(&hosts), reader.location_of(&key));
            }
        }
        names.insert(name, key.name.to_string());
    }
    names
}

fn subdeployment(module: &ResourceKey, name: &str) -> ResourceKey {
    ResourceKey::in_module(Kind::Subdeployment, &module.name, name)
}

fn targeted(targets: &[String]) -> Attributes {
    Attributes::default().with(&SUBDEPLOYMENT_TARGETS, Some(targets).filter(|targets| !targets.is_empty()))
}

/// The subdeployments that the module's resources name and no deployment has, each with the kinds in it. On the way,
/// the application's name goes into the JNDI names (APP-6).
fn undeclared_groups(module: &ResourceKey, owner: &str, reader: &mut Reader) -> IndexMap<String, BTreeSet<Kind>> {
    let content = Kind::ALL.iter().flat_map(|&kind| reader.model.of_kind_in(kind, &module.name));
    let keys: Vec<_> = content.map(|resource| resource.key.clone()).collect();
    let mut groups = IndexMap::<_, BTreeSet<_>>::new();
    for key in keys {
        let Some(values) = reader.model.attributes_mut(&key) else { continue };
        for attribute in [&JNDI_NAME, &LOCAL_JNDI_NAME] {
            values.set(attribute, values.text(attribute).map(|name| with_application_name(name, owner)));
        }
        if let Some(group) = values.text(&SUBDEPLOYMENT) {
            groups.entry(group.to_owned()).or_default().insert(key.kind);
        }
    }
    groups.retain(|group, _| reader.model.get(&subdeployment(module, group)).is_none());
    groups
}

/// The JMS server that the group is named after, or else the first for a plain destination and all for the rest.
fn assumed_hosts(group: &str, kinds: &BTreeSet<Kind>, scope: &str, placer: &Placer) -> Vec<String> {
    let service = if kinds.contains(&Kind::SafImportedDestinations) { Kind::SafAgent } else { Kind::JmsServer };
    if placer.services_in(service, scope).any(|name| name == group) {
        return vec![group.to_owned()];
    }
    let most = if kinds.contains(&Kind::Queue) || kinds.contains(&Kind::Topic) { 1 } else { usize::MAX };
    placer.services_in(service, scope).take(most).map(str::to_owned).collect()
}
