//! Export followed by import gives the same domain.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::import;
use crate::domain::catalog::weblogic::{BEANS, Bean, Home};
use crate::domain::catalog::{destination, environment as env, module};
use crate::domain::{Attribute, Attributes, Kind, Model, ResourceKey, Type};
use crate::scenario::Scenario;
use crate::weblogic::{ExportFormat, ImportNoteKind, rest};

/// The catalog's attributes that WebLogic does not have.
const SIMULATOR_ONLY: &[&str] = &[
    // No export has applications (APP-1).
    "deployed",
    "application",
    "packaged",
    "bootMs",
    "defaultStoreWriteMs",
    "oldRelease",
    "writeMs",
    "remote",
    "remoteXAEnabled",
    "latencyMs",
    "capacityBytes",
    "defaultStoreCapacityBytes",
    "lockHoldMs",
    "sharedDisk",
    "defaultStoreSharedDisk",
    "pageInMs",
    "heapBytes",
    "startedByNodeManager",
];

/// A bridge destination has its type in WebLogic too.
fn is_simulator_only(kind: Kind, name: &str) -> bool {
    SIMULATOR_ONLY.contains(&name) || (kind, name) == (Kind::ForeignDestination, "destinationType")
}

pub(super) type Comparable = BTreeMap<(&'static str, String), Vec<(String, Attributes)>>;

/// Files keep the order within each type of bean, and say what a scenario implies.
pub(super) fn comparable(model: &Model) -> Comparable {
    let mut lists = Comparable::new();
    for resource in model.iter() {
        let Some(bean) = Bean::of(resource) else { continue };
        let mut values = resource.attributes.clone();
        if bean.has(&module::DEFAULT_TARGETING) && !values.has(&module::DEFAULT_TARGETING) {
            values.set(&module::DEFAULT_TARGETING, !values.has(&module::SUBDEPLOYMENT));
        }
        // TGT-15
        if values.flag(&module::DEFAULT_TARGETING) {
            values.set(&module::SUBDEPLOYMENT, Value::Null);
        }
        if values.get(&destination::DELIVERY_MODE) == Some(&json!("No-Delivery")) && !values.has(&destination::TEMPLATE)
        {
            values.set(&destination::DELIVERY_MODE, Value::Null);
        }
        // Import tells database leasing from none by the data source.
        let is_database = bean.kind == Kind::Cluster && values.is(&env::MIGRATION_BASIS, "database");
        if is_database && !values.has(&env::LEASING_DATA_SOURCE) {
            values.set(&env::MIGRATION_BASIS, "none");
        }
        values.set(&crate::domain::catalog::saf::REMOTE_TARGET, Value::Null);
        let parent = if let Home::Parent(attribute) = bean.home { values.text(attribute) } else { None };
        let list = lists.entry((bean.name, format!("{:?} {parent:?}", resource.key.module))).or_default();
        list.push((resource.key.name.to_string(), values));
    }
    lists
}

/// Makes a domain from a list of numbers and a few awkward words.
struct Maker<'a> {
    words: &'a [String],
    dice: std::iter::Cycle<std::slice::Iter<'a, usize>>,
    sets_all: bool,
    model: Model,
}

impl Maker<'_> {
    fn roll(&mut self, sides: usize) -> usize {
        self.dice.next().unwrap() % sides
    }

    fn word(&mut self) -> String {
        self.words[self.roll(self.words.len())].clone()
    }

    /// Lists of targets are split at commas, and WDT takes a leading `!` for a deletion.
    fn name(&mut self, prefix: &str) -> String {
        format!("{}{prefix}", self.word().replace(',', ";").replace('!', "¡"))
    }

    fn value(&mut self, attribute: &Attribute) -> Value {
        match attribute.ty {
            Type::Flag | Type::Number { .. } if !self.sets_all && self.roll(12) == 0 => json!("@@PROP:later@@"),
            Type::Flag => json!(self.roll(2) == 0),
            Type::Number { min, max, .. } => json!([min, max, min + 1][self.roll(3)]),
            Type::Decimal { .. } => json!(1.5),
            Type::Delay { .. } => json!("250"),
            // Having no leasing is the simulator's own choice.
            Type::Choice(allowed) => json!(allowed[self.roll(allowed.len())].replace("none", allowed[0])),
            Type::Reference(_) => json!(self.name("?")),
            Type::References(_) => json!([self.name("1"), self.name("2")]),
            Type::Weights(_) => json!({ self.name("1"): 3, self.name("2"): 1 }),
            _ if attribute.name == env::SYSTEM_PROPERTIES.name => {
                json!({ "weblogic.jms.ProducerLoadBalancingPolicy.a b": "Per-JVM" })
            }
            Type::TextMap => json!({ self.name("p"): "jdbc/aq" }),
            _ if attribute.name.ends_with("URL") => json!("t3://far.example:7001"),
            _ => json!(self.word() + "t"),
        }
    }

    fn add(&mut self, bean: &Bean, module: Option<&str>, parent: Option<&str>) {
        for index in 0..if self.sets_all { 1 } else { self.roll(3) } {
            let is_plain = self.sets_all
                || bean.kind == Kind::Store
                || matches!(bean.kind, Kind::DistributedQueue | Kind::DistributedTopic);
            let suffix = if is_plain || parent.is_some() || index > 0 {
                format!("{}{}", bean.name, self.model.iter().count())
            } else {
                String::new()
            };
            let key = ResourceKey { kind: bean.kind, module: module.map(Into::into), name: self.name(&suffix).into() };
            let mut values = Attributes::default();
            for attribute in bean.kind.attributes().filter(|attribute| !is_simulator_only(bean.kind, attribute.name)) {
                // A type of bean need not have what another type of its kind has.
                let is_of_another =
                    !bean.has(attribute) && BEANS.iter().any(|other| other.kind == bean.kind && other.has(attribute));
                if !is_of_another && (self.sets_all || attribute.name == "members" || self.roll(3) == 0) {
                    values.set(attribute, attribute.normalize(&self.value(attribute)).unwrap());
                }
            }
            // Export would raise the ceiling.
            if values.amount(&env::DYNAMIC_CLUSTER_SIZE) > values.amount(&env::MAX_DYNAMIC_CLUSTER_SIZE) {
                values.set(&env::MAX_DYNAMIC_CLUSTER_SIZE, values.amount(&env::DYNAMIC_CLUSTER_SIZE));
            }
            if bean.kind == Kind::Store {
                values.set(&env::STORE_TYPE, bean.is_jdbc_store().then_some("JDBC"));
            } else if bean.kind == Kind::Cluster && values.has(&env::SERVER_TEMPLATE) {
                values.set(&env::SERVER_TEMPLATE, format!("{}'s", key.name));
            } else if let Home::Parent(attribute) = bean.home {
                values.set(attribute, parent);
            } else if bean.kind == Kind::Subdeployment {
                // Otherwise a resource of the same name would rightly take it as its own.
                self.model.put(key.sibling(bean.kind, &format!("{}s", key.name)), values);
                continue;
            }
            self.model.put(key.clone(), values);
            for child in BEANS
                .iter()
                .filter(|child| bean.holds(child) || (bean.kind == Kind::Module && child.home == Home::Descriptor))
            {
                self.add(child, module.or(Some(&key.name)), module.map(|_| &*key.name));
            }
        }
    }
}

pub(super) fn domain(words: &[String], dice: &[usize], sets_all: bool) -> Scenario {
    let mut maker = Maker { words, dice: dice.iter().cycle(), sets_all, model: Model::default() };
    BEANS
        .iter()
        .filter(|bean| matches!(bean.home, Home::Topology | Home::Resources))
        .for_each(|bean| maker.add(bean, None, None));
    Scenario { model: maker.model, ..Scenario::default() }
}

/// One bean of each type, with a value for each attribute of the catalog.
pub(super) fn everything_set() -> Scenario {
    domain(&["a".to_owned()], &[1], true)
}

#[track_caller]
fn survives(scenario: &Scenario) {
    for format in [ExportFormat::Wdt, ExportFormat::Xml] {
        let export = scenario.export(format);
        let again = import(&export.files);
        let (found, expected) = (comparable(&again.scenario.model), comparable(&scenario.model));
        expected.iter().for_each(|(key, list)| assert_eq!(found.get(key), Some(list), "{format:?}"));
        assert_eq!(found.len(), expected.len());
        let is_loss = |note: &&String| ["left out", "no place", "rename"].iter().any(|words| note.contains(words));
        assert_eq!(export.notes.iter().find(is_loss), None);
        assert!(
            again.notes.iter().all(|note| note.kind != ImportNoteKind::Problem
                || note.location.is_none()
                || ["does not fill", "The data source of"].iter().any(|it| note.text.contains(it))),
            "{:?}",
            again.notes
        );
    }
}

#[test]
fn every_modelled_attribute_is_carried_both_ways() {
    let scenario = everything_set();
    for kind in Kind::ALL.iter().filter(|kind| **kind != Kind::Domain && !kind.is_client()) {
        for attribute in kind.attributes().filter(|attribute| !is_simulator_only(*kind, attribute.name)) {
            assert!(
                scenario.model.of_kind(*kind).any(|resource| resource.attributes.has(attribute)),
                "{kind:?} {}",
                attribute.name
            );
        }
    }
    survives(&scenario);
}

#[test]
fn the_rest_form_carries_every_attribute_of_a_bean() {
    let full = everything_set().model;
    for resource in full.iter().filter(|resource| !matches!(resource.key.kind, Kind::Domain | Kind::Machine)) {
        let (json, bean) = (rest::show(&full, resource).unwrap().to_string(), Bean::of(resource).unwrap());
        assert_eq!(rest::paste(&full, resource, &json).unwrap().changes, [], "{json}");
        let mut blank = resource.clone();
        for field in &bean.fields {
            let kept = if bean.is_weighted() && field.attribute.name == "members" {
                json!({ "other": 1 })
            } else {
                Value::Null
            };
            blank.attributes.set(field.attribute, kept);
        }
        for (attribute, value) in rest::paste(&full, &blank, &json).unwrap().changes {
            blank.attributes.set(attribute, value);
        }
        assert_eq!(rest::show(&full, &blank).unwrap().to_string(), json);
    }
}

pub(super) fn awkward_word() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "Off",
        "null",
        "~",
        "007",
        "1e3",
        "- ",
        ": ",
        " #",
        "<<",
        "<",
        "</name>",
        "]]>",
        "<!--",
        "&amp;",
        "&",
        "*a",
        "!x",
        "'",
        "\"",
        "\\",
        "{",
        "[",
        ",",
        "\t",
        "\n",
        "\r\n",
        "\u{85}",
        "\u{2028}",
        "é",
        "🚀",
        "../",
        "${x}",
        "@@PROP:x@@",
        "Queue",
        "Target",
        "name",
    ];
    let word = prop::collection::vec(select(PIECES), 1..4).prop_map(|pieces| pieces.concat().trim().to_owned());
    word.prop_filter("a name is not empty", |word| !word.is_empty())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, max_shrink_iters: 100, ..crate::seeded::fixed_cases(6) })]

    #[test]
    fn any_domain_with_any_names_comes_back(words in prop::collection::vec(awkward_word(), 12), dice in prop::collection::vec(0..720_usize, 997)) {
        let scenario = domain(&words, &dice, false);
        survives(&scenario);
        // Every statement of the script keeps to one line of ASCII, whatever is in the names.
        let script = &scenario.export(ExportFormat::Wlst).files[0].1;
        let starts = ["    bean", "    mergeArguments(", "#", "    #", "    global bean", "def part", "parts", "exec r", "\"\"\""];
        for line in script.lines().take_while(|line| *line != "import jarray").filter(|line| !line.is_empty()) {
            prop_assert!(line.is_ascii() && starts.iter().any(|start| line.starts_with(start)), "{}", line);
        }
    }
}
