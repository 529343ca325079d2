//! Numbered jobs on several threads. Values share their parts without locks, so each thread reads a scenario of its own.

use std::num::NonZero;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;

use jms_sandbox_core::scenario::Scenario;

/// Each thread makes a plan and takes jobs below `count` until none is left. `take` gets the results as they come.
pub fn spread<P, T: Send>(
    scenario: &Scenario,
    (threads, count): (NonZero<usize>, u64),
    plan: impl Fn(Rc<Scenario>) -> P + Sync,
    job: impl Fn(&P, u64) -> T + Sync,
    mut take: impl FnMut(u64, T),
) {
    let (text, next, (sender, results)) = (scenario.to_json(), AtomicU64::new(0), mpsc::channel());
    let work = |sender: mpsc::Sender<_>| {
        let plan = plan(Rc::new(Scenario::parse_stored(&text).expect("a scenario reads what it wrote")));
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        numbers
            .take_while(|&number| number < count)
            .try_for_each(|number| sender.send((number, job(&plan, number))).ok())
    };
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, threads.get().min(count as usize)) {
            scope.spawn(|| work(sender));
        }
        results.into_iter().for_each(|(number, result)| take(number, result));
    });
}
