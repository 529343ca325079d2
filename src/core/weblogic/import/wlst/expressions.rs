//! Evaluates expressions. One that needs an unknown value is unknown.

use std::cell::RefCell;

use super::calls::Arguments;
use super::interpreter::{Flow, Interpreter, Outcome, Stop};
use super::python::syntax::{Argument, Clause, Comparison, Expr, Operator, Trailer};
use super::value::Value;

impl Interpreter<'_> {
    pub fn evaluate(&mut self, expression: &Expr) -> Outcome {
        self.enter()?;
        let result = match expression {
            Expr::Constant(value) => Ok(value.clone()),
            Expr::Name(name) => self.lookup(name),
            Expr::List(items) => self.evaluate_all(items).map(|items| self.list(items)),
            Expr::Tuple(items) => self.evaluate_all(items).map(|items| self.tuple(items)),
            Expr::Dict(entries) => self.dict(entries),
            Expr::Comprehension(value, clauses) => self.comprehension(value, clauses),
            Expr::Lambda(definition) => self.function(definition),
            Expr::Not(operand) => self.test(operand).map(|holds| Value::Bool(!holds)),
            Expr::Binary(first, rest) => self.chain(first, rest),
            Expr::Compare(first, rest) => self.comparisons(first, rest),
            Expr::And(operands) => self.first_that_is(false, operands),
            Expr::Or(operands) => self.first_that_is(true, operands),
            Expr::Conditional(parts) => self.conditional(parts),
            Expr::Postfix(first, trailers) => self.postfix(first, trailers),
        };
        let result = self.leave(result);
        self.settled(result)
    }

    /// With what is unknown as a value.
    pub fn settled(&mut self, result: Outcome) -> Outcome {
        match result {
            Err(Stop::Needs(unknown)) => Ok(self.after(&unknown)),
            Ok(Value::List(list)) => Ok(self.heap.list_doubt(list).cloned().map_or(Value::List(list), Value::Unknown)),
            other => other,
        }
    }

    pub fn evaluate_all(&mut self, expressions: &[Expr]) -> Outcome<Vec<Value>> {
        let mut values = Vec::with_capacity(expressions.len());
        for expression in expressions {
            values.push(self.evaluate(expression)?);
        }
        Ok(values)
    }

    pub fn test(&mut self, condition: &Expr) -> Outcome<bool> {
        let value = self.evaluate(condition)?;
        self.truth(&value)
    }

    fn dict(&mut self, entries: &[(Expr, Expr)]) -> Outcome {
        let dict = Value::Dict(self.heap.new_dict());
        for (key, value) in entries {
            let (key, value) = (self.evaluate(key)?, self.evaluate(value)?);
            self.set_item(&dict, key, Some(value))?;
        }
        Ok(dict)
    }

    fn comprehension(&mut self, value: &Expr, clauses: &[Clause]) -> Outcome {
        let list = self.heap.new_list(Vec::new());
        self.collect(list, value, clauses).map(|()| Value::List(list))
    }

    fn collect(&mut self, list: usize, value: &Expr, clauses: &[Clause]) -> Outcome<()> {
        let Some((clause, rest)) = clauses.split_first() else {
            return self.evaluate(value).map(|item| self.heap.items_mut(list, 1).push(item));
        };
        let turn = |this: &mut Self, item| {
            if let Clause::For(target, _) = clause {
                this.assign(target, Some(item))?;
            }
            this.enter()?;
            let result = this.collect(list, value, rest);
            this.leave(result)
        };
        let items = match clause {
            Clause::For(_, items) => self.evaluate(items).and_then(|items| self.items(&items)),
            Clause::If(condition) => self.test(condition).map(|holds| vec![Value::None; holds.into()]),
        };
        if let Err(Stop::Needs(unknown)) = &items {
            let item = self.after(unknown);
            self.heap.doubt_list(list, self.heap.list_doubt(list).or(item.unknown()).unwrap_or(unknown).clone());
            return self.perhaps(unknown, &|this| turn(this, item.clone()).map(|()| Flow::Next));
        }
        items?.into_iter().try_for_each(|item| turn(self, item))
    }

    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Outcome {
        let mut left = self.evaluate(first)?;
        for (operator, right) in rest {
            let right = self.evaluate(right)?;
            left = self.binary(*operator, &left, &right)?;
        }
        Ok(left)
    }

    fn comparisons(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Outcome {
        let mut left = self.evaluate(first)?;
        for (comparison, right) in rest {
            let right = self.evaluate(right)?;
            if !self.compare(*comparison, &left, &right)? {
                return Ok(Value::Bool(false));
            }
            left = right;
        }
        Ok(Value::Bool(true))
    }

    /// `or` gives the first operand that is true, and `and` the first that is false; or else the last.
    fn first_that_is(&mut self, wanted: bool, operands: &[Expr]) -> Outcome {
        let (first, rest) = operands.split_first().expect("it has operands");
        let mut value = self.evaluate(first)?;
        for (index, next) in rest.iter().enumerate() {
            match self.truth(&value) {
                Ok(truth) if truth == wanted => break,
                Ok(_) => value = self.evaluate(next)?,
                Err(Stop::Needs(unknown)) => {
                    let later = RefCell::new(None);
                    self.perhaps(&unknown, &|this| {
                        later.replace(Some(this.first_that_is(wanted, &rest[index..])?));
                        Ok(Flow::Next)
                    })?;
                    let decides = matches!(later.take(), Some(Value::Bool(truth)) if truth == wanted);
                    return Ok(if decides { Value::Bool(wanted) } else { Value::Unknown(unknown) });
                }
                Err(stop) => return Err(stop),
            }
        }
        Ok(value)
    }

    fn conditional(&mut self, [condition, first, second]: &[Expr; 3]) -> Outcome {
        let holds = self.test(condition);
        if let Err(Stop::Needs(unknown)) = &holds {
            for value in [first, second] {
                self.perhaps(unknown, &|this| this.evaluate(value).map(|_| Flow::Next))?;
            }
        }
        self.evaluate(if holds? { first } else { second })
    }

    pub fn postfix(&mut self, first: &Expr, trailers: &[Trailer]) -> Outcome {
        let mut value = self.evaluate(first)?;
        for trailer in trailers {
            self.spend(1)?;
            let result = match trailer {
                Trailer::Attribute(name) => self.attribute(&value, name),
                Trailer::Index(index) => self.evaluate(index).and_then(|index| self.item(&value, &index)),
                Trailer::Slice(bounds) => self.evaluate_all(&**bounds).and_then(|bounds| self.slice(&value, &bounds)),
                Trailer::Call(arguments) => self.call_with(&value, arguments),
            };
            value = self.settled(result)?;
        }
        Ok(value)
    }

    fn call_with(&mut self, callee: &Value, arguments: &[Argument]) -> Outcome {
        match self.arguments(arguments) {
            Ok(arguments) => self.call(callee, arguments),
            Err(Stop::Needs(unknown)) if !self.is_in_library() && callee.unknown().is_none() => {
                self.not_followed(&unknown);
                Err(Stop::Needs(unknown))
            }
            Err(stop) => Err(stop),
        }
    }

    fn arguments(&mut self, written: &[Argument]) -> Outcome<Arguments> {
        let mut arguments = Arguments::of(Vec::new());
        for argument in written {
            match argument {
                Argument::Plain(value) => arguments.plain.push(self.evaluate(value)?),
                Argument::Named(name, value) => arguments.named.push((name.clone(), self.evaluate(value)?)),
                Argument::Spread(values) => {
                    let values = self.evaluate(values)?;
                    arguments.plain.extend(self.items(&values)?);
                }
                Argument::SpreadNamed(dict) => {
                    let dict = self.evaluate(dict)?;
                    for key in self.items(&dict)? {
                        arguments.named.push((self.known_text(&key)?, self.item(&dict, &key)?));
                    }
                }
            }
        }
        Ok(arguments)
    }
}
