//! All advice on a domain, in groups of one kind, with what loses messages first.

use yew::prelude::*;

use super::fix::ProposedFix;
use super::{harm_tone, severities, use_adviser, use_advising};
use crate::rehearsal::RehearsalSummary;
use crate::sandbox::Sandbox;
use crate::selection::{Selection, use_selection};
use crate::widgets::{Badge, Button, Dialog, Glyph, Icon, Look, Note, Tone, counted, rule_tag};
use jms_sandbox_core::advice::Advice;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::scenario::file::{Gap, GapKind};

/// What import left out is listed this far at first, and a list grows by this many on request.
const FIRST: usize = 3;
const MORE: usize = 50;

#[derive(PartialEq, Properties)]
pub(super) struct AdviceListProps {
    /// How the last fix went.
    pub outcome: String,
}

#[component]
pub(super) fn AdviceList(AdviceListProps { outcome }: &AdviceListProps) -> Html {
    let (adviser, advising) = (use_adviser(), use_advising());
    let errors = adviser.error_count();
    let fix_all = {
        let adviser = adviser.clone();
        advising.propose(move || ProposedFix { title: "Fix all".into(), edits: adviser.fix_all(None) })
    };
    let actions = html! {
        <>
            <p class="grow" role="status">{outcome}</p>
            if adviser.advice.len() > 1 { <Button label="Fix all…" icon={Glyph::Check} look={Look::Primary} onclick={fix_all} /> }
        </>
    };
    let accepted = adviser.accepted.chunk_by(|one, next| one.check.code == next.check.code).map(|group| {
        let (code, headline) = (group[0].check.code, group[0].check.headline(group.len()));
        let onclick = change_accepted(&advising.sandbox, move |scenario| drop(scenario.accepted.shift_remove(code)));
        html! { <li aria-label={headline.clone()}><p class="grow">{headline}</p><Button label="Raise it again" look={Look::Quiet} {onclick} /></li> }
    });
    html! {
        <Dialog title="Advice" wide=true onclose={advising.show_list(false)} {actions}>
            <p class="muted">{if severities(&adviser).is_empty() {
                "Nothing to raise about this domain."
            } else {
                "What an experienced administrator would raise, the worst first. Show me runs the failure on a copy of your domain. A fix shows its changes before it makes them."
            }}</p>
            if errors > 0 {
                <Note tone={Tone::Danger}>{format!("The domain has {}. Advice covers only what deploys.", counted(errors as u64, "error"))}</Note>
            }
            <RehearsalSummary onopen={advising.show_list(false)} />
            <Gaps kind={GapKind::MissingDescriptor} />
            <Gaps kind={GapKind::FailedScript} />
            <Gaps kind={GapKind::Unread} />
            <>for group in adviser.groups() { <Group key={group[0].check.code} code={group[0].check.code} /> }</>
            <Gaps kind={GapKind::NotModelled} />
            if !adviser.accepted.is_empty() {
                <section class="advice-group" aria-label="Accepted">
                    <h3><Icon glyph={Glyph::Check} />{"Accepted in this scenario"}</h3>
                    <p class="muted">{"These still hold, and are left as they are on purpose. An example accepts what would only crowd it; a real domain should not."}</p>
                    <ul>{for accepted}</ul>
                </section>
            }
        </Dialog>
    }
}

fn change_accepted(sandbox: &Sandbox, change: impl Fn(&mut Scenario) + Clone + 'static) -> Callback<()> {
    let sandbox = sandbox.clone();
    Callback::from(move |()| {
        let change = change.clone();
        sandbox.in_real_domain(move |sandbox| {
            let mut scenario = Scenario::clone(sandbox.shown().scenario());
            change(&mut scenario);
            sandbox.revise(scenario);
        });
    })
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
        GapKind::FailedScript => ("A script fails", Some("error")),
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

#[derive(PartialEq, Properties)]
struct GroupProps {
    code: &'static str,
}

/// All that one check found. It lists the first resource, which speaks for the others.
#[component]
fn Group(&GroupProps { code }: &GroupProps) -> Html {
    let (adviser, advising, selection, most) = (use_adviser(), use_advising(), use_selection(), use_state(|| 1));
    let Some(group @ [Advice { check, finding }, ..]) = adviser.groups().find(|group| group[0].check.code == code)
    else {
        return html! {};
    };
    let row = |advice: &Advice| {
        let (key, selection) = (advice.finding.resource.clone(), selection.setter());
        let name = format!("{} {}", key.kind.label(), key.name);
        let select = advising.show_list(false).reform(move |_| selection.set(Selection::Resource(key.clone())));
        html! {
            <li aria-label={name.clone()}>
                <p class="grow"><button type="button" class="link" onclick={select}>{name}</button><br />{&advice.finding.message}</p>
                {advising.buttons(&adviser, advice)}
            </li>
        }
    };
    let (headline, all) = (check.headline(group.len()), adviser.clone());
    let title = format!("Fix: {headline}");
    let fix = advising.propose(move || ProposedFix { title: title.clone(), edits: all.fix_all(Some(code)) });
    let names: Vec<_> = group.iter().map(|advice| advice.finding.resource.name.to_string()).collect();
    let accept = change_accepted(&advising.sandbox, move |scenario| {
        scenario.accepted.entry(code.to_owned()).or_default().extend(names.clone())
    });
    html! {
        <section class="advice-group" aria-label={check.title}>
            <h3><span>{headline}</span><Badge tone={harm_tone(check.harm)}>{check.harm.words()}</Badge>{rule_tag(finding.rule)}</h3>
            <p class="muted">if group.len() > 1 { {"For each: "} }{&finding.way_out}</p>
            <ul>{for group.iter().take(*most).map(row)}</ul>
            <div class="row wrap">
                {more_button(group.len(), most)}
                <span class="grow" />
                <Button label="Accept the risk" title="Change nothing, and stop raising this" look={Look::Quiet} single=true onclick={accept} />
                if group.len() > 1 { <Button label={format!("Fix these {}…", group.len())} icon={Glyph::Check} single=true onclick={fix} /> }
            </div>
        </section>
    }
}
