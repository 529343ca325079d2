//! The field for any attribute, derived from its description in the catalog.

use serde_json::Value;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::entries::{Entries, plain_text};
use super::{
    Checklist, Choice, Field, Glyph, Icon, Select, SelectorField, Switch, TextBox, counted, destination_choices,
    factory_choices, finding_note, resource_choices, rule_tag, use_id,
};
use crate::sandbox::use_model;
use jms_sandbox_core::domain::catalog::{INT, LONG, environment};
use jms_sandbox_core::domain::{Attribute, Attributes, Finding, MemberId, ResourceKey, Type};
use jms_sandbox_core::study::values;
use jms_sandbox_web::lab::typed::duration_ms;

/// The value of the choice that turns a list of JNDI names into a text box. No name has a line end in it.
const ANOTHER: &str = "\n";
/// A longer choice does not fit beside its label.
const INLINE_CHARS: usize = 14;
/// The catalog's help is about how a file writes them.
const PROPERTIES_HELP: &str = "Typed values that selectors can test. Repeat a name to send its values in turn. {n} in a string is the number of the send.";
const KNOWN_SYSTEM_PROPERTIES: [&str; 2] =
    ["weblogic.jms.ProducerLoadBalancingPolicy", "weblogic.jms.saf.ExactlyOnceLoadBalancingPolicy"];

#[derive(PartialEq, Properties)]
pub(crate) struct AttributeFieldProps {
    pub attribute: &'static Attribute,
    /// In place of the attribute's own.
    #[prop_or_default]
    pub label: Option<String>,
    /// What is set, in normalized form.
    pub value: Option<Value>,
    /// A normalized value, or null to unset it.
    pub onchange: Callback<Value>,
    /// The resource that it belongs to, which decides what it can refer to.
    #[prop_or_default]
    pub owner: Option<ResourceKey>,
    /// What stands in for the catalog's default, and where that comes from, such as "template t1".
    #[prop_or_default]
    pub inherited: Option<(Value, AttrValue)>,
    #[prop_or_default]
    pub findings: Vec<Finding>,
    /// For a text attribute: makes it a choice among these.
    #[prop_or_default]
    pub choices: Option<Vec<Choice>>,
    /// For a selector: whose messages to try it on.
    #[prop_or_default]
    pub members: Vec<MemberId>,
    /// For dialogs: only the help, with no default, rule, or mark on a value that is set.
    #[prop_or_default]
    pub brief: bool,
    /// Its section already says when a change takes effect.
    #[prop_or_default]
    pub delay_is_said: bool,
    /// Stands beside the label, given the value that is in effect.
    #[prop_or_default]
    pub beside: Option<Callback<Value, Html>>,
}

#[component]
pub(crate) fn AttributeField(props: &AttributeFieldProps) -> Html {
    let (id, shown, typing_name) = (use_id(), use_model(), use_state_eq(|| false));
    let attribute = props.attribute;
    let fallback = props.inherited.clone().map(|(value, _)| value).or_else(|| attribute.default_value());
    let effective = props.value.clone().or_else(|| fallback.clone());
    let text = effective.as_ref().map(plain_text).unwrap_or_default();
    let set_text = props.value.as_ref().map(|value| match attribute.ty {
        Type::Durations => values::worded(value),
        _ => plain_text(value),
    });
    let set_text = set_text.unwrap_or_default();
    let resources = |kinds| resource_choices(&shown, kinds, props.owner.as_ref());

    let text_box = |unit: Option<&'static str>| {
        let onchange = props.onchange.clone();
        let oncommit = move |text: String| read(attribute, text).map(|value| onchange.emit(value));
        let placeholder = fallback.as_ref().map(worded).unwrap_or_default();
        let multiline = attribute.ty == Type::Data || set_text.contains('\n');
        html! { <TextBox id={&id} value={set_text.clone()} {placeholder} {unit} {multiline} {oncommit} /> }
    };
    let select = |mut choices: Vec<Choice>, or_another: bool| {
        if !text.is_empty() && !choices.iter().any(|choice| choice.value == text) {
            choices.insert(0, Choice::new(&text));
        }
        if text.is_empty() || (fallback.is_none() && !attribute.required) {
            choices.insert(0, Choice::worded("", if attribute.required { "Choose…" } else { "(not set)" }));
        }
        choices.extend(or_another.then(|| Choice::worded(ANOTHER, "Another name…")));
        let (onchange, typing_name) = (props.onchange.clone(), typing_name.setter());
        let onchange = move |picked: String| match picked.as_str() {
            ANOTHER => typing_name.set(true),
            "" => onchange.emit(Value::Null),
            _ => onchange.emit(picked.into()),
        };
        html! { <Select id={&id} {choices} value={text.clone()} {onchange} /> }
    };
    let entries = |names: Vec<Choice>| {
        html! { <Entries id={&id} {attribute} value={props.value.clone()} {names} onchange={&props.onchange} /> }
    };
    use_effect_with(props.value.clone(), {
        let typing_name = typing_name.setter();
        move |_| typing_name.set(false)
    });
    // The text box takes the place of the list that had the focus.
    use_effect_with((*typing_name, id.clone()), |(is_typing, id)| {
        let text_box = gloo::utils::document().get_element_by_id(id).filter(|_| *is_typing);
        text_box.map(|text_box| text_box.unchecked_into::<HtmlElement>().focus());
    });

    let (inline, control) = match attribute.ty {
        Type::Flag => {
            let on = effective.as_ref().and_then(Value::as_bool).unwrap_or(fallback == Some(true.into()));
            (true, html! { <Switch id={&id} {on} onchange={props.onchange.reform(Value::from)} /> })
        }
        Type::Number { unit, .. } => (true, text_box(Some(unit))),
        Type::Decimal { .. } => (true, text_box(Some(""))),
        Type::Delay { .. } | Type::Durations => (true, text_box(Some("ms"))),
        Type::Rate => {
            let points = props.value.as_ref().and_then(Value::as_array);
            let curve = points.map(|points| format!("A curve of {}", counted(points.len() as u64, "point")));
            (true, curve.map_or_else(|| text_box(Some("per s")), |curve| html! { <output id={&id}>{curve}</output> }))
        }
        Type::Text | Type::Data => {
            (false, props.choices.clone().map_or_else(|| text_box(None), |choices| select(choices, false)))
        }
        Type::Choice(allowed) => (
            allowed.iter().all(|choice| choice.len() <= INLINE_CHARS),
            select(allowed.iter().map(Choice::new).collect(), false),
        ),
        Type::Reference(kinds) => (true, select(resources(kinds), false)),
        Type::FactoryName | Type::DestinationName if *typing_name => (false, text_box(None)),
        Type::FactoryName => (false, select(factory_choices(shown.topology()), true)),
        Type::DestinationName => (false, select(destination_choices(shown.topology()), true)),
        Type::References(kinds) => {
            let values = Attributes::default().with(attribute, effective.clone());
            let picked: Vec<_> = values.names(attribute).into_iter().map(str::to_owned).collect();
            let mut choices = resources(kinds);
            let missing = picked.iter().filter(|name| !choices.iter().any(|choice| choice.value == **name));
            choices.extend(missing.map(|name| Choice::new(name).under("Missing")).collect::<Vec<_>>());
            let onchange = props.onchange.reform(|names: Vec<String>| (!names.is_empty()).then_some(names).into());
            (false, html! { <Checklist id={&id} {choices} {picked} {onchange} /> })
        }
        Type::Selector => {
            let oncommit = props.onchange.reform(|text: String| (!text.trim().is_empty()).then_some(text).into());
            (
                false,
                html! { <SelectorField id={&id} value={set_text.clone()} members={props.members.clone()} {oncommit} /> },
            )
        }
        Type::TextMap if *attribute == environment::SYSTEM_PROPERTIES => {
            (false, entries(KNOWN_SYSTEM_PROPERTIES.map(Choice::new).to_vec()))
        }
        Type::Weights(kinds) => (false, entries(resources(kinds))),
        Type::TextMap | Type::Properties => (false, entries(Vec::new())),
    };

    let label = props.label.clone().unwrap_or_else(|| attribute.label());
    let reset = html! {
        if props.value.is_some() && !props.brief && !attribute.required {
            <button type="button" class="reset" aria-label={format!("Reset {label}")} title="This value is set. Reset it." onclick={props.onchange.reform(|_| Value::Null)}>
                <Icon glyph={Glyph::Reset} />
            </button>
        }
    };
    let beside = props.beside.as_ref().map(|beside| beside.emit(effective.clone().unwrap_or_default()));
    let mark = html! { <>{reset}{beside}</> };
    html! {
        <Field id={&id} {label} {inline} {mark} help={help(props, fallback.as_ref())}>
            {control}
            {for props.findings.iter().map(finding_note)}
        </Field>
    }
}

fn help(props: &AttributeFieldProps, fallback: Option<&Value>) -> Html {
    let attribute = props.attribute;
    html! {
        <>
            {if attribute.ty == Type::Properties { PROPERTIES_HELP } else { attribute.help }}
            if !props.brief {
                if let Some((value, source)) = &props.inherited {
                    if !source.is_empty() { {format!(" From {source}: {}.", worded(value))} }
                } else if let Some(default) = fallback.filter(|_| props.value.is_some()) {
                    {format!(" Default: {}.", worded(default))}
                }
                if let Some(delay) = attribute.timing().filter(|_| !props.delay_is_said) { {" "}{delay} }
                {rule_tag(attribute.rule)}
            }
        </>
    }
}

/// Typed text as the attribute's value. Blank unsets it.
fn read(attribute: &Attribute, text: String) -> Result<Value, String> {
    if text.trim().is_empty() {
        Ok(Value::Null)
    } else if attribute.ty == Type::Data {
        serde_json::from_str(&text).map_err(|error| format!("This is not JSON: {error}."))
    } else {
        let is_ms = matches!(attribute.ty, Type::Number { unit: "ms", .. } | Type::Delay { .. } | Type::Durations);
        let span = duration_ms(&text).ok().filter(|_| is_ms);
        let value = attribute.normalize(&span.map_or(text, |ms| ms.to_string()).into());
        value.map_err(|error| error.to_string().replacen(attribute.name, &attribute.label(), 1) + ".")
    }
}

fn worded(value: &Value) -> String {
    match value {
        Value::Bool(on) => if *on { "on" } else { "off" }.to_owned(),
        _ if matches!(value.as_i64(), Some(INT | LONG)) => "no limit".to_owned(),
        _ => plain_text(value),
    }
}
