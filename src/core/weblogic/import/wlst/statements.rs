//! Follows statements.

use std::rc::Rc;

use super::calls::Arguments;
use super::doubt::Reach;
use super::heap::Key;
use super::interpreter::{Flow, Frame, Interpreter, Outcome, Stop};
use super::python::syntax::{Action, Block, Definition, Expr, Handler, Name, Operator, Place, Statement, Trailer};
use super::secrets::concealed;
use super::value::Value;
use crate::weblogic::ImportNoteKind;

/// Of a `while` loop in a row, in which it deals with unknown values and changes no bean: a menu, or a monitor.
const MAX_IDLE_TURNS: usize = 500;

impl Interpreter<'_> {
    pub fn block(&mut self, statements: &[Statement]) -> Outcome<Flow> {
        self.enter()?;
        let mut result = Ok(Flow::Next);
        for Statement { place, action } in statements {
            self.reach(*place);
            result = self.spend(1).and_then(|()| self.act(action));
            if let Err(Stop::Needs(unknown)) = &result {
                self.not_followed(unknown);
                result = Ok(Flow::Next);
            } else if !matches!(result, Ok(Flow::Next)) {
                break;
            }
        }
        self.leave(result)
    }

    fn reach(&mut self, place: Place) {
        if place.file.is_some() {
            self.place = place;
        }
    }

    fn act(&mut self, action: &Action) -> Outcome<Flow> {
        let done = match action {
            Action::Evaluate(expressions) => self.evaluate_all(expressions).map(drop),
            Action::Assign(targets, value) => self.assign_all(targets, value),
            Action::Update(target, operator, value) => self.update(target, *operator, value),
            Action::Delete(target) => self.assign(target, None),
            Action::If(branches, otherwise) => return self.branch(branches, otherwise),
            Action::While(condition, body, otherwise) => return self.repeat(None, condition, body, otherwise),
            Action::For(target, items, body, otherwise) => return self.repeat(Some(target), items, body, otherwise),
            Action::Try { body, handlers, otherwise, finally } => {
                return self.attempt(body, handlers, otherwise, finally);
            }
            Action::Define(definition, decorators) => self.define(definition, decorators),
            Action::Class(name, bases, body) => self.define_class(name, bases, body),
            Action::Import(path, alias) => self.import(path, alias.as_ref()),
            Action::ImportFrom(path, names) => self.import_from(path, names),
            Action::Global(names) => {
                self.frame.declared_global.extend(names.iter().cloned());
                self.spend(names.len())
            }
            Action::Exec(code, scope) => self.exec(code, scope.as_ref()),
            Action::Raise(parts) => self.raise(parts),
            Action::Return(value) => return self.evaluate(value).map(Flow::Return),
            Action::Break => return Ok(Flow::Break),
            Action::Continue => return Ok(Flow::Continue),
        };
        done.map(|()| Flow::Next)
    }

    fn assign_all(&mut self, targets: &[Expr], value: &Expr) -> Outcome<()> {
        let value = self.evaluate(value)?;
        targets.iter().try_for_each(|target| self.assign(target, Some(value.clone())))
    }

    /// None deletes.
    pub fn assign(&mut self, target: &Expr, value: Option<Value>) -> Outcome<()> {
        self.spend(1)?;
        match (target, value) {
            (Expr::Name(name), Some(value)) => {
                self.scan(name.len())?;
                self.bind(name, concealed(name, value));
            }
            (Expr::Name(name), None) => {
                let count = self.heap.entries(self.frame.locals).len();
                self.scan(count * 8)?;
                self.heap.put(self.frame.locals, Key::Text(name.clone()), None);
            }
            (Expr::Tuple(targets) | Expr::List(targets), value) => {
                let items = value.map(|value| self.items(&value));
                let values = match items {
                    None => vec![None; targets.len()],
                    Some(Err(Stop::Needs(unknown))) => targets.iter().map(|_| Some(self.after(&unknown))).collect(),
                    Some(items) => items?.into_iter().map(Some).collect(),
                };
                if values.len() != targets.len() {
                    return Err(self.error("ValueError", "the values are not as many as the names"));
                }
                targets.iter().zip(values).try_for_each(|(target, value)| self.assign(target, value))?;
            }
            (Expr::Postfix(first, trailers), value) => {
                let (last, before) = trailers.split_last().expect("a postfix has a trailer");
                let owner = self.postfix(first, before)?;
                self.assign_part(&owner, last, value)?;
            }
            _ => return Err(self.error("SyntaxError", "this cannot be assigned to")),
        }
        Ok(())
    }

    fn assign_part(&mut self, owner: &Value, part: &Trailer, value: Option<Value>) -> Outcome<()> {
        let result = match part {
            Trailer::Attribute(name) => self.set_attribute(owner, name, value),
            Trailer::Index(index) => self.evaluate(index).and_then(|index| self.set_item(owner, index, value)),
            Trailer::Slice(bounds) => {
                self.evaluate_all(&**bounds).and_then(|bounds| self.set_slice(owner, &bounds, value))
            }
            Trailer::Call(_) => Err(self.error("SyntaxError", "a call cannot be assigned to")),
        };
        match (result, owner) {
            (Err(Stop::Needs(unknown)), &Value::List(list)) => self.heap.doubt_list(list, unknown),
            (result, _) => result?,
        }
        Ok(())
    }

    fn update(&mut self, target: &Expr, operator: Operator, value: &Expr) -> Outcome<()> {
        let (old, value) = (self.evaluate(target)?, self.evaluate(value)?);
        if let (Value::List(_), Operator::Add) = (&old, operator) {
            return self.call_method(&old, "extend", vec![value]).map(drop);
        }
        let new = self.binary(operator, &old, &value)?;
        self.assign(target, Some(new))
    }

    fn branch(&mut self, branches: &[(Place, Expr, Block)], otherwise: &[Statement]) -> Outcome<Flow> {
        for (index, (place, condition, body)) in branches.iter().enumerate() {
            self.reach(*place);
            match self.test(condition) {
                Ok(true) => return self.block(body),
                Ok(false) => {}
                Err(Stop::Needs(unknown)) => {
                    let rest = &branches[index + 1..];
                    return self.either(&unknown, &|this| this.block(body), &|this| this.branch(rest, otherwise));
                }
                Err(stop) => return Err(stop),
            }
        }
        self.block(otherwise)
    }

    /// A `for` loop has a target, and a `while` loop has none.
    fn repeat(&mut self, target: Option<&Expr>, head: &Expr, body: &Block, otherwise: &Block) -> Outcome<Flow> {
        let outer = self.doubt.take();
        let mut result = self.turns(target, head, body);
        let mut unknown = self.doubt.as_ref().map(|doubt| doubt.unknown.clone());
        if let Err(Stop::Needs(needed)) = &result {
            let (needed, item) = (needed.clone(), self.after(needed));
            let turn = |this: &mut Self| {
                target.into_iter().try_for_each(|target| this.assign(target, Some(item.clone())))?;
                this.block(body)
            };
            result = self.perhaps(&needed, &turn).map(|()| Flow::Next);
            unknown = Some(needed);
        }
        let result = self.close(Reach::Loop, result);
        self.resume(outer);
        match (result?, unknown) {
            (Flow::Return(value), _) => Ok(Flow::Return(value)),
            (Flow::Break, _) => Ok(Flow::Next),
            (Flow::Next | Flow::Continue, None) => self.block(otherwise),
            (Flow::Next | Flow::Continue, Some(unknown)) => {
                self.either(&unknown, &|this| this.block(otherwise), &|_| Ok(Flow::Next))
            }
        }
    }

    fn turns(&mut self, target: Option<&Expr>, head: &Expr, body: &Block) -> Outcome<Flow> {
        let (place, mut items) = (self.place, Vec::new().into_iter());
        if target.is_some() {
            let all = self.evaluate(head)?;
            items = self.items(&all)?.into_iter();
        }
        let mut idle_turns = 0;
        loop {
            self.place = place;
            let (tree, unknowns) = (self.tree.mark(), self.unknowns);
            if idle_turns == MAX_IDLE_TURNS && target.is_none() {
                let text = "This loop seems to wait for something outside, so the rest is not followed.";
                self.note(ImportNoteKind::Problem, text.to_owned());
                return Err(Stop::Exit);
            }
            match (target, items.next()) {
                (Some(target), Some(item)) => self.assign(target, Some(item))?,
                // A loop that may have been left already would never end.
                (None, _) if self.doubt.is_none() && self.holds(head)? => {}
                _ => return Ok(Flow::Next),
            }
            let result = self.block(body);
            match self.close(Reach::Turn, result)? {
                Flow::Next | Flow::Continue if self.tree.mark() != tree || self.unknowns == unknowns => idle_turns = 0,
                Flow::Next | Flow::Continue => idle_turns += 1,
                flow @ (Flow::Break | Flow::Return(_)) => return Ok(flow),
            }
        }
    }

    /// A loop that goes on while beans exist ends at the first that no file declares.
    fn holds(&mut self, condition: &Expr) -> Outcome<bool> {
        let count = self.absent.len();
        let holds = self.test(condition);
        self.absent.truncate(count);
        holds
    }

    fn attempt(&mut self, body: &Block, handlers: &[Handler], otherwise: &Block, finally: &Block) -> Outcome<Flow> {
        self.open_tries += usize::from(!handlers.is_empty());
        let result = self.block(body);
        self.open_tries -= usize::from(!handlers.is_empty());
        let result = match result {
            Ok(Flow::Next) => self.block(otherwise),
            Err(Stop::Raised(exception)) => self.handle(exception, handlers),
            other => other,
        };
        if matches!(result, Err(Stop::Refused(_) | Stop::Exit)) {
            return result;
        }
        match self.block(finally)? {
            Flow::Next => result,
            flow @ (Flow::Break | Flow::Continue | Flow::Return(_)) => Ok(flow),
        }
    }

    fn handle(&mut self, exception: Value, handlers: &[Handler]) -> Outcome<Flow> {
        for Handler { class, target, body } in handlers {
            let class = class.as_ref().map(|class| self.evaluate(class)).transpose()?;
            if class.map_or(Ok(true), |class| self.is_instance(&exception, &class))? {
                self.caught_at = Some(self.changes);
                target.iter().try_for_each(|target| self.assign(target, Some(exception.clone())))?;
                return self.block(body);
            }
        }
        Err(Stop::Raised(exception))
    }

    fn raise(&mut self, parts: &[Expr]) -> Outcome<()> {
        let latest = self.exception.as_ref().map_or(Value::None, |(exception, _)| exception.clone());
        let exception = match &self.evaluate_all(parts)?[..] {
            [] => latest.clone(),
            [Value::Class(_), exception @ Value::Object(_), ..] => exception.clone(),
            [class @ Value::Class(_), rest @ ..] => {
                self.call(class, Arguments::of(rest.iter().take(1).cloned().collect()))?
            }
            [exception, ..] => exception.clone(),
        };
        if self.exception.is_none() || !exception.is(&latest) {
            self.exception = Some((exception.clone(), self.place));
        }
        Err(Stop::Raised(exception))
    }

    fn define(&mut self, definition: &Rc<Definition>, decorators: &[Expr]) -> Outcome<()> {
        let mut function = self.function(definition)?;
        for decorator in self.evaluate_all(decorators)?.iter().rev() {
            function = self.call(decorator, Arguments::of(vec![function]))?;
        }
        self.bind(&definition.name, function);
        Ok(())
    }

    fn define_class(&mut self, name: &Name, bases: &[Expr], body: &Block) -> Outcome<()> {
        let (bases, class) = (self.evaluate_all(bases)?, self.heap.new_dict());
        self.begin_class(class, name, &bases)?;
        let inner = Frame::new(class, self.enclosing(), false);
        let outer = std::mem::replace(&mut self.frame, inner);
        let result = self.block(body);
        self.frame = outer;
        self.bind(name, Value::Class(class));
        result.map(drop)
    }
}
