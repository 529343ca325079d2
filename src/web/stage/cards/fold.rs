//! The members of a JMS server, or in an overview of a server, that are not drawn one by one: one box with their sums, where their lines end.

use std::rc::Rc;

use yew::prelude::*;

use super::member::OVERVIEW_HEIGHT;
use super::parts::{RESTART_LINE, icon, label, label_before, plate, since_restart};
use super::{CardIdentity, CardProps, CardSource, Emphasis};
use crate::selection::Selection;
use crate::stage::detail::Detail;
use crate::stage::layout::{MemberOutline, Rect};
use crate::stage::text::{Face, count};
use crate::widgets::{Glyph, counted};
use jms_sandbox_core::domain::MemberId;

#[derive(Debug, PartialEq)]
pub(crate) struct FoldCard {
    /// The member whose place in the layout it takes.
    pub stand_in: MemberId,
    pub(super) identity: CardIdentity,
    pub(super) running: bool,
    pub(super) current: u64,
    pub(super) pending: u64,
    pub(super) received: u64,
    pub(super) received_in_run: u64,
    pub(super) consumers: u64,
    service_name: Rc<str>,
    title: String,
}

impl FoldCard {
    /// None without members. The pair names what they are on, and selects it. `are_more` says that others there are drawn.
    pub fn read(
        source: &CardSource,
        (service_name, selection): (Rc<str>, Selection),
        members: &[MemberId],
        are_more: bool,
    ) -> Option<Self> {
        let service = source.member(*members.first()?).jms_server;
        let title = counted(members.len() as u64, if are_more { "more destination" } else { "destination" });
        let fault = members.iter().find_map(|&id| source.faults.get(&source.member(id).resource));
        let mut card = Self {
            stand_in: *members.first()?,
            identity: CardIdentity {
                label: format!("{title} on {service_name}"),
                selection,
                emphasis: Emphasis::None,
                is_stand_in: false,
                fault: fault.map(|&fault| fault.to_owned()),
            },
            running: source.service_view(service).is_none_or(|view| view.running),
            current: 0,
            pending: 0,
            received: 0,
            received_in_run: 0,
            consumers: 0,
            service_name,
            title,
        };
        for &id in
            members.iter().filter(|&&id| source.deployed.members.contains(id) || !source.topology.members.contains(id))
        {
            let statistics = source.simulation.engine().member_statistics(id);
            card.current += statistics.current.messages;
            card.pending += statistics.pending.messages;
            card.received += statistics.received.messages;
            card.received_in_run += statistics.received_in_run;
            card.consumers += statistics.consumers;
        }
        Some(card)
    }

    pub fn outline(&self, detail: Detail) -> MemberOutline {
        let height = match detail {
            Detail::Full => 46.0 + if self.received_in_run > self.received { RESTART_LINE } else { 0.0 },
            Detail::Brief | Detail::Overview => OVERVIEW_HEIGHT,
        };
        MemberOutline { id: self.stand_in, height, backlogs: Vec::new() }
    }
}

#[component]
pub(crate) fn Fold(CardProps { card, rect, detail, act }: &CardProps<FoldCard>) -> Html {
    let FoldCard { current, pending, received, consumers, running, .. } = **card;
    let (number, unit, tone) = match current + pending {
        stranded @ 1.. if !running => (stranded, "stranded", "danger"),
        // A delayed message is pending, and would else show nowhere.
        held if *detail != Detail::Full => (held, "held", if held > 0 { "title" } else { "soft" }),
        _ => (current, "current", if current > 0 { "title" } else { "soft" }),
    };
    let state = format!("{number} {unit}, {pending} pending, {received} received, {}", counted(consumers, "consumer"));
    let (is_empty, right, number) = (number == 0, rect.width - 6.0, count(number));
    let number_right = right - Face::Fine.width(unit) - 4.0;
    html! {
        <g class={classes!(card.identity.classes("fold"), (!running).then_some("stopped"))} style={rect.placement()}
            data-fold={card.service_name.clone()} data-current={current.to_string()} data-pending={pending.to_string()}
            data-received={received.to_string()} onclick={card.identity.on_click(act)}>
            { plate("beneath", Rect { x: 5.0, y: 3.0, width: rect.width - 10.0, height: rect.height }) }
            { card.identity.frame(*rect, rect.height, &state, act) }
            if *detail == Detail::Full {
                { icon(Glyph::Copy, 10.0, 6.0) }
                { label(Face::Name, "title", (28.0, 18.0), number_right - Face::Count.width(&number) - 34.0, &card.title) }
                { label_before(Face::Count, tone, (number_right, 19.0), &number) }
                { label_before(Face::Fine, "soft", (right, 19.0), unit) }
                { label(Face::Fine, "soft", (10.0, 37.0), f64::MAX, &format!("{} received", count(received))) }
                if let Some(words) = since_restart(received, card.received_in_run) {
                    { label(Face::Fine, "soft", (10.0, 37.0 + RESTART_LINE), right - 10.0, &words) }
                }
                { label(Face::Fine, "soft", (108.0, 37.0), f64::MAX, &format!("{} pending", count(pending))) }
                { label_before(Face::Fine, "soft", (right, 37.0), &counted(consumers, "consumer")) }
            } else {
                { label(Face::Fine, "title", (8.0, 16.0), right - 12.0 - if is_empty { 0.0 } else { Face::Strong.width(&number) }, &card.title) }
                if !is_empty { { label_before(Face::Strong, tone, (right, 16.0), &number) } }
            }
        </g>
    }
}
