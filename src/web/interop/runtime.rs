//! What a running server would tell about a part of the domain: its runtime beans, and its message life-cycle logs.

use std::rc::Rc;

use yew::prelude::*;

use super::copy::CopyButton;
use crate::files::download;
use crate::sandbox::use_sandbox;
use crate::widgets::{Button, Dialog, Field, Glyph, Note, Tone, counted, use_id};
use jms_sandbox_core::plural::duration;
use jms_sandbox_core::weblogic::message_log::MessageLog;
use jms_sandbox_core::weblogic::runtime_beans::RuntimeBeans;
use jms_sandbox_web::subject::Live;

/// The whole text can be copied and downloaded.
const MOST_SHOWN_CHARACTERS: usize = 200_000;

#[derive(PartialEq, Properties)]
pub(crate) struct RuntimeProps {
    pub live: Live,
}

/// A text as it was when it was asked for.
struct RuntimeText {
    label: String,
    file: String,
    text: AttrValue,
    remark: String,
}

/// A cluster gives the whole domain.
#[component]
pub(crate) fn RuntimeButtons(RuntimeProps { live }: &RuntimeProps) -> Html {
    let (sandbox, id) = (use_sandbox(), use_id());
    let open = use_state(|| None::<(&'static str, Rc<[RuntimeText]>)>);
    let show_json = {
        let (sandbox, live, open) = (sandbox.clone(), live.clone(), open.setter());
        move |()| {
            let run = sandbox.live();
            let beans = RuntimeBeans::of(&run);
            let json = match &live {
                Live::Server(id) => beans.servers(&[*id]),
                Live::JmsServers(ids) => beans.jms_servers(ids),
                Live::Destination(members) => beans.destinations(members),
                _ => beans.domain(),
            };
            let text = RuntimeText {
                label: format!("As the REST API would answer at {}", duration(run.now_ms() as f64)),
                file: "runtime.json".to_owned(),
                text: format!("{json:#}\n").into(),
                remark: "Figures that the sandbox does not keep are left out.".to_owned(),
            };
            open.set(Some(("Runtime JSON", Rc::new([text]))));
        }
    };
    let show_logs = {
        let (live, open) = (live.clone(), open.setter());
        move |()| {
            let Live::JmsServers(ids) = &live else { return };
            let logs = MessageLog::of_history(&sandbox.history(), &sandbox.live(), ids);
            let since = sandbox.history().start_ms();
            let text = |MessageLog { path, text, left_out, .. }| RuntimeText {
                file: format!("{}.jms.messages.log", path.rsplit('/').nth(1).unwrap_or_default()),
                label: path,
                remark: match (left_out, since) {
                    (0, 0) => format!("{}.", counted(text.lines().count() as u64, "record")),
                    (0, _) => format!("It begins at {}, as far back as the timeline reaches.", duration(since as f64)),
                    _ => format!("It leaves out the oldest {}.", counted(left_out, "record")),
                },
                text: text.into(),
            };
            open.set(Some(("Message life-cycle log", logs.into_iter().map(text).collect())));
        }
    };
    let view = |(index, RuntimeText { label, file, text, remark }): (usize, &RuntimeText)| {
        let end = text.char_indices().nth(MOST_SHOWN_CHARACTERS).map_or(text.len(), |(end, _)| end);
        let (id, shown) = (format!("{id}-{index}"), &text[..end]);
        let help = html! { <>{remark}if shown.len() < text.len() { {" Only its beginning is shown here."} }</> };
        let (file, whole) = (file.clone(), text.clone());
        html! {
            <>
                <Field id={id.clone()} label={label.clone()} {help}>
                    <textarea aria-describedby={format!("{id}-help")} {id} class="input mono runtime-text" readonly=true wrap="off" defaultvalue={shown.to_owned()} />
                </Field>
                <div class="row wrap">
                    <CopyButton text={text.clone()} />
                    <Button label="Download" icon={Glyph::Download} onclick={move |()| download(&file, &whole)} />
                </div>
            </>
        }
    };
    let onclose = {
        let open = open.setter();
        Callback::from(move |()| open.set(None))
    };
    html! {
        <div class="row wrap">
            <Button label="Runtime JSON" title="These figures as WebLogic's REST API gives them" icon={Glyph::Page} onclick={show_json} />
            if matches!(live, Live::JmsServers(_)) {
                <Button label="Message log" title="The message life-cycle log" icon={Glyph::Page} onclick={show_logs} />
            }
            if let Some((title, texts)) = &*open {
                <Dialog title={*title} wide=true {onclose}>
                    if texts.is_empty() {
                        <Note tone={Tone::Neutral}>{"Nothing is logged here yet. A destination is logged while its setting Message logging enabled is on."}</Note>
                    }
                    {for texts.iter().enumerate().map(view)}
                </Dialog>
            }
        </div>
    }
}
