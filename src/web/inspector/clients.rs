//! The live view of a simulated client, and the offer to reconnect those that an edit has not reached.

use indexmap::IndexMap;
use serde_json::Value;
use yew::prelude::*;

use super::monitor::{MonitorPanel, badge, block, fact, figures, latency, listed, meter};
use crate::sandbox::{use_controls, use_live, use_sandbox};
use crate::selection::use_selection;
use crate::widgets::{Button, Glyph, Look, Note, TextBox, Tone, counted, grouped, rule_tag, use_id};
use jms_sandbox_core::domain::{Address, Kind, ResourceKey};
use jms_sandbox_core::engine::Attachment;
use jms_sandbox_core::plural::duration;
use jms_sandbox_core::rule::Rule;
use jms_sandbox_core::scenario::Command;
use jms_sandbox_core::scenario::command::argument::COUNT;
use jms_sandbox_core::sim::series::Unit;
use jms_sandbox_core::sim::{ClientStatus, ClientView, SuspendedBy};

impl MonitorPanel<'_> {
    pub(super) fn client(&self, name: &str) -> Html {
        let Some(view) =
            self.shown.clients().into_iter().find(|client| &*client.name == name && client.kind.is_client())
        else {
            return html! {};
        };
        let mut attachments = self.engine.attachments();
        attachments.retain(|attached| attached.app == view.app);
        let (produced, consumed, produces) = (&view.produced, &view.consumed, view.kind == Kind::Producer);
        let counts = match produces {
            true if produced.replies > 0 => {
                vec![("Sent", produced.sent), ("Failed", produced.failed), ("Replies", produced.replies)]
            }
            true => vec![("Sent", produced.sent), ("Failed", produced.failed)],
            false => vec![
                ("Delivered", consumed.delivered),
                ("Acknowledged", consumed.acknowledged),
                ("Failed", consumed.failed),
                ("Redelivered", consumed.redelivered),
            ],
        };
        html! {
            <>
                <div class="totals" role="group" aria-label="Totals">{figures(&counts)}</div>
                <dl class="facts">
                    {fact("Status", status_badge(view.status))}
                    if let Some(factory) = self.shown.factory_key(view.app) { {fact("Connection factory", self.resource_link(factory))} }
                    if let Some(busy) = self.shown.utilization(view.app).filter(|&busy| busy > 0.0) {
                        {fact("Utilization", html! { <>{meter((busy * 1000.0) as u64, 1000)}{Unit::Percent.worded(busy * 100.0)}</> })}
                    }
                    if view.slowdown != 1.0 { {fact("Work takes", format!("{} times as long", view.slowdown))} }
                    if produced.behind_ms > 0 { {fact("Behind its pace", duration(produced.behind_ms as f64))} }
                    if produced.queued > 0 { {fact("Queued sends", grouped(produced.queued))} }
                    if produced.body_bytes > 0 { {fact("Bodies", counted(produced.body_bytes, "byte"))} }
                    if produced.wire_bytes != produced.body_bytes { {fact("After compression", counted(produced.wire_bytes, "byte"))} }
                    if consumed.sent > 0 { {fact("Replies and forwards", grouped(consumed.sent))} }
                    if view.kind == Kind::Mdb { {fact("Most at once", grouped(consumed.most_at_once))} }
                    if consumed.suspend_count > 0 { {fact("Suspensions", grouped(consumed.suspend_count))} }
                </dl>
                if let Some(error) = &view.last_error {
                    <Note tone={Tone::Danger}><strong>{"Last error: "}{error.exception.name()}</strong><p>{&error.message}{rule_tag(error.rule)}</p></Note>
                }
                if attachments.iter().any(|attached| attached.outdated) {
                    <Note tone={Tone::Warn}>{"Its factory has changed since it connected. Reconnect it to use the new settings."}{rule_tag(Rule::LB_18)}</Note>
                }
                <div class="row wrap">
                    {self.client_actions(&view)}
                    if !produces && self.shown.client(view.app).is_some() { {self.speed_action(None, Some(view.name.clone()), view.slowdown)} }
                </div>
                {self.spring(&view)}
                if !produces { {latency(self.engine.latencies().of_app(view.app), attachments.iter().map(|it| it.pipeline + it.unacknowledged).sum())} }
                if produces { {block("Send now", html! { <SendNow producer={view.name.clone()} queued={self.shown.queued_sends(view.app)} /> })} }
                if !attachments.is_empty() {
                    {block("Connections", self.connections(&attachments))}
                }
                if (!attachments.is_empty() || self.shown.template_hosts(view.app).next().is_some()) && view.kind != Kind::Mdb {
                    <div>{self.action("Lose next confirmation", Glyph::Cut, Command::LoseConfirmation { client: name.into() })}</div>
                }
            </>
        }
    }

    fn client_actions(&self, view: &ClientView) -> Html {
        let client = || view.name.clone();
        match view.status {
            ClientStatus::NotStarted | ClientStatus::Stopped | ClientStatus::Failed => {
                self.action("Start", Glyph::Play, Command::StartClient { client: client() })
            }
            ClientStatus::Undeployed => html! {},
            ClientStatus::Finished => {
                self.action("Start again", Glyph::Play, Command::StartClient { client: client() })
            }
            ClientStatus::Running
            | ClientStatus::Failing
            | ClientStatus::Blocked
            | ClientStatus::Connecting
            | ClientStatus::Suspended
            | ClientStatus::Retrying => html! {
                <>
                    {self.action("Stop", Glyph::Stop, Command::StopClient { client: client() })}
                    {self.action("Kill", Glyph::Bolt, Command::KillClient { client: client() })}
                    {self.action("Reconnect", Glyph::Reconnect, Command::Reconnect { client: client() })}
                    if self.shown.suspension(view.app).is_some_and(|it| it.causes.iter().any(|cause| !matches!(cause, SuspendedBy::Server(_)))) {
                        {self.action("Resume", Glyph::Play, Command::ResumeMdb { client: client() })}
                    } else if view.kind == Kind::Mdb {
                        {self.action("Suspend", Glyph::Pause, Command::SuspendMdb { client: client() })}
                    }
                </>
            },
        }
    }

    /// A bean's pool has many listeners with the same server and member, which are summed up.
    fn connections(&self, attachments: &[Attachment]) -> Html {
        let mut alike = IndexMap::<_, Vec<_>>::new();
        for attached in attachments {
            alike.entry((attached.is_consumer, attached.server, attached.member)).or_default().push(attached);
        }
        listed(&Vec::from_iter(alike.into_values()), |group| self.connection(group))
    }

    fn connection(&self, group: &[&Attachment]) -> Html {
        let sum = |count: fn(&Attachment) -> u64| {
            group.iter().fold(0, |sum: u64, attached| sum.saturating_add(count(attached)))
        };
        let (first, pipeline, limit) =
            (group[0], sum(|attached| attached.pipeline), sum(|attached| attached.pipeline_limit));
        let pipeline = html! {
            if (1..u64::from(u32::MAX)).contains(&limit) {
                {meter(pipeline, limit)}{format!("{} of {}", grouped(pipeline), grouped(limit))}
            } else {
                {grouped(pipeline)}
            }
        };
        html! {
            <dl class="facts">
                {fact("Connected to", self.server_link(first.server))}
                if let Some(member) = first.member {
                    {fact(if self.topology.members[member].distributed.is_some() { "Pinned to" } else { "Destination" }, self.member_link(member))}
                } else if let Some(Address::Member(member)) = first.address {
                    {fact("Destination", self.member_link(member))}
                } else if let Some(address) = first.address {
                    {fact("Balanced over", format!("the members of {}", self.topology.name_of(address)))}
                }
                if first.is_consumer {
                    if group.len() > 1 { {fact("Listeners at work", format!("{} of {}", sum(|attached| attached.in_listener.into()), group.len()))} }
                    {fact("Pipeline", pipeline)}
                    {fact("Unacknowledged", grouped(sum(|attached| attached.unacknowledged)))}
                }
                if let Some(cap) = first.flow_cap { {fact("Slowed to", format!("{cap:.0} a second"))} }
            </dl>
        }
    }
}

fn status_badge(status: ClientStatus) -> Html {
    match status {
        ClientStatus::NotStarted => badge("Not started", Tone::Neutral),
        ClientStatus::Running => badge("Running", Tone::Ok),
        ClientStatus::Failing => badge("Its sends fail", Tone::Danger),
        ClientStatus::Blocked => badge("Blocked in send", Tone::Warn),
        ClientStatus::Connecting => badge("About to connect", Tone::Neutral),
        ClientStatus::Retrying => badge("Trying to connect", Tone::Warn),
        ClientStatus::Suspended => badge("Suspended", Tone::Warn),
        ClientStatus::Failed => badge("Failed", Tone::Danger),
        ClientStatus::Finished => badge("Finished", Tone::Accent),
        ClientStatus::Stopped => badge("Stopped", Tone::Neutral),
        ClientStatus::Undeployed => badge("Undeployed", Tone::Warn),
    }
}

#[derive(PartialEq, Properties)]
struct SendProps {
    producer: AttrValue,
    /// Sends that it has been asked for, and has yet to make.
    queued: u64,
}

#[component]
fn SendNow(props: &SendProps) -> Html {
    let (sandbox, id, typed) = (use_sandbox(), use_id(), use_state(|| "1".to_owned()));
    let count = |text: &str| COUNT.normalize(&Value::from(text)).map_err(|error| error.to_string());
    let is_paused = !use_controls().is_playing();
    let command =
        count(&typed).map(|count| Command::Send { client: props.producer.as_str().into(), count: count.as_u64() });
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Err(reason) =
            command.clone().and_then(|command| sandbox.apply(command).map_err(|error| error.to_string()))
        {
            sandbox.notify(reason);
        }
    };
    let value = (*typed).clone();
    let oncommit = move |text: String| {
        typed.set(text.clone());
        count(&text).map(drop)
    };
    html! {
        <form class="send-now" {onsubmit}>
            <label class="visually-hidden" for={&id}>{"Messages to send"}</label>
            <TextBox {id} {value} unit="messages" eager=true {oncommit} />
            <Button label="Send" icon={Glyph::Of(Kind::Producer)} submit=true />
            <div role="status">
                if props.queued > 0 && is_paused {
                    <Note tone={Tone::Accent}>{format!("{} will be sent when the clock runs. Press Play or Step.", counted(props.queued, "message"))}</Note>
                }
            </div>
        </form>
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct OutdatedProps {
    pub factory: ResourceKey,
}

/// LB-18: a connection keeps the settings that its factory had when it opened.
#[component]
pub(super) fn OutdatedConnections(props: &OutdatedProps) -> Html {
    let (shown, sandbox, selection) = (use_live(), use_sandbox(), use_selection());
    let panel = MonitorPanel::new(&shown, &sandbox, &selection);
    let clients = shown.outdated_clients(&props.factory);
    let reconnect = |clients: &[&ClientView], look| {
        let label = if let [only] = clients {
            format!("Reconnect {}", only.name)
        } else {
            format!("Reconnect all {}", clients.len())
        };
        let onclick = panel.run(clients.iter().map(|client| Command::Reconnect { client: client.name.clone() }));
        html! { <Button {label} icon={Glyph::Reconnect} {look} {onclick} /> }
    };
    let all: Vec<_> = clients.iter().collect();
    let producers: Vec<_> = clients.iter().filter(|client| client.kind == Kind::Producer).collect();
    html! {
        if !all.is_empty() {
            <Note tone={Tone::Warn}>
                {format!("Still on the old settings: {}.", panel.client_names(all.iter().map(|client| client.app)))}{rule_tag(Rule::LB_18)}
                <div class="row wrap reconnect">
                    if producers.len() == 1 && all.len() > 1 {
                        {reconnect(&producers, Look::Primary)}{reconnect(&all, Look::Plain)}
                    } else {
                        {reconnect(&all, Look::Primary)}
                    }
                </div>
            </Note>
        }
    }
}
