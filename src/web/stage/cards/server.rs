//! A server: its state, the buttons that change it, and the notes at its foot.

use yew::prelude::*;

use super::hosts::{button, heading};
use super::parts::{icon, label, plate};
use super::{CardIdentity, CardProps, CardSource, Emphasis};
use crate::selection::Selection;
use crate::stage::detail::Detail;
use crate::stage::layout::{NOTE_ROW, Rect, SERVER_HEADER};
use crate::stage::text::{Face, Name};
use crate::widgets::Glyph;
use jms_sandbox_core::domain::{Kind, Provider, ServerId};
use jms_sandbox_core::engine::ServerState;
use jms_sandbox_core::plural::rounded;
use jms_sandbox_core::scenario::Command;
use jms_sandbox_web::stage::trouble::{ServerNote, Topic, Urgency};

/// The rest of its header belongs to Crash and its neighbours.
const SERVER_BUTTON_WIDTH: f64 = 100.0;

#[derive(Debug, PartialEq)]
pub(crate) struct ServerCard {
    pub id: ServerId,
    pub(super) identity: CardIdentity,
    name: Name,
    /// None until the domain is deployed.
    state: Option<ServerState>,
    slowdown: f64,
    is_removed: bool,
    provider: Option<Provider>,
    /// What it lacks, if its box would be empty.
    emptiness: Option<&'static str>,
    is_draining: bool,
    notes: Vec<ServerNote>,
}

impl ServerCard {
    pub fn read(source: &CardSource, id: ServerId, emptiness: Option<&'static str>, notes: Vec<ServerNote>) -> Self {
        let server = &source.topology.servers[id];
        let mut identity =
            source.identity(format!("Server {}", server.name), &server.resource, Selection::Server(id), false);
        if server.resource.kind != Kind::Server {
            // A dynamic server or a provider shares a resource's configuration, but not its selection or its faults.
            identity.emphasis = Emphasis::of(*source.selection == identity.selection, false);
            identity.fault = None;
        }
        Self {
            id,
            identity,
            name: source.survey.servers.name(server.name.clone()),
            state: source.server_state(id),
            slowdown: source.server_state(id).map_or(1.0, |_| source.simulation.engine().slowdown(id)),
            is_removed: server.is_removed,
            provider: server.provider,
            emptiness,
            is_draining: source.simulation.engine().server_health(id).stopping.is_some_and(|it| it.is_draining),
            notes,
        }
    }

    /// None at its usual speed (LOAD-9).
    fn speed_words(&self) -> Option<String> {
        let (times, word) =
            if self.slowdown > 1.0 { (self.slowdown, "slower") } else { (1.0 / self.slowdown, "faster") };
        (self.slowdown != 1.0).then(|| format!("{}× {word}", rounded(times)))
    }

    pub(super) fn state_in_full(&self) -> String {
        let more = self.speed_words().into_iter().chain(self.notes.iter().map(ServerNote::in_full));
        more.fold(self.state_words().to_owned(), |words, more| format!("{words}, {more}"))
    }

    fn state_words(&self) -> &'static str {
        match self.state {
            _ if self.is_removed => "removed",
            _ if self.is_draining => "draining",
            Some(ServerState::Shutdown) => "shut down",
            Some(state) => state.name(),
            None => "not deployed",
        }
    }
}

#[component]
pub(crate) fn Server(CardProps { card, rect, act, detail }: &CardProps<ServerCard>) -> Html {
    let server = || card.name.text.clone();
    let is_running = card.state == Some(ServerState::Running) && !card.is_draining;
    let speed = card.speed_words().filter(|_| is_running);
    let restart = [("Restart", Command::Start { server: server() }, "ok")];
    let resume = [("Resume", Command::ResumeServer { server: server() }, "ok")];
    let start = [("Start", Command::Start { server: server() }, "ok")];
    let stop = [
        ("Crash", Command::crash(server()), "danger"),
        ("Shut down", Command::shutdown(server()), "neutral"),
        (
            if speed.is_some() { "Speed up" } else { "Slow down" },
            Command::Slow { server: Some(server()), client: None, factor: speed.as_ref().map(|_| 1.0) },
            "warn",
        ),
    ];
    let state = card.state_words();
    let (class, tone, commands) = match card.state {
        _ if card.is_removed => ("is-shutdown", "neutral", &[][..]),
        _ if card.is_draining => ("is-stopping", "warn", &resume[..]),
        Some(ServerState::Suspending | ServerState::Admin) => ("is-stopping", "warn", &resume[..]),
        Some(ServerState::Failed) => ("is-failed", "danger", &restart[..]),
        Some(ServerState::Running) if speed.is_some() => ("is-running is-slow", "warn", &stop[..]),
        Some(ServerState::Running) => ("is-running", "ok", &stop[..]),
        Some(ServerState::Starting) => ("is-starting", "warn", &stop[..1]),
        Some(ServerState::Shutdown) => ("is-shutdown", "neutral", &start[..]),
        Some(ServerState::Crashed) => ("is-crashed", "danger", &start[..]),
        None => ("is-undeployed", "neutral", &[][..]),
    };
    let words = speed.as_deref().unwrap_or(state);
    // In an overview only trouble is worth the room.
    let has_badge = *detail != Detail::Overview || words != "running";
    let state_width = if has_badge { Face::Strong.width(words) + 14.0 } else { 0.0 };
    let badge = Rect { x: rect.width - 6.0 - state_width, y: 5.0, width: state_width, height: 17.0 };
    // On a running server the buttons take the badge's place.
    let mut right = if is_running { rect.width - 6.0 } else { badge.x - 4.0 };
    let buttons = commands
        .iter()
        .take(if *detail == Detail::Full { 3 } else { 1 })
        .map(|(caption, command, tone)| button(caption, &card.name.text, tone, command.clone(), &mut right, act));
    let (inset, top) = (detail.sizes().padding, rect.height - 2.0 - card.notes.len() as f64 * NOTE_ROW);
    let place = |line: usize| Rect {
        x: inset,
        y: top + line as f64 * NOTE_ROW - 1.0,
        width: rect.width - 2.0 * inset,
        height: NOTE_ROW - 2.0,
    };
    let (kind, noun) = match card.provider {
        None => (Kind::Server, "Server"),
        Some(Provider::Plain) => (Kind::ForeignServer, "Provider"),
        Some(Provider::StandIn) => (Kind::ForeignServer, "Other domain"),
    };
    let notes = card.notes.iter().enumerate().map(|(line, note)| note_view(note, place(line)));
    html! {
        <g class={classes!(card.identity.classes("server"), class)} style={rect.placement()}
            data-server={server()} data-state={state} onclick={card.identity.on_click(act)}>
            { card.identity.frame_with_button(*rect, (SERVER_BUTTON_WIDTH.min(rect.width - 64.0), SERVER_HEADER), &card.state_in_full(), act) }
            { heading(kind, card.identity.noun(noun, *detail), &card.name, Face::Name, (8.0, 18.0), badge.x - 4.0) }
            if has_badge {
                <g class={classes!("state", tone)}>
                    { plate("", badge) }
                    { label(Face::Strong, "", (badge.x + 7.0, 17.5), f64::MAX, words) }
                </g>
            }
            if let Some(words) = card.emptiness { { label(Face::Fine, "soft", (26.0, SERVER_HEADER + 13.0), rect.width - 30.0, words) } }
            <g>{ for notes }</g>
            { for buttons }
        </g>
    }
}

fn note_view(note: &ServerNote, place: Rect) -> Html {
    let tone = match note.urgency {
        Urgency::Danger => "danger",
        Urgency::Warning => "warn",
        Urgency::None => "neutral",
    };
    let glyph = match note.topic {
        Topic::Wait => Glyph::Clock,
        Topic::Network => Glyph::Cut,
        Topic::Machine => Kind::Machine.into(),
        Topic::Heap => Glyph::Gauge,
        Topic::Store => Kind::Store.into(),
    };
    let (in_full, room) = (note.in_full(), place.width - 24.0);
    let text = if Face::Fine.width(&in_full) <= room { &in_full } else { &note.text };
    html! {
        <g class={classes!("stage-chip", "server-note", tone)}>
            { plate("", place) }
            if let Some(percent) = note.percent { { plate("gauge", Rect { width: place.width * f64::from(percent) / 100.0, ..place }) } }
            { icon(glyph, place.x + 3.0, place.y + 2.0) }
            { label(Face::Fine, "", (place.x + 21.0, place.y + 13.0), room, text) }
        </g>
    }
}
