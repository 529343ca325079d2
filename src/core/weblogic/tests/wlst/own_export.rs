//! Our own WLST export reads back to the same domain.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::super::changes_only::{edit, with_demo};
use super::super::round_trip::{Comparable, awkward_word, comparable, domain, everything_set};
use super::super::{CONFIG, DESCRIPTOR, import, real_files, shop};
use super::other_files::folder;
use crate::domain::catalog::module::LOCAL_JNDI_NAME;
use crate::domain::catalog::weblogic::{Bean, Home};
use crate::domain::{Kind, Model, Type};
use crate::scenario::{EXAMPLES, Scenario, Verb};
use crate::weblogic::{ExportFormat, ExportOptions};

/// A script creates an error destination before what names it, so the order within a module may differ.
fn sorted(model: &Model) -> Comparable {
    let mut lists = comparable(model);
    let in_modules = lists.iter_mut().filter(|((_, holders), _)| holders.starts_with("Some"));
    in_modules.for_each(|(_, list)| list.sort_by(|one, other| one.0.cmp(&other.0)));
    lists
}

/// As the WDT export does, which the other tests hold against the domain.
#[track_caller]
fn reads_back(scenario: &Scenario, name: &str) {
    let [model, script] = [ExportFormat::Wdt, ExportFormat::Wlst]
        .map(|format| import(&scenario.export_with(format, ExportOptions { whole: true, since: None }).unwrap().files));
    let (found, expected) = (sorted(&script.scenario.model), sorted(&model.scenario.model));
    expected
        .iter()
        .for_each(|(key, list)| assert_eq!(found.get(key), Some(list), "{name}: {:?}", script.placed_warnings()));
    assert_eq!(found.len(), expected.len(), "{name}");
}

/// WLST refers to beans, so unlike a file it cannot name what is not there. Nor can it set a weighted destination's
/// local JNDI name.
fn within_wlst(mut scenario: Scenario) -> Scenario {
    let model: Model = scenario.model.clone();
    for (resource, bean) in model.iter().filter_map(|resource| Some((resource, Bean::of(resource)?))) {
        if bean.is_weighted() {
            scenario.model.attributes_mut(&resource.key).unwrap().set(&LOCAL_JNDI_NAME, Value::Null);
        }
        for attribute in bean.fields.iter().map(|field| field.attribute).filter(|it| resource.attributes.has(it)) {
            let (Type::Reference(kinds) | Type::References(kinds)) = attribute.ty else { continue };
            let fits = |other: &&crate::domain::Resource| {
                let is_near = other.key.module.is_none() || other.key.module == resource.key.module;
                kinds.contains(&other.key.kind)
                    && is_near
                    && other.key != resource.key
                    && !Bean::of(other).unwrap().is_weighted()
            };
            let name = model.iter().find(fits).map(|other| attribute.normalize(&json!(&*other.key.name)).unwrap());
            if !matches!(bean.home, Home::Parent(parent) if parent.name == attribute.name) {
                scenario.model.attributes_mut(&resource.key).unwrap().set(attribute, name.unwrap_or(Value::Null));
            }
        }
    }
    scenario
}

#[test]
fn every_example_and_every_attribute_reads_back() {
    EXAMPLES.iter().for_each(|example| reads_back(&example.scenario(), example.key));
    reads_back(&within_wlst(everything_set()), "everything");
    reads_back(&shop().scenario, "shop");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, max_shrink_iters: 0, ..crate::seeded::fixed_cases(16) })]

    #[test]
    fn any_domain_with_any_names_reads_back(words in prop::collection::vec(awkward_word(), 12), dice in prop::collection::vec(0..720_usize, 997)) {
        reads_back(&within_wlst(domain(&words, &dice, false)), "generated");
    }
}

#[test]
#[ignore = "needs the outside data"]
fn each_published_configuration_reads_back() {
    for case in real_files::cases() {
        reads_back(&real_files::read(&case).scenario, case.to_str().unwrap());
    }
}

#[test]
fn the_changes_apply_to_their_baseline_and_the_undo_script_takes_them_back() {
    let mut scenario = with_demo(shop());
    let factory = shop().names_of(Kind::ConnectionFactory)[0].to_owned();
    edit(&mut scenario, Verb::Set, "template", "careful", json!({ "redeliveryLimit": 5, "redeliveryDelay": null }));
    edit(&mut scenario, Verb::Rename, "connectionFactory", &factory, json!("renamed"));
    edit(&mut scenario, Verb::Add, "server", "added", json!({}));
    let scripts = scenario.export(ExportFormat::Wlst).files;
    let mut files = vec![("config.xml", CONFIG), ("shop-4711-jms.xml", DESCRIPTOR)];
    files.extend(scripts.iter().map(|(name, text)| (&**name, &**text)));
    let whole = scenario.export_with(ExportFormat::Xml, ExportOptions { whole: true, since: None }).unwrap();
    let changed = sorted(&import(&whole.files).scenario.model);
    assert_ne!(changed, sorted(&shop().scenario.model));
    assert_eq!(sorted(&import(&files[..3]).scenario.model), changed);
    assert_eq!(sorted(&import(&files).scenario.model), sorted(&shop().scenario.model));
    // Nobody who drops the export's folder means both.
    assert_eq!(sorted(&folder(&files).scenario.model), changed);
}
