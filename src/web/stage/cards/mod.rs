//! The boxes on the stage. Each has plain data, read from the simulation, and a component that draws only when that changes.

mod bridge;
mod client;
mod client_view;
mod fold;
mod group;
mod hosts;
mod link;
mod load;
mod member;
mod member_view;
mod parts;
mod pile;
mod server;
mod table;
mod vacancy;

use std::rc::Rc;

use indexmap::IndexMap;
use yew::prelude::*;

pub(crate) use client::ClientCard;
pub(crate) use client_view::Client;
pub(crate) use fold::{Fold, FoldCard};
pub(crate) use group::grouped_clients;
pub(crate) use hosts::{Cluster, ClusterCard, Service, ServiceCard, Stray, StrayCard, partition_view};
pub(crate) use link::{Link, LinkCard};
pub(crate) use member::MemberCard;
pub(crate) use member_view::Member;
pub(crate) use parts::{icon, px};
pub(crate) use server::{Server, ServerCard};
pub(crate) use table::tables;
pub(crate) use vacancy::vacancy_view;

use super::detail::Detail;
use super::layout::Rect;
use super::motion::Traffic;
use super::survey::StageSurvey;
use crate::builder::Task;
use crate::image::PictureFormat;
use crate::selection::Selection;
use jms_sandbox_core::domain::{JmsServerId, ResourceKey, Severity, Topology};
use jms_sandbox_core::engine::AppId;
use jms_sandbox_core::scenario::Command;
use jms_sandbox_core::sim::Simulation;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StageAction {
    Select(Selection),
    Apply(Command),
    /// One JMS server, or all.
    Collapse(Option<JmsServerId>, bool),
    /// A client's instances.
    OpenStack(AppId, bool),
    Focus(Option<ResourceKey>),
    ShowTables(bool),
    ShowVacancies(bool),
    Build(Task),
    Save(PictureFormat),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Emphasis {
    None,
    Related,
    Selected,
}

impl Emphasis {
    fn of(selected: bool, related: bool) -> Self {
        match (selected, related) {
            (true, _) => Self::Selected,
            (_, true) => Self::Related,
            _ => Self::None,
        }
    }
}

/// What every box has.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CardIdentity {
    /// Its accessible name, which does not change while it runs.
    pub label: String,
    pub selection: Selection,
    pub emphasis: Emphasis,
    /// The first error in its configuration, or else why it failed to deploy.
    pub fault: Option<String>,
    /// Import made it up, so that the domain runs.
    pub is_stand_in: bool,
}

#[derive(Properties)]
pub(crate) struct CardProps<T: PartialEq> {
    pub card: Rc<T>,
    pub rect: Rect,
    pub detail: Detail,
    pub act: Callback<StageAction>,
}

impl<T: PartialEq> PartialEq for CardProps<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.rect, self.detail, &self.act) == (other.rect, other.detail, &other.act)
            && (Rc::ptr_eq(&self.card, &other.card) || self.card == other.card)
    }
}

/// What cards are read from.
pub(crate) struct CardSource<'a> {
    pub simulation: &'a Simulation,
    pub topology: &'a Topology,
    /// What the engine runs. Things that only `topology` has have no live state.
    pub deployed: &'a Topology,
    pub selection: &'a Selection,
    pub traffic: &'a Traffic,
    pub survey: &'a StageSurvey,
    pub faults: IndexMap<&'a ResourceKey, &'a str>,
}

impl<'a> CardSource<'a> {
    pub fn new(
        simulation: &'a Simulation,
        selection: &'a Selection,
        traffic: &'a Traffic,
        survey: &'a StageSurvey,
    ) -> Self {
        let errors = simulation.findings().iter().rev().filter(|finding| finding.severity == Severity::Error);
        let (topology, deployed) = (simulation.topology(), simulation.engine().topology());
        let failures = topology.failures.iter().map(|(key, failure)| (key, failure.reason.as_str()));
        let faults = failures.chain(errors.map(|finding| (&finding.resource, finding.message.as_str()))).collect();
        Self { simulation, topology, deployed, selection, traffic, survey, faults }
    }

    pub fn has_selected(&self, resource: &ResourceKey) -> bool {
        matches!(self.selection, Selection::Resource(key) if key == resource)
    }

    fn identity(&self, label: String, resource: &ResourceKey, selection: Selection, related: bool) -> CardIdentity {
        let emphasis = Emphasis::of(*self.selection == selection || self.has_selected(resource), related);
        let is_stand_in = self.simulation.scenario().is_stand_in(resource);
        CardIdentity {
            label,
            selection,
            emphasis,
            is_stand_in,
            fault: self.faults.get(resource).map(|&fault| fault.to_owned()),
        }
    }

    fn identity_of(&self, resource: &ResourceKey, related: bool) -> CardIdentity {
        let label = format!("{} {}", resource.kind.label(), resource.name);
        self.identity(label, resource, Selection::Resource(resource.clone()), related)
    }
}
