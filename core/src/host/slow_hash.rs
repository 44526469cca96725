//! Argon2id, for the two secrets that are short enough to guess: passwords and recovery codes.

use argon2::{Algorithm, Argon2, Block, Params, Version};
use serde::{Deserialize, Serialize};

use crate::protocol::Secret;

/// glibc always returns an allocation of over 32 MiB to the system; smaller ones pile up in its heap.
/// Only the blocks in use are ever touched.
const BLOCKS_RESERVED: usize = 33 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HashCost {
    memory_kib: u16,
    passes: u8,
}

impl HashCost {
    /// The OWASP setting that needs the least memory, which suits a small server.
    pub const STANDARD: Self = Self { memory_kib: 7 * 1024, passes: 5 };
    /// Playtests use this cost, since they seat thousands of players a minute.
    pub const TRIVIAL: Self = Self { memory_kib: 8, passes: 1 };
}

/// A salted Argon2id hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlowHash {
    cost: HashCost,
    salt: Secret<16>,
    /// `None`, which nothing matches, if argon2 refused the cost.
    digest: Option<Secret<32>>,
}

impl SlowHash {
    pub fn new(secret: &[u8], salt: Secret<16>, cost: HashCost) -> Self {
        let digest = Params::new(cost.memory_kib.into(), cost.passes.into(), 1, None).ok().and_then(|params| {
            let (mut digest, mut blocks) = ([0; 32], Vec::with_capacity(BLOCKS_RESERVED));
            blocks.resize(params.block_count(), Block::default());
            let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
            argon2.hash_password_into_with_memory(secret, &salt.0, &mut digest, blocks).ok().map(|()| Secret(digest))
        });
        Self { cost, salt, digest }
    }

    pub(super) fn matches(&self, guess: &[u8]) -> bool {
        self.digest.is_some() && Self::new(guess, self.salt, self.cost) == *self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_secret_matches_its_hash() {
        let hash = SlowHash::new(b"lantern", Secret([1; 16]), HashCost::STANDARD);
        assert!(hash.matches(b"lantern"));
        assert!(!hash.matches(b"lanterns"));
    }

    #[test]
    fn an_impossible_cost_matches_nothing() {
        assert!(!SlowHash::new(b"", Secret([1; 16]), HashCost { memory_kib: 0, passes: 0 }).matches(b""));
    }
}
