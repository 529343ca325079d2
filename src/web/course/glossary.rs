//! One term of the glossary, or all of them.

use yew::prelude::*;

use super::handle::Lookup;
use super::prose::use_prose;
use super::use_course;
use crate::widgets::{Button, Dialog, Look};

#[component]
pub(super) fn GlossaryDialog() -> Html {
    let (course, prose) = (use_course(), use_prose());
    let state = course.state();
    let (Some(lookup), Some(library)) = (state.lookup, &state.library) else { return html! {} };
    let show = |lookup| course.on(move |course| course.change(|state| state.lookup = lookup));
    let terms = &library.glossary.terms;
    let (title, body) = match lookup {
        Lookup::Term(index) => (&*terms[index].0, prose.blocks(&terms[index].1)),
        Lookup::All => (
            "Glossary",
            html! {
                <dl class="glossary">for (term, meaning) in terms { <div><dt>{term}</dt><dd>{prose.blocks(meaning)}</dd></div> }</dl>
            },
        ),
    };
    let actions = html! {
        <>
            <Button label="OK" look={Look::Primary} submit=true />
            if lookup != Lookup::All { <Button label="All terms" onclick={show(Some(Lookup::All))} /> }
        </>
    };
    // A dialog of its own for each term, so that the focus is never left on a link that has gone.
    let dialog = html! {
        <Dialog key={title} title={title.to_owned()} wide={lookup == Lookup::All} onclose={show(None)} onsubmit={show(None)} {actions}>{body}</Dialog>
    };
    html! { <>{for [dialog]}</> }
}
