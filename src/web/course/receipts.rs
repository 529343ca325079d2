//! A learner's receipt, and the trainer's table of them.

use std::rc::Rc;

use yew::prelude::*;

use super::card::title_of;
use super::use_course;
use crate::files;
use crate::share::Copyable;
use crate::widgets::{Button, Dialog, Field, Glyph, Look, Note, TextBox, Tone, counted, typed, use_id};
use jms_sandbox_core::course::{Completion, CourseOutline, MAX_NAME_CHARS, Receipt, Roll};

const MOST_PROBLEMS: usize = 5;

#[derive(PartialEq, Properties)]
pub(super) struct ReceiptProps {
    pub outline: Rc<CourseOutline>,
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn MyReceipt(ReceiptProps { outline, onclose }: &ReceiptProps) -> Html {
    let (course, id) = (use_course(), use_id());
    let state = course.state();
    let receipt = Receipt::of(&state.class.shelf.learner, outline, &state.progress);
    let owner = course.clone();
    let oncommit = move |name: String| {
        let fits = name.chars().count() <= MAX_NAME_CHARS;
        fits.then(|| owner.change_shelf(|shelf| shelf.learner = name))
            .ok_or_else(|| format!("A name has at most {MAX_NAME_CHARS} characters."))
    };
    html! {
        <Dialog title="My receipt" {onclose}>
            <p class="muted">{format!(
                "It holds your name and that you have done {} of {}, and nothing else. Send it to your trainer in a chat or a mail: this page sends nothing.",
                receipt.finished(), outline.entries.len()
            )}</p>
            <Field id={&id} label="Your name"><TextBox id={&id} value={state.class.shelf.learner.clone()} eager=true {oncommit} /></Field>
            if !receipt.name.is_empty() { <Copyable label="Receipt" action="Copy the receipt" text={receipt.to_text(outline)} /> }
        </Dialog>
    }
}

#[component]
pub(super) fn WhoFinished(ReceiptProps { outline, onclose }: &ReceiptProps) -> Html {
    let (course, id, pasted) = (use_course(), use_id(), use_state(String::new));
    let Some(library) = course.state().library.clone() else { return Html::default() };
    let (roll, titles) = (
        Rc::new(Roll::read(&pasted, outline)),
        Rc::new(Vec::from_iter(outline.entries.iter().map(|entry| title_of(entry, &library)))),
    );
    let save = {
        let (roll, outline, titles) = (roll.clone(), outline.clone(), titles.clone());
        move |()| files::download("who-finished.csv", &roll.to_csv(&outline, &titles))
    };
    let count = titles.len();
    let summary = format!(
        "{}, of whom {} finished everything.",
        counted(roll.learners.len() as u64, "learner"),
        roll.learners.iter().filter(|it| it.finished() == count).count()
    );
    let actions = html! {
        <>
            <p class="grow" role="status">if !roll.learners.is_empty() { {summary} }</p>
            <Button label="Save as CSV" icon={Glyph::Download} look={Look::Primary} disabled={roll.learners.is_empty()} onclick={save} />
        </>
    };
    let tone = |mark: Option<Completion>| {
        mark.map_or(Tone::Neutral, |mark| if mark == Completion::Solved { Tone::Ok } else { Tone::Warn })
    };
    html! {
        <Dialog title="Who finished" wide=true {onclose} {actions}>
            <Note tone={Tone::Accent}>{"Receipts are self-reported. Each is made in the learner's own browser, so it is no proof. Nothing that you paste is saved."}</Note>
            <Field id={&id} label="Receipts" help={Html::from("Paste them all at once. A whole chat will do: whatever is no receipt is passed over.")}>
                <textarea id={&id} class="input mono receipts" aria-describedby={format!("{id}-help")} spellcheck="false" oninput={move |event: InputEvent| pasted.set(typed(&event))} />
            </Field>
            <div class="stack tight" role="alert">
                for problem in roll.problems.iter().take(MOST_PROBLEMS) { <Note tone={Tone::Warn}>{problem}</Note> }
                if roll.problems.len() > MOST_PROBLEMS { <p class="muted">{format!("And {} more are left out.", roll.problems.len() - MOST_PROBLEMS)}</p> }
            </div>
            if !roll.learners.is_empty() {
                <div class="roll" role="group" aria-label="Learners" tabindex="0">
                    <table class="table">
                        <thead><tr><th scope="col">{"Name"}</th><th scope="col">{"Finished"}</th>for title in titles.iter() { <th scope="col">{title}</th> }</tr></thead>
                        <tbody>
                            for learner in &roll.learners {
                                <tr>
                                    <th scope="row">{&learner.name}</th>
                                    <td>{format!("{} of {count}", learner.finished())}</td>
                                    for (entry, &mark) in outline.entries.iter().zip(&learner.marks) {
                                        <td><span class={classes!("badge", tone(mark).class())}>{entry.outcome(mark)}</span></td>
                                    }
                                </tr>
                            }
                        </tbody>
                    </table>
                </div>
            }
        </Dialog>
    }
}
