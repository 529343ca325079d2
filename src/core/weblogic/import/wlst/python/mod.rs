//! The syntax of Python 2, as Jython 2.2 to 2.7 have it. No error quotes the text.
//!
//! The parsers on crates.io take Python 3 only, or need a C compiler.

mod expressions;
mod lexer;
mod statements;
pub mod syntax;

use std::rc::Rc;

use crate::document::{ReadError, TextPlace};
use lexer::Token;
use syntax::{Expr, Place, Statement};

/// Of brackets and blocks together.
const MAX_NESTING: usize = 40;

/// `start` is where the text stands in its file.
pub fn parse(text: &str, start: Place) -> Result<Vec<Statement>, ReadError> {
    let (mut parser, mut statements) = (Parser::new(text, start)?, Vec::new());
    while *parser.peek() != Token::End {
        parser.statement(&mut statements)?;
    }
    Ok(statements)
}

pub fn parse_expression(text: &str) -> Result<Expr, ReadError> {
    let mut parser = Parser::new(text, Place::LIBRARY)?;
    let expression = parser.expressions()?;
    parser.end_of_line().map(|()| expression)
}

struct Parser {
    /// The last is `End`.
    tokens: Vec<(Token, TextPlace)>,
    at: usize,
    file: Option<usize>,
    nesting: usize,
    /// Whether the function being read has a `yield`.
    yields: bool,
    has_print_function: bool,
}

impl Parser {
    fn new(text: &str, start: Place) -> Result<Self, ReadError> {
        let tokens = lexer::tokens(text, start.text.line)?;
        Ok(Self { tokens, at: 0, file: start.file, nesting: 0, yields: false, has_print_function: false })
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.at].0
    }

    fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    fn sees(&self, mark: &str) -> bool {
        matches!(self.peek(), Token::Mark(found) if *found == mark)
    }

    fn sees_second(&self, mark: &str) -> bool {
        matches!(self.tokens.get(self.at + 1), Some((Token::Mark(found), _)) if *found == mark)
    }

    fn eat(&mut self, mark: &str) -> bool {
        let is_there = self.sees(mark);
        if is_there {
            self.advance();
        }
        is_there
    }

    fn expected(&self, what: &str) -> ReadError {
        self.tokens[self.at].1.error(format!("this is not valid Python 2: {what} is expected here"))
    }

    fn expect(&mut self, mark: &str) -> Result<(), ReadError> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    fn end_of_line(&mut self) -> Result<(), ReadError> {
        if *self.peek() != Token::Newline {
            return Err(self.expected("the end of the line"));
        }
        self.advance();
        Ok(())
    }

    fn name(&mut self) -> Result<Rc<str>, ReadError> {
        let Token::Name(name) = self.peek().clone() else { return Err(self.expected("a name")) };
        self.advance();
        Ok(name)
    }

    fn nested<T>(&mut self, read: fn(&mut Self) -> Result<T, ReadError>) -> Result<T, ReadError> {
        if self.nesting == MAX_NESTING {
            let cause = format!("brackets and blocks are nested deeper than the limit of {MAX_NESTING}");
            return Err(self.tokens[self.at].1.error(cause));
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }
}
