//! A link to a far end is cut and mended, with the forwards and the connections that go over it (SAF-1, FGN-5, BRG-1).

use crate::domain::{Kind, LinkId};
use crate::engine::Engine;
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

impl Engine {
    /// A foreign server forwards nothing, so its link has no forward to wait for.
    pub fn cut_link(&mut self, link: LinkId, mid_next_forward: bool) {
        if mid_next_forward && self.env.topology.links[link].resource.kind != Kind::ForeignServer {
            self.network.fail_in_next_forward(link);
        } else {
            self.set_link(link, false);
        }
    }

    /// Agents, bridges and clients notice at their next retry.
    pub fn mend_link(&mut self, link: LinkId) {
        self.set_link(link, true);
    }

    /// A bridge is in the middle of a forward. Fails if the link was waiting for that.
    pub fn cross_link(&mut self, link: LinkId) -> JmsResult<()> {
        if !self.network.fails_in_next_forward(link) {
            return Ok(());
        }
        self.set_link(link, false);
        Err(self.link_error(link, Exception::Jms))
    }

    pub(super) fn set_link(&mut self, link: LinkId, up: bool) {
        if !self.network.set_link(&mut self.env, link, up) {
            return;
        }
        self.interrupt_forwards(link);
        if !up && self.env.topology.links[link].resource.kind.reaches_out() {
            self.end_connections_over(link, &self.link_error(link, Exception::Jms));
            // Beans follow only what moves.
            self.place_services();
        }
    }

    pub(super) fn end_connections_over(&mut self, link: LinkId, error: &JmsError) {
        for id in self.sessions.connection_ids() {
            if self.sessions[id].link() == Some(link) {
                self.sessions.report_loss(id, error);
                self.end_connection(id, false, error);
            }
        }
    }

    pub(in crate::engine) fn link_error(&self, link: LinkId, exception: Exception) -> JmsError {
        let key = &self.env.topology.links[link].resource;
        let rule = if key.kind == Kind::ForeignServer { Rule::FGN_1 } else { Rule::BRG_1 };
        exception.because(rule, format!("The link of {key} is cut."))
    }
}
