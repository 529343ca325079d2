//! What the commands that make many runs share: their threads and their progress bar.

use std::num::NonZero;
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

#[derive(clap::Args)]
pub(super) struct Threads {
    /// How many runs to make at once. Unset, one for each core
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Threads {
    pub fn count(&self) -> NonZero<usize> {
        let asked = self.jobs.and_then(|jobs| NonZero::new(jobs.into()));
        asked.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN)
    }
}

/// `things` is a plural. It shows only on a terminal.
pub(super) fn progress_bar(count: u64, things: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} {msg}, {eta} left");
    ProgressBar::new(count).with_style(style.expect("the template is valid")).with_message(things)
}
