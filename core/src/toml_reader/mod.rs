//! Reads a parsed TOML file into a type.
//!
//! `toml` can do that itself, but it has each struct's code compiled four times: for a table, an array, a date and a
//! span. Those copies were a ninth of this crate's machine code. Here all four are lists of entries. Simple values,
//! and the words for a value of the wrong kind, are still left to `toml`.

#[cfg(test)]
mod tests;

use std::fmt::{self, Display};
use std::ops::Range;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Expected, Unexpected, Visitor};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

pub fn from_toml_text<T: DeserializeOwned>(text: &str) -> Result<T, TomlError> {
    from_toml_table(DeTable::parse(text)?)
}

pub fn from_toml_table<T: DeserializeOwned>(root: Spanned<DeTable>) -> Result<T, TomlError> {
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    TomlNode::Value(&root).read(std::marker::PhantomData)
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct TomlError {
    message: String,
    span: Option<Range<usize>>,
}

impl TomlError {
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The bytes of the file that are at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// The innermost place is kept.
    #[cold]
    fn within(self, node: TomlNode) -> Self {
        Self { span: self.span.or(node.span()), ..self }
    }
}

impl de::Error for TomlError {
    #[cold]
    #[inline(never)]
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), span: None }
    }
}

impl From<toml::de::Error> for TomlError {
    fn from(error: toml::de::Error) -> Self {
        Self { message: error.message().to_owned(), span: error.span() }
    }
}

#[derive(Clone, Copy)]
enum TomlNode<'a> {
    Value(&'a Spanned<DeValue<'a>>),
    /// A key or a variant's name, with the offset of its first byte if the file holds it.
    Name(&'a str, Option<usize>),
    /// One end of a [`Spanned`].
    Offset(usize),
}

impl<'a> TomlNode<'a> {
    fn read<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, TomlError> {
        seed.deserialize(self).map_err(|error| error.within(self))
    }

    fn value(self) -> Option<&'a DeValue<'a>> {
        if let Self::Value(value) = self { Some(value.get_ref()) } else { None }
    }

    fn span(self) -> Option<Range<usize>> {
        match self {
            Self::Value(value) => Some(value.span()),
            Self::Name(name, start) => start.map(|start| start..start + name.len()),
            Self::Offset(_) => None,
        }
    }

    fn mismatch(self, expected: &dyn Expected) -> TomlError {
        let Err(error) = self.deserialize_any(RefusingVisitor(expected));
        error
    }

    fn elements(self, expected: &dyn Expected) -> Result<TomlElements<'a>, TomlError> {
        let Some(DeValue::Array(values)) = self.value() else { return Err(self.mismatch(expected)) };
        Ok(TomlElements(values.iter()))
    }

    /// A struct with these `fields` may also be written as an array of their values.
    fn entries(
        self,
        name: &'static str,
        fields: &[&'static str],
        expected: &dyn Expected,
    ) -> Result<TomlEntries<'a>, TomlError> {
        let names = fields.iter().map(|field| Self::Name(field, None));
        let entries: Vec<_> = match (self.value(), self.span()) {
            (_, Some(span)) if serde_spanned::de::is_spanned(name) => {
                names.zip([Self::Offset(span.start), Self::Offset(span.end), self]).collect()
            }
            (Some(DeValue::Table(table)), _) => table
                .iter()
                .map(|(key, value)| (Self::Name(key.get_ref(), Some(key.span().start)), Self::Value(value)))
                .collect(),
            (Some(DeValue::Array(values)), _) if !fields.is_empty() => {
                names.zip(values.iter().map(Self::Value)).collect()
            }
            _ => return Err(self.mismatch(expected)),
        };
        Ok(TomlEntries { entries, keys_read: 0 })
    }

    fn variant(self) -> Result<TomlVariant<'a>, TomlError> {
        match (self, self.value()) {
            (Self::Name(..), _) => Ok(TomlVariant { name: self, value: None }),
            (_, Some(DeValue::String(name))) => Ok(TomlVariant { name: Self::Name(name, None), value: None }),
            _ => match self.entries("", &[], &"a name in quotes, or a table with one key")?.entries[..] {
                [(name, value)] => Ok(TomlVariant { name, value: Some(value) }),
                ref entries => Err(de::Error::invalid_length(entries.len(), &"a table with one key")),
            },
        }
    }
}

/// Accepts nothing, so that the error says what was found and what was expected.
struct RefusingVisitor<'a>(&'a dyn Expected);

impl Visitor<'_> for RefusingVisitor<'_> {
    type Value = std::convert::Infallible;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Expected::fmt(self.0, f)
    }
}

impl<'a> Deserializer<'a> for TomlNode<'a> {
    type Error = TomlError;

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64 char str string bytes byte_buf unit unit_struct
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TomlError> {
        match self {
            Self::Value(value) => Ok(ValueDeserializer::from(value.clone()).deserialize_any(visitor)?),
            Self::Name(name, _) => visitor.visit_borrowed_str(name),
            Self::Offset(offset) => visitor.visit_u64(offset as u64),
        }
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TomlError> {
        let Self::Name(name, _) = self else { return Err(self.mismatch(&visitor)) };
        visitor.visit_borrowed_str(name)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TomlError> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TomlError> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, TomlError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TomlError> {
        let elements = self.elements(&visitor)?;
        visitor.visit_seq(elements)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, TomlError> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value, TomlError> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TomlError> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        fields: &[&'static str],
        visitor: V,
    ) -> Result<V::Value, TomlError> {
        let mut entries = self.entries(name, fields, &visitor)?;
        visitor.visit_map(&mut entries)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, TomlError> {
        visitor.visit_enum(self.variant()?)
    }
}

struct TomlElements<'a>(std::slice::Iter<'a, Spanned<DeValue<'a>>>);

impl<'a> de::SeqAccess<'a> for TomlElements<'a> {
    type Error = TomlError;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, TomlError> {
        let Some(value) = self.0.next() else { return Ok(None) };
        Ok(Some(TomlNode::Value(value).read(seed)?))
    }
}

struct TomlEntries<'a> {
    entries: Vec<(TomlNode<'a>, TomlNode<'a>)>,
    keys_read: usize,
}

impl<'a> de::MapAccess<'a> for TomlEntries<'a> {
    type Error = TomlError;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, TomlError> {
        let Some(&(key, _)) = self.entries.get(self.keys_read) else { return Ok(None) };
        self.keys_read += 1;
        Ok(Some(key.read(seed)?))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, TomlError> {
        self.entries[self.keys_read - 1].1.read(seed)
    }
}

struct TomlVariant<'a> {
    name: TomlNode<'a>,
    value: Option<TomlNode<'a>>,
}

impl<'a> TomlVariant<'a> {
    fn value(&self) -> Result<TomlNode<'a>, TomlError> {
        self.value
            .ok_or_else(|| de::Error::invalid_type(Unexpected::Other("a name alone"), &"a table that gives it a value"))
    }

    /// A variant's value may have no key but its `fields`, whether or not its type says so.
    fn value_with_only(&self, fields: &'static [&'static str]) -> Result<TomlNode<'a>, TomlError> {
        let value = self.value()?;
        for (key, _) in value.entries("", fields, &"a table")?.entries {
            if let TomlNode::Name(name, _) = key
                && !fields.contains(&name)
            {
                return Err(<TomlError as de::Error>::unknown_field(name, fields).within(key));
            }
        }
        Ok(value)
    }
}

impl<'a> de::EnumAccess<'a> for TomlVariant<'a> {
    type Error = TomlError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self), TomlError> {
        Ok((self.name.read(seed)?, self))
    }
}

impl<'a> de::VariantAccess<'a> for TomlVariant<'a> {
    type Error = TomlError;

    fn unit_variant(self) -> Result<(), TomlError> {
        match self.value.and_then(TomlNode::value) {
            None => Ok(()),
            Some(DeValue::Array(values)) if values.is_empty() => Ok(()),
            Some(_) => self.value_with_only(&[]).map(drop),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, TomlError> {
        self.value()?.read(seed)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, TomlError> {
        self.value()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, TomlError> {
        self.value_with_only(fields)?.deserialize_struct("", fields, visitor)
    }
}
