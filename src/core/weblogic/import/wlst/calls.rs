//! Functions, classes and their attributes, and calls of what is unknown.

use std::rc::Rc;

use super::builtins::Builtin;
use super::doubt::Reach;
use super::heap::Key;
use super::interpreter::{Flow, Frame, Interpreter, Outcome, short};
use super::python::syntax::{Definition, Name};
use super::secrets::concealed;
use super::value::{Origin, Unknown, Value};

/// Of a class, with all of theirs.
const MAX_BASES: usize = 32;

#[derive(Clone)]
pub struct Function {
    definition: Rc<Definition>,
    /// For each parameter.
    defaults: Rc<[Option<Value>]>,
    scopes: Rc<[usize]>,
    pub receiver: Receiver,
}

/// What a function gets first when it is the attribute of a class.
#[derive(Clone, Copy)]
pub enum Receiver {
    Object,
    Class,
    Nothing,
    /// The object, and reading the attribute calls it.
    Property,
}

pub struct Arguments {
    pub plain: Vec<Value>,
    pub named: Vec<(Name, Value)>,
}

impl Arguments {
    pub fn of(plain: Vec<Value>) -> Self {
        Self { plain, named: Vec::new() }
    }

    fn after(mut self, first: Value) -> Self {
        self.plain.insert(0, first);
        self
    }

    /// With None for those that are not given.
    pub fn first<const COUNT: usize>(&self) -> [Value; COUNT] {
        std::array::from_fn(|index| self.plain.get(index).cloned().unwrap_or(Value::None))
    }
}

/// Such as `setJNDIName`.
fn changes_bean(method: &str) -> bool {
    let starts = |verb: &&str| method.strip_prefix(*verb).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    ["set", "create", "destroy", "add", "remove"].iter().any(starts) || ["unSet", "invoke"].contains(&method)
}

impl Interpreter<'_> {
    /// The scopes that a function or a class defined here sees.
    pub fn enclosing(&mut self) -> Rc<[usize]> {
        self.frame.is_captured = true;
        let own = self.frame.is_function.then_some(self.frame.locals);
        own.into_iter().chain(self.frame.outer.iter().copied()).collect()
    }

    pub fn function(&mut self, definition: &Rc<Definition>) -> Outcome {
        let mut defaults = Vec::new();
        for (_, default) in &definition.parameters {
            defaults.push(default.as_ref().map(|default| self.evaluate(default)).transpose()?);
        }
        let (definition, scopes) = (definition.clone(), self.enclosing());
        self.heap.bytes += 128 + 32 * (defaults.len() + scopes.len());
        self.functions.push(Function { definition, defaults: defaults.into(), scopes, receiver: Receiver::Object });
        Ok(Value::Function(self.functions.len() - 1))
    }

    pub fn call(&mut self, callee: &Value, arguments: Arguments) -> Outcome {
        self.enter()?;
        let result = match callee {
            Value::Function(function) => self.call_function(*function, arguments),
            Value::Bound(first, function) => self.call_function(*function, arguments.after((**first).clone())),
            Value::Class(class) => self.instantiate(*class, arguments),
            Value::Builtin(builtin) => self.builtin(*builtin, arguments),
            Value::TextMethod(text, method) => self.text_method(text, *method, &arguments),
            Value::Command(command) => self.command(*command, &arguments),
            Value::Object(_) => {
                self.attribute(callee, &"__call__".into()).and_then(|method| self.call(&method, arguments))
            }
            Value::BeanMethod(bean, name) => self.bean_method(*bean, name, &arguments),
            Value::Unknown(unknown) => Ok(self.call_unknown(unknown, &arguments)),
            _ => Err(self.mismatch(callee, "a function")),
        };
        let result = self.leave(result);
        self.settled(result)
    }

    pub fn call_method(&mut self, owner: &Value, name: &str, arguments: Vec<Value>) -> Outcome {
        let method = self.attribute(owner, &name.into())?;
        self.call(&method, Arguments::of(arguments))
    }

    /// For what is written in `library.py`.
    pub fn call_library(&mut self, name: &str, arguments: Arguments) -> Outcome {
        let function = self.heap.named(self.library, name).cloned().unwrap_or(Value::None);
        self.call(&function, arguments)
    }

    fn call_unknown(&mut self, callee: &Rc<Unknown>, arguments: &Arguments) -> Value {
        if matches!(callee.origin, Origin::Name | Origin::Code) {
            self.not_followed(callee);
        }
        let origin = if callee.origin == Origin::Library { Origin::Library } else { Origin::Data };
        // It may fill or change what it is given.
        for argument in arguments.plain.iter().chain(arguments.named.iter().map(|(_, value)| value)) {
            match *argument {
                Value::List(list) if origin == Origin::Data => {
                    let unknown = self.fresh(&callee.causes, origin);
                    self.heap.doubt_list(list, unknown);
                }
                Value::Dict(dict) if origin == Origin::Data => self.heap.doubt_dict(dict, callee.clone()),
                _ => {}
            }
        }
        // Only a method of a value gives the same each time.
        if callee.origin == Origin::Data && arguments.named.is_empty() {
            self.derive(callee, "()", &arguments.plain, origin)
        } else {
            Value::Unknown(self.fresh(&callee.causes, origin))
        }
    }

    fn call_function(&mut self, function: usize, arguments: Arguments) -> Outcome {
        let Function { definition, defaults, scopes, .. } = self.functions[function].clone();
        if definition.is_generator {
            let unknown = self.fresh(&["a generator, which is not evaluated".into()], Origin::Code);
            return Ok(self.call_unknown(&unknown, &arguments));
        }
        let locals = self.heap.new_dict();
        self.pass(locals, &definition, &defaults, arguments)?;
        let frame = std::mem::replace(&mut self.frame, Frame::new(locals, scopes, true));
        let (outer, place) = (self.doubt.take(), self.place);
        let result = self.block(&definition.body);
        let unknown = self.doubt.as_ref().map(|doubt| doubt.unknown.clone());
        let result = self.close(Reach::Function, result);
        if !std::mem::replace(&mut self.frame, frame).is_captured {
            self.heap.release(locals);
        }
        (self.doubt, self.place) = (outer, place);
        Ok(match (result?, unknown) {
            (_, Some(unknown)) => Value::Unknown(self.fresh(&unknown.causes, Origin::Data)),
            (Flow::Return(value), None) => value,
            (Flow::Next | Flow::Break | Flow::Continue, None) => Value::None,
        })
    }

    fn pass(&mut self, locals: usize, to: &Definition, defaults: &[Option<Value>], given: Arguments) -> Outcome<()> {
        let Arguments { plain, mut named } = given;
        self.spend(to.parameters.len().saturating_mul(1 + named.len() / 8))?;
        let (mut plain, mut fits) = (plain.into_iter(), true);
        for ((name, _), default) in to.parameters.iter().zip(defaults) {
            let by_name = || named.iter().position(|(own, _)| own == name).map(|at| named.remove(at).1);
            let value = plain.next().or_else(by_name).or_else(|| default.clone());
            fits &= value.is_some();
            self.heap.bind(locals, name, concealed(name, value.unwrap_or(Value::None)));
        }
        if let Some(rest) = &to.rest {
            let values = self.tuple(plain.by_ref().collect());
            self.heap.bind(locals, rest, values);
        }
        if let Some(keywords) = &to.keywords {
            let dict = self.heap.new_dict();
            named.drain(..).for_each(|(name, value)| self.heap.bind(dict, &name, concealed(&name, value)));
            self.heap.bind(locals, keywords, Value::Dict(dict));
        }
        if fits && plain.len() == 0 && named.is_empty() {
            return Ok(());
        }
        Err(self.error("TypeError", &format!("the arguments do not fit {}", short(&to.name))))
    }

    /// A class lists itself and all of its bases, in the order in which they are searched.
    pub fn begin_class(&mut self, class: usize, name: &Name, bases: &[Value]) -> Outcome<()> {
        let mut lineage = vec![Value::Class(class)];
        for base in bases {
            match *base {
                Value::Class(base) => lineage.extend(self.lineage(base).map(Value::Class)),
                _ => self.heap.bind(class, &"_is_partial".into(), Value::Bool(true)),
            }
            if lineage.len() > MAX_BASES {
                return Err(self.refusal(format!("a class has more bases than the limit of {MAX_BASES}")));
            }
        }
        if self.is_in_library() && &**name != "object" {
            self.heap.bind(class, &"_is_partial".into(), Value::Bool(true));
        }
        let lineage = self.tuple(lineage);
        self.heap.bind(class, &"__mro__".into(), lineage);
        self.heap.bind(class, &"__name__".into(), Value::Text(name.clone()));
        Ok(())
    }

    /// Of a class, or of an object's class.
    fn lineage(&self, owner: usize) -> impl Iterator<Item = usize> {
        let class = if let Some(&Value::Class(class)) = self.heap.named(owner, "__class__") { class } else { owner };
        let all =
            if let Some(&Value::Tuple(all)) = self.heap.named(class, "__mro__") { self.heap.items(all) } else { &[] };
        all.iter().take(MAX_BASES).filter_map(|class| if let Value::Class(class) = class { Some(*class) } else { None })
    }

    /// As it stands in an object or a class, or in a class of theirs.
    pub fn member(&self, owner: usize, name: &str) -> Option<&Value> {
        let key = Key::Text(name.into());
        self.heap.get(owner, &key).or_else(|| self.lineage(owner).find_map(|class| self.heap.get(class, &key)))
    }

    pub fn is_instance(&mut self, value: &Value, class: &Value) -> Outcome<bool> {
        Ok(match (value, class) {
            (_, Value::Tuple(_)) => {
                self.enter()?;
                let classes = self.items(class);
                let found = classes.and_then(|classes| {
                    classes.iter().try_fold(false, |found, class| Ok(found || self.is_instance(value, class)?))
                });
                self.leave(found)?
            }
            (Value::Object(object), Value::Class(class)) => self.lineage(*object).any(|own| own == *class),
            (_, Value::Builtin(builtin)) => Builtin::type_of(value) == Some(*builtin),
            _ => false,
        })
    }

    fn instantiate(&mut self, class: usize, arguments: Arguments) -> Outcome {
        if let Some(maker) = self.member(class, "_make").cloned() {
            return self.call(&maker, arguments);
        }
        let object = self.heap.new_dict();
        self.heap.bind(object, &"__class__".into(), Value::Class(class));
        if let Some(initializer) = self.member(class, "__init__").cloned() {
            self.call(&initializer, arguments.after(Value::Object(object)))?;
        }
        Ok(Value::Object(object))
    }

    pub fn attribute(&mut self, owner: &Value, name: &Name) -> Outcome {
        self.scan(name.len())?;
        let helper = match owner {
            Value::Object(dict) | Value::Class(dict) | Value::Module(dict) => {
                return self.own_attribute(owner, *dict, name);
            }
            Value::Bean(bean) => return self.bean_attribute(*bean, name),
            Value::Unknown(unknown) => return Ok(self.unknown_attribute(unknown, name)),
            Value::None => {
                return Err(self.error("AttributeError", &format!("{} is asked of None", short(name))));
            }
            Value::Text(text) => match name.parse() {
                Ok(method) => return Ok(Value::TextMethod(text.clone(), method)),
                Err(_) => "_Text",
            },
            Value::List(_) | Value::Tuple(_) => "_List",
            Value::Dict(_) => "_Dict",
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => "_Number",
            _ => "object",
        };
        if let Some(&Value::Class(class)) = self.heap.named(self.library, helper)
            && let Some(&Value::Function(function)) = self.member(class, name)
            // Methods of methods could nest without end.
            && !matches!(owner, Value::Bound(..))
        {
            return Ok(Value::Bound(owner.clone().into(), function));
        }
        Ok(self.unknown(&format!("{}, which is not evaluated", short(name)), Origin::Code))
    }

    fn own_attribute(&mut self, owner: &Value, dict: usize, name: &Name) -> Outcome {
        let is_object = matches!(owner, Value::Object(_));
        match self.member(dict, name).cloned() {
            Some(Value::Function(function)) if !is_object || self.heap.named(dict, name).is_none() => {
                let class = self.lineage(dict).next().map_or(Value::None, Value::Class);
                match (self.functions[function].receiver, is_object) {
                    (Receiver::Object, true) => Ok(Value::Bound(owner.clone().into(), function)),
                    (Receiver::Property, true) => {
                        self.call(&Value::Function(function), Arguments::of(vec![owner.clone()]))
                    }
                    (Receiver::Class, _) => Ok(Value::Bound(class.into(), function)),
                    (Receiver::Nothing, _) | (_, false) => Ok(Value::Function(function)),
                }
            }
            Some(value) => Ok(value),
            None if &**name == "__dict__" => Ok(Value::Dict(dict)),
            None => match self.member(dict, "__getattr__").cloned().filter(|_| is_object) {
                Some(fallback) => self.call(&fallback, Arguments::of(vec![owner.clone(), Value::Text(name.clone())])),
                None if dict == self.library || self.member(dict, "_is_partial").is_some() => {
                    Ok(self.unknown(&format!("{}, which is not evaluated", short(name)), Origin::Library))
                }
                None => match self.heap.dict_doubt(dict).cloned() {
                    Some(unknown) => Ok(self.derive(&unknown, name, &[], Origin::Code)),
                    None => Err(self.error("AttributeError", &format!("there is no attribute {}", short(name)))),
                },
            },
        }
    }

    fn unknown_attribute(&mut self, owner: &Rc<Unknown>, name: &Name) -> Value {
        // Java's packages are not told apart: a class is known by its own name.
        let is_class = owner.origin == Origin::Library && name.starts_with(char::is_uppercase);
        if let Some(class) = self.heap.named(self.library, name).filter(|_| is_class) {
            return class.clone();
        }
        // These change nothing that a placeholder shows.
        if ["strip", "lstrip", "rstrip", "trim", "toString", "getName"].contains(&&**name)
            && let Some(&Value::Function(same)) = self.heap.named(self.library, "_same")
        {
            return Value::Bound(Value::Unknown(owner.clone()).into(), same);
        }
        let origin = match owner.origin {
            Origin::Data | Origin::Name if changes_bean(name) => Origin::Code,
            Origin::Data | Origin::Name => Origin::Data,
            Origin::Library | Origin::Code => owner.origin,
        };
        self.derive(owner, name, &[], origin)
    }

    /// None deletes it.
    pub fn set_attribute(&mut self, owner: &Value, name: &Name, value: Option<Value>) -> Outcome<()> {
        match (owner, value) {
            (Value::Object(dict) | Value::Class(dict) | Value::Module(dict), value) => {
                self.set_item(&Value::Dict(*dict), Value::Text(name.clone()), value)
            }
            (Value::Bean(bean), value) => self.set(*bean, name, &value.unwrap_or(Value::None)),
            (Value::Unknown(_) | Value::Function(_), _) => Ok(()),
            _ => Err(self.mismatch(owner, "an object")),
        }
    }
}
