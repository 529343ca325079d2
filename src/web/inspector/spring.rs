//! What the inspector adds for a Spring client: what it has opened, its latest JMS calls, and its code.

use yew::prelude::*;

use super::monitor::{MonitorPanel, block, fact};
use crate::widgets::grouped;
use jms_sandbox_core::domain::Attributes;
use jms_sandbox_core::sim::{ClientView, JmsCall, spring_code};

const SHOWN_CALLS: usize = 16;

impl MonitorPanel<'_> {
    pub(super) fn spring(&self, client: &ClientView) -> Html {
        let Some(view) = self.shown.spring_client(client.app) else { return html! {} };
        let (calls, lost) = (self.shown.spring_calls(client.app), self.shown.mishaps(client.app).dropped);
        let call = |call: &JmsCall| html! { <li class={classes!((*call == JmsCall::Work).then_some("work"))}>{call.to_string()}</li> };
        let resource = self.shown.client_key(client.app).and_then(|key| self.shown.model().get(&key));
        html! {
            <>
                {block("Spring", html! {
                    <dl class="facts">
                        {fact("Connections opened", grouped(view.counts.connections))}
                        {fact("Sessions opened", grouped(view.counts.sessions))}
                        if view.threads > 0 { {fact("Threads", grouped(view.threads))} }
                        if view.counts.empty_polls > 0 { {fact("Empty polls", grouped(view.counts.empty_polls))} }
                        if lost > 0 { {fact("Acknowledged, then lost", grouped(lost))} }
                    </dl>
                })}
                if let Some(code) = resource.and_then(|resource| code_view(&resource.attributes)) { {block("Its code", code)} }
                if !calls.is_empty() {
                    {block("Latest JMS calls", html! { <ol class="jms-calls">{for calls[calls.len().saturating_sub(SHOWN_CALLS)..].iter().map(call)}</ol> })}
                }
            </>
        }
    }
}

/// None for a client that does not use Spring.
pub(super) fn code_view(values: &Attributes) -> Option<Html> {
    let code = spring_code(values)?;
    Some(html! { <pre class="spring-code" tabindex="0" role="region" aria-label="Spring code">{code}</pre> })
}
