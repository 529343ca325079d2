//! The methods of text that would be slow in `library.py`, which has the others, and regular expressions.

use regex_lite::RegexBuilder;

use super::calls::Arguments;
use super::heap::ITEM_BYTES;
use super::interpreter::{Interpreter, Outcome};
use super::value::{Origin, Value};

/// Of a compiled expression. A search takes time by the product of that and the text.
const MAX_PATTERN_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum TextMethod {
    Split,
    Join,
    Format,
    Strip,
    LStrip,
    RStrip,
    Lower,
    Upper,
    Find,
    RFind,
    Replace,
    IsDigit,
    IsAlpha,
}

impl Interpreter<'_> {
    pub fn text_method(&mut self, text: &str, method: TextMethod, arguments: &Arguments) -> Outcome {
        self.scan(text.len() * 2)?;
        let [first, second, third] = arguments.first();
        let mut limit = |count: &Value| match count {
            Value::None => Ok(usize::MAX),
            _ => self.whole(count).map(|count| usize::try_from(count).unwrap_or(usize::MAX)),
        };
        let all = |fits: fn(char) -> bool| Value::Bool(!text.is_empty() && text.chars().all(fits));
        Ok(match method {
            TextMethod::Split => {
                let most = limit(&second)?;
                self.split(text, &first, most)?
            }
            TextMethod::Join => {
                let parts = self.items(&first)?;
                self.joined(text, &parts)?
            }
            TextMethod::Format => self.format(text, arguments)?,
            TextMethod::Strip | TextMethod::LStrip | TextMethod::RStrip => {
                let letters = if matches!(first, Value::None) { None } else { Some(self.known_text(&first)?) };
                self.scan(text.len().saturating_mul(letters.as_ref().map_or(0, |letters| letters.len() / 16)))?;
                let goes = |letter: char| letters.as_ref().map_or(letter.is_whitespace(), |all| all.contains(letter));
                let text = if matches!(method, TextMethod::RStrip) { text } else { text.trim_start_matches(goes) };
                self.text(if matches!(method, TextMethod::LStrip) { text } else { text.trim_end_matches(goes) })
            }
            TextMethod::Lower => self.text(&text.to_lowercase()),
            TextMethod::Upper => self.text(&text.to_uppercase()),
            TextMethod::Find | TextMethod::RFind => {
                let (part, whole) = (self.known_text(&first)?, self.text(text));
                let skipped = if matches!(second, Value::None) {
                    "".into()
                } else {
                    self.slice(&whole, &[Value::None, second.clone()])?
                };
                let within = self.slice(&whole, &[second, third])?;
                let (skipped, within) = (self.length(&skipped)?, self.known_text(&within)?);
                let found = if matches!(method, TextMethod::Find) { within.find(&*part) } else { within.rfind(&*part) };
                Value::Int(found.map_or(-1, |at| (skipped + within[..at].chars().count()) as i64))
            }
            TextMethod::Replace => {
                let (most, old) = (limit(&third)?, self.known_text(&first)?);
                self.has_room(text.len().saturating_mul(2 * ITEM_BYTES))?;
                let mut parts = Vec::new();
                for part in text.splitn(most.saturating_add(1), &*old) {
                    parts.extend([second.clone(), self.text(part)]);
                }
                self.joined("", &parts[1..])?
            }
            TextMethod::IsDigit => all(|letter| letter.is_ascii_digit()),
            TextMethod::IsAlpha => all(char::is_alphabetic),
        })
    }

    fn split(&mut self, text: &str, separator: &Value, most: usize) -> Outcome {
        self.has_room(text.len().saturating_mul(ITEM_BYTES))?;
        let mut parts = Vec::new();
        if matches!(separator, Value::None) {
            let mut rest = text.trim_start();
            while !rest.is_empty() {
                let (word, after) =
                    rest.split_once(char::is_whitespace).filter(|_| parts.len() < most).unwrap_or((rest, ""));
                parts.push(self.text(word));
                rest = after.trim_start();
            }
        } else {
            let separator = self.known_text(separator)?;
            parts.extend(text.splitn(most.saturating_add(1), &*separator).map(|part| self.text(part)));
        }
        Ok(self.list(parts))
    }

    /// The first `most` matches. Each is the start of the match, and then the text of each group.
    pub fn matches(&mut self, [pattern, text, flags, most]: [Value; 4]) -> Outcome {
        let (pattern, text) = (self.known_text(&pattern)?, self.known_text(&text)?);
        let (flags, most) = (self.whole(&flags)?, usize::try_from(self.whole(&most)?).unwrap_or(usize::MAX));
        self.spend(50 + pattern.len())?;
        let mut builder = RegexBuilder::new(&pattern);
        builder.case_insensitive(flags & 2 != 0).multi_line(flags & 8 != 0).dot_matches_new_line(flags & 16 != 0);
        let Ok(regex) = builder.size_limit(MAX_PATTERN_BYTES).nest_limit(20).build() else {
            return Ok(self.unknown("a regular expression that is not evaluated", Origin::Data));
        };
        let states = if pattern.contains('{') { MAX_PATTERN_BYTES / 32 } else { pattern.len() + 1 };
        let cost = text.len().saturating_mul(states * regex.captures_len()) / 16 + 1;
        let (mut all, mut found) = (regex.captures_iter(&text).take(most), Vec::new());
        // Any search may go to the end of the text.
        while let Some(groups) = self.spend(cost).map(|()| all.next())? {
            let start = groups.get(0).map_or(0, |whole| text[..whole.start()].chars().count());
            let groups = groups.iter().map(|group| group.map_or(Value::None, |group| self.text(group.as_str())));
            let items = [Value::Int(start as i64)].into_iter().chain(groups).collect();
            found.push(self.list(items));
        }
        Ok(self.list(found))
    }
}
