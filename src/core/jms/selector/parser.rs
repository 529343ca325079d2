//! Parses the grammar of SEL-4, one function for each level, and refuses the type errors that literals make evident.

use std::ops::Range;

use super::condition::{Expression, Predicate, Provided};
use super::lexer::{LexError, SelectorToken, tokenize};
use super::like::Pattern;
use super::operand::{Arithmetic, ComparisonOperator, Number};
use super::{MAX_NESTING, SelectorError};
use crate::jms::{DELIVERY_COUNT_PROPERTY, UNIT_OF_ORDER_PROPERTY, USER_ID_PROPERTY};
use crate::sort::OrderBy;

type Parsed<T> = Result<T, SelectorError>;

const COMPARISONS: [(&str, ComparisonOperator); 6] = [
    ("=", ComparisonOperator::Equal),
    ("<>", ComparisonOperator::NotEqual),
    ("<", ComparisonOperator::Less),
    ("<=", ComparisonOperator::LessOrEqual),
    (">", ComparisonOperator::Greater),
    (">=", ComparisonOperator::GreaterOrEqual),
];

pub(super) fn parse(text: &str) -> Parsed<Predicate> {
    let mut parser = Parser { text, tokens: tokenize(text)?, next: 0, nesting: 0 };
    let whole = parser.or()?;
    match parser.peek() {
        SelectorToken::End => parser.condition(whole),
        SelectorToken::Symbol(")") => Err(parser.error(parser.span(), "this ) has no ( before it")),
        _ => Err(parser.expected("an operator or the end of the selector")),
    }
}

/// An expression and the bytes it was read from.
struct SpannedExpression {
    expression: Expression,
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
enum EvidentType {
    #[strum(to_string = "a condition")]
    Boolean,
    #[strum(to_string = "a number")]
    Number,
    #[strum(to_string = "a string")]
    String,
}

impl SpannedExpression {
    /// `None` where it depends on the message.
    fn evident_type(&self) -> Option<EvidentType> {
        match self.expression {
            Expression::Boolean(_) | Expression::Predicate(_) => Some(EvidentType::Boolean),
            Expression::Number(_) | Expression::Signed { .. } | Expression::Chain(..) => Some(EvidentType::Number),
            Expression::String(_) => Some(EvidentType::String),
            Expression::Property(_) | Expression::Provided(_) => None,
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(SelectorToken, Range<usize>)>,
    next: usize,
    nesting: usize,
}

impl Parser<'_> {
    fn or(&mut self) -> Parsed<SpannedExpression> {
        self.junction("OR", Self::and, Predicate::Any)
    }

    fn and(&mut self) -> Parsed<SpannedExpression> {
        self.junction("AND", Self::not, Predicate::All)
    }

    fn junction(
        &mut self,
        word: &str,
        part: fn(&mut Self) -> Parsed<SpannedExpression>,
        join: fn(Vec<Predicate>) -> Predicate,
    ) -> Parsed<SpannedExpression> {
        let first = part(self)?;
        if !self.at(word) {
            return Ok(first);
        }
        let start = first.span.start;
        let mut conditions = vec![self.condition(first)?];
        while self.eat(word) {
            conditions.push(part(self).and_then(|node| self.condition(node))?);
        }
        Ok(self.condition_node(start, join(conditions)))
    }

    fn not(&mut self) -> Parsed<SpannedExpression> {
        let start = self.span().start;
        if !self.eat("NOT") {
            return self.predicate();
        }
        let condition = self.nested(Self::not).and_then(|node| self.condition(node))?;
        Ok(self.condition_node(start, Predicate::Not(Box::new(condition))))
    }

    fn predicate(&mut self) -> Parsed<SpannedExpression> {
        let left = self.sum()?;
        let start = left.span.start;
        let condition = if let Some(comparison) = self.eat_one_of(&COMPARISONS) {
            self.comparison(left, comparison)
        } else if matches!(self.peek(), SelectorToken::Symbol("NOT" | "BETWEEN" | "IN" | "LIKE" | "IS")) {
            self.worded_test(left)
        } else {
            return Ok(left);
        }?;
        if COMPARISONS.iter().any(|(symbol, _)| self.at(symbol)) {
            return Err(self.error(self.span(), "comparisons do not chain; join them with AND, or use BETWEEN"));
        }
        Ok(self.condition_node(start, condition))
    }

    fn comparison(&mut self, left: SpannedExpression, comparison: ComparisonOperator) -> Parsed<Predicate> {
        let right = self.sum()?;
        if comparison.is_ordering() {
            return Ok(Predicate::Compare(self.ordered(left)?, comparison, self.ordered(right)?));
        }
        match (left.evident_type(), right.evident_type()) {
            (Some(a), Some(b)) if a != b => {
                Err(self.error(left.span.start..right.span.end, format!("{a} cannot be compared with {b}")))
            }
            _ => Ok(Predicate::Compare(left.expression, comparison, right.expression)),
        }
    }

    fn worded_test(&mut self, left: SpannedExpression) -> Parsed<Predicate> {
        let is = self.eat("IS");
        let negated = self.eat("NOT");
        let condition = if is {
            self.expect("NULL", "NULL or NOT NULL after IS")?;
            Predicate::IsNull(self.identifier(left, "IS NULL")?)
        } else if self.eat("BETWEEN") {
            let value = self.ordered(left)?;
            let low = self.sum().and_then(|node| self.ordered(node))?;
            self.expect("AND", "AND between the two bounds")?;
            let high = self.sum().and_then(|node| self.ordered(node))?;
            return Ok(Predicate::Between { value, low, high, negated });
        } else if self.eat("IN") {
            Predicate::In(self.identifier(left, "IN")?, self.string_list()?)
        } else if self.eat("LIKE") {
            Predicate::Like(self.identifier(left, "LIKE")?, self.pattern()?)
        } else {
            return Err(self.expected("BETWEEN, IN or LIKE after NOT"));
        };
        Ok(if negated { Predicate::Not(Box::new(condition)) } else { condition })
    }

    fn string_list(&mut self) -> Parsed<Vec<Box<str>>> {
        self.expect("(", "( after IN")?;
        let mut strings = Vec::new();
        while strings.is_empty() || self.eat(",") {
            strings.push(self.string("a string in single quotes (IN lists only strings)")?);
        }
        self.expect(")", "a comma or )")?;
        strings.order_by(Ord::cmp);
        Ok(strings)
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let pattern_span = self.span();
        let pattern = self.string("a pattern in single quotes after LIKE")?;
        let mut escape = None;
        if self.eat("ESCAPE") {
            let span = self.span();
            let text = self.string("one character in single quotes after ESCAPE")?;
            escape = Some(text.parse().map_err(|_| self.error(span, "ESCAPE takes exactly one character"))?);
        }
        Pattern::compile(&pattern, escape).ok_or_else(|| {
            self.error(pattern_span, "the pattern ends with its escape character, which escapes nothing")
        })
    }

    fn sum(&mut self) -> Parsed<SpannedExpression> {
        self.chain(&[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)], Self::term)
    }

    fn term(&mut self) -> Parsed<SpannedExpression> {
        self.chain(&[("*", Arithmetic::Multiply), ("/", Arithmetic::Divide)], Self::atom)
    }

    fn chain(
        &mut self,
        operators: &[(&str, Arithmetic)],
        part: fn(&mut Self) -> Parsed<SpannedExpression>,
    ) -> Parsed<SpannedExpression> {
        let first = part(self)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.eat_one_of(operators) {
            rest.push((operator, part(self).and_then(|node| self.numeric(node))?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.node(first.span.start, Expression::Chain(Box::new(self.numeric(first)?), rest)))
    }

    fn atom(&mut self) -> Parsed<SpannedExpression> {
        let start = self.span().start;
        let expression = if let Some(negative) = self.eat_one_of(&[("-", true), ("+", false)]) {
            self.signed(negative)?
        } else if self.eat("(") {
            let inner = self.nested(Self::or)?;
            self.expect(")", "an operator or )")?;
            inner.expression
        } else {
            self.leaf()?
        };
        Ok(self.node(start, expression))
    }

    fn signed(&mut self, negative: bool) -> Parsed<Expression> {
        if negative && *self.peek() == SelectorToken::LongMinMagnitude {
            self.next += 1;
            return Ok(Expression::Number(Number::Long(i64::MIN)));
        }
        Ok(match self.nested(Self::atom).and_then(|node| self.numeric(node))? {
            Expression::Number(number) => Expression::Number(if negative { number.negated() } else { number }),
            value => Expression::Signed { negative, value: Box::new(value) },
        })
    }

    fn leaf(&mut self) -> Parsed<Expression> {
        let expression = match self.peek() {
            SelectorToken::Number(number) => Expression::Number(*number),
            SelectorToken::String(text) => Expression::String(text.clone()),
            SelectorToken::Symbol("TRUE") => Expression::Boolean(true),
            SelectorToken::Symbol("FALSE") => Expression::Boolean(false),
            SelectorToken::Identifier => self.resolve(&self.text[self.span()])?,
            SelectorToken::LongMinMagnitude => return Err(self.error(self.span(), LexError::LongRange.to_string())),
            SelectorToken::Symbol("NULL") => {
                return Err(self.error(self.span(), "NULL is not a value; test with IS NULL or IS NOT NULL"));
            }
            _ => return Err(self.expected("a property name or a value")),
        };
        self.next += 1;
        Ok(expression)
    }

    /// SEL-5.
    fn resolve(&self, name: &str) -> Parsed<Expression> {
        Ok(Expression::Provided(match name {
            "JMSPriority" => Provided::Priority,
            "JMSTimestamp" => Provided::Timestamp,
            "JMSMessageID" => Provided::MessageId,
            "JMSCorrelationID" => Provided::CorrelationId,
            "JMSType" => Provided::Type,
            "JMSDeliveryMode" => Provided::DeliveryMode,
            DELIVERY_COUNT_PROPERTY => Provided::DeliveryCount,
            USER_ID_PROPERTY => Provided::Property(USER_ID_PROPERTY),
            UNIT_OF_ORDER_PROPERTY => Provided::Property(UNIT_OF_ORDER_PROPERTY),
            "JMSDestination" | "JMSReplyTo" | "JMSExpiration" | "JMSDeliveryTime" | "JMSRedelivered" => {
                let usable = "JMSPriority, JMSTimestamp, JMSMessageID, JMSCorrelationID, JMSType and JMSDeliveryMode";
                return Err(
                    self.error(self.span(), format!("a selector cannot use {name}; the headers it sees are {usable}"))
                );
            }
            _ => return Ok(Expression::Property(name.into())),
        }))
    }

    // What each position accepts (SEL-14).

    fn condition(&self, node: SpannedExpression) -> Parsed<Predicate> {
        match (node.evident_type(), node.expression) {
            (_, Expression::Predicate(condition)) => Ok(*condition),
            (None | Some(EvidentType::Boolean), expression) => Ok(Predicate::Holds(expression)),
            (Some(other), _) => {
                Err(self.error(node.span, format!("this is {other}, not a condition; compare it with something")))
            }
        }
    }

    fn numeric(&self, node: SpannedExpression) -> Parsed<Expression> {
        self.number_for(node, "arithmetic needs numbers")
    }

    fn ordered(&self, node: SpannedExpression) -> Parsed<Expression> {
        self.number_for(node, "only numbers have an order; use = or <>")
    }

    fn number_for(&self, node: SpannedExpression, why: &str) -> Parsed<Expression> {
        match node.evident_type() {
            None | Some(EvidentType::Number) => Ok(node.expression),
            Some(other) => Err(self.error(node.span, format!("this is {other}, but {why}"))),
        }
    }

    fn identifier(&self, node: SpannedExpression, operator: &str) -> Parsed<Expression> {
        if node.evident_type().is_some() || self.text[node.span.clone()].starts_with('(') {
            return Err(
                self.error(node.span, format!("only the name of a property or header can stand before {operator}"))
            );
        }
        Ok(node.expression)
    }

    // Moving through the tokens.

    fn nested(&mut self, part: fn(&mut Self) -> Parsed<SpannedExpression>) -> Parsed<SpannedExpression> {
        if self.nesting == MAX_NESTING {
            let opener = self.tokens[self.next - 1].1.clone();
            return Err(self.error(opener, format!("a selector can nest at most {MAX_NESTING} levels deep")));
        }
        self.nesting += 1;
        let node = part(self);
        self.nesting -= 1;
        node
    }

    fn peek(&self) -> &SelectorToken {
        &self.tokens[self.next].0
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    fn at(&self, symbol: &str) -> bool {
        matches!(self.peek(), SelectorToken::Symbol(next) if *next == symbol)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.at(symbol);
        self.next += usize::from(found);
        found
    }

    fn eat_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(symbol, _)| self.eat(symbol)).map(|(_, meaning)| *meaning)
    }

    fn expect(&mut self, symbol: &str, wanted: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    fn string(&mut self, wanted: &str) -> Parsed<Box<str>> {
        let SelectorToken::String(text) = self.peek().clone() else { return Err(self.expected(wanted)) };
        self.next += 1;
        Ok(text)
    }

    /// A node from `start` to the last token taken.
    fn node(&self, start: usize, expression: Expression) -> SpannedExpression {
        SpannedExpression { expression, span: start..self.tokens[self.next - 1].1.end }
    }

    fn condition_node(&self, start: usize, condition: Predicate) -> SpannedExpression {
        self.node(start, Expression::Predicate(Box::new(condition)))
    }

    fn expected(&self, wanted: &str) -> SelectorError {
        let found = match self.peek() {
            SelectorToken::End => "the selector ends".to_owned(),
            SelectorToken::String(_) => "found a string".to_owned(),
            _ => format!("found {}", &self.text[self.span()]),
        };
        self.error(self.span(), format!("expected {wanted}, but {found}"))
    }

    fn error(&self, span: Range<usize>, message: impl Into<String>) -> SelectorError {
        SelectorError::new(self.text, span, message)
    }
}
