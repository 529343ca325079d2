//! The live view of an application: what belongs to it, and undeploying and deploying it.

use std::rc::Rc;

use yew::prelude::*;

use super::monitor::{MonitorPanel, badge, block, fact, listed};
use crate::widgets::{Glyph, Note, Tone, rule_tag};
use jms_sandbox_core::domain::catalog::application::DEPLOYED;
use jms_sandbox_core::domain::{Kind, ResourceKey, Topology};
use jms_sandbox_core::rule::Rule;
use jms_sandbox_core::scenario::{Command, Edit};

impl MonitorPanel<'_> {
    pub(super) fn application(&self, name: &Rc<str>) -> Html {
        let (model, application) = (self.shown.model(), name.clone());
        let is_deployed =
            model.get(&ResourceKey::new(Kind::Application, name)).is_some_and(|it| it.attributes.flag(&DEPLOYED));
        let (state, action) = if is_deployed {
            (
                badge("Deployed", Tone::Ok),
                self.action("Undeploy", Glyph::Stop, Command::Edit(Edit::Undeploy { application })),
            )
        } else {
            (
                badge("Undeployed", Tone::Warn),
                self.action("Deploy", Glyph::Play, Command::Edit(Edit::Deploy { application })),
            )
        };
        let parts: Vec<_> = model.parts_of(name).map(|part| &part.key).collect();
        let line =
            |key: &&ResourceKey| html! { <dl class="facts">{fact(key.kind.label(), self.resource_link(key))}</dl> };
        html! {
            <>
                <dl class="facts">{fact("State", state)}</dl>
                <div class="row wrap">{action}</div>
                if parts.is_empty() {
                    <p class="muted small">{"Nothing belongs to it yet. Name it under Application in a module or a client."}</p>
                } else {
                    {block("Modules and clients", listed(&parts, line))}
                }
            </>
        }
    }
}

/// For the form of a resource in an application module.
pub(super) fn ownership_note(topology: &Topology, key: &ResourceKey) -> Html {
    let is_in_descriptor = key.kind.in_module() && key.kind != Kind::Subdeployment;
    html! {
        if let Some(application) = topology.applications.owner(key).filter(|_| is_in_descriptor) {
            <Note tone={Tone::Accent}>
                {format!("It belongs to application {application}. In WebLogic it cannot be edited once deployed: a change needs a deployment plan or new files.")}
                {rule_tag(Rule::APP_5)}
            </Note>
        }
    }
}
