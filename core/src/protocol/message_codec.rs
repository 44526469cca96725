//! Whole messages to bytes and back: size limits, the version check and compression.

use bytes::Bytes;

use super::version::{encode_version_refusal, version_of_hello};
use super::{
    DecodeError, MAX_TO_CLIENT, MAX_TO_HOST, Refusal, ToClient, ToHost, VERSION, decode, deflate, encode, inflate,
};

/// Messages shorter than this are not deflated: the few bytes saved are not worth the time.
const DEFLATE_FROM: usize = 600;

impl ToHost {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        if bytes.len() > MAX_TO_HOST {
            return Err(DecodeError::TooLarge);
        }
        let message = decode(bytes);
        let version = match &message {
            Ok(Self::Hello(hello)) => hello.version,
            Ok(_) => VERSION,
            Err(_) => version_of_hello(bytes).unwrap_or(VERSION),
        };
        if version == VERSION { message } else { Err(DecodeError::OtherVersion(version)) }
    }
}

impl ToClient {
    pub fn encode(&self) -> Bytes {
        if let Self::Refused { refusal: Refusal::Version { host }, .. } = *self {
            return encode_version_refusal(host);
        }
        let plain = encode(self);
        if plain.len() < DEFLATE_FROM { plain } else { encode(&Self::Packed(deflate(&plain).into())) }
    }

    /// Unpacks one layer. A packed message inside another stays packed, and clients ignore it.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        if bytes.len() > MAX_TO_CLIENT {
            return Err(DecodeError::TooLarge);
        }
        match decode(bytes)? {
            Self::Packed(packed) => decode(&inflate(&packed, MAX_TO_CLIENT)?),
            message => Ok(message),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_hello_of_any_shape_gives_its_version() {
        let bytes = encode(&json!({"hello": {"version": 9, "room": "main", "novelty": [1, 2]}}));
        assert!(matches!(ToHost::decode(&bytes), Err(DecodeError::OtherVersion(9))));
    }

    #[test]
    fn deep_nesting_and_deflate_bombs_are_refused() {
        let mut nested = b"\x81\xa9ask_chart\x81\xa1x".to_vec();
        nested.extend([0x91; 4000]);
        assert!(matches!(ToHost::decode(&nested), Err(DecodeError::Malformed(_))));

        let bomb = encode(&ToClient::Packed(deflate(&vec![0; MAX_TO_CLIENT + 1]).into()));
        assert!(matches!(ToClient::decode(&bomb), Err(DecodeError::BadPacking)));
    }
}
