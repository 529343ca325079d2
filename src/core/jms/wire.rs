//! Values as bytes, laid out as `java.io.DataOutput` does. This is what a BytesMessage holds.

use super::{Exception, JmsError, JmsResult, Value, ValueType};
use crate::rule::Rule;

/// Appends `value`. A String is written as by `writeUTF`, a byte array as it is.
pub(super) fn write(value: &Value, out: &mut Vec<u8>) -> JmsResult<()> {
    match value {
        Value::Boolean(value) => out.push(u8::from(*value)),
        Value::Byte(value) => out.extend(value.to_be_bytes()),
        Value::Short(value) => out.extend(value.to_be_bytes()),
        Value::Int(value) => out.extend(value.to_be_bytes()),
        Value::Long(value) => out.extend(value.to_be_bytes()),
        Value::Float(value) => out.extend(value.to_be_bytes()),
        Value::Double(value) => out.extend(value.to_be_bytes()),
        Value::Char(value) => {
            out.extend(
                u16::try_from(*value).map_err(|_| malformed(format!("{value} does not fit in a char")))?.to_be_bytes(),
            );
        }
        Value::String(text) => {
            let bytes = cesu8::to_java_cesu8(text);
            let length = u16::try_from(bytes.len())
                .map_err(|_| malformed(format!("writeUTF takes at most 65535 bytes, not {}", bytes.len())))?;
            out.extend(length.to_be_bytes());
            out.extend_from_slice(&bytes);
        }
        Value::Bytes(bytes) => out.extend_from_slice(bytes),
        Value::Null => return Err(Exception::NullPointer.because(Rule::MSG_17, "a BytesMessage cannot hold null")),
    }
    Ok(())
}

/// Takes one value off the front of `input`. A byte array takes all that is left.
pub(super) fn read(value_type: ValueType, input: &mut &[u8]) -> JmsResult<Value> {
    Ok(match value_type {
        ValueType::Boolean => Value::Boolean(take::<1>(input)? != [0]),
        ValueType::Byte => Value::Byte(i8::from_be_bytes(take(input)?)),
        ValueType::Short => Value::Short(i16::from_be_bytes(take(input)?)),
        ValueType::Int => Value::Int(i32::from_be_bytes(take(input)?)),
        ValueType::Long => Value::Long(i64::from_be_bytes(take(input)?)),
        ValueType::Float => Value::Float(f32::from_be_bytes(take(input)?)),
        ValueType::Double => Value::Double(f64::from_be_bytes(take(input)?)),
        ValueType::Char => {
            Value::Char(char::from_u32(u16::from_be_bytes(take(input)?).into()).unwrap_or(char::REPLACEMENT_CHARACTER))
        }
        ValueType::String => {
            let length = usize::from(u16::from_be_bytes(take(input)?));
            let bytes = input.split_off(..length).ok_or_else(end_of_body)?;
            Value::String(
                cesu8::from_java_cesu8(bytes)
                    .map_err(|_| malformed("these bytes were not written by writeUTF"))?
                    .into(),
            )
        }
        ValueType::Bytes if input.is_empty() => return Err(end_of_body()),
        ValueType::Bytes => Value::Bytes(std::mem::take(input).into()),
        ValueType::Object => return Err(malformed("a BytesMessage does not record types, so it has no readObject")),
    })
}

fn take<const N: usize>(input: &mut &[u8]) -> JmsResult<[u8; N]> {
    let (bytes, rest) = input.split_first_chunk().ok_or_else(end_of_body)?;
    *input = rest;
    Ok(*bytes)
}

pub(super) fn end_of_body() -> JmsError {
    Exception::MessageEof.because(Rule::MSG_7, "the read goes past the end of the body; reset() starts again")
}

fn malformed(message: impl Into<String>) -> JmsError {
    Exception::MessageFormat.because(Rule::MSG_7, message)
}
