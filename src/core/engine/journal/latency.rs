//! How long messages took from their send to their acknowledgement.

use crate::engine::chunk_map::ChunkMap;

/// Times are counted by their first three digits, which bounds the memory and keeps those under a second exact.
const EXACT_BELOW_MS: u64 = 1000;

#[derive(Clone, Default)]
pub struct Latencies {
    counts: ChunkMap<u64, u64>,
    total: u64,
    longest_ms: u64,
}

impl Latencies {
    pub fn record(&mut self, latency_ms: u64) {
        let mut unit_ms = 1;
        while latency_ms / unit_ms >= EXACT_BELOW_MS {
            unit_ms *= 10;
        }
        let kept_ms = latency_ms - latency_ms % unit_ms;
        match self.counts.get_mut(&kept_ms) {
            Some(count) => *count += 1,
            None => self.counts.insert(kept_ms, 1),
        }
        self.total += 1;
        self.longest_ms = self.longest_ms.max(latency_ms);
    }

    /// By nearest rank: the shortest time that this share of the messages did not exceed.
    pub fn percentile_ms(&self, percent: u64) -> Option<u64> {
        let (rank, mut seen) = ((self.total * percent).div_ceil(100), 0);
        let &(kept_ms, _) = self.counts.iter().find(|(_, count)| {
            seen += count;
            seen >= rank
        })?;
        Some(if rank == self.total { self.longest_ms } else { kept_ms })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(times_ms: impl IntoIterator<Item = u64>) -> Latencies {
        let mut latencies = Latencies::default();
        times_ms.into_iter().for_each(|time_ms| latencies.record(time_ms));
        latencies
    }

    #[test]
    fn a_percentile_is_the_nearest_rank() {
        let latencies = of([50, 15, 40, 20, 35]);
        assert_eq!([30, 40, 50, 100].map(|percent| latencies.percentile_ms(percent)), [20, 20, 35, 50].map(Some));
        assert_eq!(of([]).percentile_ms(50), None);
    }

    #[test]
    fn long_times_keep_three_digits_and_the_longest_keeps_all() {
        let latencies = of(1..=123_456);
        assert_eq!([50, 99, 100].map(|percent| latencies.percentile_ms(percent)), [61_700, 122_000, 123_456].map(Some));
        assert_eq!(latencies.counts.len(), 999 + 900 + 900 + 24);
    }
}
