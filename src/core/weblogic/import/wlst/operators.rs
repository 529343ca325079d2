//! Truth, arithmetic and comparison, by the rules of Python 2.

use std::cmp::Ordering;

use super::calls::Arguments;
use super::heap::ITEM_BYTES;
use super::interpreter::{Interpreter, Outcome, Stop};
use super::python::syntax::{Comparison, Operator};
use super::value::{Origin, Value};

impl Interpreter<'_> {
    pub fn truth(&mut self, value: &Value) -> Outcome<bool> {
        Ok(match value {
            Value::None => false,
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.decimal() != Some(0.0),
            Value::Text(text) => !text.is_empty(),
            Value::List(_) | Value::Tuple(_) | Value::Dict(_) => self.length(value)? > 0,
            Value::Object(object) if self.member(*object, "__len__").is_some() => self.length(value)? > 0,
            Value::Bean(bean) => self.exists(*bean),
            Value::Unknown(unknown) => return Err(Stop::Needs(unknown.clone())),
            _ => true,
        })
    }

    pub fn binary(&mut self, operator: Operator, left: &Value, right: &Value) -> Outcome {
        let operands = [left.clone(), right.clone()];
        match self.operate(operator, left, right) {
            Err(Stop::Needs(unknown)) => Ok(self.derive(&unknown, &format!("{operator:?}"), &operands, Origin::Data)),
            result => result,
        }
    }

    fn operate(&mut self, operator: Operator, left: &Value, right: &Value) -> Outcome {
        use Value::{Int, List, Text, Tuple, Unknown};
        match (operator, left, right) {
            (Operator::Add, Text(_) | Unknown(_), Text(_) | Unknown(_)) => {
                self.joined("", &[left.clone(), right.clone()])
            }
            (Operator::Remainder, Text(pattern), _) => self.interpolate(pattern, right),
            (_, Unknown(unknown), _) | (_, _, Unknown(unknown)) => Err(Stop::Needs(unknown.clone())),
            (Operator::Add, List(_), List(_)) | (Operator::Add, Tuple(_), Tuple(_)) => {
                let items = [self.items(left)?, self.items(right)?].concat();
                Ok(self.like(left, items))
            }
            (Operator::Multiply, Int(count), whole @ (Text(_) | List(_) | Tuple(_)))
            | (Operator::Multiply, whole @ (Text(_) | List(_) | Tuple(_)), Int(count)) => {
                let count = usize::try_from(*count.max(&0)).unwrap_or(usize::MAX);
                if let Text(text) = whole {
                    self.has_room(text.len().saturating_mul(count))?;
                    return Ok(self.text(&text.repeat(count)));
                }
                let items = self.items(whole)?;
                let length = items.len().saturating_mul(count);
                self.has_room(length.saturating_mul(ITEM_BYTES))?;
                Ok(self.like(whole, items.into_iter().cycle().take(length).collect()))
            }
            (_, Value::Object(_), _) => {
                Ok(self.unknown("an operator of a class, which is not evaluated", Origin::Data))
            }
            (Operator::Add, Text(_), _) => Err(self.mismatch(right, "text")),
            _ => self.arithmetic(operator, left, right),
        }
    }

    fn arithmetic(&mut self, operator: Operator, left: &Value, right: &Value) -> Outcome {
        let (Some(one), Some(other)) = (left.decimal(), right.decimal()) else {
            let wanted = if matches!(right, Value::Text(_)) { "text" } else { "a number" };
            return Err(self.mismatch(if left.decimal().is_none() { left } else { right }, wanted));
        };
        if other == 0.0 && matches!(operator, Operator::Divide | Operator::FloorDivide | Operator::Remainder) {
            return Err(self.error("ZeroDivisionError", "it divides by zero"));
        }
        let result = match (left.whole(), right.whole()) {
            (Some(one), Some(other)) => whole_result(operator, one, other).map(Value::Int),
            _ => decimal_result(operator, one, other).map(Value::Float),
        };
        Ok(result.unwrap_or_else(|| self.unknown("a number that is not computed", Origin::Data)))
    }

    pub fn compare(&mut self, comparison: Comparison, left: &Value, right: &Value) -> Outcome<bool> {
        Ok(match comparison {
            Comparison::Equal => self.equal(left, right)?,
            Comparison::Unequal => !self.equal(left, right)?,
            Comparison::Less => self.order(left, right)?.is_lt(),
            Comparison::AtMost => self.order(left, right)?.is_le(),
            Comparison::Greater => self.order(left, right)?.is_gt(),
            Comparison::AtLeast => self.order(left, right)?.is_ge(),
            Comparison::In => self.contains(right, left)?,
            Comparison::NotIn => !self.contains(right, left)?,
            Comparison::Is => self.same(left, right)?,
            Comparison::IsNot => !self.same(left, right)?,
        })
    }

    fn same(&mut self, left: &Value, right: &Value) -> Outcome<bool> {
        self.scan(left.spelled().map_or(0, |text| text.len()))?;
        match (left, right) {
            _ if left.is(right) => Ok(true),
            (Value::Unknown(unknown), _) | (_, Value::Unknown(unknown)) => Err(Stop::Needs(unknown.clone())),
            (Value::Bean(bean), Value::None) | (Value::None, Value::Bean(bean)) => Ok(!self.exists(*bean)),
            _ => Ok(false),
        }
    }

    pub fn equal(&mut self, left: &Value, right: &Value) -> Outcome<bool> {
        self.enter()?;
        let arguments = || vec![left.clone(), right.clone()];
        let result = match (left, right) {
            (Value::List(_), Value::List(_)) | (Value::Tuple(_), Value::Tuple(_)) => {
                self.first_difference(left, right).map(|difference| difference.is_none())
            }
            (Value::Dict(_), Value::Dict(_)) => {
                self.call_library("_equal_dicts", Arguments::of(arguments())).and_then(|equal| self.truth(&equal))
            }
            (Value::Object(object), _) if self.member(*object, "__eq__").is_some() => {
                self.call_method(left, "__eq__", vec![right.clone()]).and_then(|equal| self.truth(&equal))
            }
            _ => self.same(left, right),
        };
        self.leave(result)
    }

    /// The first items that differ, or else the lengths if those do.
    fn first_difference(&mut self, left: &Value, right: &Value) -> Outcome<Option<(Value, Value)>> {
        let (left, right) = (self.items(left)?, self.items(right)?);
        for (one, other) in left.iter().zip(&right) {
            if !self.equal(one, other)? {
                return Ok(Some((one.clone(), other.clone())));
            }
        }
        Ok((left.len() != right.len()).then_some((Value::Int(left.len() as i64), Value::Int(right.len() as i64))))
    }

    /// Python 2 orders anything: None, then numbers, then the rest by the name of its type.
    fn order(&mut self, left: &Value, right: &Value) -> Outcome<Ordering> {
        let rank = |value: &Value| match value {
            Value::None => 0,
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => 1,
            Value::Text(_) => 3,
            Value::Tuple(_) => 4,
            _ => 2,
        };
        Ok(match (left, right) {
            (Value::Unknown(unknown), _) | (_, Value::Unknown(unknown)) => return Err(Stop::Needs(unknown.clone())),
            (Value::Int(one), Value::Int(other)) => one.cmp(other),
            (Value::Text(one), Value::Text(other)) => self.scan(one.len()).map(|()| one.cmp(other))?,
            (Value::List(_), Value::List(_)) | (Value::Tuple(_), Value::Tuple(_)) => {
                let Some((one, other)) = self.first_difference(left, right)? else { return Ok(Ordering::Equal) };
                self.enter()?;
                let order = self.order(&one, &other);
                self.leave(order)?
            }
            _ => rank(left)
                .cmp(&rank(right))
                .then(left.decimal().partial_cmp(&right.decimal()).unwrap_or(Ordering::Equal)),
        })
    }
}

/// None beyond 64 bits. Division rounds down, and a remainder has the sign of the divisor.
fn whole_result(operator: Operator, one: i64, other: i64) -> Option<i64> {
    let quotient = || Some(one.checked_div(other)? - i64::from(one % other != 0 && (one < 0) != (other < 0)));
    match operator {
        Operator::Or => Some(one | other),
        Operator::Xor => Some(one ^ other),
        Operator::And => Some(one & other),
        Operator::ShiftLeft => one.checked_mul(2_i64.checked_pow(other.try_into().ok()?)?),
        Operator::ShiftRight => one.checked_shr(other.try_into().ok()?),
        Operator::Add => one.checked_add(other),
        Operator::Subtract => one.checked_sub(other),
        Operator::Multiply => one.checked_mul(other),
        Operator::Divide | Operator::FloorDivide => quotient(),
        Operator::Remainder => one.checked_sub(quotient()?.checked_mul(other)?),
        Operator::Power => one.checked_pow(other.try_into().ok()?),
    }
}

fn decimal_result(operator: Operator, one: f64, other: f64) -> Option<f64> {
    let result = match operator {
        Operator::Or | Operator::Xor | Operator::And | Operator::ShiftLeft | Operator::ShiftRight => return None,
        Operator::Add => one + other,
        Operator::Subtract => one - other,
        Operator::Multiply => one * other,
        Operator::Divide => one / other,
        Operator::FloorDivide => (one / other).floor(),
        Operator::Remainder => one - (one / other).floor() * other,
        Operator::Power => libm::pow(one, other),
    };
    result.is_finite().then_some(result)
}
