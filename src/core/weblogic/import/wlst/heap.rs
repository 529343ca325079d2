//! Lists and dicts, which also serve as scopes and objects. Changes to them can be taken back.
//!
//! Nothing in here points at anything else, so neither a cycle nor a deep nest is a problem to drop.

use std::rc::Rc;

use indexmap::IndexMap;

use super::value::{Unknown, Value};

pub const ITEM_BYTES: usize = 32;
const ENTRY_BYTES: usize = 128;
const CONTAINER_BYTES: usize = 96;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Int(i64),
    Text(Rc<str>),
    /// As it prints.
    Other(Rc<str>),
}

struct List {
    items: Vec<Value>,
    /// Why the items are unknown.
    doubt: Option<Rc<Unknown>>,
    /// The trial for which its items were last saved.
    saved_in: usize,
}

#[derive(Default)]
struct Dict {
    /// Each with its key as a value.
    entries: IndexMap<Key, (Value, Value)>,
    /// Why it is unknown which keys it has.
    doubt: Option<Rc<Unknown>>,
}

enum Overwritten {
    List(usize, Vec<Value>, Option<Rc<Unknown>>),
    Entry(usize, Key, Option<(Value, Value)>),
}

/// What a trial had changed.
pub enum Touched {
    List(usize),
    Entry { dict: usize, key: Key, spelled: Value, may_be_absent: bool },
}

/// How many lists and dicts there were when the innermost trial began. Younger ones need no saving.
#[derive(Clone, Copy, Default)]
struct Trial {
    number: usize,
    lists: usize,
    dicts: usize,
}

pub struct HeapMark {
    trail: usize,
    outer: Trial,
}

#[derive(Default)]
pub struct Heap {
    lists: Vec<List>,
    dicts: Vec<Dict>,
    trail: Vec<Overwritten>,
    trial: Trial,
    trials: usize,
    /// Roughly what has been made. Only the scope of a finished call is given back.
    pub bytes: usize,
}

impl Heap {
    pub fn new_list(&mut self, items: Vec<Value>) -> usize {
        self.bytes += CONTAINER_BYTES + items.len() * ITEM_BYTES;
        self.lists.push(List { items, doubt: None, saved_in: 0 });
        self.lists.len() - 1
    }

    pub fn items(&self, list: usize) -> &[Value] {
        &self.lists[list].items
    }

    /// `more` is how many items the caller may add.
    pub fn items_mut(&mut self, list: usize, more: usize) -> &mut Vec<Value> {
        let List { items, doubt, saved_in } = &mut self.lists[list];
        if list < self.trial.lists && std::mem::replace(saved_in, self.trial.number) != self.trial.number {
            self.bytes += CONTAINER_BYTES + items.len() * ITEM_BYTES;
            self.trail.push(Overwritten::List(list, items.clone(), doubt.clone()));
        }
        self.bytes += more * ITEM_BYTES;
        items
    }

    pub fn doubt_list(&mut self, list: usize, unknown: Rc<Unknown>) {
        self.items_mut(list, 0);
        self.lists[list].doubt = Some(unknown);
    }

    pub fn list_doubt(&self, list: usize) -> Option<&Rc<Unknown>> {
        self.lists[list].doubt.as_ref()
    }

    pub fn new_dict(&mut self) -> usize {
        self.bytes += CONTAINER_BYTES;
        self.dicts.push(Dict::default());
        self.dicts.len() - 1
    }

    pub fn doubt_dict(&mut self, dict: usize, unknown: Rc<Unknown>) {
        self.dicts[dict].doubt = Some(unknown);
    }

    pub fn dict_doubt(&self, dict: usize) -> Option<&Rc<Unknown>> {
        self.dicts[dict].doubt.as_ref()
    }

    /// Keys and values, in the order in which they were put.
    pub fn entries(&self, dict: usize) -> impl ExactSizeIterator<Item = &(Value, Value)> {
        self.dicts[dict].entries.values()
    }

    pub fn get(&self, dict: usize, key: &Key) -> Option<&Value> {
        self.dicts[dict].entries.get(key).map(|(_, value)| value)
    }

    pub fn named(&self, dict: usize, name: &str) -> Option<&Value> {
        self.get(dict, &Key::Text(name.into()))
    }

    /// None removes the entry.
    pub fn put(&mut self, dict: usize, key: Key, entry: Option<(Value, Value)>) {
        let old = self.replace(dict, key.clone(), entry);
        self.bytes += ENTRY_BYTES * usize::from(old.is_none() || dict < self.trial.dicts);
        if dict < self.trial.dicts {
            self.trail.push(Overwritten::Entry(dict, key, old));
        }
    }

    pub fn bind(&mut self, dict: usize, name: &Rc<str>, value: Value) {
        self.put(dict, Key::Text(name.clone()), Some((Value::Text(name.clone()), value)));
    }

    fn replace(&mut self, dict: usize, key: Key, entry: Option<(Value, Value)>) -> Option<(Value, Value)> {
        match entry {
            Some(entry) => self.dicts[dict].entries.insert(key, entry),
            None => self.dicts[dict].entries.shift_remove(&key),
        }
    }

    pub fn release(&mut self, scope: usize) {
        let entries = std::mem::take(&mut self.dicts[scope].entries);
        self.bytes = self.bytes.saturating_sub(entries.len() * ENTRY_BYTES);
    }

    pub fn is_on_trial(&self) -> bool {
        self.trial.number > 0
    }

    pub fn begin_trial(&mut self) -> HeapMark {
        self.trials += 1;
        let trial = Trial { number: self.trials, lists: self.lists.len(), dicts: self.dicts.len() };
        HeapMark { trail: self.trail.len(), outer: std::mem::replace(&mut self.trial, trial) }
    }

    /// Ends the trial of this mark, and those begun within it.
    pub fn take_back(&mut self, mark: HeapMark) -> Vec<Touched> {
        let (mut touched, mut outcomes) = (Vec::new(), IndexMap::new());
        for overwritten in self.trail.split_off(mark.trail).into_iter().rev() {
            match overwritten {
                Overwritten::List(list, items, doubt) => {
                    self.lists[list] = List { items, doubt, saved_in: 0 };
                    touched.push(Touched::List(list));
                }
                Overwritten::Entry(dict, key, old) => {
                    let new = self.replace(dict, key.clone(), old);
                    outcomes.entry((dict, key)).or_insert(new);
                }
            }
        }
        self.trial = mark.outer;
        for ((dict, key), new) in outcomes {
            let (spelled, may_be_absent) = match (self.dicts[dict].entries.get(&key), &new) {
                (None, None) => continue,
                (Some((_, old)), Some((_, new))) if old.is(new) => continue,
                (Some((spelled, _)), Some(_)) => (spelled.clone(), false),
                (Some((spelled, _)), None) | (None, Some((spelled, _))) => (spelled.clone(), true),
            };
            touched.push(Touched::Entry { dict, key, spelled, may_be_absent });
        }
        touched
    }
}
