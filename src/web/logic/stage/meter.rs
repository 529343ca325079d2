//! Measures the flow on one leg, and decides when it is drawn as a rate rather than as dots.

use std::collections::VecDeque;

use crate::numbers::count;

const BUCKET_MS: f64 = 250.0;
const BUCKETS: usize = 6;
/// In messages a real second: dots turn into a flow above the second mark, and back below the first, so that a flow
/// near one of them does not flicker.
const MARKS: (f64, f64) = (7.0, 13.0);

#[derive(Clone, Copy, Default)]
struct Bucket {
    messages: f64,
    missed: bool,
    /// Some events stood for several, so the count is an estimate.
    is_sampled: bool,
    simulated_ms: u64,
}

#[derive(Default)]
pub struct Meter {
    open: Bucket,
    /// In real and in simulated time.
    opened: Option<(f64, u64)>,
    closed: VecDeque<Bucket>,
    is_flowing: bool,
}

impl Meter {
    pub fn count(&mut self, messages: f64) {
        self.open.messages += messages;
        self.open.is_sampled |= messages > 1.0;
    }

    /// The message just counted got no dot.
    pub fn miss(&mut self) {
        self.open.missed = true;
    }

    /// `span` is the simulated time that the frame covered.
    pub fn advance(&mut self, now_ms: f64, span: (u64, u64)) {
        let (since_ms, simulated_since_ms) = *self.opened.get_or_insert((now_ms, span.0));
        if now_ms - since_ms < BUCKET_MS {
            return;
        }
        self.open.simulated_ms = span.1.saturating_sub(simulated_since_ms);
        self.closed.push_front(std::mem::take(&mut self.open));
        self.closed.truncate(BUCKETS);
        self.opened = Some((now_ms, span.1));
        // One burst is no flow, so the slower of the last two buckets decides.
        let recent = |index| self.closed.get(index).map_or(0.0, |bucket: &Bucket| bucket.messages);
        let rate = recent(0).min(recent(1)) * 1000.0 / (now_ms - since_ms);
        self.is_flowing = rate > if self.is_flowing { MARKS.0 } else { MARKS.1 };
    }

    pub fn is_flowing(&self) -> bool {
        self.is_flowing
    }

    pub fn is_idle(&self) -> bool {
        self.open.messages == 0.0 && self.closed.iter().all(|bucket| bucket.messages == 0.0)
    }

    /// The rate in messages a simulated second, and its label. None while dots tell the whole story.
    pub fn reading(&self) -> Option<(f64, String)> {
        if !self.closed.iter().any(|bucket| bucket.missed) {
            return None;
        }
        let messages: f64 = self.closed.iter().map(|bucket| bucket.messages).sum();
        let simulated_ms: u64 = self.closed.iter().map(|bucket| bucket.simulated_ms).sum();
        let is_burst = self.closed.iter().filter(|bucket| bucket.messages > 0.0).count() == 1;
        if is_burst || simulated_ms == 0 {
            let sign = if self.closed.iter().any(|bucket| bucket.is_sampled) { "≈" } else { "+" };
            return Some((messages, format!("{sign}{}", count(messages.round() as u64))));
        }
        let rate = messages * 1000.0 / simulated_ms as f64;
        Some((
            rate,
            if rate < 0.95 {
                format!("0.{}/s", (rate * 10.0).round() as u8)
            } else {
                format!("{}/s", count(rate.round() as u64))
            },
        ))
    }
}
