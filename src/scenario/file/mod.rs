//! The scenario file, in YAML or JSON. Its keys come from the catalog and the verb table.

mod gap;
mod keys;
pub(crate) mod read;
mod recognize;
mod source_map;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod write;
pub(crate) mod yaml;

pub(crate) use gap::{Gap, GapKind};
pub(crate) use keys::known_entries;
pub(crate) use recognize::FileKind;
pub(crate) use source_map::SourceMap;
pub(crate) use write::escape_unprintable;
pub(crate) use yaml::{MAX_FILE_BYTES, ReadError, too_large};

use crate::domain::Kind;

/// The newest format that this version reads, and the one that it writes.
pub(crate) const FORMAT: u64 = 1;
/// Clients count too.
pub(crate) const MAX_RESOURCES: usize = 50_000;
pub(crate) const MAX_STEPS: usize = 100_000;

pub(crate) const TOP_LEVEL: &[&str] = &[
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
    "expect",
    "imported",
];

/// The parts of a file that list resources.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Domain,
    Module,
    Clients,
}

impl Holder {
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
