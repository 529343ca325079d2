//! A mean over seeds, with its confidence interval.

use serde::{Deserialize, Serialize};

/// The 97.5th percentile of Student's t, for 1 to 10 degrees of freedom.
const FEW_DEGREES: [f64; 10] =
    [12.706_205, 4.302_653, 3.182_446, 2.776_445, 2.570_582, 2.446_912, 2.364_624, 2.306_004, 2.262_157, 2.228_139];

/// A figure's mean over the seeds. `low` and `high` bound its 95% confidence interval; with one seed they are the mean.
/// No figure of a report is negative, so neither is `low`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

fn student_t(degrees: usize) -> f64 {
    // Beyond the table, Fisher's series in 1/n is good to four decimals.
    let series = |n: f64| 1.959_964 + (2.372_271 + (2.822_499 + (2.555_850 + 1.589_534 / n) / n) / n) / n;
    FEW_DEGREES.get(degrees - 1).copied().unwrap_or_else(|| series(degrees as f64))
}

impl Estimate {
    /// Of one sample or more.
    pub(super) fn of(samples: &[f64]) -> Self {
        if samples.iter().all(|&sample| sample == samples[0]) {
            return Self { mean: samples[0], low: samples[0], high: samples[0] };
        }
        let count = samples.len() as f64;
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - mean) * (sample - mean)).sum::<f64>() / (count - 1.0);
        let margin = student_t(samples.len() - 1) * (variance / count).sqrt();
        Self { mean, low: (mean - margin).max(0.0), high: mean + margin }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sweep_02_the_interval_is_students() {
        // The standard error of 1 to 5 is the root of a half.
        let Estimate { mean, low, high } = Estimate::of(&[1.0, 2.0, 3.0, 4.0, 5.0]);
        assert!(mean == 3.0 && (high - 4.963).abs() < 0.001 && (low - 1.037).abs() < 0.001);
        for (degrees, tabled) in [(11, 2.2010), (20, 2.0860), (30, 2.0423), (120, 1.9799)] {
            assert!((student_t(degrees) - tabled).abs() < 0.0001, "{degrees}");
        }
    }
}
