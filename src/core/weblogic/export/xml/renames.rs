//! To WebLogic a rename is a removal and an addition. In a file only the name need change, which keeps the
//! credentials and the settings that are not modelled.

use indexmap::IndexSet;

use super::XmlFiles;
use crate::domain::catalog::module::JNDI_NAME;
use crate::domain::catalog::weblogic::{Bean, Home};
use crate::domain::{Kind, Model, Resource};
use crate::weblogic::export::baseline::Domains;
use crate::weblogic::export::plan::Transition;

/// Each removal is compared with each addition.
const MOST_PAIRS: usize = 1_000_000;

/// Renames in the files and in the baseline. What refers to the old names then differs, and is edited as usual.
pub(super) fn apply(files: &mut XmlFiles, domains: &mut Domains) {
    // A module or a parent must have its new name before what is in it can be compared.
    let mut is_progressing = true;
    while is_progressing {
        is_progressing = false;
        for (removal, addition) in pairs(domains) {
            let (old, new) = (removal.key(), addition.key());
            let (edit, added) = (domains.edits(&removal).swap_remove(0), domains.edits(&addition).swap_remove(0));
            let document = match edit.descriptor() {
                Some(module) => files.descriptors.get_mut(module),
                None => files.config.as_mut(),
            };
            if document.and_then(|document| document.rename(&edit, &added.bean().name)).is_none() {
                continue;
            }
            if let Some((at, ..)) = files.descriptors.get_full(&old.name).filter(|_| old.kind == Kind::Module) {
                files.descriptors.replace_index(at, new.name.clone()).ok();
            }
            for child in domains.before.clone().iter().filter(|child| child.key.module == old.module) {
                if let Some(bean @ Bean { home: Home::Parent(parent), .. }) = Bean::of(child)
                    && Bean::of(removal.resource()).is_some_and(|holder| holder.holds(bean))
                    && child.attributes.text(parent) == Some(&old.name)
                {
                    domains.before.put(child.key.clone(), child.attributes.clone().with(parent, &*new.name));
                }
            }
            domains.before.change_name(old, &new.name);
            is_progressing = true;
        }
    }
}

/// A stored scenario does not say what was renamed, so this goes by likeness.
fn pairs(domains: &Domains) -> Vec<(Transition, Transition)> {
    let contents = domains.contents();
    let removals: Vec<_> = contents.iter().filter(|step| step.after.is_none()).collect();
    let mut additions: Vec<_> = contents.iter().filter(|step| step.before.is_none()).collect();
    additions.retain(|addition| domains.before.get(addition.key()).is_none());
    additions.truncate(MOST_PAIRS / removals.len().max(1));
    let pair = |removal: &Transition| {
        let at = additions.iter().position(|addition| is_same(domains, removal.resource(), addition.resource()))?;
        Some((removal.clone(), additions.remove(at).clone()))
    };
    removals.into_iter().filter_map(pair).collect()
}

fn is_same(Domains { before, now, .. }: &Domains, old: &Resource, new: &Resource) -> bool {
    let place = |resource: &Resource| {
        let bean = Bean::of(resource)?;
        let parent = if let Home::Parent(parent) = bean.home { resource.attributes.get(parent).cloned() } else { None };
        Some((bean.name, resource.key.module.clone(), parent))
    };
    let content = |model: &Model, module: &Resource| -> IndexSet<_> {
        let held = model.iter().filter(|held| module.key.holds(&held.key));
        held.map(|held| (held.key.kind, held.key.name.clone())).collect()
    };
    if old.key.kind != new.key.kind || place(old) != place(new) {
        false
    } else if old.key.kind == Kind::Module {
        !content(before, old).is_disjoint(&content(now, new))
    } else {
        let jndi_name = old.attributes.get(&JNDI_NAME);
        old.attributes == new.attributes || (jndi_name.is_some() && jndi_name == new.attributes.get(&JNDI_NAME))
    }
}
