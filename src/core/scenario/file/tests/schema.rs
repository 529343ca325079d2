//! Keeps static/scenario.schema.json equal to the catalog and the verb table.

use serde_json::{Map, Value, json};

use crate::domain::catalog::MAX_TIME_MS;
use crate::domain::{Attribute, Kind, MAX_PER_SECOND, Type};
use crate::engine::Dialect;
use crate::scenario::file::{FORMAT, Gap, TOP_LEVEL};
use crate::scenario::{ControlForm, MAX_CAPTION_CHARS, MAX_CAPTIONS, MAX_CONTROLS};
use crate::scenario::{MAX_VARIANTS, Verb};

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn object(properties: Map<String, Value>, required: &[&str]) -> Value {
    json!({ "type": "object", "additionalProperties": false, "required": required, "properties": properties })
}

fn attribute(attribute: &Attribute) -> (String, Value) {
    let or_later = |own: Value| json!({ "anyOf": [own, reference("later")] });
    let mut schema = match attribute.ty {
        Type::Flag => or_later(json!({ "type": "boolean" })),
        // The largest long is no exact number to a JavaScript editor.
        Type::Number { min, max: i64::MAX, .. } => or_later(json!({ "type": "integer", "minimum": min })),
        Type::Number { min, max, .. } => or_later(json!({ "type": "integer", "minimum": min, "maximum": max })),
        Type::Decimal { min, max } => or_later(json!({ "type": "number", "minimum": min, "maximum": max })),
        Type::Delay { min } => json!({ "type": ["integer", "string", "null"], "minimum": min }),
        // YAML reads true and false, among the choices, as booleans.
        Type::Choice(allowed) => {
            let flags = allowed.iter().filter_map(|choice| choice.parse::<bool>().ok()).map(Value::from);
            or_later(
                json!({ "enum": allowed.iter().map(|&choice| choice.into()).chain(flags).collect::<Vec<Value>>() }),
            )
        }
        Type::Text | Type::Selector | Type::Reference(_) | Type::FactoryName | Type::DestinationName => {
            json!({ "type": ["string", "number", "boolean", "null"] })
        }
        Type::References(_) => {
            json!({ "type": ["array", "string", "null"], "items": { "type": ["string", "number"] } })
        }
        Type::Weights(_) => {
            json!({ "type": ["object", "array", "null"], "additionalProperties": { "type": "integer", "minimum": 1 } })
        }
        Type::TextMap | Type::Properties => json!({ "type": ["object", "null"] }),
        Type::Data => json!({}),
        Type::Durations => {
            let one = json!({ "type": "integer", "minimum": 0, "maximum": MAX_TIME_MS });
            json!({ "anyOf": [one, { "type": "array", "minItems": 1, "items": one }, reference("later")] })
        }
        Type::Rate => {
            let rate = json!({ "type": "number", "minimum": 0, "maximum": MAX_PER_SECOND });
            let point = Map::from_iter([("atMs".to_owned(), time("When.")), ("perSecond".to_owned(), rate)]);
            let curve = json!({ "type": "array", "minItems": 1, "items": object(point, &["atMs", "perSecond"]) });
            json!({ "anyOf": [{ "type": "number", "exclusiveMinimum": 0, "maximum": MAX_PER_SECOND }, curve, reference("later")] })
        }
    };
    let unit = if let Type::Number { unit: unit @ ("ms" | "s" | "bytes"), .. } = attribute.ty {
        format!(" In {unit}.")
    } else {
        String::new()
    };
    schema["description"] = format!("{}{unit}", attribute.help).into();
    attribute.default_value().into_iter().for_each(|default| schema["default"] = default);
    (attribute.name.to_owned(), schema)
}

fn lists(holds: impl Fn(Kind) -> bool) -> Map<String, Value> {
    let list = |kind: &Kind| {
        (kind.list_key().to_owned(), json!({ "type": ["array", "null"], "items": reference(kind.key()) }))
    };
    Kind::ALL.iter().filter(|&&kind| holds(kind)).map(list).collect()
}

/// Only the name is required, since a file may hold an incomplete domain.
fn resource(kind: Kind) -> Value {
    let required: &[&str] = if kind == Kind::Domain { &[] } else { &["name"] };
    let mut properties: Map<_, _> =
        required.iter().map(|&name| (name.to_owned(), json!({ "type": ["string", "number"] }))).collect();
    properties.extend(kind.attributes().map(attribute));
    properties.extend(lists(|held| match kind {
        Kind::Domain => held != Kind::Domain && !held.in_module() && !held.is_client(),
        _ => kind == Kind::Module && held.in_module(),
    }));
    let mut schema = object(properties, required);
    schema["description"] = kind.help().into();
    schema
}

fn time(help: &'static str) -> Value {
    attribute(&Attribute::number("", 0, MAX_TIME_MS, "ms", help)).1
}

fn step() -> Value {
    let arguments = |verb: &Verb| {
        let mut properties =
            Map::from_iter([("atMs".to_owned(), json!({})), ("do".to_owned(), json!({ "description": verb.help() }))]);
        properties.extend(verb.arguments().iter().copied().map(attribute));
        // An edit of the domain itself has no name.
        let required = verb
            .arguments()
            .iter()
            .filter(|argument| argument.required && (*verb != Verb::Set || argument.name != "name"));
        let required: Vec<_> = required.map(|argument| argument.name).collect();
        json!({ "if": { "required": ["do"], "properties": { "do": { "const": verb.name() } } }, "then": object(properties, &required) })
    };
    json!({
        "type": "object",
        "required": ["do"],
        "properties": { "atMs": time("When it happens."), "do": { "enum": Verb::ALL.iter().map(|verb| verb.name()).collect::<Vec<_>>() } },
        "allOf": Verb::ALL.iter().map(arguments).collect::<Vec<_>>(),
    })
}

fn described(keys: &[(&str, Value, &str)], required: &[&str]) -> Value {
    let property = |(key, schema, help): &(&str, Value, &str)| {
        let mut schema = schema.clone();
        schema["description"] = (*help).into();
        ((*key).to_owned(), schema)
    };
    object(keys.iter().map(property).collect(), required)
}

fn controls() -> Value {
    let (text, number) = (json!({ "type": ["string", "number"] }), json!({ "type": "number" }));
    let steps = ("steps", json!({ "type": "array", "items": reference("step") }), "Commands that follow the turn.");
    let caption = ("caption", text.clone(), "Says why, after the turn. {value} stands for the new value.");
    let label = ("label", text.clone(), "Its name.");
    let option =
        described(&[label.clone(), ("value", json!({}), "For the attribute."), steps.clone(), caption.clone()], &[]);
    let keys = [
        label,
        ("type", json!({ "enum": ControlForm::NAMES }), "How it looks."),
        ("kind", json!({ "enum": Kind::KEYS }), "The kind of resource that it sets."),
        ("name", text.clone(), "That resource's name."),
        ("module", text.clone(), "Its module, where more than one could be meant."),
        ("attribute", text, "The attribute that it sets."),
        ("min", number.clone(), "A slider's lowest value."),
        ("max", number.clone(), "A slider's highest value."),
        ("step", number, "A slider's step."),
        ("whenOff", option.clone(), "A switch that is turned off."),
        ("whenOn", option.clone(), "A switch that is turned on."),
        ("options", json!({ "type": "array", "items": option }), "Of a choice, or those that a button takes in turn."),
        steps,
        caption,
    ];
    json!({ "description": "The knobs above the stage.", "type": "array", "maxItems": MAX_CONTROLS, "items": described(&keys, &["label", "type"]) })
}

fn captions() -> Value {
    let keys = [
        ("atMs", time(""), "When it appears."),
        ("text", json!({ "type": "string", "maxLength": MAX_CAPTION_CHARS }), "What it says."),
        ("kind", json!({ "enum": Kind::KEYS }), "The kind of resource that it speaks of."),
        ("name", json!({ "type": ["string", "number"] }), "That resource's name."),
    ];
    json!({ "description": "Captions for moments of the run.", "type": "array", "maxItems": MAX_CAPTIONS, "items": described(&keys, &["atMs", "text"]) })
}

fn schema() -> Value {
    let mut definitions: Map<_, _> = Kind::ALL.iter().map(|&kind| (kind.key().to_owned(), resource(kind))).collect();
    definitions.insert("step".to_owned(), step());
    let later = json!({ "description": "Unset, or a placeholder.", "type": ["string", "null"], "pattern": "@@|\\$\\{|^@.+@$|^\\$.+\\$$" });
    definitions.insert("later".to_owned(), later);
    let dialects: Vec<Value> = Dialect::NAMES.iter().map(|&name| name.into()).chain([json!(2), json!(1.1)]).collect();
    let gap = Gap::KEYS.iter().map(|&key| (key.to_owned(), json!({ "type": ["string", "integer"] }))).collect();
    let gaps = json!({ "description": "What import left out.", "type": "array", "items": object(gap, &["code"]) });
    let changes = json!({ "description": "Script steps. Without atMs, one holds from the start.", "type": "array", "items": reference("step") });
    let variant =
        Map::from_iter([("name".to_owned(), json!({ "type": ["string", "number"] })), ("changes".to_owned(), changes)]);
    let imported = [
        ("declared", reference("domain")),
        ("assumed", reference("domain")),
        ("gaps", gaps),
        ("hosts", json!({ "type": "array", "items": { "type": "string" } })),
    ];
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "JMS Sandbox scenario",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "$schema": { "type": "string" },
            "format": { "description": "The version of this format.", "type": "integer", "minimum": 1, "maximum": FORMAT },
            "name": { "description": "A title.", "type": "string" },
            "description": { "description": "A sentence on what to look at.", "type": "string" },
            "seed": { "description": "Fixes every random draw.", "type": "integer", "minimum": 0 },
            "dialect": { "description": "The edition of JMS.", "enum": dialects },
            "domain": reference("domain"),
            "clients": object(lists(Kind::is_client), &[]),
            "script": { "type": "array", "items": { "allOf": [reference("step"), { "type": "object", "required": ["atMs"] }] } },
            "warmUpMs": time("What is sent before this counts in no latency, and this time in no utilization."),
            "compare": { "description": "Variants to run side by side.", "type": "array", "maxItems": MAX_VARIANTS, "items": object(variant, &[]) },
            "rehearsal": {
                "description": "How failures are rehearsed.", "type": "object", "additionalProperties": false,
                "properties": {
                    "outageMs": time("How long each fault lasts. Unset, long enough for the domain's failover delays."),
                    "forbid": {
                        "description": "The harms that must not happen. Unset, lost and stuck.",
                        "type": "array", "items": { "enum": crate::scenario::Harm::NAMES },
                    },
                },
            },
            "controls": controls(),
            "captions": captions(),
            "accepted": { "description": "Advice not to raise: for a check's code, the names of the resources.", "type": "object", "additionalProperties": { "type": "array" } },
            "untilMs": time("The last simulated millisecond."),
            "expect": { "description": "Any part of the report.", "type": "object" },
            "imported": object(imported.into_iter().map(|(key, schema)| (key.to_owned(), schema)).collect(), &[]),
        },
        "definitions": definitions,
    })
}

#[test]
fn snapshot_of_the_schema() {
    let schema = schema();
    assert_eq!(schema["properties"].as_object().unwrap().len(), TOP_LEVEL.len());
    assert!(TOP_LEVEL.iter().all(|&key| schema["properties"].get(key).is_some()));
    // One line for each definition keeps the download small and a change easy to find.
    let lines = Kind::KEYS.iter().chain(&["step", "later"]).fold(schema.to_string(), |text, key| {
        let definition = format!("\"{key}\":{}", schema["definitions"][key]);
        text.replacen(&definition, &format!("\n{definition}"), 1)
    });
    expect_test::expect_file!["../../../../../static/scenario.schema.json"].assert_eq(&(lines + "\n"));
}
