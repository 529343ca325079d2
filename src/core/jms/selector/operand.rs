//! The values that a selector computes with, and Java's rules for mixing numbers (SEL-8 to SEL-10).

use std::cmp::Ordering;

use crate::jms::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ComparisonOperator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl ComparisonOperator {
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    /// `order` is `None` when a NaN is involved.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self == Self::NotEqual };
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
}

/// Two numbers after Java's binary numeric promotion.
enum Promoted {
    Ints(i32, i32),
    Longs(i64, i64),
    Floats(f32, f32),
    Doubles(f64, f64),
}

impl Number {
    fn promote(self, other: Self) -> Promoted {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Promoted::Ints(a, b),
            (Self::Int(a), Self::Long(b)) => Promoted::Longs(a.into(), b),
            (Self::Long(a), Self::Int(b)) => Promoted::Longs(a, b.into()),
            (Self::Long(a), Self::Long(b)) => Promoted::Longs(a, b),
            (Self::Double(_), _) | (_, Self::Double(_)) => Promoted::Doubles(self.to_double(), other.to_double()),
            _ => Promoted::Floats(self.to_float(), other.to_float()),
        }
    }

    fn to_float(self) -> f32 {
        match self {
            Self::Int(n) => n as f32,
            Self::Long(n) => n as f32,
            Self::Float(n) => n,
            Self::Double(n) => n as f32,
        }
    }

    fn to_double(self) -> f64 {
        match self {
            Self::Int(n) => n.into(),
            Self::Long(n) => n as f64,
            Self::Float(n) => n.into(),
            Self::Double(n) => n,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Int(n) => Self::Int(n.wrapping_neg()),
            Self::Long(n) => Self::Long(n.wrapping_neg()),
            Self::Float(n) => Self::Float(-n),
            Self::Double(n) => Self::Double(-n),
        }
    }

    fn order(self, other: Self) -> Option<Ordering> {
        match self.promote(other) {
            Promoted::Ints(a, b) => Some(a.cmp(&b)),
            Promoted::Longs(a, b) => Some(a.cmp(&b)),
            Promoted::Floats(a, b) => a.partial_cmp(&b),
            Promoted::Doubles(a, b) => a.partial_cmp(&b),
        }
    }

    /// `None` for an integer divided by zero.
    fn apply(self, operator: Arithmetic, other: Self) -> Option<Self> {
        let integer = |a: i64, b: i64| match operator {
            Arithmetic::Add => Some(a.wrapping_add(b)),
            Arithmetic::Subtract => Some(a.wrapping_sub(b)),
            Arithmetic::Multiply => Some(a.wrapping_mul(b)),
            Arithmetic::Divide => (b != 0).then(|| a.wrapping_div(b)),
        };
        let floating = |a: f64, b: f64| match operator {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
        };
        // Working at twice the width and then narrowing gives exactly the narrow result, for floats too.
        Some(match self.promote(other) {
            Promoted::Ints(a, b) => Self::Int(integer(a.into(), b.into())? as i32),
            Promoted::Longs(a, b) => Self::Long(integer(a, b)?),
            Promoted::Floats(a, b) => Self::Float(floating(a.into(), b.into()) as f32),
            Promoted::Doubles(a, b) => Self::Double(floating(a, b)),
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Null,
    Boolean(bool),
    Number(Number),
    String(&'a str),
    /// The result of arithmetic on a string or boolean: not NULL, but unlike everything (SEL-9).
    Incomparable,
}

impl<'a> Operand<'a> {
    pub fn of(value: Option<&'a Value>) -> Self {
        match value {
            None | Some(Value::Null) => Self::Null,
            Some(&Value::Boolean(value)) => Self::Boolean(value),
            Some(&Value::Byte(n)) => Self::Number(Number::Int(n.into())),
            Some(&Value::Short(n)) => Self::Number(Number::Int(n.into())),
            Some(&Value::Int(n)) => Self::Number(Number::Int(n)),
            Some(&Value::Long(n)) => Self::Number(Number::Long(n)),
            Some(&Value::Float(n)) => Self::Number(Number::Float(n)),
            Some(&Value::Double(n)) => Self::Number(Number::Double(n)),
            Some(Value::String(text)) => Self::String(text),
            Some(Value::Char(_) | Value::Bytes(_)) => Self::Incomparable,
        }
    }

    /// `None` is UNKNOWN.
    pub fn compare(self, comparison: ComparisonOperator, other: Operand) -> Option<bool> {
        let equal = match (self, other) {
            (Self::Number(a), Operand::Number(b)) => return Some(comparison.holds(a.order(b))),
            (Self::Null, _) | (_, Operand::Null) => return None,
            (Self::String(a), Operand::String(b)) => a == b,
            (Self::Boolean(a), Operand::Boolean(b)) => a == b,
            _ => return Some(false),
        };
        Some(comparison == if equal { ComparisonOperator::Equal } else { ComparisonOperator::NotEqual })
    }

    pub fn apply(self, operator: Arithmetic, other: Operand) -> Operand<'static> {
        match (self, other) {
            (Self::Number(a), Operand::Number(b)) => a.apply(operator, b).map_or(Operand::Null, Operand::Number),
            (Self::Null, _) | (_, Operand::Null) => Operand::Null,
            _ => Operand::Incomparable,
        }
    }

    pub fn signed(self, negative: bool) -> Operand<'static> {
        match self {
            Self::Number(n) => Operand::Number(if negative { n.negated() } else { n }),
            Self::Null => Operand::Null,
            _ => Operand::Incomparable,
        }
    }
}
