//! The frame of one form field: its label, its control, and its help.

use std::cell::Cell;

use yew::prelude::*;

use super::{Note, rule_tag};
use jms_sandbox_core::domain::Finding;

/// An element id that no other component has.
#[hook]
pub(crate) fn use_id() -> AttrValue {
    thread_local!(static LAST: Cell<u32> = const { Cell::new(0) });
    let id = use_memo((), |()| AttrValue::from(format!("field-{}", LAST.replace(LAST.get() + 1))));
    (*id).clone()
}

#[derive(PartialEq, Properties)]
pub(crate) struct FieldProps {
    /// The control's id. The label has `<id>-label` and the help `<id>-help`.
    pub id: AttrValue,
    pub label: AttrValue,
    /// The control stands beside the label, not under it.
    #[prop_or_default]
    pub inline: bool,
    /// Follows the label.
    #[prop_or_default]
    pub mark: Html,
    #[prop_or_default]
    pub help: Option<Html>,
    pub children: Html,
}

#[component]
pub(crate) fn Field(props: &FieldProps) -> Html {
    let id = &props.id;
    html! {
        <div class={classes!("field", props.inline.then_some("inline"))}>
            <div class="field-label"><label id={format!("{id}-label")} for={id}>{&props.label}</label>{props.mark.clone()}</div>
            {props.children.clone()}
            if let Some(help) = &props.help { <p id={format!("{id}-help")} class="field-help">{help.clone()}</p> }
        </div>
    }
}

/// What is wrong, the way out, and the rule.
pub(crate) fn finding_note(finding: &Finding) -> Html {
    html! {
        <Note tone={super::Tone::from(finding.severity)}>
            {&finding.message}{" "}<strong>{&finding.way_out}</strong>{rule_tag(finding.rule)}
        </Note>
    }
}
