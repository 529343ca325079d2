//! The stage: the domain as a picture, with its messages moving through it. `docs/stage.md` says how to read it.
//!
//! A `Picture` is read from the simulation a few times a second and drawn as SVG. The `Layout` is worked out again
//! only when the picture's outline changes. The `Player` moves the dots and the camera in between.

mod camera;
mod cards;
mod gestures;
mod layout;
mod motion;
mod picture;
mod text;
mod token;
mod wires;

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

use super::sandbox::{Sandbox, Update, use_live, use_sandbox};
use super::selection::{Selection, use_selection};
use super::widgets::{Glyph, IconButton};
use camera::Camera;
use cards::{Action, Client, Cluster, Link, Member, Server, Service, Source, Stray, px};
use gestures::ZOOM_STEP;
use layout::{Layout, point};
use motion::Player;
use picture::Picture;
use token::Legend;
use wires::{Wires, Wiring};

use crate::domain::Id;

/// What was last drawn.
#[derive(Default)]
struct Scene {
    picture: Picture,
    layout: Rc<Layout>,
}

#[derive(Default)]
struct Parts {
    frame: NodeRef,
    world: NodeRef,
    canvas: NodeRef,
    player: Player,
    scene: RefCell<Scene>,
}

#[component]
pub(crate) fn Stage() -> Html {
    let (sandbox, simulation, selection) = (use_sandbox(), use_live(), use_selection());
    let parts = use_memo((), |()| Parts::default());
    let redraw = use_force_update();
    use_effect_with((), {
        let (parts, sandbox) = (parts.clone(), sandbox.clone());
        move |()| mount(&parts, &sandbox, Callback::from(move |()| redraw.force_update()))
    });
    let act = use_callback(selection.setter(), move |action, select| match action {
        Action::Select(selection) => select.set(selection),
        Action::Apply(command) => sandbox.apply(command).unwrap_or_else(|refusal| sandbox.notify(refusal)),
    });

    let Parts { player, scene, .. } = &*parts;
    let (scene, framing) = (&mut *scene.borrow_mut(), player.framing());
    let wiring = {
        let traffic = player.traffic();
        let source = Source::new(&simulation, &selection, &traffic);
        let picture = Picture::read(&source, &scene.picture, framing.detailed);
        if picture.outline != scene.picture.outline {
            scene.layout = Rc::new(Layout::of(&picture.outline));
        }
        scene.picture = picture;
        Rc::new(Wiring::read(&source, &scene.picture))
    };
    let selected = if let Selection::Message(message, _) = &*selection { Some(message.id) } else { None };
    player.show(&scene.layout, framing, selected);

    let steer = |change: fn(&mut Camera)| {
        let player = player.clone();
        Callback::from(move |()| player.steer(change))
    };
    let hidden = scene.picture.hidden_clients;
    html! {
        <section class="stage" aria-label="Stage">
            <div class="stage-frame" ref={&parts.frame} role="group" tabindex="0"
                aria-label="Picture of the domain. Arrow keys pan, plus and minus zoom, and 0 fits it to the view."
                onclick={act.reform(|_| Action::Select(Selection::None))}>
                <svg class={(!framing.detailed).then_some("distant")}><g ref={&parts.world}>{ cards(scene, wiring, framing.detailed, &act) }</g></svg>
                <canvas ref={&parts.canvas} aria-hidden="true" />
            </div>
            <div class="stage-bar">
                <Legend />
                if hidden > 0 { <span class="badge warn">{ format!("{hidden} clients not drawn") }</span> }
                <IconButton label="Zoom out" icon={Glyph::Minus} onclick={steer(|camera| camera.zoom(1.0 / ZOOM_STEP, None))} />
                <IconButton label="Zoom in" icon={Glyph::Plus} onclick={steer(|camera| camera.zoom(ZOOM_STEP, None))} />
                <IconButton label="Fit to view" icon={Glyph::Fit} pressed={framing.is_fitted} onclick={steer(Camera::fit)} />
            </div>
        </section>
    }
}

/// In layers rather than nested, so that a card keeps its element when it moves to another host.
fn cards(Scene { picture, layout }: &Scene, wiring: Rc<Wiring>, detailed: bool, act: &Callback<Action>) -> Html {
    macro_rules! layer {
        ($component:ident, $cards:ident, |$card:ident| $key:expr, $rect:expr) => {
            html! {
                <g>
                    for $card in &picture.$cards {
                        <$component key={$key} card={$card.clone()} rect={$rect} {detailed} {act} />
                    }
                </g>
            }
        };
    }
    html! {
        <>
            { layer!(Cluster, clusters, |card| card.id.index(), layout.clusters[&card.id]) }
            { layer!(Server, servers, |card| card.id.index(), layout.servers[&card.id].rect) }
            { layer!(Service, services, |card| card.id.index(), layout.services[&card.id]) }
            <Wires {wiring} layout={layout.clone()} />
            { layer!(Member, members, |card| card.id.index(), layout.members[&card.id].rect) }
            { layer!(Link, links, |card| card.id.index(), layout.links[&card.id]) }
            { layer!(Client, clients, |card| format!("{} {}", card.key.app.0, card.key.kind.key()), layout.clients[&card.key].rect) }
            if let Some(first) = layout.strays.first() {
                <text class="face-strong soft" x={px(first.x)} y={px(first.y - 9.0)}>{ "Not deployed" }</text>
            }
            for (card, rect) in picture.strays.iter().zip(&layout.strays) {
                <Stray card={card.clone()} rect={*rect} {detailed} {act} />
            }
        </>
    }
}

/// Connects the player to the page and the run. Returns what undoes that.
fn mount(parts: &Rc<Parts>, sandbox: &Sandbox, redraw: Callback<()>) -> impl FnOnce() + use<> {
    let player = parts.player.clone();
    let frame: Element = parts.frame.cast().expect("the frame is rendered");
    player.attach(
        parts.world.cast().expect("it is rendered"),
        parts.canvas.cast().expect("it is rendered"),
        redraw.clone(),
    );
    let gestures = gestures::listen(&frame, &player);
    let resize = {
        let (player, frame) = (player.clone(), frame.clone());
        move || player.resize(point(frame.client_width().into(), frame.client_height().into()))
    };
    let on_resize = Closure::<dyn Fn()>::new(resize);
    let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).expect("the callback is a function");
    observer.observe(&frame);
    let subscription = sandbox.subscribe({
        let (parts, sandbox) = (parts.clone(), sandbox.clone());
        move |update| match update {
            Update::Frame(events) => parts.player.hear(&events, &sandbox.shown()),
            Update::NewHistory => {
                parts.scene.take();
                parts.player.begin_anew(&sandbox.shown());
                redraw.emit(());
            }
        }
    });
    move || {
        observer.disconnect();
        drop((on_resize, gestures, subscription));
        player.detach();
    }
}
