//! An editor for a map, one row an entry: system properties, weights, and typed message properties.

use serde_json::{Map, Value, json};
use yew::prelude::*;

use super::{Button, Choice, Glyph, IconButton, Look, Note, Select, Tone, typed};
use jms_sandbox_core::domain::{Attribute, Type};
use jms_sandbox_core::scenario::properties;

const PROPERTY_TYPES: [&str; 8] = ["String", "int", "long", "double", "float", "boolean", "short", "byte"];

#[derive(Clone, PartialEq)]
struct EntryRow {
    name: String,
    /// Its Java type, for a message property.
    ty: String,
    text: String,
}

#[derive(PartialEq, Properties)]
pub(crate) struct EntriesProps {
    /// The id of its `Field`.
    pub id: AttrValue,
    pub attribute: &'static Attribute,
    pub value: Option<Value>,
    /// Names to offer.
    pub names: Vec<Choice>,
    pub onchange: Callback<Value>,
}

#[component]
pub(crate) fn Entries(props: &EntriesProps) -> Html {
    let attribute = props.attribute;
    let rows = use_state(|| rows_of(attribute, props.value.as_ref()));
    let mistake = use_state_eq(|| None::<String>);
    // Its own change comes back as the value, and must not sweep away a row that is half filled in.
    use_effect_with(props.value.clone(), {
        let (rows, mistake) = (rows.clone(), mistake.setter());
        move |value| {
            if value_of(attribute, &rows) != Ok(value.clone().unwrap_or_default()) {
                rows.set(rows_of(attribute, value.as_ref()));
                mistake.set(None);
            }
        }
    });
    let commit = {
        let (rows, mistake, onchange, old) =
            (rows.setter(), mistake.setter(), props.onchange.clone(), props.value.clone());
        Callback::from(move |edited: Vec<EntryRow>| {
            let value = value_of(attribute, &edited);
            rows.set(edited);
            mistake.set(value.as_ref().err().cloned());
            if let Some(value) = value.ok().filter(|value| value != old.as_ref().unwrap_or_default()) {
                onchange.emit(value);
            }
        })
    };
    let is_typed = attribute.ty == Type::Properties;
    let offered = format!("{}-names", props.id);
    let row = |(index, row): (usize, &EntryRow)| {
        let with = |part: fn(&mut EntryRow) -> &mut String| {
            let rows = (*rows).clone();
            move |text: String| {
                let mut rows = rows.clone();
                *part(&mut rows[index]) = text;
                rows
            }
        };
        let input = |label: &str, value: &str, list: Option<String>, part: fn(&mut EntryRow) -> &mut String| {
            let (while_typing, when_done, rows) = (with(part), with(part), rows.setter());
            html! {
                <input
                    class="input"
                    aria-label={format!("{label} {}", index + 1)}
                    placeholder={label.to_owned()}
                    value={value.to_owned()}
                    {list}
                    autocomplete="off"
                    spellcheck="false"
                    oninput={move |event: InputEvent| rows.set(while_typing(typed(&event)))}
                    onchange={commit.reform(move |event: Event| when_done(typed(&event)))}
                />
            }
        };
        let mut others = (*rows).clone();
        others.remove(index);
        html! {
            <div class={classes!("entry", (attribute.ty == Type::TextMap).then_some("long-name"))}>
                {input("Name", &row.name, Some(offered.clone()), |row| &mut row.name)}
                if is_typed {
                    <Select
                        label={format!("Type {}", index + 1)}
                        choices={PROPERTY_TYPES.map(Choice::new).to_vec()}
                        value={row.ty.clone()}
                        onchange={commit.reform(with(|row| &mut row.ty))}
                    />
                }
                {input(if matches!(attribute.ty, Type::Weights(_)) { "Weight" } else { "Value" }, &row.text, None, |row| &mut row.text)}
                <IconButton label={format!("Remove entry {}", index + 1)} icon={Glyph::Close} onclick={commit.reform(move |()| others.clone())} />
            </div>
        }
    };
    let add = {
        let rows = rows.clone();
        let blank = EntryRow { name: String::new(), ty: PROPERTY_TYPES[0].to_owned(), text: String::new() };
        move |()| rows.set(rows.iter().chain([&blank]).cloned().collect())
    };
    html! {
        <div class="entries" role="group" aria-labelledby={format!("{}-label", props.id)}>
            {for rows.iter().enumerate().map(row)}
            <datalist id={offered.clone()}>for choice in &props.names { <option value={&choice.value} /> }</datalist>
            if let Some(mistake) = &*mistake { <div role="alert"><Note tone={Tone::Danger}>{mistake}</Note></div> }
            <div class="row">
                <Button label={if is_typed { "Add property" } else { "Add entry" }} icon={Glyph::Plus} look={Look::Quiet} onclick={add} />
            </div>
        </div>
    }
}

fn rows_of(attribute: &Attribute, value: Option<&Value>) -> Vec<EntryRow> {
    let Some(value) = value else { return Vec::new() };
    if attribute.ty != Type::Properties {
        let entries = value.as_object().into_iter().flatten();
        return entries
            .map(|(name, entry)| EntryRow { name: name.clone(), ty: String::new(), text: plain_text(entry) })
            .collect();
    }
    let mut rows = Vec::new();
    for (name, values) in properties::read(value).unwrap_or_default() {
        rows.extend(values.iter().map(|value| EntryRow {
            name: name.to_string(),
            ty: value.value_type().java_name().to_owned(),
            text: value.to_string(),
        }));
    }
    rows
}

/// A value without the quotes that JSON puts round text.
pub(super) fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Rows that are not filled in yet are left out. No rows at all is null.
fn value_of(attribute: &Attribute, rows: &[EntryRow]) -> Result<Value, String> {
    let mut entries = Map::new();
    for EntryRow { name, ty, text } in rows {
        let (name, is_property) = (name.trim(), attribute.ty == Type::Properties);
        if name.is_empty() || (text.trim().is_empty() && !(is_property && ty == "String")) {
            continue;
        }
        let value = if is_property { property_value(ty, text) } else { text.trim().into() };
        match entries.get_mut(name) {
            None => drop(entries.insert(name.to_owned(), value)),
            Some(_) if !is_property => return Err(format!("{name} is listed twice.")),
            Some(Value::Array(list)) => list.push(value),
            Some(first) => *first = json!([first.take(), value]),
        }
    }
    if entries.is_empty() {
        return Ok(Value::Null);
    }
    let value = attribute.normalize(&entries.into()).map_err(|error| error.to_string())?;
    if attribute.ty == Type::Properties {
        properties::read(&value).map_err(|error| error.to_string())?;
    }
    Ok(value)
}

/// The shortest way in which a scenario file writes this type.
fn property_value(ty: &str, text: &str) -> Value {
    let word = text.trim();
    let bare = match ty {
        "String" => Some(text.into()),
        "boolean" => word.parse::<bool>().ok().map(Value::from),
        "int" => word.parse::<i32>().ok().map(Value::from),
        _ => None,
    };
    bare.unwrap_or_else(|| json!({ "type": ty, "value": word }))
}
