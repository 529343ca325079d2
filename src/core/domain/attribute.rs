//! The one description of an attribute, from which forms, validation, the schema and the docs are derived.

use std::str::FromStr;

use serde_json::Value;

use super::catalog::MAX_TIME_MS;
use super::{CurveError, Kind, rate};
use crate::document::MAX_KEY_CHARS;
use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attribute {
    /// WebLogic's REST name where it has one; the key in a scenario file.
    pub name: &'static str,
    pub ty: Type,
    pub default: Preset,
    pub help: &'static str,
    /// The rule that governs it.
    pub rule: Rule,
    pub effect: Effect,
    /// Whether WebLogic applies an edit only after a restart or redeployment, whatever `effect` it has here.
    pub needs_restart: bool,
    pub required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Flag,
    Number {
        min: i64,
        max: i64,
        unit: &'static str,
    },
    Decimal {
        min: f64,
        max: f64,
    },
    Text,
    Choice(&'static [&'static str]),
    /// The name of a resource of one of these kinds.
    Reference(&'static [Kind]),
    References(&'static [Kind]),
    /// The JNDI name of a connection factory.
    FactoryName,
    /// The JNDI name of a destination.
    DestinationName,
    Selector,
    /// Milliseconds, which WebLogic writes as text because a schedule may stand there too.
    Delay {
        min: i64,
    },
    /// Milliseconds, or a list of them to take in turn.
    Durations,
    /// Messages a second, or a list of points that draw them over time.
    Rate,
    /// Names to text.
    TextMap,
    /// Names of resources of these kinds, to weights.
    Weights(&'static [Kind]),
    /// Names to typed message values.
    Properties,
    /// Any data; whoever uses it checks it.
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preset {
    Unset,
    Flag(bool),
    Number(i64),
    Decimal(f64),
    Text(&'static str),
}

/// When an edit reaches the simulated domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    AtOnce,
    NewConnections,
    Restart,
}

impl Type {
    /// Whether it is a switch, a number or a choice: something to turn, which builds nothing.
    pub fn is_setting(self) -> bool {
        self.is_number() || matches!(self, Self::Flag | Self::Choice(_))
    }

    /// Whether a plain number is its usual value.
    pub fn is_number(self) -> bool {
        matches!(self, Self::Number { .. } | Self::Decimal { .. } | Self::Delay { .. } | Self::Durations | Self::Rate)
    }
}

impl Attribute {
    pub const fn new(name: &'static str, ty: Type, help: &'static str) -> Self {
        Self {
            name,
            ty,
            default: Preset::Unset,
            help,
            rule: Rule::None,
            effect: Effect::AtOnce,
            needs_restart: false,
            required: false,
        }
    }

    pub const fn flag(name: &'static str, default: bool, help: &'static str) -> Self {
        Self { default: Preset::Flag(default), ..Self::new(name, Type::Flag, help) }
    }

    pub const fn number(name: &'static str, min: i64, max: i64, unit: &'static str, help: &'static str) -> Self {
        Self::new(name, Type::Number { min, max, unit }, help)
    }

    /// The first of `allowed` is the default.
    pub const fn choice(name: &'static str, allowed: &'static [&'static str], help: &'static str) -> Self {
        Self { default: Preset::Text(allowed[0]), ..Self::new(name, Type::Choice(allowed), help) }
    }

    pub const fn text(name: &'static str, help: &'static str) -> Self {
        Self::new(name, Type::Text, help)
    }

    pub const fn reference(name: &'static str, kinds: &'static [Kind], help: &'static str) -> Self {
        Self::new(name, Type::Reference(kinds), help)
    }

    pub const fn or(self, default: i64) -> Self {
        Self { default: Preset::Number(default), ..self }
    }

    pub const fn or_decimal(self, default: f64) -> Self {
        Self { default: Preset::Decimal(default), ..self }
    }

    pub const fn or_text(self, default: &'static str) -> Self {
        Self { default: Preset::Text(default), ..self }
    }

    pub const fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn for_new_connections(self) -> Self {
        Self { effect: Effect::NewConnections, ..self }
    }

    pub const fn after_restart(self) -> Self {
        Self { effect: Effect::Restart, needs_restart: true, ..self }
    }

    pub const fn restart_in_weblogic(self) -> Self {
        Self { needs_restart: true, ..self }
    }

    /// When a change takes effect, unless that is at once both here and in WebLogic.
    pub fn timing(&self) -> Option<&'static str> {
        match (self.effect, self.needs_restart) {
            (Effect::AtOnce, false) => None,
            (Effect::AtOnce, true) => Some("In WebLogic a change needs a restart; here it does not."),
            (Effect::NewConnections, false) => Some("A change reaches new connections only."),
            (Effect::NewConnections, true) => {
                Some("In WebLogic a change needs a restart; here it reaches new connections.")
            }
            (Effect::Restart, _) => Some("A change takes effect at the next restart."),
        }
    }

    /// The name as the console would print it: `serverAffinityEnabled` is "Server Affinity Enabled".
    pub fn label(&self) -> String {
        let name = self.name.strip_suffix("Ms").unwrap_or(self.name);
        let is_small = |index: usize| name.as_bytes().get(index).is_some_and(|letter| !letter.is_ascii_uppercase());
        let mut spaced = String::new();
        for (index, letter) in name.char_indices() {
            // A run of capitals is one word.
            if index > 0 && letter.is_ascii_uppercase() && (is_small(index - 1) || is_small(index + 1)) {
                spaced.push(' ');
            }
            spaced.push(letter);
        }
        let word = |word: &str| match word.to_ascii_lowercase().as_str() {
            "jms" | "jndi" | "id" | "xa" | "saf" | "url" => word.to_ascii_uppercase(),
            "qos" => "QoS".to_owned(),
            _ => word[..1].to_ascii_uppercase() + &word[1..],
        };
        spaced.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
    }

    pub fn default_value(&self) -> Option<Value> {
        match self.default {
            Preset::Unset => None,
            Preset::Flag(flag) => Some(flag.into()),
            Preset::Number(number) => Some(number.into()),
            Preset::Decimal(number) => Some(number.into()),
            Preset::Text(text) => Some(text.into()),
        }
    }

    /// Brings a value as people type it (any letter case, quoted numbers, comma lists) to its one stored form,
    /// or says what is wrong with it. A placeholder is kept as written.
    pub fn normalize(&self, value: &Value) -> Result<Value, ValueError> {
        let stored = self.stored_form(value)?;
        // A file could not hold it.
        if stored.as_object().is_some_and(|map| map.keys().any(|key| key.chars().count() > MAX_KEY_CHARS)) {
            return Err(ValueError::LongName(self.name));
        }
        Ok(stored)
    }

    fn stored_form(&self, value: &Value) -> Result<Value, ValueError> {
        let wrong = |wanted: &str| ValueError::Wrong { name: self.name, wanted: wanted.into(), given: describe(value) };
        let text = scalar_text(value);
        let word = text.as_deref().map(str::trim);
        match self.ty {
            _ if self.ty.is_setting() && word.is_some_and(is_placeholder) => Ok(value.clone()),
            Type::Rate => rate::stored_form(value),
            Type::Durations => {
                let one = Self::number(self.name, 0, MAX_TIME_MS, "ms", "");
                // Not at a bare comma: 1,500 is hardly two durations.
                let typed =
                    word.filter(|word| word.contains(", ")).map(|word| word.split(", ").map(Value::from).collect());
                match typed.as_ref().or(value.as_array()) {
                    None => one.stored_form(value),
                    Some(items) if items.is_empty() || items.iter().filter_map(Value::as_str).any(is_placeholder) => {
                        Err(wrong("a whole number, or a list of one or more"))
                    }
                    Some(items) => items.iter().map(|item| one.stored_form(item)).collect(),
                }
            }
            Type::Flag => match word.map(str::to_ascii_lowercase).as_deref() {
                Some("true" | "yes" | "on") => Ok(true.into()),
                Some("false" | "no" | "off") => Ok(false.into()),
                _ => Err(wrong("true or false")),
            },
            Type::Number { min, max, .. } => match word.and_then(whole_number) {
                Some(number) if (min..=max).contains(&number) => Ok(number.into()),
                _ if max >= i64::from(i32::MAX) && word.and_then(whole_number).is_none_or(|number| number < min) => {
                    Err(wrong(&format!("a whole number, {min} or more")))
                }
                _ => Err(wrong(&format!("a whole number from {min} to {max}"))),
            },
            Type::Decimal { min, max } => match word.and_then(|word| word.parse::<f64>().ok()) {
                Some(number) if (min..=max).contains(&number) => Ok(number.into()),
                _ => Err(wrong(&format!("a number from {min} to {max}"))),
            },
            Type::Delay { min } => match (word, word.and_then(whole_number)) {
                (_, Some(number)) if number >= min => Ok(number.to_string().into()),
                (Some(schedule), None) if schedule.contains(' ') => Ok(schedule.into()),
                _ => Err(wrong(&format!("a number of milliseconds, {min} or more"))),
            },
            Type::Choice(allowed) => {
                let found = word.and_then(|word| allowed.iter().find(|choice| letters(choice) == letters(word)));
                found.map(|&choice| choice.into()).ok_or_else(|| wrong(&format!("one of {}", allowed.join(", "))))
            }
            Type::Text if value.is_object() => Err(ValueError::UnquotedBrace(self.name)),
            Type::Text | Type::Selector => text.map(Value::from).ok_or_else(|| wrong("text")),
            Type::Reference(_) | Type::FactoryName | Type::DestinationName => match value {
                // Kept as a list, so that resolution can name the rule that several targets break.
                Value::Array(_) if self.name == "target" => names(value).map(|names| names.join(",").into()),
                _ => word.map(Value::from),
            }
            .ok_or_else(|| wrong("one name")),
            Type::References(_) => names(value).map(Value::from).ok_or_else(|| wrong("a list of names")),
            Type::TextMap => map_values(value, |entry| scalar_text(entry).map(Value::from))
                .ok_or_else(|| wrong("a map of names to text")),
            Type::Weights(_) => match names(value) {
                Some(names) => Some(names.into_iter().map(|name| (name, 1)).collect()),
                None => map_values(value, |entry| {
                    let weight = whole_number(scalar_text(entry)?.trim())?;
                    (1..=i64::from(i32::MAX)).contains(&weight).then(|| weight.into())
                }),
            }
            .ok_or_else(|| wrong("a map of destination names to weights of 1 or more")),
            Type::Properties if !value.is_object() => Err(wrong("a map of names to values")),
            Type::Properties | Type::Data => Ok(value.clone()),
        }
    }
}

/// Why an attribute cannot take a value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    #[error("{name} must be {wanted}, not {given}")]
    Wrong { name: &'static str, wanted: String, given: String },
    #[error("{0} must be text, not a map; put text that starts with {{ in quotes")]
    UnquotedBrace(&'static str),
    #[error("a name in {0} is longer than the limit of {MAX_KEY_CHARS} characters")]
    LongName(&'static str),
    #[error(transparent)]
    Curve(#[from] CurveError),
}

/// Text that a deployment tool fills in later, such as `@@PROP:x@@` or `${x}`.
pub fn is_placeholder(text: &str) -> bool {
    let wrapped_in = |mark: char| text.len() > 2 && text.starts_with(mark) && text.ends_with(mark);
    text.contains("@@") || text.contains("${") || wrapped_in('@') || wrapped_in('$')
}

/// The known word that is closest to a mistyped one.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(80).collect();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        strsim::normalized_damerau_levenshtein(&word, &candidate) + strsim::sorensen_dice(&word, &candidate)
    };
    let scored = known.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, candidate)| candidate)
}

fn letters(word: &str) -> String {
    word.chars().filter(|letter| !matches!(letter, '-' | '_' | ' ')).flat_map(char::to_lowercase).collect()
}

fn whole_number(word: &str) -> Option<i64> {
    let word = word.strip_suffix(['L', 'l']).unwrap_or(word);
    // Not three zeros: 10.000 may be ten thousand.
    word.strip_suffix(".0").or(word.strip_suffix(".00")).unwrap_or(word).replace('_', "").parse().ok()
}

pub(super) fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

fn names(value: &Value) -> Option<Vec<String>> {
    let written: Vec<String> = match value {
        Value::Array(items) => items.iter().map(scalar_text).collect::<Option<_>>()?,
        _ => scalar_text(value)?.split(',').map(str::to_owned).collect(),
    };
    Some(written.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect())
}

fn map_values(value: &Value, convert: impl Fn(&Value) -> Option<Value>) -> Option<Value> {
    value.as_object()?.iter().map(|(name, entry)| Some((name.clone(), convert(entry)?))).collect()
}

pub(super) fn describe(value: &Value) -> String {
    match value {
        Value::Null => "empty".to_owned(),
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "a map".to_owned(),
        _ => value.to_string().chars().take(60).collect(),
    }
}

/// The values that were set, in normalized form. The typed readers fall back on the default,
/// also where a placeholder stands.
#[derive(Clone, Debug, Default)]
pub struct Attributes(
    /// In the order that they were first set. A resource sets so few that a search beats hashing.
    Vec<(&'static str, Value)>,
);

impl PartialEq for Attributes {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().all(|entry| other.0.contains(entry))
    }
}

impl Attributes {
    pub fn get(&self, attribute: &Attribute) -> Option<&Value> {
        Some(&self.0[self.position(attribute.name)?].1)
    }

    pub fn has(&self, attribute: &Attribute) -> bool {
        self.position(attribute.name).is_some()
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(own, _)| *own == name)
    }

    /// Stores a value that is already normalized. Null unsets the attribute.
    pub fn set(&mut self, attribute: &Attribute, value: impl Into<Value>) {
        self.set_named(attribute.name, value.into());
    }

    fn set_named(&mut self, name: &'static str, value: Value) {
        match (self.position(name), value) {
            (Some(position), Value::Null) => drop(self.0.remove(position)),
            (Some(position), value) => self.0[position].1 = value,
            (None, Value::Null) => {}
            (None, value) => self.0.push((name, value)),
        }
    }

    pub fn with(mut self, attribute: &Attribute, value: impl Into<Value>) -> Self {
        self.set(attribute, value);
        self
    }

    /// These values, with the gaps filled from `fallback`.
    pub fn over(&self, fallback: &Self) -> Self {
        let mut filled = fallback.clone();
        self.iter().for_each(|(name, value)| filled.set_named(name, value.clone()));
        filled
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.0.iter().map(|(name, value)| (*name, value))
    }

    pub fn flag(&self, attribute: &Attribute) -> bool {
        self.get(attribute).and_then(Value::as_bool).unwrap_or(attribute.default == Preset::Flag(true))
    }

    pub fn optional_number(&self, attribute: &Attribute) -> Option<i64> {
        let set = self.get(attribute).and_then(|value| value.as_i64().or_else(|| value.as_str()?.parse().ok()));
        set.or(match attribute.default {
            Preset::Number(number) => Some(number),
            Preset::Text(text) => text.parse().ok(),
            _ => None,
        })
    }

    pub fn number(&self, attribute: &Attribute) -> i64 {
        self.optional_number(attribute).unwrap_or(0)
    }

    /// A number for which a negative value means off or unlimited.
    pub fn limit(&self, attribute: &Attribute) -> Option<u64> {
        self.optional_number(attribute).and_then(|number| number.try_into().ok())
    }

    pub fn amount(&self, attribute: &Attribute) -> u64 {
        self.limit(attribute).unwrap_or(0)
    }

    /// One or more.
    pub fn durations_ms(&self, attribute: &Attribute) -> Vec<u64> {
        let listed = self.get(attribute).and_then(Value::as_array);
        listed.map_or_else(|| vec![self.amount(attribute)], |items| items.iter().filter_map(Value::as_u64).collect())
    }

    pub fn decimal(&self, attribute: &Attribute) -> f64 {
        self.get(attribute).and_then(Value::as_f64).or_else(|| attribute.default_value()?.as_f64()).unwrap_or(0.0)
    }

    /// Empty text counts as unset.
    pub fn text(&self, attribute: &Attribute) -> Option<&str> {
        let usable = |text: &&str| match attribute.ty {
            Type::Choice(allowed) => allowed.contains(text),
            _ => !text.is_empty(),
        };
        self.get(attribute).and_then(Value::as_str).filter(usable).or(match attribute.default {
            Preset::Text(text) => Some(text),
            _ => None,
        })
    }

    /// A choice as its enum, which has a variant for each allowed value.
    pub fn choice<T: FromStr + Default>(&self, attribute: &Attribute) -> T {
        let parse = |text: &str| text.parse().unwrap_or_else(|_| panic!("{} has no variant {text}", attribute.name));
        self.text(attribute).map(parse).unwrap_or_default()
    }

    pub fn is(&self, attribute: &Attribute, choice: &str) -> bool {
        debug_assert!(matches!(attribute.ty, Type::Choice(allowed) if allowed.contains(&choice)));
        self.text(attribute) == Some(choice)
    }

    /// The names in a reference, a list of references, or the keys of a map.
    pub fn names(&self, attribute: &Attribute) -> Vec<&str> {
        match self.get(attribute) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            Some(Value::Object(entries)) => entries.keys().map(String::as_str).collect(),
            Some(Value::String(names)) if attribute.name == "target" => {
                names.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
            }
            _ => self.text(attribute).into_iter().collect(),
        }
    }

    pub fn entries(&self, attribute: &Attribute) -> impl Iterator<Item = (&String, &Value)> {
        self.get(attribute).and_then(Value::as_object).into_iter().flatten()
    }
}
