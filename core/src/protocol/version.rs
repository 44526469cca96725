//! The two shapes that every version of the protocol shares, so that any client and host can tell who must update.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{decode, encode};

/// Raise it whenever a message or a snapshot changes. A host serves only clients of its own version.
pub const VERSION: u16 = 6;

/// The version that a hello names, whatever else it holds. `None` if the bytes are no hello.
pub(super) fn version_of_hello(bytes: &[u8]) -> Option<u16> {
    #[derive(Deserialize)]
    struct AnyHello {
        hello: Versioned,
    }
    #[derive(Deserialize)]
    struct Versioned {
        version: u16,
    }
    decode(bytes).ok().map(|any: AnyHello| any.hello.version)
}

/// A host's answer to a hello of another version. A client of version 1 skips a refusal that has no `sentence`.
pub(super) fn encode_version_refusal(host: u16) -> Bytes {
    #[derive(Serialize)]
    #[serde(rename_all = "snake_case")]
    enum AnyAnswer {
        Refused { refusal: AnyRefusal, sentence: &'static str },
    }
    #[derive(Serialize)]
    #[serde(rename_all = "snake_case", tag = "kind")]
    enum AnyRefusal {
        Version { host: u16 },
    }
    encode(&AnyAnswer::Refused { refusal: AnyRefusal::Version { host }, sentence: "Update the older Emberline." })
}
