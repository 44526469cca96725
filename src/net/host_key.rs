//! The key pair that a host makes once and keeps.

use std::sync::Arc;

use data_encoding::BASE64;
use ring::rand::SystemRandom;
use ring::signature::Ed25519KeyPair;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{PrivateKeyDer, PrivatePkcs8KeyDer};
use rustls::sign::CertifiedKey;

use crate::protocol::{Fingerprint, Secret};

/// RFC 7468 wraps a PEM file's lines at 64 characters, which is 48 bytes.
const PEM_LINE_BYTES: usize = 48;

/// A host's private key. Clients know the host by its fingerprint, whatever its address.
#[derive(Clone)]
pub struct HostKey {
    pkcs8: Arc<[u8]>,
    fingerprint: Fingerprint,
    pub(super) key: Arc<CertifiedKey>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("it holds no usable private key; restore it from a backup, or remove it and send out new invites")]
pub struct HostKeyParseError;

impl HostKey {
    pub fn generate() -> Self {
        let pkcs8 = Ed25519KeyPair::generate_pkcs8(&SystemRandom::new()).expect("the system supplies randomness");
        Self::from_pkcs8(pkcs8.as_ref()).expect("ring signs with a key that it made")
    }

    pub fn from_pem(pem: &str) -> Result<Self, HostKeyParseError> {
        Self::from_pkcs8(
            PrivatePkcs8KeyDer::from_pem_slice(pem.as_bytes()).map_err(|_| HostKeyParseError)?.secret_pkcs8_der(),
        )
    }

    fn from_pkcs8(pkcs8: &[u8]) -> Result<Self, HostKeyParseError> {
        let private = PrivateKeyDer::Pkcs8(pkcs8.into());
        let signer = rustls::crypto::ring::sign::any_supported_type(&private).map_err(|_| HostKeyParseError)?;
        let public = signer.public_key().ok_or(HostKeyParseError)?.to_vec();
        let fingerprint = Fingerprint::of(&public);
        Ok(Self { pkcs8: pkcs8.into(), fingerprint, key: Arc::new(CertifiedKey::new(vec![public.into()], signer)) })
    }

    pub fn to_pem(&self) -> String {
        let lines: String = self.pkcs8.chunks(PEM_LINE_BYTES).map(|line| BASE64.encode(line) + "\n").collect();
        format!("-----BEGIN PRIVATE KEY-----\n{lines}-----END PRIVATE KEY-----\n")
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Room secrets are derived from it, so invites last as long as the key.
    pub fn invite_key(&self) -> Secret<32> {
        self.derive("emberline invite key")
    }

    /// The same at every start, so that a restarted host can tell old connections that they are gone.
    pub(super) fn reset_key(&self) -> Secret<32> {
        self.derive("emberline stateless reset key")
    }

    /// SSH gets a key of its own, so that nothing signed for one protocol means anything in the other.
    pub(super) fn ssh_seed(&self) -> Secret<32> {
        self.derive("emberline ssh host key")
    }

    /// SSH guests' claims on seats are derived from it, so that knowing a guest's public key is not enough to make one.
    pub fn ssh_guest_key(&self) -> Secret<32> {
        self.derive("emberline ssh guest key")
    }

    /// The same at every start, so that a restarted host can renew the mapping that it left.
    pub(super) fn port_mapping_seed(&self) -> Secret<32> {
        self.derive("emberline port mapping")
    }

    /// For the key in a player's own file: what their client signs with.
    pub fn player_seed(&self) -> Secret<32> {
        self.derive("emberline player seed")
    }

    /// Uses the key's bytes and not its text, whose line ends differ between systems.
    fn derive(&self, purpose: &str) -> Secret<32> {
        Secret::derive(purpose, &[&Secret::<32>::derive("emberline host seed", &[&self.pkcs8]).0])
    }
}
