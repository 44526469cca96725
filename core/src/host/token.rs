//! Seat tokens: how a run makes them, and the hash of one that it stores.

use serde::{Deserialize, Serialize};

use crate::protocol::{Fingerprint, ProofId, ProofSecret, Secret, Token};

/// A token ends in this many bytes that are computed from the rest.
const CHECK_BYTES: usize = 8;

/// What a save holds in place of a token, so that neither a stolen save nor a replica opens a seat.
#[derive(Clone, Copy, Debug, Eq, Serialize, Deserialize)]
pub struct TokenHash(Secret<32>);

/// Hashes are compared at every packet, and not in constant time: learning one gives nobody its token.
impl PartialEq for TokenHash {
    fn eq(&self, other: &Self) -> bool {
        self.0.0 == other.0.0
    }
}

impl TokenHash {
    pub fn of(token: &Token) -> Self {
        Self(Secret::derive("token hash", &[&token.0]))
    }
}

/// A run's secret for making tokens. The same join secret always gives the same token.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TokenKey(pub Secret<32>);

impl TokenKey {
    pub fn token_for(&self, secret: &Secret<32>) -> Token {
        self.with_check_bytes(self.unchecked_token_for(secret))
    }

    /// The form that version 0.1 issued. Seats in its saves still have such tokens.
    pub fn unchecked_token_for(&self, secret: &Secret<32>) -> Token {
        Secret::derive("seat token", &[&self.0.0, &secret.0])
    }

    /// What shows the machine with this key that a caller holds the run too.
    pub fn pass_for(&self, key: Fingerprint) -> Secret<16> {
        Secret::derive("voter pass", &[&self.0.0, &key.0])
    }

    pub fn proof_secret(&self, id: ProofId) -> ProofSecret {
        ProofSecret(Secret::derive("proof secret", &[&self.0.0, &id.0.to_le_bytes()]))
    }

    /// Whether this key made the token. That tells a seat which a save has lost from a wrong token.
    pub fn issued(&self, token: &Token) -> bool {
        self.with_check_bytes(*token) == *token
    }

    fn with_check_bytes(&self, mut token: Token) -> Token {
        let (body, check) = token.0.split_at_mut(size_of::<Token>() - CHECK_BYTES);
        check.copy_from_slice(&Secret::<CHECK_BYTES>::derive("token check", &[&self.0.0, body]).0);
        token
    }
}
