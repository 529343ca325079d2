//! A knob as data: what it is bound to, and what else a turn does. `knob` turns it.

use serde_json::Value;

use super::Command;
use crate::domain::{Attribute, Model, Resource, ResourceKey, Type};

pub const MAX_CONTROLS: usize = 12;
pub const MAX_LABEL_CHARS: usize = 80;
/// A pinned number above this stands for "no limit", which no slider can show.
const LARGEST_SLID: f64 = 1e8;

#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    pub label: String,
    pub form: ControlForm,
    pub binding: Option<Binding>,
    /// A switch has two: off, then on.
    pub options: Vec<ControlOption>,
    /// After every turn.
    pub steps: Vec<Command>,
    /// For a turn whose option has none.
    pub caption: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ControlForm {
    Switch,
    Slider {
        min: f64,
        max: f64,
        step: f64,
    },
    Choice,
    /// With options, it offers the one after that which holds, as Start follows Crash.
    Button,
    /// The attribute's own field, as in the inspector.
    Field,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// It may lack its module.
    pub resource: ResourceKey,
    pub attribute: &'static Attribute,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ControlOption {
    pub label: String,
    /// For the bound attribute. Null unsets it.
    pub value: Value,
    pub steps: Vec<Command>,
    pub caption: String,
}

impl ControlForm {
    pub const NAMES: &[&str] = &["switch", "slider", "choice", "button", "field"];

    pub fn name(self) -> &'static str {
        match self {
            Self::Switch => "switch",
            Self::Slider { .. } => "slider",
            Self::Choice => "choice",
            Self::Button => "button",
            Self::Field => "field",
        }
    }
}

impl Binding {
    pub fn find<'a>(&self, model: &'a Model) -> Option<&'a Resource> {
        let ResourceKey { kind, module, name } = &self.resource;
        let by_name = || model.of_kind(*kind).find(|other| module.is_none() && other.key.name == *name);
        model.get(&self.resource).or_else(by_name)
    }

    /// What is set, or else the default.
    pub fn value(&self, model: &Model) -> Value {
        self.or_default(self.find(model).and_then(|resource| resource.attributes.get(self.attribute)))
    }

    pub fn or_default(&self, value: Option<&Value>) -> Value {
        value.filter(|value| !value.is_null()).cloned().or_else(|| self.attribute.default_value()).unwrap_or_default()
    }

    /// One for each value of a flag or a choice, and none for any other attribute.
    pub(super) fn plain_options(&self) -> Vec<ControlOption> {
        let option = |label: &str, value: Value| ControlOption { label: label.to_owned(), value, ..Default::default() };
        match self.attribute.ty {
            Type::Flag => vec![option("", false.into()), option("", true.into())],
            Type::Choice(allowed) => allowed.iter().map(|&choice| option(choice, choice.into())).collect(),
            _ => Vec::new(),
        }
    }
}

impl Control {
    /// The knob that suits an attribute whose value is `now`.
    pub fn pinned(binding: Binding, now: &Value) -> Self {
        let attribute = binding.attribute;
        let number = now.as_f64().filter(|number| (0.0..LARGEST_SLID).contains(number));
        let slider = |min: f64, max: f64, now: f64| {
            let max = max.min((now * 5.0).max(20.0));
            // Whole steps, of which there are at most a few hundred.
            let step = 10_f64.powi(max.log10() as i32 - 2).max(1.0);
            let min = if step > 1.0 { (min / step).ceil() * step } else { min };
            if min < max { ControlForm::Slider { min, max, step } } else { ControlForm::Field }
        };
        let form = match (attribute.ty, number) {
            (Type::Flag, _) => ControlForm::Switch,
            (Type::Choice(_), _) => ControlForm::Choice,
            (Type::Number { min: min @ 0.., max, .. }, Some(now)) => slider(min as f64, max as f64, now),
            (Type::Durations, Some(now)) => slider(0.0, f64::MAX, now),
            (Type::Rate, Some(now @ 1.0..)) => slider(1.0, f64::MAX, now),
            (Type::Decimal { min, max: max @ ..=1.0 }, Some(_)) => ControlForm::Slider { min, max, step: 0.05 },
            _ => ControlForm::Field,
        };
        let label =
            format!("{} of {}", attribute.label(), binding.resource.name).chars().take(MAX_LABEL_CHARS).collect();
        let options = binding.plain_options();
        Self { label, form, binding: Some(binding), options, steps: Vec::new(), caption: String::new() }
    }

    pub fn commands_mut(&mut self) -> impl Iterator<Item = &mut Command> {
        self.steps.iter_mut().chain(self.options.iter_mut().flat_map(|option| &mut option.steps))
    }
}
