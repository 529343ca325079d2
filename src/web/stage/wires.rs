//! The lines: from clients to the members that they use, and from imported destinations over their links.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use yew::prelude::*;

use super::cards::{CardSource, ClientCard, Emphasis, icon, px};
use super::layout::{Layout, Leg};
use super::picture::Picture;
use jms_sandbox_core::domain::{Bound, Kind, MemberId, jndi_key};

/// Where lines share a leg, the later style wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WireStyle {
    /// Of a client that is not connected.
    Unused,
    Candidate,
    Firm,
    Link,
    Cut,
    /// Of the selected client.
    Selected,
}

impl WireStyle {
    fn name(self) -> &'static str {
        match self {
            Self::Unused => "unused",
            Self::Candidate => "candidate",
            Self::Firm => "firm",
            Self::Link => "whole",
            Self::Cut => "cut",
            Self::Selected => "selected",
        }
    }
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Wiring(BTreeMap<Leg, WireStyle>);

impl Wiring {
    pub fn read(source: &CardSource, picture: &Picture, layout: &Layout) -> Self {
        let mut wiring = Self::default();
        let stopped = picture.members.iter().filter(|member| !member.running).map(|member| member.id).collect();
        picture.clients.iter().for_each(|client| wiring.add_client(client, &stopped, picture, layout));
        let folded = picture.outline.folds.iter().flatten().copied().filter(|_| !picture.links.is_empty());
        for member in picture.members.iter().map(|card| card.id).chain(folded) {
            let Some(imported) = &source.member(member).imported else { continue };
            let is_up = picture.links.iter().any(|link| link.id == imported.link && link.is_up);
            let style = if is_up { WireStyle::Link } else { WireStyle::Cut };
            wiring.add(Leg::Export(member, imported.link), style);
            let topology = source.topology;
            let names = topology.links[imported.link].remote.map(|scope| &topology.scopes[scope].jndi);
            for binding in
                names.and_then(|names| names.get(&jndi_key(&imported.remote_jndi_name))).into_iter().flatten()
            {
                let Bound::Destination(address) = binding.object else { continue };
                topology
                    .members_of(address)
                    .into_iter()
                    .for_each(|to| wiring.add(Leg::Import(imported.link, to), style));
            }
        }
        let mut merged = Self::default();
        wiring.0.into_iter().for_each(|(leg, style)| merged.add(layout.merged(&leg), style));
        merged
    }

    fn add(&mut self, leg: Leg, style: WireStyle) {
        let known = self.0.entry(leg).or_insert(style);
        *known = style.max(*known);
    }

    fn add_client(&mut self, client: &ClientCard, stopped: &BTreeSet<MemberId>, picture: &Picture, layout: &Layout) {
        let key = client.key;
        let passing = client.passing_ties.iter().map(|tie| (tie, false));
        for (tie, is_open) in client.ties.iter().map(|tie| (tie, client.is_connected)).chain(passing) {
            let style = |is_firm: bool| match client.identity.emphasis {
                _ if !is_open => WireStyle::Unused,
                Emphasis::Selected => WireStyle::Selected,
                _ if is_firm => WireStyle::Firm,
                _ => WireStyle::Candidate,
            };
            if let Some(link) = picture.links.iter().find(|link| Some(link.id) == tie.link) {
                let style = if link.is_up { style(true) } else { WireStyle::Cut };
                for &member in &tie.members {
                    let legs = match tie.receives {
                        true => layout.legs_from(member, tie.backlog_key.as_ref(), key, Some(tie.server)),
                        false => layout.legs_to(member, key, tie.server),
                    };
                    legs.into_iter().for_each(|leg| self.add(leg, style));
                }
                continue;
            }
            let is_producing = !tie.receives && key.kind == Kind::Producer;
            if is_producing {
                self.add(Leg::Connect(key, tie.server), style(true));
            }
            for &member in tie.members.iter().filter(|member| tie.is_pinned || !stopped.contains(member)) {
                if is_producing {
                    self.add(Leg::Dispatch(tie.server, member), style(tie.is_pinned));
                } else if tie.receives {
                    self.add(Leg::deliver(member, tie.backlog_key.as_ref(), key, Some(tie.server)), style(true));
                } else {
                    self.add(Leg::Onward(key, member), style(false));
                }
            }
        }
    }
}

#[derive(Properties)]
pub(crate) struct WiresProps {
    pub wiring: Rc<Wiring>,
    pub layout: Rc<Layout>,
}

impl PartialEq for WiresProps {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.layout, &other.layout)
            && (Rc::ptr_eq(&self.wiring, &other.wiring) || self.wiring == other.wiring)
    }
}

#[component]
pub(crate) fn Wires(WiresProps { wiring, layout }: &WiresProps) -> Html {
    // One path for each style: lines that share a lane do not darken it, and a thousand cost no more elements than one.
    let mut paths = BTreeMap::<WireStyle, String>::new();
    let mut gates = BTreeSet::new();
    for (leg, &style) in &wiring.0 {
        let Some(route) = layout.route(leg) else { continue };
        let data = paths.entry(style).or_default();
        data.push_str(&route.data());
        // Messages run from left to right, so a line that leads them back has an arrowhead.
        data.push_str(match leg {
            Leg::Onward(..) => "m7-4l-6 4 6 4",
            Leg::ToLink(client, _) if client.kind != Kind::Producer => "m7-4l-6 4 6 4",
            Leg::Deliver { client, .. } if client.kind == Kind::Producer && layout.arrangement.is_upright => {
                "m-4 7l4-6 4 6"
            }
            Leg::Deliver { client, .. } if client.kind == Kind::Producer => "m7-4l-6 4 6 4",
            _ => "",
        });
        if let Leg::Connect(_, server) = *leg {
            gates.insert(server);
        }
    }
    html! {
        <g class="wires" aria-hidden="true">
            for (style, data) in paths {
                <path key={style.name()} class="wire" data-wire={style.name()} d={data} />
            }
            <g key="gates">
                for at in gates.into_iter().filter_map(|server| layout.gate(server)) {
                    <g class="gate" transform={format!("translate({} {})", px(at.x), px(at.y))}>
                        <title>{ "Connections enter the server here" }</title>
                        <path class="tab" d={format!("M{0}-10H-1a9 9 0 0 0-9 9v2a9 9 0 0 0 9 9H{0}", px(layout.sizes().gate_width - 9.0))} />
                        { icon(Kind::ConnectionFactory, -5.0, -7.0) }
                    </g>
                }
            </g>
        </g>
    }
}
