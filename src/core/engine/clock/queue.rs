//! The queue of the broker's timers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Events leave by their time; those of one instant leave in the order of `E`.
#[derive(Clone)]
pub struct EventQueue<E>(BinaryHeap<Reverse<(u64, E)>>);

impl<E: Ord> Default for EventQueue<E> {
    fn default() -> Self {
        Self(BinaryHeap::new())
    }
}

impl<E: Ord> EventQueue<E> {
    pub fn push(&mut self, at_ms: u64, event: E) {
        self.0.push(Reverse((at_ms, event)));
    }

    /// The next event, and when it is due.
    pub fn peek(&self) -> Option<(u64, &E)> {
        self.0.peek().map(|Reverse((at_ms, event))| (*at_ms, event))
    }

    pub fn next_ms(&self) -> Option<u64> {
        self.peek().map(|(at_ms, _)| at_ms)
    }

    pub fn pop(&mut self) -> Option<(u64, E)> {
        self.0.pop().map(|Reverse(next)| next)
    }

    /// In no particular order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = &E> {
        self.0.iter().map(|Reverse((_, event))| event)
    }
}

impl<E: Ord> FromIterator<(u64, E)> for EventQueue<E> {
    fn from_iter<I: IntoIterator<Item = (u64, E)>>(events: I) -> Self {
        Self(events.into_iter().map(Reverse).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_leave_by_time_and_then_in_their_own_order() {
        let mut queue: EventQueue<char> = [(20, 'a'), (10, 'c'), (10, 'b')].into_iter().collect();
        queue.push(5, 'z');
        let left: Vec<_> = std::iter::from_fn(|| queue.pop()).collect();
        assert_eq!(left, [(5, 'z'), (10, 'b'), (10, 'c'), (20, 'a')]);
    }
}
