//! How busy each consumer and bean is, over all its instances or threads (LAT-3).

use crate::engine::AppId;

/// "Lately" covers the last one to two of these.
const WINDOW_MS: u64 = 4096;

/// Summed over threads, each counted while it is connected.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Usage {
    busy_ms: u64,
    thread_ms: u64,
}

impl Usage {
    pub fn since(self, earlier: Self) -> Self {
        // A warm-up that is lengthened in mid-run takes time back.
        Self {
            busy_ms: self.busy_ms.saturating_sub(earlier.busy_ms),
            thread_ms: self.thread_ms.saturating_sub(earlier.thread_ms),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { busy_ms: self.busy_ms + other.busy_ms, thread_ms: self.thread_ms + other.thread_ms }
    }

    /// From 0 to 1. None if no thread was there.
    pub fn utilization(self) -> Option<f64> {
        (self.thread_ms > 0).then(|| (self.busy_ms as f64 * 1e6 / self.thread_ms as f64).round() / 1e6)
    }
}

#[derive(Clone, Copy, Default)]
struct Workload {
    threads: u64,
    busy: u64,
    /// The usage from the start until `since_ms`.
    since_ms: u64,
    total: Usage,
    /// That total at the end of the warm-up, and where the last two windows began.
    warm_up: Usage,
    windows: [Usage; 2],
}

impl Workload {
    fn total_at(&self, at_ms: u64) -> Usage {
        let span_ms = at_ms - self.since_ms;
        self.total.plus(Usage { busy_ms: self.busy * span_ms, thread_ms: self.threads * span_ms })
    }

    fn reach(&mut self, now_ms: u64, warm_up_ms: u64) {
        if self.since_ms < warm_up_ms {
            self.warm_up = self.total_at(now_ms.min(warm_up_ms));
        }
        let window_ms = now_ms - now_ms % WINDOW_MS;
        if window_ms > self.since_ms {
            let before_ms = window_ms - WINDOW_MS;
            let before = if before_ms > self.since_ms { self.total_at(before_ms) } else { self.windows[1] };
            self.windows = [before, self.total_at(window_ms)];
        }
        (self.total, self.since_ms) = (self.total_at(now_ms), now_ms);
    }
}

/// By `AppId`.
#[derive(Clone, Default)]
pub(super) struct Workloads {
    all: Vec<Workload>,
    warm_up_ms: u64,
}

impl Workloads {
    pub fn set_warm_up_ms(&mut self, warm_up_ms: u64) {
        self.warm_up_ms = warm_up_ms;
    }

    #[inline(always)]
    fn now(&mut self, app: AppId, now_ms: u64) -> &mut Workload {
        let workload = &mut self.all[app.0 as usize];
        if workload.since_ms != now_ms {
            workload.reach(now_ms, self.warm_up_ms);
        }
        workload
    }

    pub fn add_thread(&mut self, app: AppId, now_ms: u64) {
        self.all.resize(self.all.len().max(app.0 as usize + 1), Workload::default());
        self.now(app, now_ms).threads += 1;
    }

    pub fn remove_thread(&mut self, app: AppId, now_ms: u64) {
        self.now(app, now_ms).threads -= 1;
    }

    /// Gives how many threads are at work with this one.
    #[inline(always)]
    pub fn begin_work(&mut self, app: AppId, now_ms: u64) -> u64 {
        let workload = self.now(app, now_ms);
        workload.busy += 1;
        workload.busy
    }

    #[inline(always)]
    pub fn end_work(&mut self, app: AppId, now_ms: u64) {
        self.now(app, now_ms).busy -= 1;
    }

    fn at(&self, app: AppId, at_ms: u64) -> Workload {
        let mut workload = self.all.get(app.0 as usize).copied().unwrap_or_default();
        workload.reach(at_ms, self.warm_up_ms);
        workload
    }

    pub fn busy_threads(&self, app: AppId) -> u64 {
        self.all.get(app.0 as usize).map_or(0, |workload| workload.busy)
    }

    /// Since the warm-up (LAT-5).
    pub fn usage(&self, app: AppId, at_ms: u64) -> Usage {
        let Workload { total, warm_up, .. } = self.at(app, at_ms);
        total.since(warm_up)
    }

    pub fn each_usage(&self, at_ms: u64) -> Vec<Usage> {
        (0..self.all.len() as u32).map(|app| self.usage(AppId(app), at_ms)).collect()
    }

    /// In the last four to eight seconds. Nothing once all its threads are gone.
    pub fn recent_usage(&self, app: AppId, at_ms: u64) -> Usage {
        let Workload { threads, total, windows, .. } = self.at(app, at_ms);
        if threads == 0 { Usage::default() } else { total.since(windows[0]) }
    }
}
