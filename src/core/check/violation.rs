//! The invariants, and each way to break one.

use std::fmt;
use std::rc::Rc;

use strum::{Display, EnumIter};
use thiserror::Error;

use super::CopyLocation;
use crate::engine::{Fate, MessageCopy, RecordKey};
use crate::jms::MessageId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum Invariant {
    /// Each copy is in exactly one place, and each delivery of it counts once.
    OnePlace,
    /// An acknowledged copy never returns.
    AcknowledgedIsFinal,
    /// What is sent or handed on arrives.
    Arrives,
    /// No copy ends without a rule that allows it.
    NeverLost,
    /// Only At-Least-Once forwarding repeats a message.
    ExactlyOnce,
    /// No message is delivered before its delivery time, or once it has expired.
    OnTime,
    /// A unit-of-order is processed in order, by one consumer at a time.
    UnitOfOrder,
    /// Whatever a quota admits fits under it.
    Quota,
    /// A session's transaction commits all of its work or none.
    Atomic,
    /// A prepared transaction stays whole until its manager decides, and then goes one way.
    TwoPhase,
    /// The stores hold each persistent copy with its delivery count, and nothing else.
    Stored,
    /// No service starts on a server while another may still run it.
    RunsOnce,
    /// A bridge sends and acknowledges in the order of its quality of service.
    BridgeQuality,
}

#[derive(Clone, Debug, PartialEq, Error)]
#[error("{} at {at_ms} ms: {kind}", kind.invariant())]
pub struct Violation {
    pub at_ms: u64,
    pub kind: ViolationKind,
}

#[derive(Clone, Debug, PartialEq, Error)]
pub enum ViolationKind {
    #[error("{0} is placed a second time")]
    PlacedTwice(CopyName),
    #[error("{0} moves, but was never placed or has ended")]
    Absent(CopyName),
    #[error("{copy} makes a move that is impossible while it is {location}")]
    WrongLocation { copy: CopyName, location: CopyLocation },
    #[error("the delivery count of {copy} goes from {before} to {after}")]
    Miscounted { copy: CopyName, before: u32, after: u32 },
    #[error("{0} is back after its acknowledgement")]
    BackAfterAcknowledgement(CopyName),
    #[error("{0} was sent or handed on, and did not arrive")]
    NeverArrived(MessageId),
    #[error("{message} reached {member}, which did not make all its copies")]
    NeverPlaced { message: MessageId, member: Rc<str> },
    #[error("no rule lets {copy} end as {fate:?}")]
    EndedWithoutRule { copy: CopyName, fate: Fate },
    #[error("{0} is forwarded a second time")]
    ForwardedTwice(MessageId),
    #[error("{0} is delivered before its delivery time")]
    DeliveredEarly(CopyName),
    #[error("{0} is delivered after it expired")]
    DeliveredExpired(CopyName),
    #[error("{copy} is delivered while {other} of its unit is {location}")]
    OutOfOrder { copy: CopyName, other: MessageId, location: CopyLocation },
    #[error("{member} admits {message} though its quota already holds {messages} messages and {bytes} bytes")]
    OverQuota { message: MessageId, member: Rc<str>, messages: u64, bytes: u64 },
    #[error("{0} does not end as the rest of its transaction did")]
    SplitTransaction(CopyName),
    #[error("{copy} does not end as the rest of the prepared transaction {xid} did")]
    SplitDecision { copy: CopyName, xid: Rc<str> },
    #[error("{copy} leaves the prepared transaction {xid} without a decision")]
    LeftUndecided { copy: CopyName, xid: Rc<str> },
    #[error("a write to {0:?} does not fit what was written before")]
    UnfitWrite(RecordKey),
    #[error("the store does not have {0} as it now is")]
    WronglyStored(CopyName),
    #[error("the store has {0:?}, which is gone")]
    StillStored(RecordKey),
    #[error("{service} starts on {on} while {other} may still run it")]
    RunsTwice { service: Rc<str>, on: Rc<str>, other: Rc<str> },
    #[error("the bridge {0} acknowledges a message that it has not sent on")]
    BridgeMayLose(Rc<str>),
    #[error("the bridge {0} sends a message on that it has not acknowledged")]
    BridgeMayRepeat(Rc<str>),
}

impl ViolationKind {
    pub fn invariant(&self) -> Invariant {
        match self {
            Self::PlacedTwice(_) | Self::Absent(_) | Self::WrongLocation { .. } | Self::Miscounted { .. } => {
                Invariant::OnePlace
            }
            Self::BackAfterAcknowledgement(_) => Invariant::AcknowledgedIsFinal,
            Self::NeverArrived(_) | Self::NeverPlaced { .. } => Invariant::Arrives,
            Self::EndedWithoutRule { .. } => Invariant::NeverLost,
            Self::ForwardedTwice(_) => Invariant::ExactlyOnce,
            Self::DeliveredEarly(_) | Self::DeliveredExpired(_) => Invariant::OnTime,
            Self::OutOfOrder { .. } => Invariant::UnitOfOrder,
            Self::OverQuota { .. } => Invariant::Quota,
            Self::SplitTransaction(_) => Invariant::Atomic,
            Self::SplitDecision { .. } | Self::LeftUndecided { .. } => Invariant::TwoPhase,
            Self::UnfitWrite(_) | Self::WronglyStored(_) | Self::StillStored(_) => Invariant::Stored,
            Self::RunsTwice { .. } => Invariant::RunsOnce,
            Self::BridgeMayLose(_) | Self::BridgeMayRepeat(_) => Invariant::BridgeQuality,
        }
    }
}

/// The copy that a violation is about.
#[derive(Clone, Debug, PartialEq)]
pub struct CopyName {
    pub message: MessageId,
    pub key: RecordKey,
}

impl From<&MessageCopy> for CopyName {
    fn from(copy: &MessageCopy) -> Self {
        Self { message: copy.message.id, key: super::copies::key_of(copy) }
    }
}

impl fmt::Display for CopyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.message, self.key.backlog_key.destination)?;
        self.key.backlog_key.holder.name().map_or(Ok(()), |name| write!(f, " ({name})"))
    }
}
