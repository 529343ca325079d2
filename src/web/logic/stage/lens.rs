//! How much of the domain is drawn: JMS servers can be collapsed, and the stage can focus on one destination.

use std::collections::{BTreeMap, BTreeSet};

use super::detail::Detail;
use crate::selection::Selection;
use jms_sandbox_core::domain::{JmsServerId, MemberId, ResourceKey, Topology};
use jms_sandbox_core::engine::AppId;
use jms_sandbox_core::sim::Simulation;

/// With more members than this, JMS servers start collapsed.
const MANY_MEMBERS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lens {
    /// The name of the scenario that it was set for.
    scenario: String,
    pub focus: Option<ResourceKey>,
    pub shows_vacancies: bool,
    /// Whether all are collapsed, and the exceptions. None leaves it to the size of the domain.
    all: Option<bool>,
    each: BTreeMap<JmsServerId, bool>,
    /// The clients whose instances are listed.
    stacks: BTreeSet<AppId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Folding {
    Open,
    Collapsed,
    /// Collapsed because the domain is large, so the few members that clients use may still show.
    Automatic,
}

impl Lens {
    /// It outlasts a restart, but neither a change of workspace nor the destination in focus.
    pub fn follow(&mut self, simulation: &Simulation) {
        if self.scenario != simulation.scenario().name {
            *self = Self { scenario: simulation.scenario().name.clone(), ..Self::default() };
        }
        self.focus.take_if(|key| simulation.model().get(key).is_none());
    }

    pub fn focused(&self, focus: Option<ResourceKey>) -> Self {
        Self { focus, ..self.clone() }
    }

    pub fn open_stack(&mut self, app: AppId, is_open: bool) {
        self.stacks.retain(|&other| other != app);
        self.stacks.extend(is_open.then_some(app));
    }

    pub fn is_stack_open(&self, app: AppId) -> bool {
        self.stacks.contains(&app)
    }

    /// None is every JMS server.
    pub fn collapsed(&self, which: Option<JmsServerId>, collapsed: bool) -> Self {
        let mut lens = self.clone();
        match which {
            Some(id) => drop(lens.each.insert(id, collapsed)),
            None => (lens.all, lens.each) = (Some(collapsed), BTreeMap::new()),
        }
        lens
    }

    /// An overview has no place for what is to be added, nor for what the person has expanded.
    pub fn least_detail(&self) -> Detail {
        let has_expanded = self.all == Some(false) || self.each.values().any(|collapsed| !collapsed);
        if self.shows_vacancies || has_expanded { Detail::Brief } else { Detail::Overview }
    }

    pub fn folding(&self, id: JmsServerId, topology: &Topology) -> Folding {
        match self.each.get(&id).copied().or(self.all) {
            _ if self.focus.is_some() || topology.jms_servers[id].members.len() < 2 => Folding::Open,
            Some(true) => Folding::Collapsed,
            None if topology.members.ids().len() > MANY_MEMBERS => Folding::Automatic,
            _ => Folding::Open,
        }
    }

    /// The members of the destination in focus, and their error destinations.
    pub fn members_in_focus(&self, topology: &Topology) -> Option<BTreeSet<MemberId>> {
        let own = members_of(self.focus.as_ref()?, topology);
        Some(own.iter().filter_map(|&id| topology.members[id].error_member).chain(own.iter().copied()).collect())
    }
}

/// The destination that is selected, or that the selected member or message belongs to.
pub fn selected_destination<'a>(selection: &'a Selection, topology: &'a Topology) -> Option<&'a ResourceKey> {
    match *selection {
        Selection::Resource(ref key) if key.kind.is_destination() => Some(key),
        Selection::Member(id) | Selection::Message(_, Some(id)) if topology.members.contains(id) => {
            let member = &topology.members[id];
            Some(member.distributed.map_or(&member.resource, |family| &topology.distributed[family].resource))
        }
        _ => None,
    }
}

pub fn members_of(destination: &ResourceKey, topology: &Topology) -> BTreeSet<MemberId> {
    match topology.distributed.iter().find(|(_, family)| family.resource == *destination) {
        Some((_, family)) => family.members.iter().map(|it| it.member).collect(),
        None => {
            topology.members.iter().filter(|(_, member)| member.resource == *destination).map(|(id, _)| id).collect()
        }
    }
}
