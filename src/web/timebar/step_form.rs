//! The dialog that adds or changes a script step. Its fields come from the verb's arguments.

use serde_json::Value;
use yew::prelude::*;

use crate::sandbox::{use_model, use_sandbox};
use crate::widgets::{AttributeField, Choice, Dialog, Field, Note, Select, Tone, confirm_buttons, use_id};
use jms_sandbox_core::domain::catalog::MAX_TIME_MS;
use jms_sandbox_core::domain::{Attribute, Attributes, Kind, ResourceKey, Type};
use jms_sandbox_core::scenario::command::argument::{
    ATTRIBUTES, KIND, MODULE, NAME, PAUSED_DESTINATION, STORE, TO_DESTINATION,
};
use jms_sandbox_core::scenario::{ArgumentError, Scenario, Step, Verb};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sort::OrderBy;

pub(super) const AT: Attribute =
    Attribute::number("atMs", 0, MAX_TIME_MS, "ms", "Simulated time, from the start of the run.").required();
/// How far ahead a new step is proposed.
const LEAD_MS: u64 = 10_000;

#[derive(PartialEq, Properties)]
pub(crate) struct StepFormProps {
    pub title: AttrValue,
    /// The time that it proposes lies a little after this.
    pub after_ms: u64,
    /// The one to change.
    #[prop_or_default]
    pub step: Option<Step>,
    /// Gets a step that the scenario could have.
    pub onadd: Callback<Step>,
    pub onclose: Callback<()>,
}

#[component]
pub(crate) fn StepForm(StepFormProps { title, after_ms, step, onadd, onclose }: &StepFormProps) -> Html {
    let (sandbox, shown, id) = (use_sandbox(), use_model(), use_id());
    let at_ms = use_state(|| Some(step.as_ref().map_or(after_ms.next_multiple_of(1000) + LEAD_MS, |step| step.at_ms)));
    let given = |Step { command, .. }: &Step| CommandDraft { verb: command.verb(), arguments: command.arguments() };
    let (command, refusal) =
        (use_state(|| step.as_ref().map_or_else(|| blank(Verb::Crash), given)), use_state(|| None));
    let change = {
        let (command, refusal) = (command.setter(), refusal.setter());
        Callback::from(move |changed| {
            refusal.set(None);
            command.set(changed);
        })
    };
    let pick_verb = change.reform(|name: String| blank(Verb::named(&name).unwrap_or(Verb::Crash)));
    let set_time = {
        let at_ms = at_ms.setter();
        move |value: Value| at_ms.set(value.as_u64())
    };
    let onsubmit = {
        let (at_ms, command, refusal, onclose) = (*at_ms, (*command).clone(), refusal.setter(), onclose.clone());
        let onadd = onadd.clone();
        move |()| match step_of(sandbox.shown().scenario(), at_ms, &command) {
            Ok(step) => {
                onadd.emit(step);
                onclose.emit(());
            }
            Err(reason) => refusal.set(Some(reason)),
        }
    };
    let mut verbs: Vec<_> =
        Verb::ALL.iter().map(|&verb| Choice::worded(verb.name(), verb_label(verb)).under(verb.subject())).collect();
    verbs.order_by_key(|choice| Verb::ALL.iter().position(|verb| verb.subject() == choice.group));
    html! {
        <Dialog {title} {onclose} {onsubmit} actions={confirm_buttons(if step.is_some() { "Save" } else { "Add" }, onclose)}>
            <AttributeField attribute={&AT} value={at_ms.map(Value::from)} onchange={set_time} brief=true />
            <Field id={&id} label="Do" inline=true help={Html::from(command.verb.help())}>
                <Select id={&id} choices={verbs} value={command.verb.name()} onchange={pick_verb} />
            </Field>
            <>{for command.verb.arguments().iter().filter_map(|argument| field(&shown, &command, argument, &change))}</>
            if let Some(reason) = &*refusal { <Note tone={Tone::Danger}>{reason}</Note> }
        </Dialog>
    }
}

/// `cutLink` is "Cut Link".
pub(super) fn verb_label(verb: Verb) -> String {
    Attribute::text(verb.name(), "").label()
}

/// A command that is being filled in.
#[derive(Clone)]
struct CommandDraft {
    verb: Verb,
    arguments: Attributes,
}

/// A required choice shows its first value, so the arguments must hold that too.
fn blank(verb: Verb) -> CommandDraft {
    let required = verb.arguments().iter().filter(|argument| argument.required);
    let arguments = required.fold(Attributes::default(), |all, argument| all.with(argument, argument.default_value()));
    CommandDraft { verb, arguments }
}

fn step_of(scenario: &Scenario, at_ms: Option<u64>, command: &CommandDraft) -> Result<Step, String> {
    let at_ms = at_ms.ok_or("The step needs a time.")?;
    let command = command.verb.command(command.arguments.clone()).map_err(|error| match error {
        ArgumentError::Missing { argument, .. } => format!("{} must be set.", argument.label()),
        ArgumentError::Placeholder { .. } => error.to_string(),
    })?;
    let step = Step { at_ms, command };
    // The file reader holds the rules for a step, and a workspace is stored as a file.
    Scenario::parse(&with_step(scenario, step.clone()).to_json()).map_err(|error| error.message)?;
    Ok(step)
}

pub(super) fn with_step(scenario: &Scenario, step: Step) -> Scenario {
    let mut scenario = scenario.clone();
    scenario.script.insert(scenario.script.partition_point(|other| other.at_ms <= step.at_ms), step);
    scenario
}

fn field(
    shown: &Simulation,
    command: &CommandDraft,
    attribute: &'static Attribute,
    change: &Callback<CommandDraft>,
) -> Option<Html> {
    let (key, value) =
        (format!("{}.{}", command.verb.name(), attribute.name), command.arguments.get(attribute).cloned());
    let onchange = {
        let command = command.clone();
        // The other arguments of an edit depend on its kind.
        change.reform(move |value| {
            let mut changed = if *attribute == KIND { blank(command.verb) } else { command.clone() };
            changed.arguments.set(attribute, value);
            changed
        })
    };
    let kind = command.arguments.text(&KIND).and_then(Kind::from_key);
    let choices = if *attribute == ATTRIBUTES {
        let owner =
            ResourceKey { kind: kind?, module: command.arguments.text(&MODULE).map(Into::into), name: "".into() };
        return Some(html! { <EditedAttributes {key} {owner} {value} {onchange} /> });
    } else if *attribute == MODULE && command.verb.is_edit() && !kind?.in_module() {
        return None;
    } else if *attribute == NAME && !matches!(command.verb, Verb::Add | Verb::AddCluster) {
        let kind = kind.filter(|&kind| kind != Kind::Domain)?;
        Some(shown.model().of_kind(kind).map(|resource| Choice::new(&resource.key.name)).collect())
    } else if attribute.name == PAUSED_DESTINATION.name || *attribute == TO_DESTINATION {
        let topology = shown.topology();
        let whole = topology.distributed.iter().map(|(_, distributed)| Choice::new(&distributed.resource.name));
        Some(whole.chain(topology.members.iter().map(|(_, member)| Choice::new(&member.name))).collect::<Vec<_>>())
    } else if *attribute == STORE {
        let topology = shown.topology();
        let whole = shown.model().of_kind(Kind::Store).map(|store| &store.key.name);
        let names: indexmap::IndexSet<_> =
            whole.chain(topology.used_stores().map(|(id, _)| topology.store_name(id))).collect();
        Some(names.into_iter().map(Choice::new).collect())
    } else {
        None
    };
    Some(html! { <AttributeField {key} {attribute} {value} {onchange} {choices} brief=true /> })
}

#[derive(PartialEq, Properties)]
struct EditedProps {
    owner: ResourceKey,
    value: Option<Value>,
    onchange: Callback<Value>,
}

/// The attributes that a step sets: a field for each, and a list from which to add another.
#[component]
fn EditedAttributes(EditedProps { owner, value, onchange }: &EditedProps) -> Html {
    let id = use_id();
    let values = value.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
    let set = {
        let values = values.clone();
        onchange.reform(move |(name, value): (&str, Value)| {
            let mut values = values.clone();
            values.insert(name.to_owned(), value);
            values.into()
        })
    };
    let (chosen, others): (Vec<&Attribute>, Vec<&Attribute>) =
        owner.kind.attributes().partition(|attribute| values.contains_key(attribute.name));
    let others = others.iter().map(|attribute| Choice::worded(attribute.name, attribute.label()));
    let choices: Vec<_> = std::iter::once(Choice::worded("", "Choose…")).chain(others).collect();
    let kind = owner.kind;
    let add = set.filter_reform(move |name: String| {
        let attribute = kind.attribute(&name)?;
        let initial = if attribute.ty == Type::Flag { attribute.default_value() } else { None };
        Some((attribute.name, initial.into()))
    });
    html! {
        <>
            for attribute in chosen {
                <AttributeField
                    key={attribute.name}
                    {attribute}
                    owner={owner.clone()}
                    value={values.get(attribute.name).filter(|value| !value.is_null()).cloned()}
                    onchange={set.reform(|value| (attribute.name, value))}
                    brief=true
                />
            }
            <Field id={&id} label="Set an attribute" inline=true help={Html::from("One that is left blank goes back to its default.")}>
                <Select id={&id} {choices} value="" onchange={move |name| add.emit(name).unwrap_or_default()} />
            </Field>
        </>
    }
}
