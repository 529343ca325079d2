//! From text to tokens, with indentation as tokens of its own.

use std::rc::Rc;

use crate::document::{ReadError, TextPlace};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Name(Rc<str>),
    Int(i64),
    Float(f64),
    Text(Rc<str>),
    /// A keyword, an operator or a bracket.
    Mark(&'static str),
    Newline,
    Indent,
    Dedent,
    End,
}

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "and", "as", "assert", "break", "class", "continue", "def", "del", "elif", "else", "except", "exec", "finally",
    "for", "from", "global", "if", "import", "in", "is", "lambda", "not", "or", "pass", "print", "raise", "return",
    "try", "while", "with", "yield",
];
/// Each comes before those that it starts with.
#[rustfmt::skip]
const MARKS: &[&str] = &[
    "(", ")", ",", ".", "[", "]", "{", "}", ":", ";", "`", "~", "@", "**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>",
    "<=", ">=", "<>", "==", "!=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "=", "+", "-", "*", "/", "%", "&", "|",
    "^", "<", ">",
];

struct Lexer<'a> {
    rest: &'a str,
    place: TextPlace,
    tokens: Vec<(Token, TextPlace)>,
    indents: Vec<usize>,
    open_brackets: Vec<TextPlace>,
}

pub fn tokens(text: &str, line: usize) -> Result<Vec<(Token, TextPlace)>, ReadError> {
    let place = TextPlace { line, column: 1 };
    let mut lexer = Lexer { rest: text, place, tokens: Vec::new(), indents: Vec::new(), open_brackets: Vec::new() };
    while !lexer.rest.is_empty() {
        lexer.line()?;
    }
    if let Some(place) = lexer.open_brackets.pop() {
        return Err(invalid(place, "this bracket is never closed"));
    }
    let ends = lexer.indents.iter().skip(1).map(|_| Token::Dedent).chain([Token::End]);
    lexer.tokens.extend(ends.map(|token| (token, lexer.place)));
    Ok(lexer.tokens)
}

fn invalid(place: TextPlace, cause: &str) -> ReadError {
    place.error(format!("this is not valid Python 2: {cause}"))
}

impl<'a> Lexer<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        for letter in taken.chars() {
            self.place.column += 1;
            if letter == '\n' {
                self.place = TextPlace { line: self.place.line + 1, column: 1 };
            }
        }
        taken
    }

    fn take_while(&mut self, fits: fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|letter| !fits(letter)).unwrap_or(self.rest.len()))
    }

    /// Skips blanks and a comment, and gives the width of the blanks. A tab goes to the next multiple of eight.
    fn blanks(&mut self) -> usize {
        let blanks = self.take_while(|letter| matches!(letter, ' ' | '\t' | '\x0c' | '\x1a'));
        if self.rest.starts_with('#') {
            self.take_while(|letter| letter != '\n');
        }
        blanks.bytes().fold(0, |width, blank| if blank == b'\t' { width / 8 * 8 + 8 } else { width + 1 })
    }

    fn line(&mut self) -> Result<(), ReadError> {
        let width = self.blanks();
        if self.rest.is_empty() || self.rest.starts_with('\n') {
            self.take(self.rest.len().min(1));
            return Ok(());
        }
        self.indent(width)?;
        loop {
            self.blanks();
            if self.rest.is_empty() || (self.rest.starts_with('\n') && self.open_brackets.is_empty()) {
                self.tokens.push((Token::Newline, self.place));
                return Ok(());
            } else if let Some(join) = ["\n", "\\\n"].iter().find(|join| self.rest.starts_with(**join)) {
                self.take(join.len());
            } else {
                let place = self.place;
                let token = self.token()?;
                self.tokens.push((token, place));
            }
        }
    }

    /// The first line sets the margin, since pasted lines are often indented as a whole.
    fn indent(&mut self, width: usize) -> Result<(), ReadError> {
        if self.indents.last().is_none_or(|&last| width > last) {
            self.tokens.extend(self.indents.first().map(|_| (Token::Indent, self.place)));
            self.indents.push(width);
        }
        while self.indents.pop_if(|last| width < *last).is_some() {
            self.tokens.push((Token::Dedent, self.place));
        }
        if self.indents.last() == Some(&width) {
            Ok(())
        } else {
            Err(invalid(self.place, "the indentation matches no line above"))
        }
    }

    fn token(&mut self) -> Result<Token, ReadError> {
        let place = self.place;
        if self.rest.strip_prefix('.').unwrap_or(self.rest).starts_with(|letter: char| letter.is_ascii_digit()) {
            return self.number().ok_or_else(|| invalid(place, "this is no number"));
        }
        let word = self.take_while(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let is_prefix = || ["", "r", "u", "b", "ur", "br"].iter().any(|prefix| prefix.eq_ignore_ascii_case(word));
        if self.rest.starts_with(['\'', '"']) && is_prefix() {
            return self.text(word).ok_or_else(|| invalid(place, "this text has no closing quote"));
        } else if !word.is_empty() {
            // Java's members may be called anything.
            let is_member = matches!(self.tokens.last(), Some((Token::Mark("."), _))) && word != "import";
            let keyword = KEYWORDS.iter().find(|keyword| **keyword == word && !is_member);
            return Ok(keyword.map_or_else(|| Token::Name(word.into()), |keyword| Token::Mark(keyword)));
        }
        let mark = MARKS.iter().find(|mark| self.rest.starts_with(**mark)).ok_or_else(|| {
            invalid(place, "this character cannot stand here; look for typographic quotes and no-break spaces")
        })?;
        self.take(mark.len());
        if "([{".contains(mark) {
            self.open_brackets.push(place);
        } else if ")]}".contains(mark) {
            self.open_brackets.pop();
        }
        Ok(Token::Mark(mark))
    }

    fn number(&mut self) -> Option<Token> {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let is_hexadecimal = self.rest.starts_with("0x") || self.rest.starts_with("0X");
        let mut digits = String::new();
        if is_hexadecimal {
            self.take(2);
            digits += self.take_while(|letter| letter.is_ascii_hexdigit());
        } else {
            digits += self.take_while(|letter| letter.is_ascii_digit() || letter == '.');
            let exponent = self.rest.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
            if let Some(exponent) = exponent.filter(|exponent| exponent.starts_with(is_digit)) {
                digits += self.take(self.rest.len() - exponent.len());
                digits += self.take_while(is_digit);
            }
        }
        self.take(usize::from(self.rest.starts_with(['l', 'L'])));
        let radix = if is_hexadecimal { 16 } else { 10 - 2 * u32::from(digits.starts_with('0')) };
        i64::from_str_radix(&digits, radix).ok().map(Token::Int).or_else(|| digits.parse().ok().map(Token::Float))
    }

    fn text(&mut self, prefix: &str) -> Option<Token> {
        let is_long = self.rest.starts_with("'''") || self.rest.starts_with("\"\"\"");
        let (quote, mut text) = (self.take(if is_long { 3 } else { 1 }), String::new());
        loop {
            text += self.take_while(|letter| !matches!(letter, '\'' | '"' | '\\' | '\n'));
            if self.rest.starts_with(quote) {
                self.take(quote.len());
                return Some(Token::Text(text.into()));
            }
            match self.letter()? {
                '\n' if !is_long => return None,
                '\\' if prefix.contains(['r', 'R']) => text.extend(['\\', self.letter()?]),
                '\\' => self.escape(prefix.contains(['u', 'U']), &mut text)?,
                letter => text.push(letter),
            }
        }
    }

    fn letter(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|letter| _ = self.take(letter.len_utf8()))
    }

    /// One that Python does not know keeps its backslash, as Windows paths need.
    fn escape(&mut self, is_unicode: bool, text: &mut String) -> Option<()> {
        let (skip, length, radix) = match self.rest.chars().next()? {
            'x' => (1, 2, 16),
            'u' if is_unicode => (1, 4, 16),
            'U' if is_unicode => (1, 8, 16),
            _ => (0, self.rest.bytes().take(3).take_while(|digit| (b'0'..b'8').contains(digit)).count(), 8),
        };
        if let Some(code) = self.rest.get(skip..skip + length).and_then(|code| u32::from_str_radix(code, radix).ok()) {
            self.take(skip + length);
            text.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
            return Some(());
        }
        let letter = self.letter()?;
        match "ntrabfv\\'\"".find(letter) {
            Some(at) => text.push(b"\n\t\r\x07\x08\x0c\x0b\\'\""[at].into()),
            None if letter == '\n' => {}
            None => text.extend(['\\', letter]),
        }
        Some(())
    }
}
