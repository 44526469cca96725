//! MessagePack and deflate, with limits on what is decoded.

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::message_pack::{MessagePackError, MessagePackReader, MessagePackWriter};

/// Why received bytes could not be read.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("larger than the limit")]
    TooLarge,
    #[error("from protocol version {0}")]
    OtherVersion(u16),
    #[error("{0}")]
    Malformed(#[from] MessagePackError),
    #[error("the compressed data is damaged or too large")]
    BadPacking,
    #[error("the edits do not fit their base")]
    BadEdits,
}

/// Writes MessagePack with named fields, so that stored data can gain and lose fields between releases.
pub fn write_named(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    value.serialize(&mut MessagePackWriter(out)).expect("our own types always encode into memory");
}

pub fn encode(value: &impl Serialize) -> Bytes {
    let mut bytes = Vec::with_capacity(256);
    write_named(&mut bytes, value);
    bytes.into()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    decode_next(&mut { bytes })
}

/// Decodes the first of several values, and leaves `bytes` at the next.
pub fn decode_next<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, DecodeError> {
    let mut reader = MessagePackReader::new(bytes);
    let value = T::deserialize(&mut reader)?;
    *bytes = reader.rest();
    Ok(value)
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 3)
}

/// Packs faster and less tightly, for data that is written often and seldom read.
pub fn deflate_quickly(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 1)
}

pub fn inflate(bytes: &[u8], limit: usize) -> Result<Vec<u8>, DecodeError> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, limit).map_err(|_| DecodeError::BadPacking)
}
