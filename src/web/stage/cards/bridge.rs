//! What the card of a messaging bridge says in place of a consumer's.

use super::client::Tie;
use super::parts::remark;
use super::{CardSource, ClientCard};
use crate::stage::text::{count, seconds_until};
use jms_sandbox_core::domain::{Bridge, BridgeEnd, Topology};
use jms_sandbox_core::plural::counted;
use jms_sandbox_core::sim::{BridgeState, BridgeView};

impl ClientCard {
    pub(super) fn of_bridge(mut self, source: &CardSource, name: &str, view: &BridgeView) -> Self {
        let (topology, counts) = (source.topology, view.counts);
        let spec = topology.bridges.get(name);
        let (state, running) = (view.state(), view.forwarding().count());
        self.status = match state {
            Some(BridgeState::Forwarding(it)) if it.unnoticed.is_some() => remark("warn", "cut, unnoticed"),
            Some(BridgeState::Forwarding(it)) if it.batched > 0 => {
                remark("ok", format!("{} in a batch", count(it.batched)))
            }
            Some(BridgeState::Forwarding(_)) => remark("ok", "forwarding"),
            Some(BridgeState::Reconnecting { at_ms, .. }) => {
                remark("warn", format!("retry in {}", seconds_until(*at_ms, source.simulation.now_ms())))
            }
            Some(BridgeState::Failed(_)) | None => remark("danger", "does not start"),
            Some(BridgeState::Starting) => remark("neutral", "not started"),
            Some(BridgeState::Down) => remark("warn", "no server runs it"),
            Some(BridgeState::Stopped) => remark("neutral", "stopped"),
        };
        self.state = state.map_or("failed", BridgeState::name);
        self.host = match (view.forwarding().next(), view.instances.len()) {
            (_, instances @ 2..) => format!("{running} of {}", counted(instances as u64, "bridge")),
            (Some(only), _) => format!("on {}", source.deployed.servers[only.host].name),
            (None, _) => "bridge".to_owned(),
        };
        let in_force = view.forwarding().next().map(|it| it.quality);
        let quality = spec.map(|spec| match in_force.filter(|&quality| quality != spec.quality) {
            Some(lower) => remark("warn", format!("only {}", lower.name())),
            None => remark("soft", spec.quality.name()),
        });
        let harms = [(counts.lost, "danger", "lost"), (counts.repeated, "warn", "repeated")].into_iter();
        let harms =
            harms.filter(|it| it.0 > 0).map(|(number, tone, word)| remark(tone, format!("{} {word}", count(number))));
        (self.notes, self.done, self.busy) = (quality.into_iter().chain(harms).collect(), counts.forwarded, None);
        // Its lines stay where it has lost an end, or has yet to connect.
        for (spec, receives) in spec.into_iter().flat_map(|spec| [(spec, true), (spec, false)]) {
            if self.ties.iter().all(|tie| tie.receives != receives) {
                self.ties.extend(tie_of(topology, spec, if receives { &spec.source } else { &spec.target }, receives));
            }
        }
        self
    }
}

fn tie_of(topology: &Topology, spec: &Bridge, end: &BridgeEnd, receives: bool) -> Option<Tie> {
    let members = topology.members_of(topology.address_of_end(spec, end)?);
    let server =
        topology.placements[topology.jms_servers[topology.members[*members.first()?].jms_server].placement].preferred;
    let link = end.lookup.far_end.map(|far_end| far_end.link);
    Some(Tie { receives, server, link, members, backlog_key: None, is_pinned: true })
}
