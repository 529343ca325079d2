//! The fields for a call's arguments. They hand over each key, so that the line of Java follows the typing.

use serde_json::Value;
use yew::prelude::*;

use super::Snapshot;
use crate::sandbox::use_model;
use crate::widgets::{AttributeField, Button, Choice, Field, Look, Select, SelectorField, TextBox, use_id};
use jms_sandbox_core::domain::{Attribute, Type};
use jms_sandbox_core::engine::Engine;
use jms_sandbox_core::scenario::command::call as arg;
use jms_sandbox_core::sim::hands_on::{Class, Draft, Object, Variable};

/// No variable can have this name.
const NULL: &str = "null";

pub(super) fn variable_choice(variable: &Variable, engine: &Engine) -> Choice {
    let state = match variable {
        _ if variable.is_null() => " (null)",
        _ if variable.is_closed(engine) => " (closed)",
        _ => "",
    };
    Choice::worded(variable.name.clone(), format!("{}{state}", variable.name))
}

#[derive(PartialEq, Properties)]
pub(super) struct FieldsProps {
    pub client: Snapshot,
    pub draft: Draft,
    pub onchange: Callback<Draft>,
}

#[component]
pub(super) fn Fields(FieldsProps { client, draft, onchange }: &FieldsProps) -> Html {
    let (shown, stem) = (use_model(), use_id());
    let engine = shown.engine();
    let field = |argument: &'static Attribute| {
        let (id, value) = (format!("{stem}-{}", argument.name), draft.arguments.get(argument).cloned());
        let text = value.as_ref().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let (text, draft_before) = (text.unwrap_or_default(), draft.clone());
        let set = onchange.reform(move |value: Value| draft_before.clone().with(argument, value));
        let set_text = set.reform(|text: String| (!text.is_empty()).then_some(text).into());
        let (is_null, takes_null) = (draft.is_null(argument), draft.method.takes_null(argument, &draft.arguments));
        let set_null = {
            let draft = draft.clone();
            onchange.reform(move |()| draft.clone().with_null(argument))
        };
        let select = |choices: Vec<Choice>, value: &str| {
            html! { <Select id={id.clone()} {choices} value={value.to_owned()} onchange={&set_text} /> }
        };
        let control = match (argument.ty, Class::of_argument(argument)) {
            (_, Some(class)) => {
                let fitting = client.variables.all().iter().filter(|variable| variable.class.is_a(class));
                let none = (!argument.required || (text.is_empty() && !is_null)).then(|| Choice::worded("", "(none)"));
                let held = fitting.map(|held| variable_choice(held, engine));
                let choices: Vec<_> =
                    none.into_iter().chain(held).chain(takes_null.then(|| Choice::new(NULL))).collect();
                let value = if is_null { NULL.to_owned() } else { text };
                let onchange = move |name: String| if name == NULL { set_null.emit(()) } else { set_text.emit(name) };
                html! { <Select id={id.clone()} {choices} {value} {onchange} /> }
            }
            _ if *argument == arg::THREAD => select(
                client.threads().into_iter().map(Choice::new).collect(),
                draft.arguments.text(argument).unwrap_or_default(),
            ),
            _ if *argument == arg::TYPE => {
                select(draft.method.types.iter().map(|known| Choice::new(known.java_name())).collect(), &text)
            }
            (Type::Selector, _) => {
                let from = draft.arguments.text(&arg::FROM).and_then(|name| client.variables.get(name));
                let members = match from.map(|variable| &variable.object) {
                    Some(Object::Destination { address: Ok(address), .. }) => engine.topology().members_of(*address),
                    _ => Vec::new(),
                };
                html! { <SelectorField id={id.clone()} value={text} {members} oninput={&set_text} /> }
            }
            (Type::Text, _) => {
                let onclick = if is_null { set.reform(|()| Value::Null) } else { set_null };
                html! {
                    <div class="hands-on-text">
                        if is_null {
                            <input id={id.clone()} class="input" placeholder={NULL} disabled=true />
                        } else {
                            <TextBox id={id.clone()} value={text} eager=true oncommit={move |text| { set_text.emit(text); Ok(()) }} />
                        }
                        if takes_null || is_null {
                            <Button label={NULL} title="Pass null" look={Look::Quiet} pressed={is_null} single=true {onclick} />
                        }
                    </div>
                }
            }
            (Type::Number { unit, .. }, _) => {
                // Text that is no number goes into the draft as it is, so that the call is refused with the reason.
                let oncommit = move |text: String| {
                    let number = argument.normalize(&text.trim().into());
                    number.map_or_else(|_| set_text.emit(text), |number| set.emit(number));
                    Ok(())
                };
                let placeholder = argument.default_value().map(|value| value.to_string()).unwrap_or_default();
                html! { <TextBox id={id.clone()} value={text} eager=true {unit} {placeholder} {oncommit} /> }
            }
            _ => return html! { <AttributeField attribute={argument} {value} onchange={set} brief=true /> },
        };
        html! { <Field {id} label={argument.label()} help={Html::from(argument.help)}>{control}</Field> }
    };
    let value_type = (!draft.method.types.is_empty()).then_some(&arg::TYPE);
    let thread = (client.threads() != ["main", "other"]).then_some(&arg::THREAD);
    value_type.into_iter().chain(draft.open_arguments()).chain(thread).map(field).collect()
}
