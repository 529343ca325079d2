//! The edit tree that scripts work on: the beans that the other files declare, with changes that can be taken back.
//!
//! Without a config.xml the real domain has more. A bean that a script asks for is then presumed, and enters the model
//! only if the script changes it.

use std::collections::BTreeMap;
use std::ops::Index;
use std::rc::Rc;

use indexmap::IndexMap;

use super::python::syntax::Place;
use super::schema::{BeanType, DATA_SOURCE, Role, stem};
use super::value::Value;
use crate::domain::ResourceKey;
use crate::domain::catalog::weblogic::{BEANS, Bean, Field};
use crate::sort::OrderBy;

/// Of beans within beans.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BeanId(usize);

pub const ROOT: BeanId = BeanId(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// By the other files.
    Declared,
    Created,
    Presumed,
    /// Presumed, and changed.
    Used,
    Destroyed,
}

#[derive(Clone, Copy)]
pub struct BeanState {
    pub presence: Presence,
    /// Among its siblings.
    pub order: usize,
    /// Where a script brought it to this state.
    pub place: Option<Place>,
}

#[derive(Clone)]
pub struct Setting {
    pub name: Rc<str>,
    /// Texts, numbers, beans and unknown values. Empty if it is unset.
    pub items: Vec<Value>,
    pub is_list: bool,
    /// None if another file set it.
    pub place: Option<Place>,
}

/// The stem of a type, in small letters, and a name.
type ChildKey = (Rc<str>, Rc<str>);

pub struct TreeBean {
    pub folder: Rc<str>,
    pub role: Role,
    /// Text, or unknown.
    pub name: Value,
    pub parent: BeanId,
    pub state: BeanState,
    /// If it is declared.
    pub key: Option<ResourceKey>,
    /// Presumed in a folder of several types.
    pub is_vague: bool,
    /// By their names in small letters.
    pub settings: IndexMap<Rc<str>, Setting>,
    children: BTreeMap<ChildKey, BeanId>,
}

impl TreeBean {
    pub fn name(&self) -> &str {
        self.name.spelled().map_or("", |name| name)
    }

    pub fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.get(&*name.to_ascii_lowercase())
    }

    pub fn is_alive(&self) -> bool {
        !matches!(self.state.presence, Presence::Presumed | Presence::Destroyed)
    }
}

enum Undo {
    State(BeanId, BeanState),
    Name(BeanId, Value),
    Child(BeanId, ChildKey, Option<BeanId>),
    Setting(BeanId, Rc<str>, Option<Setting>),
}

pub struct Tree {
    beans: Vec<TreeBean>,
    journal: Vec<Undo>,
    /// Whether a config.xml says what there is.
    pub is_whole: bool,
    next_order: usize,
    /// Roughly, what scripts have added.
    pub bytes: usize,
}

impl Index<BeanId> for Tree {
    type Output = TreeBean;

    fn index(&self, id: BeanId) -> &TreeBean {
        &self.beans[id.0]
    }
}

fn child_key(folder: &str, role: Role, name: &str) -> ChildKey {
    (stem(folder).to_ascii_lowercase().into(), if role.is_single() { "" } else { name }.into())
}

impl Tree {
    pub fn new(name: Value, is_whole: bool) -> Self {
        let mut tree = Self { beans: Vec::new(), journal: Vec::new(), is_whole, next_order: 0, bytes: 0 };
        tree.detached(ROOT, &BeanType { folder: "Domain".into(), role: Role::Domain }, name);
        tree.beans[0].state.presence = Presence::Declared;
        tree
    }

    /// A presumed bean that no path leads to.
    pub fn detached(&mut self, parent: BeanId, ty: &BeanType, name: Value) -> BeanId {
        self.bytes += 400 + 2 * (ty.folder.len() + name.spelled().map_or(0, |name| name.len()));
        self.beans.push(TreeBean {
            folder: ty.folder.clone(),
            role: ty.role,
            name,
            parent,
            state: BeanState { presence: Presence::Presumed, order: 0, place: None },
            key: None,
            is_vague: false,
            settings: IndexMap::new(),
            children: BTreeMap::new(),
        });
        BeanId(self.beans.len() - 1)
    }

    fn key_of(&self, id: BeanId) -> ChildKey {
        child_key(&self[id].folder, self[id].role, self[id].name())
    }

    pub fn declare(&mut self, parent: BeanId, ty: &BeanType, name: &str, key: Option<ResourceKey>) -> BeanId {
        let id = self.detached(parent, ty, name.into());
        self.link(parent, self.key_of(id), Some(id));
        self.change_state(id, Presence::Declared, None);
        self.beans[id.0].key = key;
        id
    }

    /// What is there so far cannot be taken back, and counts towards no limit.
    pub fn settle(&mut self) {
        (self.journal, self.bytes) = (Vec::new(), 0);
    }

    pub fn all(&self) -> impl Iterator<Item = &TreeBean> {
        self.beans.iter()
    }

    /// The bean, its parent and so on, without the domain.
    pub fn lineage(&self, id: BeanId) -> impl Iterator<Item = BeanId> {
        std::iter::successors(Some(id), |&id| Some(self[id].parent)).take_while(|&id| id != ROOT)
    }

    /// The bean itself, or the resource of which it is the single child.
    pub fn owner(&self, id: BeanId) -> BeanId {
        if self[id].role.is_single() { self[id].parent } else { id }
    }

    /// Whether it may have children of this type that no file declares.
    pub fn is_open(&self, parent: BeanId, ty: &BeanType) -> bool {
        let is_listed = !matches!(ty.role, Role::Other) || (parent == ROOT && &*ty.folder == DATA_SOURCE);
        match self[self.owner(parent)].state.presence {
            Presence::Declared => !self.is_whole || !is_listed,
            Presence::Created | Presence::Destroyed => !is_listed,
            Presence::Presumed | Presence::Used => true,
        }
    }

    /// In whatever state.
    pub fn entry(&self, parent: BeanId, ty: &BeanType, name: &str) -> Option<BeanId> {
        self[parent].children.get(&child_key(&ty.folder, ty.role, name)).copied()
    }

    /// It is presumed if the parent is open. None if there certainly is none.
    pub fn child(&mut self, parent: BeanId, ty: &BeanType, name: &Value) -> Option<BeanId> {
        let may_be = ty.role.is_single() || self.is_open(parent, ty);
        match self.entry(parent, ty, name.spelled()?) {
            Some(id) if self[id].is_alive() => Some(id),
            Some(id) => Some(id).filter(|_| may_be && self[id].state.presence == Presence::Presumed),
            None if may_be && self.lineage(parent).count() < MAX_DEPTH => {
                let name = if ty.role.is_single() { self[parent].name.clone() } else { name.clone() };
                let (id, order) = (self.detached(parent, ty, name), self.next_order);
                let key = self.key_of(id);
                self.beans[id.0].state.order = order;
                self.beans[parent.0].children.insert(key, id);
                Some(id)
            }
            None => None,
        }
    }

    pub fn set_vague(&mut self, id: BeanId, is_vague: bool) {
        self.beans[id.0].is_vague = is_vague;
    }

    pub fn child_count(&self, parent: BeanId) -> usize {
        self[parent].children.len()
    }

    /// In whatever state, in the order in which they came to be.
    pub fn children(&self, parent: BeanId) -> Vec<BeanId> {
        let mut children: Vec<_> = self[parent].children.values().copied().collect();
        children.order_by_key(|&id| self[id].state.order);
        children
    }

    pub fn is_of(&self, id: BeanId, ty: &BeanType) -> bool {
        stem(&self[id].folder).eq_ignore_ascii_case(stem(&ty.folder))
    }

    /// Whether a bean of another type has its name, as a distributed queue may have that of a queue.
    pub fn has_namesake(&self, id: BeanId) -> bool {
        let (siblings, name) = (&self[self[id].parent].children, Rc::<str>::from(self[id].name()));
        let namesake = |bean: &Bean| {
            siblings.get(&child_key(bean.name, Role::Other, &name)).is_some_and(|&other| self[other].is_alive())
        };
        BEANS.iter().any(namesake)
    }

    /// None if there is one already, or beans are nested too deep.
    pub fn create(&mut self, parent: BeanId, ty: &BeanType, name: Value, place: Place) -> Option<BeanId> {
        let id = match self.entry(parent, ty, name.spelled()?) {
            Some(id) if self[id].is_alive() => return None,
            Some(id) if self[id].state.presence == Presence::Presumed => id,
            _ if self.lineage(parent).count() >= MAX_DEPTH => return None,
            _ => self.detached(parent, ty, name),
        };
        self.link(parent, self.key_of(id), Some(id));
        self.change_state(id, Presence::Created, Some(place));
        self.put_to_use(parent, place);
        Some(id)
    }

    pub fn destroy(&mut self, id: BeanId, place: Place) {
        self.change_state(id, Presence::Destroyed, Some(place));
    }

    pub fn rename(&mut self, id: BeanId, name: Value, place: Place) {
        self.put_to_use(id, place);
        self.link(self[id].parent, self.key_of(id), None);
        self.journal.push(Undo::Name(id, std::mem::replace(&mut self.beans[id.0].name, name)));
        if id != ROOT {
            self.link(self[id].parent, self.key_of(id), Some(id));
        }
    }

    /// The bean that keeps this setting, and its field if we model it. A resource keeps those of its groups.
    pub fn field(&self, id: BeanId, name: &str) -> (BeanId, Option<&'static Field>) {
        let owner = self.owner(id);
        let bean = self[owner].role.bean().filter(|bean| owner == id || bean.has_group(&self[id].folder));
        bean.and_then(|bean| bean.field(name)).map_or((id, None), |field| (owner, Some(field)))
    }

    pub fn set(&mut self, id: BeanId, setting: Setting) {
        setting.place.into_iter().for_each(|place| self.put_to_use(id, place));
        let key: Rc<str> = setting.name.to_ascii_lowercase().into();
        let length = |item: &Value| 32 + item.spelled().map_or(0, |text| text.len());
        self.bytes += 160 + 2 * key.len() + setting.items.iter().map(length).sum::<usize>();
        let old = self.beans[id.0].settings.insert(key.clone(), setting);
        self.journal.push(Undo::Setting(id, key, old));
    }

    fn put_to_use(&mut self, id: BeanId, place: Place) {
        for id in self.lineage(id).collect::<Vec<_>>() {
            if self[id].state.presence == Presence::Presumed {
                self.change_state(id, Presence::Used, Some(place));
            }
        }
    }

    fn change_state(&mut self, id: BeanId, presence: Presence, place: Option<Place>) {
        (self.next_order, self.bytes) = (self.next_order + 1, self.bytes + 96);
        let state = BeanState { presence, order: self.next_order, place };
        self.journal.push(Undo::State(id, std::mem::replace(&mut self.beans[id.0].state, state)));
    }

    fn link(&mut self, parent: BeanId, key: ChildKey, child: Option<BeanId>) {
        self.bytes += 96 + key.1.len();
        let old = self.relink(parent, key.clone(), child);
        self.journal.push(Undo::Child(parent, key, old));
    }

    fn relink(&mut self, parent: BeanId, key: ChildKey, child: Option<BeanId>) -> Option<BeanId> {
        let children = &mut self.beans[parent.0].children;
        match child {
            Some(child) => children.insert(key, child),
            None => children.remove(&key),
        }
    }

    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    pub fn take_back(&mut self, mark: usize) {
        for undo in self.journal.split_off(mark).into_iter().rev() {
            match undo {
                Undo::State(id, state) => self.beans[id.0].state = state,
                Undo::Name(id, name) => self.beans[id.0].name = name,
                Undo::Child(parent, key, child) => _ = self.relink(parent, key, child),
                Undo::Setting(id, key, Some(setting)) => _ = self.beans[id.0].settings.insert(key, setting),
                Undo::Setting(id, key, None) => _ = self.beans[id.0].settings.shift_remove(&key),
            }
        }
    }
}
