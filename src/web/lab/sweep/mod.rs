//! The sweep dialog: what to vary on the left, and what came of it on the right.

mod results;
mod running;

use std::rc::Rc;

use yew::prelude::*;

use super::{PickedSetting, SettingPicker, use_study};
use crate::sandbox::{use_model, use_paused_page};
use crate::widgets::{Button, Dialog, Field, Glyph, IconButton, Look, Note, TextBox, Tone, use_id};
use jms_sandbox_core::domain::{Kind, Model};
use jms_sandbox_core::plural::listed;
use jms_sandbox_core::study::figure::heading;
use jms_sandbox_core::study::goals::Goal;
use jms_sandbox_core::study::sweep::{DEFAULT_SEEDS, Sweep, SweepError};
use jms_sandbox_web::lab::settings::Owner;
use results::use_results;
use running::RunningSweep;

#[derive(Clone, PartialEq)]
struct Varied {
    setting: PickedSetting,
    values: String,
}

impl Varied {
    fn suggested(setting: PickedSetting, model: &Model) -> Self {
        Self { values: setting.owner.suggested_values(model, setting.attribute), setting }
    }

    /// The time of work, if the first is about consumers, or else anything that is not taken.
    fn second(&self, model: &Model) -> Option<Self> {
        let owners = Owner::all(model)
            .into_iter()
            .filter(|owner| owner.kind() != Kind::Producer || self.setting.owner.kind() != Kind::Producer);
        let mut settings = owners.flat_map(|owner| {
            owner.settings().into_iter().map(move |attribute| PickedSetting { owner: owner.clone(), attribute })
        });
        settings.find(|it| it.attribute != self.setting.attribute).map(|setting| Self::suggested(setting, model))
    }

    fn text(&self) -> String {
        format!("{}/{}={}", self.setting.owner.path, self.setting.attribute.name, self.values)
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct SweepDialogProps {
    pub onclose: Callback<()>,
}

#[component]
pub(super) fn SweepDialog(SweepDialogProps { onclose }: &SweepDialogProps) -> Html {
    let (shown, study, render, ids) = (use_model(), use_study(), use_force_update(), [use_id(), use_id(), use_id()]);
    use_paused_page(onclose);
    let varied = use_state(|| {
        Vec::from_iter(PickedSetting::first(shown.model()).map(|it| Varied::suggested(it, shown.model())))
    });
    let (seeds, running) = (use_state(|| DEFAULT_SEEDS), use_state(|| None::<Rc<RunningSweep>>));
    // The first is drawn across, so it comes last.
    let texts: Vec<_> = varied.iter().rev().map(Varied::text).collect();
    let planned = use_memo((texts.clone(), *seeds, (*study.options).clone()), |(texts, seeds, _)| {
        Sweep::new(Rc::new(study.scenario()), texts, *seeds)
    });
    let results = use_results((*running).clone());
    let is_running = running.as_ref().is_some_and(|it| it.is_running());
    let onsubmit = {
        let (planned, running) = (planned.clone(), running.setter());
        move |()| {
            let (render, texts) = (render.clone(), texts.clone());
            if let Ok(sweep) = &*planned {
                running.set(Some(RunningSweep::start(
                    sweep.clone(),
                    texts,
                    Callback::from(move |()| render.force_update()),
                )));
            }
        }
    };
    let put = |index: usize| {
        let varied = varied.clone();
        move |new: Option<Varied>| {
            let mut all = (*varied).clone();
            all.splice(index..all.len().min(index + 1), new);
            varied.set(all);
        }
    };
    let setting = |(index, one): (usize, &Varied)| {
        let (pick, write, remove, shown, setting) =
            (put(index), put(index), put(index), shown.clone(), one.setting.clone());
        let oncommit = move |values| {
            write(Some(Varied { setting: setting.clone(), values }));
            Ok(())
        };
        let title = ["Vary", "And vary"][index];
        html! {
            <div class="stack tight" role="group" aria-label={title}>
                <div class="row">
                    <h3 class="grow">{title}</h3>
                    if index > 0 { <IconButton label="Remove the second setting" icon={Glyph::Close} onclick={move |()| remove(None)} /> }
                </div>
                <SettingPicker picked={one.setting.clone()} onpick={move |picked| pick(Some(Varied::suggested(picked, shown.model())))} />
                <Field id={&ids[index]} label="Values" inline=true>
                    <TextBox key={format!("{}/{}", one.setting.owner.path, one.setting.attribute.name)} id={&ids[index]} value={one.values.clone()} placeholder="1..8, or 10, 50, 100" eager=true {oncommit} />
                </Field>
            </div>
        }
    };
    let second = varied.first().filter(|_| varied.len() == 1).and_then(|first| first.second(shown.model()));
    let (add, set_seeds, stopped) = (put(1), seeds.setter(), (*running).clone());
    let read_seeds = move |text: String| {
        text.trim().parse().map(|count| set_seeds.set(count)).map_err(|_| "Give a whole number.".to_owned())
    };
    let goals: Vec<_> = Goal::all(shown.scenario().expect.as_ref()).iter().map(Goal::words).collect();
    html! {
        <Dialog title="Sweep" wide=true {onclose} {onsubmit}>
            <div class="sweep">
                <div class="sweep-form stack">
                    {for varied.iter().enumerate().map(setting)}
                    if let Some(second) = second { <p><Button label="Add a second setting" icon={Glyph::Plus} look={Look::Quiet} onclick={move |()| add(Some(second.clone()))} /></p> }
                    <hr />
                    <div title="Each seed draws other arrivals and work times. More of them narrow the confidence band.">
                        <Field id={&ids[2]} label="Seeds" inline=true><TextBox id={&ids[2]} value={seeds.to_string()} eager=true oncommit={read_seeds} /></Field>
                    </div>
                    {study.fields()}
                    <p class="muted small">
                        {match goals.len() {
                            0 => "No goals are set. Add one in the load lab to get a verdict.".to_owned(),
                            1..=4 => format!("Goals: {}.", listed(goals)),
                            count => format!("There are {count} goals."),
                        }}
                    </p>
                    <div role="status">
                        {match &*planned {
                            Ok(sweep) => html! { <p class="small">{sweep.size_in_words()}{"."}</p> },
                            Err(SweepError::Vary { problem, .. }) => html! { <Note tone={Tone::Danger}>{heading(problem)}{"."}</Note> },
                            Err(error) => html! { <Note tone={Tone::Danger}>{heading(&error.to_string())}{"."}</Note> },
                        }}
                    </div>
                    <div class="row">
                        <Button label="Run the sweep" icon={Glyph::Play} look={Look::Primary} submit=true disabled={planned.is_err()} />
                        if is_running { <Button label="Cancel" onclick={move |()| stopped.iter().for_each(|it| it.stop())} /> }
                    </div>
                </div>
                <div class="sweep-results stack tight">{results}</div>
            </div>
        </Dialog>
    }
}
