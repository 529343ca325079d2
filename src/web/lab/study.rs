//! The fields that a comparison, a sweep and the report share: how long to run, and whether with what was done by hand.

use std::rc::Rc;

use yew::prelude::*;

use crate::sandbox::use_sandbox;
use crate::widgets::{Field, Note, TextBox, Tone, counted, tick_box, use_id};
use jms_sandbox_core::plural::{clock, duration};
use jms_sandbox_core::scenario::{Scenario, Step};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_web::lab::study::{StudyOptions, steps_to_repeat};
use jms_sandbox_web::lab::typed::duration_ms;

#[derive(Clone)]
pub(crate) struct Study {
    /// As it was when the dialog opened, with its steps by hand.
    run: Rc<(Rc<Simulation>, Vec<Step>)>,
    pub options: UseStateHandle<StudyOptions>,
    id: AttrValue,
}

#[hook]
pub(crate) fn use_study() -> Study {
    let sandbox = use_sandbox();
    let run = use_memo((), |()| (sandbox.shown(), steps_to_repeat(&sandbox.shown())));
    Study { options: use_state(|| StudyOptions::suggested(&run.0, &run.1)), run, id: use_id() }
}

impl Study {
    pub fn scenario(&self) -> Scenario {
        self.options.scenario(&self.run.0, &self.run.1)
    }

    pub fn fields(&self) -> Html {
        let (timed, ticked, steps) = (self.options.clone(), self.options.clone(), &self.run.1);
        let oncommit = move |text: String| {
            let length_ms = Some(text.trim()).filter(|text| !text.is_empty()).map(duration_ms).transpose()?;
            timed.set(StudyOptions { length_ms, ..*timed });
            Ok(())
        };
        let onchange =
            Callback::from(move |with_steps_by_hand| ticked.set(StudyOptions { with_steps_by_hand, ..*ticked }));
        let worded =
            steps.iter().map(|step| format!("{} at {}", step.command.summary(), clock(step.at_ms / 1000 * 1000)));
        let late = steps.iter().find(|step| self.options.with_steps_by_hand && !self.options.reaches(step));
        let value = self.options.length_ms.map(|ms| duration(ms as f64)).unwrap_or_default();
        html! {
            <>
                <Field id={&self.id} label="Run for" inline=true><TextBox id={&self.id} {value} placeholder="until all is done" {oncommit} /></Field>
                if !steps.is_empty() {
                    {tick_box(self.options.with_steps_by_hand, onchange, format!("Include what I did by hand: {}", counted(steps.len() as u64, "step")), worded)}
                }
                if let Some(step) = late {
                    <Note tone={Tone::Warn}>{format!("The run ends before {}, so it leaves out what you did from then on.", clock(step.at_ms / 1000 * 1000))}</Note>
                }
            </>
        }
    }
}
