//! Values as text: `str`, `repr`, `%` and `format`. An unknown part stands in the result as its placeholder.

use std::rc::Rc;

use super::calls::Arguments;
use super::interpreter::{Interpreter, Outcome};
use super::value::{Origin, Unknown, Value};

const MAX_CAUSES: usize = 8;

/// How a number or a text fills its field.
#[derive(Default)]
struct Layout {
    width: usize,
    precision: Option<usize>,
    fill: Option<char>,
    /// `<`, `>` or `^`.
    align: Option<char>,
    has_sign: bool,
}

impl Layout {
    /// From `[flags][width][.precision]`.
    fn of(text: &str) -> Option<Self> {
        let (head, precision) = text.split_once('.').map_or((text, None), |(head, digits)| (head, Some(digits)));
        let digits = head.trim_start_matches(['-', '+', '0', ' ', '#']);
        let (flags, number) = (&head[..head.len() - digits.len()], |digits| format!("0{digits}").parse::<u16>().ok());
        Some(Self {
            width: number(digits)?.into(),
            precision: precision.map_or(Some(None), |digits| number(digits).map(|number| Some(number.into())))?,
            fill: (flags.contains('0') && !flags.contains('-')).then_some('0'),
            align: flags.contains('-').then_some('<'),
            has_sign: flags.contains('+'),
        })
    }

    fn pad(&self, text: &str) -> String {
        let room = self.width.saturating_sub(text.chars().count());
        let fill = |count: usize| self.fill.unwrap_or(' ').to_string().repeat(count);
        match self.align {
            Some('<') => text.to_owned() + &fill(room),
            Some('^') => fill(room / 2) + text + &fill(room - room / 2),
            _ if self.fill == Some('0') && text.starts_with(['-', '+']) => {
                text[..1].to_owned() + &fill(room) + &text[1..]
            }
            _ => fill(room) + text,
        }
    }
}

impl Interpreter<'_> {
    /// Each part is text, or unknown.
    pub fn joined(&mut self, separator: &str, parts: &[Value]) -> Outcome {
        let (mut text, mut causes) = (String::new(), Vec::<Rc<str>>::new());
        for (index, part) in parts.iter().enumerate() {
            let Some(spelled) = part.spelled() else { return Err(self.mismatch(part, "text")) };
            self.has_room(2 * (text.len() + separator.len() + spelled.len()))?;
            text.extend([if index == 0 { "" } else { separator }, spelled]);
            for cause in part.unknown().iter().flat_map(|unknown| &unknown.causes) {
                if causes.len() < MAX_CAUSES && !causes.contains(cause) {
                    causes.push(cause.clone());
                }
            }
        }
        if causes.is_empty() {
            return Ok(self.text(&text));
        }
        self.heap.bytes += text.len() + 256;
        Ok(Value::Unknown(Rc::new(Unknown { text: text.into(), causes, origin: Origin::Data })))
    }

    /// `repr` if it `is_quoted`, and else `str`.
    pub fn shown(&mut self, value: &Value, is_quoted: bool) -> Outcome {
        let text = match *value {
            Value::Text(ref text) if is_quoted => {
                self.has_room(text.len() * 4)?;
                format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n"))
            }
            Value::Text(_) | Value::Unknown(_) => return Ok(value.clone()),
            Value::None => "None".to_owned(),
            Value::Bool(flag) => if flag { "True" } else { "False" }.to_owned(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::List(_) | Value::Tuple(_) | Value::Dict(_) => {
                self.enter()?;
                let shown = self.shown_items(value);
                let shown = self.leave(shown);
                return self.settled(shown);
            }
            Value::Object(object) if !is_quoted && self.member(object, "__str__").is_some() => {
                return self.call_method(value, "__str__", Vec::new());
            }
            Value::Bean(bean) => {
                let start = self.text("com.bea:Name=");
                let end = self.text(&format!(",Type={}", self.tree[bean].folder));
                return self.joined("", &[start, self.tree[bean].name.clone(), end]);
            }
            Value::Object(at) | Value::Class(at) | Value::Module(at) => format!("<object {at}>"),
            Value::Function(at) | Value::Bound(_, at) => format!("<function {at}>"),
            Value::Builtin(builtin) => format!("<type '{}'>", <&str>::from(builtin)),
            Value::TextMethod(..) | Value::Command(_) | Value::BeanMethod(..) => "<function>".to_owned(),
        };
        Ok(self.text(&text))
    }

    fn shown_items(&mut self, value: &Value) -> Outcome {
        let mut parts = Vec::new();
        for item in self.items(value)? {
            let mut shown = self.shown(&item, true)?;
            if matches!(value, Value::Dict(_)) {
                let held = self.item(value, &item)?;
                let held = self.shown(&held, true)?;
                shown = self.joined(": ", &[shown, held])?;
            }
            parts.push(shown);
        }
        let (start, end) = match value {
            Value::Tuple(_) => ("(", if parts.len() == 1 { ",)" } else { ")" }),
            Value::Dict(_) => ("{", "}"),
            _ => ("[", "]"),
        };
        let inner = self.joined(", ", &parts)?;
        self.joined("", &[start.into(), inner, end.into()])
    }

    fn converted(&mut self, value: &Value, conversion: char, layout: Option<Layout>) -> Outcome {
        let Some(layout) = layout.filter(|_| "srdiufFxX".contains(conversion)) else {
            return Ok(self.unknown("a format that is not evaluated", Origin::Data));
        };
        let sign = if layout.has_sign && value.decimal() >= Some(0.0) { "+" } else { "" };
        let whole = value.whole().or(value.decimal().map(|number| number as i64));
        let text = match (conversion, whole.zip(value.decimal())) {
            _ if value.unknown().is_some() => return Ok(value.clone()),
            ('s' | 'r', _) => match self.shown(value, conversion == 'r')? {
                Value::Text(text) => text.chars().take(layout.precision.unwrap_or(usize::MAX)).collect(),
                unknown => return Ok(unknown),
            },
            (_, None) => return Err(self.mismatch(value, "a number")),
            ('f' | 'F', Some((_, number))) => format!("{sign}{number:.*}", layout.precision.unwrap_or(6).min(100)),
            ('x', Some((number, _))) => format!("{number:x}"),
            ('X', Some((number, _))) => format!("{number:X}"),
            (_, Some((number, _))) => format!("{sign}{number:00$}", layout.precision.unwrap_or(0).min(100)),
        };
        self.spend(1)?;
        Ok(self.text(&layout.pad(&text)))
    }

    pub fn interpolate(&mut self, pattern: &str, operand: &Value) -> Outcome {
        let values = if matches!(operand, Value::Tuple(_)) { self.items(operand)? } else { vec![operand.clone()] };
        let (mut values, mut parts, mut rest) = (values.into_iter(), Vec::new(), pattern);
        while let Some((before, field)) = rest.split_once('%') {
            self.spend(1)?;
            parts.push(self.text(before));
            let named = field.strip_prefix('(').and_then(|field| field.split_once(')'));
            let field = named.map_or(field, |(_, field)| field);
            let is_conversion =
                |&(_, letter): &(usize, char)| letter == '%' || (letter.is_ascii_alphabetic() && letter != 'l');
            let Some((at, conversion)) = field.char_indices().find(is_conversion) else {
                return Err(self.error("ValueError", "a format is incomplete"));
            };
            rest = &field[at + 1..];
            if conversion == '%' {
                parts.push("%".into());
                continue;
            }
            let value = match named {
                Some((name, _)) => self.item(operand, &name.into())?,
                None => match (values.next(), operand.unknown()) {
                    (Some(value), _) => value,
                    (None, Some(unknown)) => self.after(unknown),
                    (None, None) => return Err(self.error("TypeError", "a format has too few values")),
                },
            };
            parts.push(self.converted(&value, conversion, Layout::of(field[..at].trim_end_matches('l')))?);
        }
        if values.len() > 0 && !matches!(operand, Value::Dict(_) | Value::Object(_) | Value::Unknown(_)) {
            return Err(self.error("TypeError", "a format has too many values"));
        }
        parts.push(self.text(rest));
        self.joined("", &parts)
    }

    pub fn format(&mut self, pattern: &str, arguments: &Arguments) -> Outcome {
        let (mut parts, mut rest, mut count) = (Vec::new(), pattern, 0);
        while let Some(at) = rest.find(['{', '}']) {
            self.spend(1 + arguments.named.len() / 8)?;
            let is_doubled = rest[at + 1..].starts_with(&rest[at..=at]);
            parts.push(self.text(&rest[..at + usize::from(is_doubled)]));
            if is_doubled {
                rest = &rest[at + 2..];
                continue;
            }
            let Some((field, after)) = rest[at + 1..].split_once('}') else {
                return Err(self.error("ValueError", "a format is incomplete"));
            };
            let (name, layout) = field.split_once(':').unwrap_or((field, ""));
            let value = match if name.is_empty() { Ok(count) } else { name.parse() } {
                Ok(index) => arguments.plain.get(index),
                Err(_) => arguments.named.iter().find(|(own, _)| **own == *name).map(|(_, value)| value),
            };
            parts.push(match value {
                Some(value) => self.formatted(value, layout)?,
                None if name.contains(['.', '[', '!']) => self.converted(&Value::None, '?', None)?,
                None => return Err(self.error("KeyError", "a format has too few values")),
            });
            (rest, count) = (after, count + 1);
        }
        parts.push(self.text(rest));
        self.joined("", &parts)
    }

    /// By `[[fill]align][flags][width][.precision][conversion]`.
    fn formatted(&mut self, value: &Value, written: &str) -> Outcome {
        let aligned = written.char_indices().take(2).filter(|(_, letter)| "<>^".contains(*letter)).last();
        let rest = &written[aligned.map_or(0, |(at, _)| at + 1)..];
        let conversion = rest.chars().next_back().filter(char::is_ascii_alphabetic);
        let layout = Layout::of(&rest[..rest.len() - usize::from(conversion.is_some())]).map(|layout| Layout {
            fill: written.chars().next().filter(|_| aligned.is_some_and(|(at, _)| at > 0)).or(layout.fill),
            align: aligned.map(|(_, align)| align).or(value.decimal().is_none().then_some('<')),
            ..layout
        });
        self.converted(value, conversion.unwrap_or('s'), layout)
    }
}
