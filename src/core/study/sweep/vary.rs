//! One `KIND/NAME/KEY=V1,V2,...` of a sweep (SWEEP-1).

use serde_json::{Map, Value};

use super::MAX_RUNS;
use crate::document::{Node, excerpt};
use crate::domain::{Attribute, Kind, Model, ResourceKey, Type, nearest};
use crate::plural::{counted, duration};
use crate::scenario::Edit;
use crate::scenario::file::read;
use crate::study::values::worded;

/// In place of a name: every resource of the kind.
pub const EVERY: &str = "*";

#[derive(Clone, Debug, PartialEq)]
pub struct Vary {
    /// `KIND/NAME/KEY`.
    pub label: String,
    pub attribute: &'static Attribute,
    pub subjects: Vec<ResourceKey>,
    /// A number that the attribute does not allow is among them, and gives rows with an error (SWEEP-3).
    pub values: Vec<Value>,
}

impl Vary {
    /// The error follows the quoted text in a sentence.
    pub(super) fn parse(text: &str, model: &Model) -> Result<Self, String> {
        let form = || "write it as KIND/NAME/KEY=V1,V2, such as consumer/packer/instances=1..8".to_owned();
        let (setting, values) = text.split_once('=').ok_or_else(form)?;
        let (kind, rest) = setting.split_once('/').ok_or_else(form)?;
        let (name, key) =
            rest.rsplit_once('/').or((kind.trim() == Kind::Domain.key()).then_some(("", rest))).ok_or_else(form)?;
        let [kind, name, key] = [kind, name, key].map(str::trim);
        let hint = |word, known: &mut dyn Iterator<Item = &'static str>| nearest(word, known).unwrap_or_default();
        let kind = Kind::ALL.iter().copied().find(|known| known.key().eq_ignore_ascii_case(kind)).ok_or_else(|| {
            format!(
                "there is no kind {}; the nearest is {}",
                excerpt(kind),
                hint(kind, &mut Kind::KEYS.iter().copied())
            )
        })?;
        let subjects = subjects(kind, name, model)?;
        let attribute = kind.attribute(key).ok_or_else(|| {
            let nearest = hint(key, &mut kind.attributes().map(|attribute| attribute.name));
            format!("a {} has no setting {}; the nearest is {nearest}", kind.noun(), excerpt(key))
        })?;
        let label = [kind.key(), name, attribute.name]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/");
        Ok(Self { label, attribute, subjects, values: read_values(values, attribute)? })
    }

    /// Whether its values lie on a scale, in their order.
    pub fn is_scale(&self) -> bool {
        self.values.iter().all(Value::is_number) && self.values.is_sorted_by(|one, next| one.as_f64() < next.as_f64())
    }

    /// Such as `Instances of packer`.
    pub fn title(&self) -> String {
        format!("{} of {}", self.attribute.label(), self.owner())
    }

    fn owner(&self) -> String {
        match &self.subjects[..] {
            [only] if only.kind == Kind::Domain => "the domain".to_owned(),
            [only] => only.name.to_string(),
            several => format!("each {}", several[0].kind.noun()),
        }
    }

    pub fn value_in_words(&self, value: &Value) -> String {
        let is_time =
            matches!(self.attribute.ty, Type::Durations | Type::Delay { .. } | Type::Number { unit: "ms", .. });
        value.as_f64().filter(|&ms| is_time && ms >= 0.0).map_or_else(|| worded(value), duration)
    }

    /// As the subject of a sentence, such as `5 instances`, and whether that is a plural.
    pub(super) fn as_subject(&self, value: &Value, names_owner: bool) -> (String, bool) {
        let names_owner = names_owner || self.subjects.len() > 1;
        let owner = |word| if names_owner { format!(" {word} {}", self.owner()) } else { String::new() };
        match value.as_u64().filter(|_| self.attribute.name == "instances") {
            Some(count) => (counted(count, "instance") + &owner("of"), count != 1),
            None if self.attribute.ty == Type::Rate && value.is_number() => {
                (format!("{value} a second{}", owner("from")), false)
            }
            None if self.attribute.name == "everyMs" => {
                (format!("A send every {}{}", self.value_in_words(value), owner("from")), false)
            }
            None => (format!("{} {}{}", self.attribute.label(), self.value_in_words(value), owner("for")), false),
        }
    }
}

fn subjects(kind: Kind, name: &str, model: &Model) -> Result<Vec<ResourceKey>, String> {
    let all: Vec<_> = model.of_kind(kind).map(|resource| resource.key.clone()).collect();
    if name == EVERY && !all.iter().any(|key| &*key.name == EVERY) {
        return Some(all).filter(|all| !all.is_empty()).ok_or_else(|| format!("the scenario has no {}", kind.noun()));
    }
    let (module, name) = name
        .split_once('!')
        .filter(|_| kind.in_module())
        .map_or((None, name), |(module, name)| (Some(module.into()), name));
    let edit = Edit::Set { kind, name: name.into(), module, attributes: Map::new() };
    model.clone().edit(&edit).map_err(|error| {
        let is_ambiguous = all.iter().filter(|key| *key.name == *name).count() > 1;
        if is_ambiguous {
            format!("several modules have a {name}; write it as MODULE!{name}")
        } else {
            error.to_string()
        }
    })?;
    Ok(Vec::from_iter(model.set_by(&edit)))
}

/// At the commas that no bracket or quote encloses, so that a value can be a curve or a list.
fn split(text: &str) -> Vec<&str> {
    let (mut depth, mut quote) = (0, None);
    let is_separator = |letter| {
        match (quote, letter) {
            (Some(open), _) if open == letter => quote = None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0 && quote.is_none()
    };
    text.split(is_separator).map(str::trim).collect()
}

fn read_values(text: &str, attribute: &Attribute) -> Result<Vec<Value>, String> {
    let (mut values, mut refusals) = (Vec::new(), Vec::new());
    for word in split(text) {
        let range = word.split_once("..").filter(|_| attribute.ty.is_number() && !word.starts_with('['));
        let written = match range.map(|(from, to)| (from.trim().parse::<i64>(), to.trim().parse::<i64>())) {
            _ if word.is_empty() => return Err("a value is missing".to_owned()),
            Some((Ok(from), Ok(to))) if from > to => return Err(format!("the range {word} runs backwards")),
            Some((Ok(from), Ok(to))) if to.abs_diff(from).saturating_add(values.len() as u64) >= MAX_RUNS => {
                return Err(format!("the range {word} alone passes the limit of {MAX_RUNS} runs"));
            }
            Some((Ok(from), Ok(to))) => (from..=to).map(Value::from).collect(),
            Some(_) => return Err(format!("{} is no range of whole numbers, such as 1..8", excerpt(word))),
            None => vec![read_value(word, attribute)?],
        };
        for value in written {
            refusals.extend(attribute.normalize(&value).err().filter(|_| !value.is_null()));
            values.push(value);
        }
    }
    if refusals.len() == values.len() { Err(refusals[0].to_string()) } else { Ok(values) }
}

fn read_value(word: &str, attribute: &Attribute) -> Result<Value, String> {
    let number = serde_json::from_str(word)
        .ok()
        .filter(|it: &Value| it.is_number() && attribute.ty.is_number() && !word.ends_with(".000"));
    let read = if word.starts_with(['[', '{', '"', '\'']) || word == "null" {
        Node::parse(word).and_then(|node| read::value(attribute, &node)).map_err(|error| error.message)
    } else {
        attribute.normalize(&word.into()).map_err(|error| error.to_string())
    };
    match (read, number) {
        (Ok(Value::String(text)), _) if attribute.ty.is_setting() && crate::domain::is_placeholder(&text) => {
            Err(format!("{} is a placeholder", excerpt(&text)))
        }
        // As it was typed: a delay is held as text, and a share as a decimal.
        (_, Some(number)) => Ok(number),
        (read, None) => read,
    }
}
