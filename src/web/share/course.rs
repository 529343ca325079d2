//! Handing out a course, or one lesson, as a link or a file.

use std::rc::Rc;

use yew::prelude::*;

use super::copyable::link_view;
use super::dialog::option;
use super::site;
use crate::files;
use crate::widgets::{Button, Dialog, Glyph, Note, Tone};
use jms_sandbox_core::course::{CourseEntry, CourseOutline};

#[derive(PartialEq, Properties)]
pub(crate) struct CourseShareProps {
    pub outline: Rc<CourseOutline>,
    /// Another way to share, at the foot.
    #[prop_or_default]
    pub instead: Html,
    pub onclose: Callback<()>,
}

#[component]
pub(crate) fn CourseShare(CourseShareProps { outline, instead, onclose }: &CourseShareProps) -> Html {
    let (with_hosts, hosts) = (use_state_eq(|| false), outline.hosts());
    let shared =
        if *with_hosts || hosts.is_empty() { Ok(CourseOutline::clone(outline)) } else { outline.without_hosts() };
    let noun = if matches!(outline.entries[..], [CourseEntry::OwnLesson(_)]) { "lesson" } else { "course" };
    let link = shared.clone().and_then(|shared| shared.to_link());
    let save = shared.ok().map(|shared| {
        Callback::from(move |()| {
            let text = if let [CourseEntry::OwnLesson(only)] = &shared.entries[..] {
                only.to_yaml()
            } else {
                shared.to_yaml()
            };
            files::download(&format!("{}.yaml", files::stem_of(&shared.title, noun)), &text);
        })
    });
    let actions = html! { <>{instead.clone()}if let Some(onclick) = save { <Button label="Save as a file" icon={Glyph::Download} {onclick} /> }</> };
    html! {
        <Dialog title={format!("Share the {noun}")} {onclose} {actions}>
            <p class="muted">{format!("The link itself holds the whole {noun}, so nothing is uploaded. Anyone who has it can read it, answers and solutions included.")}</p>
            if !hosts.is_empty() { {option(&with_hosts, "Include host names and connection properties".to_owned(), hosts.into_iter())} }
            {link.map_or_else(|error| html! { <Note tone={Tone::Danger}>{error.to_string()}</Note> }, |fragment| link_view(site() + &fragment))}
        </Dialog>
    }
}
