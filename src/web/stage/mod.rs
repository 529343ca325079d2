//! The stage: the domain as a picture, with its messages moving through it. `docs/stage.md` says how to read it.
//!
//! A `Picture` is read from the simulation a few times a second and drawn as SVG. The `Layout` is worked out again
//! only when the picture's outline changes. The `Animator` moves the dots and the camera in between.

mod bar;
mod cards;
mod export;
mod gestures;
mod motion;
mod picture;
mod presenter;
mod scene;
mod text;
mod token;
mod wires;

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlElement, ResizeObserver};
use yew::prelude::*;

use super::files;
use super::image::PictureFormat;
use super::sandbox::{Sandbox, Update, use_sandbox, use_staged};
use super::selection::{Selection, use_selection};
use super::widgets::{Button, Glyph, Icon, Look};
use bar::Bar;
use camera::Camera;
use cards::{CardSource, StageAction, tables};

use jms_sandbox_web::stage::{camera, layout, lens, survey};
use layout::point;
use lens::{Lens, selected_destination};
use motion::Animator;
pub(crate) use presenter::PresenterSwitch;
use scene::Scene;

#[derive(Default)]
struct Parts {
    frame: NodeRef,
    world: NodeRef,
    canvas: NodeRef,
    animator: Animator,
    scene: RefCell<Scene>,
    lens: RefCell<Lens>,
}

#[derive(PartialEq, Properties)]
pub(crate) struct StageProps {
    /// Tells two stages on one page apart.
    #[prop_or(AttrValue::Static("Stage"))]
    pub label: AttrValue,
}

#[component]
pub(crate) fn Stage(StageProps { label }: &StageProps) -> Html {
    let (sandbox, simulation, selection) = (use_sandbox(), use_staged(), use_selection());
    let (parts, redraw) = (use_memo((), |()| Parts::default()), use_force_update());
    let (as_table, saving) = (use_state_eq(|| false), use_state_eq(|| None));
    let act = use_callback((), {
        let (parts, sandbox, redraw) = (parts.clone(), sandbox.clone(), redraw.clone());
        let (select, as_table, saving) = (selection.setter(), as_table.setter(), saving.setter());
        move |action, ()| match action {
            StageAction::Select(selection) => select.set(selection),
            StageAction::Apply(command) => sandbox.apply(command).unwrap_or_else(|refusal| sandbox.notify(refusal)),
            StageAction::ShowTables(shown) => as_table.set(shown),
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
        move |()| mount(&parts, &sandbox, Callback::from(move |()| redraw.force_update()), pick)
    });
    // Once there is a focus, it follows the tree.
    use_effect_with((*selection).clone(), {
        let (act, is_focused) = (act.clone(), parts.lens.borrow().focus.is_some());
        move |selection| match selection {
            Selection::Resource(key) if is_focused && key.kind.is_destination() => {
                act.emit(StageAction::Focus(Some(key.clone())))
            }
            _ => {}
        }
    });
    // An effect, because the cards are first drawn in full detail, whatever the zoom.
    use_effect_with(*saving, {
        let (parts, sandbox, saving) = (parts.clone(), sandbox.clone(), saving.setter());
        move |format| {
            format.iter().for_each(|&format| save(&parts, &sandbox, format));
            saving.set(None);
        }
    });

    let Parts { animator, scene, lens, .. } = &*parts;
    let (scene, lens, framing) = (&mut *scene.borrow_mut(), &mut *lens.borrow_mut(), animator.framing());
    lens.follow(&simulation);
    let detailed = (framing.detailed && !*as_table) || saving.is_some();
    let near = saving.is_none().then_some(framing.near);
    let (wants_more, tables) = {
        let traffic = animator.traffic();
        let source = CardSource::new(&simulation, &selection, &traffic);
        let wants_more = scene.refresh(&source, lens, (detailed, near), sandbox.is_playing());
        (wants_more, as_table.then(|| tables(&source, &scene.picture, &act)))
    };
    let selected = selection.message();
    animator.show(&scene.layout, framing, selected, wants_more);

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
                <div class={classes!("structure", (!detailed).then_some("distant"))}>
                    <div class="world" ref={&parts.world}>if !*as_table { { scene.view(&act) } }</div>
                </div>
                <canvas ref={&parts.canvas} aria-hidden="true" />
            </div>
            // A bare `Option` has no place of its own, so Yew would turn the frame's element into the tables.
            if let Some(tables) = tables { { tables } }
            <Bar {act} {steer} {destination} is_fitted={framing.is_fitted} as_table={*as_table} is_focused={lens.focus.is_some()}
                hidden_clients={scene.picture.hidden_clients} />
        </section>
    }
}

/// A large picture has hundreds of tab stops.
fn skip_picture(frame: &NodeRef) -> Option<()> {
    let button = frame.cast::<Element>()?.next_element_sibling()?.query_selector("button").ok()??;
    button.unchecked_into::<HtmlElement>().focus().ok()
}

fn save(parts: &Parts, sandbox: &Sandbox, format: PictureFormat) {
    let (sandbox, scenario) = (sandbox.clone(), sandbox.shown().scenario().clone());
    let world = parts.world.cast().expect("it is rendered");
    let drawing = export::image_of(&world, parts.scene.borrow().layout.bounds, &scenario.name);
    spawn_local(async move {
        if async { drawing?.save(format, &files::stem(&scenario)).await }.await.is_err() {
            sandbox.notify("The browser could not make a picture of the stage.");
        }
    });
}

/// Connects the player to the page and the run. Returns what undoes that.
fn mount(
    parts: &Rc<Parts>,
    sandbox: &Sandbox,
    redraw: Callback<()>,
    pick: Callback<Selection>,
) -> impl FnOnce() + use<> {
    let animator = parts.animator.clone();
    let frame: Element = parts.frame.cast().expect("the frame is rendered");
    animator.attach(
        parts.world.cast().expect("it is rendered"),
        parts.canvas.cast().expect("it is rendered"),
        Callback::from({
            let sandbox = sandbox.clone();
            move |()| sandbox.render_stage()
        }),
    );
    let gestures = gestures::listen(&frame, &animator, pick);
    let resize = {
        let (animator, frame) = (animator.clone(), frame.clone());
        move || animator.resize(point(frame.client_width().into(), frame.client_height().into()))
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
