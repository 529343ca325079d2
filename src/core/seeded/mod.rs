//! Seeded tests: the one harness that runs them, the generator of scenarios, and the checks of those.

mod applications;
mod bridges;
mod calls;
mod engine_state;
mod failures;
pub mod generate;
mod invariants;
mod load;
mod reach;
mod spring;

use std::num::NonZero;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

use proptest::test_runner::{Config, RngSeed};

use crate::engine::{Interest, Ledger};
use crate::scenario::Scenario;

pub const EVERYTHING: Interest = Interest { log: true, events: true, decisions: true, writes: true };

/// Runs `test` on all cores, and gives its results in the order of the seeds. It ends at the first seed that panics.
#[track_caller]
pub fn each_seed<T: Send>(seeds: Range<u64>, test: impl Fn(u64) -> T + Sync) -> Vec<T> {
    try_each_seed(seeds, test).unwrap_or_else(|seed| panic!("seed {seed} fails"))
}

/// Likewise, and prints the scenario of a seed that fails, as a file that the page and `run` open.
#[track_caller]
pub fn each_scenario<T: Send>(
    seeds: Range<u64>,
    make: fn(u64) -> Scenario,
    test: impl Fn(Scenario) -> T + Sync,
) -> Vec<T> {
    try_each_seed(seeds, |seed| test(make(seed))).unwrap_or_else(|seed| {
        println!("{}", make(seed).to_yaml());
        panic!("seed {seed} fails, for the reason above its scenario")
    })
}

/// The error is the least seed that fails.
fn try_each_seed<T: Send>(seeds: Range<u64>, test: impl Fn(u64) -> T + Sync) -> Result<Vec<T>, u64> {
    let (next, end) = (AtomicU64::new(seeds.start), AtomicU64::new(seeds.end));
    let work = || {
        let mine = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&seed| seed < end.load(Relaxed));
        let outcomes = mine.map(|seed| {
            let outcome = catch_unwind(AssertUnwindSafe(|| test(seed)));
            outcome.map(|result| (seed, result)).map_err(|_| end.fetch_min(seed, Relaxed))
        });
        outcomes.flatten().collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    results.sort_by_key(|&(seed, _)| seed);
    match end.into_inner() {
        failed if failed < seeds.end => Err(failed),
        _ => Ok(results.into_iter().map(|(_, result)| result).collect()),
    }
}

/// For property tests: the same cases in every run, and no files left behind.
pub fn fixed_cases(seed: u64) -> Config {
    Config { rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_balanced(it: &Ledger) {
    let held = it.waiting + it.in_flight + it.stranded;
    let ended = it.consumed + it.expired + it.discarded + it.rolled_back + it.assembled + it.lost_total();
    assert_eq!(it.sent + it.recovered + it.copies, held + ended, "{it:?}");
}

#[test]
fn the_harness_keeps_the_order_of_seeds_and_names_the_least_that_fails() {
    assert_eq!(try_each_seed(3..40, |seed| seed), Ok((3..40).collect()));
    assert_eq!(try_each_seed(3..40, |seed| assert!(seed < 17)), Err(17));
}
