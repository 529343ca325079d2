//! What is configured but does not run, and what the stores keep of it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::MemberId;
use crate::rule::Rule;

/// Why a resource is left out of the run (TGT-16).
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The rule that is broken.
    pub rule: Rule,
    /// A sentence.
    pub reason: String,
    /// What clients would have looked it up by, each as a `jndi_key`.
    pub jndi_names: Vec<String>,
}

/// What a topology has only because an earlier one had it, so that a reload can have it too. A stored format, by name.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Leftovers {
    /// By cluster, the dynamic servers that were taken out of it (HA-12).
    pub servers: BTreeMap<Rc<str>, Vec<Rc<str>>>,
    /// By `module!name`, the destinations that ran before they failed, with the JMS servers of their members.
    pub destinations: BTreeMap<String, Vec<Rc<str>>>,
}

/// What resolving an edit must know of the stores.
#[derive(Clone, Copy)]
pub struct StoreContents<'a> {
    /// Whether a member of the topology so far has anything that would be lost with it.
    pub has_content: &'a dyn Fn(MemberId) -> bool,
    /// After a reload, when there is no topology so far.
    pub saved: Option<&'a Leftovers>,
}

impl StoreContents<'_> {
    /// With no engine to ask, any member may hold something.
    pub const UNKNOWN: Self = Self { has_content: &|_| true, saved: None };
}
