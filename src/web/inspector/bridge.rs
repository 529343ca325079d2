//! The live view of a messaging bridge.

use std::rc::Rc;

use serde_json::json;
use yew::prelude::*;

use super::monitor::{MonitorPanel, badge, block, fact, figures, listed};
use crate::widgets::{Button, Glyph, Tone};
use jms_sandbox_core::domain::{Bridge, BridgeEnd};
use jms_sandbox_core::engine::AppId;
use jms_sandbox_core::plural::seconds;
use jms_sandbox_core::scenario::{Command, Edit};
use jms_sandbox_core::sim::BridgeState;

impl MonitorPanel<'_> {
    pub(super) fn bridge(&self, app: AppId) -> Html {
        let Some(view) = self.shown.bridge(app) else { return html! {} };
        let counts =
            [("Forwarded", view.counts.forwarded), ("Lost", view.counts.lost), ("Repeated", view.counts.repeated)];
        html! {
            <>
                <div class="totals" role="group" aria-label="Totals">{figures(&counts)}</div>
                if let Some(spec) = self.topology.bridges.get(&self.shown.client_name(app)) {
                    <dl class="facts">
                        {fact("From", self.bridge_end(spec, &spec.source))}
                        {fact("To", self.bridge_end(spec, &spec.target))}
                    </dl>
                    <div class="row wrap">{self.bridge_switch(spec)}</div>
                    {block("Instances", listed(&view.instances, |(name, state)| self.bridge_instance(name, state)))}
                }
            </>
        }
    }

    fn bridge_end(&self, spec: &Bridge, end: &BridgeEnd) -> Html {
        let place = spec.sites.first().map(|site| &self.topology.scopes[self.topology.scope_of_end(end, site)].name);
        let place = place.map(|name| format!(" in {name}")).unwrap_or_default();
        html! { <>{self.resource_link(&end.resource)}{format!(": {}{place}", end.lookup.destination_name)}</> }
    }

    /// BRG-13.
    fn bridge_switch(&self, spec: &Bridge) -> Html {
        let (label, icon) = if spec.is_started { ("Stop", Glyph::Stop) } else { ("Start", Glyph::Play) };
        let onclick = self.run([Command::Edit(Edit::set(&spec.resource, json!({ "started": !spec.is_started })))]);
        html! { <Button {label} {icon} {onclick} /> }
    }

    fn bridge_instance(&self, name: &Rc<str>, state: &BridgeState) -> Html {
        let (words, tone) = match state {
            BridgeState::Forwarding(_) => ("Forwarding", Tone::Ok),
            BridgeState::Reconnecting { .. } => ("Reconnecting", Tone::Warn),
            BridgeState::Failed(_) => ("Failed", Tone::Danger),
            BridgeState::Starting => ("Starting", Tone::Neutral),
            BridgeState::Down => ("Not running", Tone::Danger),
            BridgeState::Stopped => ("Stopped", Tone::Neutral),
        };
        html! {
            <dl class="facts">
                {fact("Name", name.to_string())}
                {fact("State", badge(words, tone))}
                if let BridgeState::Forwarding(it) = state {
                    {fact("Runs on", self.server_link(it.host))}
                    {fact("Takes from", self.member_link(it.source))}
                    {fact("Forwards", format!("{}, {}", it.quality.name(), if it.is_async { "listening" } else { "polling" }))}
                }
                if let BridgeState::Reconnecting { at_ms, .. } = state { {fact("Next attempt", format!("at {}", seconds(*at_ms)))} }
            </dl>
        }
    }
}
