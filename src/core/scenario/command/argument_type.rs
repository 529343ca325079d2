//! The types that a command's arguments have, and their stored forms.

use std::rc::Rc;

use serde_json::{Map, Value};

use crate::domain::{Kind, Operation};
use crate::engine::{DatabaseSide, Dialect};

/// Null stands for an argument that is left out.
pub(super) trait ArgumentType: Sized {
    fn read(stored: &Value) -> Option<Self>;
    fn write(&self) -> Value;
}

macro_rules! argument_types {
    ($($type:ty: |$stored:ident| $read:expr, |$field:ident| $write:expr;)*) => {$(
        impl ArgumentType for $type {
            fn read($stored: &Value) -> Option<Self> {
                $read
            }

            fn write(&self) -> Value {
                let $field = self;
                Value::from($write)
            }
        }
    )*};
}

argument_types! {
    bool: |stored| stored.as_bool(), |flag| *flag;
    u64: |stored| stored.as_u64(), |number| *number;
    f64: |stored| stored.as_f64(), |number| *number;
    Rc<str>: |stored| stored.as_str().filter(|text| !text.is_empty()).map(Into::into), |text| &**text;
    Kind: |stored| Kind::from_key(stored.as_str()?), |kind| kind.key();
    Dialect: |stored| Dialect::named(stored.as_str()?), |dialect| dialect.name();
    Operation: |stored| Operation::ALL.into_iter().find(|known| stored == known.name()), |operation| operation.name();
    DatabaseSide: |stored| stored.as_str()?.parse().ok(), |side| <&str>::from(side);
    Vec<Rc<str>>:
        |stored| Some(stored.as_array().into_iter().flatten().filter_map(Rc::read).collect()),
        |names| (!names.is_empty()).then(|| names.iter().map(Rc::write).collect::<Vec<_>>());
    Map<String, Value>:
        |stored| Some(stored.as_object().cloned().unwrap_or_default()), |map| (!map.is_empty()).then(|| map.clone());
}

impl<T: ArgumentType> ArgumentType for Option<T> {
    fn read(stored: &Value) -> Option<Self> {
        Some(T::read(stored))
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }
}
