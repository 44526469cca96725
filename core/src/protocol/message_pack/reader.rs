//! Reads MessagePack. The generic methods are compiled once for each type, so they leave all they can to the others.

use std::fmt::Display;

use rmp::Marker;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

const MAX_DEPTH: u8 = 32;

/// Why bytes are not the MessagePack of the wanted type.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct MessagePackError(Box<str>);

impl de::Error for MessagePackError {
    #[cold]
    #[inline(never)]
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string().into())
    }
}

type ReadResult<T> = Result<T, MessagePackError>;

fn fail<T>(message: &str) -> ReadResult<T> {
    Err(de::Error::custom(message))
}

/// A whole simple value, or the length of a compound one.
#[derive(Clone, Copy)]
enum MessagePackToken<'de> {
    Nil,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    Float(f64),
    Text(&'de [u8]),
    Bytes(&'de [u8]),
    Array(u32),
    Map(u32),
}

use MessagePackToken as Token;

pub struct MessagePackReader<'de> {
    rest: &'de [u8],
    depth: u8,
}

impl<'de> MessagePackReader<'de> {
    pub fn new(bytes: &'de [u8]) -> Self {
        Self { rest: bytes, depth: 0 }
    }

    /// The bytes that follow what has been read.
    pub fn rest(&self) -> &'de [u8] {
        self.rest
    }

    fn take(&mut self, length: u64) -> ReadResult<&'de [u8]> {
        let taken = usize::try_from(length).ok().and_then(|length| self.rest.split_off(..length));
        taken.map_or_else(|| fail("the data ends too soon"), Ok)
    }

    /// Reads a big-endian number of `width` bytes.
    fn number(&mut self, width: u64) -> ReadResult<u64> {
        Ok(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// Reads bytes that follow their own length, which is `width` bytes wide.
    fn counted(&mut self, width: u64) -> ReadResult<&'de [u8]> {
        let length = self.number(width)?;
        self.take(length)
    }

    fn token(&mut self) -> ReadResult<Token<'de>> {
        let signed = |number: i64| u64::try_from(number).map_or(Token::Negative(number), Token::Unsigned);
        Ok(match Marker::from_u8(self.number(1)? as u8) {
            Marker::Null => Token::Nil,
            Marker::True => Token::Bool(true),
            Marker::False => Token::Bool(false),
            Marker::FixPos(number) => Token::Unsigned(number.into()),
            Marker::U8 => Token::Unsigned(self.number(1)?),
            Marker::U16 => Token::Unsigned(self.number(2)?),
            Marker::U32 => Token::Unsigned(self.number(4)?),
            Marker::U64 => Token::Unsigned(self.number(8)?),
            Marker::FixNeg(number) => Token::Negative(number.into()),
            Marker::I8 => signed((self.number(1)? as i8).into()),
            Marker::I16 => signed((self.number(2)? as i16).into()),
            Marker::I32 => signed((self.number(4)? as i32).into()),
            Marker::I64 => signed(self.number(8)? as i64),
            Marker::F32 => Token::Float(f32::from_bits(self.number(4)? as u32).into()),
            Marker::F64 => Token::Float(f64::from_bits(self.number(8)?)),
            Marker::FixStr(length) => Token::Text(self.take(length.into())?),
            Marker::Str8 => Token::Text(self.counted(1)?),
            Marker::Str16 => Token::Text(self.counted(2)?),
            Marker::Str32 => Token::Text(self.counted(4)?),
            Marker::Bin8 => Token::Bytes(self.counted(1)?),
            Marker::Bin16 => Token::Bytes(self.counted(2)?),
            Marker::Bin32 => Token::Bytes(self.counted(4)?),
            Marker::FixArray(length) => Token::Array(length.into()),
            Marker::Array16 => Token::Array(self.number(2)? as u32),
            Marker::Array32 => Token::Array(self.number(4)? as u32),
            Marker::FixMap(length) => Token::Map(length.into()),
            Marker::Map16 => Token::Map(self.number(2)? as u32),
            Marker::Map32 => Token::Map(self.number(4)? as u32),
            _ => return fail("an extension or a reserved marker"),
        })
    }

    /// Reads the next byte if it is `marker`.
    fn skips(&mut self, marker: Marker) -> bool {
        self.rest.strip_prefix(&[marker.to_u8()]).map(|rest| self.rest = rest).is_some()
    }

    fn unsigned(&mut self) -> ReadResult<u64> {
        let Token::Unsigned(number) = self.token()? else { return fail("expected a whole number, 0 or more") };
        Ok(number)
    }

    fn signed(&mut self) -> ReadResult<i64> {
        match self.token()? {
            Token::Unsigned(number) => number.try_into().or_else(|_| fail("a number is too large")),
            Token::Negative(number) => Ok(number),
            _ => fail("expected a whole number"),
        }
    }

    fn text(&mut self) -> ReadResult<&'de str> {
        let Token::Text(bytes) = self.token()? else { return fail("expected text") };
        as_text(bytes)
    }

    fn wide_number(&mut self) -> ReadResult<[u8; 16]> {
        let Token::Bytes(bytes) = self.token()? else { return fail("expected a number of 16 bytes") };
        bytes.try_into().or_else(|_| fail("expected a number of 16 bytes"))
    }

    /// Goes one level deeper, into `left` elements or entries.
    fn open(&mut self, left: u32) -> ReadResult<MessagePackItems<'_, 'de>> {
        self.depth += 1;
        if self.depth < MAX_DEPTH { Ok(MessagePackItems { reader: self, left }) } else { fail("nested too deeply") }
    }

    fn open_array(&mut self) -> ReadResult<MessagePackItems<'_, 'de>> {
        let Token::Array(length) = self.token()? else { return fail("expected an array") };
        self.open(length)
    }

    fn open_map(&mut self) -> ReadResult<MessagePackItems<'_, 'de>> {
        let Token::Map(length) = self.token()? else { return fail("expected a map") };
        self.open(length)
    }

    /// A variant is its name alone, or a map from its name to its value. Only the second has an item left.
    fn open_variant(&mut self) -> ReadResult<MessagePackItems<'_, 'de>> {
        let has_value = self.skips(Marker::FixMap(1));
        self.open(has_value.into())
    }

    fn skip_value(&mut self) -> ReadResult<()> {
        let values = match self.token()? {
            Token::Array(length) => u64::from(length),
            Token::Map(length) => 2 * u64::from(length),
            _ => return Ok(()),
        };
        let items = self.open(0)?;
        (0..values).try_for_each(|_| items.reader.skip_value())?;
        items.close()
    }
}

fn as_text(bytes: &[u8]) -> ReadResult<&str> {
    str::from_utf8(bytes).or_else(|_| fail("text is not UTF-8"))
}

/// The unread part of an array, a map or a variant.
struct MessagePackItems<'a, 'de> {
    reader: &'a mut MessagePackReader<'de>,
    left: u32,
}

impl MessagePackItems<'_, '_> {
    fn has_next(&mut self) -> bool {
        self.left.checked_sub(1).map(|left| self.left = left).is_some()
    }

    /// Each item takes a byte at least, so a false length cannot claim much memory.
    fn most_left(&self) -> Option<usize> {
        Some(self.reader.rest.len().min(self.left as usize))
    }

    fn expect_value(&mut self) -> ReadResult<()> {
        if self.has_next() { Ok(()) } else { fail("a variant lacks its value") }
    }

    fn close(self) -> ReadResult<()> {
        self.reader.depth -= 1;
        if self.left == 0 { Ok(()) } else { fail("more items than expected") }
    }
}

/// Defines `Deserializer` methods that do what another does. Their other arguments are ignored.
macro_rules! read_as {
    ($target:ident: $($method:ident($($ignored:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $ignored,)* visitor: V) -> ReadResult<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut MessagePackReader<'de> {
    type Error = MessagePackError;

    read_as!(deserialize_u64: deserialize_u8() deserialize_u16() deserialize_u32());
    read_as!(deserialize_i64: deserialize_i8() deserialize_i16() deserialize_i32());
    read_as!(deserialize_str: deserialize_char() deserialize_string() deserialize_identifier());
    read_as!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize));
    read_as!(deserialize_map: deserialize_struct(&'static str, &'static [&'static str]));
    read_as!(deserialize_any: deserialize_bool() deserialize_f32() deserialize_f64() deserialize_unit());
    read_as!(deserialize_any: deserialize_bytes() deserialize_byte_buf());

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        match self.token()? {
            Token::Nil => visitor.visit_unit(),
            Token::Bool(value) => visitor.visit_bool(value),
            Token::Unsigned(number) => visitor.visit_u64(number),
            Token::Negative(number) => visitor.visit_i64(number),
            Token::Float(number) => visitor.visit_f64(number),
            Token::Text(bytes) => visitor.visit_borrowed_str(as_text(bytes)?),
            Token::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            token @ (Token::Array(length) | Token::Map(length)) => {
                let mut items = self.open(length)?;
                let is_map = matches!(token, Token::Map(_));
                let value = if is_map { visitor.visit_map(&mut items) } else { visitor.visit_seq(&mut items) }?;
                items.close()?;
                Ok(value)
            }
        }
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        visitor.visit_u64(self.unsigned()?)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        visitor.visit_i64(self.signed()?)
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        visitor.visit_u128(u128::from_be_bytes(self.wide_number()?))
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        visitor.visit_i128(i128::from_be_bytes(self.wide_number()?))
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        visitor.visit_borrowed_str(self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        if self.skips(Marker::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> ReadResult<V::Value> {
        self.open_array()?.close()?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> ReadResult<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        let mut items = self.open_array()?;
        let value = visitor.visit_seq(&mut items)?;
        items.close()?;
        Ok(value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        let mut items = self.open_map()?;
        let value = visitor.visit_map(&mut items)?;
        items.close()?;
        Ok(value)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &'static str, _: &[&str], visitor: V) -> ReadResult<V::Value> {
        let mut items = self.open_variant()?;
        let value = visitor.visit_enum(&mut items)?;
        items.close()?;
        Ok(value)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> ReadResult<V::Value> {
        self.skip_value()?;
        visitor.visit_unit()
    }
}

impl<'de> de::SeqAccess<'de> for MessagePackItems<'_, 'de> {
    type Error = MessagePackError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> ReadResult<Option<T::Value>> {
        Ok(if self.has_next() { Some(seed.deserialize(&mut *self.reader)?) } else { None })
    }

    fn size_hint(&self) -> Option<usize> {
        self.most_left()
    }
}

impl<'de> de::MapAccess<'de> for MessagePackItems<'_, 'de> {
    type Error = MessagePackError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> ReadResult<Option<K::Value>> {
        Ok(if self.has_next() { Some(seed.deserialize(&mut *self.reader)?) } else { None })
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> ReadResult<V::Value> {
        seed.deserialize(&mut *self.reader)
    }

    fn size_hint(&self) -> Option<usize> {
        self.most_left()
    }
}

impl<'de> de::EnumAccess<'de> for &mut MessagePackItems<'_, 'de> {
    type Error = MessagePackError;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> ReadResult<(V::Value, Self)> {
        Ok((seed.deserialize(&mut *self.reader)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &mut MessagePackItems<'_, 'de> {
    type Error = MessagePackError;

    fn unit_variant(self) -> ReadResult<()> {
        if !self.has_next() || self.reader.skips(Marker::Null) {
            Ok(())
        } else {
            fail("a variant has a value that it should not")
        }
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> ReadResult<T::Value> {
        self.expect_value()?;
        seed.deserialize(&mut *self.reader)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> ReadResult<V::Value> {
        self.expect_value()?;
        self.reader.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> ReadResult<V::Value> {
        self.expect_value()?;
        self.reader.deserialize_map(visitor)
    }
}
