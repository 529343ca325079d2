//! Reading and writing the five kinds of body (MSG-1, MSG-7, MSG-8).

use std::rc::Rc;

use super::ClientMessage;
use crate::jms::{Body, BodyClass, BodyKind, Exception, JmsError, JmsResult, Value, ValueType, wire};
use crate::rule::Rule;

impl ClientMessage {
    pub fn kind(&self) -> BodyKind {
        self.content.body.kind()
    }

    /// The whole body, wherever reading has got to.
    pub fn body(&self) -> JmsResult<&Body> {
        self.check_accessible().map(|()| &self.content.body)
    }

    /// `getBody`, which resets a BytesMessage (MSG-15).
    pub fn body_as(&mut self, class: BodyClass) -> JmsResult<&Body> {
        self.body()?.check_assignable_to(class)?;
        if self.kind() == BodyKind::Bytes {
            self.reset()?;
        }
        self.body()
    }

    /// `None` is Java's null.
    pub fn text(&self) -> JmsResult<Option<Rc<str>>> {
        match self.body()? {
            Body::Text(text) => Ok(Some(text.clone())),
            Body::Null(BodyKind::Text) => Ok(None),
            _ => Err(self.not_a("a TextMessage")),
        }
    }

    pub fn set_text(&mut self, text: Option<&str>) -> JmsResult<()> {
        self.replace_body(Body::text(text.map(Into::into)))
    }

    /// The text that stands in for the object. A finished unit-of-work is read with `parts`.
    pub fn object(&self) -> JmsResult<Option<Rc<str>>> {
        match self.body()? {
            Body::Object(text) => Ok(Some(text.clone())),
            Body::Null(BodyKind::Object) => Ok(None),
            parts @ Body::Parts(_) => Ok(Some(parts.preview(usize::MAX).into())),
            _ => Err(self.not_a("an ObjectMessage")),
        }
    }

    pub fn set_object(&mut self, text: Option<&str>) -> JmsResult<()> {
        self.replace_body(Body::object(text.map(Into::into)))
    }

    /// `None` is Java's null.
    pub fn map_entry(&self, name: &str, as_type: ValueType) -> JmsResult<Option<Value>> {
        match self.body()? {
            Body::Map(entries) => as_type.read(name, entries.get(name)),
            _ => Err(self.not_a("a MapMessage")),
        }
    }

    pub fn map_names(&self) -> JmsResult<Vec<Rc<str>>> {
        match self.body()? {
            Body::Map(entries) => Ok(entries.iter().map(|(name, _)| name.clone()).collect()),
            _ => Err(self.not_a("a MapMessage")),
        }
    }

    pub fn set_map_entry(&mut self, name: &str, value: Value) -> JmsResult<()> {
        self.check_writable(BodyKind::Map)?;
        if name.is_empty() {
            return Err(
                Exception::IllegalArgument.because(Rule::MSG_7, "the name of a map entry cannot be null or empty")
            );
        }
        if let Body::Map(entries) = &mut self.edit()?.body {
            entries.set(name, value);
        }
        Ok(())
    }

    /// Appends to a BytesMessage or StreamMessage.
    pub fn write(&mut self, value: Value) -> JmsResult<()> {
        self.check_sequential()?;
        self.check_writable(self.kind())?;
        if let Body::Bytes(bytes) = &self.content.body {
            let mut bytes = bytes.to_vec();
            wire::write(&value, &mut bytes)?;
            self.edit()?.body = Body::Bytes(bytes.into());
        } else if let Body::Stream(values) = &mut self.edit()?.body {
            values.push(value);
        }
        Ok(())
    }

    /// Reads on in a BytesMessage or StreamMessage. A read that fails does not move (MSG-7).
    pub fn read(&mut self, as_type: ValueType) -> JmsResult<Value> {
        self.check_readable()?;
        match &self.content.body {
            Body::Bytes(bytes) => {
                let mut rest = &bytes[self.read_position..];
                let value = wire::read(as_type, &mut rest)?;
                self.read_position = bytes.len() - rest.len();
                Ok(value)
            }
            Body::Stream(values) => {
                let value = values.get(self.read_position).ok_or_else(wire::end_of_body)?.convert(as_type)?;
                self.read_position += 1;
                Ok(value)
            }
            _ => unreachable!("checked to be sequential"),
        }
    }

    /// At most so many more bytes of a BytesMessage, or a StreamMessage's next array. Null where Java gives -1.
    pub fn read_bytes(&mut self, most: usize) -> JmsResult<Value> {
        self.check_readable()?;
        let Body::Bytes(bytes) = &self.content.body else { return self.read(ValueType::Bytes) };
        let rest = &bytes[self.read_position..];
        let read = &rest[..most.min(rest.len())];
        self.read_position += read.len();
        Ok(if rest.is_empty() { Value::Null } else { Value::Bytes(read.into()) })
    }

    pub fn body_length(&self) -> JmsResult<usize> {
        self.check_readable().map(|()| self.content.body.size_bytes())
    }

    /// Makes a BytesMessage or StreamMessage read-only, and goes back to its start.
    pub fn reset(&mut self) -> JmsResult<()> {
        self.check_sequential()?;
        self.body_read_only = true;
        self.read_position = 0;
        Ok(())
    }

    pub fn clear_body(&mut self) -> JmsResult<()> {
        let content = self.edit()?;
        content.body = content.body.kind().empty_body();
        self.body_read_only = false;
        self.read_position = 0;
        Ok(())
    }

    fn replace_body(&mut self, body: Body) -> JmsResult<()> {
        self.check_writable(body.kind())?;
        self.edit().map(|content| content.body = body)
    }

    fn check_sequential(&self) -> JmsResult<()> {
        match self.body()? {
            Body::Bytes(_) | Body::Stream(_) => Ok(()),
            _ => Err(self.not_a("a BytesMessage or StreamMessage")),
        }
    }

    fn check_readable(&self) -> JmsResult<()> {
        self.check_sequential()?;
        if !self.body_read_only {
            let message = format!("a {} is write-only until reset() is called", self.kind().name());
            return Err(Exception::MessageNotReadable.because(Rule::MSG_7, message));
        }
        Ok(())
    }

    fn check_writable(&self, kind: BodyKind) -> JmsResult<()> {
        if self.body()?.kind() != kind {
            return Err(self.not_a(kind.name()));
        }
        if self.body_read_only {
            let message = "the body is read-only once received or reset; call clearBody() first";
            return Err(Exception::MessageNotWriteable.because(Rule::MSG_8, message));
        }
        Ok(())
    }

    /// In Java the cast would fail; this is what `getBody` throws for the wrong type.
    fn not_a(&self, wanted: &str) -> JmsError {
        Exception::MessageFormat.because(Rule::MSG_1, format!("this {} cannot be used as {wanted}", self.kind().name()))
    }
}
