//! The answer to each request of an SSH client. russh itself refuses forwarding and the agent.

use bytes::Bytes;
use russh::keys::ssh_key::public::KeyData;
use russh::keys::{Certificate, HashAlg};
use russh::server::{Auth, ChannelOpenHandle, Handler, Msg, PublicKeyOffer, Response, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId, Error, MethodKind, Pty};
use tokio::sync::{mpsc, oneshot};

use super::{OtherKeyCheck, SshEvent, SshLogin, SshWindowSize};

const VARIABLES: [&str; 6] = ["EMBERLINE_BELL", "COLORTERM", "NO_COLOR", "LC_ALL", "LC_CTYPE", "LANG"];
/// Longer than any name, invite or variable that means something.
const MAX_TEXT_CHARS: usize = 1024;
/// The most input in one event. With the queue's length, it bounds what a connection can make the host hold.
const MAX_INPUT_BYTES: usize = 1024;

pub(super) struct SshHandler {
    login: SshLogin,
    /// Taken by the request for a shell or a command, of which a connection gets one.
    started: Option<oneshot::Sender<(ChannelId, SshLogin)>>,
    events: mpsc::Sender<SshEvent>,
    expects_other_key: OtherKeyCheck,
    /// A key that the client has proved, and that is used if the one which holds the user's seat never comes.
    spare_key: Option<[u8; 32]>,
}

fn bounded(text: &str) -> String {
    text.chars().take(MAX_TEXT_CHARS).collect()
}

fn hash_of(key: &KeyData) -> Option<[u8; 32]> {
    key.fingerprint(HashAlg::Sha256).sha256()
}

impl SshHandler {
    pub fn new(
        started: oneshot::Sender<(ChannelId, SshLogin)>,
        events: mpsc::Sender<SshEvent>,
        expects_other_key: OtherKeyCheck,
    ) -> Self {
        Self { login: SshLogin::default(), started: Some(started), events, expects_other_key, spare_key: None }
    }

    /// Anyone may log in. Whether they get a seat is the host's decision, as for any client.
    fn accept(&mut self, user: &str, key: Option<[u8; 32]>) -> Result<Auth, Error> {
        self.login.user = bounded(user);
        self.login.key = key;
        Ok(Auth::Accept)
    }

    /// A client offers its keys in its own order, and stops at the first that is accepted. After a partial success it
    /// goes on. Merely turning a key down would not do: OpenSSH never offers it again.
    async fn take_key(&mut self, user: &str, key: &KeyData) -> Result<Auth, Error> {
        match hash_of(key) {
            Some(key) if (self.expects_other_key)(&bounded(user), key).await => {
                let partial_success = self.spare_key.is_none();
                self.spare_key.get_or_insert(key);
                let proceed_with_methods = Some([MethodKind::PublicKey, MethodKind::KeyboardInteractive][..].into());
                Ok(Auth::Reject { proceed_with_methods, partial_success })
            }
            key => self.accept(user, key),
        }
    }

    fn start(&mut self, channel: ChannelId, command: &[u8], session: &mut Session) -> Result<(), Error> {
        let Some(started) = self.started.take() else { return session.channel_failure(channel) };
        let command = bounded(&String::from_utf8_lossy(command));
        _ = started
            .send((channel, SshLogin { command, client: session.remote_sshid().to_vec(), ..self.login.clone() }));
        session.channel_success(channel)
    }

    /// Waiting here stops the connection from being read, which is what holds back a flood of input.
    async fn pass_on(&self, event: SshEvent) -> Result<(), Error> {
        self.events.send(event).await.map_err(|_| Error::Disconnect)
    }
}

impl Handler for SshHandler {
    type Error = Error;

    async fn auth_publickey_offered(&mut self, user: &str, offer: PublicKeyOffer<'_>) -> Result<Auth, Error> {
        if let Some(key) = hash_of(offer.public_key.key_data()).filter(|_| self.spare_key.is_some())
            && (self.expects_other_key)(&bounded(user), key).await
        {
            return Ok(Auth::reject());
        }
        Ok(Auth::Accept)
    }

    async fn auth_publickey(&mut self, user: &str, key: VerifiedPublicKey<'_>) -> Result<Auth, Error> {
        self.take_key(user, key.public_key.key_data()).await
    }

    /// Who signed the certificate does not matter: the client has proved the key in it.
    async fn auth_openssh_certificate(&mut self, user: &str, certificate: &Certificate) -> Result<Auth, Error> {
        self.accept(user, hash_of(certificate.public_key()))
    }

    /// A client comes to this method when it has no key, or no more. It is asked nothing.
    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        user: &str,
        _: &str,
        _: Option<Response<'a>>,
    ) -> Result<Auth, Error> {
        self.accept(user, self.spare_key)
    }

    async fn channel_open_session(
        &mut self,
        _: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Error> {
        if self.started.is_some() {
            reply.accept().await;
        }
        Ok(())
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        term: &str,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Error> {
        self.login.size = Some(SshWindowSize { columns, rows });
        self.login.variables.insert("TERM", bounded(term));
        session.channel_success(channel)
    }

    async fn env_request(
        &mut self,
        channel: ChannelId,
        name: &str,
        value: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        let Some(name) = VARIABLES.into_iter().find(|&known| known == name) else {
            return session.channel_failure(channel);
        };
        self.login.variables.insert(name, bounded(value));
        session.channel_success(channel)
    }

    async fn shell_request(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Error> {
        self.start(channel, b"", session)
    }

    async fn exec_request(&mut self, channel: ChannelId, command: &[u8], session: &mut Session) -> Result<(), Error> {
        self.start(channel, command, session)
    }

    async fn subsystem_request(&mut self, channel: ChannelId, _: &str, session: &mut Session) -> Result<(), Error> {
        session.channel_failure(channel)
    }

    async fn x11_request(
        &mut self,
        channel: ChannelId,
        _: bool,
        _: &str,
        _: &str,
        _: u32,
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_failure(channel)
    }

    async fn window_change_request(
        &mut self,
        _: ChannelId,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        _: &mut Session,
    ) -> Result<(), Error> {
        self.pass_on(SshEvent::Resized(SshWindowSize { columns, rows })).await
    }

    async fn data(&mut self, _: ChannelId, data: &[u8], _: &mut Session) -> Result<(), Error> {
        // russh takes packets of 256 KiB whatever size it offered, and nothing reads the queue before the start.
        for piece in data.chunks(MAX_INPUT_BYTES) {
            self.pass_on(SshEvent::Input(Bytes::copy_from_slice(piece))).await?;
        }
        Ok(())
    }

    async fn channel_close(&mut self, _: ChannelId, session: &mut Session) -> Result<(), Error> {
        session.disconnect(russh::Disconnect::ByApplication, "the game is over", "")
    }
}
