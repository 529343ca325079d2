//! Named things with small integer ids that stay the same from one edit of a domain to the next, a rename included.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use indexmap::IndexMap;

pub trait Id: Copy + Eq {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// An entry that an edit removed keeps its id and its last value, so that old events can still name it.
#[derive(Clone, Debug)]
pub struct Table<I, T> {
    /// By identity.
    entries: IndexMap<Rc<str>, Slot<T>>,
    /// The entries that are present, by key.
    present: IndexMap<Rc<str>, I>,
    order: Vec<I>,
}

#[derive(Clone, Debug)]
struct Slot<T> {
    key: Rc<str>,
    value: T,
    /// In `order`. None unless it is present.
    position: Option<usize>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { entries: IndexMap::new(), present: IndexMap::new(), order: Vec::new() }
    }
}

impl<I: Id, T> Table<I, T> {
    /// Marks every entry removed, ready to be filled again.
    pub(super) fn retire_all(&mut self) {
        self.order.clear();
        self.present.clear();
        self.entries.values_mut().for_each(|slot| slot.position = None);
    }

    /// `identity` decides the id, and `key` is the name by which it is found.
    pub(super) fn put(&mut self, identity: &str, key: &str, value: T) -> I {
        if let Some(id) = self.find(key) {
            self[id] = value;
            return id;
        }
        // A generated name, such as a dynamic server's, can equal the identity of something that was renamed.
        let mut identity = identity.to_owned();
        while self.entries.get(identity.as_str()).is_some_and(|slot| slot.position.is_some()) {
            identity.push('\n');
        }
        let key: Rc<str> = key.into();
        let identity = if *identity == *key { key.clone() } else { identity.into() };
        let slot = Slot { key: key.clone(), value, position: Some(self.order.len()) };
        let id = I::from_index(self.entries.insert_full(identity, slot).0);
        self.present.insert(key, id);
        self.order.push(id);
        id
    }

    /// Gives an id to something that is no part of the configuration.
    pub fn put_unlisted(&mut self, key: &str, value: T) -> I {
        let key: Rc<str> = key.into();
        I::from_index(self.entries.insert_full(key.clone(), Slot { key, value, position: None }).0)
    }

    pub fn find(&self, key: &str) -> Option<I> {
        self.present.get(key).copied()
    }

    pub fn find_unlisted(&self, key: &str) -> Option<I> {
        self.entries.get_index_of(key).map(I::from_index)
    }

    pub fn key(&self, id: I) -> &Rc<str> {
        &self.entries[id.index()].key
    }

    pub(super) fn identity(&self, id: I) -> &Rc<str> {
        self.entries.get_index(id.index()).expect("ids come from this table").0
    }

    pub fn contains(&self, id: I) -> bool {
        self.position(id).is_some()
    }

    /// Its place in `ids`. None unless it is present.
    pub fn position(&self, id: I) -> Option<usize> {
        self.entries.get_index(id.index())?.1.position
    }

    /// In configuration order.
    pub fn ids(&self) -> &[I] {
        &self.order
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.order.iter().map(|&id| (id, &self[id]))
    }

    /// How many ids were ever given out.
    pub fn id_count(&self) -> usize {
        self.entries.len()
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.entries[id.index()].value
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.entries[id.index()].value
    }
}
