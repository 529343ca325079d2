//! Text that fits its place. SVG neither wraps nor shortens, so the widths of letters are measured once.

use std::cell::RefCell;
use std::collections::BTreeMap;

use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

pub(crate) use jms_sandbox_web::numbers::{bytes, count, seconds_until};
pub(crate) use jms_sandbox_web::stage::names::Name;

/// The sizes match the classes of the same names in `stage.css`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Face {
    Count,
    Name,
    Strong,
    Fine,
}

thread_local! {
    /// By letter and weight, in ems.
    static WIDTHS: RefCell<BTreeMap<(char, u16), f64>> = RefCell::default();
    static RULER: Option<CanvasRenderingContext2d> =
        gloo::utils::document().create_element("canvas").ok().and_then(|canvas| context_of(canvas.unchecked_ref()));
}

pub(crate) fn context_of(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    Some(canvas.get_context("2d").ok()??.unchecked_into())
}

pub(crate) fn computed_style(element: &web_sys::Element, property: &str) -> String {
    let style = gloo::utils::window().get_computed_style(element).ok().flatten();
    style.and_then(|style| style.get_property_value(property).ok()).unwrap_or_default()
}

fn measure(letter: char, weight: u16) -> Option<f64> {
    RULER.with(|ruler| {
        let ruler = ruler.as_ref()?;
        ruler.set_font(&format!("{weight} 100px {}", computed_style(&gloo::utils::body(), "font-family")));
        Some(ruler.measure_text(&letter.to_string()).ok()?.width() / 100.0)
    })
}

impl Face {
    pub fn class(self) -> &'static str {
        match self {
            Self::Count => "face-count",
            Self::Name => "face-name",
            Self::Strong => "face-strong",
            Self::Fine => "face-fine",
        }
    }

    fn letter_width(self, letter: char) -> f64 {
        let (size, weight) = match self {
            Self::Count => (17.0, 600),
            Self::Name => (13.0, 600),
            Self::Strong => (11.0, 600),
            Self::Fine => (11.0, 400),
        };
        // Figures are set at one width, so that a running count does not shake.
        let letter = if letter.is_ascii_digit() { '0' } else { letter };
        size * WIDTHS.with_borrow_mut(|known| {
            *known.entry((letter, weight)).or_insert_with(|| measure(letter, weight).unwrap_or(0.7))
        })
    }

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|letter| self.letter_width(letter)).sum()
    }

    /// The words that fit on one line, and the rest.
    pub fn wrap(self, text: &str, room: f64) -> (&str, &str) {
        let ends = text.match_indices(' ').map(|(at, _)| at).chain([text.len()]);
        let end = ends.take_while(|&end| self.width(&text[..end]) <= room).last().unwrap_or(text.len());
        (&text[..end], text[end..].trim_start())
    }

    /// Words lose their end.
    pub fn fit(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return text.to_owned();
        }
        let mut room = room - self.letter_width('…');
        let fitting = text.chars().take_while(|&letter| {
            room -= self.letter_width(letter);
            room >= 0.0
        });
        format!("{}…", fitting.collect::<String>().trim_end())
    }

    pub fn fit_name(self, name: &Name, room: f64) -> String {
        name.shortened(room, &|letter| self.letter_width(letter))
    }
}
