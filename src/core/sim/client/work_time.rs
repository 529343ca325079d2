//! How long each message keeps a consumer or a bean at work (LOAD-6).

use std::rc::Rc;

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::check::ClientChecker;
use crate::domain::catalog::{MAX_TIME_MS, client as attr};
use crate::domain::{Attributes, Severity};
use crate::engine::random::Stream;
use crate::rule::Rule;

/// A uniform distribution reaches this many standard deviations to either side of its mean.
const UNIFORM_REACH: f64 = 1.732_050_807_568_877_2;

#[derive(Clone, Copy, Default, PartialEq, strum::EnumString)]
enum WorkDistribution {
    #[default]
    Fixed,
    Exponential,
    Uniform,
    LogNormal,
}

#[derive(Clone)]
pub(super) struct WorkTimes {
    means_ms: Rc<[u64]>,
    distribution: WorkDistribution,
    spread: f64,
    draws: Stream,
    /// What rounding to the clock has left over. The next message gets it, so the mean stays.
    remainder_ms: f64,
}

/// One message's work, in a form that follows an edit of the mean.
#[derive(Clone, Copy)]
pub(super) struct WorkDraw {
    turn: u64,
    times_the_mean: f64,
}

impl WorkTimes {
    pub fn new(draws: Stream) -> Self {
        Self { means_ms: [0].into(), distribution: WorkDistribution::Fixed, spread: 0.0, draws, remainder_ms: 0.0 }
    }

    pub fn configure(&mut self, attributes: &Attributes) {
        self.means_ms = attributes.durations_ms(&attr::WORK).into();
        self.distribution = attributes.choice(&attr::WORK_DISTRIBUTION);
        self.spread = attributes.decimal(&attr::WORK_SPREAD);
    }

    #[inline]
    fn mean_ms(&self, turn: u64) -> u64 {
        if let [only_ms] = *self.means_ms {
            only_ms
        } else {
            self.means_ms[(turn % self.means_ms.len() as u64) as usize]
        }
    }

    /// For the message with this number, from 0.
    #[inline]
    pub fn draw(&mut self, turn: u64, slowdown: f64) -> (u64, WorkDraw) {
        if self.distribution == WorkDistribution::Fixed && slowdown == 1.0 {
            return (self.mean_ms(turn), WorkDraw { turn, times_the_mean: 1.0 });
        }
        let draw = WorkDraw { turn, times_the_mean: self.draw_around_one() * slowdown };
        let exact_ms = self.exact_ms(draw) + self.remainder_ms;
        let work_ms = (exact_ms + 0.5) as i64;
        self.remainder_ms = exact_ms - work_ms as f64;
        (work_ms as u64, draw)
    }

    /// By the present mean.
    pub fn exact_ms(&self, draw: WorkDraw) -> f64 {
        (self.mean_ms(draw.turn) as f64 * draw.times_the_mean).min(MAX_TIME_MS as f64)
    }

    fn draw_around_one(&mut self) -> f64 {
        match self.distribution {
            WorkDistribution::Fixed => 1.0,
            WorkDistribution::Exponential => self.draws.sample(Exp1),
            WorkDistribution::Uniform => 1.0 + self.spread * UNIFORM_REACH * self.draws.random_range(-1.0..1.0),
            // Not the library's LogNormal, which would take exp from the platform.
            WorkDistribution::LogNormal => {
                let (variance, normal): (_, f64) =
                    (libm::log1p(self.spread * self.spread), self.draws.sample(StandardNormal));
                libm::exp(normal * variance.sqrt() - variance / 2.0)
            }
        }
    }
}

pub(super) fn check(checker: &mut ClientChecker) {
    let values = checker.attributes;
    let (distribution, spread) = (values.choice(&attr::WORK_DISTRIBUTION), values.decimal(&attr::WORK_SPREAD));
    match distribution {
        WorkDistribution::Uniform if spread * UNIFORM_REACH > 1.0 => {
            let message = format!("Uniform work with a workSpread of {spread} would take less than no time.");
            checker.report(
                Severity::Error,
                &attr::WORK_SPREAD,
                Rule::LOAD_6,
                message,
                "Use 0.577 or less, or LogNormal.",
            );
        }
        WorkDistribution::Fixed if values.has(&attr::WORK_SPREAD) && spread > 0.0 => {
            let message = "Its work is Fixed, so workSpread does nothing.";
            let way_out = "Set workDistribution to Uniform or LogNormal.";
            checker.report(Severity::Warning, &attr::WORK_SPREAD, Rule::LOAD_6, message, way_out);
        }
        WorkDistribution::Fixed
        | WorkDistribution::Exponential
        | WorkDistribution::Uniform
        | WorkDistribution::LogNormal => {}
    }
}
