//! What a run knows of a player apart from their token, so that a kick lasts and a key finds its seat on any host.

use serde::{Deserialize, Serialize};

use crate::host::token::TokenKey;
use crate::protocol::{Name, Peer, PlayerKey, Secret, SshKeyLogin, Token, source_of};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlayerIdentity {
    pub key: Option<PlayerKey>,
    /// A hash of the address that they joined from.
    source: Option<Secret<8>>,
    ssh: Option<SealedToken>,
}

/// The token of a guest by ssh, who has no ticket to keep it in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SealedToken {
    user: Name,
    token: Secret<32>,
}

/// Seals a token, or opens a sealed one.
fn mask(token: &Token, login: &SshKeyLogin, run: &TokenKey) -> Token {
    let pad = Secret::<32>::derive("sealed token", &[&run.0.0, &login.seal.0]);
    Secret(std::array::from_fn(|i| token.0[i] ^ pad.0[i]))
}

impl PlayerIdentity {
    pub fn new(key: Option<PlayerKey>, peer: Peer, run: &TokenKey) -> Self {
        let hash = |ip| Secret::derive("source", &[&run.0.0, source_of(ip).to_string().as_bytes()]);
        Self { key, source: if let Peer::Remote(ip) = peer { Some(hash(ip)) } else { None }, ssh: None }
    }

    pub fn with_ssh(self, login: &SshKeyLogin, user: Name, token: &Token, run: &TokenKey) -> Self {
        Self { key: Some(login.key), ssh: Some(SealedToken { user, token: mask(token, login, run) }), ..self }
    }

    /// Whether a newcomer counts as this player. Housemates share an address, so that tells only those with no key.
    pub fn matches(&self, newcomer: &Self) -> bool {
        match newcomer.key {
            Some(key) => self.key == Some(key),
            None => newcomer.source.is_some() && self.source == newcomer.source,
        }
    }

    /// With the right key and another name, what comes out is no token of the run.
    pub fn unseal(&self, login: &SshKeyLogin, run: &TokenKey) -> Option<Token> {
        self.ssh.as_ref().filter(|_| self.key == Some(login.key)).map(|sealed| mask(&sealed.token, login, run))
    }

    pub fn is_ssh_user(&self, user: &Name) -> bool {
        self.ssh.as_ref().is_some_and(|sealed| sealed.user.to_lowercase() == user.to_lowercase())
    }
}
