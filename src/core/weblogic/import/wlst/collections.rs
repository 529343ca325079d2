//! Items, slices and membership. The methods of lists and dicts are in `library.py`.

use std::rc::Rc;

use super::heap::{ITEM_BYTES, Key};
use super::interpreter::{Interpreter, Outcome, Stop};
use super::secrets::concealed;
use super::value::{Origin, Unknown, Value};

fn known(doubt: Option<&Rc<Unknown>>) -> Outcome<()> {
    doubt.map_or(Ok(()), |unknown| Err(Stop::Needs(unknown.clone())))
}

impl Interpreter<'_> {
    pub fn known_text(&mut self, value: &Value) -> Outcome<Rc<str>> {
        let Value::Text(text) = value else { return Err(self.mismatch(value, "text")) };
        self.scan(text.len()).map(|()| text.clone())
    }

    pub fn whole(&mut self, value: &Value) -> Outcome<i64> {
        value.whole().ok_or_else(|| self.mismatch(value, "a whole number"))
    }

    /// A tuple if `model` is one, and else a list.
    pub fn like(&mut self, model: &Value, items: Vec<Value>) -> Value {
        if matches!(model, Value::Tuple(_)) { self.tuple(items) } else { self.list(items) }
    }

    pub fn items(&mut self, value: &Value) -> Outcome<Vec<Value>> {
        let items = match *value {
            Value::List(list) | Value::Tuple(list) => {
                known(self.heap.list_doubt(list))?;
                self.note_if_partial(list);
                self.heap.items(list).to_vec()
            }
            Value::Dict(dict) => {
                known(self.heap.dict_doubt(dict))?;
                self.heap.entries(dict).map(|(key, _)| key.clone()).collect()
            }
            Value::Text(ref text) => {
                self.has_room(text.len().saturating_mul(2 * ITEM_BYTES))?;
                text.chars().map(|letter| self.text(letter.encode_utf8(&mut [0; 4]))).collect()
            }
            Value::Object(_) => match self.call_method(value, "__iter__", Vec::new())? {
                Value::Object(_) => {
                    let unknown = self.unknown("an iterator, which is not evaluated", Origin::Data);
                    return Err(self.mismatch(&unknown, ""));
                }
                items => return self.items(&items),
            },
            _ => return Err(self.mismatch(value, "a list")),
        };
        self.spend(items.len() / 4).map(|()| items)
    }

    pub fn length(&mut self, value: &Value) -> Outcome<usize> {
        match *value {
            Value::List(list) | Value::Tuple(list) => {
                self.note_if_partial(list);
                known(self.heap.list_doubt(list)).map(|()| self.heap.items(list).len())
            }
            Value::Dict(dict) => known(self.heap.dict_doubt(dict)).map(|()| self.heap.entries(dict).len()),
            Value::Object(_) => {
                let length = self.call_method(value, "__len__", Vec::new())?;
                Ok(self.whole(&length)?.try_into().unwrap_or(0))
            }
            _ => Ok(self.known_text(value)?.chars().count()),
        }
    }

    fn key(&mut self, value: &Value) -> Outcome<Key> {
        Ok(match (value.spelled(), value.whole()) {
            (Some(text), _) => self.scan(text.len()).map(|()| Key::Text(text.clone()))?,
            (_, Some(number)) => Key::Int(number),
            _ => Key::Other(self.shown(value, true)?.spelled().cloned().unwrap_or_default()),
        })
    }

    fn entry(&mut self, dict: usize, key: &Value) -> Outcome<Option<Value>> {
        let hashed = self.key(key)?;
        let found = self.heap.get(dict, &hashed).cloned();
        if found.is_none() {
            known(key.unknown().filter(|_| self.heap.entries(dict).len() > 0).or(self.heap.dict_doubt(dict)))?;
        }
        Ok(found)
    }

    pub fn contains(&mut self, whole: &Value, part: &Value) -> Outcome<bool> {
        if let Value::List(list) = *whole
            && let Some(answer) = self.is_in_partial(list, part)?
        {
            return Ok(answer);
        }
        match *whole {
            Value::Text(_) => Ok(self.known_text(whole)?.contains(&*self.known_text(part)?)),
            Value::Dict(dict) => {
                let found = self.entry(dict, part)?;
                known(found.as_ref().and_then(Value::unknown).and(self.heap.dict_doubt(dict)))?;
                Ok(found.is_some())
            }
            Value::Object(object) if self.member(object, "__contains__").is_some() => {
                let answer = self.call_method(whole, "__contains__", vec![part.clone()])?;
                self.truth(&answer)
            }
            _ => {
                let mut doubt = None;
                for item in self.items(whole)? {
                    match self.equal(&item, part) {
                        Ok(false) => {}
                        Err(Stop::Needs(unknown)) => doubt = Some(unknown),
                        decided => return decided,
                    }
                }
                known(doubt.as_ref()).map(|()| false)
            }
        }
    }

    fn position(&mut self, index: &Value, length: usize) -> Outcome<usize> {
        let index = self.whole(index)?;
        let position = usize::try_from(if index < 0 { index + length as i64 } else { index }).ok();
        position.filter(|&position| position < length).ok_or_else(|| self.error("IndexError", "there is no such item"))
    }

    pub fn item(&mut self, owner: &Value, index: &Value) -> Outcome {
        match *owner {
            Value::List(list) | Value::Tuple(list) => {
                let position = self.position(index, self.heap.items(list).len())?;
                Ok(self.heap.items(list)[position].clone())
            }
            Value::Dict(dict) => self.entry(dict, index)?.ok_or_else(|| self.error("KeyError", "there is no such key")),
            Value::Object(_) => self.call_method(owner, "__getitem__", vec![index.clone()]),
            Value::Unknown(ref unknown) => Ok(match (&*unknown.text, index) {
                ("${argv}", Value::Int(number)) => {
                    let cause = format!("argument {number} of the script");
                    self.heap.bytes += 256;
                    Value::Unknown(Unknown::new(&format!("${{argv{number}}}"), &cause, Origin::Data))
                }
                _ => self.derive(unknown, "[]", std::slice::from_ref(index), Origin::Data),
            }),
            _ => {
                let text = self.known_text(owner)?;
                let position = self.position(index, text.chars().count())?;
                self.scan(position * 4)?;
                Ok(self.text(&String::from_iter(text.chars().nth(position))))
            }
        }
    }

    /// None deletes it.
    pub fn set_item(&mut self, owner: &Value, index: Value, value: Option<Value>) -> Outcome<()> {
        match (owner, value) {
            (&Value::List(list), value) => {
                let position = self.position(&index, self.heap.items(list).len())?;
                self.scan(if value.is_some() { 0 } else { self.heap.items(list).len() - position })?;
                self.heap.items_mut(list, 0).splice(position..=position, value);
            }
            (&Value::Dict(dict), value) => {
                let key = self.key(&index)?;
                let count = self.heap.entries(dict).len();
                self.scan(if value.is_some() { 0 } else { count * 8 })?;
                index.unknown().into_iter().for_each(|unknown| self.heap.doubt_dict(dict, unknown.clone()));
                let value = value.map(|value| concealed(index.spelled().map_or("", |name| name), value));
                self.heap.put(dict, key, value.map(|value| (index, value)));
            }
            (Value::Object(_), Some(value)) => drop(self.call_method(owner, "__setitem__", vec![index, value])?),
            (Value::Object(_), None) => drop(self.call_method(owner, "__delitem__", vec![index])?),
            (Value::Unknown(_), _) => {}
            _ => return Err(self.mismatch(owner, "a list or a dict")),
        }
        Ok(())
    }

    /// The first position, the one to stop before, and the step.
    fn bounds(&mut self, written: &[Value], length: usize) -> Outcome<[i64; 3]> {
        let mut given = [None; 3];
        for (bound, value) in given.iter_mut().zip(written).filter(|(_, value)| !matches!(value, Value::None)) {
            *bound = Some(self.whole(value)?);
        }
        let (step, length) = (given[2].unwrap_or(1), length as i64);
        if step == 0 {
            return Err(self.error("ValueError", "the step of a slice is zero"));
        }
        let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
        let within = |bound: i64| (if bound < 0 { bound + length } else { bound }).clamp(low, high);
        let (start, stop) = if step > 0 { (low, high) } else { (high, low) };
        Ok([given[0].map_or(start, within), given[1].map_or(stop, within), step])
    }

    pub fn slice(&mut self, owner: &Value, bounds: &[Value]) -> Outcome {
        let length = self.length(owner)?;
        let positions = counted(self.bounds(bounds, length)?).map(|position| position as usize);
        match *owner {
            Value::List(list) | Value::Tuple(list) => {
                let items = positions.map(|position| self.heap.items(list)[position].clone()).collect();
                Ok(self.like(owner, items))
            }
            _ => {
                let letters: Vec<_> = self.known_text(owner)?.chars().collect();
                self.scan(letters.len() * 4)?;
                Ok(self.text(&positions.map(|position| letters[position]).collect::<String>()))
            }
        }
    }

    pub fn set_slice(&mut self, owner: &Value, bounds: &[Value], value: Option<Value>) -> Outcome<()> {
        let list = match *owner {
            Value::List(list) => list,
            Value::Unknown(_) => return Ok(()),
            _ => return Err(self.mismatch(owner, "a list")),
        };
        let items = value.map_or(Ok(Vec::new()), |value| self.items(&value))?;
        let [start, stop, step] = self.bounds(bounds, self.heap.items(list).len())?;
        if step != 1 {
            let unknown = self.unknown("a slice with a step, which is not assigned", Origin::Data);
            return known(unknown.unknown());
        }
        self.scan(self.heap.items(list).len() - start as usize)?;
        self.heap.items_mut(list, items.len()).splice(start as usize..stop.max(start) as usize, items);
        Ok(())
    }
}

/// As `range` counts.
pub fn counted([start, stop, step]: [i64; 3]) -> impl Iterator<Item = i64> {
    let all = std::iter::successors(Some(start), move |number| number.checked_add(step));
    all.take_while(move |&number| if step > 0 { number < stop } else { number > stop })
}
