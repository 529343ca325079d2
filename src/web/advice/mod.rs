//! Advice on the open domain: the whole list behind a button below the tree, and a resource's own in its inspector.

mod fix;
mod list;

use std::rc::Rc;

use yew::prelude::*;

use super::sandbox::{Sandbox, use_model, use_sandbox};
use super::widgets::{Badge, Button, Glyph, Icon, Note, Tone, rule_tag};
pub(crate) use fix::apply as apply_fix;
use fix::{FixDialog, ProposedFix};
use jms_sandbox_core::advice::{Advice, Adviser, Harm};
use jms_sandbox_core::domain::{ResourceKey, Severity};
use jms_sandbox_core::scenario::file::GapKind;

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

/// Opens the list, and a fix to look at.
#[derive(Clone, PartialEq)]
pub(crate) struct Advising {
    sandbox: Sandbox,
    is_listing: UseStateSetter<bool>,
    proposed: UseStateSetter<Option<Rc<ProposedFix>>>,
}

impl Advising {
    pub fn show_list(&self, is_shown: bool) -> Callback<()> {
        let is_listing = self.is_listing.clone();
        Callback::from(move |()| is_listing.set(is_shown))
    }

    /// The fix is worked out when it is asked for.
    fn propose(&self, make: impl Fn() -> ProposedFix + 'static) -> Callback<()> {
        let proposed = self.proposed.clone();
        Callback::from(move |()| proposed.set(Some(make().into())))
    }

    fn buttons(&self, adviser: &Adviser, advice: &Advice) -> Html {
        let show = adviser.show(advice).map(|trial| {
            let sandbox = self.sandbox.clone();
            self.show_list(false).reform(move |()| sandbox.show_trial(trial.clone()))
        });
        let title = format!("Fix the {}", advice.finding.resource);
        let fix = adviser
            .fix(advice)
            .map(|edits| self.propose(move || ProposedFix { title: title.clone(), edits: edits.clone() }));
        html! {
            <div class="advice-actions">
                if let Some(onclick) = show { <Button label="Show me" icon={Glyph::Play} single=true {onclick} /> }
                if let Some(onclick) = fix { <Button label="Fix…" icon={Glyph::Check} single=true {onclick} /> }
            </div>
        }
    }
}

/// Reviews the domain once for each edit.
#[component]
pub(crate) fn AdviceProvider(props: &AdviceProviderProps) -> Html {
    let (sandbox, _shown) = (use_sandbox(), use_model());
    let (is_listing, proposed) = (use_state_eq(|| false), use_state(|| None));
    // A notice would lie behind the list.
    let outcome = use_state_eq(String::new);
    use_effect_with((*is_listing, outcome.setter()), |(_, outcome)| outcome.set(String::new()));
    // In a trial, advice and its fixes are still about the real domain.
    let real = sandbox.real_run();
    let adviser = use_memo((real.model_version(), real.scenario().accepted.clone()), |_| Adviser::of(&real));
    let advising = Advising { sandbox: sandbox.clone(), is_listing: is_listing.setter(), proposed: proposed.setter() };
    let onoutcome = {
        let (outcome, is_listing) = (outcome.setter(), *is_listing);
        move |text: String| if is_listing { outcome.set(text) } else { sandbox.notify(text) }
    };
    let onclose = use_callback(proposed.setter(), |(), proposed| proposed.set(None));
    html! {
        <ContextProvider<Same<Adviser>> context={Same(adviser)}>
            <ContextProvider<Advising> context={advising}>
                {props.children.clone()}
                if *is_listing { <list::AdviceList outcome={(*outcome).clone()} /> }
                if let Some(fix) = (*proposed).clone() { <FixDialog {fix} {onoutcome} {onclose} /> }
            </ContextProvider<Advising>>
        </ContextProvider<Same<Adviser>>>
    }
}

#[hook]
pub(crate) fn use_adviser() -> Rc<Adviser> {
    use_context::<Same<Adviser>>().expect("an AdviceProvider is above the panels").0
}

#[hook]
pub(crate) fn use_advising() -> Advising {
    use_context().expect("an AdviceProvider is above the panels")
}

pub(crate) fn harm_tone(harm: Harm) -> Tone {
    match harm {
        Harm::Loses | Harm::Refuses => Tone::Danger,
        Harm::Stalls | Harm::Duplicates | Harm::Exhausts => Tone::Warn,
        Harm::Skews => Tone::Accent,
    }
}

/// Of all that there is to do something about, which what is not modelled is not.
fn severities(adviser: &Adviser) -> Vec<Severity> {
    let unread = adviser.gaps().filter(|gap| gap.kind != GapKind::NotModelled).map(|gap| gap.kind.severity());
    let advice = adviser.advice.iter().map(|advice| advice.finding.severity);
    std::iter::repeat_n(Severity::Error, adviser.error_count()).chain(unread).chain(advice).collect()
}

#[component]
pub(crate) fn AdviceButton() -> Html {
    let (severities, advising) = (severities(&use_adviser()), use_advising());
    let tone = severities.iter().max().map_or(Tone::Ok, |&worst| worst.into());
    html! {
        <button type="button" class="advice-button" onclick={advising.show_list(true).reform(drop)}>
            <Icon glyph={Glyph::Bulb} /><span class="grow">{"Advice"}</span><Badge {tone}>{severities.len()}</Badge>
        </button>
    }
}

pub(crate) fn advice_notes(advising: &Advising, adviser: &Adviser, key: &ResourceKey) -> Vec<Html> {
    let note = |advice: &Advice| {
        let finding = &advice.finding;
        html! {
            <Note tone={Tone::from(finding.severity)}>
                <p><strong>{advice.check.title}{". "}</strong>{&finding.message}{" "}{&finding.way_out}{rule_tag(finding.rule)}</p>
                {advising.buttons(adviser, advice)}
            </Note>
        }
    };
    adviser.advice.iter().filter(|advice| advice.finding.resource == *key).map(note).collect()
}
