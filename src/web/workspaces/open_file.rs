//! Opening a scenario file that was picked as a new workspace.

use gloo::file::File;
use gloo::file::futures::read_as_bytes;
use wasm_bindgen_futures::spawn_local;
use web_sys::{FileList, HtmlInputElement};
use yew::prelude::*;

use crate::course::{is_lesson_file, use_lesson_opener};
use crate::sandbox::{is_backup, use_sandbox};
use crate::widgets::{Button, Dialog, Look, Note, Tone};
use jms_sandbox_core::document::MAX_FILE_BYTES;
use jms_sandbox_core::document::ReadError;
use jms_sandbox_core::document::text::decode;
use jms_sandbox_core::scenario::Scenario;
use jms_sandbox_core::scenario::file::FileKind;
use jms_sandbox_core::weblogic::is_secret_name;

/// How much of the wrong line is shown on each side of the mistake.
const EXCERPT_CHARS: usize = 36;

#[derive(Clone, PartialEq)]
struct Refused {
    file: String,
    cause: String,
    /// The wrong line, before and from the column.
    excerpt: Option<(String, String)>,
}

#[derive(PartialEq, Properties)]
pub(super) struct FileOpenerProps {
    /// Becomes the hidden file input: a click on it opens the picker.
    pub picker: NodeRef,
}

#[component]
pub(super) fn FileOpener(FileOpenerProps { picker }: &FileOpenerProps) -> Html {
    let (sandbox, refused, open_lesson) = (use_sandbox(), use_state(|| None), use_lesson_opener());
    let open = use_callback(refused.setter(), move |files: Option<FileList>, refused| {
        let Some(files) = files else { return };
        let (sandbox, refused, files) = (sandbox.clone(), refused.clone(), gloo::file::FileList::from(files));
        let open_lesson = open_lesson.clone();
        spawn_local(async move {
            for file in files.iter() {
                if is_backup(file).await {
                    sandbox.restore(file).await;
                    continue;
                }
                if is_lesson_file(file).await {
                    open_lesson.emit(file.clone());
                    continue;
                }
                match read(file).await {
                    Ok(scenario) => sandbox.create_workspace(scenario, false),
                    Err(refusal) => refused.set(Some(refusal)),
                }
            }
        });
    });
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        open.emit(input.files());
        // Or picking the same file again, once it is mended, would be no change.
        input.set_value("");
    };
    let onclose = {
        let refused = refused.setter();
        Callback::from(move |()| refused.set(None))
    };
    html! {
        <>
            <input ref={picker} type="file" accept=".yaml,.yml,.json" hidden=true aria-label="Scenario file" {onchange} />
            if let Some(Refused { file, cause, excerpt }) = &*refused {
                <Dialog title={format!("{file} cannot be opened")} onclose={&onclose} onsubmit={&onclose}
                    actions={html! { <Button label="OK" look={Look::Primary} submit=true /> }}>
                    <Note tone={Tone::Danger}>{cause}</Note>
                    if let Some((before, from)) = excerpt { <pre class="wrong-line">{before}<mark>{from}</mark></pre> }
                    <p class="muted">{"Your workspace is as it was."}</p>
                </Dialog>
            }
        </>
    }
}

async fn read(file: &File) -> Result<Scenario, Refused> {
    let name = file.name();
    let refusal = |cause: String, excerpt| Refused { file: name.clone(), cause, excerpt };
    if file.size() > MAX_FILE_BYTES as u64 {
        return Err(refusal(format!("It is larger than the limit of {} MiB.", MAX_FILE_BYTES >> 20), None));
    }
    let placed = |error: &ReadError| format!("Line {}, column {}: {}", error.line, error.column, error.message);
    let bytes = read_as_bytes(file).await.map_err(|error| refusal(error.to_string(), None))?;
    let text = decode(&bytes).map_err(|error| refusal(placed(&error), None))?;
    let mut scenario = Scenario::parse(&text).map_err(|error| {
        // A file of another kind, picked by mistake, may have a password anywhere.
        let is_scenario = FileKind::of(&text) == FileKind::Scenario;
        let may_be_shown =
            |line: &&str| is_scenario && !line.trim().is_empty() && !is_secret_name(line) && !line.contains('@');
        let line = text.lines().nth(error.line - 1).filter(may_be_shown);
        let part = |line: &str, from: usize, to: usize| line.chars().take(to).skip(from).collect::<String>();
        let at = error.column - 1;
        let excerpt =
            line.map(|line| (part(line, at.saturating_sub(EXCERPT_CHARS), at), part(line, at, at + EXCERPT_CHARS)));
        refusal(placed(&error), excerpt)
    })?;
    if scenario.name.is_empty() {
        scenario.name = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem).to_owned();
    }
    Ok(scenario)
}
