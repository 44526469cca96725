//! Secrets. None of them prints, so none can reach a log by accident.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use subtle::ConstantTimeEq;

/// Random bytes: MessagePack binary on the wire, hexadecimal in a file.
#[derive(Clone, Copy, Eq)]
pub struct Secret<const N: usize>(pub [u8; N]);

/// Proves that a seat is yours.
pub type Token = Secret<32>;
/// The secret in an invite, which admits its holder to the room.
pub type RoomSecret = Secret<10>;

impl<const N: usize> Secret<N> {
    /// A one-way function of `parts`, different for each `purpose`.
    pub fn derive(purpose: &str, parts: &[&[u8]]) -> Self {
        let hasher = Sha256::new().chain_update(purpose).chain_update([0]);
        let digest = parts.iter().fold(hasher, |hasher, part| hasher.chain_update(part)).finalize();
        Self(std::array::from_fn(|i| digest[i]))
    }
}

impl<const N: usize> PartialEq for Secret<N> {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

impl<const N: usize> fmt::Debug for Secret<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

impl<const N: usize> Serialize for Secret<N> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_str(&data_encoding::HEXLOWER.encode(&self.0))
        } else {
            serializer.serialize_bytes(&self.0)
        }
    }
}

impl<'de, const N: usize> Deserialize<'de> for Secret<N> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;
        if !deserializer.is_human_readable() {
            return serde_bytes::deserialize(deserializer).map(Self);
        }
        let text = String::deserialize(deserializer)?;
        let bytes = data_encoding::HEXLOWER_PERMISSIVE.decode(text.trim().as_bytes()).map_err(Error::custom)?;
        let bytes = bytes.try_into().map_err(|_| Error::custom(format!("expected {} hex digits", N * 2)))?;
        Ok(Self(bytes))
    }
}

/// A password that a host may ask of new players.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Password(String);

impl Password {
    /// Drops the line end, stray spaces and byte-order mark that a password file comes with.
    pub fn new(text: &str) -> Self {
        Self(text.trim_start_matches('\u{feff}').trim().to_owned())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<password>")
    }
}
