//! The distributed destinations whose sends are balanced one by one over several servers, sorted out once for all
//! factories and producers.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::checks::{fails_over, is_skewed};
use super::review::Review;
use crate::domain::{Resource, ResourceKey, ServerId};

#[derive(Default)]
pub(super) struct BalancedDestinations {
    pub all: DestinationSet,
    /// Their known producers leave one of their servers without a connection.
    pub skewed: DestinationSet,
    pub failing_over: DestinationSet,
}

impl BalancedDestinations {
    pub fn of(review: &Review) -> Self {
        let is_balanced = |resource: &&Resource| {
            review.distributed(resource).is_some_and(|spec| !spec.replicated) && review.homes(resource).len() > 1
        };
        let all: Vec<_> = review.model().iter().filter(is_balanced).collect();
        let those = |suits: fn(&Review, &Resource) -> bool| {
            DestinationSet::of(review, all.iter().copied().filter(|destination| suits(review, destination)))
        };
        Self { all: those(|_, _| true), skewed: those(is_skewed), failing_over: those(fails_over) }
    }
}

#[derive(Default)]
pub(super) struct DestinationSet {
    /// In configuration order.
    keys: IndexSet<ResourceKey>,
    /// The first that an unknown client could send to on a server, within a module or (None) in any.
    first_on: IndexMap<(Option<Rc<str>>, ServerId), usize>,
}

impl DestinationSet {
    fn of<'a>(review: &Review, destinations: impl Iterator<Item = &'a Resource>) -> Self {
        let mut set = Self::default();
        for (index, destination) in destinations.enumerate() {
            set.keys.insert(destination.key.clone());
            if review.is_known(destination) && !review.is_error_destination(destination) {
                for member in review.members(destination) {
                    for module in [None, destination.key.module.clone()] {
                        set.first_on.entry((module, review.placement(member).preferred)).or_insert(index);
                    }
                }
            }
        }
        set
    }

    pub fn contains(&self, destination: &Resource) -> bool {
        self.keys.contains(&destination.key)
    }

    /// One that an `affected` producer of the factory sends to. While the factory has no known clients, one of its
    /// module's or else of its servers'.
    pub fn sent_through<'a>(
        &self,
        review: &'a Review,
        factory: &Resource,
        affected: impl Fn(&Resource) -> bool,
    ) -> Option<&'a Resource> {
        let id = review.factory(factory)?;
        if review.users(factory).next().is_none() {
            let first_in = |module: Option<Rc<str>>| {
                review.factory_hosts(id).filter_map(|server| self.first_on.get(&(module.clone(), server))).min()
            };
            return review.model().get(&self.keys[*first_in(factory.key.module.clone()).or_else(|| first_in(None))?]);
        }
        let senders = review.producers(factory).filter(|user| review.factory_of(user) == Some(id) && affected(user));
        let sent_to: IndexSet<_> = senders.filter_map(|user| Some(&review.destination_of(user)?.key)).collect();
        let mut used = review.users(factory).filter_map(|user| review.destination_of(user));
        used.find(|used| sent_to.contains(&used.key) && self.contains(used) && review.is_known(used))
    }
}
