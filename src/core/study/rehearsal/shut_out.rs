//! Tells a producer that cannot send at all from one that loses a few sends (REH-6).

use super::course::CheckedRun;
use crate::engine::AppId;
use crate::scenario::{Command, Step};
use crate::sim::ClientView;

/// This long before the healing, a producer that seems shut out tries this many sends.
const PROBE_MS: u64 = 2000;
const PROBE_SENDS: u64 = 6;

impl CheckedRun {
    /// Runs through a span in which something is down. Gives the producers that are shut out, and those that are served.
    pub fn watch_producers(&mut self, from_ms: u64, to_ms: u64) -> (Vec<AppId>, Vec<AppId>) {
        let counts = |run: &Self, app| run.simulation.client(app).map(|it| it.produced).unwrap_or_default();
        let length_ms = to_ms.saturating_sub(from_ms);
        self.run_before(from_ms.min(to_ms));
        let struck = self.producers();
        // An outage may begin late, as when a lease ends.
        self.run_before(to_ms - length_ms / 3);
        let settled: Vec<_> = struck.iter().map(|it| counts(self, it.app).sent).collect();
        self.run_before(to_ms - PROBE_MS.min(length_ms / 4));

        // Its last sends may have failed by chance, or long ago. So in a copy of the run it tries a few more.
        let is_silent = |run: &Self, it: &ClientView, sent: u64| counts(run, it.app).sent <= sent;
        let suspects = struck.iter().zip(&settled).filter(|&(it, &sent)| is_silent(self, it, sent));
        let mut suspects: Vec<_> = suspects.collect();
        let probe =
            suspects.iter().any(|(it, _)| counts(self, it.app).failed > it.produced.failed).then(|| self.clone());
        self.run_before(to_ms);
        suspects.retain(|&(it, &sent)| is_silent(self, it, sent) && counts(self, it.app).failed > it.produced.failed);
        let served = struck.iter().zip(&settled).filter(|&(it, &sent)| !is_silent(self, it, sent));
        let mut served: Vec<_> = served.map(|(it, _)| it.app).collect();
        let Some(mut probe) = probe.filter(|_| !suspects.is_empty()) else { return (Vec::new(), served) };
        let send = |it: &ClientView| Command::Send { client: it.name.clone(), count: Some(PROBE_SENDS) };
        probe.add_steps(&Vec::from_iter(
            suspects.iter().map(|(it, _)| Step { at_ms: probe.next_ms, command: send(it) }),
        ));
        probe.run_before(to_ms);
        served.extend(suspects.extract_if(.., |&mut (it, &sent)| !is_silent(&probe, it, sent)).map(|(it, _)| it.app));
        (suspects.into_iter().map(|(it, _)| it.app).collect(), served)
    }
}
