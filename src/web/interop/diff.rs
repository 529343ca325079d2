//! The dialog that shows how two environments differ. Their files live as long as it does, and are never stored.

use std::cell::Cell;
use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::pickers::{Pickers, drop_handlers};
use super::reading::{self, ImportItem};
use super::summary::refusal;
use super::{BrowserDecoders, readers};
use crate::sandbox::{Sandbox, use_sandbox};
use crate::widgets::{Badge, Button, Dialog, Field, Look, Note, TextBox, Tone, use_id};
use jms_sandbox_core::weblogic::diff::DiffOptions;
use jms_sandbox_core::weblogic::{Input, InputError};
use jms_sandbox_web::readers::{DiffRow, DiffTable, Request};

const WORKSPACE: &str = "This workspace";

/// None until it is chosen.
#[derive(Clone)]
struct Side(Option<Rc<Result<Input, InputError>>>);

impl PartialEq for Side {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}

impl Side {
    fn of_workspace(sandbox: &Sandbox) -> Self {
        let mut input = Input::new(&BrowserDecoders);
        let added = input.add(WORKSPACE, sandbox.shown().scenario().to_json().into_bytes());
        Self(Some(Rc::new(added.map(|()| input))))
    }

    fn input(&self) -> Option<&Input> {
        self.0.as_deref()?.as_ref().ok()
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct DiffProps {
    pub onclose: Callback<()>,
}

#[component]
pub(crate) fn DiffDialog(DiffProps { onclose }: &DiffProps) -> Html {
    let sandbox = use_sandbox();
    let (a, b) = (use_state(|| Side::of_workspace(&sandbox)), use_state(|| Side(None)));
    let (options, outcome) = (use_state_eq(DiffOptions::default), use_state(|| None));
    let (ignore_id, rename_id) = (use_id(), use_id());
    use_effect_with(((*a).clone(), (*b).clone(), (*options).clone()), {
        let outcome = outcome.setter();
        move |asked| {
            let (is_stale, (a, b, options)) = (Rc::new(Cell::new(false)), asked.clone());
            let was_overtaken = is_stale.clone();
            spawn_local(async move {
                let answer = match (a.input(), b.input()) {
                    (Some(a), Some(b)) => Some(readers::ask::<DiffTable>(&Request::Diff(options), &[a, b]).await),
                    _ => None,
                };
                if !was_overtaken.get() {
                    outcome.set(answer);
                }
            });
            move || is_stale.set(true)
        }
    });
    let side = |letter: &'static str, state: &UseStateHandle<Side>| {
        let (setter, outcome) = (state.setter(), outcome.setter());
        let onside = Callback::from(move |side| {
            outcome.set(None);
            setter.set(side);
        });
        let onworkspace = onside.reform({
            let sandbox = sandbox.clone();
            move |()| Side::of_workspace(&sandbox)
        });
        let onsources = Callback::from(move |sources: Vec<ImportItem>| {
            let onside = onside.clone();
            spawn_local(async move { onside.emit(Side(Some(Rc::new(reading::read(sources).await)))) });
        });
        let (ondragover, ondrop) = drop_handlers(&onsources);
        let name = state.input().map_or_else(|| "Drop files, a folder or an archive".to_owned(), Input::name);
        html! {
            <div class="import-target" role="group" aria-label={format!("Environment {letter}")} {ondragover} {ondrop}>
                <p class="row"><Badge tone={Tone::Accent}>{letter}</Badge><strong title={name.clone()}>{&name}</strong></p>
                <Pickers label={letter} {onsources}>
                    if name != WORKSPACE { <Button label={WORKSPACE} look={Look::Quiet} onclick={onworkspace} /> }
                </Pickers>
            </div>
        }
    };
    let onignore = Callback::from({
        let options = options.clone();
        move |text: String| {
            options.set(DiffOptions { ignore: parts(&text).map(str::to_owned).collect(), ..(*options).clone() });
            Ok(())
        }
    });
    let onrename = Callback::from({
        let options = options.clone();
        move |text: String| {
            let rename = parts(&text).map(DiffOptions::parse_rename).collect::<Result<_, _>>();
            let rename = rename.map_err(|_| "Write the two texts with = between them, such as test=prod.")?;
            options.set(DiffOptions { rename, ..(*options).clone() });
            Ok(())
        }
    });
    let renamed: Vec<_> = options.rename.iter().map(|(from, to)| format!("{from}={to}")).collect();
    let unread = [&a, &b].into_iter().find_map(|side| side.0.as_deref()?.as_ref().err());
    let result = match unread.map(Err).or(outcome.as_ref().map(Result::as_ref)) {
        Some(Err(error)) => html! { <div role="alert"><Note tone={Tone::Danger}>{refusal(error)}</Note></div> },
        Some(Ok(found)) => table(found),
        None if b.input().is_some() => html! { <p class="muted" role="status">{"Comparing…"}</p> },
        None => html! {
            <p class="muted" role="status">
                {"Each side may be anything that import reads, or a scenario. Nothing leaves this browser, and passwords are never compared."}
            </p>
        },
    };
    // A drop beside both sides would be an import.
    let (ondragover, ondrop) = drop_handlers(&Callback::noop());
    html! {
        <div class="export-drop" {ondragover} {ondrop}>
            <Dialog title="Compare two environments" wide=true {onclose}>
                <div class="diff-sides">
                    {side("A", &a)}
                    {side("B", &b)}
                    <Field id={&ignore_id} label="Ignore">
                        <TextBox id={&ignore_id} value={options.ignore.join(", ")} placeholder="server, *URL, directory" oncommit={onignore} />
                    </Field>
                    <Field id={&rename_id} label="Same names">
                        <TextBox id={&rename_id} value={renamed.join(", ")} placeholder="test=prod" oncommit={onrename} />
                    </Field>
                </div>
                {result}
            </Dialog>
        </div>
    }
}

fn parts(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|part| !part.is_empty())
}

fn table(DiffTable { summary, notes, rows }: &DiffTable) -> Html {
    html! {
        <div class="diff-result stack" tabindex="0" role="group" aria-label="Differences">
            <p role="status"><strong>{summary}</strong></p>
            for note in notes { <p class="muted small">{note}</p> }
            if !rows.is_empty() {
                <table class="table">
                    <thead><tr><th>{"Resource and setting"}</th><th>{"A"}</th><th>{"B"}</th></tr></thead>
                    <tbody>
                        for DiffRow { path, is_modelled, sides } in rows {
                            <tr>
                                <th scope="row">{path}if !is_modelled { {" "}<Badge tone={Tone::Neutral}>{"not modelled"}</Badge> }</th>
                                for (value, place) in sides { <td title={place.clone()}>{value}</td> }
                            </tr>
                        }
                    </tbody>
                </table>
            }
        </div>
    }
}
