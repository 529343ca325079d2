//! Clients that are written with Spring: its template and its listener container (SPR).
//!
//! They make the JMS calls that Spring makes, in its order. A test holds them against a recording of the real library.

mod calls;
mod check;
mod code;
mod container;
mod poll;
mod template;

pub use calls::{JmsCall, SpringCounts};
pub(super) use calls::{Opened, SpringActivity};
pub(super) use check::{check_consumer, check_producer};
pub use code::spring_code;
pub(super) use container::Container;
pub(super) use template::JmsTemplate;

use crate::domain::spring::Polling;
use crate::domain::{Address, Kind, LinkId, Model, ServerId, Topology};

/// What a Spring client is doing, over all its instances.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpringView {
    pub counts: SpringCounts,
    /// Those that poll or work now.
    pub threads: u64,
    /// The servers that have hosted a connection of it.
    pub servers: Vec<ServerId>,
    /// What it looked up for its latest connection, and when and where that opened.
    pub latest: Option<(Address, ServerId, u64)>,
    /// What that connection went over.
    pub link: Option<LinkId>,
}

/// Long enough for every container to recover, and then to poll each member twice. None without a container.
pub(in crate::sim) fn polling_round_ms(model: &Model, topology: &Topology) -> Option<u64> {
    let members = topology.distributed.iter().map(|(_, it)| it.members.len() as u64).max().unwrap_or(1);
    let all = model.of_kind(Kind::Consumer).filter_map(|consumer| Polling::of(&consumer.attributes));
    all.map(|it| it.timeout_ms.unwrap_or(0).saturating_mul(2 * members).saturating_add(it.recovery_ms)).max()
}
