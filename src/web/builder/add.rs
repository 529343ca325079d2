//! The dialogs that add one resource, or a whole cluster.

use serde_json::Value;
use yew::prelude::*;

use super::naming::NameField;
use super::{Task, use_builder};
use crate::sandbox::{use_model, use_sandbox};
use crate::selection::{Selection, use_selection};
use crate::widgets::{AttributeField, Dialog, Glyph, Icon, Note, Tone, confirm_buttons, finding_note};
use jms_sandbox_core::domain::{Attributes, Finding, Kind, ResourceKey, Severity};
use jms_sandbox_core::scenario::Edit;
use jms_sandbox_core::scenario::command::argument::{NAME, QUEUE_NAME, SERVER_COUNT};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::builder::{ResourceDraft, ResourcePlan};

#[derive(PartialEq, Properties)]
pub(super) struct AddProps {
    pub kind: Kind,
    pub from: Option<ResourceKey>,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn AddDialog(props: &AddProps) -> Html {
    let (sandbox, shown, selection, kind) = (use_sandbox(), use_model(), use_selection(), props.kind);
    let draft = use_state(|| ResourceDraft { kind, from: props.from.clone(), name: None, answers: Default::default() });
    let refusal = use_state(|| None);
    let plan = draft.plan(&shown);
    let findings = foreseen(&shown, &plan);
    let ResourcePlan { key, questions, companions, edits, remark } = plan;

    let onsubmit = {
        let (key, onclose, refusal) = (key.clone(), props.onclose.clone(), refusal.setter());
        move |()| match sandbox.edit(&edits) {
            Ok(()) => {
                selection.set(Selection::Resource(key.clone()));
                onclose.emit(());
            }
            Err(reason) => refusal.set(Some(reason.to_string())),
        }
    };
    let onname = {
        let draft = draft.clone();
        move |name: String| draft.set(ResourceDraft { name: Some(name), ..(*draft).clone() })
    };
    let fields = questions.into_iter().map(|(attribute, value)| {
        let draft = draft.clone();
        let onchange = move |answer: Value| {
            let mut answered = (*draft).clone();
            answered.answers.insert(attribute.name, answer);
            draft.set(answered);
        };
        let value = (!value.is_null()).then_some(value);
        html! { <AttributeField key={attribute.name} {attribute} {value} owner={key.clone()} brief=true {onchange} /> }
    });
    let companions: Vec<_> = companions.iter().map(ToString::to_string).collect();
    html! {
        <Dialog title={format!("Add {}", kind.noun())} onclose={&props.onclose} {onsubmit} actions={confirm_buttons("Add", &props.onclose)}>
            <p class="muted">{kind.help()}</p>
            <NameField resource={key.clone()} onchange={onname} />
            <>{for fields}</>
            if !companions.is_empty() { <Note tone={Tone::Accent}>{format!("This also adds {}.", companions.join(" and "))}</Note> }
            if let Some(remark) = remark { <Note tone={Tone::Accent}>{remark}</Note> }
            {for findings.iter().map(finding_note)}
            if let Some(reason) = &*refusal { <Note tone={Tone::Danger}>{reason}</Note> }
        </Dialog>
    }
}

/// What would be wrong with the new resource. It can be added all the same, and mended later.
fn foreseen(shown: &Simulation, plan: &ResourcePlan) -> Vec<Finding> {
    let mut model = shown.model().clone();
    if plan.edits.iter().try_for_each(|command| model.edit(command)).is_err() {
        return Vec::new();
    }
    let mut findings = shown.findings_with(&model);
    findings.retain(|finding| {
        finding.severity > Severity::Info
            && (finding.resource == plan.key || plan.companions.contains(&finding.resource))
    });
    findings
}

#[derive(PartialEq, Properties)]
pub(super) struct ClusterProps {
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn ClusterDialog(props: &ClusterProps) -> Html {
    let (sandbox, shown, selection) = (use_sandbox(), use_model(), use_selection());
    let name = shown.model().free_name(Kind::Cluster, None, "cluster1");
    let answers = use_state(|| {
        let named = Attributes::default().with(&NAME, name);
        named.with(&SERVER_COUNT, SERVER_COUNT.default_value()).with(&QUEUE_NAME, QUEUE_NAME.default_value())
    });
    let refusal = use_state(|| None);
    let onsubmit = {
        let edit = Edit::AddCluster {
            name: answers.text(&NAME).unwrap_or_default().into(),
            servers: answers.limit(&SERVER_COUNT),
            queue: answers.text(&QUEUE_NAME).map(Into::into),
        };
        let (onclose, refusal) = (props.onclose.clone(), refusal.setter());
        move |()| match sandbox.edit(std::slice::from_ref(&edit)) {
            Ok(()) => {
                let shown = sandbox.shown();
                let queue = shown.model().of_kind(Kind::DistributedQueue).last();
                selection.set(queue.map_or(Selection::None, |queue| Selection::Resource(queue.key.clone())));
                onclose.emit(());
            }
            Err(reason) => refusal.set(Some(reason.to_string())),
        }
    };
    let answer = |attribute| {
        let answers = answers.clone();
        Callback::from(move |value: Value| answers.set((*answers).clone().with(attribute, value)))
    };
    let cluster = ResourceKey::new(Kind::Cluster, answers.text(&NAME).unwrap_or_default());
    html! {
        <Dialog title="Add a cluster with a distributed queue" onclose={&props.onclose} {onsubmit} actions={confirm_buttons("Add", &props.onclose)}>
            <p class="muted">{"It comes with a JMS module, a subdeployment and a connection factory, ready for a first producer."}</p>
            <NameField resource={cluster} onchange={answer(&NAME).reform(Value::from)} />
            for attribute in [&SERVER_COUNT, &QUEUE_NAME] {
                <AttributeField {attribute} value={answers.get(attribute).cloned()} brief=true onchange={answer(attribute)} />
            }
            if let Some(reason) = &*refusal { <Note tone={Tone::Danger}>{reason}</Note> }
        </Dialog>
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct KindProps {
    pub from: Option<ResourceKey>,
    pub onclose: Callback<()>,
}

/// Every kind, with what it is for.
#[component]
pub(super) fn KindDialog(props: &KindProps) -> Html {
    let builder = use_builder();
    let group = |kind: Kind| match kind {
        Kind::Domain | Kind::Machine | Kind::Cluster | Kind::Server | Kind::MigratableTarget => "Environment",
        _ if kind.in_module() => "In a JMS module",
        _ if kind.is_client() => "Clients",
        _ => "Services",
    };
    let offered = |kind: &Kind| *kind != Kind::Domain && (props.from.is_none() || kind.in_module());
    let kinds: Vec<_> = Kind::ALL.iter().copied().filter(offered).collect();
    html! {
        <Dialog title="What would you like to add?" wide=true onclose={&props.onclose}>
            for run in kinds.chunk_by(|one, next| group(*one) == group(*next)) {
                <section class="kinds">
                    <h3 class="eyebrow">{group(run[0])}</h3>
                    for &kind in run {
                        <button type="button" class="menu-item" aria-label={kind.label()} aria-description={kind.help()} onclick={builder.on(Task::Add(kind, props.from.clone())).reform(drop)}>
                            <Icon glyph={Glyph::Of(kind)} />
                            <span>{kind.label()}<small>{kind.help()}</small></span>
                        </button>
                    }
                </section>
            }
        </Dialog>
    }
}
