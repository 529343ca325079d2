//! The question that a lesson asks before its first step.

use yew::prelude::*;

use super::{DraftText, on_press, on_text, use_kept_focus};
use crate::course::use_course;
use crate::widgets::{Button, Glyph, IconButton, Look, typed};
use jms_sandbox_core::course::{DraftPrediction, LessonDraft};

const MOST_CHOICES: usize = 6;

fn of(draft: &mut LessonDraft) -> &mut DraftPrediction {
    draft
        .prediction
        .get_or_insert_with(|| DraftPrediction { choices: vec![String::new(); 2], ..DraftPrediction::default() })
}

#[component]
pub(super) fn PredictionForm() -> Html {
    let course = use_course();
    let prediction = course.state().class.draft.as_ref().and_then(|draft| draft.prediction.clone());
    let part = use_kept_focus(prediction.as_ref().map_or(0, |prediction| prediction.choices.len()));
    let Some(DraftPrediction { question, choices, answer, reason }) = prediction else {
        return html! { <p ref={part} tabindex="-1"><Button label="Add a prediction" icon={Glyph::Plus} onclick={on_press(&course, |draft| _ = of(draft))} /></p> };
    };
    let choice = |(index, text): (usize, &String)| {
        let remove = on_press(&course, move |draft| {
            let prediction = of(draft);
            prediction.choices.remove(index);
            prediction.answer -= usize::from(prediction.answer >= index && prediction.answer > 0);
        });
        let oninput = on_text(&course, move |draft, text| of(draft).choices[index] = text)
            .reform(|event: InputEvent| typed(&event));
        html! {
            <div class="row">
                <input type="radio" name="right-answer" aria-label={format!("Answer {} is right", index + 1)} title="The right answer" checked={answer == index}
                    onchange={on_press(&course, move |draft| of(draft).answer = index).reform(drop)} />
                <input class="input" aria-label={format!("Answer {}", index + 1)} placeholder={format!("Answer {}", index + 1)} value={text.clone()} {oninput} />
                if choices.len() > 2 { <IconButton label={format!("Remove answer {}", index + 1)} icon={Glyph::Trash} onclick={remove} /> }
            </div>
        }
    };
    html! {
        <div class="maker-part" role="group" aria-label="Prediction" ref={part} tabindex="-1">
            <div class="row">
                <h3 class="grow">{"Prediction"}</h3>
                <IconButton label="Remove the prediction" icon={Glyph::Trash} onclick={on_press(&course, |draft| draft.prediction = None)} />
            </div>
            <DraftText label="Question" value={question} onchange={on_text(&course, |draft, text| of(draft).question = text)} />
            <p class="muted small">{"Mark the right answer. The learner is told after the first step."}</p>
            <>{for choices.iter().enumerate().map(choice)}</>
            if choices.len() < MOST_CHOICES {
                <p><Button label="Add an answer" icon={Glyph::Plus} look={Look::Quiet} onclick={on_press(&course, |draft| of(draft).choices.push(String::new()))} /></p>
            }
            <DraftText label="Why it is right" value={reason} onchange={on_text(&course, |draft, text| of(draft).reason = text)} />
        </div>
    }
}
