//! Draws a client: where it connects, its count and status, and its pipeline or its pools.

use yew::prelude::*;

use super::client::{LINE, Pipeline, PoolRow};
use super::load::{Stack, heat};
use super::parts::{icon, label, label_before, name_label, plate, px};
use super::{CardProps, ClientCard};
use crate::stage::detail::Detail;
use crate::stage::layout::{CONSUMER_PORT, ROW, Rect};
use crate::stage::text::{Face, count};
use jms_sandbox_core::domain::Kind;

const LEFT: f64 = 8.0;
/// More slots than this would be slivers, so they become a bar.
const MAX_SLOTS: u64 = 16;

#[component]
pub(crate) fn Client(CardProps { card, rect, detail, act }: &CardProps<ClientCard>) -> Html {
    let kind = card.key.kind;
    let verb = match kind {
        Kind::Producer => "sent",
        Kind::MessagingBridge => "forwarded",
        _ => "acknowledged",
    };
    let remarks = std::iter::once(&card.status)
        .chain(&card.notes)
        .chain(card.busy.iter().map(|busy| &busy.remark))
        .map(|remark| remark.text.as_str());
    let done = format!("{} {verb}", card.done);
    let pools: Vec<_> =
        card.pools.iter().map(|pool| format!("pool on {} for {}", pool.server.text, pool.member)).collect();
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
            data-client={(card.count == 1).then(|| card.name.text.clone())} data-kind={kind.key()} data-status={card.state} data-failed={card.failed.to_string()}
            data-sent={(kind == Kind::Producer).then(|| card.done.to_string())}
            data-acknowledged={(kind != Kind::Producer).then(|| card.done.to_string())}>
            for shift in [6.0, 3.0].into_iter().filter(|_| card.stack.is_some() || card.count > 1) {
                { plate("beneath", Rect { x: shift, y: shift, ..*rect }) }
            }
            { card.identity.frame(*rect, rect.height, &state.join("\n"), act) }
            if *detail == Detail::Full {
                { details(card, rect.width - LEFT) }
                if let Some(stack) = &card.stack { { stack.switch(card.key.app, &card.name.text, rect.width - 3.0, act) } }
            } else {
                { in_brief(card, *rect, *detail == Detail::Brief || card.count > 1) }
            }
        </g>
    }
}

/// Its name, its count, and the one thing most worth saying.
fn in_brief(card: &ClientCard, rect: Rect, has_host: bool) -> Html {
    let (right, done, level) = (rect.width - 6.0, count(card.done), rect.height - 7.0);
    let busy = card.busy.iter().map(|busy| &busy.remark).filter(|busy| heat(busy.tone).is_some());
    let trouble =
        std::iter::once(&card.status).chain(&card.notes).chain(busy).find(|it| matches!(it.tone, "warn" | "danger"));
    let held = (card.pipeline.filled > 0).then(|| format!("{} prefetched", count(card.pipeline.filled)));
    let (tone, words) = trouble.map_or_else(
        || (card.status.tone, held.unwrap_or_else(|| card.status.text.clone())),
        |it| (it.tone, it.text.clone()),
    );
    let instances = card.stack.as_ref().map(|stack| format!("×{}", stack.count)).unwrap_or_default();
    // A group's count stands in the last line, beside its lamp.
    let counts_last = !has_host || card.count > 1;
    let beside = |is_beside: bool| if is_beside { Face::Strong.width(&done) + 4.0 } else { 0.0 };
    html! {
        <>
            { icon(card.key.kind, 6.0, 5.0) }
            { name_label(Face::Name, "title", (24.0, 17.0), right - 24.0 - Face::Strong.width(&instances), &card.name) }
            if !instances.is_empty() { { label_before(Face::Strong, "accent", (right + 2.0, 17.0), &instances) } }
            if has_host { { label(Face::Fine, if card.is_colocated { "accent" } else { "soft" }, (LEFT, 32.0), right - LEFT - beside(!counts_last), &card.host) } }
            { label_before(Face::Strong, "title", (right, if counts_last { level } else { 32.0 }), &done) }
            <circle class={classes!("lamp", tone)} cx="11" cy={px(level - 4.0)} r="3" />
            { label(Face::Fine, tone, (LEFT + 10.0, level), right - LEFT - 8.0 - beside(counts_last), &words) }
        </>
    }
}

fn details(card: &ClientCard, right: f64) -> Html {
    let room = right - LEFT;
    let (done, unit) = (
        count(card.done),
        if matches!(card.key.kind, Kind::Producer | Kind::MessagingBridge) { "sent" } else { "done" },
    );
    let number_right = right - Face::Fine.width(unit) - 3.0;
    let host_room = number_right - Face::Strong.width(&done) - LEFT - 5.0;
    let level = card.status_level();
    html! {
        <>
            { icon(card.key.kind, LEFT, 5.0) }
            { name_label(Face::Name, "title", (LEFT + 19.0, 17.0), room - 19.0 - card.stack.as_ref().map_or(0.0, Stack::switch_width), &card.name) }
            { label(Face::Fine, if card.is_colocated { "accent" } else { "soft" }, (LEFT, 32.0), host_room, &card.host) }
            { label_before(Face::Strong, "title", (number_right, 32.0), &done) }
            { label_before(Face::Fine, "soft", (right, 32.0), unit) }
            if card.key.kind == Kind::Consumer && card.is_connected {
                { pipeline(&card.pipeline, right) }
            } else if card.key.kind == Kind::Consumer {
                { label(Face::Fine, "soft", (LEFT, CONSUMER_PORT + 4.0), room, "not connected") }
            }
            for (index, row) in card.pools.iter().enumerate() { { pool(row, right, CONSUMER_PORT + index as f64 * ROW) } }
            <circle class={classes!("lamp", card.status.tone)} cx="11" cy={px(level - 4.0)} r="3" />
            { label(Face::Fine, card.status.tone, (LEFT + 11.0, level), room - 11.0, &card.status.text) }
            for (index, note) in card.notes.iter().enumerate() {
                { label(Face::Fine, note.tone, (LEFT, level + (index + 1) as f64 * LINE), room + 4.0, &note.text) }
            }
            if let Some(stack) = &card.stack { { stack.list((LEFT, right), level + card.notes.len() as f64 * LINE) } }
            if let Some(busy) = &card.busy { { busy.view(Rect { x: LEFT - 2.0, y: card.last_level() + 5.0, width: room + 4.0, height: 14.0 }) } }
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

fn pipeline(pipeline: &Pipeline, right: f64) -> Html {
    let Pipeline { filled, limit, working, is_receive_loop, .. } = *pipeline;
    let place = Rect { x: LEFT, y: CONSUMER_PORT - 5.0, width: right - 40.0, height: 10.0 };
    let is_bar = limit > MAX_SLOTS;
    // The message in work keeps its slot (FLOW-5).
    let taken = if is_receive_loop { 0 } else { filled + working };
    html! {
        <g class="pipeline" data-pipeline={filled.to_string()} data-pipeline-limit={limit.to_string()}>
            { slots(if is_bar { Rect { x: LEFT + 42.0, width: place.width - 42.0, ..place } } else { place }, taken, limit) }
            if is_bar { { label(Face::Strong, "plain", (LEFT, CONSUMER_PORT + 4.0), f64::MAX, &count(taken)) } }
            if limit < 5 { { label(Face::Fine, "soft", (LEFT, CONSUMER_PORT + 4.0), f64::MAX, if is_receive_loop { "no pipeline" } else { "pipeline" }) } }
            <path class="stage-icon" d={format!("M{} {}l3 3-3 3", px(place.right() + 6.0), px(CONSUMER_PORT - 3.0))} />
            <circle class={classes!("listener", (working > 0).then_some("working"))} cx={px(right - 8.0)} cy={px(CONSUMER_PORT)} r="7" />
        </g>
    }
}

fn pool(pool: &PoolRow, right: f64, middle: f64) -> Html {
    let busy = format!("{}/{}", count(pool.busy), count(pool.beans));
    html! {
        <g data-pool={format!("{} {}", pool.server.text, pool.member)} data-busy={pool.busy.to_string()}>
            { name_label(Face::Strong, "plain", (LEFT, middle + 4.0), right - 110.0, &pool.server) }
            { slots(Rect { x: right - 100.0, y: middle - 5.0, width: 64.0, height: 10.0 }, pool.busy, pool.beans) }
            { label_before(Face::Fine, "soft", (right, middle + 4.0), &busy) }
        </g>
    }
}
