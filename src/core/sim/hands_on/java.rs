//! A call as a line of Java. Whatever a person typed stays within its literal.

use std::fmt;

use super::call::JavaCall;
use super::methods::type_word;
use super::variable::{Class, Variables};
use crate::domain::{Attribute, Type};
use crate::jms::{DeliveryMode, Value, ValueType};
use crate::scenario::command::call as arg;

/// Java's own words, the threads' names, and the names that the class around the calls uses.
const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
    enum extends false final finally float for goto if implements import instanceof int interface long native new null \
    package private protected public return short static strictfp super switch synchronized this throw throws transient \
    true try void volatile while yield main other callback args expected java javax weblogic completionListener \
    exceptionListener";
const MAX_NAME_CHARS: usize = 40;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JavaLine {
    /// The type of the variable that the statement assigns for the first time.
    pub declares: Option<&'static str>,
    /// Without its semicolon.
    pub statement: String,
}

impl fmt::Display for JavaLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.declares.iter().try_for_each(|class| write!(f, "{class} "))?;
        write!(f, "{};", self.statement)
    }
}

pub(super) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.len() <= MAX_NAME_CHARS
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !RESERVED.split(' ').any(|word| word == name)
}

fn escaped(text: &str, quote: char) -> String {
    let letter = |letter: char| match letter {
        '\n' => "\\n".to_owned(),
        '\r' => "\\r".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if letter == quote || letter == '\\' => format!("\\{letter}"),
        // Not \u, which Java replaces before it looks for the end of the literal.
        _ if letter.is_control() => format!("\\{:03o}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("{quote}{}{quote}", text.chars().map(letter).collect::<String>())
}

pub(in crate::sim) fn quoted(text: &str) -> String {
    escaped(text, '"')
}

pub(in crate::sim) fn delivery_mode_name(mode: DeliveryMode) -> &'static str {
    match mode {
        DeliveryMode::Persistent => "DeliveryMode.PERSISTENT",
        DeliveryMode::NonPersistent => "DeliveryMode.NON_PERSISTENT",
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null | Value::Boolean(_) | Value::Int(_) => value.to_string(),
        Value::Byte(_) | Value::Short(_) => format!("({}) {value}", value.value_type().java_name()),
        Value::Long(_) => format!("{value}L"),
        Value::Float(number) if number.is_finite() => format!("{value}f"),
        Value::Double(number) if number.is_finite() => value.to_string(),
        Value::Float(_) => format!("Float.parseFloat(\"{value}\")"),
        Value::Double(_) => format!("Double.parseDouble(\"{value}\")"),
        Value::String(text) => quoted(text),
        Value::Char(letter) => escaped(&letter.to_string(), '\''),
        Value::Bytes(bytes) => format!("{}.getBytes(\"UTF-8\")", quoted(&String::from_utf8_lossy(bytes))),
    }
}

pub(super) fn line(call: &JavaCall, variables: &Variables) -> JavaLine {
    let (expression, _) = expand(&mut call.method.java.chars(), call, variables);
    let Some((name, class)) = &call.result else { return JavaLine { declares: None, statement: expression } };
    let statement = if call.method.java.contains("{as}") { expression } else { format!("{name} = {expression}") };
    JavaLine { declares: variables.get(name).is_none().then(|| class.java_name()), statement }
}

/// Fills the template in up to the end of its optional part, and says whether any argument in that was given.
fn expand(template: &mut std::str::Chars, call: &JavaCall, variables: &Variables) -> (String, bool) {
    let (mut text, mut any_given) = (String::new(), false);
    while let Some(letter) = template.next() {
        match letter {
            '»' => break,
            '«' => {
                if let (part, true) = expand(template, call, variables) {
                    text += &part;
                    any_given = true;
                }
            }
            '{' => {
                let name: String = template.take_while(|&letter| letter != '}').collect();
                any_given |= arg::ALL.iter().any(|argument| argument.name == name && call.has(argument));
                text += &placeholder(&name, call, variables);
            }
            _ => text.push(letter),
        }
    }
    (text, any_given)
}

/// With a cast, since the type picks among overloads.
fn null(argument: &Attribute, call: &JavaCall) -> String {
    let class = match Class::of_argument(argument) {
        Some(class) => class.java_name(),
        None if *argument == arg::ASYNC => "CompletionListener",
        None if *argument == arg::BYTES => ValueType::Bytes.java_name(),
        None if *argument == arg::VALUE => call.value_type.java_name(),
        None => ValueType::String.java_name(),
    };
    format!("({class}) null")
}

fn placeholder(name: &str, call: &JavaCall, variables: &Variables) -> String {
    let arguments = &call.arguments;
    let on = arguments.text(&arg::ON).unwrap_or_default();
    let mode = match arguments.text(&arg::MODE) {
        Some("Client") => "CLIENT_ACKNOWLEDGE",
        Some("Dups-Ok") => "DUPS_OK_ACKNOWLEDGE",
        Some("Transacted") => "SESSION_TRANSACTED",
        _ => "AUTO_ACKNOWLEDGE",
    };
    let is_declared_as = |class: Class| variables.get(on).is_some_and(|variable| variable.class.is_a(class));
    if let Some(argument) = arg::ALL.iter().find(|argument| argument.name == name && call.is_null(argument)) {
        return null(argument, call);
    }
    match name {
        "bytes" => literal(&Value::Bytes(call.text(&arg::BYTES).unwrap_or_default().as_bytes().into())),
        "class" => match arguments.text(&arg::CLASS).unwrap_or_default() {
            "Map" => "java.util.Map.class".to_owned(),
            "Serializable" => "java.io.Serializable.class".to_owned(),
            class => format!("{class}.class"),
        },
        "on" if !is_declared_as(call.receiver) => format!("(({}) {on})", call.receiver.java_name()),
        "wl" => format!("((WL{}) {on})", call.receiver.java_name()),
        "Type" => type_word(call.value_type),
        "value" => literal(&call.value()),
        "mode" => format!("{}, Session.{mode}", arguments.is(&arg::MODE, "Transacted")),
        "contextMode" => format!("JMSContext.{mode}"),
        "deliveryMode" => {
            delivery_mode_name(DeliveryMode::named(arguments.text(&arg::DELIVERY_MODE)).unwrap_or_default()).to_owned()
        }
        "async" => if arguments.flag(&arg::ASYNC) { "completionListener" } else { "null" }.to_owned(),
        "xid" => format!("xid({})", quoted(arguments.text(&arg::XID).unwrap_or_default())),
        _ => {
            let argument = *arg::ALL.iter().find(|argument| argument.name == name).expect("a template names arguments");
            let is_variable = arg::GENERAL.contains(&argument) || Class::of_argument(argument).is_some();
            match (argument.ty, call.text(argument)) {
                (Type::Flag, _) => arguments.flag(argument).to_string(),
                (Type::Number { .. }, _) => {
                    let number = arguments.number(argument);
                    literal(&i32::try_from(number).map_or(Value::Long(number), Value::Int))
                }
                (_, Some(variable)) if is_variable => variable.to_owned(),
                (_, text) => text.map_or("null".to_owned(), quoted),
            }
        }
    }
}
