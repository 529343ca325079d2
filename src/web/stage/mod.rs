//! The stage: the domain as a picture, with its messages moving through it. `docs/stage.md` says how to read it.
//!
//! A `Picture` is read from the simulation a few times a second and drawn as SVG. The `Layout` is worked out again
//! only when the picture's outline changes. The `Animator` moves the dots and the camera in between.

mod bar;
mod cards;
mod cord;
mod export;
mod finder;
mod gestures;
mod motion;
mod picture;
mod scene;
mod sheet;
mod sketch;
mod text;
mod token;
mod wires;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::{Rc, Weak};

use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlElement, ResizeObserver};
use yew::prelude::*;

use super::builder::Builder;
use super::files;
use super::image::PictureFormat;
use super::sandbox::{Sandbox, Update, use_live, use_sandbox};
use super::selection::{Selection, use_selection};
use super::widgets::{Button, Glyph, Icon, Look, counted};
use bar::Bar;
use camera::Camera;
use cards::{CardSource, StageAction, tables};

use detail::Detail;
use jms_sandbox_core::domain::{Kind, ResourceKey};
use jms_sandbox_core::plural::clock;
use jms_sandbox_web::connection::connection;
use jms_sandbox_web::stage::{camera, comings, detail, layout, lens, survey};
use jms_sandbox_web::workspace::workspace_name;
use layout::{Layout, Rect, point};
use lens::{Lens, selected_destination};
use motion::Animator;
use scene::{Scene, Setting};
pub(crate) use sketch::Thumbnail;
use survey::StageSurvey;
use token::{LegendEntry, MessageToken, legend_of};

/// The size of the smallest face, in the stage's units.
const SMALLEST_TEXT: f64 = 11.0;

#[derive(Default)]
struct Parts {
    frame: NodeRef,
    world: NodeRef,
    canvas: NodeRef,
    animator: Animator,
    scene: RefCell<Scene>,
    survey: RefCell<StageSurvey>,
    lens: RefCell<Lens>,
    /// The looks that messages in piles have had.
    seen: RefCell<BTreeSet<MessageToken>>,
    legend: RefCell<Vec<LegendEntry>>,
    /// All but the run's state that the cards were last drawn for.
    drawn_for: RefCell<(Weak<Layout>, Option<Rect>, Selection)>,
}

#[derive(PartialEq, Properties)]
pub(crate) struct StageProps {
    /// Tells two stages on one page apart.
    #[prop_or(AttrValue::Static("Stage"))]
    pub label: AttrValue,
    /// What a caption speaks of.
    #[prop_or_default]
    pub subject: Option<ResourceKey>,
    /// Stands in the row under the picture.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub(crate) fn Stage(StageProps { label, subject, children }: &StageProps) -> Html {
    let (sandbox, simulation, selection) = (use_sandbox(), use_live(), use_selection());
    let (parts, redraw) = (use_memo((), |()| Parts::default()), use_force_update());
    let (as_table, saving) = (use_state_eq(|| false), use_state_eq(|| None));
    // An embed and the sides of a comparison only run.
    let builder = use_context::<Builder>().filter(|_| !sandbox.is_driven());
    let act = use_callback((), {
        let (parts, sandbox, redraw, builder) = (parts.clone(), sandbox.clone(), redraw.clone(), builder.clone());
        let (select, as_table, saving) = (selection.setter(), as_table.setter(), saving.setter());
        move |action, ()| match action {
            StageAction::Select(selection) => select.set(selection),
            StageAction::Apply(command) => sandbox.apply(command).unwrap_or_else(|refusal| sandbox.notify(refusal)),
            StageAction::ShowTables(shown) => as_table.set(shown),
            StageAction::ShowVacancies(shown) => {
                parts.lens.borrow_mut().shows_vacancies = shown;
                redraw.force_update();
            }
            StageAction::Build(task) => builder.iter().for_each(|builder| builder.start(task.clone())),
            StageAction::Save(format) => saving.set(Some(format)),
            StageAction::Collapse(which, collapsed) => {
                parts.lens.replace_with(|lens| lens.collapsed(which, collapsed));
                redraw.force_update();
            }
            StageAction::OpenStack(app, is_open) => {
                parts.lens.borrow_mut().open_stack(app, is_open);
                redraw.force_update();
            }
            StageAction::Focus(destination) => {
                parts.lens.replace_with(|lens| lens.focused(destination));
                parts.animator.steer(Camera::fit);
                redraw.force_update();
            }
        }
    });
    let steer = use_callback((), {
        let animator = parts.animator.clone();
        move |change: fn(&mut Camera), ()| animator.steer(change)
    });
    use_effect_with((), {
        let (parts, sandbox, pick) = (parts.clone(), sandbox.clone(), act.reform(StageAction::Select));
        let can_build = builder.is_some();
        move |()| mount(&parts, &sandbox, Callback::from(move |()| redraw.force_update()), pick, can_build)
    });
    // Once there is a focus, it follows the tree. So does an overview, which has no box for the destination.
    use_effect_with((*selection).clone(), {
        let (act, parts) = (act.clone(), parts.clone());
        move |selection| match selection {
            Selection::Resource(key)
                if key.kind.is_destination() && (parts.lens.borrow().focus.is_some() || parts.is_summed_up()) =>
            {
                act.emit(StageAction::Focus(Some(key.clone())))
            }
            _ => {}
        }
    });
    use_effect_with(subject.clone(), {
        let (act, parts, sandbox) = (act.clone(), parts.clone(), sandbox.clone());
        move |subject| {
            let focus = subject.clone().filter(|key| key.kind.is_destination() && parts.is_summed_up());
            let place = subject.as_ref().and_then(|key| parts.scene.borrow().place_of(key, sandbox.shown().topology()));
            place.into_iter().for_each(|rect| parts.animator.reveal(rect));
            let focuses = focus.is_some();
            focus.into_iter().for_each(|key| act.emit(StageAction::Focus(Some(key))));
            move || {
                if focuses {
                    act.emit(StageAction::Focus(None));
                }
            }
        }
    });
    // An effect, because the title, the legend and the messages are first drawn among the cards.
    use_effect_with(*saving, {
        let (parts, sandbox, saving) = (parts.clone(), sandbox.clone(), saving.setter());
        move |format| {
            format.iter().for_each(|&format| save(&parts, &sandbox, format));
            saving.set(None);
        }
    });

    let Parts { animator, scene, lens, survey, seen, .. } = &*parts;
    let (scene, lens, framing) = (&mut *scene.borrow_mut(), &mut *lens.borrow_mut(), animator.framing());
    lens.follow(&simulation);
    if !survey.borrow().is_of(&simulation) {
        survey.replace(StageSurvey::of(&simulation));
    }
    let pointed_at = subject.clone().filter(|_| *selection == Selection::None).map(Selection::Resource);
    let tables = {
        let (traffic, survey, seen) = (animator.traffic(), survey.borrow(), &mut *seen.borrow_mut());
        let source = CardSource::new(&simulation, pointed_at.as_ref().unwrap_or(&selection), &traffic, &survey);
        let detail = if *as_table { Some(Detail::Full) } else { framing.closer };
        // Until the frame has been measured, nothing says what fits.
        if *as_table || framing.room.x > 0.0 {
            scene.refresh(
                &source,
                Setting { room: framing.room, detail, lens: lens.clone(), version: simulation.model_version() },
            );
        }
        seen.extend(scene.picture.members.iter().flat_map(|card| card.tokens()).chain(traffic.seen.iter().copied()));
        parts.legend.replace(legend_of(seen));
        as_table.then(|| tables(&source, &scene.picture, &act))
    };
    let is_reshaped = animator.show(&scene.layout, scene.fitted, framing, selection.message());
    let (legend, hidden_clients) = (parts.legend.borrow().clone(), scene.picture.hidden_clients as u64);
    let extras = saving.map(|_| {
        let (title, clock) =
            (workspace_name(&simulation.scenario().name), format!("at {}", clock(simulation.now_ms())));
        export::extras_view(
            &export::Extras { title, clock, legend: &legend, dots: &animator.dots() },
            scene.layout.bounds,
        )
    });
    let near = saving.is_none().then_some(framing.near);
    let before = parts.drawn_for.replace((Rc::downgrade(&scene.layout), near, (*selection).clone()));
    let may_lag = sandbox.is_playing()
        && before.0.as_ptr() == Rc::as_ptr(&scene.layout)
        && (before.1, &before.2) == (near, &*selection);
    let omissions = [
        (hidden_clients > 0).then(|| format!("{} not drawn", counted(hidden_clients, "client"))),
        (framing.sample > 1 && !*as_table).then(|| format!("1 message in {} is drawn", framing.sample)),
        (framing.overflows && framing.is_fitted && !*as_table).then(|| "Drag to see the rest".to_owned()),
    ];
    let has_finder = lens.focus.is_some() || !scene.picture.folds.is_empty();

    let destination = selected_destination(&selection, simulation.topology());
    let destination = destination.filter(|key| simulation.model().get(key).is_some()).cloned();
    let onkeydown = {
        let (act, focus, frame) =
            (act.clone(), destination.clone().filter(|_| lens.focus.is_none()), parts.frame.clone());
        move |event: KeyboardEvent| match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => {}
            "f" | "F" => act.emit(StageAction::Focus(focus.clone())),
            "End" => drop(skip_picture(&frame)),
            _ => {}
        }
    };
    html! {
        <section class={classes!("stage", sandbox.is_in_past().then_some("past"))} aria-label={label}>
            if let Some(key) = &lens.focus {
                <div class="stage-focus">
                    <Icon glyph={Glyph::Focus} />
                    <p class="grow clip" role="status">{ "Only " }<strong>{ &*key.name }</strong>{ " and its clients" }</p>
                    <Button label="Show the whole domain" look={Look::Quiet} onclick={act.reform(|()| StageAction::Focus(None))} />
                </div>
            }
            <div class="stage-frame" ref={&parts.frame} role="group" tabindex="0" hidden={*as_table} {onkeydown}
                aria-label="Picture of the domain. Arrow keys pan, plus and minus zoom, 0 fits it to the view, and End skips to the button that shows it as tables."
                onclick={act.reform(|_| StageAction::Select(Selection::None))}>
                <div class={classes!("structure", is_reshaped.then_some("reshaped"), pointed_at.is_some().then_some("pointing"))} data-detail={scene.layout.detail.name()}>
                    <div class="world" ref={&parts.world}>
                        if !*as_table { { scene.view(near, may_lag, simulation.topology(), &act) } }
                        { extras.unwrap_or_default() }
                    </div>
                </div>
                <canvas ref={&parts.canvas} aria-hidden="true" />
                <svg class="cord" aria-hidden="true"><path /></svg>
            </div>
            // A bare `Option` has no place of its own, so Yew would turn the frame's element into the tables.
            if let Some(tables) = tables { { tables } }
            <Bar {act} {steer} {destination} is_fitted={framing.is_fitted} as_table={*as_table} is_focused={lens.focus.is_some()}
                {legend} {has_finder} omissions={Vec::from_iter(omissions.into_iter().flatten())} shows_vacancies={builder.map(|_| lens.shows_vacancies)}>
                { children.clone() }
            </Bar>
        </section>
    }
}

impl Parts {
    fn is_summed_up(&self) -> bool {
        let scene = self.scene.borrow();
        scene.layout.detail == Detail::Overview && !scene.picture.folds.is_empty()
    }
}

/// A large picture has hundreds of tab stops.
fn skip_picture(frame: &NodeRef) -> Option<()> {
    let button = frame.cast::<Element>()?.next_element_sibling()?.query_selector(".stage-tools > button").ok()??;
    button.unchecked_into::<HtmlElement>().focus().ok()
}

fn save(parts: &Parts, sandbox: &Sandbox, format: PictureFormat) {
    let (sandbox, scenario) = (sandbox.clone(), sandbox.shown().scenario().clone());
    let world = parts.world.cast().expect("it is rendered");
    let drawing = export::image_of(&world, parts.scene.borrow().layout.bounds, &scenario.name, &parts.legend.borrow());
    spawn_local(async move {
        if async { drawing?.save(format, &files::stem(&scenario)).await }.await.is_err() {
            sandbox.notify("The browser could not make a picture of the stage.");
        }
    });
}

/// Says how it went.
fn connect(sandbox: &Sandbox, client: &ResourceKey, member: &str) -> Result<String, String> {
    let shown = sandbox.shown();
    let found =
        shown.topology().members.iter().find(|(_, it)| *it.name == *member).map(|(id, _)| Selection::Member(id));
    let destination = found.as_ref().and_then(|member| selected_destination(member, shown.topology()));
    let destination = destination.ok_or("A temporary destination has no name that a client could look up.")?;
    sandbox.edit(&[connection(&shown, client, destination)?]).map_err(|refusal| refusal.to_string())?;
    let way = if client.kind == Kind::Producer { "sends to" } else { "reads from" };
    Ok(if sandbox.is_asking() {
        "Nothing changes until you confirm it.".into()
    } else {
        format!("{} now {way} {}.", client.name, destination.name)
    })
}

/// Connects the player to the page and the run. Returns what undoes that.
fn mount(
    parts: &Rc<Parts>,
    sandbox: &Sandbox,
    redraw: Callback<()>,
    pick: Callback<Selection>,
    can_build: bool,
) -> impl FnOnce() + use<> {
    let animator = parts.animator.clone();
    let frame: Element = parts.frame.cast().expect("the frame is rendered");
    animator.attach(
        parts.world.cast().expect("it is rendered"),
        parts.canvas.cast().expect("it is rendered"),
        redraw.clone(),
    );
    let gestures = gestures::listen(
        &frame,
        &animator,
        pick,
        can_build.then(|| {
            let sandbox = sandbox.clone();
            Callback::from(move |(client, member): cord::Connection| {
                sandbox.notify(connect(&sandbox, &client, &member).unwrap_or_else(|refusal| refusal))
            })
        }),
    );
    let resize = {
        let (animator, frame) = (animator.clone(), frame.clone());
        move || {
            let least_text = text::computed_style(&frame, "--least-text").trim().parse().unwrap_or(SMALLEST_TEXT);
            animator
                .resize(point(frame.client_width().into(), frame.client_height().into()), least_text / SMALLEST_TEXT);
        }
    };
    let on_resize = Closure::<dyn Fn()>::new(resize);
    let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).expect("the callback is a function");
    observer.observe(&frame);
    let subscription = sandbox.subscribe({
        let (parts, sandbox) = (parts.clone(), sandbox.clone());
        move |update| match update {
            Update::Frame(events) => parts.animator.hear(&events, &sandbox.shown()),
            Update::Fork(_) => {}
            Update::Jump => {
                parts.scene.take();
                parts.animator.jump(&sandbox.shown());
                redraw.emit(());
            }
            Update::NewHistory => {
                parts.scene.take();
                parts.seen.take();
                parts.animator.begin_anew(&sandbox.shown());
                redraw.emit(());
            }
        }
    });
    move || {
        observer.disconnect();
        drop((on_resize, gestures, subscription));
        animator.detach();
    }
}
