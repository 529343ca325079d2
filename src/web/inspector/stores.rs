//! The live view of a store: how full it is, and the faults that it can have.

use yew::prelude::*;

use super::monitor::{MonitorPanel, badge, block, fact, listed, meter};
use crate::widgets::{Glyph, Tone};
use jms_sandbox_core::domain::StoreId;
use jms_sandbox_core::engine::StoreState;
use jms_sandbox_core::scenario::Command;
use jms_sandbox_web::numbers::bytes;

impl MonitorPanel<'_> {
    /// The instances of one store.
    pub(super) fn stores(&self, ids: &[StoreId]) -> Html {
        let services: Vec<_> = ids.iter().flat_map(|&id| &self.topology.stores[id].jms_servers).copied().collect();
        let instance = |&id: &StoreId| html! { <div class="stack tight"><strong>{&*self.topology.stores[id].name}</strong>{self.store(id)}</div> };
        html! {
            <>
                if let &[id] = ids { {self.store(id)} } else { {block("Instances", listed(ids, instance))} }
                {block("JMS servers", listed(&services, |&id| self.jms_server_row(id)))}
            </>
        }
    }

    pub(super) fn store(&self, id: StoreId) -> Html {
        let (view, store) = (self.engine.store_view(id), || self.topology.store_name(id).clone());
        let state = match view.state {
            StoreState::Open => badge("Open", Tone::Ok),
            StoreState::Closed => badge("Closed", Tone::Neutral),
            StoreState::Reconnecting { .. } => badge("Reconnecting", Tone::Warn),
            StoreState::Restarting { .. } => badge("Waiting to restart", Tone::Danger),
            StoreState::Failing | StoreState::Failed => badge("Failed", Tone::Danger),
        };
        let used = match view.limit_bytes {
            Some(limit) => {
                html! { <>{meter(view.used_bytes.max(u64::from(view.is_filled)), limit)}{format!("{} of {}", bytes(view.used_bytes), bytes(limit))}</> }
            }
            None => bytes(view.used_bytes).into(),
        };
        html! {
            <>
                <dl class="facts">{fact("Store is", state)}{fact("It holds", used)}</dl>
                <div class="row wrap">
                    if view.needs_mending() {
                        {self.action("Mend the store", Glyph::Reconnect, Command::MendStore { store: store() })}
                    } else {
                        {self.action("Fail the store", Glyph::Bolt, Command::FailStore { store: store() })}
                        {self.action("Fill its disk", Glyph::Gauge, Command::FillStore { store: store() })}
                    }
                </div>
            </>
        }
    }
}
