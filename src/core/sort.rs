//! One stable sort for every type, away from a message's path.
//!
//! The standard library compiles its sort anew for each type and each comparison, at 2 kB of the page's download a
//! time. This one sorts positions, so it is compiled once.

use std::cmp::Ordering;

pub trait OrderBy<T> {
    /// As `sort_by`.
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// As `sort_by_cached_key`.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> OrderBy<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let order = sorted_positions(self.len(), &mut |one, other| compare(&self[one], &self[other]));
        permute(order, &mut |one, other| self.swap(one, other));
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<_> = self.iter().map(key).collect();
        let order = sorted_positions(self.len(), &mut |one, other| keys[one].cmp(&keys[other]));
        permute(order, &mut |one, other| self.swap(one, other));
    }
}

fn sorted_positions(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by(|&one, &other| compare(one, other));
    order
}

/// Brings what is at `order[n]` to `n`, cycle by cycle.
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut at = start;
        while order[at] != start {
            let from = std::mem::replace(&mut order[at], at);
            swap(at, from);
            at = from;
        }
        order[at] = at;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn it_gives_the_order_of_the_standard_stable_sort(items in proptest::collection::vec((0..9_u8, 0..99_u8), 0..60)) {
            let [mut expected, mut by_key, mut by_comparison] = [(); 3].map(|()| items.clone());
            expected.sort_by_key(|item| item.0);
            by_key.order_by_key(|item| item.0);
            by_comparison.order_by(|one, other| one.0.cmp(&other.0));
            assert_eq!([&by_key, &by_comparison], [&expected; 2]);
        }
    }
}
