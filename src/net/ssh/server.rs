//! From an accepted socket to a login.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use russh::keys::ssh_key::private::Ed25519Keypair;
use russh::keys::{HashAlg, PrivateKey};
use russh::server::{Config, start_stream};
use russh::{MethodKind, SshId};
use tokio::net::TcpStream;
use tokio::runtime;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::handler::SshHandler;
use super::{OtherKeyCheck, SshChannel, SshLogin};
use crate::net::limits::QuotaPermit;
use crate::net::{HostKey, LinkOrigin};

/// In this time a person may have to check the host's fingerprint and type a passphrase.
const LOGIN_WITHIN: Duration = Duration::from_secs(120);
const MAX_KEYS_OFFERED: usize = 32;
const MAX_EVENTS_WAITING: usize = 64;
/// The queue holds more than an `SshLinkMonitor` leaves unanswered, so writing never waits.
const MAX_OUTPUTS_WAITING: usize = 256;

/// A connection that began as SSH does. It keeps its places in the listener's quotas until it ends.
pub struct SshSocket {
    pub(in crate::net) stream: std::net::TcpStream,
    pub(in crate::net) origin: LinkOrigin,
    pub(in crate::net) permits: [QuotaPermit; 2],
}

#[derive(Clone)]
pub struct SshServer {
    config: Arc<Config>,
    after_login: runtime::Handle,
}

fn private_key(host_key: &HostKey) -> PrivateKey {
    Ed25519Keypair::from_seed(&host_key.ssh_seed().0).into()
}

/// The key's fingerprint, as `ssh` shows it at the first connection.
pub fn ssh_fingerprint(host_key: &HostKey) -> String {
    private_key(host_key).fingerprint(HashAlg::Sha256).to_string()
}

impl SshServer {
    /// Connections move to the runtime `after_login`, where strangers' handshakes cannot delay them.
    pub fn new(host_key: &HostKey, after_login: runtime::Handle) -> Self {
        let mut config = Config::default();
        config.server_id = SshId::Standard(Cow::Borrowed("SSH-2.0-Emberline"));
        config.keys = vec![private_key(host_key)];
        config.methods = [MethodKind::PublicKey, MethodKind::KeyboardInteractive][..].into();
        (config.max_channels, config.event_buffer_size) = (1, MAX_OUTPUTS_WAITING);
        // A login has no secret to guess, and the channel's owner decides when a client has been silent too long.
        (config.auth_rejection_time, config.inactivity_timeout) = (Duration::ZERO, None);
        config.max_auth_attempts = MAX_KEYS_OFFERED;
        Self { config: config.into(), after_login }
    }

    /// Ends when the client asks for a shell or a command. `None` if it never does.
    pub async fn log_in(
        &self,
        socket: SshSocket,
        expects_other_key: OtherKeyCheck,
    ) -> Option<(SshLogin, LinkOrigin, SshChannel)> {
        let SshSocket { stream, origin, permits } = socket;
        let stream = {
            let _entered = self.after_login.enter();
            TcpStream::from_std(stream).ok()?
        };
        let ((started, request), (sender, events)) = (oneshot::channel(), mpsc::channel(MAX_EVENTS_WAITING));
        let handler = SshHandler::new(started, sender.clone(), expects_other_key);
        let evicted = origin.eviction.evicted.clone();
        let handshake = timeout(LOGIN_WITHIN, async {
            let (handle, session) = start_stream(self.config.clone(), stream, handler).await.ok()?;
            let mut session = Box::pin(session);
            tokio::select! {
                _ = &mut session => None,
                request = request => Some((handle, session, request.ok()?)),
            }
        });
        let (handle, session, (id, login)) = evicted.run_until_cancelled(handshake).await?.ok()??;
        let connection = async move {
            evicted.run_until_cancelled(session).await;
            drop(permits);
        };
        Some((login, origin, SshChannel::start(connection, (handle, id), (sender, events), &self.after_login)))
    }
}
