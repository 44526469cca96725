//! The key pair that a host makes once and keeps.

use std::sync::Arc;

use rcgen::{KeyPair, PKCS_ED25519, PublicKeyData};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::CertifiedKey;

use crate::protocol::{Fingerprint, Secret};

#[derive(Clone)]
pub struct Identity {
    pem: String,
    /// From the key's own bytes, since its text differs between systems.
    seed: Secret<32>,
    fingerprint: Fingerprint,
    pub(super) key: Arc<CertifiedKey>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("it holds no usable private key; restore it from a backup, or remove it and send out new invites")]
pub struct BadIdentity;

impl Identity {
    pub fn generate() -> Self {
        let pair = KeyPair::generate_for(&PKCS_ED25519).expect("the system supplies randomness");
        Self::from_pair(&pair).expect("ring signs with a key that it made")
    }

    pub fn from_pem(pem: &str) -> Result<Self, BadIdentity> {
        Self::from_pair(&KeyPair::from_pem(pem).map_err(|_| BadIdentity)?)
    }

    fn from_pair(pair: &KeyPair) -> Result<Self, BadIdentity> {
        let private = PrivatePkcs8KeyDer::from(pair.serialized_der()).into();
        let signer = rustls::crypto::ring::sign::any_supported_type(&private).map_err(|_| BadIdentity)?;
        let public = pair.subject_public_key_info();
        let fingerprint = Fingerprint::of(&public);
        let key = Arc::new(CertifiedKey::new(vec![public.into()], signer));
        let seed = Secret::derive("emberline host seed", &[pair.serialized_der()]);
        Ok(Self { pem: pair.serialize_pem(), seed, fingerprint, key })
    }

    pub fn to_pem(&self) -> String {
        self.pem.clone()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Room secrets follow from it, so invites last as long as the key.
    pub fn invite_key(&self) -> Secret<32> {
        Secret::derive("emberline invite key", &[&self.seed.0])
    }

    /// The same at every start, so that a restarted host can tell old connections that they are gone.
    pub(super) fn reset_key(&self) -> Secret<32> {
        Secret::derive("emberline stateless reset key", &[&self.seed.0])
    }
}
