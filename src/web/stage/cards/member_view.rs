//! Draws a member: its name and count, its pile or its subscriptions, the console's counters, and its chips.

use yew::prelude::*;

use super::load::{heat, oldest_view};
use super::member::{BacklogRow, Chip};
use super::parts::{RESTART_LINE, icon, label, label_before, name_label, plate, since_restart};
use super::{CardProps, MemberCard, StageAction};
use crate::stage::detail::Detail;
use crate::stage::layout::{MEMBER_PORT, ROW, Rect};
use crate::stage::text::{Face, count};
use jms_sandbox_core::engine::Statistics;
use jms_sandbox_core::plural::{counted, plural};

const LEFT: f64 = 10.0;
const BACKLOG_TRAY: f64 = 88.0;

#[component]
pub(crate) fn Member(CardProps { card, rect, detail, act }: &CardProps<MemberCard>) -> Html {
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
    let (right, is_full, has_rows) = (rect.width - 6.0, *detail == Detail::Full, *detail != Detail::Overview);
    let tray_x = if is_full { LEFT } else { right - BACKLOG_TRAY };
    let tray = Rect { x: tray_x, y: MEMBER_PORT - ROW / 2.0, width: right - tray_x, height: ROW };
    // In brief there is one figure for it, so it is the whole run's.
    let so_far = count(statistics.received_in_run);
    let so_far = Some(format!("{so_far} received"))
        .filter(|words| Face::Fine.width(words) < tray_x - LEFT - 2.0)
        .unwrap_or(so_far + " in");
    html! {
        <g class={classes} style={rect.placement()} onclick={card.identity.on_click(act)}
            data-member={card.name.clone()} data-running={card.running.to_string()}
            data-current={current.to_string()} data-pending={pending.to_string()} data-received={received.to_string()}
            data-consumers={statistics.consumers.to_string()} data-stranded={stranded.to_string()}
            data-per-jvm={card.per_jvm_candidate.map(|is_candidate| is_candidate.to_string())}>
            { card.identity.frame(*rect, if has_rows { tray.y } else { rect.height }, &state, act) }
            { plate("stripe", Rect { x: 2.0, y: 4.0, width: 3.0, height: rect.height - 8.0 }) }
            if let Some(pile) = card.pile.as_ref().filter(|_| has_rows) { { pile.view(tray, card.id, card.is_open, act) } }
            { title(card, stranded, right) }
            if has_rows && card.pile.is_none() && card.backlogs.is_empty() {
                { label(Face::Fine, "soft", (LEFT + 18.0, MEMBER_PORT + 4.0), f64::MAX, "no subscriptions") }
            }
            for (index, row) in card.backlogs.iter().enumerate() {
                { backlog_key(card, row, (right, MEMBER_PORT + index as f64 * ROW), act) }
            }
            if is_full {
                { counters(card, (right, card.rows_bottom() + 13.0)) }
            } else if has_rows && card.pile.is_some() {
                { label(Face::Fine, "plain", (LEFT, MEMBER_PORT + 4.0), f64::MAX, &so_far) }
            }
            for (index, chip) in card.chips.iter().enumerate() { { chip_view(card, chip, index, right) } }
        </g>
    }
}

fn title(card: &MemberCard, stranded: u64, right: f64) -> Html {
    let Statistics { current, received_in_run, consumers, .. } = card.statistics;
    let is_overview = card.detail == Detail::Overview;
    let (number, unit, tone) = match (stranded, current.messages) {
        (1.., _) => (stranded, "stranded", "danger"),
        _ if !card.running => (0, "stopped", "soft"),
        // With no backlog to tell members apart by, a card this small says what has passed through.
        (_, held @ ..=3) if is_overview && received_in_run > 0 && (held == 0 || consumers > 0) => {
            (received_in_run, "in", "soft")
        }
        (_, 0) => (0, "current", "soft"),
        (_, held) if is_overview => (held, "held", "title"),
        (_, held) => (held, "current", "title"),
    };
    let unit = if is_overview && !matches!(unit, "in" | "held") { "" } else { unit };
    let (number, face) = (count(number), if is_overview { Face::Strong } else { Face::Count });
    let number_right = right - Face::Fine.width(unit) - if unit.is_empty() { 0.0 } else { 4.0 };
    // Room for some figures is always kept, so that the name does not change as the count grows.
    let limit = number_right
        - face.width(&number).max(face.width(if card.detail == Detail::Full { "000" } else { "00" }))
        - 6.0;
    let left = if is_overview { LEFT } else { LEFT + 18.0 };
    let age = card.oldest.as_ref().filter(|_| card.detail == Detail::Full);
    let (age, age_width) = age
        .map(|age| oldest_view(age, limit + 2.0, limit - left - Face::Name.width(&card.label.text)))
        .unwrap_or_default();
    html! {
        <>
            if !is_overview { <g class="kin">{ icon(card.kind, LEFT, 4.0) }</g> }
            { name_label(Face::Name, "kin", (left, 16.0), limit - left - age_width, &card.label) }
            { age }
            { label_before(face, tone, (number_right, if is_overview { 16.0 } else { 17.0 }), &number) }
            if !unit.is_empty() { { label_before(Face::Fine, if stranded > 0 { tone } else { "soft" }, (right, if is_overview { 16.0 } else { 17.0 }), unit) } }
        </>
    }
}

fn counters(card: &MemberCard, (right, y): (f64, f64)) -> Html {
    let statistics = &card.statistics;
    let (pending, received) = (count(statistics.pending.messages), count(statistics.received.messages));
    let consumers = format!("{} {}", count(statistics.consumers), plural(statistics.consumers, "consumer"));
    let tone = |is_notable: bool| if is_notable { "plain" } else { "soft" };
    html! {
        <>
            { label(Face::Fine, "soft", (LEFT, y), f64::MAX, &format!("{received} received")) }
            { label(Face::Fine, tone(statistics.pending.messages > 0), (LEFT + 98.0, y), f64::MAX, &format!("{pending} pending")) }
            if let Some(words) = since_restart(statistics.received.messages, statistics.received_in_run) {
                { label(Face::Fine, "soft", (LEFT, y + RESTART_LINE), right - LEFT, &words) }
            }
            if card.link.is_none() {
                { label_before(Face::Fine, tone(statistics.consumers > 0), (right, y), &consumers) }
            } else {
                { label_before(Face::Fine, "soft", (right, y), "imported") }
            }
        </>
    }
}

fn backlog_key(card: &MemberCard, row: &BacklogRow, (right, middle): (f64, f64), act: &Callback<StageAction>) -> Html {
    let tray = Rect { x: right - BACKLOG_TRAY, y: middle - 8.0, width: BACKLOG_TRAY, height: 16.0 };
    let (x, limit) = (LEFT + 18.0, tray.x - 4.0);
    let traits = if card.detail == Detail::Full { &row.traits } else { "" };
    let name = Face::Strong.fit(&row.name, (limit - x - Face::Fine.width(traits) - 5.0).max(64.0));
    let traits_x = x + Face::Strong.width(&name) + 5.0;
    html! {
        <g class="backlog-row" data-subscription={row.backlog_key.is_some().then(|| row.name.clone())} data-backlog={row.backlog.to_string()}>
            <rect x="0" y={super::px(tray.y)} width={super::px(tray.x)} height="16">
                <title>{ format!("{} {}: {} waiting", row.name, row.traits, row.backlog) }</title>
            </rect>
            { icon(row.glyph, LEFT, middle - 7.0) }
            { label(Face::Strong, if row.is_idle && traits.is_empty() { "warn" } else { "plain" }, (x, middle + 4.0), f64::MAX, &name) }
            if !traits.is_empty() { { label(Face::Fine, if row.is_idle { "warn" } else { "soft" }, (traits_x, middle + 4.0), limit - traits_x, traits) } }
            { row.pile.view(tray, card.id, card.is_open, act) }
        </g>
    }
}

/// One that is alone has the whole row.
fn chip_view(card: &MemberCard, Chip { remark, fill }: &Chip, index: usize, right: f64) -> Html {
    let (half, (row, column)) = ((right - LEFT - 4.0) / 2.0, (index / card.chips_a_row(), index % card.chips_a_row()));
    let is_alone = card.chips_a_row() == 1 || (index + 1 == card.chips.len() && column == 0);
    let width = if is_alone { right - LEFT } else { half };
    let place = Rect {
        x: LEFT + column as f64 * (half + 4.0),
        y: card.counters_bottom() + row as f64 * (ROW + 1.0),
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
