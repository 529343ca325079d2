//! Live views of destinations and members: the console's statistics, quotas, pauses and subscriptions.

use yew::prelude::*;

use super::monitor::{MonitorPanel, apply_all, badge, block, fact, figures, latency, listed, meter};
use crate::sandbox::Question;
use crate::widgets::{Badge, Glyph, IconButton, Tone, counted, grouped, seconds};
use jms_sandbox_core::domain::catalog::LONG;
use jms_sandbox_core::domain::{MemberId, QuotaId};
use jms_sandbox_core::engine::{BacklogView, Holder, MemberView, Statistics, Tally};
use jms_sandbox_core::plural::duration;
use jms_sandbox_core::scenario::Command;

fn main_figures<'a>(all: impl Iterator<Item = &'a Statistics> + Clone) -> Html {
    let sum = |count: fn(&Statistics) -> u64| all.clone().map(count).sum();
    let (received, in_run) = (sum(|counts| counts.received.messages), sum(|counts| counts.received_in_run));
    let counts = [
        ("Current", sum(|counts| counts.current.messages)),
        ("Pending", sum(|counts| counts.pending.messages)),
        ("Received", received),
        ("Consumers", sum(|counts| counts.consumers)),
    ];
    html! {
        <>
            {figures(&counts)}
            if in_run > received {
                <p class="muted small">{format!("Received counts from the last restart. The whole run has {}.", grouped(in_run))}</p>
            }
        </>
    }
}

impl MonitorPanel<'_> {
    pub(super) fn destination(&self, members: &[MemberId], is_temporary: bool) -> Html {
        let views: Vec<_> = members.iter().map(|&id| (id, self.engine.member_view(id))).collect();
        let stopped: Vec<_> = views.iter().filter(|(_, view)| !view.running).map(|&(id, _)| id).collect();
        let names: Vec<_> = members.iter().map(|&id| &*self.topology.members[id].name).collect();
        let paused =
            std::array::from_fn(|operation| views.iter().all(|(_, view)| view.paused[operation] || !view.running));
        let arrivals = views.iter().map(|(_, view)| view.statistics.received_in_run).sum();
        let has_per_jvm = self.topology.factories.iter().any(|(_, factory)| factory.settings.per_jvm);
        // While every member is a candidate and nothing asks for Per-JVM, the marks would be noise.
        let marks_candidates = has_per_jvm || views.iter().any(|(_, view)| view.running && !view.per_jvm_candidate);
        html! {
            <>
                <div class="totals" role="group" aria-label="Totals">{main_figures(views.iter().map(|(_, view)| &view.statistics))}</div>
                {self.stranded(&stopped)}
                {latency(self.engine.latencies().of_members(members), views.iter().map(|(_, view)| view.statistics.current.messages + view.statistics.pending.messages).sum())}
                if let [(id, view)] = &views[..] {
                    {self.member(*id, view)}
                } else {
                    {block("Members", listed(&views, |(id, view)| self.member_card(*id, view, arrivals, marks_candidates)))}
                }
                if !is_temporary && stopped.len() < members.len() { {self.pauses(paused, &names, None)} }
            </>
        }
    }

    fn member_card(&self, id: MemberId, view: &MemberView, arrivals: u64, marks_candidates: bool) -> Html {
        let received = view.statistics.received_in_run;
        html! {
            <div class="member" role="group" aria-label={self.topology.members[id].name.clone()}>
                <div class="row">
                    <span class="grow clip">{self.member_link(id)}</span>
                    if !view.running { {badge("Not running", Tone::Danger)} }
                    else if view.paused.contains(&true) { {badge("Paused", Tone::Warn)} }
                    else if marks_candidates && view.per_jvm_candidate { {badge("Per-JVM candidate", Tone::Accent)} }
                    if arrivals > 0 {
                        <span class="small number" title="Its share of all arrivals in this run">{format!("{:.0}%", 100.0 * received as f64 / arrivals as f64)}</span>
                    }
                </div>
                {meter(received, arrivals)}
                {main_figures([&view.statistics].into_iter())}
            </div>
        }
    }

    fn member(&self, id: MemberId, view: &MemberView) -> Html {
        let (member, counts) = (&self.topology.members[id], &view.statistics);
        let row = |name: &'static str, tally: Tally| {
            html! { <tr><th scope="row">{name}</th><td class="number">{grouped(tally.messages)}</td><td class="number">{grouped(tally.bytes)}</td></tr> }
        };
        let consumers = self.client_names(
            self.engine
                .attachments()
                .iter()
                .filter(|attached| attached.is_consumer && attached.member == Some(id))
                .map(|attached| attached.app),
        );
        html! {
            <>
                <dl class="facts">
                    {fact("State", if view.running { badge("Running", Tone::Ok) } else { badge("Not running", Tone::Danger) })}
                    {fact(self.topology.jms_servers[member.jms_server].resource.kind.label(), html! { <>{self.jms_server_link(member.jms_server)}{" on "}{self.server_link(self.engine.jms_server_view(member.jms_server).host)}</> })}
                    if let Some(distributed) = member.distributed.filter(|_| member.imported.is_none()) {
                        {fact("Member of", self.resource_link(&self.topology.distributed[distributed].resource))}
                        {fact("Per-JVM candidate", if view.per_jvm_candidate { "yes" } else { "no" })}
                    }
                    if let Some(error_member) = member.error_member { {fact("Error destination", self.member_link(error_member))} }
                    if member.distributed.is_some() { {fact("Runtime name", self.topology.runtime_name(id).to_string())} }
                    if let Some(imported) = &member.imported { {fact("Link", self.resource_link(&self.topology.links[imported.link].resource))} }
                    if view.next_forward_ms.is_some() || member.imported.is_some() {
                        {fact("Next forward", view.next_forward_ms.map_or("none due".to_owned(), |at_ms| format!("in {}", seconds(at_ms.saturating_sub(self.shown.now_ms())))))}
                    }
                    if let Some(oldest_ms) = self.engine.oldest_ms(id) { {fact("Oldest message", duration(oldest_ms as f64))} }
                    if view.armed { {fact("Flow control", badge("Armed", Tone::Warn))} }
                    if !consumers.is_empty() { {fact("Consumers", consumers)} }
                    if member.imported.is_none() {
                        {fact("Consumers high, total", format!("{}, {}", grouped(counts.consumers_high), grouped(counts.consumers_total)))}
                    }
                </dl>
                {self.quota(member.quota, &[id])}
                if member.is_topic { {block("Subscriptions", listed(&view.backlogs, |backlog| self.subscription(id, backlog)))} }
                <table class="table">
                    <thead><tr><th scope="col" class="eyebrow">{"Statistics"}</th><th scope="col" class="number">{"Messages"}</th><th scope="col" class="number">{"Bytes"}</th></tr></thead>
                    <tbody>{row("Current", counts.current)}{row("Pending", counts.pending)}{row("High", counts.high)}{row("Received", counts.received)}</tbody>
                </table>
            </>
        }
    }

    /// Nothing if the pool has no limit. `users` are members that draw on it.
    pub(super) fn quota(&self, id: QuotaId, users: &[MemberId]) -> Html {
        let views: Vec<_> = users.iter().map(|&member| self.engine.member_view(member)).collect();
        let (quota, used) = (&self.topology.quotas[id], views.first().map(|view| view.quota_used).unwrap_or_default());
        let mut limits =
            vec![(used.messages, quota.messages_maximum, "message"), (used.bytes, quota.bytes_maximum, "byte")];
        limits.retain(|&(_, maximum, _)| maximum < LONG as u64);
        let gauges = html! {
            for &(used, maximum, unit) in &limits {
                <div class={classes!("gauge", (used >= maximum).then_some("danger"))}>
                    <div class="row"><span class="grow number">{format!("{} of {}", grouped(used), counted(maximum, unit))}</span>{self.resource_link(&quota.resource)}</div>
                    {meter(used, maximum)}
                </div>
            }
        };
        let blocked = self.client_names(views.into_iter().flat_map(|view| view.blocked_senders));
        // Always there, so that what lies below it holds still while senders come and go.
        let waiting = fact(
            "Waiting for room",
            if blocked.is_empty() {
                html! { "nobody" }
            } else {
                html! { <Badge tone={Tone::Warn}>{blocked}</Badge> }
            },
        );
        html! { if !limits.is_empty() { {block("Quota", html! { <>{gauges}<dl class="facts">{waiting}</dl></> })} } }
    }

    fn subscription(&self, member: MemberId, backlog: &BacklogView) -> Html {
        let is_durable = matches!(backlog.backlog_key.holder, Holder::Durable { .. });
        let consumers = self.client_names(backlog.consumers.iter().copied());
        let title = match (backlog.forwards_to, &backlog.name) {
            (Some(to), _) => format!("Forwarder to {}", self.topology.members[to].name),
            (None, Some(name)) => name.to_string(),
            (None, None) => consumers.clone(),
        };
        let mut traits = Vec::new();
        if backlog.forwards_to.is_none() {
            traits.push(if is_durable { "durable" } else { "non-durable" }.to_owned());
            traits.extend(backlog.shared.then(|| "shared".to_owned()));
            traits.extend(backlog.client_id.as_ref().map(|id| format!("client id {id}")));
            traits.extend(
                backlog
                    .name
                    .as_ref()
                    .map(|_| if consumers.is_empty() { "idle".to_owned() } else { format!("open by {consumers}") }),
            );
        }
        html! {
            <div class="row">
                <div class="grow">
                    <p class="clip">{&title}</p>
                    <p class="muted small">{traits.join(" · ")}</p>
                    if let Some(selector) = &backlog.selector { <p class="mono muted clip" title={selector.clone()}>{selector}</p> }
                </div>
                <Badge>{format!("{} waiting", grouped(backlog.waiting))}</Badge>
                if is_durable {
                    <IconButton label={format!("Delete subscription {title}")} icon={Glyph::Trash} disabled={!backlog.consumers.is_empty()} onclick={self.ask_to_unsubscribe(member, backlog, &title)} />
                }
            </div>
        }
    }

    fn ask_to_unsubscribe(&self, member: MemberId, backlog: &BacklogView, name: &str) -> Callback<()> {
        let commands = [Command::DeleteSubscription {
            destination: self.topology.members[member].name.clone(),
            subscription: name.into(),
            client_id: backlog.client_id.clone(),
        }];
        let question = Question {
            title: format!("Delete subscription {name}?"),
            text: format!("It holds {}. Undo brings back neither it nor them.", counted(backlog.waiting, "message")),
            details: Vec::new(),
            confirm: self.sandbox.action("Delete subscription", move |sandbox| apply_all(sandbox, &commands)),
        };
        let sandbox = self.sandbox.clone();
        Callback::from(move |()| sandbox.ask(question.clone()))
    }
}
