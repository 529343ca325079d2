//! Many durations in constant memory.

use std::rc::Rc;

use serde::Serialize;

use crate::engine::memory::MemoryEstimate;

/// That makes a bucket at most 1/128 of its values wide, and those below 256 exact.
const SIGNIFICANT_DIGITS: u8 = 2;

/// Durations in milliseconds. Percentiles are by nearest rank, within 1%; the rest is exact. All is 0 without any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Distribution {
    pub count: u64,
    pub mean: f64,
    pub p50: u64,
    pub p95: u64,
    pub p99: u64,
    pub max: u64,
}

/// Its buckets take no room until they are used, and its clones share them until then.
#[derive(Clone, Default)]
pub struct Histogram {
    recorded: Option<Rc<Recorded>>,
    /// The last duration, and how often in a row it came. Consumers that keep up give the same one for long stretches.
    latest_ms: u64,
    repeats: u64,
}

#[derive(Clone)]
struct Recorded {
    buckets: hdrhistogram::Histogram<u64>,
    sum_ms: f64,
    least_ms: u64,
    most_ms: u64,
}

impl Recorded {
    fn shared() -> Rc<Self> {
        let buckets = hdrhistogram::Histogram::new(SIGNIFICANT_DIGITS).expect("the precision is allowed");
        Rc::new(Self { buckets, sum_ms: 0.0, least_ms: u64::MAX, most_ms: 0 })
    }

    /// Any value of a bucket may stand for it. The roundest gives back the 3,000 ms that somebody typed.
    fn stand_in_ms(&self, bucket_ms: u64) -> u64 {
        let from_ms = self.buckets.lowest_equivalent(bucket_ms).max(self.least_ms);
        let to_ms = self.buckets.highest_equivalent(bucket_ms).min(self.most_ms);
        let multiples = (0..=to_ms.max(1).ilog10()).rev().map(|digits| to_ms - to_ms % 10_u64.pow(digits));
        multiples.into_iter().find(|&round_ms| round_ms >= from_ms).unwrap_or(to_ms)
    }

    fn used_buckets(&self) -> Vec<(u64, u64)> {
        let used = self.buckets.iter_recorded();
        used.map(|bucket| (self.stand_in_ms(bucket.value_iterated_to()), bucket.count_at_value())).collect()
    }

    fn percentiles_ms<const N: usize>(&self, percentages: [u64; N]) -> [u64; N] {
        let (all, buckets) = (self.buckets.len(), self.used_buckets());
        percentages.map(|percent| {
            let (rank, mut seen) = ((all * percent).div_ceil(100), 0);
            let found = buckets.iter().find(|(_, count)| {
                seen += count;
                seen >= rank
            });
            found.filter(|_| rank < all).map_or(self.most_ms, |&(duration_ms, _)| duration_ms)
        })
    }
}

impl Histogram {
    #[inline(always)]
    pub fn record(&mut self, duration_ms: u64) {
        if duration_ms != self.latest_ms {
            self.file_latest();
            self.latest_ms = duration_ms;
        }
        self.repeats += 1;
    }

    fn file_latest(&mut self) {
        let (duration_ms, count @ 1..) = (self.latest_ms, std::mem::take(&mut self.repeats)) else { return };
        let own = Rc::make_mut(self.recorded.get_or_insert_with(Recorded::shared));
        own.buckets.record_n(duration_ms, count).expect("it grows to hold any time");
        own.sum_ms += duration_ms as f64 * count as f64;
        (own.least_ms, own.most_ms) = (own.least_ms.min(duration_ms), own.most_ms.max(duration_ms));
    }

    /// With the latest durations in their bucket.
    fn whole(&self) -> Option<Rc<Recorded>> {
        let mut copy = self.clone();
        copy.file_latest();
        copy.recorded
    }

    pub fn add(&mut self, other: &Self) {
        if other.repeats > 0 {
            self.record(other.latest_ms);
            self.repeats += other.repeats - 1;
        }
        let (Some(own), Some(other)) = (&mut self.recorded, &other.recorded) else {
            return self.recorded = self.recorded.take().or_else(|| other.recorded.clone());
        };
        let own = Rc::make_mut(own);
        own.buckets.add(&other.buckets).expect("it grows to hold any time");
        own.sum_ms += other.sum_ms;
        (own.least_ms, own.most_ms) = (own.least_ms.min(other.least_ms), own.most_ms.max(other.most_ms));
    }

    pub fn count(&self) -> u64 {
        self.repeats + self.recorded.as_ref().map_or(0, |own| own.buckets.len())
    }

    /// Each bucket in use, from the shortest: a duration in it, and its count.
    pub fn buckets(&self) -> Vec<(u64, u64)> {
        self.whole().map_or_else(Vec::new, |own| own.used_buckets())
    }

    /// For each percentage, the shortest duration that this share did not exceed. None without any.
    pub fn percentiles_ms<const N: usize>(&self, percentages: [u64; N]) -> Option<[u64; N]> {
        Some(self.whole()?.percentiles_ms(percentages))
    }

    pub fn distribution(&self) -> Distribution {
        let Some(own) = self.whole() else { return Distribution::default() };
        let [p50, p95, p99] = own.percentiles_ms([50, 95, 99]);
        let mean = (own.sum_ms * 1000.0 / self.count() as f64).round() / 1000.0;
        Distribution { count: self.count(), mean, p50, p95, p99, max: own.most_ms }
    }

    pub(in crate::engine) fn weigh(&self, estimate: &mut MemoryEstimate) {
        if let Some(own) = &self.recorded {
            estimate.add_chunk(Rc::as_ptr(own).addr(), self.bytes(), &mut std::iter::empty());
        }
    }

    fn bytes(&self) -> usize {
        self.recorded.as_ref().map_or(0, |own| size_of::<Recorded>() + own.buckets.distinct_values() * size_of::<u64>())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of(durations_ms: impl IntoIterator<Item = u64>) -> Histogram {
        let mut histogram = Histogram::default();
        durations_ms.into_iter().for_each(|duration_ms| histogram.record(duration_ms));
        histogram
    }

    #[test]
    fn lat_01_a_percentile_is_the_nearest_rank() {
        assert_eq!(of([50, 15, 40, 20, 35]).percentiles_ms([30, 40, 50, 100]), Some([20, 20, 35, 50]));
        assert_eq!(of([3000, 1, 3000, 3000, 9001]).percentiles_ms([50]), Some([3000]));
        assert_eq!(of([]).distribution(), Distribution::default());
    }

    #[test]
    fn lat_01_memory_depends_on_the_longest_duration_and_not_on_their_number() {
        let hour_ms = 3_600_000;
        assert_eq!(of(0..hour_ms).bytes(), of([hour_ms, 0]).bytes());
        assert!(of([hour_ms, 0]).bytes() < 20_000);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn lat_01_percentiles_are_within_one_percent_and_the_rest_is_exact(
            mut all in prop::collection::vec((0..40_u32, any::<u64>()).prop_map(|(bits, n)| n % (1 << bits)), 1..300),
        ) {
            let (first, second) = all.split_at(all.len() / 2);
            let mut joined = of(first.iter().copied());
            joined.add(&of(second.iter().copied()));
            let Distribution { count, mean, p50, p95, p99, max } = joined.distribution();
            all.sort_unstable();
            prop_assert_eq!((count, Some(&max)), (all.len() as u64, all.last()));
            prop_assert!((mean - all.iter().sum::<u64>() as f64 / count as f64).abs() < 0.001);
            for (percent, given) in [(50, p50), (95, p95), (99, p99)] {
                let exact = all[(all.len() * percent).div_ceil(100) - 1];
                prop_assert!(given.abs_diff(exact) * 100 <= exact, "p{} is {}, not {}", percent, exact, given);
            }
        }
    }
}
