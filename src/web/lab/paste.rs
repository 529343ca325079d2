//! The dialog that turns pasted times and counts into a curve.

use yew::prelude::*;

use super::curve::CurveEditor;
use crate::widgets::{Choice, Dialog, Field, Note, Select, Tone, confirm_buttons, counted, grouped, typed, use_id};
use jms_sandbox_core::plural::{duration, rounded};
use jms_sandbox_web::lab::pasted::{Meaning, PasteError, PastedTable};
use jms_sandbox_web::lab::traffic::Traffic;

#[derive(PartialEq, Properties)]
pub(super) struct PasteDialogProps {
    pub onuse: Callback<Traffic>,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn PasteDialog(PasteDialogProps { onuse, onclose }: &PasteDialogProps) -> Html {
    let (table, ids) = (use_state(|| None::<Result<PastedTable, PasteError>>), [use_id(), use_id()]);
    // The column, and what its numbers are unless its title is to say.
    let choice = use_state(|| (0, None::<Meaning>));
    let read = table.as_ref().map(|table| {
        let table = table.as_ref().map_err(Clone::clone)?;
        let meaning = choice.1.unwrap_or_else(|| table.likely_meaning(choice.0));
        Ok::<_, PasteError>((table, meaning, table.traffic(choice.0, meaning)))
    });
    let traffic = read.clone().map(|read| read.and_then(|(.., traffic)| traffic));
    let oninput = {
        let (table, choice) = (table.setter(), choice.setter());
        move |event: InputEvent| {
            choice.set((0, None));
            table.set(Some(typed(&event)).filter(|text| !text.trim().is_empty()).map(|text| PastedTable::read(&text)));
        }
    };
    let onsubmit = {
        let (traffic, table, onuse, onclose) = (traffic.clone(), table.setter(), onuse.clone(), onclose.clone());
        move |()| match traffic.clone() {
            Some(Ok(traffic)) => {
                onuse.emit(traffic);
                onclose.emit(());
            }
            Some(Err(_)) => {}
            None => table.set(Some(Err(PasteError::TooShort))),
        }
    };
    let choices = read.and_then(Result::ok).map(|(table, meaning, _)| {
        let (column, pick_column, pick_meaning) = (choice.0, choice.setter(), choice.setter());
        let columns: Vec<_> = table.titles.iter().enumerate().map(|(index, title)| Choice::worded(index.to_string(), title.clone())).collect();
        let named = |words: String| Meaning::ALL.into_iter().find(|it| it.1 == words).map(|it| it.0);
        html! {
            <>
                if columns.len() > 1 {
                    <Field id={&ids[0]} label="Column" inline=true>
                        <Select id={&ids[0]} choices={columns} value={column.to_string()} onchange={move |index: String| pick_column.set((index.parse().unwrap_or(0), None))} />
                    </Field>
                }
                <Field id={&ids[1]} label="The numbers are" inline=true>
                    <Select id={&ids[1]} choices={Meaning::ALL.map(|it| Choice::new(it.1)).to_vec()} value={Meaning::ALL[meaning as usize].1}
                        onchange={move |words| pick_meaning.set((column, named(words)))} />
                </Field>
            </>
        }
    });
    let rows = table.as_ref().and_then(|table| table.as_ref().ok()).map_or(0, PastedTable::row_count);
    html! {
        <Dialog title="Paste traffic" {onclose} {onsubmit} actions={confirm_buttons("Use this curve", onclose)}>
            <p class="muted">{"Copy times and counts from a spreadsheet, or the text of a CSV file. The first time becomes 0:00 of the run."}</p>
            <textarea class="input mono pasted" aria-label="Times and counts" placeholder="Time;Orders\n09:00;1200\n09:05;4350\n09:10;2100" spellcheck="false" wrap="off" {oninput} />
            {choices.unwrap_or_default()}
            {match traffic {
                Some(Ok(traffic)) => {
                    let (length_ms, peak) = (traffic.length_ms(), rounded(traffic.peak()));
                    let sum = grouped(traffic.curve().messages_before(length_ms).round() as u64);
                    html! {
                        <>
                            <CurveEditor {traffic} caption="Messages a second" />
                            <p role="status">{format!("{} over {}: {sum} messages, and {peak} a second at the peak.", counted(rows as u64, "row"), duration(length_ms as f64))}</p>
                        </>
                    }
                }
                Some(Err(error)) => html! { <div role="alert"><Note tone={Tone::Danger}>{error.to_string()}</Note></div> },
                None => Html::default(),
            }}
        </Dialog>
    }
}
