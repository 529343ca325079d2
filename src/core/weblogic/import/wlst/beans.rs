//! The methods of a bean: `createQueue`, `lookupQueue`, `getJNDIName`, `addTarget` and their like.

use std::rc::Rc;

use super::calls::Arguments;
use super::interpreter::{Interpreter, Outcome, Stop, short};
use super::paths::part_of;
use super::python::syntax::Place;
use super::schema::{APPLICATION, BeanType, Role, has_items, is_list};
use super::secrets::concealed;
use super::tree::{BeanId, Presence, ROOT, Setting};
use super::value::{Origin, Value};
use crate::domain::catalog::weblogic::{BEANS, Field, same_word};
use crate::domain::{Kind, Type};
use crate::weblogic::ImportNoteKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BeanVerb {
    Create,
    Lookup,
    Destroy,
    Get,
    Set,
    Add,
    Remove,
    Unset,
    IsSet,
}

/// A list of the beans in a folder, of which the real domain may have more.
#[derive(Clone)]
pub struct PartialListing {
    parent: BeanId,
    types: Vec<BeanType>,
    place: Place,
}

/// The verb, and the type or attribute that follows it.
fn parts(method: &str) -> Option<(BeanVerb, &str)> {
    use BeanVerb::{Add, Create, Destroy, Get, IsSet, Lookup, Remove, Set, Unset};
    let whole = [("unSet", Unset), ("isSet", IsSet)].into_iter().find(|(name, _)| *name == method);
    let verbs = [
        ("create", Create),
        ("lookup", Lookup),
        ("destroy", Destroy),
        ("get", Get),
        ("is", Get),
        ("set", Set),
        ("add", Add),
        ("remove", Remove),
    ];
    whole.map(|(_, verb)| (verb, "")).or_else(|| {
        let split = |(start, verb)| Some((verb, method.strip_prefix::<&str>(start)?));
        verbs.into_iter().filter_map(split).find(|(_, noun)| noun.starts_with(char::is_uppercase))
    })
}

/// One name for the spellings of online and offline WLST.
fn setting_name<'a>(field: Option<&'static Field>, name: &'a str) -> &'a str {
    field.map_or(if name == "Targets" { "Target" } else { name }, |field| &field.name)
}

impl Interpreter<'_> {
    pub fn bean_attribute(&mut self, bean: BeanId, name: &Rc<str>) -> Outcome {
        if let Some(&Value::Class(class)) = self.heap.named(self.library, "_Bean")
            && let Some(&Value::Function(function)) = self.member(class, name)
        {
            return Ok(Value::Bound(Value::Bean(bean).into(), function));
        }
        // Jython lets a getter stand as an attribute.
        if parts(name).is_some() { Ok(Value::BeanMethod(bean, name.clone())) } else { self.get(bean, name) }
    }

    pub fn bean_method(&mut self, bean: BeanId, method: &str, arguments: &Arguments) -> Outcome {
        let ((verb, noun), [first]) = (parts(method).expect("only such a method is made"), arguments.first());
        let result = match verb {
            BeanVerb::Create => self.type_in(bean, noun).and_then(|ty| self.create(bean, &ty, &first)),
            BeanVerb::Lookup => {
                let types = self.tree[bean].role.children(noun);
                if types.is_empty() {
                    self.type_in(bean, noun)?;
                }
                return Ok(self.look_up(bean, &types, &first)?.map_or(Value::None, Value::Bean));
            }
            BeanVerb::Get => return self.get(bean, noun),
            BeanVerb::IsSet => {
                let name = self.known_text(&first)?;
                return Ok(Value::Bool(self.setting(bean, &name)?.is_some_and(|setting| !setting.items.is_empty())));
            }
            BeanVerb::Destroy => self.destroy(&first).map(|()| Value::None),
            BeanVerb::Set => self.set(bean, noun, &first).map(|()| Value::None),
            BeanVerb::Unset => {
                self.known_text(&first).and_then(|name| self.set(bean, &name, &Value::None)).map(|()| Value::None)
            }
            BeanVerb::Add | BeanVerb::Remove => self.change_list(bean, noun, &[first], verb).map(|()| Value::None),
        };
        self.listing(result)
    }

    /// For a change: if it needs something unknown, it is listed.
    pub fn listing(&mut self, result: Outcome) -> Outcome {
        if let Err(Stop::Needs(unknown)) = &result {
            self.not_followed(unknown);
        }
        result
    }

    pub fn type_in(&mut self, parent: BeanId, word: &str) -> Outcome<BeanType> {
        let parent = &self.tree[parent];
        let reason = format!("{} holds no {}", short(&parent.folder), short(word));
        parent.role.child(word).ok_or_else(|| self.error("AttributeError", &reason))
    }

    fn count_change(&mut self, bean: BeanId, is_field: bool) {
        let is_jms = |bean| self.tree[bean].role.bean().is_some() && !self.tree[bean].role.is_topology();
        self.changes += usize::from(is_field || self.tree.lineage(bean).any(is_jms));
    }

    pub fn create(&mut self, parent: BeanId, ty: &BeanType, name: &Value) -> Outcome {
        // Offline scripts create what every bean has online.
        if ty.role.is_single() || matches!(ty.role, Role::Other) {
            let known = name.spelled().and_then(|name| self.tree.entry(parent, ty, name));
            if ty.role.is_single() || known.is_some_and(|known| self.tree[known].is_alive()) {
                return Ok(known.or_else(|| self.tree.child(parent, ty, &"".into())).map_or(Value::None, Value::Bean));
            }
        }
        let spelled = name.spelled().ok_or_else(|| self.mismatch(name, "a name"))?.trim();
        self.scan(spelled.len())?;
        if spelled.is_empty() {
            return Err(self.error("IllegalArgumentException", "a name is empty"));
        }
        let Some(bean) = self.tree.create(parent, ty, part_of(name, spelled), self.place) else {
            let reason = format!("{} {} exists already", short(&ty.folder), short(spelled));
            return Err(self.error("BeanAlreadyExistsException", &reason));
        };
        self.count_change(bean, ty.role.bean().is_some() || &*ty.folder == APPLICATION);
        self.has_created = true;
        Ok(Value::Bean(bean))
    }

    pub fn destroy(&mut self, bean: &Value) -> Outcome<()> {
        match *bean {
            Value::Bean(bean) if bean != ROOT => {
                self.count_change(bean, self.tree[bean].role.bean().is_some());
                self.has_undone_creation |= self.tree[bean].state.presence == Presence::Created;
                self.tree.destroy(bean, self.place);
                Ok(())
            }
            _ => Err(self.mismatch(bean, "a bean")),
        }
    }

    /// Needs the real domain if no file declares the bean.
    fn setting(&mut self, bean: BeanId, name: &str) -> Outcome<Option<Setting>> {
        let (owner, field) = self.tree.field(bean, name);
        let setting = self.tree[owner].setting(setting_name(field, name)).cloned();
        let presence = self.tree[self.tree.owner(owner)].state.presence;
        if setting.is_none() && (field.is_none() || matches!(presence, Presence::Presumed | Presence::Used)) {
            let is_jms =
                field.is_some() || self.tree[owner].role.bean().is_some() && !self.tree[owner].role.is_topology();
            let cause = format!("the value of {} in the real domain", short(name));
            return Err(Stop::Needs(self.fresh(&[cause.into()], if is_jms { Origin::Data } else { Origin::Library })));
        }
        let cost = |item: &Value| 1 + item.spelled().map_or(0, |text| text.len() / 64);
        self.spend(setting.iter().flat_map(|setting| &setting.items).map(cost).sum()).map(|()| setting)
    }

    pub fn get(&mut self, bean: BeanId, name: &str) -> Outcome {
        self.spend(4)?;
        let (own, (owner, field)) = (&self.tree[bean], self.tree.field(bean, name));
        let types = if field.is_none_or(has_items) { own.role.children(name) } else { Vec::new() };
        match types.first() {
            _ if same_word(name, "Name") => return Ok(own.name.clone()),
            _ if same_word(name, "Type") => return Ok(Value::Text(own.folder.clone())),
            _ if same_word(name, "Parent") => return Ok(Value::Bean(own.parent)),
            _ if same_word(name, "Servers") && own.role.bean().is_some_and(|own| own.kind == Kind::Cluster) => {
                return self.servers_of(bean);
            }
            Some(ty) if ty.role.is_single() => return self.create(bean, ty, &"".into()),
            Some(ty) if !matches!(ty.role, Role::Other) && name.ends_with('s') => {
                return self.list_children(bean, types, false);
            }
            Some(_) | None => {}
        }
        let setting = self.setting(bean, name)?.filter(|setting| setting.is_list || !setting.items.is_empty());
        let is_list = field.is_some_and(is_list) || setting.as_ref().is_some_and(|setting| setting.is_list);
        let default =
            || field.and_then(|field| field.attribute.default_value()).iter().flat_map(super::seed::items).collect();
        let items: Vec<Value> = setting.map_or_else(default, |setting| setting.items);
        let items: Vec<_> = items.into_iter().map(|item| self.referent(owner, field, item)).collect();
        Ok(if is_list { self.list(items) } else { items.into_iter().next().unwrap_or(Value::None) })
    }

    /// The bean that a name in a setting means. Subdeployments and keys are plain names in WebLogic too.
    fn referent(&self, owner: BeanId, field: Option<&Field>, item: Value) -> Value {
        let (Some(Type::Reference(kinds) | Type::References(kinds)), Value::Text(name)) =
            (field.map(|field| field.attribute.ty), &item)
        else {
            return item;
        };
        let beans = BEANS.iter().filter(|bean| {
            kinds.contains(&bean.kind) && !matches!(bean.kind, Kind::Subdeployment | Kind::DestinationKey)
        });
        let mut found = beans.flat_map(|bean| {
            let ty = BeanType { folder: bean.name.into(), role: Role::Resource(bean) };
            self.tree.lineage(owner).chain([ROOT]).filter_map(move |parent| self.tree.entry(parent, &ty, name))
        });
        found.find(|&bean| self.tree[bean].is_alive()).map_or(item.clone(), Value::Bean)
    }

    /// The beans of a folder, or their names.
    pub fn list_children(&mut self, parent: BeanId, types: Vec<BeanType>, as_names: bool) -> Outcome {
        self.spend(self.tree.child_count(parent))?;
        let open = types.first().filter(|ty| self.tree.is_open(parent, ty) && !ty.role.is_single());
        if open.is_some_and(|ty| matches!(ty.role, Role::Other)) {
            return Err(Stop::Needs(self.fresh(&["beans that are not about JMS".into()], Origin::Library)));
        }
        let is_listed = |&child: &BeanId| {
            let is_present = self.tree[child].state.presence == Presence::Presumed && self.present.contains(&child);
            (self.tree[child].is_alive() || is_present) && types.iter().any(|ty| self.tree.is_of(child, ty))
        };
        let item = |child| if as_names { self.tree[child].name.clone() } else { Value::Bean(child) };
        let items = self.tree.children(parent).into_iter().filter(is_listed).map(item).collect();
        let list = self.heap.new_list(items);
        if open.is_some() && !self.session.is_new_domain {
            self.partial_listings.insert(list, PartialListing { parent, types, place: self.place });
        }
        Ok(Value::List(list))
    }

    /// To call when a script goes through a list or counts it.
    pub fn note_if_partial(&mut self, list: usize) {
        if let Some(PartialListing { types, place, .. }) = self.partial_listings.get(&list) {
            let folder = &types[0].folder;
            let text = format!("This finds only each {folder} that the files declare. Add config.xml for the others.");
            self.note_at(ImportNoteKind::Problem, *place, text);
        }
    }

    /// Looking for a name in a partial listing is asking whether that bean exists.
    pub fn is_in_partial(&mut self, list: usize, name: &Value) -> Outcome<Option<bool>> {
        let Some(PartialListing { parent, types, .. }) = self.partial_listings.get(&list).cloned() else {
            return Ok(None);
        };
        self.scan(self.heap.items(list).len() * 8)?;
        if self.heap.items(list).iter().any(|item| item.is(name)) || name.spelled().is_none() {
            return Ok(name.spelled().map(|_| true));
        }
        let found =
            self.look_up(parent, &types, name)?.filter(|&bean| self.tree[bean].state.presence != Presence::Created);
        Ok(Some(found.is_some_and(|bean| self.exists(bean))))
    }

    fn servers_of(&mut self, cluster: BeanId) -> Outcome {
        if matches!(self.tree[cluster].state.presence, Presence::Presumed | Presence::Used) {
            return Ok(self.unknown("the servers of a cluster that no file declares", Origin::Data));
        }
        self.spend(self.tree.child_count(ROOT))?;
        let is_it = |item: &Value| item.is(&Value::Bean(cluster)) || item.is(&self.tree[cluster].name);
        let is_member = |&server: &BeanId| {
            let server = &self.tree[server];
            server.is_alive()
                && &*server.folder == "Server"
                && server.setting("Cluster").is_some_and(|own| own.items.iter().any(is_it))
        };
        let servers = self.tree.children(ROOT).into_iter().filter(is_member).map(Value::Bean).collect();
        Ok(self.list(servers))
    }

    /// What a setting can hold of a value. Offline scripts write a list as text with commas.
    pub fn plain_items(&mut self, value: &Value, splits: bool) -> Outcome<Vec<Value>> {
        let items = match (value, value.spelled()) {
            (Value::None, _) => Vec::new(),
            (Value::List(_) | Value::Tuple(_), _) => self.items(value)?,
            (_, Some(text)) if splits => {
                self.spend(text.len() / 4)?;
                text.split(',')
                    .map(str::trim)
                    .filter(|name| !name.is_empty())
                    .map(|name| part_of(value, name))
                    .collect()
            }
            _ => vec![value.clone()],
        };
        let plain = |item: Value| match item {
            Value::None => Err(self.error("IllegalArgumentException", "a bean that is named here does not exist")),
            Value::Bean(_) | Value::Bool(_) | Value::Int(_) | Value::Float(_) => Ok(item),
            _ => self.shown(&item, false),
        };
        items.into_iter().map(plain).collect()
    }

    pub fn set(&mut self, bean: BeanId, name: &str, value: &Value) -> Outcome<()> {
        self.spend(4)?;
        if same_word(name, "Name") {
            return self.rename(bean, value);
        }
        let (owner, field) = self.tree.field(bean, name);
        if let Some(group) = field.and_then(|field| field.group.as_ref()).filter(|_| owner == bean) {
            let text = format!("WebLogic has {} on the child bean {group}, so this would fail there.", short(name));
            self.note(ImportNoteKind::Problem, text);
        }
        let items = self.plain_items(&concealed(name, value.clone()), field.is_some_and(is_list))?;
        let is_list = field.is_some_and(is_list) || matches!(value, Value::List(_) | Value::Tuple(_));
        self.count_change(owner, field.is_some());
        let name = setting_name(field, name).into();
        self.tree.set(owner, Setting { name, items, is_list, place: Some(self.place) });
        Ok(())
    }

    fn rename(&mut self, bean: BeanId, name: &Value) -> Outcome<()> {
        let spelled = name.spelled().ok_or_else(|| self.mismatch(name, "a name"))?.trim();
        let own = &self.tree[bean];
        if own.key.is_some() && own.name() != spelled {
            return Err(Stop::Needs(self.fresh(&["a new name for what another file declares".into()], Origin::Data)));
        } else if own.name() != spelled && !spelled.is_empty() && !own.role.is_single() {
            self.count_change(bean, own.role.bean().is_some());
            self.tree.rename(bean, part_of(name, spelled), self.place);
        }
        Ok(())
    }

    /// Adds to a list, or removes from it.
    pub fn change_list(&mut self, bean: BeanId, name: &str, given: &[Value], verb: BeanVerb) -> Outcome<()> {
        let given = self.list(given.to_vec());
        let given = self.plain_items(&given, false)?;
        let (owner, field) = self.tree.field(bean, name);
        let old = self.tree[owner].setting(setting_name(field, name));
        let mut items = old.map(|setting| setting.items.clone()).unwrap_or_default();
        self.spend((items.len() + given.len()).saturating_mul(given.len()) / 4)?;
        let name_of =
            |item: &Value| if let Value::Bean(bean) = item { self.tree[*bean].name.clone() } else { item.clone() };
        items.retain(|item| !given.iter().any(|other| name_of(item).is(&name_of(other))) || verb == BeanVerb::Add);
        for item in given.into_iter().filter(|_| verb == BeanVerb::Add) {
            if !items.iter().any(|other| name_of(other).is(&name_of(&item))) {
                items.push(item);
            }
        }
        let items = self.list(items);
        self.set(bean, name, &items)
    }
}
