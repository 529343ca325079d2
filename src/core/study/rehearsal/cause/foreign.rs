//! The harms that come from bridges and foreign servers.

use super::{Finding, Inquiry};
use crate::domain::catalog::{destination, foreign};
use crate::domain::{Bridge, MemberId};
use crate::engine::AppId;
use crate::rule::Rule;
use crate::sim::BridgeState;
use crate::study::rehearsal::Harm;

impl<'a> Inquiry<'a> {
    fn bridges_from(&self, member: MemberId) -> Vec<&'a Bridge> {
        let topology = self.topology;
        let reads = |bridge: &&Bridge| {
            topology.address_of_end(bridge, &bridge.source).is_some_and(|it| topology.members_of(it).contains(&member))
        };
        topology.bridges.values().map(|bridge| &**bridge).filter(reads).collect()
    }

    pub(super) fn in_bridge(&mut self, harm: Harm, app: AppId) -> Finding {
        let name = self.run.simulation.client_name(app);
        let Some(bridge) = self.topology.bridges.get(&name) else {
            return (format!("The bridge {name} is gone."), Rule::None);
        };
        let (key, view) = (&bridge.resource, self.run.simulation.bridge(app));
        if harm == Harm::Repeated && view.is_some_and(|view| view.counts.repeated == 0) {
            self.name(key, &foreign::BRIDGE_TARGETS);
            return (
                format!("Each instance of the bridge {name} forwards its own copy of a topic's message."),
                Rule::BRG_14,
            );
        }
        self.blame(key, &foreign::QUALITY, "Exactly-once", "Exactly-once needs XA at both ends, and is the slowest.");
        if harm == Harm::Lost {
            self.remedies.set(key, &foreign::QUALITY, "Duplicate-okay".into(), "A failure may then repeat a message.");
            (format!("The bridge {name} acknowledges a message before it sends it on."), Rule::BRG_2)
        } else if bridge.may_degrade {
            self.name(key, &foreign::DEGRADATION);
            (
                format!(
                    "The bridge {name} cannot have Exactly-once, and sends a message on before it acknowledges it."
                ),
                Rule::BRG_4,
            )
        } else {
            (format!("The bridge {name} sends a message on before it acknowledges it."), Rule::BRG_2)
        }
    }

    pub(super) fn subscribe_bridges_durably(&mut self, member: MemberId) {
        for bridge in self.bridges_from(member).into_iter().filter(|bridge| !bridge.is_durable) {
            let price = "A durable subscription collects messages for as long as its bridge is away.";
            self.blame(&bridge.resource, &foreign::DURABILITY, true, price);
        }
    }

    /// None unless a bridge is all that should empty the member.
    pub(super) fn left_by_bridge(&mut self, member: MemberId) -> Option<Finding> {
        let bridge = self.bridges_from(member).pop().filter(|_| self.readers(member).is_empty())?;
        let (run, spec, key) = (&self.run.simulation, &self.topology.members[member], &bridge.resource);
        let view = run.bridge(run.bridges().find(|&app| run.client_name(app) == key.name)?)?;
        if let Some(BridgeState::Reconnecting { error, .. } | BridgeState::Failed(error)) = view.state() {
            return Some((format!("The bridge {} does not connect again. {}", key.name, error.message), Rule::BRG_8));
        }
        let family = &self.topology.distributed[spec.distributed?].resource;
        let price = "A message on a member without a bridge then waits 10 s, and may be passed by later ones.";
        self.blame(family, &destination::FORWARD_DELAY, 10, price);
        self.name(key, &foreign::BRIDGE_TARGETS);
        let text =
            format!("Each instance of the bridge {} stays with one member, and none has {}.", key.name, spec.name);
        Some((text, Rule::BRG_15))
    }

    /// None unless the client sends through a foreign server, and the far end is away.
    pub(super) fn refused_at_far_end(&mut self, app: AppId, members: &[MemberId]) -> Option<Finding> {
        let (sender, checker) = (self.client(app)?, &self.run.checker);
        let link = &self.topology.links[self.factory(sender)?.far_end?.link].resource;
        let has_stopped = |&id: &MemberId| checker.ever_stopped.contains(&self.topology.members[id].jms_server);
        (checker.has_cut_link || members.iter().all(has_stopped)).then(|| {
            let text = format!(
                "{} sends straight to the far end of the {link}, which holds no messages. A bridge or store-and-forward would keep them.",
                sender.key.name
            );
            (text, Rule::FGN_1)
        })
    }
}
