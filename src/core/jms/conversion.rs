//! Reading a value as another type (MSG-5 to MSG-7).

use super::{Exception, JmsError, JmsResult, Value, java_number};
use crate::rule::Rule;

/// The type that a getter asks for: `Int` stands for `getIntProperty`, `getInt` and `readInt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ValueType {
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    #[strum(to_string = "String")]
    String,
    Char,
    #[strum(to_string = "byte[]")]
    Bytes,
    /// Whatever is stored, unconverted.
    #[strum(to_string = "Object")]
    Object,
}

impl ValueType {
    pub fn java_name(self) -> &'static str {
        self.into()
    }

    /// Reads the property or map entry `name`, which may be missing (MSG-6). `None` is Java's null.
    pub(super) fn read(self, name: &str, stored: Option<&Value>) -> JmsResult<Option<Value>> {
        match stored {
            Some(value) => value.convert(self).map(Some),
            None => self.read_null(&format!("'{name}' is not set")),
        }
    }

    fn read_null(self, cause: &str) -> JmsResult<Option<Value>> {
        let refused = |exception: Exception| {
            Err(exception.because(Rule::MSG_6, format!("{cause}, and null cannot be read as {}", self.java_name())))
        };
        match self {
            Self::String | Self::Bytes | Self::Object => Ok(None),
            Self::Boolean => Ok(Some(Value::Boolean(false))),
            Self::Byte | Self::Short | Self::Int | Self::Long => refused(Exception::NumberFormat),
            Self::Float | Self::Double | Self::Char => refused(Exception::NullPointer),
        }
    }
}

impl Value {
    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Boolean(_) => ValueType::Boolean,
            Self::Byte(_) => ValueType::Byte,
            Self::Short(_) => ValueType::Short,
            Self::Int(_) => ValueType::Int,
            Self::Long(_) => ValueType::Long,
            Self::Float(_) => ValueType::Float,
            Self::Double(_) => ValueType::Double,
            Self::String(_) => ValueType::String,
            Self::Char(_) => ValueType::Char,
            Self::Bytes(_) => ValueType::Bytes,
            Self::Null => ValueType::Object,
        }
    }

    /// The table of MSG-5. From a String, this parses as Java's `valueOf` does.
    pub fn convert(&self, to: ValueType) -> JmsResult<Value> {
        use ValueType as To;
        if to == To::Object || to == self.value_type() {
            return Ok(self.clone());
        }
        let number = |text: &str, parsed: Option<Value>| {
            parsed.ok_or_else(|| {
                Exception::NumberFormat.because(Rule::MSG_5, format!("\"{text}\" is not a valid {}", to.java_name()))
            })
        };
        match (self, to) {
            (Self::Null, _) => Ok(to.read_null("the value is null")?.unwrap_or(Self::Null)),
            (Self::Bytes(_), _) => Err(self.unreadable_as(to)),
            (_, To::String) => Ok(Self::String(self.to_string().into())),
            (&Self::Byte(n), To::Short) => Ok(Self::Short(n.into())),
            (&Self::Byte(n), To::Int) => Ok(Self::Int(n.into())),
            (&Self::Byte(n), To::Long) => Ok(Self::Long(n.into())),
            (&Self::Short(n), To::Int) => Ok(Self::Int(n.into())),
            (&Self::Short(n), To::Long) => Ok(Self::Long(n.into())),
            (&Self::Int(n), To::Long) => Ok(Self::Long(n.into())),
            (&Self::Float(n), To::Double) => Ok(Self::Double(n.into())),
            (Self::String(text), To::Boolean) => Ok(Self::Boolean(text.eq_ignore_ascii_case("true"))),
            (Self::String(text), To::Byte) => number(text, text.parse().ok().map(Self::Byte)),
            (Self::String(text), To::Short) => number(text, text.parse().ok().map(Self::Short)),
            (Self::String(text), To::Int) => number(text, text.parse().ok().map(Self::Int)),
            (Self::String(text), To::Long) => number(text, text.parse().ok().map(Self::Long)),
            (Self::String(text), To::Float) => number(text, java_number::parse_float(text).map(Self::Float)),
            (Self::String(text), To::Double) => number(text, java_number::parse_double(text).map(Self::Double)),
            _ => Err(self.unreadable_as(to)),
        }
    }

    fn unreadable_as(&self, to: ValueType) -> JmsError {
        let message =
            format!("a value stored as {} cannot be read as {}", self.value_type().java_name(), to.java_name());
        Exception::MessageFormat.because(Rule::MSG_5, message)
    }
}
