//! The grammar of expressions.

use super::Parser;
use super::lexer::Token;
use super::syntax::{Action, Argument, Clause, Comparison, Definition, Expr, Operator, Place, Statement, Trailer};
use crate::document::ReadError;
use crate::weblogic::import::wlst::value::Value;

type Parsed<T = Expr> = Result<T, ReadError>;

/// With how tightly each binds.
pub(super) const OPERATORS: &[(&str, Operator, u8)] = &[
    ("|", Operator::Or, 1),
    ("^", Operator::Xor, 2),
    ("&", Operator::And, 3),
    ("<<", Operator::ShiftLeft, 4),
    (">>", Operator::ShiftRight, 4),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 6),
    ("//", Operator::FloorDivide, 6),
    ("%", Operator::Remainder, 6),
    ("**", Operator::Power, 7),
];

const COMPARISONS: &[(&str, Option<&str>, Comparison)] = &[
    ("==", None, Comparison::Equal),
    ("!=", None, Comparison::Unequal),
    ("<>", None, Comparison::Unequal),
    ("<", None, Comparison::Less),
    ("<=", None, Comparison::AtMost),
    (">", None, Comparison::Greater),
    (">=", None, Comparison::AtLeast),
    ("in", None, Comparison::In),
    ("not", Some("in"), Comparison::NotIn),
    ("is", Some("not"), Comparison::IsNot),
    ("is", None, Comparison::Is),
];

impl Parser {
    pub(super) fn starts_expression(&self) -> bool {
        match self.peek() {
            Token::Name(_) | Token::Int(_) | Token::Float(_) | Token::Text(_) => true,
            Token::Mark(mark) => ["(", "[", "{", "`", "-", "+", "~", "not", "lambda"].contains(mark),
            Token::Newline | Token::Indent | Token::Dedent | Token::End => false,
        }
    }

    /// One, or a tuple without brackets.
    pub(super) fn expressions(&mut self) -> Parsed {
        let first = self.expression()?;
        self.tuple_from(first, Self::expression)
    }

    /// What `for` assigns to, which ends before `in`.
    pub(super) fn targets(&mut self) -> Parsed {
        let first = self.nested(Self::postfix)?;
        self.tuple_from(first, |parser| parser.nested(Self::postfix))
    }

    fn tuple_from(&mut self, first: Expr, item: fn(&mut Self) -> Parsed) -> Parsed {
        if self.sees(",") { self.items_from(first, item).map(Expr::Tuple) } else { Ok(first) }
    }

    fn items_from(&mut self, first: Expr, item: fn(&mut Self) -> Parsed) -> Parsed<Vec<Expr>> {
        let mut items = vec![first];
        while self.eat(",") && self.starts_expression() {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number, with commas between.
    pub(super) fn list(&mut self) -> Parsed<Vec<Expr>> {
        if !self.starts_expression() {
            return Ok(Vec::new());
        }
        let first = self.expression()?;
        self.items_from(first, Self::expression)
    }

    pub(super) fn expression(&mut self) -> Parsed {
        self.nested(|parser| {
            if parser.eat("lambda") {
                let definition = parser.parameters("lambda".into(), ":")?;
                let body = vec![Statement { place: Place::LIBRARY, action: Action::Return(parser.expression()?) }];
                return Ok(Expr::Lambda(Definition { body, ..definition }.into()));
            }
            let value = parser.disjunction()?;
            if !parser.eat("if") {
                return Ok(value);
            }
            let condition = parser.disjunction()?;
            parser.expect("else")?;
            Ok(Expr::Conditional([condition, value, parser.expression()?].into()))
        })
    }

    fn disjunction(&mut self) -> Parsed {
        self.joined("or", Expr::Or, |parser| parser.joined("and", Expr::And, Self::negation))
    }

    fn joined(&mut self, word: &str, join: fn(Vec<Expr>) -> Expr, part: fn(&mut Self) -> Parsed) -> Parsed {
        let mut parts = vec![part(self)?];
        while self.eat(word) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn negation(&mut self) -> Parsed {
        if self.eat("not") {
            return Ok(Expr::Not(self.nested(Self::negation)?.into()));
        }
        let (first, mut rest) = (self.binary(0)?, Vec::new());
        while let Some(&(_, second, comparison)) = COMPARISONS
            .iter()
            .find(|(first, second, _)| self.sees(first) && second.is_none_or(|second| self.sees_second(second)))
        {
            self.at += 1 + usize::from(second.is_some());
            rest.push((comparison, self.binary(0)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Compare(first.into(), rest) })
    }

    pub(super) fn binary(&mut self, above: u8) -> Parsed {
        let (first, mut rest) = (self.unary()?, Vec::new());
        while let Some(&(_, operator, level)) =
            OPERATORS.iter().find(|(mark, _, level)| *level > above && self.sees(mark))
        {
            self.advance();
            rest.push((operator, self.binary(level)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Binary(first.into(), rest) })
    }

    fn unary(&mut self) -> Parsed {
        let signs = [("-", 0, Operator::Subtract), ("+", 0, Operator::Add), ("~", -1, Operator::Subtract)];
        let (left, operator) = match signs.into_iter().find(|(mark, ..)| self.eat(mark)) {
            Some((_, number, operator)) => (Expr::Constant(Value::Int(number)), operator),
            None => {
                let base = self.postfix()?;
                if !self.eat("**") {
                    return Ok(base);
                }
                (base, Operator::Power)
            }
        };
        Ok(Expr::Binary(left.into(), vec![(operator, self.nested(Self::unary)?)]))
    }

    fn postfix(&mut self) -> Parsed {
        let (first, mut trailers) = (self.atom()?, Vec::new());
        loop {
            trailers.push(if self.eat(".") {
                Trailer::Attribute(self.name()?)
            } else if self.eat("(") {
                Trailer::Call(self.arguments()?)
            } else if self.eat("[") {
                self.subscript()?
            } else {
                return Ok(if trailers.is_empty() { first } else { Expr::Postfix(first.into(), trailers) });
            });
        }
    }

    fn subscript(&mut self) -> Parsed<Trailer> {
        let start = if self.sees(":") { Expr::NONE } else { self.expressions()? };
        let is_slice = self.sees(":");
        let mut bound = || if self.eat(":") && self.starts_expression() { self.expression() } else { Ok(Expr::NONE) };
        let trailer = if is_slice { Trailer::Slice([start, bound()?, bound()?].into()) } else { Trailer::Index(start) };
        self.expect("]").map(|()| trailer)
    }

    fn arguments(&mut self) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(if self.eat("*") {
                Argument::Spread(self.expression()?)
            } else if self.eat("**") {
                Argument::SpreadNamed(self.expression()?)
            } else if self.sees_second("=") {
                let name = self.name()?;
                self.advance();
                Argument::Named(name, self.expression()?)
            } else {
                let value = self.expression()?;
                Argument::Plain(if self.sees("for") { self.comprehension(value)? } else { value })
            });
            if !self.sees(")") {
                self.expect(",")?;
            }
        }
        Ok(arguments)
    }

    /// Up to and with the mark that ends them.
    pub(super) fn parameters(&mut self, name: super::syntax::Name, end: &str) -> Parsed<Definition> {
        let mut definition = Definition { name, ..Definition::default() };
        while !self.eat(end) {
            if self.eat("*") {
                definition.rest = Some(self.name()?);
            } else if self.eat("**") {
                definition.keywords = Some(self.name()?);
            } else {
                definition.parameters.push((self.name()?, self.eat("=").then(|| self.expression()).transpose()?));
            }
            if !self.sees(end) {
                self.expect(",")?;
            }
        }
        Ok(definition)
    }

    fn comprehension(&mut self, value: Expr) -> Parsed {
        let mut clauses = Vec::new();
        loop {
            clauses.push(if self.eat("for") {
                let targets = self.targets()?;
                self.expect("in")?;
                Clause::For(targets, self.nested(Self::disjunction)?)
            } else if self.eat("if") {
                Clause::If(self.nested(Self::disjunction)?)
            } else {
                return Ok(Expr::Comprehension(value.into(), clauses));
            });
        }
    }

    fn atom(&mut self) -> Parsed {
        let atom = match self.peek().clone() {
            Token::Name(name) => Expr::Name(name),
            Token::Int(number) => Expr::Constant(Value::Int(number)),
            Token::Float(number) => Expr::Constant(Value::Float(number)),
            Token::Text(_) => {
                let mut whole = String::new();
                while let Token::Text(part) = self.peek() {
                    whole += part;
                    self.advance();
                }
                return Ok(Expr::Constant(whole.as_str().into()));
            }
            Token::Mark(_) | Token::Newline | Token::Indent | Token::Dedent | Token::End => return self.bracketed(),
        };
        self.advance();
        Ok(atom)
    }

    fn bracketed(&mut self) -> Parsed {
        let pairs = [("(", ")"), ("[", "]"), ("{", "}"), ("`", "`")];
        let (_, end) = pairs.into_iter().find(|(start, _)| self.eat(start)).ok_or_else(|| self.expected("a value"))?;
        let inner = match end {
            "`" => Expr::call("repr", self.expression()?),
            "}" => self.braced()?,
            ")" if self.sees(end) => Expr::Tuple(Vec::new()),
            _ if self.sees(end) => Expr::List(Vec::new()),
            _ => match self.expression()? {
                first if self.sees("for") => self.comprehension(first)?,
                first if end == ")" => self.tuple_from(first, Self::expression)?,
                first => Expr::List(self.items_from(first, Self::expression)?),
            },
        };
        self.expect(end).map(|()| inner)
    }

    fn braced(&mut self) -> Parsed {
        let mut entries = Vec::new();
        while !self.sees("}") {
            let key = self.expression()?;
            if entries.is_empty() && self.sees("for") {
                return Ok(Expr::call("Set", self.comprehension(key)?));
            } else if entries.is_empty() && !self.sees(":") {
                return Ok(Expr::call("Set", Expr::List(self.items_from(key, Self::expression)?)));
            }
            self.expect(":")?;
            let value = self.expression()?;
            if entries.is_empty() && self.sees("for") {
                return Ok(Expr::call("dict", self.comprehension(Expr::Tuple(vec![key, value]))?));
            }
            entries.push((key, value));
            if !self.eat(",") {
                break;
            }
        }
        Ok(Expr::Dict(entries))
    }
}
