//! The Monitoring page, and the pieces that its views for each kind are made of.

use yew::html::IntoPropValue;
use yew::prelude::*;

use super::subject::{InspectorSubject, Live};
use super::why::Why;
use crate::builder::{Task, use_builder};
use crate::interop::RuntimeButtons;
use crate::sandbox::{Sandbox, use_live, use_sandbox};
use crate::selection::{Selection, SelectionHandle, use_selection};
use crate::widgets::{Badge, Button, Glyph, Tone, grouped};
use jms_sandbox_core::domain::{JmsServerId, Kind, MemberId, Operation, ResourceKey, ServerId, Topology};
use jms_sandbox_core::engine::{AppId, Distribution, Engine, Latency};
use jms_sandbox_core::plural::duration;
use jms_sandbox_core::scenario::Command;
use jms_sandbox_core::sim::Simulation;

/// Lists are drawn several times a second, and a cluster may have 800 servers.
const MOST_LISTED: usize = 40;

#[derive(PartialEq, Properties)]
pub(super) struct MonitorProps {
    pub selection: Selection,
}

#[component]
pub(super) fn Monitor(props: &MonitorProps) -> Html {
    let (shown, sandbox, selection) = (use_live(), use_sandbox(), use_selection());
    let builder = use_builder();
    let panel = MonitorPanel::new(&shown, &sandbox, &selection);
    let Some(InspectorSubject { live: Some(live), name, key, is_whole, .. }) =
        InspectorSubject::of(&props.selection, &shown)
    else {
        return html! {};
    };
    let is_explained = matches!(
        live,
        Live::Destination(_) | Live::Client | Live::Bridge(_) | Live::Server(_) | Live::JmsServers(_) | Live::Stores(_)
    );
    let has_beans = matches!(live, Live::Cluster(_) | Live::Server(_) | Live::JmsServers(_) | Live::Destination(_));
    let runtime = has_beans.then(|| block("As WebLogic shows it", html! { <RuntimeButtons live={live.clone()} /> }));
    let view = match live {
        Live::Cluster(id) => panel.cluster(id),
        Live::Server(id) => panel.server(id),
        Live::Machine(servers) => panel.servers(&servers),
        Live::Stores(ids) => panel.stores(&ids),
        Live::JmsServers(ids) => panel.jms_servers(&ids),
        Live::MigratableTarget(id) => panel.migratable_target(id),
        Live::Destination(members) => panel.destination(&members, key.is_none()),
        Live::Link(id) => panel.far_link(id),
        Live::Bridge(app) => panel.bridge(app),
        Live::Client => panel.client(&name),
        Live::Application => panel.application(&name),
    };
    let add = |kind: Kind| {
        let onclick = builder.on(Task::Add(kind, key.clone()));
        html! { <Button label={format!("Add {}", kind.noun())} icon={Glyph::Of(kind)} {onclick} /> }
    };
    html! {
        <div class="padded">
            if is_explained { <Why selection={props.selection.clone()} /> }
            {view}
            if let Some(key) = key.as_ref().filter(|key| is_whole && key.kind.is_destination()) {
                {block("Clients", html! {
                    <div class="row wrap">{add(Kind::Producer)} if !matches!(key.kind, Kind::SafQueue | Kind::SafTopic) { {add(Kind::Consumer)} }</div>
                })}
            }
            {for runtime}
        </div>
    }
}

/// What a live view reads from and acts on.
pub(super) struct MonitorPanel<'a> {
    pub shown: &'a Simulation,
    pub engine: &'a Engine,
    /// The deployed one.
    pub topology: &'a Topology,
    pub sandbox: &'a Sandbox,
    selection: &'a SelectionHandle,
}

impl<'a> MonitorPanel<'a> {
    pub fn new(shown: &'a Simulation, sandbox: &'a Sandbox, selection: &'a SelectionHandle) -> Self {
        Self { shown, engine: shown.engine(), topology: shown.engine().topology(), sandbox, selection }
    }

    pub fn run(&self, commands: impl IntoIterator<Item = Command>) -> Callback<()> {
        let (sandbox, commands) = (self.sandbox.clone(), Vec::from_iter(commands));
        Callback::from(move |()| apply_all(&sandbox, &commands))
    }

    pub fn action(&self, label: &'static str, icon: Glyph, command: Command) -> Html {
        html! { <Button key={label} {label} {icon} title={command.verb().help()} onclick={self.run([command])} /> }
    }

    pub fn link(&self, text: &str, target: Selection) -> Html {
        let selection = self.selection.setter();
        html! { <button type="button" class="link" onclick={move |_| selection.set(target.clone())}>{text}</button> }
    }

    pub fn resource_link(&self, key: &ResourceKey) -> Html {
        self.link(&key.name, Selection::Resource(key.clone()))
    }

    pub fn server_link(&self, id: ServerId) -> Html {
        self.link(&self.topology.servers[id].name, Selection::Server(id))
    }

    pub fn jms_server_link(&self, id: JmsServerId) -> Html {
        self.link(&self.topology.jms_servers[id].name, Selection::JmsServer(id))
    }

    pub fn member_link(&self, id: MemberId) -> Html {
        self.link(&self.topology.members[id].name, Selection::Member(id))
    }

    /// Each client once, in the order given.
    pub fn client_names(&self, apps: impl IntoIterator<Item = AppId>) -> String {
        let names: indexmap::IndexSet<_> = apps.into_iter().map(|app| self.shown.client_name(app)).collect();
        Vec::from_iter(names).join(", ")
    }

    /// The three pauses as toggles, for some destinations or for a JMS server.
    pub fn pauses(&self, paused: [bool; 3], destinations: &[&str], jms_server: Option<&str>) -> Html {
        let toggle = |operation: Operation| {
            let is_paused = paused[operation as usize];
            let command = |destination: Option<&str>, jms_server: Option<&str>| {
                let (destination, jms_server) = (destination.map(Into::into), jms_server.map(Into::into));
                if is_paused {
                    Command::Resume { operation, destination, jms_server }
                } else {
                    Command::Pause { operation, destination, jms_server }
                }
            };
            let commands = destinations.iter().map(|&name| command(Some(name), None));
            let onclick = self.run(commands.chain(jms_server.map(|name| command(None, Some(name)))));
            let (label, title) = match operation {
                Operation::Production => ("Production", "Refuses new sends (PAUSE-1)"),
                Operation::Insertion => ("Insertion", "Refuses sends, and hides work in flight (PAUSE-2)"),
                Operation::Consumption => ("Consumption", "Stops delivery (PAUSE-3)"),
            };
            html! { <Button {label} {title} pressed={is_paused} {onclick} /> }
        };
        block("Pause", html! { <div class="toggles">{for Operation::ALL.map(toggle)}</div> })
    }
}

/// Stops at the first command that is refused, and says why.
pub(super) fn apply_all(sandbox: &Sandbox, commands: &[Command]) {
    if let Err(reason) = commands.iter().try_for_each(|command| sandbox.apply(command.clone())) {
        sandbox.notify(reason);
    }
}

pub(super) fn block(title: &'static str, content: Html) -> Html {
    html! { <div class="block" role="group" aria-label={title}><h3 class="eyebrow">{title}</h3>{content}</div> }
}

pub(super) fn badge(text: &'static str, tone: Tone) -> Html {
    html! { <Badge {tone}>{text}</Badge> }
}

/// One line of a `<dl class="facts">`.
pub(super) fn fact(name: &'static str, value: impl IntoPropValue<Html>) -> Html {
    html! { <div><dt>{name}</dt><dd>{value.into_prop_value()}</dd></div> }
}

/// Counts side by side.
pub(super) fn figures(counts: &[(&'static str, u64)]) -> Html {
    html! {
        <dl class="figures">
            for &(name, count) in counts { <div><dt>{name}</dt><dd class={(count == 0).then_some("zero")}>{grouped(count)}</dd></div> }
        </dl>
    }
}

pub(super) fn meter(part: u64, whole: u64) -> Html {
    let percent = 100.0 * part.min(whole) as f64 / whole.max(1) as f64;
    html! { <div class="meter"><span style={format!("width:{percent:.1}%")} /></div> }
}

pub(super) fn listed<T>(items: &[T], view: impl Fn(&T) -> Html) -> Html {
    html! {
        <div class="list">
            {for items.iter().take(MOST_LISTED).map(view)}
            if items.len() > MOST_LISTED { <p class="muted small">{format!("And {} more.", items.len() - MOST_LISTED)}</p> }
            if items.is_empty() { <p class="muted small">{"None."}</p> }
        </div>
    }
}

/// Since the warm-up (LAT-1). Nothing until work on a message has started. `unfinished` must stand beside it (LAT-2).
pub(super) fn latency(Latency { wait, end_to_end }: Latency, unfinished: u64) -> Html {
    let row = |name: &'static str, times: Distribution| {
        let cell =
            |ms: f64| html! { <td class="number">{if times.count == 0 { "–".to_owned() } else { duration(ms) }}</td> };
        html! { <tr><th scope="row">{name}</th>{cell(times.mean)}{cell(times.p99 as f64)}{cell(times.max as f64)}</tr> }
    };
    html! {
        if wait.distribution().count > 0 {
            <div role="group" aria-label="Latency">
                <table class="table">
                    <thead><tr><th scope="col" class="eyebrow">{"Latency"}</th>for name in ["Mean", "p99", "Longest"] { <th scope="col" class="number">{name}</th> }</tr></thead>
                    <tbody>{row("Wait", wait.distribution())}{row("To the end", end_to_end.distribution())}</tbody>
                </table>
                <p class="muted small">{format!("Whole run. Not counted: {} unfinished.", grouped(unfinished))}</p>
            </div>
        }
    }
}
