//! Draws a client: where it connects, its count and status, and its pipeline or its pools.

use yew::prelude::*;

use super::client::{LINE, Pipeline, PoolRow};
use super::load::{Stack, heat};
use super::parts::{icon, label, label_before, plate, px};
use super::{CardProps, ClientCard};
use crate::stage::layout::{CLIENT_WIDTH, CONSUMER_PORT, ROW, Rect};
use crate::stage::text::{Face, count};
use jms_sandbox_core::domain::Kind;

const LEFT: f64 = 8.0;
const RIGHT: f64 = CLIENT_WIDTH - 8.0;
const ROOM: f64 = RIGHT - LEFT;
const PIPELINE_WIDTH: f64 = 112.0;
/// More slots than this would be slivers, so they become a bar.
const MAX_SLOTS: u64 = 16;

#[component]
pub(crate) fn Client(CardProps { card, rect, detailed, act }: &CardProps<ClientCard>) -> Html {
    let kind = card.key.kind;
    let verb = if kind == Kind::Producer { "sent" } else { "acknowledged" };
    let remarks = std::iter::once(&card.status)
        .chain(&card.notes)
        .chain(card.busy.iter().map(|busy| &busy.remark))
        .map(|remark| remark.text.as_str());
    let done = format!("{} {verb}", card.done);
    let pools: Vec<_> = card.pools.iter().map(|pool| format!("pool on {} for {}", pool.server, pool.member)).collect();
    let filled = (kind == Kind::Consumer).then(|| format!("{} in its pipeline", card.pipeline.filled));
    let more = pools.iter().chain(&filled).chain(&card.error).map(String::as_str);
    let state: Vec<_> = [&*card.host, &done].into_iter().chain(remarks).chain(more).collect();
    let classes = classes!(
        card.identity.classes("client"),
        card.is_colocated.then_some("colocated"),
        (!card.is_connected).then_some("apart"),
        format!("is-{}", card.status.tone),
        card.busy.as_ref().and_then(|busy| heat(busy.remark.tone)),
    );
    html! {
        <g class={classes} style={rect.placement()} onclick={card.identity.on_click(act)}
            data-client={card.name.clone()} data-kind={kind.key()} data-status={card.state} data-failed={card.failed.to_string()}
            data-sent={(kind == Kind::Producer).then(|| card.done.to_string())}
            data-acknowledged={(kind != Kind::Producer).then(|| card.done.to_string())}>
            for shift in [6.0, 3.0].into_iter().filter(|_| card.stack.is_some()) {
                { plate("beneath", Rect { x: shift, y: shift, ..*rect }) }
            }
            { card.identity.frame(*rect, rect.height, &state.join("\n"), act) }
            if *detailed {
                { details(card) }
                if let Some(stack) = &card.stack { { stack.switch(card.key.app, &card.name, CLIENT_WIDTH - 3.0, act) } }
            } else {
                { distant_name(card, *rect) }
            }
        </g>
    }
}

fn distant_name(card: &ClientCard, rect: Rect) -> Html {
    let room = rect.width - 4.0;
    let face = if Face::Distant.width(&card.name) <= room { Face::Distant } else { Face::DistantLong };
    label(face, card.status.tone, (4.0, rect.height / 2.0 + 12.0), room, &card.name)
}

fn details(card: &ClientCard) -> Html {
    let (done, unit) = (count(card.done), if card.key.kind == Kind::Producer { "sent" } else { "done" });
    let number_right = RIGHT - Face::Fine.width(unit) - 3.0;
    let host_room = number_right - Face::Strong.width(&done) - LEFT - 5.0;
    let level = card.status_level();
    html! {
        <>
            { icon(card.key.kind, LEFT, 5.0) }
            { label(Face::Name, "title", (LEFT + 19.0, 17.0), ROOM - 19.0 - card.stack.as_ref().map_or(0.0, Stack::switch_width), &card.name) }
            { label(Face::Fine, if card.is_colocated { "accent" } else { "soft" }, (LEFT, 32.0), host_room, &card.host) }
            { label_before(Face::Strong, "title", (number_right, 32.0), &done) }
            { label_before(Face::Fine, "soft", (RIGHT, 32.0), unit) }
            if card.key.kind == Kind::Consumer && card.is_connected {
                { pipeline(&card.pipeline) }
            } else if card.key.kind == Kind::Consumer {
                { label(Face::Fine, "soft", (LEFT, CONSUMER_PORT + 4.0), ROOM, "not connected") }
            }
            for (index, row) in card.pools.iter().enumerate() { { pool(row, CONSUMER_PORT + index as f64 * ROW) } }
            <circle class={classes!("lamp", card.status.tone)} cx="11" cy={px(level - 4.0)} r="3" />
            { label(Face::Fine, card.status.tone, (LEFT + 11.0, level), ROOM - 11.0, &card.status.text) }
            for (index, note) in card.notes.iter().enumerate() {
                { label(Face::Fine, note.tone, (LEFT, level + (index + 1) as f64 * LINE), ROOM + 4.0, &note.text) }
            }
            if let Some(stack) = &card.stack { { stack.list((LEFT, RIGHT), level + card.notes.len() as f64 * LINE) } }
            if let Some(busy) = &card.busy { { busy.view(Rect { x: LEFT - 2.0, y: card.last_level() + 5.0, width: ROOM + 4.0, height: 14.0 }) } }
        </>
    }
}

/// `filled` of `limit` places, taken from the right. A dashed stroke draws any number of them with two elements.
fn slots(place: Rect, filled: u64, limit: u64) -> Html {
    let pitch = (place.width / limit.clamp(1, MAX_SLOTS) as f64).floor().min(14.0);
    let (length, dashes) = match limit {
        0..=MAX_SLOTS => (pitch * limit as f64, Some(format!("{} 2", px(pitch - 2.0)))),
        _ => (place.width, None),
    };
    // Without a limit there is no share to show, so the bar only ever nears its end.
    let whole = if limit > u64::from(u32::MAX) { filled + MAX_SLOTS } else { limit.max(filled).max(1) };
    let run = |length: f64| format!("M{} {}h-{}", px(place.right()), px(place.centre().y), px(length));
    html! {
        <g class="slots" stroke-width={px(place.height)} stroke-dasharray={dashes}>
            <path class="free" d={run(length)} />
            <path class="taken" d={run(length * filled as f64 / whole as f64)} />
        </g>
    }
}

fn pipeline(pipeline: &Pipeline) -> Html {
    let Pipeline { filled, limit, working, is_receive_loop, .. } = *pipeline;
    let place = Rect { x: LEFT, y: CONSUMER_PORT - 5.0, width: PIPELINE_WIDTH, height: 10.0 };
    let is_bar = limit > MAX_SLOTS;
    // The message in work keeps its slot (FLOW-5).
    let taken = if is_receive_loop { 0 } else { filled + working };
    html! {
        <g class="pipeline" data-pipeline={filled.to_string()} data-pipeline-limit={limit.to_string()}>
            { slots(if is_bar { Rect { x: LEFT + 42.0, width: PIPELINE_WIDTH - 42.0, ..place } } else { place }, taken, limit) }
            if is_bar { { label(Face::Strong, "plain", (LEFT, CONSUMER_PORT + 4.0), f64::MAX, &count(taken)) } }
            if limit < 5 { { label(Face::Fine, "soft", (LEFT, CONSUMER_PORT + 4.0), f64::MAX, if is_receive_loop { "no pipeline" } else { "pipeline" }) } }
            <path class="stage-icon" d={format!("M{} {}l3 3-3 3", px(place.right() + 6.0), px(CONSUMER_PORT - 3.0))} />
            <circle class={classes!("listener", (working > 0).then_some("working"))} cx={px(CLIENT_WIDTH - 16.0)} cy={px(CONSUMER_PORT)} r="7" />
        </g>
    }
}

fn pool(pool: &PoolRow, middle: f64) -> Html {
    let busy = format!("{}/{}", count(pool.busy), count(pool.beans));
    html! {
        <g data-pool={format!("{} {}", pool.server, pool.member)} data-busy={pool.busy.to_string()}>
            { label(Face::Strong, "plain", (LEFT, middle + 4.0), 42.0, &pool.server) }
            { slots(Rect { x: LEFT + 44.0, y: middle - 5.0, width: 64.0, height: 10.0 }, pool.busy, pool.beans) }
            { label_before(Face::Fine, "soft", (RIGHT, middle + 4.0), &busy) }
        </g>
    }
}
