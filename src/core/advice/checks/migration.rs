//! The edits that let a service migrate in a real domain: its policy, but also leasing and a store that can be reached.

use crate::advice::review::Review;
use crate::domain::{Kind, MemberId, Resource, ResourceKey};
use crate::scenario::Edit;

pub(super) fn cluster(review: &Review, member: MemberId) -> Option<&Resource> {
    review.model().get(&ResourceKey::new(Kind::Cluster, &review.scope(member).name))
}

pub(super) fn leasing(review: &Review, member: MemberId) -> Option<Edit> {
    review.model().set_up_leasing(&review.scope(member).name)
}

pub(super) fn shared_folder(review: &Review, store: &ResourceKey) -> Option<Edit> {
    review.model().share_folder(store)
}

pub(super) fn new_key(review: &Review, kind: Kind, stem: &str) -> ResourceKey {
    ResourceKey::new(kind, &review.model().free_name(kind, None, stem))
}
