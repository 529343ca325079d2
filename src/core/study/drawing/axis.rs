//! Axes with round ticks, in counts or in time.

use super::{Anchor, Ink, Svg, px, text_width};
use crate::sim::series::Unit;

const SECONDS: [f64; 16] =
    [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0, 7200.0, 21_600.0, 43_200.0];
const DAY_MS: f64 = 86_400_000.0;

/// From 0 to a round top, in round steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub top: f64,
    step: f64,
}

/// The least of 1, 2, 5, 10, 20 ... times `first` that is at least `least`.
fn round_step(first: f64, least: f64) -> f64 {
    let powers = std::iter::successors(Some(first), |power| Some(power * 10.0));
    powers.flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * power)).find(|&step| step >= least).unwrap_or(least)
}

fn time_step_ms(least_ms: f64) -> f64 {
    let on_clock = SECONDS.map(|seconds| seconds * 1000.0).into_iter().find(|&step_ms| step_ms >= least_ms);
    if least_ms <= 500.0 { round_step(1.0, least_ms) } else { on_clock.unwrap_or_else(|| round_step(DAY_MS, least_ms)) }
}

/// At most about `most` round times between two others.
pub fn time_ticks(from_ms: u64, to_ms: u64, most: f64) -> impl Iterator<Item = u64> {
    let step_ms = time_step_ms((to_ms - from_ms) as f64 / most.max(1.0)) as u64;
    (from_ms.div_ceil(step_ms)..=to_ms / step_ms).map(move |count| count * step_ms)
}

impl Scale {
    /// With at most `steps` steps.
    pub fn up_to(peak: f64, unit: Unit, steps: f64) -> Self {
        let least = if peak > 0.0 { peak / steps.floor().max(1.0) } else { 1.0 };
        let step = match unit {
            Unit::Ms => time_step_ms(least),
            Unit::Percent if (20.0..=25.0).contains(&least) => 25.0,
            Unit::Count if peak >= 1.0 => round_step(1.0, least),
            Unit::Count | Unit::Percent => round_step(0.01, least),
        };
        Self { top: (peak / step - 1e-9).ceil().max(1.0) * step, step }
    }

    pub fn ticks(self) -> impl Iterator<Item = f64> {
        (0..=(self.top / self.step).round() as u32).map(move |count| f64::from(count) * self.step)
    }
}

/// The part of a drawing between its axes.
#[derive(Clone, Copy)]
pub(super) struct Plot {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    scale: Scale,
}

impl Plot {
    /// Draws the grid and its labels between two heights.
    pub fn new(svg: &mut Svg, (top, bottom): (f64, f64), peak: f64, unit: Unit) -> Self {
        let bottom = bottom.max(top + 20.0);
        let scale = Scale::up_to(peak, unit, ((bottom - top) / 22.0).clamp(2.0, 6.0));
        let label = |tick: f64| if tick == 0.0 { "0".to_owned() } else { unit.worded(tick) };
        let left = scale.ticks().map(|tick| text_width(&label(tick))).fold(0.0, f64::max) + 7.0;
        let plot = Self { left, right: svg.width - 4.0, top, bottom, scale };
        for tick in scale.ticks() {
            svg.line(&format!("M{} {}H{}", px(left), plot.y(tick), px(plot.right)), Ink::Line, 1.0, false);
            svg.text((left - 6.0, plot.y(tick) + 4.0), Anchor::End, Ink::Soft, &label(tick));
        }
        plot
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    /// `part` is from 0 to 1.
    pub fn x(self, part: f64) -> f64 {
        px(self.left + self.width() * part)
    }

    pub fn y(self, value: f64) -> f64 {
        px(self.bottom - (self.bottom - self.top) * (value / self.scale.top).clamp(0.0, 1.0))
    }

    /// From left to right. One that would touch the one before is left out.
    pub fn label_below(self, svg: &mut Svg, labels: impl Iterator<Item = (f64, String)>) {
        let mut taken = f64::MIN;
        for (x, text) in labels {
            let half = text_width(&text) / 2.0;
            let middle = x.min(svg.width - half).max(half);
            if middle - half >= taken {
                svg.text((middle, self.bottom + 14.0), Anchor::Middle, Ink::Soft, &text);
                taken = middle + half + 6.0;
            }
        }
    }
}
