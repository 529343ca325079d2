//! Draws one figure of a sweep: a curve with its confidence band for one setting, a heat map for two.

use super::axis::Plot;
use super::{Anchor, FILE_SIZE, Ink, LINE, Svg, fitted, px, text_width};
use crate::study::figure;
use crate::study::sweep::{Estimate, Results, Sweep, Vary};

/// With more points than this, a curve names none of their figures.
const MOST_LABELLED: usize = 12;

#[derive(Clone, Copy)]
pub struct SweepChart<'a> {
    pub sweep: &'a Sweep,
    pub results: &'a Results,
    /// The figure's dotted path.
    pub path: &'a str,
}

impl SweepChart<'_> {
    pub fn title(self) -> String {
        let settings: Vec<_> = self.sweep.varies.iter().map(Vary::title).collect();
        format!("{} by {}", figure::heading(&figure::name(self.path)), crate::plural::listed(settings))
    }

    /// Each row's shape has `data-row` with its index. With three settings or more, all but the last make the rows.
    pub fn draw(self, size: (f64, f64)) -> Svg {
        let mut svg = Svg::new(size);
        match &self.sweep.varies[..] {
            [] => {}
            [only] => self.curve(&mut svg, only),
            [.., across] => self.heat_map(&mut svg, across),
        }
        svg
    }

    pub fn draw_alone(self) -> Svg {
        let lines = [Some(self.sweep.size_in_words()), self.results.verdict(self.sweep)];
        self.draw(FILE_SIZE).titled(&self.title(), &lines.into_iter().flatten().collect::<Vec<_>>())
    }

    /// In the figure's unit.
    fn estimate(self, row: usize) -> Option<Estimate> {
        let (Estimate { mean, low, high }, (_, scale)) =
            (self.results.rows()[row].as_ref()?.figure(self.path)?, figure::unit(self.path));
        Some(Estimate { mean: mean * scale, low: low * scale, high: high * scale })
    }

    /// None without goals, or until the row is in.
    fn is_met(self, row: usize) -> Option<bool> {
        let has_goals = self.sweep.scenario.expect.is_some();
        self.results.rows()[row].as_ref().filter(|_| has_goals).map(|row| row.met == self.sweep.seeds)
    }

    fn row_group(self, svg: &mut Svg, index: usize, draw: impl FnOnce(&mut Svg)) {
        let Some(row) = &self.results.rows()[index] else { return };
        let outcome = row
            .error
            .clone()
            .unwrap_or_else(|| format!("{} {}", figure::name(self.path), row.figure_in_words(self.path)));
        let met = self.is_met(index).map(|_| format!("\nGoals met on {} of {} seeds", row.met, self.sweep.seeds));
        let tooltip = format!("{}: {outcome}{}", self.sweep.row_in_words(index).0, met.unwrap_or_default());
        svg.group(&format!("data-row=\"{index}\""), &tooltip, draw);
    }

    fn curve(self, svg: &mut Svg, vary: &Vary) {
        let (unit, scale) = figure::unit(self.path);
        let goal = self.sweep.goals().into_iter().find(|goal| goal.path().eq_ignore_ascii_case(self.path));
        let bound = goal.and_then(|goal| goal.range().into_iter().flatten().last()).map(|bound| bound * scale);
        let estimates: Vec<_> = (0..vary.values.len()).map(|row| self.estimate(row)).collect();
        // An overloaded row would flatten all that lies near the goal, so it is cut off at the top.
        let peak = estimates.iter().flatten().map(|it| it.high.min(it.mean * 2.0)).fold(0.0, f64::max);
        let is_near = |bound: &f64| estimates.iter().flatten().any(|it| it.mean <= bound * 3.0);
        let peak = bound
            .filter(|&bound| bound > 0.0)
            .filter(is_near)
            .map_or(peak, |bound| peak.min(bound * 4.0))
            .max(bound.unwrap_or(0.0));

        let mut legend = vec![(Ink::Series(0), false, "mean, with its 95% confidence band".to_owned(), String::new())];
        legend.extend(bound.map(|bound| (Ink::Ok, true, "goal".to_owned(), unit.worded(bound))));
        let has_miss = (0..vary.values.len()).any(|row| self.is_met(row) == Some(false));
        legend.extend(
            has_miss.then(|| (Ink::Danger, false, "a square misses a goal on some seed".to_owned(), String::new())),
        );
        let bottom = svg.legend(&legend) - 2.0 * LINE - 6.0;
        let plot = Plot::new(svg, (20.0, bottom), peak, unit);
        let numbers: Vec<_> = vary
            .values
            .iter()
            .enumerate()
            .map(|(row, value)| value.as_f64().filter(|_| vary.is_scale()).unwrap_or(row as f64))
            .collect();
        let span = numbers[numbers.len() - 1] - numbers[0];
        // Values such as 1, 10, 100 are spread evenly, since they would crowd at one end.
        let is_even = numbers.windows(2).all(|pair| (pair[1] - pair[0]) * numbers.len() as f64 * 3.0 >= span);
        let part = |row: usize| {
            if is_even { (numbers[row] - numbers[0]) / span } else { row as f64 / (numbers.len() - 1) as f64 }
        };
        let margin = (0.5 / numbers.len() as f64).max(0.03);
        let x = |row: usize| plot.x(if numbers.len() == 1 { 0.5 } else { margin + (1.0 - 2.0 * margin) * part(row) });
        let room = (plot.width() / numbers.len() as f64 - 8.0).max(70.0);
        plot.label_below(
            svg,
            vary.values.iter().enumerate().map(|(row, value)| (x(row), fitted(&vary.value_in_words(value), room))),
        );
        svg.text(
            (plot.x(0.5), plot.bottom + 2.0 * LINE + 1.0),
            Anchor::Middle,
            Ink::Text,
            &fitted(&vary.title(), plot.width()),
        );

        let known: Vec<_> = estimates.iter().enumerate().filter_map(|(row, it)| Some((row, (*it)?))).collect();
        for stretch in known.chunk_by(|one, next| vary.is_scale() && one.0 + 1 == next.0) {
            let points = |of: fn(&Estimate) -> f64| {
                stretch.iter().map(move |(row, it)| format!("{} {}", x(*row), plot.y(of(it))))
            };
            if let [(row, only)] = stretch {
                svg.rect(
                    [x(*row) - 9.0, plot.y(only.high), 18.0, plot.y(only.low) - plot.y(only.high)],
                    Ink::Series(0),
                    0.18,
                );
            } else {
                let outline: Vec<_> = points(|it| it.high).chain(points(|it| it.low).rev()).collect();
                svg.area(&format!("M{}z", outline.join("L")), Ink::Series(0), 0.18);
                svg.line(
                    &format!("M{}", points(|it| it.mean).collect::<Vec<_>>().join("L")),
                    Ink::Series(0),
                    2.0,
                    false,
                );
            }
        }
        if let Some(bound) = bound {
            svg.line(&format!("M{} {}H{}", px(plot.left), plot.y(bound), px(plot.right)), Ink::Ok, 1.5, true);
        }
        let radius = (plot.width() / numbers.len() as f64 / 3.0).clamp(1.5, 5.0);
        for (row, estimate) in estimates.iter().enumerate() {
            let (at, is_met) = ((x(row), estimate.map_or(plot.bottom, |it| plot.y(it.mean))), self.is_met(row));
            self.row_group(svg, row, |svg| {
                svg.rect([at.0 - 3.0 * radius, at.1 - 3.0 * radius, 6.0 * radius, 6.0 * radius], Ink::Paper, 0.0);
                let Some(estimate) = estimate else {
                    return svg.strong((at.0, at.1 - 4.0), Anchor::Middle, Ink::Danger, "×");
                };
                // Shape as well as colour: a circle meets the goals, and a square does not.
                let ink = is_met.map_or(Ink::Series(0), |is_met| if is_met { Ink::Ok } else { Ink::Danger });
                let style =
                    format!(r#"rx="{}" {}"#, if is_met == Some(false) { 0.0 } else { px(radius) }, ink.as_fill());
                svg.shape([at.0 - radius, at.1 - radius, 2.0 * radius, 2.0 * radius], &style);
                let is_off_scale = plot.y(estimate.mean * 0.99) <= plot.top;
                let label = Some(unit.worded(estimate.mean) + if is_off_scale { " ↑" } else { "" }).filter(|label| {
                    numbers.len() <= MOST_LABELLED && text_width(label) < plot.width() / numbers.len() as f64
                });
                // Without its arrow, a point above the scale would be read as the top of it.
                if let Some(label) = label.or_else(|| is_off_scale.then(|| "↑".to_owned())) {
                    let half = text_width(&label) / 2.0;
                    svg.rect([at.0 - half, at.1 - radius - 14.0, 2.0 * half, 12.0], Ink::Paper, 0.8);
                    svg.text((at.0, at.1 - radius - 4.0), Anchor::Middle, Ink::Text, &label);
                }
            });
        }
    }

    fn heat_map(self, svg: &mut Svg, across: &Vary) {
        let (unit, down) = (figure::unit(self.path).0, &self.sweep.varies[..self.sweep.varies.len() - 1]);
        let (columns, count) = (across.values.len(), self.results.rows().len());
        let line_name = |line: usize| {
            let settings = self.sweep.settings(line * columns).into_iter().take(down.len());
            settings.map(|(vary, value)| vary.value_in_words(value)).collect::<Vec<_>>().join(", ")
        };
        let names: Vec<_> = (0..count / columns).map(line_name).collect();
        let left = names.iter().map(|name| text_width(name)).fold(0.0, f64::max).min(svg.width * 0.3) + 8.0;
        let (top, bottom) = (LINE + 4.0, svg.height - 3.0 * LINE - 6.0);
        let (width, height) = ((svg.width - left) / columns as f64, (bottom - top) / names.len() as f64);
        let titles = down.iter().map(Vary::title).collect::<Vec<_>>().join(", ");
        svg.text((0.0, 11.0), Anchor::Start, Ink::Text, &fitted(&format!("↓ {titles}"), svg.width));
        svg.text(
            ((left + svg.width) / 2.0, bottom + 2.0 * LINE),
            Anchor::Middle,
            Ink::Text,
            &fitted(&across.title(), svg.width - left),
        );
        let key = if self.sweep.scenario.expect.is_some() {
            "Darker is higher. Green, with ✓, meets the goals on every seed."
        } else {
            "Darker is higher."
        };
        svg.text((0.0, svg.height - 3.0), Anchor::Start, Ink::Soft, key);
        for (line, name) in names.iter().enumerate().step_by((LINE / height).ceil() as usize) {
            svg.text(
                (left - 6.0, top + (line as f64 + 0.5) * height + 4.0),
                Anchor::End,
                Ink::Soft,
                &fitted(name, left - 8.0),
            );
        }
        let heads: Vec<_> =
            across.values.iter().map(|value| fitted(&across.value_in_words(value), width.max(60.0))).collect();
        let every = (heads.iter().map(|head| text_width(head) + 4.0).fold(0.0, f64::max) / width).ceil() as usize;
        for (column, head) in heads.iter().enumerate().step_by(every.max(1)) {
            svg.text((left + (column as f64 + 0.5) * width, bottom + 13.0), Anchor::Middle, Ink::Soft, head);
        }
        // By its logarithm, since latency runs from milliseconds to minutes.
        let level = |row: usize| self.estimate(row).map(|it| libm::log1p(it.mean.max(0.0)));
        let (least, most) =
            (0..count).filter_map(level).fold((f64::MAX, 0.0_f64), |(least, most), it| (least.min(it), most.max(it)));
        for row in 0..count {
            let gap = if width.min(height) > 8.0 { 2.0 } else { 0.0 };
            let place = [
                left + (row % columns) as f64 * width,
                top + (row / columns) as f64 * height,
                width - gap,
                height - gap,
            ];
            svg.rect(place, Ink::Line, 0.35);
            self.row_group(svg, row, |svg| {
                let is_met = self.is_met(row) == Some(true);
                let heat = level(row).map_or(0.0, |level| 0.1 + 0.45 * (level - least) / (most - least).max(1e-9));
                svg.rect(place, if is_met { Ink::Ok } else { Ink::Series(1) }, heat + if is_met { 0.12 } else { 0.0 });
                let value = self.estimate(row).map_or_else(|| "×".to_owned(), |it| unit.worded(it.mean));
                let rough = value.rsplitn(3, ' ').nth(2).map_or_else(String::new, |largest| format!(">{largest}"));
                let texts = if is_met { [format!("✓ {value}"), "✓".to_owned()] } else { [value, rough] };
                if let Some(text) = texts.iter().find(|text| height >= LINE && text_width(text) < width - 4.0) {
                    svg.text(
                        (place[0] + place[2] / 2.0, place[1] + place[3] / 2.0 + 4.0),
                        Anchor::Middle,
                        Ink::Text,
                        text,
                    );
                }
            });
        }
    }
}
