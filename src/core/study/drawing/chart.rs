//! Draws a `Chart`: lines over time, bars by name, or columns by duration.

use super::axis::{Plot, time_ticks};
use super::{Anchor, FILE_SIZE, Ink, LINE, Svg, fitted, px, text_width};
use crate::plural::{clock, duration};
use crate::scenario::CommandKind;
use crate::sim::series::{Axis, Chart, Column, ColumnRole, Unit};
use crate::sort::OrderBy;

/// More would slow the page down. The table and the CSV have the rest.
const MOST_BAR_ROWS: usize = 128;

fn peak(column: &Column) -> f64 {
    column.values.iter().flatten().copied().fold(0.0, f64::max)
}

impl Chart {
    fn drawn(&self) -> Vec<&Column> {
        self.columns.iter().filter(|column| column.role != ColumnRole::Detail).collect()
    }

    /// Bars take the height that they need.
    pub fn draw(&self, size: (f64, f64)) -> Svg {
        let mut svg = Svg::new(size);
        match &self.axis {
            _ if self.is_empty() => svg.text((size.0 / 2.0, size.1 / 2.0), Anchor::Middle, Ink::Soft, self.while_empty),
            Axis::TimesMs(times) => self.lines(&mut svg, times),
            Axis::Names(_, names) => self.bars(&mut svg, names),
            Axis::UpToMs(ends) => self.ranges(&mut svg, ends),
        }
        svg
    }

    /// With its title, for saving.
    pub fn draw_alone(&self) -> Svg {
        let notes = self.notes.iter().map(|note| note.text.clone());
        self.draw(FILE_SIZE)
            .titled(self.title, &[self.subtitle.to_owned()].into_iter().chain(notes).collect::<Vec<_>>())
    }

    /// What it shows, for those who cannot see it.
    pub fn summary(&self) -> String {
        let worded = |value: Option<f64>| value.map_or_else(|| "none".to_owned(), |value| self.unit.worded(value));
        let column = |column: &&Column| match &self.axis {
            Axis::TimesMs(_) => {
                let which = if column.overall.is_some() { "whole run" } else { "latest" };
                format!(
                    " {}: {which} {}, highest {}.",
                    column.name,
                    worded(column.legend_value()),
                    worded(Some(peak(column)))
                )
            }
            Axis::Names(_, names) => {
                let rows =
                    names.iter().zip(&*column.values).take(8).map(|(name, &value)| format!("{name} {}", worded(value)));
                format!(" {}: {}.", column.name, rows.collect::<Vec<_>>().join(", "))
            }
            Axis::UpToMs(ends) => {
                let usual = ends.iter().zip(&*column.values).find(|(_, value)| **value == Some(peak(column)));
                usual
                    .map(|(&end_ms, _)| format!(" {}: most up to {}.", column.name, duration(end_ms as f64)))
                    .unwrap_or_default()
            }
        };
        format!("{}, {}.{}", self.title, self.subtitle, self.drawn().iter().map(column).collect::<String>())
    }

    /// Only where there is more than one run to tell apart.
    fn legend_of_runs(&self, svg: &mut Svg) -> f64 {
        let drawn = self.drawn();
        let entry = |column: &&Column| {
            let run = column.name.rsplit_once(": ").map_or("", |(run, _)| run);
            (Ink::Series(column.colour), false, run.to_owned(), String::new())
        };
        svg.legend(&drawn.iter().filter(|_| drawn.len() > 1).map(entry).collect::<Vec<_>>())
    }

    fn lines(&self, svg: &mut Svg, times: &[u64]) {
        let drawn = self.drawn();
        let entry = |column: &&Column| {
            let value = column.legend_value().map(|value| self.unit.worded(value)).unwrap_or_default();
            (Ink::Series(column.colour), column.role == ColumnRole::Reference, column.name.clone(), value)
        };
        let bottom = svg.legend(&drawn.iter().map(entry).collect::<Vec<_>>()) - LINE - 4.0;
        // A row stands for the interval before its time, so the first of those begins earlier.
        let to_ms = times[times.len() - 1];
        let from_ms = times[0].saturating_sub(times.get(1).map_or(times[0].min(1000), |next_ms| next_ms - times[0]));
        let marks: Vec<_> = self.marks.iter().filter(|mark| (from_ms..=to_ms).contains(&mark.at_ms)).collect();
        let names_marks = self.unit == Unit::Ms && !marks.is_empty();
        let highest =
            if self.unit == Unit::Percent { 100.0 } else { drawn.iter().map(|it| peak(it)).fold(0.0, f64::max) };
        let plot = Plot::new(svg, (if names_marks { 18.0 } else { 7.0 }, bottom), highest, self.unit);
        let x = |at_ms: u64| plot.x((at_ms - from_ms) as f64 / (to_ms - from_ms).max(1) as f64);
        plot.label_below(svg, time_ticks(from_ms, to_ms, plot.width() / 56.0).map(|at_ms| (x(at_ms), clock(at_ms))));

        let (mut marks, mut labelled_to) = (marks, 0.0);
        marks.order_by_key(|mark| mark.at_ms);
        for group in marks.chunk_by(|one, next| (x(one.at_ms) / 3.0).floor() == (x(next.at_ms) / 3.0).floor()) {
            let chief = group.iter().max_by_key(|mark| mark.kind).expect("a group has a mark");
            let ink = match chief.kind {
                CommandKind::Fault => Ink::Danger,
                CommandKind::Repair => Ink::Ok,
                CommandKind::Edit | CommandKind::Action => Ink::Soft,
            };
            let lines: Vec<_> =
                group.iter().take(6).map(|mark| format!("{} {}", clock(mark.at_ms), mark.text)).collect();
            let (at, label) = (x(chief.at_ms), fitted(&chief.text, 160.0));
            let label_at = at.min(svg.width - text_width(&label));
            svg.group("data-mark=\"\"", &lines.join("\n"), |svg| {
                svg.line(&format!("M{at} {}V{}", px(plot.top - 3.0), px(plot.bottom)), ink, 0.7, true);
                svg.area(&format!("M{} {}h7l-3.5 5z", at - 3.5, px(plot.top - 5.0)), ink, 1.0);
                if names_marks && label_at >= labelled_to {
                    svg.text((label_at - 3.0, 10.0), Anchor::Start, ink, &label);
                    labelled_to = label_at + text_width(&label) + 6.0;
                }
            });
        }

        for (index, column) in drawn.iter().enumerate() {
            let mut path = String::new();
            for (row, (&at_ms, value)) in times.iter().zip(&*column.values).enumerate() {
                let Some(y) = value.map(|value| plot.y(value)) else { continue };
                // An interval with no figure leaves a gap, and one between two gaps is a dot.
                let follows = row > 0 && column.values[row - 1].is_some();
                path += &if follows { format!("L{} {y}", x(at_ms)) } else { format!("M{} {y}h0", x(at_ms)) };
            }
            path.extend(column.present.map(|value| format!("V{}", plot.y(value))));
            // Where the next line is the same, this one shows on either side of it.
            let hidden_by =
                drawn[index + 1..].iter().filter(|later| later.role == column.role && later.values == column.values);
            let is_reference = column.role == ColumnRole::Reference;
            let width = if is_reference { 1.3 } else { 1.8 + 2.2 * hidden_by.count().min(2) as f64 };
            svg.line(&path, Ink::Series(column.colour), width, is_reference);
        }
    }

    fn bars(&self, svg: &mut Svg, names: &[String]) {
        let drawn = self.drawn();
        let has_value = |&(row, _): &(usize, &String)| drawn.iter().any(|column| column.values[row].is_some());
        let mut rows: Vec<_> = names.iter().enumerate().filter(has_value).collect();
        let left_out = rows.split_off(rows.len().min(MOST_BAR_ROWS)).len();
        let full = if self.unit == Unit::Percent { 100.0 } else { drawn.iter().map(|it| peak(it)).fold(1.0, f64::max) };
        let worded = |value: Option<f64>| value.map_or_else(|| "–".to_owned(), |value| self.unit.worded(value));
        let left = rows.iter().map(|(_, name)| text_width(name)).fold(0.0, f64::max).min(svg.width * 0.45) + 8.0;
        let values =
            drawn.iter().flat_map(|column| rows.iter().map(|&(row, _)| text_width(&worded(column.values[row]))));
        let length = svg.width - left - values.fold(text_width("100%"), f64::max) - 8.0;
        let row_height = 12.0 * drawn.len() as f64 + 6.0;
        for (place, &(row, name)) in rows.iter().enumerate() {
            let top = place as f64 * row_height + 2.0;
            svg.group("data-row=\"\"", name, |svg| {
                svg.text((0.0, top + row_height / 2.0 + 1.0), Anchor::Start, Ink::Text, &fitted(name, left - 8.0));
                for (index, column) in drawn.iter().enumerate() {
                    let (y, value) = (top + 12.0 * index as f64 + 2.0, column.values[row]);
                    svg.rect([left, y, length, 8.0], Ink::Line, 0.5);
                    svg.rect(
                        [left, y, length * value.unwrap_or_default() / full, 8.0],
                        Ink::Series(column.colour),
                        1.0,
                    );
                    svg.text((svg.width, y + 8.0), Anchor::End, Ink::Text, &worded(value));
                }
            });
        }
        svg.height = rows.len() as f64 * row_height;
        if left_out > 0 {
            svg.height += LINE;
            svg.text((0.0, svg.height - 2.0), Anchor::Start, Ink::Soft, &format!("The CSV has {left_out} more."));
        }
        if drawn.len() > 1 {
            // A first pass finds how many lines the legend takes.
            svg.height -= self.legend_of_runs(&mut Svg::new((svg.width, 0.0)));
            self.legend_of_runs(svg);
        }
    }

    fn ranges(&self, svg: &mut Svg, ends: &[u64]) {
        let (drawn, bottom) = (self.drawn(), self.legend_of_runs(svg) - LINE - 4.0);
        let plot = Plot::new(svg, (7.0, bottom), drawn.iter().map(|it| peak(it)).fold(0.0, f64::max), self.unit);
        let x = |place: usize| plot.x(place as f64 / ends.len() as f64);
        let width = (plot.width() / ends.len() as f64 - 2.0).max(1.0) / drawn.len() as f64;
        for (row, &end_ms) in ends.iter().enumerate() {
            for (index, (column, share)) in
                drawn.iter().enumerate().filter_map(|(index, it)| Some((index, (it, it.values[row]?))))
            {
                // The tail is what matters, so a rare range still shows.
                let height = if share > 0.0 { (plot.bottom - plot.y(share)).max(1.5) } else { 0.0 };
                let place = [x(row) + 1.0 + width * index as f64, plot.bottom - height, width, height];
                let tooltip = format!("Up to {}: {}%", duration(end_ms as f64), crate::plural::rounded(share));
                svg.group("", &tooltip, |svg| svg.rect(place, Ink::Series(column.colour), 1.0));
            }
        }
        plot.label_below(svg, ends.iter().enumerate().map(|(row, &end_ms)| (x(row + 1), duration(end_ms as f64))));
    }
}
