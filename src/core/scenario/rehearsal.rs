//! What a scenario says about its rehearsal (REH-1, REH-6), and the harms that a rehearsal counts (REH-4).

use serde::{Deserialize, Serialize};

/// From the worst to the least.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantNames,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Harm {
    /// Messages whose send was confirmed, and that are neither processed, held, expired nor dead-lettered at the end.
    Lost,
    /// Messages that still wait after everything has healed and drained.
    Stuck,
    /// Messages of one unit-of-order that were processed out of order.
    Reordered,
    /// Messages in the store of a stopped JMS server at the end of the outage.
    Stranded,
    /// Sends that failed.
    Refused,
    /// Messages whose work a consumer began more than once, for one queue or subscription.
    Repeated,
}

impl Harm {
    /// From the worst to the least.
    pub const ALL: [Self; 6] =
        [Self::Lost, Self::Stuck, Self::Reordered, Self::Stranded, Self::Refused, Self::Repeated];
    /// Their names, in that order.
    pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

    /// As files and reports spell it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What it counts, as a sentence.
    pub fn help(self) -> &'static str {
        match self {
            Self::Lost => "Messages whose send was confirmed, and that are gone without having been processed.",
            Self::Stuck => "Messages that still wait after everything has healed and drained.",
            Self::Reordered => "Messages of one unit-of-order that were processed out of order.",
            Self::Stranded => "Messages that nobody could reach at the end of the outage.",
            Self::Refused => "Sends that failed.",
            Self::Repeated => "Messages whose work a consumer began more than once.",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RehearsalSettings {
    /// Unset, it is long enough for the domain's own failover delays.
    pub outage_ms: Option<u64>,
    /// As written.
    pub forbid: Option<Vec<Harm>>,
}

impl RehearsalSettings {
    /// Worst first.
    pub fn forbidden(&self) -> Vec<Harm> {
        let listed = self.forbid.as_deref().unwrap_or(&[Harm::Lost, Harm::Stuck]);
        Harm::ALL.into_iter().filter(|harm| listed.contains(harm)).collect()
    }
}
