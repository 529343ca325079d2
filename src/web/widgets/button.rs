//! Buttons with a caption, and with only an icon.

use yew::prelude::*;

use super::{Glyph, Icon};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Look {
    #[default]
    Plain,
    Primary,
    Quiet,
    Danger,
}

impl Look {
    pub(super) fn class(self) -> Option<&'static str> {
        match self {
            Self::Plain => None,
            Self::Primary => Some("primary"),
            Self::Quiet => Some("quiet"),
            Self::Danger => Some("danger"),
        }
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct ButtonProps {
    pub label: AttrValue,
    #[prop_or_default]
    pub onclick: Callback<()>,
    #[prop_or_default]
    pub icon: Option<Glyph>,
    #[prop_or_default]
    pub look: Option<Look>,
    #[prop_or_default]
    pub title: Option<AttrValue>,
    #[prop_or_default]
    pub disabled: bool,
    /// Makes it a toggle.
    #[prop_or_default]
    pub pressed: Option<bool>,
    /// It submits its form or dialog.
    #[prop_or_default]
    pub submit: bool,
    /// It ignores the second half of a double click, for where another button takes its place after the first.
    #[prop_or_default]
    pub single: bool,
}

impl ButtonProps {
    fn on_click(&self) -> Callback<MouseEvent> {
        let (single, onclick) = (self.single, self.onclick.clone());
        Callback::from(move |event: MouseEvent| {
            if single && event.detail() > 1 {
                // Or a submit button would submit its form all the same.
                event.prevent_default();
            } else {
                onclick.emit(());
            }
        })
    }
}

#[component]
pub(crate) fn Button(props: &ButtonProps) -> Html {
    html! {
        <button
            type={if props.submit { "submit" } else { "button" }}
            class={classes!("button", props.look.unwrap_or_default().class())}
            title={props.title.clone()}
            disabled={props.disabled}
            aria-pressed={props.pressed.map(|pressed| pressed.to_string())}
            onclick={props.on_click()}
        >
            if let Some(glyph) = props.icon { <Icon {glyph} /> }
            {&props.label}
        </button>
    }
}

/// Shows only the icon, quietly unless told otherwise. The label is its name and its tooltip.
#[component]
pub(crate) fn IconButton(props: &ButtonProps) -> Html {
    html! {
        <button
            type={if props.submit { "submit" } else { "button" }}
            class={classes!("button", "square", props.look.unwrap_or(Look::Quiet).class())}
            aria-label={&props.label}
            title={props.title.clone().unwrap_or_else(|| props.label.clone())}
            disabled={props.disabled}
            aria-pressed={props.pressed.map(|pressed| pressed.to_string())}
            onclick={props.on_click()}
        >
            if let Some(glyph) = props.icon { <Icon {glyph} /> }
        </button>
    }
}
