//! A sweep's verdict, chart and table, filling in as results come, and what can be done with a row.

use std::rc::Rc;

use serde_json::json;
use web_sys::Element;
use yew::prelude::*;

use super::running::RunningSweep;
use crate::charts::{Drawing, SaveMenu, left_out};
use crate::compare::{CompareDialog, use_compare_opener};
use crate::files;
use crate::lab::goals::figure_choices;
use crate::lab::report::use_report_saver;
use crate::sandbox::{Sandbox, use_sandbox};
use crate::share::site;
use crate::widgets::{Button, Glyph, IconButton, Note, Select, Tone, counted, grouped};
use jms_sandbox_core::scenario::Edit;
use jms_sandbox_core::study::compare::{Comparison, Side};
use jms_sandbox_core::study::drawing::SweepChart;
use jms_sandbox_core::study::figure;
use jms_sandbox_core::study::sweep::Sweep;
use jms_sandbox_web::lab::task::Task;

/// More would slow the page down. The CSV has them all.
const MOST_ROWS: usize = 100;

/// With its first seed. None if it cannot run.
fn one_run(sweep: &Sweep, row: usize) -> Option<CompareDialog> {
    let scenario = Rc::new(sweep.scenario_of(row, 0).ok()?);
    let side = Side { name: sweep.row_in_words(row).0, description: String::new(), scenario: scenario.clone() };
    Some(CompareDialog::View {
        comparison: Rc::new(Comparison { scenario, sides: vec![side], setting: None }),
        is_own: false,
    })
}

fn adopt(sandbox: &Sandbox, sweep: &Sweep, row: usize) -> Result<String, String> {
    let settings = sweep.settings(row).into_iter();
    let edits = settings.flat_map(|(vary, value)| {
        vary.subjects.iter().map(move |key| Edit::set(key, json!({ vary.attribute.name: value })))
    });
    sandbox.edit(&edits.collect::<Vec<_>>()).map_err(|error| error.to_string())?;
    Ok(format!("The workspace now has {}.", sweep.row_in_words(row).0))
}

#[hook]
pub(super) fn use_results(running: Option<Rc<RunningSweep>>) -> Html {
    let (sandbox, open, saver) = (use_sandbox(), use_compare_opener(), use_report_saver());
    let (chosen, adopted) = (use_state(|| None::<String>), use_state(|| None::<Result<String, String>>));
    let (earlier, notes) = (saver.clone(), adopted.setter());
    use_effect_with(running.as_ref().map(Rc::as_ptr), move |_| {
        earlier.forget();
        notes.set(None);
    });
    let Some(running) = running else {
        return html! { <p class="chart-empty muted">{"A sweep runs the scenario once for every value and seed, and finds the first value that meets your goals. \
        One setting gives a curve, and two give a heat map."}</p> };
    };
    let (sweep, results) = (&running.sweep, &*running.results.borrow());
    let path: Rc<str> =
        chosen.as_deref().and_then(|path| sweep.figure(path).ok()).unwrap_or(sweep.main_figure()).into();
    let (title, first_met, (done, all)) = (
        SweepChart { sweep, results, path: &path }.title(),
        results.first_met(sweep),
        (results.runs_done(), sweep.run_count()),
    );
    let watch = {
        let running = running.clone();
        Callback::from(move |row: usize| {
            let has_run = running
                .results
                .borrow()
                .rows()
                .get(row)
                .and_then(Option::as_ref)
                .is_some_and(|row| row.error.is_none());
            has_run.then(|| open.set(one_run(&running.sweep, row)));
        })
    };
    let take = {
        let (running, adopted) = (running.clone(), adopted.setter());
        Callback::from(move |row| adopted.set(Some(adopt(&sandbox, &running.sweep, row))))
    };
    // On the press, since the drawing may be replaced before a click ends.
    let onpointerdown = {
        let watch = watch.clone();
        let row_of = |event: PointerEvent| {
            event
                .target_dyn_into::<Element>()
                .filter(|_| event.button() == 0)?
                .closest("[data-row]")
                .ok()??
                .get_attribute("data-row")?
                .parse()
                .ok()
        };
        Callback::from(move |event| row_of(event).into_iter().for_each(|row| watch.emit(row)))
    };
    let [shown, saved, listed, reported] = [(); 4].map(|()| (running.clone(), path.clone()));
    let draw =
        move |size| SweepChart { sweep: &shown.0.sweep, results: &shown.0.results.borrow(), path: &shown.1 }.draw(size);
    let draw_alone =
        move |()| SweepChart { sweep: &saved.0.sweep, results: &saved.0.results.borrow(), path: &saved.1 }.draw_alone();
    let stem = format!("{}-sweep", files::stem(&sweep.scenario));
    let report = {
        let (saver, name) = (saver.clone(), format!("{stem}.html"));
        move |()| {
            let task = Task::SweepReport {
                results: reported.0.results.borrow().clone(),
                path: reported.1.to_string(),
                site: site(),
            };
            saver.save(name.clone(), &[reported.0.plan.clone(), task]);
        }
    };
    let (columns, has_goals) = (results.columns(sweep, &[&path]), sweep.scenario.expect.is_some());
    let line = |(index, row): (usize, &jms_sandbox_core::study::sweep::Row)| {
        let words = sweep.row_in_words(index).0;
        html! {
            <tr key={index} class={(first_met == Some(index)).then_some("first-met")}>
                for (vary, value) in sweep.settings(index) { <th scope="row">{vary.value_in_words(value)}</th> }
                if let Some(error) = &row.error {
                    <td class="error" colspan={(columns.len() + 1 + usize::from(has_goals)).to_string()}>{error}</td>
                } else {
                    if has_goals { <td class={classes!("number", (row.met == sweep.seeds).then_some("best"))}>{format!("{} of {}", row.met, counted(sweep.seeds, "seed"))}</td> }
                    <td class="number">{row.figure_in_words(&columns[0])}</td>
                    for path in &columns[1..] {
                        <td class="number" title={row.figure_in_words(path)}>{row.figure(path).map_or_else(|| "–".to_owned(), |it| figure::worded(path, it.mean))}</td>
                    }
                    <td class="number">
                        <IconButton label={format!("Watch {words}")} icon={Glyph::Play} onclick={watch.reform(move |()| index)} />
                        <IconButton label={format!("Use {words}")} title="Put these settings in the workspace" icon={Glyph::Check} onclick={take.reform(move |()| index)} />
                    </td>
                }
            </tr>
        }
    };
    let rows = results.rows().iter().enumerate().filter_map(|(index, row)| Some((index, row.as_ref()?)));
    html! {
        <>
            <div role="status" class="sweep-verdict">
                if let Some(reason) = &*running.failure.borrow() {
                    <Note tone={Tone::Danger}>{reason}</Note>
                } else if let Some(verdict) = results.verdict(sweep) {
                    <Note tone={if first_met.is_some() { Tone::Ok } else { Tone::Warn }}>
                        <div class="row">
                            <strong class="grow">{verdict}</strong>
                            if let Some(row) = first_met { <Button label="Use this" title="Put these settings in the workspace" onclick={take.reform(move |()| row)} /> }
                        </div>
                    </Note>
                }
            </div>
            if done < all {
                <div class="row small number">
                    <progress class="grow" aria-label="Runs done" max={all.to_string()} value={done.to_string()} />
                    {format!("{}{} of {} runs", if running.is_running() { "" } else { "Stopped after " }, grouped(done), grouped(all))}
                </div>
            }
            <div class="row sweep-tools">
                <Select label="Figure to chart" choices={figure_choices(sweep.figures().iter().map(String::as_str))} value={path.clone()} onchange={move |path| chosen.set(Some(path))} />
                <span class="grow clip muted small">{"Click a point to watch that run."}</span>
                <SaveMenu title="the sweep" {stem} draw={draw_alone} csv={move |()| listed.0.results.borrow().to_csv(&listed.0.sweep)} />
                <Button label="Save the report" icon={Glyph::Page} disabled={done < all || saver.is_working()} onclick={report} />
            </div>
            {saver.status()}
            <div role="status" class="report-status">
                if let Some(outcome) = &*adopted {
                    <Note tone={if outcome.is_ok() { Tone::Ok } else { Tone::Danger }}>{outcome.as_ref().unwrap_or_else(|reason| reason)}</Note>
                }
            </div>
            <Drawing label="Sweep chart" summary={title} {draw} {onpointerdown} />
            <div class="sweep-table" role="group" aria-label="Sweep results" tabindex="0">
                <table class="table">
                    <thead><tr>
                        for vary in &sweep.varies { <th scope="col">{vary.attribute.label()}</th> }
                        if has_goals { <th scope="col" class="number">{"Goals met"}</th> }
                        for path in &columns { <th scope="col" class="number">{figure::heading(&figure::name(path))}</th> }
                        <th scope="col"><span class="visually-hidden">{"Actions"}</span></th>
                    </tr></thead>
                    <tbody>{for rows.take(MOST_ROWS).map(line)}</tbody>
                </table>
                {left_out(results.rows().len(), MOST_ROWS, "rows")}
            </div>
        </>
    }
}
