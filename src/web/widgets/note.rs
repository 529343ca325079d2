//! Badges and notes, whose colour says how things stand.

use yew::prelude::*;

use super::{Glyph, Icon};
use jms_sandbox_core::domain::Severity;
use jms_sandbox_core::rule::Rule;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Neutral,
    Accent,
    Ok,
    Warn,
    Danger,
}

impl Tone {
    pub fn class(self) -> &'static str {
        ["neutral", "accent", "ok", "warn", "danger"][self as usize]
    }

    pub fn glyph(self) -> Glyph {
        [Glyph::Info, Glyph::Info, Glyph::Check, Glyph::Warning, Glyph::Error][self as usize]
    }
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Info => Self::Accent,
            Severity::Warning => Self::Warn,
            Severity::Error => Self::Danger,
        }
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct TonedProps {
    #[prop_or_default]
    pub tone: Tone,
    pub children: Html,
}

#[component]
pub(crate) fn Badge(props: &TonedProps) -> Html {
    html! { <span class={classes!("badge", props.tone.class())}>{props.children.clone()}</span> }
}

#[component]
pub(crate) fn Note(props: &TonedProps) -> Html {
    html! {
        <div class={classes!("note", props.tone.class())}>
            <Icon glyph={props.tone.glyph()} />
            <div class="grow">{props.children.clone()}</div>
        </div>
    }
}

/// A rule's id, to follow a sentence. Nothing for "".
pub(crate) fn rule_tag(rule: Rule) -> Html {
    html! { if rule != Rule::None { {" "}<span class="rule">{rule.id()}</span> } }
}
