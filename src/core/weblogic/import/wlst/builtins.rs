//! The functions that `library.py` builds on. A name with an underscore is for the library alone.

use super::calls::{Arguments, Receiver};
use super::collections::counted;
use super::heap::ITEM_BYTES;
use super::interpreter::{Interpreter, Outcome, Stop, short};
use super::value::{Origin, Unknown, Value};
use crate::weblogic::ImportNoteKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Builtin {
    Str,
    Repr,
    Int,
    Float,
    Bool,
    List,
    Tuple,
    Dict,
    Len,
    Range,
    Chr,
    Ord,
    Type,
    IsInstance,
    GetAttr,
    SetAttr,
    StaticMethod,
    ClassMethod,
    Property,
    Globals,
    Locals,
    Eval,
    ExecFile,
    Exit,
    #[strum(serialize = "_exception")]
    Exception,
    #[strum(serialize = "_matches")]
    Matches,
    #[strum(serialize = "_is_known")]
    IsKnown,
    #[strum(serialize = "_placeholder")]
    Placeholder,
    #[strum(serialize = "_outside")]
    Outside,
    #[strum(serialize = "_given")]
    Given,
    #[strum(serialize = "_not_modelled")]
    NotModelled,
    #[strum(serialize = "_main")]
    Main,
    #[strum(serialize = "_has_file")]
    HasFile,
    #[strum(serialize = "_read")]
    Read,
    #[strum(serialize = "_properties")]
    Properties,
}

impl Builtin {
    pub fn type_of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Bool(_) => Self::Bool,
            Value::Int(_) => Self::Int,
            Value::Float(_) => Self::Float,
            Value::Text(_) => Self::Str,
            Value::List(_) => Self::List,
            Value::Tuple(_) => Self::Tuple,
            Value::Dict(_) => Self::Dict,
            _ => return None,
        })
    }
}

impl Interpreter<'_> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: Arguments) -> Outcome {
        let ([first, second, third], count) = (arguments.first(), arguments.plain.len());
        match builtin {
            Builtin::Str if count == 0 => Ok("".into()),
            Builtin::Str | Builtin::Repr => self.shown(&first, builtin == Builtin::Repr),
            Builtin::Int | Builtin::Float => self.number(builtin, first),
            Builtin::Bool if first.unknown().is_some() => Ok(first),
            Builtin::Bool => self.truth(&first).map(Value::Bool),
            Builtin::List | Builtin::Tuple => {
                let items = if count == 0 { Vec::new() } else { self.items(&first)? };
                Ok(if builtin == Builtin::List { self.list(items) } else { self.tuple(items) })
            }
            Builtin::Dict => self.call_library("_dict", arguments),
            Builtin::Len => self.length(&first).map(|length| Value::Int(length as i64)),
            Builtin::Range => self.range(&arguments.plain),
            Builtin::Chr | Builtin::Ord => self.letter(builtin, &first),
            Builtin::Type | Builtin::IsInstance => self.classify(builtin, &first, &second),
            Builtin::GetAttr => self.attribute_or(&first, &second, (count > 2).then_some(third)),
            Builtin::SetAttr => {
                let name = self.known_text(&second)?;
                self.set_attribute(&first, &name, Some(third)).map(|()| Value::None)
            }
            Builtin::StaticMethod => Ok(self.with_receiver(first, Receiver::Nothing)),
            Builtin::ClassMethod => Ok(self.with_receiver(first, Receiver::Class)),
            Builtin::Property => Ok(self.with_receiver(first, Receiver::Property)),
            Builtin::Globals => Ok(Value::Dict(self.frame.globals())),
            Builtin::Locals => {
                self.frame.is_captured = true;
                Ok(Value::Dict(self.frame.locals))
            }
            Builtin::Eval => self.eval(&first),
            Builtin::ExecFile => self.exec_file(&first, if count > 2 { &third } else { &second }),
            Builtin::Exit => Err(Stop::Exit),
            Builtin::Exception => Ok(self.exception.as_ref().map_or(Value::None, |(exception, _)| exception.clone())),
            Builtin::Matches => self.matches(arguments.first()),
            Builtin::IsKnown => Ok(Value::Bool(first.unknown().is_none())),
            Builtin::Placeholder => self.placeholder(&first, &second),
            Builtin::Outside => self.known_text(&first).map(|cause| self.unknown(short(&cause), Origin::Library)),
            Builtin::Given => {
                let name = self.known_text(&first)?;
                Ok(self.given(&name).unwrap_or(second))
            }
            Builtin::NotModelled => {
                let text = self.known_text(&first)?.chars().take(200).collect();
                self.note(ImportNoteKind::NotModelled, text);
                Ok(Value::None)
            }
            Builtin::Main => Ok(Value::Dict(self.main)),
            Builtin::HasFile => self.has_file(&first),
            Builtin::Read => self.read(&first),
            Builtin::Properties => self.properties(&first),
        }
    }

    /// The cause is text, or an unknown value that has it.
    fn placeholder(&mut self, text: &Value, cause: &Value) -> Outcome {
        let text = self.known_text(text)?;
        let cause = match cause {
            Value::Unknown(unknown) => unknown.cause().to_owned(),
            _ => self.known_text(cause)?.chars().take(100).collect(),
        };
        self.heap.bytes += text.len() + 256;
        Ok(Value::Unknown(Unknown::new(&text, &cause, Origin::Data)))
    }

    fn number(&mut self, builtin: Builtin, value: Value) -> Outcome {
        let number = match (&value, builtin == Builtin::Int) {
            (Value::Unknown(_), _) => return Ok(value),
            (Value::Text(_), true) => {
                self.known_text(&value)?.trim().trim_end_matches(['l', 'L']).parse().ok().map(Value::Int)
            }
            (Value::Text(_), false) => self.known_text(&value)?.trim().parse().ok().map(Value::Float),
            (_, is_whole) => {
                let number = value.decimal().ok_or_else(|| self.mismatch(&value, "a number"))?;
                Some(if is_whole { Value::Int(value.whole().unwrap_or(number as i64)) } else { Value::Float(number) })
            }
        };
        number.ok_or_else(|| self.error("ValueError", "a text is no number"))
    }

    fn range(&mut self, arguments: &[Value]) -> Outcome {
        let mut bounds = [0, 0, 1];
        for (bound, value) in bounds.iter_mut().skip(usize::from(arguments.len() == 1)).zip(arguments) {
            *bound = self.whole(value)?;
        }
        let [start, stop, step] = bounds.map(i128::from);
        let length = (stop - start).checked_div(step).ok_or_else(|| self.error("ValueError", "the step is zero"))?;
        self.has_room(usize::try_from(length.max(0)).unwrap_or(usize::MAX).saturating_mul(ITEM_BYTES))?;
        Ok(self.list(counted(bounds).map(Value::Int).collect()))
    }

    fn letter(&mut self, builtin: Builtin, value: &Value) -> Outcome {
        let result = if builtin == Builtin::Chr {
            let letter = u32::try_from(self.whole(value)?).ok().and_then(char::from_u32);
            letter.map(|letter| self.text(&letter.to_string()))
        } else {
            self.known_text(value)?.chars().next().map(|letter| Value::Int(u32::from(letter).into()))
        };
        result.ok_or_else(|| self.error("ValueError", "this is no character"))
    }

    fn classify(&mut self, builtin: Builtin, value: &Value, class: &Value) -> Outcome {
        if let Some(unknown) = value.unknown().or(class.unknown()) {
            return Err(Stop::Needs(unknown.clone()));
        } else if builtin == Builtin::IsInstance {
            return self.is_instance(value, class).map(Value::Bool);
        }
        Ok(match (Builtin::type_of(value), value) {
            (Some(builtin), _) => Value::Builtin(builtin),
            (None, Value::None) => Value::None,
            (None, Value::Object(_)) => self.attribute(value, &"__class__".into())?,
            (None, _) => self.unknown("the type of a value, which is not evaluated", Origin::Library),
        })
    }

    fn attribute_or(&mut self, owner: &Value, name: &Value, default: Option<Value>) -> Outcome {
        if let Value::Unknown(unknown) = name {
            return Ok(Value::Unknown(self.fresh(&unknown.causes, Origin::Code)));
        }
        let name = self.known_text(name)?;
        match (self.attribute(owner, &name), default) {
            (Err(Stop::Raised(_)), Some(default)) => Ok(default),
            (result, _) => result,
        }
    }

    fn with_receiver(&mut self, function: Value, receiver: Receiver) -> Value {
        if let Value::Function(function) = function {
            self.functions[function].receiver = receiver;
        }
        function
    }
}
