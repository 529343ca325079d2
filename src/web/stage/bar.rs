//! The row under the stage: the legend, and the controls of the view.

use yew::prelude::*;

use super::camera::Camera;
use super::cards::StageAction;
use super::finder::Finder;
use super::gestures::ZOOM_STEP;
use super::token::{LegendEntry, legend_view};
use crate::image::PictureFormat;
use crate::panels::{Panel, Panels};
use crate::widgets::{Glyph, IconButton, Menu, MenuItem};
use jms_sandbox_core::domain::ResourceKey;

#[derive(PartialEq, Properties)]
pub(super) struct BarProps {
    pub act: Callback<StageAction>,
    pub steer: Callback<fn(&mut Camera)>,
    pub legend: Vec<LegendEntry>,
    /// What the picture leaves out.
    pub omissions: Vec<String>,
    pub is_fitted: bool,
    pub as_table: bool,
    pub is_focused: bool,
    /// Some destinations are not drawn, or not in view.
    pub has_finder: bool,
    /// None where nothing can be added.
    pub shows_vacancies: Option<bool>,
    /// The selected one.
    pub destination: Option<ResourceKey>,
    /// Notices, which cover nothing here.
    pub children: Html,
}

#[component]
pub(super) fn Bar(props: &BarProps) -> Html {
    let BarProps { as_table, is_focused, is_fitted, .. } = *props;
    let has_tools = use_context::<Panels>().is_none_or(|panels| panels.is_open(Panel::Tools));
    let act = |action: StageAction| props.act.reform(move |()| action.clone());
    let steer = |change: fn(&mut Camera)| props.steer.reform(move |()| change);
    let focus = props.destination.clone().filter(|_| !is_focused);
    let focus_title = match &focus {
        Some(key) => format!("Focus on {} (F)", key.name),
        None => "Show the whole domain (F)".to_owned(),
    };
    html! {
        <div class="stage-bar">
            <div class="stage-words">
                { props.children.clone() }
                { legend_view(if as_table { &[] } else { &props.legend }) }
                for words in &props.omissions { <span class="badge">{ words }</span> }
            </div>
            <div class="stage-tools">
                if props.has_finder { <Finder onfind={props.act.reform(|key| StageAction::Focus(Some(key)))} /> }
                <IconButton label="Show as tables" icon={Glyph::Table} pressed={as_table} onclick={act(StageAction::ShowTables(!as_table))} />
                if let Some(is_on) = props.shows_vacancies.filter(|_| has_tools) {
                    <IconButton label="Add on the stage" title="Add servers, destinations and clients where they will appear" icon={Glyph::Edit}
                        pressed={is_on} disabled={as_table} onclick={act(StageAction::ShowVacancies(!is_on))} />
                }
                if focus.is_some() || is_focused {
                    <IconButton label="Focus on the destination" title={focus_title} icon={Glyph::Focus} pressed={is_focused} onclick={act(StageAction::Focus(focus.clone()))} />
                }
                if has_tools || !is_fitted {
                    <span class="stage-zoom">
                        <IconButton label="Zoom out" icon={Glyph::Minus} disabled={as_table} onclick={steer(|camera| camera.zoom(1.0 / ZOOM_STEP, None))} />
                        <IconButton label="Zoom in" icon={Glyph::Plus} disabled={as_table} onclick={steer(|camera| camera.zoom(ZOOM_STEP, None))} />
                    </span>
                    <IconButton label="Fit to view" icon={Glyph::Fit} disabled={as_table} pressed={is_fitted} onclick={steer(Camera::fit)} />
                }
                <Menu label="Save or collapse" icon={Glyph::More} icon_only=true>
                    <MenuItem label="Save as SVG" icon={Glyph::Download} disabled={as_table} onclick={act(StageAction::Save(PictureFormat::Svg))} />
                    <MenuItem label="Save as PNG" icon={Glyph::Download} disabled={as_table} onclick={act(StageAction::Save(PictureFormat::Png))} />
                    <hr />
                    <MenuItem label="Collapse all JMS servers" icon={Glyph::ChevronRight} disabled={is_focused} onclick={act(StageAction::Collapse(None, true))} />
                    <MenuItem label="Expand all JMS servers" icon={Glyph::ChevronDown} disabled={is_focused} onclick={act(StageAction::Collapse(None, false))} />
                </Menu>
            </div>
        </div>
    }
}
