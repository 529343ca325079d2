//! Reads and writes the parts of a scenario that only show it: knobs, captions and accepted advice.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::Fields;
use super::read::{command, text_of, time_ms, value};
use crate::document::{Node, ReadError, excerpt};
use crate::domain::{Attribute, Kind, ResourceKey, Type, nearest};
use crate::scenario::command::argument::KIND;
use crate::scenario::{
    Binding, Caption, Command, Control, ControlForm, ControlOption, MAX_CAPTION_CHARS, MAX_CAPTIONS, MAX_CONTROLS,
    MAX_LABEL_CHARS,
};
use crate::sort::OrderBy;

const CONTROL: &[&str] = &[
    "label",
    "type",
    "kind",
    "name",
    "module",
    "attribute",
    "min",
    "max",
    "step",
    "whenOff",
    "whenOn",
    "options",
    "steps",
    "caption",
];
const SWITCH_KEYS: [&str; 2] = ["whenOff", "whenOn"];

fn limited<'a>(node: &'a Node, key: &str, most: usize) -> Result<&'a [Node], ReadError> {
    let items = node.items(key)?;
    items
        .get(most)
        .map_or(Ok(items), |extra| Err(extra.place.error(format!("there are more {key} than the limit of {most}"))))
}

pub(super) fn read_controls(node: &Node) -> Result<Vec<Control>, ReadError> {
    limited(node, "controls", MAX_CONTROLS)?.iter().map(control).collect()
}

fn control(node: &Node) -> Result<Control, ReadError> {
    let fields = Fields::of(node, "a control", CONTROL)?;
    let is_bound = ["kind", "name", "attribute"].iter().any(|key| fields.get(key).is_some());
    let binding = is_bound.then(|| binding(&fields)).transpose()?;
    let form = form(&fields, binding.as_ref())?;
    let foreign: &[&str] = match form {
        ControlForm::Switch => &["min", "max", "step", "options"],
        ControlForm::Slider { .. } => &["whenOff", "whenOn", "options"],
        ControlForm::Choice | ControlForm::Button => &["min", "max", "step", "whenOff", "whenOn"],
        ControlForm::Field => &["min", "max", "step", "whenOff", "whenOn", "options"],
    };
    if let Some((key, node)) = foreign.iter().find_map(|key| Some((key, fields.get(key)?))) {
        return Err(node.place.error(format!("a {} has no {key}", form.name())));
    }
    let read_option = |node: &Node| option(node, binding.as_ref());
    let plain = binding.as_ref().map(Binding::plain_options).unwrap_or_default();
    let options = match form {
        ControlForm::Switch => {
            let is_flag = binding.as_ref().is_some_and(|binding| binding.attribute.ty == Type::Flag);
            let side = |(index, key): (usize, &str)| match fields.get(key) {
                None if is_flag => Ok(plain[index].clone()),
                Some(node) if is_flag && node.get("value").is_none() => {
                    Ok(ControlOption { value: plain[index].value.clone(), ..read_option(node)? })
                }
                _ => read_option(fields.need(key)?),
            };
            SWITCH_KEYS.into_iter().enumerate().map(side).collect::<Result<_, _>>()?
        }
        ControlForm::Choice if fields.get("options").is_none() && !plain.is_empty() => plain,
        ControlForm::Choice => fields.list("options", 2, read_option)?,
        ControlForm::Button => fields.list("options", usize::from(binding.is_some()), read_option)?,
        ControlForm::Slider { .. } | ControlForm::Field => Vec::new(),
    };
    fields.need("label")?;
    Ok(Control {
        label: fields.short_text("label", MAX_LABEL_CHARS)?,
        steps: steps(&fields, usize::from(form == ControlForm::Button && options.is_empty()))?,
        caption: fields.short_text("caption", MAX_CAPTION_CHARS)?,
        form,
        binding,
        options,
    })
}

fn kind(node: &Node) -> Result<Kind, ReadError> {
    let named = value(&KIND, node)?;
    named.as_str().and_then(Kind::from_key).ok_or_else(|| node.place.error(format!("unknown kind {}", node.describe())))
}

fn binding(fields: &Fields) -> Result<Binding, ReadError> {
    let (kind, wanted) = (kind(fields.need("kind")?)?, fields.line("attribute")?);
    let Some(attribute) = kind.attributes().find(|attribute| attribute.name.eq_ignore_ascii_case(&wanted)) else {
        let closest = nearest(&wanted, kind.attributes().map(|attribute| attribute.name)).unwrap_or_default();
        let message = format!("a {} has no attribute {}; the nearest is {closest}", kind.noun(), excerpt(&wanted));
        return Err(fields.need("attribute")?.place.error(message));
    };
    if kind == Kind::Domain {
        return Ok(Binding { resource: ResourceKey::domain(), attribute });
    }
    let module = fields.get("module").filter(|_| kind.in_module()).map(|_| fields.line("module")).transpose()?;
    Ok(Binding {
        resource: ResourceKey { kind, module: module.map(Into::into), name: fields.line("name")?.into() },
        attribute,
    })
}

fn form(fields: &Fields, binding: Option<&Binding>) -> Result<ControlForm, ReadError> {
    let node = fields.need("type")?;
    let bound = || binding.ok_or_else(|| node.place.error("a slider or a field needs kind, name and attribute"));
    match value(&Attribute::choice("type", ControlForm::NAMES, ""), node)?.as_str() {
        Some("switch") => Ok(ControlForm::Switch),
        Some("choice") => Ok(ControlForm::Choice),
        Some("button") => Ok(ControlForm::Button),
        Some("field") => bound().map(|_| ControlForm::Field),
        Some("slider") => slider(fields, bound()?.attribute),
        _ => Err(node.place.error(format!("type cannot be the placeholder {}", node.describe()))),
    }
}

fn slider(fields: &Fields, attribute: &Attribute) -> Result<ControlForm, ReadError> {
    let number = |key: &str| {
        let node = fields.need(key)?;
        let stored = value(attribute, node)?;
        // A delay is stored as text.
        let number = stored.as_f64().or_else(|| stored.as_str()?.parse().ok());
        number.filter(|number| number.is_finite() && attribute.ty.is_number()).ok_or_else(|| {
            node.place.error(format!("a slider needs an attribute that is a number, and a number as its {key}"))
        })
    };
    let (min, max) = (number("min")?, number("max")?);
    if min >= max {
        return Err(fields.need("max")?.place.error("max must be more than min"));
    }
    let step = match fields.get("step") {
        None => 1.0,
        Some(node) => {
            let step = node.text().and_then(|text| text.trim().parse().ok());
            step.filter(|step: &f64| *step > 0.0 && step.is_finite())
                .ok_or_else(|| node.place.error("step must be a number above 0"))?
        }
    };
    Ok(ControlForm::Slider { min, max, step })
}

fn option(node: &Node, binding: Option<&Binding>) -> Result<ControlOption, ReadError> {
    let fields = Fields::of(node, "an option", &["label", "value", "steps", "caption"])?;
    let value = match (fields.get("value"), binding) {
        (Some(node), Some(binding)) => value(binding.attribute, node)?,
        (Some(node), None) => return Err(node.place.error("a value needs a control with kind, name and attribute")),
        (None, _) => Value::Null,
    };
    Ok(ControlOption {
        label: fields.short_text("label", MAX_LABEL_CHARS)?,
        value,
        steps: steps(&fields, 0)?,
        caption: fields.short_text("caption", MAX_CAPTION_CHARS)?,
    })
}

fn steps(fields: &Fields, fewest: usize) -> Result<Vec<Command>, ReadError> {
    fields.list("steps", fewest, |node| command(node, &[]))
}

pub(super) fn read_captions(node: &Node) -> Result<Vec<Caption>, ReadError> {
    let caption = |node: &Node| {
        let fields = Fields::of(node, "a caption", &["atMs", "text", "kind", "name"])?;
        fields.need("text")?;
        let is_focused = fields.get("kind").or(fields.get("name")).is_some();
        Ok(Caption {
            at_ms: time_ms(fields.need("atMs")?, "atMs")?,
            text: fields.short_text("text", MAX_CAPTION_CHARS)?,
            focus: if is_focused { Some((kind(fields.need("kind")?)?, fields.line("name")?)) } else { None },
        })
    };
    let mut captions =
        limited(node, "captions", MAX_CAPTIONS)?.iter().map(caption).collect::<Result<Vec<_>, ReadError>>()?;
    captions.order_by_key(|caption| caption.at_ms);
    Ok(captions)
}

pub(super) fn read_accepted(node: &Node) -> Result<IndexMap<String, Vec<String>>, ReadError> {
    let mut accepted = IndexMap::<_, Vec<_>>::new();
    for entry in node.entries("accepted")? {
        let names = accepted.entry(entry.key.trim().to_lowercase()).or_default();
        for name in entry.value.items(&entry.key)? {
            names.push(text_of(name, "a name")?.trim().to_owned());
        }
    }
    Ok(accepted)
}

/// Without the keys that say nothing.
fn without_blanks(mut object: Value) -> Value {
    let is_blank =
        |key: &str, value: &Value| value.is_null() || *value == json!([]) || (*value == "" && key == "caption");
    object.as_object_mut().into_iter().for_each(|object| object.retain(|key, value| !is_blank(key, value)));
    object
}

fn step_values(steps: &[Command]) -> Value {
    steps.iter().map(Command::to_value).collect()
}

fn option_value(ControlOption { label, value, steps, caption }: &ControlOption) -> Value {
    let label = Some(label).filter(|label| !label.is_empty());
    without_blanks(json!({ "label": label, "value": value, "steps": step_values(steps), "caption": caption }))
}

pub(super) fn control_value(control: &Control) -> Value {
    let mut object = json!({ "label": control.label, "type": control.form.name() });
    if let Some(Binding { resource, attribute }) = &control.binding {
        object["kind"] = resource.kind.key().into();
        object["name"] = (*resource.name).into();
        object["module"] = resource.module.as_deref().into();
        object["attribute"] = attribute.name.into();
    }
    let options = control.options.iter().map(option_value);
    match control.form {
        ControlForm::Switch => SWITCH_KEYS.into_iter().zip(options).for_each(|(key, option)| object[key] = option),
        ControlForm::Slider { min, max, step } => {
            for (key, number) in [("min", min), ("max", max), ("step", step)] {
                object[key] =
                    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() };
            }
        }
        ControlForm::Choice | ControlForm::Button | ControlForm::Field => object["options"] = options.collect(),
    }
    object["steps"] = step_values(&control.steps);
    object["caption"] = control.caption.as_str().into();
    without_blanks(object)
}

pub(super) fn caption_value(Caption { at_ms, text, focus }: &Caption) -> Value {
    let (kind, name) = focus.as_ref().map(|(kind, name)| (kind.key(), name)).unzip();
    without_blanks(json!({ "atMs": at_ms, "text": text, "kind": kind, "name": name }))
}
