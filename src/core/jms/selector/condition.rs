//! A compiled selector, and its evaluation in three-valued logic, where `None` is UNKNOWN (SEL-6, SEL-7).

use super::like::Pattern;
use super::operand::{Arithmetic, ComparisonOperator, Number, Operand};
use super::{IdBuffer, Selectable};
use crate::jms::DeliveryMode;

pub(super) enum Predicate {
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
    Compare(Expression, ComparisonOperator, Expression),
    /// Not the negation of BETWEEN: both are FALSE for a string (SEL-11).
    Between {
        value: Expression,
        low: Expression,
        high: Expression,
        negated: bool,
    },
    /// The strings are sorted.
    In(Expression, Vec<Box<str>>),
    Like(Expression, Pattern),
    IsNull(Expression),
    /// A boolean property or literal on its own.
    Holds(Expression),
}

pub(super) enum Expression {
    Boolean(bool),
    Number(Number),
    String(Box<str>),
    Property(Box<str>),
    Provided(Provided),
    Signed {
        negative: bool,
        value: Box<Expression>,
    },
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expression>, Vec<(Arithmetic, Expression)>),
    Predicate(Box<Predicate>),
}

/// A header, or a property that the provider sets (SEL-5).
#[derive(Clone, Copy)]
pub(super) enum Provided {
    Priority,
    Timestamp,
    MessageId,
    CorrelationId,
    Type,
    DeliveryMode,
    DeliveryCount,
    Property(&'static str),
}

impl Predicate {
    /// The commonest test, such as `bucket = 3`, skips the general machinery.
    pub fn evaluate(&self, message: &impl Selectable) -> Option<bool> {
        let Self::Compare(Expression::Property(name), comparison, Expression::Number(Number::Long(literal))) = self
        else {
            return self.evaluate_in_general(message);
        };
        match Operand::of(message.property(name)) {
            Operand::Number(Number::Int(value)) => Some(comparison.holds(i64::from(value).partial_cmp(literal))),
            value => value.compare(*comparison, Operand::Number(Number::Long(*literal))),
        }
    }

    fn evaluate_in_general(&self, message: &impl Selectable) -> Option<bool> {
        let buffer = &mut IdBuffer::default();
        match self {
            Self::All(conditions) => settle(conditions.iter().map(|condition| condition.evaluate(message)), false),
            Self::Any(conditions) => settle(conditions.iter().map(|condition| condition.evaluate(message)), true),
            Self::Not(condition) => condition.evaluate(message).map(|truth| !truth),
            Self::Compare(left, comparison, right) => {
                left.evaluate(message, buffer).compare(*comparison, right.evaluate(message, &mut IdBuffer::default()))
            }
            Self::Between { value, low, high, negated } => {
                let value = value.evaluate(message, buffer);
                let bounds = if *negated {
                    [(ComparisonOperator::Less, low), (ComparisonOperator::Greater, high)]
                } else {
                    [(ComparisonOperator::GreaterOrEqual, low), (ComparisonOperator::LessOrEqual, high)]
                };
                let truths = bounds.into_iter().map(|(comparison, bound)| {
                    value.compare(comparison, bound.evaluate(message, &mut IdBuffer::default()))
                });
                settle(truths, *negated)
            }
            Self::In(value, strings) => test_string(value.evaluate(message, buffer), |text| {
                strings.binary_search_by(|string| (**string).cmp(text)).is_ok()
            }),
            Self::Like(value, pattern) => test_string(value.evaluate(message, buffer), |text| pattern.matches(text)),
            Self::IsNull(value) => Some(matches!(value.evaluate(message, buffer), Operand::Null)),
            Self::Holds(value) => match value.evaluate(message, buffer) {
                Operand::Boolean(truth) => Some(truth),
                _ => None,
            },
        }
    }
}

/// AND, where FALSE is `decisive`, or OR, where TRUE is.
fn settle(truths: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let mut result = Some(!decisive);
    for truth in truths {
        match truth {
            Some(truth) if truth == decisive => return Some(decisive),
            Some(_) => {}
            None => result = None,
        }
    }
    result
}

fn test_string(value: Operand, test: impl FnOnce(&str) -> bool) -> Option<bool> {
    match value {
        Operand::Null => None,
        Operand::String(text) => Some(test(text)),
        _ => Some(false),
    }
}

impl Expression {
    fn evaluate<'a>(&'a self, message: &'a impl Selectable, buffer: &'a mut IdBuffer) -> Operand<'a> {
        match self {
            Self::Boolean(value) => Operand::Boolean(*value),
            Self::Number(number) => Operand::Number(*number),
            Self::String(text) => Operand::String(text),
            Self::Property(name) => Operand::of(message.property(name)),
            Self::Provided(provided) => provided.read(message, buffer),
            Self::Signed { negative, value } => value.evaluate(message, buffer).signed(*negative),
            Self::Chain(first, rest) => {
                let mut result = first.evaluate(message, buffer);
                for (operator, next) in rest {
                    result = result.apply(*operator, next.evaluate(message, &mut IdBuffer::default()));
                }
                result
            }
            Self::Predicate(condition) => condition.evaluate(message).map_or(Operand::Null, Operand::Boolean),
        }
    }
}

impl Provided {
    fn read<'a>(self, message: &'a impl Selectable, buffer: &'a mut IdBuffer) -> Operand<'a> {
        match self {
            Self::Priority => message.priority().map(Number::Int).map(Operand::Number),
            Self::Timestamp => message.timestamp_ms().map(Number::Long).map(Operand::Number),
            Self::MessageId => message.message_id(buffer).map(Operand::String),
            Self::CorrelationId => message.correlation_id().map(Operand::String),
            Self::Type => message.jms_type().map(Operand::String),
            Self::DeliveryMode => message.delivery_mode().map(|mode| match mode {
                DeliveryMode::Persistent => Operand::String("PERSISTENT"),
                DeliveryMode::NonPersistent => Operand::String("NON_PERSISTENT"),
            }),
            Self::DeliveryCount => None,
            Self::Property(name) => Some(
                message.provider_property(name).map_or_else(|| Operand::of(message.property(name)), Operand::String),
            ),
        }
        .unwrap_or(Operand::Null)
    }
}
