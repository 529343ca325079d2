//! What stands above the stage: one sentence, and the knobs. The sentence is the scenario's description, until a knob or
//! a moment of the run has something to say.

mod captions;
mod knobs;
mod pin;

use yew::prelude::*;

pub(crate) use knobs::{Knobs, Turned};
pub(crate) use pin::{KnobList, PinButton};

use crate::sandbox::{Notices, Update, use_live, use_sandbox};
use crate::stage::Stage;
use captions::use_captions;
use jms_sandbox_core::domain::ResourceKey;
use jms_sandbox_core::scenario::Scenario;

/// The stage under its lead. The children lie over the stage.
#[component]
pub(crate) fn LedStage(props: &yew::html::ChildrenProps) -> Html {
    let subject = use_state_eq(|| None);
    let onsubject = use_callback(subject.setter(), |key, subject| subject.set(key));
    html! {
        <>
            <Lead {onsubject} />
            <div class="stage-slot">
                <Stage subject={(*subject).clone()}><Notices /></Stage>
                {props.children.clone()}
            </div>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct LeadProps {
    /// Hears what the caption speaks of.
    onsubject: Callback<Option<ResourceKey>>,
}

#[component]
fn Lead(LeadProps { onsubject }: &LeadProps) -> Html {
    let (shown, turned) = (use_live(), use_state_eq(|| None::<Turned>));
    let (sandbox, (index, stepper)) = (use_sandbox(), use_captions());
    use_memo((), |()| {
        let turned = turned.setter();
        sandbox
            .subscribe(move |update| matches!(update, Update::NewHistory).then(|| turned.set(None)).unwrap_or_default())
    });
    let scenario = shown.scenario();
    let caption = index.and_then(|index| scenario.captions.get(index));
    let onturn = use_callback(turned.setter(), |turn, turned| turned.set(Some(turn)));
    // Whichever spoke last has the word, for as long as it is true.
    let is_stale = turned.as_ref().is_some_and(|turn| !turn.holds(&shown));
    use_effect_with((index, scenario.name.clone(), turned.setter()), |(.., turned)| turned.set(None));
    use_effect_with((is_stale, turned.setter()), |(is_stale, turned)| {
        is_stale.then(|| turned.set(None)).unwrap_or_default()
    });
    let why = turned.as_ref().filter(|turn| !is_stale && !turn.caption.is_empty()).map(|turn| &turn.caption);
    let subject = caption.filter(|_| why.is_none()).and_then(|caption| caption.subject(shown.model())).cloned();
    use_effect_with((subject, onsubject.clone()), |(subject, onsubject)| onsubject.emit(subject.clone()));
    let news = why.or(caption.map(|caption| &caption.text));
    let text = news.unwrap_or(&scenario.description);
    html! {
        <section class="lead" aria-label="Caption and knobs" hidden={text.is_empty() && scenario.controls.is_empty() && scenario.captions.is_empty()}>
            <div class={classes!("caption", news.map(|_| "news"))}>
                <p class="grow" aria-live="polite" data-longest={longest(scenario).to_owned()}><span>{text}</span></p>
                {stepper}
            </div>
            <Knobs {onturn} />
        </section>
    }
}

/// Its room is kept, so that a caption moves neither the knobs nor the stage.
fn longest(scenario: &Scenario) -> &str {
    let knobs =
        scenario.controls.iter().flat_map(|knob| knob.options.iter().map(|it| &it.caption).chain([&knob.caption]));
    let all = knobs.chain(scenario.captions.iter().map(|caption| &caption.text));
    all.fold(&scenario.description, |longest, text| if text.len() > longest.len() { text } else { longest })
}
