//! The row under the stage: the legend, and the controls of the view.

use yew::prelude::*;

use super::camera::Camera;
use super::cards::StageAction;
use super::gestures::ZOOM_STEP;
use super::token::Legend;
use crate::image::PictureFormat;
use crate::widgets::{Glyph, IconButton, Menu, MenuItem, counted};
use jms_sandbox_core::domain::ResourceKey;

#[derive(PartialEq, Properties)]
pub(super) struct BarProps {
    pub act: Callback<StageAction>,
    pub steer: Callback<fn(&mut Camera)>,
    pub is_fitted: bool,
    pub as_table: bool,
    pub is_focused: bool,
    /// The selected one.
    pub destination: Option<ResourceKey>,
    pub hidden_clients: usize,
}

#[component]
pub(super) fn Bar(props: &BarProps) -> Html {
    let BarProps { as_table, is_focused, hidden_clients, .. } = *props;
    let act = |action: StageAction| props.act.reform(move |()| action.clone());
    let steer = |change: fn(&mut Camera)| props.steer.reform(move |()| change);
    let focus = props.destination.clone().filter(|_| !is_focused);
    let focus_title = match &focus {
        Some(key) => format!("Focus on {} (F)", key.name),
        None if is_focused => "Show the whole domain (F)".to_owned(),
        None => "Select a destination to focus on it".to_owned(),
    };
    html! {
        <div class="stage-bar">
            if as_table { <span class="grow" /> } else { <Legend /> }
            if hidden_clients > 0 { <span class="badge warn">{ counted(hidden_clients as u64, "client") }{ " not drawn" }</span> }
            <IconButton label="Show as tables" icon={Glyph::Table} pressed={as_table} onclick={act(StageAction::ShowTables(!as_table))} />
            <IconButton label="Focus on the destination" title={focus_title} icon={Glyph::Focus} pressed={is_focused}
                disabled={focus.is_none() && !is_focused} onclick={act(StageAction::Focus(focus.clone()))} />
            <IconButton label="Zoom out" icon={Glyph::Minus} disabled={as_table} onclick={steer(|camera| camera.zoom(1.0 / ZOOM_STEP, None))} />
            <IconButton label="Zoom in" icon={Glyph::Plus} disabled={as_table} onclick={steer(|camera| camera.zoom(ZOOM_STEP, None))} />
            <IconButton label="Fit to view" icon={Glyph::Fit} disabled={as_table} pressed={props.is_fitted} onclick={steer(Camera::fit)} />
            <Menu label="Save or collapse" icon={Glyph::More} icon_only=true>
                <MenuItem label="Save as SVG" icon={Glyph::Download} disabled={as_table} onclick={act(StageAction::Save(PictureFormat::Svg))} />
                <MenuItem label="Save as PNG" icon={Glyph::Download} disabled={as_table} onclick={act(StageAction::Save(PictureFormat::Png))} />
                <hr />
                <MenuItem label="Collapse all JMS servers" icon={Glyph::ChevronRight} disabled={is_focused} onclick={act(StageAction::Collapse(None, true))} />
                <MenuItem label="Expand all JMS servers" icon={Glyph::ChevronDown} disabled={is_focused} onclick={act(StageAction::Collapse(None, false))} />
            </Menu>
        </div>
    }
}
