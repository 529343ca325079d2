//! Which parts of the page are open beside the stage. What a person opens or closes is remembered.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yew::html::ChildrenProps;
use yew::prelude::*;

use crate::sandbox::use_model;
use crate::selection::use_selection;
use crate::storage::local_storage;
use jms_sandbox_web::subject::InspectorSubject;

const KEY: &str = "jms-sandbox.panels";
const FORMAT: u64 = 1;
/// Below this width a side panel leaves little of the stage (see `shell.css`), so both start closed.
const NARROW_PX: i32 = 900;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Panel {
    Tree,
    Inspector,
    /// The timeline and the buttons that a first visit does without.
    Tools,
}

/// A stored format.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Chosen {
    format: u64,
    tree: bool,
    inspector: bool,
    tools: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct PanelState {
    chosen: Chosen,
    /// The tree and the inspector, while something else needs their room.
    put_away: [bool; 2],
    /// The inspector is open for what is selected, and closes with that.
    is_inspecting: bool,
    has_lent_tools: bool,
    is_presenting: bool,
}

impl Reducible for PanelState {
    type Action = Box<dyn FnOnce(&mut Self)>;

    fn reduce(mut self: Rc<Self>, change: Self::Action) -> Rc<Self> {
        change(Rc::make_mut(&mut self));
        self
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Panels(UseReducerHandle<PanelState>);

impl Panels {
    pub fn is_open(&self, panel: Panel) -> bool {
        let PanelState { chosen, put_away, is_inspecting, has_lent_tools, is_presenting } = *self.0;
        match panel {
            Panel::Tree => chosen.tree && !put_away[0] && !is_presenting,
            Panel::Inspector => is_inspecting || (chosen.inspector && !put_away[1] && !is_presenting),
            Panel::Tools => (chosen.tools || has_lent_tools) && !is_presenting,
        }
    }

    pub fn is_presenting(&self) -> bool {
        self.0.is_presenting
    }

    fn change(&self, change: impl FnOnce(&mut PanelState) + 'static) {
        self.0.dispatch(Box::new(change));
    }

    /// Whoever opens a side panel is past the first visit, and gets the tools too.
    pub fn choose(&self, panel: Panel, is_open: bool) {
        self.change(move |state| {
            state.chosen.tools |= is_open;
            match panel {
                Panel::Tree => (state.chosen.tree, state.put_away[0]) = (is_open, false),
                Panel::Inspector => {
                    (state.chosen.inspector, state.put_away[1], state.is_inspecting) = (is_open, false, false)
                }
                Panel::Tools => state.chosen.tools = is_open,
            }
            if is_open && is_narrow() && panel != Panel::Tools {
                state.put_away[usize::from(panel == Panel::Tree)] = true;
            }
        });
    }

    pub fn toggle(&self, panel: Panel) -> Callback<()> {
        let panels = self.clone();
        Callback::from(move |()| panels.choose(panel, !panels.is_open(panel)))
    }

    pub fn present(&self, is_on: bool) {
        self.change(move |state| (state.is_presenting, state.is_inspecting) = (is_on, false));
    }

    /// A lesson speaks of the tools, and needs the room of each panel for which the window is less wide than this.
    pub fn make_room(&self, least_widths_px: Option<[i32; 2]>) {
        let width = gloo::utils::document_element().client_width();
        let put_away = least_widths_px.map_or([is_narrow(); 2], |widths| widths.map(|least| width < least));
        self.change(move |state| (state.put_away, state.has_lent_tools) = (put_away, least_widths_px.is_some()));
    }
}

pub(crate) fn is_narrow() -> bool {
    gloo::utils::document_element().client_width() <= NARROW_PX
}

#[hook]
pub(crate) fn use_panels() -> Panels {
    use_context().expect("a PanelsProvider is above every panel")
}

#[component]
pub(crate) fn PanelsProvider(props: &ChildrenProps) -> Html {
    let remembered = use_memo((), |()| {
        let stored =
            local_storage().and_then(|storage| serde_json::from_str::<Chosen>(&storage.get_item(KEY).ok()??).ok());
        stored.filter(|chosen| chosen.format == FORMAT).unwrap_or(Chosen { format: FORMAT, ..Chosen::default() })
    });
    let panels = Panels(use_reducer_eq(|| PanelState {
        chosen: *remembered,
        put_away: [is_narrow(); 2],
        ..PanelState::default()
    }));
    let stored = use_mut_ref(|| *remembered);
    use_effect_with(panels.0.chosen, move |chosen| {
        if stored.replace(*chosen) != *chosen {
            local_storage().zip(serde_json::to_string(chosen).ok()).map(|(storage, text)| storage.set_item(KEY, &text));
        }
    });
    // What was selected may have gone, as with another workspace.
    let (selection, shown) = (use_selection(), use_model());
    let is_selected = selection.message().is_some() || InspectorSubject::of(&selection, &shown).is_some();
    use_effect_with(((*selection).clone(), is_selected), {
        let panels = panels.clone();
        move |&(_, is_selected)| {
            panels.change(move |state| {
                state.is_inspecting = is_selected;
                state.put_away[0] |= is_selected && is_narrow();
            });
        }
    });
    html! { <ContextProvider<Panels> context={panels}>{props.children.clone()}</ContextProvider<Panels>> }
}
