//! A step as edits to WebLogic's beans, which the XML, WDT and WLST writers each spell in their own way.

use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::Value;

use super::baseline::{Domains, implied_template, template_fields};
use super::plan::{Transition, counterpart, referents};
use crate::domain::catalog::environment as env;
use crate::domain::catalog::weblogic::{BEANS, Bean, Field, Home};
use crate::domain::{Attribute, Attributes, Kind, Model, Resource, Type};
use crate::weblogic::rest;

pub(super) const MODULE: &str = "JMSSystemResource";
pub(super) const SERVER_TEMPLATE: &str = "ServerTemplate";
pub(super) const JNDI_PROPERTY: &str = "JNDIProperty";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct BeanId {
    /// As in WDT's folders and WLST's `create` methods.
    pub folder: &'static str,
    pub name: Rc<str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BeanAction {
    Create,
    /// Create it unless it is there.
    Ensure,
    Update,
    Destroy,
}

pub(super) struct BeanEdit {
    /// From the domain down to the bean.
    pub path: Vec<BeanId>,
    pub action: BeanAction,
    pub settings: Vec<BeanSetting>,
}

pub(super) struct BeanSetting {
    /// The child bean that holds it.
    pub group: Option<&'static str>,
    /// For WLST, and for files.
    pub name: &'static str,
    pub singular: &'static str,
    pub attribute: &'static Attribute,
    /// Lists of names are an array, and JVM arguments a map.
    pub old: Option<Value>,
    pub new: Option<Value>,
}

impl BeanEdit {
    fn new(holder: &[BeanId], folder: &'static str, name: &str, settings: Vec<BeanSetting>) -> Self {
        let path = holder.iter().cloned().chain([BeanId { folder, name: name.into() }]).collect();
        Self { path, action: BeanAction::Create, settings }
    }

    pub fn bean(&self) -> &BeanId {
        self.path.last().expect("a path ends in its bean")
    }

    pub fn is_topology(&self) -> bool {
        let top = self.path[0].folder;
        top == SERVER_TEMPLATE || BEANS.iter().any(|bean| bean.name == top && bean.home == Home::Topology)
    }

    /// The module, if the bean stands in its descriptor.
    pub fn descriptor(&self) -> Option<&Rc<str>> {
        let is_within = self.path.get(1).is_some_and(|inner| inner.folder != "SubDeployment");
        is_within.then(|| &self.path[0].name)
    }
}

const KEY: Attribute = Attribute::text("key", "");
const VALUE: Attribute = Attribute::text("value", "");
const WEIGHT: Attribute = Attribute::new("weight", Type::Data, "").or(1);

impl BeanSetting {
    pub fn new(name: &'static str, attribute: &'static Attribute, value: impl Into<Value>) -> Self {
        Self { group: None, name, singular: name, attribute, old: None, new: Some(value.into()) }
    }

    fn of(field: &'static Field, value: Value) -> Self {
        Self {
            group: field.group.as_deref(),
            singular: field.singular(),
            ..Self::new(&field.name, field.attribute, value)
        }
    }

    pub fn is(&self, attribute: &Attribute) -> bool {
        self.attribute.name == attribute.name
    }

    /// The JVM options to take out, such as `-Dname`, and the arguments to put in. The JVM's others must stay.
    pub fn arguments(&self) -> (Vec<String>, Vec<String>) {
        let [old, new] = [&self.old, &self.new].map(|side| {
            let entries = side.iter().filter_map(Value::as_object).flatten();
            let one = |entry| Attributes::default().with(&env::SYSTEM_PROPERTIES, Value::from_iter([entry]));
            entries.filter_map(|(name, value)| rest::arguments(&one((name, value.clone())))).collect::<Vec<_>>()
        });
        let dropped = old.iter().map(|argument| option(argument));
        let dropped = dropped.filter(|name| !new.iter().any(|argument| option(argument) == *name));
        (dropped.map(str::to_owned).collect(), new)
    }
}

/// `-Dname` of `-Dname=value`, quoted or not.
pub(super) fn option(argument: &str) -> &str {
    argument.trim_start_matches(['"', '\'']).split('=').next().unwrap_or_default()
}

impl Domains {
    /// The resource's own bean comes first.
    pub fn edits(&self, Transition { before, after }: &Transition) -> Vec<BeanEdit> {
        // A whole export may meet the baseline too, so it takes back what has been reset since.
        let writes_all = self.is_whole && before.is_none();
        let baseline = after.as_ref().and_then(|after| counterpart(&self.before, after)).filter(|_| writes_all);
        let [old, new] = [before.as_ref().or(baseline), after.as_ref()]
            .map(|side| side.map(|resource| self.beans(resource)).unwrap_or_default());
        let mut old: IndexMap<_, _> = old.into_iter().map(|edit| (edit.path.clone(), edit)).collect();
        let has_template = new.iter().any(|edit| edit.bean().folder == SERVER_TEMPLATE);
        // A template that was named in the sandbox may be a real one, which others use.
        let cluster = before.iter().chain(after).map(|resource| implied_template(&resource.key.name)).next();
        let is_own = |template: &BeanEdit| cluster.as_deref() == Some(&*template.bean().name);

        let mut edits = Vec::new();
        for mut edit in new {
            if let Some(was) = old.swap_remove(&edit.path) {
                edit.action = BeanAction::Update;
                merge(&mut edit.settings, was.settings);
                edit.settings.retain(|setting| writes_all || setting.old != setting.new);
            } else if edit.bean().folder == SERVER_TEMPLATE && !is_own(&edit) {
                edit.action = BeanAction::Ensure;
            }
            if writes_all {
                edit.action = BeanAction::Ensure;
            }
            if edit.action != BeanAction::Update || !edit.settings.is_empty() {
                edits.push(edit);
            }
        }
        for (index, was) in old.into_values().enumerate().filter(|_| !self.is_whole) {
            let is_template = was.bean().folder == SERVER_TEMPLATE;
            if is_template && (has_template || !is_own(&was)) {
                let cluster = BeanSetting::new("Cluster", &env::CLUSTER, Value::Null);
                let cluster = BeanSetting { old: was.settings[0].new.clone(), new: None, ..cluster };
                edits.push(BeanEdit { action: BeanAction::Update, settings: vec![cluster], ..was });
            } else if is_template || after.is_some() || index == 0 {
                edits.push(BeanEdit { action: BeanAction::Destroy, settings: Vec::new(), ..was });
            }
        }
        edits
    }

    /// The edits that create a resource: its bean, its members or JNDI properties, and a cluster's server template.
    fn beans(&self, resource: &Resource) -> Vec<BeanEdit> {
        let (Resource { key, attributes }, Some(bean)) = (resource, Bean::of(resource)) else { return Vec::new() };
        let mut holder = Vec::from_iter(key.module.clone().map(|name| BeanId { folder: MODULE, name }));
        let mut name = &*key.name;
        if let Home::Parent(attribute) = bean.home {
            let (folder, parent) = (BEANS.iter().find(|parent| parent.holds(bean)), attributes.text(attribute));
            holder.extend(folder.zip(parent).map(|(parent, name)| BeanId { folder: parent.name, name: name.into() }));
            name =
                [&self.before, &self.now].iter().find_map(|model| own_name(model, resource, attribute)).unwrap_or(name);
        }
        let (mut own, mut parts) = (BeanEdit::new(&holder, bean.name, name, Vec::new()), Vec::new());
        // Before its policy, which WebLogic checks against the cluster.
        if key.kind == Kind::MigratableTarget {
            let cluster = [&self.now, &self.before].into_iter().find_map(|model| {
                let server = referents(model, resource, &env::USER_PREFERRED_SERVER).next()?;
                model.get(server)?.attributes.text(&env::CLUSTER)
            });
            own.settings.extend(cluster.map(|name| BeanSetting::new("Cluster", &env::CLUSTER, name)));
        }
        for field in &bean.fields {
            let attribute = field.attribute;
            let Some(value) = attributes.get(attribute) else { continue };
            if matches!(attribute.ty, Type::TextMap | Type::Weights(_)) && field.name != "Arguments" {
                parts.extend(attributes.entries(attribute).map(|(name, value)| {
                    let settings = if attribute.ty == Type::TextMap {
                        vec![BeanSetting::new("Key", &KEY, &**name), BeanSetting::new("Value", &VALUE, value.clone())]
                    } else {
                        vec![BeanSetting::new("Weight", &WEIGHT, value.clone())]
                    };
                    BeanEdit::new(&own.path, field.singular(), name, settings)
                }));
            } else {
                let value = if field.name == "Targets" { attributes.names(attribute).into() } else { value.clone() };
                own.settings.push(BeanSetting::of(field, value));
            }
        }
        if let Some(template) = attributes.text(&env::SERVER_TEMPLATE) {
            let set = template_fields()
                .filter_map(|field| Some(BeanSetting::of(field, attributes.get(field.attribute)?.clone())));
            let settings = [BeanSetting::new("Cluster", &env::CLUSTER, &*key.name)].into_iter().chain(set);
            parts.push(BeanEdit::new(&[], SERVER_TEMPLATE, template, settings.collect()));
        }
        [own].into_iter().chain(parts).collect()
    }
}

/// Gives each setting its old value. Those that are taken back go in front.
fn merge(settings: &mut Vec<BeanSetting>, earlier: Vec<BeanSetting>) {
    for was in earlier.into_iter().rev() {
        match settings.iter_mut().find(|setting| setting.name == was.name) {
            Some(setting) => setting.old = was.new,
            None => settings.insert(0, BeanSetting { old: was.new, new: None, ..was }),
        }
    }
}

/// Import puts the parent's name in front where the children of two parents have one name.
fn own_name<'a>(model: &Model, Resource { key, attributes }: &'a Resource, parent: &Attribute) -> Option<&'a str> {
    let short = key.name.strip_prefix(attributes.text(parent)?)?.strip_prefix('/')?;
    let namesake = model.get(&key.sibling(key.kind, short))?;
    (namesake.attributes.text(parent) != attributes.text(parent)).then_some(short)
}
