//! Making a lesson by doing it: a panel in the lesson's place, beside a stage that records.

mod prediction;
mod recording;
mod task;

use std::rc::Rc;

use web_sys::HtmlElement;
use yew::prelude::*;

use super::handle::{Course, CourseDialog};
use super::saved::TabItem;
use super::use_course;
use crate::sandbox::use_model;
use crate::share::CourseShare;
use crate::storage::unique_id;
use crate::widgets::{Button, Field, Glyph, IconButton, Look, Note, TextBox, Tone, use_id};
use jms_sandbox_core::course::{CourseEntry, CourseOutline, DraftTask, Lesson, LessonDraft, Packed};
use jms_sandbox_core::scenario::file::MAX_ITEMS;
use jms_sandbox_web::player::INTEREST;
use recording::use_recording;

/// The lesson key of the workspace in which a lesson is made.
pub(super) const DRAFT_KEY: &str = "own-draft";

type AfterFinishing = Rc<dyn Fn(&Course, Rc<Packed<Lesson>>)>;

impl Course {
    /// From the scenario that is open.
    pub fn make_lesson(&self) {
        self.edit_draft(LessonDraft::new(unique_id(), self.sandbox().shown().scenario()));
    }

    pub fn edit_draft(&self, draft: LessonDraft) {
        match draft.run_before(0, INTEREST) {
            Err(fault) => self.change(|state| state.failure = Some(format!("That lesson cannot be opened: {fault}."))),
            Ok(run) => {
                TabItem::Draft.set(&draft.id);
                self.change(|state| state.dialog = None);
                let course = self.clone();
                self.sandbox().run_lesson(DRAFT_KEY, run, false, move || {
                    course.change(|state| (state.class.draft, state.starts) = (Some(draft), state.starts + 1));
                });
            }
        }
    }

    /// After a reload. One that had nothing written in it is not on the shelf, and begins again.
    pub fn take_up_draft(&self) {
        if self.state().class.draft.is_none() {
            self.change_shelf(|_| {});
            let (id, shown) = (TabItem::Draft.get(), self.sandbox().shown());
            self.change(|state| {
                let shelved = state.class.shelf.lessons.iter().find(|draft| Some(&draft.id) == id.as_ref()).cloned();
                state.class.draft =
                    Some(shelved.unwrap_or_else(|| LessonDraft::new(id.unwrap_or_else(unique_id), shown.scenario())));
            });
        }
    }

    fn change_draft(&self, change: impl FnOnce(&mut LessonDraft)) {
        let Some(before) = self.state().class.draft.clone() else { return };
        let mut draft = before.clone();
        change(&mut draft);
        if draft != before {
            self.change_shelf(|shelf| shelf.put_lesson(draft.clone()));
            self.change(|state| state.class.draft = Some(draft));
        }
    }

    pub fn finish_draft(&self, draft: LessonDraft) -> Result<Rc<Packed<Lesson>>, String> {
        let lesson = draft.finish()?;
        self.change(|state| {
            state
                .class
                .draft
                .iter_mut()
                .filter(|open| open.id == draft.id)
                .for_each(|open| open.finished_as = Some(lesson.key.clone()))
        });
        self.change_shelf(|shelf| shelf.finish_lesson(draft, &lesson));
        Ok(lesson)
    }
}

#[derive(PartialEq, Properties)]
struct DraftTextProps {
    label: AttrValue,
    value: String,
    #[prop_or_default]
    placeholder: AttrValue,
    #[prop_or(true)]
    multiline: bool,
    onchange: Callback<String>,
}

#[component]
fn DraftText(DraftTextProps { label, value, placeholder, multiline, onchange }: &DraftTextProps) -> Html {
    let (id, onchange) = (use_id(), onchange.clone());
    let oncommit = move |text| {
        onchange.emit(text);
        Ok(())
    };
    html! { <Field id={&id} {label}><TextBox id={&id} value={value.clone()} {placeholder} multiline={*multiline} eager=true {oncommit} /></Field> }
}

/// For the element that takes the focus when a change of `count` has removed the button that had it.
#[hook]
fn use_kept_focus(count: usize) -> NodeRef {
    let (node, last) = (use_node_ref(), use_mut_ref(|| count));
    use_effect_with((count, node.clone()), move |(count, node)| {
        let is_lost = gloo::utils::document().active_element().is_none_or(|focused| focused.tag_name() == "BODY");
        node.cast::<HtmlElement>().filter(|_| last.replace(*count) != *count && is_lost).map(|node| node.focus());
    });
    node
}

fn on_text(course: &Course, set: impl Fn(&mut LessonDraft, String) + 'static) -> Callback<String> {
    let course = course.clone();
    Callback::from(move |text| course.change_draft(|draft| set(draft, text)))
}

fn on_press(course: &Course, change: impl Fn(&mut LessonDraft) + 'static) -> Callback<()> {
    course.on(move |course| course.change_draft(&change))
}

#[component]
pub(super) fn Maker() -> Html {
    let (course, shown, heading) = (use_course(), use_model(), use_node_ref());
    let draft = course.state().class.draft.clone().unwrap_or_default();
    let (recording, shared, refusal) = (use_recording(), use_state(|| None), use_state_eq(|| None::<String>));
    let is_setting_up = use_state_eq(|| draft.tasks.iter().all(|task| task.steps.is_empty()));
    use_effect_with(heading.clone(), |heading| drop(heading.cast::<HtmlElement>().map(|heading| heading.focus())));
    use_effect_with((shown.scenario().clone(), *is_setting_up), {
        let course = course.clone();
        move |(scenario, is_setting_up)| {
            is_setting_up.then(|| course.change_draft(|draft| draft.set_scenario(scenario))).unwrap_or_default()
        }
    });
    use_effect_with((draft.clone(), refusal.setter()), |(_, refusal)| refusal.set(None));
    let body = use_kept_focus(draft.tasks.len());
    let verdicts = use_memo(draft.without_words(), LessonDraft::verdicts);

    let finish = |then: AfterFinishing| {
        let refusal = refusal.setter();
        course.on(move |course| {
            let draft = course.state().class.draft.clone().unwrap_or_default();
            refusal.set(course.finish_draft(draft).map(|lesson| then(course, lesson)).err());
        })
    };
    let (share, unshare) = (shared.setter(), shared.setter());
    let put_in_course = |course: &Course, lesson| {
        let (entry, last) = (
            CourseEntry::OwnLesson(lesson),
            course.state().class.shelf.courses.iter().rfind(|it| it.is_own).map(|it| it.outline.clone()),
        );
        let mut outline = last.as_deref().cloned().unwrap_or_default();
        if !outline.entries.contains(&entry) && outline.entries.len() < MAX_ITEMS {
            outline.entries.push(entry);
        }
        course.show_dialog(Some(CourseDialog::Editor(outline.into(), last)));
    };
    let set_up = {
        let (is_setting_up, recording) = (is_setting_up.setter(), recording.clone());
        Callback::from(move |()| {
            let is_setting_up = is_setting_up.clone();
            recording.rewind(0, move || is_setting_up.set(true));
        })
    };
    let task = |index: usize| {
        let (is_setting_up, starter) = (is_setting_up.setter(), recording.clone());
        let onrecord = move |()| {
            is_setting_up.set(false);
            starter.start(index);
        };
        let can_record = recording.task().is_none() && draft.tasks[..index].iter().all(|task| !task.steps.is_empty());
        html! { <task::TaskForm {index} verdict={verdicts[index].clone()} recording={recording.clone()} {can_record} {onrecord} /> }
    };
    let (sandbox, is_busy) = (course.sandbox().clone(), recording.task().is_some());
    html! {
        <section class="lesson maker" aria-label="Lesson editor">
            <div class="lesson-head">
                <div class="grow"><p class="eyebrow">{"Making a lesson"}</p><h2 ref={heading} tabindex="-1">{draft.name()}</h2></div>
                <IconButton label="Leave the editor" title="Back to your workspace. The lesson is kept under Learn" icon={Glyph::Close} onclick={move |()| sandbox.leave_lesson()} />
            </div>
            <div class="lesson-body" ref={body} tabindex="-1">
                <DraftText label="Title" value={draft.title.clone()} multiline=false onchange={on_text(&course, |draft, text| draft.title = text)} />
                <DraftText label="Explanation" value={draft.explanation.clone()} placeholder="What the learner reads first" onchange={on_text(&course, |draft, text| draft.explanation = text)} />
                if *is_setting_up {
                    <Note tone={Tone::Accent}>{"The lesson begins with the scenario on the stage, at time 0. Set it up as the learner should find it, with the knobs or with Build."}</Note>
                } else {
                    <p><Button label="Change how it begins" icon={Glyph::Reset} disabled={is_busy} onclick={set_up} /></p>
                }
                <prediction::PredictionForm />
                <>{for (0..draft.tasks.len()).map(task)}</>
                <p><Button label="Add a step" icon={Glyph::Plus} disabled={draft.tasks.len() >= MAX_ITEMS} onclick={on_press(&course, |draft| draft.tasks.push(DraftTask::default()))} /></p>
                <DraftText label="Takeaway" value={draft.takeaway.clone()} placeholder="Shown at the end" onchange={on_text(&course, |draft, text| draft.takeaway = text)} />
            </div>
            <div class="maker-trouble" role="alert">
                if let Some(fault) = &*refusal { <Note tone={Tone::Danger}>{fault}</Note> }
                if let Some(trouble) = course.state().class.unshelved { <Note tone={Tone::Warn}>{trouble.to_string()}</Note> }
            </div>
            <div class="lesson-foot">
                <Button label="Try it" icon={Glyph::Play} look={Look::Quiet} disabled={is_busy} onclick={finish(Rc::new(|course, lesson| course.start(lesson.key.clone())))} />
                <Button label="Hand it out…" look={Look::Quiet} disabled={is_busy} onclick={finish(Rc::new(move |_, lesson| share.set(Some(Rc::new(CourseOutline::of_lesson(lesson))))))} />
                <span class="grow" />
                <Button label="Put in a course…" look={Look::Primary} disabled={is_busy} onclick={finish(Rc::new(put_in_course))} />
            </div>
            if let Some(outline) = (*shared).clone() { <CourseShare {outline} onclose={move |()| unshare.set(None)} /> }
        </section>
    }
}
