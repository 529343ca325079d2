//! The record of one load-balancing decision, written by the code that decides.

use crate::domain::catalog::{destination, environment, factory, saf};
use crate::domain::{Attribute, DistributedId, FactoryId, MemberId, ServerId};
use crate::rule::Rule;

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub destination: DistributedId,
    pub asker: Asker,
    /// The server that decided: the one that hosts the connection.
    pub server: ServerId,
    /// In the order that they were dropped.
    pub dropped: Vec<(MemberId, DropReason)>,
    /// None when no member was left.
    pub chosen: Option<MemberId>,
}

/// Whose settings a decision follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asker {
    Connection(FactoryId),
    /// An imported destination, or a member whose forward delay ran out.
    Member(MemberId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DropReason {
    UnitHash,
    UnitPath,
    Stopped,
    Suspended,
    Unreachable,
    Paused,
    Pinned,
    PinnedPublisher,
    OtherTransactionMember,
    NotPerJvmCandidate,
    NotPerJvmCandidateByProperty,
    NotExactlyOnceCandidate,
    OtherTransactionServer,
    NoStore,
    Full,
    NoConsumers,
    HasConsumers,
    NotLocal,
    SubscriberNotLocal,
    NotItsTurn,
    NotDrawn,
}

impl DropReason {
    /// The reason in words, its rule, and the setting that caused it, if one did.
    pub fn explain(self) -> (&'static str, Rule, Option<&'static Attribute>) {
        let per_jvm = "not its server's Per-JVM candidate";
        match self {
            Self::UnitHash => {
                ("the unit's name hashes to another member", Rule::UOO_6, Some(&destination::UNIT_OF_ORDER_ROUTING))
            }
            Self::UnitPath => (
                "the unit already has a path to another member",
                Rule::UOO_8,
                Some(&destination::UNIT_OF_ORDER_ROUTING),
            ),
            Self::Stopped => ("not running", Rule::HA_1, None),
            Self::Suspended => ("its server is suspending, or in ADMIN", Rule::STOP_3, None),
            Self::Unreachable => ("beyond a partition", Rule::LEASE_9, None),
            Self::Paused => ("paused", Rule::LB_11, None),
            Self::Pinned => {
                ("the producer is pinned to another member", Rule::LB_5, Some(&factory::LOAD_BALANCING_ENABLED))
            }
            Self::PinnedPublisher => (
                "a publisher to a replicated topic stays with its member",
                Rule::DT_3,
                Some(&destination::FORWARDING_POLICY),
            ),
            Self::OtherTransactionMember => ("the transaction already uses another member", Rule::LB_9, None),
            Self::NotPerJvmCandidate => (per_jvm, Rule::LB_13, Some(&factory::PRODUCER_POLICY)),
            Self::NotPerJvmCandidateByProperty => (per_jvm, Rule::LB_16, Some(&environment::SYSTEM_PROPERTIES)),
            Self::NotExactlyOnceCandidate => (per_jvm, Rule::SAF_6, Some(&saf::EXACTLY_ONCE_POLICY)),
            Self::OtherTransactionServer => ("the transaction already uses another server", Rule::LB_9, None),
            Self::NoStore => {
                ("it has no store, and the message is persistent", Rule::LB_10, Some(&environment::STORE_ENABLED))
            }
            Self::Full => ("its quota is full", Rule::QUO_1, Some(&destination::QUOTA)),
            Self::NoConsumers => ("it has no consumer, and another member has", Rule::LB_10, None),
            Self::HasConsumers => ("it has a consumer, and another member has none", Rule::LB_20, None),
            Self::NotLocal => ("not on the connection's server", Rule::LB_8, Some(&factory::SERVER_AFFINITY_ENABLED)),
            Self::SubscriberNotLocal => ("a subscriber attaches on its connection's server", Rule::LB_20, None),
            Self::NotItsTurn => ("not its turn in Round-Robin", Rule::LB_2, Some(&destination::LOAD_BALANCING_POLICY)),
            Self::NotDrawn => ("not drawn by Random", Rule::LB_1, Some(&destination::LOAD_BALANCING_POLICY)),
        }
    }
}
