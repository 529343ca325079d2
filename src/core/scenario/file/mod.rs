//! The scenario file, in YAML or JSON. Its keys come from the catalog and the verb table.

mod fields;
mod gap;
mod keys;
pub mod read;
mod recognize;
mod rehearsal;
mod showing;
mod source_map;
#[cfg(test)]
mod tests;
mod write;

pub use fields::{Fields, MAX_ITEMS};
pub use gap::{Gap, GapKind};
pub use keys::known_entries;
pub use recognize::FileKind;
pub use source_map::SourceMap;

use crate::domain::Kind;

/// The newest format that this version reads, and the one that it writes.
pub const FORMAT: u64 = 1;
/// Clients count too.
pub const MAX_RESOURCES: usize = 50_000;
pub const MAX_STEPS: usize = 100_000;

pub const TOP_LEVEL: &[&str] = &[
    "$schema",
    "format",
    "name",
    "description",
    "seed",
    "dialect",
    "domain",
    "clients",
    "script",
    "untilMs",
    "warmUpMs",
    "expect",
    "compare",
    "rehearsal",
    "controls",
    "captions",
    "accepted",
    "imported",
];

/// The parts of a file that list resources.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ListOwner {
    Domain,
    Module,
    Clients,
}

impl ListOwner {
    fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Domain => None,
            _ if kind.in_module() => Some(Self::Module),
            _ if kind.is_client() => Some(Self::Clients),
            _ => Some(Self::Domain),
        }
    }

    /// What a resource of this kind holds.
    fn within(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Domain => Some(Self::Domain),
            Kind::Module => Some(Self::Module),
            _ => None,
        }
    }

    fn kinds(self) -> impl Iterator<Item = Kind> + Clone {
        Kind::ALL.iter().copied().filter(move |&kind| Self::of(kind) == Some(self))
    }
}
