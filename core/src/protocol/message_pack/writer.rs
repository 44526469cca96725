//! Writes MessagePack into memory.

use std::fmt::{self, Error};

use rmp::encode;
use serde::ser::{self, Serialize, Serializer};

const FIXINT_MAX: u64 = 0x7f;
const FIXSTR: u8 = 0xa0;
const FIXSTR_MAX: usize = 31;

/// Writing fails only where a type's own `Serialize` does.
pub struct MessagePackWriter<'a>(pub &'a mut Vec<u8>);

fn written<T, E>(result: Result<T, E>) -> fmt::Result {
    result.map(drop).or(Err(Error))
}

impl MessagePackWriter<'_> {
    fn array_header(&mut self, length: usize) -> fmt::Result {
        written(encode::write_array_len(self.0, length.try_into().or(Err(Error))?))
    }

    fn map_header(&mut self, length: usize) -> fmt::Result {
        written(encode::write_map_len(self.0, length.try_into().or(Err(Error))?))
    }

    /// A variant with a value is a map from its name to that value.
    fn variant_header(&mut self, name: &str) -> fmt::Result {
        self.map_header(1)?;
        self.serialize_str(name)
    }
}

/// Defines `Serializer` methods that widen their number for another.
macro_rules! write_as {
    ($target:ident: $($method:ident($number:ty))*) => {$(
        fn $method(self, number: $number) -> fmt::Result {
            self.$target(number.into())
        }
    )*};
}

impl<'w, 'a> Serializer for &'w mut MessagePackWriter<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = MessagePackList<'w, 'a>;
    type SerializeMap = MessagePackList<'w, 'a>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    write_as!(serialize_u64: serialize_u8(u8) serialize_u16(u16) serialize_u32(u32));
    write_as!(serialize_i64: serialize_i8(i8) serialize_i16(i16) serialize_i32(i32));

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_bool(self, value: bool) -> fmt::Result {
        written(encode::write_bool(self.0, value))
    }

    fn serialize_u64(self, number: u64) -> fmt::Result {
        // Small numbers and field names are nearly all of a snapshot, and rmp takes several calls for each.
        if number <= FIXINT_MAX {
            self.0.push(number as u8);
            return Ok(());
        }
        written(encode::write_uint(self.0, number))
    }

    fn serialize_i64(self, number: i64) -> fmt::Result {
        written(encode::write_sint(self.0, number))
    }

    fn serialize_u128(self, number: u128) -> fmt::Result {
        self.serialize_bytes(&number.to_be_bytes())
    }

    fn serialize_i128(self, number: i128) -> fmt::Result {
        self.serialize_bytes(&number.to_be_bytes())
    }

    fn serialize_f32(self, number: f32) -> fmt::Result {
        written(encode::write_f32(self.0, number))
    }

    fn serialize_f64(self, number: f64) -> fmt::Result {
        written(encode::write_f64(self.0, number))
    }

    fn serialize_char(self, letter: char) -> fmt::Result {
        self.serialize_str(letter.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> fmt::Result {
        if text.len() <= FIXSTR_MAX {
            self.0.push(FIXSTR | text.len() as u8);
            self.0.extend_from_slice(text.as_bytes());
            return Ok(());
        }
        written(encode::write_str(self.0, text))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> fmt::Result {
        written(encode::write_bin(self.0, bytes))
    }

    fn serialize_unit(self) -> fmt::Result {
        written(encode::write_nil(self.0))
    }

    fn serialize_none(self) -> fmt::Result {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_unit_struct(self, _: &str) -> fmt::Result {
        self.array_header(0)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> fmt::Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> fmt::Result {
        self.variant_header(variant)?;
        value.serialize(self)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<MessagePackList<'w, 'a>, Error> {
        MessagePackList::open(self, length, MessagePackWriter::array_header)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<MessagePackList<'w, 'a>, Error> {
        MessagePackList::open(self, length, MessagePackWriter::map_header)
    }

    fn serialize_tuple(self, length: usize) -> Result<Self, Error> {
        self.array_header(length).and(Ok(self))
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Self, Error> {
        self.serialize_tuple(length)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, length: usize) -> Result<Self, Error> {
        self.variant_header(variant)?;
        self.serialize_tuple(length)
    }

    fn serialize_struct(self, _: &str, length: usize) -> Result<Self, Error> {
        self.map_header(length).and(Ok(self))
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, length: usize) -> Result<Self, Error> {
        self.variant_header(variant)?;
        self.serialize_struct("", length)
    }
}

/// Implements serde's traits for values whose length is already written. A field's name, if any, precedes it.
macro_rules! write_fields {
    ($($kind:ident::$method:ident($($name:ident)?))*) => {$(
        impl ser::$kind for &mut MessagePackWriter<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> fmt::Result {
                $(self.serialize_str($name)?;)?
                value.serialize(&mut **self)
            }

            fn end(self) -> fmt::Result {
                Ok(())
            }
        }
    )*};
}

write_fields! {
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(name)
    SerializeStructVariant::serialize_field(name)
}

type HeaderWriter<'a> = fn(&mut MessagePackWriter<'a>, usize) -> fmt::Result;

/// A sequence or a map, whose length may be unknown until its end.
pub struct MessagePackList<'w, 'a> {
    writer: &'w mut MessagePackWriter<'a>,
    length: usize,
    /// Where the header belongs, if it has yet to be written.
    late_header: Option<(usize, HeaderWriter<'a>)>,
}

impl<'w, 'a> MessagePackList<'w, 'a> {
    fn open(
        writer: &'w mut MessagePackWriter<'a>,
        length: Option<usize>,
        header: HeaderWriter<'a>,
    ) -> Result<Self, Error> {
        length.map_or(Ok(()), |length| header(writer, length))?;
        Ok(Self { late_header: length.is_none().then_some((writer.0.len(), header)), writer, length: 0 })
    }

    fn close(self) -> fmt::Result {
        let Some((start, header)) = self.late_header else { return Ok(()) };
        let items = self.writer.0.len() - start;
        header(self.writer, self.length)?;
        self.writer.0[start..].rotate_left(items);
        Ok(())
    }
}

impl ser::SerializeSeq for MessagePackList<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        self.length += 1;
        value.serialize(&mut *self.writer)
    }

    fn end(self) -> fmt::Result {
        self.close()
    }
}

impl ser::SerializeMap for MessagePackList<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> fmt::Result {
        self.length += 1;
        key.serialize(&mut *self.writer)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        value.serialize(&mut *self.writer)
    }

    fn end(self) -> fmt::Result {
        self.close()
    }
}
