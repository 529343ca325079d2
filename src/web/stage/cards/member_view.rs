//! Draws a member: its name and count, its pile or its subscriptions, the console's counters, and its chips.

use yew::prelude::*;

use super::load::{heat, oldest_view};
use super::member::{BacklogRow, Chip};
use super::parts::{RESTART_LINE, icon, label, label_before, plate, since_restart};
use super::{CardProps, MemberCard, StageAction};
use crate::stage::layout::{MEMBER_PORT, MEMBER_WIDTH, ROW, Rect};
use crate::stage::text::{Face, count};
use jms_sandbox_core::plural::{counted, plural};

const LEFT: f64 = 10.0;
const RIGHT: f64 = MEMBER_WIDTH - 6.0;
const BACKLOG_TRAY: f64 = 88.0;

#[component]
pub(crate) fn Member(CardProps { card, rect, detailed, act }: &CardProps<MemberCard>) -> Html {
    let statistics = &card.statistics;
    let (current, pending, received) =
        (statistics.current.messages, statistics.pending.messages, statistics.received.messages);
    let stranded = if card.running { 0 } else { current + pending };
    let state = if card.running {
        let since =
            since_restart(received, statistics.received_in_run).map(|words| format!(" {words}")).unwrap_or_default();
        format!(
            "{current} current, {pending} pending, {received} received{since}, {}",
            counted(statistics.consumers, "consumer")
        )
    } else {
        format!("not running, {stranded} stranded")
    };
    let classes = classes!(
        card.identity.classes("member"),
        card.family.map(|family| format!("family-{family}")),
        card.is_temporary.then_some("temporary"),
        (!card.running).then_some("stopped"),
        card.oldest.as_ref().and_then(|age| heat(age.tone)),
    );
    let tray = Rect { x: LEFT, y: MEMBER_PORT - ROW / 2.0, width: RIGHT - LEFT, height: ROW };
    let below = card.rows_bottom();
    html! {
        <g class={classes} style={rect.placement()} onclick={card.identity.on_click(act)}
            data-member={card.name.clone()} data-running={card.running.to_string()}
            data-current={current.to_string()} data-pending={pending.to_string()} data-received={received.to_string()}
            data-consumers={statistics.consumers.to_string()} data-stranded={stranded.to_string()}
            data-per-jvm={card.per_jvm_candidate.map(|is_candidate| is_candidate.to_string())}>
            { card.identity.frame(*rect, if *detailed { tray.y } else { rect.height }, &state, act) }
            { plate("stripe", Rect { x: 2.0, y: 4.0, width: 3.0, height: rect.height - 8.0 }) }
            if let Some(pile) = &card.pile {
                { pile.view(if *detailed { tray } else { Rect { y: 8.0, width: 160.0, height: 42.0, ..tray } }, card.id, card.is_open, act) }
            }
            if !*detailed {
                { label_before(Face::Distant, if stranded > 0 { "danger" } else { "title" }, (RIGHT, 42.0), &count(current + pending)) }
            } else {
                { title(card, stranded) }
                if card.pile.is_none() && card.backlogs.is_empty() {
                    { label(Face::Fine, "soft", (LEFT + 18.0, MEMBER_PORT + 4.0), f64::MAX, "no subscriptions") }
                }
                for (index, row) in card.backlogs.iter().enumerate() {
                    { backlog_key(card, row, MEMBER_PORT + index as f64 * ROW, act) }
                }
                { counters(card, below + 13.0) }
                for (index, chip) in card.chips.iter().enumerate() {
                    { chip_view(chip, index, card.chips.len(), card.counters_bottom()) }
                }
            }
        </g>
    }
}

fn title(card: &MemberCard, stranded: u64) -> Html {
    let current = card.statistics.current.messages;
    let (number, unit, tone) = match (stranded, current) {
        (1.., _) => (stranded, "stranded", "danger"),
        _ if !card.running => (0, "stopped", "soft"),
        (_, 0) => (0, "current", "soft"),
        _ => (current, "current", "title"),
    };
    let number = count(number);
    let number_right = RIGHT - Face::Fine.width(unit) - 4.0;
    // Room for three figures is always kept, so that the name does not change as the count grows.
    let limit = number_right - Face::Count.width(&number).max(Face::Count.width("000")) - 6.0;
    let room = limit - LEFT - 18.0;
    let (age, age_width) = card
        .oldest
        .as_ref()
        .map(|age| oldest_view(age, limit + 2.0, room - Face::Name.width(&card.name)))
        .unwrap_or_default();
    let name = Face::Name.fit(&card.name, room - age_width);
    let (host, family) = name.split_at(name.rfind('@').map_or(0, |at| at + 1));
    html! {
        <>
            <g class="kin">{ icon(card.kind, LEFT, 4.0) }</g>
            <text class={Face::Name.class()} x="28" y="16"><tspan class="host">{ host }</tspan><tspan class="kin">{ family }</tspan></text>
            { age }
            { label_before(Face::Count, tone, (number_right, 17.0), &number) }
            { label_before(Face::Fine, if stranded > 0 { tone } else { "soft" }, (RIGHT, 17.0), unit) }
        </>
    }
}

fn counters(card: &MemberCard, y: f64) -> Html {
    let statistics = &card.statistics;
    let (pending, received) = (count(statistics.pending.messages), count(statistics.received.messages));
    let consumers = format!("{} {}", count(statistics.consumers), plural(statistics.consumers, "consumer"));
    let tone = |is_notable: bool| if is_notable { "plain" } else { "soft" };
    html! {
        <>
            { label(Face::Fine, "soft", (LEFT, y), f64::MAX, &format!("{received} received")) }
            { label(Face::Fine, tone(statistics.pending.messages > 0), (LEFT + 98.0, y), f64::MAX, &format!("{pending} pending")) }
            if let Some(words) = since_restart(statistics.received.messages, statistics.received_in_run) {
                { label(Face::Fine, "soft", (LEFT, y + RESTART_LINE), RIGHT - LEFT, &words) }
            }
            if card.link.is_none() {
                { label_before(Face::Fine, tone(statistics.consumers > 0), (RIGHT, y), &consumers) }
            } else {
                { label_before(Face::Fine, "soft", (RIGHT, y), "imported") }
            }
        </>
    }
}

fn backlog_key(card: &MemberCard, row: &BacklogRow, middle: f64, act: &Callback<StageAction>) -> Html {
    let tray = Rect { x: RIGHT - BACKLOG_TRAY, y: middle - 8.0, width: BACKLOG_TRAY, height: 16.0 };
    let (x, limit) = (LEFT + 18.0, tray.x - 4.0);
    let name = Face::Strong.fit(&row.name, (limit - x - Face::Fine.width(&row.traits) - 5.0).max(64.0));
    let traits_x = x + Face::Strong.width(&name) + 5.0;
    html! {
        <g class="backlog-row" data-subscription={row.backlog_key.is_some().then(|| row.name.clone())} data-backlog={row.backlog.to_string()}>
            <rect x="0" y={super::px(tray.y)} width={super::px(tray.x)} height="16">
                <title>{ format!("{} {}: {} waiting", row.name, row.traits, row.backlog) }</title>
            </rect>
            { icon(row.glyph, LEFT, middle - 7.0) }
            { label(Face::Strong, "plain", (x, middle + 4.0), f64::MAX, &name) }
            { label(Face::Fine, if row.is_idle { "warn" } else { "soft" }, (traits_x, middle + 4.0), limit - traits_x, &row.traits) }
            { row.pile.view(tray, card.id, card.is_open, act) }
        </g>
    }
}

/// Two to a row; one that is alone has the whole row.
fn chip_view(Chip { remark, fill }: &Chip, index: usize, chips: usize, top: f64) -> Html {
    let half = (RIGHT - LEFT - 4.0) / 2.0;
    let width = if index + 1 == chips && index.is_multiple_of(2) { RIGHT - LEFT } else { half };
    let place = Rect {
        x: LEFT + (index % 2) as f64 * (half + 4.0),
        y: top + (index / 2) as f64 * (ROW + 1.0),
        width,
        height: 15.0,
    };
    html! {
        <g class={classes!("stage-chip", remark.tone)} data-quota-percent={fill.map(|fill| fill.to_string())}>
            <title>{ &remark.text }</title>
            { plate("", place) }
            if let Some(fill) = *fill { { plate("gauge", Rect { width: width * fill as f64 / 100.0, ..place }) } }
            { label(Face::Fine, "", (place.x + 5.0, place.y + 11.5), width - 8.0, &remark.text) }
        </g>
    }
}
