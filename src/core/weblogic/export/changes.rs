//! What has changed since import, as a list for a person to carry out.

use serde_json::Value;

use super::baseline::{Domains, template_for};
use super::plan::Transition;
use crate::domain::{Attribute, Effect, Model};

pub(super) const NOTHING: &str = "Nothing has changed since import.";

pub(super) fn write(domains: &Domains) -> String {
    let steps = domains.steps();
    let item = |(index, transition)| {
        let ChangeStep { action, settings } = ChangeStep::of(transition);
        let settings = settings.iter().flat_map(|setting| ["   - ", setting, "\n"]);
        format!("{}. {action}\n{}", index + 1, settings.collect::<String>())
    };
    let mut text: Vec<_> = steps.iter().enumerate().map(item).collect();
    let restarts = steps.iter().zip(1_usize..).filter(|(step, _)| step.needs_restart());
    let restarts: Vec<_> = restarts.map(|(_, number)| number.to_string()).collect();
    let restart = match &restarts[..] {
        [] => "None needs a restart.".to_owned(),
        [one] => format!("Step {one} takes effect after a restart."),
        [others @ .., last] => format!("Steps {} and {last} take effect after a restart.", others.join(", ")),
    };
    match steps.len() {
        0 => text.push(format!("{NOTHING}\n")),
        1 => {}
        _ => text
            .push(format!("Make these in one edit session, in this order, and activate them together.\n{restart}\n")),
    }
    text.extend(super::notes::cautions(domains).iter().map(|caution| one_line(caution) + "\n"));
    text.join("\n")
}

pub struct ChangeStep {
    pub action: String,
    pub settings: Vec<String>,
}

impl ChangeStep {
    fn of(transition: &Transition) -> Self {
        let settings = transition.key().kind.attributes().filter_map(|attribute| setting(transition, attribute));
        Self { action: action(transition), settings: settings.collect() }
    }
}

/// A renamed resource is one removed and one added, as it is in WebLogic.
pub fn changes_between(before: &Model, now: &Model) -> Vec<ChangeStep> {
    Domains::between(before, now).steps().iter().map(ChangeStep::of).collect()
}

pub(super) fn action(transition: &Transition) -> String {
    let verb = match (&transition.before, &transition.after) {
        (None, _) => "Add",
        (Some(_), Some(_)) => "Change",
        (Some(_), None) => "Remove",
    };
    let key = transition.key();
    let module = key.module.as_ref().map(|module| format!(" in module {}", one_line(module))).unwrap_or_default();
    format!("{verb} {} {}{module}", key.kind.noun(), one_line(&key.name))
}

fn setting(transition: &Transition, attribute: &Attribute) -> Option<String> {
    let ([old, new], label) = (transition.values(attribute), attribute.label());
    let (Some(before), Some(after)) = (&transition.before, &transition.after) else {
        return Some(format!("{label}: {}", shown(new?)));
    };
    let said = |value: Option<&Value>, resource| match (value, attribute.default_value()) {
        (Some(value), _) => shown(value),
        (None, _) if template_for(resource, attribute).is_some() => "the template's value".to_owned(),
        (None, Some(default)) => format!("the default ({})", shown(&default)),
        (None, None) => "none".to_owned(),
    };
    let timing = if attribute.needs_restart {
        "; needs a restart"
    } else if attribute.effect == Effect::NewConnections {
        "; clients must reconnect"
    } else {
        ""
    };
    (old != new).then(|| format!("{label}: from {} to {}{timing}", said(old, before), said(new, after)))
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => one_line(text),
        Value::Array(items) => items.iter().map(shown).collect::<Vec<_>>().join(", "),
        Value::Object(entries) => entries
            .iter()
            .map(|(key, value)| format!("{}={}", one_line(key), shown(value)))
            .collect::<Vec<_>>()
            .join(", "),
        _ => value.to_string(),
    }
}

fn one_line(text: &str) -> String {
    text.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}
