//! Slowing a server, crashing it, and restarting its cluster in turn.

use yew::prelude::*;

use super::{nothing, part};
use crate::sandbox::{use_live, use_sandbox};
use crate::widgets::{Button, Choice, Glyph, Select, TextBox, use_id};
use jms_sandbox_core::domain::catalog::client as attr;
use jms_sandbox_core::domain::{Kind, Resource};
use jms_sandbox_core::engine::ServerState;
use jms_sandbox_core::plural::{duration, rounded};
use jms_sandbox_core::scenario::Command;
use jms_sandbox_core::scenario::command::argument::{SLOWDOWN, default};
use jms_sandbox_core::sim::{ClientStatus, ClientView};
use jms_sandbox_web::lab::typed::duration_ms;

#[component]
pub(super) fn FaultsPart() -> Html {
    let (sandbox, shown, chosen) = (use_sandbox(), use_live(), use_state(String::new));
    let (factor, down_ms, ids) =
        (use_state(|| default::SLOWDOWN), use_state(|| default::DOWN_MS), [use_id(), use_id()]);
    let (engine, topology) = (shown.engine(), shown.engine().topology());
    let servers: Vec<_> = topology.servers.iter().filter(|(_, server)| !server.is_removed).collect();
    let in_cluster = servers.iter().find(|(_, server)| topology.scopes[server.scope].is_cluster);
    let Some(&(id, server)) =
        servers.iter().find(|(_, server)| *server.name == **chosen).or(in_cluster).or(servers.first())
    else {
        return part("Faults", Html::default(), nothing("There is no server yet."));
    };
    let button = |label: &'static str, icon: Glyph, disabled: bool, command: Command| {
        let (sandbox, title) = (sandbox.clone(), command.verb().help());
        let onclick = move |()| sandbox.apply(command.clone()).unwrap_or_else(|reason| sandbox.notify(reason));
        html! { <Button {label} {icon} {title} {disabled} {onclick} /> }
    };
    let (name, scope, slowdown) = (|| server.name.clone(), &topology.scopes[server.scope], engine.slowdown(id));
    let slow = |factor| Command::Slow { server: Some(name()), client: None, factor: Some(factor) };
    let restart =
        Command::RollingRestart { cluster: scope.name.clone(), down_ms: Some(*down_ms), gap_ms: None, drain: None };
    let (set_factor, set_down) = (factor.setter(), down_ms.setter());
    let read_factor = move |text: String| {
        let read = SLOWDOWN.normalize(&text.into()).map_err(|error| error.to_string())?;
        read.as_f64().map(|factor| set_factor.set(factor)).ok_or_else(|| "Give a number.".to_owned())
    };
    // Where a client works shows only once it is connected.
    let may_work_here = |client: &ClientView| {
        matches!(client.status, ClientStatus::NotStarted | ClientStatus::Connecting | ClientStatus::Retrying)
            || shown.work_servers(client.app).contains(&id)
    };
    let is_cut_off = |producer: &Resource| {
        let only = producer.attributes.text(&attr::SERVER).and_then(|name| topology.servers.find(name));
        !producer.attributes.flag(&attr::COLOCATED)
            && only.is_some_and(|id| !engine.is_up(id) && topology.scopes[topology.servers[id].scope].is_cluster)
    };
    let choices: Vec<_> = servers.iter().map(|(_, server)| Choice::new(&server.name)).collect();
    let tools = html! { <Select label="Server" {choices} value={name()} onchange={move |name| chosen.set(name)} /> };
    let body = html! {
        <>
            <div class="fault-row">
                if slowdown == 1.0 {
                    {button("Slow down", Glyph::Slow, false, slow(*factor))}
                    <label class="visually-hidden" for={&ids[0]}>{"Times as slow"}</label>
                    <TextBox id={&ids[0]} value={factor.to_string()} unit="×" oncommit={read_factor} />
                } else {
                    {button("Speed up", Glyph::Slow, false, slow(1.0))}
                    <span class="badge warn">{format!("{}× slower", rounded(slowdown))}</span>
                }
            </div>
            <div class="fault-row">
                if matches!(engine.server_state(id), ServerState::Running | ServerState::Starting) {
                    {button("Crash", Glyph::Bolt, false, Command::crash(name()))}
                } else {
                    {button("Start", Glyph::Play, false, Command::Start { server: name() })}
                }
            </div>
            if scope.is_cluster {
                <div class="fault-row" title="Each server is down for this long"> {button("Rolling restart", Glyph::Reconnect, shown.is_restarting(server.scope), restart)}
                    <label class="visually-hidden" for={&ids[1]}>{"Each server is down for"}</label>
                    <TextBox id={&ids[1]} value={duration(*down_ms as f64)} oncommit={move |text: String| duration_ms(&text).map(|ms| set_down.set(ms))} />
                </div>
            }
            <p class="muted small">
                if let Some(producer) = shown.model().of_kind(Kind::Producer).find(|&it| is_cut_off(it)) {
                    {format!("{} can connect only to a server that is down. Set its Server to the cluster, and it takes another.", producer.key.name)}
                } else if shown.is_restarting(server.scope) {
                    {format!("The servers of {} are restarting in turn.", scope.name)}
                } else if engine.is_up(id) && !shown.clients().iter().any(may_work_here) {
                    {format!("No consumer works inside {}, so slowing it slows only its store.", server.name)}
                } else {
                    {"Sweeps and the report repeat these at the same times, until you restart the run."}
                }
            </p>
        </>
    };
    part("Faults", tools, body)
}
