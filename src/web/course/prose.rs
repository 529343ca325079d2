//! A lesson's text, with its links into the glossary and the domain.

use yew::prelude::*;

use super::handle::{Course, Lookup};
use super::use_course;
use crate::builder::{Builder, Task, use_builder};
use crate::sandbox::{Sandbox, use_sandbox};
use crate::selection::{Selection, SelectionHandle, Spot, Spotlight, use_selection, use_spotlight};
use crate::widgets::{Glyph, Icon};
use jms_sandbox_core::course::{Block, Markup, ResourceLink, Span};

/// The time bar shows only their icons, so the text shows those too.
const ICON_BUTTONS: [(&str, Glyph); 2] = [("Play", Glyph::Play), ("Restart", Glyph::Reset)];

pub(super) struct Prose {
    course: Course,
    sandbox: Sandbox,
    selection: SelectionHandle,
    spotlight: Spotlight,
    builder: Builder,
}

#[hook]
pub(super) fn use_prose() -> Prose {
    let (course, sandbox, builder) = (use_course(), use_sandbox(), use_builder());
    Prose { course, sandbox, selection: use_selection(), spotlight: use_spotlight(), builder }
}

impl Prose {
    pub fn blocks(&self, text: &Markup) -> Html {
        let block = |block: &Block| match block {
            Block::Paragraph(spans) => html! { <p>{self.spans(spans)}</p> },
            Block::List(items) => html! { <ul>for spans in items { <li>{self.spans(spans)}</li> }</ul> },
        };
        html! { <div class="prose">{for text.blocks.iter().map(block)}</div> }
    }

    /// For a label, where paragraphs have no place.
    pub fn line(&self, text: &Markup) -> Html {
        self.spans(text.spans())
    }

    fn spans<'a>(&self, spans: impl IntoIterator<Item = &'a Span>) -> Html {
        spans.into_iter().map(|span| self.span(span)).collect()
    }

    fn span(&self, span: &Span) -> Html {
        match span {
            Span::Plain(text) => text.into(),
            Span::Strong(text) => {
                let glyph = ICON_BUTTONS.iter().find(|(name, _)| name == text).map(|&(_, glyph)| glyph);
                html! { <strong>if let Some(glyph) = glyph { <Icon {glyph} /> }{text}</strong> }
            }
            Span::Code(text) => html! { <code>{text}</code> },
            Span::Term { words, term } => {
                let found = self.course.state().library.as_ref().and_then(|library| library.glossary.find(term));
                let Some(index) = found else { return words.into() };
                let look_up =
                    self.course.on(move |course| course.change(|state| state.lookup = Some(Lookup::Term(index))));
                link("term", "Look it up", None, words, look_up)
            }
            Span::Resource(target) => {
                let words = target.attribute.map_or_else(|| target.name.clone(), |attribute| attribute.label());
                let title = format!("Show the {} {}", target.kind.noun(), target.name);
                link("resource", &title, Some(target.kind.into()), &words, self.show(target.clone()))
            }
            Span::Add(kind) => {
                let words = format!("Add {}", kind.noun());
                link("resource", &words, Some(Glyph::Plus), &words, self.builder.on(Task::Add(*kind, None)))
            }
        }
    }

    fn show(&self, target: ResourceLink) -> Callback<()> {
        let (sandbox, selection, spotlight) = (self.sandbox.clone(), self.selection.setter(), self.spotlight.clone());
        Callback::from(move |()| {
            let Some(resource) = target.find(sandbox.shown().model()).cloned() else {
                return sandbox.notify(format!("There is no {} {} now.", target.kind.noun(), target.name));
            };
            let (selected, visit) =
                (Selection::Resource(resource.clone()), spotlight.as_ref().map_or(0, |spot| spot.visit + 1));
            spotlight.set(target.attribute.map(|field| Spot { resource, field, from: selected.clone(), visit }));
            selection.set(selected);
        })
    }
}

fn link(class: &'static str, title: &str, glyph: Option<Glyph>, words: &str, action: Callback<()>) -> Html {
    html! {
        <button type="button" {class} title={title.to_owned()} onclick={action.reform(drop)}>
            if let Some(glyph) = glyph { <Icon {glyph} /> }
            {words}
        </button>
    }
}
