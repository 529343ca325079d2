//! Faults against harms, worst first: a rehearsal's, whose cells play, or those before and after a repair.

use yew::prelude::*;

use super::handle::{CellId, Rehearsing};
use super::use_rehearsing;
use crate::widgets::{Button, Glyph, Icon, Look, grouped};
use jms_sandbox_core::study::figure::heading;
use jms_sandbox_core::study::rehearsal::{Harm, Rehearsal, Row};
use jms_sandbox_web::rehearsal::compared;

const FIRST_ROWS: usize = 12;
const FEWEST_ROWS: usize = 8;
const MORE_ROWS: usize = 100;

pub(super) fn cell_key((number, harm): CellId) -> String {
    format!("{number}-{}", harm.name())
}

#[derive(PartialEq, Properties)]
pub(super) struct MatrixProps {
    #[prop_or_default]
    pub with_repair: bool,
}

#[component]
pub(super) fn Matrix(&MatrixProps { with_repair }: &MatrixProps) -> Html {
    let rehearsing = use_rehearsing();
    let rehearser = rehearsing.rehearser();
    let before = rehearser.as_ref().and_then(|it| it.results());
    let least = use_state(|| {
        let played = before.zip(rehearsing.0.played.get().filter(|_| !with_repair));
        let place = played.and_then(|(results, (number, _))| results.rows.iter().position(|row| row.number == number));
        place.map_or(0, |place| place + 1)
    });
    let Some((rehearser, before)) = rehearser.as_ref().zip(before) else { return Html::default() };
    let after = rehearser.repair().and_then(|repair| repair.after.as_ref()).filter(|_| with_repair);
    let results = after.unwrap_or(before);
    let rows = match after {
        Some(after) => compared(before, after),
        None => before.rows.iter().map(|row| (None, row)).collect(),
    };
    let (shown, hidden) = rows.split_at(rows.len().min(first_rows(results, &rows).max(*least)));
    let line = |&(old, row): &(Option<&Row>, &Row)| {
        let cells = Harm::ALL.map(|harm| match after {
            Some(after) => changed_cell(old.map(|old| (before, old)), (after, row), harm),
            None => playable_cell(&rehearsing, results, row, harm),
        });
        let was_failure = old.is_some_and(|old| before.failure(old).is_some());
        html! {
            <tr key={row.number}>
                {row_head(results, row, was_failure)}
                {for cells}
                <td class="recovery number"><span class="harm-name">{"recovery: "}</span>{row.recovery_in_words()}</td>
            </tr>
        }
    };
    let rest = match hidden.iter().filter(|(_, row)| results.failure(row).is_some()).count() {
        0 if hidden.iter().all(|(_, row)| row.cells.is_empty()) => "none of which does any harm".to_owned(),
        0 => "all survived".to_owned(),
        count => format!("{} of them not survived", grouped(count as u64)),
    };
    let more = shown.len() + MORE_ROWS;
    let name = if with_repair { "Harms before and after the repair" } else { "Harms of each failure" };
    html! {
        <div class={classes!("matrix", rehearser.is_stale().then_some("stale"))}>
            <p class="matrix-key muted small">
                {if with_repair { "Messages or sends, before → after." } else { "Press a number to watch it happen." }}
                <span><span class="count danger">{"red"}</span>{" is forbidden, or shuts a producer out"}</span>
                <span><span class="count warn">{"amber"}</span>{" is allowed"}</span>
            </p>
            <table aria-label={name}>
                <thead><tr>
                    <th scope="col">{"Failure"}</th>
                    for harm in Harm::ALL {
                        <th scope="col" title={harm.help()}>
                            {heading(harm.name())}
                            if results.forbid.contains(&harm) { <small>{" forbidden"}</small> }
                        </th>
                    }
                    <th scope="col" title="From the healing until the backlog is back to the unharmed run's.">{"Recovery"}</th>
                </tr></thead>
                <tbody>{for shown.iter().map(line)}</tbody>
            </table>
            if !hidden.is_empty() {
                <Button label={format!("{} more, {rest}", grouped(hidden.len() as u64))} look={Look::Quiet} icon={Glyph::ChevronDown} onclick={move |()| least.set(more)} />
            }
        </div>
    }
}

/// How many are shown unasked. Where not all fit, they end before the many small harms of single clients.
fn first_rows(results: &Rehearsal, rows: &[(Option<&Row>, &Row)]) -> usize {
    let is_telling = |(old, row): &(Option<&Row>, &Row)| {
        let mut cells = old.iter().chain([row]).flat_map(|row| &row.cells);
        cells.any(|cell| results.is_failure(cell) || cell.trial.0.iter().any(|(fault, _)| !fault.strikes_client()))
    };
    let last =
        rows.get(..FIRST_ROWS).filter(|_| rows.len() > FIRST_ROWS).and_then(|first| first.iter().rposition(is_telling));
    last.map_or(FIRST_ROWS, |last| FEWEST_ROWS.max(last + 1))
}

fn row_head(results: &Rehearsal, row: &Row, was_failure: bool) -> Html {
    let failure = results.failure(row);
    let (tone, glyph, verdict) =
        if failure.is_some() { ("danger", Glyph::Close, "Not survived") } else { ("ok", Glyph::Check, "Survived") };
    let effect = failure.map(|cell| cell.effect()).or_else(|| was_failure.then(|| "now survived".to_owned()));
    let same = row.same_as.as_ref().map(|fault| format!("as {fault}"));
    html! {
        <th scope="row" title={format!("If {}", row.clause)}>
            <div class="row">
                <span class={classes!("outcome", tone)} role="img" aria-label={verdict}><Icon {glyph} /></span>
                <span class="grow">{&row.fault}if let Some(words) = same.or(effect) { {" "}<small>{words}</small> }</span>
            </div>
        </th>
    }
}

fn count_class(results: &Rehearsal, row: &Row, harm: Harm) -> &'static str {
    match row.cell(harm) {
        Some(cell) if results.is_failure(cell) => "count danger",
        Some(_) => "count warn",
        None => "count ok",
    }
}

fn no_harm() -> Html {
    html! { <td class="none number">{"0"}</td> }
}

fn harm_name(harm: Harm) -> Html {
    html! { <span class="harm-name">{" "}{harm.name()}</span> }
}

fn playable_cell(rehearsing: &Rehearsing, results: &Rehearsal, row: &Row, harm: Harm) -> Html {
    let Some(cell) = row.cell(harm) else { return no_harm() };
    let (id, sentence) = ((row.number, harm), row.sentence(cell));
    let is_awaited = rehearsing.awaited() == Some(id);
    html! {
        <td>
            <button type="button" class={count_class(results, row, harm)} data-cell={cell_key(id)} aria-busy={is_awaited.to_string()}
                aria-label={format!("{} {}. {sentence} Watch it happen", grouped(cell.count), harm.name())}
                title={format!("{sentence}\n{}", cell.cause.text)} onclick={rehearsing.on(move |it| it.play(id)).reform(drop)}>
                <Icon glyph={if is_awaited { Glyph::Reconnect } else { Glyph::Play }} /><span>{grouped(cell.count)}{harm_name(harm)}</span>
            </button>
        </td>
    }
}

fn changed_cell(before: Option<(&Rehearsal, &Row)>, (after, row): (&Rehearsal, &Row), harm: Harm) -> Html {
    let (old, new) = (before.map_or(0, |(_, old)| old.count(harm)), row.count(harm));
    if old == 0 && new == 0 {
        return no_harm();
    }
    let class = count_class(after, row, harm);
    let old_class = before.filter(|_| old > 0).map_or("count neutral", |(before, old)| count_class(before, old, harm));
    html! {
        <td>
            if old != new || old_class != class {
                <span class={classes!(old_class, "before")}>{grouped(old)}</span><span class="arrow" role="img" aria-label="becomes">{"→"}</span>
            }
            <span {class}><span>{grouped(new)}{harm_name(harm)}</span></span>
        </td>
    }
}
