//! Advice on the open domain: the whole list behind a button below the tree, and a resource's own in its inspector.

use std::rc::Rc;

use indexmap::IndexSet;
use yew::prelude::*;

use super::sandbox::{Sandbox, use_model, use_sandbox};
use super::selection::{Selection, use_selection};
use super::widgets::{Badge, Button, Dialog, Glyph, Icon, Look, Note, Tone, counted, rule_tag};
use jms_sandbox_core::advice::{Advice, Adviser, cautions, reconnects};
use jms_sandbox_core::domain::{Kind, Model, ResourceKey, Severity};
use jms_sandbox_core::scenario::Edit;
use jms_sandbox_core::scenario::file::{Gap, GapKind};
use jms_sandbox_core::weblogic::{ChangeStep, changes_between};

/// A check lists this many resources at first, and this many more on request.
const FIRST: usize = 3;
const MORE: usize = 50;

/// Equal only to itself, so that a change of advice is cheap to tell.
pub(crate) struct Same<T>(Rc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct AdviceProviderProps {
    pub children: Html,
}

/// Reviews the domain once for each edit.
#[component]
pub(crate) fn AdviceProvider(props: &AdviceProviderProps) -> Html {
    let (sandbox, _shown) = (use_sandbox(), use_model());
    // In a trial, advice and its fixes are still about the real domain.
    let real = sandbox.real_run();
    let adviser = use_memo(real.model_version(), |_| Adviser::of(&real));
    html! { <ContextProvider<Same<Adviser>> context={Same(adviser)}>{props.children.clone()}</ContextProvider<Same<Adviser>>> }
}

#[hook]
pub(crate) fn use_adviser() -> Rc<Adviser> {
    use_context::<Same<Adviser>>().expect("an AdviceProvider is above the panels").0
}

#[component]
pub(crate) fn AdviceButton() -> Html {
    let (adviser, open) = (use_adviser(), use_state_eq(|| false));
    // A notice would lie behind the dialog.
    let outcome = use_state_eq(String::new);
    let onoutcome = use_callback(outcome.setter(), |text, outcome| outcome.set(text));
    let onclose = {
        let (open, outcome) = (open.setter(), outcome.setter());
        Callback::from(move |()| {
            open.set(false);
            outcome.set(String::new());
        })
    };
    let status = if outcome.is_empty() { "Each fix lists here what it changed." } else { &outcome };
    let actions =
        html! { <p class={classes!("grow", outcome.is_empty().then_some("muted"))} role="status">{status}</p> };
    // Nothing can be done about what is not modelled, so it does not count.
    let unread = adviser.gaps().filter(|gap| gap.kind != GapKind::NotModelled).map(|gap| gap.kind.severity());
    let errors = adviser.error_count();
    let severities: Vec<_> = std::iter::repeat_n(Severity::Error, errors)
        .chain(unread)
        .chain(adviser.advice.iter().map(|advice| advice.finding.severity))
        .collect();
    let tone = severities.iter().max().map_or(Tone::Ok, |&worst| worst.into());
    let onclick = {
        let open = open.setter();
        move |_| open.set(true)
    };
    html! {
        <>
            <button type="button" class="advice-button" {onclick}>
                <Icon glyph={Glyph::Bulb} /><span class="grow">{"Advice"}</span><Badge {tone}>{severities.len()}</Badge>
            </button>
            if *open {
                <Dialog title="Advice" wide=true onclose={&onclose} {actions}>
                    <p class="muted">{if severities.is_empty() {
                        "Nothing to raise about this domain."
                    } else {
                        "What an experienced administrator would raise. Show me runs the failure on a copy of your domain; a fix can be undone."
                    }}</p>
                    if errors > 0 {
                        <Note tone={Tone::Danger}>
                            {format!("The domain has {}, marked in the tree. Advice covers only what deploys.", counted(errors as u64, "error"))}
                        </Note>
                    }
                    <Gaps kind={GapKind::MissingDescriptor} />
                    <Gaps kind={GapKind::Unread} />
                    for group in adviser.advice.chunk_by(|one, next| one.check.code == next.check.code) {
                        <Group key={group[0].check.code} code={group[0].check.code} onleave={&onclose} onoutcome={&onoutcome} />
                    }
                    <Gaps kind={GapKind::NotModelled} />
                </Dialog>
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct GapsProps {
    kind: GapKind,
}

/// What import left out in one way.
#[component]
fn Gaps(&GapsProps { kind }: &GapsProps) -> Html {
    let (adviser, most) = (use_adviser(), use_state(|| FIRST));
    let gaps: Vec<_> = adviser.gaps().filter(|gap| gap.kind == kind).collect();
    if gaps.is_empty() {
        return html! {};
    }
    let (title, class) = match kind {
        GapKind::MissingDescriptor => ("A module's descriptor is missing", Some("error")),
        GapKind::Unread => ("Import could not read everything", Some("warning")),
        GapKind::NotModelled => ("Settings that are not modelled", None),
    };
    let row = |gap: &&Gap| {
        let line = gap.place.map(|place| format!(", line {}", place.line)).unwrap_or_default();
        html! {
            <li><p class="grow">{&gap.message}if let Some(file) = &gap.file { {" "}<span class="muted">{file}{line}</span> }</p></li>
        }
    };
    let rows: Html = gaps.iter().take(*most).map(row).collect();
    html! {
        <section class={classes!("advice-group", class)} aria-label={title}>
            <h3><Icon glyph={Tone::from(kind.severity()).glyph()} />{title}</h3>
            <p class="muted">{kind.way_out()}</p>
            <ul>{rows}</ul>
            {more_button(gaps.len(), most)}
        </section>
    }
}

fn more_button(all: usize, most: UseStateHandle<usize>) -> Html {
    let hidden = all.saturating_sub(*most);
    html! {
        if hidden > 0 { <Button label={format!("{hidden} more")} look={Look::Quiet} icon={Glyph::ChevronDown} onclick={move |()| most.set(*most + MORE)} /> }
    }
}

/// What the fixes of this advice leave to do, each said once.
fn left_to_do<'a>(adviser: &Adviser, advice: impl Iterator<Item = &'a Advice>) -> Html {
    let mut texts = IndexSet::new();
    advice.filter_map(|advice| adviser.fix(advice)).for_each(|fix| texts.extend(cautions(&fix)));
    html! { for text in texts { <p class="advice-caution muted small">{text}</p> } }
}

#[derive(PartialEq, Properties)]
struct GroupProps {
    code: &'static str,
    onleave: Callback<()>,
    onoutcome: Callback<String>,
}

/// All that one check found.
#[component]
fn Group(props: &GroupProps) -> Html {
    let (sandbox, adviser, selection, most) = (use_sandbox(), use_adviser(), use_selection(), use_state(|| FIRST));
    let group: Vec<_> = adviser.advice.iter().filter(|advice| advice.check.code == props.code).collect();
    let Some(Advice { check, finding }) = group.first() else { return html! {} };
    let row = |advice: &&Advice| {
        let (key, selection, onleave) = (advice.finding.resource.clone(), selection.setter(), props.onleave.clone());
        let name = format!("{} {}", key.kind.label(), key.name);
        let select = move |_| {
            selection.set(Selection::Resource(key.clone()));
            onleave.emit(());
        };
        html! {
            <li aria-label={name.clone()}>
                <p class="grow"><button type="button" class="link" onclick={select}>{name}</button><br />{&advice.finding.message}</p>
                {buttons(&sandbox, &adviser, advice, &props.onleave, &props.onoutcome)}
            </li>
        }
    };
    let (tone, to_do) = (Tone::from(finding.severity), left_to_do(&adviser, group.iter().take(*most).copied()));
    let rows: Html = group.iter().take(*most).map(row).collect();
    html! {
        <section class={classes!("advice-group", (finding.severity == Severity::Warning).then_some("warning"))} aria-label={check.title}>
            <h3><Icon glyph={tone.glyph()} />{check.title}{rule_tag(finding.rule)}</h3>
            <p class="muted">{&finding.way_out}</p>
            {to_do}
            <ul>{rows}</ul>
            {more_button(group.len(), most)}
        </section>
    }
}

pub(crate) fn advice_notes(sandbox: &Sandbox, adviser: &Adviser, key: &ResourceKey) -> Vec<Html> {
    let notify = {
        let sandbox = sandbox.clone();
        Callback::from(move |text: String| sandbox.notify(text))
    };
    let note = |advice: &Advice| {
        let finding = &advice.finding;
        html! {
            <Note tone={Tone::from(finding.severity)}>
                <p><strong>{advice.check.title}{". "}</strong>{&finding.message}{" "}{&finding.way_out}{rule_tag(finding.rule)}</p>
                {left_to_do(adviser, std::iter::once(advice))}
                {buttons(sandbox, adviser, advice, &Callback::noop(), &notify)}
            </Note>
        }
    };
    adviser.advice.iter().filter(|advice| advice.finding.resource == *key).map(note).collect()
}

fn buttons(
    sandbox: &Sandbox,
    adviser: &Adviser,
    advice: &Advice,
    onleave: &Callback<()>,
    onoutcome: &Callback<String>,
) -> Html {
    let show = adviser.show(advice).map(|trial| {
        let (sandbox, onleave) = (sandbox.clone(), onleave.clone());
        Callback::from(move |()| {
            onleave.emit(());
            sandbox.show_trial(trial.clone());
        })
    });
    let fix = adviser.fix(advice).map(|edits| {
        let (sandbox, onoutcome, key) = (sandbox.clone(), onoutcome.clone(), advice.finding.resource.clone());
        Callback::from(move |()| {
            let (edits, onoutcome, key) = (edits.clone(), onoutcome.clone(), key.clone());
            sandbox.in_real_domain(move |sandbox| onoutcome.emit(apply_fix(sandbox, &key, &edits)));
        })
    });
    html! {
        <div class="advice-actions">
            if let Some(onclick) = show { <Button label="Show me" icon={Glyph::Play} single=true {onclick} /> }
            if let Some(onclick) = fix { <Button label="Fix" icon={Glyph::Check} single=true {onclick} /> }
        </div>
    }
}

/// Says how it went.
fn apply_fix(sandbox: &Sandbox, subject: &ResourceKey, edits: &[Edit]) -> String {
    let summary = summary(sandbox.shown().model(), edits);
    match sandbox.edit(edits) {
        Err(refusal) => refusal.to_string(),
        Ok(()) if sandbox.is_asking() => format!("The fix is made only if you confirm it.{summary}"),
        Ok(()) if subject.kind == Kind::ConnectionFactory => {
            let count =
                sandbox.act(|run| reconnects(run, subject).iter().filter(|command| run.apply(command).is_ok()).count());
            let reconnected =
                if count == 0 { String::new() } else { format!(" Reconnected {}.", counted(count as u64, "client")) };
            format!("The fix is one undo step.{summary}{reconnected}")
        }
        Ok(()) => format!("The fix is one undo step.{summary}"),
    }
}

/// What a fix does, each sentence after a space.
fn summary(before: &Model, edits: &[Edit]) -> String {
    let mut after = before.clone();
    // The edit itself reports a refusal.
    edits.iter().try_for_each(|edit| after.edit(edit)).ok();
    let sentence = |ChangeStep { action, settings }| {
        if settings.is_empty() { format!(" {action}.") } else { format!(" {action} ({}).", settings.join(", ")) }
    };
    let clients = after.iter().filter(|new| new.key.kind.is_client() && before.get(&new.key).is_none());
    let clients = clients.map(|new| format!(" The {} is only simulated: deploy a real one.", new.key));
    changes_between(before, &after).into_iter().map(sentence).chain(clients).collect()
}
