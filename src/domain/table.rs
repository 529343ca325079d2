//! Named things with small integer ids that stay the same from one edit of a domain to the next.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use indexmap::IndexMap;

pub(crate) trait Id: Copy + Eq {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// An entry that an edit removed keeps its id and its last value, so that old events can still name it.
#[derive(Clone, Debug)]
pub(crate) struct Table<I, T> {
    entries: IndexMap<Rc<str>, (T, bool)>,
    order: Vec<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { entries: IndexMap::new(), order: Vec::new() }
    }
}

impl<I: Id, T> Table<I, T> {
    /// Marks every entry removed, ready to be filled again.
    pub(super) fn retire_all(&mut self) {
        self.order.clear();
        self.entries.values_mut().for_each(|(_, present)| *present = false);
    }

    pub(super) fn put(&mut self, key: &str, value: T) -> I {
        let (index, old) = self.entries.insert_full(key.into(), (value, true));
        if !old.is_some_and(|(_, present)| present) {
            self.order.push(I::from_index(index));
        }
        I::from_index(index)
    }

    /// Gives an id to something that is no part of the configuration.
    pub fn put_unlisted(&mut self, key: &str, value: T) -> I {
        I::from_index(self.entries.insert_full(key.into(), (value, false)).0)
    }

    pub fn find(&self, key: &str) -> Option<I> {
        self.entries.get_full(key).filter(|(_, _, (_, present))| *present).map(|(index, ..)| I::from_index(index))
    }

    pub fn find_unlisted(&self, key: &str) -> Option<I> {
        self.entries.get_index_of(key).map(I::from_index)
    }

    pub fn key(&self, id: I) -> &Rc<str> {
        self.entries.get_index(id.index()).expect("ids come from this table").0
    }

    pub fn contains(&self, id: I) -> bool {
        self.entries.get_index(id.index()).is_some_and(|(_, (_, present))| *present)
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
        &self.entries[id.index()].0
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.entries[id.index()].0
    }
}
