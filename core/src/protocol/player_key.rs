//! Who a player is, whatever name they give: the key of their install, or their SSH key.

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use super::{Fingerprint, Secret};

/// A hash of a player's public key. It is the same on every host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PlayerKey(Fingerprint);

impl std::fmt::Display for PlayerKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl PlayerKey {
    pub fn of(public_key: &[u8]) -> Self {
        Self(Fingerprint(Secret::derive("emberline player key", &[public_key]).0))
    }
}

/// What shows one host that a hello comes from the owner of a key. It is worth nothing at any other host.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlayerProof {
    /// An Ed25519 signature of the host's fingerprint.
    Signed { public: Secret<32>, signature: Secret<64> },
    /// The host itself checked this SSH login, and made the `tag`.
    Ssh { login: SshKeyLogin, tag: Secret<16> },
}

/// An SSH key and the name that it logged in with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SshKeyLogin {
    pub key: PlayerKey,
    /// It hides the token of this login's seat in the run, and cannot be worked out from `key`.
    pub seal: Secret<32>,
}

impl SshKeyLogin {
    pub fn new(public_key: &[u8; 32], user: &str) -> Self {
        let seal = Secret::derive("ssh seal", &[public_key, user.to_lowercase().as_bytes()]);
        Self { key: PlayerKey::of(public_key), seal }
    }

    fn tag(&self, host_secret: &Secret<32>) -> Secret<16> {
        Secret::derive("ssh login", &[&host_secret.0, &self.key.0.0, &self.seal.0])
    }
}

fn signed_text(host: Fingerprint) -> Secret<32> {
    Secret::derive("emberline player proof", &[&host.0])
}

impl PlayerProof {
    /// `seed` is an install's private key.
    pub fn sign(seed: &Secret<32>, host: Fingerprint) -> Option<Self> {
        let pair = Ed25519KeyPair::from_seed_unchecked(&seed.0).ok()?;
        let public = Secret(pair.public_key().as_ref().try_into().ok()?);
        Some(Self::Signed { public, signature: Secret(pair.sign(&signed_text(host).0).as_ref().try_into().ok()?) })
    }

    pub fn for_ssh(login: SshKeyLogin, host_secret: &Secret<32>) -> Self {
        Self::Ssh { login, tag: login.tag(host_secret) }
    }

    /// The key, if the proof was made for the host with this fingerprint and secret.
    pub fn verify(&self, host: Fingerprint, host_secret: &Secret<32>) -> Option<PlayerKey> {
        match self {
            Self::Signed { public, signature } => {
                let checked = UnparsedPublicKey::new(&ED25519, public.0).verify(&signed_text(host).0, &signature.0);
                checked.ok().map(|()| PlayerKey::of(&public.0))
            }
            Self::Ssh { login, tag } => (login.tag(host_secret) == *tag).then_some(login.key),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_gives_the_same_key_at_each_host_and_works_at_no_other() {
        let [first, second] = [1, 2].map(|byte| (Fingerprint([byte; 16]), Secret([byte; 32])));
        let signed = |(host, _)| PlayerProof::sign(&Secret([7; 32]), host).unwrap();
        let by_ssh = |(_, secret)| PlayerProof::for_ssh(SshKeyLogin::new(&[7; 32], "ana"), &secret);
        for [for_first, for_second] in [[first, second].map(signed), [first, second].map(by_ssh)] {
            let key = for_first.verify(first.0, &first.1).unwrap();
            assert_eq!(for_second.verify(second.0, &second.1), Some(key));
            assert_eq!(for_first.verify(second.0, &second.1), None);
        }
    }
}
