//! What an SSH client asked for. All of it but the key is only the client's word.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;

#[derive(Clone, Default)]
pub struct SshLogin {
    pub user: String,
    /// The SHA-256 of the public key that the client proved to be its own.
    pub key: Option<[u8; 32]>,
    /// `None` if it asked for no terminal.
    pub size: Option<SshWindowSize>,
    /// `TERM`, and the other variables that describe a terminal.
    pub variables: BTreeMap<&'static str, String>,
    /// Empty if it asked for a shell. It may hold a secret.
    pub command: String,
    /// The line with which the client named its version.
    pub client: Vec<u8>,
}

/// Says, for a user and the SHA-256 of a key, whether that user has a seat under another key.
pub type OtherKeyCheck = Box<dyn Fn(&str, [u8; 32]) -> BoxFuture<'static, bool> + Send + Sync>;

#[derive(Clone, Copy)]
pub struct SshWindowSize {
    pub columns: u32,
    pub rows: u32,
}
