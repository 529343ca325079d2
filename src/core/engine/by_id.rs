//! Run-time state that lies beside a topology table and is indexed by the same ids.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::domain::Id;

#[derive(Clone)]
pub struct ById<I, T>(Vec<T>, PhantomData<I>);

impl<I, T> Default for ById<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I: Id, T> ById<I, T> {
    pub fn grow(&mut self, count: usize, mut make: impl FnMut(I) -> T) {
        let known = self.0.len();
        self.0.extend((known..count).map(|index| make(I::from_index(index))));
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.0.get(id.index())
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.0.iter().enumerate().map(|(index, value)| (I::from_index(index), value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }
}

impl<I: Id, T> Index<I> for ById<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for ById<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}
