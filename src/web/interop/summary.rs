//! What an import read, what was wrong, what it assumed and what it does not model.

use std::rc::Rc;

use yew::prelude::*;

use crate::rehearsal::use_rehearsing;
use crate::widgets::{Badge, Button, Dialog, Glyph, Look, Note, Tone, counted};
use jms_sandbox_core::weblogic::{FileLocation, ImportNote, ImportNoteKind, InputError};
use jms_sandbox_web::readers::ImportSummary;

#[derive(PartialEq, Properties)]
pub(super) struct SummaryProps {
    pub summary: Rc<ImportSummary>,
    pub onclose: Callback<()>,
    /// Makes it a question: true fills the open workspace in, and false opens a new one.
    #[prop_or_default]
    pub onchoice: Option<Callback<bool>>,
}

#[component]
pub(super) fn SummaryDialog(SummaryProps { summary, onclose, onchoice }: &SummaryProps) -> Html {
    let section = |kind: ImportNoteKind, title: &'static str, tone: Tone| {
        let lines: Vec<_> = summary.lines.iter().filter(|line| line.kind == kind).collect();
        html! {
            if !lines.is_empty() || kind != ImportNoteKind::Problem {
                <section aria-label={title}>
                    <h3 class="row">{title}<Badge {tone}>{lines.len()}</Badge></h3>
                    if lines.is_empty() { <p class="muted small">{"Nothing."}</p> }
                    <ul>
                        for ImportNote { location, text, .. } in lines {
                            <li>{text}if let Some(location) = location { {" "}<span class="muted" title={location.to_string()}>{short_place(location)}</span> }</li>
                        }
                    </ul>
                </section>
            }
        }
    };
    let (rehearsing, closed) = (use_rehearsing(), onclose.clone());
    let rehearse = move |()| {
        closed.emit(());
        rehearsing.open();
    };
    let actions = html! {
        if let Some(onchoice) = onchoice {
            <Button label="Fill in this workspace" look={Look::Primary} onclick={onchoice.reform(|()| true)} />
            <Button label="Open as a new workspace" onclick={onchoice.reform(|()| false)} />
        } else if summary.moves {
            <Button label="Watch it run" submit=true />
            <Button label="Rehearse failures" title="What happens if any one thing dies?" icon={Glyph::Bolt} look={Look::Primary} onclick={rehearse} />
        } else {
            <Button label="Show the domain" look={Look::Primary} submit=true />
        }
    };
    let title =
        if onchoice.is_some() { format!("Fill in {}?", summary.name) } else { format!("Imported {}", summary.name) };
    html! {
        <Dialog {title} wide=true {onclose} onsubmit={onclose} {actions}>
            if onchoice.is_some() {
                <p>{format!("The figures are about {} of this workspace. Its run starts again from them, and Undo takes them out.", counted(summary.observed as u64, "destination"))}</p>
            } else if summary.errors > 0 {
                <Note tone={Tone::Danger}>
                    {format!("It is open as a new workspace, with {} to mend before it can run.", counted(summary.errors as u64, "error"))}
                </Note>
            } else if summary.failures > 0 {
                <Note tone={Tone::Danger}>
                    {format!("It is open as a new workspace, and runs without {} that WebLogic would not deploy.", counted(summary.failures as u64, "resource"))}
                </Note>
            } else {
                <p class="muted">{"It is open as a new workspace. The one you were in is kept."}</p>
            }
            <div class="import-summary" tabindex="0" role="group" aria-label="Import summary">
                {section(ImportNoteKind::Problem, "Problems", Tone::Warn)}
                {section(ImportNoteKind::Read, "Read", Tone::Ok)}
                {section(ImportNoteKind::Assumed, "Assumed", Tone::Accent)}
                {section(ImportNoteKind::NotModelled, "Not modelled", Tone::Neutral)}
            </div>
        </Dialog>
    }
}

/// Why nothing was read.
pub(super) fn refusal(InputError { location, cause }: &InputError) -> Html {
    html! { <p>if !location.file.is_empty() { <strong>{place(location)}</strong>{": "} }{format!("{cause}.")}</p> }
}

fn place(FileLocation { file, place }: &FileLocation) -> String {
    place.map_or_else(|| file.to_string(), |place| format!("{file}, line {}, column {}", place.line, place.column))
}

fn short_place(FileLocation { file, place }: &FileLocation) -> String {
    let name = file.rsplit('/').next().unwrap_or(file);
    place.map_or_else(|| name.to_owned(), |place| format!("{name}:{}", place.line))
}
