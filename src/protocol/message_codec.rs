//! Whole messages to bytes and back: size limits, the version check and compression.

use bytes::Bytes;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{DecodeError, MAX_TO_CLIENT, MAX_TO_HOST, ToClient, ToHost, VERSION, decode, deflate, encode, inflate};

/// Messages shorter than this are not deflated: the few bytes saved are not worth the time.
const DEFLATE_FROM: usize = 600;

/// Decodes a message. A map with one key that does not decode is taken for a message from a later release.
fn decode_message<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    decode(bytes).map_err(|error| match decode::<std::collections::BTreeMap<String, IgnoredAny>>(bytes) {
        Ok(map) if map.len() == 1 => DecodeError::Unknown,
        _ => error,
    })
}

impl ToHost {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        #[derive(Deserialize)]
        struct AnyHello {
            hello: HelloVersion,
        }
        #[derive(Deserialize)]
        struct HelloVersion {
            version: u16,
        }

        if bytes.len() > MAX_TO_HOST {
            return Err(DecodeError::TooLarge);
        }
        let message = decode_message(bytes);
        let version = match &message {
            Ok(Self::Hello(hello)) => hello.version,
            Ok(_) => VERSION,
            Err(_) => decode::<AnyHello>(bytes).map_or(VERSION, |any| any.hello.version),
        };
        if version == VERSION { message } else { Err(DecodeError::OtherVersion(version)) }
    }
}

impl ToClient {
    pub fn encode(&self) -> Bytes {
        let plain = encode(self);
        if plain.len() < DEFLATE_FROM { plain } else { encode(&Self::Packed(deflate(&plain).into())) }
    }

    /// Unpacks one layer. A packed message inside another stays packed, and clients ignore it.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        if bytes.len() > MAX_TO_CLIENT {
            return Err(DecodeError::TooLarge);
        }
        match decode_message(bytes)? {
            Self::Packed(packed) => decode_message(&inflate(&packed, MAX_TO_CLIENT)?),
            message => Ok(message),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::protocol::{CrewEventKind, Event, EventKind, Refusal, Tick};

    #[test]
    fn a_hello_of_any_shape_gives_its_version() {
        let bytes = encode(&json!({"hello": {"version": 9, "room": "main", "novelty": [1, 2]}}));
        assert!(matches!(ToHost::decode(&bytes), Err(DecodeError::OtherVersion(9))));
    }

    #[test]
    fn later_fields_and_kinds_do_not_break_this_release() {
        let ask = encode(&json!({"ask_strip": {"from": 7, "width": 80}}));
        assert_eq!(ToHost::decode(&ask).unwrap(), ToHost::AskChart { from: Tick(7) });
        assert!(matches!(ToHost::decode(&encode(&json!({"wave": {}}))), Err(DecodeError::Unknown)));

        let event = json!({"seq": 1, "tick": 2, "what": {"crew": {"kind": "danced", "steps": 3}}});
        assert_eq!(decode::<Event>(&encode(&event)).unwrap().what, EventKind::Crew(CrewEventKind::Unknown));
        assert_eq!(decode::<Refusal>(&encode(&json!({"kind": "banned", "days": 3}))).unwrap(), Refusal::Refused);
    }

    #[test]
    fn deep_nesting_and_deflate_bombs_are_refused() {
        let mut nested = b"\x81\xa9ask_strip\x81\xa1x".to_vec();
        nested.extend([0x91; 4000]);
        assert!(matches!(ToHost::decode(&nested), Err(DecodeError::Malformed(_))));

        let bomb = encode(&ToClient::Packed(deflate(&vec![0; MAX_TO_CLIENT + 1]).into()));
        assert!(matches!(ToClient::decode(&bomb), Err(DecodeError::BadPacking)));
    }
}
