//! An ordered map of copy-on-write chunks.
//!
//! Cloning a million entries copies a few thousand pointers, which is what makes checkpoints cheap. Work at either
//! end, which is all that a first-in, first-out backlog does, takes the same time at any size.

use std::collections::VecDeque;
use std::rc::Rc;

use super::memory::MemoryEstimate;
use crate::jms::Message;

const CHUNK: usize = 256;

/// Only a sole chunk may be empty; it is kept so that an idle queue does not allocate for each message.
#[derive(Clone, Debug)]
pub struct ChunkMap<K, V> {
    chunks: VecDeque<Rc<VecDeque<(K, V)>>>,
    len: usize,
}

impl<K, V> Default for ChunkMap<K, V> {
    fn default() -> Self {
        Self { chunks: VecDeque::new(), len: 0 }
    }
}

impl<K: Ord + Clone, V: Clone> ChunkMap<K, V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn first(&self) -> Option<&(K, V)> {
        self.chunks.front()?.front()
    }

    pub fn iter(&self) -> impl Iterator<Item = &(K, V)> {
        self.chunks.iter().flat_map(|chunk| chunk.iter())
    }

    pub fn weigh(&self, estimate: &mut MemoryEstimate, message: fn(&V) -> Option<&Message>) {
        for chunk in &self.chunks {
            let mut messages = chunk.iter().filter_map(|(_, value)| message(value));
            estimate.add_chunk(Rc::as_ptr(chunk).addr(), chunk.capacity() * size_of::<(K, V)>(), &mut messages);
        }
    }

    /// The first entry whose key is not less than `key`.
    pub fn first_from(&self, key: &K) -> Option<&(K, V)> {
        let (chunk, Ok(slot) | Err(slot)) = self.locate(key);
        self.chunks.get(chunk)?.get(slot).or_else(|| self.chunks.get(chunk + 1)?.front())
    }

    /// The entries before `key`, or all, from the last to the first.
    pub fn backwards_from(&self, key: Option<&K>) -> impl Iterator<Item = &(K, V)> + use<'_, K, V> {
        let (last, Ok(end) | Err(end)) = key.map_or((self.chunks.len(), Err(0)), |key| self.locate(key));
        let part = self.chunks.get(last).into_iter().flat_map(move |chunk| chunk.range(..end).rev());
        part.chain(self.chunks.range(..last).rev().flat_map(|chunk| chunk.iter().rev()))
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let (chunk, slot) = self.locate(key);
        slot.ok().map(|slot| &self.chunks[chunk][slot].1)
    }

    #[inline]
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let (chunk, slot) = self.locate(key);
        slot.ok().map(|slot| &mut Rc::make_mut(&mut self.chunks[chunk])[slot].1)
    }

    pub fn insert(&mut self, key: K, value: V) {
        let (index, slot) = self.locate(&key);
        let slot = match slot {
            Ok(slot) => return Rc::make_mut(&mut self.chunks[index])[slot].1 = value,
            Err(slot) => slot,
        };
        self.len += 1;
        let is_last = index + 1 >= self.chunks.len();
        match self.chunks.get_mut(index) {
            Some(chunk) if slot == chunk.len() && slot < CHUNK => Rc::make_mut(chunk).push_back((key, value)),
            Some(chunk) if chunk.len() < CHUNK => Rc::make_mut(chunk).insert(slot, (key, value)),
            // Growth at either end starts a new chunk, so that the full ones stay full.
            Some(_) if index == 0 && slot == 0 => self.chunks.push_front(Rc::new([(key, value)].into())),
            Some(chunk) if !is_last || slot < CHUNK => {
                let lower = Rc::make_mut(chunk);
                let mut upper = lower.split_off(CHUNK / 2);
                match slot.checked_sub(CHUNK / 2) {
                    Some(slot) => upper.insert(slot, (key, value)),
                    None => lower.insert(slot, (key, value)),
                }
                self.chunks.insert(index + 1, Rc::new(upper));
            }
            _ => self.chunks.push_back(Rc::new([(key, value)].into())),
        }
    }

    #[inline]
    pub fn remove(&mut self, key: &K) -> Option<V> {
        let (index, slot) = self.locate(key);
        let slot = slot.ok()?;
        let several = self.chunks.len() > 1;
        let chunk = Rc::make_mut(&mut self.chunks[index]);
        let (_, value) = if slot == 0 { chunk.pop_front() } else { chunk.remove(slot) }?;
        self.len -= 1;
        if several && chunk.is_empty() {
            self.chunks.remove(index);
        } else if index > 0 && chunk.len() * 4 < chunk.capacity() {
            chunk.shrink_to(chunk.len() * 2);
        }
        Some(value)
    }

    /// The chunk where `key` is or belongs, and its slot there.
    #[inline(always)]
    fn locate(&self, key: &K) -> (usize, Result<usize, usize>) {
        let starts_at_or_before = |chunk: &Rc<VecDeque<(K, V)>>| chunk[0].0 <= *key;
        let index = match self.chunks.len() {
            0 => return (0, Err(0)),
            1 => 0,
            _ if !starts_at_or_before(&self.chunks[1]) => 0,
            count if starts_at_or_before(&self.chunks[count - 1]) => count - 1,
            _ => self.chunks.partition_point(starts_at_or_before) - 1,
        };
        let chunk = &self.chunks[index];
        let slot = match (chunk.front(), chunk.back()) {
            (Some((first, _)), _) if first == key => Ok(0),
            (_, Some((last, _))) if last < key => Err(chunk.len()),
            _ => chunk.binary_search_by(|(other, _)| other.cmp(key)),
        };
        (index, slot)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::RngExt;

    use super::*;

    #[test]
    fn agrees_with_a_btree_map_and_leaves_clones_alone() {
        let mut random = crate::engine::random::stream(1, "test", "");
        let (mut map, mut model) = (ChunkMap::default(), BTreeMap::new());
        let mut checkpoints = Vec::new();
        for step in 0..60_000_i64 {
            let key = match step / 10_000 {
                0 => step,
                1 => -step,
                _ => random.random_range(-20_000..10_000),
            };
            if step < 20_000 || random.random_ratio(1, 4) {
                map.insert(key, step);
                model.insert(key, step);
            } else if let Some(&(next, _)) = map.first_from(&key) {
                assert_eq!(Some(&next), model.range(key..).next().map(|(key, _)| key));
                assert_eq!(map.remove(&next), model.remove(&next));
            }
            if step % 7_000 == 0 {
                checkpoints.push((map.clone(), model.clone()));
            }
        }
        checkpoints.push((map, model));
        for (map, model) in checkpoints {
            assert_eq!(map.len(), model.len());
            assert!(map.iter().copied().eq(model));
        }
    }
}
