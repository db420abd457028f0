//! Declares a record once, and gets its reader and its writer.

use serde_json::Value;

/// A value as JSON.
pub trait Field: Sized {
    fn read(value: &Value) -> Option<Self>;

    /// Null leaves the field out.
    fn write(&self) -> Value;
}

impl Field for String {
    fn read(value: &Value) -> Option<Self> {
        value.as_str().map(Into::into)
    }

    fn write(&self) -> Value {
        self.as_str().into()
    }
}

impl Field for i64 {
    fn read(value: &Value) -> Option<Self> {
        value.as_i64().or_else(|| Some(value.as_f64()? as Self))
    }

    fn write(&self) -> Value {
        (*self).into()
    }
}

impl Field for u64 {
    fn read(value: &Value) -> Option<Self> {
        value.as_u64().or_else(|| i64::read(value)?.try_into().ok())
    }

    fn write(&self) -> Value {
        (*self).into()
    }
}

impl<T: Field> Field for Option<T> {
    fn read(value: &Value) -> Option<Self> {
        Some(T::read(value))
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }
}

impl<T: Field> Field for Vec<T> {
    fn read(value: &Value) -> Option<Self> {
        Some(value.as_array()?.iter().filter_map(T::read).collect())
    }

    fn write(&self) -> Value {
        if self.is_empty() { Value::Null } else { self.iter().map(T::write).collect() }
    }
}

/// A struct that is a JSON object.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty = $key:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl Field for $name {
            fn read(value: &serde_json::Value) -> Option<Self> {
                let object = value.as_object()?;
                Some(Self { $($field: object.get($key).and_then(Field::read).unwrap_or_default(),)* })
            }

            fn write(&self) -> serde_json::Value {
                let mut object = serde_json::Map::new();
                for (key, value) in [$(($key, self.$field.write())),*] {
                    if !value.is_null() {
                        object.insert(key.into(), value);
                    }
                }
                object.into()
            }
        }
    };
}

/// An enum that is a JSON string.
macro_rules! names {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every value, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in JSON.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// The value with this name, in any letter case.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(name))
            }
        }

        impl Field for $name {
            fn read(value: &serde_json::Value) -> Option<Self> {
                Self::named(value.as_str()?)
            }

            fn write(&self) -> serde_json::Value {
                self.name().into()
            }
        }
    };
}

pub(super) use {names, record};
