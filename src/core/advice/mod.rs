//! What an experienced administrator would raise about a domain that is valid, but will surprise its owner.

mod balanced;
mod caution;
mod checks;
mod crashes;
mod fix_all;
mod probe;
#[cfg(test)]
mod proof;
mod reconnect;
mod review;
#[cfg(test)]
mod tests;
mod trial;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use self::review::Review;
use self::trial::Trial;
pub use self::{caution::cautions, reconnect::reconnects};
use crate::domain::{Attribute, Finding, Resource, Severity};
use crate::plural::counted;
use crate::rule::Rule;
use crate::scenario::{Edit, Scenario};
use crate::sim::Simulation;
use crate::sort::OrderBy;

/// What a mistake does to messages, from the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    Loses,
    Refuses,
    Stalls,
    Duplicates,
    Exhausts,
    Skews,
}

impl Harm {
    pub fn words(self) -> &'static str {
        match self {
            Self::Loses => "Loses messages",
            Self::Refuses => "Refuses sends",
            Self::Stalls => "Holds messages up",
            Self::Duplicates => "Repeats work",
            Self::Exhausts => "Can exhaust a server",
            Self::Skews => "Uneven load",
        }
    }
}

/// One kind of mistake: how to find it, cause it and mend it.
pub struct Check {
    /// Printed by `jms-sandbox check`, so it never changes.
    pub code: &'static str,
    pub title: &'static str,
    pub harm: Harm,
    /// What has the mistake, and what is said of one and of several.
    headline: [&'static str; 3],
    severity: Severity,
    rule: Rule,
    way_out: &'static str,
    /// The cause, if this resource has the mistake.
    find: fn(&Review, &Resource) -> Option<Cause>,
    show: fn(&Review, &Resource) -> Option<Trial>,
    fix: fn(&Review, &Resource) -> Option<Vec<Edit>>,
}

impl Check {
    /// Such as `4 JMS servers cannot migrate`.
    pub fn headline(&self, count: usize) -> String {
        let [noun, one, several] = self.headline;
        format!("{} {}", counted(count as u64, noun), if count == 1 { one } else { several })
    }
}

type Cause = (&'static Attribute, String);

pub struct Advice {
    pub check: &'static Check,
    pub finding: Finding,
}

/// Trials and fixes are made when asked for, as a large domain has thousands of them.
pub struct Adviser {
    review: Review,
    /// The worst harm first, and there warnings first; within a check, in configuration order.
    pub advice: Vec<Advice>,
    /// What the scenario has accepted, in the same order.
    pub accepted: Vec<Advice>,
}

impl Adviser {
    /// Looks at the domain as the forms show it, with the script's edits so far.
    pub fn of(simulation: &Simulation) -> Self {
        let review = Review::of(simulation);
        let subjects: Vec<_> = review.model().iter().filter(|resource| review.is_known(resource)).collect();
        let mut advice = Vec::new();
        for &check in checks::ALL {
            advice.extend(subjects.iter().filter_map(|resource| {
                let (attribute, message) =
                    (check.find)(&review, resource).filter(|(attribute, _)| !review.is_unknown(resource, attribute))?;
                let finding = Finding {
                    severity: check.severity,
                    rule: check.rule,
                    resource: resource.key.clone(),
                    attribute: Some(attribute.name),
                    message,
                    way_out: check.way_out.to_owned(),
                };
                Some(Advice { check, finding })
            }));
        }
        advice.order_by_key(|advice| (advice.check.harm, Reverse(advice.check.severity)));
        let lists = simulation.scenario().accepted.iter();
        let known: BTreeSet<_> =
            lists.flat_map(|(code, names)| names.iter().map(move |name| (&**code, &**name))).collect();
        let (accepted, advice) =
            advice.into_iter().partition(|it| known.contains(&(it.check.code, &it.finding.resource.name)));
        Self { review, advice, accepted }
    }

    /// The advice of each check that has any.
    pub fn groups(&self) -> impl Iterator<Item = &[Advice]> {
        self.advice.chunk_by(|one, next| one.check.code == next.check.code)
    }

    /// What import left out of the domain, so that no advice covers it.
    pub fn gaps(&self) -> impl Iterator<Item = &crate::scenario::file::Gap> {
        self.review.scenario.gaps()
    }

    /// A scenario that causes the failure on this very domain, if it can run.
    pub fn show(&self, advice: &Advice) -> Option<Scenario> {
        let resource = self.review.model().get(&advice.finding.resource).filter(|_| self.review.can_run())?;
        (advice.check.show)(&self.review, resource)?.into_scenario(&self.review, advice.check.title)
    }

    /// The edits that mend it. They leave the resource's placeholders as they are.
    pub fn fix(&self, advice: &Advice) -> Option<Vec<Edit>> {
        let resource = self.review.model().get(&advice.finding.resource)?;
        let is_unknown =
            |name: &str| resource.key.kind.attribute(name).is_some_and(|it| self.review.is_unknown(resource, it));
        let spare = |mut edit: Edit| {
            if let Edit::Set { kind, name, module, attributes } = &mut edit
                && (*kind, &*name, &*module) == (resource.key.kind, &resource.key.name, &resource.key.module)
            {
                attributes.retain(|name, _| !is_unknown(name));
            }
            edit
        };
        Some((advice.check.fix)(&self.review, resource)?.into_iter().map(spare).collect())
    }

    /// How many errors the domain has. What they keep from deploying gets no advice.
    pub fn error_count(&self) -> usize {
        self.review.topology.errors().count()
    }
}
