//! Charts and pictures as SVG text. The page shows it, saves it, and puts it in the one-page report.
//!
//! Colours are those of the light theme, so that a file stands alone. Classes let the page give them its own.

mod axis;
mod chart;
mod picture;
mod sweep;

pub use axis::{Scale, time_ticks};
pub use picture::picture;
pub use sweep::SweepChart;

use crate::weblogic::is_xml_character;

const TEXT_SIZE: f64 = 11.0;
/// From one line of text to the next.
const LINE: f64 = 14.0;
/// A saved chart's plot, with its legend.
const FILE_SIZE: (f64, f64) = (640.0, 300.0);

#[derive(Clone, Copy, PartialEq)]
enum Ink {
    Text,
    Soft,
    Line,
    Paper,
    Ok,
    Warn,
    Danger,
    Series(usize),
}

#[derive(Clone, Copy)]
enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Svg {
    pub width: f64,
    pub height: f64,
    body: String,
}

impl Ink {
    fn class_and_colour(self) -> (&'static str, &'static str) {
        const SERIES: [(&str, &str); 6] = [
            ("series-0", "#3654d6"),
            ("series-1", "#b04f00"),
            ("series-2", "#0a7d78"),
            ("series-3", "#a2359b"),
            ("series-4", "#66750a"),
            ("series-5", "#586178"),
        ];
        match self {
            Self::Text => ("ink-text", "#1a2030"),
            Self::Soft => ("ink-soft", "#586178"),
            Self::Line => ("ink-line", "#e2e5ec"),
            Self::Paper => ("ink-paper", "#ffffff"),
            Self::Ok => ("ink-ok", "#0c7552"),
            Self::Warn => ("ink-warn", "#935700"),
            Self::Danger => ("ink-danger", "#bf2a37"),
            Self::Series(index) => SERIES[index % SERIES.len()],
        }
    }

    fn as_fill(self) -> String {
        let (class, colour) = self.class_and_colour();
        format!(r#"class="fill {class}" fill="{colour}""#)
    }

    fn as_stroke(self) -> String {
        let (class, colour) = self.class_and_colour();
        format!(r#"class="stroke {class}" fill="none" stroke="{colour}""#)
    }
}

/// Users' text as text, in SVG and in HTML.
pub fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text.replace(|letter| !is_xml_character(letter), "\u{fffd}")).into_owned()
}

/// An estimate on the wide side, since the reader's font is not known.
fn text_width(text: &str) -> f64 {
    let ems = |letter| match letter {
        ' ' | '.' | ',' | ':' | 'i' | 'j' | 'l' | 'f' | 't' | 'r' | '-' => 0.38,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '\u{2e80}'.. => 1.0,
        _ => 0.65,
    };
    text.chars().map(ems).sum::<f64>() * TEXT_SIZE
}

/// Names tend to differ at their ends, so it loses its middle.
fn fitted(text: &str, room: f64) -> String {
    let letters: Vec<_> = text.chars().collect();
    let keeping = |count: usize| -> String {
        letters[..count.div_ceil(2)].iter().chain(&['…']).chain(&letters[letters.len() - count / 2..]).collect()
    };
    let shortened = (1..letters.len().min(200)).rev().map(keeping);
    std::iter::once(text.to_owned())
        .chain(shortened)
        .find(|it| text_width(it) <= room)
        .unwrap_or_else(|| "…".to_owned())
}

/// To a tenth of a pixel.
fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

impl Svg {
    fn new((width, height): (f64, f64)) -> Self {
        Self { width, height, body: String::new() }
    }

    fn text(&mut self, at: (f64, f64), anchor: Anchor, ink: Ink, text: &str) {
        self.styled_text(at, anchor, ink, "", text);
    }

    fn strong(&mut self, at: (f64, f64), anchor: Anchor, ink: Ink, text: &str) {
        self.styled_text(at, anchor, ink, r#" font-weight="600""#, text);
    }

    fn styled_text(&mut self, (x, y): (f64, f64), anchor: Anchor, ink: Ink, style: &str, text: &str) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let (x, y, fill, text) = (px(x), px(y), ink.as_fill(), escaped(text));
        self.body += &format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}" {fill}{style}>{text}</text>"#);
    }

    fn rect(&mut self, place: [f64; 4], ink: Ink, opacity: f64) {
        self.shape(place, &format!(r#"rx="2" {} fill-opacity="{}""#, ink.as_fill(), px(opacity * 10.0) / 10.0));
    }

    fn shape(&mut self, place: [f64; 4], style: &str) {
        let [x, y, width, height] = place.map(px);
        self.body +=
            &format!(r#"<rect x="{x}" y="{y}" width="{}" height="{}" {style}/>"#, width.max(0.0), height.max(0.0));
    }

    fn line(&mut self, path: &str, ink: Ink, width: f64, is_dashed: bool) {
        let dashes = if is_dashed { r#" stroke-dasharray="4 3""# } else { r#" stroke-linecap="round""# };
        self.body += &format!(
            r#"<path d="{path}" {} stroke-width="{width}" stroke-linejoin="round"{dashes}/>"#,
            ink.as_stroke()
        );
    }

    fn area(&mut self, path: &str, ink: Ink, opacity: f64) {
        self.body += &format!(r#"<path d="{path}" {} fill-opacity="{opacity}"/>"#, ink.as_fill());
    }

    /// What `draw` adds gets a tooltip, and these attributes.
    fn group(&mut self, attributes: &str, tooltip: &str, draw: impl FnOnce(&mut Self)) {
        self.body += &format!("<g {attributes}><title>{}</title>", escaped(tooltip));
        draw(self);
        self.body += "</g>";
    }

    /// Lays entries out in lines that end at the bottom. Gives where they begin.
    fn legend(&mut self, entries: &[(Ink, bool, String, String)]) -> f64 {
        let (mut x, mut line, mut placed) = (0.0, 0.0, Vec::new());
        for (ink, is_dashed, name, value) in entries {
            let name = fitted(name, self.width - text_width(value) - 30.0);
            let width = 20.0 + text_width(&name) + text_width(value) * 1.1;
            if x > 0.0 && x + width > self.width {
                (x, line) = (0.0, line + 1.0);
            }
            placed.push((x, line, *ink, *is_dashed, name, value));
            x += width + 8.0;
        }
        let top = self.height - if placed.is_empty() { 0.0 } else { (line + 1.0) * LINE };
        for (x, line, ink, is_dashed, name, value) in placed {
            let y = top + line * LINE + TEXT_SIZE;
            self.line(&format!("M{} {}h11", px(x + 1.0), px(y - 4.0)), ink, 2.0, is_dashed);
            let (x, y, fill, name, value) = (px(x + 16.0), px(y), Ink::Text.as_fill(), escaped(&name), escaped(value));
            self.body +=
                &format!(r#"<text x="{x}" y="{y}" {fill}>{name} <tspan font-weight="600">{value}</tspan></text>"#);
        }
        top
    }

    /// The element alone, for a page. `label` is what a screen reader says.
    pub fn element(&self, label: &str) -> String {
        let (width, height, label, body) = (px(self.width), px(self.height), escaped(label), &self.body);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="drawing" role="img" aria-label="{label}" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Inter, system-ui, Helvetica, Arial, sans-serif" font-size="{TEXT_SIZE}">{body}</svg>"#
        )
    }

    /// On paper of its own, under a title and the lines that must be read with it.
    fn titled(self, title: &str, lines: &[String]) -> Self {
        let mut wrapped = Vec::<String>::new();
        for (index, part) in lines.iter().flat_map(|line| line.split_inclusive(", ").enumerate()) {
            match wrapped.last_mut().filter(|last| index > 0 && text_width(last) + text_width(part) <= self.width) {
                Some(last) => last.push_str(part),
                None => wrapped.push(part.to_owned()),
            }
        }
        let top = 42.0 + wrapped.len() as f64 * LINE;
        let mut file = Self::new((self.width + 32.0, self.height + top + 14.0));
        file.shape([0.0, 0.0, file.width, file.height], &Ink::Paper.as_fill());
        file.styled_text(
            (16.0, 26.0),
            Anchor::Start,
            Ink::Text,
            r#" font-weight="600" font-size="15""#,
            &fitted(title, self.width * 0.7),
        );
        for (index, line) in wrapped.iter().enumerate() {
            file.text((16.0, 42.0 + index as f64 * LINE), Anchor::Start, Ink::Soft, &fitted(line, self.width));
        }
        file.body += &format!(r#"<g transform="translate(16 {top})">{}</g>"#, self.body);
        file
    }
}
