//! The host's randomness. All of it follows from one secret, so a playtest can repeat it.

use super::run::EpochNonce;
use crate::protocol::Secret;

pub(super) struct EntropySource(Secret<32>);

impl EntropySource {
    pub fn new(seed: Secret<32>) -> Self {
        Self(seed)
    }

    pub fn draw(&mut self) -> Secret<32> {
        self.0 = Secret::derive("next entropy", &[&self.0.0]);
        Secret::derive("drawn entropy", &[&self.0.0])
    }

    pub fn draw_number(&mut self) -> u32 {
        u32::from_le_bytes(Secret::derive("number", &[&self.draw().0]).0)
    }

    pub fn restart_nonce(&self) -> EpochNonce {
        EpochNonce(u16::from_le_bytes(Secret::derive("restart mark", &[&self.0.0]).0))
    }
}
