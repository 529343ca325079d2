//! Binds a `call` step to a method and to variables, as a compiler would. It runs nothing, so a script can be checked.

use super::error::CallError;
use super::java::{self, JavaLine};
use super::methods::{Gives, JavaMethod};
use super::variable::{Class, Object, Variable, Variables, message_of};
use crate::domain::{Attribute, Attributes, Type, nearest};
use crate::engine::Dialect;
use crate::jms::{Value, ValueType};
use crate::scenario::Command;
use crate::scenario::command::call as arg;
use crate::sort::OrderBy;

pub(super) const MAX_VARIABLES: usize = 200;
/// Java takes a string literal of at most 65,535 bytes.
pub(super) const MAX_TEXT_CHARS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Thread {
    Main,
    /// A new thread, which therefore never waits for an earlier call.
    Other,
    /// Within the CompletionListener that was called last.
    Callback,
    Listener(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct JavaCall {
    pub method: &'static JavaMethod,
    /// With its variables filled in.
    pub arguments: Attributes,
    pub thread: Thread,
    pub line: JavaLine,
    /// What the receiver is taken for, which for a received message may need a cast.
    pub(super) receiver: Class,
    pub(super) value_type: ValueType,
    value: Option<Value>,
    pub(super) result: Option<(String, Class)>,
}

impl Thread {
    pub(super) fn of(arguments: &Attributes) -> Self {
        match arguments.text(&arg::THREAD).unwrap_or_default().trim() {
            name if name.eq_ignore_ascii_case("main") => Self::Main,
            name if name.eq_ignore_ascii_case("other") => Self::Other,
            name if name.eq_ignore_ascii_case("callback") => Self::Callback,
            listener => Self::Listener(listener.to_owned()),
        }
    }
}

/// A flag that is off counts as left out, and so does empty text, except where JMS tells it from null.
pub(super) fn is_given(arguments: &Attributes, argument: &Attribute) -> bool {
    let may_be_empty = [arg::TEXT, arg::BYTES, arg::OBJECT, arg::NAME, arg::CLIENT_ID].map(|known| known.name);
    let is_set = |value: &serde_json::Value| *value != false && (value != "" || may_be_empty.contains(&argument.name));
    arguments.get(argument).is_some_and(is_set) || is_null(arguments, argument)
}

pub(super) fn is_null(arguments: &Attributes, argument: &Attribute) -> bool {
    arguments.text(&arg::NULL_ARGUMENT) == Some(argument.name)
}

impl JavaCall {
    pub fn bind(given: &Attributes, variables: &Variables, dialect: Dialect) -> Result<Self, CallError> {
        let mut arguments = tidied(&with_value_named(given)?)?;
        let (method, implied_type, on) = choose(&arguments, variables)?;
        let value_type = match implied_type.or_else(|| method.value_type(&arguments)) {
            None if !method.types.is_empty() => return Err(CallError::UnsuitableType(method.label)),
            value_type => value_type.unwrap_or(ValueType::String),
        };
        let name = method.name(value_type);
        if !method.exists_in(dialect) {
            return Err(CallError::NotInDialect { dialect, feature: name.into() });
        }
        if dialect == Dialect::Jms11 && is_given(&arguments, &arg::ASYNC) {
            return Err(CallError::NotInDialect { dialect, feature: "asynchronous send".into() });
        }
        if let Some(argument) = method.arguments.iter().find(|own| is_null(&arguments, own))
            && !method.takes_null(argument, &arguments)
        {
            return Err(CallError::NotNullable { method: name.into(), argument: argument.name });
        }
        arguments.set(&arg::METHOD, &*name);
        arguments.set(&arg::ON, &*on.name);
        fill_variables(method, &mut arguments, variables)?;
        let thread = Thread::of(&arguments);
        if let Thread::Listener(listener) = &thread
            && variables.get(listener).is_none_or(|variable| variable.class != Class::Listener)
        {
            return Err(CallError::UnknownThread(listener.as_str().into()));
        }
        let takes_value = method.arguments.contains(&arg::VALUE);
        let value = match arguments.text(&arg::VALUE).unwrap_or_default() {
            _ if !takes_value => None,
            _ if is_null(&arguments, &arg::VALUE) => Some(Value::Null),
            text => Some(parse(text, value_type)?),
        };
        let result = result(method, on.class, &arguments, variables)?;
        arguments.set(&arg::AS, result.as_ref().map(|(name, _)| &**name));
        let fitting = |class: Class| method.on.iter().copied().find(|&receiver| class.is_a(receiver));
        let receiver = fitting(on.actual_class()).unwrap_or(method.on[0]);
        let mut call =
            Self { method, arguments, thread, line: JavaLine::default(), receiver, value_type, value, result };
        call.line = java::line(&call, variables);
        Ok(call)
    }

    pub fn command(&self) -> Command {
        Command::Call(self.arguments.clone())
    }

    pub(super) fn has(&self, argument: &Attribute) -> bool {
        is_given(&self.arguments, argument)
    }

    pub(super) fn is_null(&self, argument: &Attribute) -> bool {
        is_null(&self.arguments, argument)
    }

    /// None for null, and for an argument that is left out.
    pub(super) fn text(&self, argument: &Attribute) -> Option<&str> {
        let arguments = &self.arguments;
        arguments.text(argument).or_else(|| (self.has(argument) && !self.is_null(argument)).then_some(""))
    }

    pub(super) fn value(&self) -> Value {
        self.value.clone().expect("only a method that takes a value asks for it")
    }

    /// Its variables exist from now on, even if it throws.
    pub(super) fn declare(&self, variables: &mut Variables) {
        let Some((name, class)) = &self.result else { return };
        let kept = variables.get(name).map_or(Object::Null, |variable| variable.object.clone());
        variables.assign(name, *class, kept);
        if *class == Class::Listener {
            variables.declare(&message_of(name), Class::MESSAGE);
        }
    }
}

/// A setter that has one argument takes it as `value` too.
fn with_value_named(given: &Attributes) -> Result<Attributes, CallError> {
    let name = given.text(&arg::METHOD).unwrap_or_default().trim();
    let is_named = |method: &&JavaMethod| method.name(ValueType::String).eq_ignore_ascii_case(name);
    let setters: Vec<_> = JavaMethod::all().filter(|method| method.label.starts_with("set")).filter(is_named).collect();
    let is_taken =
        setters.iter().any(|method| misfit(method, name, given).is_none() && method.arguments.contains(&arg::VALUE));
    let only = setters.iter().find_map(|method| match method.arguments {
        [only] if !given.has(only) && !is_taken => Some(only),
        _ => None,
    });
    Ok(match (only, given.get(&arg::VALUE)) {
        (Some(only), _) if is_null(given, &arg::VALUE) && arg::NULLABLE.contains(&only.name) => {
            given.clone().with(&arg::VALUE, None::<&str>).with(&arg::NULL_ARGUMENT, only.name)
        }
        (Some(only), Some(value)) => {
            given.clone().with(&arg::VALUE, None::<&str>).with(only, only.normalize(value).map_err(CallError::Value)?)
        }
        _ => given.clone(),
    })
}

fn tidied(given: &Attributes) -> Result<Attributes, CallError> {
    let mut arguments = given.clone();
    for &argument in arg::ALL {
        if is_null(given, argument) && given.has(argument) {
            return Err(CallError::ValueAndNull(argument.name));
        }
        let Some(text) = given.get(argument).and_then(|value| value.as_str()) else { continue };
        if text.chars().nth(MAX_TEXT_CHARS).is_some() {
            return Err(CallError::LongText(argument.name));
        }
        if matches!(argument.ty, Type::Number { .. }) {
            return Err(CallError::NotANumber { argument: argument.name, text: text.into() });
        }
        if arg::GENERAL.contains(&argument) || Class::of_argument(argument).is_some() {
            arguments.set(argument, text.trim());
        }
    }
    Ok(arguments)
}

fn named<'a>(variables: &'a Variables, name: &str) -> Result<&'a Variable, CallError> {
    variables.get(name).ok_or_else(|| {
        let near = nearest(name, variables.all().iter().map(|variable| &*variable.name)).unwrap_or_default();
        CallError::UnknownVariable { name: name.into(), nearest: near.into() }
    })
}

/// Why these arguments are not this form's, if they are not.
fn misfit(method: &JavaMethod, name: &str, arguments: &Attributes) -> Option<CallError> {
    let takes = |argument: &Attribute| {
        arg::GENERAL.contains(&argument)
            || *argument == arg::NULL_ARGUMENT
            || (*argument == arg::TYPE && !method.types.is_empty())
            || method.arguments.iter().any(|own| own.name == argument.name)
    };
    if let Some(stray) = arg::ALL.iter().find(|argument| is_given(arguments, argument) && !takes(argument)) {
        return Some(CallError::StrayArgument { method: name.into(), argument: stray.name });
    }
    let mut needed = method.arguments.iter().filter(|own| own.required && Class::of_argument(own).is_none());
    needed
        .find(|own| !is_given(arguments, own))
        .map(|own| CallError::MissingArgument { method: name.into(), argument: own })
}

/// The first form that takes these arguments, on the named variable or else on the latest that has one. Rare forms come
/// last, so that a second `createContext` goes to the factory and not to the first context.
fn choose<'a>(
    arguments: &Attributes,
    variables: &'a Variables,
) -> Result<(&'static JavaMethod, Option<ValueType>, &'a Variable), CallError> {
    let name = arguments.text(&arg::METHOD).unwrap_or_default();
    let with_names = |method: &'static JavaMethod| method.names().into_iter().map(move |name| (method, name));
    let alike = JavaMethod::all().filter(|method| method.begins_like(name));
    let forms: Vec<_> = alike.flat_map(with_names).filter(|(_, (known, _))| known.eq_ignore_ascii_case(name)).collect();
    let Some((first, (name, _))) = forms.first() else {
        let known: Vec<_> = JavaMethod::all().flat_map(with_names).map(|(_, (name, _))| name).collect();
        let near = nearest(name, known.iter().map(String::as_str)).unwrap_or_default();
        return Err(CallError::UnknownMethod { name: name.into(), nearest: near.into() });
    };
    let on = arguments.text(&arg::ON).map(|on| named(variables, on)).transpose()?;
    let castable = |method: &JavaMethod, variable: &Variable| {
        method.is_on(variable.class) || (variable.class == Class::MESSAGE && method.on[0].is_a(Class::MESSAGE))
    };
    let receivers = on.map_or(variables.all(), std::slice::from_ref);
    let mut pairs: Vec<_> = receivers
        .iter()
        .flat_map(|variable| forms.iter().map(move |(method, (_, implied))| (*method, *implied, variable)))
        .filter(|(method, _, variable)| castable(method, variable))
        .collect();
    pairs.order_by_key(|(method, _, variable)| {
        (method.is_rare, u64::MAX - variable.stamp, !method.is_on(variable.actual_class()))
    });
    if let Some(&pair) = pairs.iter().find(|(method, ..)| misfit(method, name, arguments).is_none()) {
        return Ok(pair);
    }
    Err(match (pairs.first(), on) {
        (Some((method, ..)), _) => misfit(method, name, arguments).expect("no form fits"),
        (None, Some(on)) => {
            CallError::NotOfClass { variable: on.name.clone(), class: on.class, method: name.as_str().into() }
        }
        (None, None) => CallError::NoneOfClass { method: name.as_str().into(), class: first.on[0] },
    })
}

fn fill_variables(method: &JavaMethod, arguments: &mut Attributes, variables: &Variables) -> Result<(), CallError> {
    for argument in method.arguments {
        let Some(class) = Class::of_argument(argument) else { continue };
        let variable = match arguments.text(argument) {
            Some(name) => named(variables, name)?,
            None if !argument.required || is_null(arguments, argument) => continue,
            None => variables
                .latest(|variable| variable.class.is_a(class))
                .ok_or_else(|| CallError::NoneOfClass { method: method.label.into(), class })?,
        };
        if !variable.class.is_a(class) {
            return Err(CallError::WrongClass {
                variable: variable.name.clone(),
                class: variable.class,
                wanted: class,
            });
        }
        arguments.set(argument, &*variable.name);
    }
    Ok(())
}

impl JavaMethod {
    /// Whether Java would take null for this argument of it.
    pub fn takes_null(&self, argument: &Attribute, arguments: &Attributes) -> bool {
        let is_primitive = argument.name == arg::VALUE.name
            && self
                .value_type_in(arguments)
                .is_some_and(|known| !matches!(known, ValueType::String | ValueType::Bytes));
        let is_called = self.java.contains(&format!("{{{}}}.", argument.name));
        arg::NULLABLE.contains(&argument.name) && !is_primitive && !is_called
    }

    /// The type that the method's name implies, or else the one that `type` gives.
    fn value_type_in(&self, arguments: &Attributes) -> Option<ValueType> {
        let name = arguments.text(&arg::METHOD).unwrap_or_default();
        let implied = self.names().into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        implied.and_then(|(_, implied)| implied).or_else(|| self.value_type(arguments))
    }

    /// The type of what it gives when called on this, and the usual name for that: `orders` for `jms/orders`.
    pub fn result(&self, on: Class, arguments: &Attributes) -> Option<(Class, String)> {
        let Gives::Object(class, usual) = self.gives else { return None };
        let class = if (on, class) == (Class::Context, Class::Consumer) { Class::JmsConsumer } else { class };
        let own = arguments.text(&arg::DESTINATION).and_then(|name| name.rsplit(['/', '.', '@']).next());
        Some((class, own.filter(|name| java::is_variable_name(name)).unwrap_or(usual).to_owned()))
    }
}

fn result(
    method: &JavaMethod,
    on: Class,
    arguments: &Attributes,
    variables: &Variables,
) -> Result<Option<(String, Class)>, CallError> {
    let Some((class, usual)) = method.result(on, arguments) else {
        return if is_given(arguments, &arg::AS) { Err(CallError::NoResult(method.label)) } else { Ok(None) };
    };
    let name = arguments.text(&arg::AS).map_or_else(|| variables.free_name(&usual, |_| false), str::to_owned);
    if !java::is_variable_name(&name) {
        return Err(CallError::BadVariableName(name.into()));
    }
    match variables.get(&name) {
        Some(taken) if taken.class != class || (class == Class::Listener && !taken.is_null()) => {
            Err(CallError::VariableTaken { variable: name.into(), class: taken.class })
        }
        None if class == Class::Listener && variables.get(&message_of(&name)).is_some() => {
            Err(CallError::MessageNameTaken(name.into()))
        }
        None if variables.all().len() >= MAX_VARIABLES => Err(CallError::TooManyVariables),
        _ => Ok(Some((name, class))),
    }
}

fn parse(text: &str, value_type: ValueType) -> Result<Value, CallError> {
    let value = match value_type {
        ValueType::String => Some(Value::String(text.into())),
        ValueType::Bytes => Some(Value::Bytes(text.as_bytes().into())),
        ValueType::Char => text.parse().ok().filter(|letter: &char| letter.len_utf16() == 1).map(Value::Char),
        ValueType::Boolean => text.trim().to_ascii_lowercase().parse().ok().map(Value::Boolean),
        _ => Value::String(text.trim().into()).convert(value_type).ok(),
    };
    value.ok_or_else(|| CallError::NotOfType { text: text.into(), value_type })
}
