//! TLS 1.3 with a raw public key (RFC 7250) that the client pins, for both QUIC and TCP.

use std::sync::{Arc, LazyLock, OnceLock};

use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::ring::kx_group;
use rustls::crypto::{CryptoProvider, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::AlwaysResolvesServerRawPublicKeys;
use rustls::version::TLS13;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, ServerConfig, SignatureScheme};

use super::HostKey;
use crate::protocol::Fingerprint;

/// The ALPN protocol. It also stands in for the server name, which the pin makes needless.
pub const PROTOCOL: &str = "emberline";

// The deprecation is for want of post-quantum key exchange, whose larger handshake would take more packets to redial.
#[allow(deprecated)]
static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    // The first group is keyed at every dial, and the default, P-384, costs many times as much.
    let kx_groups = vec![kx_group::X25519, kx_group::SECP256R1];
    CryptoProvider { kx_groups, ..rustls::crypto::ring::default_provider() }.into()
});

pub fn server(host_key: &HostKey) -> Arc<ServerConfig> {
    let mut config = ServerConfig::builder_with_provider(PROVIDER.clone())
        .with_protocol_versions(&[&TLS13])
        .expect("ring speaks TLS 1.3")
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(AlwaysResolvesServerRawPublicKeys::new(host_key.key.clone())));
    config.alpn_protocols = vec![PROTOCOL.into()];
    config.send_tls13_tickets = 0;
    Arc::new(config)
}

pub fn client(check: Arc<HostKeyVerifier>) -> Arc<ClientConfig> {
    let mut config = ClientConfig::builder_with_provider(PROVIDER.clone())
        .with_protocol_versions(&[&TLS13])
        .expect("ring speaks TLS 1.3")
        .dangerous()
        .with_custom_certificate_verifier(check)
        .with_no_client_auth();
    config.alpn_protocols = vec![PROTOCOL.into()];
    config.enable_sni = false;
    config.resumption = Resumption::disabled();
    Arc::new(config)
}

/// Judges the key of one handshake, and remembers it.
#[derive(Debug)]
pub struct HostKeyVerifier {
    pin: Option<Fingerprint>,
    shown: OnceLock<Fingerprint>,
}

impl HostKeyVerifier {
    pub fn new(pin: Option<Fingerprint>) -> Arc<Self> {
        Arc::new(Self { pin, shown: OnceLock::new() })
    }

    /// Proved to be the host's own only once the handshake has succeeded.
    pub fn shown(&self) -> Option<Fingerprint> {
        self.shown.get().copied()
    }

    pub fn mismatch(&self) -> Option<Fingerprint> {
        self.shown().filter(|&shown| self.pin.is_some_and(|pin| pin != shown))
    }
}

impl ServerCertVerifier for HostKeyVerifier {
    fn verify_server_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.shown.set(Fingerprint::of(key)).is_err() || self.mismatch().is_some() {
            return Err(CertificateError::ApplicationVerificationFailure.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(rustls::PeerIncompatible::Tls12NotOffered.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        key: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        verify_tls13_signature_with_raw_key(message, &key.as_ref().into(), signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }

    fn requires_raw_public_keys(&self) -> bool {
        true
    }
}
